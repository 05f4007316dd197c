//! Effects and rendering, against formulas and plain references.

mod adapters;
mod colors;
mod dissolve;
mod glow;
mod ink;
mod light;
mod materials;
mod motion;
mod outline;
mod passes;
mod pixel_art;
mod pixels;
mod recipes;
mod reference;
mod selectors;
mod shaders;
mod shading;
mod shadows;
mod snow;
mod snow_layer;
mod surroundings;

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage, imageops};
use serde_json::{Value, json};

use crate::support::gltf::Gltf;
use crate::support::{Project, Random};

const CLEAR: Rgba<u8> = Rgba([0; 4]);
const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
const BLUE: Rgba<u8> = Rgba([20, 60, 200, 255]);

fn to_linear(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.04045 {
        value / 12.92
    } else {
        ((value + 0.055) / 1.055).powf(2.4)
    }
}

fn to_byte(linear: f32) -> u8 {
    let value = if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    };
    (value * 255.0).round() as u8
}

#[track_caller]
fn assert_near(found: Rgba<u8>, expected: [u8; 4], tolerance: u8) {
    let is_near = found
        .0
        .iter()
        .zip(expected)
        .all(|(found, expected)| found.abs_diff(expected) <= tolerance);
    assert!(is_near, "{:?} is not {expected:?}", found.0);
}

fn visible(image: &RgbaImage) -> usize {
    image.pixels().filter(|pixel| pixel[3] > 0).count()
}

fn cover(image: &RgbaImage) -> f32 {
    image
        .pixels()
        .map(|pixel| f32::from(pixel[3]) / 255.0)
        .sum()
}

/// A blue disc whose alpha is the share of each pixel that it covers.
fn disc(side: u32, radius: f32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        let sample = |index: u32| {
            Vec2::new(
                x as f32 + (index % 8) as f32 / 8.0,
                y as f32 + (index / 8) as f32 / 8.0,
            ) + 1.0 / 16.0
        };
        let inside = (0..64)
            .filter(|&index| sample(index).distance(Vec2::splat(side as f32 / 2.0)) < radius)
            .count();
        if inside == 0 {
            CLEAR
        } else {
            Rgba([BLUE[0], BLUE[1], BLUE[2], (inside * 255 / 64) as u8])
        }
    })
}

/// Opaque rectangles and single pixels of many colours, some of them touching the edges.
fn blocks(random: &mut Random) -> RgbaImage {
    let mut image = RgbaImage::new(1 + random.below(70), 1 + random.below(70));
    for _ in 0..1 + random.below(7) {
        let largest = [1, 6, 45][random.below(3) as usize];
        let color = Rgba([
            random.below(200) as u8,
            1 + random.below(255) as u8,
            random.below(256) as u8,
            255,
        ]);
        let block =
            RgbaImage::from_pixel(1 + random.below(largest), 1 + random.below(largest), color);
        let (x, y) = (random.below(image.width()), random.below(image.height()));
        imageops::replace(&mut image, &block, x.into(), y.into());
    }
    image
}

/// Colour under no alpha is for filtering, and not part of the picture.
fn without_hidden_color(mut image: RgbaImage) -> RgbaImage {
    image
        .pixels_mut()
        .filter(|pixel| pixel[3] == 0)
        .for_each(|pixel| *pixel = CLEAR);
    image
}

fn result(project: &Project, path: &str) -> RgbaImage {
    without_hidden_color(project.image(&format!("output/{path}.png")))
}

/// For `--adapter`: the processor, and the best adapter, since every adapter's name says what it is "on".
const EXECUTORS: [&str; 2] = ["cpu", " on "];

#[track_caller]
fn build_on(project: &Project, executor: &str) {
    let run = project.run(&["build", "--force", "--adapter", executor]);
    assert_eq!(run.status, Some(0), "{}", run.stderr);
}

