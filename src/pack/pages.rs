//! Sharing pieces out among pages.

use std::cmp::Reverse;
use std::collections::HashSet;

use rayon::prelude::*;

use super::layout::{Page, Rules, area};
use super::maxrects::{Bin, Order};
use super::shrink::shrink;

/// Pieces that go on one page, in order of index.
type Unit = Vec<usize>;

/// Lays pieces of the given sizes out on pages. Each must fit a page, inside its border.
///
/// Each of `groups` lies whole on one page if it fits one. A piece is placed once, unless that
/// would break up such a group. Only those that `may_turn` are laid on their side.
pub fn pack(
    sizes: &[[u32; 2]],
    may_turn: &[bool],
    groups: &[Vec<usize>],
    rules: &Rules,
) -> Vec<Page> {
    let padded: Vec<[u32; 2]> = sizes
        .iter()
        .map(|size| size.map(|side| side + rules.gap))
        .collect();
    let packer = Packer {
        sizes: &padded,
        side: rules.bin_side(rules.largest_page()),
        may_turn,
        thinnest: padded.iter().flatten().copied().min().unwrap_or(1),
    };
    let units = packer.units(groups);
    let mut waiting = Waiting {
        units: units.iter().collect(),
        sorted: None,
    };
    let mut bins = Vec::new();
    while !waiting.units.is_empty() {
        bins.push(packer.next_bin(&mut waiting));
    }
    bins.into_par_iter()
        .map(|bin| page(shrink(bin, &padded, may_turn, rules), rules))
        .collect()
}

fn page(bin: Bin, rules: &Rules) -> Page {
    let size = bin.extent().map(|side| rules.page_side(side));
    let mut placements = bin.placements;
    placements.sort_by_key(|placement| placement.piece);
    for placement in &mut placements {
        placement.position = placement.position.map(|at| at + rules.border);
    }
    Page { size, placements }
}

struct Packer<'a> {
    sizes: &'a [[u32; 2]],
    side: u32,
    may_turn: &'a [bool],
    thinnest: u32,
}

/// The units that are on no page yet.
struct Waiting<'a> {
    units: Vec<&'a Unit>,
    /// The same in each of [`Order::ALL`], once they have turned out to need several pages.
    sorted: Option<[Vec<&'a Unit>; 3]>,
}

impl<'a> Packer<'a> {
    /// Groups that share a piece stay together if they fit; otherwise each has its own copy.
    fn units(&self, groups: &[Vec<usize>]) -> Vec<Unit> {
        let mut units: Vec<Unit> = Vec::new();
        for linked in linked_groups(groups, self.sizes.len()) {
            let whole = union(&linked);
            if self.all_in_one_bin(&whole).is_some() {
                units.push(whole);
            } else {
                units.extend(self.groups_that_fit(&linked));
            }
        }

        let mut loose = vec![true; self.sizes.len()];
        for &piece in units.iter().flatten() {
            loose[piece] = false;
        }
        let singles = (0..loose.len()).filter(|&piece| loose[piece]);
        units.extend(singles.map(|piece| vec![piece]));
        units
    }

    /// Leaves out groups that lie within another that fits.
    fn groups_that_fit(&self, groups: &[&Vec<usize>]) -> Vec<Unit> {
        let mut candidates: Vec<Unit> = groups.iter().map(|&group| union(&[group])).collect();
        candidates.sort_by_key(|group| Reverse(group.len()));
        let mut units: Vec<Unit> = Vec::new();
        for group in candidates {
            let within = |unit: &Unit| group.iter().all(|piece| unit.binary_search(piece).is_ok());
            if !units.iter().any(within) && self.all_in_one_bin(&group).is_some() {
                units.push(group);
            }
        }
        units
    }

    fn total_area(&self, pieces: impl Iterator<Item = usize>) -> u64 {
        pieces.map(|piece| area(self.sizes[piece])).sum()
    }

