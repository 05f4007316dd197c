//! The pictures and ramps that parameters name, on one page in linear light.

use std::collections::HashMap;

use glam::Vec4;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Look;
use super::gpu::Gpu;
use super::page::{Page, Rect};
use crate::diagnostic::{Diagnostic, Result};
use crate::keyframe::Mix;
use crate::pixels::{Color, RgbaImage, srgb_to_linear};
use crate::shader::Swatch;

/// Texels between two stops of a ramp.
const RAMP_STEPS: usize = 16;

pub struct Swatches {
    pub page: Option<Page>,
    rects: HashMap<String, Rect>,
}

/// Texels in rows of `size[0]`, of which the first `width` columns are the picture itself.
struct Block {
    size: [u32; 2],
    width: u32,
    texels: Vec<f16>,
}

impl Swatches {
    pub fn new(gpu: &Gpu, wanted: impl Iterator<Item = Swatch>, look: &Look) -> Result<Self> {
        let mut indices = HashMap::new();
        let mut blocks = Vec::new();
        for swatch in wanted {
            if let std::collections::hash_map::Entry::Vacant(entry) = indices.entry(key(&swatch)) {
                entry.insert(blocks.len());
                blocks.push(block(gpu, &swatch, look)?);
            }
        }
        let frames: Vec<_> = blocks
            .iter()
            .map(|block| (block.size, bytemuck::cast_slice(&block.texels)))
            .collect();
        let page = (!frames.is_empty())
            .then(|| Page::upload(gpu, wgpu::TextureFormat::Rgba16Float, &frames));
        let rect = |index: usize| {
            let [x, y, _, height] = page.as_ref()?.rects[index];
            Some([x, y, blocks[index].width, height])
        };
        let rects = indices
            .into_iter()
            .filter_map(|(key, index)| Some((key, rect(index)?)))
            .collect();
        Ok(Self { page, rects })
    }

    pub fn locate(&self, swatch: &Swatch) -> Rect {
        self.rects[&key(swatch)]
    }
}

fn key(swatch: &Swatch) -> String {
    format!("{swatch:?}")
}

fn block(gpu: &Gpu, swatch: &Swatch, look: &Look) -> Result<Block> {
    let picture = |path: &str| {
        look.pictures
            .get(path)
            .ok_or_else(|| Diagnostic::new("was not read").in_file(path))
    };
    Ok(match swatch {
        Swatch::Stops(stops) => {
            let between = |pair: &[Color]| {
                // In sRGB, as a CSS gradient is: in linear light the brighter stop swamps the other.
                let (from, to) = (pair[0].0, pair[1].0);
                (0..RAMP_STEPS)
                    .map(move |step| Color(from.mix(&to, step as f32 / RAMP_STEPS as f32)))
            };
            ramp(
                stops
                    .windows(2)
                    .flat_map(between)
                    .chain(stops.last().copied()),
            )
        }
        Swatch::RampPicture(path) => {
            let image = picture(path)?;
            let (width, height) = image.dimensions();
            let middle = |along| {
                if width >= height {
                    (along, height / 2)
                } else {
                    (width / 2, along)
                }
            };
            let color = |along| {
                Color(
                    image[middle(along)]
                        .0
                        .map(|channel| f32::from(channel) / 255.0),
                )
            };
            ramp((0..width.max(height)).map(color))
        }
        Swatch::Picture { path, is_data } => {
            let image = picture(path)?;
            gpu.check_side(image.width() + image.width() / 2)
                .map_err(|error| error.in_file(path))?;
            with_halvings(image, *is_data)
        }
    })
}

fn ramp(colors: impl Iterator<Item = Color>) -> Block {
    let texels: Vec<f16> = colors.flat_map(Color::linear).map(f16::from_f32).collect();
    let width = texels.len() as u32 / 4;
    Block {
        size: [width, 1],
        width,
        texels,
    }
}

/// The picture, with its halvings in a column to its right as `shrunk_picture` expects them.
fn with_halvings(image: &RgbaImage, is_data: bool) -> Block {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let stride = width + width / 2;
    let stored: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let decoded = if is_data {
        stored
    } else {
        stored.map(srgb_to_linear)
    };
    let decode = |pixel: &image::Rgba<u8>| {
        let [red, green, blue, alpha] = pixel.0.map(usize::from);
        let color = Vec4::new(decoded[red], decoded[green], decoded[blue], stored[alpha]);
        // A pattern drawn as white shapes on nothing is black between them.
        if is_data {
            (color.truncate() * color.w).extend(color.w)
        } else {
            color
        }
    };

    let mut texels = vec![f16::ZERO; stride * height * 4];
    let mut level: Vec<Vec4> = image.pixels().map(decode).collect();
    let (mut left, mut top, mut columns, mut rows) = (0, 0, width, height);
    loop {
        for (row, line) in level.chunks_exact(columns).enumerate() {
            texels[((top + row) * stride + left) * 4..][..columns * 4]
                .convert_from_f32_slice(bytemuck::cast_slice(line));
        }
        if columns.min(rows) == 1 {
            return Block {
                size: [stride as u32, height as u32],
                width: width as u32,
                texels,
            };
        }
        let average = |index: usize| {
            let corner = index / (columns / 2) * 2 * columns + index % (columns / 2) * 2;
            (level[corner]
                + level[corner + 1]
                + level[corner + columns]
                + level[corner + columns + 1])
                / 4.0
        };
        level = (0..columns / 2 * (rows / 2)).map(average).collect();
        (left, top, columns, rows) = (width, height - rows, columns / 2, rows / 2);
    }
}
