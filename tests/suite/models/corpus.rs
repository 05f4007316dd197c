//! Real models from games and from Khronos.

use glam::Vec3;

use super::damaged::{assert_survives, scramble};
use super::*;
use crate::support::corpus;

const MODELS: usize = 25;
/// Those that the tests' own reader can read before they are baked.
const PLAIN: [&str; 14] = [
    "CesiumMan",
    "Fox",
    "GlassBrokenWindow",
    "House_1",
    "Knight",
    "NegativeScaleTest",
    "NormalTangentMirrorTest",
    "Striker",
    "TallWallEntrance",
    "TextureEncodingTest",
    "TextureSettingsTest",
    "VertexColorTest",
    "WaterBottle-1k",
    "kenney/building-small-a",
];

/// Bakes every model with each of `targets`, a name and its settings. Gives the models' names.
fn bake_all(targets: &[(&str, &str)]) -> (Project, Vec<String>) {
    let tables = targets.iter().map(|(name, settings)| {
        format!("[texture.{name}]\ninput = \"models/**/*.gl*\"\n{settings}\n")
    });
    let project = Project::new(&tables.collect::<String>());
    project.copy_in(&corpus("models"), "models");
    let baked = project.build().events("baked");
    let own = baked.iter().filter(|event| event["target"] == targets[0].0);
    let names: Vec<String> = own
        .map(|event| event["input"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(names.len(), MODELS);
    (project, names)
}

#[test]
#[ignore = "needs the corpus, Node and the packages of tests/clients"]
fn every_model_bakes_with_default_settings_and_passes_the_khronos_validator() {
    let (project, names) = bake_all(&[("winter", r#"recipe = [{ effect = "snow" }]"#)]);
    let files: Vec<PathBuf> = names
        .iter()
        .map(|name| project.path(&format!("output/winter/{name}.glb")))
        .collect();
    assert_valid(&files);
}

#[test]
#[ignore = "needs the corpus"]
fn snow_lies_on_what_faces_up_and_without_it_each_model_is_as_it_was() {
    // The sharpest textures have 2048 texels a side.
    let no_snow = format!("size = 2048\nmaps = [\"glb\"]\n{NO_SNOW}");
    let (project, names) = bake_all(&[("snowy", HARD_SNOW), ("bare", &no_snow)]);
    for name in &names {
        let [snowy, bare] = ["snowy", "bare"]
            .map(|target| Model::open(&project.path(&format!("output/{target}/{name}.glb"))));
        assert_snow_faces_up(name, &snowy, &bare);
        if PLAIN.contains(&name.as_str()) {
            assert_alike(
                name,
                &Model::open(&project.path(&format!("models/{name}.glb"))),
                &bare,
            );
        }
    }
}

/// Resampling blurs the sharp edges of a texture, so a few points may differ.
fn assert_alike(name: &str, before: &Model, after: &Model) {
    let has_tangents = |point: &Point| {
        before.triangles[point.triangle].corners[0]
            .tangent
            .is_some()
    };
    let position = |model: &Model, point: &Point| -> Vec3 {
        model
            .at(point, |corner| corner.position.extend(0.0))
            .truncate()
    };
    // The colour under clear texels is replaced, and never shows.
    let shown = |color: glam::Vec4| (color * color.w).with_w(color.w);
    let shares = [
        share_differing(before, |point| {
            position(before, point).distance(position(after, point)) > 1e-3
        }),
        share_differing(before, |point| {
            (shown(before.base_color(point)) - shown(after.base_color(point)))
                .abs()
                .max_element()
                > 0.1
        }),
        share_differing(before, |point| {
            before.finish(point).distance(after.finish(point)) > 0.1
        }),
        share_differing(before, |point| {
            has_tangents(point) && before.normal(point).distance(after.normal(point)) > 0.1
        }),
    ];
    let alike = shares[0] == 0.0 && shares.iter().all(|&share| share < 0.03);
    assert!(
        alike,
        "{name}: position, colour, finish and normal differ on {shares:?} of the surface"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn models_with_unique_uvs_keep_them() {
    let project = Project::new(&format!(
        "[texture.out]\ninput = \"*.glb\"\nuv = \"keep\"\nmaps = [\"mask\"]\n{HARD_SNOW}"
    ));
    for name in [
        "Avocado-meshopt-webp.glb",
        "CesiumMan.glb",
        "Fox.glb",
        "WaterBottle-1k.glb",
    ] {
        project.copy_in(&corpus(&format!("models/{name}")), name);
    }
    assert_eq!(project.build().finished()["baked"], 4);
}

#[test]
#[ignore = "needs the corpus"]
fn damaged_compressed_models_bake_or_fail_cleanly() {
    let read = |name: &str| std::fs::read(corpus(&format!("models/{name}"))).unwrap();
    let meshopt = read("Avocado-meshopt-webp.glb");
    assert_survives(40, |random| scramble(meshopt.clone(), 3000, random));

    let truck: Value = serde_json::from_slice(&read("Truck-draco.gltf")).unwrap();
    let (_, text) = truck["buffers"][0]["uri"]
        .as_str()
        .unwrap()
        .split_once(',')
        .unwrap();
    let stream = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text).unwrap();
    assert_survives(60, |random| {
        let mut binary = scramble(stream.clone(), 0, random);
        binary.resize(stream.len().next_multiple_of(4), 0);
        Gltf {
            json: truck.clone(),
            binary,
        }
        .glb()
    });
}
