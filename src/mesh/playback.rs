//! Which moments of a clip become frames: whether it loops, and how it is kept in place.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::motion::{Pose, animated_materials};
use super::pose::{Bounds, VisibleParts};
use crate::scene::{Clip, Material, MaterialProperty, Property, Scene};

const GROUND: Vec3 = Vec3::new(1.0, 0.0, 1.0);
/// A clip is sampled at this many intervals to measure how far it moves.
const PROBES: u32 = 8;
/// Movement below this fraction of the model's size counts as sway, not as travel.
const LEAST_TRAVEL: f32 = 0.02;
/// Moving out and back by more than this fraction of the model's size counts as travel, not as a lunge.
const LEAST_ROUND_TRIP: f32 = 1.0;
/// A node such as the hips counts as the root only if every vertex moves by at least this fraction of its travel. That
/// rules out a fall, in which the feet stay behind.
const CARRIED: f32 = 0.25;

/// One moment of a model: in a clip or, with none, at rest.
#[derive(Clone, Default)]
pub struct ClipTime {
    clip: Option<Arc<Clip>>,
    time: f32,
    /// The translation that cancels the clip's root motion.
    shift: Vec3,
}

impl ClipTime {
    pub fn pose(&self, scene: &Scene) -> Pose {
        self.clip.as_ref().map_or_else(
            || Pose::rest(scene),
            |clip| Pose::of_clip(scene, clip, self.time, self.shift),
        )
    }

    pub fn materials(&self, scene: &Scene) -> BTreeMap<usize, Material> {
        self.clip
            .as_ref()
            .map(|clip| animated_materials(scene, clip, self.time))
            .unwrap_or_default()
    }
}

enum Ending {
    Elsewhere,
    AtStart,
    OneKeyShort,
}

/// The node that carries the whole model over the ground.
struct Root {
    node: usize,
    /// Where it stands at rest.
    home: Vec3,
    /// The direction of travel. Only motion along it is cancelled, so sideways sway stays. `None` if the path is not straight.
    heading: Option<Vec3>,
}

pub struct Playback<'a> {
    scene: &'a Scene,
    visible: &'a VisibleParts,
    pub clip: Arc<Clip>,
    span: [f32; 2],
    root: Option<Root>,
    pub looping: bool,
}

impl<'a> Playback<'a> {
    pub fn new(
        scene: &'a Scene,
        visible: &'a VisibleParts,
        index: usize,
        keep_travel: bool,
    ) -> Self {
        let clip = Arc::new(scene.clips[index].clone());
        let mut playback = Self {
            scene,
            visible,
            span: clip.span(),
            clip,
            root: None,
            looping: false,
        };
        if !keep_travel {
            playback.root = playback.find_root();
        }
        match playback.ending() {
            Ending::Elsewhere => {}
            Ending::AtStart => playback.looping = true,
            Ending::OneKeyShort => playback.close_loop(),
        }
        playback
    }

    pub fn seconds(&self) -> f32 {
        self.span[1] - self.span[0]
    }

    /// How many frames play it at about `fps`.
    pub fn frames_at(&self, fps: f32) -> u32 {
        let steps = (self.seconds() * fps).round().max(1.0) as u32;
        steps.saturating_add(u32::from(!self.looping))
    }

    /// The number of time steps between `frames` frames. A loop has one more, from its last frame back to its first.
    pub fn steps(&self, frames: u32) -> u32 {
        (frames - u32::from(!self.looping)).max(1)
    }

    /// The pose `share` of the way through.
    pub fn moment(&self, share: f32) -> ClipTime {
        let time = self.span[0] * (1.0 - share) + self.span[1] * share;
        let shift = self.root.as_ref().map_or(Vec3::ZERO, |root| {
            let pose = Pose::of_clip(self.scene, &self.clip, time, Vec3::ZERO);
            let back = (root.home - place(&pose, root.node)) * GROUND;
            root.heading
                .map_or(back, |heading| back.project_onto_normalized(heading))
        });
        ClipTime {
            clip: Some(self.clip.clone()),
            time,
            shift,
        }
    }

    fn points(&self, share: f32) -> Vec<Vec3> {
        self.visible
            .points(self.scene, &self.moment(share).pose(self.scene))
    }

