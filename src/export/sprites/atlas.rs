//! Many frames packed into pages.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use rayon::prelude::*;

use super::page;
use super::sheet::{Clip, Entry, Place, Sheet, picture_ending};
use super::tile::{self, Tile};
use super::{Sprite, formats, naming};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::pack::{self, Page, Rect, Rules};
use crate::pixels::{Frames, Plane};
use crate::settings::AtlasSettings;

/// What one atlas keeps between builds under `watch`, to save time. It never changes the result.
#[derive(Default)]
pub struct AtlasMemory {
    settings: Option<AtlasSettings>,
    /// By the address of their frames, which the weak pointer keeps from being used again.
    tiles: HashMap<usize, (Weak<Frames>, Arc<[Tile]>)>,
    layout: Option<(Pieces, Vec<Page>)>,
    /// Each page's encoded pictures, by the hash of what lies where on it.
    pictures: HashMap<blake3::Hash, Vec<Vec<u8>>>,
}

/// All that a layout depends on, beside the settings.
#[derive(PartialEq)]
struct Pieces {
    sizes: Vec<[u32; 2]>,
    groups: Vec<Vec<usize>>,
}

pub fn atlas(
    target: &str,
    sprites: &[Sprite],
    settings: &AtlasSettings,
    memory: &mut AtlasMemory,
) -> Result<Vec<OutputFile>> {
    if memory.settings.as_ref() != Some(settings) {
        *memory = AtlasMemory::default();
        memory.settings = Some(settings.clone());
    }
    let sprites = naming::sorted(sprites);
    let (mut entries, mut clips) = naming::name_frames(target, &sprites)?;

    let cut = memory.cut(&sprites, settings)?;
    let tiles: Vec<&Tile> = cut.iter().flat_map(|tiles| tiles.iter()).collect();
    for (entry, tile) in entries.iter_mut().zip(&tiles) {
        entry.trim = tile.trim;
    }
    let (distinct, piece_of) = distinct(&tiles);
    let pieces_of = |clip: &Clip| clip.animation.frames.iter().map(|&i| piece_of[i]).collect();
    let pieces = Pieces {
        sizes: distinct.iter().map(|tile| tile.trim.size()).collect(),
        groups: clips.iter().map(pieces_of).collect(),
    };
    // Sampling clamps at a page's edge, so a frame that fills a page can do without extrusion there.
    let rules = rules(settings).making_room_for(&pieces.sizes);
    let pages = memory.pack(pieces, &rules);
    assign_places(&mut entries, &mut clips, &piece_of, &pages);

    let sheet = Sheet {
        name: target,
        page_sizes: pages.iter().map(|page| page.size).collect(),
        entries,
        clips,
        premultiplied: settings.premultiply,
        maps: &settings.maps,
        grid: None,
    };
    let (pictures, data) = rayon::join(
        || memory.draw(&pages, &distinct, settings),
        || formats::write(&sheet, &settings.formats),
    );
    let mut files = Vec::new();
    for (page, layers) in pictures.into_iter().enumerate() {
        files.extend(layer_maps(settings).zip(layers).map(|(map, bytes)| {
            let name = sheet.file(page, &picture_ending(map));
            OutputFile { name, bytes }
        }));
    }
    files.extend(data?);
    Ok(files)
}

fn rules(settings: &AtlasSettings) -> Rules {
    Rules {
        max_size: settings.max_size,
        gap: tile::gap(settings),
        border: settings.extrude,
        // Shaders disagree on whether a turned frame's normals turn with it, so none is turned.
        rotate: settings.rotate && !settings.maps.contains(&Plane::Normal),
        power_of_two: settings.power_of_two,
    }
}

/// What each of a tile's layers holds.
fn layer_maps(settings: &AtlasSettings) -> impl Iterator<Item = Plane> {
    std::iter::once(Plane::Color).chain(settings.maps.iter().copied())
}

impl AtlasMemory {
    fn cut(&mut self, sprites: &[&Sprite], settings: &AtlasSettings) -> Result<Vec<Arc<[Tile]>>> {
        let address = |sprite: &Sprite| Arc::as_ptr(&sprite.frames).addr();
        let results: Vec<Result<Arc<[Tile]>>> = sprites
            .par_iter()
            .map(|sprite| match self.tiles.get(&address(sprite)) {
                Some((_, tiles)) => Ok(tiles.clone()),
                None => cut_sprite(sprite, settings),
            })
            .collect();
        let cut: Vec<Arc<[Tile]>> = results.into_iter().collect::<Result<_>>()?;
        let kept = sprites.iter().zip(&cut).map(|(sprite, tiles)| {
            let frames = Arc::downgrade(&sprite.frames);
            (address(sprite), (frames, tiles.clone()))
        });
        self.tiles = kept.collect();
        Ok(cut)
    }

