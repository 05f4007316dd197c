//! Snow as a second layer over leaves and tiling textures.

use glam::{Affine3A, Quat};

use super::snowfall::{SNOW, block, position, snowed};
use super::*;
use crate::support::gltf::Mesh;

fn leaf() -> RgbaImage {
    RgbaImage::from_fn(128, 128, |x, y| {
        let is_leaf = Vec2::new(x as f32, y as f32).distance(Vec2::new(50.0, 64.0)) < 45.0;
        Rgba([20, 100 + (x * y % 64) as u8, 20, 255 * u8::from(is_leaf)])
    })
}

/// A turned, stretched and mirrored node with a tiling block, and a crown of cards beside it.
fn garden(random: &mut Random) -> Gltf {
    let mut model = Gltf::new();
    let mut wall = block([2.0, 1.0, 2.0], [0.0; 3]);
    wall.uvs
        .iter_mut()
        .for_each(|uv| *uv = uv.map(|at| 6.0 * at));
    let bricks = textured(model.texture(&waves()));
    let turn = Quat::from_rotation_y(between(random, 0.0, 3.0));
    model.add(
        &wall,
        bricks,
        json!({"rotation": turn.to_array(), "scale": [-1, 2, 1.2]}),
    );
    let card = |index: u32| {
        let place = Vec3::new(
            4.0 + 1.5 * (index % 2) as f32,
            3.0 - (index / 2) as f32,
            0.0,
        );
        let (size, tilt) = (
            if index < 2 { 1.2 } else { 0.3 },
            Quat::from_scaled_axis(0.2 * vector(random)),
        );
        let side = if index.is_multiple_of(2) {
            tilt
        } else {
            tilt * Quat::from_rotation_x(std::f32::consts::PI)
        };
        Mesh::floor().moved(Affine3A::from_scale_rotation_translation(
            Vec3::splat(size),
            side,
            place,
        ))
    };
    let mut leaves = textured(model.texture(&leaf()));
    (leaves["alphaMode"], leaves["doubleSided"]) = ("MASK".into(), true.into());
    model.add(
        &(0..4).map(card).reduce(Mesh::join).unwrap(),
        leaves,
        json!({}),
    );
    model
}

fn is_layer(model: &Model, point: &Point) -> bool {
    model.material(point)["name"]
        .as_str()
        .is_some_and(|name| name.starts_with("Snow layer"))
}

/// The area that snow shows on: of the wall, and of the leaves.
fn snowy_areas(model: &Model) -> [f32; 2] {
    let area = |triangle: &reader::Triangle| {
        let [a, b, c] = triangle.corners.map(|corner| corner.position);
        (b - a).cross(c - a).length() / 2.0
    };
    let (points, whole) = (
        model.points(60_000),
        model.triangles.iter().map(area).sum::<f32>(),
    );
    let snowy = Vec::from_iter(
        points
            .iter()
            .filter(|point| has_snow(model, point) && model.base_color(point).w > 0.5),
    );
    [false, true].map(|is_leaf| {
        whole
            * snowy
                .iter()
                .filter(|it| (position(model, it).x > 3.0) == is_leaf)
                .count() as f32
            / points.len() as f32
    })
}

