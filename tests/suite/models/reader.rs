//! Reads a plain `.glb` by the letter of the specification, sharing no code with fxbake.

use std::path::Path;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use image::RgbaImage;
use serde_json::Value;

use crate::support::Random;

pub struct Model {
    pub json: Value,
    binary: Vec<u8>,
    pub images: Vec<RgbaImage>,
    /// At rest in the world, in the order of nodes and primitives.
    pub triangles: Vec<Triangle>,
}

pub struct Triangle {
    pub material: Option<usize>,
    pub corners: [Corner; 3],
}

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Option<Vec4>,
    pub uvs: [Vec2; 2],
    pub color: Vec4,
}

/// A place on a triangle. It names the same place in a model and in its bake.
pub struct Point {
    pub triangle: usize,
    weights: Vec3,
}

type Decode = fn(&[u8]) -> f32;

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn numbers<const N: usize>(value: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|at| {
        value[at]
            .as_f64()
            .map_or(default[at], |number| number as f32)
    })
}

impl Model {
    pub fn open(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let glb = gltf::Glb::from_slice(&bytes).unwrap();
        let mut model = Self {
            json: serde_json::from_slice(&glb.json).unwrap(),
            binary: glb.bin.unwrap().into_owned(),
            images: Vec::new(),
            triangles: Vec::new(),
        };
        let images = items(&model.json["images"])
            .iter()
            .map(|image| match image["uri"].as_str() {
                Some(uri) => image::open(path.with_file_name(uri)),
                None => image::load_from_memory(model.view(&image["bufferView"])),
            });
        model.images = images.map(|image| image.unwrap().into_rgba8()).collect();
        model.triangles = model.read_triangles();
        model
    }

    fn view(&self, reference: &Value) -> &[u8] {
        let view = &self.json["bufferViews"][index(reference).unwrap()];
        &self.binary[index(&view["byteOffset"]).unwrap_or(0)..]
            [..index(&view["byteLength"]).unwrap()]
    }

