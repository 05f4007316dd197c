//! Plans the frames of a model: their names, poses and cameras.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use super::framing::{self, Angle};
use super::playback::{ClipTime, Playback};
use super::pose::{Deformer, VisibleParts, added_parts};
use super::steady::steady;
use crate::diagnostic::{Diagnostic, Result};
use crate::keyframe::{Keyed, frame_time};
use crate::limits;
use crate::pixels::{Animation, Direction, Frame, FrameSpec, RgbaImage, Timeline};
use crate::plan::names::NameGlobs;
use crate::scene::{AddedPrimitive, Clip, Material, Part, Scene};
use crate::settings::{DEFAULT_FPS, FlipbookSettings, Pick, Pivot, Timing, ViewSettings};

/// The caps of snow that a model has at one time.
pub type Caps = Arc<[AddedPrimitive]>;

/// Every view of one model, with one scale and one pivot.
#[derive(Clone)]
pub struct ShotList {
    pub size: [u32; 2],
    pub shots: Vec<Shot>,
    /// A frame for each shot.
    pub timeline: Timeline,
    /// The least and greatest distance in front of the camera of any vertex in any shot.
    pub depth_range: [f32; 2],
    /// The point that the model stands on.
    pub ground: Vec3,
    /// The properties that the clips animate but that the frames do not show.
    pub unplayed: Vec<String>,
    /// Whether its antialiased frames are tiles, which must leave no seams.
    pub has_seams: bool,
    visible: Arc<VisibleParts>,
    moments: Vec<ClipTime>,
    /// For each pose: its index in `moments`, and its caps.
    poses: Vec<(usize, Caps)>,
    /// For pixel art, the arguments of `steady`: pixels per unit, the camera's pitch in radians, and each clip's range of poses.
    steadying: Option<(f32, f32, Vec<Range<usize>>)>,
}

#[derive(Clone)]
pub struct Shot {
    /// What to give [`ShotList::parts`]. Shots of one pose from several directions share it.
    pub pose: usize,
    /// From the world to the camera, which looks along -z with y up.
    pub view: Mat4,
    /// To clip space: y up, depth from 0 at the near plane to 1.
    pub projection: Mat4,
    /// The camera's angle around the model, in radians.
    pub yaw: f32,
}

/// One clip, or the model at rest, as it is seen from any one direction.
struct Run {
    clip: Option<String>,
    /// The run's indices into the list of moments. A flipbook of a model at rest has only one, which every frame repeats.
    moments: Range<usize>,
    frames: u32,
    duration_ms: Option<f32>,
    looping: bool,
}

