//! Fills the texels between UV islands, so that filtering and mip levels never bring in a foreign colour.

use rayon::prelude::*;

use crate::pixels::RgbaImage;

/// Further than any two texels are apart, with room to add to it.
const NOWHERE: i16 = -16_384;

/// Gives every uncovered texel of square maps the colour of the nearest covered one, in city blocks.
pub fn fill<'a>(
    maps: impl Iterator<Item = &'a mut RgbaImage>,
    side: usize,
    is_covered: impl Fn(usize) -> bool,
) {
    let nearest_rows = nearest_rows(side, is_covered);
    let by_row = nearest_rows.par_chunks_exact(side).enumerate();
    let columns: Vec<Vec<u16>> = by_row.map(|(y, rows)| nearest_columns(y, rows)).collect();
    maps.collect::<Vec<_>>().into_par_iter().for_each(|map| {
        let texels = map.as_chunks_mut::<4>().0;
        for (y, (rows, columns)) in nearest_rows.chunks_exact(side).zip(&columns).enumerate() {
            for (x, &column) in columns.iter().enumerate() {
                if let Ok(row) = usize::try_from(rows[usize::from(column)]) {
                    texels[y * side + x] = texels[row * side + usize::from(column)];
                }
            }
        }
    });
}

/// For each texel of row `y`, the column of the nearest covered texel, given each column's nearest row.
fn nearest_columns(y: usize, rows: &[i16]) -> Vec<u16> {
    // Each is a distance and the column at which it is found.
    let mut best = (i32::MAX - 1, 0);
    let mut step_to = |own: (i32, u16)| {
        best = if own.0 <= best.0 {
            own
        } else {
            (best.0 + 1, best.1)
        };
        best
    };
    let own = (0..)
        .zip(rows)
        .map(|(x, &row)| ((i32::from(row) - y as i32).abs(), x));
    let from_the_left: Vec<_> = own.map(&mut step_to).collect();
    let mut columns: Vec<u16> = from_the_left
        .into_iter()
        .rev()
        .map(|found| step_to(found).1)
        .collect();
    columns.reverse();
    columns
}

/// For each texel, the nearest row in which its column is covered.
fn nearest_rows(side: usize, is_covered: impl Fn(usize) -> bool) -> Vec<i16> {
    let mut nearest = Vec::with_capacity(side * side);
    let mut above = vec![NOWHERE; side];
    for y in 0..side {
        for (x, row) in above.iter_mut().enumerate() {
            *row = if is_covered(y * side + x) {
                y as i16
            } else {
                *row
            };
        }
        nearest.extend_from_slice(&above);
    }
    let mut below = vec![NOWHERE; side];
    for (y, rows) in nearest.chunks_exact_mut(side).enumerate().rev() {
        let away = |row: i16| (row - y as i16).abs();
        for (row, lower) in rows.iter_mut().zip(&mut below) {
            *row = if away(*lower) < away(*row) {
                *lower
            } else {
                *row
            };
            *lower = *row;
        }
    }
    nearest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gutter_texel_takes_a_nearest_covered_one() {
        let covered = [(3, 4), (30, 2), (17, 17), (18, 17), (0, 36)];
        let mut map = RgbaImage::from_fn(37, 37, |x, y| image::Rgba([x as u8, y as u8, 0, 255]));
        fill([&mut map].into_iter(), 37, |texel| {
            covered.contains(&(texel as u32 % 37, texel as u32 / 37))
        });
        for (x, y, texel) in map.enumerate_pixels() {
            let away = |&(column, row): &(u32, u32)| column.abs_diff(x) + row.abs_diff(y);
            let source = (texel[0].into(), texel[1].into());
            assert!(covered.contains(&source));
            assert_eq!(Some(away(&source)), covered.iter().map(away).min());
        }
    }
}