    fn all_in_one_bin(&self, pieces: &[usize]) -> Option<Bin<'a>> {
        let size = [self.side; 2];
        if self.total_area(pieces.iter().copied()) > area(size) {
            return None;
        }
        Order::ALL
            .into_iter()
            .find_map(|order| Bin::filled(size, self.sizes, self.may_turn, pieces, order))
    }

    /// Fills one bin, and takes the units that went into it out of `waiting`.
    fn next_bin(&self, waiting: &mut Waiting) -> Bin<'a> {
        let (mut seen, mut total) = (HashSet::new(), 0);
        let may_fit = waiting.units.iter().copied().flatten().all(|&piece| {
            total += area(self.sizes[piece]) * u64::from(seen.insert(piece));
            total <= area([self.side; 2])
        });
        let last = may_fit.then(|| self.all_in_one_bin(&union(&waiting.units)));
        let bin = last.flatten().unwrap_or_else(|| {
            let sorted = waiting.sorted.get_or_insert_with(|| {
                Order::ALL.map(|order| {
                    let mut units = waiting.units.clone();
                    units.sort_by_cached_key(|unit| {
                        unit.iter().map(|&piece| self.key(piece, order)).min()
                    });
                    units
                })
            });
            let orders = sorted.par_iter().zip(Order::ALL);
            let bins: Vec<Bin> = orders
                .map(|(units, order)| self.fill(units, order))
                .collect();
            let fullest = bins
                .into_iter()
                .filter(|bin| !bin.placements.is_empty())
                .min_by_key(|bin| Reverse(self.total_area(bin.pieces())));
            fullest
                .or_else(|| self.all_in_one_bin(waiting.units[0]))
                .expect("every unit fits a page of its own")
        });

        let mut placed = vec![false; self.sizes.len()];
        bin.pieces().for_each(|piece| placed[piece] = true);
        for units in waiting
            .sorted
            .iter_mut()
            .flatten()
            .chain([&mut waiting.units])
        {
            units.retain(|unit| !unit.iter().all(|&piece| placed[piece]));
        }
        bin
    }

    fn key(&self, piece: usize, order: Order) -> Reverse<(u64, u32)> {
        order.key(self.sizes[piece], self.may_turn[piece])
    }

    /// Takes the units in turn, and passes over each that does not fit whole. They are sorted by `order`.
    fn fill(&self, units: &[&Unit], order: Order) -> Bin<'a> {
        let mut bin = Bin::new([self.side; 2], self.sizes, self.may_turn, self.thinnest);
        let mut room = area([self.side; 2]);
        let mut placed = vec![false; self.sizes.len()];
        let mut missing = Vec::new();
        for unit in units {
            if bin.is_full() {
                break;
            }
            missing.clear();
            missing.extend(unit.iter().filter(|&&piece| !placed[piece]));
            let needed = self.total_area(missing.iter().copied());
            if needed > room {
                continue;
            }
            missing.sort_by_key(|&piece| self.key(piece, order));
            if bin.insert_together(&missing) {
                room -= needed;
                missing.iter().for_each(|&piece| placed[piece] = true);
            }
        }
        bin
    }
}

fn union(groups: &[&Vec<usize>]) -> Unit {
    let mut pieces: Unit = groups.iter().copied().flatten().copied().collect();
    pieces.sort_unstable();
    pieces.dedup();
    pieces
}

/// Gathers the groups that are joined by shared pieces, directly or through other groups.
fn linked_groups(groups: &[Vec<usize>], piece_count: usize) -> Vec<Vec<&Vec<usize>>> {
    let mut holders = vec![Vec::new(); piece_count];
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&piece| holders[piece].push(index));
    }
    let mut seen = vec![false; groups.len()];
    let mut sets = Vec::new();
    for start in 0..groups.len() {
        let (mut set, mut next) = (Vec::new(), vec![start]);
        while let Some(index) = next.pop() {
            if !std::mem::replace(&mut seen[index], true) && !groups[index].is_empty() {
                set.push(&groups[index]);
                for &piece in &groups[index] {
                    next.append(&mut holders[piece]);
                }
            }
        }
        if !set.is_empty() {
            sets.push(set);
        }
    }
    sets
}

/// As [`pack`], but each piece lies in a cell of its own, `rules.border` from its sides as far as a page allows.
/// Cells and pages measure a whole number of `unit`, and each piece must fit such a page.
pub fn pack_aligned(
    sizes: &[[u32; 2]],
    may_turn: &[bool],
    groups: &[Vec<usize>],
    rules: &Rules,
    unit: u32,
) -> Vec<Page> {
    let max_size = rules.largest_page() / unit;
    let cells = sizes
        .iter()
        .map(|size| size.map(|side| (side + 2 * rules.border).div_ceil(unit).min(max_size)));
    let in_units = Rules {
        max_size,
        gap: 0,
        border: 0,
        power_of_two: rules.power_of_two && unit.is_power_of_two(),
    };
    let mut pages = pack(&Vec::from_iter(cells), may_turn, groups, &in_units);
    for page in &mut pages {
        page.size = page.size.map(|side| {
            if rules.power_of_two {
                (side * unit).next_power_of_two()
            } else {
                side * unit
            }
        });
        for placement in &mut page.placements {
            let margin = |axis: usize| {
                (max_size * unit - sizes[placement.piece][axis ^ usize::from(placement.rotated)])
                    / 2
            };
            placement.position =
                [0, 1].map(|axis| placement.position[axis] * unit + margin(axis).min(rules.border));
        }
    }
    pages
}
