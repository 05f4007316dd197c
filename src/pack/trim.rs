//! Lossless trimming.

use super::layout::Rect;
use crate::pixels::RgbaImage;

/// The smallest rectangle that holds every pixel with any alpha.
pub fn visible_bounds(image: &RgbaImage) -> Option<Rect> {
    bounds(image, 3, 0)
}

/// The smallest rectangle that holds every pixel whose `channel` is not `blank`.
#[inline(always)]
pub fn bounds(image: &RgbaImage, channel: usize, blank: u8) -> Option<Rect> {
    let width = image.width() as usize;
    let rows = || image.as_raw().as_chunks::<4>().0.chunks_exact(width.max(1));
    let visible = |pixel: &[u8; 4]| pixel[channel] != blank;
    // With no early exit it vectorises.
    let any_visible = |run: &[[u8; 4]]| {
        let differing =
            |all, &pixel| all | (u32::from_le_bytes(pixel) ^ u32::from_le_bytes([blank; 4]));
        run.iter().fold(0, differing).to_le_bytes()[channel] != 0
    };
    let top = rows().position(any_visible)?;
    let bottom = rows().rposition(any_visible)? + 1;

    let (mut left, mut right) = (width, 0);
    for row in rows().take(bottom).skip(top) {
        if any_visible(&row[..left]) {
            left = row.iter().position(visible)?;
        }
        if any_visible(&row[right..]) {
            right = row.iter().rposition(visible)? + 1;
        }
    }
    Some(Rect::new(
        [left as u32, top as u32],
        [(right - left) as u32, (bottom - top) as u32],
    ))
}
