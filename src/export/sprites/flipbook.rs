//! One input's frames over time, in a uniform grid.

use super::cells::{Cells, largest};
use super::sheet::{Clip, FileNames, Place, Sheet, SheetFrame};
use super::write::{page_style, write_sheet};
use super::{naming, preview};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::exporter::{Export, Exporter, PageCopy};
use crate::files::Digest;
use crate::limits::PICTURE_SIDE;
use crate::pack::Grid;
use crate::pixels::{Animation, Frame, Frames, Plane, is_opaque};
use crate::settings::{Codec, Delivery, FlipbookSettings, Resolution};

/// `frames` are in time order, and each of their animations is one run of time. `drawing` is their key.
pub fn flipbook(
    exporter: &Exporter,
    name: &str,
    (drawing, frames): (Digest, &Frames),
    settings: &FlipbookSettings,
) -> Result<Export> {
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
        frames: &shown,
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
        ..SheetFrame::new(naming::join(name, &frames.frames[index].name), name, frame)
    });
    let clips = frames.animations.iter().map(|run| Clip {
        path: name,
        animation: Animation {
            name: naming::join(name, &run.name),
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
        .map(|plane| cells.bled(page_style(exporter, plane, frames.filter)))
        .collect();
    let wants_jpeg = exporter
        .delivery
        .images
        .iter()
        .any(|image| image.codec == Codec::Jpeg);
    pages[0].needs_alpha = !(wants_jpeg && shown.iter().all(|frame| is_opaque(&frame.image)));

    let mut export = Export::default();
    if let Some(page) = write_sheet(exporter, sheet, &pages, &settings.formats, &mut export)? {
        let copy = |(cell, &frame)| PageCopy {
            frame,
            plane: Plane::Color,
            page,
            position: cells.position(cell),
        };
        export.copies = order.iter().enumerate().map(copy).collect();
    }
    if let Some(kind) = settings.preview {
        let played: Vec<_> = frames
            .animations
            .iter()
            .flat_map(Animation::played)
            .map(|cell| shown[cell])
            .collect();
        export.files.push(preview::write(
            &exporter.resolution.stem(name),
            &played,
            kind,
        )?);
    }
    Ok(export)
}

/// The grid for `count` frames of `size`, and the margin inside each cell.
pub fn flipbook_grid(
    count: usize,
    size: [u32; 2],
    settings: &FlipbookSettings,
    delivery: &Delivery,
    resolution: Resolution,
) -> Result<(Grid, u32)> {
    let unit = delivery.alignment();
    // Filtering reaches half a pixel, of the third mip level if there are mips.
    let least_margin = if delivery.mipmaps == Some(true) {
        4
    } else {
        u32::from(unit > 1)
    };
    let margin = resolution.pixels(settings.padding).max(least_margin);
    let cell = size.map(|side| (side + 2 * margin).next_multiple_of(unit));
    let grid = match settings.columns {
        Some(columns) => Grid::with_columns(count as u32, cell, columns),
        None => Grid::choose(count as u32, cell),
    };
    if grid.within_limit() {
        return Ok((grid, margin));
    }
    let message = format!(
        "a grid of {} x {} cells, each {} x {} pixels, is past the limit of {PICTURE_SIDE} a side",
        grid.columns, grid.rows, cell[0], cell[1]
    );
    Err(Diagnostic::new(message).hint("use fewer `frames`, other `columns` or a smaller `scale`"))
}
