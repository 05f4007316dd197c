//! The pictures, ramps and palettes that parameters name, in linear light.
//!
//! They share one picture, so an effect can have any number. A parameter holds its own rectangle there.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::Vec4;
use half::f16;

use crate::diagnostic::{Diagnostic, Result};
use crate::pack::shelve;
use crate::pixels::resample::mip_chain;
use crate::pixels::{Alpha, Content, Ramp, RgbaImage, srgb_to_linear, texels};
use crate::shader::Lookup;

/// The pictures that a recipe's parameters name, by their paths.
pub type Pictures = BTreeMap<String, Arc<RgbaImage>>;

pub struct Lookups {
    pub size: [u32; 2],
    pub texels: Vec<[f16; 4]>,
    rects: HashMap<String, [u32; 4]>,
}

/// Texels in rows of `size[0]`, of which the first `width` columns are the picture itself.
struct Block {
    size: [u32; 2],
    width: u32,
    texels: Vec<[f16; 4]>,
}

impl Lookups {
    pub fn new(wanted: impl Iterator<Item = Lookup>, pictures: &Pictures) -> Result<Self> {
        let distinct: BTreeMap<String, Lookup> =
            wanted.map(|lookup| (key(&lookup), lookup)).collect();
        let blocks: Vec<Block> = distinct
            .values()
            .map(|lookup| block(lookup, pictures))
            .collect::<Result<_>>()?;
        let (places, size) = shelve(&Vec::from_iter(blocks.iter().map(|block| block.size)));
        let mut texels = vec![[f16::ZERO; 4]; size[0] as usize * size[1] as usize];
        let mut rects = HashMap::new();
        for ((key, block), [x, y, _, height]) in distinct.into_keys().zip(blocks).zip(places) {
            for (row, line) in (y as usize..).zip(block.texels.chunks_exact(block.size[0] as usize))
            {
                texels[row * size[0] as usize + x as usize..][..line.len()].copy_from_slice(line);
            }
            rects.insert(key, [x, y, block.width, height]);
        }
        Ok(Self {
            size,
            texels,
            rects,
        })
    }

    pub fn locate(&self, lookup: &Lookup) -> [u32; 4] {
        self.rects[&key(lookup)]
    }

    /// Zeros outside the picture.
    pub fn texel(&self, [x, y]: [u32; 2]) -> [f32; 4] {
        if x >= self.size[0] || y >= self.size[1] {
            return [0.0; 4];
        }
        self.texels[y as usize * self.size[0] as usize + x as usize].map(f16::to_f32)
    }
}

fn key(lookup: &Lookup) -> String {
    format!("{lookup:?}")
}

fn block(lookup: &Lookup, pictures: &Pictures) -> Result<Block> {
    let picture = |path: &str| {
        pictures
            .get(path)
            .ok_or_else(|| Diagnostic::new("was not read").in_file(path))
    };
    let of_ramp = |ramp: Ramp| {
        two_rows(
            ramp.smooth.iter().map(Vec4::to_array),
            ramp.stepped.iter().map(Vec4::to_array),
        )
    };
    Ok(match lookup {
        Lookup::Stops(stops) => of_ramp(Ramp::of_stops(stops)),
        Lookup::RampPicture(path) => of_ramp(Ramp::of_picture(picture(path)?)),
        Lookup::Palette(colors) => two_rows(
            colors.iter().map(|color| color.linear()),
            colors
                .iter()
                .map(|color| color.0.map(|channel| (channel * 255.0).round())),
        ),
        Lookup::Picture { path, is_data } => with_mips(picture(path)?, *is_data),
    })
}

fn two_rows(
    first: impl Iterator<Item = [f32; 4]>,
    second: impl Iterator<Item = [f32; 4]>,
) -> Block {
    let texels: Vec<_> = first
        .chain(second)
        .map(|texel| texel.map(f16::from_f32))
        .collect();
    let width = texels.len() as u32 / 2;
    Block {
        size: [width, 2],
        width,
        texels,
    }
}

/// The picture, with its mip levels in a column to its right as `shrunk_picture` expects them.
fn with_mips(image: &RgbaImage, is_data: bool) -> Block {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let stride = width + width / 2;
    let stored: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let decoded = if is_data {
        stored
    } else {
        stored.map(srgb_to_linear)
    };
    let decode = |pixel: &[u8; 4]| {
        let [red, green, blue, alpha] = pixel.map(usize::from);
        // A pattern drawn as white shapes on nothing is black between them.
        let weight = if is_data { stored[alpha] } else { 1.0 };
        [
            decoded[red] * weight,
            decoded[green] * weight,
            decoded[blue] * weight,
            stored[alpha],
        ]
        .map(f16::from_f32)
    };
    let mips = mip_chain(
        image,
        if is_data {
            Content::Data
        } else {
            Content::Color
        },
        Alpha::Ignored,
    );
    let smaller = mips
        .iter()
        .take(width.min(height).ilog2() as usize)
        .scan(0, |top, level| {
            Some((
                width,
                std::mem::replace(top, height - level.height() as usize),
                level,
            ))
        });
    let mut block = vec![[f16::ZERO; 4]; stride * height];
    for (left, top, level) in std::iter::once((0, 0, image)).chain(smaller) {
        for (row, line) in texels(level)
            .chunks_exact(level.width() as usize)
            .enumerate()
        {
            block[(top + row) * stride + left..]
                .iter_mut()
                .zip(line)
                .for_each(|(texel, pixel)| *texel = decode(pixel));
        }
    }
    Block {
        size: [stride as u32, height as u32],
        width: width as u32,
        texels: block,
    }
}
