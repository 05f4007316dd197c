//! When a model's own UVs are kept, and what the `uv` and `maps` settings do.

use glam::{Affine3A, Vec2, Vec3};
use serde_json::json;

use super::reader::filtered;
use super::*;
use crate::support::gltf::Mesh;

fn first_uvs(model: &Model) -> Vec<[Vec2; 3]> {
    (model.triangles.iter())
        .map(|triangle| triangle.corners.map(|corner| corner.uvs[0]))
        .collect()
}

#[track_caller]
fn assert_kept(baked: &Baked) {
    assert!(baked.note.starts_with("kept"), "{}", baked.note);
    let before = Model::open(&baked.project.path("model.glb"));
    assert!(first_uvs(&before) == first_uvs(&baked.model));
}

fn written(baked: &Baked) -> Vec<String> {
    let names = baked
        .project
        .outputs()
        .into_keys()
        .filter(|name| !name.contains("/."));
    names.map(|name| name.replace("out/", "")).collect()
}

fn with_uvs(mut mesh: Mesh, change: impl Fn(Vec2) -> Vec2) -> Mesh {
    mesh.uvs
        .iter_mut()
        .for_each(|uv| *uv = change((*uv).into()).into());
    mesh
}

fn green() -> Value {
    colored([0.0, 0.3, 0.0])
}

#[test]
fn unique_uvs_are_kept_even_when_shifted_by_whole_tiles() {
    for shift in [Vec2::ZERO, Vec2::new(3.0, -1.0)] {
        let sphere = with_uvs(Mesh::sphere(16), |uv| uv + shift);
        let baked = bake(&Gltf::of(&sphere, green()), HARD_SNOW);
        assert_kept(&baked);
        assert_snow_faces_up("the sphere", &baked.model, &baked.model);
    }
}

#[test]
fn uvs_that_only_a_texture_transform_puts_in_the_picture_are_kept() {
    let mut model = Gltf::new();
    let mut texture = model.texture(&waves());
    texture["extensions"] = json!({"KHR_texture_transform": {"scale": [0.01, 0.01]}});
    model.add(
        &with_uvs(Mesh::sphere(16), |uv| uv * 100.0),
        textured(texture),
        json!({}),
    );
    let baked = bake(&model, HARD_SNOW);
    assert_kept(&baked);
    assert_snow_faces_up("the sphere", &baked.model, &baked.model);
}

#[test]
fn keep_says_why_the_uvs_cannot_hold_the_bake() {
    let other_tile = with_uvs(Mesh::floor(), |uv| uv + Vec2::X);
    for (mesh, cause) in [
        (Mesh::cube(), "overlap"),
        (Mesh::quad().join(other_tile), "overlap"),
        (
            Mesh {
                uvs: Vec::new(),
                ..Mesh::quad()
            },
            "no UVs",
        ),
        (with_uvs(Mesh::quad(), |uv| uv * 0.01), "collapsed"),
        (with_uvs(Mesh::quad(), |uv| uv * Vec2::X), "collapsed"),
        (with_uvs(Mesh::quad(), |uv| uv * 1.5), "tile"),
    ] {
        let project = project(
            "texture",
            &Gltf::of(&mesh, green()),
            &format!("uv = \"keep\"\n{HARD_SNOW}"),
        );
        project
            .run(&["build"])
            .assert_failed(1, &["model.glb", cause]);
    }
}

#[test]
fn a_small_top_that_shares_the_texels_of_a_wall_is_not_overlooked() {
    let small = Affine3A::from_translation(Vec3::Y / 2.0) * Affine3A::from_scale(Vec3::splat(0.08));
    for spread in [0.08, 0.0] {
        let top = with_uvs(Mesh::floor().moved(small), |uv| 0.5 + uv * spread);
        let baked = bake(&Gltf::of(&top.join(Mesh::quad()), green()), HARD_SNOW);
        assert_snow_faces_up("the wall", &baked.model, &baked.model);
    }
}

#[test]
fn a_recipe_that_is_the_same_everywhere_keeps_uvs_that_overlap() {
    let mut model = Gltf::new();
    let material = textured(model.texture(&waves()));
    model.add(&Mesh::cube(), material, json!({}));
    let baked = bake(
        &model,
        "uv = \"keep\"\nrecipe = [{ effect = \"tint\", color = \"#0ff\" }]",
    );
    assert_kept(&baked);
    let before = Model::open(&baked.project.path("model.glb"));
    let tinted = |point: &Point| before.base_color(point).with_x(0.0);
    assert_eq!(
        share_differing(&before, |point| baked
            .model
            .base_color(point)
            .distance(tinted(point))
            > 0.02),
        0.0
    );
}

#[test]
fn unwrap_replaces_even_good_uvs() {
    let model = Gltf::of(&with_uvs(Mesh::floor(), |uv| uv / 2.0), green());
    let baked = bake(&model, &format!("uv = \"unwrap\"\n{HARD_SNOW}"));
    assert!(baked.note.starts_with("unwrapped"), "{}", baked.note);
    assert!(
        first_uvs(&baked.model)
            .as_flattened()
            .iter()
            .any(|uv| uv.max_element() > 0.9)
    );
}

