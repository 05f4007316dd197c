//! Every key in the schema, wherever it may stand, either changes the outputs or is reported. And once it has changed
//! them, a build that follows another equals a clean one. `keys.toml` has a sample for each key.

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3A;
use image::RgbaImage;
use serde::Deserialize;
use serde_json::{Value, json};

use super::fixtures::*;
use crate::importing::aseprite_file::{self, AsepriteFile};
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, Random};

/// Each source's name, and its path.
const SOURCES: [(&str, &str); 6] = [
    ("still", "still.png"),
    ("sheet", "sheet.png"),
    ("numbered", "numbered"),
    ("aseprite", "moving.aseprite"),
    ("psd", "flat.psd"),
    ("model", "model.glb"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    value: Option<Value>,
    with: Option<Value>,
    inside: Option<Value>,
    on: Option<Vec<String>>,
    tested: Option<String>,
}

/// One key in one place, as one line of a manifest.
struct Case {
    key: String,
    family: String,
    /// The target's table without the key, and with it.
    tables: [Value; 2],
}

fn samples() -> BTreeMap<String, Sample> {
    toml::from_str(include_str!("keys.toml")).unwrap()
}

fn schema() -> Value {
    serde_json::from_str(&Project::new("").run(&["schema"]).stdout).unwrap()
}

/// The keys of the tables that `schema` allows, directly, in a list or by name.
fn properties(schema: &Value, prefix: &str) -> BTreeMap<String, Value> {
    let own = schema["properties"].as_object().into_iter().flatten();
    let mut found: BTreeMap<_, _> = own
        .map(|(key, inner)| (format!("{prefix}{key}"), inner.clone()))
        .collect();
    for choice in schema["anyOf"].as_array().into_iter().flatten() {
        found.extend(properties(choice, prefix));
    }
    if let Some(items) = schema.get("items") {
        found.extend(properties(items, prefix));
    }
    if let Some(named) = schema.get("additionalProperties") {
        found.extend(properties(named, &format!("{prefix}x.")));
    }
    found
}

/// The paths of the keys of a table, such as `camera.fov`. A key that has a sample is not looked into.
fn key_paths(table: &Value, prefix: &str, samples: &BTreeMap<String, Sample>) -> Vec<String> {
    let mut paths = Vec::new();
    for (path, inner) in properties(table, prefix) {
        if !samples.contains_key(&path) {
            let below = key_paths(&inner, &format!("{path}."), samples);
            assert!(
                !below.is_empty(),
                "`{path}` needs a sample in tests/suite/building/keys.toml"
            );
            paths.extend(below);
        } else if samples[&path].tested.is_none() {
            paths.push(path);
        }
    }
    paths
}

/// The kinds of target, each with the schema of its table.
fn families(schema: &Value) -> Vec<(&String, &Value)> {
    let all = schema["properties"].as_object().unwrap().iter();
    all.map(|(name, inner)| (name, &inner["additionalProperties"]))
        .filter(|(_, target)| target["properties"]["input"].is_object())
        .collect()
}

fn merged(mut table: Value, more: Option<&Value>) -> Value {
    for (key, value) in more.and_then(Value::as_object).into_iter().flatten() {
        table[key] = match table[key].is_object() && value.is_object() {
            true => merged(table[key].take(), Some(value)),
            false => value.clone(),
        };
    }
    table
}

fn with_key(table: &Value, path: &str, sample: &Sample) -> Value {
    let nested = path.rsplit('.').fold(
        sample.value.clone().unwrap(),
        |value, key| json!({ key: value }),
    );
    merged(table.clone(), Some(&nested))
}

/// A target of one source. Models are kept small, so that hundreds of them bake quickly.
fn plain_target(schema: &Value, source: &str) -> Value {
    let mut table = match source {
        "sheet" => json!({"cell": 8}),
        "still" | "numbered" | "psd" => json!({"frames": 2}),
        "model" => json!({"camera": {"size": 24}, "frames": 2}),
        _ => json!({}),
    };
    let keys = table.as_object_mut().unwrap();
    keys.retain(|key, _| schema["properties"][key].is_object());
    table
}

fn cases(samples: &BTreeMap<String, Sample>) -> Vec<Case> {
    let (schema, mut cases) = (schema(), Vec::new());
    for (family, target) in families(&schema) {
        for (is_entry, place) in [(false, target), (true, &target["properties"]["input"])] {
            for key in key_paths(place, "", samples) {
                let sample = &samples[&key];
                let is_tried = |(source, _): &(&str, &str)| {
                    sample.on.as_ref().is_none_or(|on| {
                        on.iter()
                            .any(|name| name == source || *name == format!("{source} in {family}"))
                    })
                };
                let is_allowed = |with: &&Value| {
                    with.as_object()
                        .unwrap()
                        .keys()
                        .all(|key| target["properties"][key].is_object())
                };
                let contexts = [None]
                    .into_iter()
                    .chain(sample.with.as_ref().filter(is_allowed).map(Some));
                for ((source, path), with) in contexts.flat_map(|with| {
                    SOURCES
                        .into_iter()
                        .filter(is_tried)
                        .map(move |source| (source, with))
                }) {
                    let around = merged(
                        merged(plain_target(target, source), with),
                        Some(&json!({"input": path})),
                    );
                    let own = merged(json!({}), sample.inside.as_ref());
                    let tables =
                        [own.clone(), with_key(&own, &key, sample)].map(|own| match is_entry {
                            true => json!({"input": merged(json!({"path": path}), Some(&own))}),
                            false => own,
                        });
                    let tables = tables.map(|own| merged(around.clone(), Some(&own)));
                    cases.push(Case {
                        key: key.clone(),
                        family: family.clone(),
                        tables,
                    });
                }
            }
        }
    }
    cases
}

fn inline(table: &Value) -> String {
    toml::Value::try_from(table).unwrap().to_string()
}

/// Case `n` is target `tn`, on line `n + 1`. The line of a case that is `left_out` is blank.
fn manifest(cases: &[Case], side: usize, left_out: &BTreeSet<usize>) -> String {
    let line = |(index, case): (usize, &Case)| match left_out.contains(&index) {
        true => "\n".into(),
        false => format!(
            "{}.t{index} = {}\n",
            case.family,
            inline(&case.tables[side])
        ),
    };
    cases.iter().enumerate().map(line).collect()
}

/// Soft-edged noise in cells of 8, with a clear border in each cell and one magenta pixel.
fn art(seed: u64, [width, height]: [u32; 2]) -> RgbaImage {
    let mut random = Random(seed);
    RgbaImage::from_fn(width, height, |x, y| {
        let [red, green, blue, alpha, ..] = random.bits().to_le_bytes();
        match (x % 8, y % 8) {
            (0, _) | (_, 0) => [0; 4],
            (3, 3) => [255, 0, 255, 255],
            _ => [red, green, blue, alpha | 128],
        }
        .into()
    })
}

/// A PSD with no layers.
fn flat_psd(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = b"8BPS\0\x01\0\0\0\0\0\0\0\x04".to_vec();
    bytes.extend(
        [image.height(), image.width()]
            .map(u32::to_be_bytes)
            .concat(),
    );
    bytes.extend([
        0, 8, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0, 2, 255, 255, 0, 0,
    ]);
    bytes.extend((0..4).flat_map(|channel| image.pixels().map(move |pixel| pixel[channel])));
    bytes
}

/// A textured box called `body` that walks away, under a ball called `layer` that shades it.
fn walker(clip: &str, ball: f32) -> Vec<u8> {
    let mut model = Gltf::new();
    let paint = json!({"pbrMetallicRoughness": {"baseColorTexture": model.texture(&art(9, [64, 64])), "metallicFactor": 0}});
    let ball = Mesh::sphere(6).moved(Affine3A::from_scale([ball; 3].into()));
    let child = model.add(
        &ball,
        json!({}),
        json!({"name": "layer", "translation": [0.1, 1.2, 0.2]}),
    );
    let body = model.add(
        &Mesh::cube(),
        paint,
        json!({"name": "body", "children": [child]}),
    );
    model.clip(
        clip,
        body,
        "translation",
        &[
            (0.0, [0.0; 3]),
            (0.25, [0.0, 0.3, 1.0]),
            (0.5, [0.0, 0.0, 2.0]),
        ],
    );
    model.glb()
}

fn project_with_sources() -> Project {
    let project = Project::new("");
    for (seed, name) in (0..).zip(["still", "sheet", "normal"]) {
        project.write_png(&format!("{name}.png"), &art(seed, [24, 16]));
    }
    // One is wide and one is tall, so that turning a frame packs them tighter.
    project.write_png("numbered/sub/run_1.png", &art(3, [24, 16]));
    project.write_png("numbered/sub/run_2.png", &art(4, [16, 24]));
    project.write("flat.psd", flat_psd(&art(5, [24, 16])));
    let frame =
        |file: AsepriteFile, seed| file.cel(0, [0, 0], 0, &art(seed, [24, 16])).end_frame(100);
    let moving = (6..9).fold(
        AsepriteFile::new([24, 16]).layer(aseprite_file::PLAIN),
        frame,
    );
    project.write("moving.aseprite", moving.bytes());
    project.write("model.glb", walker("Walk", 0.6));
    project.write("moves.glb", walker("Run", 0.9));
    project
}

/// Builds, and gives the exit status and what was said of each case.
fn messages(project: &Project) -> (Option<i32>, BTreeMap<usize, String>) {
    let run = project.run(&["build", "--json"]);
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    let mut said = BTreeMap::<usize, String>::new();
    for event in ["warning", "error", "failed"]
        .iter()
        .flat_map(|kind| run.events(kind))
    {
        let message = event["message"].as_str().unwrap();
        let by_target = || event["target"].as_str()?[1..].parse().ok();
        let by_line = || Some(event["line"].as_u64()? as usize - 1);
        let by_text = || {
            Some(
                message
                    .strip_prefix("pipeline.toml:")?
                    .split(':')
                    .next()?
                    .parse::<usize>()
                    .ok()?
                    - 1,
            )
        };
        let case = by_target().or_else(by_line).or_else(by_text);
        let case = case.unwrap_or_else(|| panic!("no line is named in {event}"));
        *said.entry(case).or_default() += message;
    }
    (run.status, said)
}

fn files_of(outputs: &Tree, case: usize) -> Vec<(&String, &Vec<u8>)> {
    let folder = format!("t{case}/");
    let files = outputs
        .range(folder.clone()..)
        .take_while(|(name, _)| name.starts_with(&folder));
    files
        .filter(|(name, _)| !name.ends_with(".fxbake-record"))
        .collect()
}

#[test]
fn each_key_of_a_target_or_an_entry_changes_the_outputs_or_is_reported() {
    let cases = cases(&samples());
    let (edited, clean) = (project_with_sources(), project_with_sources());
    // A manifest with errors bakes nothing, so the lines that are refused are taken out.
    let (mut refused, mut said) = (BTreeSet::new(), BTreeMap::new());
    loop {
        clean.write("pipeline.toml", manifest(&cases, 1, &refused));
        let (status, messages) = messages(&clean);
        let is_refused = !clean.path("output").exists();
        assert!(!is_refused || (status == Some(2) && !messages.is_empty()));
        refused.extend(messages.keys().filter(|_| is_refused));
        said.extend(messages);
        if !is_refused {
            break;
        }
    }
    edited.write("pipeline.toml", manifest(&cases, 0, &refused));
    messages(&edited);
    let (before, after) = (edited.outputs(), clean.outputs());
    edited.write("pipeline.toml", clean.read("pipeline.toml"));
    messages(&edited);
    let rebuilt = edited.outputs();

    let mut faults = Vec::new();
    let mut never_acted: BTreeSet<_> = cases.iter().map(|case| &case.key).collect();
    for (index, case) in cases.iter().enumerate() {
        let [before, after, rebuilt] =
            [&before, &after, &rebuilt].map(|outputs| files_of(outputs, index));
        let message = said.get(&index).map_or("", String::as_str);
        let line = format!("{} = {}", case.family, inline(&case.tables[1]));
        let has_acted = !after.is_empty() && (before != after || message.contains("budget of"));
        if has_acted {
            never_acted.remove(&case.key);
        }
        if has_acted && message.contains(&format!("`{}` does nothing", case.key)) {
            faults.push(format!(
                "`{}` acts, though it is said not to: {line}",
                case.key
            ));
        }
        if !after.is_empty()
            && before == after
            && !case
                .key
                .split('.')
                .any(|part| part != "x" && message.contains(part))
        {
            faults.push(format!("`{}` is passed over in silence: {line}", case.key));
        }
        assert!(!after.is_empty() || !message.is_empty(), "{line}");
        if !after.is_empty() && rebuilt != after {
            faults.push(format!(
                "`{}` is missing from a cache key: {line}",
                case.key
            ));
        }
    }
    faults.extend(
        never_acted
            .iter()
            .map(|key| format!("the sample of `{key}` changes nothing anywhere")),
    );
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_key_at_the_top_changes_the_outputs_or_is_reported() {
    let (mut schema, samples) = (schema(), samples());
    let families: Vec<String> = families(&schema)
        .iter()
        .map(|(name, _)| name.to_string())
        .collect();
    let top = schema["properties"].as_object_mut().unwrap();
    top.retain(|key, _| !families.contains(key));
    for key in key_paths(&schema, "", &samples) {
        let (sample, project) = (&samples[&key], project_with_sources());
        let plain = merged(
            json!({"atlas": {"t0": {"input": "still.png"}}}),
            sample.inside.as_ref(),
        );
        let [before, after] = [plain.clone(), with_key(&plain, &key, sample)].map(|manifest| {
            project.write("pipeline.toml", toml::to_string(&manifest).unwrap());
            let run = project.run(&["build"]);
            let mut outputs = project.outputs();
            outputs.retain(|name, _| !name.ends_with(".fxbake-record"));
            (
                outputs,
                run.stderr
                    .contains(&format!("`{}`", key.rsplit('.').next().unwrap())),
            )
        });
        assert!(
            before.0 != after.0 || after.1,
            "`{key}` is passed over in silence"
        );
    }
}
