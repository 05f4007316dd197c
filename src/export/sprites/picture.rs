//! A texture target's picture.

use super::cells::{Cells, largest};
use super::write::page_style;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::encode::{Encoding, png, video_memory};
use crate::export::exporter::{Export, Exporter, OutputFile, PageCopy};
use crate::export::unity::{self, Import};
use crate::files::Digest;
use crate::limits;
use crate::pack::Grid;
use crate::pixels::{Frame, Frames, Plane, is_opaque};
use crate::settings::{Codec, DEFAULT_FPS, ImageFormat, PictureSettings};

/// A still, a sheet put together again, or an APNG. `drawing` is the key of the frames.
/// `is_baked` says that effects ran, so clear pixels have no colour of their own to keep.
pub fn picture(
    exporter: &Exporter,
    name: &str,
    (drawing, frames): (Digest, &Frames),
    settings: &PictureSettings,
    is_baked: bool,
) -> Result<Export> {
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
        frames: &shown,
        grid,
        margin,
        size,
    };
    let mut page = if is_baked {
        cells.bled(page_style(exporter, Plane::Color, frames.filter))
    } else {
        cells.untouched()
    };
    page.needs_alpha = !shown.iter().all(|frame| is_opaque(&frame.image));

    let mut export = Export::default();
    let has_mips = exporter.delivery.mipmaps == Some(true);
    for &image in &exporter.delivery.images {
        let (name, encoding) = (
            stem.clone() + &exporter.ending(image),
            Encoding::new(&page, image, exporter.engine(), has_mips, false),
        );
        let Some(encoded) = exporter.encode(&name, &page, &encoding)? else {
            export.is_incomplete = true;
            continue;
        };
        if encoding.is_plain_png() {
            let copy = |frame| PageCopy {
                frame,
                plane: Plane::Color,
                page: encoded.key,
                position: cells.position(frame),
            };
            export.copies = (0..shown.len()).map(copy).collect();
        }
        let meta = exporter.engine().reads_meta().then(|| {
            unity::meta(
                exporter.target,
                &name,
                &Import {
                    size,
                    content: page.content,
                    filter: frames.filter,
                    has_mips,
                    ..Import::default()
                },
            )
        });
        export.add_loaded(
            exporter,
            image,
            vec![OutputFile::of_page(name, encoded)],
            video_memory(size, image, has_mips),
        );
        export.files.extend(meta);
    }
    Ok(export)
}

fn animation(exporter: &Exporter, stem: &str, frames: &Frames) -> Result<Export> {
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
    let mut export = Export::default();
    export.add_loaded(exporter, ImageFormat::PNG, vec![file], memory);
    Ok(export)
}
