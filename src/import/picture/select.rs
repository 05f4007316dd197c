//! Which of a picture's frames an input gives, under which names: `animations`, `frame` and `tileset`.

use super::sprite::Picture;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::pixels::{Animation, Direction, Frame, Frames, Timeline, is_empty};
use crate::settings::{AnimationSettings, DEFAULT_FPS};

pub fn select(whole: &Picture) -> Result<Timeline> {
    let (picture, settings) = (&whole.frames, whole.settings);
    let mut timeline = Timeline::of(picture);
    if let Some(index) = settings.frame {
        let Some(frame) = picture.frames.get(index as usize) else {
            return Err(
                past_the_end("`frame` is", index, "frames", picture.frames.len()).about("frame"),
            );
        };
        timeline.push(
            Frame {
                name: String::new(),
                duration_ms: None,
                ..frame.without_planes()
            },
            index as usize,
        );
    } else if settings.animations.is_empty() {
        for (index, frame) in picture.frames.iter().enumerate() {
            let duration_ms = frame.duration_ms.filter(|_| !settings.is_tileset());
            timeline.push(
                Frame {
                    duration_ms,
                    ..frame.without_planes()
                },
                index,
            );
        }
        if !settings.is_tileset() {
            timeline.frames.animations.clone_from(&picture.animations);
        }
    } else {
        for (name, animation) in &settings.animations {
            let added = cells(whole, animation)
                .and_then(|cells| add_animation(&mut timeline, picture, name, &cells, animation));
            added.map_err(|mut error| {
                error.message = format!("animation `{name}`: {}", error.message);
                error.about(&format!("animations.{name}"))
            })?;
        }
    }
    Ok(timeline)
}

fn add_animation(
    timeline: &mut Timeline,
    picture: &Frames,
    name: &str,
    cells: &[usize],
    settings: &AnimationSettings,
) -> Result<()> {
    let first = timeline.specs.len();
    limits::check_frames(1, 1, first + cells.len())?;
    for (index, &cell) in cells.iter().enumerate() {
        let frame = &picture.frames[cell];
        let duration_ms = settings
            .fps
            .map(|fps| 1000.0 / fps)
            .or(frame.duration_ms)
            .unwrap_or(1000.0 / DEFAULT_FPS);
        timeline.push(
            Frame {
                name: format!("{name}/{index}"),
                duration_ms: Some(duration_ms),
                ..frame.without_planes()
            },
            cell,
        );
    }
    timeline.frames.animations.push(Animation {
        name: name.into(),
        frames: (first..timeline.specs.len()).collect(),
        direction: Direction::Forward,
        looping: settings
            .looping
            .unwrap_or(picture.animations.first().is_none_or(|whole| whole.looping)),
    });
    Ok(())
}

fn cells(whole: &Picture, animation: &AnimationSettings) -> Result<Vec<usize>> {
    let (picture, count) = (&whole.frames, whole.frames.frames.len());
    // An animated file is one row.
    let columns = (whole.sheet.as_ref()).map_or(count, |sheet| sheet.columns() as usize);
    for (what, line, kind, lines) in [
        ("`row` is", animation.row, "rows", count / columns),
        ("`column` is", animation.column, "columns", columns),
    ] {
        if let Some(line) = line.filter(|&line| line as usize >= lines) {
            return Err(past_the_end(what, line, kind, lines));
        }
    }
    let lies_in = |line: Option<u32>, own: usize| line.is_none_or(|line| line as usize == own);
    let mut line: Vec<usize> = (0..count)
        .filter(|cell| {
            lies_in(animation.row, cell / columns) && lies_in(animation.column, cell % columns)
        })
        .collect();

    let Some(ranges) = &animation.cells else {
        let last = line
            .iter()
            .rposition(|&cell| !is_empty(&picture.frames[cell].image));
        line.truncate(
            last.ok_or_else(|| Diagnostic::new(format!("all its {} cells are blank", line.len())))?
                + 1,
        );
        return Ok(line);
    };
    let mut cells = Vec::new();
    for &[first, last] in ranges {
        let (low, high) = (first.min(last), first.max(last));
        let range = line
            .get(low as usize..=high as usize)
            .ok_or_else(|| past_the_end("`cells` has", high, "cells", line.len()))?;
        if first <= last {
            cells.extend(range)
        } else {
            cells.extend(range.iter().rev())
        }
        limits::check_frames(1, 1, cells.len())?;
    }
    Ok(cells)
}

fn past_the_end(what: &str, number: u32, kind: &str, count: usize) -> Diagnostic {
    Diagnostic::new(format!(
        "{what} {number}, but there are only {count} {kind}, from 0 to {}",
        count - 1
    ))
}
