//! Snow with its default thickness, on models and on tiles.

use std::collections::BTreeSet;

use glam::Affine3A;

use super::*;
use crate::models::reader::Model;
use crate::sprites::art::{crop, placed, solid};
use crate::support::gltf::Mesh;

fn baked(model: &Gltf, keys: &str, settings: &str) -> Project {
    let project = model_project(
        "texture",
        model,
        &format!("{keys}\nrecipe = [{{ effect = 'snow', {settings} }}]"),
    );
    project.build();
    project
}

fn floor(side: f32) -> Gltf {
    Gltf::of(
        &Mesh::floor().moved(Affine3A::from_scale(Vec3::splat(side))),
        matte([0.1, 0.1, 0.1, 1.0]),
    )
}

/// Each point's place, normal and whether it is white.
fn survey(project: &Project) -> Vec<(Vec3, Vec3, bool)> {
    let model = Model::open(&project.path("output/m/m.glb"));
    model
        .points(20_000)
        .iter()
        .map(|point| {
            (
                model
                    .at(point, |corner| corner.position.extend(0.0))
                    .truncate(),
                model.normal(point),
                model.base_color(point).x > 0.6,
            )
        })
        .collect()
}

#[test]
fn open_level_ground_is_wholly_covered_in_drifts_of_one_grain_whatever_its_size() {
    let [small, large] = [(2.0, 128), (4.0, 256)]
        .map(|(side, size)| baked(&floor(side), &format!("size = {size}"), "crumble = 1"));
    assert!(
        large
            .image("output/m/m_mask.png")
            .pixels()
            .all(|texel| texel[0] == 255)
    );
    let [small, large] = [(small, 32), (large, 96)].map(|(project, corner)| {
        crop(
            &project.image("output/m/m_normal.png"),
            [corner, corner, 64, 64],
        )
    });
    assert!(crate::sprites::art::worst_difference(&small, &large) <= 2);
    assert!(
        small.pixels().any(|texel| texel[0] > 140) && small.pixels().all(|texel| texel[2] > 230)
    );
}

#[test]
fn it_is_opaque_and_hangs_over_an_edge_in_a_rounded_ragged_lip() {
    let project = baked(
        &Gltf::of(
            &Mesh::cube().moved(Affine3A::from_scale(Vec3::splat(2.0))),
            matte([0.1, 0.1, 0.1, 1.0]),
        ),
        "uv = 'unwrap'",
        "",
    );
    let mask = project.image("output/m/m_mask.png");
    assert!(
        mask.pixels()
            .filter(|texel| (20..235).contains(&texel[0]))
            .count()
            * 50
            < mask.pixels().len()
    );
    let points = survey(&project);
    let side = Vec::from_iter(
        points
            .iter()
            .filter(|(place, ..)| place.z > 0.999 && place.x.abs() < 0.9),
    );
    let share = |heights: std::ops::Range<f32>| {
        let band = Vec::from_iter(side.iter().filter(|(place, ..)| heights.contains(&place.y)));
        band.iter().filter(|(.., is_white)| *is_white).count() as f32 / band.len() as f32
    };
    // 1.5 times the thickness of 0.08, and 2 / 3.6 of that on so small a model.
    assert!(
        share(0.98..1.0) > 0.95
            && share(-1.0..0.7) == 0.0
            && (0.1..0.9).contains(&share(0.91..0.955)),
        "{:?}",
        [0.98, 0.9, 0.85, 0.8].map(|low| share(low..low + 0.02))
    );
    let rim = points
        .iter()
        .filter(|(place, ..)| place.y > 0.999 && place.z > 0.989 && place.x.abs() < 0.8);
    let leans = Vec::from_iter(rim.map(|(_, normal, _)| normal.z));
    assert!(
        leans.len() > 5 && leans.iter().all(|&lean| lean > 0.3),
        "{leans:?}"
    );
}