#[test]
fn second_adds_a_uv_set_for_the_mask_and_leaves_the_materials_alone() {
    let mut model = Gltf::new();
    let material = textured(model.texture(&waves()));
    model.add(&Mesh::cube(), material, json!({}));
    let bare = Mesh {
        uvs: Vec::new(),
        ..Mesh::sphere(8)
    };
    model.add(&bare, green(), json!({"translation": [3, 0, 0]}));
    let baked = bake(&model, &format!("uv = \"second\"\n{HARD_SNOW}"));
    assert_eq!(written(&baked), ["model.glb", "model_mask.png"]);
    let (before, after) = (Model::open(&baked.project.path("model.glb")), &baked.model);
    assert_same_colors(&before, after, 0.0);
    assert_eq!(after.images, before.images);

    let mask = baked.project.image("output/out/model_mask.png");
    let wrong = share_differing(after, |point| {
        let uv = after.at(point, |corner| corner.uvs[1].extend(0.0).extend(0.0));
        (filtered(&mask, &json!({}), uv.truncate().truncate()).x > 0.5)
            != (after.normal(point).y > 0.5)
    });
    assert!(wrong < 0.01, "{wrong}");
}

#[test]
fn rotated_copies_of_one_mesh_get_their_own_snow() {
    let mut model = Gltf::of(&Mesh::sphere(12), green());
    model.push(
        "nodes",
        json!({"name": "over", "mesh": 0, "translation": [3, 0, 0], "rotation": [1, 0, 0, 0]}),
    );
    model.push(
        "nodes",
        json!({"mesh": 0, "translation": [6, 0, 0], "scale": [1, -1, 1]}),
    );
    let baked = bake(&model, HARD_SNOW);
    assert!(baked.note.contains("copies"), "{}", baked.note);
    assert_eq!(baked.model.json["nodes"][1]["name"], "over");
    assert_snow_faces_up("the spheres", &baked.model, &baked.model);

    let tinted = bake(&model, "recipe = [{ effect = \"tint\", color = \"red\" }]").model;
    assert_eq!(tinted.json["meshes"].as_array().unwrap().len(), 1);
}

#[test]
fn gpu_instances_get_their_own_snow_in_one_mesh() {
    let mut model = Gltf::of(&Mesh::cube(), green());
    let attributes = json!({
        "TRANSLATION": model.accessor(&[[0.0; 3], [2.0, 0.0, 0.0], [4.0, 0.0, 0.0]]),
        "ROTATION": model.accessor(&[[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]]),
        "SCALE": model.accessor(&[[1.0; 3], [1.0; 3], [1.0, -1.0, 1.0]]),
    });
    model.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let baked = bake(&model, HARD_SNOW).model;
    assert_eq!(baked.json["nodes"], json!([{"mesh": 0}]));
    assert_eq!(baked.triangles.len(), 36);
    assert_snow_faces_up("the cubes", &baked, &baked);
    for triangle in &baked.triangles {
        let [a, b, c] = triangle.corners.map(|corner| corner.position);
        assert!((b - a).cross(c - a).dot(triangle.corners[0].normal) > 0.0);
    }
    assert_eq!(
        baked.triangles[35].corners[0].position.x.round() as u32 / 4,
        1
    );
}

#[test]
fn materials_share_pictures_unless_their_own_uvs_collide() {
    let pair = |second_half: f32, uvs: bool| {
        let mut model = Gltf::new();
        for (name, half) in [("roof/tiles", 0.0), ("Wall", second_half)] {
            let mut mesh = with_uvs(Mesh::floor(), |uv| Vec2::new(half + 0.45 * uv.x, uv.y));
            mesh.uvs.retain(|_| uvs);
            model.add(
                &mesh.moved(Affine3A::from_translation(Vec3::X * name.len() as f32)),
                json!({"name": name}),
                json!({}),
            );
        }
        bake(
            &model,
            &format!("maps = [\"basecolor\", \"glb\"]\n{HARD_SNOW}"),
        )
    };
    let one_set = ["model.glb", "model_basecolor.png"];
    assert_eq!(written(&pair(0.5, true)), one_set);
    assert_eq!(written(&pair(0.0, false)), one_set);
    let colliding = pair(0.0, true);
    assert_kept(&colliding);
    assert_eq!(
        written(&colliding),
        [
            "model.glb",
            "model_Wall_basecolor.png",
            "model_roof_tiles_basecolor.png"
        ]
    );
}

#[test]
fn by_default_the_maps_are_those_that_say_something() {
    let plain = bake(&Gltf::of(&Mesh::cube(), green()), HARD_SNOW);
    assert_eq!(
        written(&plain),
        [
            "model.glb",
            "model_basecolor.png",
            "model_mask.png",
            "model_normal.png",
            "model_orm.png"
        ]
    );
    let lamp = Gltf::of(&Mesh::cube(), json!({"emissiveFactor": [1, 0.5, 0]}));
    assert!(written(&bake(&lamp, HARD_SNOW)).contains(&"model_emissive.png".into()));
    let alone = bake(&lamp, &format!("maps = [\"glb\"]\n{HARD_SNOW}"));
    assert_eq!(written(&alone), ["model.glb"]);
    assert_eq!(alone.model.images.len(), 4);
}

#[test]
fn more_pieces_than_texels_is_an_error_that_says_to_raise_the_size() {
    let shard = |index| Mesh::quad().moved(Affine3A::from_translation(Vec3::Z * index as f32));
    let heap = (0..400).map(shard).fold(Mesh::default(), Mesh::join);
    let project = project(
        "texture",
        &Gltf::of(&heap, green()),
        &format!("size = 16\n{HARD_SNOW}"),
    );
    project
        .run(&["build"])
        .assert_failed(1, &["400 pieces", "raise `size`"]);
}
