//! A Photoshop file's list of layers.

use super::FORMAT;
use super::document::{Block, Document, length, section};
use crate::diagnostic::Result;
use crate::import::picture::decode::damaged;
use crate::import::picture::layers::blend::Mode;
use crate::import::picture::layers::{Area, Layer, Role};
use crate::import::picture::reader::Reader;
use crate::limits;

pub const ALPHA_CHANNEL: i16 = -1;
const MASK_CHANNEL: i16 = -2;
/// The painted mask of a layer that has a vector mask too.
const SECOND_MASK_CHANNEL: i16 = -3;

#[rustfmt::skip]
const MODES: [(&[u8; 4], Mode); 27] = [
    (b"pass", Mode::Normal), (b"norm", Mode::Normal), (b"dark", Mode::Darken), (b"mul ", Mode::Multiply),
    (b"idiv", Mode::ColorBurn), (b"lbrn", Mode::LinearBurn), (b"dkCl", Mode::DarkerColor), (b"lite", Mode::Lighten),
    (b"scrn", Mode::Screen), (b"div ", Mode::ColorDodge), (b"lddg", Mode::Addition), (b"lgCl", Mode::LighterColor),
    (b"over", Mode::Overlay), (b"sLit", Mode::SoftLight), (b"hLit", Mode::HardLight), (b"vLit", Mode::VividLight),
    (b"lLit", Mode::LinearLight), (b"pLit", Mode::PinLight), (b"hMix", Mode::HardMix), (b"diff", Mode::Difference),
    (b"smud", Mode::Exclusion), (b"fsub", Mode::Subtract), (b"fdiv", Mode::Divide), (b"hue ", Mode::Hue),
    (b"sat ", Mode::Saturation), (b"colr", Mode::Color), (b"lum ", Mode::Luminosity),
];
const ADJUSTMENTS: [&[u8; 4]; 18] = [
    b"brit", b"CgEd", b"levl", b"curv", b"expA", b"vibA", b"hue ", b"hue2", b"blnc", b"blwh",
    b"phfl", b"mixr", b"clrL", b"nvrt", b"post", b"thrs", b"grdm", b"selc",
];
const FILLS: [&[u8; 4]; 4] = [b"SoCo", b"GdFl", b"PtFl", b"vscg"];

/// What a layer has beside the fields that all programs' layers have.
pub struct Record<'a> {
    pub area: Area,
    pub is_group: bool,
    pub mask: Option<MaskRecord>,
    channels: Vec<(i16, Reader<'a>)>,
}

pub struct MaskRecord {
    pub channel: i16,
    pub area: Area,
    pub outside: u8,
    pub density: u8,
}

impl<'a> Record<'a> {
    pub fn channel(&self, wanted: i16) -> Option<Reader<'a>> {
        let found = self.channels.iter().find(|(id, _)| *id == wanted);
        found.map(|(_, data)| *data)
    }
}

/// A record as the file has it.
struct Stored<'a> {
    area: Area,
    /// Each channel's number and length.
    channels: Vec<(i16, usize)>,
    mode: [u8; 4],
    opacity: u8,
    is_clipped: bool,
    is_hidden: bool,
    masks: Masks,
    blending_ranges: &'a [u8],
    short_name: &'a [u8],
    blocks: Vec<Block<'a>>,
}

#[derive(Default)]
struct Masks {
    painted: Option<MaskRecord>,
    /// A picture of the vector mask, with the painted one multiplied in.
    drawn: Option<MaskRecord>,
    /// Whether the file holds a picture of the vector mask.
    has_drawn_vector: bool,
    is_feathered: bool,
}

/// The layers in the order of [`Layer`], and a record for each.
pub fn read<'a>(document: &Document<'a>) -> Result<(Vec<Layer>, Vec<Record<'a>>)> {
    let (count, mut list) = document.layer_list()?;
    let stored = (0..count.unsigned_abs()).map(|_| Stored::read(document, &mut list));
    let stored: Vec<Stored> = stored.collect::<Result<_>>()?;

    // A group is stored as a divider, its children, and then the group's own record, which takes the divider's place.
    let (mut layers, mut records, mut open_groups) = (Vec::new(), Vec::new(), Vec::new());
    for stored in stored {
        const DIVIDER: u32 = 3;
        let kind = stored
            .section()
            .map_or(Ok(0), |mut section| section.be32())?;
        let own_place = matches!(kind, 1 | 2).then(|| open_groups.pop()).flatten();
        let layer = stored.layer(document, open_groups.last().copied(), kind != 0);
        let channels = stored.channels.iter();
        let channels = channels.map(|&(id, length)| Ok((id, list.part(length)?)));
        let is_shape = stored.block(&FILLS).is_some();
        let record = Record {
            area: stored.area,
            is_group: kind != 0,
            channels: channels.collect::<Result<_>>()?,
            mask: stored.masks.active(is_shape),
        };
        if let Some(place) = own_place {
            (layers[place], records[place]) = (layer, record);
            continue;
        }
        open_groups.extend((kind == DIVIDER).then_some(layers.len()));
        limits::check_layers(layers.len() + 1, open_groups.len())?;
        layers.push(layer);
        records.push(record);
    }
    Ok((layers, records))
}

