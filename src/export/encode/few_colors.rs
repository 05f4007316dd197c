//! Finds whether a page has few enough colours to be indexed as it is.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::indexed::{Indexed, MOST_COLORS};
use super::page::Page;
use super::rows::Rows;
use crate::files::lock;

/// The rows that are composed at once, where no encoder has shown them.
const BAND_ROWS: usize = 64;
/// A quick look takes one row in so many.
const SAMPLE_STEP: usize = 7;
/// So many equal pixels are looked up as one.
const RUN: usize = 16;
const RECENT_BITS: u32 = 11;

/// One multiplication. The standard hasher would take most of the time of looking up pixels.
#[derive(Default)]
pub struct ColorHasher(u64);

impl Hasher for ColorHasher {
    fn finish(&self) -> u64 {
        self.0
    }
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }
    fn write_u32(&mut self, color: u32) {
        self.0 = (self.0 ^ u64::from(color))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }
}

pub type ColorMap<T> = HashMap<u32, T, BuildHasherDefault<ColorHasher>>;

/// Indexes a page a band of rows at a time, in any order. It gives up as soon as the bands have too many colours.
pub struct FewColors<'a, 'b> {
    page: &'a Page<'b>,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    colors: HashSet<[u8; 4]>,
    has_too_many: bool,
    /// By their first rows. Each has a separate palette.
    bands: BTreeMap<usize, Indexed>,
}

impl<'a, 'b> FewColors<'a, 'b> {
    pub fn new(page: &'a Page<'b>) -> Self {
        let found = Mutex::default();
        Self { page, found }
    }

    /// Takes rows that another encoder has just composed, which saves composing them again. No row may come twice.
    /// Returns whether the colours are still few.
    pub fn see(&self, rows: Range<usize>, pixels: &dyn Rows) -> bool {
        if !self.has_given_up() {
            self.add(rows, |index| pixels.row(index));
        }
        !self.has_given_up()
    }

    /// The page's bands from the top down, unless they have too many colours.
    pub fn finish(self) -> Option<Vec<Indexed>> {
        if self.has_given_up() {
            return None;
        }
        let stride = 4 * self.page.size[0] as usize;
        self.unseen().into_par_iter().try_for_each(|rows| {
            let bytes = self.page.rows(rows.clone());
            self.add(rows, |index| &bytes[index * stride..][..stride]);
            (!self.has_given_up()).then_some(())
        })?;
        let bands = std::mem::take(&mut lock(&self.found).bands);
        Some(bands.into_values().collect())
    }

    fn has_given_up(&self) -> bool {
        lock(&self.found).has_too_many
    }

    fn unseen(&self) -> Vec<Range<usize>> {
        let (found, height) = (lock(&self.found), self.page.size[1] as usize);
        let seen = (found.bands.iter()).map(|(&top, band)| top..top + band.size[1] as usize);
        let (mut unseen, mut next) = (Vec::new(), 0);
        for rows in seen.chain(std::iter::once(height..height)) {
            let tops = (next..rows.start).step_by(BAND_ROWS);
            unseen.extend(tops.map(|top| top..rows.start.min(top + BAND_ROWS)));
            next = rows.end;
        }
        unseen
    }

    fn add<'c>(&self, rows: Range<usize>, row: impl Fn(usize) -> &'c [u8]) {
        let width = self.page.size[0];
        let index = |step| indexed(width, (0..rows.len()).step_by(step).map(&row));
        // Most pages have too many colours, and a quick look finds that sooner.
        let band = index(SAMPLE_STEP).and_then(|_| index(1));
        let found = &mut *lock(&self.found);
        found.colors.extend(band.iter().flat_map(|it| &it.palette));
        found.has_too_many |= band.is_none() || found.colors.len() > MOST_COLORS;
        found.bands.extend(band.map(|band| (rows.start, band)));
    }
}

