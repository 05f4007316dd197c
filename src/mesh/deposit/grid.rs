//! A sparse grid of nodes in bricks, into which flakes are blurred.

use glam::{IVec3, UVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::shader::interface::{BRICK_SIDE, DEPOSIT_MARGIN, DEPOSIT_RANGE};

const SIDE: i32 = BRICK_SIDE as i32;
const NODES: usize = BRICK_SIDE.pow(3) as usize;

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The density's gradient per cell in `xyz`, and the density in `w`.
    pub density: Vec4,
    /// The weighted sum of the `carried` values that were passed to `Grid::add`.
    pub carried: Vec4,
}

pub struct Grid {
    /// In bricks.
    pub size: IVec3,
    /// For each brick of the grid, an index into `bricks`. Index 0 is an empty brick, which all unallocated ones share.
    table: Vec<u32>,
    bricks: Vec<[Node; NODES]>,
}

impl Grid {
    /// An empty grid that covers the positions from 0 to `extent`, in cells, plus a margin.
    pub(super) fn new(extent: Vec3) -> Self {
        let size = (extent.as_ivec3() + 2 * DEPOSIT_MARGIN as i32) / SIDE + 1;
        Self {
            size,
            table: vec![0; size.element_product() as usize],
            bricks: vec![[Node::default(); NODES]],
        }
    }

    /// What a node's coordinate on one axis adds to its index into `table`, and to its index within the brick.
    fn offsets(&self, axis: usize, node: i32) -> (usize, usize) {
        let bricks = [1, self.size.x, self.size.x * self.size.y][axis];
        (
            (node / SIDE * bricks) as usize,
            (node % SIDE * SIDE.pow(axis as u32)) as usize,
        )
    }

    fn holds(&self, first: IVec3, count: i32) -> bool {
        first.min_element() >= 0 && first.cmple(self.size * SIDE - count).all()
    }

    /// Spreads a flake over `TAPS` nodes along each axis, in the shape of a bell.
    /// Flakes of area 1 in each cell of a plane give that plane a density of 1.
    pub(super) fn add<const TAPS: usize>(&mut self, position: Vec3, area: f32, carried: Vec4) {
        let (position, reach) = (position + DEPOSIT_MARGIN as f32, TAPS as f32 / 2.0);
        let first = (position - reach).ceil().as_ivec3();
        if !self.holds(first, TAPS as i32) {
            return;
        }
        // The kernel peaks at 1 and integrates to `32 / 35 * reach` along an axis. Dividing by that twice normalises a plane.
        let scale = (32.0 / 35.0 * reach).powi(-2);
        let [across, along, above] = [0, 1, 2].map(|axis| {
            std::array::from_fn::<_, TAPS, _>(|tap| {
                let node = first[axis] + tap as i32;
                let away = (node as f32 - position[axis]) / reach;
                let rest = 1.0 - away * away;
                let mut weights = Vec4::splat(rest * rest * rest);
                weights[axis] = -6.0 * away * rest * rest / reach;
                (self.offsets(axis, node), weights)
            })
        });
        for ((brick_z, node_z), weights_z) in above {
            for ((brick_y, node_y), weights_y) in along {
                let row = weights_z * weights_y * scale;
                for ((brick_x, node_x), weights_x) in across {
                    let brick = &mut self.table[brick_x + brick_y + brick_z];
                    if *brick == 0 {
                        *brick = self.bricks.len() as u32;
                        self.bricks.push([Node::default(); NODES]);
                    }
                    let node = &mut self.bricks[*brick as usize][node_x + node_y + node_z];
                    let weights = row * weights_x;
                    node.density += weights * area;
                    node.carried += carried * weights.w;
                }
            }
        }
    }

    fn node(&self, node: IVec3) -> Node {
        if !self.holds(node, 1) {
            return Node::default();
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.offsets(axis, node[axis]));
        self.bricks[self.table[x.0 + y.0 + z.0] as usize][x.1 + y.1 + z.1]
    }

    /// Samples the grid with trilinear interpolation.
    pub(super) fn at(&self, position: Vec3) -> Node {
        let position = position + DEPOSIT_MARGIN as f32;
        let (first, inside) = (position.floor().as_ivec3(), position.fract_gl());
        corners().fold(Node::default(), |sum, corner| {
            let weight = (1.0 - (corner.as_vec3() - inside).abs()).element_product();
            let node = self.node(first.saturating_add(corner));
            Node {
                density: sum.density + node.density * weight,
                carried: sum.carried + node.carried * weight,
            }
        })
    }

    /// Packs the grid into the texels that the prelude's `deposit_at` reads. First comes a table of where each brick's
    /// nodes start, four entries to a texel, and then the bricks, one node to a texel. Each brick also stores the first
    /// layer of nodes of the next bricks, so that all eight corners of a cell lie in one brick.
    pub fn texels(&self) -> Vec<[u32; 4]> {
        const STORED: usize = (BRICK_SIDE + 1).pow(3) as usize;
        let place = |index: usize, size: IVec3| {
            let (index, size) = (index as u32, size.as_uvec3());
            UVec3::new(
                index % size.x,
                index / size.x % size.y,
                index / size.x / size.y,
            )
            .as_ivec3()
        };
        let start = self.table.len().div_ceil(4);
        let mut starts = vec![start as u32; 4 * start];
        let mut stored = vec![IVec3::splat(-2)];
        for index in (0..self.table.len()).filter(|&index| self.table[index] != 0) {
            for brick in corners().map(|corner| place(index, self.size) - corner) {
                if brick.min_element() < 0 {
                    continue;
                }
                let entry = &mut starts
                    [brick.dot(IVec3::new(1, self.size.x, self.size.x * self.size.y)) as usize];
                if *entry == start as u32 {
                    *entry += (stored.len() * STORED) as u32;
                    stored.push(brick);
                }
            }
        }
        let mut texels = starts.as_chunks().0.to_vec();
        texels.resize(start + stored.len() * STORED, [0; 4]);
        let bricks = texels[start..].par_chunks_exact_mut(STORED).zip(stored);
        bricks.for_each(|(texels, brick)| {
            for (index, texel) in texels.iter_mut().enumerate() {
                let node = self.node(brick * SIDE + place(index, IVec3::splat(SIDE + 1)));
                // Where layers overlap, a value may exceed the range of its 16 bits. The whole node is then scaled down to fit.
                let most = node.density.abs().max(node.carried.abs()).max_element();
                let scale = 32767.0 / most.max(DEPOSIT_RANGE);
                let [low, high] =
                    [node.density, node.carried].map(|half| (half * scale).as_ivec4());
                *texel = ((low & 0xffff) | (high << 16_i32)).as_uvec4().into();
            }
        });
        texels
    }
}

fn corners() -> impl Iterator<Item = IVec3> {
    (0..8).map(|corner| IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2))
}
