//! Fuses the balls into one smooth skin. Their distance field is blurred and meshed with surface nets, block by block,
//! skipping the blocks of the grid that hold no ball.

use std::collections::{BTreeMap, HashMap};

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use glam::{IVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::balls::Ball;
use super::sheet::{Sheet, SheetVertex};

/// The number of grid points along each side of a block. The outermost layer is only read by the blur, and the next layer
/// is shared with the neighbouring blocks.
const SIDE: usize = 32;
const STRIDES: [usize; 3] = [1, SIDE, SIDE * SIDE];
const OWN_CELLS: i32 = SIDE as i32 - 4;
/// In cells. The field is exact up to this far outside the snow.
const BAND: f32 = 1.6;

type BlockShape = ConstShape3u32<{ SIDE as u32 }, { SIDE as u32 }, { SIDE as u32 }>;

/// Meshes the balls. Balls of different bodies are never fused.
pub fn skin(balls: &[Ball]) -> Sheet {
    let mut blocks: BTreeMap<(u32, [i32; 3]), Vec<u32>> = BTreeMap::new();
    for (index, ball) in (0..).zip(balls) {
        let [low, high] = reach(ball);
        let first = (low - (SIDE as i32 - OWN_CELLS)).div_euclid(IVec3::splat(OWN_CELLS));
        let last = high.div_euclid(IVec3::splat(OWN_CELLS));
        for z in first.z..=last.z {
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    blocks
                        .entry((ball.body, [z, y, x]))
                        .or_default()
                        .push(index);
                }
            }
        }
    }
    let meshed = blocks.into_par_iter().map(|((body, [z, y, x]), own)| {
        (body, block(balls, &own, IVec3::new(x, y, z) * OWN_CELLS))
    });
    let (mut sheet, mut shared) = (Sheet::default(), HashMap::new());
    for (body, (own, cells)) in meshed.collect::<Vec<_>>() {
        let places = own.vertices.into_iter().zip(cells).map(|(vertex, cell)| {
            let next = sheet.vertices.len() as u32;
            let place = cell.map_or(next, |cell| *shared.entry((body, cell)).or_insert(next));
            sheet.vertices.extend((place == next).then_some(vertex));
            place
        });
        let places = Vec::from_iter(places);
        sheet.triangles.extend(
            own.triangles
                .iter()
                .map(|corners| corners.map(|it| places[it as usize])),
        );
    }
    sheet.compact();
    sheet
}

/// The lowest and highest grid points whose distance a ball affects. Grid points lie at the centres of cells.
fn reach(ball: &Ball) -> [IVec3; 2] {
    let (centre, around) = (ball.centre - 0.5, ball.radius + BAND);
    [
        (centre - Vec3::Z * ball.stretch - around).ceil(),
        (centre + around).floor(),
    ]
    .map(|end| end.as_ivec3())
}

/// Meshes one block from the balls that `own` lists. Also returns the cell of each vertex that a neighbouring block makes
/// too, so that the two can be welded.
fn block(balls: &[Ball], own: &[u32], corner: IVec3) -> (Sheet, Vec<Option<IVec3>>) {
    let (mut field, mut nearest) = (vec![BAND; SIDE.pow(3)], vec![own[0]; SIDE.pow(3)]);
    for &index in own {
        let ball = &balls[index as usize];
        let [low, high] = reach(ball);
        let low = (low - corner).max(IVec3::ZERO).as_usizevec3();
        let end = (high - corner + 1)
            .clamp(IVec3::ZERO, IVec3::splat(SIDE as i32))
            .as_usizevec3();
        let away =
            |axis: usize, at: usize| (corner[axis] + at as i32) as f32 + 0.5 - ball.centre[axis];
        let across: [f32; SIDE] = std::array::from_fn(|x| away(0, x) * away(0, x));
        for z in low.z..end.z {
            let above = away(2, z) - away(2, z).clamp(-ball.stretch, 0.0);
            for y in (low.y..end.y).filter(|_| low.x < end.x) {
                let (start, rest) = (
                    (z * SIDE + y) * SIDE,
                    above * above + away(1, y) * away(1, y),
                );
                let row = start + low.x..start + end.x;
                let points = field[row.clone()].iter_mut().zip(&mut nearest[row]);
                for ((least, nearest), across) in points.zip(&across[low.x..]) {
                    let distance = (across + rest).sqrt() - ball.radius;
                    *nearest = if distance < *least { index } else { *nearest };
                    *least = if distance < *least { distance } else { *least };
                }
            }
        }
    }
    let mut blurred = field.clone();
    for stride in STRIDES {
        let before = blurred.clone();
        let threes = before
            .iter()
            .zip(&before[stride..])
            .zip(&before[2 * stride..]);
        for (point, ((one, middle), other)) in blurred[stride..].iter_mut().zip(threes) {
            *point = 0.5 * middle + 0.25 * (one + other);
        }
    }
    let mut net = SurfaceNetsBuffer::default();
    surface_nets(
        &blurred,
        &BlockShape {},
        [1; 3],
        [SIDE as u32 - 2; 3],
        &mut net,
    );

    let vertices = net
        .positions
        .iter()
        .zip(&net.surface_strides)
        .map(|(&position, &first)| {
            let cube = (0..8).map(|at| {
                first as usize
                    + (0..3)
                        .map(|axis| (at >> axis & 1) * STRIDES[axis])
                        .sum::<usize>()
            });
            let deepest = cube.min_by(|&one, &other| field[one].total_cmp(&field[other]));
            SheetVertex {
                position: Vec3::from(position) + corner.as_vec3() + 0.5,
                normal: Vec3::ZERO,
                ball: nearest[deepest.unwrap_or_default()],
            }
        });
    let cells = net.surface_points.iter().map(|cell| {
        let is_shared = cell.iter().any(|&at| at == 1 || at == SIDE as u32 - 3);
        is_shared.then(|| corner + UVec3::from(*cell).as_ivec3())
    });
    let sheet = Sheet {
        vertices: vertices.collect(),
        triangles: net.indices.as_chunks().0.to_vec(),
    };
    (sheet, cells.collect())
}
