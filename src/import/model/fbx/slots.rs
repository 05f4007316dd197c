//! A material's pictures: found, packed as glTF wants them, and added to the document.

use std::collections::HashMap;

use image::imageops::{self, FilterType};
use serde_json::{Value, json};
use ufbx::{Material, Texture};

use super::builder::Builder;
use super::geometry::MOST_UV_SETS;
use super::maps::{self, Maps, embedded, written_path};
use super::materials::{base_color, finish};
use crate::diagnostic::{Diagnostic, Result};
use crate::import::model::Reading;
use crate::import::model::textures::TextureFile;
use crate::manifest::paths::{split, tidy};
use crate::pixels::{RgbaImage, linear_to_srgb, texels};
use crate::scene::document::TEXTURE_TRANSFORM;

/// What all the materials of one model share.
pub struct Pictures<'a> {
    pub path: &'a str,
    pub reading: &'a Reading<'a>,
    pub missing_library: Option<String>,
    /// The document's images, by the paths of the pictures that each was made from.
    pub images: HashMap<String, usize>,
}

/// Fills the texture slots of one material.
pub struct Slots<'a, 'm, 'b> {
    pub pictures: &'a mut Pictures<'m>,
    pub name: String,
    /// The first that has the material. It says which UV set has which name.
    pub mesh: &'a ufbx::Mesh,
    pub builder: &'a mut Builder<'b>,
}

impl Slots<'_, '_, '_> {
    pub fn warn(&self, what: &str) {
        let Pictures { reading, path, .. } = *self.pictures;
        reading.warn_of(path, format!("material `{}` {what}", self.name));
    }

    fn find(&self, texture: &Texture) -> Result<Option<TextureFile>> {
        let Pictures { reading, path, .. } = *self.pictures;
        let written = written_path(texture);
        if let Some(bytes) = embedded(texture) {
            let name = format!("{}/{}", texture.file_index, file_name(texture));
            return Ok(Some(TextureFile::new(&name, bytes.into())));
        }
        let found = reading.found(path, written);
        found.map(|found| reading.picture(found)).transpose()
    }

    /// A map that the material can do without.
    fn optional<'t>(&self, map: Option<&'t Texture>) -> Result<Option<(&'t Texture, TextureFile)>> {
        let Some(texture) = map else {
            return Ok(None);
        };
        let file = self.find(texture)?;
        if file.is_none() {
            let name = file_name(texture);
            self.warn(&format!(
                "is baked without `{name}`, which is not beside the model or in a folder near it"
            ));
        }
        Ok(file.map(|file| (texture, file)))
    }

    fn missing(&self, file: &str) -> Diagnostic {
        let name = &self.name;
        let message = format!(
            "material `{name}` needs `{file}`, which is not beside the model or in a folder near it"
        );
        let example = format!("textures = {{ {name:?} = \"input/picture.png\" }}");
        Diagnostic::new(message).hint(format!(
            "put the file there, or name a picture in `textures`, as in `{example}`"
        ))
    }

    /// A reference to a picture that lies as `texture` does. `make` is called once for each `key`.
    fn info(
        &mut self,
        texture: Option<&Texture>,
        key: String,
        make: impl FnOnce() -> Result<TextureFile>,
    ) -> Result<Value> {
        let image = match self.pictures.images.get(&key) {
            Some(&known) => known,
            None => make()?.add_to(&mut self.builder.document)?,
        };
        self.pictures.images.insert(key, image);
        let mut json = json!({ "source": image });
        if let Some(texture) = texture {
            json["sampler"] = self.builder.push("samplers", maps::sampler(texture)).into();
        }
        let mut info = json!({ "index": self.builder.push("textures", json) });
        let mut sets = self.mesh.uv_sets.iter().take(MOST_UV_SETS);
        if let Some(set @ 1..) =
            texture.and_then(|texture| sets.position(|set| *set.name == *texture.uv_set))
        {
            info["texCoord"] = set.into();
        }
        if let Some(transform) = texture.and_then(maps::transform) {
            info["extensions"][TEXTURE_TRANSFORM] = transform;
            self.builder.uses(TEXTURE_TRANSFORM);
        }
        Ok(info)
    }

    fn whole(&mut self, texture: Option<&Texture>, file: TextureFile) -> Result<Value> {
        self.info(texture, file.path.clone(), || Ok(file))
    }

    pub fn plain(&mut self, map: Option<&Texture>) -> Result<Option<Value>> {
        let found = self.optional(map)?;
        found
            .map(|(texture, file)| self.whole(Some(texture), file))
            .transpose()
    }

    /// The map, and the alpha mode if the material has a map for its opacity.
    pub fn base_color(
        &mut self,
        material: &Material,
        maps: &Maps,
    ) -> Result<(Option<Value>, Option<&'static str>)> {
        let reading = self.pictures.reading;
        let file = match (reading.picture_for(&self.name), maps.base_color) {
            (Some(path), _) => Some(reading.picture(path)?),
            (None, Some(texture)) => Some(
                self.find(texture)?
                    .ok_or_else(|| self.missing(&file_name(texture)))?,
            ),
            (None, None) => match &self.pictures.missing_library {
                Some(library) if material.element.props.props.is_empty() => {
                    return Err(self.missing(library));
                }
                _ => None,
            },
        };
        let is_own_alpha = (maps.opacity.zip(maps.base_color))
            .is_some_and(|(one, other)| written_path(one) == written_path(other));
        let cutter = match (&file, maps.opacity) {
            (Some(file), Some(texture)) if is_own_alpha => Some((texture, file.clone())),
            _ => self.optional(maps.opacity)?,
        };
        let Some((cutting, cutter)) = cutter else {
            let info = file.map(|file| self.whole(maps.base_color, file));
            return Ok((info.transpose()?, None));
        };

        let cuts = cutter.decode()?;
        // A picture with no alpha of its own holds opacity as brightness.
        let channel = if is_own_alpha || texels(&cuts).iter().any(|texel| texel[3] < 255) {
            3
        } else {
            0
        };
        let mode = alpha_mode(texels(&cuts).iter().map(|texel| texel[channel]));
        let info = match file {
            Some(file) if is_own_alpha => self.whole(maps.base_color, file)?,
            _ => {
                let key = format!(
                    "{:?} cut by {}",
                    file.as_ref().map_or(&self.name, |file| &file.path),
                    cutter.path
                );
                self.info(maps.base_color.or(Some(cutting)), key, || {
                    let tint = base_color(material);
                    let [red, green, blue] =
                        tint.map(|value| to_byte(linear_to_srgb(value as f32).into()));
                    let plain = || Ok(RgbaImage::from_pixel(1, 1, [red, green, blue, 255].into()));
                    let colors = file.map_or_else(plain, |file| file.decode())?;
                    TextureFile::of_pixels(&cutter.path, &with_channel(colors, 3, &cuts, channel))
                })?
            }
        };
        Ok((Some(info), mode))
    }

    pub fn normal(&mut self, maps: &Maps) -> Result<Option<Value>> {
        let Some((texture, file)) = self.optional(maps.normal)? else {
            return Ok(None);
        };
        if !self.pictures.images.contains_key(&file.path) && !holds_normals(&file.decode()?) {
            let name = file_name(texture);
            self.warn(&format!(
                "is baked without the bump map `{name}`, as only normal maps are read"
            ));
            return Ok(None);
        }
        self.whole(Some(texture), file).map(Some)
    }

    /// glTF has roughness in the green of one picture, and metalness in its blue.
    pub fn metal_rough(&mut self, material: &Material, maps: &Maps) -> Result<Option<Value>> {
        let rough = self.optional(maps.roughness.or(maps.glossiness))?;
        let metal = self.optional(maps.metalness)?;
        let Some(&(texture, _)) = rough.as_ref().or(metal.as_ref()) else {
            return Ok(None);
        };
        let (is_glossiness, numbers) = (maps.roughness.is_none(), finish(material).map(to_byte));
        let paths = [&rough, &metal].map(|map| map.as_ref().map(|(_, file)| &file.path));
        let key = format!("{paths:?} {is_glossiness} {numbers:?}");
        let pack = || {
            let mut packed = RgbaImage::from_pixel(1, 1, [255, numbers[1], numbers[0], 255].into());
            if let Some((_, file)) = &rough {
                let mut picture = file.decode()?;
                if is_glossiness {
                    imageops::invert(&mut picture);
                }
                packed = with_channel(packed, 1, &picture, 1);
            }
            if let Some((_, file)) = &metal {
                packed = with_channel(packed, 2, &file.decode()?, 2);
            }
            TextureFile::of_pixels("metal and roughness", &packed)
        };
        self.info(Some(texture), key, pack).map(Some)
    }
}

