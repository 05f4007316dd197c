//! Rectangles, pages and the rules that pages keep to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    pub fn new([x, y]: [u32; 2], [width, height]: [u32; 2]) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    pub fn size(self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub fn union(self, other: Self) -> Self {
        let [x, y] = [self.x.min(other.x), self.y.min(other.y)];
        Self::new(
            [x, y],
            [
                self.right().max(other.right()) - x,
                self.bottom().max(other.bottom()) - y,
            ],
        )
    }

    pub fn right(self) -> u32 {
        self.x + self.width
    }

    pub fn bottom(self) -> u32 {
        self.y + self.height
    }
}

/// What every page must keep to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub max_size: u32,
    /// The least distance between two pieces.
    pub gap: u32,
    /// The least distance from a piece to the page's edge.
    pub border: u32,
    pub power_of_two: bool,
}

impl Rules {
    /// These rules with as much of the border as the longest of `sizes` leaves room for.
    pub fn making_room_for(self, sizes: &[[u32; 2]]) -> Self {
        let longest = sizes.iter().flatten().copied().max().unwrap_or(0);
        let room = self.largest_page().saturating_sub(longest) / 2;
        Self {
            border: self.border.min(room),
            ..self
        }
    }

    pub fn largest_page(&self) -> u32 {
        if self.power_of_two {
            1 << self.max_size.max(1).ilog2()
        } else {
            self.max_size
        }
    }

    /// The side of the bin for a page's side. In a bin each piece carries a gap to its right and below.
    pub(super) fn bin_side(&self, page_side: u32) -> u32 {
        (page_side + self.gap).saturating_sub(2 * self.border)
    }

    /// The side of the smallest page that holds a bin's side.
    pub(super) fn page_side(&self, bin_side: u32) -> u32 {
        let side = bin_side + 2 * self.border - self.gap;
        if self.power_of_two {
            side.next_power_of_two()
        } else {
            side
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub size: [u32; 2],
    /// In order of piece.
    pub placements: Vec<Placement>,
}

impl Page {
    pub fn find(&self, piece: usize) -> Option<&Placement> {
        let found = self
            .placements
            .binary_search_by_key(&piece, |placement| placement.piece);
        found.ok().map(|index| &self.placements[index])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub piece: usize,
    pub position: [u32; 2],
    /// Whether the piece lies on its side, with its width and height swapped.
    pub rotated: bool,
}

pub(super) fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}
