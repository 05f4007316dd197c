//! Pure layout of frames: trimming, pages and grids.

mod flipbook;
mod grid;
mod layout;
mod maxrects;
mod pages;
mod shelves;
mod shrink;
mod spaces;
#[cfg(test)]
mod tests;
mod trim;

pub use flipbook::flipbook_grid;
pub use grid::Grid;
pub use layout::{Page, Placement, Rect, Rules};
pub use pages::{pack, pack_aligned};
pub use shelves::shelve;
pub use trim::{bounds, visible_bounds};
