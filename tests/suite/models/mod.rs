//! Models: reading them, baking their textures and seeing them through a camera.

mod animation;
mod camera;
mod caps;
mod corpus;
mod damaged;
mod fbx;
mod fbx_file;
mod fidelity;
mod figure;
#[cfg(unix)]
mod interruptions;
mod isometric;
mod overlay;
mod packs;
mod pointers;
pub mod reader;
mod reading;
mod retargeting;
mod sets;
mod sides;
mod snowfall;
mod texels;
mod textures;
mod uvs;
mod writing;

use std::path::PathBuf;
use std::process::Command;

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::support::gltf::Gltf;
use crate::support::{Project, Random, repository};
use reader::{Model, Point};

/// Magenta on all that is within 60 degrees of facing up, and nowhere else.
const HARD_SNOW: &str = r##"recipe = [{ effect = "snow", offset = -0.5, falloff = 0, crumble = 0, thickness = 0, occlusion = 0, color = "#f0f" }]"##;
/// Needs UVs as snow does, and changes nothing.
const NO_SNOW: &str = r#"recipe = [{ effect = "snow", offset = -2, noise = 0, occlusion = 0 }]"#;
const WRITTEN: &str = "output/out/model.glb";

/// A project with one target of `kind`, named `out`, whose input is `model.glb`.
fn project(kind: &str, model: &Gltf, settings: &str) -> Project {
    let project = Project::new(&format!("[{kind}.out]\ninput = \"model.glb\"\n{settings}"));
    project.write("model.glb", model.glb());
    project
}

/// The result of a texture bake.
struct Baked {
    project: Project,
    model: Model,
    /// What fxbake said of the UVs.
    note: String,
}

#[track_caller]
fn bake(model: &Gltf, settings: &str) -> Baked {
    let project = project("texture", model, &format!("size = 256\n{settings}"));
    let note = project.build().events("baked")[0]["note"]
        .as_str()
        .unwrap()
        .to_owned();
    Baked {
        model: Model::open(&project.path(WRITTEN)),
        project,
        note,
    }
}

fn has_snow(model: &Model, point: &Point) -> bool {
    let color = model.base_color(point);
    color.x > 0.4 && color.y < 0.25 && color.z > 0.4
}

/// Checks [`HARD_SNOW`] on 97% of what faces up and of what does not, by the normals that `truth` has.
#[track_caller]
fn assert_snow_faces_up(name: &str, snowy: &Model, truth: &Model) {
    let (mut right, mut all) = ([0; 2], [0; 2]);
    for point in snowy.points(20_000) {
        let height = truth.normal(&point).y;
        if (height - 0.5).abs() > 0.02 {
            let up = height > 0.5;
            all[usize::from(up)] += 1;
            right[usize::from(up)] += i32::from(has_snow(snowy, &point) == up);
        }
    }
    let enough = |side: usize| right[side] * 100 >= all[side] * 97;
    assert!(
        enough(0) && enough(1),
        "{name}: {right:?} of {all:?} (the rest, up) are right"
    );
}

/// The share of the surface where two models with the same triangles differ, by `differs`.
fn share_differing(model: &Model, differs: impl Fn(&Point) -> bool) -> f32 {
    let points = model.points(5_000);
    points.iter().filter(|point| differs(point)).count() as f32 / points.len() as f32
}

#[track_caller]
fn assert_same_colors(before: &Model, after: &Model, share: f32) {
    let differing = share_differing(before, |point| {
        (before.base_color(point) - after.base_color(point))
            .abs()
            .max_element()
            > 0.03
    });
    assert!(
        differing <= share,
        "the colour differs on {differing} of the surface"
    );
}

/// Every `.glb` among a project's outputs.
pub fn written_models(project: &Project) -> Vec<PathBuf> {
    let names = project
        .outputs()
        .into_keys()
        .filter(|name| name.ends_with(".glb"));
    names
        .map(|name| project.path(&format!("output/{name}")))
        .collect()
}

#[track_caller]
pub fn assert_valid(files: &[PathBuf]) {
    let output = Command::new("node")
        .arg(repository("tests/clients/validate_gltf.js"))
        .args(files)
        .output()
        .expect("node must be installed");
    let said = [output.stdout, output.stderr].concat();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&said)
    );
}

fn colored(color: [f32; 3]) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": [color[0], color[1], color[2], 1]}})
}

fn textured(texture: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": texture}})
}

/// A smooth picture that tiles, has no symmetry and is never magenta.
fn waves() -> RgbaImage {
    let wave = |turns: f32| (128.0 + 60.0 * (turns * std::f32::consts::TAU).sin()) as u8;
    RgbaImage::from_fn(64, 64, |x, y| {
        let (u, v) = (x as f32 / 64.0, y as f32 / 64.0);
        Rgba([wave(u), wave(v + 0.1), wave(u + 2.0 * v) / 2, 255])
    })
}

