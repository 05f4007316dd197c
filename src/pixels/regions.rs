//! Which cells of a tileset make up one thing, such as a house, and which are ground.

use image::RgbaImage;

/// Two pixels whose channels differ by no more than this continue each other.
const ALIKE: u8 = 40;
/// Pixels darker than this are taken for outlines, which two things that only touch both have.
const OUTLINE: u8 = 56;
/// A region with less than this share of clear pixels has no shape of its own.
const GROUND_GAPS: f32 = 0.008;
/// A cell of such a region may have this share, as at the corner of a cliff.
const CORNER_GAPS: f32 = 0.15;

/// A pixel for each cell: its region's number in red and green, the region's height in cells in blue, and in alpha 255 for
/// ground, or 128 for a cell of ground that has a rounded corner.
pub fn of_tileset(sheet: &RgbaImage, cell: [u32; 2]) -> RgbaImage {
    let (columns, rows) = (sheet.width() / cell[0], sheet.height() / cell[1]);
    let corner = |index: u32| [index % columns * cell[0], index / columns * cell[1]];
    // Whether the art goes on from a cell into the next along `axis`.
    let goes_on = |index: u32, axis: usize| {
        let pairs = (0..cell[1 - axis]).map(|along| {
            [cell[axis] - 1, cell[axis]].map(|across| {
                let mut at = corner(index);
                (at[axis], at[1 - axis]) = (at[axis] + across, at[1 - axis] + along);
                sheet[at.into()].0
            })
        });
        let (mut solid, mut joined) = (0, 0);
        for [one, other] in pairs {
            solid += u32::from(one[3] > 0 || other[3] > 0);
            joined += u32::from(
                one[3] > 0
                    && other[3] > 0
                    && one[..3].iter().any(|&byte| byte > OUTLINE)
                    && (0..3).all(|at| one[at].abs_diff(other[at]) <= ALIKE),
            );
        }
        joined > 0 && 4 * joined >= solid
    };
    let gaps = Vec::from_iter((0..columns * rows).map(|index| {
        let [left, top] = corner(index);
        (0..cell[0] * cell[1])
            .filter(|at| sheet[(left + at % cell[0], top + at / cell[0])][3] < 255)
            .count()
    }));
    let mut labels = vec![None; gaps.len()];
    for start in 0..columns * rows {
        if labels[start as usize].is_some() {
            continue;
        }
        let mut members = vec![start];
        labels[start as usize] = Some([0; 4]);
        let mut next = 0;
        while let Some(&index) = members.get(next) {
            let (column, row) = (index % columns, index / columns);
            let joined = [
                (column > 0 && goes_on(index - 1, 0)).then(|| index - 1),
                (column + 1 < columns && goes_on(index, 0)).then_some(index + 1),
                (row > 0 && goes_on(index - columns, 1)).then(|| index - columns),
                (row + 1 < rows && goes_on(index, 1)).then_some(index + columns),
            ];
            members.extend(
                joined
                    .into_iter()
                    .flatten()
                    .filter(|&near| labels[near as usize].replace([0; 4]).is_none()),
            );
            next += 1;
        }
        let height = members
            .iter()
            .map(|index| index / columns - start / columns + 1)
            .max()
            .unwrap_or(1);
        let clear = members
            .iter()
            .map(|&index| gaps[index as usize])
            .sum::<usize>() as f32
            / (members.len() as f32 * (cell[0] * cell[1]) as f32);
        // A lawn may have a ragged cliff or shore below it. Unlike a tree or a hedge, it ends square at the top.
        let is_top = |&&index: &&u32| index < columns || !goes_on(index - columns, 1);
        let is_whole =
            |index: u32| (gaps[index as usize] as f32) < CORNER_GAPS * (cell[0] * cell[1]) as f32;
        let is_lawn = || {
            let tops = || members.iter().filter(is_top);
            let has_lawn = |&&index: &&u32| is_whole(index) && is_green(sheet, corner(index), cell);
            tops().filter(has_lawn).count() * 4 >= tops().count() * 3
        };
        let is_ground = clear < GROUND_GAPS || (members.len() > 1 && is_lawn());
        for index in members.iter().map(|&index| index as usize) {
            let ground = match gaps[index] {
                _ if !is_ground => 0,
                0 => 255,
                _ if is_whole(index as u32) => 128,
                _ => 0,
            };
            labels[index] = Some([
                start as u8,
                (start >> 8) as u8,
                height.min(255) as u8,
                ground,
            ]);
        }
    }
    RgbaImage::from_fn(columns, rows, |x, y| {
        labels[(y * columns + x) as usize]
            .unwrap_or_default()
            .into()
    })
}

/// Whether most of the top half of a cell is green.
fn is_green(sheet: &RgbaImage, [left, top]: [u32; 2], cell: [u32; 2]) -> bool {
    let count = cell[0] * cell[1].div_ceil(2);
    let green = (0..count).filter(|at| {
        let [red, green, blue, _] = sheet[(left + at % cell[0], top + at / cell[0])].0;
        green >= red && green > blue.saturating_add(24)
    });
    green.count() as u32 * 2 > count
}
