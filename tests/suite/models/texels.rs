//! What a bake keeps of a model's own pictures.

use glam::Affine3A;

use super::*;
use crate::support::gltf::Mesh;

const NEAREST: u32 = 9728;

fn noise(random: &mut Random, side: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |_, _| {
        let [red, green, blue, ..] = random.bits().to_le_bytes();
        Rgba([red, green, blue, 255])
    })
}

#[test]
fn colour_under_clear_texels_never_shows() {
    for (seed, mode) in (0..).zip(["MASK", "BLEND", "MASK", "BLEND"]) {
        let random = &mut Random(seed);
        let (art, radius) = (waves(), between(random, 12.0, 30.0));
        let outputs = [(); 2].map(|()| {
            let mut leaf = noise(random, 64);
            for (x, y, texel) in leaf.enumerate_pixels_mut() {
                let faint = if mode == "MASK" { x as u8 } else { 0 };
                texel[3] = faint;
                if Vec2::new(x as f32, y as f32).distance(Vec2::splat(32.0)) < radius {
                    *texel = art[(x, y)];
                }
            }
            let mut model = Gltf::new();
            let texture = model.texture(&leaf);
            let mut material = textured(texture.clone());
            (material["alphaMode"], material["emissiveTexture"]) = (mode.into(), texture);
            material["emissiveFactor"] = json!([0.2, 0.2, 0.2]);
            model.add(&Mesh::cube(), material, json!({}));
            let size = [24, 160][seed as usize / 2];
            let settings = format!(
                "size = {size}\n{HARD_SNOW}\n[atlas.seen]\ninput = 'model.glb'\ncamera = {{ size = {size}, yaw = 20 }}"
            );
            let project = project("texture", &model, &settings);
            project.build();
            ["out/model_basecolor", "out/model_emissive", "seen/seen"]
                .map(|name| project.image(&format!("output/{name}.png")))
        });
        assert!(outputs[0] == outputs[1], "seed {seed}");
    }
}

#[test]
fn nearest_texels_stay_squares_through_any_layout_and_others_stay_smooth() {
    let layouts = [
        "maps = ['glb', 'mask']",
        "size = 512",
        "shared = true\nsize = 512",
        "uv = 'unwrap'",
    ];
    for (seed, layout) in (0..).zip(layouts) {
        let mut model = Gltf::new();
        let blocky = textured(model.texture(&noise(&mut Random(seed), 8)));
        let sampler = model.push("samplers", json!({"magFilter": NEAREST}));
        model.json["textures"][0]["sampler"] = sampler.into();
        model.add(&Mesh::cube(), blocky, json!({}));
        let smooth = textured(model.texture(&waves()));
        model.add(&Mesh::quad(), smooth, json!({"translation": [2, 0, 0]}));
        let project = project("texture", &model, &format!("{NO_SNOW}\n{layout}"));
        project.build();
        let [before, after] = ["model.glb", WRITTEN].map(|path| Model::open(&project.path(path)));
        assert_same_colors(&before, &after, 0.1);
        let art = Vec::from_iter(before.images[0].pixels().map(|it| it.0.map(f32::from)));
        for point in after.points(2_000) {
            let info = &after.material(&point)["pbrMetallicRoughness"]["baseColorTexture"];
            let texture = &after.json["textures"][info["index"].as_u64().unwrap() as usize];
            let sampler = &after.json["samplers"][texture["sampler"].as_u64().unwrap() as usize];
            let is_blocky = before.triangles[point.triangle].material == Some(0);
            assert_eq!(sampler["magFilter"] == NEAREST, is_blocky, "{layout}");
            let color = after.base_color(&point) * 255.0;
            let is_art = art.iter().any(|&it| color.abs_diff_eq(it.into(), 1.5));
            assert!(is_art || !is_blocky, "{layout}: {color}");
        }
    }
}

/// A ball of tiling UVs. `tint` gives the colour of each vertex.
fn add_ball(model: &mut Gltf, material: Value, tint: Option<&dyn Fn(Vec3) -> Vec3>) {
    let mut ball = Mesh::sphere(6);
    (ball.uvs.iter_mut()).for_each(|uv| *uv = uv.map(|at| 2.0 * at - 0.3));
    if material["pbrMetallicRoughness"]["baseColorTexture"].is_null() {
        ball.uvs.clear();
    }
    let colors = tint.map(|tint| Vec::from_iter(ball.positions.iter().map(|&at| tint(at.into()))));
    let place = model.json["nodes"].as_array().map_or(0, Vec::len) as f32;
    let ball = ball.moved(Affine3A::from_translation(Vec3::X * 3.0 * place));
    let mesh = model.add(&ball, material, json!({}));
    if let Some(colors) = colors {
        let colors = model.accessor(&Vec::from_iter(colors.iter().map(Vec3::to_array)));
        model.json["meshes"][mesh]["primitives"][0]["attributes"]["COLOR_0"] = colors.into();
    }
}

const EVEN_RECIPES: [&str; 4] = [
    "recipe = [{ effect = 'adjust', hue = 120 }]",
    "recipe = [{ effect = 'tint', color = '#c96' }]",
    "recipe = [{ effect = 'adjust', saturation = 0.3, brightness = 0.8 }]",
    "recipe = [{ effect = 'fill', color = '#36c', amount = 0.5 }]",
];