    fn pack(&mut self, pieces: Pieces, rules: &Rules) -> Vec<Page> {
        let pages = match self.layout.take() {
            Some((known, pages)) if known == pieces => pages,
            _ => pack::pack(&pieces.sizes, &pieces.groups, rules),
        };
        self.layout = Some((pieces, pages.clone()));
        pages
    }

    /// Each page's pictures, one for each layer.
    fn draw(
        &mut self,
        pages: &[Page],
        tiles: &[&Tile],
        settings: &AtlasSettings,
    ) -> Vec<Vec<Vec<u8>>> {
        let drawn: Vec<_> = pages
            .par_iter()
            .map(|page| {
                let key = page::hash(page, tiles);
                let known = self.pictures.get(&key).cloned();
                let draw = |(layer, map)| page::draw(page, tiles, layer, map, settings);
                let fresh = || layer_maps(settings).enumerate().map(draw).collect();
                (key, known.unwrap_or_else(fresh))
            })
            .collect();
        self.pictures = drawn.iter().cloned().collect();
        drawn.into_iter().map(|(_, layers)| layers).collect()
    }
}

fn cut_sprite(sprite: &Sprite, settings: &AtlasSettings) -> Result<Arc<[Tile]>> {
    let frames = sprite.frames.frames.par_iter();
    let trims: Vec<Rect> = frames.clone().map(|f| tile::trim(f, settings)).collect();
    let largest = rules(settings).largest_page();
    let too_large = |trim: &Rect| trim.width.max(trim.height) > largest;
    if let Some(index) = trims.iter().position(too_large) {
        let name = naming::join(&sprite.name, &sprite.frames.frames[index].name);
        let Rect { width, height, .. } = trims[index];
        let message = format!(
            "the frame `{name}` is {width} x {height}, but a page of `max_size` {} holds at most {largest} x {largest}",
            settings.max_size
        );
        let error = Diagnostic::new(message).in_file(&sprite.path);
        return Err(error.hint("raise `max_size`, or give the input a `cell` or a `scale`"));
    }
    let cut = |(frame, trim)| Tile::cut(frame, trim, settings);
    Ok(frames.zip(trims).map(cut).collect())
}

/// The first of each set of equal tiles, and for every tile the index of its equal among those.
fn distinct<'a>(tiles: &[&'a Tile]) -> (Vec<&'a Tile>, Vec<usize>) {
    let mut distinct = Vec::new();
    let mut seen = HashMap::new();
    let indices = tiles.iter().map(|&tile| {
        *seen.entry(tile.hash).or_insert_with(|| {
            distinct.push(tile);
            distinct.len() - 1
        })
    });
    let indices = indices.collect();
    (distinct, indices)
}

/// Lists a frame on the page of each of its animations, or else on the first page that stores it.
fn assign_places(entries: &mut [Entry], clips: &mut [Clip], piece_of: &[usize], pages: &[Page]) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::{Frame, RgbaImage};

    fn sprite(number: u8, width: u32, shade: u8) -> Sprite {
        let image = RgbaImage::from_pixel(width, 9, [number, shade, 0, 255].into());
        Sprite {
            name: format!("{number}x"),
            path: format!("{number}x.png"),
            variant: None,
            fps: None,
            frames: Arc::new(Frames {
                frames: vec![Frame::still(image)],
                ..Frames::default()
            }),
        }
    }

    #[test]
    fn what_is_remembered_never_changes_the_result() {
        let edits: [fn(&mut Vec<Sprite>, &mut AtlasSettings); 7] = [
            |_, _| {},
            |sprites, _| sprites[3] = sprite(3, 8, 77),
            |sprites, _| sprites[4] = sprite(4, 20, 0),
            |sprites, _| {
                Arc::make_mut(&mut sprites[5].frames).frames[0]
                    .image
                    .fill(9)
            },
            |sprites, _| sprites[0].frames = sprites[1].frames.clone(),
            |sprites, _| sprites.truncate(9),
            |_, settings| settings.premultiply = true,
        ];
        let mut sprites: Vec<Sprite> = (0..12).map(|n| sprite(n, 5 + u32::from(n), 0)).collect();
        let mut settings = AtlasSettings {
            max_size: 32,
            ..AtlasSettings::default()
        };
        let (mut memory, mut before) = (AtlasMemory::default(), Vec::new());
        for edit in edits {
            edit(&mut sprites, &mut settings);
            let warm = atlas("a", &sprites, &settings, &mut memory).unwrap();
            let cold = atlas("a", &sprites, &settings, &mut AtlasMemory::default()).unwrap();
            assert!(warm == cold && warm != before);
            before = warm;
        }
    }
}
