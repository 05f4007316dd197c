//! Where a clip puts each node at a given time.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::scene::{Channel, Clip, Interpolation, Material, Property, Scene, Transform};

/// Every node's place in the world and its morph weights.
pub struct Pose {
    pub world: Vec<Affine3A>,
    pub weights: Vec<Vec<f32>>,
    /// The nodes that a clip has hidden, or has yet to show.
    pub hidden: Vec<bool>,
}

impl Pose {
    pub fn rest(scene: &Scene) -> Self {
        Self::new(scene, None, 0.0, Vec3::ZERO)
    }

    /// The whole model is moved by `shift`.
    pub fn of_clip(scene: &Scene, clip: &Clip, time: f32, shift: Vec3) -> Self {
        Self::new(scene, Some(clip), time, shift)
    }

    fn new(scene: &Scene, clip: Option<&Clip>, time: f32, shift: Vec3) -> Self {
        let nodes = &scene.nodes;
        let retarget = clip.and_then(|clip| clip.retarget.as_deref());
        let keyed_nodes = retarget.map_or(nodes, |retarget| &retarget.nodes);
        let mut moved: Vec<Option<Transform>> = vec![None; keyed_nodes.len()];
        let mut weights: Vec<_> = nodes.iter().map(|node| node.weights.clone()).collect();
        let mut hidden: Vec<_> = nodes
            .iter()
            .map(|node| node.is_toggled && !node.visible)
            .collect();
        for channel in clip.into_iter().flat_map(|clip| &clip.channels) {
            let (value, node) = (sample(channel, time), channel.target);
            match channel.property {
                Property::Weights => weights[node] = value,
                Property::Weight(index) => weights[node][index] = value[0],
                Property::Visible => hidden[node] = value[0] == 0.0,
                Property::Material(_) => {}
                property => {
                    let transform = moved[node].get_or_insert(keyed_nodes[node].transform);
                    match property {
                        Property::Translation => transform.translation = Vec3::from_slice(&value),
                        Property::Rotation => transform.rotation = rotation(&value),
                        _ => transform.scale = Vec3::from_slice(&value),
                    }
                }
            }
        }
        let mut locals = vec![None; nodes.len()];
        match retarget {
            Some(retarget) => {
                (retarget.pose(&moved)).for_each(|(node, local)| locals[node] = Some(local))
            }
            None => locals = Vec::from_iter(moved.iter().map(|it| it.map(|it| it.matrix()))),
        }
        let mut world = vec![Affine3A::from_translation(shift); nodes.len()];
        for &index in &scene.node_order {
            let node = &nodes[index];
            let local = locals[index].or(node.matrix);
            let local = local.unwrap_or_else(|| node.transform.matrix());
            world[index] = world[node.parent.unwrap_or(index)] * local;
            hidden[index] |= hidden[node.parent.unwrap_or(index)];
        }
        Self {
            world,
            weights,
            hidden,
        }
    }
}

/// The materials that a clip animates, as they are at `time`, by their index.
pub fn animated_materials(scene: &Scene, clip: &Clip, time: f32) -> BTreeMap<usize, Material> {
    let mut materials = BTreeMap::new();
    for channel in &clip.channels {
        if let Property::Material(property) = channel.property {
            let material = materials
                .entry(channel.target)
                .or_insert_with(|| scene.materials[channel.target].clone());
            material
                .numbers_mut(property)
                .copy_from_slice(&sample(channel, time));
        }
    }
    materials
}

fn rotation(value: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(value).normalize_or(Vec4::W))
}

/// A channel's value, which holds still before its first key and after its last.
fn sample(channel: &Channel, time: f32) -> Vec<f32> {
    let times = &channel.times;
    let cubic = channel.interpolation == Interpolation::CubicSpline;
    let (entry, value) = (|index| channel.entry(index), |key| channel.value(key));
    let width = value(0).len();
    // A time meant to fall on a key may be a rounding error short of it, and step interpolation would then use the previous key.
    let reached = time + time.abs() * 1e-6;
    let next = times.partition_point(|&key| key <= reached);
    let key = next.saturating_sub(1);
    if next == 0 || next == times.len() || channel.interpolation == Interpolation::Step {
        return value(key).to_vec();
    }
    let span = times[next] - times[key];
    let share = ((time - times[key]) / span).max(0.0);
    let (from, to) = (value(key), value(next));
    if cubic {
        let (leaving, arriving) = (entry(3 * key + 2), entry(3 * next));
        let (square, cube) = (share * share, share * share * share);
        let hermite = |at: usize| {
            (2.0 * cube - 3.0 * square + 1.0) * from[at]
                + (cube - 2.0 * square + share) * span * leaving[at]
                + (3.0 * square - 2.0 * cube) * to[at]
                + (cube - square) * span * arriving[at]
        };
        (0..width).map(hermite).collect()
    } else if channel.property == Property::Rotation {
        rotation(from)
            .slerp(rotation(to), share)
            .to_array()
            .to_vec()
    } else {
        let pairs = from.iter().zip(to);
        pairs.map(|(from, to)| from + (to - from) * share).collect()
    }
}
