//! One bin, filled by MaxRects with the bottom-left rule.
//!
//! After Jukka Jylänki, "A Thousand Ways to Pack the Bin" (2010).

use std::cmp::Reverse;

use super::layout::{Placement, Rect, area};
use super::spaces::Spaces;

/// The orders in which pieces are tried. No one order is best for every set.
#[derive(Clone, Copy)]
pub enum Order {
    Tallest,
    Widest,
    Largest,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::Tallest, Self::Widest, Self::Largest];

    /// Sorts the pieces that go first to the front.
    pub fn key(self, [width, height]: [u32; 2], rotate: bool) -> Reverse<(u64, u32)> {
        // A piece that may turn usually ends up lying flat.
        let (width, height) = if rotate {
            (width.max(height), width.min(height))
        } else {
            (width, height)
        };
        Reverse(match self {
            Self::Tallest => (height.into(), width),
            Self::Widest => (width.into(), height),
            Self::Largest => (area([width, height]), height),
        })
    }
}

pub struct Bin<'a> {
    sizes: &'a [[u32; 2]],
    /// Whether each piece may lie on its side.
    may_turn: &'a [bool],
    /// Every largest empty rectangle. They overlap one another.
    free: Spaces,
    /// Lists that [`Bin::occupy`] fills, which are kept to save allocating them for each piece.
    touching: Vec<(usize, Rect)>,
    parts: Vec<Rect>,
    /// No piece has a shorter side, so thinner space is forgotten.
    thinnest: u32,
    pub placements: Vec<Placement>,
}

impl<'a> Bin<'a> {
    pub fn new(size: [u32; 2], sizes: &'a [[u32; 2]], may_turn: &'a [bool], thinnest: u32) -> Self {
        let mut free = Spaces::default();
        free.insert(Rect::new([0, 0], size));
        Self {
            sizes,
            may_turn,
            free,
            touching: Vec::new(),
            parts: Vec::new(),
            thinnest,
            placements: Vec::new(),
        }
    }

    /// A bin that holds all of `pieces`, if they fit when taken in that order.
    pub fn filled(
        size: [u32; 2],
        sizes: &'a [[u32; 2]],
        may_turn: &'a [bool],
        pieces: &[usize],
        order: Order,
    ) -> Option<Self> {
        let mut pieces = pieces.to_vec();
        pieces.sort_by_key(|&piece| order.key(sizes[piece], may_turn[piece]));
        let thinnest = pieces.iter().flat_map(|&piece| sizes[piece]).min();
        let mut bin = Self::new(size, sizes, may_turn, thinnest.unwrap_or(1));
        pieces.iter().all(|&piece| bin.insert(piece)).then_some(bin)
    }

    /// Adds all of `pieces`, or none.
    pub fn insert_together(&mut self, pieces: &[usize]) -> bool {
        match pieces {
            [] => return true,
            [piece] => return self.insert(*piece),
            [first, ..] if self.lowest_spot(*first).is_none() => return false,
            _ => {}
        }
        let (free, count) = (self.free.clone(), self.placements.len());
        let fitted = pieces.iter().all(|&piece| self.insert(piece));
        if !fitted {
            self.free = free;
            self.placements.truncate(count);
        }
        fitted
    }

    pub fn is_full(&self) -> bool {
        self.free.is_empty()
    }

    /// The width and height that the pieces reach.
    pub fn extent(&self) -> [u32; 2] {
        let taken = self.placements.iter().map(|placed| self.taken(placed));
        taken.fold([0, 0], |[width, height], rect| {
            [width.max(rect.right()), height.max(rect.bottom())]
        })
    }

    pub fn pieces(&self) -> impl Iterator<Item = usize> {
        self.placements.iter().map(|placement| placement.piece)
    }

    fn taken(&self, placement: &Placement) -> Rect {
        let mut size = self.sizes[placement.piece];
        if placement.rotated {
            size.reverse();
        }
        Rect::new(placement.position, size)
    }

    fn insert(&mut self, piece: usize) -> bool {
        let Some(placement) = self.lowest_spot(piece) else {
            return false;
        };
        self.occupy(self.taken(&placement));
        self.placements.push(placement);
        true
    }

    fn lowest_spot(&self, piece: usize) -> Option<Placement> {
        let [width, height] = self.sizes[piece];
        let lowest = |width: u32, height: u32, rotated: bool| {
            let [x, y] = self.free.top_left_for([width, height])?;
            Some((y + height, rotated, [x, y]))
        };
        let turned = (self.may_turn[piece] && width != height).then(|| lowest(height, width, true));
        let spots = [lowest(width, height, false), turned.flatten()];
        let (_, rotated, position) = spots.into_iter().flatten().min()?;
        Some(Placement {
            piece,
            position,
            rotated,
        })
    }

    fn occupy(&mut self, used: Rect) {
        let Self {
            free,
            touching,
            parts,
            thinnest,
            ..
        } = self;
        free.find_touching(used, touching);
        // Each part borders `used`, so only the spaces that border it too can contain one. Those stay in `touching`.
        touching.retain(|&(slot, space)| {
            let overlaps = space.x < used.right()
                && used.x < space.right()
                && space.y < used.bottom()
                && used.y < space.bottom();
            if overlaps {
                free.remove(slot);
                let around = parts_around(space, used).into_iter();
                parts.extend(around.filter(|part| part.width.min(part.height) >= *thinnest));
            }
            !overlaps
        });

        parts.sort_unstable_by_key(|part| Reverse(area(part.size())));
        for (index, &part) in parts.iter().enumerate() {
            let mut others = touching
                .iter()
                .map(|(_, space)| space)
                .chain(&parts[..index]);
            if !others.any(|&space| contains(space, part)) {
                free.insert(part);
            }
        }
        parts.clear();
    }
}

/// What is left of `space` on each side of `used`. A side with nothing left has no width or height.
fn parts_around(space: Rect, used: Rect) -> [Rect; 4] {
    let column = |from: u32, to: u32| Rect {
        x: from,
        width: to.saturating_sub(from),
        ..space
    };
    let row = |from: u32, to: u32| Rect {
        y: from,
        height: to.saturating_sub(from),
        ..space
    };
    [
        column(space.x, used.x),
        column(used.right(), space.right()),
        row(space.y, used.y),
        row(used.bottom(), space.bottom()),
    ]
}

fn contains(outer: Rect, inner: Rect) -> bool {
    outer.x <= inner.x
        && outer.y <= inner.y
        && outer.right() >= inner.right()
        && outer.bottom() >= inner.bottom()
}
