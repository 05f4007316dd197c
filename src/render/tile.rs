//! One frame on its way through image effects, and what the shaders are told of it.

use bytemuck::{Pod, Zeroable};

use super::page::Rect;

#[derive(Clone, Copy, Default)]
pub struct Tile {
    /// Its rectangle on the source page. Tiles that share one share the work until they differ.
    pub source: usize,
    /// The canvas, before any effect grows it.
    pub size: [u32; 2],
    /// Where the source and the side start on that canvas.
    pub offset: [u32; 2],
    /// Its rectangle on the side page.
    pub side: Option<usize>,
    /// An index into the chain's times.
    pub moment: usize,
    /// Tiles with the same number rank their patterns as the first of them does, so that what has
    /// dissolved stays gone while the source moves.
    pub ranking: Option<usize>,
    pub has_hard_alpha: bool,
    /// Opaque, with a top that continues its bottom.
    pub is_tiling: bool,
    /// Partial alpha is only ever a partly covered pixel, and never glass.
    pub alpha_is_cover: bool,
    pub peak_alpha: f32,
    pub lens: Lens,
}

/// What turns a rendered frame's geometry back into lengths.
#[derive(Clone, Copy, Default)]
pub struct Lens {
    /// Samples along each side of a pixel; 0 for a picture.
    pub samples: u32,
    /// The projection's terms for z and for w.
    pub terms: [f32; 4],
    pub pixel_width: f32,
    pub depth_range: [f32; 2],
}

/// The prelude's `Tile`, as vertex attributes.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub drawn: Rect,
    pub source: Rect,
    pub canvas: [u32; 4],
    pub side: Rect,
    pub side_layout: [u32; 4],
    pub work: [[u32; 2]; 4],
    pub facts: [f32; 4],
    pub lens: [f32; 4],
    pub pixel_width: f32,
    pub page_size: [u32; 2],
}

impl Instance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            0 => Sint32x4, 1 => Sint32x4, 2 => Sint32x4, 3 => Sint32x4, 4 => Sint32x4, 5 => Sint32x4,
            6 => Sint32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32, 10 => Sint32x2,
        ],
    };
}
