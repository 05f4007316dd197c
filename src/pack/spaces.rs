//! The empty rectangles of a bin, stored so that sixteen are tested at once. Packing spends most of its time searching them.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};

use super::layout::Rect;

const LANES: usize = 16;
/// The left, top, right and bottom of a slot that holds no rectangle. Nothing fits in it or touches it.
const VACANT: [i32; 4] = [1 << 29, 1 << 29, -1, -1];

#[derive(Clone, Default)]
pub struct Spaces {
    /// For each sixteen slots, their left, top, right and bottom edges.
    blocks: Vec<[[i32; LANES]; 4]>,
    vacant: Vec<usize>,
}

impl Spaces {
    pub fn is_empty(&self) -> bool {
        self.vacant.len() == self.blocks.len() * LANES
    }

    pub fn insert(&mut self, space: Rect) {
        if self.vacant.is_empty() {
            let first = self.blocks.len() * LANES;
            self.vacant.extend(first..first + LANES);
            self.blocks.push(VACANT.map(|edge| [edge; LANES]));
        }
        let slot = self.vacant.pop().expect("a slot is vacant");
        self.set(slot, edges(space));
    }

    pub fn remove(&mut self, slot: usize) {
        self.set(slot, VACANT);
        self.vacant.push(slot);
    }

    /// The corner of the topmost space that holds `size`. Of several, that of the leftmost.
    pub fn top_left_for(&self, size: [u32; 2]) -> Option<[u32; 2]> {
        dispatch!(Level::new(), simd => self.search(simd, size))
    }

    /// Replaces `found` with each space that overlaps or borders `rect`, after its slot.
    pub fn find_touching(&self, rect: Rect, found: &mut Vec<(usize, Rect)>) {
        found.clear();
        dispatch!(Level::new(), simd => self.touching(simd, rect, found))
    }

    fn set(&mut self, slot: usize, edges: [i32; 4]) {
        for (lanes, edge) in self.blocks[slot / LANES].iter_mut().zip(edges) {
            lanes[slot % LANES] = edge;
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, [width, height]: [u32; 2]) -> Option<[u32; 2]> {
        let none = i32x16::splat(simd, i32::MAX);
        let (mut best_left, mut best_top) = (none, none);
        for block in &self.blocks {
            let [left, top, right, bottom] = load(simd, block);
            let fits = (right - left).simd_ge(width as i32) & (bottom - top).simd_ge(height as i32);
            let is_better =
                top.simd_lt(best_top) | (top.simd_eq(best_top) & left.simd_lt(best_left));
            best_left = (fits & is_better).select(left, best_left);
            best_top = (fits & is_better).select(top, best_top);
        }
        let top = best_top.reduce_min();
        let left = best_top.simd_eq(top).select(best_left, none).reduce_min();
        (top != i32::MAX).then_some([left as u32, top as u32])
    }

    #[inline(always)]
    fn touching<S: Simd>(&self, simd: S, rect: Rect, found: &mut Vec<(usize, Rect)>) {
        let [own_left, own_top, own_right, own_bottom] = edges(rect);
        for (index, block) in self.blocks.iter().enumerate() {
            let [left, top, right, bottom] = load(simd, block);
            let across = left.simd_le(own_right) & right.simd_ge(own_left);
            let mut lanes =
                (across & top.simd_le(own_bottom) & bottom.simd_ge(own_top)).to_bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                lanes &= lanes - 1;
                let [left, top, right, bottom] = [0, 1, 2, 3].map(|edge| block[edge][lane] as u32);
                found.push((
                    index * LANES + lane,
                    Rect::new([left, top], [right - left, bottom - top]),
                ));
            }
        }
    }
}

fn edges(rect: Rect) -> [i32; 4] {
    [rect.x, rect.y, rect.right(), rect.bottom()].map(|edge| edge as i32)
}

#[inline(always)]
fn load<S: Simd>(simd: S, [left, top, right, bottom]: &[[i32; LANES]; 4]) -> [i32x16<S>; 4] {
    [
        i32x16::from_slice(simd, left),
        i32x16::from_slice(simd, top),
        i32x16::from_slice(simd, right),
        i32x16::from_slice(simd, bottom),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_a_plain_list() {
        let mut state = 7_u32;
        let mut random = |below: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 16) % below
        };
        let (mut spaces, mut plain, mut found) =
            (Spaces::default(), Vec::<Rect>::new(), Vec::new());
        let key = |rect: &Rect| edges(*rect);
        for _ in 0..2000 {
            let rect = Rect::new([random(90), random(90)], [1 + random(20), 1 + random(20)]);
            let roomy = plain
                .iter()
                .filter(|space| space.width >= rect.width && space.height >= rect.height);
            let topmost = roomy.map(|space| (space.y, space.x)).min();
            assert_eq!(
                spaces.top_left_for(rect.size()),
                topmost.map(|(y, x)| [x, y])
            );

            let touches = |space: &&Rect| {
                space.x.max(rect.x) <= space.right().min(rect.right())
                    && space.y.max(rect.y) <= space.bottom().min(rect.bottom())
            };
            let mut expected = Vec::from_iter(plain.iter().filter(touches).copied());
            expected.sort_by_key(key);
            spaces.find_touching(rect, &mut found);
            found.sort_by_key(|(_, space)| key(space));
            assert_eq!(
                Vec::from_iter(found.iter().map(|(_, space)| *space)),
                expected
            );

            if let Some(&(slot, space)) = found.get(2) {
                spaces.remove(slot);
                plain.swap_remove(plain.iter().position(|own| *own == space).unwrap());
            } else {
                spaces.insert(rect);
                plain.push(rect);
            }
        }
        assert!(spaces.blocks.len() > 1 && !spaces.is_empty());
    }
}
