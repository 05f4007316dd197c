//! Damaged manifests give errors that can be shown, and never a panic.

use serde_json::json;

use super::{Change, Manifest};
use crate::files::Files;

const SOUND: &str = r##"output = "out\put"
cache = "s3://bucket/é"
[recipes]
edge = [{ effect = "outline", width = 2, color = "#fff", shape = "cross", only = true }]
burn = ["edge", { effect = "dissolve", amount = { from = 0, to = 1.0, ease = "in" }, edge_color = ["red", "blue"] }]
[[recipes.long]]
effect = "snow" # a note
direction = [0, 1, 0]
noise_texture = "noise.png"
[atlas.a]
input = ["in", "!**/wip/**", { path = "x.png", cell = [8, 8], margin = 1, pivot = [0, 1], color_key = "pink" }]
variants = { lit = "edge" }
formats = ["json", "libgdx"]
maps = "normal"
max_size = 512
[texture.b]
input = { path = "*.glb", size = 64 }
recipe = "long"
uv = "second"
maps = ["mask", "glb"]
[flipbook.c]
input = "m.glb"
recipe = "burn"
preview = "gif"
clips = ["Walk*"]
camera = { size = 32, yaw = { from = 0, to = 90 }, projection = "perspective", distance = 2 }
light.direction = { from = [1, 0], to = [0, 1, 1] }
light.color = { from = "red", to = "rgb(0 0 255 / 50%)" }
"##;

#[rustfmt::skip]
const SPLINTERS: [&str; 30] = [
    "", "\"", "'", "\\", "\n", "[", "]", "{", "}", "=", ",", ".", "#", "é", "\0", "nan", "-inf", "1e99", "-1", "0",
    "99999999999999999999999", "0x10", "1979-05-27", "[]", "{}", "true", "\"burn\"", "\"none\"", "\"\"", "\"\"\"",
];

/// Replaces words and marks with splinters, or with other pieces of the text.
fn damaged(seed: u32) -> String {
    let mut stream = blake3::Hasher::new()
        .update(&seed.to_le_bytes())
        .finalize_xof();
    let mut below = |bound: usize| {
        let mut bytes = [0; 4];
        stream.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % bound
    };
    let lines = SOUND.split_inclusive([' ', '\n']);
    let mut pieces: Vec<&str> = match seed % 2 {
        0 => lines.collect(),
        _ => lines
            .flat_map(|word| word.split_inclusive(['"', '.', '[']))
            .collect(),
    };
    let mut text = String::new();
    for _ in 0..=below(3) {
        let (at, other) = (below(pieces.len()), pieces[below(pieces.len())]);
        let piece = [other, SPLINTERS[below(SPLINTERS.len())]][below(3).min(1)];
        let ending = &pieces[at][pieces[at].trim_end_matches([' ', '\n', ',']).len()..];
        pieces.splice(at..=at, [piece, ending]);
        text = pieces.concat();
    }
    text
}

#[test]
fn a_damaged_manifest_is_read_or_refused_at_a_line_and_can_still_be_edited() {
    let folder = tempfile::tempdir().unwrap();
    let read =
        |text: &str| Manifest::of_text(&Files::new(folder.path()), "pipeline.toml", &text.into());
    assert_eq!(read(SOUND).err(), None);
    let changes = [
        ("edge", "outline", "width", json!(2), json!(null)),
        ("long", "snow", "direction", json!([0, 1, 0]), json!([1, 1])),
        (
            "long",
            "snow",
            "noise_texture",
            json!("noise.png"),
            json!(null),
        ),
        ("long", "snow", "seed", json!(null), json!(4)),
    ];
    let changes = changes.map(|(recipe, effect, key, was, value)| {
        let at = super::Address(["recipes", recipe, "0"].map(String::from).into());
        let seen = json!({ "recipes": { recipe: [{ "effect": effect }] } });
        Change {
            at,
            file: None,
            key: vec![key.into()],
            was,
            value,
            seen,
            is_entry_spare: false,
        }
    });
    let mut refused = 0;
    for seed in 0..3000 {
        let text = damaged(seed);
        let errors = read(&text).err().unwrap_or_default();
        refused += usize::from(!errors.is_empty());
        for error in &errors {
            assert!(error.line().is_some(), "seed {seed}: {error}");
            assert!(
                error.render(false).contains("pipeline.toml"),
                "seed {seed}: {error}"
            );
        }
        if let Ok((edited, _)) = changes[seed as usize / 2 % changes.len()].applied_to(&text) {
            assert!(
                !errors.is_empty() || read(&edited).is_ok(),
                "seed {seed}: {edited}"
            );
        }
    }
    assert!((1500..3000).contains(&refused), "{refused} were refused");
}
