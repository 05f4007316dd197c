//! Snow as geometry, judged by rays through the written model.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3Swizzles};

use super::writing::everything;
use super::*;
use crate::support::corpus;
use crate::support::gltf::Mesh;

/// The `thickness` of most tests.
const DEPTH: f32 = 0.1;

type Corners = [Vec3; 3];

/// A written model, with its triangles at rest.
struct Capped {
    project: Project,
    model: Model,
    snow: Vec<Corners>,
    own: Vec<Corners>,
}

fn recipe(settings: &str) -> String {
    format!("recipe = [{{ effect = 'snow', form = 'mesh', thickness = {DEPTH}, {settings} }}]")
}

impl Capped {
    #[track_caller]
    fn of(model: &Gltf, settings: &str) -> Self {
        Self::built(project("texture", model, &recipe(settings)))
    }

    #[track_caller]
    fn built(project: Project) -> Self {
        project.build();
        let model = Model::open(&project.path(WRITTEN));
        let [snow, own] = split(&model);
        Self {
            project,
            model,
            snow,
            own,
        }
    }

    /// How deep the snow is on a point of the model.
    fn depth_at(&self, point: Vec3) -> Option<f32> {
        let ceiling = crossings(&self.own, point + Vec3::Y * 1e-3, Vec3::Y)
            .fold(3.0 * DEPTH, |nearest, (distance, _)| nearest.min(distance));
        let tops = crossings(&self.snow, point, Vec3::Y)
            .filter(|&(distance, is_front)| !is_front && distance < ceiling);
        tops.map(|(distance, _)| distance).reduce(f32::min)
    }

    fn has_snow_at(&self, x: f32, y: f32, z: f32) -> bool {
        self.depth_at(Vec3::new(x, y, z)).is_some()
    }

    fn bounds(&self) -> [Vec3; 2] {
        let corners = self.snow.as_flattened().iter().copied();
        [Vec3::min, Vec3::max].map(|pick| corners.clone().reduce(pick).expect("there is no snow"))
    }
}

/// The triangles of the snow, and the rest.
fn split(model: &Model) -> [Vec<Corners>; 2] {
    [true, false].map(|wanted| {
        let is_snow = |material: usize| model.json["materials"][material]["name"] == "Snow";
        let triangles = model
            .triangles
            .iter()
            .filter(|it| it.material.is_some_and(is_snow) == wanted);
        triangles
            .map(|it| it.corners.map(|corner| corner.position))
            .collect()
    })
}

/// The distance to each triangle that a ray meets, and whether it meets the front.
fn crossings(triangles: &[Corners], from: Vec3, way: Vec3) -> impl Iterator<Item = (f32, bool)> {
    triangles.iter().filter_map(move |corners| {
        let [a, b, c] = corners.map(|corner| (corner - from).as_dvec3());
        let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(way.as_dvec3()));
        let normal = (b - a).cross(c - a);
        let distance = normal.dot(a) / normal.dot(way.as_dvec3());
        let is_inside =
            sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
        (is_inside && distance > 0.0 && distance.is_finite())
            .then(|| (distance as f32, normal.dot(way.as_dvec3()) < 0.0))
    })
}

fn block(low: [f32; 3], high: [f32; 3]) -> Mesh {
    let [low, high] = [low, high].map(Vec3::from);
    Mesh::cube().moved(Affine3A::from_scale_rotation_translation(
        high - low,
        Quat::IDENTITY,
        low.midpoint(high),
    ))
}

fn red(meshes: impl IntoIterator<Item = Mesh>) -> Gltf {
    Gltf::of(
        &meshes.into_iter().fold(Mesh::default(), Mesh::join),
        colored([1.0, 0.0, 0.0]),
    )
}

fn steps(from: f32, to: f32, count: u32) -> impl Iterator<Item = f32> + Clone {
    (0..=count).map(move |step| from + (to - from) * step as f32 / count as f32)
}

