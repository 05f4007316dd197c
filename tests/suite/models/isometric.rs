//! Kits: pivots at the origin, tiles that leave no seam, and the clips that loop.

use glam::Affine3A;

use super::*;
use crate::support::gltf::Mesh;

/// A box between two corners.
fn block(low: Vec3, high: Vec3) -> Mesh {
    let reach = Mesh::cube().positions[0][0].abs();
    let scale = (high - low) / (2.0 * reach);
    Mesh::cube().moved(Affine3A::from_translation(low.midpoint(high)) * Affine3A::from_scale(scale))
}

fn matte(mesh: &Mesh) -> Gltf {
    let paint = json!({"baseColorFactor": [0.2, 0.6, 0.1, 1], "metallicFactor": 0});
    Gltf::of(mesh, json!({"pbrMetallicRoughness": paint}))
}

/// Draws a sprite with its pivot so many pixels from the middle of `map`.
fn put(map: &mut RgbaImage, sheet: &Sheet, name: &str, at: Vec2) {
    let corner = Vec2::splat(map.width() as f32 / 2.0) + at - sheet.pivot(name);
    assert!(
        corner.distance(corner.round()) < 0.01,
        "{name} is at {corner}"
    );
    let corner = corner.round().as_i64vec2();
    image::imageops::overlay(map, &sheet.frame(name), corner.x, corner.y);
}

#[test]
fn a_map_of_tiles_has_no_seams_and_looks_as_the_whole_scene_does() {
    for seed in 0..6 {
        let random = &mut Random(seed);
        let (width, side) = (
            4 * (4 + random.below(8)),
            [0.5_f32, 1.0, 2.0][seed as usize % 3],
        );
        let width = width * if side < 1.0 { 2 } else { 1 };
        // The origin is in the middle of the tile's top, or at a corner of its foot.
        let size = Vec3::new(side, between(random, 0.05, 0.6), side);
        let low = if random.below(2) == 0 {
            size * Vec3::new(-0.5, -1.0, -0.5)
        } else {
            Vec3::ZERO
        };
        let project = Project::new(&format!(
            "[atlas.out]\ninput = \"*.glb\"\ncamera = {{ isometric = {width}, antialias = {} }}",
            seed != 5
        ));
        project.write("tile.glb", matte(&block(low, low + size)).glb());
        project.write(
            "whole.glb",
            matte(&block(low, low + size * Vec3::new(3.0, 1.0, 3.0))).glb(),
        );
        project.build();

        let sheet = Sheet::read(&project, "out");
        let (mut tiled, mut whole) = (RgbaImage::new(700, 700), RgbaImage::new(700, 700));
        put(&mut whole, &sheet, "whole/0", Vec2::ZERO);
        for (x, z) in (0..9).map(|cell| ((cell / 3) as f32, (cell % 3) as f32)) {
            let at = Vec2::new((x - z) / 2.0, (x + z) / 4.0) * side * width as f32;
            put(&mut tiled, &sheet, "tile/0", at);
        }
        let [left, right] = silhouette(&tiled).map(|corner| corner.x);
        assert!(
            (right - left - 3.0 * side * width as f32).abs() <= 2.0,
            "seed {seed}: {left} to {right}"
        );
        // Where the scene is all one colour, nothing may show between the tiles.
        let mut compared = 0;
        for (x, y, pixel) in whole
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] == 255)
        {
            let is_near = |other: &Rgba<u8>| (0..4).all(|at| other[at].abs_diff(pixel[at]) <= 3);
            if (0..9).all(|at| is_near(&whole[(x + at % 3 - 1, y + at / 3 - 1)])) {
                assert!(
                    is_near(&tiled[(x, y)]),
                    "seed {seed}: {:?} for {pixel:?} at {x}, {y}",
                    tiled[(x, y)]
                );
                compared += 1;
            }
        }
        assert!(compared > 100);
    }
}