/// Bakes on the processor and on an adapter, which must agree but for a few pixels on a threshold. Gives the processor's pictures.
#[track_caller]
fn on_both(project: &Project, pictures: impl Fn(&Project) -> Vec<RgbaImage>) -> Vec<RgbaImage> {
    let [on_cpu, on_adapter] = EXECUTORS.map(|executor| {
        build_on(project, executor);
        pictures(project)
    });
    let shown = |pixel: &Rgba<u8>| {
        [pixel[0], pixel[1], pixel[2], 255].map(|value| u32::from(value) * u32::from(pixel[3]))
    };
    assert_eq!(on_cpu.len(), on_adapter.len());
    for (one, other) in on_cpu.iter().zip(&on_adapter) {
        let pairs = one.pixels().map(shown).zip(other.pixels().map(shown));
        let apart = pairs
            .filter(|(one, other)| {
                (0..4).any(|channel| one[channel].abs_diff(other[channel]) > 2 * 255)
            })
            .count();
        assert!(
            one.dimensions() == other.dimensions() && apart * 500 <= one.pixels().len(),
            "{apart} pixels differ"
        );
    }
    on_cpu
}

/// A picture through a recipe, given as the steps of a TOML list.
fn bake(image: &RgbaImage, steps: &str) -> RgbaImage {
    bake_with(image, "", steps)
}

/// The same, with more lines in the target.
fn bake_with(image: &RgbaImage, settings: &str, steps: &str) -> RgbaImage {
    let project = Project::new(&format!(
        "[texture.t]\ninput = 'in.png'\n{settings}\nrecipe = [{steps}]"
    ));
    project.write_png("in.png", image);
    on_both(&project, |project| vec![result(project, "t/in")]).remove(0)
}

/// The untrimmed frames that a `json` file names, in its order.
fn frames(project: &Project, path: &str) -> Vec<RgbaImage> {
    frames_of_page(project, path, &result(project, path))
}

fn frames_of_page(project: &Project, path: &str, page: &RgbaImage) -> Vec<RgbaImage> {
    let data = project.json(&format!("output/{path}.json"));
    let untrimmed = |frame: &Value| {
        let field = |group: &str, name: &str| frame[group][name].as_u64().unwrap() as u32;
        let [x, y, width, height] = ["x", "y", "w", "h"].map(|name| field("frame", name));
        let mut canvas = RgbaImage::new(field("sourceSize", "w"), field("sourceSize", "h"));
        let [left, top] = ["x", "y"].map(|name| field("spriteSourceSize", name).into());
        imageops::replace(
            &mut canvas,
            &*imageops::crop_imm(page, x, y, width, height),
            left,
            top,
        );
        canvas
    };
    data["frames"]
        .as_object()
        .unwrap()
        .values()
        .map(untrimmed)
        .collect()
}

/// A picture's flipbook with no margin; `settings` are more lines of the target.
fn flipbook(image: &RgbaImage, settings: &str) -> Vec<RgbaImage> {
    let project = Project::new(&format!(
        "[flipbook.f]\ninput = 'in.png'\npadding = 0\n{settings}"
    ));
    project.write_png("in.png", image);
    on_both(&project, |project| frames(project, "f/in"))
}

fn model_project(kind: &str, model: &Gltf, settings: &str) -> Project {
    let project = Project::new(&format!("[{kind}.m]\ninput = 'm.glb'\n{settings}"));
    project.write("m.glb", model.glb());
    project
}

/// A model's one frame through a camera.
fn view(model: &Gltf, settings: &str) -> RgbaImage {
    let project = model_project("atlas", model, settings);
    project.build();
    frames(&project, "m/m").remove(0)
}

fn matte(color: [f32; 4]) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}})
}

fn unlit(color: [f32; 4]) -> Value {
    let mut material = matte(color);
    material["extensions"] = json!({"KHR_materials_unlit": {}});
    material["alphaMode"] = if color[3] < 1.0 { "BLEND" } else { "OPAQUE" }.into();
    material
}

/// A sphere's pixels with the view-space normal at each, leaving out those near its silhouette.
fn sphere_normals(frame: &RgbaImage, radius: f32) -> Vec<(Rgba<u8>, glam::Vec3)> {
    let place = |x: u32, y: u32| Vec2::new(x as f32, y as f32);
    let covered = frame.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
    let center = covered.map(|(x, y, _)| place(x, y)).sum::<Vec2>() / visible(frame) as f32;
    let normal = |(x, y, pixel): (u32, u32, &Rgba<u8>)| {
        let across = (place(x, y) - center) / radius * Vec2::new(1.0, -1.0);
        (across.length() < 0.9).then(|| {
            (
                *pixel,
                across.extend((1.0 - across.length_squared()).sqrt()),
            )
        })
    };
    let found: Vec<_> = frame.enumerate_pixels().filter_map(normal).collect();
    assert!(found.len() as f32 > 2.0 * radius * radius);
    found
}
