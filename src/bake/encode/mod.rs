//! The encode and describe stages: composed pages into files. A page is encoded only if no cache has its file.

mod background;
mod bundle;
mod cached;
mod preview;

use std::collections::HashMap;

use rayon::prelude::*;

pub use background::Background;
pub use bundle::Bundle;
use cached::Encoder;
pub use preview::PreviewFormat;

use super::context::Context;
use super::draw::drawing::PageCopy;
use crate::cache::Size;
use crate::diagnostic::Result;
use crate::export::{Composed, FileSet, OutputFile, Picture};
use crate::settings::{ImageFormat, Resolution};

/// Encodes the files of one resolution, and adds them to `bundle`. If a plain PNG among them holds the input's frames
/// exactly, returns where the frames lie in it.
pub fn encode(
    context: &Context,
    composed: Composed,
    resolution: Resolution,
    bundle: &mut Bundle,
) -> Result<Option<PageCopy>> {
    let encoder = Encoder::new(context);
    let mut copy = None;
    let draft = draft_format(&composed).filter(|_| context.writes_drafts);
    for mut set in composed.sets {
        let mut size = Size {
            image: set.image.codec.name().into(),
            resolution: resolution.0,
            download: 0,
            video_memory: set.video_memory,
            largest: composed.largest_inputs.clone(),
        };
        let mut pictures = encode_pictures(&encoder, &set.pictures)?;
        if let Some(draft) =
            draft.filter(|draft| pictures.is_none() && draft.codec == set.image.codec)
        {
            bundle.is_incomplete = true;
            set.pictures
                .iter_mut()
                .filter(|picture| !picture.page.is_exact)
                .for_each(|picture| picture.encoding.format = draft);
            pictures = encode_pictures(&encoder, &set.pictures)?;
        }
        let Some(pictures) = pictures else {
            bundle.is_incomplete = true;
            // Start encoding the container's pictures too, so that the next build finds everything ready.
            if let Some(container) = &set.container {
                encode_pictures(&encoder, &container.pictures)?;
            }
            continue;
        };
        if let (Some(first), [_, ..]) = (set.pictures.first(), &composed.frame_positions[..])
            && let Some(page) = pictures[0].page.filter(|_| first.encoding.is_plain_png())
        {
            copy = Some(PageCopy {
                page,
                positions: composed.frame_positions.clone(),
                is_bled: !first.page.keeps_hidden_color,
            });
        }
        let listings = std::mem::take(&mut set.listings);
        match describe(&encoder, set, pictures, &mut size, &mut bundle.notes)? {
            Some(files) => {
                bundle.files.extend(files);
                bundle.listings.extend(listings);
                size.add_to(&mut bundle.sizes);
            }
            None => bundle.is_incomplete = true,
        }
    }
    bundle.files.extend(composed.other_files);
    // Each picture format's set lists the same runtime map, so drop the duplicates.
    let mut seen = HashMap::new();
    bundle.files.retain(|file| {
        seen.insert(file.name.clone(), file.bytes.clone())
            .is_none_or(|bytes| bytes != file.bytes)
    });
    if let Some((file, listing)) = composed.copy {
        bundle.add_copy(file, listing);
    }
    bundle.has_encoded |= encoder.has_encoded();
    Ok(copy)
}

/// The quick format that can stand in for a slow one under the same file names: PNG, or failing that WebP.
fn draft_format(composed: &Composed) -> Option<ImageFormat> {
    let is_written = |draft: &ImageFormat| {
        composed
            .sets
            .iter()
            .any(|set| set.image.codec == draft.codec)
    };
    [ImageFormat::PNG, ImageFormat::QUICK_WEBP]
        .into_iter()
        .find(is_written)
}

/// `None` while a slow encoder is still at work on any of them.
fn encode_pictures(encoder: &Encoder, pictures: &[Picture]) -> Result<Option<Vec<OutputFile>>> {
    // Collected twice, so that the error is the first picture's whichever thread fails first.
    let files: Vec<_> = pictures
        .par_iter()
        .map(|picture| encoder.encode(picture))
        .collect();
    let files: Vec<_> = files.into_iter().collect::<Result<_>>()?;
    Ok(files.into_iter().collect())
}

/// All of a set's files, with the pictures before the data that names them. `None` while its container's pictures are not ready.
fn describe(
    encoder: &Encoder,
    set: FileSet,
    mut files: Vec<OutputFile>,
    size: &mut Size,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<OutputFile>>> {
    let mut data = set.data;
    if let Some(container) = set.container {
        let Some(pictures) = encode_pictures(encoder, &container.pictures)? else {
            return Ok(None);
        };
        let written = (container.write)(pictures)?;
        data.push(OutputFile::new(container.name, written.bytes));
        size.video_memory += written.video_memory;
        // The notes are the same at every resolution, so replace them and do not append.
        *notes = written.notes;
    }
    let loaded = files
        .iter()
        .zip(&set.pictures)
        .filter(|(_, picture)| picture.is_loaded);
    let loaded = loaded.map(|(file, _)| file).chain(&data);
    size.download = loaded.map(|file| file.bytes.len() as u64).sum();
    files.extend(data.into_iter().chain(set.editor_files));
    Ok(Some(files))
}
