//! Dilation: fills the texels between UV islands, or under clear ones, so that filtering brings in no foreign colour.
//!
//! A two-pass distance transform finds the nearest covered texel once, as runs, and every map is then copied along those.

use rayon::prelude::*;

use crate::pixels::RgbaImage;

/// Further than any two texels are apart, with room to add to it.
const NOWHERE: i16 = -16_384;

/// Where each texel of a map takes its colour from: the nearest covered one, by Manhattan distance.
pub struct Dilation {
    width: usize,
    rows: Vec<Vec<Run>>,
}

/// Texels side by side whose sources are one texel, or lie side by side too.
struct Run {
    row: u16,
    column: u16,
    length: u16,
    is_one_texel: bool,
}

impl Dilation {
    /// `rows` holds texels of `N` bytes.
    pub fn around<const N: usize>(rows: &[&[u8]], is_covered: impl Fn([u8; N]) -> bool) -> Self {
        let nearest_rows = nearest_rows(rows, is_covered);
        let width = rows[0].len() / N;
        let by_row = nearest_rows.par_chunks_exact(width).enumerate();
        Self {
            width,
            rows: by_row.map(|(y, rows)| runs(y, rows)).collect(),
        }
    }

    /// The map whose texels are in `rows`, with its gutters filled.
    pub fn fill<const N: usize>(
        &self,
        rows: &[&[u8]],
        color: impl Fn([u8; N]) -> [u8; 4] + Sync,
    ) -> RgbaImage {
        let mut map = RgbaImage::new(self.width as u32, self.rows.len() as u32);
        let lines = map.as_chunks_mut::<4>().0.par_chunks_exact_mut(self.width);
        lines.zip(&self.rows).for_each(|(mut line, runs)| {
            for run in runs {
                let from = &rows[usize::from(run.row)].as_chunks::<N>().0[run.column.into()..];
                let to;
                (to, line) = line.split_at_mut(run.length.into());
                if run.is_one_texel {
                    to.fill(color(from[0]));
                } else {
                    to.iter_mut()
                        .zip(from)
                        .for_each(|(to, &from)| *to = color(from));
                }
            }
        });
        map
    }
}

/// The runs of row `y`, given each column's nearest row.
fn runs(y: usize, rows: &[i16]) -> Vec<Run> {
    let (mut runs, mut start, is_covered) = (Vec::new(), 0, |row: i16| row == y as i16);
    for span in rows.chunk_by(|&one, &next| is_covered(one) == is_covered(next)) {
        if is_covered(span[0]) {
            runs.push(Run {
                row: y as u16,
                column: start as u16,
                length: span.len() as u16,
                is_one_texel: false,
            });
        } else {
            // Nothing past the covered texel at either end of a gap is nearer than that one.
            let around = start.max(1) - 1..rows.len().min(start + span.len() + 1);
            let columns = nearest_columns(y, around.start as u16, &rows[around.clone()]);
            add_gap(
                y,
                rows,
                &columns[start - around.start..][..span.len()],
                &mut runs,
            );
        }
        start += span.len();
    }
    runs
}

/// `columns` are the nearest of each of the gap's texels.
fn add_gap(y: usize, rows: &[i16], columns: &[u16], runs: &mut Vec<Run>) {
    // Where nothing at all is covered, a texel stays in its row.
    let row_of = |column: u16| u16::try_from(rows[usize::from(column)]).unwrap_or(y as u16);
    let mut rest = columns;
    while let [column, ..] = *rest {
        let (row, is_one_texel) = (row_of(column), rest.get(1) == Some(&column));
        let step = u16::from(!is_one_texel);
        let follows =
            |&(index, &next): &(u16, &u16)| next == column + index * step && row_of(next) == row;
        let length = (0..).zip(rest).take_while(follows).count();
        runs.push(Run {
            row,
            column,
            length: length as u16,
            is_one_texel,
        });
        rest = &rest[length..];
    }
}

/// For each texel of row `y` from column `first` on, the column of the nearest covered texel, given each column's nearest row.
fn nearest_columns(y: usize, first: u16, rows: &[i16]) -> Vec<u16> {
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
    let own = (first..)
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
fn nearest_rows<const N: usize>(rows: &[&[u8]], is_covered: impl Fn([u8; N]) -> bool) -> Vec<i16> {
    let width = rows[0].len() / N;
    let mut nearest = Vec::with_capacity(width * rows.len());
    let mut above = vec![NOWHERE; width];
    for (y, texels) in (0..).zip(rows) {
        for (row, &texel) in above.iter_mut().zip(texels.as_chunks().0) {
            *row = if is_covered(texel) { y } else { *row };
        }
        nearest.extend_from_slice(&above);
    }
    let mut below = vec![NOWHERE; width];
    for (y, rows) in nearest.chunks_exact_mut(width).enumerate().rev() {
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

    /// Fills a map in which each texel holds its own place.
    fn sources(side: u32, covered: &[(u32, u32)]) -> RgbaImage {
        let texel = |x, y| [x as u8, y as u8, covered.contains(&(x, y)).into(), 255].into();
        let map = RgbaImage::from_fn(side, side, texel);
        let rows: Vec<_> = map.chunks_exact(side as usize * 4).collect();
        Dilation::around(&rows, |[_, _, covered, _]| covered == 1).fill(&rows, |texel| texel)
    }

    #[test]
    fn every_gutter_texel_takes_a_nearest_covered_one() {
        let scattered = vec![(3, 4), (30, 2), (17, 17), (18, 17), (0, 36)];
        let all = || (0..37).flat_map(|x| (0..37).map(move |y| (x, y)));
        let disc =
            all().filter(|&(x, y): &(u32, u32)| x.abs_diff(12).pow(2) + y.abs_diff(20).pow(2) < 90);
        let speckled = all().filter(|(x, y)| (x * x + 3 * y * y + x * y) % 7 == 2);
        for covered in [scattered, disc.collect(), speckled.collect()] {
            for (x, y, texel) in sources(37, &covered).enumerate_pixels() {
                let away = |&(column, row): &(u32, u32)| column.abs_diff(x) + row.abs_diff(y);
                let source = (texel[0].into(), texel[1].into());
                assert!(covered.contains(&source));
                assert_eq!(Some(away(&source)), covered.iter().map(away).min());
            }
        }
    }

    #[test]
    fn a_map_with_nothing_covered_stays_as_it_is() {
        for (x, y, texel) in sources(5, &[]).enumerate_pixels() {
            assert_eq!(texel.0, [x as u8, y as u8, 0, 255]);
        }
    }
}
