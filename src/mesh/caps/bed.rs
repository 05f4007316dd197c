//! A model at rest as the ground for snow, and caps as primitives that move with it.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::build::{Face, Ground, build};
use super::bvh::Spot;
use crate::diagnostic::Result;
use crate::effects::{CapShape, Measures};
use crate::mesh::binding::{Anchor, BoundVertex, bind};
use crate::mesh::deposit::Rulings;
use crate::mesh::face;
use crate::mesh::motion::Pose;
use crate::mesh::pose::{Bounds, Deformer, Placement, check_reach, wound};
use crate::scene::{AddedPrimitive, AlphaMode, Part, Property, Scene, triangles};

const LEAST_BUDGET: usize = 2000;

/// The properties of a surface point that a step's selectors can test.
pub struct SurfacePoint {
    pub node: usize,
    pub material: usize,
    pub position: Vec3,
    /// From 0 at the model's foot to 1 at its top.
    pub height: f32,
    pub uv: Vec2,
    /// The base colour, in linear light.
    pub color: Vec4,
}

pub struct Bed<'a> {
    scene: &'a Scene,
    pose: Pose,
    /// Each placement, the index of its first triangle in `triangles`, and whether it is mirrored.
    placements: Vec<(Placement, usize, bool)>,
    /// One for each placement, in world space.
    parts: Vec<Part>,
    triangles: Vec<[Vec3; 3]>,
    faces: Vec<Face>,
    bounds: Bounds,
}

impl<'a> Bed<'a> {
    /// `hides` is as for [`Placement::all`].
    pub fn new(scene: &'a Scene, hides: impl Fn(&str) -> Option<bool>) -> Result<Self> {
        let (pose, bodies) = (Pose::rest(scene), bodies(scene));
        let (mut placements, mut all, mut faces) = (Vec::new(), Vec::new(), Vec::new());
        let mut parts = Vec::new();
        for placement in Placement::all(scene, hides) {
            let (deformer, primitive) = (
                Deformer::new(scene, &pose, placement),
                placement.primitive(scene),
            );
            let positions = Vec::from_iter(deformer.positions());
            check_reach(positions.iter().copied())?;
            placements.push((placement, all.len(), deformer.mirrors()));
            let indices = wound(&primitive.indices, deformer.mirrors());
            all.extend(triangles(&indices).map(|corners| corners.map(|corner| positions[corner])));
            let material = &scene.materials[primitive.material];
            let face = Face {
                body: bodies[placement.node],
                is_double_sided: material.double_sided,
                has_holes: material.alpha != AlphaMode::Opaque,
            };
            faces.resize(all.len(), face);
            // A node that is hidden at rest takes snow too, for when a clip shows it.
            let part = deformer.part(&pose, placement.node, &(positions, deformer.mirrors()));
            parts.push(Part { indices, ..part });
        }
        Ok(Self {
            scene,
            pose,
            placements,
            parts,
            bounds: Bounds::of(all.as_flattened().iter().copied()),
            triangles: all,
            faces,
        })
    }

    /// The centre of the model's bounding box.
    pub fn centre(&self) -> Vec3 {
        self.bounds.centre()
    }

    /// The longest side of the model's bounding box.
    pub fn size(&self) -> f32 {
        self.bounds.size().max_element().max(f32::MIN_POSITIVE)
    }

    pub fn measures(&self) -> Measures {
        Measures {
            size: self.size(),
            height: self.bounds.size().y,
            triangles: self.triangles.len(),
        }
    }

