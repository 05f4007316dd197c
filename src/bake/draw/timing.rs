//! Which frames a variant gives: those that `only` picks, and how they run over time.

use super::job::LoadedVariant;
use crate::diagnostic::{Result, bail};
use crate::effects::Subject;
use crate::keyframe::frame_time;
use crate::limits;
use crate::pixels::{Animation, Direction, Frame, FrameSpec, Frames, Timeline, is_empty};
use crate::plan::names::join;
use crate::plan::numbering::Numbered;
use crate::plan::pattern::Pattern;
use crate::plan::variant_key;
use crate::settings::{DEFAULT_FPS, FlipbookSettings, Timing};

/// An animation or a still of the source.
struct Run<'a> {
    name: &'a str,
    /// Indices into the source's timeline, as they are played.
    frames: Vec<usize>,
    looping: bool,
}

/// A picture's frames in a flipbook: each of its own `animations`, or else all of it, is played once.
pub fn flipbook(source: &Timeline, has_animations: bool, timing: Timing) -> Result<Timeline> {
    let whole = || {
        let mut animations = source.frames.animations.iter();
        let whole = animations.find(|animation| animation.name.is_empty());
        vec![Run {
            name: "",
            frames: whole.map_or((0..source.specs.len()).collect(), Animation::played),
            looping: whole.is_none_or(|whole| whole.looping),
        }]
    };
    let mut timeline = timed(source);
    for run in if has_animations {
        runs(source)
    } else {
        whole()
    } {
        let duration = 1000.0 / timing.fps.unwrap_or(FlipbookSettings::FPS);
        let shown = match timing.frames {
            None if run.frames.len() > 1 => run
                .frames
                .iter()
                .map(|&index| {
                    (
                        index,
                        timing.fps.map_or(own_duration(source, index), |_| duration),
                    )
                })
                .collect(),
            count => {
                let count = count.unwrap_or(FlipbookSettings::STILL_FRAMES);
                let at = frame_at(source, &run.frames);
                (0..count)
                    .map(|index| (at((f64::from(index) + 0.5) / f64::from(count)), duration))
                    .collect::<Vec<_>>()
            }
        };
        add_run(
            &mut timeline,
            source,
            run.name,
            &shown,
            timing.looping.unwrap_or(run.looping),
        )?;
    }
    Ok(timeline)
}

/// A variant's frames in an atlas. In a timed variant, each still and each animation becomes a separate run of frames,
/// during which an animated source plays at its normal speed unless `hold` is set. Where both the source and the recipe
/// loop, the source plays the nearest whole number of times, so that the loop has no hitch.
pub fn variant(
    source: &Timeline,
    input_name: &str,
    loaded: &LoadedVariant,
    subject: Subject,
) -> Result<Timeline> {
    let variant = loaded.variant;
    let compile = |globs: &Vec<String>| globs.iter().map(|glob| Pattern::new(glob)).collect();
    let patterns: Vec<Vec<Pattern>> = variant.only.iter().map(compile).collect::<Result<_>>()?;
    let numbered = Numbered::new(input_name);
    let series = numbered
        .animation_names("")
        .next()
        .filter(|_| numbered.has_number());
    let is_picked = |run: &Run| {
        let name = join(input_name, run.name);
        let picks = |pattern: &Pattern| {
            pattern.covers(&name) || series.iter().any(|series| pattern.matches(series))
        };
        patterns.iter().all(|list| list.iter().any(picks))
    };
    let mut picked: Vec<Run> = runs(source).into_iter().filter(is_picked).collect();
    let Some(timing) = variant.timing else {
        return Ok(if patterns.is_empty() {
            source.clone()
        } else {
            subset(source, &picked)
        });
    };
    if let Some(frame) = timing.hold {
        let key = variant_key(variant.name.as_deref().unwrap_or_default());
        hold(&mut picked, frame as usize).map_err(|error| error.about(&key))?;
    }
    let mut timeline = timed(source);
    let moves = variant
        .recipe
        .steps
        .iter()
        .any(|step| step.changes_over_time());
    for run in picked {
        let (at, last) = (frame_at(source, &run.frames), run.frames.len() - 1);
        let length: f32 = run
            .frames
            .iter()
            .map(|&index| own_duration(source, index))
            .sum();
        let count = timing.frames.unwrap_or(1) as usize;
        let closes = run.looping
            && last > 0
            && timing.looping != Some(false)
            && moves
            && loaded.is_cyclic(subject);
        let shown = |index: usize| match timing.fps {
            fps if closes => {
                let own_count = fps.map_or(run.frames.len() as f32, |fps| length * fps / 1000.0);
                let cycles = (count as f32 / own_count).round().max(1.0);
                let share = ((index as f64 + 1e-3) / count as f64 * f64::from(cycles)).fract();
                let frame = if fps.is_some() {
                    at(share)
                } else {
                    run.frames[(share * run.frames.len() as f64) as usize]
                };
                (
                    frame,
                    fps.map_or(own_duration(source, frame), |fps| 1000.0 / fps),
                )
            }
            Some(fps) => {
                // A hair later, so that rounding does not show the frame that has just ended.
                let share = (index as f64 + 1e-3) * 1000.0 / f64::from(fps) / f64::from(length);
                (
                    at(if run.looping { share.fract() } else { share }),
                    1000.0 / fps,
                )
            }
            None => {
                let frame = run.frames[if run.looping {
                    index % run.frames.len()
                } else {
                    index.min(last)
                }];
                (frame, own_duration(source, frame))
            }
        };
        let shown: Vec<_> = (0..count).map(shown).collect();
        add_run(
            &mut timeline,
            source,
            run.name,
            &shown,
            timing.looping.unwrap_or(run.looping),
        )?;
    }
    Ok(timeline)
}

