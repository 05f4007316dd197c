//! Details of a model that a bake or a camera could lose.

use glam::Affine3A;

use super::*;
use crate::support::gltf::Mesh;

#[test]
fn a_cut_out_keeps_its_coverage_however_small_it_is_drawn() {
    let mut model = Gltf::new();
    let fence = RgbaImage::from_fn(512, 512, |x, y| {
        Rgba([255, 0, 0, if (x + y / 3) % 10 < 3 { 255 } else { 0 }])
    });
    let mut material = textured(model.texture(&fence));
    material["alphaMode"] = "MASK".into();
    model.add(&Mesh::quad(), material, json!({}));
    for camera in ["size = 32", "size = 64, antialias = false"] {
        let frame =
            Sheet::of(&model, &format!("camera = {{ pitch = 0, {camera} }}")).frame("model/0");
        let cover = frame
            .pixels()
            .map(|pixel| f32::from(pixel[3]) / 255.0)
            .sum::<f32>()
            / (frame.width() as f32 - 2.5).powi(2);
        assert!((cover - 0.3).abs() < 0.04, "{cover} with {camera}");
    }
}

#[test]
fn a_palettes_neighbouring_colour_never_shows() {
    let mut model = Gltf::new();
    let palette = RgbaImage::from_fn(256, 256, |x, _| {
        Rgba(if (8..24).contains(&x) {
            [40, 160, 40, 255]
        } else {
            [255, 0, 255, 255]
        })
    });
    let mut material = unlit(Vec3::ONE);
    material["pbrMetallicRoughness"]["baseColorTexture"] = model.texture(&palette);
    let mut cube = Mesh::cube();
    cube.uvs
        .iter_mut()
        .for_each(|uv| *uv = [(10.0 + 12.0 * uv[0]) / 256.0, 0.1 + 0.8 * uv[1]]);
    model.add(&cube, material, json!({}));
    for antialias in [true, false] {
        let frame = Sheet::of(
            &model,
            &format!("camera = {{ size = 32, yaw = 45, antialias = {antialias} }}"),
        )
        .frame("model/0");
        assert!(
            frame
                .pixels()
                .all(|pixel| pixel[3] < 128 || pixel[0].abs_diff(40) <= 2),
            "antialias = {antialias}"
        );
    }
}

#[test]
fn transmission_follows_its_texture_and_metal_lets_nothing_through() {
    let alphas = |metal: f32| {
        let mut model = Gltf::new();
        let halves = model.texture(&RgbaImage::from_fn(16, 1, |x, _| {
            Rgba([if x < 8 { 0 } else { 255 }, 0, 0, 255])
        }));
        let glass = json!({"transmissionFactor": 1, "transmissionTexture": halves});
        model.add(&Mesh::quad(), json!({"pbrMetallicRoughness": {"metallicFactor": metal}, "extensions": {"KHR_materials_transmission": glass}}), json!({}));
        let frame = Sheet::of(&model, "camera = { size = 32, pitch = 0 }").frame("model/0");
        [8, 24].map(|x| frame[(x, 16)][3])
    };
    assert!(matches!(alphas(0.0), [255, ..128]));
    assert_eq!(alphas(1.0), [255; 2]);
}

#[test]
fn a_cycle_without_its_closing_key_plays_every_pose_evenly() {
    let mut model = Gltf::new();
    let arm = model.add(
        &Mesh::quad().moved(Affine3A::from_translation(Vec3::X * 2.0)),
        unlit(Vec3::X),
        json!({}),
    );
    let keys = Vec::from_iter((0..8).map(|key| {
        (
            key as f32 / 8.0,
            glam::Quat::from_rotation_z(key as f32 * std::f32::consts::TAU / 8.0).to_array(),
        )
    }));
    model.clip("spin", arm, "rotation", &keys);
    let sheet = Sheet::of(
        &model,
        "clips = '*'\nfps = 8\ncamera = { size = 64, pitch = 0 }",
    );
    let centres = Vec::from_iter(
        sheet
            .played("model/spin/0")
            .iter()
            .map(silhouette)
            .map(|[low, high]| low.midpoint(high)),
    );
    let steps =
        Vec::from_iter((0..8).map(|index| centres[index].distance(centres[(index + 1) % 8])));
    assert!(
        centres.len() == 8 && steps.iter().all(|step| (step - steps[0]).abs() < 1.5),
        "{steps:?}"
    );
}