impl<'a> Stored<'a> {
    fn read(document: &Document<'a>, list: &mut Reader<'a>) -> Result<Self> {
        let area = area(list)?;
        let channel_count = list.be16()?;
        let channel = |_| Ok((list.be16()? as i16, length(list, document.is_large)?));
        let channels: Vec<_> = (0..channel_count).map(channel).collect::<Result<_>>()?;
        if &list.array()? != b"8BIM" {
            return Err(damaged(FORMAT, "a layer's record does not begin as one"));
        }
        let (mode, [opacity, clipping, flags, _]) = (list.array()?, list.array()?);
        let mut extra = section(list, false)?;
        let has_second_mask = channels.iter().any(|(id, _)| *id == SECOND_MASK_CHANNEL);
        let masks = Masks::read(section(&mut extra, false)?, has_second_mask)?;
        let blending_ranges = section(&mut extra, false)?.rest;
        // The name, with its length, is padded to a multiple of four.
        let name_length = usize::from(extra.byte()?);
        let short_name = &extra.bytes(name_length | 3)?[..name_length];
        Ok(Self {
            area,
            channels,
            mode,
            opacity,
            is_clipped: clipping != 0,
            is_hidden: flags & 2 != 0,
            masks,
            blending_ranges,
            short_name,
            blocks: document.blocks(extra).collect(),
        })
    }

    fn block(&self, keys: &[&[u8; 4]]) -> Option<Reader<'a>> {
        let found = self.blocks.iter().find(|(key, _)| keys.contains(&key));
        found.map(|(_, block)| *block)
    }

    /// The first byte of a block.
    fn setting(&self, key: &[u8; 4]) -> Option<u8> {
        self.block(&[key])?.rest.first().copied()
    }

    /// The block of a group or of its divider.
    fn section(&self) -> Option<Reader<'a>> {
        self.block(&[b"lsct", b"lsdk"])
    }

    fn name(&self) -> String {
        let unicode = self.block(&[b"luni"]).and_then(|mut block| {
            let length = block.be32().ok()? as usize;
            let units = block.bytes(2 * length).ok()?.as_chunks().0.iter();
            let units: Vec<u16> = units.copied().map(u16::from_be_bytes).collect();
            Some(String::from_utf16_lossy(&units))
        });
        let name = unicode.unwrap_or_else(|| String::from_utf8_lossy(self.short_name).into());
        name.trim_end_matches('\0').trim().into()
    }

    fn layer(&self, document: &Document, parent: Option<usize>, is_group: bool) -> Layer {
        let own_mode = self.section().and_then(|section| section.rest.get(8..12));
        let key = own_mode.unwrap_or(&self.mode);
        let mode = MODES
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, mode)| *mode);
        let fill = self.setting(b"iOpa").unwrap_or(255);
        let flaw = match mode {
            None => Some("has the Dissolve blend mode, or one that is unknown"),
            Some(Mode::HardMix) if fill < 255 => Some("has Hard Mix with a lowered Fill"),
            Some(mode) if mode != Mode::Normal && document.colors == 4 => Some("blends in CMYK"),
            Some(_) => self.flaw(),
        };
        Layer {
            name: self.name(),
            parent,
            role: match key {
                b"pass" if is_group => Role::PassThrough,
                _ if is_group => Role::Group,
                _ => Role::Picture,
            },
            visible: !self.is_hidden,
            is_clipped: self.is_clipped,
            mode: mode.unwrap_or(Mode::Normal),
            opacity: self.opacity,
            fill,
            flaw,
        }
    }

    /// What Photoshop draws afresh each time, and so does not store as pixels.
    fn flaw(&self) -> Option<&'static str> {
        let is_fill = self.block(&FILLS).is_some();
        let is_default_range = |range: &[u8; 4]| *range == [0, 0, 255, 255];
        let flaws = [
            (self.block(&ADJUSTMENTS).is_some(), "is an adjustment layer"),
            (self.has_style(), "has a layer style"),
            (
                is_fill && self.area.is_empty(),
                "is a fill or shape that is saved without pixels",
            ),
            (
                self.block(&[b"artb", b"artd", b"abdd"]).is_some(),
                "is an artboard",
            ),
            (
                self.has_vector_mask() && !is_fill && !self.masks.has_drawn_vector,
                "has a vector mask",
            ),
            (
                self.masks.has_merged_density(is_fill),
                "has a vector mask and a lowered Density",
            ),
            (self.masks.is_feathered, "has a feathered mask"),
            (
                !self
                    .blending_ranges
                    .as_chunks()
                    .0
                    .iter()
                    .all(is_default_range),
                "uses Blend If",
            ),
            (self.setting(b"knko") > Some(0), "uses Knockout"),
            (
                self.setting(b"clbl") == Some(0),
                "does not blend its clipped layers as a group",
            ),
            (
                self.block(&[b"brst"])
                    .is_some_and(|list| !list.rest.is_empty()),
                "blends only some channels",
            ),
        ];
        flaws
            .into_iter()
            .find(|(is_so, _)| *is_so)
            .map(|(_, flaw)| flaw)
    }

    /// A style is a tree of named values, in which only the switches matter here.
    fn has_style(&self) -> bool {
        let Some(style) = self.block(&[b"lfx2", b"lmfx", b"lfxs"]) else {
            return self.block(&[b"lrFX"]).is_some();
        };
        let holds = |value: &[u8]| style.rest.windows(value.len()).any(|bytes| bytes == value);
        holds(b"enabbool\x01") && !holds(b"masterFXSwitchbool\x00")
    }

    fn has_vector_mask(&self) -> bool {
        const DISABLED: u8 = 4;
        let mask = self.block(&[b"vmsk", b"vsms"]);
        mask.and_then(|mask| mask.rest.get(7))
            .is_some_and(|flags| flags & DISABLED == 0)
    }
}