#[test]
fn it_reaches_the_foot_of_a_wall_and_ends_under_an_eave() {
    let mut model = floor(4.0);
    let block = |scale: [f32; 3], place: [f32; 3]| {
        Mesh::cube()
            .moved(Affine3A::from_translation(place.into()) * Affine3A::from_scale(scale.into()))
    };
    model.add(
        &block([0.5, 1.0, 4.0], [1.75, 0.5, 0.0]),
        matte([0.1; 4]),
        json!({}),
    );
    model.add(
        &block([1.0, 0.1, 4.0], [-1.5, 1.0, 0.0]),
        matte([0.1; 4]),
        json!({}),
    );
    for (place, _, is_white) in survey(&baked(&model, "", ""))
        .into_iter()
        .filter(|(place, normal, _)| place.y.abs() < 1e-4 && place.z.abs() < 1.5 && normal.y > 0.0)
    {
        assert!(
            match place.x {
                -1.7..-1.25 => !is_white,
                -0.9..1.48 => is_white,
                _ => true,
            },
            "{place}"
        );
    }
}

#[test]
fn with_tile_the_two_ends_of_a_module_meet() {
    let seam = |settings: &str| {
        let normals = baked(&floor(4.0), "size = 256", settings).image("output/m/m_normal.png");
        let across =
            (0..256).flat_map(|along| [((0, along), (255, along)), ((along, 0), (along, 255))]);
        across
            .flat_map(|(one, other)| {
                [0, 1].map(|axis| normals[one][axis].abs_diff(normals[other][axis]))
            })
            .max()
            .unwrap()
    };
    assert!(seam("tile = 4") < 12 && seam("") > 60);
}

