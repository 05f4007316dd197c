//! A model's nodes as a rig: which are bones, how they stand at rest, and which of another rig's they answer to.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DQuat, Vec3};

use super::Scene;
use super::rig::{Joint, Node, Transform};

/// Stands in for a scale of 0, with which clips hide things, so that every matrix has an inverse.
const LEAST_SCALE: f32 = 1e-6;

pub struct Skeleton<'a> {
    pub scene: &'a Scene,
    /// Each node in the world, as the file leaves it. That is often a frame of some clip.
    pub saved: Vec<DAffine3>,
    /// Each node in the world, in the pose that the skins were bound in.
    pub rest: Vec<DAffine3>,
    pub is_joint: Vec<bool>,
    /// Whether a skin gives the node's rest pose.
    pub is_bound: Vec<bool>,
    /// Whether the node, or one below it, moves any vertex. In a skinned model only skin counts.
    pub carries: Vec<bool>,
}

/// A node of one rig, and the node of another that stands for the same bone.
#[derive(Clone, Copy)]
pub struct Pair {
    pub source: usize,
    pub target: usize,
}

impl<'a> Skeleton<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        let nodes = &scene.nodes;
        let saved = world_matrices(nodes, &scene.node_order, &vec![None; nodes.len()]);
        let mut is_joint = vec![false; nodes.len()];
        let mut bound = vec![None; nodes.len()];
        for (index, skin) in scene.skins.iter().enumerate() {
            skin.iter().for_each(|joint| is_joint[joint.node] = true);
            let Some(space) = bind_space(scene, &saved, index) else {
                continue;
            };
            for joint in skin {
                let rest = space * joint.inverse_bind.as_daffine3().inverse();
                if rest.is_finite() {
                    bound[joint.node].get_or_insert(rest);
                }
            }
        }
        let mut rest = saved.clone();
        for &node in &scene.node_order {
            let parent = nodes[node].parent.map(|parent| rest[parent]);
            let follows = parent.unwrap_or_default() * local_matrix(&nodes[node], None);
            rest[node] = bound[node].unwrap_or(follows);
        }
        Self {
            scene,
            saved,
            rest,
            is_joint,
            is_bound: bound.iter().map(Option::is_some).collect(),
            carries: carriers(scene),
        }
    }

    /// The nodes above `node`, the nearest first.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        let nodes = &self.scene.nodes;
        std::iter::successors(nodes[node].parent, |&above| nodes[above].parent)
    }

    /// The named nodes, in the order in which they have a claim to their names: the model's own
    /// before its gear's, then joints, then empty nodes, and meshes last.
    fn claimants(&self) -> Vec<usize> {
        let nodes = &self.scene.nodes;
        let mut named = self.scene.node_order.clone();
        named.retain(|&node| !nodes[node].name.is_empty());
        named.sort_by_key(|&node| {
            let is_mesh = nodes[node].mesh.is_some();
            (nodes[node].is_attached, !self.is_joint[node], is_mesh)
        });
        named
    }

    /// The node that a user means by `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        // A skinned mesh may have a bone's name, but its node does not move with that bone.
        let (meshes, others): (Vec<_>, Vec<_>) =
            (self.claimants().into_iter()).partition(|&node| self.scene.nodes[node].skin.is_some());
        let among = |nodes: Vec<usize>| {
            SPELLINGS.iter().find_map(|spell| {
                let wanted = spell(name);
                let has_name = |&node: &usize| spell(&self.scene.nodes[node].name) == wanted;
                nodes.iter().copied().find(has_name)
            })
        };
        among(others).or_else(|| among(meshes))
    }

    /// Pairs this rig's bones with their namesakes in `source`, parents first. A skinned mesh is no bone, since its
    /// node moves nothing.
    pub fn pair_with(&self, source: &Skeleton) -> Vec<Pair> {
        let bones = |rig: &Skeleton| {
            let mut bones = rig.claimants();
            bones.retain(|&node| rig.is_joint[node] || rig.scene.nodes[node].skin.is_none());
            bones
        };
        let mut partners = vec![None; self.scene.nodes.len()];
        let mut is_taken = vec![false; source.scene.nodes.len()];
        // Joints choose first, so that a mesh's exact name does not take a joint's partner.
        let (joints, others): (Vec<_>, Vec<_>) = (bones(self).into_iter())
            .partition(|&node| self.is_joint[node] && !self.scene.nodes[node].is_attached);
        for (choosers, spell) in [joints, others]
            .iter()
            .flat_map(|choosers| SPELLINGS.map(|spell| (choosers, spell)))
        {
            let mut free: HashMap<String, Vec<usize>> = HashMap::new();
            for node in bones(source).into_iter().filter(|&node| !is_taken[node]) {
                let name = spell(&source.scene.nodes[node].name);
                free.entry(name).or_default().push(node);
            }
            for &node in choosers {
                let namesakes = free.get_mut(&spell(&self.scene.nodes[node].name));
                let Some(namesakes) = namesakes.filter(|all| !all.is_empty()) else {
                    continue;
                };
                if partners[node].is_some() {
                    continue;
                }
                // Two bones of one name, such as a thumb on each hand, are told apart by their parents.
                let parent = self.scene.nodes[node].parent.and_then(|up| partners[up]);
                let has_parent = |&other: &usize| source.scene.nodes[other].parent == parent;
                let place = parent.and_then(|_| namesakes.iter().position(has_parent));
                let partner = namesakes.remove(place.unwrap_or(0));
                (partners[node], is_taken[partner]) = (Some(partner), true);
            }
        }
        let pair = |&target: &usize| partners[target].map(|source| Pair { source, target });
        self.scene.node_order.iter().filter_map(pair).collect()
    }
}

