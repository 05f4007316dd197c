//! Points on a model's surface.

use glam::{Vec3, Vec4};

use super::{Part, Vertex};

/// Points spread evenly over the area of a model, in the pose that `place` picks.
pub fn spread_points(parts: &[&Part], count: usize, place: fn(&Vertex) -> [f32; 3]) -> Vec<Vec4> {
    let triangles = || {
        parts.iter().flat_map(move |part| {
            let corners = part.indices.as_chunks::<3>().0.iter();
            corners.map(move |corners| {
                corners.map(|index| Vec3::from(place(&part.vertices[index as usize])))
            })
        })
    };
    let area = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()).length();
    let total: f64 = triangles().map(area).sum();
    let mut points = Vec::with_capacity(count);
    let mut passed = 0.0;
    for [a, b, c] in triangles() {
        passed += area([a, b, c]);
        while points.len() < count && (points.len() as f64 + 0.5) * total < passed * count as f64 {
            // The plastic number's sequence fills a square evenly; folding it fills the triangle.
            let [u, v] = [0.754_877_666_246_7, 0.569_840_290_998]
                .map(|step| (points.len() as f64 * step).fract() as f32);
            let (u, v) = if u + v > 1.0 {
                (1.0 - u, 1.0 - v)
            } else {
                (u, v)
            };
            points.push((a + (b - a) * u + (c - a) * v).extend(1.0));
        }
    }
    points.resize(count, points.last().copied().unwrap_or_default());
    points
}