#[test]
fn the_alpha_mode_follows_the_alpha_that_was_baked() {
    for (mesh, steps, mode) in [
        (
            Mesh::quad(),
            "{ effect = 'tint', color = '#ffffff66' }, { effect = 'dissolve' }",
            json!("BLEND"),
        ),
        (
            Mesh::sphere(200),
            "{ effect = 'tint', color = '#ffffff66' }, { effect = 'snow', offset = -2 }",
            json!("BLEND"),
        ),
        (Mesh::quad(), "{ effect = 'dissolve' }", json!("MASK")),
        (
            Mesh::quad(),
            "{ effect = 'dissolve', amount = 0 }",
            Value::Null,
        ),
    ] {
        let baked = bake(
            &Gltf::of(&mesh, colored([1.0; 3])),
            &format!("recipe = [{steps}]"),
        );
        assert_eq!(
            baked.model.json["materials"][0]["alphaMode"], mode,
            "{steps}"
        );
    }
}

#[test]
fn further_colour_sets_keep_their_numbers_and_variants_their_colours() {
    for has_variant in [false, true] {
        let mut model = Gltf::of(&Mesh::quad(), colored([1.0; 3]));
        let sets = [[0.5, 0.0, 0.0], [0.0, 0.25, 0.0]].map(|color| model.accessor(&[color; 4]));
        let other = model.push("materials", colored([0.0, 0.0, 1.0]));
        let primitive = &mut model.json["meshes"][0]["primitives"][0];
        (
            primitive["attributes"]["COLOR_0"],
            primitive["attributes"]["COLOR_1"],
        ) = (sets[0].into(), sets[1].into());
        if has_variant {
            primitive["extensions"] = json!({"KHR_materials_variants": {"mappings": [{"material": other, "variants": [0]}]}});
            model.json["extensions"] =
                json!({"KHR_materials_variants": {"variants": [{"name": "blue"}]}});
        }
        let Baked {
            project,
            model: written,
            ..
        } = bake(&model, NO_SNOW);
        let primitives = &written.json["meshes"][0]["primitives"];
        let first = |index: usize, set: &str| {
            written
                .accessor(&primitives[index]["attributes"][set])
                .unwrap()[0][..3]
                .to_vec()
        };
        assert_eq!(
            [first(0, "COLOR_0"), first(0, "COLOR_1")],
            [[1.0; 3], [0.0, 0.25, 0.0]]
        );
        if has_variant {
            let shown = |index: usize| {
                primitives[index]["extensions"]["KHR_materials_variants"]["mappings"][0]["material"]
                    == other
            };
            assert!(!shown(0) && shown(1) && first(1, "COLOR_0") == [0.5, 0.0, 0.0]);
        }
        assert_same_colors(&Model::open(&project.path("model.glb")), &written, 0.0);
    }
}

#[test]
fn an_unwrapped_plank_has_square_texels() {
    let plank = Mesh {
        uvs: Vec::new(),
        ..Mesh::cube().moved(Affine3A::from_scale(Vec3::new(20.0, 0.3, 0.3)))
    };
    for triangle in bake(&Gltf::of(&plank, json!({})), NO_SNOW).model.triangles {
        let [a, b, c] = triangle.corners;
        let [one, other] =
            [b, c].map(|to| to.uvs[0].distance(a.uvs[0]) / to.position.distance(a.position));
        assert!((one / other - 1.0).abs() < 0.3, "{one} and {other}");
    }
}
