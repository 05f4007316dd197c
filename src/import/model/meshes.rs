//! Primitives into indexed triangles with normals and, for a normal map, tangents.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};
use gltf::json::mesh::{TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};
use serde::Deserialize;

use super::budget::Budget;
use super::materials::Materials;
use crate::diagnostic::{Result, bail};
use crate::limits;
use crate::scene::document::{item, list, parse, within};
use crate::scene::{
    Accessor, Document, Influence, MapRef, MorphTarget, Node, Primitive, Vertex, area_normal,
    direction, pick, tangents, triangles,
};

type Attributes = BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrimitiveJson {
    attributes: Attributes,
    indices: Option<usize>,
    material: Option<usize>,
    mode: Option<u32>,
    targets: Vec<Attributes>,
}

impl PrimitiveJson {
    fn triangle_count(&self, document: &Document) -> Result<usize> {
        let Some(&positions) = self.attributes.get("POSITION") else {
            return Ok(0);
        };
        let corners = document.accessor(self.indices.unwrap_or(positions))?.count;
        Ok(match self.mode.unwrap_or(TRIANGLES) {
            TRIANGLES => corners / 3,
            TRIANGLE_STRIP | TRIANGLE_FAN => corners.saturating_sub(2),
            0..TRIANGLES => 0,
            mode => bail!("the primitive mode {mode} is unknown"),
        })
    }
}

/// A mesh's primitives that have triangles, each with its slot and its number of them.
fn surfaces(document: &Document, mesh: usize) -> Result<Vec<(usize, PrimitiveJson, usize)>> {
    let mut surfaces = Vec::new();
    let primitives = list(&document.json["meshes"][mesh]["primitives"]);
    for (slot, json) in primitives.iter().enumerate() {
        let json: PrimitiveJson = parse(json)?;
        if let Some(material) = json.material {
            item(&document.json, "materials", material)?;
        }
        match json.triangle_count(document)? {
            0 => {}
            count => surfaces.push((slot, json, count)),
        }
    }
    Ok(surfaces)
}

/// How many times the default scene draws each mesh.
fn copies(nodes: &[Node]) -> BTreeMap<usize, usize> {
    let mut copies = BTreeMap::new();
    for node in nodes.iter().filter(|node| node.shown) {
        if let Some(mesh) = node.mesh.filter(|_| !node.instances.is_empty()) {
            *copies.entry(mesh).or_default() += node.instances.len();
        }
    }
    copies
}

/// The materials on the default scene's triangles. Fails if there are too many of those.
pub fn used_materials(document: &Document, nodes: &[Node]) -> Result<BTreeSet<Option<usize>>> {
    let (mut used, mut total) = (BTreeSet::new(), 0_usize);
    for (mesh, copies) in copies(nodes) {
        for (_, json, count) in surfaces(document, mesh).map_err(within("meshes", mesh))? {
            used.insert(json.material);
            total = total.saturating_add(count.saturating_mul(copies));
        }
    }
    limits::check_triangles(total)?;
    Ok(used)
}

pub fn read(
    document: &Document,
    nodes: &[Node],
    materials: &Materials,
    budget: &Budget,
) -> Result<Vec<Vec<Primitive>>> {
    let mut meshes: Vec<Vec<Primitive>> = Vec::new();
    meshes.resize_with(list(&document.json["meshes"]).len(), Vec::new);
    for mesh in copies(nodes).into_keys() {
        for (slot, json, _) in surfaces(document, mesh)? {
            let read = primitive(document, &json, materials, budget);
            let read = read.map_err(within("meshes", mesh))?;
            meshes[mesh].push(Primitive { slot, ..read });
        }
    }
    Ok(meshes)
}

/// Opens vertex attributes, each of which must cover every position.
struct Columns<'a> {
    document: &'a Document,
    attributes: &'a Attributes,
    count: usize,
}

impl<'a> Columns<'a> {
    fn get(&self, name: &str) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.attributes.get(name) else {
            return Ok(None);
        };
        let accessor = self.document.accessor(index)?;
        if accessor.count < self.count {
            bail!(
                "{name} has {} elements for {} positions",
                accessor.count,
                self.count
            );
        }
        Ok(Some(accessor))
    }
}

