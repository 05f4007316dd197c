//! One primitive's vertex data on its way from the source into the `.glb`, as plain floats.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, Vec3, Vec4};
use serde_json::{Map, Value};

use super::binary::{Binary, Column, Purpose};
use crate::diagnostic::{Result, bail};
use crate::mesh::{SplitMesh, carry_normal, carry_tangent, handedness, wound};
use crate::scene::document::{index_of, list, parse};
use crate::scene::{Document, Primitive, direction, pick};

type Columns = BTreeMap<String, Column>;

#[derive(Default)]
pub struct Geometry {
    count: usize,
    attributes: Columns,
    targets: Vec<Columns>,
    indices: Option<Vec<u32>>,
}

pub fn uv_name(set: usize) -> String {
    format!("TEXCOORD_{set}")
}

impl Geometry {
    /// A primitive as the source has it. `None` if it is empty.
    pub fn whole(document: &Document, json: &Value, binary: &Binary) -> Result<Option<Self>> {
        let open = |reference: &Value| {
            index_of(reference)
                .map(|index| document.accessor(index))
                .transpose()
        };
        let count = open(&json["attributes"]["POSITION"])?.map_or(0, |positions| positions.count);
        let indices = open(&json["indices"])?.map(|indices| indices.indices());
        if count == 0 || indices.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        if let Some(index) = indices
            .iter()
            .flatten()
            .find(|&&index| index as usize >= count)
        {
            bail!("index {index} is out of range for {count} vertices");
        }
        let sources: Vec<u32> = (0..count as u32).collect();
        let mut geometry = Self::gather(document, json, &sources, indices, binary)?;
        geometry.carry_directions(&Affine3A::IDENTITY);
        Ok(Some(geometry))
    }

    pub fn cut(
        document: &Document,
        json: &Value,
        primitive: &Primitive,
        cut: &SplitMesh,
        binary: &Binary,
    ) -> Result<Self> {
        let sources = pick(&primitive.sources, &cut.origins);
        Self::gather(document, json, &sources, Some(cut.indices.clone()), binary)
    }

    /// A primitive that the source does not have, for a mesh with this many morph targets.
    pub fn added(primitive: &Primitive, targets: usize, binary: &Binary) -> Result<Self> {
        let vertices = || primitive.vertices.iter();
        let positions = Column::of(vertices().map(|vertex| vertex.position));
        let offsets = |target: usize| {
            let own = primitive.targets.get(target).into_iter();
            own.flat_map(|own| [("POSITION", &own.positions), ("NORMAL", &own.normals)])
                .filter(|(_, offsets)| !offsets.is_empty())
                .map(|(name, offsets)| {
                    (name.into(), Column::of(offsets.iter().map(Vec3::to_array)))
                })
                .collect()
        };
        let mut geometry = Self {
            count: primitive.vertices.len(),
            attributes: [("POSITION".into(), positions)].into(),
            targets: (0..targets).map(offsets).collect(),
            indices: Some(primitive.indices.clone()),
        };
        geometry.refresh(primitive, &SplitMesh::whole(primitive), false);
        for set in (0..2).filter(|&set| primitive.has_uv[set]) {
            let uvs = Vec::from_iter(vertices().map(|vertex| vertex.uv[set]));
            geometry.add_uvs(uv_name(set), &uvs);
        }
        if vertices().any(|vertex| vertex.color != [1.0; 4]) {
            let colors = Column::of(vertices().map(|vertex| vertex.color));
            geometry.attributes.insert("COLOR_0".into(), colors);
        }
        let columns = geometry.each_columns().flat_map(|columns| columns.values());
        binary.check_room(columns.map(|column| 4 * column.numbers.len()).sum())?;
        Ok(geometry)
    }

    fn gather(
        document: &Document,
        json: &Value,
        sources: &[u32],
        indices: Option<Vec<u32>>,
        binary: &Binary,
    ) -> Result<Self> {
        let needed = sources.iter().max().map_or(0, |&last| last as usize + 1);
        let mut length = 0_usize;
        let mut columns = |attributes: &Value| -> Result<Columns> {
            let mut columns = Columns::new();
            for (name, index) in parse::<BTreeMap<String, usize>>(attributes)? {
                let accessor = document.accessor(index)?;
                if accessor.count < needed {
                    bail!(
                        "{name} has {} elements for {needed} positions",
                        accessor.count
                    );
                }
                length += sources.len() * accessor.width * 4;
                binary.check_room(length)?;
                let mut numbers = Vec::with_capacity(sources.len() * accessor.width);
                let finite = |number: f32| if number.is_finite() { number } else { 0.0 };
                for &source in sources {
                    numbers.extend(accessor.numbers(source as usize).map(finite));
                }
                columns.insert(
                    name,
                    Column {
                        width: accessor.width,
                        numbers,
                    },
                );
            }
            Ok(columns)
        };
        Ok(Self {
            count: sources.len(),
            attributes: columns(&json["attributes"])?,
            targets: list(&json["targets"])
                .iter()
                .map(&mut columns)
                .collect::<Result<_>>()?,
            indices,
        })
    }