    fn find_root(&self) -> Option<Root> {
        let moments = (0..=PROBES).map(|probe| self.moment(probe as f32 / PROBES as f32));
        let poses: Vec<Pose> = moments.map(|moment| moment.pose(self.scene)).collect();
        let start = self.visible.points(self.scene, &poses[0]);
        let size = Bounds::of(start.iter().copied()).size().max_element();
        let posed = vec![OnceCell::new(); poses.len()];
        let carries = |probe: usize, travel: Vec3| {
            let points =
                posed[probe].get_or_init(|| self.visible.points(self.scene, &poses[probe]));
            let least = CARRIED * travel.length_squared();
            (points.iter().zip(&start)).all(|(now, then)| (now - then).dot(travel) >= least)
        };
        let mut slides = vec![false; self.scene.nodes.len()];
        for node in self.clip.sliding_nodes() {
            slides[node] = true;
        }
        let path_of = |node: usize| -> Vec<Vec3> {
            let travel = |pose| (place(pose, node) - place(&poses[0], node)) * GROUND;
            poses.iter().map(travel).collect()
        };
        let carriers = self.visible.carriers(self.scene);
        let mut candidates = self.scene.node_order.iter().filter(|&&node| slides[node]);
        candidates.find_map(|&node| {
            let path = path_of(node);
            let last = PROBES as usize;
            let travels = path[last].length() > LEAST_TRAVEL * size
                && (carriers[node] || carries(last, path[last]));
            let heading = travels.then(|| path[last].normalize());
            let wanders = path.iter().enumerate().any(|(probe, &travel)| {
                let aside = heading.map_or(travel, |line| travel.reject_from_normalized(line));
                aside.length() > LEAST_ROUND_TRIP * size && carries(probe, travel)
            });
            (travels || wanders).then(|| Root {
                node,
                home: place(&Pose::rest(self.scene), node),
                heading: heading.filter(|_| !wanders),
            })
        })
    }

    /// The time between two keys of the clip's densest channel, as a fraction of the clip's length.
    fn key_step(&self) -> f32 {
        let keys = self.clip.channels.iter().map(|channel| channel.times.len());
        1.0 / (keys.max().unwrap_or(0).max(2) - 1) as f32
    }

    /// Guesses whether the clip loops, which glTF does not record. It does if its last pose equals its first, or is one
    /// ordinary step short of it: exporters often drop the last key of a cycle.
    fn ending(&self) -> Ending {
        let (first, last) = (self.points(0.0), self.points(1.0));
        let gap = distance(&first, &last);
        if gap <= 1e-4 * Bounds::of(first.iter().copied()).size().max_element() {
            return if self.looks_end_as_they_start() {
                Ending::AtStart
            } else {
                Ending::Elsewhere
            };
        }
        let probes = (1..PROBES).map(|probe| self.points(probe as f32 / PROBES as f32));
        let reach = probes
            .map(|points| distance(&first, &points))
            .fold(0.0, f32::max);
        let before_last = self.points(1.0 - self.key_step());
        let strides = [
            distance(&first, &self.points(self.key_step())),
            distance(&last, &before_last),
        ];
        let (shorter, longer) = (strides[0].min(strides[1]), strides[0].max(strides[1]));
        // A cycle of few poses has a large gap at its end. It is recognised by its last step heading towards the first pose.
        let next: Vec<Vec3> = last
            .iter()
            .zip(&before_last)
            .map(|(last, before)| 2.0 * last - before)
            .collect();
        let heads_for_start =
            distance(&next, &first) <= 1.05 * gap && gap <= (1.2 * longer).min(0.6 * reach);
        if !(gap <= 0.02 * reach || gap <= (1.5 * longer).min(0.3 * reach) || heads_for_start) {
            Ending::Elsewhere
        } else if shorter > 0.0 && gap >= 0.5 * shorter {
            Ending::OneKeyShort
        } else {
            Ending::AtStart
        }
    }

    /// Whether visibility and material factors end as they start, which tells a looping pulse from a one-off fade. Texture
    /// transforms are ignored, because a scrolling texture wraps round.
    fn looks_end_as_they_start(&self) -> bool {
        self.clip.channels.iter().all(|channel| {
            let is_look = matches!(
                channel.property,
                Property::Visible | Property::Material(MaterialProperty::Factor(_))
            );
            !is_look || channel.value(0) == channel.value(channel.times.len() - 1)
        })
    }

    /// Adds the key that the exporter dropped.
    fn close_loop(&mut self) {
        let (end, new_end) = (
            self.span[1],
            self.span[1] + self.seconds() * self.key_step(),
        );
        for channel in &mut Arc::make_mut(&mut self.clip).channels {
            if channel.times.last() == Some(&end) {
                let first_key = &channel.values[..channel.values.len() / channel.times.len()];
                channel.values = [&channel.values, first_key].concat().into();
                channel.times = [&channel.times[..], &[new_end]].concat().into();
            }
        }
        (self.span[1], self.looping) = (new_end, true);
    }
}

fn place(pose: &Pose, node: usize) -> Vec3 {
    pose.world[node].translation.into()
}

/// The farthest that any vertex moves between two poses.
fn distance(from: &[Vec3], to: &[Vec3]) -> f32 {
    let squares = from
        .iter()
        .zip(to)
        .map(|(from, to)| from.distance_squared(*to));
    squares.fold(0.0, f32::max).sqrt()
}
