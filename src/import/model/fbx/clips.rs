//! Takes into animations with plain names.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::builder::{Builder, quaternion, vector};
use super::{VISIBILITY, allocator, failure, may_hide, morphs};
use crate::diagnostic::Result;
use crate::scene::document::{ANIMATION_POINTER, POSE};
use crate::scene::{file_stem, is_unnamed_clip};

/// What exporters put after a take's name.
const LAYER_NAMES: [&str; 4] = ["Layer0", "BaseLayer", "Base Layer", "AnimLayer"];
/// The keys that a channel with in-between shapes gets for each of its own, as its weights are not linear.
const IN_BETWEEN_KEYS: u32 = 8;

struct Take<'a> {
    name: &'a str,
    tracks: Vec<Track>,
}

/// One property of one node. A track that does not move has one key.
struct Track {
    node: u32,
    property: &'static str,
    times: Vec<f32>,
    values: Vec<f32>,
}

impl Take<'_> {
    fn moving_tracks(&self) -> usize {
        let moves = |track: &&Track| track.times.len() > 1;
        self.tracks.iter().filter(moves).count()
    }
}

pub fn add_all(
    path: &str,
    bytes: &[u8],
    scene: &ufbx::Scene,
    keeps_poses: bool,
    builder: &mut Builder,
) -> Result<()> {
    let mut takes = Vec::new();
    for stack in &scene.anim_stacks {
        // ufbx looks at every node for each take.
        builder.spend(scene.nodes.len(), 1)?;
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(bytes),
            result_allocator: allocator(bytes),
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options);
        let baked = baked.map_err(|error| failure(&error, bytes))?;
        let take = Take {
            name: &stack.element.name,
            tracks: Sampler::new(&baked, builder).tracks(scene, stack, &baked)?,
        };
        if take.moving_tracks() > 0 || (keeps_poses && !take.tracks.is_empty()) {
            takes.push(take);
        }
    }
    for (take, name) in takes.iter().zip(names(path, &takes)) {
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for track in &take.tracks {
            let (target, sampler) = write(track, builder);
            channels.push(json!({ "sampler": samplers.len(), "target": target }));
            samplers.push(sampler);
        }
        let mut json = json!({ "name": name, "channels": channels, "samplers": samplers });
        if take.moving_tracks() == 0 {
            json[POSE] = true.into();
        }
        builder.push("animations", json);
    }
    Ok(())
}

/// `Armature|Run` is `Run`, and `mixamo.com` takes the file's name. Of takes that would then clash, the one that
/// moves most gets the plain name, and the others keep their own.
fn names(path: &str, takes: &[Take]) -> Vec<String> {
    let mut order = Vec::from_iter(0..takes.len());
    order.sort_by_cached_key(|&index| std::cmp::Reverse(takes[index].moving_tracks()));
    let mut names = Vec::from_iter(takes.iter().map(|take| take.name.to_owned()));
    let mut taken = HashSet::new();
    for index in order {
        let mut parts = takes[index].name.rsplit('|').map(str::trim);
        let plain = parts.find(|part| !part.is_empty() && !LAYER_NAMES.contains(part));
        let plain = (plain.filter(|name| !is_unnamed_clip(name))).unwrap_or(file_stem(path));
        if taken.insert(plain) {
            names[index] = plain.into();
        }
    }
    names
}

/// A channel's target and its sampler.
fn write(track: &Track, builder: &mut Builder) -> (Value, Value) {
    let input = builder.bounded_accessor(&track.times, 1);
    if track.property == "visible" {
        builder.uses(VISIBILITY);
        builder.uses(ANIMATION_POINTER);
        let node = &mut builder.document.json["nodes"][track.node as usize];
        let own = &mut node["extensions"][VISIBILITY]["visible"];
        *own = (*own != false).into();
        let shown = Vec::from_iter(track.values.iter().map(|&value| u8::from(value > 0.0)));
        let pointer = format!("/nodes/{}/extensions/{VISIBILITY}/visible", track.node);
        return (
            json!({ "path": "pointer", "extensions": { ANIMATION_POINTER: { "pointer": pointer } } }),
            json!({ "input": input, "output": builder.accessor(&shown, 1), "interpolation": "STEP" }),
        );
    }
    let width = match track.property {
        "weights" => 1,
        _ => track.values.len() / track.times.len(),
    };
    (
        json!({ "node": track.node, "path": track.property }),
        json!({ "input": input, "output": builder.accessor(&track.values, width) }),
    )
}

/// Cuts baked keys to the part of a take that plays, which then starts at time 0.
struct Sampler<'a> {
    start: f64,
    end: f64,
    builder: &'a Builder<'a>,
}

impl<'a> Sampler<'a> {
    fn new(baked: &ufbx::BakedAnim, builder: &'a Builder) -> Self {
        let (mut start, mut end) = (baked.key_time_min, baked.key_time_max);
        // Several takes may be stretches of the same curves.
        if baked.playback_duration > 0.0 {
            start = start.max(baked.playback_time_begin);
            end = end.min(baked.playback_time_end);
        }
        Self {
            start,
            end,
            builder,
        }
    }

