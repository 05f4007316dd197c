//! Meshes through a camera: light, alpha, glass, rim, toon and the companion maps.

use glam::{Affine3A, Vec3};

use super::*;
use crate::support::gltf::Mesh;

const RADIUS: f32 = 44.0;
const CAMERA: &str = "camera = { size = 96, pixels_per_unit = 44, yaw = 25, pitch = 40 }";

fn sphere(material: Value, settings: &str) -> Vec<(Rgba<u8>, Vec3)> {
    sphere_normals(
        &view(
            &Gltf::of(&Mesh::sphere(48), material),
            &format!("{CAMERA}\n{settings}"),
        ),
        RADIUS,
    )
}

#[test]
fn glass_on_a_sphere_matches_its_formula_with_both_faces() {
    for opacity in [0.25, -0.3] {
        let light = "light = { direction = [0, 0, 1], intensity = 1, ambient = 0 }";
        let recipe = format!(
            "{light}\nrecipe = [{{ effect = 'glass', color = '#ffffffcc', opacity = {opacity} }}]"
        );
        for (pixel, normal) in sphere(matte([1.0, 0.5, 0.0, 1.0]), &recipe) {
            let one_face = 0.8 * ((1.0 - normal.z) * (1.0 - opacity) + opacity).clamp(0.0, 1.0);
            let both = 1.0 - (1.0 - one_face).powi(2);
            assert!(
                (f32::from(pixel[3]) - both * 255.0).abs() < 4.0,
                "{pixel:?} at {normal}"
            );
            if pixel[3] > 20 {
                assert_near(
                    pixel,
                    [to_byte(normal.z), to_byte(normal.z / 2.0), 0, pixel[3]],
                    3,
                );
            }
        }
    }
}

#[test]
fn sheets_that_pass_through_each_other_blend_in_depth_order_at_every_pixel() {
    let sheet = |turn: f32| Mesh::quad().moved(Affine3A::from_rotation_y(turn));
    let mut model = Gltf::of(&sheet(0.5), unlit([1.0, 0.0, 0.0, 0.6]));
    model.add(&sheet(-0.5), unlit([0.0, 0.0, 1.0, 0.6]), json!({}));
    model.add(&Mesh::quad(), unlit([0.0, 1.0, 0.0, 0.5]), json!({}));
    let frame = view(&model, "camera = { size = 64, pitch = 0 }");
    let alpha = 1.0 - 0.4 * 0.5 * 0.4;
    let [front, middle, back] =
        [0.6, 0.4 * 0.5, 0.4 * 0.5 * 0.6].map(|share| to_byte(share / alpha));
    assert_near(frame[(20, 32)], [front, middle, back, 235], 1);
    assert_near(frame[(44, 32)], [back, middle, front, 235], 1);
}

#[test]
fn a_translucent_decal_shows_over_the_face_that_it_lies_on() {
    let mut model = Gltf::of(&Mesh::quad(), unlit([1.0, 0.0, 0.0, 0.5]));
    model.add(&Mesh::quad(), unlit([0.0, 0.0, 1.0, 1.0]), json!({}));
    assert_near(
        view(&model, "camera = { size = 16, pitch = 0 }")[(8, 8)],
        [188, 0, 188, 255],
        1,
    );
}

#[test]
fn rim_adds_light_by_the_border() {
    let recipe = "recipe = [{ effect = 'rim', color = 'red', power = 2, intensity = 1.5 }]";
    for (pixel, normal) in sphere(unlit([0.1, 0.1, 0.1, 1.0]), recipe) {
        assert_near(
            pixel,
            [
                to_byte(0.1 + 1.5 * (1.0 - normal.z).powi(2)),
                to_byte(0.1),
                to_byte(0.1),
                255,
            ],
            3,
        );
    }
}

#[test]
fn toon_has_as_many_colours_as_bands_from_the_shadow_to_the_materials_own() {
    let model = Gltf::of(&Mesh::sphere(24), matte([0.8, 0.8, 0.8, 1.0]));
    for bands in [2, 5] {
        let recipe =
            format!("recipe = [{{ effect = 'toon', bands = {bands}, shadow_color = 'blue' }}]");
        let frame = view(
            &model,
            &format!("camera = {{ size = 64, antialias = false }}\n{recipe}"),
        );
        let colors: std::collections::BTreeSet<[u8; 4]> =
            frame.pixels().map(|pixel| pixel.0).collect();
        let colors = Vec::from_iter(colors);
        assert_eq!(colors.len(), 1 + bands);
        assert_eq!(
            [colors[0], colors[1], colors[bands]],
            [[0; 4], [0, 0, 231, 255], [231, 231, 231, 255]]
        );
    }
}