impl ShotList {
    /// Plans a model's frames in an atlas or, with a timing, in a flipbook.
    /// `is_cyclic` says that time 1 looks as time 0 does, so that a loop must stop one frame short of it.
    /// The frames have room for each of `caps`.
    pub fn new(
        scene: &Scene,
        view: &ViewSettings,
        flipbook: Option<Timing>,
        casts_shadow: bool,
        is_cyclic: bool,
        caps: &[Caps],
    ) -> Result<Self> {
        let hide = NameGlobs::new(&view.hide);
        let visible = VisibleParts::new(scene, |name| hide.verdict(name))?;
        let playbacks = playbacks(scene, &visible, view);
        let on_origin =
            view.pivots_on_origin() || visible.figure(scene).is_some_and(framing::stands_on_origin);
        let mut view = view.clone();
        view.camera = view.camera.spelled_out();
        if let Some(height) = view.camera.height {
            let own = visible.height(scene);
            if own <= 0.0 {
                return Err(Diagnostic::new("the model is flat, so it has no `height`")
                    .about("camera.height"));
            }
            view.camera.pixels_per_unit = Some(Keyed::Fixed(height / own));
            view.camera.size = [1, 1];
        }
        let view = &view;
        let (runs, moments) = runs(&playbacks, view, flipbook)?;
        let unplayed = playbacks
            .iter()
            .flat_map(|playback| playback.clip.unplayed.clone())
            .collect();

        let mut timeline = Timeline {
            is_timed: flipbook.is_some(),
            ..Timeline::default()
        };
        timeline.frames.filter = view.filter();
        let (mut angles, mut poses) = (Vec::new(), Vec::new());
        let directions = view.camera.directions;
        let is_lone_run = flipbook.is_some() && runs.len() == 1 && directions == 1;
        for (run, direction) in runs
            .iter()
            .flat_map(|run| (0..directions).map(move |direction| (run, direction)))
        {
            let name = match &run.clip {
                _ if is_lone_run => String::new(),
                Some(clip) => format!("{clip}/{direction}"),
                None => direction.to_string(),
            };
            let (first, is_animated) = (poses.len(), run.duration_ms.is_some());
            let is_closed = is_cyclic && run.looping;
            for index in 0..run.frames {
                let time = flipbook.map(|_| frame_time(index, run.frames + u32::from(is_closed)));
                let pose = run.moments.start + index as usize % run.moments.len();
                angles.push(Angle::new(
                    &view.camera,
                    direction,
                    time,
                    pose,
                    casts_shadow.then_some(&view.light),
                ));
                timeline.specs.push(FrameSpec {
                    source: poses.len(),
                    time: time.unwrap_or(0.0),
                    run: first,
                });
                poses.push(pose);
                let name = match is_animated {
                    true if is_lone_run => index.to_string(),
                    true => format!("{name}/{index}"),
                    false => name.clone(),
                };
                timeline.frames.frames.push(Frame {
                    name,
                    duration_ms: run.duration_ms,
                    ..Frame::still(RgbaImage::default())
                });
            }
            timeline
                .frames
                .animations
                .extend(is_animated.then(|| Animation {
                    name,
                    frames: (first..poses.len()).collect(),
                    direction: Direction::Forward,
                    looping: run.looping,
                }));
        }

        let points = |pose: usize| {
            let pose = moments[pose].pose(scene);
            let mut points = visible.points(scene, &pose);
            for added in caps.iter().flat_map(|caps| caps.iter()) {
                points.extend(
                    Deformer::of_added(scene, &pose, added.node, &added.primitive).positions(),
                );
            }
            points
        };
        let ranges: Vec<_> = runs.iter().map(|run| run.moments.clone()).collect();
        let framing = framing::frame(&view.camera, &angles, &ranges, &points, on_origin)?;
        let pivot = match view.pivot {
            Some(Pivot::InFrame(pivot)) => pivot,
            _ => framing.pivot,
        };
        limits::check_frames(framing.size[0], framing.size[1], poses.len())?;
        timeline
            .frames
            .frames
            .iter_mut()
            .for_each(|frame| frame.pivot = pivot);
        let shots = poses.into_iter().zip(framing.cameras).zip(&angles).map(
            |((pose, (view, projection)), angle)| Shot {
                pose,
                yaw: angle.yaw,
                view,
                projection,
            },
        );
        Ok(Self {
            size: framing.size,
            shots: shots.collect(),
            timeline,
            depth_range: framing.depth_range,
            ground: framing.ground,
            steadying: framing
                .scale
                .filter(|_| !view.camera.antialias)
                .map(|scale| (scale, view.camera.pitch.at(0.0).to_radians(), ranges)),
            unplayed,
            has_seams: view.camera.isometric.is_some() && view.camera.antialias,
            visible: Arc::new(visible),
            poses: (0..moments.len())
                .map(|moment| (moment, Caps::default()))
                .collect(),
            moments,
        })
    }

    /// Makes a list with one shot for each frame of `timeline`, and updates the timeline's sources to index it. Each entry
    /// of `caps` is shown from its time until the next entry's.
    pub fn with_caps(&self, timeline: &mut Timeline, caps: &[(f32, Caps)]) -> Self {
        let (mut shots, mut poses, mut known) = (Vec::new(), Vec::new(), BTreeMap::new());
        for spec in &mut timeline.specs {
            let shot = &self.shots[std::mem::replace(&mut spec.source, shots.len())];
            let shown = caps
                .partition_point(|(time, _)| *time <= spec.time)
                .saturating_sub(1);
            let pose = *known.entry((shot.pose, shown)).or_insert_with(|| {
                poses.push((self.poses[shot.pose].0, caps[shown].1.clone()));
                poses.len() - 1
            });
            shots.push(Shot {
                pose,
                ..shot.clone()
            });
        }
        Self {
            shots,
            poses,
            ..self.clone()
        }
    }

