//! The chunks of an Aseprite file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::document::FORMAT;
use super::document::{
    Cel, Content, Document, FrameData, LayerKind, Slice, SliceKey, TileBits, Tileset,
};
use crate::diagnostic::{Result, bail};
use crate::import::picture::decode::{damaged, inflate};
use crate::import::picture::layers::blend::{Mode, Pixel};
use crate::import::picture::layers::{Area, Layer, Role};
use crate::import::picture::reader::Reader;
use crate::limits::{self, INPUT_PIXELS, TAGGED_FRAMES};
use crate::pixels::{Animation, Direction};

/// In the order that files number them.
const MODES: [Mode; 19] = {
    use Mode::*;
    [
        Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight,
        SoftLight, Difference, Exclusion, Hue, Saturation, Color, Luminosity, Addition, Subtract,
        Divide,
    ]
};

struct Parser<'a> {
    document: Document<'a>,
    /// The frame being read. It starts with the palette of the one before.
    frame: FrameData<'a>,
    /// Files that have the newer kind of palette repeat it in the older, without alpha.
    has_new_palette: bool,
    /// The groups around the next layer, from the outermost.
    groups: Vec<usize>,
    /// The frames that the tags so far play, with their repeats.
    tagged_frames: usize,
}

pub fn parse(bytes: &[u8]) -> Result<Document<'_>> {
    let mut file = Reader::new(bytes, FORMAT);
    let mut header = file.part(128)?;
    header.bytes(6)?;
    let frame_count = header.le16()?;
    let size = size(&mut header)?;
    let pixel_bytes = match header.le16()? {
        bits @ (8 | 16 | 32) => usize::from(bits / 8),
        bits => return Err(damaged(FORMAT, format!("it has {bits} bits a pixel"))),
    };
    let flags = header.le32()?;
    let default_duration = header.le16()?;
    header.bytes(8)?;

    let mut parser = Parser {
        document: Document {
            size,
            pixel_bytes,
            clear_index: header.byte()?,
            layers_have_opacity: flags & 1 != 0,
            composes_groups: flags & 2 != 0,
            layers: Vec::new(),
            kinds: Vec::new(),
            frames: Vec::new(),
            tilesets: BTreeMap::new(),
            tags: Vec::new(),
            slices: Vec::new(),
            profile: None,
        },
        frame: blank_frame(Arc::new([[0; 4]; 256])),
        has_new_palette: false,
        groups: Vec::new(),
        tagged_frames: 0,
    };
    for _ in 0..frame_count {
        parser.read_frame(sized_part(&mut file)?, default_duration, frame_count)?;
    }
    Ok(parser.document)
}

fn blank_frame<'a>(palette: Arc<[Pixel; 256]>) -> FrameData<'a> {
    FrameData {
        duration_ms: 0,
        palette,
        cels: BTreeMap::new(),
    }
}

impl<'a> Parser<'a> {
    fn read_frame(
        &mut self,
        mut frame: Reader<'a>,
        default_duration: u16,
        frame_count: u16,
    ) -> Result<()> {
        if frame.le16()? != 0xf1fa {
            return Err(damaged(FORMAT, "a frame does not begin as one"));
        }
        let (short_count, duration) = (frame.le16()?, frame.le16()?);
        self.frame.duration_ms = if duration > 0 {
            duration
        } else {
            default_duration
        };
        frame.bytes(2)?;
        let long_count = frame.le32()?;
        for _ in 0..if long_count > 0 {
            long_count
        } else {
            short_count.into()
        } {
            let mut chunk = sized_part(&mut frame)?;
            match chunk.le16()? {
                0x0004 => self.read_old_palette(chunk, 255)?,
                0x0011 => self.read_old_palette(chunk, 63)?,
                0x2004 => self.read_layer(chunk)?,
                0x2005 => self.read_cel(chunk)?,
                0x2007 => self.document.profile = profile(chunk)?,
                0x2018 => self.read_tags(chunk, frame_count)?,
                0x2019 => self.read_palette(chunk)?,
                0x2022 => self.document.slices.push(slice(chunk)?),
                0x2023 => self.read_tileset(chunk)?,
                _ => {}
            }
        }
        let next = blank_frame(self.frame.palette.clone());
        self.document
            .frames
            .push(std::mem::replace(&mut self.frame, next));
        Ok(())
    }

    fn set_color(&mut self, index: usize, color: Pixel) {
        if let Some(entry) = Arc::make_mut(&mut self.frame.palette).get_mut(index) {
            *entry = color;
        }
    }

