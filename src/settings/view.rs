//! The camera, the light and the clips of a rendered model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::delivery::Resolution;
use super::picture::Pick;
use crate::keyframe::Keyed;
use crate::pixels::{Color, Filter};

/// How one model is read, and how it is seen in an atlas or a flipbook.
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
    /// Globs in the manifest, and the files that they match once it is planned.
    pub clips_from: Vec<String>,
    pub attach: Vec<Attachment>,
    /// Keeps a clip's travel over the ground.
    pub root_motion: bool,
    pub pivot: Option<Pivot>,
    #[serde(rename = "loop")]
    pub looping: Option<Pick>,
    pub filter: Option<Filter>,
    /// Pictures' paths, by globs of the materials that get them.
    pub textures: BTreeMap<String, String>,
    /// For each FBX or OBJ file, where the files that it names were found. The manifest cannot set this, but it is in the input's key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pivot {
    Origin,
    /// The origin if the model stands about there, and otherwise the point under its middle.
    Ground,
    /// A fraction of the frame's size, from its top left.
    #[serde(untagged)]
    InFrame([f32; 2]),
}

impl ViewSettings {
    pub fn at(&self, resolution: Resolution) -> Self {
        let mut scaled = self.clone();
        let camera = &mut scaled.camera;
        camera.height = camera.height.map(|height| height * resolution.0);
        camera.isometric = camera.isometric.map(|width| width * resolution.0);
        camera.size = camera.size.map(|side| resolution.pixels(side));
        camera.pixels_per_unit = camera
            .pixels_per_unit
            .as_ref()
            .map(|scale| scale.map(|scale| scale * resolution.0));
        scaled
    }

    /// The other models that it reads.
    pub fn companions(&self) -> impl Iterator<Item = &str> {
        self.attach
            .iter()
            .map(|attachment| &attachment.path)
            .chain(&self.clips_from)
            .map(String::as_str)
    }

    /// All the files that it names, but for its models' own side files.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let linked = self.links.values().flat_map(BTreeMap::values);
        let pictures = self.light.environment.iter().chain(self.textures.values());
        (pictures.chain(linked).map(String::as_str)).chain(self.companions())
    }

    /// Whether the model turns about its origin, which is then its pivot. A fixed scale is for a kit, whose pieces are placed by their origins.
    pub fn pivots_on_origin(&self) -> bool {
        let camera = &self.camera;
        match self.pivot {
            Some(pivot) => pivot == Pivot::Origin,
            None => {
                camera.isometric.is_some()
                    || (camera.pixels_per_unit.is_some() && camera.height.is_none())
            }
        }
    }

    /// Whether it plays every clip when `clips` names none.
    pub fn plays_all(&self) -> bool {
        self.clips.is_empty() && (self.poses.is_some() || !self.clips_from.is_empty())
    }

    pub fn filter(&self) -> Filter {
        self.filter.unwrap_or(if self.camera.antialias {
            Filter::Smooth
        } else {
            Filter::Nearest
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Camera {
    pub size: [u32; 2],
    /// The rest pose's, in pixels.
    pub height: Option<f32>,
    /// The width in pixels of a square unit of ground, in a 2:1 view.
    pub isometric: Option<f32>,
    pub directions: u32,
    pub yaw: Keyed<f32>,
    pub pitch: Keyed<f32>,
    pub roll: Keyed<f32>,
    pub projection: Projection,
    pub antialias: bool,
    /// Vertical, for a perspective camera.
    pub fov: Keyed<f32>,
    /// From the model's centre, in its units. Unless set, the model just fits.
    pub distance: Option<Keyed<f32>>,
    pub pixels_per_unit: Option<Keyed<f32>>,
}

impl Camera {
    /// The same camera, with what `isometric` stands for written out.
    pub fn spelled_out(self) -> Self {
        let Some(width) = self.isometric else {
            return self;
        };
        Self {
            height: None,
            // The sine of 30 degrees is a half.
            pitch: Keyed::Fixed(30.0),
            roll: Keyed::Fixed(0.0),
            projection: Projection::Orthographic,
            pixels_per_unit: Some(Keyed::Fixed(width / std::f32::consts::SQRT_2)),
            ..self
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            size: [256, 256],
            height: None,
            isometric: None,
            roll: Keyed::Fixed(0.0),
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
    pub shadows: bool,
    pub occlusion: f32,
    pub ground_shadow: f32,
    /// A panorama's path.
    pub environment: Option<String>,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            direction: Keyed::Fixed([-0.5, 0.7, 0.6]),
            color: Keyed::Fixed(Color::WHITE),
            intensity: Keyed::Fixed(0.7),
            ambient: Keyed::Fixed(0.4),
            ambient_color: Keyed::Fixed(Color::WHITE),
            shadows: true,
            occlusion: 1.0,
            ground_shadow: 0.0,
            environment: None,
        }
    }
}

/// Another model, fixed to a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attachment {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub to: String,
    pub position: [f32; 3],
    /// In degrees.
    pub rotation: [f32; 3],
    pub scale: [f32; 3],
}

impl Default for Attachment {
    fn default() -> Self {
        Self {
            path: String::new(),
            to: String::new(),
            position: [0.0; 3],
            rotation: [0.0; 3],
            scale: [1.0; 3],
        }
    }
}