    /// Takes normals, tangents and skin weights as they were mended or made for the bake.
    pub fn refresh(&mut self, primitive: &Primitive, cut: &SplitMesh, normal_mapped: bool) {
        let origins = || cut.origins.iter().map(|&origin| origin as usize);
        let vertices = || origins().map(|origin| &primitive.vertices[origin]);
        for (set, influences) in primitive.influences.iter().enumerate() {
            let column = |part: fn((u16, f32)) -> f32| {
                Column::of(origins().map(|at| influences[at].map(part)))
            };
            self.attributes
                .insert(format!("JOINTS_{set}"), column(|(joint, _)| joint.into()));
            self.attributes
                .insert(format!("WEIGHTS_{set}"), column(|(_, weight)| weight));
        }
        if primitive.flat || !cut.tangents.is_empty() {
            self.remove("TANGENT");
        }
        // Written normals would not follow the faces as they morph.
        if primitive.flat && !self.targets.is_empty() {
            return;
        }
        self.attributes.insert(
            "NORMAL".into(),
            Column::of(vertices().map(|vertex| vertex.normal)),
        );
        if !cut.tangents.is_empty() {
            self.attributes
                .insert("TANGENT".into(), Column::of(cut.tangents.iter().copied()));
        } else if normal_mapped || self.attributes.contains_key("TANGENT") {
            self.attributes.insert(
                "TANGENT".into(),
                Column::of(vertices().map(|vertex| vertex.tangent)),
            );
        }
    }

    pub fn remove(&mut self, name: &str) {
        for columns in self.each_columns() {
            columns.remove(name);
        }
    }

    /// With no `colors` the first colour set is in the maps, and goes. It turns white where later sets need its number.
    pub fn replace_colors(&mut self, colors: Option<Vec<[f32; 4]>>) {
        let had_colors = self.attributes.contains_key("COLOR_0");
        self.remove("COLOR_0");
        let white = || vec![[1.0; 4]; self.count];
        let colors = colors.or_else(|| self.attributes.contains_key("COLOR_1").then(white));
        if let Some(colors) = colors.filter(|colors| had_colors || colors[0] != [1.0; 4]) {
            (self.attributes).insert("COLOR_0".into(), Column::of(colors.into_iter()));
        }
    }

    /// glTF wants UVs for every texture, even one that is the same everywhere.
    pub fn add_missing_uvs(&mut self, sets: impl IntoIterator<Item = usize>) {
        for set in sets {
            self.add_zero_uvs(uv_name(set));
        }
    }

    pub fn add_uvs(&mut self, name: String, uvs: &[[f32; 2]]) {
        self.attributes
            .insert(name, Column::of(uvs.iter().copied()));
    }

    /// Adds the UVs of another cut of the same triangles, and splits the vertices along its seams too.
    pub fn add_cut_uvs(&mut self, name: &str, cut: &SplitMesh) {
        let (mut pairs, mut places) = (Vec::new(), HashMap::new());
        for (index, &other) in self.indices.iter_mut().flatten().zip(&cut.indices) {
            *index = *places.entry((*index, other)).or_insert_with(|| {
                pairs.push((*index as usize, other as usize));
                pairs.len() as u32 - 1
            });
        }
        for Column { width, numbers } in self.each_columns().flat_map(Columns::values_mut) {
            let element = |&(own, _): &(usize, usize)| &numbers[own * *width..][..*width];
            *numbers = pairs.iter().flat_map(element).copied().collect();
        }
        self.count = pairs.len();
        let uvs = Column::of(pairs.iter().map(|&(_, other)| cut.uvs[other]));
        self.attributes.insert(name.into(), uvs);
    }

    pub fn add_zero_uvs(&mut self, name: String) {
        let zeros = || Column::of(std::iter::repeat_n([0.0; 2], self.count));
        self.attributes.entry(name).or_insert_with(zeros);
    }

