//! Damaged models get an error that names the file and the cause, and never a panic.

use serde_json::json;

use super::writing::everything;
use super::*;
use crate::support::Random;
use crate::support::gltf::Mesh;

/// How a build reports a panic that it caught.
const CAUGHT: [&str; 4] = [
    "cannot read the model",
    "cannot read it",
    "cannot export it",
    "driver failed",
];

/// Bakes every file as a texture and through a camera, and gives each failure's path and message.
fn failures(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<(String, String)> {
    let project = Project::new(&format!(
        "[texture.flat]\ninput = \"in\"\nsize = 32\n{HARD_SNOW}\n\
         [flipbook.seen]\ninput = \"in\"\nframes = 2\nclips = [\"*\"]\ncamera = {{ size = 8 }}"
    ));
    project.write("in/sound.glb", everything().glb());
    for (name, bytes) in files {
        project.write(&format!("in/{name}"), bytes);
    }
    let run = project.run(&["build", "--json"]);
    run.assert_failed(1, &[]);
    assert!(project.path("output/flat/sound.glb").exists());
    let text = |event: &Value, key: &str| event[key].as_str().unwrap().to_owned();
    let failed = run.events("failed");
    let failures: Vec<_> = failed
        .iter()
        .map(|event| (text(event, "file"), text(event, "message")))
        .collect();
    for (file, message) in &failures {
        assert!(
            !CAUGHT.iter().any(|words| message.contains(words)),
            "{file}: {message}"
        );
    }
    failures
}

fn with(pointer: &str, value: Value) -> Vec<u8> {
    let mut model = everything();
    let (holder, key) = pointer.rsplit_once('/').unwrap();
    model.json.pointer_mut(holder).unwrap()[key] = value;
    model.glb()
}

#[test]
fn each_kind_of_damage_is_named() {
    let whole = everything().glb();
    let quad = |change: fn(&mut Mesh)| {
        let mut mesh = Mesh::quad();
        change(&mut mesh);
        Gltf::of(&mesh, json!({})).glb()
    };
    let mut crowd = Gltf::of(&Mesh::sphere(8), json!({}));
    let zeros = crowd.push(
        "accessors",
        json!({"componentType": 5126, "type": "VEC3", "count": 100_000}),
    );
    crowd.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros}}});
    let cases = [
        (Vec::new(), "empty"),
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (b"glTF\x02\0\0\0\x04\0\0\0".to_vec(), "header"),
        (
            br#"{"asset": {"version": "2.0"}, "nodes": ["#.to_vec(),
            "truncated",
        ),
        (b"\x89PNG\r\n\x1a\n".to_vec(), "not a glTF model"),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n".to_vec(),
            "LFS",
        ),
        (with("/asset/version", json!("1.0")), "version 1.0"),
        (
            with("/extensionsRequired", json!(["VENDOR_splats"])),
            "VENDOR_splats",
        ),
        (with("/nodes/2/children", json!([1])), "cycle"),
        (with("/nodes/0/children", json!([0])), "cycle"),
        (with("/nodes/0/mesh", json!(9)), "meshes[9]"),
        (
            with("/nodes/2/scale", json!([1e30, 1e30, 1e30])),
            "past the limit",
        ),
        (
            with("/meshes/0/primitives/0/attributes/POSITION", json!(99)),
            "accessors[99]",
        ),
        (
            with("/meshes/0/primitives/0/material", json!(99)),
            "materials[99]",
        ),
        (with("/accessors/0/count", json!(25)), "past the end"),
        (
            with("/accessors/0/count", json!(4_000_000_000_u64)),
            "past the limit",
        ),
        (with("/accessors/1/count", json!(3)), "NORMAL has 3"),
        (
            with("/bufferViews/1/byteOffset", json!(u64::MAX)),
            "runs past",
        ),
        (with("/bufferViews/0/byteLength", json!(90)), "images[0]"),
        (with("/skins/0/joints", json!([1])), "joint 1"),
        (with("/scenes", json!([{"nodes": [1]}])), "no triangles"),
        (quad(|mesh| mesh.indices[4] = 4), "index 4"),
        (quad(|mesh| mesh.positions[2][1] = f32::NAN), "NaN"),
        (crowd.glb(), "22400000 triangles"),
    ];
    let name = |case: usize| format!("{case}.glb");
    let failures = failures(
        cases
            .iter()
            .enumerate()
            .map(|(case, (bytes, _))| (name(case), bytes.clone())),
    );
    for (case, (_, cause)) in cases.iter().enumerate() {
        let own = failures
            .iter()
            .filter(|(file, _)| *file == format!("in/{}", name(case)));
        let messages: Vec<&String> = own.map(|(_, message)| message).collect();
        let named = messages.len() == 2 && messages.iter().all(|message| message.contains(cause));
        assert!(
            named,
            "case {case} should say {cause:?} twice: {messages:?}"
        );
    }
}

/// The pointer of every value in `json`.
fn pointers(json: &Value, pointer: String, found: &mut Vec<String>) {
    for (key, member) in json.as_object().into_iter().flatten() {
        pointers(member, format!("{pointer}/{key}"), found);
    }
    for (index, item) in json.as_array().into_iter().flatten().enumerate() {
        pointers(item, format!("{pointer}/{index}"), found);
    }
    found.extend((!pointer.is_empty()).then_some(pointer));
}

/// Overwrites a few bytes from `start` on, or cuts the file short.
pub fn scramble(mut bytes: Vec<u8>, start: usize, random: &mut Random) -> Vec<u8> {
    let length = (bytes.len() - start) as u32;
    for _ in 0..1 + random.below(6) {
        bytes[start + random.below(length) as usize] =
            [0, 0x7f, 0xff, random.bits() as u8][random.below(4) as usize];
    }
    if random.below(10) == 0 {
        bytes.truncate(random.below(length) as usize);
    }
    bytes
}

fn mutant(random: &mut Random) -> Vec<u8> {
    let mut model = everything();
    if random.below(4) == 0 {
        let bytes = model.glb();
        let start = [0, bytes.len() - model.binary.len()][random.below(2) as usize];
        return scramble(bytes, start, random);
    }
    let oddities = json!([
        null,
        -1,
        0.5,
        1e38,
        1e-38,
        65_536,
        u64::MAX,
        5120,
        "",
        "MAT4",
        "SCALAR",
        true,
        [],
        [0],
        [[]],
        {}
    ]);
    for _ in 0..1 + random.below(2) {
        let mut all = Vec::new();
        pointers(&model.json, String::new(), &mut all);
        let pointer = &all[random.below(all.len() as u32) as usize];
        *model.json.pointer_mut(pointer).unwrap() = match random.below(2) {
            0 => random.below(12).into(),
            _ => oddities[random.below(16) as usize].clone(),
        };
    }
    model.glb()
}

/// Bakes `count` files that `damage` makes. Some must fail and some must still bake.
pub fn assert_survives(count: u64, damage: impl Fn(&mut Random) -> Vec<u8>) {
    let files = (0..count).map(|seed| (format!("seed{seed}.glb"), damage(&mut Random(seed))));
    let failed = failures(files).len() as u64;
    assert!(
        failed > count / 10 && failed < 2 * count,
        "{failed} of {} bakes failed",
        2 * count
    );
}

#[test]
fn randomly_damaged_models_bake_or_fail_cleanly() {
    let count = std::env::var("FXBAKE_MUTANTS").map_or(300, |count| count.parse().unwrap());
    assert_survives(count, mutant);
}
