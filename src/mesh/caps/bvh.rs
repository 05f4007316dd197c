//! A bounding volume hierarchy, for casting rays at triangles.

use glam::{Vec3, Vec3A, Vec3Swizzles};

use crate::mesh::pose::Bounds;
use crate::scene::area_normal;

const LEAF_TRIANGLES: usize = 4;
/// Nodes deeper than this are split into halves of equal count, not at their midpoint, which bounds the tree's depth.
const FREE_DEPTH: usize = 32;
/// In barycentric units. A ray along an edge that two triangles share must not slip between them.
const EDGE_SLACK: f32 = 1e-5;
/// In cells: the padding round each box, and the shortest slice that a sliver triangle is cut into.
const MARGIN: f32 = 1e-3;
const SLICE: f32 = 2.0;
/// The limit on the total number of slices, over all slivers.
const SLICES: usize = 400_000;

/// A point of a triangle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub triangle: u32,
    /// Barycentric coordinates.
    pub weights: Vec3,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub spot: Spot,
    /// In lengths of the ray's direction.
    pub distance: f32,
    pub is_front: bool,
}

struct Node {
    low: Vec3,
    /// For a leaf, the index of its first triangle in `order`. For a branch, the index of the first of its two children.
    first: u32,
    high: Vec3,
    /// The number of triangles in a leaf, or 0 for a branch.
    count: u32,
}

pub struct Bvh {
    pub triangles: Vec<[Vec3; 3]>,
    nodes: Vec<Node>,
    order: Vec<u32>,
}

impl Bvh {
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let slivers = triangles
            .iter()
            .filter(|corners| is_sliver(corners))
            .count();
        let most_slices = (slivers / 64).min(SLICES / slivers.max(1)).max(1);
        let boxes = (0..).zip(&triangles).flat_map(|(index, corners)| {
            let count = if most_slices > 1 && is_sliver(corners) {
                most_slices
            } else {
                1
            };
            slices(*corners, count).map(move |Bounds { low, high }| Node {
                low,
                first: index,
                high,
                count: 1,
            })
        });
        let mut boxes = Vec::from_iter(boxes);
        let mut nodes = vec![around(&boxes, 0)];
        let mut waiting = vec![(0, 0)];
        while let Some((index, depth)) = waiting.pop() {
            let (first, count) = (nodes[index].first as usize, nodes[index].count as usize);
            if count > LEAF_TRIANGLES {
                let own = &mut boxes[first..][..count];
                let left = split(own, depth < FREE_DEPTH);
                (nodes[index].first, nodes[index].count) = (nodes.len() as u32, 0);
                waiting.extend([nodes.len(), nodes.len() + 1].map(|child| (child, depth + 1)));
                nodes.extend([
                    around(&own[..left], first),
                    around(&own[left..], first + left),
                ]);
            }
        }
        Self {
            triangles,
            nodes,
            order: boxes.iter().map(|leaf| leaf.first).collect(),
        }
    }

    /// Casts a ray from `from` along `way`, and calls `visit` for each hit within `reach`. Hits come in no order, and a
    /// sliver may be hit twice. `visit` returns the new reach, or 0 to end the search.
    pub fn cast(&self, from: Vec3, way: Vec3, mut reach: f32, mut visit: impl FnMut(Hit) -> f32) {
        let (from, way) = (Vec3A::from(from), Vec3A::from(way));
        let inverse = way.recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        let (mut stack, mut height) =
            ([0_u32; 2 * FREE_DEPTH], usize::from(!self.order.is_empty()));
        while height > 0 {
            height -= 1;
            let node = &self.nodes[stack[height] as usize];
            let low = (Vec3A::from(node.low) - from) * inverse;
            let high = (Vec3A::from(node.high) - from) * inverse;
            if low.min(high).max_element().max(0.0) > low.max(high).min_element().min(reach) {
                continue;
            }
            if node.count == 0 {
                (stack[height], stack[height + 1]) = (node.first, node.first + 1);
                height += 2;
                continue;
            }
            for &triangle in &self.order[node.first as usize..][..node.count as usize] {
                if let Some(hit) = self.hit(triangle, from, way, reach) {
                    reach = reach.min(visit(hit));
                    if reach == 0.0 {
                        return;
                    }
                }
            }
        }
    }

    /// The nearest hit within `reach` for which `counts` is true.
    pub fn nearest(
        &self,
        from: Vec3,
        way: Vec3,
        reach: f32,
        counts: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let mut nearest = None;
        self.cast(from, way, reach, |hit| {
            nearest = Some(hit).filter(&counts).or(nearest);
            nearest.map_or(reach, |hit| hit.distance)
        });
        nearest
    }

    /// Möller and Trumbore's test.
    #[inline]
    fn hit(&self, triangle: u32, from: Vec3A, way: Vec3A, reach: f32) -> Option<Hit> {
        let [a, b, c] = self.triangles[triangle as usize].map(Vec3A::from);
        let (across, offset) = (way.cross(c - a), from - a);
        let (determinant, along) = ((b - a).dot(across), offset.cross(b - a));
        let [u, v, distance] = (Vec3A::new(offset.dot(across), way.dot(along), (c - a).dot(along))
            / determinant)
            .to_array();
        // `&` in place of `&&` avoids five branches that would be hard to predict.
        let is_hit = (u >= -EDGE_SLACK)
            & (v >= -EDGE_SLACK)
            & (u + v <= 1.0 + EDGE_SLACK)
            & (distance > 0.0)
            & (distance <= reach);
        is_hit.then(|| Hit {
            spot: Spot {
                triangle,
                weights: Vec3::new(1.0 - u - v, u, v),
            },
            distance,
            is_front: determinant > 0.0,
        })
    }
}

