//! A model as the rest of fxbake sees it, free of any glTF library's types.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Affine2;

use crate::pixels::RgbaImage;

pub struct Scene {
    /// A primitive with no material gets glTF's default one, added at the end.
    pub materials: Vec<Material>,
    /// The decoded pictures that `materials` use, with their stored values.
    pub images: Vec<Arc<RgbaImage>>,
}

/// glTF's metal-rough material. Factors are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub base_color: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: [f32; 3],
    pub emissive_strength: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub transmission: f32,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
    pub base_color_map: Option<MapRef>,
    pub metal_rough_map: Option<MapRef>,
    pub normal_map: Option<MapRef>,
    pub occlusion_map: Option<MapRef>,
    pub emissive_map: Option<MapRef>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapRef {
    /// An index into [`Scene::images`].
    pub image: usize,
    /// Which of [`Vertex::uv`] it reads.
    pub uv_set: usize,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// Whether it is magnified without smoothing.
    pub nearest: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// Posed triangles of one material in world space, counter-clockwise seen from their front.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub material: usize,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    /// Where the vertex is in the rest pose, so that patterns stick to a moving surface.
    pub rest: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// For the material's normal map, if it has one. The bitangent is `cross(normal, xyz) * w`.
    pub tangent: [f32; 4],
    pub uv: [[f32; 2]; 2],
    /// Linear; white when the mesh has none.
    pub color: [f32; 4],
}
