//! Which moments of a clip become frames: whether it loops, and how it is kept in place.

use std::cell::OnceCell;

use glam::Vec3;

use super::motion::Stance;
use super::pose::{Bounds, Figure};
use crate::scene::{Clip, Property, Scene};

const GROUND: Vec3 = Vec3::new(1.0, 0.0, 1.0);
/// How many times a clip is looked at to judge how far it moves.
const PROBES: u32 = 8;
/// Travel below this share of the model's size is sway.
const LEAST_TRAVEL: f32 = 0.02;
/// A round trip beyond this share of the model's size is travel, not a lunge.
const LEAST_ROUND_TRIP: f32 = 1.0;
/// The share of its travel that every vertex must make too, for hips to count as a root.
/// In a fall the feet stay behind.
const CARRIED: f32 = 0.25;

/// One pose of a model.
#[derive(Clone, Copy)]
pub enum Moment {
    Rest,
    Clip { clip: usize, time: f32, shift: Vec3 },
}

impl Moment {
    pub fn stance(self, scene: &Scene) -> Stance {
        match self {
            Self::Rest => Stance::rest(scene),
            Self::Clip { clip, time, shift } => {
                Stance::of_clip(scene, &scene.clips[clip], time, shift)
            }
        }
    }
}

/// The node that carries the whole model over the ground.
struct Root {
    node: usize,
    /// Where it stands at rest.
    home: Vec3,
    /// The line that it travels along, so that sway across it stays. `None` if it wanders.
    heading: Option<Vec3>,
}

pub struct Playback<'a> {
    scene: &'a Scene,
    figure: &'a Figure,
    index: usize,
    pub clip: &'a Clip,
    span: [f32; 2],
    root: Option<Root>,
    pub looping: bool,
}

impl<'a> Playback<'a> {
    pub fn new(scene: &'a Scene, figure: &'a Figure, index: usize, keep_travel: bool) -> Self {
        let clip = &scene.clips[index];
        let mut playback = Self {
            scene,
            figure,
            index,
            clip,
            span: clip.span(),
            root: None,
            looping: false,
        };
        if !keep_travel {
            playback.root = playback.find_root();
        }
        playback.looping = playback.ends_where_it_starts();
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

    /// The steps of time in `frames`: a loop has one more, back to its first frame.
    pub fn steps(&self, frames: u32) -> u32 {
        (frames - u32::from(!self.looping)).max(1)
    }

    /// The pose `share` of the way through.
    pub fn moment(&self, share: f32) -> Moment {
        let time = self.span[0] * (1.0 - share) + self.span[1] * share;
        let shift = self.root.as_ref().map_or(Vec3::ZERO, |root| {
            let stance = Stance::of_clip(self.scene, self.clip, time, Vec3::ZERO);
            let back = (root.home - place(&stance, root.node)) * GROUND;
            root.heading
                .map_or(back, |heading| back.project_onto_normalized(heading))
        });
        Moment::Clip {
            clip: self.index,
            time,
            shift,
        }
    }

    fn points(&self, share: f32) -> Vec<Vec3> {
        self.figure
            .points(self.scene, &self.moment(share).stance(self.scene))
    }

    fn find_root(&self) -> Option<Root> {
        let moments = (0..=PROBES).map(|probe| self.moment(probe as f32 / PROBES as f32));
        let stances: Vec<Stance> = moments.map(|moment| moment.stance(self.scene)).collect();
        let start = self.figure.points(self.scene, &stances[0]);
        let size = Bounds::of(start.iter().copied()).size().max_element();
        let posed = vec![OnceCell::new(); stances.len()];
        let carries = |probe: usize, travel: Vec3| {
            let points =
                posed[probe].get_or_init(|| self.figure.points(self.scene, &stances[probe]));
            let least = CARRIED * travel.length_squared();
            (points.iter().zip(&start)).all(|(now, then)| (now - then).dot(travel) >= least)
        };
        let mut slides = vec![false; self.scene.nodes.len()];
        for channel in &self.clip.channels {
            slides[channel.node] |= channel.property == Property::Translation;
        }
        let path_of = |node: usize| -> Vec<Vec3> {
            let travel = |stance| (place(stance, node) - place(&stances[0], node)) * GROUND;
            stances.iter().map(travel).collect()
        };
        let carriers = self.figure.carriers(self.scene);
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
                home: place(&Stance::rest(self.scene), node),
                heading: heading.filter(|_| !wanders),
            })
        })
    }

    /// glTF does not say whether a clip loops. One does if its last pose is its first, or is one
    /// ordinary step short of it, as exporters leave a cycle whose last key they drop.
    fn ends_where_it_starts(&self) -> bool {
        let (first, last) = (self.points(0.0), self.points(1.0));
        let gap = distance(&first, &last);
        if gap <= 1e-4 * Bounds::of(first.iter().copied()).size().max_element() {
            return true;
        }
        let probes = (1..PROBES).map(|probe| self.points(probe as f32 / PROBES as f32));
        let reach = probes
            .map(|points| distance(&first, &points))
            .fold(0.0, f32::max);
        let keys = self.clip.channels.iter().map(|channel| channel.times.len());
        let step = 1.0 / (keys.max().unwrap_or(0).max(2) - 1) as f32;
        let stride =
            distance(&first, &self.points(step)).max(distance(&last, &self.points(1.0 - step)));
        gap <= 0.02 * reach || gap <= (1.5 * stride).min(0.3 * reach)
    }
}

fn place(stance: &Stance, node: usize) -> Vec3 {
    stance.world[node].translation.into()
}

/// The farthest that any vertex moves between two poses.
fn distance(from: &[Vec3], to: &[Vec3]) -> f32 {
    let squares = from
        .iter()
        .zip(to)
        .map(|(from, to)| from.distance_squared(*to));
    squares.fold(0.0, f32::max).sqrt()
}
