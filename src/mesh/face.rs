//! One triangle, and its attributes at any point. A point is given in barycentric coordinates.

use glam::{Mat3, Vec2, Vec3, Vec4};

use crate::pixels::Color;
use crate::scene::{AlphaMode, MapRef, Material, Part, Scene, Vertex, area_normal, triangles};

/// Below this opacity a translucent surface is a hole.
const CLEAR: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Face<'a> {
    pub scene: &'a Scene,
    pub material: &'a Material,
    pub corners: [&'a Vertex; 3],
}

impl<'a> Face<'a> {
    pub fn new(
        scene: &'a Scene,
        material: usize,
        vertices: &'a [Vertex],
        corners: [usize; 3],
    ) -> Self {
        Self {
            scene,
            material: &scene.materials[material],
            corners: corners.map(|corner| &vertices[corner]),
        }
    }

    pub fn positions(&self) -> [Vec3; 3] {
        self.corners.map(|corner| corner.position.into())
    }

    pub fn rest_positions(&self) -> [Vec3; 3] {
        self.corners.map(|corner| corner.rest.into())
    }

    pub fn normals(&self) -> [Vec3; 3] {
        self.corners.map(|corner| corner.normal.into())
    }

    pub fn area(&self) -> f32 {
        area_normal(self.positions()).length() / 2.0
    }

    pub fn uv(&self, set: usize, point: Vec3) -> Vec2 {
        let uvs = self.corners.map(|corner| Vec2::from(corner.uv[set]));
        uvs[0] * point.x + uvs[1] * point.y + uvs[2] * point.z
    }

    /// The nearest texel of a map.
    pub fn texel(&self, map: &MapRef, point: Vec3) -> [u8; 4] {
        let uv = self.uv(map.uv_set, point);
        let picture = &self.scene.images[map.image];
        picture[map
            .texel(map.locator()(&[uv.into(); 2]), picture.dimensions().into())
            .into()]
        .0
    }

    /// In linear light.
    pub fn base_color(&self, point: Vec3) -> Vec4 {
        let tints = self.corners.map(|corner| Vec4::from(corner.color));
        let tint = tints[0] * point.x + tints[1] * point.y + tints[2] * point.z;
        let texel = self
            .material
            .base_color_map
            .as_ref()
            .map_or([1.0; 4], |map| {
                Color(self.texel(map, point).map(|byte| f32::from(byte) / 255.0)).linear()
            });
        Vec4::from(self.material.base_color) * tint * Vec4::from(texel)
    }

    /// Whether a point is cut out by alpha, as round a leaf. Translucent glass does not count as a hole.
    pub fn is_hole(&self, point: Vec3) -> bool {
        let Some(least) = least_alpha(self.material) else {
            return false;
        };
        let tint = Vec3::from(self.corners.map(|corner| corner.color[3])).dot(point);
        let map = self.material.base_color_map.as_ref();
        let texel = map.map_or(1.0, |map| f32::from(self.texel(map, point)[3]) / 255.0);
        self.material.base_color[3] * tint * texel < least
    }
}

fn least_alpha(material: &Material) -> Option<f32> {
    match material.alpha {
        AlphaMode::Opaque => None,
        AlphaMode::Mask { cutoff } => Some(cutoff),
        AlphaMode::Blend => Some(CLEAR),
    }
}

/// Whether a material's picture cuts holes in it.
pub fn has_holes(scene: &Scene, material: &Material) -> bool {
    least_alpha(material)
        .zip(material.base_color_map.as_ref())
        .is_some_and(|(least, map)| {
            scene.images[map.image]
                .pixels()
                .any(|texel| material.base_color[3] * f32::from(texel[3]) < 255.0 * least)
        })
}

pub fn faces<'a>(scene: &'a Scene, parts: &'a [&Part]) -> impl Iterator<Item = Face<'a>> + Clone {
    parts.iter().flat_map(move |part| {
        triangles(&part.indices)
            .map(move |corners| Face::new(scene, part.material, &part.vertices, corners))
    })
}

/// Interpolates the three corners' values at a point.
pub fn blend([a, b, c]: [Vec3; 3], point: Vec3) -> Vec3 {
    Mat3::from_cols(a, b, c) * point
}

/// Points at most one unit apart, in rows parallel to a triangle's longest edge. Each comes as barycentric coordinates,
/// with the fraction of the triangle's area that it stands for.
pub fn even_points(corners: [Vec3; 3]) -> impl Iterator<Item = (Vec3, f32)> {
    let lengths = [0, 1, 2].map(|apex| corners[(apex + 1) % 3].distance(corners[(apex + 2) % 3]));
    let apex = Vec3::from(lengths).max_position();
    let [top, left, right] = [0, 1, 2].map(|next| Vec3::AXES[(apex + next) % 3]);
    let count = |length: f32| (length.ceil() as u32).max(1);
    let rows = count(area_normal(corners).length() / lengths[apex]);
    (0..rows).flat_map(move |row| {
        let [near, far] = [row, row + 1].map(|edge| edge as f32 / rows as f32);
        // The row's centroid, as a fraction of the way from the apex to the longest edge.
        let down = 2.0 / 3.0 * (near + far - near * far / (near + far));
        let columns = count(down * lengths[apex]);
        let share = (far * far - near * near) / columns as f32;
        (0..columns).map(move |column| {
            let along = left.lerp(right, (column as f32 + 0.5) / columns as f32);
            (top.lerp(along, down), share)
        })
    })
}
