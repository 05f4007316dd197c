//! What a baked model looks like, on the meshes that other bakers get wrong.

use glam::{Affine3A, Vec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::json;

use super::*;
use crate::support::gltf::Mesh;

fn original(baked: &Baked) -> Model {
    Model::open(&baked.project.path("model.glb"))
}

/// A model of `mesh` with [`waves`] as its colour.
fn wavy(mesh: &Mesh) -> Gltf {
    let mut model = Gltf::new();
    let material = textured(model.texture(&waves()));
    model.add(mesh, material, json!({}));
    model
}

/// A normal map that leans `lean` towards the picture's right and top.
fn leaning(lean: impl Fn(Vec2) -> Vec2) -> RgbaImage {
    RgbaImage::from_fn(64, 64, |x, y| {
        let normal = lean((Vec2::new(x as f32, y as f32) + 0.5) / 64.0)
            .extend(1.0)
            .normalize();
        let [x, y, z] = normal
            .to_array()
            .map(|axis| (127.5 + 127.5 * axis).round() as u8);
        Rgba([x, y, z, 255])
    })
}

#[test]
fn one_white_island_fills_the_whole_picture() {
    let mut quad = Mesh::quad();
    quad.uvs
        .iter_mut()
        .for_each(|uv| *uv = uv.map(|at| 0.1 + at * 0.3));
    let baked = bake(&Gltf::of(&quad, json!({})), NO_SNOW);
    assert!(baked.note.starts_with("kept"), "{}", baked.note);
    let picture = baked.project.image("output/out/model_basecolor.png");
    assert!(picture.pixels().all(|pixel| pixel.0 == [255; 4]));
}

#[test]
fn a_cube_whose_faces_share_uvs_has_snow_only_on_top() {
    let baked = bake(&wavy(&Mesh::cube()), HARD_SNOW);
    assert!(
        baked.note.contains("unwrapped") && baked.note.contains("overlap"),
        "{}",
        baked.note
    );
    let model = &baked.model;
    assert_eq!(
        share_differing(model, |point| has_snow(model, point)
            != (model.normal(point).y > 0.9)),
        0.0
    );
}

#[test]
fn triangles_collapsed_onto_a_palette_are_unwrapped_and_keep_their_colours() {
    let mut cube = Mesh::cube();
    for (vertex, uv) in cube.uvs.iter_mut().enumerate() {
        *uv = [((vertex / 4) as f32 + 0.5) / 8.0, 0.5];
    }
    let mut model = Gltf::new();
    let palette = RgbaImage::from_fn(8, 1, |x, _| {
        Rgba([40 * x.min(6) as u8, 200 - 25 * x as u8, 90, 255])
    });
    let material = textured(model.texture(&palette));
    model.add(&cube, material, json!({}));
    let baked = bake(&model, NO_SNOW);
    assert!(
        baked.note.contains("unwrapped") && baked.note.contains("collapsed"),
        "{}",
        baked.note
    );
    assert_same_colors(&original(&baked), &baked.model, 0.0);
}

#[test]
fn a_mirrored_cube_is_solid_and_has_snow_on_the_top_of_the_world() {
    let mut model = Gltf::new();
    model.add(
        &Mesh::cube(),
        colored([0.0, 0.3, 0.0]),
        json!({"scale": [1, -1, 1]}),
    );
    let baked = bake(
        &model,
        r##"recipe = [{ effect = "snow", crumble = 0, thickness = 0, color = "#f0f" }]"##,
    )
    .model;
    let on_top = |point: &Point| baked.at(point, |corner| corner.position.extend(0.0)).y > 0.4999;
    assert!(share_differing(&baked, |point| has_snow(&baked, point) != on_top(point)) < 0.002);

    let seen = |model: &Gltf| Sheet::of(model, "camera = { size = 32, yaw = 30 }").frame("model/0");
    let (mirrored, plain) = (
        seen(&model),
        seen(&Gltf::of(&Mesh::cube(), colored([0.0, 0.3, 0.0]))),
    );
    assert!(
        mirrored
            .iter()
            .zip(plain.iter())
            .all(|(a, b)| a.abs_diff(*b) <= 2)
    );
}

#[test]
fn mirrored_normal_mapped_quads_meet_without_a_seam() {
    // The two halves share their middle vertices, whose tangents must then be split.
    let columns = [(-1.0, 1.0), (0.0, 0.0), (1.0, 1.0)];
    let mesh = Mesh {
        positions: columns
            .iter()
            .flat_map(|&(x, _)| [[x, 0.0, 0.0], [x, 1.0, 0.0]])
            .collect(),
        normals: vec![[0.0, 0.0, 1.0]; 6],
        uvs: columns
            .iter()
            .flat_map(|&(_, u)| [[u, 1.0], [u, 0.0]])
            .collect(),
        indices: vec![0, 2, 3, 0, 3, 1, 2, 4, 5, 2, 5, 3],
    };
    let mut model = Gltf::new();
    let material =
        json!({"normalTexture": model.texture(&leaning(|uv| Vec2::new(0.6 * uv.x, 0.5)))});
    model.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33071}]);
    model.json["textures"][0]["sampler"] = 0.into();
    model.add(&mesh, material, json!({}));
    let baked = bake(&model, NO_SNOW).model;
    let wrong = |point: &Point| {
        let x = baked.at(point, |corner| corner.position.extend(0.0)).x;
        baked
            .normal(point)
            .distance(Vec3::new(0.6 * x, 0.5, 1.0).normalize())
            > 0.03
    };
    assert_eq!(share_differing(&baked, wrong), 0.0);
}

