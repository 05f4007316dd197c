//! The search for the smallest page that holds a set of pieces.

use rayon::prelude::*;

use super::layout::{Rules, area};
use super::maxrects::{Bin, Order};

/// About how many pieces may be placed, over all trials, for one page. It bounds the search's time.
const PLACEMENT_BUDGET: usize = 16_000;
/// The most widths that are tried.
const MOST_WIDTHS: usize = 32;

/// Packs the pieces of `bin` again at other widths, and returns the best arrangement.
pub fn shrink<'a>(
    bin: Bin<'a>,
    sizes: &'a [[u32; 2]],
    may_turn: &'a [bool],
    rules: &Rules,
) -> Bin<'a> {
    let pieces: Vec<usize> = bin.pieces().collect();
    let height = rules.bin_side(rules.largest_page());
    let trials: Vec<(u32, Order)> = widths(&pieces, sizes, may_turn, rules)
        .into_iter()
        .flat_map(|width| Order::ALL.map(|order| (width, order)))
        .collect();
    let others: Vec<Bin> = trials
        .into_par_iter()
        .filter_map(|(width, order)| Bin::filled([width, height], sizes, may_turn, &pieces, order))
        .collect();
    others.into_iter().fold(bin, |best, other| {
        if cost(&other, rules) < cost(&best, rules) {
            other
        } else {
            best
        }
    })
}

/// The page's area, and then its longer side.
fn cost(bin: &Bin, rules: &Rules) -> (u64, u32) {
    let size = bin.extent().map(|side| rules.page_side(side));
    (area(size), size[0].max(size[1]))
}

/// The bin widths worth trying: those that give a page no more than about twice as long as wide.
fn widths(pieces: &[usize], sizes: &[[u32; 2]], may_turn: &[bool], rules: &Rules) -> Vec<u32> {
    let largest = rules.bin_side(rules.largest_page());
    let total: u64 = pieces.iter().map(|&piece| area(sizes[piece])).sum();
    let least_width = |&piece: &usize| match sizes[piece] {
        [width, height] if may_turn[piece] => width.min(height),
        [width, _] => width,
    };
    let needed = pieces.iter().map(least_width).max().unwrap_or(1);
    let needed = needed.max(total.div_ceil(largest.into()) as u32);
    let narrowest = needed.max((total / 2).isqrt() as u32).min(largest);
    let widest = ((total * 3).isqrt() as u32).clamp(narrowest, largest);

    let count = (PLACEMENT_BUDGET / Order::ALL.len() / pieces.len()).clamp(2, MOST_WIDTHS) as u32;
    let mut widths: Vec<u32> = (0..count)
        .map(|step| narrowest + (widest - narrowest) * step / (count - 1))
        .map(|width| rules.bin_side(rules.page_side(width)))
        .collect();
    widths.dedup();
    widths
}
