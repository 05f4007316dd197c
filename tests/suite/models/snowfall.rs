//! Where painted snow lies on models, and what it costs.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat};

use super::*;
use crate::support::corpus;
use crate::support::gltf::Mesh;

pub const SNOW: &str = r##"recipe = [{ effect = "snow", color = "#f0f" }]"##;

pub fn block(size: [f32; 3], centre: [f32; 3]) -> Mesh {
    Mesh::cube()
        .moved(Affine3A::from_translation(centre.into()) * Affine3A::from_scale(size.into()))
}

/// Flat faces between rings, each a radius and a height, from the foot upwards. It has no UVs.
pub fn lathe(profile: &[[f32; 2]], sides: u32) -> Mesh {
    let mut mesh = Mesh::default();
    for (rings, side) in profile
        .windows(2)
        .flat_map(|rings| (0..sides).map(move |side| (rings, side)))
    {
        let corners = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(ring, next)| {
            let ([radius, height], angle) = (
                rings[ring],
                ((side + next) % sides) as f32 / sides as f32 * TAU,
            );
            Vec3::new(radius * angle.sin(), height, radius * angle.cos())
        });
        let normal = (corners[2] - corners[0])
            .cross(corners[3] - corners[1])
            .normalize();
        mesh.indices
            .extend([0, 1, 2, 0, 2, 3].map(|corner| mesh.positions.len() as u32 + corner));
        mesh.positions
            .extend(corners.map(|corner| corner.to_array()));
        mesh.normals.extend([normal.to_array(); 4]);
    }
    mesh
}

fn green() -> Value {
    colored([0.05, 0.4, 0.05])
}

/// With the default size, and the video memory that the build reports.
#[track_caller]
pub fn snowed(model: &Gltf, settings: &str) -> (Baked, u64) {
    let project = project("texture", model, settings);
    let run = project.build();
    let note = run.events("baked")[0]["note"].as_str().unwrap().to_owned();
    let model = Model::open(&project.path(WRITTEN));
    (
        Baked {
            model,
            project,
            note,
        },
        run.events("sizes")[0]["video_memory"].as_u64().unwrap(),
    )
}

pub fn position(model: &Model, point: &Point) -> Vec3 {
    model
        .at(point, |corner| corner.position.extend(0.0))
        .truncate()
}

/// The share of snow on the points that `picks` by their place and their face's normal.
#[track_caller]
fn cover(model: &Model, picks: impl Fn(Vec3, Vec3) -> bool) -> f32 {
    let normal = |point: &Point| model.triangles[point.triangle].corners[0].normal;
    let points = model
        .points(40_000)
        .into_iter()
        .filter(|point| picks(position(model, point), normal(point)));
    let white = Vec::from_iter(points.map(|point| has_snow(model, &point)));
    assert!(white.len() > 10, "only {} points were picked", white.len());
    white.iter().filter(|&&it| it).count() as f32 / white.len() as f32
}

#[test]
fn studs_and_thin_ledges_on_a_wall_take_none_and_a_shelf_and_a_post_do() {
    for seed in 0..3 {
        let random = &mut Random(seed);
        let mut wall = block([4.0, 3.0, 0.4], [0.0, 1.5, -0.2]);
        for stud in 0..8 {
            let [width, depth] = [between(random, 0.03, 0.15), between(random, 0.01, 0.08)];
            wall = wall.join(block(
                [width, 0.1, 2.0 * depth],
                [0.22 * stud as f32 - 1.8, between(random, 1.2, 2.4), 0.0],
            ));
        }
        let model = wall
            .join(block(
                [1.8, 0.1, 2.0 * between(random, 0.005, 0.02)],
                [1.0, 2.0, 0.0],
            ))
            .join(block([1.5, 0.1, 0.3], [1.0, 0.5, 0.15]))
            .join(block([0.08, 1.0, 0.08], [-1.0, 0.5, 1.0]));
        let baked = snowed(&Gltf::of(&model, green()), SNOW).0.model;
        assert_eq!(
            cover(&baked, |at, _| (1.05..2.7).contains(&at.y) && at.z < 0.5),
            0.0,
            "seed {seed}"
        );
        assert!(
            cover(&baked, |at, normal| normal.y > 0.9
                && (at.y - 0.55).abs() < 0.01
                && at.z > 0.05)
                > 0.95
        );
        assert!(cover(&baked, |at, _| at.y > 0.98 && at.z > 0.5) > 0.5);
    }
}