#[test]
fn what_adjoins_no_tile_keeps_its_smooth_outline() {
    let prop = matte(&block(Vec3::splat(-0.3), Vec3::splat(0.3)));
    let frame = Sheet::of(&prop, "camera.isometric = 64").frame("model/0");
    assert!(
        frame
            .pixels()
            .filter(|pixel| (1..255).contains(&pixel[3]))
            .count()
            > 60
    );
}

#[test]
fn a_piece_that_lies_off_its_origin_turns_about_that_origin() {
    let fence = matte(&block(Vec3::new(1.9, 1.0, -0.1), Vec3::new(2.1, 1.2, 0.1)));
    let offsets = |top: &str, settings: &str| {
        let project = project("atlas", &fence, "");
        project.write("pipeline.toml", format!("{top}\n[atlas.out]\ninput = \"model.glb\"\ncamera = {{ pitch = 0, directions = 2, size = 100, {settings} }}"));
        project.build();
        let sheet = Sheet::read(&project, "out");
        ["model/0", "model/1"].map(|name| {
            let [low, high] = silhouette(&sheet.frame(name));
            (low.midpoint(high) - sheet.pivot(name)).round()
        })
    };
    let about_origin = [Vec2::new(40.0, -22.0), Vec2::new(-40.0, -22.0)];
    assert_eq!(offsets("", "pixels_per_unit = 20"), about_origin);
    assert_eq!(offsets("pivot = \"origin\"", "height = 4"), about_origin);
    assert_eq!(offsets("", "height = 4"), [Vec2::new(0.0, -2.0); 2]);
    assert_eq!(
        offsets("pivot = \"ground\"", "pixels_per_unit = 20"),
        [Vec2::new(0.0, -2.0); 2]
    );
}

#[test]
fn a_long_weapon_leaves_a_figures_pivot_at_its_feet() {
    let body = block(Vec3::new(-0.2, 0.0, -0.2), Vec3::new(0.2, 2.0, 0.2));
    let mut model = matte(&body);
    let bone = model.push("nodes", json!({}));
    model.json["nodes"][0]["skin"] = model.push("skins", json!({"joints": [bone]})).into();
    let count = body.positions.len();
    model.skin_mesh(0, &vec![[0; 4]; count], &vec![[1.0, 0.0, 0.0, 0.0]; count]);
    model.add(
        &block(Vec3::new(0.2, 1.0, 0.0), Vec3::new(3.0, 1.1, 0.1)),
        json!({}),
        json!({}),
    );
    let sheet = Sheet::of(
        &model,
        "camera = { height = 20, pitch = 0, antialias = false }",
    );
    let [low, high] = silhouette(&sheet.frame("model/0"));
    assert!(
        sheet
            .pivot("model/0")
            .abs_diff_eq(Vec2::new(low.x + 2.0, high.y), 0.01)
    );
}

#[test]
fn loop_picks_the_clips_that_repeat() {
    let mut model = matte(&Mesh::cube());
    for (name, end) in [("Attack", 0.0), ("Idle", 0.0), ("Rise", 3.0)] {
        let keys = [(0.0, 0.0), (0.5, 1.0), (1.0, end)].map(|(time, y)| (time, [0.0, y, 0.0]));
        model.clip(name, 0, "translation", &keys);
    }
    for (kind, stem) in [("atlas", "out"), ("flipbook", "model")] {
        for (setting, expected) in [
            ("", [true, true, false]),
            ("loop = \"Idle\"", [false, true, false]),
            ("loop = [\"!Att*\"]", [false, true, true]),
        ] {
            let project = project(
                kind,
                &model,
                &format!("poses = 2\ncamera.size = 8\n{setting}"),
            );
            project.build();
            let json = project.json(&format!("output/out/{stem}.json"));
            let loops = ["Attack", "Idle", "Rise"]
                .map(|clip| json["loops"][format!("model/{clip}/0")].clone());
            assert_eq!(loops, expected, "{kind}: {setting}");
        }
    }
    let project = project("atlas", &model, "poses = 2\nloop = \"Idel\"");
    project
        .run(&["build"])
        .assert_failed(1, &["no clip matches `Idel` in `loop`"]);
}
