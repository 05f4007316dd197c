//! A texture target's picture.

use std::sync::Arc;

use super::cells::{Cells, largest};
use super::write::page_style;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::encode::{Encoding, png, video_memory};
use crate::export::unity::{self, Import};
use crate::export::{Composed, Exporter, FileSet, OutputFile};
use crate::files::Digest;
use crate::limits;
use crate::pack::Grid;
use crate::pixels::{Frame, Frames, Plane, is_opaque};
use crate::settings::{Codec, DEFAULT_FPS, ImageFormat, PictureSettings};

/// A still, a sheet put together again, or an APNG. `drawing` is the key of the frames.
/// `is_baked` says that effects ran, so clear pixels have no colour of their own to keep.
pub fn picture<'a>(
    exporter: &Exporter,
    name: &str,
    (drawing, frames): (Digest, &'a Frames),
    settings: &PictureSettings,
    is_baked: bool,
) -> Result<Composed<'a>> {
    let stem = exporter.resolution.stem(name);
    let shown: Vec<&Frame> = frames.frames.iter().collect();
    if shown.len() > 1 && frames.sheet_columns.is_none() {
        return animation(exporter, &stem, frames);
    }
    let (columns, margin, spacing) = match frames.sheet_columns {
        Some(columns) => (
            columns,
            exporter.resolution.pixels(settings.margin),
            exporter.resolution.pixels(settings.spacing),
        ),
        None => (1, 0, 0),
    };
    let grid = Grid::with_columns(
        shown.len() as u32,
        largest(&shown).map(|side| side + spacing),
        columns,
    );
    let size = grid
        .size()
        .map(|side| (side - spacing).saturating_add(2 * margin));
    limits::check_frames(size[0], size[1], 1)?;
    let cells = Cells {
        id: drawing,
        frames: shown.clone(),
        grid,
        margin,
        size,
    };
    let frame_positions = (0..shown.len())
        .map(|frame| cells.position(frame))
        .collect();
    let mut page = if is_baked {
        cells.bled(page_style(exporter, Plane::Color, frames.filter))
    } else {
        cells.untouched()
    };
    page.needs_alpha = !shown.iter().all(|frame| is_opaque(&frame.image));

    let (page, has_mips) = (Arc::new(page), exporter.delivery.mipmaps == Some(true));
    let import = Import {
        size,
        content: page.content,
        filter: frames.filter,
        has_mips,
        ..Import::default()
    };
    let mut sets = Vec::new();
    for &image in &exporter.delivery.images {
        let name = stem.clone() + &exporter.ending(image);
        let encoding = Encoding::new(&page, image, exporter.engine(), has_mips, false);
        let mut set = FileSet::new(image);
        if exporter.engine().reads_meta() {
            set.editor_files
                .push(unity::meta(exporter.target, &name, &import));
        }
        set.pictures.push(exporter.picture(name, &page, encoding)?);
        set.video_memory = video_memory(size, image, has_mips);
        sets.push(set);
    }
    Ok(Composed {
        frame_positions,
        ..sets.into()
    })
}

fn animation(exporter: &Exporter, stem: &str, frames: &Frames) -> Result<Composed<'static>> {
    if let Some(other) = exporter
        .delivery
        .images
        .iter()
        .find(|image| **image != ImageFormat::PNG)
    {
        let what = if other.codec == Codec::Png {
            "`png` with `colors`".into()
        } else {
            format!("`{}`", other.codec.name())
        };
        let error = Diagnostic::new(format!(
            "it is animated, and only plain `png` holds an animation, not {what}"
        ));
        return Err(error
            .hint("bake it in a flipbook, or take one `frame` of it")
            .about("images"));
    }
    let timed = frames.frames.iter().map(|frame| {
        (
            &frame.image,
            frame.duration_ms.unwrap_or(1000.0 / DEFAULT_FPS),
        )
    });
    let looping = frames.animations.first().is_none_or(|whole| whole.looping);
    let file = OutputFile::new(
        format!("{stem}.png"),
        png::encode_animation(&timed.collect::<Vec<_>>(), looping),
    );
    let memory = frames
        .frames
        .iter()
        .map(|frame| frame.image.len() as u64)
        .sum();
    let set = FileSet {
        data: vec![file],
        video_memory: memory,
        ..FileSet::new(ImageFormat::PNG)
    };
    Ok(vec![set].into())
}
