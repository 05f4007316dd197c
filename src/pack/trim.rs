//! Lossless trimming.

use super::layout::Rect;
use crate::pixels::RgbaImage;

/// The smallest rectangle that holds every pixel with any alpha.
pub fn visible_bounds(image: &RgbaImage) -> Option<Rect> {
    let width = image.width() as usize;
    let rows = || image.as_raw().as_chunks::<4>().0.chunks_exact(width.max(1));
    let visible = |pixel: &[u8; 4]| pixel[3] > 0;
    let top = rows().position(|row| row.iter().any(visible))?;
    let bottom = rows().rposition(|row| row.iter().any(visible))? + 1;

    let (mut left, mut right) = (width, 0);
    for row in rows().take(bottom).skip(top) {
        left = row[..left].iter().position(visible).unwrap_or(left);
        right += row[right..].iter().rposition(visible).map_or(0, |x| x + 1);
    }
    Some(Rect::new(
        [left as u32, top as u32],
        [(right - left) as u32, (bottom - top) as u32],
    ))
}
