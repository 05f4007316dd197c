//! What moves a model: its nodes, joints and clips.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::material::MaterialProperty;
use super::retarget::Retarget;

/// What `clips`, `hide` and `materials` can name in one model.
#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    pub clips: Vec<String>,
    pub nodes: Vec<String>,
    pub materials: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Node {
    /// Empty when the file gives none.
    pub name: String,
    pub parent: Option<usize>,
    /// Whether it is in the default scene.
    pub shown: bool,
    /// False if the file hides it, and so its children.
    pub visible: bool,
    /// Whether a clip hides or shows it.
    pub is_toggled: bool,
    /// Whether it belongs to another model, which `attach` has added.
    pub is_attached: bool,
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

impl Default for Transform {
    fn default() -> Self {
        Self::new(Vec3::ZERO, Vec4::W, Vec3::ONE)
    }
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

#[derive(Clone)]
pub struct Joint {
    pub node: usize,
    pub inverse_bind: Affine3A,
}

#[derive(Clone)]
pub struct Clip {
    /// Unique in its model, and never empty.
    pub name: String,
    pub channels: Vec<Channel>,
    /// Its pointers to things that no picture of ours shows, such as a camera.
    pub unplayed: Vec<String>,
    /// It only holds a pose, so it plays only if it is asked for by name.
    pub is_pose: bool,
    /// Set for a clip of another file, whose transform channels name that file's nodes.
    pub retarget: Option<Arc<Retarget>>,
}

impl Clip {
    /// The model's nodes whose translations it may change.
    pub fn sliding_nodes(&self) -> Vec<usize> {
        if let Some(retarget) = &self.retarget {
            return retarget.targets().collect();
        }
        let slides = |channel: &&Channel| channel.property == Property::Translation;
        let channels = self.channels.iter().filter(slides);
        channels.map(|channel| channel.target).collect()
    }

    /// The times of its first and last keys, in seconds.
    pub fn span(&self) -> [f32; 2] {
        let times = || self.channels.iter().map(|channel| &channel.times);
        let start = times().map(|times| times[0]).reduce(f32::min);
        let end = times().map(|times| times[times.len() - 1]).reduce(f32::max);
        [start.unwrap_or(0.0), end.unwrap_or(0.0)]
    }
}

#[derive(Clone)]
pub struct Channel {
    /// A node, or for a material's property a material.
    pub target: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, never falling.
    pub times: Arc<[f32]>,
    /// The value at each time; for a cubic spline, between its in and out tangents.
    pub values: Arc<[f32]>,
}

impl Channel {
    /// 3 for a cubic spline, whose values lie between their tangents.
    pub fn entries_per_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline {
            3
        } else {
            1
        }
    }

    pub fn entry(&self, index: usize) -> &[f32] {
        let width = self.values.len() / self.times.len() / self.entries_per_key();
        &self.values[index * width..][..width]
    }

    pub fn value(&self, key: usize) -> &[f32] {
        self.entry(key * self.entries_per_key() + self.entries_per_key() / 2)
    }

    /// Whether its keys differ by more than an exporter's rounding.
    pub fn changes(&self) -> bool {
        let first = self.value(0);
        let size = first.iter().fold(0.0_f32, |size, it| size.max(it.abs()));
        (1..self.times.len()).any(|key| {
            let mut pairs = self.value(key).iter().zip(first);
            pairs.any(|(now, then)| (now - then).abs() > 1e-3 * size + 1e-7)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// One of the morph weights.
    Weight(usize),
    Visible,
    Material(MaterialProperty),
}

impl Property {
    pub fn is_transform(self) -> bool {
        matches!(self, Self::Translation | Self::Rotation | Self::Scale)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}