/// Whether a triangle is long and fills little of its bounding box. Unless they were sliced, all the slivers of a fan would
/// be tested by every ray.
fn is_sliver(corners: &[Vec3; 3]) -> bool {
    let size = Bounds::of(*corners).size();
    size.max_element() > 4.0 * SLICE && size.dot(size.yzx()) > 20.0 * area_normal(*corners).length()
}

/// The boxes around at most `count` slices of a triangle, across its longest axis.
fn slices(corners: [Vec3; 3], count: usize) -> impl Iterator<Item = Bounds> {
    let whole = Bounds::of(corners);
    let axis = whole.size().max_position();
    let count = count.min((whole.size()[axis] / SLICE) as usize).max(1);
    (0..count).map(move |slice| {
        if count == 1 {
            return whole;
        }
        let planes = [slice, slice + 1]
            .map(|at| whole.low[axis] + whole.size()[axis] * at as f32 / count as f32);
        let crossings = [(0, 1), (1, 2), (2, 0)].into_iter().flat_map(|(from, to)| {
            let (from, to) = (corners[from], corners[to]);
            let share = |plane: f32| (plane - from[axis]) / (to[axis] - from[axis]);
            // An edge that lies in one of the planes gives NaN, which the filter below drops.
            planes.map(|plane| from.lerp(to, share(plane).clamp(0.0, 1.0)))
        });
        Bounds::of(
            crossings
                .filter(|point| (planes[0] - MARGIN..=planes[1] + MARGIN).contains(&point[axis])),
        )
    })
}

fn around(boxes: &[Node], first: usize) -> Node {
    Node {
        low: boxes.iter().fold(Vec3::MAX, |low, it| low.min(it.low)) - MARGIN,
        first: first as u32,
        high: boxes.iter().fold(Vec3::MIN, |high, it| high.max(it.high)) + MARGIN,
        count: boxes.len() as u32,
    }
}

/// Partitions boxes along the axis on which their centres spread most, and returns the size of the first group. Without
/// `at_middle`, or if a group would be empty, the list is just halved.
fn split(boxes: &mut [Node], at_middle: bool) -> usize {
    let centres = boxes.iter().map(|it| it.low + it.high);
    let (low, high) = centres.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| {
        (low.min(it), high.max(it))
    });
    let axis = (high - low).max_position();
    let mut left = 0;
    for index in (0..boxes.len()).filter(|_| at_middle) {
        if boxes[index].low[axis] + boxes[index].high[axis] < low[axis].midpoint(high[axis]) {
            boxes.swap(index, left);
            left += 1;
        }
    }
    if left == 0 || left == boxes.len() {
        boxes.len() / 2
    } else {
        left
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use super::*;
    use crate::mesh::noise::hash;

    #[test]
    fn rays_find_what_testing_every_triangle_finds_among_slivers_too() {
        let point = |seed: u32| {
            Vec3::from([0, 1, 2].map(|axis| (hash(IVec3::splat(axis), seed) % 2000) as f32 / 20.0))
        };
        let triangle = |index: u32| {
            let [a, b, c] = [0, 1, 2].map(|corner| point(3 * index + corner));
            [
                a,
                b,
                b.lerp(c, if index.is_multiple_of(8) { 0.3 } else { 0.02 }),
            ]
        };
        let bvh = Bvh::new((0..1500).map(triangle).collect());
        assert!(bvh.order.len() > 4 * bvh.triangles.len());
        let mut hits = 0;
        for ray in 5000..5500 {
            let (from, way) = (point(2 * ray), point(2 * ray + 1) - point(2 * ray));
            let all = (0..1500).filter_map(|index| bvh.hit(index, from.into(), way.into(), 1.0));
            let nearest = all.map(|hit| hit.distance).reduce(f32::min);
            assert_eq!(
                bvh.nearest(from, way, 1.0, |_| true)
                    .map(|hit| hit.distance),
                nearest,
                "ray {ray}"
            );
            hits += u32::from(nearest.is_some());
        }
        assert!(hits > 250, "{hits}");
    }
}