fn primitive(
    document: &Document,
    json: &PrimitiveJson,
    materials: &Materials,
    budget: &Budget,
) -> Result<Primitive> {
    let material = json.material.unwrap_or(materials.list.len() - 1);
    let positions = document.accessor(json.attributes["POSITION"])?;
    let columns = Columns {
        document,
        attributes: &json.attributes,
        count: positions.count,
    };
    let corners = corners(document, json, positions.count)?;
    let flat = !json.attributes.contains_key("NORMAL");
    let (sources, indices) = if flat {
        let indices = (0..corners.len() as u32).collect();
        (corners, indices)
    } else {
        compact(corners)
    };
    let mut primitive = Primitive {
        material,
        vertices: vertices(&positions, &sources)?,
        sources,
        indices,
        flat,
        ..Primitive::default()
    };
    read_surface(&mut primitive, &columns, materials.uv_sets[material])?;
    read_normals(&mut primitive, &columns)?;
    read_tangents(
        &mut primitive,
        &columns,
        materials.list[material].tangent_map(),
    )?;
    primitive.influences = influences(&columns, &primitive.sources, budget)?;
    for attributes in &json.targets {
        let columns = Columns {
            attributes,
            ..columns
        };
        let target = morph_target(&columns, &primitive.sources, budget)?;
        primitive.targets.push(target);
    }
    Ok(primitive)
}

/// Three of the file's vertices for each triangle.
fn corners(document: &Document, json: &PrimitiveJson, vertices: usize) -> Result<Vec<u32>> {
    let mut run = match json.indices {
        Some(indices) => document.accessor(indices)?.indices(),
        None => (0..vertices as u32).collect(),
    };
    if let Some(index) = run.iter().find(|&&index| index as usize >= vertices) {
        bail!("index {index} is out of range for {vertices} vertices");
    }
    let each = 0..run.len() - 2;
    Ok(match json.mode {
        Some(TRIANGLE_STRIP) => each
            .flat_map(|at| [run[at], run[at + 1 + at % 2], run[at + 2 - at % 2]])
            .collect(),
        Some(TRIANGLE_FAN) => each
            .flat_map(|at| [run[at + 1], run[at + 2], run[0]])
            .collect(),
        _ => {
            run.truncate(run.len() / 3 * 3);
            run
        }
    })
}

/// The vertices that are used, in their order, and `corners` as indices into those.
/// Primitives often share one large list of vertices.
fn compact(mut corners: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let lowest = corners.iter().copied().min().unwrap_or(0);
    let highest = corners.iter().copied().max().unwrap_or(0);
    let mut places = vec![0; (highest - lowest) as usize + 1];
    for corner in &corners {
        places[(corner - lowest) as usize] = 1;
    }
    let mut used = Vec::new();
    for (source, place) in (lowest..).zip(&mut places) {
        if *place == 1 {
            *place = used.len() as u32;
            used.push(source);
        }
    }
    for corner in &mut corners {
        *corner = places[(*corner - lowest) as usize];
    }
    (used, corners)
}

fn vertices(positions: &Accessor, sources: &[u32]) -> Result<Vec<Vertex>> {
    if positions.width != 3 {
        bail!("POSITION does not have three components");
    }
    let mut vertices = Vec::with_capacity(sources.len());
    for &source in sources {
        let position = positions.read(source as usize, [f32::NAN; 3]);
        if Vec3::from(position).is_nan() {
            bail!("the position of vertex {source} is NaN or infinite");
        }
        vertices.push(Vertex {
            position,
            color: [1.0; 4],
            ..Vertex::default()
        });
    }
    Ok(vertices)
}

/// Sets one field of every vertex from an attribute, and says whether the file has it.
fn fill<const N: usize>(
    primitive: &mut Primitive,
    accessor: Option<Accessor>,
    field: impl Fn(&mut Vertex) -> &mut [f32; N],
) -> bool {
    let Some(accessor) = accessor else {
        return false;
    };
    for (vertex, &source) in primitive.vertices.iter_mut().zip(&primitive.sources) {
        let field = field(vertex);
        *field = accessor.read(source as usize, *field);
    }
    true
}

