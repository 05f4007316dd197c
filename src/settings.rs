//! What the manifest can set for a target or an input, as checked plain data with its defaults.

use serde::{Deserialize, Serialize};

use crate::keyframe::Keyed;
use crate::pixels::{Color, Plane};

/// The rate of sheets, numbered files and model clips when `fps` is not set.
pub const DEFAULT_FPS: f32 = 12.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    Atlas(AtlasSettings),
    Texture(TextureSettings),
    Flipbook(FlipbookSettings),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AtlasSettings {
    pub max_size: u32,
    pub padding: u32,
    pub extrude: u32,
    pub trim: bool,
    pub rotate: bool,
    pub power_of_two: bool,
    pub premultiply: bool,
    pub formats: Vec<Format>,
    pub maps: Vec<Plane>,
}

impl Default for AtlasSettings {
    fn default() -> Self {
        Self {
            max_size: 2048,
            padding: 2,
            extrude: 1,
            trim: true,
            rotate: false,
            power_of_two: false,
            premultiply: false,
            formats: vec![Format::Json],
            maps: Vec::new(),
        }
    }
}

impl AtlasSettings {
    /// Each key whose value cannot go with the others, and why.
    pub fn conflicts(&self) -> Vec<(&'static str, String)> {
        let mut conflicts = Vec::new();
        let lacking = |key, format: &Format| {
            let name = format.name();
            (key, format!("the `{name}` format cannot carry `{key}`"))
        };
        for format in &self.formats {
            if self.premultiply && !matches!(format, Format::Json | Format::Libgdx) {
                conflicts.push(lacking("premultiply", format));
            }
            if self.rotate && format.turn().is_none() {
                conflicts.push(lacking("rotate", format));
            }
        }
        let turning = |turn| {
            self.formats
                .iter()
                .find(|format| format.turn() == Some(turn))
        };
        if self.rotate
            && let Some((one, other)) = turning(Turn::Clockwise).zip(turning(Turn::Anticlockwise))
        {
            let (one, other) = (one.name(), other.name());
            let why = format!("the `{one}` and `{other}` formats `rotate` frames opposite ways");
            conflicts.push(("rotate", why));
        }
        if self.max_size <= 2 * self.extrude {
            let why = "`max_size` leaves no room for a frame inside its `extrude`";
            conflicts.push(("max_size", why.into()));
        }
        conflicts
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Phaser,
    Aseprite,
    Godot,
    Libgdx,
    Sparrow,
}

impl Format {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The way that its readers expect a rotated frame to be turned, if they can draw one.
    pub fn turn(self) -> Option<Turn> {
        match self {
            Self::Json | Self::Sparrow => Some(Turn::Clockwise),
            Self::Libgdx => Some(Turn::Anticlockwise),
            Self::Phaser | Self::Aseprite | Self::Godot => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Clockwise,
    Anticlockwise,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextureSettings {
    pub size: u32,
    pub uv: UvMode,
    /// `None` writes all that apply.
    pub maps: Option<Vec<TextureMap>>,
}

impl Default for TextureSettings {
    fn default() -> Self {
        Self {
            size: 1024,
            uv: UvMode::Auto,
            maps: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UvMode {
    Auto,
    Keep,
    Unwrap,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextureMap {
    BaseColor,
    Mask,
    Normal,
    Orm,
    Emissive,
    Glb,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FlipbookSettings {
    pub frames: u32,
    pub columns: Option<u32>,
    pub fps: f32,
    pub padding: u32,
    pub reverse: bool,
    pub formats: Vec<Format>,
    pub preview: Option<Preview>,
}

impl Default for FlipbookSettings {
    fn default() -> Self {
        Self {
            frames: 16,
            columns: None,
            fps: 24.0,
            padding: 1,
            reverse: false,
            formats: vec![Format::Json],
            preview: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preview {
    Gif,
    Apng,
}

/// How one picture file becomes frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PictureSettings {
    pub cell: Option<[u32; 2]>,
    pub margin: u32,
    pub spacing: u32,
    /// When set, it replaces an animated file's own timing.
    pub fps: Option<f32>,
    /// When set, it replaces an Aseprite slice's pivot.
    pub pivot: Option<[f32; 2]>,
    pub scale: Option<f32>,
    pub color_key: Option<Color>,
    /// The picture's normal map, relative to the manifest.
    pub normal: Option<String>,
}

/// How one model is seen, in an atlas or a flipbook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewSettings {
    pub camera: Camera,
    pub light: Light,
    /// Globs of the animations to play. With none the model stands at rest, unless `poses` is set.
    pub clips: Vec<String>,
    /// A fixed number of poses for each clip, in place of `fps`.
    pub poses: Option<u32>,
    pub fps: Option<f32>,
    /// Globs of the nodes to leave out, with their children.
    pub hide: Vec<String>,
    /// Keeps a clip's travel over the ground.
    pub root_motion: bool,
    /// When set, it replaces the ground pivot.
    pub pivot: Option<[f32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Camera {
    pub size: [u32; 2],
    pub directions: u32,
    pub yaw: Keyed<f32>,
    pub pitch: Keyed<f32>,
    pub projection: Projection,
    pub antialias: bool,
    /// Vertical, for a perspective camera.
    pub fov: Keyed<f32>,
    /// From the model's centre, in its units. Unless set, the model just fits.
    pub distance: Option<Keyed<f32>>,
    pub pixels_per_unit: Option<Keyed<f32>>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            size: [256, 256],
            directions: 1,
            yaw: Keyed::Fixed(0.0),
            pitch: Keyed::Fixed(30.0),
            projection: Projection::Orthographic,
            antialias: true,
            fov: Keyed::Fixed(30.0),
            distance: None,
            pixels_per_unit: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Projection {
    Orthographic,
    Perspective,
}

/// One sun and a sky. Both turn with the camera, so every direction is lit alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Light {
    /// Towards the sun: x to the right, y up, z towards the camera.
    pub direction: Keyed<[f32; 3]>,
    pub color: Keyed<Color>,
    pub intensity: Keyed<f32>,
    /// The sky's brightness.
    pub ambient: Keyed<f32>,
    pub ambient_color: Keyed<Color>,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            direction: Keyed::Fixed([-0.5, 0.7, 0.6]),
            color: Keyed::Fixed(Color::WHITE),
            intensity: Keyed::Fixed(0.7),
            ambient: Keyed::Fixed(0.4),
            ambient_color: Keyed::Fixed(Color::WHITE),
        }
    }
}