/// Rows of RGBA bytes, unless they have too many colours.
fn indexed<'a>(width: u32, rows: impl ExactSizeIterator<Item = &'a [u8]>) -> Option<Indexed> {
    let (size, mut palette) = ([width, rows.len() as u32], Palette::default());
    let mut indices = vec![0; width as usize * rows.len()];
    for (indices, row) in indices.chunks_exact_mut(width as usize).zip(rows) {
        let (runs, rest) = row.as_chunks().0.as_chunks::<RUN>();
        let (index_runs, index_rest) = indices.as_chunks_mut::<RUN>();
        for (indices, run) in index_runs.iter_mut().zip(runs) {
            if run.iter().fold(true, |all, pixel| all & (*pixel == run[0])) {
                indices.fill(palette.index_of(run[0])?);
            } else {
                palette.look_up(run, indices)?;
            }
        }
        palette.look_up(rest, index_rest)?;
    }
    Some(Indexed {
        size,
        palette: palette.colors,
        indices,
    })
}

/// Numbers colours in the order in which they are first asked for.
struct Palette {
    colors: Vec<[u8; 4]>,
    indices: ColorMap<u8>,
    /// For each hash, the last colour that had it, above a byte for its index. Nearly every look-up ends here, so the
    /// processor guesses right even in noise, where it cannot guess whether a pixel equals the one before.
    recent: [u64; 1 << RECENT_BITS],
}

impl Default for Palette {
    fn default() -> Self {
        Self {
            colors: Vec::new(),
            indices: ColorMap::with_capacity_and_hasher(MOST_COLORS, Default::default()),
            recent: [u64::MAX; _],
        }
    }
}

impl Palette {
    #[inline(always)]
    fn look_up(&mut self, pixels: &[[u8; 4]], indices: &mut [u8]) -> Option<()> {
        for (index, &pixel) in indices.iter_mut().zip(pixels) {
            *index = self.index_of(pixel)?;
        }
        Some(())
    }

    /// `None` if the colour is new and the palette is full.
    #[inline(always)]
    fn index_of(&mut self, color: [u8; 4]) -> Option<u8> {
        let color = u32::from_le_bytes(color);
        let slot = (color.wrapping_mul(0x9e37_79b1) >> (32 - RECENT_BITS)) as usize;
        if self.recent[slot] >> 8 != u64::from(color) {
            self.recent[slot] = u64::from(color) << 8 | u64::from(self.find_or_add(color)?);
        }
        Some(self.recent[slot] as u8)
    }

