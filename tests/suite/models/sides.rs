//! Every pass agrees on which sides of a face exist.

use glam::Affine3A;

use super::*;
use crate::support::gltf::Mesh;

const SNOW: &str = r##"recipe = [{ effect = "snow", color = "#f0f" }]"##;

fn inside_out(mut mesh: Mesh) -> Mesh {
    (mesh.indices.chunks_exact_mut(3)).for_each(|corners| corners.swap(1, 2));
    (mesh.normals.iter_mut()).for_each(|normal| *normal = normal.map(|axis| -axis));
    mesh
}

/// Tilted sheets, slabs and balls, side by side and over each other.
fn yard(random: &mut Random) -> Vec<Mesh> {
    let shape = |place: usize| {
        let (mesh, size) = match random.below(3) {
            0 => (Mesh::floor(), Vec3::splat(1.2)),
            1 => (Mesh::cube(), Vec3::new(1.0, 0.03, 1.0)),
            _ => (Mesh::sphere(8), Vec3::splat(0.4)),
        };
        let at = Vec3::new(0.7 * place as f32, 1.2 * (place % 2) as f32, 0.0);
        let tilt = glam::Quat::from_scaled_axis(vector(random) * 0.4);
        mesh.moved(Affine3A::from_scale_rotation_translation(size, tilt, at))
    };
    (0..4).map(shape).collect()
}

fn green(is_double_sided: bool) -> Value {
    let mut material = colored([0.0, 0.5, 0.0]);
    material["doubleSided"] = is_double_sided.into();
    material
}

/// The share of each mesh that has snow.
fn cover(meshes: &[Mesh], is_double_sided: bool, recipe: &str) -> Vec<f32> {
    let mut model = Gltf::new();
    for mesh in meshes {
        model.add(mesh, green(is_double_sided), json!({}));
    }
    let baked = bake(&model, recipe).model;
    let mut counts = vec![[0.0; 2]; meshes.len()];
    for point in baked.points(8_000) {
        let mesh = baked.triangles[point.triangle].material.unwrap();
        counts[mesh][usize::from(has_snow(&baked, &point))] += 1.0;
    }
    Vec::from_iter(counts.iter().map(|[bare, snowy]| snowy / (bare + snowy)))
}

#[test]
fn a_double_sided_face_takes_snow_whichever_way_it_is_wound() {
    for seed in 0..4 {
        let random = &mut Random(seed);
        let recipe = [SNOW, HARD_SNOW][seed as usize % 2];
        let meshes = yard(random);
        let wanted = cover(&meshes, false, recipe);
        let wound = |mesh: Mesh| match random.below(4) {
            0 => mesh,
            _ => inside_out(mesh),
        };
        let found = cover(&Vec::from_iter(meshes.into_iter().map(wound)), true, recipe);
        let is_alike = |(found, wanted): (&f32, &f32)| (found - wanted).abs() < 0.05;
        assert!(wanted.iter().any(|&share| share > 0.2));
        assert!(
            found.iter().zip(&wanted).all(is_alike),
            "seed {seed}: {found:?} for {wanted:?}"
        );
    }
}

#[test]
fn a_normal_map_on_a_face_that_is_wound_downwards_survives_the_bake() {
    let mut model = Gltf::new();
    let mut material = green(true);
    let leaning = RgbaImage::from_pixel(8, 8, Rgba([180, 90, 235, 255]));
    material["normalTexture"] = model.texture(&leaning);
    model.add(&inside_out(Mesh::floor()), material.clone(), json!({}));
    let turned = bake(&model, NO_SNOW).model;
    model.json["materials"][0]["doubleSided"] = false.into();
    let plain = bake(&model, NO_SNOW).model;
    let differs = |point: &Point| plain.normal(point).distance(turned.normal(point)) > 0.02;
    assert_eq!(share_differing(&plain, differs), 0.0);
}

/// A sheet over all of the yard, whose only side faces down.
fn culled_roof() -> Mesh {
    let over = Affine3A::from_translation(Vec3::new(1.0, 2.2, 0.0));
    inside_out(Mesh::floor()).moved(over * Affine3A::from_scale(Vec3::splat(5.0)))
}

#[test]
fn a_face_that_the_sky_cannot_see_keeps_no_snow_off() {
    let rays = r##"recipe = [{ effect = "snow", color = "#f0f", crumble = 0, thickness = 0 }]"##;
    for (seed, recipe) in [SNOW, rays].into_iter().enumerate() {
        let mut meshes = yard(&mut Random(seed as u64));
        let open = cover(&meshes, false, recipe);
        meshes.push(culled_roof());
        let [culled, solid] = [false, true].map(|sides| cover(&meshes, sides, recipe));
        for mesh in 0..open.len() {
            assert!(
                (culled[mesh] - open[mesh]).abs() < 0.12,
                "{culled:?} for {open:?}"
            );
            assert!(solid[mesh] < 0.1, "{solid:?}");
        }
    }
}

#[test]
fn a_culled_face_casts_no_shadow() {
    let settings =
        "camera = { size = 96, pixels_per_unit = 12, pitch = 50 }\nlight = { ground_shadow = 0.5 }";
    for seed in 0..4 {
        let random = &mut Random(seed);
        let mut model = Gltf::new();
        // With only single-sided materials the rasteriser culls, and otherwise the shader does.
        for mesh in yard(random) {
            model.add(&mesh, green(seed % 2 == 0), json!({}));
        }
        let roof = model.add(&culled_roof(), green(false), json!({}));
        let culled = Sheet::of(&model, settings).frame("model/0");
        let hole =
            json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0]}});
        model.json["materials"][roof] = hole;
        let absent = Sheet::of(&model, settings).frame("model/0");
        assert_same_picture(&format!("seed {seed}"), &culled, &absent, 0.01);
        model.json["materials"][roof] = json!({"doubleSided": true});
        assert_ne!(Sheet::of(&model, settings).frame("model/0"), absent);
    }
}
