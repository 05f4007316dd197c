//! Conservative rasterisation in UV space, which wgpu does not offer on every adapter.
//!
//! A triangle thinner than a texel may cover no texel's centre, and would take a neighbouring island's colour from the
//! dilation. So a strip is drawn under its longest edge first.

use glam::Vec2;

use crate::mesh::{BakeVertex, MappedPart, TextureSet};
use crate::scene::Part;

/// In texels. A triangle thicker than this covers enough texel centres, and needs no strip.
const THICK: f32 = 2.0;
/// In texels: just over half a texel's diagonal, so that a strip covers the centre of every texel that its edge crosses.
const HALF_WIDTH: f32 = 0.75;

/// A strip along each thin triangle at the border of a UV island. Inside an island, neighbouring triangles fill the texels.
pub fn around_thin_triangles(set: &TextureSet) -> impl Iterator<Item = MappedPart> {
    set.parts
        .iter()
        .map(move |mapped| strips_of(mapped, glam::UVec2::from(set.size).as_vec2()))
}

fn strips_of(mapped: &MappedPart, size: Vec2) -> MappedPart {
    let texel = |index: u32| Vec2::from(mapped.places[index as usize].uv) * size;
    let edges = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]];
    let length = |&[from, to]: &[u32; 2]| texel(from).distance(texel(to));
    let longest = |corners: &[u32; 3]| {
        edges(corners)
            .into_iter()
            .max_by(|one, other| length(one).total_cmp(&length(other)))
            .unwrap_or_default()
    };
    let triangles = mapped.part.indices.as_chunks::<3>().0;
    let is_thin = |corners: &&[u32; 3]| {
        let [a, b, c] = corners.map(texel);
        (b - a).perp_dot(c - a).abs() <= THICK * length(&longest(corners))
    };

    // Edges are matched by their UVs, since vertices are also split for normals.
    let key = |edge: [u32; 2]| {
        let [from, to] =
            edge.map(|index| bytemuck::cast::<_, u64>(mapped.places[index as usize].uv));
        (from.min(to), from.max(to))
    };
    let mut keys: Vec<_> = triangles.iter().flat_map(edges).map(key).collect();
    keys.sort_unstable();
    let borders: Vec<_> = keys
        .chunk_by(|one, next| one == next)
        .filter(|same| same.len() == 1)
        .map(|same| same[0])
        .collect();
    let is_at_border = |corners: &&[u32; 3]| {
        edges(corners)
            .into_iter()
            .any(|edge| borders.binary_search(&key(edge)).is_ok())
    };

    let mut strips = MappedPart {
        part: Part {
            material: mapped.part.material,
            node: mapped.part.node,
            ..Part::default()
        },
        places: Vec::new(),
    };
    for [from, to] in triangles
        .iter()
        .filter(is_thin)
        .filter(is_at_border)
        .map(longest)
    {
        let along = (texel(to) - texel(from)).normalize_or(Vec2::X) * HALF_WIDTH;
        let first = strips.places.len() as u32;
        for (index, outwards) in [(from, -along), (to, along)] {
            for aside in [along.perp(), -along.perp()] {
                let uv = ((texel(index) + outwards + aside) / size).into();
                strips.places.push(BakeVertex {
                    uv,
                    ..mapped.places[index as usize]
                });
                strips
                    .part
                    .vertices
                    .push(mapped.part.vertices[index as usize]);
            }
        }
        strips
            .part
            .indices
            .extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
    }
    strips
}
