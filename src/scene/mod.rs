//! A model as the rest of fxbake sees it, free of any glTF library's types.

mod accessor;
mod addition;
mod alignment;
mod borrowing;
pub mod coats;
mod dilation;
pub mod document;
mod gear;
mod material;
mod retarget;
mod rig;
mod sampling;
mod skeleton;
mod squares;
pub mod tangents;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::pixels::RgbaImage;
pub use accessor::{Accessor, Component};
pub use addition::{AddedPrimitive, Addition};
pub use borrowing::{borrowed_clip_names, file_stem, is_unnamed_clip};
pub use dilation::Dilation;
pub use document::Document;
pub use material::{
    AlphaMode, EXTENSION_INPUTS, ExtensionInput, FACTORS, Filters, MapRef, Material,
    MaterialProperty, Wrap, material_name,
};
pub use rig::{Channel, Clip, Interpolation, Joint, Names, Node, Property, Transform};
pub use sampling::spread_points;

/// Nodes, meshes, skins and materials have the indices that they have in the file.
pub struct Scene {
    /// A primitive with no material gets glTF's default one, added at the end.
    pub materials: Vec<Material>,
    /// The decoded pictures that `materials` use, with their stored values.
    pub images: Vec<Arc<RgbaImage>>,
    pub nodes: Vec<Node>,
    /// Every node, parents before their children.
    pub node_order: Vec<usize>,
    /// The triangles of each mesh. Empty for a mesh that the default scene does not show.
    pub meshes: Vec<Vec<Primitive>>,
    pub skins: Vec<Vec<Joint>>,
    pub clips: Vec<Clip>,
    /// The file itself, for writing it back.
    pub document: Document,
}

impl Scene {
    /// About how much memory its pictures take, and its triangles once each instance is posed.
    pub fn bytes(&self) -> usize {
        let meshes = self.nodes.iter().filter_map(|node| node.mesh);
        let geometry = meshes.flat_map(|mesh| &self.meshes[mesh]).map(|primitive| {
            size_of_val(&primitive.vertices[..]) + size_of_val(&primitive.indices[..])
        });
        geometry
            .chain(self.images.iter().map(|image| image.len()))
            .sum()
    }

    /// Whether it has textures, and all of them are pixel art.
    pub fn is_pixel_art(&self) -> bool {
        let is_art = |material: &Material| {
            material
                .base_color_map
                .as_ref()
                .map(|_| material.shows_squares)
        };
        (self.materials.iter().filter_map(is_art)).reduce(|all, next| all && next) == Some(true)
    }

    /// The materials with each animated factor at the most that it ever is.
    pub fn peak_materials(&self) -> Vec<Material> {
        let mut materials = self.materials.clone();
        for channel in self.clips.iter().flat_map(|clip| &clip.channels) {
            let Property::Material(property @ MaterialProperty::Factor(factor)) = channel.property
            else {
                continue;
            };
            if FACTORS[factor].pointer == "/alphaCutoff" {
                continue;
            }
            let peaks = materials[channel.target].numbers_mut(property);
            for key in 0..channel.times.len() {
                peaks
                    .iter_mut()
                    .zip(channel.value(key))
                    .for_each(|(peak, value)| *peak = peak.max(*value));
            }
        }
        materials
    }
}

/// Triangles of one material in their mesh's own space.
#[derive(Clone, Default)]
pub struct Primitive {
    /// Its place among the mesh's primitives in the file.
    pub slot: usize,
    pub material: usize,
    pub vertices: Vec<Vertex>,
    /// Which of the file's vertices each of `vertices` came from.
    pub sources: Vec<u32>,
    pub indices: Vec<u32>,
    /// The file has no normals, so each triangle has its own vertices and its face's normal.
    pub flat: bool,
    /// Which of [`Vertex::uv`] the file gives.
    pub has_uv: [bool; 2],
    /// Each set has one for every vertex. A vertex's weights add up to 1.
    pub influences: Vec<Vec<Influence>>,
    pub targets: Vec<MorphTarget>,
}

/// Four joints of a skin, each with its weight.
pub type Influence = [(u16, f32); 4];

/// An offset for every vertex, or none at all.
#[derive(Clone)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

/// Posed triangles of one material in world space, counter-clockwise seen from their front.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub material: usize,
    /// The node that holds it.
    pub node: usize,
    /// How many times its size in its own space it is drawn, which a volume's thickness follows.
    pub scale: f32,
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

/// The corners of each triangle.
pub fn triangles(indices: &[u32]) -> impl ExactSizeIterator<Item = [usize; 3]> + Clone {
    let (triangles, _) = indices.as_chunks::<3>();
    triangles
        .iter()
        .map(|corners| corners.map(|corner| corner as usize))
}

/// The normal of a counter-clockwise triangle, as long as twice its area.
pub fn area_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// `vector` at unit length, however tiny it is, or straight up if it has no direction.
pub fn direction(vector: Vec3) -> Vec3 {
    (vector / vector.abs().max_element()).normalize_or(Vec3::Y)
}

/// The items that `picks` name, in that order.
pub fn pick<T: Copy>(items: &[T], picks: &[u32]) -> Vec<T> {
    picks.iter().map(|&pick| items[pick as usize]).collect()
}