#[test]
fn caps_add_one_material_and_leave_the_model_as_it_was_with_no_adapter() {
    let mut source = Gltf::new();
    let texture = source.texture(&waves());
    source.add(&Mesh::cube(), textured(texture), json!({"name": "crate"}));
    let project = project(
        "texture",
        &source,
        &recipe("color = '#ff8000', roughness = 0.5"),
    );
    assert_eq!(project.build().finished()["adapter"], Value::Null);
    let Capped {
        project,
        model,
        snow,
        own,
    } = Capped::built(project);
    assert_eq!(project.names("out"), ["model.glb"]);
    assert!(snow.len() > 50 && own.len() == 12, "{}", snow.len());

    let before = Model::open(&project.path("model.glb"));
    let [kept, added] = &model.json["materials"].as_array().unwrap()[..] else {
        panic!("{}", model.json["materials"]);
    };
    assert_eq!(
        (kept, &model.images, &model.json["nodes"]),
        (
            &before.json["materials"][0],
            &before.images,
            &before.json["nodes"]
        )
    );
    for (one, other) in before.triangles.iter().zip(&model.triangles) {
        assert_eq!(
            one.corners.map(|it| (it.position, it.uvs)),
            other.corners.map(|it| (it.position, it.uvs))
        );
    }
    let pbr = &added["pbrMetallicRoughness"];
    assert!(
        (pbr["baseColorFactor"][1].as_f64().unwrap() - 0.216).abs() < 0.002,
        "{added}"
    );
    assert_eq!(
        [&pbr["roughnessFactor"], &pbr["metallicFactor"]].map(Value::as_f64),
        [Some(0.5), Some(0.0)]
    );
}

#[test]
fn a_cap_is_as_deep_as_asked_and_hangs_a_little_over_an_edge_in_a_rounded_lip() {
    let capped = Capped::of(&red([block([-1.0; 3], [1.0, 0.0, 1.0])]), "");
    let depths = Vec::from_iter(
        steps(-0.6, 0.6, 30)
            .map(|at| capped.depth_at(Vec3::new(at, 0.0, 0.7 * at)).unwrap() / DEPTH),
    );
    let mean = depths.iter().sum::<f32>() / depths.len() as f32;
    assert!(
        (0.85..1.15).contains(&mean) && depths.iter().all(|depth| (0.6..1.5).contains(depth)),
        "{depths:?}"
    );
    let [low, high] = capped.bounds();
    for overhang in [-low.x, -low.z, high.x, high.z].map(|reach| (reach - 1.0) / DEPTH) {
        assert!((0.3..1.2).contains(&overhang), "{overhang}");
    }
    assert!((-1.2..0.0).contains(&(low.y / DEPTH)), "{low}");
    let faces = capped
        .snow
        .iter()
        .map(|[a, b, c]| (b - a).cross(c - a).normalize().y);
    for band in [-0.9..-0.4, -0.3..0.3, 0.4..0.8] {
        assert!(
            faces.clone().filter(|upness| band.contains(upness)).count() > 20,
            "{band:?}"
        );
    }
}

#[test]
fn it_bridges_tiles_and_the_gaps_between_planks() {
    let ridges = steps(-0.9, 0.9, 12).map(|x| block([x - 0.03, -0.1, -1.0], [x + 0.03, 0.05, 1.0]));
    let tiled = red(ridges.chain([block([-1.0, -0.2, -1.0], [1.0, 0.0, 1.0])]));
    let planks =
        red(steps(-0.9, 0.9, 12).map(|x| block([x - 0.06, -0.1, -1.0], [x + 0.06, 0.05, 1.0])));
    for model in [tiled, planks] {
        let capped = Capped::of(&model, "crumble = 0");
        let tops = Vec::from_iter(
            steps(-0.6, 0.6, 16).map(|x| capped.depth_at(Vec3::new(x, 0.05, 0.1)).unwrap()),
        );
        // Every other point lies over a gap, which is half a depth deep or more.
        for three in tops.windows(3) {
            assert!(
                three[1] > 0.5 * DEPTH
                    && (three[1] - three[0].midpoint(three[2])).abs() < 0.1 * DEPTH,
                "{tops:?}"
            );
        }
    }
}

