//! Writes FBX, in its text form, and OBJ.

use std::fmt::{Display, Write};

use glam::{Affine3A, Mat4, Vec3};

use crate::support::gltf::Mesh;

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
pub const ROOT: usize = 0;

pub struct Fbx {
    settings: String,
    objects: String,
    connections: String,
    last_id: usize,
}

fn array<T: Display>(name: &str, items: impl IntoIterator<Item = T>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    format!("{name}: *{} {{\na: {}\n}}\n", items.len(), items.join(","))
}

fn properties(all: &[(&str, Vec3)]) -> String {
    let row = |(name, value): &(&str, Vec3)| {
        format!(
            "P: \"{name}\", \"Vector3D\", \"\", \"A\",{},{},{}\n",
            value.x, value.y, value.z
        )
    };
    format!(
        "Properties70: {{\n{}}}\n",
        String::from_iter(all.iter().map(row))
    )
}

impl Fbx {
    /// A file whose unit is so many centimetres. With `is_z_up`, its front is -Y.
    pub fn new(centimetres: f32, is_z_up: bool) -> Self {
        let (up, front, sign) = if is_z_up { (2, 1, -1) } else { (1, 2, 1) };
        let axes = [
            ("UpAxis", up),
            ("UpAxisSign", 1),
            ("FrontAxis", front),
            ("FrontAxisSign", sign),
            ("CoordAxis", 0),
            ("CoordAxisSign", 1),
        ];
        let rows = axes
            .map(|(name, value)| format!("P: \"{name}\", \"int\", \"Integer\", \"\",{value}\n"));
        Self {
            settings: format!(
                "{}P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",{centimetres}\n",
                rows.concat()
            ),
            objects: String::new(),
            connections: String::new(),
            last_id: 100,
        }
    }

    pub fn in_metres() -> Self {
        Self::new(100.0, false)
    }

    fn object(
        &mut self,
        [kind, name, subtype]: [&str; 3],
        body: &str,
        parent: Option<usize>,
    ) -> usize {
        self.last_id += 1;
        let id = self.last_id;
        writeln!(
            self.objects,
            "{kind}: {id}, \"{kind}::{name}\", \"{subtype}\" {{\n{body}}}"
        )
        .unwrap();
        parent.inspect(|parent| writeln!(self.connections, "C: \"OO\",{id},{parent}").unwrap());
        id
    }

    fn connect(&mut self, child: usize, parent: usize, property: &str) {
        writeln!(
            self.connections,
            "C: \"OP\",{child},{parent}, \"{property}\""
        )
        .unwrap();
    }

    pub fn node(&mut self, name: &str, parent: usize, values: &[(&str, Vec3)]) -> usize {
        self.object(["Model", name, "Mesh"], &properties(values), Some(parent))
    }

    pub fn mesh(&mut self, node: usize, mesh: &Mesh) -> usize {
        let corners = (0..)
            .zip(&mesh.indices)
            .map(|(place, &index)| match place % 3 {
                2 => !(index as i32),
                _ => index as i32,
            });
        let layer = |kind: &str, values: String| {
            format!(
                "LayerElement{kind}: 0 {{\nMappingInformationType: \"ByVertice\"\nReferenceInformationType: \"Direct\"\n{values}}}\n"
            )
        };
        let body = [
            array("Vertices", mesh.positions.as_flattened()),
            array("PolygonVertexIndex", corners),
            layer("Normal", array("Normals", mesh.normals.as_flattened())),
            layer(
                "UV",
                array("UV", mesh.uvs.iter().flat_map(|[u, v]| [*u, 1.0 - v])),
            ),
        ];
        self.object(["Geometry", "", "Mesh"], &body.concat(), Some(node))
    }

    pub fn material(&mut self, node: usize, name: &str, values: &[(&str, Vec3)]) -> usize {
        let body = format!("ShadingModel: \"lambert\"\n{}", properties(values));
        self.object(["Material", name, ""], &body, Some(node))
    }

    pub fn texture(&mut self, material: usize, slot: &str, path: &str, values: &[(&str, Vec3)]) {
        let body = format!(
            "FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n{}",
            properties(values)
        );
        let texture = self.object(["Texture", "map", ""], &body, None);
        self.connect(texture, material, slot);
    }

