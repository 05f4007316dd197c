//! Builds small glTF models.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec3};
use image::RgbaImage;
use serde_json::{Value, json};

/// Counter-clockwise triangles. An empty attribute is left out of the file.
#[derive(Clone, Default)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// A unit square about the origin that faces +Z, with the whole picture upright on it.
    pub fn quad() -> Self {
        let uvs = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        Self {
            positions: uvs.iter().map(|[u, v]| [u - 0.5, 0.5 - v, 0.0]).collect(),
            normals: vec![[0.0, 0.0, 1.0]; 4],
            uvs,
            indices: vec![0, 1, 2, 0, 2, 3],
        }
    }

    /// The quad laid flat, facing +Y.
    pub fn floor() -> Self {
        Self::quad().moved(Affine3A::from_rotation_x(-PI / 2.0))
    }

    /// A unit cube about the origin. Each face has the whole picture.
    pub fn cube() -> Self {
        let sides = [0.0, 0.5, 1.0, 1.5].map(|turn| Affine3A::from_rotation_y(turn * PI));
        let ends = [-0.5, 0.5].map(|turn| Affine3A::from_rotation_x(turn * PI));
        let out = Affine3A::from_translation(Vec3::Z / 2.0);
        let faces = sides
            .into_iter()
            .chain(ends)
            .map(|turn| Self::quad().moved(turn * out));
        faces.fold(Self::default(), Self::join)
    }

    /// A smooth sphere of radius 1 about the origin, with the picture wrapped around it once.
    pub fn sphere(rings: u32) -> Self {
        let (mut mesh, columns) = (Self::default(), 2 * rings);
        for ring in 0..=rings {
            for column in 0..=columns {
                let (u, v) = (column as f32 / columns as f32, ring as f32 / rings as f32);
                let ((around, forward), (out, up)) = ((TAU * u).sin_cos(), (PI * v).sin_cos());
                mesh.positions.push([out * around, up, out * forward]);
                mesh.uvs.push([u, v]);
                let (here, below) = (
                    ring * (columns + 1) + column,
                    (ring + 1) * (columns + 1) + column,
                );
                if ring > 0 && ring < rings && column < columns {
                    mesh.indices.extend([here, below + 1, here + 1]);
                }
                if ring + 1 < rings && column < columns {
                    mesh.indices.extend([here, below, below + 1]);
                }
            }
        }
        mesh.normals = mesh.positions.clone();
        mesh
    }

    /// For a transform that does not mirror or shear.
    pub fn moved(mut self, transform: Affine3A) -> Self {
        for position in &mut self.positions {
            *position = transform.transform_point3((*position).into()).into();
        }
        for normal in &mut self.normals {
            *normal = transform
                .transform_vector3((*normal).into())
                .normalize()
                .into();
        }
        self
    }

    pub fn join(mut self, other: Self) -> Self {
        let first = self.positions.len() as u32;
        self.indices
            .extend(other.indices.iter().map(|index| first + index));
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.uvs.extend(other.uvs);
        self
    }
}

