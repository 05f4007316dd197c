//! Union-find, for the connected pieces of a mesh or the related frames of an atlas.

pub struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self {
            parents: (0..count).collect(),
        }
    }

    /// The one item that stands for the whole set of `item`.
    pub fn root(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (kept, joined) = (self.root(one), self.root(other));
        self.parents[joined] = kept;
    }
}
