//! The camera, the light and the clips of a rendered model.

use serde::{Deserialize, Serialize};

use super::delivery::Resolution;
use crate::keyframe::Keyed;
use crate::pixels::{Color, Filter};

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
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    pub filter: Option<Filter>,
}

impl ViewSettings {
    pub fn at(&self, resolution: Resolution) -> Self {
        let mut scaled = self.clone();
        let camera = &mut scaled.camera;
        camera.size = camera.size.map(|side| resolution.pixels(side));
        camera.pixels_per_unit = camera
            .pixels_per_unit
            .as_ref()
            .map(|scale| scale.map(|scale| scale * resolution.0));
        scaled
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
