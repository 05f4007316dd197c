//! A sheet's pages in each picture format, each followed by the data files that name them.

use rayon::prelude::*;

use super::formats;
use super::page::PageStyle;
use super::sheet::Sheet;
use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, video_memory};
use crate::export::exporter::{Export, Exporter, OutputFile};
use crate::files::Digest;
use crate::pixels::{Filter, Plane};
use crate::settings::Format;

pub fn page_style(exporter: &Exporter, plane: Plane, filter: Filter) -> PageStyle {
    PageStyle {
        plane,
        filter,
        flips_green: plane == Plane::Normal && exporter.engine().normals_point_down,
    }
}

/// `pages` has each of the sheet's planes for each of its pages in turn.
/// Returns the key of the first page as a plain PNG, if one was written.
pub fn write_sheet(
    exporter: &Exporter,
    mut sheet: Sheet,
    pages: &[Page],
    formats: &[Format],
    export: &mut Export,
) -> Result<Option<Digest>> {
    formats::check(&sheet, formats)?;
    sheet.names.capitalises_maps = formats.contains(&Format::Unreal);
    let places: Vec<_> = sheet
        .pages()
        .flat_map(|page| sheet.planes().map(move |plane| (page, plane)))
        .collect();
    let mut plain_png = None;
    for (index, &image) in exporter.delivery.images.iter().enumerate() {
        sheet.names.picture_ending = exporter.ending(image);
        sheet.names.data_infix = if index == 0 {
            String::new()
        } else {
            format!(".{}", image.codec.name())
        };
        let encoding = |page| {
            Encoding::new(
                page,
                image,
                exporter.engine(),
                sheet.has_mips,
                sheet.premultiplied,
            )
        };
        let encode = |(page, &(number, plane))| {
            let name = sheet.picture_file(number, plane);
            Ok(exporter
                .encode(&name, page, &encoding(page))?
                .map(|encoded| OutputFile::of_page(name, encoded)))
        };
        let write_data = || formats::write(exporter.target, &sheet, formats);
        // A slow format's pictures may not be ready, and then its data files are not wanted.
        let is_slow = encoding(&pages[0]).is_slow();
        let (pictures, data) = rayon::join(
            || {
                pages
                    .par_iter()
                    .zip(&places)
                    .map(encode)
                    .collect::<Vec<Result<_>>>()
            },
            || (!is_slow).then(write_data),
        );
        let pictures: Vec<_> = pictures.into_iter().collect::<Result<_>>()?;
        let Some(mut files) = pictures.into_iter().collect::<Option<Vec<_>>>() else {
            export.is_incomplete = true;
            continue;
        };
        plain_png = plain_png.or(files[0].page.filter(|_| encoding(&pages[0]).is_plain_png()));
        // An editor reads a `.meta`, and no game does.
        let (for_editor, for_game): (Vec<_>, Vec<_>) = data
            .unwrap_or_else(write_data)?
            .into_iter()
            .partition(|file| file.name.ends_with(Format::Unity.traits().ending));
        files.extend(for_game);
        let memory = pages
            .iter()
            .map(|page| video_memory(page.size, image, sheet.has_mips));
        export.add_loaded(exporter, image, files, memory.sum());
        export.files.extend(for_editor);
    }
    Ok(plain_png)
}
