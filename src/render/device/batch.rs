//! A texture that holds a batch of frames side by side, so that one instanced draw serves them all.
//!
//! Frames are packed on shelves with no gaps. Shaders read them with `textureLoad`, so none bleeds into another.

use bytemuck::Pod;
use wgpu::{CommandEncoder, TextureFormat, TextureUsages};

use super::gpu::Gpu;
use super::spares::Spares;
use super::texture::{describe_texture, view_of};
use super::transfer::{read_corner, texel_bytes, write_level};
use crate::diagnostic::Result;
use crate::pack::shelve;
use crate::pixels::RgbaImage;

/// A frame with a longer side gets a texture to itself, so that a shared texture never exceeds 8192 pixels a side.
const SHARED_SIDE: u32 = 4096;

/// The sides of a reusable texture are rounded up to a multiple of this, so that it fits more batches.
const SPARE_STEP: u32 = 256;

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

impl BatchTexture {
    pub fn new(gpu: &Gpu, label: &str, format: TextureFormat, sizes: &[[u32; 2]]) -> Self {
        let (rects, extent) = shelve(sizes);
        // Avoid sides that are powers of two, for which Mesa's software adapter compiles the shader again.
        let is_awkward =
            |side: u32| sizes.len() > 1 && side.is_power_of_two() && side < 2 * SHARED_SIDE;
        let [width, height] = extent.map(|side| side + u32::from(is_awkward(side)));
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

    /// A texture for a compute shader that writes every texel of every frame. It is not cleared, so texels outside the
    /// frames are undefined. It is taken from `own` or from the device's spares, if one fits.
    pub fn for_storage(
        gpu: &Gpu,
        format: TextureFormat,
        sizes: &[[u32; 2]],
        own: &Spares<wgpu::Texture>,
    ) -> Self {
        let (rects, [width, height]) = shelve(sizes);
        let fits = |spare: &wgpu::Texture| {
            spare.format() == format && spare.width() >= width && spare.height() >= height
        };
        let spare = own.take(fits).or_else(|| gpu.spare_textures.take(fits));
        let texture = spare.unwrap_or_else(|| {
            let limit = gpu.device.limits().max_texture_dimension_2d;
            let size = [width, height].map(|side| side.next_multiple_of(SPARE_STEP).min(limit));
            let usage = TextureUsages::TEXTURE_BINDING
                | TextureUsages::STORAGE_BINDING
                | TextureUsages::COPY_SRC;
            gpu.device
                .create_texture(&describe_texture("plane", format, size, 1, usage))
        });
        Self {
            view: view_of("plane", &texture),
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
        let (texel, stride) = (texel_bytes(&batch.texture), batch.texture.width() as usize);
        let mut whole = vec![0; stride * batch.texture.height() as usize * texel];
        for (rect, (_, bytes)) in batch.rects.iter().zip(frames) {
            let [x, y, width, _] = rect.map(|length| length as usize);
            for (row, line) in (y..).zip(bytes.chunks_exact(width * texel)) {
                whole[(row * stride + x) * texel..][..line.len()].copy_from_slice(line);
            }
        }
        write_level(&gpu.queue, &batch.texture, [0, 0], &whole);
        batch
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    /// The rows of each frame. A texel is a whole number of `T`.
    pub fn download<T: Pod>(&self, gpu: &Gpu) -> Result<Vec<Vec<T>>> {
        self.read(gpu, |rows| {
            self.rects
                .iter()
                .map(|rect| self.frame(rows, rect))
                .collect()
        })
    }

    /// Downloads the frames at `indices`. The texture must have 4 bytes a texel.
    pub fn download_pictures(&self, gpu: &Gpu, indices: &[usize]) -> Result<Vec<RgbaImage>> {
        self.read(gpu, |rows| {
            let picture =
                |rect: &Rect| RgbaImage::from_raw(rect[2], rect[3], self.frame(rows, rect));
            indices
                .iter()
                .filter_map(|&index| picture(&self.rects[index]))
                .collect()
        })
    }

    fn read<T>(&self, gpu: &Gpu, read: impl FnOnce(&[&[u8]]) -> T) -> Result<T> {
        let end = |axis: usize| {
            self.rects
                .iter()
                .fold(1, |end, rect| end.max(rect[axis] + rect[axis + 2]))
        };
        read_corner(gpu, &self.texture, [end(0), end(1)], read)
    }

    fn frame<T: Pod>(&self, rows: &[&[u8]], rect: &Rect) -> Vec<T> {
        let (texel, [x, y, width, height]) = (
            texel_bytes(&self.texture),
            rect.map(|length| length as usize),
        );
        let mut values = Vec::with_capacity(width * height * texel / size_of::<T>());
        for row in &rows[y..y + height] {
            values.extend_from_slice(bytemuck::cast_slice(&row[x * texel..][..width * texel]));
        }
        values
    }

    pub fn copy_to(&self, encoder: &mut CommandEncoder, twin: &Self) {
        encoder.copy_texture_to_texture(
            self.texture.as_image_copy(),
            twin.texture.as_image_copy(),
            self.texture.size(),
        );
    }
}
