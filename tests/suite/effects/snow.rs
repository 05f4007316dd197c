use glam::{Affine3A, Vec3};

use super::*;
use crate::support::gltf::Mesh;

/// With no lip and no ragged border, which leaves the formula.
fn snowed(model: &Gltf, settings: &str) -> Project {
    model_project(
        "texture",
        model,
        &format!(
            "size = 128\nuv = 'keep'\nrecipe = [{{ effect = 'snow', crumble = 0, thickness = 0, {settings} }}]"
        ),
    )
}

fn mask(project: &Project) -> RgbaImage {
    project.build();
    project.image("output/m/m_mask.png")
}

fn facing(normal: Vec3, direction: Vec3, offset: f32, falloff: f32, power: f32) -> f32 {
    ((normal.dot(direction.normalize()) + offset) / falloff)
        .clamp(0.0, 1.0)
        .powf(power)
}

#[test]
fn the_mask_and_every_map_follow_the_formula_on_a_turned_sphere() {
    let turn = glam::Quat::from_rotation_z(0.7);
    let mut model = Gltf::new();
    let material = json!({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.1, 0.0, 1.0], "roughnessFactor": 0.2}, "emissiveFactor": [0, 0.8, 0]});
    model.add(
        &Mesh::sphere(64),
        material,
        json!({"rotation": turn.to_array()}),
    );
    let settings = "direction = [1, 2, 0.5], offset = 0.1, falloff = 0.8, power = 2, noise = 0, occlusion = 0, color = '#e0f0ff', roughness = 0.9";
    let project = snowed(&model, settings);
    let mask = mask(&project);
    let [color, orm, emissive] =
        ["basecolor", "orm", "emissive"].map(|map| project.image(&format!("output/m/m_{map}.png")));
    for (x, y, texel) in mask
        .enumerate_pixels()
        .filter(|(_, y, _)| (4..124).contains(y))
    {
        let (around, down) = (
            (x as f32 + 0.5) / 128.0 * std::f32::consts::TAU,
            (y as f32 + 0.5) / 128.0 * std::f32::consts::PI,
        );
        let normal = turn
            * Vec3::new(
                down.sin() * around.sin(),
                down.cos(),
                down.sin() * around.cos(),
            );
        let snow = facing(normal, Vec3::new(1.0, 2.0, 0.5), 0.1, 0.8, 2.0);
        let mix = |bare: f32, snowy: f32| bare + (snowy - bare) * snow;
        let linear = |value: f32| (value * 255.0).round() as u8;
        assert_near(*texel, [linear(snow), linear(snow), linear(snow), 255], 1);
        assert_near(
            color[(x, y)],
            [
                to_byte(mix(0.5, to_linear(0xe0))),
                to_byte(mix(0.1, to_linear(0xf0))),
                to_byte(snow),
                255,
            ],
            2,
        );
        assert_near(
            orm[(x, y)],
            [255, linear(mix(0.2, 0.9)), linear(1.0 - snow), 255],
            1,
        );
        assert!((to_linear(emissive[(x, y)][1]) - mix(0.8, 0.0)).abs() < 0.01);
    }
}

#[test]
fn a_noise_texture_is_tiled_and_shaped_like_facing() {
    let settings = "noise = 0.8, noise_texture = 'noise.png', noise_scale = 2, noise_falloff = 0.75, noise_power = 2";
    let project = snowed(&Gltf::of(&Mesh::floor(), matte([0.1; 4])), settings);
    project.write_png(
        "noise.png",
        &RgbaImage::from_fn(64, 64, |x, _| {
            Rgba([4 * x as u8, 4 * x as u8, 4 * x as u8, 255])
        }),
    );
    for (x, _, texel) in mask(&project).enumerate_pixels() {
        let pattern = ((x % 64 * 4) as f32 / 255.0 / 0.75).min(1.0).powi(2);
        assert!(
            (f32::from(texel[0]) - (0.2 + 0.8 * pattern) * 255.0).abs() < 2.0,
            "{texel:?} at {x}"
        );
    }
}

#[test]
fn noise_bares_the_same_patches_of_a_flat_roof_at_any_scale() {
    let [small, large] = [0.01, 300.0].map(|scale| {
        let roof = Mesh::floor().moved(Affine3A::from_scale(Vec3::splat(scale)));
        mask(&snowed(
            &Gltf::of(&roof, matte([0.1; 4])),
            "noise = 1, noise_scale = 7",
        ))
    });
    let share = |wanted: u8| {
        small.pixels().filter(|texel| texel[0] == wanted).count() as f32 / (128.0 * 128.0)
    };
    assert!(
        (0.03..0.3).contains(&share(0)) && share(255) > 0.55,
        "{} bare, {} covered",
        share(0),
        share(255)
    );
    assert!(
        small
            .pixels()
            .zip(large.pixels())
            .all(|(small, large)| small[0].abs_diff(large[0]) <= 1)
    );
}