    #[cold]
    fn find_or_add(&mut self, color: u32) -> Option<u8> {
        if let Some(&index) = self.indices.get(&color) {
            return Some(index);
        }
        let index = u8::try_from(self.colors.len()).ok()?;
        self.colors.push(color.to_le_bytes());
        self.indices.insert(color, index);
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;
    use std::sync::Arc;

    use super::super::png::{Draft, Shape};
    use super::super::rows::Band;
    use super::super::{Encoding, Pixels, encode_png, indexed};
    use super::*;
    use crate::files::Digest;
    use crate::pixels::{Content, RgbaImage};
    use crate::random::Random;
    use crate::settings::{GLTF, ImageFormat};

    /// Runs of colours, of which lower rows have more to choose from.
    fn picture(random: &mut Random) -> RgbaImage {
        let count = [1, 2, 3, 4, 5, 16, 17, 256, 257, 300][random.below(10) as usize];
        let color =
            |_| [(); 4].map(|()| [0, 255, random.below(256) as u8][random.below(3) as usize]);
        let mut colors = HashSet::new();
        let new = (0..).map(color).filter(|&color| colors.insert(color));
        let colors = Vec::from_iter(new.take(count as usize));
        let (width, height) = (1 + random.below(90), 1 + random.below(200));
        let (run, mut color) = (1 + random.below(2) * random.below(40), colors[0]);
        RgbaImage::from_fn(width, height, |_, y| {
            if random.below(run) == 0 {
                color = colors[random.below(count.min(1 + 2 * y * count / height)) as usize];
            }
            color.into()
        })
    }

    #[test]
    fn a_page_is_indexed_exactly_if_its_colours_are_few_whichever_rows_were_seen() {
        let mut indexed_pages = 0;
        for seed in 0..150 {
            let random = &mut Random(seed);
            let image = picture(random);
            let (size, pixels) = (image.dimensions(), Pixels::Whole(Cow::Borrowed(&image)));
            let page = Page::new(Digest::of(""), size.into(), Content::Color, pixels);
            let few_colors = FewColors::new(&page);
            let mut bottom = size.1;
            while bottom > 0 {
                let top = bottom.saturating_sub(1 + random.below(100));
                let rows = top as usize..bottom as usize;
                if random.below(2) == 0 {
                    let bytes = &mut page.rows(rows.clone()).into_owned();
                    let stride = 4 * size.0 as usize;
                    few_colors.see(rows, &Band { bytes, stride });
                }
                bottom = top;
            }

            let mut used = HashSet::new();
            let colors = image.pixels().map(|pixel| pixel.0);
            let mut in_order = Vec::from_iter(colors.filter(|&color| used.insert(color)));
            let found = few_colors.finish();
            assert_eq!(found.is_some(), in_order.len() <= 256, "{seed}");
            if let Some(found) = found {
                in_order.sort_by_key(|color| color[3] == 255);
                assert_eq!(indexed::joint_palette(&found), in_order, "{seed}");
                let encoding = Encoding::new(&page, ImageFormat::PNG, &GLTF, false, false);
                let file = indexed::encode(
                    &found,
                    Some(random.below(9)).filter(|&period| period > 0),
                    &encoding,
                );
                let decoded = image::load_from_memory(&file).unwrap().into_rgba8();
                assert!(decoded == image, "{seed}");
                indexed_pages += 1;
            }
        }
        assert!((100..140).contains(&indexed_pages));
    }

    #[test]
    fn a_page_of_few_colours_is_no_larger_than_as_rgba() {
        let (mut indexed_pages, seeds) = (0, 150);
        for seed in 0..seeds {
            let random = &mut Random(seed);
            // A soft puff has few colours too, and a filter may suit it better than a palette.
            let (radius, grain) = (20 + random.below(150), 1 + random.below(3));
            let image = match seed % 4 {
                0 => RgbaImage::from_fn(2 * radius, 2 * radius, |x, y| {
                    let distance = (x.abs_diff(radius) as f32).hypot(y.abs_diff(radius) as f32);
                    let alpha = 255.0 - 255.0 * distance / radius as f32;
                    [255, 255, 255, (alpha + random.below(grain) as f32) as u8].into()
                }),
                _ => picture(random),
            };
            let (size, stride) = (image.dimensions().into(), 4 * image.width() as usize);
            let draw = |rows: Range<usize>, target: &mut dyn Rows| {
                for (index, y) in rows.enumerate() {
                    let row = &image.as_raw()[y * stride..][..stride];
                    target.row_mut(index).copy_from_slice(row);
                }
            };
            let pixels = Pixels::Rows(Arc::new(draw));
            let page = Page::new(Digest::of(""), size, Content::Color, pixels);
            let encoding = Encoding::new(&page, ImageFormat::PNG, &GLTF, false, false);
            let file = encode_png(&page, &encoding);
            let rgba = Draft::new(Shape::rgba(size), None, |rows, strip| draw(rows, strip));
            let rgba = rgba.into_png();
            assert!(file.len() <= rgba.len(), "{seed}");
            assert!(image::load_from_memory(&file).unwrap().into_rgba8() == image);
            indexed_pages += u64::from(file != rgba);
        }
        assert!(
            (seeds / 2..seeds * 9 / 10).contains(&indexed_pages),
            "{indexed_pages}"
        );
    }
}
