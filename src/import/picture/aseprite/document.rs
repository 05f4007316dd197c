//! An Aseprite file as plain data. Cels stay compressed until they are drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::import::picture::layers::blend::Pixel;
use crate::import::picture::layers::{Area, Layer};
use crate::pixels::Animation;

pub const FORMAT: &str = "Aseprite";

pub struct Document<'a> {
    pub size: [u32; 2],
    /// 4 for RGBA, 2 for grey with alpha and 1 for an index into the palette.
    pub pixel_bytes: usize,
    /// The palette entry that is clear, except in the background layer.
    pub clear_index: u8,
    /// Whether layers' opacities mean anything: they do not in the oldest files.
    pub layers_have_opacity: bool,
    /// Whether a group is drawn apart and then blended as one, with its own mode and opacity.
    pub composes_groups: bool,
    /// From the bottom up, each group just before its children.
    pub layers: Vec<Layer>,
    /// One for each layer.
    pub kinds: Vec<LayerKind>,
    pub frames: Vec<FrameData<'a>>,
    pub tilesets: BTreeMap<u32, Tileset>,
    pub tags: Vec<Animation>,
    pub slices: Vec<Slice>,
    /// An ICC profile.
    pub profile: Option<&'a [u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    Picture { is_background: bool },
    Group,
    Tilemap { tileset: u32 },
}

pub struct FrameData<'a> {
    pub duration_ms: u16,
    pub palette: Arc<[Pixel; 256]>,
    /// By layer.
    pub cels: BTreeMap<usize, Cel<'a>>,
}

#[derive(Clone, Copy)]
pub struct Cel<'a> {
    pub position: [i64; 2],
    pub opacity: u8,
    /// How many layers up or down it is drawn on this frame.
    pub z_index: i16,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub struct Content<'a> {
    /// In pixels, or in tiles for a tilemap.
    pub size: [u32; 2],
    pub data: &'a [u8],
    pub compressed: bool,
    pub tile_bits: Option<TileBits>,
}

/// The masks that pick the parts out of a tilemap's 32-bit entries.
#[derive(Clone, Copy)]
pub struct TileBits {
    pub index: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub struct Tileset {
    pub tile_size: [u32; 2],
    /// Every tile, one below another.
    pub pixels: Vec<u8>,
}

pub struct Slice {
    pub name: String,
    pub keys: Vec<SliceKey>,
}

/// A slice from one frame onwards, in the canvas's coordinates.
pub struct SliceKey {
    pub frame: u32,
    /// Empty while the slice is not shown.
    pub area: Area,
    pub center: Option<Area>,
    pub pivot: Option<[i64; 2]>,
}