/// The frames of an atlas or flipbook named `out`.
struct Sheet {
    json: Value,
    page: RgbaImage,
}

impl Sheet {
    /// An atlas of `model`.
    #[track_caller]
    fn of(model: &Gltf, settings: &str) -> Self {
        let project = project("atlas", model, settings);
        project.build();
        Self::read(&project, "out")
    }

    fn read(project: &Project, stem: &str) -> Self {
        Self {
            json: project.json(&format!("output/out/{stem}.json")),
            page: project.image(&format!("output/out/{stem}.png")),
        }
    }

    fn names(&self) -> Vec<&str> {
        self.json["frames"]
            .as_object()
            .unwrap()
            .keys()
            .map(String::as_str)
            .collect()
    }

    /// A frame on its whole canvas.
    #[track_caller]
    fn frame(&self, name: &str) -> RgbaImage {
        let frame = &self.json["frames"][name];
        assert!(frame.is_object(), "no {name} in {:?}", self.names());
        let number = |part: &str, key: &str| frame[part][key].as_u64().unwrap() as u32;
        let [x, y, width, height] = ["x", "y", "w", "h"].map(|key| number("frame", key));
        let mut canvas = RgbaImage::new(number("sourceSize", "w"), number("sourceSize", "h"));
        let trimmed = image::imageops::crop_imm(&self.page, x, y, width, height).to_image();
        let [left, top] = ["x", "y"].map(|key| number("spriteSourceSize", key).into());
        image::imageops::replace(&mut canvas, &trimmed, left, top);
        canvas
    }

    /// A frame's pivot, in pixels.
    fn pivot(&self, name: &str) -> Vec2 {
        let frame = &self.json["frames"][name];
        let axis = |at: &str, side: &str| {
            frame["anchor"][at].as_f64().unwrap() * frame["sourceSize"][side].as_f64().unwrap()
        };
        Vec2::new(axis("x", "w") as f32, axis("y", "h") as f32)
    }

    /// The frames of an animation.
    #[track_caller]
    fn played(&self, animation: &str) -> Vec<RgbaImage> {
        let names = self.json["animations"][animation].as_array();
        let names =
            names.unwrap_or_else(|| panic!("no {animation} in {}", self.json["animations"]));
        names
            .iter()
            .map(|name| self.frame(name.as_str().unwrap()))
            .collect()
    }
}

/// Checks that no more than `share` of the visible pixels differ plainly.
#[track_caller]
fn assert_same_picture(name: &str, one: &RgbaImage, other: &RgbaImage, share: f32) {
    assert_eq!(one.dimensions(), other.dimensions(), "{name}");
    let pairs = one.pixels().zip(other.pixels());
    let visible = pairs.filter(|(one, other)| one[3] > 0 || other[3] > 0);
    let shown = |pixel: &Rgba<u8>, at: usize| match at {
        3 => i32::from(pixel[3]),
        _ => i32::from(pixel[at]) * i32::from(pixel[3]) / 255,
    };
    let differs = |(one, other)| (0..4).any(|at| (shown(one, at) - shown(other, at)).abs() > 24);
    let verdicts = Vec::from_iter(visible.map(differs));
    let differing = verdicts.iter().filter(|&&differs| differs).count();
    assert!(
        !verdicts.is_empty() && differing as f32 <= share * verdicts.len() as f32,
        "{name}: {differing} of {} pixels differ",
        verdicts.len()
    );
}

fn between(random: &mut Random, low: f32, high: f32) -> f32 {
    low + (high - low) * random.below(1 << 20) as f32 / (1 << 20) as f32
}

/// From -1 to 1 along each axis.
fn vector(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| between(random, -1.0, 1.0)))
}

/// The corners of the box around the pixels that `counts`.
fn extent(frame: &RgbaImage, counts: impl Fn(&Rgba<u8>) -> bool) -> Option<[Vec2; 2]> {
    let pixels = frame
        .enumerate_pixels()
        .filter(|(_, _, pixel)| pixel[3] > 0 && counts(pixel));
    let boxes =
        pixels.map(|(x, y, _)| [0.0, 1.0].map(|corner| Vec2::new(x as f32, y as f32) + corner));
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn silhouette(frame: &RgbaImage) -> [Vec2; 2] {
    extent(frame, |_| true).expect("the frame is empty")
}

fn is_red(pixel: &Rgba<u8>) -> bool {
    pixel[0] > 200 && pixel[1] < 60 && pixel[2] < 60
}

fn unlit(color: Vec3) -> Value {
    let mut material = colored(color.into());
    material["extensions"] = json!({"KHR_materials_unlit": {}});
    material["doubleSided"] = true.into();
    material
}
