//! Photoshop documents, small (PSD) and large (PSB).
//!
//! The format is described in Adobe's "Photoshop File Formats Specification".

mod channels;
mod document;
mod records;

use rayon::prelude::*;

use super::decode::single;
use super::icc::Conversion;
use super::layers::blend::{self, Pixel};
use super::layers::{self, Area, Cels, Choice, Layer, Mask, Patch};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits::{self, LAYER_PIXELS};
use crate::pixels::{Frames, RgbaImage};
use document::Document;
use records::{ALPHA_CHANNEL, Record};

const FORMAT: &str = "PSD";

pub fn profile(bytes: &[u8]) -> Result<Option<&[u8]>> {
    Document::open(bytes)?.profile()
}

pub fn layer_names(bytes: &[u8]) -> Result<Vec<String>> {
    let (layers, _) = records::read(&Document::open(bytes)?)?;
    Ok(layers.into_iter().map(|layer| layer.name).collect())
}

/// The flattened picture that the file stores, unless it has none or `choice` asks for another.
/// `uses_profile` lets a CMYK document's profile say what colours its inks make.
pub fn decode(bytes: &[u8], choice: Choice, uses_profile: bool) -> Result<Vec<Frames>> {
    let document = Document::open(bytes)?;
    let profile = document
        .profile()?
        .filter(|_| uses_profile && document.colors == 4);
    let inks = profile.and_then(Conversion::from_profile);
    let inks = inks.as_ref().filter(|inks| inks.is_for_inks());
    // Only the layers tell whether such a channel is transparency.
    let can_draw = |(layers, _): (Vec<Layer>, _)| Choice::default().parts(&layers).is_ok();
    let needs_layers =
        document.has_unexplained_channel()? && records::read(&document).is_ok_and(can_draw);
    let has_flat_picture = document.has_flat_picture()? && !needs_layers;
    if has_flat_picture && choice.hide.is_empty() && choice.apart.is_none() {
        return Ok(vec![single(flat_picture(&document, inks)?)]);
    }
    let (layers, records) = records::read(&document)?;
    if layers.is_empty() || (has_flat_picture && choice.changes_nothing(&layers)) {
        return Ok(vec![single(flat_picture(&document, inks)?)]);
    }
    let parts = choice
        .parts(&layers)
        .map_err(|error| match has_flat_picture {
            true => error,
            false => {
                error.hint("with Maximize Compatibility on, Photoshop saves the whole picture too")
            }
        })?;
    let [width, height] = document.size;
    limits::check_frames(width, height, parts.len())?;
    let file = File {
        document: &document,
        records: &records,
        inks,
    };
    file.check_work(&parts)?;
    let drawn = parts.into_par_iter().map(|part| {
        Ok(Frames {
            part: part.name,
            ..single(layers::paint(&layers, &part.shown, document.size, &file)?)
        })
    });
    drawn.collect::<Vec<_>>().into_iter().collect()
}

fn flat_picture(document: &Document, inks: Option<&Conversion>) -> Result<RgbaImage> {
    let count = document.colors + usize::from(document.has_transparency()?);
    let mut planes = channels::of_flat_picture(document, count)?;
    let alphas = planes.split_off(document.colors).pop();
    if let Some(alphas) = alphas.as_ref().filter(|alphas| is_matted(&planes, alphas)) {
        planes
            .par_iter_mut()
            .for_each(|plane| unmatte(plane, alphas));
    }
    let area = Area::new([0, 0], document.size);
    let pixels = pixels(&planes, alphas.as_deref(), inks);
    Ok(Patch { area, pixels }.into_image())
}