    /// The parts that are not hidden, and then those of the caps.
    pub fn parts(&self, scene: &Scene, pose: usize) -> Vec<Part> {
        let (pose, caps) = self.poses[pose].clone();
        let mut posed = self.moments[pose].pose(scene);
        if let Some((scale, pitch, clips)) = &self.steadying
            && let Some(clip) = clips
                .iter()
                .find(|clip| clip.contains(&pose) && clip.start != pose)
        {
            let first = self.moments[clip.start].pose(scene);
            steady(
                &mut posed,
                &first,
                &self.visible.bounds_by_node(scene, &first),
                *scale,
                *pitch,
            );
        }
        let mut parts = self.visible.parts(scene, &posed);
        parts.append(&mut added_parts(scene, &posed, &caps));
        parts
    }

    /// The materials that a clip has changed in this pose, by their index.
    pub fn materials(&self, scene: &Scene, pose: usize) -> BTreeMap<usize, Material> {
        self.moments[self.poses[pose].0].materials(scene)
    }
}

fn playbacks<'a>(
    scene: &'a Scene,
    visible: &'a VisibleParts,
    view: &ViewSettings,
) -> Vec<Playback<'a>> {
    let wanted = NameGlobs::new(&view.clips);
    let plays_all = view.plays_all();
    let narrow = view.clips.iter().filter(|glob| *glob != "*");
    let named = NameGlobs::new(&Vec::from_iter(narrow.cloned()));
    let plays = |clip: &Clip| {
        let is_wanted = plays_all || wanted.matches(&clip.name);
        is_wanted && (!clip.is_pose || named.verdict(&clip.name) == Some(true))
    };
    let clips = (0..scene.clips.len()).filter(|&clip| plays(&scene.clips[clip]));
    Vec::from_iter(clips)
        .into_par_iter()
        .map(|clip| Playback::new(scene, visible, clip, view.root_motion))
        .collect()
}

fn runs(
    playbacks: &[Playback],
    view: &ViewSettings,
    flipbook: Option<Timing>,
) -> Result<(Vec<Run>, Vec<ClipTime>)> {
    let check = |frames: usize| {
        let [width, height] = view.camera.size;
        limits::check_frames(
            width,
            height,
            frames.saturating_mul(view.camera.directions as usize),
        )
    };
    let (set_frames, set_fps, default_fps) = match flipbook {
        Some(timing) => (
            timing.frames.or(view.poses),
            timing.fps,
            FlipbookSettings::FPS,
        ),
        None => (view.poses, view.fps, DEFAULT_FPS),
    };
    let fps = set_fps.unwrap_or(default_fps);
    if playbacks.is_empty() {
        let frames = flipbook.map_or(1, |timing| {
            timing.frames.unwrap_or(FlipbookSettings::STILL_FRAMES)
        });
        check(frames as usize)?;
        let still = Run {
            clip: None,
            moments: 0..1,
            frames,
            duration_ms: flipbook.map(|_| 1000.0 / fps),
            looping: view.looping != Some(Pick::All(false)),
        };
        return Ok((vec![still], vec![ClipTime::default()]));
    }

    let (mut runs, mut moments) = (Vec::new(), Vec::new());
    for playback in playbacks {
        let frames = set_frames.unwrap_or_else(|| playback.frames_at(fps));
        let (first, steps) = (moments.len(), playback.steps(frames) as f32);
        check(first.saturating_add(frames as usize))?;
        moments.extend((0..frames).map(|index| playback.moment(index as f32 / steps)));
        // A clip plays at its own speed, unless both the frame count and the frame rate are set.
        let is_retimed = (set_frames.is_some() && set_fps.is_some()) || playback.seconds() == 0.0;
        let seconds = if is_retimed {
            1.0 / fps
        } else {
            playback.seconds() / steps
        };
        runs.push(Run {
            clip: Some(playback.clip.name.clone()),
            moments: first..moments.len(),
            frames,
            duration_ms: Some(1000.0 * seconds),
            looping: match &view.looping {
                None => playback.looping,
                Some(Pick::All(repeats)) => *repeats,
                Some(Pick::Globs(globs)) => NameGlobs::new(globs).matches(&playback.clip.name),
            },
        });
    }
    Ok((runs, moments))
}