#[test]
fn it_banks_against_a_wall_and_leaves_sheltered_ground_bare() {
    let (ground, wall) = (
        block([-2.0, -0.2, -1.0], [2.0, 0.0, 1.0]),
        block([-0.1, -0.1, -1.0], [0.0, 1.0, 1.0]),
    );
    let model = red([ground, wall, block([-1.2, 0.5, -1.0], [-0.05, 0.6, 1.0])]);
    let capped = Capped::of(&model, "");
    let mean = |x: f32| {
        steps(-0.5, 0.5, 9)
            .map(|z| capped.depth_at(Vec3::new(x, 0.0, z)).unwrap())
            .sum::<f32>()
            / 10.0
    };
    assert!(
        mean(0.03) > 1.25 * mean(1.0),
        "{} {}",
        mean(0.03),
        mean(1.0)
    );
    assert!(steps(-0.9, -0.12, 20).all(|x| !capped.has_snow_at(x, 0.0, 0.0)));
    assert!(capped.has_snow_at(-1.6, 0.0, 0.0) && capped.has_snow_at(-0.6, 0.6, 0.0));
    assert!(Capped::of(&model, "occlusion = 0").has_snow_at(-0.6, 0.0, 0.0));
}

#[test]
fn a_steep_cone_gets_a_cap_on_its_tip_and_a_cliff_gets_none() {
    let rim = |side: u32| {
        Quat::from_rotation_y(side as f32 * std::f32::consts::TAU / 8.0) * Vec3::X * 0.5
    };
    let cone = Mesh {
        positions: (0..8)
            .flat_map(|side| [rim(side), rim(side + 1), Vec3::Y * 1.5].map(Into::into))
            .collect(),
        indices: (0..24).collect(),
        ..Mesh::default()
    };
    let [low, high] = Capped::of(&red([cone]), "").bounds();
    assert!(high.y > 1.5 && (0.15..0.8).contains(&low.y), "{low} {high}");
    let cliff = Mesh::quad().moved(Affine3A::from_rotation_x(-0.3));
    assert!(Capped::of(&red([cliff]), "").snow.is_empty());
}

/// The areas of the pieces that share no corner.
fn piece_areas(triangles: &[Corners]) -> Vec<f32> {
    let mut owners: BTreeMap<[u32; 3], Vec<usize>> = BTreeMap::new();
    let key = |corner: &Vec3| corner.to_array().map(f32::to_bits);
    for (index, corners) in triangles.iter().enumerate() {
        corners
            .iter()
            .for_each(|corner| owners.entry(key(corner)).or_default().push(index));
    }
    let (mut areas, mut is_seen) = (Vec::new(), vec![false; triangles.len()]);
    for first in 0..triangles.len() {
        let (mut waiting, mut area) = (vec![first], 0.0);
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[index], true) {
                let [a, b, c] = triangles[index];
                area += (b - a).cross(c - a).length() / 2.0;
                waiting.extend([a, b, c].iter().flat_map(|corner| &owners[&key(corner)]));
            }
        }
        areas.extend((area > 0.0).then_some(area));
    }
    areas
}

/// The share of the snow's area that lies within `gap` of a face of the model, and parallel to it.
fn flickering_share(snow: &[Corners], own: &[Corners], gap: f32) -> f32 {
    let (mut flickering, mut all) = (0.0, 0.0);
    for &[a, b, c] in snow {
        let normal = (b - a).cross(c - a);
        let (area, normal) = (normal.length(), normal.normalize_or_zero());
        let is_close = |corner: Vec3| {
            crossings(
                own,
                corner.lerp((a + b + c) / 3.0, 0.5) + normal * gap,
                -normal,
            )
            .any(|(distance, _)| distance < 2.0 * gap)
        };
        flickering += area * f32::from([a, b, c].into_iter().all(is_close));
        all += area;
    }
    flickering / all
}