#[test]
fn materials_keeps_it_off_what_is_left_out() {
    let mut model = floor(1.0);
    model.add(
        &Mesh::floor(),
        json!({"name": "Lava", "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0, 0, 1]}}),
        json!({"translation": [2, 0, 0]}),
    );
    for globs in ["['*', '!La*']", "'!Lava'"] {
        assert!(
            survey(&baked(&model, "", &format!("materials = {globs}")))
                .iter()
                .all(|(place, _, is_white)| *is_white == (place.x < 1.0))
        );
    }
    model_project(
        "texture",
        &model,
        "recipe = [{ effect = 'snow', materials = '!magma' }]",
    )
    .run(&["build"])
    .assert_failed(1, &["`!magma`", "Lava"]);
}

#[test]
fn no_sheen_clearcoat_or_specular_colour_lies_on_it_and_elsewhere_they_keep_their_maps() {
    let mut model = Gltf::new();
    let half = model.texture(&solid(4, 4, [128, 128, 128, 255]));
    let extensions = json!({"KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenColorTexture": half}, "KHR_materials_clearcoat": {"clearcoatFactor": 1}, "KHR_materials_specular": {"specularColorFactor": [9, 0, 0]}});
    model.add(&Mesh::cube(), json!({"extensions": extensions}), json!({}));
    let written = Model::open(&baked(&model, "", "").path("output/m/m.glb"));
    for point in written.points(500) {
        let height = written.at(&point, |corner| corner.position.extend(0.0)).y;
        for (extension, name, bare) in [
            ("sheen", "sheenColor", 0.5),
            ("clearcoat", "clearcoat", 1.0),
            ("specular", "specularColor", 1.0),
        ] {
            let found = written
                .sample(
                    &written.material(&point)["extensions"][format!("KHR_materials_{extension}")]
                        [format!("{name}Texture")],
                    &point,
                )
                .unwrap()
                .x;
            assert!(
                match height {
                    0.499.. => found < 0.01,
                    ..0.2 => (found - bare).abs() < 0.01,
                    _ => true,
                },
                "{name} is {found} at {height}"
            );
        }
    }
}

#[test]
fn a_tileset_gets_one_cap_on_each_thing_and_its_ground_is_covered_from_above() {
    let mut sheet = placed(
        &RgbaImage::from_fn(28, 44, |x, y| {
            Rgba([150 + 30 * ((x / 3 + y / 5) % 2) as u8, 90, 40, 255])
        }),
        [18, 4],
        [48, 48],
    );
    let grass = RgbaImage::from_fn(16, 16, |x, y| {
        Rgba(if (x * 5 + y * 3) % 23 == 0 {
            [40, 110, 40, 255]
        } else {
            [90, 180, 70, 255]
        })
    });
    (0..3).for_each(|row| imageops::replace(&mut sheet, &grass, 0, 16 * row));
    let project = Project::new(
        "[texture.t]\ninput = { path = 'in.png', cell = 16, tileset = true }\nrecipe = [{ effect = 'snow' }]",
    );
    project.write_png("in.png", &sheet);
    project.build();
    let snowed = result(&project, "t/in");
    let ground = crop(&snowed, [0, 0, 16, 16]);
    assert!(
        ground.pixels().all(|pixel| pixel[2] > 200)
            && ground == crop(&snowed, [0, 32, 16, 16])
            && ground == bake(&grass, "{ effect = 'snow' }")
    );
    for x in 24..40 {
        let rows = Vec::from_iter((0..48).filter(|&y| snowed[(x, y)] != sheet[(x, y)]));
        assert!(
            rows.len() > 6 && rows == Vec::from_iter(4..4 + rows.len() as u32) && rows.len() < 26,
            "{rows:?}"
        );
    }
    assert!(
        BTreeSet::from_iter(
            snowed
                .pixels()
                .filter(|pixel| pixel[2] > 150)
                .map(|pixel| pixel.0)
        )
        .len()
            <= 3
    );
}

#[test]
fn a_lawn_above_a_ragged_cliff_is_ground_and_a_shadow_takes_no_cap() {
    for seed in 0..4 {
        let random = &mut Random(seed);
        let ends = Vec::from_iter((0..48).map(|_| 36 + random.below(10)));
        let sheet = RgbaImage::from_fn(80, 48, |x, y| {
            Rgba(match (x, y) {
                (64.., 4..12) => [0, 0, 0, 70],
                (48.., _) => [0; 4],
                (_, ..20) => [90, 180, 70, 255],
                _ if y < ends[x as usize] => [115, 75, 50, 255],
                _ => [0; 4],
            })
        });
        let project = Project::new(
            "[texture.t]\ninput = { path = 'in.png', cell = 16, tileset = true }\nrecipe = [{ effect = 'snow' }]",
        );
        project.write_png("in.png", &sheet);
        project.build();
        let snowed = result(&project, "t/in");
        assert!(
            crop(&snowed, [0, 0, 48, 20])
                .pixels()
                .all(|pixel| pixel[2] > 200),
            "seed {seed}"
        );
        assert!(
            crop(&snowed, [64, 4, 16, 8]) == crop(&sheet, [64, 4, 16, 8]),
            "seed {seed}"
        );
    }
}

#[test]
fn on_a_tileset_grass_paths_cliffs_and_water_can_still_be_told_apart() {
    for seed in 0..6 {
        let random = &mut Random(seed);
        let colors = [
            [95, 170, 60],
            [215, 175, 115],
            [115, 75, 50],
            [60, 140, 215],
        ]
        .map(|color: [u32; 3]| color.map(|byte| (byte + random.below(30) - 15) as u8));
        let sheet = RgbaImage::from_fn(64, 16, |x, _| {
            let [red, green, blue] = colors[x as usize / 16];
            Rgba([red, green, blue, 255])
        });
        let target = |name: &str, settings: &str| {
            format!(
                "[texture.{name}]\ninput = {{ path = 'in.png', cell = 16, tileset = true }}\nrecipe = [{{ effect = 'snow', {settings} }}]\n"
            )
        };
        let project = Project::new(&(target("level", "seed = 0") + &target("buried", "paths = 0")));
        project.write_png("in.png", &sheet);
        project.build();
        let [level, buried] = ["level/in", "buried/in"].map(|name| {
            let snowed = result(&project, name);
            [8, 24, 40, 56].map(|x| Vec3::from_slice(&snowed[(x, 8)].0.map(f32::from)))
        });
        assert!(
            buried
                .iter()
                .all(|&color| color == level[0] && color.min_element() > 235.0),
            "{buried:?}"
        );
        for (one, other) in (0..4).flat_map(|one| (0..one).map(move |other| (one, other))) {
            assert!(
                level[one].distance(level[other]) > 50.0,
                "seed {seed}: {level:?}"
            );
        }
        assert!(
            level[1].z > f32::from(colors[1][2]) + 40.0 && level[3].z > level[3].x + 70.0,
            "{level:?}"
        );
    }
}