#[test]
fn a_snow_texture_tiles_over_the_model() {
    let project = snowed(
        &Gltf::of(&Mesh::floor(), matte([0.1; 4])),
        "noise = 0, texture = 'snow.png', texture_scale = 4",
    );
    let tile = RgbaImage::from_fn(32, 32, |x, y| {
        Rgba([120 + 4 * x as u8, 120 + 4 * y as u8, 255, 255])
    });
    project.write_png("snow.png", &tile);
    project.build();
    for (x, y, texel) in project.image("output/m/m_basecolor.png").enumerate_pixels() {
        assert_near(*texel, tile[(x % 32, y % 32)].0, 1);
    }
}

/// The mask along a floor from under the middle of a roof that covers its left half.
fn under_half_a_roof(roof_material: impl FnOnce(&mut Gltf) -> Value, settings: &str) -> Vec<u8> {
    let mut floor = Mesh::floor();
    floor.uvs.iter_mut().for_each(|uv| uv[1] *= 0.5);
    let mut roof = Mesh::floor().moved(Affine3A::from_translation(Vec3::new(-0.5, 0.4, 0.0)));
    roof.uvs.iter_mut().for_each(|uv| uv[1] = 0.6 + 0.4 * uv[1]);
    let mut model = Gltf::of(&floor, matte([0.1; 4]));
    let material = roof_material(&mut model);
    model.add(&roof, material, json!({}));
    let mask = mask(&snowed(&model, &format!("noise = 0, {settings}")));
    assert_eq!(mask[(64, 100)][0], 255, "the roof is open to the sky");
    (0..128).map(|x| mask[(x, 32)][0]).collect()
}

#[test]
fn there_is_none_under_an_eave_and_it_fades_in_with_the_sky() {
    let row = under_half_a_roof(|_| matte([0.1; 4]), "occlusion = 1");
    assert!(
        row[..48].iter().all(|&snow| snow == 0) && row[72..].iter().all(|&snow| snow == 255),
        "{row:?}"
    );
    assert!(
        row.is_sorted() && row.iter().filter(|snow| (1..255).contains(*snow)).count() >= 8,
        "{row:?}"
    );
    assert_eq!(
        under_half_a_roof(|_| matte([0.1; 4]), "occlusion = 0.6")[10],
        102
    );
}

#[test]
fn snow_falls_through_a_cut_out() {
    let cut_out = |model: &mut Gltf| json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": model.texture(&RgbaImage::new(1, 1))}});
    assert_eq!(under_half_a_roof(cut_out, "occlusion = 1"), [255; 128]);
}

#[test]
fn a_slope_does_not_shelter_itself() {
    let sphere = Gltf::of(&Mesh::sphere(16), matte([0.1; 4]));
    let [sheltered, open] = [1, 0].map(|occlusion| {
        mask(&snowed(
            &sphere,
            &format!("noise = 0, occlusion = {occlusion}"),
        ))
    });
    assert!(sheltered == open);
}

/// Normals that lean up in the upper half and down in the lower.
fn ridge(side: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |_, y| {
        Rgba([128, if y < side / 2 { 218 } else { 37 }, 218, 255])
    })
}

#[test]
fn snow_follows_a_meshs_normal_map_and_softens_it() {
    let mut model = Gltf::new();
    let material = json!({"normalTexture": model.texture(&ridge(128))});
    model.add(&Mesh::quad(), material, json!({}));
    let project = snowed(&model, "noise = 0");
    let mask = mask(&project);
    assert_eq!([mask[(64, 30)][0], mask[(64, 100)][0]], [255, 0]);
    let normals = project.image("output/m/m_normal.png");
    assert_near(normals[(64, 100)], [128, 37, 218, 255], 1);
    assert!((130..160).contains(&normals[(64, 30)][1]));
}

#[test]
fn a_sliver_that_misses_every_texel_center_keeps_its_own_colour() {
    let strip = |top: f32, bottom: f32| Mesh {
        uvs: vec![[0.1, bottom], [0.9, bottom], [0.9, top], [0.1, top]],
        ..Mesh::quad()
    };
    let mut model = Gltf::of(&strip(0.0, 0.5), matte([0.0, 0.0, 1.0, 1.0]));
    model.add(
        &strip(99.6 / 128.0, 100.3 / 128.0),
        matte([1.0, 0.0, 0.0, 1.0]),
        json!({"translation": [2, 0, 0], "scale": [1, 0.005, 1]}),
    );
    let project = model_project(
        "texture",
        &model,
        "size = 128\nuv = 'keep'\nrecipe = [{ effect = 'snow' }]",
    );
    project.build();
    let color = project.image("output/m/m_basecolor.png");
    assert_eq!([color[(64, 99)], color[(64, 100)]], [RED; 2]);
}

