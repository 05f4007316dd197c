//! What moves a model: its nodes, joints and clips.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// What `clips` and `hide` can name in one model.
#[derive(Serialize, Deserialize)]
pub struct Names {
    pub clips: Vec<String>,
    pub nodes: Vec<String>,
}

pub struct Node {
    /// Empty when the file gives none.
    pub name: String,
    pub parent: Option<usize>,
    /// Whether it is drawn in the default scene.
    pub shown: bool,
    pub transform: Transform,
    /// The file's own matrix, if it gives one. Unlike `transform`, it may shear.
    pub matrix: Option<Affine3A>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// One for each of the mesh's morph targets.
    pub weights: Vec<f32>,
    /// Where the mesh is drawn within the node: once, untransformed, without GPU instancing.
    pub instances: Vec<Affine3A>,
}

#[derive(Clone, Copy)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    /// `rotation` may have any length; with none it turns nothing.
    pub fn new(translation: Vec3, rotation: Vec4, scale: Vec3) -> Self {
        Self {
            translation,
            rotation: Quat::from_vec4(rotation.normalize_or(Vec4::W)),
            scale,
        }
    }

    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

pub struct Joint {
    pub node: usize,
    pub inverse_bind: Affine3A,
}

pub struct Clip {
    /// Unique in its model, and never empty.
    pub name: String,
    pub channels: Vec<Channel>,
}

impl Clip {
    /// The times of its first and last keys, in seconds.
    pub fn span(&self) -> [f32; 2] {
        let times = || self.channels.iter().map(|channel| &channel.times);
        let start = times().map(|times| times[0]).reduce(f32::min);
        let end = times().map(|times| times[times.len() - 1]).reduce(f32::max);
        [start.unwrap_or(0.0), end.unwrap_or(0.0)]
    }
}

pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, never falling.
    pub times: Arc<[f32]>,
    /// The value at each time; for a cubic spline, between its in and out tangents.
    pub values: Arc<[f32]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}