#[test]
fn on_random_yards_open_ground_is_covered_with_no_crumbs_holes_or_flicker() {
    for seed in 0..6 {
        let mut random = Random(seed);
        let things = Vec::from_iter((0..7).map(|index| {
            let size = vector(&mut random).abs() * 0.7 + 0.25;
            let turn = Quat::from_scaled_axis(vector(&mut random) * Vec3::new(0.3, 3.0, 0.3));
            let place = vector(&mut random) * Vec3::new(1.1, 0.5, 1.1) + Vec3::Y * 0.4;
            let shape = if index % 3 == 0 {
                Mesh::sphere(5).moved(Affine3A::from_scale(Vec3::splat(0.5)))
            } else {
                Mesh::cube()
            };
            shape.moved(Affine3A::from_scale_rotation_translation(size, turn, place))
        }));
        let model = red(things
            .into_iter()
            .chain([block([-1.6, -0.3, -1.6], [1.6, 0.0, 1.6])]));
        let capped = Capped::of(&model, &format!("seed = {seed}, triangles = 4000"));
        assert!(capped.snow.len() <= 4000);
        let smallest = piece_areas(&capped.snow)
            .into_iter()
            .fold(f32::MAX, f32::min);
        assert!(smallest > 0.6 * DEPTH * DEPTH, "seed {seed}: {smallest}");
        let flickering = flickering_share(&capped.snow, &capped.own, 0.02 * DEPTH);
        assert!(flickering < 0.002, "seed {seed}: {flickering}");

        let top = |triangles: &[Corners], at: Vec2| {
            let nearest = crossings(triangles, Vec3::new(at.x, 9.0, at.y), Vec3::NEG_Y)
                .min_by(|one, other| one.0.total_cmp(&other.0));
            nearest.map(|(distance, is_front)| (9.0 - distance, is_front))
        };
        let mut open = 0;
        for _ in 0..400 {
            let at = vector(&mut random).xz() * 1.4;
            let (ground, snow) = (top(&capped.own, at).unwrap().0, top(&capped.snow, at));
            assert!(
                snow.is_none_or(|(height, is_front)| is_front || height < ground),
                "seed {seed}: the cap's inside shows at {at}"
            );
            let mut around = steps(0.0, std::f32::consts::TAU, 8).flat_map(|angle| {
                [0.5, 1.0, 1.5].map(|away| at + Vec2::from_angle(angle) * away * DEPTH)
            });
            if around.all(|near| {
                (top(&capped.own, near).unwrap().0 - ground).abs() < 0.6 * near.distance(at)
            }) {
                assert!(
                    snow.is_some_and(|(height, _)| height > ground + 0.15 * DEPTH),
                    "seed {seed}: {snow:?} at {at}"
                );
                open += 1;
            }
        }
        assert!(open > 100, "seed {seed}: {open}");
    }
}