    fn read_old_palette(&mut self, mut chunk: Reader, brightest: u32) -> Result<()> {
        if self.has_new_palette {
            return Ok(());
        }
        let mut index = 0;
        for _ in 0..chunk.le16()? {
            index += usize::from(chunk.byte()?);
            // A count of 0 stands for 256.
            for _ in 0..=chunk.byte()?.wrapping_sub(1) {
                let widen =
                    |value: u8| ((u32::from(value) * 255 + brightest / 2) / brightest) as u8;
                let [red, green, blue] = chunk.array()?.map(widen);
                self.set_color(index, [red, green, blue, 255]);
                index += 1;
            }
        }
        Ok(())
    }

    fn read_palette(&mut self, mut chunk: Reader) -> Result<()> {
        self.has_new_palette = true;
        chunk.bytes(4)?;
        let (first, last) = (chunk.le32()?, chunk.le32()?);
        chunk.bytes(8)?;
        for index in first..=last {
            let named = chunk.le16()? & 1 != 0;
            self.set_color(index as usize, chunk.array()?);
            if named {
                text(&mut chunk)?;
            }
        }
        Ok(())
    }

    fn read_layer(&mut self, mut chunk: Reader) -> Result<()> {
        const VISIBLE: u16 = 1;
        const BACKGROUND: u16 = 8;
        const REFERENCE: u16 = 64;
        let (flags, kind, depth) = (chunk.le16()?, chunk.le16()?, chunk.le16()?);
        chunk.bytes(4)?;
        let (mode, opacity) = (chunk.le16()?, chunk.byte()?);
        chunk.bytes(3)?;
        let name = text(&mut chunk)?;
        let kind = match kind {
            0 => LayerKind::Picture {
                is_background: flags & BACKGROUND != 0,
            },
            1 => LayerKind::Group,
            2 => LayerKind::Tilemap {
                tileset: chunk.le32()?,
            },
            _ => return Err(damaged(FORMAT, "a layer is of an unknown kind")),
        };
        limits::check_layers(self.document.layers.len() + 1, depth.into())?;
        let mode = MODES.get(usize::from(mode)).copied();
        let role = match kind {
            _ if flags & REFERENCE != 0 => Role::Reference,
            LayerKind::Group if self.document.composes_groups => Role::Group,
            LayerKind::Group => Role::PassThrough,
            _ => Role::Picture,
        };
        let has_opacity = self.document.layers_have_opacity
            && flags & BACKGROUND == 0
            && role != Role::PassThrough;

        let layers = &mut self.document.layers;
        self.groups.truncate(depth.into());
        let parent = self.groups.last().copied();
        if kind == LayerKind::Group {
            self.groups.push(layers.len());
        }
        layers.push(Layer {
            name,
            parent,
            role,
            visible: flags & VISIBLE != 0,
            is_clipped: false,
            mode: mode.ok_or_else(|| damaged(FORMAT, "a layer has an unknown blend mode"))?,
            opacity: if has_opacity { opacity } else { 255 },
            fill: 255,
            flaw: None,
        });
        self.document.kinds.push(kind);
        Ok(())
    }

    fn read_cel(&mut self, mut chunk: Reader<'a>) -> Result<()> {
        let layer = usize::from(chunk.le16()?);
        let position = [chunk.le16()?, chunk.le16()?].map(|at| i64::from(at as i16));
        let (opacity, kind, z_index) = (chunk.byte()?, chunk.le16()?, chunk.le16()? as i16);
        chunk.bytes(5)?;
        if layer >= self.document.layers.len() {
            return Err(damaged(FORMAT, "a cel is on a layer that does not exist"));
        }
        let content = match kind {
            1 => {
                let frame = self.document.frames.get(usize::from(chunk.le16()?));
                let linked = frame.and_then(|frame| frame.cels.get(&layer));
                let missing = || damaged(FORMAT, "a cel is linked to one that does not exist");
                linked.ok_or_else(missing)?.content
            }
            0 | 2 | 3 => Content {
                size: size(&mut chunk)?,
                tile_bits: (kind == 3).then(|| tile_bits(&mut chunk)).transpose()?,
                compressed: kind != 0,
                data: chunk.rest,
            },
            _ => return Err(damaged(FORMAT, "a cel is of an unknown kind")),
        };
        let cel = Cel {
            position,
            opacity,
            z_index,
            content,
        };
        self.frame.cels.insert(layer, cel);
        Ok(())
    }