#[test]
fn an_even_recipe_keeps_uvs_and_pictures_and_looks_as_it_does_unwrapped() {
    for (seed, recipe) in (0..).zip(EVEN_RECIPES) {
        let random = &mut Random(seed);
        let (slope, hue) = (vector(random).normalize(), vector(random) * 0.2 + 0.5);
        let shade = |at: Vec3| Vec3::splat(0.7 + 0.3 * at.dot(slope));
        let paint = |at: Vec3| hue + 0.25 * at * slope;
        let grey = RgbaImage::from_fn(64, 64, |x, y| {
            let level = waves()[(x, y)][0] + 50;
            Rgba([level, level, level, 255])
        });
        let mut model = Gltf::new();
        let [waves, grey] = [waves(), grey].map(|picture| model.texture(&picture));
        let mut shaded = textured(waves);
        shaded["occlusionTexture"] = grey.clone();
        shaded["occlusionTexture"]["extensions"] =
            json!({"KHR_texture_transform": {"scale": [0.5, 0.25]}});
        add_ball(&mut model, shaded, Some(&shade));
        add_ball(&mut model, textured(grey), Some(&paint));
        add_ball(&mut model, colored([0.9, 0.4, 0.2]), Some(&paint));
        add_ball(&mut model, colored(hue.into()), None);

        let project = project("texture", &model, recipe);
        project.build();
        let [before, after] = ["model.glb", WRITTEN].map(|path| Model::open(&project.path(path)));
        let uvs = |model: &Model| {
            let corners = model.triangles.iter().flat_map(|triangle| triangle.corners);
            Vec::from_iter(corners.map(|corner| corner.uvs[0]))
        };
        assert!(uvs(&before) == uvs(&after), "{recipe}");
        assert!(after.images.iter().all(|it| it.dimensions() == (64, 64)));
        let unwrapped = bake(&model, &format!("{recipe}\nuv = 'unwrap'")).model;
        let differs = |point: &Point| {
            let occlusion = |model: &Model| {
                let found = model.sample(&model.material(point)["occlusionTexture"], point);
                found.map_or(1.0, |texel| texel.x)
            };
            !(unwrapped.base_color(point)).abs_diff_eq(after.base_color(point), 0.05)
                || (occlusion(&before) - occlusion(&after)).abs() > 0.01
        };
        let share = share_differing(&after, differs);
        assert!(share < 0.03, "{recipe}: {share}");
    }
}

#[test]
fn an_even_recipe_changes_only_factors_where_there_is_no_texture() {
    let (mut model, random) = (Gltf::new(), &mut Random(0));
    for _ in 0..20 {
        add_ball(
            &mut model,
            colored((vector(random) * 0.4 + 0.5).into()),
            None,
        );
    }
    let baked = bake(&model, EVEN_RECIPES[0]);
    assert_eq!(baked.project.names("out"), ["model.glb"]);
    assert!(baked.model.images.is_empty());
    let before = Model::open(&baked.project.path("model.glb"));
    let differs = |point: &Point| {
        let [red, green, blue, _] = before.base_color(point).to_array();
        !(baked.model.base_color(point)).abs_diff_eq([blue, red, green, 1.0].into(), 0.01)
    };
    assert_eq!(share_differing(&before, differs), 0.0);
}

#[test]
fn the_mask_in_a_second_uv_set_is_white_where_a_dissolve_cuts_holes() {
    for seed in 0..3 {
        let amount = between(&mut Random(seed), 0.2, 0.8);
        let recipe =
            format!("recipe = [{{ effect = 'dissolve', amount = {amount}, seed = {seed} }}]");
        let model = Gltf::of(&Mesh::sphere(8), json!({}));
        let cut = bake(&model, &format!("{recipe}\nuv = 'unwrap'")).model;
        let masked = bake(&model, &format!("{recipe}\nuv = 'second'"));
        let mask = masked.project.image("output/out/model_mask.png");
        let is_masked = |point: &Point| {
            let uv = masked
                .model
                .at(point, |it| it.uvs[1].extend(0.0).extend(0.0));
            reader::filtered(&mask, &Value::Null, Vec2::new(uv.x, uv.y)).x > 0.5
        };
        let differs = |point: &Point| is_masked(point) != (cut.base_color(point).w < 0.5);
        assert!(share_differing(&cut, differs) < 0.01);
        assert!((share_differing(&cut, is_masked) - amount).abs() < 0.05);
    }
}

#[test]
fn a_second_uv_set_with_a_recipe_that_has_no_mask_gets_a_warning() {
    let settings = format!("{}\nuv = 'second'", EVEN_RECIPES[0]);
    let run = project("texture", &Gltf::of(&Mesh::cube(), json!({})), &settings).run(&["build"]);
    run.assert_failed(0, &["mask", "black"]);
}

#[test]
fn a_palette_is_no_pixel_art_whatever_its_filter() {
    for seed in 0..3 {
        let swatches = noise(&mut Random(seed), 16);
        let palette = RgbaImage::from_fn(64, 64, |x, y| swatches[(x / 4, y / 4)]);
        let outputs = [NEAREST, 9729].map(|filter| {
            let (mut model, mut cube) = (Gltf::new(), Mesh::cube());
            cube.uvs
                .iter_mut()
                .for_each(|uv| *uv = uv.map(|along| 0.27 + 0.02 * along));
            let material = textured(model.texture(&palette));
            let sampler = model.push("samplers", json!({"magFilter": filter}));
            model.json["textures"][0]["sampler"] = sampler.into();
            model.add(&cube, material, json!({}));
            let project = project("texture", &model, "recipe = [{ effect = 'snow' }]");
            project.build();
            let written = Model::open(&project.path(WRITTEN));
            (
                project.image("output/out/model_normal.png"),
                written.json["samplers"].clone(),
            )
        });
        assert!(outputs[0] == outputs[1], "seed {seed}");
    }
}