#[test]
fn it_keeps_to_any_budget_and_gives_the_same_bytes_on_any_number_of_threads() {
    let posts = steps(-1.5, 1.5, 5).flat_map(|x| {
        steps(-1.5, 1.5, 5)
            .map(move |z| block([x - 0.15, -0.1, z - 0.15], [x + 0.15, 1.0, z + 0.15]))
    });
    let model = red(posts.chain([block([-2.0, -0.2, -2.0], [2.0, 0.0, 2.0])]));
    for (settings, budget) in [
        ("triangles = 16", 16),
        ("triangles = 150, tile = 4, icicles = 1", 150),
        ("icicles = 1", 2000),
    ] {
        let count = Capped::of(&model, settings).snow.len();
        assert!(count <= budget && count > budget / 3, "{settings}: {count}");
    }
    let [one, many] = ["1", "5"].map(|threads| {
        let project = project("texture", &model, &recipe("icicles = 1"));
        assert!(
            project
                .command(&["build"])
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        project.read(WRITTEN)
    });
    assert!(one == many);
    assert!(
        one != Capped::of(&model, "icicles = 1, seed = 1")
            .project
            .read(WRITTEN)
    );
}

#[test]
fn icicles_hang_from_the_eaves_where_there_is_room() {
    let hanging = |height: f32, amount: f32| {
        let model = red([
            block([-1.0, -0.1, -1.0], [1.0, 0.0, 1.0]),
            block([-0.7, -height, -0.7], [0.7, -0.05, 0.7]),
        ]);
        let snow = Capped::of(&model, &format!("icicles = {amount}")).snow;
        let tips = Vec::from_iter(
            snow.as_flattened()
                .iter()
                .copied()
                .filter(|corner| corner.y < -1.2 * DEPTH),
        );
        assert!(
            tips.iter()
                .all(|tip| tip.y > -height && (1.0..1.15).contains(&tip.xz().abs().max_element())),
            "{tips:?}"
        );
        tips.len()
    };
    let counts = [(2.0, 0.0), (0.25, 1.0), (2.0, 0.3), (2.0, 1.0)]
        .map(|(height, amount)| hanging(height, amount));
    assert!(
        counts[..2] == [0, 0] && counts[2] > 0 && counts[3] > 2 * counts[2],
        "{counts:?}"
    );
}

#[test]
fn modules_meet_at_one_height_whichever_way_they_are_turned() {
    let square = block([-1.0, -0.3, -1.0], [1.0, 0.0, 1.0]);
    let turned = |turns: f32| Quat::from_rotation_y(turns * std::f32::consts::TAU);
    let hexagon = [0.0, 1.0, 2.0].map(|third| {
        block([-1.0, -0.3, -0.57735], [1.0, 0.0, 0.57735])
            .moved(Affine3A::from_quat(turned(third / 6.0)))
    });
    for (meshes, sides) in [
        (vec![square.clone()], 4),
        (vec![square, block([0.0; 3], [0.3; 3])], 4),
        (hexagon.to_vec(), 6),
    ] {
        let capped = Capped::of(&red(meshes), "tile = 2");
        for way in (0..sides).map(|side| turned(side as f32 / sides as f32)) {
            assert!(
                capped
                    .snow
                    .as_flattened()
                    .iter()
                    .all(|corner| corner.dot(way * Vec3::X) < 1.0001)
            );
            for along in steps(-0.55, 0.55, 10) {
                let depth = capped.depth_at(way * Vec3::new(0.998, 0.0, along)).unwrap();
                assert!((depth / DEPTH - 1.0).abs() < 0.06, "{sides} sides: {depth}");
            }
            // With no neighbour, a face closes the cut.
            let met = crossings(
                &capped.snow,
                way * Vec3::new(1.1, DEPTH / 2.0, 0.2),
                way * Vec3::NEG_X,
            );
            assert_eq!(
                met.filter(|&(distance, is_front)| is_front && distance < 0.12)
                    .count(),
                1
            );
        }
    }
}

#[test]
fn it_obeys_each_selector() {
    let mut model = Gltf::new();
    for (index, (name, color)) in [("barn", [1.0, 0.0, 0.0]), ("pond", [0.0, 0.0, 1.0])]
        .into_iter()
        .enumerate()
    {
        let (mut material, shift) = (colored(color), 2.0 * index as f32);
        material["name"] = format!("{name} paint").into();
        let mut mesh = block(
            [shift - 0.5, -0.5, -0.5],
            [shift + 0.5, 1.0 - shift / 2.0, 0.5],
        );
        mesh.uvs
            .iter_mut()
            .for_each(|uv| *uv = [0.25 + shift / 4.0, 0.5]);
        model.add(&mesh, material, json!({"name": name}));
    }
    for pond in [
        "nodes = 'p*'",
        "materials = 'pond*'",
        "height = [0, 0.5]",
        "hue = [200, 280]",
        "colors = ['#00f']",
        "picture = 'right.png'",
    ] {
        for (key, expected) in [("where", [false, true]), ("except", [true, false])] {
            let project = project("texture", &model, &recipe(&format!("{key} = {{ {pond} }}")));
            project.write_png(
                "right.png",
                &RgbaImage::from_fn(2, 1, |x, _| Rgba([255 * x as u8; 4])),
            );
            let capped = Capped::built(project);
            assert_eq!(
                [
                    capped.has_snow_at(0.0, 1.0, 0.0),
                    capped.has_snow_at(2.0, 0.0, 0.0)
                ],
                expected,
                "{key} {pond}"
            );
        }
    }
}

#[test]
fn each_copy_of_a_mesh_has_its_own_cap_in_its_own_node() {
    let mut model = Gltf::new();
    let upside_down =
        json!({"translation": [3, 1, 0], "rotation": [1, 0, 0, 0], "scale": [-2, 0.5, 1]});
    model.add(&Mesh::cube(), colored([1.0, 0.0, 0.0]), upside_down);
    model.push("nodes", json!({"mesh": 0}));
    let capped = Capped::of(&model, "");
    let snowy = |node: usize| {
        &capped.model.json["meshes"]
            [capped.model.json["nodes"][node]["mesh"].as_u64().unwrap() as usize]["primitives"][1]
    };
    assert!(snowy(0).is_object() && snowy(1).is_object() && snowy(0) != snowy(1));
    for (x, top) in [(3.0, 1.25), (0.0, 0.5)] {
        let above = capped
            .model
            .triangles
            .iter()
            .flat_map(|it| it.corners)
            .filter(|it| (it.position.x - x).abs() < 1.2 && it.position.y > top + 0.8 * DEPTH);
        let above = Vec::from_iter(above);
        assert!(
            !above.is_empty()
                && above
                    .iter()
                    .all(|it| it.normal.y > 0.3 && it.position.y < top + 1.6 * DEPTH)
        );
    }
}

#[test]
fn caps_take_the_skin_and_morph_targets_of_what_they_lie_on() {
    let capped = Capped::of(&everything(), "");
    let model = &capped.model;
    let snow = model.json["meshes"][0]["primitives"]
        .as_array()
        .unwrap()
        .last()
        .unwrap();
    let [positions, joints, weights] = ["POSITION", "JOINTS_0", "WEIGHTS_0"]
        .map(|name| model.accessor(&snow["attributes"][name]).unwrap());
    let offsets = model.accessor(&snow["targets"][0]["POSITION"]).unwrap();
    for vertex in 0..positions.len() {
        let knee: f32 = (0..4)
            .map(|slot| joints[vertex][slot] * weights[vertex][slot])
            .sum();
        let [x, _, z] = positions[vertex][..] else {
            panic!()
        };
        assert!((knee - 0.75).abs() < 1e-3, "{knee}");
        // The source's offset is (y, z, 2x), and its top is at a half.
        assert!(
            Vec3::from_slice(&offsets[vertex]).distance(Vec3::new(0.5, z, 2.0 * x)) < 5.0 * DEPTH
        );
    }
}

fn is_white(pixel: &Rgba<u8>) -> bool {
    pixel[3] > 200 && pixel[2] > 100
}

const FROM_THE_SIDE: &str = "camera = { pitch = 0, pixels_per_unit = 100 }";

#[test]
fn through_the_camera_caps_change_the_silhouette_and_grow_with_keyframes() {
    let growing = "frames = 4\nrecipe = [{ effect = 'snow', form = 'mesh', thickness = { from = 0, to = 0.24 }, crumble = 0 }]";
    let project = project(
        "flipbook",
        &red([block([-1.0; 3], [1.0, 0.0, 1.0])]),
        &format!("{FROM_THE_SIDE}\n{growing}"),
    );
    project.build();
    let frames = Sheet::read(&project, "model").played("model");
    let heights = Vec::from_iter(
        frames
            .iter()
            .map(|frame| silhouette(frame)[1].y - silhouette(frame)[0].y - 100.0),
    );
    assert!(
        extent(&frames[0], is_white).is_none() && heights[0] <= 2.0,
        "{heights:?}"
    );
    for (frame, depth) in [(1, 8.0), (2, 16.0), (3, 24.0)] {
        assert!(
            (0.8..1.5).contains(&(heights[frame] / depth)),
            "{heights:?}"
        );
        assert!(
            silhouette(&frames[frame])[0].min_element() > 0.0,
            "the frame cuts it off"
        );
    }
}

#[test]
fn through_the_camera_caps_follow_a_clip_and_belong_to_their_variant() {
    let mut model = red([Mesh::cube()]);
    model.clip(
        "rise",
        0,
        "translation",
        &[(0.0, [0.0; 3]), (1.0, [0.0, 1.0, 0.0])],
    );
    let variant = recipe("").replace("recipe", "variants.winter");
    let sheet = Sheet::of(
        &model,
        &format!("{FROM_THE_SIDE}\nclips = 'rise'\nposes = 2\nloop = false\n{variant}"),
    );
    let mut tops = Vec::new();
    for name in sheet.names().into_iter().filter(|name| !name.contains('@')) {
        let (bare, snowy) = (sheet.frame(name), sheet.frame(&format!("{name}@winter")));
        let ([top, bottom], roof) = (extent(&snowy, is_white).unwrap(), silhouette(&bare)[0].y);
        assert!(extent(&bare, is_white).is_none());
        assert!(
            (6.0..16.0).contains(&(roof - top.y)) && (0.0..12.0).contains(&(bottom.y - roof)),
            "{top} {bottom} {roof}"
        );
        tops.push(top.y);
    }
    assert!(tops.len() == 2 && tops[0] - tops[1] > 40.0, "{tops:?}");
}

#[test]
fn later_steps_change_the_caps_and_both_also_paints_under_them() {
    let colors = |steps: &str| {
        let capped = Capped::built(project(
            "texture",
            &red([Mesh::cube()]),
            &format!("size = 128\nrecipe = [{steps}]"),
        ));
        let model = &capped.model;
        [true, false].map(|on_cap| {
            let points = model
                .points(2000)
                .into_iter()
                .filter(|point| (model.material(point)["name"] == "Snow") == on_cap);
            let tops = Vec::from_iter(
                points.filter(|point| model.at(point, |it| it.normal.extend(0.0)).y > 0.95),
            );
            (tops
                .iter()
                .map(|point| model.base_color(point).truncate())
                .sum::<Vec3>()
                / tops.len() as f32)
                .round()
                .to_array()
        })
    };
    let (caps, fill) = (
        "{ effect = 'snow', form = 'mesh' }",
        "{ effect = 'fill', color = '#00f' }",
    );
    let (white, blue) = ([1.0; 3], [0.0, 0.0, 1.0]);
    assert_eq!(colors(&format!("{fill}, {caps}")), [white, blue]);
    assert_eq!(colors(&format!("{caps}, {fill}")), [blue, blue]);
    assert_eq!(colors("{ effect = 'snow', form = 'both' }"), [white, white]);
}

#[test]
fn a_roof_stays_deep_up_to_a_low_parapet_that_hides_a_ledge() {
    for seed in 0..3 {
        let height = between(&mut Random(seed), 0.055, 0.068);
        let roof = block([-1.0, -0.5, -1.0], [0.8, 0.0, 1.0]);
        let ledge = block([0.8, -0.5, -1.0], [1.1, -0.03, 1.0]);
        let parapet = block([0.8, -0.1, -1.0], [1.1, height, 1.0]);
        let capped = Capped::of(&red([roof, ledge, parapet]), "");
        for z in steps(-0.6, 0.6, 6) {
            let depth = capped.depth_at(Vec3::new(0.77, 0.0, z));
            assert!(depth > Some(height + 0.6 * DEPTH), "seed {seed}: {depth:?}");
        }
    }
}

#[test]
fn caps_leave_a_road_bare_unless_paths_is_0() {
    for seed in 0..3 {
        let half = between(&mut Random(seed), 0.3, 0.5);
        let mut model = Gltf::new();
        for [from, to] in [[-1.5, -half], [half, 1.5]] {
            model.add(
                &block([from, -0.5, -1.5], [to, 0.0, 1.5]),
                colored([0.05, 0.4, 0.05]),
                json!({}),
            );
        }
        model.add(
            &block([-half, -0.5, -1.5], [half, -0.02, 1.5]),
            colored([0.7, 0.45, 0.25]),
            json!({}),
        );
        let [level, buried] = ["", "paths = 0"].map(|settings| Capped::of(&model, settings));
        for z in steps(-1.2, 1.2, 8) {
            assert!(
                !level.has_snow_at(0.0, -0.02, z) && level.has_snow_at(1.0, 0.0, z),
                "seed {seed}"
            );
            assert!(buried.has_snow_at(0.0, -0.02, z), "seed {seed}");
        }
    }
}

#[test]
fn each_tier_of_a_steep_pine_has_a_cap_all_round() {
    for seed in 0..3 {
        let radius = between(&mut Random(seed), 0.9, 1.0);
        let tier = |foot: f32| {
            super::snowfall::lathe(
                &[[0.0, foot], [radius - 0.15 * foot, foot], [0.0, foot + 2.4]],
                8,
            )
        };
        let snow = Capped::of(&red([0.0, 1.2, 2.4].map(tier)), "").snow;
        for (foot, turn) in [0.0, 1.2, 2.4]
            .into_iter()
            .flat_map(|foot| steps(0.1, 6.0, 7).map(move |turn| (foot, turn)))
        {
            let way = Quat::from_rotation_y(turn) * Vec3::X;
            let is_capped = |height: f32| {
                crossings(&snow, Vec3::Y * (foot + height) + 3.0 * way, -way)
                    .any(|(distance, _)| distance < 3.0)
            };
            assert!(
                steps(0.6, 1.6, 10).any(is_capped),
                "seed {seed}: the tier at {foot} is bare at {turn}"
            );
        }
    }
}

#[test]
fn a_town_on_a_vast_ground_is_refused_and_not_buried() {
    let town = red([
        block([-1000.0, -0.1, -1000.0], [1000.0, 0.0, 1000.0]),
        block([0.0; 3], [8.0; 3]),
    ]);
    let run = project(
        "texture",
        &town,
        "recipe = [{ effect = 'snow', form = 'mesh' }]",
    )
    .run(&["build"]);
    run.assert_failed(1, &["model.glb", "2000 units across", "would bury"]);
}

#[test]
fn what_caps_cannot_use_is_reported() {
    let model = red([Mesh::cube()]);
    let said = |settings: &str| project("texture", &model, settings).run(&["build"]);
    said(&format!("maps = ['mask']\n{}", recipe("")))
        .assert_failed(1, &["model.glb", "`maps` leaves out"]);
    said(&format!("size = 64\n{}", recipe(""))).assert_failed(0, &["`size` does nothing"]);
    said(&recipe("texture_scale = 3"))
        .assert_failed(0, &["`texture_scale` does nothing", "adds no picture"]);
    said("size = 64\nrecipe = [{ effect = 'snow', icicles = 1 }]")
        .assert_failed(0, &["`icicles` does nothing"]);
    assert!(!said(&recipe("icicles = 1")).stderr.contains("does nothing"));
}

#[test]
#[ignore = "needs the corpus, Node and the packages of tests/clients"]
fn real_models_keep_to_their_budgets_and_pass_the_khronos_validator() {
    let project = Project::new(
        "[texture.winter]\ninput = 'models/**/*.gl*'\nrecipe = [{ effect = 'snow', form = 'mesh', icicles = 0.5 }]\n\
         [texture.baked]\ninput = 'models/everything.glb'\nsize = 64\nrecipe = [{ effect = 'snow', form = 'both' }, { effect = 'dissolve' }]",
    );
    for folder in ["kit", "outdoors", "models"] {
        project.copy_in(&corpus(folder), &format!("models/{folder}"));
    }
    project.write("models/everything.glb", everything().glb());
    project.build();
    let files = written_models(&project);
    assert_valid(&files);
    let stylised = Vec::from_iter(files.iter().filter(|file| {
        file.components()
            .any(|part| part.as_os_str() == "kit" || part.as_os_str() == "outdoors")
    }));
    assert!(stylised.len() > 20);
    for file in stylised {
        let [snow, own] = split(&Model::open(file));
        assert!((1..=own.len().max(2000)).contains(&snow.len()), "{file:?}");
        assert!(flickering_share(&snow, &own, 0.001) < 0.005, "{file:?}");
    }
}
