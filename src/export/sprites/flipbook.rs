//! One input's frames over time, in a uniform grid.

use super::cells::{draw_grid, largest};
use super::sheet::{Clip, Entry, Place, Sheet};
use super::{formats, naming, preview};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::limits::PICTURE_SIDE;
use crate::pack::Grid;
use crate::pixels::{Animation, Direction, Frame, Frames};
use crate::settings::FlipbookSettings;

/// `frames` are in time order. Each of their animations, or all of them if there is none, is one run of time.
pub fn flipbook(
    name: &str,
    frames: &Frames,
    settings: &FlipbookSettings,
) -> Result<Vec<OutputFile>> {
    let runs = runs(frames);
    let cells = cells(frames, &runs, settings.reverse);
    let grid = grid(&cells, settings)?;

    let entries = cells.iter().enumerate().map(|(index, frame)| {
        // A name stays with its cell when time is reversed.
        let part = match frames.frames[index].name.as_str() {
            "" => index.to_string(),
            part => part.to_owned(),
        };
        Entry {
            duration_ms: Some(1000.0 / settings.fps),
            places: vec![Place {
                page: 0,
                position: grid.position(index as u32).map(|at| at + settings.padding),
                rotated: false,
            }],
            ..Entry::new(naming::join(name, &part), name, frame)
        }
    });
    let clips = runs.into_iter().map(|run| Clip {
        path: name,
        animation: Animation {
            name: naming::join(name, &run.name),
            ..run
        },
        page: Some(0),
    });
    let sheet = Sheet {
        name,
        page_sizes: vec![grid.size()],
        entries: entries.collect(),
        clips: clips.collect(),
        premultiplied: false,
        maps: &[],
        grid: Some(grid),
    };

    let data = formats::write(&sheet, &settings.formats)?;
    let mut files = vec![OutputFile {
        name: sheet.file(0, ".png"),
        bytes: draw_grid(&cells, &grid, grid.size(), settings.padding, true),
    }];
    if let Some(kind) = settings.preview {
        let played = sheet.clips.iter().flat_map(|clip| clip.animation.played());
        let images: Vec<_> = played.map(|index| &cells[index].image).collect();
        files.push(preview::write(name, &images, settings.fps, kind)?);
    }
    files.extend(data);
    Ok(files)
}

fn runs(frames: &Frames) -> Vec<Animation> {
    if !frames.animations.is_empty() {
        return frames.animations.clone();
    }
    vec![Animation {
        name: String::new(),
        frames: (0..frames.frames.len()).collect(),
        direction: Direction::Forward,
        looping: true,
    }]
}

/// The frame in each cell.
fn cells<'a>(frames: &'a Frames, runs: &[Animation], reverse: bool) -> Vec<&'a Frame> {
    let mut cells: Vec<&Frame> = frames.frames.iter().collect();
    for run in runs.iter().filter(|_| reverse) {
        for (&cell, &frame) in run.frames.iter().zip(run.frames.iter().rev()) {
            cells[cell] = &frames.frames[frame];
        }
    }
    cells
}

fn grid(cells: &[&Frame], settings: &FlipbookSettings) -> Result<Grid> {
    let count = cells.len() as u32;
    let cell = largest(cells).map(|side| side + 2 * settings.padding);
    let grid = match settings.columns {
        Some(columns) => Grid::with_columns(count, cell, columns),
        None => Grid::choose(count, cell),
    };
    if grid.within_limit() {
        return Ok(grid);
    }
    let message = format!(
        "a grid of {} x {} cells, each {} x {} pixels, is past the limit of {PICTURE_SIDE} a side",
        grid.columns, grid.rows, cell[0], cell[1]
    );
    Err(Diagnostic::new(message).hint("use fewer `frames`, other `columns` or a smaller `scale`"))
}