#[test]
fn leaves_and_tiling_textures_keep_their_pictures_and_get_the_snow_that_an_unwrap_would() {
    for seed in 0..3 {
        let garden = garden(&mut Random(seed));
        let (baked, memory) = snowed(&garden, SNOW);
        assert!(baked.note.contains("second layer"), "{}", baked.note);
        assert_eq!(baked.project.names("out"), ["model.glb"]);
        let (before, after) = (Model::open(&baked.project.path("model.glb")), &baked.model);
        assert!(
            before
                .images
                .iter()
                .all(|image| after.images.contains(image))
        );
        let own: usize = before.images.iter().map(|image| image.len() * 4 / 3).sum();
        assert!(memory as usize * 2 <= own * 3, "{memory} for {own}");
        let corners = |model: &Model| {
            let own = model.triangles.iter().filter(|it| it.material < Some(2));
            Vec::from_iter(
                own.flat_map(|it| it.corners)
                    .map(|it| (it.position, it.uvs[0])),
            )
        };
        assert!(corners(&before) == corners(after));

        let wanted = snowy_areas(&snowed(&garden, &format!("{SNOW}\nuv = 'unwrap'")).0.model);
        let found = snowy_areas(after);
        assert!(
            (0..2).all(|at| wanted[at] > 0.5 && (found[at] / wanted[at] - 1.0).abs() < 0.12),
            "{found:?} for {wanted:?}"
        );
        for point in after
            .points(5_000)
            .iter()
            .filter(|point| is_layer(after, point))
        {
            let (at, [a, b, c]) = (
                position(after, point),
                after.triangles[point.triangle]
                    .corners
                    .map(|it| it.position),
            );
            // The wall is mirrored, and so wound the other way.
            let outwards = (b - a).cross(c - a).normalize() * (at.x - 3.0).signum();
            assert!(has_snow(after, point));
            // It lies just outside the wall and faces away from it, or on top of an upper leaf.
            let is_right = match at.x < 3.0 {
                true => {
                    at.y > 0.7
                        && at.y < 1.02
                        && (outwards.y < 0.99 || at.y > 1.001)
                        && outwards.dot(at) > 0.0
                }
                false => outwards.y > 0.8,
            };
            assert!(is_right, "seed {seed}: {at} faces {outwards}");
        }
    }
}

#[test]
fn earlier_steps_repaint_what_lies_under_the_layer_and_selections_limit_it() {
    let recipe = "recipe = [{ effect = 'fill', color = '#00f' }, { effect = 'snow', color = '#f0f', except = { materials = 'material1' } }]";
    let (baked, _) = snowed(&garden(&mut Random(0)), recipe);
    let model = &baked.model;
    let [wall, leaves] = snowy_areas(model);
    assert!(
        baked.note.contains("second layer") && wall > 4.0 && leaves == 0.0,
        "{wall}, {leaves}"
    );
    for point in model.points(2_000) {
        let color = model.base_color(&point);
        assert!(
            color.z > 0.9 && (color.x > 0.5) == is_layer(model, &point),
            "{color}"
        );
    }
}

#[test]
fn settings_that_ask_for_maps_and_snow_that_is_not_opaque_still_unwrap() {
    let garden = garden(&mut Random(0));
    let thin = "recipe = [{ effect = 'snow', color = '#fff8' }]".to_owned();
    for settings in ["size = 64", "maps = ['glb', 'mask']", "texels_per_unit = 8"]
        .map(|key| format!("{key}\n{SNOW}"))
        .into_iter()
        .chain([thin])
    {
        assert!(
            snowed(&garden, &settings).0.note.starts_with("unwrapped"),
            "{settings}"
        );
    }
}

#[test]
#[ignore = "needs Node and the packages of tests/clients"]
fn a_layer_follows_its_skin_and_passes_the_khronos_validator() {
    let mut model = garden(&mut Random(1));
    let bone = model.push("nodes", json!({"translation": [0, 1, 0]}));
    model.json["nodes"][1]["skin"] = model.push("skins", json!({"joints": [bone]})).into();
    model.skin_mesh(1, &[[0; 4]; 16], &[[1.0, 0.0, 0.0, 0.0]; 16]);
    let (baked, _) = snowed(&model, SNOW);
    assert!(baked.model.json["meshes"][1]["primitives"][1]["attributes"]["JOINTS_0"].is_number());
    let points = baked.model.points(5_000);
    let on_leaves = points
        .iter()
        .filter(|point| is_layer(&baked.model, point))
        .map(|point| position(&baked.model, point));
    assert!(
        on_leaves
            .filter(|at| at.x > 3.0)
            .map(|at| at.y)
            .reduce(f32::min)
            .is_some_and(|lowest| lowest > 2.7)
    );
    assert_valid(&[baked.project.path(WRITTEN)]);
}
