//! Plans the frames of a model: their names, poses and cameras.

use std::ops::Range;

use glam::Mat4;
use rayon::prelude::*;

use super::framing::{self, Angle};
use super::names::Pattern;
use super::playback::{Moment, Playback};
use super::pose::Figure;
use super::{Shoot, Shot};
use crate::diagnostic::Result;
use crate::keyframe::frame_time;
use crate::limits;
use crate::pixels::{Animation, Direction};
use crate::scene::{Part, Scene};
use crate::settings::{DEFAULT_FPS, ViewSettings};

/// One clip, or the model at rest, as it is seen from any one direction.
struct Take {
    clip: Option<String>,
    /// Its moments. A flipbook of a model at rest repeats one.
    moments: Range<usize>,
    frames: u32,
    duration_ms: Option<f32>,
    looping: bool,
}

/// Plans every frame of a model in an atlas, or in a flipbook of `flipbook_frames`.
pub fn shoot(scene: &Scene, view: &ViewSettings, flipbook_frames: Option<u32>) -> Result<Shoot> {
    let figure = Figure::new(scene, Pattern::any_of(&view.hide))?;
    let (takes, moments) = takes(scene, &figure, view, flipbook_frames)?;
    let (mut shots, mut animations, mut angles) = (Vec::new(), Vec::new(), Vec::new());
    let directions = view.camera.directions;
    let lone_run = flipbook_frames.is_some() && takes.len() == 1 && directions == 1;
    for take in &takes {
        for direction in 0..directions {
            let run = match &take.clip {
                _ if lone_run => String::new(),
                Some(clip) => format!("{clip}/{direction}"),
                None => direction.to_string(),
            };
            let animated = take.clip.is_some() || flipbook_frames.is_some();
            if animated {
                animations.push(Animation {
                    name: run.clone(),
                    frames: (shots.len()..shots.len() + take.frames as usize).collect(),
                    direction: Direction::Forward,
                    looping: take.looping,
                });
            }
            for index in 0..take.frames {
                let time = flipbook_frames.map(|count| frame_time(index, count));
                let pose = take.moments.start + index as usize % take.moments.len();
                angles.push(Angle::new(&view.camera, direction, time, pose));
                shots.push(Shot {
                    name: match animated {
                        true if lone_run => index.to_string(),
                        true => format!("{run}/{index}"),
                        false => run.clone(),
                    },
                    duration_ms: take.duration_ms,
                    pose,
                    time,
                    view: Mat4::IDENTITY,
                    projection: Mat4::IDENTITY,
                });
            }
        }
    }
    let points = |pose: usize| figure.points(scene, &moments[pose].stance(scene));
    let runs: Vec<_> = takes.iter().map(|take| take.moments.clone()).collect();
    let framing = framing::frame(&view.camera, &angles, &runs, &points)?;
    limits::check_frames(framing.size[0], framing.size[1], shots.len())?;
    for (shot, (view, projection)) in shots.iter_mut().zip(framing.cameras) {
        (shot.view, shot.projection) = (view, projection);
    }
    Ok(Shoot {
        size: framing.size,
        pivot: view.pivot.unwrap_or(framing.pivot),
        shots,
        animations,
        depth_range: framing.depth_range,
        figure,
        moments,
    })
}

impl Shoot {
    /// The parts that are not hidden. Every pose has the same parts and indices, in the same order.
    pub fn pose(&self, scene: &Scene, pose: usize) -> Vec<Part> {
        self.figure.parts(scene, &self.moments[pose].stance(scene))
    }
}

fn takes(
    scene: &Scene,
    figure: &Figure,
    view: &ViewSettings,
    flipbook_frames: Option<u32>,
) -> Result<(Vec<Take>, Vec<Moment>)> {
    let wanted = Pattern::any_of(&view.clips);
    let plays_all = view.clips.is_empty() && view.poses.is_some();
    let clips = (0..scene.clips.len()).filter(|&clip| plays_all || wanted(&scene.clips[clip].name));
    let playbacks: Vec<Playback> = Vec::from_iter(clips)
        .into_par_iter()
        .map(|clip| Playback::new(scene, figure, clip, view.root_motion))
        .collect();
    let check = |frames: usize| {
        let [width, height] = view.camera.size;
        limits::check_frames(
            width,
            height,
            frames.saturating_mul(view.camera.directions as usize),
        )
    };
    if playbacks.is_empty() {
        let still = Take {
            clip: None,
            moments: 0..1,
            frames: flipbook_frames.unwrap_or(1),
            duration_ms: None,
            looping: false,
        };
        check(still.frames as usize)?;
        return Ok((vec![still], vec![Moment::Rest]));
    }
    let (mut takes, mut moments) = (Vec::new(), Vec::new());
    let fps = view.fps.unwrap_or(DEFAULT_FPS);
    for playback in &playbacks {
        let frames = flipbook_frames
            .or(view.poses)
            .unwrap_or_else(|| playback.frames_at(fps));
        let (first, steps) = (moments.len(), playback.steps(frames) as f32);
        check(first.saturating_add(frames as usize))?;
        moments.extend((0..frames).map(|index| playback.moment(index as f32 / steps)));
        // A clip plays at its own speed, unless both its poses and their rate are given.
        let retimed = (view.poses.is_some() && view.fps.is_some()) || playback.seconds() == 0.0;
        let seconds = if retimed {
            1.0 / fps
        } else {
            playback.seconds() / steps
        };
        takes.push(Take {
            clip: Some(playback.clip.name.clone()),
            moments: first..moments.len(),
            frames,
            duration_ms: flipbook_frames.is_none().then_some(1000.0 * seconds),
            looping: playback.looping,
        });
    }
    Ok((takes, moments))
}
