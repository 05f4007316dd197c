//! Where a clip puts each node at a given time.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::scene::{Channel, Clip, Interpolation, Property, Scene};

/// Every node's place in the world and its morph weights.
pub struct Stance {
    pub world: Vec<Affine3A>,
    pub weights: Vec<Vec<f32>>,
}

impl Stance {
    pub fn rest(scene: &Scene) -> Self {
        Self::new(scene, &[], 0.0, Vec3::ZERO)
    }

    /// The whole model is moved by `shift`.
    pub fn of_clip(scene: &Scene, clip: &Clip, time: f32, shift: Vec3) -> Self {
        Self::new(scene, &clip.channels, time, shift)
    }

    fn new(scene: &Scene, channels: &[Channel], time: f32, shift: Vec3) -> Self {
        let nodes = &scene.nodes;
        let mut moved = vec![None; nodes.len()];
        let mut weights: Vec<_> = nodes.iter().map(|node| node.weights.clone()).collect();
        for channel in channels {
            let (value, node) = (sample(channel, time), channel.node);
            if channel.property == Property::Weights {
                weights[node] = value;
                continue;
            }
            let transform = moved[node].get_or_insert(nodes[node].transform);
            match channel.property {
                Property::Translation => transform.translation = Vec3::from_slice(&value),
                Property::Scale => transform.scale = Vec3::from_slice(&value),
                _ => transform.rotation = rotation(&value),
            }
        }
        let mut world = vec![Affine3A::from_translation(shift); nodes.len()];
        for &index in &scene.node_order {
            let node = &nodes[index];
            let local = match moved[index] {
                Some(transform) => transform.matrix(),
                None => node.matrix.unwrap_or_else(|| node.transform.matrix()),
            };
            world[index] = world[node.parent.unwrap_or(index)] * local;
        }
        Self { world, weights }
    }
}

fn rotation(value: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(value).normalize_or(Vec4::W))
}

/// A channel's value, which holds still before its first key and after its last.
fn sample(channel: &Channel, time: f32) -> Vec<f32> {
    let times = &channel.times;
    let cubic = channel.interpolation == Interpolation::CubicSpline;
    let per_key = if cubic { 3 } else { 1 };
    let width = channel.values.len() / times.len() / per_key;
    let entry = |index: usize| &channel.values[index * width..][..width];
    let value = |key: usize| entry(key * per_key + per_key / 2);

    // A time meant to fall on a key may be a rounding error short of it, which a step would show.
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