fn file_name(texture: &Texture) -> String {
    split(&tidy(written_path(texture))).1.into()
}

fn to_byte(value: f64) -> u8 {
    (value * 255.0).round() as u8
}

/// `None` if all is opaque, and `MASK` if only the edges of its shapes are translucent.
fn alpha_mode(alphas: impl Iterator<Item = u8>) -> Option<&'static str> {
    let mut counts = [0_usize; 3];
    for alpha in alphas {
        counts[usize::from(alpha > 8) + usize::from(alpha > 246)] += 1;
    }
    match counts {
        [0, 0, _] => None,
        [clear, between, opaque] if between * 4 < clear.min(opaque) => Some("MASK"),
        _ => Some("BLEND"),
    }
}

/// Whether it is mostly bluer than it is red or green, which a grey map of heights is not.
fn holds_normals(picture: &RgbaImage) -> bool {
    let is_blue = |[red, green, blue, _]: &&[u8; 4]| {
        *blue > red.saturating_add(8).min(green.saturating_add(8))
    };
    texels(picture).iter().filter(is_blue).count() * 8 > texels(picture).len()
}

/// `picture` with one channel taken from `source`, at the size of whichever has more texels.
fn with_channel(picture: RgbaImage, to: usize, source: &RgbaImage, from: usize) -> RgbaImage {
    let (width, height) = if source.len() > picture.len() {
        source.dimensions()
    } else {
        picture.dimensions()
    };
    let fitted = |image: &RgbaImage| match image.dimensions() {
        (1, 1) => RgbaImage::from_pixel(width, height, image[(0, 0)]),
        size if size == (width, height) => image.clone(),
        _ => imageops::resize(image, width, height, FilterType::Triangle),
    };
    let mut picture = fitted(&picture);
    for (texel, source) in picture.pixels_mut().zip(fitted(source).pixels()) {
        texel[to] = source[from];
    }
    picture
}
