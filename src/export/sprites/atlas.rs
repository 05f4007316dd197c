//! Many frames packed into pages.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::naming::{self, Sprite};
use super::page::atlas_page;
use super::sheet::{Clip, FileNames, Place, Sheet, SheetFrame};
use super::tile::{Tile, stored_part};
use super::tileset;
use super::write::{file_sets, page_style};
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::RAY_STEP;
use crate::export::encode::png::KeptStrips;
use crate::export::{Composed, Exporter, FileSet};
use crate::limits::GAP_PIXELS;
use crate::manifest::spelling::folded;
use crate::pack::{self, Page, Rect, Rules};
use crate::pixels::{Filter, Plane, is_opaque};
use crate::plan::names::join;
use crate::settings::{AtlasSettings, Codec, Format, Turn};

/// The inputs that are named when an atlas is over its budget.
const LARGEST_NAMED: usize = 5;
/// Half a pixel of the third mip level, which is as far as filtering there reaches from a frame.
const MIP_MARGIN: u32 = 4;

/// What one atlas keeps between builds under `watch`, to save time. It never changes the result.
#[derive(Default)]
pub struct AtlasMemory {
    packing: Option<Packing>,
    /// By the address of their frames, which the tiles keep alive, and by their trimming.
    tiles: HashMap<(usize, bool), Arc<[Tile]>>,
    /// By the name of the sheet.
    layouts: HashMap<String, (Pieces, Vec<Page>)>,
    /// By the same, for each plane of each page in turn.
    strips: HashMap<String, Vec<Arc<KeptStrips>>>,
}

/// The settings at one resolution, with what the picture formats ask of the layout.
#[derive(Clone, PartialEq)]
struct Packing {
    settings: AtlasSettings,
    alignment: u32,
    /// The number of which a page's sides must be multiples.
    side_unit: u32,
    has_mips: bool,
}

/// All that a layout depends on, beside the [`Packing`].
#[derive(PartialEq)]
struct Pieces {
    sizes: Vec<[u32; 2]>,
    may_turn: Vec<bool>,
    groups: Vec<Vec<usize>>,
}

/// A target's atlas or, if it is split, one for each folder.
pub fn atlas(
    exporter: &Exporter,
    sprites: &[Sprite],
    settings: &AtlasSettings,
    memory: &mut AtlasMemory,
) -> Result<Composed<'static>> {
    let packing = Packing::new(exporter, settings);
    if memory.packing.as_ref() != Some(&packing) {
        *memory = AtlasMemory {
            packing: Some(packing.clone()),
            ..AtlasMemory::default()
        };
    }
    let mut sprites: Vec<&Sprite> = sprites.iter().collect();
    naming::sort(&mut sprites);
    let tiles = memory.cut(&sprites, &packing)?;

    let mut sheets = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (&sprite, tiles) in sprites.iter().zip(&tiles) {
        let name = sprite
            .folder
            .as_deref()
            .filter(|_| settings.split.is_some());
        let (sprites, all_tiles) = sheets.entry(name.unwrap_or(exporter.target)).or_default();
        sprites.push(sprite);
        all_tiles.extend(tiles.iter());
    }
    memory
        .layouts
        .retain(|name, _| sheets.contains_key(name.as_str()));
    memory
        .strips
        .retain(|name, _| sheets.contains_key(name.as_str()));
    packing.check_gaps(sheets.values().flat_map(|(_, tiles)| distinct(tiles).0))?;
    let mut sets = Vec::new();
    let mut owners = HashMap::new();
    for (name, (sprites, tiles)) in &sheets {
        let mut names = FileNames::new(exporter.resolution);
        names.taken_numbers = sheets
            .keys()
            .filter_map(|other| page_number(name, other))
            .collect();
        let mut own = compose_sheet(exporter, (name, names), sprites, tiles, &packing, memory)?;
        for listing in own.iter_mut().flat_map(|set| &mut set.listings) {
            listing.bundle = (*name != exporter.target).then(|| name.to_string());
        }
        for sprite in sprites
            .iter()
            .filter(|_| settings.formats.contains(&Format::Godot))
        {
            own.extend(tileset::of_atlas(exporter, sprite, &packing.settings.maps)?);
        }
        claim_files(name, &own, &mut owners)?;
        sets.extend(own);
    }
    Ok(Composed {
        largest_inputs: largest_inputs(&sprites, &tiles),
        ..sets.into()
    })
}