/// Grey, RGB or CMYK planes as pixels.
fn pixels(planes: &[Vec<u8>], alphas: Option<&[u8]>, inks: Option<&Conversion>) -> Vec<Pixel> {
    let plane = |index: usize| planes[index.min(planes.len() - 1)].iter().copied();
    let colors = plane(0).zip(plane(1)).zip(plane(2));
    let mut pixels = Vec::from_iter(colors.map(|((red, green), blue)| [red, green, blue, 255]));
    // Inks are stored inverted, so that 255 is bare paper.
    if let [_, _, _, blacks] = planes {
        for (pixel, &black) in pixels.iter_mut().zip(blacks) {
            *pixel = match inks {
                Some(_) => [pixel[0], pixel[1], pixel[2], black].map(|ink| 255 - ink),
                None => pixel.map(|ink| blend::multiply(ink.into(), black.into()) as u8),
            };
        }
        inks.inspect(|inks| inks.convert_channels::<4>(pixels.as_flattened_mut()));
        pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
    for (pixel, &alpha) in pixels.iter_mut().zip(alphas.unwrap_or_default()) {
        pixel[3] = alpha;
    }
    pixels
}

/// Not every program mattes as Photoshop does. A pixel darker than the white that would show
/// through it proves that this one did not.
fn is_matted(planes: &[Vec<u8>], alphas: &[u8]) -> bool {
    const ROUNDING: u8 = 3;
    let possible = |(&value, &alpha): (&u8, &u8)| value.saturating_add(alpha) >= 255 - ROUNDING;
    (planes.iter()).all(|plane| plane.iter().zip(alphas).all(possible))
}

/// Takes out the white that Photoshop lays behind translucent pixels.
fn unmatte(plane: &mut [u8], alphas: &[u8]) {
    for (value, &alpha) in plane.iter_mut().zip(alphas) {
        let (from_white, alpha) = (u32::from(255 - *value), u32::from(alpha));
        *value = match alpha {
            0 => 0,
            255 => *value,
            _ => 255 - ((from_white * 255 + alpha / 2) / alpha).min(255) as u8,
        };
    }
}

struct File<'a> {
    document: &'a Document<'a>,
    /// One for each layer.
    records: &'a [Record<'a>],
    inks: Option<&'a Conversion>,
}

impl File<'_> {
    fn check_work(&self, parts: &[layers::Part]) -> Result<()> {
        let canvas = Area::new([0, 0], self.document.size).pixels();
        let mut work = 0;
        for part in parts {
            for (record, _) in self
                .records
                .iter()
                .zip(&part.shown)
                .filter(|(_, shown)| **shown)
            {
                let masks = record.mask.iter().map(|mask| mask.area);
                for [width, height] in masks.chain([record.area]).map(Area::size) {
                    limits::check_frames(width, height, 1).map_err(|error| {
                        Diagnostic::new(format!("a layer of {}", error.message))
                    })?;
                    work += u64::from(width) * u64::from(height);
                }
                work += if record.is_group { canvas } else { 0 };
            }
        }
        if work > LAYER_PIXELS {
            bail!("its layers are past the limit of {LAYER_PIXELS} pixels");
        }
        Ok(())
    }

    fn plane(&self, layer: usize, channel: i16, area: Area) -> Result<Option<Vec<u8>>> {
        let stored = self.records[layer].channel(channel);
        let unpack = |data| channels::of_layer(self.document, data, area.size());
        stored.map(unpack).transpose()
    }
}

impl Cels for File<'_> {
    fn area(&self, layer: usize) -> Area {
        self.records[layer].area
    }

    fn picture(&self, layer: usize, _wanted: Area) -> Result<Patch> {
        let area = self.area(layer);
        let channels = ALPHA_CHANNEL..self.document.colors as i16;
        let planes = channels
            .into_par_iter()
            .map(|id| self.plane(layer, id, area));
        let mut planes: Vec<_> = planes
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_>>()?;
        let alphas = planes.remove(0);
        let colors: Option<Vec<_>> = planes.into_iter().collect();
        let colors =
            colors.ok_or_else(|| super::decode::damaged(FORMAT, "a layer lacks a channel"))?;
        let pixels = pixels(&colors, alphas.as_deref(), self.inks);
        Ok(Patch { area, pixels })
    }

    fn blend(layer: &Layer, backdrop: Pixel, source: Pixel, opacity: u8) -> Pixel {
        blend::as_photoshop(layer.mode, backdrop, source, opacity, layer.fill)
    }

    fn mask(&self, layer: usize) -> Result<Option<Mask>> {
        let Some(mask) = &self.records[layer].mask else {
            return Ok(None);
        };
        let weakened =
            |value: u8| 255 - blend::multiply((255 - value).into(), mask.density.into()) as u8;
        let values = self.plane(layer, mask.channel, mask.area)?;
        Ok(values.map(|values| Mask {
            area: mask.area,
            values: values.into_iter().map(weakened).collect(),
            outside: weakened(mask.outside),
        }))
    }
}
