//! A model at rest, material by material, as a texture bake sees it.

use std::collections::{BTreeMap, HashSet};

use glam::{Affine2, Vec2, Vec3};
use rayon::prelude::*;

use super::motion::Pose;
use super::pose::{Deformer, Placement, check_reach, wound};
use crate::diagnostic::{Result, bail};
use crate::scene::{MapRef, Material, Part, Primitive, Scene, Vertex, area_normal, triangles};

/// One placed copy of a primitive, with its vertices in world space.
pub struct Instance<'a> {
    pub placement: Placement,
    pub primitive: &'a Primitive,
    pub deformer: Deformer<'a>,
    pub vertices: Vec<Vertex>,
    pub area: f32,
}

impl Instance<'_> {
    pub fn positions(&self, corners: [usize; 3]) -> [Vec3; 3] {
        corners.map(|corner| self.vertices[corner].position.into())
    }

    pub fn area_of(&self, corners: [usize; 3]) -> f32 {
        area_normal(self.positions(corners)).as_dvec3().length() as f32 / 2.0
    }

    /// 1 for a triangle that faces up, and -1 for one that faces down.
    pub fn rise(&self, corners: [usize; 3]) -> f32 {
        let normals = corners.map(|corner| Vec3::from(self.vertices[corner].normal));
        normals.iter().sum::<Vec3>().normalize_or_zero().y
    }

    pub fn corners(&self, triangle: u32) -> [usize; 3] {
        [0, 1, 2].map(|corner| self.primitive.indices[3 * triangle as usize + corner] as usize)
    }

    pub fn part(&self) -> Part {
        Part {
            scale: 1.0,
            material: self.primitive.material,
            node: self.placement.node,
            vertices: self.vertices.clone(),
            indices: wound(&self.primitive.indices, self.deformer.mirrors()),
        }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        triangles(&self.primitive.indices)
    }
}

/// Everything that one material covers.
pub struct MaterialGroup<'a> {
    pub index: usize,
    pub material: &'a Material,
    pub instances: Vec<Instance<'a>>,
    pub area: f32,
    /// How many texels of the material's sharpest map lie on the surface, counting each repeat.
    pub detail: f32,
    /// The number of texels in the material's largest texture.
    pub texels: u64,
}

impl MaterialGroup<'_> {
    /// The UV set and texture transform of the material's main map. A bake that keeps the UVs uses these.
    pub fn own_mapping(&self) -> (usize, Affine2) {
        let main = self.material.maps().next();
        main.map_or((0, Affine2::IDENTITY), |map| (map.uv_set, map.transform()))
    }

    pub fn has_vertex_colors(&self) -> bool {
        let mut vertices = self.instances.iter().flat_map(|surface| &surface.vertices);
        vertices.any(|vertex| vertex.color != [1.0; 4])
    }

    pub fn own_uvs(&self, surface: &Instance) -> Vec<Vec2> {
        let (set, transform) = self.own_mapping();
        let locate = |vertex: &Vertex| transform.transform_point2(vertex.uv[set].into());
        surface.vertices.iter().map(locate).collect()
    }
}

/// The default scene's instances grouped by material, in material order. Instances with no area at rest are left out. With
/// `copies_share`, so are all copies of a primitive but the first.
pub fn material_groups(scene: &Scene, copies_share: bool) -> Result<Vec<MaterialGroup<'_>>> {
    let pose = Pose::rest(scene);
    let placements = Placement::all(scene, |_| None).into_par_iter();
    let instances: Vec<Instance> = placements
        .map(|placement| surface(scene, &pose, placement))
        .collect();
    let mut by_material: BTreeMap<usize, Vec<Instance>> = BTreeMap::new();
    let mut seen = HashSet::new();
    for surface in instances {
        check_reach(surface.vertices.iter().map(|vertex| vertex.position.into()))?;
        let Placement {
            mesh, primitive, ..
        } = surface.placement;
        if surface.area > 0.0 && (seen.insert((mesh, primitive)) || !copies_share) {
            by_material
                .entry(surface.primitive.material)
                .or_default()
                .push(surface);
        }
    }
    if by_material.is_empty() {
        bail!("the model has no surface to bake: none of its triangles has any area");
    }
    let materials = by_material.into_iter().map(|(index, instances)| {
        let material = &scene.materials[index];
        let details = material.maps().map(|map| detail(scene, map, &instances));
        let area = |map: &MapRef| scene.images[map.image].pixels().len() as u64;
        MaterialGroup {
            index,
            material,
            area: instances.iter().map(|surface| surface.area).sum(),
            texels: material.maps().map(area).max().unwrap_or(0),
            detail: details.fold(0.0, f32::max),
            instances,
        }
    });
    Ok(materials.collect())
}

fn surface<'a>(scene: &'a Scene, pose: &Pose, placement: Placement) -> Instance<'a> {
    let deformer = Deformer::new(scene, pose, placement);
    let mut surface = Instance {
        placement,
        primitive: placement.primitive(scene),
        vertices: deformer.vertices(),
        deformer,
        area: 0.0,
    };
    let areas = surface
        .triangles()
        .map(|corners| f64::from(surface.area_of(corners)));
    surface.area = areas.sum::<f64>() as f32;
    surface
}

fn detail(scene: &Scene, map: &MapRef, instances: &[Instance]) -> f32 {
    let locate = map.locator();
    let areas = instances.iter().flat_map(|surface| {
        let uv = move |corner: usize| locate(&surface.vertices[corner].uv);
        surface
            .triangles()
            .map(move |corners| f64::from(uv_area(corners.map(uv))))
    });
    let (width, height) = scene.images[map.image].dimensions();
    (areas.sum::<f64>() * f64::from(width) * f64::from(height)) as f32
}

pub fn uv_area([a, b, c]: [Vec2; 3]) -> f32 {
    (b - a).perp_dot(c - a).abs() / 2.0
}

pub fn triangle_count(materials: &[MaterialGroup]) -> usize {
    let instances = materials.iter().flat_map(|group| &group.instances);
    instances
        .map(|instance| instance.primitive.indices.len() / 3)
        .sum()
}
