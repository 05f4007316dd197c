//! One frame on its way into image effects.

use crate::pixels::{AlphaSummary, Style};
use crate::render::device::batch::Rect;

#[derive(Clone, Copy, Default)]
pub struct FrameInput {
    /// The index of its rectangle in the source texture. Frames that share one share the work until they differ.
    pub source: usize,
    /// The canvas, before any effect grows it.
    pub size: [u32; 2],
    /// The part of that canvas that the source and the auxiliary image cover.
    pub crop: Rect,
    /// The index of its rectangle in the auxiliary texture.
    pub aux: Option<usize>,
    pub moment: usize,
    /// Frames with the same number rank their patterns as the first of them that is drawn does, so that what a
    /// threshold has removed stays gone while the source moves.
    pub rank_group: Option<usize>,
    pub style: Style,
    pub is_opaque: bool,
    /// Whether its auxiliary image holds a tileset's regions, and not normals.
    pub has_regions: bool,
    /// Opaque, with a top that continues its bottom.
    pub tiles_vertically: bool,
    /// The size of a tileset's cell, or zeros.
    pub cell: [u32; 2],
    /// Partial alpha means coverage at an edge, and never translucency.
    pub alpha_is_coverage: bool,
    /// `None` if it must be read back from the device.
    pub alpha: Option<AlphaSummary>,
    pub projection: ProjectionTerms,
}

/// What turns a rendered frame's depths back into lengths.
#[derive(Clone, Copy, Default)]
pub struct ProjectionTerms {
    /// Samples along each side of a pixel; 0 for a picture.
    pub samples: u32,
    /// Clip z is `[0] * z + [1]`, and clip w is `[2] * z + [3]`.
    pub terms: [f32; 4],
    pub pixel_width: f32,
    pub depth_range: [f32; 2],
}
