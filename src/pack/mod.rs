//! Pure layout of frames: trimming, duplicates, pages and grids.