#[test]
fn a_normal_mapped_cube_keeps_its_world_normals_when_unwrapped() {
    let cube = Mesh::cube();
    let mut model = Gltf::new();
    let bumps = leaning(|uv| (uv * std::f32::consts::TAU).map(f32::sin) * 0.4 + 0.2);
    let mut material = json!({"normalTexture": model.texture(&bumps)});
    material["normalTexture"]["scale"] = 0.8.into();
    let squashed = json!({"rotation": [0.5, 0.1, 0.3, 0.806226], "scale": [-1, 2, 0.7]});
    model.add(&cube, material, squashed);
    let along = |face: &[[f32; 3]]| {
        [(Vec3::from(face[1]) - Vec3::from(face[0]))
            .extend(1.0)
            .to_array(); 4]
    };
    let tangents: Vec<[f32; 4]> = cube.positions.chunks(4).flat_map(along).collect();
    model.json["meshes"][0]["primitives"][0]["attributes"]["TANGENT"] =
        model.accessor(&tangents).into();

    let baked = bake(&model, NO_SNOW);
    let (before, after) = (original(&baked), &baked.model);
    assert!(baked.note.contains("unwrapped"), "{}", baked.note);
    assert!(
        share_differing(after, |point| before
            .normal(point)
            .distance(after.normal(point))
            > 0.04)
            < 0.01
    );
}

#[test]
fn grey_128_stays_128_without_snow() {
    let mut model = Gltf::new();
    let grey = model.texture(&RgbaImage::from_pixel(4, 4, Rgba([128, 128, 128, 255])));
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": grey, "metallicRoughnessTexture": grey}});
    model.add(&Mesh::quad(), material, json!({}));
    let project = bake(&model, NO_SNOW).project;
    let all = |map: &str, value| {
        project
            .image(&format!("output/out/model_{map}.png"))
            .pixels()
            .all(|pixel| pixel.0 == value)
    };
    assert!(all("basecolor", [128, 128, 128, 255]));
    assert!(all("orm", [255, 128, 128, 255]));
    assert!(all("mask", [0, 0, 0, 255]));
}

#[test]
fn a_texture_that_repeats_four_times_still_does() {
    let mut quad = Mesh::quad();
    quad.uvs
        .iter_mut()
        .for_each(|uv| *uv = uv.map(|at| 4.0 * at));
    for (recipe, said) in [(NO_SNOW, "tile"), ("", "kept")] {
        let baked = bake(&wavy(&quad), recipe);
        assert!(baked.note.contains(said), "{}", baked.note);
        assert_same_colors(&original(&baked), &baked.model, 0.01);
    }
}