/// The forms in which names are compared, the strictest first.
const SPELLINGS: [fn(&str) -> String; 2] = [str::to_owned, bare_name];

/// A bone's name without what exporters add or change: `mixamorig1:Left_Hand` and `LeftHand` are both `lefthand`.
fn bare_name(name: &str) -> String {
    let own = name
        .rsplit([':', '|'])
        .next()
        .unwrap_or(name)
        .to_lowercase();
    let own = match own.strip_prefix("mixamorig") {
        Some(rest) => rest.trim_start_matches(|letter: char| letter.is_ascii_digit()),
        None => &own,
    };
    let bare: String = own.chars().filter(|it| it.is_alphanumeric()).collect();
    if bare.is_empty() { name.into() } else { bare }
}

/// Every node in the world. `moved` has the transforms that a clip gives in place of the nodes' own.
pub fn world_matrices(
    nodes: &[Node],
    order: &[usize],
    moved: &[Option<Transform>],
) -> Vec<DAffine3> {
    let mut world = vec![DAffine3::IDENTITY; nodes.len()];
    for &node in order {
        let parent = nodes[node].parent.map(|parent| world[parent]);
        world[node] = parent.unwrap_or_default() * local_matrix(&nodes[node], moved[node]);
    }
    world
}

fn local_matrix(node: &Node, moved: Option<Transform>) -> DAffine3 {
    if let (None, Some(matrix)) = (moved, node.matrix)
        && matrix.matrix3.determinant() != 0.0
    {
        return matrix.as_daffine3();
    }
    let mut transform = moved.unwrap_or(node.transform);
    let (scale, least) = (transform.scale, Vec3::splat(LEAST_SCALE));
    transform.scale = Vec3::select(scale.abs().cmplt(least), least, scale);
    transform.matrix().as_daffine3()
}

/// How many times larger a matrix makes things, on average over its axes.
pub fn size_of_matrix(matrix: &DMat3) -> f64 {
    matrix.determinant().abs().cbrt()
}

pub fn rotation_of(matrix: DMat3) -> DQuat {
    let (_, rotation, _) = DAffine3::from_mat3(matrix).to_scale_rotation_translation();
    rotation.normalize()
}

/// From the space of a skin's inverse bind matrices to the world, unless those say nothing.
///
/// glTF does not record that space. Exporters use the world, the mesh's node or the armature's, so this is whichever
/// of those puts the top joint nearest to where the file has it.
fn bind_space(scene: &Scene, saved: &[DAffine3], index: usize) -> Option<DAffine3> {
    let skin = &scene.skins[index];
    let is_like_first = |joint: &Joint| joint.inverse_bind == skin[0].inverse_bind;
    if skin.len() > 1 && skin.iter().all(is_like_first) {
        return None;
    }
    let mut order = scene.node_order.iter();
    let top = order.find_map(|&node| skin.iter().find(|joint| joint.node == node))?;
    let implied = saved[top.node] * top.inverse_bind.as_daffine3();
    let meshes = (0..scene.nodes.len()).filter(|&node| scene.nodes[node].skin == Some(index));
    let candidates = meshes.chain(scene.nodes[top.node].parent);
    let candidates = std::iter::once(DAffine3::IDENTITY).chain(candidates.map(|node| saved[node]));
    let size = size_of_matrix(&implied.matrix3);
    let distance = |space: &DAffine3| {
        let turn = rotation_of(space.matrix3).angle_between(rotation_of(implied.matrix3));
        let shift = space.translation.distance(implied.translation);
        turn + shift / (shift + size)
    };
    let nearest = candidates
        .filter(|space| (size_of_matrix(&space.matrix3) / size - 1.0).abs() < 0.01)
        .min_by(|one, other| distance(one).total_cmp(&distance(other)));
    Some(nearest.unwrap_or(implied))
}

fn carriers(scene: &Scene) -> Vec<bool> {
    let mut carries = vec![false; scene.nodes.len()];
    for node in scene.nodes.iter().filter(|node| node.shown) {
        let Some((mesh, skin)) = node.mesh.zip(node.skin) else {
            continue;
        };
        let sets = scene.meshes[mesh].iter().flat_map(|part| &part.influences);
        for &(joint, weight) in sets.flatten().flatten() {
            carries[scene.skins[skin][usize::from(joint)].node] |= weight > 0.0;
        }
    }
    if !carries.contains(&true) {
        carries = scene.nodes.iter().map(|node| node.mesh.is_some()).collect();
    }
    for &node in scene.node_order.iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            carries[parent] |= carries[node];
        }
    }
    carries
}