/// Reduces each run to its frame number `frame`, or to its last if it is shorter. Fails if no animation is that long.
fn hold(runs: &mut [Run], frame: usize) -> Result<()> {
    let longest = runs.iter().map(|run| run.frames.len()).max().unwrap_or(0);
    if longest > 1 && frame >= longest {
        bail!(
            "`hold` is {frame}, but the longest animation has only {longest} frames, from 0 to {}",
            longest - 1
        );
    }
    for run in runs {
        run.frames = vec![run.frames[frame.min(run.frames.len() - 1)]];
    }
    Ok(())
}

/// Where a recipe ends as it starts, frame i of a loop of n has time i / n, so that the first picture is not shown twice.
/// `is_blank` tells whether a source frame is empty, which makes a run that starts or ends with it play once.
pub fn close_loops(
    timeline: &mut Timeline,
    loaded: &LoadedVariant,
    subject: Subject,
    is_blank: impl Fn(usize) -> bool,
) {
    let Some(timing) = loaded.variant.timing else {
        return;
    };
    if !loaded.is_cyclic(subject) {
        return;
    }
    for run in timeline.frames.animations.iter().filter(|run| run.looping) {
        let mut ends = run.frames.first().into_iter().chain(run.frames.last());
        if timing.looping.is_some() || !ends.any(|&end| is_blank(timeline.specs[end].source)) {
            for (position, &index) in run.frames.iter().enumerate() {
                timeline.specs[index].time = position as f32 / run.frames.len() as f32;
            }
        }
    }
}

/// Unless `loop` is set, stops an animation from looping if its first or last frame is empty.
pub fn end_loops(frames: &mut Frames, timing: Timing) {
    for animation in frames
        .animations
        .iter_mut()
        .filter(|_| timing.looping.is_none())
    {
        let mut ends = animation
            .frames
            .first()
            .into_iter()
            .chain(animation.frames.last());
        animation.looping &= !ends.any(|&index| is_empty(&frames.frames[index].image));
    }
}

/// Each animation, then each still.
fn runs(source: &Timeline) -> Vec<Run<'_>> {
    let Frames {
        frames, animations, ..
    } = &source.frames;
    let animated = animations.iter().map(|animation| Run {
        name: &animation.name,
        frames: animation.played(),
        looping: animation.looping,
    });
    let stills = frames
        .iter()
        .enumerate()
        .filter(|(_, frame)| frame.duration_ms.is_none());
    animated
        .chain(stills.map(|(index, frame)| Run {
            name: &frame.name,
            frames: vec![index],
            looping: true,
        }))
        .collect()
}

fn own_duration(source: &Timeline, index: usize) -> f32 {
    source.frames.frames[index]
        .duration_ms
        .unwrap_or(1000.0 / DEFAULT_FPS)
}

/// Returns a function from a fraction of the total duration of `played` to the frame that shows at that time.
fn frame_at<'a>(source: &Timeline, played: &'a [usize]) -> impl Fn(f64) -> usize + use<'a> {
    let ends: Vec<f64> = played
        .iter()
        .scan(0.0, |end, &index| {
            *end += f64::from(own_duration(source, index));
            Some(*end)
        })
        .collect();
    move |share| {
        played[ends
            .partition_point(|&end| end <= share * ends[ends.len() - 1])
            .min(played.len() - 1)]
    }
}

fn timed(source: &Timeline) -> Timeline {
    Timeline {
        is_timed: true,
        ..Timeline::of(&source.frames)
    }
}

/// `shown` has the index in `source` and the duration of each frame.
fn add_run(
    timeline: &mut Timeline,
    source: &Timeline,
    name: &str,
    shown: &[(usize, f32)],
    looping: bool,
) -> Result<()> {
    let run = timeline.specs.len();
    limits::check_frames(1, 1, run + shown.len())?;
    for (position, &(index, duration)) in shown.iter().enumerate() {
        let name = if name.is_empty() {
            position.to_string()
        } else {
            format!("{name}/{position}")
        };
        timeline.frames.frames.push(Frame {
            name,
            duration_ms: Some(duration),
            ..source.frames.frames[index].without_planes()
        });
        timeline.specs.push(FrameSpec {
            source: source.specs[index].source,
            time: frame_time(position as u32, shown.len() as u32),
            run,
        });
    }
    timeline.frames.animations.push(Animation {
        name: name.into(),
        frames: (run..timeline.specs.len()).collect(),
        direction: Direction::Forward,
        looping,
    });
    Ok(())
}

/// The frames and animations of `source` that belong to some runs.
fn subset(source: &Timeline, runs: &[Run]) -> Timeline {
    let mut kept: Vec<usize> = runs
        .iter()
        .flat_map(|run| run.frames.iter().copied())
        .collect();
    kept.sort_unstable();
    kept.dedup();
    let mut timeline = Timeline::of(&source.frames);
    for &index in &kept {
        timeline.push(
            source.frames.frames[index].clone(),
            source.specs[index].source,
        );
    }
    for animation in source
        .frames
        .animations
        .iter()
        .filter(|animation| runs.iter().any(|run| run.name == animation.name))
    {
        let frames = animation
            .frames
            .iter()
            .filter_map(|index| kept.binary_search(index).ok());
        timeline.frames.animations.push(Animation {
            frames: frames.collect(),
            ..animation.clone()
        });
    }
    timeline
}