    fn tracks(
        &self,
        scene: &ufbx::Scene,
        stack: &ufbx::AnimStack,
        baked: &ufbx::BakedAnim,
    ) -> Result<Vec<Track>> {
        let mut tracks = Vec::new();
        for node in &baked.nodes {
            for (property, keys) in [
                ("translation", &node.translation_keys),
                ("scale", &node.scale_keys),
            ] {
                let at = |time| vector(ufbx::evaluate_baked_vec3(keys, time)).into();
                tracks.extend(self.track(node.typed_id, property, times(keys), at)?);
            }
            let keys = &node.rotation_keys;
            let at = |time| quaternion(ufbx::evaluate_baked_quat(keys, time)).into();
            let times = keys.iter().map(|key| key.time).collect();
            tracks.extend(self.track(node.typed_id, "rotation", times, at)?);
        }

        let mut curves = HashMap::new();
        for element in &baked.elements {
            let keyed = element.props.iter().filter(|prop| !prop.keys.is_empty());
            curves.extend(keyed.map(|prop| ((element.element_id, &*prop.name), &*prop.keys)));
        }
        let curve =
            |element: &ufbx::Element, name| curves.get(&(element.element_id, name)).copied();
        for node in (&scene.nodes).into_iter().filter(|_| !curves.is_empty()) {
            let index = node.element.typed_id;
            // Maya keys it on each layer, and those keys are no sum or replacement of the base layer's.
            let base = stack.layers.first().filter(|_| may_hide(node));
            let own =
                base.and_then(|layer| ufbx::find_anim_prop(layer, &node.element, "Visibility"));
            let own = own.filter(|own| own.anim_value.curves[0].is_some());
            if let Some((keys, own)) = curve(&node.element, "Visibility").zip(own) {
                let is_shown = |time| ufbx::evaluate_anim_value_real(&own.anim_value, time) > 0.0;
                let at = |time| vec![f32::from(is_shown(time))];
                let track = self.track(index, "visible", times(keys), at)?;
                let at_rest = [f32::from(node.visible)];
                tracks.extend(track.filter(|track| track.values != at_rest));
            }
            if let Some(mesh) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) {
                let percents =
                    |channel: &ufbx::BlendChannel| curve(&channel.element, "DeformPercent");
                tracks.extend(self.morph_track(index, mesh, percents)?);
            }
        }
        Ok(tracks)
    }

    fn morph_track<'k>(
        &self,
        node: u32,
        mesh: &ufbx::Mesh,
        percents: impl Fn(&ufbx::BlendChannel) -> Option<&'k [ufbx::BakedVec3]>,
    ) -> Result<Option<Track>> {
        let mut all_times = Vec::new();
        for channel in morphs::channels(mesh).filter(|channel| !channel.keyframes.is_empty()) {
            let own = percents(channel).map(times).unwrap_or_default();
            for pair in own.windows(2).filter(|_| channel.keyframes.len() > 1) {
                let step = (pair[1] - pair[0]) / f64::from(IN_BETWEEN_KEYS);
                all_times.extend((1..IN_BETWEEN_KEYS).map(|key| pair[0] + step * f64::from(key)));
            }
            all_times.extend(own);
        }
        all_times.sort_by(f64::total_cmp);
        self.track(node, "weights", all_times, |time| {
            morphs::weights(mesh, |channel| match percents(channel) {
                Some(keys) => ufbx::evaluate_baked_vec3(keys, time).x / 100.0,
                None => channel.weight,
            })
        })
    }

    /// `None` if there are no keys.
    fn track(
        &self,
        node: u32,
        property: &'static str,
        mut keys: Vec<f64>,
        value_at: impl Fn(f64) -> Vec<f32>,
    ) -> Result<Option<Track>> {
        if keys.is_empty() {
            return Ok(None);
        }
        let since_start = |time: f64| (time - self.start) as f32;
        keys.retain(|&time| self.start < time && time < self.end);
        keys.insert(0, self.start);
        keys.push(self.end.max(self.start));
        keys.dedup_by_key(|time| since_start(*time));
        let first = value_at(self.start);
        self.builder.spend(keys.len(), first.len() + 1)?;
        let mut values = Vec::from_iter(keys.iter().flat_map(|&time| value_at(time)));
        let slack = 1e-5 * first.iter().fold(1.0_f32, |size, it| size.max(it.abs()));
        let is_first = |(value, first): (&f32, &f32)| (value - first).abs() <= slack;
        if values.iter().zip(first.iter().cycle()).all(is_first) {
            keys.truncate(1);
            values = first;
        }
        Ok(Some(Track {
            node,
            property,
            times: keys.into_iter().map(since_start).collect(),
            values,
        }))
    }
}

fn times(keys: &[ufbx::BakedVec3]) -> Vec<f64> {
    keys.iter().map(|key| key.time).collect()
}