/// The number of the page of the sheet `name` that would be called `other`: 1 for `level` and `level-1`.
fn page_number(name: &str, other: &str) -> Option<usize> {
    let (stem, number) = other.rsplit_once('-')?;
    number.parse().ok().filter(|_| folded(stem) == folded(name))
}

/// Refuses two folders of a split atlas that would write the same file. `owners` has the folder of each file so far.
fn claim_files<'a>(
    folder: &'a str,
    sets: &[FileSet],
    owners: &mut HashMap<String, &'a str>,
) -> Result<()> {
    for set in sets {
        let pictures = set.pictures.iter().map(|picture| &picture.name);
        for file in pictures.chain(set.data.iter().map(|file| &file.name)) {
            if let Some(other) = owners
                .insert(folded(file), folder)
                .filter(|other| *other != folder)
            {
                let message = format!(
                    "the atlases of the folders `{other}` and `{folder}` would both have a file called {file}"
                );
                return Err(Diagnostic::new(message)
                    .hint("rename one of the folders")
                    .about("split"));
            }
        }
    }
    Ok(())
}

fn compose_sheet(
    exporter: &Exporter,
    (name, names): (&str, FileNames),
    sprites: &[&Sprite],
    tiles: &[&Tile],
    packing: &Packing,
    memory: &mut AtlasMemory,
) -> Result<Vec<FileSet<'static>>> {
    let settings = &packing.settings;
    let (mut entries, mut clips) = naming::name_frames(name, sprites)?;
    let (distinct, piece_of) = distinct(tiles);
    // Shaders disagree on whether a turned frame's normals turn with it, and engines cannot draw a turned nine-slice.
    let mut may_turn =
        vec![settings.rotate && !settings.maps.contains(&Plane::Normal); distinct.len()];
    for ((entry, tile), &piece) in entries.iter_mut().zip(tiles).zip(&piece_of) {
        entry.trim = tile.trim;
        may_turn[piece] &= entry.nine_slice.is_none();
    }
    let pieces_of = |clip: &Clip| clip.animation.frames.iter().map(|&i| piece_of[i]).collect();
    let pieces = Pieces {
        sizes: distinct.iter().map(|tile| tile.trim.size()).collect(),
        may_turn,
        groups: clips.iter().map(pieces_of).collect(),
    };
    let layout = memory.pack(name, pieces, packing);
    assign_places(&mut entries, &mut clips, &piece_of, &layout);

    let sheet = Sheet {
        name,
        page_sizes: layout.iter().map(|page| page.size).collect(),
        entries,
        clips,
        premultiplied: settings.premultiply,
        maps: &settings.maps,
        grid: None,
        filter: prevailing_filter(sprites),
        has_mips: packing.has_mips,
        names,
    };
    let turn = settings
        .formats
        .iter()
        .find_map(|format| format.traits().turn)
        .unwrap_or(Turn::Clockwise);
    let wants_jpeg = exporter
        .delivery
        .images
        .iter()
        .any(|image| image.codec == Codec::Jpeg);
    let mut frames = sprites.iter().flat_map(|sprite| &sprite.frames.frames);
    let needs_alpha = !(wants_jpeg && frames.all(|frame| is_opaque(&frame.image)));
    let strips = memory.strips.entry(name.into()).or_default();
    strips.resize_with(layout.len() * sheet.planes().count(), Arc::default);
    let mut pages = Vec::new();
    for (page, (layer, plane)) in layout
        .iter()
        .flat_map(|page| sheet.planes().enumerate().map(move |layer| (page, layer)))
    {
        let mut page = atlas_page(
            page,
            &distinct,
            layer,
            page_style(exporter, plane, sheet.filter),
            turn,
            strips[pages.len()].clone(),
        );
        page.needs_alpha &= needs_alpha;
        pages.push(page);
    }
    file_sets(exporter, sheet, pages, &settings.formats)
}

