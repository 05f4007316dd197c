//! A Photoshop file's header, and where its sections lie.

use super::FORMAT;
use crate::diagnostic::{Diagnostic, Result};
use crate::import::picture::decode::{Decode, damaged};
use crate::import::picture::reader::Reader;

/// The resource that names the extra channels.
const ALPHA_NAMES: u16 = 1006;
const ICC_PROFILE: u16 = 1039;
/// The resource that numbers the extra channels. Transparency is number 0.
const ALPHA_IDENTIFIERS: u16 = 1053;
/// The resource whose fifth byte says whether the flattened picture is real.
const VERSION_INFO: u16 = 1057;
/// The blocks whose length takes eight bytes in a large document.
const LONG_BLOCKS: [&[u8; 4]; 13] = [
    b"LMsk", b"Lr16", b"Lr32", b"Layr", b"Mt16", b"Mt32", b"Mtrn", b"Alph", b"FMsk", b"lnk2",
    b"FEid", b"FXid", b"PxSD",
];

pub struct Document<'a> {
    /// Whether it is a PSB, in which many lengths are twice as wide.
    pub is_large: bool,
    pub size: [u32; 2],
    pub channels: usize,
    /// How many of the channels hold colour: 1 for grey, 3 for RGB and 4 for CMYK.
    pub colors: usize,
    pub sample_bytes: usize,
    resources: Reader<'a>,
    layers_and_masks: Reader<'a>,
    pub flat_picture: Reader<'a>,
}

/// A tagged block: its key and its contents.
pub type Block<'a> = ([u8; 4], Reader<'a>);

impl<'a> Document<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let unsupported = |what: &str| {
            Diagnostic::new(format!("the PSD file {what}"))
                .hint("save it in RGB, greyscale or CMYK, with 8 or 16 bits a channel")
        };
        let mut file = Reader::new(bytes, FORMAT);
        file.bytes(4)?;
        let is_large = match file.be16()? {
            version @ (1 | 2) => version == 2,
            _ => return Err(damaged(FORMAT, "its version is neither 1 nor 2")),
        };
        file.bytes(6)?;
        let channels = usize::from(file.be16()?);
        let (height, width) = (file.be32()?, file.be32()?);
        Decode::FirstFrame.frame_count(width, height, 1)?;
        let sample_bytes = match file.be16()? {
            8 => 1,
            16 => 2,
            bits => return Err(unsupported(&format!("has {bits} bits a channel"))),
        };
        let colors = match file.be16()? {
            1 => 1,
            3 => 3,
            4 => 4,
            _ => return Err(unsupported("is in a colour mode that cannot be read")),
        };
        if channels < colors {
            return Err(damaged(FORMAT, "it has too few channels"));
        }
        section(&mut file, false)?;
        Ok(Self {
            is_large,
            size: [width, height],
            channels,
            colors,
            sample_bytes,
            resources: section(&mut file, false)?,
            layers_and_masks: section(&mut file, is_large)?,
            flat_picture: file,
        })
    }

    pub fn profile(&self) -> Result<Option<&'a [u8]>> {
        self.resource(ICC_PROFILE)
    }

    /// False for a file that was saved without Maximize Compatibility, whose flattened picture is a stand-in.
    pub fn has_flat_picture(&self) -> Result<bool> {
        Ok(self.resource(VERSION_INFO)?.and_then(|info| info.get(4)) != Some(&0))
    }

    /// Whether the flattened picture's first extra channel is transparency, and not a saved selection or a spot colour.
    pub fn has_transparency(&self) -> Result<bool> {
        if self.channels == self.colors {
            return Ok(false);
        }
        let (layer_count, _) = self.layer_list()?;
        if layer_count != 0 {
            return Ok(layer_count < 0);
        }
        if let Some(identifiers) = self.resource(ALPHA_IDENTIFIERS)? {
            return Ok(identifiers.starts_with(&[0; 4]));
        }
        let names = self.resource(ALPHA_NAMES)?;
        Ok(names.is_none_or(|names| names.starts_with(b"\x0cTransparency")))
    }

    /// Whether it has layers and an extra channel, and does not say what that channel is. Photoshop always does.
    pub fn has_unexplained_channel(&self) -> Result<bool> {
        let is_named = self
            .resource(ALPHA_NAMES)?
            .or(self.resource(ALPHA_IDENTIFIERS)?)
            .is_some();
        Ok(self.channels > self.colors && !is_named && self.layer_list()?.0 > 0)
    }

    /// The number of layers, which is negative if the flattened picture has transparency, and their records and pixels.
    pub fn layer_list(&self) -> Result<(i16, Reader<'a>)> {
        let mut rest = self.layers_and_masks;
        if rest.rest.is_empty() {
            return Ok((0, rest));
        }
        let mut list = section(&mut rest, self.is_large)?;
        // A 16-bit document keeps its layers in a block that follows the global mask.
        if list.rest.is_empty() && self.sample_bytes == 2 && section(&mut rest, false).is_ok() {
            let mut blocks = self.blocks(rest);
            list = blocks
                .find(|(key, _)| key == b"Lr16")
                .map_or(list, |(_, list)| list);
        }
        let count = if list.rest.is_empty() {
            0
        } else {
            list.be16()?
        };
        Ok((count as i16, list))
    }

    /// The tagged blocks in `rest`, up to the first that is not whole.
    pub fn blocks(&self, mut rest: Reader<'a>) -> impl Iterator<Item = Block<'a>> + use<'a> {
        let is_large = self.is_large;
        std::iter::from_fn(move || {
            // Programs disagree on how blocks are padded.
            let padding = rest.rest.iter().take_while(|&&byte| byte == 0).count();
            rest.bytes(padding).ok()?;
            let (signature, key) = (rest.array::<4>().ok()?, rest.array().ok()?);
            let is_long = is_large && (&signature == b"8B64" || LONG_BLOCKS.contains(&&key));
            Some((key, section(&mut rest, is_long).ok()?))
        })
    }

    fn resource(&self, wanted: u16) -> Result<Option<&'a [u8]>> {
        let mut resources = self.resources;
        while !resources.rest.is_empty() {
            resources.bytes(4)?;
            let id = resources.be16()?;
            // The name, with its length, and the data are each padded to an even size.
            let name_length = resources.byte()?;
            resources.bytes(usize::from(name_length | 1))?;
            let data = section(&mut resources, false)?.rest;
            if id == wanted {
                return Ok(Some(data));
            }
            resources.bytes((data.len() % 2).min(resources.rest.len()))?;
        }
        Ok(None)
    }
}

pub fn length(file: &mut Reader, is_long: bool) -> Result<usize> {
    Ok(match is_long {
        true => u64::from_be_bytes(file.array()?) as usize,
        false => file.be32()? as usize,
    })
}

/// The bytes that follow their own length.
pub fn section<'a>(file: &mut Reader<'a>, is_long: bool) -> Result<Reader<'a>> {
    let length = length(file, is_long)?;
    file.part(length)
}
