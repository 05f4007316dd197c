//! The snow's surface as triangles, while it is worked on.

use glam::Vec3;

use crate::disjoint_sets::DisjointSets;
use crate::scene::area_normal;

#[derive(Clone, Copy)]
pub struct SheetVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The ball that it lies on.
    pub ball: u32,
}

#[derive(Default)]
pub struct Sheet {
    pub vertices: Vec<SheetVertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// Each vertex's one-ring: the vertices that it has an edge to.
pub struct Rings {
    starts: Vec<usize>,
    next: Vec<u32>,
}

impl Rings {
    pub fn of(&self, vertex: usize) -> &[u32] {
        &self.next[self.starts[vertex]..self.starts[vertex + 1]]
    }
}

impl Sheet {
    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|corner| self.vertices[corner as usize].position)
    }

    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        self.triangles
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
    }

    pub fn rings(&self) -> Rings {
        let mut starts = vec![0; self.vertices.len() + 1];
        self.edges()
            .for_each(|[from, _]| starts[from as usize] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut next = vec![0; 3 * self.triangles.len()];
        for [from, to] in self.edges() {
            starts[from as usize] -= 1;
            next[starts[from as usize]] = to;
        }
        Rings { starts, next }
    }

    /// The edges that belong to one triangle only, each in the direction in which that triangle has it.
    pub fn border(&self) -> Vec<[u32; 2]> {
        let rings = self.rings();
        self.edges()
            .filter(|&[from, to]| !rings.of(to as usize).contains(&from))
            .collect()
    }

    /// Finds the connected pieces. Returns each vertex's piece id and, indexed by that id, the sum of `measure` over the
    /// piece's triangles. `measure` is given a triangle's normal, scaled to its area.
    pub fn pieces(&self, measure: impl Fn(Vec3) -> f32) -> (Vec<usize>, Vec<f32>) {
        let mut sets = DisjointSets::new(self.vertices.len());
        for &[a, b, c] in &self.triangles {
            sets.join(a as usize, b as usize);
            sets.join(a as usize, c as usize);
        }
        let pieces = Vec::from_iter((0..self.vertices.len()).map(|vertex| sets.root(vertex)));
        let mut sums = vec![0.0; pieces.len()];
        for &triangle in &self.triangles {
            sums[pieces[triangle[0] as usize]] +=
                measure(area_normal(self.corners(triangle)) / 2.0);
        }
        (pieces, sums)
    }

    /// Drops the vertices that no triangle uses.
    pub fn compact(&mut self) {
        let (mut places, mut vertices) = (vec![u32::MAX; self.vertices.len()], Vec::new());
        for corner in self.triangles.as_flattened_mut() {
            let place = &mut places[*corner as usize];
            if *place == u32::MAX {
                *place = vertices.len() as u32;
                vertices.push(self.vertices[*corner as usize]);
            }
            *corner = *place;
        }
        self.vertices = vertices;
    }
}
