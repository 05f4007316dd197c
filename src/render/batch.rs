//! A texture that holds a batch of frames side by side, so that one instanced draw serves them all.
//!
//! Frames are packed on shelves with no gaps. Shaders read them with `textureLoad`, so none bleeds into another.

use wgpu::{CommandEncoder, TextureFormat, TextureUsages};

use super::gpu::Gpu;
use super::layouts::{describe_texture, view_of};
use super::transfer::{read_rows, texel_bytes, write_level};
use crate::diagnostic::Result;

/// A frame with a longer side is drawn alone, which keeps every texture within 8192 or its one frame.
const SHARED_SIDE: u32 = 4096;

/// Linear light with premultiplied alpha.
pub const WORKING_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Straight alpha, with sRGB converted by the adapter.
pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// x, y, width, height.
pub type Rect = [u32; 4];

pub struct BatchTexture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    pub rects: Vec<Rect>,
}

/// Cuts a list of frame sizes into runs that each fit a texture.
pub fn batches(gpu: &Gpu, sizes: &[[u32; 2]]) -> Vec<std::ops::Range<usize>> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    let mut room = 0;
    for (index, &[width, height]) in sizes.iter().enumerate() {
        let area = if width.max(height) > SHARED_SIDE {
            u64::MAX
        } else {
            u64::from(width) * u64::from(height)
        };
        match runs.last_mut() {
            Some(run) if area <= room => run.end += 1,
            _ => {
                runs.push(index..index + 1);
                room = gpu.batch_pixels;
            }
        }
        room = room.saturating_sub(area);
    }
    runs
}

/// Shelves, tallest first, in a texture that is about square.
fn shelve(sizes: &[[u32; 2]]) -> (Vec<Rect>, [u32; 2]) {
    let area: u64 = sizes
        .iter()
        .map(|&[width, height]| u64::from(width) * u64::from(height))
        .sum();
    let shelf_width = sizes
        .iter()
        .map(|size| size[0])
        .fold(area.isqrt() as u32, u32::max);
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(sizes[index][1]));
    let mut rects = vec![[0; 4]; sizes.len()];
    let (mut x, mut y, mut extent) = (0, 0, [1, 1]);
    for index in order {
        let [width, height] = sizes[index];
        if x + width > shelf_width {
            (x, y) = (0, extent[1]);
        }
        rects[index] = [x, y, width, height];
        x += width;
        extent = [extent[0].max(x), extent[1].max(y + height)];
    }
    (rects, extent)
}

impl BatchTexture {
    pub fn new(gpu: &Gpu, label: &str, format: TextureFormat, sizes: &[[u32; 2]]) -> Self {
        let (rects, [width, height]) = shelve(sizes);
        let copies = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let usage = if format.is_depth_stencil_format() {
            usage
        } else {
            usage | copies
        };
        let texture =
            gpu.device
                .create_texture(&describe_texture(label, format, [width, height], 1, usage));
        Self {
            view: view_of(label, &texture),
            texture,
            rects,
        }
    }

    /// A batch of frames, each given as its size and its rows.
    pub fn upload(
        gpu: &Gpu,
        label: &str,
        format: TextureFormat,
        frames: &[([u32; 2], &[u8])],
    ) -> Self {
        let batch = Self::new(
            gpu,
            label,
            format,
            &frames.iter().map(|frame| frame.0).collect::<Vec<_>>(),
        );
        if let [(_, bytes)] = frames {
            write_level(&gpu.queue, &batch.texture, [0, 0], bytes);
            return batch;
        }
        batch.fill(gpu, |frame, row, line| {
            line.copy_from_slice(&frames[frame].1[row * line.len()..][..line.len()]);
        });
        batch
    }

    /// A texture laid out like this one, with `convert` of a word for each texel of each frame.
    pub fn with_words(&self, gpu: &Gpu, frames: &[Vec<u32>], convert: impl Fn(u32) -> u32) -> Self {
        let sizes: Vec<_> = self.rects.iter().map(|rect| [rect[2], rect[3]]).collect();
        let batch = Self::new(gpu, "ranks", TextureFormat::R32Uint, &sizes);
        batch.fill(gpu, |frame, row, line| {
            let texels = line.as_chunks_mut().0;
            let words = &frames[frame][row * texels.len()..];
            for (texel, &word) in texels.iter_mut().zip(words) {
                *texel = convert(word).to_le_bytes();
            }
        });
        batch
    }

    /// `write` is given a frame's index, a row's index in it, and that row's bytes.
    fn fill(&self, gpu: &Gpu, write: impl Fn(usize, usize, &mut [u8])) {
        let texel = texel_bytes(&self.texture);
        let stride = self.texture.width() as usize * texel;
        let mut whole = vec![0; stride * self.texture.height() as usize];
        for (frame, rect) in self.rects.iter().enumerate() {
            let [x, y, width, height] = rect.map(|length| length as usize);
            for row in 0..height {
                write(
                    frame,
                    row,
                    &mut whole[(y + row) * stride + x * texel..][..width * texel],
                );
            }
        }
        write_level(&gpu.queue, &self.texture, [0, 0], &whole);
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    /// The rows of each frame.
    pub fn download(&self, gpu: &Gpu) -> Result<Vec<Vec<u8>>> {
        let texel = texel_bytes(&self.texture);
        read_rows(gpu, &self.texture, |rows| {
            let frame = |rect: &Rect| {
                let [x, y, width, height] = rect.map(|length| length as usize);
                let mut bytes = Vec::with_capacity(width * height * texel);
                for row in &rows[y..y + height] {
                    bytes.extend_from_slice(&row[x * texel..][..width * texel]);
                }
                bytes
            };
            self.rects.iter().map(frame).collect()
        })
    }

    pub fn copy_to(&self, encoder: &mut CommandEncoder, twin: &Self) {
        encoder.copy_texture_to_texture(
            self.texture.as_image_copy(),
            twin.texture.as_image_copy(),
            self.texture.size(),
        );
    }
}
