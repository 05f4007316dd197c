//! A plane in memory: one channel after another, with a border of zeros so that a load at a fixed offset needs no test.

use std::ops::Range;

use super::tiles::TileSet;
use super::unchecked::{Rows, write_rows};
use super::{Corner, Lanes, TILE_HEIGHT, TILE_WIDTH};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Layout {
    /// A plane that lies on the canvas has the size of the *last* canvas, so that the tiles of all such planes line up.
    pub size: [i32; 2],
    /// The pixels on each side that lie outside the plane's own canvas, and stay zero.
    pub inset: i32,
    /// How far outside the plane a tile may be loaded.
    pub border: [usize; 2],
    /// A bit for each channel that is stored.
    pub channels: u8,
}

impl Layout {
    /// Neighbouring rows share the border between them.
    pub fn stride(&self) -> usize {
        (self.tiles()[0] * TILE_WIDTH + self.border[0].max(1)).next_multiple_of(TILE_WIDTH)
    }

    /// Across and down.
    pub fn tiles(&self) -> [usize; 2] {
        [
            (self.size[0] as usize).div_ceil(TILE_WIDTH),
            (self.size[1] as usize).div_ceil(TILE_HEIGHT),
        ]
    }

    /// The columns (0) or the rows (1) of tiles that touch the plane's own canvas.
    pub fn own_tiles(&self, axis: usize) -> Range<usize> {
        let side = [TILE_WIDTH, TILE_HEIGHT][axis];
        self.inset as usize / side..((self.size[axis] - self.inset) as usize).div_ceil(side)
    }
}

/// Some rows of a plane. Places are always those of the whole plane.
#[derive(Clone, Default)]
pub struct Plane {
    pub layout: Layout,
    /// The tiles that may have a word that is not zero. Its rows are the rows of tiles that are stored.
    pub occupied: TileSet,
    pub words: Vec<u32>,
    pub stride: usize,
    /// Where the first stored row of the first channel starts, and how far each channel lies from the one before.
    first: usize,
    channel_length: usize,
}

impl Plane {
    /// Makes room for some rows of tiles. If it had as many before, its old tiles stay until each is written or cleared.
    pub fn prepare(&mut self, layout: Layout, rows: Range<usize>) {
        if self.layout == layout
            && self.occupied.rows().len() == rows.len()
            && !self.words.is_empty()
        {
            return self.occupied.move_to(rows.start);
        }
        (self.layout, self.stride) = (layout, layout.stride());
        // Neighbouring channels share their border too. One more row holds the left border of the first.
        let between = layout.border[1].max(1) + 1;
        self.channel_length = self.stride * (rows.len() * TILE_HEIGHT + between);
        let length = self.stride * between
            + self.channel_length * layout.channels.count_ones() as usize
            + 4 * TILE_WIDTH;
        self.words = vec![0; length.max(self.stride * (TILE_HEIGHT + 1))];
        self.first = self.stride * between
            + self
                .words
                .as_ptr()
                .align_offset(size_of::<[u32; TILE_WIDTH]>());
        self.occupied = TileSet::new(layout.tiles()[0], rows);
    }

    /// The index that a channel's top left pixel has, or would have if its row were stored.
    #[inline(always)]
    pub fn start(&self, channel: u8) -> isize {
        let before = (self.layout.channels & ((1 << channel) - 1)).count_ones() as usize;
        (self.first + before * self.channel_length) as isize
            - (self.occupied.rows().start * TILE_HEIGHT * self.stride) as isize
    }

    #[inline(always)]
    pub fn distance(&self, [x, y]: [i32; 2]) -> isize {
        y as isize * self.stride as isize + x as isize
    }

    #[inline(always)]
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.words, self.stride)
    }

    pub fn stored_channels(&self) -> impl Iterator<Item = u8> + use<> {
        let channels = self.layout.channels;
        (0..4).filter(move |channel| channels >> channel & 1 != 0)
    }

    #[inline(always)]
    pub fn set_tile(&mut self, start: isize, corner: Corner, lanes: Lanes) {
        let first = (start + self.distance(corner)) as usize;
        write_rows(
            bytemuck::cast_slice_mut(&mut self.words[first..]),
            self.stride,
            lanes,
        );
    }

    /// Clears every occupied tile that is not among `tiles`, which has the plane's rows.
    pub fn clear_except(&mut self, tiles: &TileSet) {
        let starts = [0, 1, 2, 3].map(|channel| self.start(channel));
        let mut occupied = std::mem::take(&mut self.occupied);
        occupied.retain(tiles, |corner| {
            for channel in self.stored_channels() {
                self.set_tile(starts[usize::from(channel)], corner, [0; _]);
            }
        });
        self.occupied = occupied;
    }

    /// Takes the rows that `band` has of the same plane. A row that is clear in both is not touched, so the system need
    /// not give it any memory.
    pub fn copy_rows(&mut self, band: &Self) {
        let length = TILE_HEIGHT * self.stride;
        for row in band.occupied.rows() {
            if band.occupied.has_any_in(row) || self.occupied.has_any_in(row) {
                for channel in self.stored_channels() {
                    let [to, from] = [&*self, band]
                        .map(|plane| (row * length).wrapping_add_signed(plane.start(channel)));
                    self.words[to..][..length].copy_from_slice(&band.words[from..][..length]);
                }
            }
        }
        self.occupied.copy_rows(&band.occupied);
    }

    /// The rows of one channel of a whole plane, within the plane's own canvas.
    pub fn own_rows(&self, channel: u8) -> impl Iterator<Item = &[u32]> {
        let Layout { size, inset, .. } = self.layout;
        let row = move |y| {
            &self.words[(self.start(channel) + self.distance([inset, y])) as usize..]
                [..(size[0] - 2 * inset) as usize]
        };
        (inset..size[1] - inset).map(row)
    }
}
