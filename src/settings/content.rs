//! What a picture's file name says that it holds, as `rock_normal.png` and `RockAO_2K.jpg` do.

use serde::{Deserialize, Serialize};

use crate::pixels::{Content, RgbaImage, texels};

/// Words that may follow the one that names a map.
const QUALIFIERS: [&str; 11] = [
    "k", "x", "map", "gl", "dx", "ogl", "open", "opengl", "direct", "directx", "tex",
];
/// About how many pixels are looked at.
const SAMPLES: usize = 4096;

/// The meaning of a name's last word. Most are also words for ordinary art, so the pixels must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NamedContent {
    Data,
    /// Normals if the pixels are directions, unlike those of `button_normal`.
    Normal,
    /// Data if the pixels are grey, unlike those of `floor_metal`.
    GreyData,
    /// Data unless it is a coloured cut-out, as `gas_mask` is.
    Mask,
}

impl NamedContent {
    pub fn of(path: &str) -> Option<Self> {
        let words = last_words(std::path::Path::new(path).file_stem()?.to_str()?);
        let word = words
            .map(str::to_lowercase)
            .find(|word| !QUALIFIERS.contains(&word.as_str()))?;
        Some(match word.as_str() {
            "normal" | "normals" | "normalmap" | "normalgl" | "normaldx" | "norm" | "nor"
            | "nrm" | "nm" | "n" | "ddn" => Self::Normal,
            "roughness" | "metallic" | "metalness" | "metallicroughness" | "smoothness"
            | "glossiness" | "occlusion" | "ambientocclusion" | "ao" | "orm" | "rma" | "mra"
            | "displacement" | "heightmap" | "maskmap" => Self::Data,
            "rough" | "metal" | "gloss" | "height" | "disp" | "bump" | "opacity" => Self::GreyData,
            "mask" | "masks" | "arm" => Self::Mask,
            _ => return None,
        })
    }

    pub fn content(self, image: &RgbaImage) -> Content {
        let pixels = texels(image);
        // An odd step does not stay in one column of a texture.
        let samples = pixels.iter().step_by((pixels.len() / SAMPLES) | 1);
        let visible = samples.clone().filter(|pixel| pixel[3] > 0);
        let is_grey = || {
            let is_grey = |pixel: &[u8; 4]| pixel[..3].iter().all(|at| at.abs_diff(pixel[1]) <= 4);
            visible.clone().all(is_grey)
        };
        match self {
            Self::Data => Content::Data,
            Self::Normal if are_directions(visible.clone()) => Content::Normal,
            Self::GreyData if is_grey() => Content::Data,
            Self::Mask if is_grey() || samples.clone().all(|pixel| pixel[3] > 0) => Content::Data,
            _ => Content::Color,
        }
    }
}

/// The words of a name, last first. Digits and punctuation part them, and so does a capital after a small letter.
fn last_words(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        name = name.trim_end_matches(|letter: char| !letter.is_alphabetic());
        let mut next = ' ';
        let before = name.trim_end_matches(|letter: char| {
            let is_before_capital = std::mem::replace(&mut next, letter).is_uppercase();
            letter.is_alphabetic() && !(letter.is_lowercase() && is_before_capital)
        });
        let word = &name[before.len()..];
        name = before;
        (!word.is_empty()).then_some(word)
    })
}

/// Whether nearly all are unit vectors that face the viewer, and together lean no way. A blue button leans.
fn are_directions<'a>(pixels: impl Iterator<Item = &'a [u8; 4]>) -> bool {
    let direction = |pixel: &[u8; 4]| {
        glam::Vec3::from([0, 1, 2].map(|axis| f32::from(pixel[axis]) / 127.5 - 1.0))
    };
    let all: Vec<glam::Vec3> = pixels.map(direction).collect();
    let is_unit = |one: &&glam::Vec3| one.z > -0.05 && (one.length() - 1.0).abs() < 0.25;
    let lean = all.iter().sum::<glam::Vec3>().truncate().length() / all.len() as f32;
    all.iter().filter(is_unit).count() * 10 >= all.len() * 9 && lean < 0.3
}