impl Masks {
    fn read(mut data: Reader, has_second: bool) -> Result<Self> {
        const DISABLED: u8 = 2;
        const DRAWN_FROM_VECTOR: u8 = 8;
        const HAS_PARAMETERS: u8 = 16;
        if data.rest.is_empty() {
            return Ok(Self::default());
        }
        let (first_area, [outside, flags]) = (area(&mut data)?, data.array()?);
        let second = has_second.then(|| Result::Ok((data.array()?, area(&mut data)?)));
        let second = second.transpose()?;

        // The painted mask's density and feather, and then the vector mask's.
        let (mut densities, mut is_feathered) = ([255; 2], false);
        let listed = if flags & HAS_PARAMETERS != 0 {
            data.byte()?
        } else {
            0
        };
        for (density, listed) in densities.iter_mut().zip([listed, listed >> 2]) {
            if listed & 1 != 0 {
                *density = data.byte()?;
            }
            is_feathered |= listed & 2 != 0 && f64::from_be_bytes(data.array()?) > 0.0;
        }
        let has_drawn_vector = flags & DRAWN_FROM_VECTOR != 0;
        let first = (flags & DISABLED == 0).then_some(MaskRecord {
            channel: MASK_CHANNEL,
            area: first_area,
            outside,
            density: densities[usize::from(has_drawn_vector)],
        });
        let second = second.filter(|([flags, _], _)| flags & DISABLED == 0);
        let second = second.map(|([_, outside], area)| MaskRecord {
            channel: SECOND_MASK_CHANNEL,
            area,
            outside,
            density: densities[0],
        });
        let (drawn, painted) = match has_drawn_vector {
            true => (first, second),
            false => (None, first.or(second)),
        };
        Ok(Self {
            painted,
            drawn,
            has_drawn_vector,
            is_feathered,
        })
    }

    /// The one to apply. The pixels that a shape stores are already cut by its vector mask.
    fn active(self, is_shape: bool) -> Option<MaskRecord> {
        self.drawn.filter(|_| !is_shape).or(self.painted)
    }

    /// Whether a density would have to act on a vector mask that the file has already merged with something else.
    fn has_merged_density(&self, is_shape: bool) -> bool {
        let is_weak = |mask: &MaskRecord| mask.density < 255;
        match (&self.drawn, &self.painted) {
            (Some(drawn), _) if is_shape => is_weak(drawn),
            (Some(drawn), Some(painted)) => is_weak(drawn) || is_weak(painted),
            _ => false,
        }
    }
}

fn area(data: &mut Reader) -> Result<Area> {
    let mut edge = || data.be32().map(|edge| i64::from(edge as i32));
    let (top, left, bottom, right) = (edge()?, edge()?, edge()?, edge()?);
    let area = Area {
        left,
        top,
        right,
        bottom,
    };
    Ok(if area.is_empty() {
        Area::default()
    } else {
        area
    })
}
