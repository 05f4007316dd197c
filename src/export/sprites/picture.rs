//! A texture target's picture.

use std::sync::Arc;

use super::cells::Cells;
use super::formats::godot::{Canvas, TileSet};
use super::sheet::{FileNames, link};
use super::tileset;
use super::write::page_style;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::encode::{Encoding, Page, png, video_memory};
use crate::export::runtime::godot;
use crate::export::unity::Import;
use crate::export::{Composed, Exporter, FileSet, OutputFile, editors};
use crate::files::Digest;
use crate::limits;
use crate::pack::Grid;
use crate::pixels::{Content, Filter, Frames, Plane, is_opaque};
use crate::settings::{Codec, DEFAULT_FPS, Format, ImageFormat};

/// A still with its normal map if it has one, or an APNG. `drawing` is the key of the frames.
/// `is_baked` says that effects ran, so clear pixels have no colour of their own to keep.
pub fn picture<'a>(
    exporter: &Exporter,
    name: &str,
    (drawing, frames): (Digest, &'a Frames),
    maps: &[Plane],
    is_baked: bool,
) -> Result<Composed<'a>> {
    let stem = exporter.resolution.stem(name);
    let maps = maps.iter().copied().chain([Plane::Runtime]);
    let maps = maps.filter(|&map| frames.frames[0].plane(map).is_some());
    let planes = std::iter::once(Plane::Color).chain(maps);
    let stem_of = |plane: Plane| match plane {
        Plane::Color => stem.clone(),
        map => format!("{stem}_{}", map.name()),
    };
    let [frame] = &frames.frames[..] else {
        let sets = planes.map(|plane| animation(exporter, &stem_of(plane), frames, plane));
        return Ok(sets.collect::<Result<Vec<_>>>()?.into());
    };
    let size = frame.size();
    limits::check_frames(size[0], size[1], 1)?;
    let cells = Cells {
        id: drawing,
        frames: vec![frame],
        grid: Grid::with_columns(1, size, 1),
        margin: 0,
        size,
    };
    let page = |plane: Plane| {
        let style = page_style(exporter, plane, frames.filter);
        if plane != Plane::Color {
            return cells.clone().bled(style);
        }
        let mut page = match frames.content {
            Content::Color if is_baked => cells.clone().bled(style),
            content => cells.clone().untouched(content),
        };
        page.needs_alpha = !is_opaque(&frame.image);
        page
    };
    let pages = Vec::from_iter(planes.map(|plane| (plane, stem_of(plane), Arc::new(page(plane)))));
    let images = exporter.delivery.images.iter();
    let tiles = exporter
        .engine()
        .is_godot()
        .then(|| tileset::of_sheet(frames))
        .flatten();
    let sets = images.map(|&image| still(exporter, &pages, image, frames.filter, tiles.as_ref()));
    let map = format!("{}.png", stem_of(Plane::Runtime));
    let material = exporter
        .played
        .is_for_godot()
        .then(|| godot::sprite_material(exporter, &stem, frames.filter, Some(&map)));
    Ok(Composed {
        frame_positions: vec![[0, 0]],
        other_files: Vec::from_iter(material),
        ..sets.collect::<Result<Vec<_>>>()?.into()
    })
}

/// Each page, given with its plane and its file's stem, in one picture format. The colours come first.
/// With `tiles`, Godot's resource is a `TileSet`.
pub(super) fn still<'a>(
    exporter: &Exporter,
    pages: &[(Plane, String, Arc<Page<'a>>)],
    image: ImageFormat,
    filter: Filter,
    tiles: Option<&TileSet>,
) -> Result<FileSet<'a>> {
    let (mut set, has_mips) = (FileSet::new(image), exporter.delivery.mipmaps == Some(true));
    if let Some(why) = exporter
        .engine()
        .alpha_refusal(image)
        .filter(|_| pages[0].2.needs_alpha)
    {
        return Err(Diagnostic::new(why).about("images"));
    }
    let mut names = FileNames::new(exporter.resolution);
    names.choose(exporter, image);
    let file = |stem: &str, page: &Page| {
        format!(
            "{stem}{}",
            exporter.ending(exporter.format_of(page, image, has_mips).0)
        )
    };
    if exporter.engine().is_godot() || tiles.is_some() {
        let link_of = |wanted: Plane| {
            let (_, stem, page) = pages.iter().find(|(plane, ..)| *plane == wanted)?;
            Some(link(&file(stem, page)))
        };
        let canvas = Canvas {
            color: link_of(Plane::Color).unwrap_or_default(),
            normal: link_of(Plane::Normal),
            runtime: link_of(Plane::Runtime),
            filter,
            has_mips,
        };
        let name = names.data_file(&pages[0].1, Format::Godot);
        let text = tiles.map_or_else(|| canvas.resource(), |tiles| tiles.resource(&canvas));
        set.data.push(OutputFile::new(name, text));
    }
    for (_, stem, page) in pages {
        let (name, (image, has_mips)) =
            (file(stem, page), exporter.format_of(page, image, has_mips));
        let import = Import {
            size: page.size,
            content: page.content,
            is_exact: page.is_exact,
            filter,
            has_mips,
            ..Import::default()
        };
        set.editor_files
            .extend(editors::sidecar(exporter, &name, image, &import));
        let encoding = Encoding::new(page, image, exporter.engine(), has_mips, false);
        set.pictures.push(exporter.picture(name, page, encoding)?);
        set.video_memory += video_memory(page.size, image, has_mips);
    }
    Ok(set)
}

fn animation(
    exporter: &Exporter,
    stem: &str,
    frames: &Frames,
    plane: Plane,
) -> Result<FileSet<'static>> {
    if let Some(other) = exporter
        .delivery
        .images
        .iter()
        .find(|image| image.codec != Codec::Png || image.colors.is_some())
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
    let mut animations = frames.animations.iter();
    let order = match animations.find(|animation| animation.name.is_empty()) {
        Some(whole) => whole.played(),
        None => (0..frames.frames.len()).collect(),
    };
    let timed = order.iter().filter_map(|&index| {
        let frame = &frames.frames[index];
        let duration = frame.duration_ms.unwrap_or(1000.0 / DEFAULT_FPS);
        Some((frame.plane(plane)?, duration))
    });
    let looping = frames.animations.first().is_none_or(|whole| whole.looping);
    let bytes = png::encode_animation(&timed.collect::<Vec<_>>(), looping);
    let memory = frames.frames.iter().map(|frame| frame.image.len() as u64);
    Ok(FileSet {
        data: vec![OutputFile::new(format!("{stem}.png"), bytes)],
        video_memory: memory.sum(),
        ..FileSet::new(ImageFormat::PNG)
    })
}
