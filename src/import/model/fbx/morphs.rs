//! Blend shapes into morph targets. A channel with in-between shapes gives a target for each.

use serde_json::{Value, json};

use super::builder::{Builder, vector};
use crate::diagnostic::Result;

pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    let deformers = (&mesh.blend_deformers).into_iter();
    deformers.flat_map(|deformer| &deformer.channels)
}

pub fn shapes(mesh: &ufbx::Mesh) -> Vec<&ufbx::BlendShape> {
    let keys = channels(mesh).flat_map(|channel| &channel.keyframes);
    keys.map(|key| &*key.shape).collect()
}

/// The weight of each of [`shapes`], given that of each channel.
pub fn weights(mesh: &ufbx::Mesh, weight_of: impl Fn(&ufbx::BlendChannel) -> f64) -> Vec<f32> {
    let of_channel = |channel: &ufbx::BlendChannel| {
        let stops = Vec::from_iter(channel.keyframes.iter().map(|key| key.target_weight));
        shares(&stops, weight_of(channel))
    };
    channels(mesh).flat_map(of_channel).collect()
}

/// How much of each shape shows at `weight`. Each is whole at its stop, and the plain mesh has its stop at 0.
fn shares(stops: &[f64], weight: f64) -> Vec<f32> {
    let mut shares = vec![0.0; stops.len()];
    let mut line = Vec::from_iter(stops.iter().copied().zip((0..).map(Some)));
    line.push((0.0, None));
    line.sort_by(|one, other| one.0.total_cmp(&other.0));
    line.dedup_by_key(|(stop, _)| *stop);
    if line.len() > 1 {
        let above = line.partition_point(|&(stop, _)| stop < weight);
        let above = above.clamp(1, line.len() - 1);
        let [(from, low), (to, high)] = [line[above - 1], line[above]];
        let along = ((weight - from) / (to - from)) as f32;
        for (shape, share) in [(low, 1.0 - along), (high, along)] {
            if let Some(shape) = shape {
                shares[shape] = share;
            }
        }
    }
    shares
}

/// The offsets of a shape for these of its mesh's vertices.
pub fn target(shape: &ufbx::BlendShape, vertices: &[u32], builder: &mut Builder) -> Result<Value> {
    builder.spend(vertices.len(), 3)?;
    let place = |&vertex: &u32| ufbx::get_blend_shape_offset_index(shape, vertex as usize) as usize;
    let places = Vec::from_iter(vertices.iter().map(place));
    let gather = |offsets: &[ufbx::Vec3]| {
        let offset = |&at: &usize| {
            let weight = shape.offset_weights.get(at).map_or(1.0, |&it| it as f32);
            (offsets.get(at)).map_or([0.0; 3], |&offset| vector(offset).map(|it| it * weight))
        };
        Vec::from_iter(places.iter().flat_map(offset))
    };
    let positions = builder.bounded_accessor(&gather(&shape.position_offsets), 3);
    let mut target = json!({ "POSITION": positions });
    if (shape.normal_offsets.iter()).any(|&offset| vector(offset) != [0.0; 3]) {
        builder.spend(vertices.len(), 3)?;
        target["NORMAL"] = builder.accessor(&gather(&shape.normal_offsets), 3).into();
    }
    Ok(target)
}

#[cfg(test)]
mod tests {
    use super::shares;

    #[test]
    fn a_weight_is_shared_between_the_two_shapes_around_it() {
        assert_eq!(shares(&[1.0], 0.25), [0.25]);
        assert_eq!(shares(&[1.0], -0.5), [-0.5]);
        assert_eq!(shares(&[0.5, 1.0], 0.25), [0.5, 0.0]);
        assert_eq!(shares(&[0.5, 1.0], 0.875), [0.25, 0.75]);
        assert_eq!(shares(&[0.5, 1.0], 1.5), [-1.0, 2.0]);
        assert_eq!(shares(&[-1.0, 1.0], -0.25), [0.25, 0.0]);
        assert_eq!(shares(&[0.0], 1.0), [0.0]);
    }
}
