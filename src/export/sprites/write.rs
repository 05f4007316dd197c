//! A sheet's pages in each picture format, with the data files that name them.

use std::sync::Arc;

use super::formats;
use super::page::PageStyle;
use super::sheet::Sheet;
use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, video_memory};
use crate::export::runtime::godot;
use crate::export::{Exporter, FileSet};
use crate::listing::{Asset, Listing, Sampling};
use crate::pixels::{Filter, Plane};
use crate::settings::Format;
use crate::sidecar::Sidecar;

pub fn page_style(exporter: &Exporter, plane: Plane, filter: Filter) -> PageStyle {
    PageStyle {
        plane,
        filter,
        flips_green: plane == Plane::Normal && exporter.engine().normals_point_down,
    }
}

/// One set of files for each picture format. `pages` has the planes of the sheet's first page, then those of its second, and so on.
pub fn file_sets<'a>(
    exporter: &Exporter,
    mut sheet: Sheet,
    pages: Vec<Page<'a>>,
    formats: &[Format],
) -> Result<Vec<FileSet<'a>>> {
    formats::check(&sheet, formats)?;
    sheet.names.capitalises_maps = formats.contains(&Format::Unreal);
    let pages: Vec<_> = pages.into_iter().map(Arc::new).collect();
    let places: Vec<_> = sheet
        .pages()
        .flat_map(|page| sheet.planes().map(move |plane| (page, plane)))
        .collect();
    let mut sets = Vec::new();
    for &image in &exporter.delivery.images {
        sheet.names.choose(exporter, image);
        let mut set = FileSet::new(image);
        for (page, &(number, plane)) in pages.iter().zip(&places) {
            let (name, engine) = (sheet.picture_file(number, plane), exporter.engine());
            let (format, has_mips) = exporter.format_of(page, image, sheet.has_mips);
            let encoding = Encoding::new(page, format, engine, has_mips, sheet.premultiplied);
            set.pictures.push(exporter.picture(name, page, encoding)?);
            set.video_memory += video_memory(page.size, format, has_mips);
        }
        (set.editor_files, set.data) = formats::write(&sheet, formats)?
            .into_iter()
            .partition(|file| Sidecar::named(&file.name).is_some());
        if sheet.maps.contains(&Plane::Runtime) && formats.contains(&Format::Godot) {
            let stem = exporter.resolution.stem(sheet.name);
            set.data
                .push(godot::sprite_material(exporter, &stem, sheet.filter, None));
        }
        set.listings.extend(listing(exporter, &sheet, formats));
        let is_first_of_several = sets.is_empty() && exporter.delivery.images.len() > 1;
        if is_first_of_several
            && exporter.engine().finds_format_in_name
            && formats.contains(&Format::Json)
        {
            // A game loads either these or the files with the plain names, so only those count towards the budget.
            sheet.names.data_infix = format!(".{}", image.codec.name());
            set.editor_files
                .extend(formats::write(&sheet, &[Format::Json])?);
        }
        sets.push(set);
    }
    Ok(sets)
}

/// Names the data file that the engine reads, or else the one that most loaders do.
fn listing(exporter: &Exporter, sheet: &Sheet, formats: &[Format]) -> Option<Listing> {
    let preferred = exporter.engine().formats.iter().chain(&[Format::Json]);
    // Unity's format has no file that a loader could start from.
    let is_loaded = |format: &&Format| formats.contains(format) && **format != Format::Unity;
    let (asset, file) = match preferred.chain(formats).find(is_loaded) {
        Some(&format) => (Asset::Sheet(format), sheet.data_file(0, format)),
        None => (Asset::Picture, sheet.picture_file(0, Plane::Color)),
    };
    let (image, delivery) = (sheet.names.image, exporter.delivery);
    let mut listing = exporter.listing(asset, sheet.name, &file, image)?;
    listing.sampling = Sampling {
        is_nearest: sheet.filter == Filter::Nearest,
        has_mips: sheet.has_mips,
        is_premultiplied: sheet.premultiplied,
    };
    if image == delivery.images[0] && exporter.resolution == delivery.resolutions[0] {
        listing.frames = sheet
            .entries
            .iter()
            .map(|entry| entry.name.clone())
            .collect();
        listing.animations = sheet
            .clips
            .iter()
            .map(|clip| clip.animation.name.clone())
            .collect();
    }
    Some(listing)
}
