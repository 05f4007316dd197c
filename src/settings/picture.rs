//! The settings of one picture file.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::content::NamedContent;
use super::delivery::Resolution;
use crate::pixels::{Color, Content, Filter, RgbaImage, Style};

/// How one picture file becomes frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PictureSettings {
    pub cell: Option<[u32; 2]>,
    pub margin: u32,
    pub spacing: u32,
    /// When set, it replaces an animated file's own timing.
    pub fps: Option<f32>,
    /// When set, it replaces an Aseprite slice's pivot.
    pub pivot: Option<[f32; 2]>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    pub filter: Option<Filter>,
    /// Globs of the layers to leave out.
    pub hide: Vec<String>,
    pub layers: Pick,
    pub slices: Pick,
    pub scale: Option<f32>,
    pub color_key: Option<Color>,
    /// The picture's normal map, relative to the manifest, or [`AUTO_NORMAL`].
    pub normal: Option<String>,
    pub animations: BTreeMap<String, AnimationSettings>,
    pub frame: Option<u32>,
    /// Left, top, right and bottom.
    pub borders: Option<[u32; 4]>,
    pub tileset: bool,
    pub content: Option<Content>,
    /// Whether colours are converted from the file's ICC profile.
    pub icc: bool,
    #[serde(skip_serializing_if = "Implied::is_nothing")]
    pub implied: Implied,
}

impl Default for PictureSettings {
    fn default() -> Self {
        Self {
            cell: None,
            margin: 0,
            spacing: 0,
            fps: None,
            pivot: None,
            looping: None,
            filter: None,
            hide: Vec::new(),
            layers: Pick::All(false),
            slices: Pick::All(false),
            scale: None,
            color_key: None,
            normal: None,
            animations: BTreeMap::new(),
            frame: None,
            borders: None,
            tileset: false,
            content: None,
            icc: true,
            implied: Implied::default(),
        }
    }
}

/// What follows from a file's name and from its neighbours. The manifest cannot set these, but they are in the input's key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Implied {
    /// It is a `.9.png`, whose outermost pixels are marks.
    pub has_marks: bool,
    pub content: Option<NamedContent>,
    /// For a numbered file, the style of its whole series.
    pub series_style: Option<Style>,
    /// And the box around all of that series' art, if a recipe goes by it.
    pub series_bounds: Option<[u32; 4]>,
    /// For the input that plays a series through timed variants, the files that it reads.
    pub series: Option<Series>,
    /// `animate = false`, for a file that gives several sprites.
    pub stays_apart: bool,
    /// Set for a packed atlas's data file.
    pub unpacking: Option<Unpacking>,
    /// Where each file that it names was found, by the first place that was tried.
    pub links: BTreeMap<String, String>,
}

/// Which of a packed atlas's frames make one sprite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unpacking {
    Together,
    ByAnimation,
    ByFrame,
}

/// Some of the named things in a file: all, none, or those that globs match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Pick {
    All(bool),
    Globs(Vec<String>),
}

impl Pick {
    /// `None` if it picks nothing. An empty list stands for all.
    pub fn globs(&self) -> Option<&[String]> {
        match self {
            Self::All(is_on) => is_on.then_some(&[]),
            Self::Globs(globs) => (!globs.is_empty()).then_some(globs),
        }
    }
}

impl Implied {
    fn is_nothing(&self) -> bool {
        *self == Self::default()
    }
}

/// Numbered files that play as one animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    pub files: Vec<SeriesFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeriesFile {
    pub name: String,
    pub path: String,
    pub settings: Arc<PictureSettings>,
}

pub const AUTO_NORMAL: &str = "auto";

impl PictureSettings {
    pub fn normal_file(&self) -> Option<&str> {
        self.normal.as_deref().filter(|path| *path != AUTO_NORMAL)
    }

    /// The files that the input reads beside its own.
    pub fn files(&self) -> Vec<&str> {
        let links = self.implied.links.values().map(String::as_str);
        let mut files = Vec::from_iter(links.chain(self.normal_file()));
        let series = self.implied.series.iter();
        for later in series.flat_map(|series| &series.files[1..]) {
            files.push(&later.path);
            files.extend(later.settings.files());
        }
        files
    }

    /// Whether the file may give several sprites.
    pub fn has_parts(&self) -> bool {
        self.layers.globs().or(self.slices.globs()).is_some() || self.implied.unpacking.is_some()
    }

    /// By how much frames are resized.
    pub fn factor(&self, resolution: Resolution) -> f64 {
        f64::from(self.scale.unwrap_or(1.0)) * f64::from(resolution.0)
    }

    /// What a file holds, given its first frame.
    pub fn content_of(&self, image: &RgbaImage) -> Content {
        let named = || Some(self.implied.content?.content(image));
        self.content.or_else(named).unwrap_or_default()
    }

    pub fn is_tileset(&self) -> bool {
        self.tileset && self.cell.is_some()
    }
}

/// Which frames of a sheet or of an animated file make one animation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AnimationSettings {
    /// The first and last of each range. With `row` or `column`, they count along that.
    pub cells: Option<Vec<[u32; 2]>>,
    pub row: Option<u32>,
    pub column: Option<u32>,
    pub fps: Option<f32>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
}

/// How one input's frames go into an atlas.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpriteSettings {
    pub trim: Option<bool>,
    /// Whether it may join numbered files in an animation.
    pub animate: bool,
}

impl Default for SpriteSettings {
    fn default() -> Self {
        Self {
            trim: None,
            animate: true,
        }
    }
}

/// The time over which a flipbook or a timed variant runs. What is not set follows the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    pub frames: Option<u32>,
    /// The frame of each animation on which the source stands still.
    pub hold: Option<u32>,
    pub fps: Option<f32>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
}
