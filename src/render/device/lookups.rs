//! The pictures, ramps and palettes that parameters name, in linear light.
//!
//! They share one texture, so an effect can have any number. A parameter holds its own rectangle there.

use std::collections::HashMap;

use glam::Vec4;
use half::f16;

use super::batch::{BatchTexture, Rect};
use super::gpu::Gpu;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::resample::mip_chain;
use crate::pixels::{Alpha, Content, Ramp, RgbaImage, srgb_to_linear, texels};
use crate::render::jobs::LoadedRecipe;
use crate::shader::Lookup;

pub struct Lookups {
    pub texture: Option<BatchTexture>,
    rects: HashMap<String, Rect>,
}

/// Texels in rows of `size[0]`, of which the first `width` columns are the picture itself.
struct Block {
    size: [u32; 2],
    width: u32,
    texels: Vec<f16>,
}

impl Lookups {
    pub fn new(
        gpu: &Gpu,
        wanted: impl Iterator<Item = Lookup>,
        recipe: &LoadedRecipe,
    ) -> Result<Self> {
        let mut indices = HashMap::new();
        let mut blocks = Vec::new();
        for lookup in wanted {
            if let std::collections::hash_map::Entry::Vacant(entry) = indices.entry(key(&lookup)) {
                entry.insert(blocks.len());
                blocks.push(block(gpu, &lookup, recipe)?);
            }
        }
        let frames: Vec<_> = blocks
            .iter()
            .map(|block| (block.size, bytemuck::cast_slice(&block.texels)))
            .collect();
        let texture = (!frames.is_empty()).then(|| {
            BatchTexture::upload(gpu, "lookups", wgpu::TextureFormat::Rgba16Float, &frames)
        });
        let rect = |index: usize| {
            let [x, y, _, height] = texture.as_ref()?.rects[index];
            Some([x, y, blocks[index].width, height])
        };
        let rects = indices
            .into_iter()
            .filter_map(|(key, index)| Some((key, rect(index)?)))
            .collect();
        Ok(Self { texture, rects })
    }

    pub fn locate(&self, lookup: &Lookup) -> Rect {
        self.rects[&key(lookup)]
    }
}

fn key(lookup: &Lookup) -> String {
    format!("{lookup:?}")
}

fn picture<'a>(recipe: &'a LoadedRecipe, path: &str) -> Result<&'a RgbaImage> {
    Ok(recipe
        .pictures
        .get(path)
        .ok_or_else(|| Diagnostic::new("was not read").in_file(path))?)
}

/// `None` for any other kind of lookup.
pub fn ramp(lookup: &Lookup, recipe: &LoadedRecipe) -> Result<Option<Ramp>> {
    Ok(match lookup {
        Lookup::Stops(stops) => Some(Ramp::of_stops(stops)),
        Lookup::RampPicture(path) => Some(Ramp::of_picture(picture(recipe, path)?)),
        _ => None,
    })
}

fn block(gpu: &Gpu, lookup: &Lookup, recipe: &LoadedRecipe) -> Result<Block> {
    let of_ramp = |ramp: Ramp| {
        two_rows(
            ramp.smooth.iter().map(Vec4::to_array),
            ramp.stepped.iter().map(Vec4::to_array),
        )
    };
    Ok(match lookup {
        Lookup::Stops(stops) => of_ramp(Ramp::of_stops(stops)),
        Lookup::RampPicture(path) => of_ramp(Ramp::of_picture(picture(recipe, path)?)),
        Lookup::Palette(colors) => two_rows(
            colors.iter().map(|color| color.linear()),
            colors
                .iter()
                .map(|color| color.0.map(|channel| (channel * 255.0).round())),
        ),
        Lookup::Picture { path, is_data } => {
            let image = picture(recipe, path)?;
            gpu.check_side(image.height().max(image.width() + image.width() / 2))
                .map_err(|error| error.in_file(path))?;
            with_mips(image, *is_data)
        }
    })
}

fn two_rows(
    first: impl Iterator<Item = [f32; 4]>,
    second: impl Iterator<Item = [f32; 4]>,
) -> Block {
    let texels: Vec<f16> = first.chain(second).flatten().map(f16::from_f32).collect();
    let width = texels.len() as u32 / 8;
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
        texels: block.into_flattened(),
    }
}
