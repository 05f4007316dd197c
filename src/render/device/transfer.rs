//! Texels on their way to and from the device, in bands that fit any adapter's buffers.

use super::gpu::{BUFFER_BYTES, Gpu};
use crate::diagnostic::Result;

pub fn write_level(
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
    [level, layer]: [u32; 2],
    bytes: &[u8],
) {
    let size = texture
        .size()
        .mip_level_size(level, wgpu::TextureDimension::D2);
    let stride = size.width as usize * texel_bytes(texture);
    for (top, rows) in bands(size.height, stride) {
        let band = &bytes[top as usize * stride..][..rows as usize * stride];
        queue.write_texture(
            band_start(texture, [level, layer], top),
            band,
            row_layout(stride),
            extent([size.width, rows]),
        );
    }
}

/// Waits for all work so far, and shows the texture's rows to `read`.
pub fn read_rows<T>(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    read: impl FnOnce(&[&[u8]]) -> T,
) -> Result<T> {
    read_corner(gpu, texture, [texture.width(), texture.height()], read)
}

/// Like [`read_rows`], for the top left part of a texture.
pub fn read_corner<T>(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    [width, height]: [u32; 2],
    read: impl FnOnce(&[&[u8]]) -> T,
) -> Result<T> {
    let length = width as usize * texel_bytes(texture);
    let stride = length.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let bands = || bands(height, stride);
    let copy = |encoder: &mut wgpu::CommandEncoder, buffers: &[wgpu::Buffer]| {
        for ((top, rows), buffer) in bands().zip(buffers) {
            let layout = row_layout(stride);
            encoder.copy_texture_to_buffer(
                band_start(texture, [0, 0], top),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent([width, rows]),
            );
        }
    };
    let sizes = bands().map(|(_, rows)| stride * rows as usize);
    gpu.read_back(sizes, copy, |bands| {
        let rows = bands.iter().flat_map(|band| band.chunks_exact(stride));
        read(&rows.map(|row| &row[..length]).collect::<Vec<_>>())
    })
}

/// The first row and the number of rows of each transfer.
fn bands(height: u32, stride: usize) -> impl Iterator<Item = (u32, u32)> {
    let rows = BUFFER_BYTES / stride;
    (0..height)
        .step_by(rows)
        .map(move |top| (top, (height - top).min(rows as u32)))
}

fn band_start(
    texture: &wgpu::Texture,
    [mip_level, layer]: [u32; 2],
    top: u32,
) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo {
        mip_level,
        origin: wgpu::Origin3d {
            x: 0,
            y: top,
            z: layer,
        },
        ..texture.as_image_copy()
    }
}

fn row_layout(stride: usize) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(stride as u32),
        rows_per_image: None,
    }
}

fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d {
        width,
        height,
        depth_or_array_layers: 1,
    }
}

pub fn texel_bytes(texture: &wgpu::Texture) -> usize {
    texture.format().block_copy_size(None).unwrap_or(4) as usize
}
