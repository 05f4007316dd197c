//! What a file shows in the program that made it: its sprites, in sRGB and with their normal maps.

use super::decode::{Decode, single};
use super::format::{Format, Request, convert_to_srgb, decode, decode_whole};
use super::layers::Choice;
use super::links::Linked;
use super::svg::Svg;
use super::{aseprite, nine_patch, packed};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::pixels::{Color, Content, Filter, Frame, Frames, Plane, RgbaImage};
use crate::settings::{PictureSettings, Unpacking};

/// Gives the bytes of a picture's own file, or of one among [`PictureSettings::files`].
pub type BytesOf<'a> = &'a (dyn Fn(&str) -> &'a [u8] + Sync);

pub struct Source {
    pub sprites: Vec<Frames>,
    /// Set if the file itself says how it is to be resized.
    pub filter: Option<Filter>,
    /// Set if the sprite can be drawn afresh at any size.
    pub svg: Option<Svg>,
}

impl Source {
    pub fn read(path: &str, settings: &PictureSettings, bytes_of: BytesOf) -> Result<Self> {
        let linked = Linked {
            paths: &settings.implied.links,
            bytes_of: &|path| bytes_of(path),
        };
        match settings.implied.unpacking {
            Some(unpacking) => Self::of_atlas(path, settings, linked, unpacking),
            None => Self::of_picture(path, settings, linked),
        }
    }

    fn of_atlas(
        path: &str,
        settings: &PictureSettings,
        linked: Linked,
        unpacking: Unpacking,
    ) -> Result<Self> {
        let (mut atlas, filter) = packed::read(path, settings, linked)?;
        atlas.content = settings.content.unwrap_or_default();
        for frame in &mut atlas.frames {
            settings
                .color_key
                .inspect(|&key| clear_color(&mut frame.image, key));
        }
        let sprites = match unpacking {
            // These count the frames of the whole file.
            Unpacking::Together if settings.frame.is_some() || !settings.animations.is_empty() => {
                vec![atlas]
            }
            Unpacking::Together => packed::unrelated_sprites(atlas),
            Unpacking::ByAnimation => packed::take_apart(&atlas, true),
            Unpacking::ByFrame => packed::take_apart(&atlas, false),
        };
        Ok(Self {
            sprites,
            filter,
            svg: None,
        })
    }

    fn of_picture(path: &str, settings: &PictureSettings, linked: Linked) -> Result<Self> {
        let bytes = (linked.bytes_of)(path);
        let is_svg = matches!(Format::of(path, bytes)?, Format::Svg);
        let svg = is_svg.then(|| Svg::open(path, bytes, linked)).transpose()?;
        let mut sprites = match &svg {
            Some(svg) => vec![single(svg.draw_whole()?)],
            None => decode(path, bytes, request(settings))?,
        };
        if sprites.is_empty() && settings.layers.globs() == Some(&[]) {
            return Err(Diagnostic::new("none of its layers is shown").about("layers"));
        }
        if let Some(path) = settings.normal_file() {
            let normals = decode_whole(path, (linked.bytes_of)(path), Decode::AllFrames);
            let normals = normals.map_err(|error| error.in_file(path))?.frames;
            for sprite in &mut sprites {
                attach_normals(sprite, path, &normals)?;
            }
        }
        for frame in sprites.iter_mut().flat_map(|sprite| &mut sprite.frames) {
            if settings.implied.has_marks {
                nine_patch::take_marks(frame)?;
            }
            // A key is one of the file's own values, so it comes before the profile.
            settings
                .color_key
                .inspect(|&key| clear_color(&mut frame.image, key));
        }
        let first = sprites.first().map(|sprite| &sprite.frames[0].image);
        let content = first.map_or(Content::Color, |image| settings.content_of(image));
        sprites
            .iter_mut()
            .for_each(|sprite| sprite.content = content);
        if settings.icc && content == Content::Color {
            convert_to_srgb(path, bytes, &mut sprites)?;
        }
        if let Some(globs) = settings
            .slices
            .globs()
            .filter(|_| aseprite::is_aseprite(bytes))
        {
            sprites = aseprite::cut_slices(bytes, sprites, globs)?;
        }
        Ok(Self {
            sprites,
            filter: is_svg.then_some(Filter::Smooth),
            svg: svg.filter(|_| settings.color_key.is_none()),
        })
    }
}

fn request(settings: &PictureSettings) -> Request<'_> {
    Request {
        frames: Decode::AllFrames,
        layers: Choice {
            hide: &settings.hide,
            apart: settings.layers.globs(),
        },
        icc: settings.icc,
    }
}

fn clear_color(image: &mut RgbaImage, key: Color) {
    let key = key.0.map(|channel| (channel * 255.0).round() as u8);
    for pixel in image.pixels_mut().filter(|pixel| pixel.0[..3] == key[..3]) {
        pixel.0 = [0; 4];
    }
}

/// A normal map has one frame for each of the picture's, or one for all.
fn attach_normals(frames: &mut Frames, path: &str, normals: &[Frame]) -> Result<()> {
    let frames = &mut frames.frames;
    let (size, wanted) = (normals[0].image.dimensions(), frames[0].image.dimensions());
    if size != wanted {
        let message = format!(
            "it is {} x {} pixels, but its normal map {path} is {} x {}",
            wanted.0, wanted.1, size.0, size.1
        );
        return Err(Diagnostic::new(message).hint("save both at one size"));
    }
    if normals.len() != 1 && normals.len() != frames.len() {
        let (count, wanted) = (normals.len(), frames.len());
        bail!("its normal map {path} has {count} frames, not 1 or {wanted}");
    }
    for (frame, normal) in frames.iter_mut().zip(normals.iter().cycle()) {
        frame.maps.insert(Plane::Normal, normal.image.clone());
    }
    Ok(())
}