    /// The elements of the accessor that `reference` names, if it names one.
    pub fn accessor(&self, reference: &Value) -> Option<Vec<Vec<f32>>> {
        let accessor = &self.json["accessors"][index(reference)?];
        let width = match accessor["type"].as_str().unwrap() {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let (size, read, unit): (usize, Decode, f32) = match index(&accessor["componentType"]) {
            Some(5121) => (1, |bytes| bytes[0].into(), 255.0),
            Some(5123) => (
                2,
                |bytes| bytemuck::pod_read_unaligned::<u16>(bytes).into(),
                65535.0,
            ),
            Some(5125) => (
                4,
                |bytes| bytemuck::pod_read_unaligned::<u32>(bytes) as f32,
                1.0,
            ),
            Some(5126) => (4, bytemuck::pod_read_unaligned, 1.0),
            other => panic!("component type {other:?} is not plain"),
        };
        let unit = if accessor["normalized"] == true {
            unit
        } else {
            1.0
        };
        let view = &accessor["bufferView"];
        let stride =
            index(&self.json["bufferViews"][index(view)?]["byteStride"]).unwrap_or(size * width);
        let data = &self.view(view)[index(&accessor["byteOffset"]).unwrap_or(0)..];
        let element = |at: usize| {
            data[at * stride..][..size * width]
                .chunks(size)
                .map(|bytes| read(bytes) / unit)
                .collect()
        };
        Some((0..index(&accessor["count"])?).map(element).collect())
    }

    fn world(&self, node: usize) -> Mat4 {
        let nodes = items(&self.json["nodes"]);
        let own = &nodes[node];
        let local = Mat4::from_cols_array(&numbers(&own["matrix"], Mat4::IDENTITY.to_cols_array()))
            * Mat4::from_scale_rotation_translation(
                numbers(&own["scale"], [1.0; 3]).into(),
                Quat::from_array(numbers(&own["rotation"], [0.0, 0.0, 0.0, 1.0])).normalize(),
                numbers(&own["translation"], [0.0; 3]).into(),
            );
        let parent = nodes
            .iter()
            .position(|parent| items(&parent["children"]).contains(&node.into()));
        parent.map_or(local, |parent| self.world(parent) * local)
    }

    fn read_triangles(&self) -> Vec<Triangle> {
        let mut triangles = Vec::new();
        for (node, json) in items(&self.json["nodes"]).iter().enumerate() {
            let Some(mesh) = index(&json["mesh"]) else {
                continue;
            };
            let primitives = items(&self.json["meshes"][mesh]["primitives"]).iter();
            for primitive in
                primitives.filter(|primitive| index(&primitive["mode"]).unwrap_or(4) == 4)
            {
                let corners = self.corners(node, &primitive["attributes"]);
                let order: Vec<usize> = match self.accessor(&primitive["indices"]) {
                    Some(indices) => indices.iter().map(|index| index[0] as usize).collect(),
                    None => (0..corners.len()).collect(),
                };
                triangles.extend(order.chunks(3).map(|three| {
                    let mut corners = [0, 1, 2].map(|at| corners[three[at]]);
                    let [a, b, c] = corners.map(|corner| corner.position);
                    let face = (b - a).cross(c - a).normalize_or_zero()
                        * self.world(node).determinant().signum();
                    for corner in corners
                        .iter_mut()
                        .filter(|corner| corner.normal == Vec3::ZERO)
                    {
                        corner.normal = face;
                    }
                    Triangle {
                        material: index(&primitive["material"]),
                        corners,
                    }
                }));
            }
        }
        triangles
    }

    fn corners(&self, node: usize, attributes: &Value) -> Vec<Corner> {
        let [
            positions,
            normals,
            tangents,
            first_uvs,
            second_uvs,
            colors,
            joints,
            weights,
        ] = [
            "POSITION",
            "NORMAL",
            "TANGENT",
            "TEXCOORD_0",
            "TEXCOORD_1",
            "COLOR_0",
            "JOINTS_0",
            "WEIGHTS_0",
        ]
        .map(|name| self.accessor(&attributes[name]).unwrap_or_default());
        let skin = index(&self.json["nodes"][node]["skin"])
            .map_or(&Value::Null, |skin| &self.json["skins"][skin]);
        let binds = self
            .accessor(&skin["inverseBindMatrices"])
            .unwrap_or_default();
        let bones = items(&skin["joints"]).iter().zip(binds);
        let bones: Vec<Mat4> = bones
            .map(|(joint, bind)| self.world(index(joint).unwrap()) * Mat4::from_cols_slice(&bind))
            .collect();
        let rigid = self.world(node);
        let corner = |at: usize| {
            let matrix = match bones.is_empty() {
                true => rigid,
                false => (0..4)
                    .map(|slot| bones[joints[at][slot] as usize] * weights[at][slot])
                    .sum(),
            };
            let normal = normals
                .get(at)
                .map_or(Vec3::ZERO, |normal| Vec3::from_slice(normal));
            Corner {
                position: matrix.transform_point3(Vec3::from_slice(&positions[at])),
                normal: matrix
                    .inverse()
                    .transpose()
                    .transform_vector3(normal)
                    .normalize_or_zero(),
                tangent: tangents.get(at).map(|tangent| {
                    let along = matrix
                        .transform_vector3(Vec3::from_slice(tangent))
                        .normalize();
                    along.extend(tangent[3] * matrix.determinant().signum())
                }),
                uvs: [&first_uvs, &second_uvs]
                    .map(|uvs| uvs.get(at).map_or(Vec2::ZERO, |uv| Vec2::from_slice(uv))),
                color: colors.get(at).map_or(Vec4::ONE, |color| {
                    Vec3::from_slice(color).extend(*color.get(3).unwrap_or(&1.0))
                }),
            }
        };
        (0..positions.len()).map(corner).collect()
    }

    /// Points spread evenly over the surface.
    pub fn points(&self, count: usize) -> Vec<Point> {
        let mut total = 0.0;
        let running = self.triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.corners.map(|corner| corner.position);
            total += f64::from((b - a).cross(c - a).length());
            total
        });
        let running: Vec<f64> = running.collect();
        let mut random = Random(1);
        let point = |at: usize| {
            let [radial, along] = [(); 2].map(|()| random.below(1 << 20) as f32 / (1 << 20) as f32);
            let radial = radial.sqrt();
            Point {
                triangle: running
                    .partition_point(|&area| area < total * (at as f64 + 0.5) / count as f64),
                weights: Vec3::new(1.0 - radial, radial * (1.0 - along), radial * along),
            }
        };
        (0..count).map(point).collect()
    }

    pub fn at(&self, point: &Point, field: impl Fn(&Corner) -> Vec4) -> Vec4 {
        let corners = self.triangles[point.triangle].corners.iter();
        corners
            .zip(point.weights.to_array())
            .map(|(corner, weight)| field(corner) * weight)
            .sum()
    }

    pub fn material(&self, point: &Point) -> &Value {
        self.triangles[point.triangle]
            .material
            .map_or(&Value::Null, |material| &self.json["materials"][material])
    }

    /// The stored value, from 0 to 1, of the texture that a material names with `info`.
    pub fn sample(&self, info: &Value, point: &Point) -> Option<Vec4> {
        let texture = &self.json["textures"][index(&info["index"])?];
        let set = index(&info["texCoord"]).unwrap_or(0);
        let transform = &info["extensions"]["KHR_texture_transform"];
        let uv = self.at(point, |corner| corner.uvs[set].extend(0.0).extend(0.0));
        let uv = Vec2::new(uv.x, uv.y) * Vec2::from(numbers(&transform["scale"], [1.0; 2]));
        let (sin, cos) = (transform["rotation"].as_f64().unwrap_or(0.0) as f32).sin_cos();
        let uv = Vec2::new(cos * uv.x + sin * uv.y, cos * uv.y - sin * uv.x)
            + Vec2::from(numbers(&transform["offset"], [0.0; 2]));
        let sampler = index(&texture["sampler"])
            .map_or(&Value::Null, |sampler| &self.json["samplers"][sampler]);
        Some(filtered(
            &self.images[index(&texture["source"])?],
            sampler,
            uv,
        ))
    }

    /// In sRGB, with alpha.
    pub fn base_color(&self, point: &Point) -> Vec4 {
        let pbr = &self.material(point)["pbrMetallicRoughness"];
        let stored = self
            .sample(&pbr["baseColorTexture"], point)
            .unwrap_or(Vec4::ONE);
        let factor = Vec4::from(numbers(&pbr["baseColorFactor"], [1.0; 4]))
            * self.at(point, |corner| corner.color);
        let decode = |at: f32| {
            if at <= 0.04045 {
                at / 12.92
            } else {
                ((at + 0.055) / 1.055).powf(2.4)
            }
        };
        let encode = |at: f32| {
            if at <= 0.0031308 {
                at * 12.92
            } else {
                1.055 * at.powf(1.0 / 2.4) - 0.055
            }
        };
        let opaque = self.material(point)["alphaMode"]
            .as_str()
            .unwrap_or("OPAQUE")
            == "OPAQUE";
        let color = (stored.truncate().map(decode) * factor.truncate()).map(encode);
        color.extend(if opaque { 1.0 } else { stored.w * factor.w })
    }

    /// Roughness and metal.
    pub fn finish(&self, point: &Point) -> Vec2 {
        let pbr = &self.material(point)["pbrMetallicRoughness"];
        let stored = self
            .sample(&pbr["metallicRoughnessTexture"], point)
            .unwrap_or(Vec4::ONE);
        let factors = ["roughnessFactor", "metallicFactor"]
            .map(|key| pbr[key].as_f64().unwrap_or(1.0) as f32);
        Vec2::new(stored.y, stored.z) * Vec2::from(factors)
    }

    /// In the world, after the normal map, which needs tangents in the file.
    pub fn normal(&self, point: &Point) -> Vec3 {
        let normal = self
            .at(point, |corner| corner.normal.extend(0.0))
            .truncate()
            .normalize();
        let info = &self.material(point)["normalTexture"];
        let Some(stored) = self.sample(info, point) else {
            return normal;
        };
        let tangent = self.at(point, |corner| {
            corner.tangent.expect("a normal map needs tangents")
        });
        let along = tangent.truncate().normalize();
        let (bump, scale) = (
            stored * 2.0 - 1.0,
            info["scale"].as_f64().unwrap_or(1.0) as f32,
        );
        ((along * bump.x + normal.cross(along) * tangent.w * bump.y) * scale + normal * bump.z)
            .normalize()
    }
}

/// Bilinear, unless the sampler says otherwise.
pub fn filtered(picture: &RgbaImage, sampler: &Value, uv: Vec2) -> Vec4 {
    let wrapped = |at: f32, size: u32, axis: &str| {
        let (at, size) = (at as i64, i64::from(size));
        let folded = at.rem_euclid(2 * size);
        (match index(&sampler[axis]) {
            Some(33071) => at.clamp(0, size - 1),
            Some(33648) => folded.min(2 * size - 1 - folded),
            _ => at.rem_euclid(size),
        }) as u32
    };
    let texel = |at: Vec2| {
        let pixel = picture.get_pixel(
            wrapped(at.x, picture.width(), "wrapS"),
            wrapped(at.y, picture.height(), "wrapT"),
        );
        Vec4::from(pixel.0.map(f32::from)) / 255.0
    };
    let at = uv * Vec2::new(picture.width() as f32, picture.height() as f32);
    if sampler["magFilter"] == 9728 {
        return texel(at.floor());
    }
    let corner = (at - 0.5).floor();
    let share = at - 0.5 - corner;
    let row = |from: Vec2| texel(from).lerp(texel(from + Vec2::X), share.x);
    row(corner).lerp(row(corner + Vec2::Y), share.y)
}