/// An engine filters a whole page one way, so it is told that of most of the art.
fn prevailing_filter(sprites: &[&Sprite]) -> Filter {
    let area = |filter| {
        let frames = sprites
            .iter()
            .filter(|sprite| sprite.frames.filter == filter)
            .flat_map(|sprite| &sprite.frames.frames);
        frames.map(|frame| frame.image.len()).sum::<usize>()
    };
    if area(Filter::Nearest) > area(Filter::Smooth) {
        Filter::Nearest
    } else {
        Filter::Smooth
    }
}

/// The files that take most room, each with its share.
fn largest_inputs(sprites: &[&Sprite], tiles: &[Arc<[Tile]>]) -> Vec<(String, f32)> {
    let mut areas = BTreeMap::<&str, u64>::new();
    for (sprite, tiles) in sprites.iter().zip(tiles) {
        *areas.entry(&sprite.path).or_default() += tiles
            .iter()
            .map(|tile| u64::from(tile.trim.width * tile.trim.height))
            .sum::<u64>();
    }
    let total: u64 = areas.values().sum();
    let mut areas = Vec::from_iter(areas);
    areas.sort_by_key(|&(_, area)| std::cmp::Reverse(area));
    let share =
        |(path, area): (&str, u64)| (path.to_owned(), (area * 1000 / total) as f32 / 1000.0);
    areas.into_iter().take(LARGEST_NAMED).map(share).collect()
}

impl Packing {
    fn new(exporter: &Exporter, settings: &AtlasSettings) -> Self {
        let mut settings = settings.at(exporter.resolution);
        let has_mips = exporter.delivery.mipmaps == Some(true);
        if !exporter.played.runtime.is_empty() {
            settings.maps.push(Plane::Runtime);
        }
        let engine = exporter.engine();
        if has_mips {
            settings.extrude = settings.extrude.max(MIP_MARGIN);
            settings.power_of_two |= engine.mips_need_power_of_two || engine.compresses_pages;
        }
        if exporter.played.runtime.step("dissolve").is_some() {
            // The shader's rays stop at a gap, so they must not be able to step over one.
            let stride = (RAY_STEP * exporter.resolution.0.max(1.0)).ceil() as u32;
            settings.padding = settings.padding.max(stride + 1 + 2 * settings.extrude);
        }
        let side_unit = engine.page_unit().min(settings.max_size);
        settings.max_size -= settings.max_size % side_unit;
        Self {
            settings,
            alignment: exporter.delivery.alignment(),
            side_unit,
            has_mips,
        }
    }

    fn rules(&self) -> Rules {
        let AtlasSettings {
            max_size,
            padding,
            extrude,
            power_of_two,
            ..
        } = self.settings;
        // One clear pixel more keeps a frame's bleed out of its neighbour's blocks.
        let border = if self.alignment > 1 {
            padding.div_ceil(2).max(extrude + 1)
        } else {
            extrude
        };
        Rules {
            max_size,
            gap: padding.max(2 * extrude),
            border,
            power_of_two,
        }
    }

    /// Refuses an `extrude` or a `padding` that would blow many small tiles up into more pages than memory holds.
    fn check_gaps<'a>(&self, tiles: impl Iterator<Item = &'a Tile>) -> Result<()> {
        let gap = u64::from(self.rules().gap);
        let around = |tile: &Tile| gap * (u64::from(tile.trim.width + tile.trim.height) + gap);
        let pixels: u64 = tiles
            .map(|tile| around(tile) * tile.layers.len() as u64)
            .sum();
        if pixels > GAP_PIXELS {
            let message = format!(
                "`extrude` and `padding` add {pixels} pixels to the pages, past the limit of {GAP_PIXELS}"
            );
            let key = if self.settings.padding > 2 * self.settings.extrude {
                "padding"
            } else {
                "extrude"
            };
            return Err(Diagnostic::new(message).about(key));
        }
        Ok(())
    }

    fn largest_frame(&self) -> u32 {
        self.rules().largest_page() / self.alignment * self.alignment
    }

    fn pack(
        &self,
        Pieces {
            sizes,
            may_turn,
            groups,
        }: &Pieces,
    ) -> Vec<Page> {
        let mut pages = match self.alignment {
            // Sampling clamps at a page's edge, so a frame that fills a page can do without extrusion there.
            1 => pack::pack(
                sizes,
                may_turn,
                groups,
                &self.rules().making_room_for(sizes),
            ),
            unit => pack::pack_aligned(sizes, may_turn, groups, &self.rules(), unit),
        };
        for page in &mut pages {
            page.size = page.size.map(|side| side.next_multiple_of(self.side_unit));
        }
        pages
    }
}

