//! The sheets that Unreal's Paper2D imports: TexturePacker's JSON, with `pivot` in place of `anchor`.

use serde_json::json;

use super::json::{FrameData, hash_document, meta};
use crate::diagnostic::Result;
use crate::export::OutputFile;
use crate::export::sprites::naming::refuse_repeats;
use crate::export::sprites::sheet::Sheet;
use crate::settings::Format;

/// The importer warns of any `app` that does not start so.
const APP: &str = "http://www.codeandweb.com/texturepacker (compatible; fxbake)";

pub fn write(sheet: &Sheet) -> Result<Vec<OutputFile>> {
    let folded: Vec<_> = sheet
        .entries
        .iter()
        .map(|entry| entry.name.to_lowercase())
        .collect();
    let names = folded
        .iter()
        .zip(&sheet.entries)
        .map(|(name, entry)| (name.as_str(), entry.path));
    refuse_repeats(
        "frames of the `unreal` format, which ignores letter case,",
        names,
    )?;
    let file = |page| {
        let frames = sheet
            .entries
            .iter()
            .filter(|entry| entry.places[0].page == page)
            .map(|entry| {
                let mut frame = FrameData::new(entry, entry.places[0]);
                frame.pivot = frame.anchor.take();
                (&entry.name, frame)
            });
        let mut meta = meta(sheet, page);
        (meta["app"], meta["target"]) = (APP.into(), "paper2d".into());
        OutputFile::new(
            sheet.data_file(page, Format::Unreal),
            hash_document(frames, &json!({ "meta": meta })),
        )
    };
    Ok(sheet.pages().map(file).collect())
}