#[test]
fn snow_piles_up_through_a_camera() {
    let recipe = "recipe = [{ effect = 'snow', color = 'white', crumble = 0, thickness = 0, falloff = 0, offset = { from = -1.1, to = -0.1 } }]";
    let settings = format!(
        "frames = 3\npadding = 0\ncamera = {{ size = 96, pixels_per_unit = 44, pitch = 0 }}\n{recipe}"
    );
    let project = model_project(
        "flipbook",
        &Gltf::of(&Mesh::sphere(48), unlit([0.0, 0.0, 0.0, 1.0])),
        &settings,
    );
    project.build();
    for (frame, snow_line) in frames(&project, "m/m").iter().zip([1.1, 0.6, 0.1]) {
        for (pixel, normal) in sphere_normals(frame, 44.0) {
            assert!(
                (normal.y - snow_line).abs() < 0.03
                    || pixel[0] == if normal.y > snow_line { 255 } else { 0 },
                "{pixel:?} at {normal}"
            );
        }
    }
}

#[test]
fn a_sprite_is_capped_on_upward_edges_that_are_open_to_the_sky() {
    // A floor, with a shelf above its left half.
    let sprite = RgbaImage::from_fn(80, 60, |x, y| {
        if y >= 40 || x < 40 && (10..25).contains(&y) {
            BLUE
        } else {
            CLEAR
        }
    });
    let capped = bake(
        &sprite,
        "{ effect = 'snow', color = 'white', crumble = 0, depth = 4 }",
    );
    assert!(
        capped
            .pixels()
            .zip(sprite.pixels())
            .all(|(after, before)| after[3] == before[3])
    );
    let snowy_rows = |x| {
        (0..60)
            .filter(|&y| capped[(x, y)] != sprite[(x, y)])
            .collect::<Vec<_>>()
    };
    assert_eq!(snowy_rows(12), [10, 11, 12, 13]);
    assert_eq!(snowy_rows(66), [40, 41, 42, 43]);
    assert_eq!(capped[(66, 40)].0, [255; 4]);
}

#[test]
fn a_picture_follows_its_normal_map_and_a_tiling_one_still_tiles() {
    let project = Project::new(
        "[texture.plain]\ninput = { path = 'in.png', normal = 'ridge.png' }\nrecipe = [{ effect = 'snow', color = 'white', noise = 0, falloff = 0.8 }]
         [texture.noisy]\ninput = { path = 'in.png', normal = 'ridge.png' }\nrecipe = [{ effect = 'snow', direction = [0, 0, 1], noise = 1, noise_scale = 3.3, noise_falloff = 1 }]",
    );
    project.write_png(
        "in.png",
        &RgbaImage::from_pixel(96, 96, Rgba([0, 0, 0, 255])),
    );
    project.write_png("ridge.png", &ridge(96));
    project.build();
    let snow = to_byte(facing(
        Vec3::new(0.0, 1.0, 1.0).normalize(),
        Vec3::Y,
        -0.3,
        0.8,
        1.0,
    ));
    assert_near(
        result(&project, "plain/in")[(9, 9)],
        [snow, snow, snow, 255],
        1,
    );
    assert_near(result(&project, "plain/in")[(9, 90)], [0, 0, 0, 255], 0);

    let noisy = result(&project, "noisy/in");
    let light = |x: u32, y: u32| to_linear(noisy[(x % 96, y % 96)][0]);
    let step = |line: u32| {
        (0..96)
            .map(|along| {
                (light(line, along) - light(line + 1, along)).abs()
                    + (light(along, line) - light(along, line + 1)).abs()
            })
            .sum::<f32>()
    };
    let sharpest_inside = (0..95).map(step).fold(0.0, f32::max);
    assert!(sharpest_inside > 1.0 && step(95) < 1.1 * sharpest_inside);
}

#[test]
fn a_tiling_texture_without_a_normal_map_gets_snow_on_its_relief_and_no_cap() {
    let waves = |shift: u32| {
        RgbaImage::from_fn(32, 32, |_, y| {
            let grey = (70.0
                + 40.0 * (((y + shift) % 16) as f32 / 16.0 * std::f32::consts::TAU).sin())
                as u8;
            Rgba([grey, grey, grey, 255])
        })
    };
    let [plain, rolled] =
        [0, 5].map(|shift| bake(&waves(shift), "{ effect = 'snow', view = 'side' }"));
    assert!(
        plain[(0, 0)][0] > 230 && plain[(0, 8)] == waves(0)[(0, 8)],
        "snow lies where it brightens downwards"
    );
    assert!(
        rolled
            .enumerate_pixels()
            .all(|(x, y, pixel)| *pixel == plain[(x, (y + 5) % 32)])
    );
}