impl AtlasMemory {
    fn cut(&mut self, sprites: &[&Sprite], packing: &Packing) -> Result<Vec<Arc<[Tile]>>> {
        let key = |sprite: &Sprite| (Arc::as_ptr(&sprite.frames).addr(), sprite.trims);
        let results: Vec<Result<Arc<[Tile]>>> = sprites
            .par_iter()
            .map(|sprite| match self.tiles.get(&key(sprite)) {
                Some(tiles) => Ok(tiles.clone()),
                None => cut_sprite(sprite, packing),
            })
            .collect();
        let cut: Vec<Arc<[Tile]>> = results.into_iter().collect::<Result<_>>()?;
        let kept = sprites
            .iter()
            .zip(&cut)
            .map(|(sprite, tiles)| (key(sprite), tiles.clone()));
        self.tiles = kept.collect();
        Ok(cut)
    }

    fn pack(&mut self, name: &str, pieces: Pieces, packing: &Packing) -> Vec<Page> {
        let pages = match self.layouts.remove(name) {
            Some((known, pages)) if known == pieces => pages,
            _ => packing.pack(&pieces),
        };
        self.layouts.insert(name.into(), (pieces, pages.clone()));
        pages
    }
}

fn cut_sprite(sprite: &Sprite, packing: &Packing) -> Result<Arc<[Tile]>> {
    let settings = &packing.settings;
    let frames = sprite.frames.frames.par_iter();
    let trims: Vec<Rect> = frames.map(|f| stored_part(f, sprite.trims)).collect();
    let largest = packing.largest_frame();
    let too_large = |trim: &Rect| trim.width.max(trim.height) > largest;
    if let Some(index) = trims.iter().position(too_large) {
        let name = join(&sprite.name, &sprite.frames.frames[index].name);
        let Rect { width, height, .. } = trims[index];
        let message = format!(
            "the frame `{name}` is {width} x {height}, but a page of `max_size` {} holds at most {largest} x {largest}",
            settings.max_size
        );
        let error = Diagnostic::new(message).in_file(&sprite.path);
        return Err(error.hint("raise `max_size`, or give the input a `cell` or a `scale`"));
    }
    let cut = |(index, trim)| Tile::cut(&sprite.frames, index, trim, settings);
    Ok(trims.into_par_iter().enumerate().map(cut).collect())
}

/// The first of each set of equal tiles, and for every tile the index of its equal among those.
fn distinct<'a>(tiles: &[&'a Tile]) -> (Vec<&'a Tile>, Vec<usize>) {
    let mut distinct = Vec::new();
    let mut seen = HashMap::new();
    let indices = tiles.iter().map(|&tile| {
        *seen.entry(tile.hashes()).or_insert_with(|| {
            distinct.push(tile);
            distinct.len() - 1
        })
    });
    let indices = indices.collect();
    (distinct, indices)
}

/// Lists a frame on the page of each of its animations, or else on the first page that stores it.
fn assign_places(
    entries: &mut [SheetFrame],
    clips: &mut [Clip],
    piece_of: &[usize],
    pages: &[Page],
) {
    let place = |index: usize, page: usize| {
        pages[page].find(piece_of[index]).map(|placement| Place {
            page,
            position: placement.position,
            rotated: placement.rotated,
        })
    };
    for clip in clips {
        let frames = &clip.animation.frames;
        let holds = |&page: &usize| frames.iter().all(|&index| place(index, page).is_some());
        let new_listings = |&page: &usize| {
            let unlisted = |&&index: &&usize| entries[index].place_on(page).is_none();
            frames.iter().filter(unlisted).count()
        };
        clip.page = (0..pages.len()).filter(holds).min_by_key(new_listings);
        let Some(page) = clip.page else { continue };
        for &index in frames {
            if entries[index].place_on(page).is_none() {
                entries[index].places.extend(place(index, page));
            }
        }
    }
    for (index, entry) in entries.iter_mut().enumerate() {
        if entry.places.is_empty() {
            let first = (0..pages.len()).find_map(|page| place(index, page));
            entry.places.extend(first);
        }
    }
}