#[test]
fn faces_that_lie_on_each_other_are_painted_alike() {
    for seed in 0..3 {
        // A cone with a skirt that is modelled with a face for each side.
        let foot = between(&mut Random(seed), 0.7, 0.8);
        let outside = lathe(&[[foot, 0.6], [0.5, 1.0], [0.0, 1.1]], 8);
        let mut inside = lathe(&[[foot, 0.6], [0.5, 1.0]], 8);
        inside.indices.reverse();
        inside
            .normals
            .iter_mut()
            .for_each(|normal| *normal = normal.map(|along| -along));
        let mut material = green();
        material["doubleSided"] = true.into();
        let baked = snowed(&Gltf::of(&outside.join(inside), material), SNOW)
            .0
            .model;
        let [outer, inner] = [1.0, -1.0]
            .map(|side| cover(&baked, |at, normal| at.y < 0.99 && side * normal.y > 0.0));
        assert!(
            outer > 0.1 && (outer - inner).abs() < 0.06,
            "seed {seed}: {outer} and {inner}"
        );
    }
}

#[test]
fn none_comes_through_a_thin_roof() {
    let house =
        block([3.0, 2.0, 3.0], [0.0, 1.0, 0.0]).join(block([4.0, 0.1, 4.0], [0.0, 2.05, 0.0]));
    let baked = snowed(&Gltf::of(&house, green()), SNOW).0.model;
    assert_eq!(
        cover(&baked, |at, normal| at.y < 2.001
            && normal.y < 0.5
            && at.x.abs().max(at.z.abs()) < 1.6),
        0.0
    );
    assert_eq!(cover(&baked, |at, _| at.y > 2.099), 1.0);
}

#[test]
fn each_tier_of_a_steep_pine_has_a_white_shoulder_and_a_bare_hem_and_a_barrel_has_neither() {
    for seed in 0..4 {
        let random = &mut Random(seed);
        let (height, flare, sides) = (
            between(random, 0.6, 1.4),
            between(random, 0.3, 0.5),
            5 + random.below(6),
        );
        let mut model = Gltf::new();
        for tier in 0..3 {
            let (foot, radius) = (
                tier as f32 * height,
                flare * height * (2.0 - 0.5 * tier as f32),
            );
            let tall = radius / flare;
            model.add(
                &lathe(&[[0.0, foot], [radius, foot], [0.0, foot + tall]], sides),
                green(),
                json!({}),
            );
        }
        let baked = snowed(&model, SNOW).0.model;
        for tier in 0..3 {
            let band = |from: f32, to: f32| {
                let picks = |point: &Point| {
                    let (triangle, share) = (
                        &baked.triangles[point.triangle],
                        position(&baked, point).y / height - tier as f32,
                    );
                    triangle.material == Some(tier)
                        && triangle.corners[0].normal.y > 0.0
                        && (from..to).contains(&share)
                };
                let white = Vec::from_iter(
                    baked
                        .points(20_000)
                        .into_iter()
                        .filter(picks)
                        .map(|it| has_snow(&baked, &it)),
                );
                white.iter().filter(|&&it| it).count() as f32 / white.len() as f32
            };
            let [hem, shoulder] = [band(0.0, 0.12), band(0.65, 0.9)];
            assert!(
                hem < 0.05 && shoulder > 0.9,
                "seed {seed}, tier {tier}: {hem} and {shoulder}"
            );
        }
        let barrel = lathe(&[[1.0, 0.0], [1.0 - 0.7 * flare, 1.0], [0.0, 1.0]], sides);
        assert_eq!(
            cover(
                &snowed(&Gltf::of(&barrel, green()), SNOW).0.model,
                |at, _| at.y < 0.7
            ),
            0.0
        );
    }
}

#[test]
fn the_snow_shows_no_line_at_a_hard_edge() {
    for seed in 0..3 {
        let random = &mut Random(seed);
        let dome = lathe(
            &[[2.0, 0.0], [1.2, between(random, 0.6, 0.9)], [0.0, 1.1]],
            5 + random.below(4),
        );
        let baked = snowed(&Gltf::of(&dome, green()), SNOW).0.model;
        let points = baked.points(300_000);
        let mut near_edges = Vec::from_iter(points.iter().filter_map(|point| {
            let at = position(&baked, point);
            let [a, b, c] = baked.triangles[point.triangle]
                .corners
                .map(|corner| corner.position);
            let away = |(from, to): (Vec3, Vec3)| (at - from).reject_from(to - from).length();
            ([(a, b), (b, c), (c, a)]
                .map(away)
                .iter()
                .any(|&away| away < 0.003)
                && at.y > 0.3)
                .then(|| (at, baked.normal(point)))
        }));
        near_edges.sort_by(|one, other| one.0.x.total_cmp(&other.0.x));
        let pairs = near_edges.iter().enumerate().flat_map(|(index, one)| {
            near_edges[index + 1..]
                .iter()
                .take(40)
                .map(move |other| (one, other))
        });
        let turns = Vec::from_iter(
            pairs
                .filter(|(one, other)| one.0.distance(other.0) < 0.008)
                .map(|(one, other)| one.1.angle_between(other.1).to_degrees()),
        );
        let worst = turns.iter().copied().fold(0.0, f32::max);
        assert!(
            turns.len() > 100 && worst < 6.0,
            "seed {seed}: {worst} degrees among {}",
            turns.len()
        );
    }
}