/// A model under construction. Edit `json` for whatever the methods do not cover.
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0"}}),
            binary: Vec::new(),
        }
    }

    /// A model of one mesh in one node.
    pub fn of(mesh: &Mesh, material: Value) -> Self {
        let mut model = Self::new();
        model.add(mesh, material, json!({}));
        model
    }

    /// Adds an item to a top-level array, and gives its index.
    pub fn push(&mut self, kind: &str, item: Value) -> usize {
        let root = self.json.as_object_mut().unwrap();
        let items = root
            .entry(kind)
            .or_insert(json!([]))
            .as_array_mut()
            .unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let bound = |pick: fn(f32, f32) -> f32| -> Value {
            (0..N)
                .map(|axis| elements.iter().map(|element| element[axis]).reduce(pick))
                .collect()
        };
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({
            "bufferView": self.view(bytemuck::cast_slice(elements.as_flattened())),
            "componentType": 5126, "type": shape, "count": elements.len(),
            "min": bound(f32::min), "max": bound(f32::max),
        });
        self.push("accessors", accessor)
    }

    /// Embeds a picture, and gives what a material needs to name it: `{"index": n}`.
    pub fn texture(&mut self, picture: &RgbaImage) -> Value {
        let mut file = std::io::Cursor::new(Vec::new());
        picture
            .write_to(&mut file, image::ImageFormat::Png)
            .unwrap();
        let image = json!({"bufferView": self.view(file.get_ref()), "mimeType": "image/png"});
        let texture = json!({"source": self.push("images", image)});
        json!({"index": self.push("textures", texture)})
    }

    /// Adds a mesh with a material of its own, and a node for it. Gives the node's index.
    pub fn add(&mut self, mesh: &Mesh, material: Value, mut node: Value) -> usize {
        let mut attributes = json!({"POSITION": self.accessor(&mesh.positions)});
        if !mesh.normals.is_empty() {
            attributes["NORMAL"] = self.accessor(&mesh.normals).into();
        }
        if !mesh.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.accessor(&mesh.uvs).into();
        }
        let indices = json!({
            "bufferView": self.view(bytemuck::cast_slice(&mesh.indices)),
            "componentType": 5125, "type": "SCALAR", "count": mesh.indices.len(),
        });
        let primitive = json!({
            "attributes": attributes,
            "indices": self.push("accessors", indices),
            "material": self.push("materials", material),
        });
        node["mesh"] = self
            .push("meshes", json!({"primitives": [primitive]}))
            .into();
        self.push("nodes", node)
    }

    /// Gives each vertex of a mesh its four joints and their weights.
    pub fn skin_mesh(&mut self, mesh: usize, joints: &[[u8; 4]], weights: &[[f32; 4]]) {
        let joints = json!({
            "bufferView": self.view(joints.as_flattened()),
            "componentType": 5121, "type": "VEC4", "count": joints.len(),
        });
        let (joints, weights) = (self.push("accessors", joints), self.accessor(weights));
        let attributes = &mut self.json["meshes"][mesh]["primitives"][0]["attributes"];
        attributes["JOINTS_0"] = joints.into();
        attributes["WEIGHTS_0"] = weights.into();
    }

    /// Adds a clip that moves one property of one node through `keys`, each a time and a value.
    pub fn clip<const N: usize>(
        &mut self,
        name: &str,
        node: usize,
        path: &str,
        keys: &[(f32, [f32; N])],
    ) -> usize {
        let (times, values): (Vec<_>, Vec<_>) =
            keys.iter().map(|&(time, value)| ([time], value)).unzip();
        let clip = json!({
            "name": name,
            "samplers": [{"input": self.accessor(&times), "output": self.accessor(&values)}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        });
        self.push("animations", clip)
    }

    /// Makes a clip of one channel part of the clip before it.
    pub fn merge_clip(&mut self, clip: usize) {
        let clips = self.json["animations"].as_array_mut().unwrap();
        let mut merged = clips.remove(clip);
        let before = &mut clips[clip - 1];
        merged["channels"][0]["sampler"] = before["samplers"].as_array().unwrap().len().into();
        for key in ["samplers", "channels"] {
            before[key]
                .as_array_mut()
                .unwrap()
                .push(merged[key][0].take());
        }
    }

    /// The whole JSON. Unless it has scenes, one is added that holds every node with no parent.
    pub fn finished_json(&self) -> Value {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        if let (None, Some(nodes)) = (self.json.get("scenes"), self.json["nodes"].as_array()) {
            let children = nodes.iter().filter_map(|node| node["children"].as_array());
            let children: Vec<&Value> = children.flatten().collect();
            let roots = (0..nodes.len()).filter(|&node| !children.contains(&&json!(node)));
            json["scenes"] = json!([{"nodes": roots.collect::<Value>()}]);
            json["scene"] = 0.into();
        }
        json
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.finished_json().to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |length: usize| (length as u32).to_le_bytes();
        let total = 28 + text.len() + self.binary.len();
        let parts: [&[u8]; 9] = [
            b"glTF",
            &word(2),
            &word(total),
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ];
        parts.concat()
    }
}
