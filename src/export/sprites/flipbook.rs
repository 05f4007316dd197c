//! One input's frames over time, in a uniform grid.

use super::cells::{Cells, largest};
use super::preview;
use super::sheet::{Clip, FileNames, Place, Sheet, SheetFrame};
use super::write::{file_sets, page_style};
use crate::diagnostic::Result;
use crate::export::{Composed, Exporter};
use crate::files::Digest;
use crate::pack::flipbook_grid;
use crate::pixels::{Animation, Frame, Frames, is_opaque};
use crate::plan::names::join;
use crate::settings::{Codec, FlipbookSettings};

/// `frames` are in time order, and each of their animations is one run of time. `drawing` is their key.
pub fn flipbook<'a>(
    exporter: &Exporter,
    name: &str,
    (drawing, frames): (Digest, &'a Frames),
    settings: &FlipbookSettings,
) -> Result<Composed<'a>> {
    let mut order: Vec<usize> = (0..frames.frames.len()).collect();
    for run in frames.animations.iter().filter(|_| settings.reverse) {
        run.frames
            .iter()
            .zip(run.frames.iter().rev())
            .for_each(|(&cell, &frame)| order[cell] = frame);
    }
    let shown: Vec<&Frame> = order.iter().map(|&frame| &frames.frames[frame]).collect();
    let (grid, margin) = flipbook_grid(
        shown.len(),
        largest(&shown),
        settings,
        exporter.delivery,
        exporter.resolution,
    )?;
    let has_mips = exporter.delivery.mipmaps == Some(true);
    let size = grid.size().map(|side| {
        if has_mips && exporter.engine().mips_need_power_of_two {
            side.next_power_of_two()
        } else {
            side
        }
    });
    let id = Digest::of_parts([drawing.as_ref(), &[settings.reverse.into()]]);
    let cells = Cells {
        id,
        frames: shown.clone(),
        grid,
        margin,
        size,
    };

    let entries = shown.iter().enumerate().map(|(index, frame)| SheetFrame {
        places: vec![Place {
            page: 0,
            position: cells.position(index),
            rotated: false,
        }],
        // A name stays with its cell when time is reversed.
        ..SheetFrame::new(join(name, &frames.frames[index].name), name, frame)
    });
    let clips = frames.animations.iter().map(|run| Clip {
        path: name,
        animation: Animation {
            name: join(name, &run.name),
            ..run.clone()
        },
        page: Some(0),
    });
    let sheet = Sheet {
        name,
        page_sizes: vec![size],
        entries: entries.collect(),
        clips: clips.collect(),
        premultiplied: false,
        maps: &settings.maps,
        grid: Some(grid),
        filter: frames.filter,
        has_mips,
        names: FileNames::new(exporter.resolution),
    };
    let mut pages: Vec<_> = sheet
        .planes()
        .map(|plane| {
            cells
                .clone()
                .bled(page_style(exporter, plane, frames.filter))
        })
        .collect();
    let wants_jpeg = exporter
        .delivery
        .images
        .iter()
        .any(|image| image.codec == Codec::Jpeg);
    pages[0].needs_alpha = !(wants_jpeg && shown.iter().all(|frame| is_opaque(&frame.image)));

    let mut composed = Composed::from(file_sets(exporter, sheet, pages, &settings.formats)?);
    // Reversing swaps pairs of frames, so `order` also gives the cell of each frame.
    composed.frame_positions = order.iter().map(|&cell| cells.position(cell)).collect();
    if let Some(kind) = settings.preview {
        let played: Vec<_> = frames
            .animations
            .iter()
            .flat_map(Animation::played)
            .map(|cell| shown[cell])
            .collect();
        composed.other_files.push(preview::write(
            &exporter.resolution.stem(name),
            &played,
            kind,
        )?);
    }
    Ok(composed)
}