#[test]
fn wrap_modes_transforms_second_uvs_and_vertex_colours_are_all_carried_over() {
    let mut model = wavy(&Mesh::quad());
    let attributes = [
        (
            "TEXCOORD_1",
            model.accessor(&[[-0.5, 1.5], [1.5, 1.5], [1.5, -0.5], [-0.5, -0.5]]),
        ),
        (
            "COLOR_0",
            model.accessor(&[
                [1.0, 1.0, 1.0],
                [1.0, 0.5, 0.2],
                [0.3, 1.0, 1.0],
                [0.6, 0.6, 0.6],
            ]),
        ),
    ];
    for (name, accessor) in attributes {
        model.json["meshes"][0]["primitives"][0]["attributes"][name] = accessor.into();
    }
    model.json["samplers"] = json!([{"wrapS": 33648, "wrapT": 33071}]);
    model.json["textures"][0]["sampler"] = 0.into();
    let transform = json!({"offset": [0.2, 0.1], "rotation": 0.4, "scale": [1, 0.6]});
    model.json["materials"][0]["pbrMetallicRoughness"] = json!({
        "baseColorFactor": [0.9, 0.8, 1, 1],
        "baseColorTexture": {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}},
    });
    let baked = bake(&model, NO_SNOW);
    assert_same_colors(&original(&baked), &baked.model, 0.0);
}

#[test]
fn a_dense_mesh_of_any_scale_gets_snow_in_the_right_places() {
    for scale in [1e-4, 1e4] {
        let sphere = Mesh::sphere(64).moved(Affine3A::from_scale(Vec3::splat(scale)));
        let baked = bake(
            &Gltf::of(&sphere, colored([0.0, 0.3, 0.0])),
            &format!("uv = \"unwrap\"\n{HARD_SNOW}"),
        );
        assert_snow_faces_up("the sphere", &baked.model, &baked.model);
    }
}

#[test]
fn a_dissolve_cuts_holes_and_its_edge_glows() {
    let model = bake(
        &Gltf::of(&Mesh::cube(), json!({})),
        r#"recipe = [{ effect = "dissolve", amount = 0.3, edge = 0.1 }]"#,
    )
    .model;
    assert_eq!(model.json["materials"][0]["alphaMode"], "MASK");
    let gone = share_differing(&model, |point| model.base_color(point).w < 0.5);
    assert!((gone - 0.3).abs() < 0.04, "{gone}");
    let glow = |point: &Point| {
        model
            .sample(&model.material(point)["emissiveTexture"], point)
            .unwrap()
            .x
    };
    assert!(share_differing(&model, |point| glow(point) > 0.2) > 0.02);
}

#[test]
fn only_a_translucent_recipe_makes_an_opaque_material_blend() {
    let mut model = Gltf::new();
    let unused_alpha =
        textured(model.texture(&RgbaImage::from_pixel(2, 2, Rgba([200, 100, 50, 30]))));
    model.add(&Mesh::quad(), unused_alpha, json!({}));
    let mode = |color: &str| {
        let baked = bake(
            &model,
            &format!(r#"recipe = [{{ effect = "tint", color = "{color}" }}]"#),
        );
        baked.model.json["materials"][0]["alphaMode"].clone()
    };
    assert_eq!([mode("#ff0"), mode("#ff08")], [json!(null), json!("BLEND")]);
}

#[test]
fn snow_on_glass_stops_the_light() {
    let glass = json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.9}}});
    let model = bake(&Gltf::of(&Mesh::cube(), glass), HARD_SNOW).model;
    let transmission = &model.json["materials"][0]["extensions"]["KHR_materials_transmission"];
    assert_eq!(transmission["transmissionFactor"], 0.9);
    let clear = |point: &Point| {
        model
            .sample(&transmission["transmissionTexture"], point)
            .unwrap()
            .x
            > 0.5
    };
    assert_eq!(
        share_differing(&model, |point| clear(point)
            == (model.normal(point).y > 0.9)),
        0.0
    );
}