#[test]
fn a_rough_surface_follows_lamberts_law_under_a_light_that_turns_with_the_camera() {
    let light = "light = { direction = [3, 0, 4], color = 'lime', intensity = 1, ambient = 0 }";
    for (pixel, normal) in sphere(matte([0.6, 0.6, 0.6, 1.0]), light) {
        let diffuse = 0.6 * normal.dot(Vec3::new(0.6, 0.0, 0.8)).max(0.0);
        assert!(
            (to_linear(pixel[1]) - diffuse).abs() < 0.03 && pixel[0] == 0,
            "{pixel:?} at {normal}"
        );
    }
}

#[test]
fn edges_are_smooth_and_keep_the_surfaces_colour() {
    let frame = view(
        &Gltf::of(&Mesh::sphere(48), unlit([1.0, 0.2, 1.0, 1.0])),
        CAMERA,
    );
    let area: f32 = frame
        .pixels()
        .map(|pixel| f32::from(pixel[3]) / 255.0)
        .sum();
    assert!((area / (std::f32::consts::PI * RADIUS * RADIUS) - 1.0).abs() < 0.005);
    assert!(
        frame
            .pixels()
            .filter(|pixel| (1..255).contains(&pixel[3]))
            .count()
            > 150
    );
    for pixel in frame.pixels().filter(|pixel| pixel[3] > 0) {
        assert_near(*pixel, [255, to_byte(0.2), 255, pixel[3]], 1);
    }
}

#[test]
fn alpha_modes_emission_and_back_faces_follow_gltf() {
    let halves = RgbaImage::from_fn(16, 1, |x, _| {
        Rgba([255, 255, 255, if x < 8 { 100 } else { 200 }])
    });
    let seen = |mode: &str, is_double_sided: bool, yaw: u32| {
        let mut model = Gltf::new();
        let base = json!({"baseColorTexture": model.texture(&halves)});
        let material = json!({"pbrMetallicRoughness": base, "alphaMode": mode, "doubleSided": is_double_sided, "emissiveFactor": [0, 0.5, 0]});
        model.add(&Mesh::quad(), material, json!({}));
        let frame = view(
            &model,
            &format!(
                "camera = {{ size = 32, pitch = 0, yaw = {yaw} }}\nlight = {{ intensity = 0, ambient = 0 }}"
            ),
        );
        assert!(
            frame
                .pixels()
                .all(|pixel| pixel[3] == 0 || pixel[1].abs_diff(188) <= 1 && pixel[0] == 0)
        );
        [frame[(8, 16)][3], frame[(24, 16)][3]]
    };
    assert_eq!(seen("OPAQUE", false, 0), [255, 255]);
    assert_eq!(seen("MASK", false, 0), [0, 255]);
    assert_eq!(seen("BLEND", true, 180), [200, 100]);
    assert_eq!(seen("OPAQUE", false, 180), [0, 0]);
}

#[test]
fn normal_and_depth_pages_describe_the_sphere_under_a_grown_canvas() {
    let settings = format!(
        "{CAMERA}\nmaps = ['normal', 'depth']\nrecipe = [{{ effect = 'outline', width = 5 }}]"
    );
    let project = model_project(
        "atlas",
        &Gltf::of(&Mesh::sphere(48), matte([1.0; 4])),
        &settings,
    );
    project.build();
    let color = frames(&project, "m/m").remove(0);
    let map = |name: &str| {
        let mut map = frames_of_page(
            &project,
            "m/m",
            &project.image(&format!("output/m/m_{name}.png")),
        )
        .remove(0);
        map.pixels_mut()
            .zip(color.pixels())
            .for_each(|(texel, pixel)| texel[3] = pixel[3]);
        sphere_normals(&map, RADIUS)
    };
    for (pixel, normal) in map("normal") {
        assert_near(
            pixel,
            (normal * 127.5 + 128.0)
                .extend(255.0)
                .to_array()
                .map(|value| value as u8),
            3,
        );
    }
    for (pixel, normal) in map("depth") {
        assert!(
            (f32::from(pixel[0]) - (normal.z * 127.0 + 128.0)).abs() < 4.0,
            "{pixel:?} at {normal}"
        );
    }
}