    /// Each bone comes with the matrix from the mesh to it, and with the vertices that it alone moves.
    pub fn skin(&mut self, mesh: usize, bones: &[(usize, Affine3A, Vec<usize>)]) {
        let skin = self.object(["Deformer", "", "Skin"], "", Some(mesh));
        for (bone, to_bone, vertices) in bones {
            let body = [
                array("Indexes", vertices),
                array("Weights", vertices.iter().map(|_| 1)),
                array("Transform", Mat4::from(*to_bone).to_cols_array()),
                array(
                    "TransformLink",
                    Mat4::from(to_bone.inverse()).to_cols_array(),
                ),
            ];
            let cluster = self.object(["Deformer", "", "Cluster"], &body.concat(), Some(skin));
            writeln!(self.connections, "C: \"OO\",{bone},{cluster}").unwrap();
        }
    }

    /// Gives the channel whose `DeformPercent` shows the shape.
    pub fn shape(&mut self, mesh: usize, offsets: &[[f32; 3]]) -> usize {
        let deformer = self.object(["Deformer", "", "BlendShape"], "", Some(mesh));
        let body = array("FullWeights", [100]);
        let channel = self.object(["Deformer", "", "BlendShapeChannel"], &body, Some(deformer));
        let body = array("Indexes", 0..offsets.len()) + &array("Vertices", offsets.as_flattened());
        self.object(["Geometry", "bulge", "Shape"], &body, Some(channel));
        channel
    }

    /// A take that plays between two times, in seconds. Gives its layer.
    pub fn take(&mut self, name: &str, [start, stop]: [f32; 2]) -> usize {
        let row =
            |name, time: f32| format!("P: \"{name}\", \"KTime\", \"Time\", \"\",{}\n", ticks(time));
        let body = format!(
            "Properties70: {{\n{}{}}}\n",
            row("LocalStart", start),
            row("LocalStop", stop)
        );
        let stack = self.object(["AnimationStack", name, ""], &body, None);
        self.object(["AnimationLayer", "", ""], "", Some(stack))
    }

    /// Moves a property linearly through `keys`, each a time and a value.
    pub fn animate<const N: usize>(
        &mut self,
        layer: usize,
        target: usize,
        property: &str,
        keys: &[(f32, [f32; N])],
    ) {
        let group = self.object(["AnimationCurveNode", property, ""], "", Some(layer));
        self.connect(group, target, property);
        for axis in 0..N {
            let body = [
                array("KeyTime", keys.iter().map(|(time, _)| ticks(*time))),
                array("KeyValueFloat", keys.iter().map(|(_, value)| value[axis])),
                array("KeyAttrFlags", [4]),
                array("KeyAttrDataFloat", [0; 4]),
                array("KeyAttrRefCount", [keys.len()]),
            ];
            let curve = self.object(["AnimationCurve", "", ""], &body.concat(), None);
            let name = if N == 1 {
                property
            } else {
                ["X", "Y", "Z"][axis]
            };
            self.connect(curve, group, &format!("d|{name}"));
        }
    }

    pub fn text(&self) -> String {
        let Self {
            settings,
            objects,
            connections,
            ..
        } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }
}

fn ticks(seconds: f32) -> i64 {
    (f64::from(seconds) * TICKS_PER_SECOND) as i64
}

/// `head` has its `mtllib` and `usemtl` lines.
pub fn obj(head: &str, mesh: &Mesh) -> String {
    let positions = mesh
        .positions
        .iter()
        .map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let normals = mesh
        .normals
        .iter()
        .map(|[x, y, z]| format!("vn {x} {y} {z}\n"));
    let uvs = mesh
        .uvs
        .iter()
        .map(|[u, v]| format!("vt {u} {}\n", 1.0 - v));
    let faces = mesh.indices.chunks(3).map(|corners| {
        let corners = corners
            .iter()
            .map(|index| format!(" {0}/{0}/{0}", index + 1));
        format!("f{}\n", String::from_iter(corners))
    });
    format!(
        "{head}\n{}",
        String::from_iter(positions.chain(normals).chain(uvs).chain(faces))
    )
}
