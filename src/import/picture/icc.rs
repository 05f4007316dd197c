//! Converting colours from a file's ICC profile to sRGB.

use std::sync::{Arc, Mutex};

use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};
use rayon::prelude::*;

use crate::files::{Digest, lock};
use crate::pixels::RgbaImage;

/// Larger than any real profile. A compressed one is not unpacked past this.
pub const PROFILE_BYTES: u64 = 16 << 20;
/// How many conversions are kept. A folder of art has few profiles, and a conversion is slow to make.
const KEPT: usize = 4;
/// The bytes that one core converts at a time.
const BAND_BYTES: usize = 1 << 18;

#[derive(Clone)]
pub struct Conversion {
    space: DataColorSpace,
    transform: Arc<Transform8BitExecutor>,
}

impl Conversion {
    /// `None` for an sRGB profile, and for one that cannot be read, which viewers pass over too.
    pub fn from_profile(profile: &[u8]) -> Option<Self> {
        static RECENT: Mutex<Vec<(Digest, Option<Conversion>)>> = Mutex::new(Vec::new());
        let (digest, mut recent) = (Digest::of(profile), lock(&RECENT));
        if let Some((_, known)) = recent.iter().find(|(known, _)| *known == digest) {
            return known.clone();
        }
        let made = Self::new(profile).filter(|conversion| !conversion.changes_nothing());
        recent.truncate(KEPT - 1);
        recent.insert(0, (digest, made.clone()));
        made
    }

    fn new(profile: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(profile).ok()?;
        let layout = match profile.color_space {
            DataColorSpace::Rgb => Layout::Rgb,
            DataColorSpace::Gray => Layout::Gray,
            DataColorSpace::Cmyk => Layout::Rgba,
            _ => return None,
        };
        // Whole numbers give the same bytes on every processor.
        let options = TransformOptions {
            prefer_fixed_point: true,
            ..TransformOptions::default()
        };
        let srgb = ColorProfile::new_srgb();
        let transform = profile.create_transform_8bit(layout, &srgb, Layout::Rgb, options);
        Some(Self {
            space: profile.color_space,
            transform: transform.ok()?,
        })
    }

    /// The many sRGB profiles in use differ by their rounding, so one is known by what it does.
    fn changes_nothing(&self) -> bool {
        const ROUNDING: u8 = 2;
        let levels = [0, 16, 48, 96, 160, 208, 255];
        let before = RgbaImage::from_fn(49, 7, |x, y| match self.space {
            DataColorSpace::Gray => [5 * x as u8; 4].into(),
            _ => [x % 7, x / 7, y, 6].map(|at| levels[at as usize]).into(),
        });
        let mut after = before.clone();
        self.convert(&mut after);
        // Beside a bright channel, a dark one magnifies the least difference between primaries.
        let light = |byte: u8| crate::pixels::srgb_to_linear(f32::from(byte) / 255.0);
        let is_alike = |(&one, &other): (&u8, &u8)| {
            one.abs_diff(other) <= ROUNDING || (light(one) - light(other)).abs() < 0.002
        };
        !self.is_for_inks() && before.iter().zip(after.iter()).all(is_alike)
    }

    pub fn is_for_inks(&self) -> bool {
        self.space == DataColorSpace::Cmyk
    }

    /// Converts an RGB or a grey picture, and leaves its alpha. A profile of another kind than the picture does nothing.
    pub fn convert(&self, image: &mut RgbaImage) {
        let is_grey = |pixel: &image::Rgba<u8>| pixel[0] == pixel[1] && pixel[1] == pixel[2];
        match self.space {
            DataColorSpace::Rgb => self.convert_channels::<3>(image),
            DataColorSpace::Gray if image.pixels().all(is_grey) => {
                self.convert_channels::<1>(image)
            }
            _ => {}
        }
    }

    /// Replaces the first three bytes of each pixel with the colour that its first `CHANNELS` stand for.
    pub fn convert_channels<const CHANNELS: usize>(&self, pixels: &mut [u8]) {
        pixels.par_chunks_mut(BAND_BYTES).for_each(|band| {
            let pixels = band.as_chunks_mut::<4>().0;
            let stored = |pixel: &[u8; 4]| std::array::from_fn(|at| pixel[at]);
            let stored: Vec<[u8; CHANNELS]> = pixels.iter().map(stored).collect();
            let mut colors = vec![[0; 3]; pixels.len()];
            self.transform
                .transform(stored.as_flattened(), colors.as_flattened_mut())
                .expect("both hold the same number of whole pixels");
            for (pixel, color) in pixels.iter_mut().zip(colors) {
                pixel[..3].copy_from_slice(&color);
            }
        });
    }
}