    fn read_tags(&mut self, mut chunk: Reader, frame_count: u16) -> Result<()> {
        let count = chunk.le16()?;
        chunk.bytes(8)?;
        if (self.document.tags.len() + usize::from(count)) * usize::from(frame_count)
            > TAGGED_FRAMES
        {
            bail!(
                "{count} tags over {frame_count} frames are past the limit of {TAGGED_FRAMES} for their product"
            );
        }
        for _ in 0..count {
            let last_frame = usize::from(frame_count - 1);
            let [from, to] = [chunk.le16()?, chunk.le16()?].map(|at| last_frame.min(at.into()));
            let direction = match chunk.byte()? {
                1 => Direction::Reverse,
                2 => Direction::PingPong,
                3 => Direction::PingPongReverse,
                _ => Direction::Forward,
            };
            let repeats = chunk.le16()?;
            chunk.bytes(10)?;
            let name = text(&mut chunk)?;
            let mut tag = Animation {
                name,
                frames: (from.min(to)..=to).collect(),
                direction,
                looping: true,
            };
            self.tagged_frames += tag.frames.len() * usize::from(repeats.max(1));
            limits::check_played(self.tagged_frames)?;
            if repeats > 0 {
                tag.stop_after(repeats.into());
            }
            self.document.tags.push(tag);
        }
        Ok(())
    }

    fn read_tileset(&mut self, mut chunk: Reader) -> Result<()> {
        const HOLDS_TILES: u32 = 2;
        const LINKS_A_FILE: u32 = 1;
        let (id, flags, count) = (chunk.le32()?, chunk.le32()?, chunk.le32()?);
        let tile_size = size(&mut chunk)?;
        chunk.bytes(16)?;
        text(&mut chunk)?;
        if flags & HOLDS_TILES == 0 {
            return Ok(());
        }
        chunk.bytes(if flags & LINKS_A_FILE != 0 { 12 } else { 4 })?;

        let (tilesets, pixel_bytes) = (&mut self.document.tilesets, self.document.pixel_bytes);
        let held: usize = tilesets
            .values()
            .map(|set| set.pixels.len() / pixel_bytes)
            .sum();
        let area = u64::from(tile_size[0] * tile_size[1]) * u64::from(count);
        if area > INPUT_PIXELS - held as u64 {
            bail!("the tilesets are past the limit of {INPUT_PIXELS} pixels for one input");
        }
        let pixels = inflate(FORMAT, chunk.rest, area as usize * pixel_bytes)?;
        tilesets.insert(id, Tileset { tile_size, pixels });
        Ok(())
    }
}

fn profile(mut chunk: Reader<'_>) -> Result<Option<&[u8]>> {
    const ICC: u16 = 2;
    if chunk.le16()? != ICC {
        return Ok(None);
    }
    chunk.bytes(14)?;
    let length = chunk.le32()?;
    chunk.bytes(length as usize).map(Some)
}

fn slice(mut chunk: Reader) -> Result<Slice> {
    let (count, flags) = (chunk.le32()?, chunk.le32()?);
    chunk.bytes(4)?;
    let name = text(&mut chunk)?;
    let key = |_| {
        let (frame, whole) = (chunk.le32()?, area(&mut chunk, [0, 0])?);
        let [left, top] = [whole.left, whole.top];
        let center = (flags & 1 != 0)
            .then(|| area(&mut chunk, [left, top]))
            .transpose()?;
        let pivot = (flags & 2 != 0).then(|| point(&mut chunk)).transpose()?;
        Ok(SliceKey {
            frame,
            area: whole,
            center,
            pivot: pivot.map(|[x, y]| [left + x, top + y]),
        })
    };
    let keys = (0..count).map(key).collect::<Result<_>>()?;
    Ok(Slice { name, keys })
}

/// A rectangle that is measured from `origin`.
fn area(chunk: &mut Reader, origin: [i64; 2]) -> Result<Area> {
    let ([x, y], size) = (point(chunk)?, point(chunk)?);
    Ok(Area::new(
        [origin[0] + x, origin[1] + y],
        size.map(|side| side.max(0) as u32),
    ))
}

fn tile_bits(chunk: &mut Reader) -> Result<TileBits> {
    if chunk.le16()? != 32 {
        return Err(damaged(FORMAT, "a tilemap's entries are not 32 bits"));
    }
    let bits = TileBits {
        index: chunk.le32()?,
        flip_x: chunk.le32()?,
        flip_y: chunk.le32()?,
        flip_diagonal: chunk.le32()?,
    };
    chunk.bytes(10)?;
    Ok(bits)
}

/// A frame or a chunk, whose length counts the four bytes that hold it.
fn sized_part<'a>(reader: &mut Reader<'a>) -> Result<Reader<'a>> {
    let length = reader.le32()?;
    reader.part((length as usize).saturating_sub(4))
}

fn size(reader: &mut Reader) -> Result<[u32; 2]> {
    Ok([reader.le16()?.into(), reader.le16()?.into()])
}

fn point(reader: &mut Reader) -> Result<[i64; 2]> {
    Ok([reader.le32()?, reader.le32()?].map(|at| i64::from(at as i32)))
}

fn text(reader: &mut Reader) -> Result<String> {
    let length = reader.le16()?;
    Ok(String::from_utf8_lossy(reader.bytes(length.into())?).into_owned())
}
