//! The pixels of one frame's layers.

use std::borrow::Cow;

use super::document::{Content, Document, FORMAT, FrameData, LayerKind, TileBits, Tileset};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::import::picture::decode::{damaged, inflate};
use crate::import::picture::layers::blend::{self, Pixel};
use crate::import::picture::layers::{Area, Cels, Layer, Part, Patch, Role};
use crate::limits::{self, LAYER_PIXELS};

/// About what it costs to pass a layer or a slice by, in pixels drawn.
const WORK_OF_A_VISIT: u64 = 64;

/// Refuses a file whose layers, over all its frames and sprites, are too much to draw.
pub fn check_work(document: &Document, parts: &[Part]) -> Result<()> {
    let area = |size| Area::new([0, 0], size).pixels();
    let canvas = area(document.size);
    let slice_keys: usize = document
        .slices
        .iter()
        .map(|slice| 1 + slice.keys.len())
        .sum();
    let mut work = 0;
    for (part, frame) in parts
        .iter()
        .flat_map(|part| document.frames.iter().map(move |frame| (part, frame)))
    {
        work += WORK_OF_A_VISIT * (document.layers.len() + slice_keys) as u64;
        for (index, layer) in document
            .layers
            .iter()
            .enumerate()
            .filter(|(index, _)| part.shown[*index])
        {
            work += match frame.cels.get(&index).map(|cel| cel.content) {
                Some(content) if content.tile_bits.is_some() => canvas + area(content.size),
                Some(content) => area(content.size),
                None => canvas * u64::from(layer.role == Role::Group),
            };
        }
        if work > LAYER_PIXELS {
            bail!("its layers, over all frames, are past the limit of {LAYER_PIXELS} pixels");
        }
    }
    Ok(())
}

pub struct FrameCels<'a> {
    pub document: &'a Document<'a>,
    pub frame: &'a FrameData<'a>,
}

impl Cels for FrameCels<'_> {
    fn area(&self, layer: usize) -> Area {
        let Some(cel) = self.frame.cels.get(&layer) else {
            return Area::default();
        };
        let [width, height] = match self.document.kinds[layer] {
            LayerKind::Tilemap { tileset } => {
                self.tileset(tileset).map_or([1; 2], |set| set.tile_size)
            }
            _ => [1; 2],
        };
        Area::new(
            cel.position,
            [cel.content.size[0] * width, cel.content.size[1] * height],
        )
    }

    fn picture(&self, layer: usize, wanted: Area) -> Result<Patch> {
        let cel = &self.frame.cels[&layer];
        let columns = cel.content.size[0];
        let within =
            |x: i64, y: i64| [x - cel.position[0], y - cel.position[1]].map(|at| at as u32);
        match (self.document.kinds[layer], cel.content.tile_bits) {
            (LayerKind::Picture { is_background }, None) => {
                let pixels = entries(&cel.content, self.document.pixel_bytes)?;
                Ok(Patch::from_fn(wanted, |x, y| {
                    let [x, y] = within(x, y);
                    self.pixel(&pixels, (y * columns + x) as usize, is_background)
                }))
            }
            (LayerKind::Tilemap { tileset }, Some(bits)) => {
                let (tileset, tiles) = (self.tileset(tileset)?, entries(&cel.content, 4)?);
                let [width, height] = tileset.tile_size;
                Ok(Patch::from_fn(wanted, |x, y| {
                    let [x, y] = within(x, y);
                    let tile = tiles.as_chunks().0[(y / height * columns + x / width) as usize];
                    let at = tile_pixel(
                        u32::from_le_bytes(tile),
                        bits,
                        tileset,
                        [x % width, y % height],
                    );
                    at.map_or([0; 4], |at| self.pixel(&tileset.pixels, at, false))
                }))
            }
            _ => Err(damaged(FORMAT, "a cel is not of its layer's kind")),
        }
    }

    fn blend(layer: &Layer, backdrop: Pixel, source: Pixel, opacity: u8) -> Pixel {
        blend::as_aseprite(layer.mode, backdrop, source, opacity)
    }

    fn opacity(&self, layer: usize) -> u8 {
        self.frame.cels.get(&layer).map_or(255, |cel| cel.opacity)
    }

    fn z_index(&self, layer: usize) -> i16 {
        self.frame.cels.get(&layer).map_or(0, |cel| cel.z_index)
    }
}

impl FrameCels<'_> {
    fn tileset(&self, id: u32) -> Result<&Tileset> {
        self.document.tilesets.get(&id).ok_or_else(|| {
            Diagnostic::new("a tilemap's tileset is not in the file")
                .hint("keep the tileset inside the Aseprite file")
        })
    }

    /// The colour of pixel number `at`, which is clear if it lies past the end.
    fn pixel(&self, pixels: &[u8], at: usize, is_background: bool) -> Pixel {
        let size = self.document.pixel_bytes;
        match pixels.get(at * size..(at + 1) * size) {
            Some(&[red, green, blue, alpha]) => [red, green, blue, alpha],
            Some(&[grey, alpha]) => [grey, grey, grey, alpha],
            Some(&[index]) if is_background || index != self.document.clear_index => {
                self.frame.palette[usize::from(index)]
            }
            _ => [0; 4],
        }
    }
}

/// A cel's pixels or tiles, each of `entry_bytes`.
fn entries<'a>(content: &Content<'a>, entry_bytes: usize) -> Result<Cow<'a, [u8]>> {
    let [width, height] = content.size;
    limits::check_frames(width, height, 1)?;
    let length = width as usize * height as usize * entry_bytes;
    if content.compressed {
        return inflate(FORMAT, content.data, length).map(Cow::Owned);
    }
    let raw = content.data.get(..length).map(Cow::Borrowed);
    raw.ok_or_else(|| damaged(FORMAT, "a cel has too few pixels"))
}

/// The number, within its tileset, of the pixel that a tile shows at a point.
fn tile_pixel(tile: u32, bits: TileBits, tileset: &Tileset, [x, y]: [u32; 2]) -> Option<usize> {
    let [width, height] = tileset.tile_size;
    let x = if tile & bits.flip_x != 0 {
        width - 1 - x
    } else {
        x
    };
    let y = if tile & bits.flip_y != 0 {
        height - 1 - y
    } else {
        y
    };
    let (x, y) = if tile & bits.flip_diagonal != 0 {
        (y, x)
    } else {
        (x, y)
    };
    let index = (tile & bits.index) as usize;
    let start = index.saturating_mul((width * height) as usize);
    (x < width && y < height && start < tileset.pixels.len())
        .then(|| start + (y * width + x) as usize)
}
