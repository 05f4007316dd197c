//! Draws one frame's layers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::blend::{Mode, Pixel, blend, multiply};
use super::document::FORMAT;
use super::document::{Cel, Content, Document, FrameData, Layer, LayerKind, TileBits, Tileset};
use super::parse::inflate;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::import::picture::decode::damaged;
use crate::limits::{self, LAYER_PIXELS};
use crate::pixels::RgbaImage;

/// Refuses a file whose layers, over all its frames, are too much to draw.
pub fn check_work(document: &Document) -> Result<()> {
    let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
    let canvas = area(document.size);
    let mut work = 0;
    for frame in &document.frames {
        for layer in contents(document, frame).into_values().flatten() {
            work += match frame.cels.get(&layer).map(|cel| cel.content) {
                Some(content) if content.tile_bits.is_none() => area(content.size),
                content => canvas + content.map_or(0, |content| area(content.size)),
            };
        }
        if work > LAYER_PIXELS {
            bail!("its layers, over all frames, are past the limit of {LAYER_PIXELS} pixels");
        }
    }
    Ok(())
}

pub fn render(document: &Document, frame: &FrameData) -> Result<RgbaImage> {
    let contents = contents(document, frame);
    Painter {
        document,
        frame,
        contents,
    }
    .group(None)
}

/// The layers to draw on the canvas (`None`) and on each group that is drawn apart, from the bottom up.
type Contents = BTreeMap<Option<usize>, Vec<usize>>;

fn contents(document: &Document, frame: &FrameData) -> Contents {
    let mut contents = Contents::new();
    for &layer in frame
        .cels
        .keys()
        .filter(|&&layer| document.layers[layer].exported)
    {
        let mut member = Some(layer);
        while let Some(layer) = member {
            let group = document.layers[layer]
                .parent
                .filter(|_| document.composes_groups);
            let members = contents.entry(group).or_default();
            member = group.filter(|_| members.is_empty());
            members.push(layer);
        }
    }
    for members in contents.values_mut() {
        members.sort_by_key(|layer| {
            let z_index = frame
                .cels
                .get(layer)
                .map_or(0, |cel| i64::from(cel.z_index));
            (*layer as i64 + z_index, z_index)
        });
        members.dedup();
    }
    contents
}

struct Painter<'a> {
    document: &'a Document<'a>,
    frame: &'a FrameData<'a>,
    contents: Contents,
}

impl Painter<'_> {
    fn group(&self, group: Option<usize>) -> Result<RgbaImage> {
        let [width, height] = self.document.size;
        let mut canvas = RgbaImage::new(width, height);
        for &index in self.contents.get(&group).into_iter().flatten() {
            let layer = &self.document.layers[index];
            match self.frame.cels.get(&index) {
                Some(cel) if layer.kind != LayerKind::Group => self.cel(&mut canvas, layer, cel)?,
                _ => {
                    let children = self.group(Some(index))?;
                    let brush = Brush {
                        position: [0, 0],
                        mode: layer.mode,
                        opacity: layer.opacity,
                    };
                    brush.paint(&mut canvas, [width, height], |x, y| children[(x, y)].0);
                }
            }
        }
        Ok(canvas)
    }

    fn cel(&self, canvas: &mut RgbaImage, layer: &Layer, cel: &Cel) -> Result<()> {
        let brush = Brush {
            position: cel.position,
            mode: layer.mode,
            opacity: multiply(layer.opacity.into(), cel.opacity.into()) as u8,
        };
        let [columns, rows] = cel.content.size;
        match (layer.kind, cel.content.tile_bits) {
            (LayerKind::Picture, None) => {
                let pixels = entries(&cel.content, self.document.pixel_bytes)?;
                let pixel = |x, y| self.pixel(&pixels, (y * columns + x) as usize, layer);
                brush.paint(canvas, cel.content.size, pixel);
            }
            (LayerKind::Tilemap { tileset }, Some(bits)) => {
                let tileset = self.tileset(tileset)?;
                let [width, height] = tileset.tile_size;
                let tiles = entries(&cel.content, 4)?;
                brush.paint(canvas, [columns * width, rows * height], |x, y| {
                    let tile = tiles.as_chunks().0[(y / height * columns + x / width) as usize];
                    let at = tile_pixel(
                        u32::from_le_bytes(tile),
                        bits,
                        tileset,
                        [x % width, y % height],
                    );
                    at.map_or([0; 4], |at| self.pixel(&tileset.pixels, at, layer))
                });
            }
            _ => return Err(damaged(FORMAT, "a cel is not of its layer's kind")),
        }
        Ok(())
    }

    fn tileset(&self, id: u32) -> Result<&Tileset> {
        self.document.tilesets.get(&id).ok_or_else(|| {
            Diagnostic::new("a tilemap's tileset is not in the file")
                .hint("keep the tileset inside the Aseprite file")
        })
    }

    /// The colour of pixel number `at`, which is clear if it lies past the end.
    fn pixel(&self, pixels: &[u8], at: usize, layer: &Layer) -> Pixel {
        let size = self.document.pixel_bytes;
        match pixels.get(at * size..(at + 1) * size) {
            Some(&[red, green, blue, alpha]) => [red, green, blue, alpha],
            Some(&[grey, alpha]) => [grey, grey, grey, alpha],
            Some(&[index]) if layer.background || index != self.document.clear_index => {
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
        return inflate(content.data, length).map(Cow::Owned);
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

struct Brush {
    position: [i64; 2],
    mode: Mode,
    opacity: u8,
}

impl Brush {
    /// Blends the part of a picture of `size` that falls on the canvas.
    fn paint(&self, canvas: &mut RgbaImage, size: [u32; 2], pixel: impl Fn(u32, u32) -> Pixel) {
        let [left, top] = self.position;
        let span = |from: i64, length: u32, side: u32| {
            from.max(0)..(from + i64::from(length)).min(side.into())
        };
        for y in span(top, size[1], canvas.height()) {
            for x in span(left, size[0], canvas.width()) {
                let source = pixel((x - left) as u32, (y - top) as u32);
                if source != [0; 4] {
                    let backdrop = canvas.get_pixel_mut(x as u32, y as u32);
                    backdrop.0 = blend(self.mode, backdrop.0, source, self.opacity);
                }
            }
        }
    }
}