    /// The UVs that were there are dropped, unless they get an `old_name`.
    pub fn replace_first_uvs(&mut self, uvs: &[[f32; 2]], old_name: Option<String>) {
        for columns in self.each_columns() {
            let old = columns.remove(&uv_name(0));
            columns.extend(old_name.clone().zip(old));
        }
        self.add_uvs(uv_name(0), uvs);
    }

    fn each_columns(&mut self) -> impl Iterator<Item = &mut Columns> {
        [&mut self.attributes].into_iter().chain(&mut self.targets)
    }

    /// Moves it to where a GPU instance stood. `listed` says that its indices are a list of triangles.
    pub fn transform(&mut self, instance: &Affine3A, listed: bool) {
        if *instance == Affine3A::IDENTITY {
            return;
        }
        for point in elements::<3>(&mut self.attributes, "POSITION") {
            *point = instance.transform_point3((*point).into()).into();
        }
        self.carry_directions(instance);
        let linear = instance.matrix3;
        let size = linear.determinant().abs().cbrt();
        let for_offsets = [
            ("POSITION", linear),
            ("TANGENT", linear / size),
            ("NORMAL", linear.inverse().transpose() * size),
        ];
        for (name, matrix) in for_offsets
            .into_iter()
            .filter(|(_, matrix)| matrix.is_finite())
        {
            for offset in self
                .targets
                .iter_mut()
                .flat_map(|target| elements::<3>(target, name))
            {
                *offset = (matrix * Vec3::from(*offset)).into();
            }
        }
        if let Some(indices) = self.indices.as_mut().filter(|_| listed) {
            *indices = wound(indices, handedness(&linear) < 0.0);
        }
    }

    /// Leaves normals and tangents at unit length, which quantized ones are not.
    fn carry_directions(&mut self, instance: &Affine3A) {
        let mut normals = Vec::new();
        for normal in elements::<3>(&mut self.attributes, "NORMAL") {
            let carried = carry_normal(&instance.matrix3, direction((*normal).into()));
            *normal = carried.into();
            normals.push(carried);
        }
        for (tangent, normal) in elements::<4>(&mut self.attributes, "TANGENT").zip(normals) {
            *tangent = carry_tangent(&instance.matrix3, Vec4::from(*tangent), normal);
        }
    }

    /// Adds another copy of the same primitive.
    pub fn append(&mut self, mut other: Self, binary: &Binary) -> Result<()> {
        if self.count == 0 {
            *self = other;
            return Ok(());
        }
        let mut length = 0;
        for (columns, more) in self.each_columns().zip(other.each_columns()) {
            for (column, more) in columns.values_mut().zip(more.values_mut()) {
                column.numbers.append(&mut more.numbers);
                length += column.numbers.len() * 4;
            }
        }
        let (first, more) = (self.count as u32, other.indices.into_iter().flatten());
        self.indices
            .get_or_insert_default()
            .extend(more.map(|index| first + index));
        self.count += other.count;
        binary.check_room(length)
    }

    pub fn write(mut self, json: &mut Value, binary: &mut Binary) {
        json["attributes"] = write_columns(&self.attributes, binary);
        fill_uv_gaps(&mut json["attributes"]);
        if let Some(indices) = &self.indices {
            json["indices"] = binary.indices(indices).into();
        }
        for (index, target) in self.targets.iter_mut().enumerate() {
            // A target must move something, and its place in the list must stay.
            if target.is_empty() {
                let still = Column::of(std::iter::repeat_n([0.0; 3], self.count));
                target.insert("POSITION".into(), still);
            }
            json["targets"][index] = write_columns(target, binary);
        }
    }
}

fn elements<'a, const N: usize>(
    columns: &'a mut Columns,
    name: &str,
) -> impl Iterator<Item = &'a mut [f32; N]> + use<'a, N> {
    let column = columns.get_mut(name).filter(|column| column.width == N);
    column
        .into_iter()
        .flat_map(|column| column.numbers.as_chunks_mut().0)
}

fn write_columns(columns: &Columns, binary: &mut Binary) -> Value {
    let written = columns.iter().map(|(name, column)| {
        let accessor = if name.starts_with("JOINTS_") {
            binary.joints(column)
        } else {
            binary.floats(column, Purpose::Vertices, name == "POSITION")
        };
        (name.clone(), accessor.into())
    });
    written.collect::<Map<_, _>>().into()
}

/// UV sets must be numbered from 0 with none missing.
pub fn fill_uv_gaps(attributes: &mut Value) {
    let mut higher = None;
    for name in (0..=Document::MOST_UV_SETS).rev().map(uv_name) {
        higher = attributes.get(&name).cloned().or(higher);
        if let Some(accessor) = &higher {
            attributes[name] = accessor.clone();
        }
    }
}
