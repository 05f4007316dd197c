//! Stand-in geometry for repainting. A recipe that is the same everywhere is applied directly to a model's textures and
//! vertex colours, with no unwrap.

use std::collections::{BTreeMap, HashMap};

use glam::{UVec2, Vec2, Vec3};

use super::material_groups::{Instance, MaterialGroup};
use super::texture_set::{BakeVertex, MappedPart, Mapping, TextureSet};
use crate::pixels::RgbaImage;
use crate::scene::{MapRef, Part, Scene, Vertex};

const WHITE: [f32; 4] = [1.0; 4];
const TANGENT: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

/// One quad over the whole of a material's pictures.
pub fn whole_picture(material: usize) -> MappedPart {
    let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
    let mut quad = empty(material);
    for corner in corners {
        add_vertex(&mut quad, corner, flat_vertex(corner, WHITE));
    }
    quad.part.indices = vec![0, 1, 2, 0, 2, 3];
    quad
}

fn empty(material: usize) -> MappedPart {
    MappedPart {
        part: Part {
            scale: 1.0,
            material,
            ..Part::default()
        },
        places: Vec::new(),
    }
}

/// A vertex of a flat stand-in surface, which samples the material's textures at `uv`.
fn flat_vertex(uv: [f32; 2], color: [f32; 4]) -> Vertex {
    let position = [uv[0], -uv[1], 0.0];
    Vertex {
        position,
        rest: position,
        normal: [0.0, 0.0, 1.0],
        tangent: TANGENT,
        uv: [uv; 2],
        color,
    }
}

/// Adds a vertex that is drawn at the UV `place` of the baked texture.
fn add_vertex(mapped: &mut MappedPart, place: [f32; 2], vertex: Vertex) {
    mapped.part.vertices.push(vertex);
    mapped.places.push(BakeVertex {
        uv: place,
        tangent: vertex.tangent,
    });
}

/// A small texture with one texel for each distinct vertex colour. Running the recipe on it gives the new vertex colours.
pub struct Swatches {
    pub set: TextureSet,
    /// By mesh and primitive, two texel indices for each vertex: the material's colour there with the vertex colour, and without.
    pub texels: BTreeMap<(usize, usize), Vec<[u32; 2]>>,
}

/// A point of a surface, as `((material, node), vertex)`.
pub type Swatch = ((usize, usize), Vertex);

impl Swatches {
    /// `None` if no material has vertex colours.
    pub fn new<'a>(
        scene: &Scene,
        groups: impl Iterator<Item = &'a MaterialGroup<'a>>,
    ) -> Option<Self> {
        let (mut swatches, mut known) = (Vec::<Swatch>::new(), HashMap::new());
        let mut texels = BTreeMap::new();
        for group in groups.filter(|group| group.has_vertex_colors()) {
            let map = group.material.base_color_map.as_ref();
            for surface in &group.instances {
                let samples = match map {
                    Some(map) => brightest_texels(surface, map, &scene.images[map.image]),
                    None => vec![Default::default(); surface.vertices.len()],
                };
                let pairs = surface.vertices.iter().zip(samples);
                let pairs = pairs.map(|(vertex, (uv, texel))| {
                    [vertex.color, WHITE].map(|color| {
                        let key = (group.index, texel, color.map(f32::to_bits));
                        *known.entry(key).or_insert_with(|| {
                            swatches.push(((group.index, 0), flat_vertex(uv, color)));
                            swatches.len() as u32 - 1
                        })
                    })
                });
                let placement = surface.placement;
                texels.insert((placement.mesh, placement.primitive), pairs.collect());
            }
        }
        (!swatches.is_empty()).then(|| Self {
            set: one_texel_each(&swatches),
            texels,
        })
    }
}

/// One triangle over the centre of each texel, row by row.
pub fn one_texel_each(swatches: &[Swatch]) -> TextureSet {
    let side = (swatches.len().isqrt() + 1).next_multiple_of(4);
    let mut parts = BTreeMap::new();
    for (index, &((material, node), vertex)) in swatches.iter().enumerate() {
        let mapped = parts
            .entry((material, node))
            .or_insert_with(|| empty(material));
        mapped.part.node = node;
        let corner = Vec2::new((index % side) as f32, (index / side) as f32);
        for offset in [[0.0, 0.0], [0.5, 1.0], [1.0, 0.0]] {
            mapped.part.indices.push(mapped.places.len() as u32);
            let place = (corner + Vec2::from(offset)) / side as f32;
            add_vertex(mapped, place.into(), vertex);
        }
    }
    TextureSet {
        name: String::new(),
        size: [side as u32; 2],
        mapping: Mapping::Repainted,
        parts: parts.into_values().collect(),
    }
}

/// For each vertex, the UV and the colour of the brightest texel found at the centres of its triangles. A dark texel would
/// show little of the vertex colour's effect.
fn brightest_texels(
    surface: &Instance,
    map: &MapRef,
    picture: &RgbaImage,
) -> Vec<([f32; 2], [u8; 4])> {
    let size = Vec2::new(picture.width() as f32, picture.height() as f32);
    let brightness = |[red, green, blue, _]: [u8; 4]| Vec3::from([red, green, blue].map(f32::from));
    let locate = map.locator();
    let mut best = vec![(-1.0, Default::default()); surface.vertices.len()];
    for corners in surface.triangles() {
        let uvs = corners.map(|corner| locate(&surface.vertices[corner].uv));
        let middle = uvs.iter().sum::<Vec2>() / 3.0;
        let cell = UVec2::from(map.texel(middle, picture.dimensions().into()));
        let texel = picture[cell.into()].0;
        let score = brightness(texel).element_sum();
        for corner in corners {
            if score > best[corner].0 {
                best[corner] = (score, (((cell.as_vec2() + 0.5) / size).into(), texel));
            }
        }
    }
    best.into_iter().map(|(_, sample)| sample).collect()
}