fn read_surface(primitive: &mut Primitive, columns: &Columns, uv_sets: [usize; 2]) -> Result<()> {
    for (slot, set) in uv_sets.into_iter().enumerate() {
        let accessor = columns.get(&format!("TEXCOORD_{set}"))?;
        primitive.has_uv[slot] = fill(primitive, accessor, |vertex| &mut vertex.uv[slot]);
    }
    fill(primitive, columns.get("COLOR_0")?, |vertex| {
        &mut vertex.color
    });
    Ok(())
}

/// A vertex with no usable normal takes that of its first triangle with any area.
fn read_normals(primitive: &mut Primitive, columns: &Columns) -> Result<()> {
    fill(primitive, columns.get("NORMAL")?, |vertex| {
        &mut vertex.normal
    });
    let vertices = &mut primitive.vertices;
    for corners in triangles(&primitive.indices) {
        for corner in corners {
            if vertices[corner].normal == [0.0; 3] {
                let face = area_normal(corners.map(|corner| vertices[corner].position.into()));
                vertices[corner].normal = face.into();
            }
        }
    }
    for vertex in vertices {
        vertex.normal = direction(vertex.normal.into()).into();
    }
    Ok(())
}

fn read_tangents(primitive: &mut Primitive, columns: &Columns, map: Option<&MapRef>) -> Result<()> {
    // glTF says to ignore tangents that come without normals.
    let supplied = columns.get("TANGENT")?.filter(|_| !primitive.flat);
    let supplied = fill(primitive, supplied, |vertex| &mut vertex.tangent);
    let Some(map) = map.as_ref().filter(|_| !supplied) else {
        for vertex in &mut primitive.vertices {
            vertex.tangent = tangents::upright(vertex.tangent, vertex.normal.into());
        }
        return Ok(());
    };
    let locate = map.locator();
    let uvs: Vec<Vec2> = primitive
        .vertices
        .iter()
        .map(|vertex| locate(&vertex.uv))
        .collect();
    let made = tangents::generate(&primitive.vertices, &uvs, &primitive.indices);
    primitive.vertices = pick(&primitive.vertices, &made.origins);
    primitive.sources = pick(&primitive.sources, &made.origins);
    primitive.indices = made.indices;
    for (vertex, tangent) in primitive.vertices.iter_mut().zip(made.tangents) {
        vertex.tangent = tangent;
    }
    Ok(())
}

fn influences(columns: &Columns, sources: &[u32], budget: &Budget) -> Result<Vec<Vec<Influence>>> {
    let mut sets: Vec<Vec<Influence>> = Vec::new();
    while let (Some(joints), Some(weights)) = (
        columns.get(&format!("JOINTS_{}", sets.len()))?,
        columns.get(&format!("WEIGHTS_{}", sets.len()))?,
    ) {
        budget.spend(sources.len(), 8)?;
        let of_vertex = |&source: &u32| {
            let [joints, weights] =
                [&joints, &weights].map(|all| all.read(source as usize, [0.0; 4]));
            std::array::from_fn(|at| match weights[at] {
                weight if weight > 0.0 => (joints[at] as u16, weight),
                _ => (0, 0.0),
            })
        };
        sets.push(sources.iter().map(of_vertex).collect());
    }
    for vertex in 0..sets.first().map_or(0, Vec::len) {
        let total: f32 = sets
            .iter()
            .flat_map(|set| set[vertex])
            .map(|(_, weight)| weight)
            .sum();
        if total == 0.0 {
            sets[0][vertex][0].1 = 1.0;
            continue;
        }
        for (_, weight) in sets.iter_mut().flat_map(|set| &mut set[vertex]) {
            *weight /= total;
        }
    }
    Ok(sets)
}

fn morph_target(columns: &Columns, sources: &[u32], budget: &Budget) -> Result<MorphTarget> {
    let offsets = |name| -> Result<Vec<Vec3>> {
        let Some(accessor) = columns.get(name)? else {
            return Ok(Vec::new());
        };
        budget.spend(sources.len(), 3)?;
        let offset = |&source: &u32| Vec3::from(accessor.read(source as usize, [0.0; 3]));
        Ok(sources.iter().map(offset).collect())
    };
    Ok(MorphTarget {
        positions: offsets("POSITION")?,
        normals: offsets("NORMAL")?,
        tangents: offsets("TANGENT")?,
    })
}