#[test]
fn a_road_and_a_river_stay_clear_unless_paths_is_0() {
    for (seed, color) in (0..).zip([[0.7, 0.45, 0.25], [0.05, 0.3, 0.7]]) {
        let random = &mut Random(seed);
        let (width, depth) = (between(random, 0.5, 0.8), between(random, 0.0, 0.1));
        let turn = Affine3A::from_quat(Quat::from_rotation_y(between(random, 0.0, TAU)));
        let mut model = Gltf::new();
        for side in [-1.0, 1.0] {
            model.add(
                &block([1.0, 0.5, 2.5], [side * (0.5 + width / 2.0), -0.25, 0.0]).moved(turn),
                green(),
                json!({}),
            );
        }
        model.add(
            &block([width, 0.5 - depth, 2.5], [0.0, -0.25 - depth / 2.0, 0.0]).moved(turn),
            colored(color),
            json!({}),
        );
        let covers = |settings: &str| {
            let baked = snowed(&model, &SNOW.replace(" }", settings)).0.model;
            let across = |at: Vec3| turn.inverse().transform_point3(at).x.abs() - width / 2.0;
            [
                cover(&baked, |at, normal| normal.y > 0.9 && across(at) < -0.12),
                cover(&baked, |at, normal| normal.y > 0.9 && across(at) > 0.05),
            ]
        };
        let [[path, grass], buried] = [" }", ", paths = 0 }"].map(covers);
        assert!(
            path == 0.0 && grass > 0.98 && buried[0] > 0.98,
            "{path}, {grass}, {buried:?}"
        );
        let plank = Gltf::of(&block([2.0, 0.5, 2.0], [0.0; 3]), colored(color));
        assert!(cover(&snowed(&plank, SNOW).0.model, |_, normal| normal.y > 0.9) > 0.98);
    }
}

#[test]
fn faces_that_no_snow_reaches_take_few_texels_and_keep_their_colours() {
    let mut model = Gltf::new();
    for storey in 0..8 {
        let mut material = colored([0.1 * storey as f32, 0.4, 0.05]);
        material["emissiveFactor"] = json!([0.0, f32::from(storey == 2), 0.0]);
        model.add(
            &block([3.0, 1.0, 3.0], [0.0, storey as f32, 0.0]),
            material,
            json!({}),
        );
    }
    let [(sparing, less), (even, more)] =
        ["", "uv = 'unwrap'"].map(|uv| snowed(&model, &format!("{SNOW}\n{uv}")));
    assert!(less * 3 < more, "{less} against {more}");
    let is_outside = |point: &Point| {
        even.model.normal(point).y.abs() < 0.9 || position(&even.model, point).y > 7.4
    };
    let differs = |point: &Point| {
        is_outside(point)
            && !even
                .model
                .base_color(point)
                .abs_diff_eq(sparing.model.base_color(point), 0.1)
    };
    assert!(share_differing(&even.model, differs) < 0.004);
    let glowing = &sparing.model.json["materials"][2];
    assert!(
        glowing["emissiveTexture"].is_null() && glowing["emissiveFactor"] == json!([0.0, 1.0, 0.0]),
        "{glowing}"
    );
}

#[test]
fn the_samples_winter_takes_under_25_megabytes() {
    let project = Project::new("[texture.winter]\ninput = 'props'\nrecipe = [{ effect = 'snow' }]");
    project.copy_in(&repository("input/props"), "props");
    let memory = project.build().events("sizes")[0]["video_memory"]
        .as_u64()
        .unwrap();
    assert!(memory < 25_000_000, "{memory}");
}

#[test]
#[ignore = "needs the corpus"]
fn real_pines_have_tiers_real_walls_are_bare_and_real_hexagons_can_be_read() {
    let project = Project::new(&format!("[texture.out]\ninput = 'in/**/*.gl*'\n{SNOW}"));
    project.copy_in(&corpus("outdoors"), "in");
    project.copy_in(&corpus("kit/barrel_large.glb"), "in/barrel_large.glb");
    project.build();
    let open = |name: &str| Model::open(&project.path(&format!("output/out/{name}.glb")));
    let pines = cover(&open("hex/trees_A_large"), |_, normal| normal.y > 0.15);
    assert!((0.25..0.7).contains(&pines), "{pines}");
    for name in ["hex/hex_road_A", "hex/hex_river_A"] {
        let [middle, sides] = [0.0..0.1, 0.6..0.8].map(|band| {
            cover(&open(name), |at, normal| {
                normal.y > 0.9 && band.contains(&at.z.abs())
            })
        });
        assert!(
            middle == 0.0 && sides > 0.95,
            "{name}: {middle} and {sides}"
        );
    }
    for (name, below) in [
        ("Willow_2", 1.5),
        ("CommonTree_Dead_2", 0.8),
        ("barrel_large", 1.2),
    ] {
        let specks = cover(&open(name), |at, normal| {
            normal.y.abs() < 0.2 && (0.2..below).contains(&at.y)
        });
        assert!(specks < 0.002, "{name}: {specks}");
    }
}