    /// Builds the caps, as one primitive for each node that has snow. `weights` returns how strongly each given point is
    /// selected for snow, from 0 to 1.
    pub fn caps(
        &self,
        shape: &CapShape,
        weights: impl Fn(&[SurfacePoint]) -> Result<Vec<f32>>,
    ) -> Result<Vec<AddedPrimitive>> {
        let rulings = Rulings::for_caps(self.scene, &Vec::from_iter(&self.parts), &shape.fall);
        let ground = Ground {
            ruling: &|spot| rulings.at(spot.triangle as usize, &self.face(spot), spot.weights),
            triangles: &self.triangles,
            faces: &self.faces,
            is_solid: &|spot| !self.face(spot).is_hole(spot.weights),
        };
        let budget = shape
            .triangles
            .unwrap_or(self.triangles.len().max(LEAST_BUDGET));
        let (vertices, made) = build(&ground, shape, budget, |spots| {
            weights(
                &spots
                    .par_iter()
                    .map(|&spot| self.point(spot))
                    .collect::<Vec<_>>(),
            )
        })?;
        let bound = Vec::from_iter(vertices.iter().map(|vertex| BoundVertex {
            anchor: self.anchor(vertex.spot),
            position: vertex.position,
            normal: vertex.normal,
        }));
        let mut by_node: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for corners in made {
            let [a, b, c] = corners.map(|corner| bound[corner as usize].anchor.placement.node);
            let node = if b == c { b } else { a };
            by_node.entry(node).or_default().extend(corners);
        }
        Ok(by_node
            .into_iter()
            .filter_map(|(node, indices)| {
                Some(bind(self.scene, &self.pose, node, &bound, indices)?.0)
            })
            .collect())
    }

    fn anchor(&self, spot: Spot) -> Anchor {
        let (index, triangle) = self.place(spot);
        let (placement, _, is_mirrored) = self.placements[index];
        let indices = &placement.primitive(self.scene).indices[3 * triangle..];
        let order = if is_mirrored { [0, 2, 1] } else { [0, 1, 2] };
        let corners = [0, 1, 2].map(|corner| {
            (
                indices[order[corner]] as usize,
                spot.weights[corner].max(0.0),
            )
        });
        Anchor { placement, corners }
    }

    /// The index of the placement that a spot is on, and the spot's triangle within that.
    fn place(&self, spot: Spot) -> (usize, usize) {
        let triangle = spot.triangle as usize;
        let index = self
            .placements
            .partition_point(|&(_, first, _)| first <= triangle)
            - 1;
        (index, triangle - self.placements[index].1)
    }

    fn face(&self, spot: Spot) -> face::Face<'_> {
        let (index, triangle) = self.place(spot);
        let part = &self.parts[index];
        let corners = [0, 1, 2].map(|corner| part.indices[3 * triangle + corner] as usize);
        face::Face::new(self.scene, part.material, &part.vertices, corners)
    }

    fn point(&self, spot: Spot) -> SurfacePoint {
        let (placement, face, point) = (
            self.placements[self.place(spot).0].0,
            self.face(spot),
            spot.weights,
        );
        let [a, b, c] = self.triangles[spot.triangle as usize];
        let position = a * spot.weights.x + b * spot.weights.y + c * spot.weights.z;
        SurfacePoint {
            node: placement.node,
            material: placement.primitive(self.scene).material,
            position,
            height: (position.y - self.centre().y) / self.bounds.size().y.max(1e-9) + 0.5,
            uv: face.uv(0, point),
            color: face.base_color(point),
        }
    }
}

/// A body id for each node. Nodes that never move relative to each other share an id.
fn bodies(scene: &Scene) -> Vec<u32> {
    let mut moves = vec![false; scene.nodes.len()];
    for clip in &scene.clips {
        let keyed = clip
            .channels
            .iter()
            .filter(|it| it.property.is_transform() || it.property == Property::Visible);
        let keyed = keyed
            .filter(|_| clip.retarget.is_none())
            .map(|channel| channel.target);
        keyed
            .chain(clip.sliding_nodes())
            .for_each(|node| moves[node] = true);
    }
    scene
        .skins
        .iter()
        .flatten()
        .for_each(|joint| moves[joint.node] = true);
    let (mut bodies, count) = (vec![u32::MAX; moves.len()], moves.len() as u32);
    for &index in &scene.node_order {
        bodies[index] = match scene.nodes[index].parent {
            _ if moves[index] => index as u32,
            Some(parent) => bodies[parent],
            None => u32::MAX,
        };
    }
    for ((index, node), body) in (count..).zip(&scene.nodes).zip(&mut bodies) {
        if node.skin.is_some() || !node.weights.is_empty() {
            *body = index;
        }
    }
    bodies
}
