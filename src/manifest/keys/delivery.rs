//! The keys that say how pictures reach a game. They may stand at the top level, as defaults, or on a target.

use std::sync::LazyLock;

use super::shape::{Key, Keys, Shape, TOGGLE, choice, declare, number, whole};
use crate::settings::{Codec, Engine};

#[rustfmt::skip]
pub static DELIVERY: Keys = LazyLock::new(|| declare(serde_json::json!({ "images": ["png"], "resolutions": [1], "index": false }), [
    ("engine", choice(&Vec::from_iter(Engine::all().map(|engine| engine.traits().name))), "Chooses the default `formats`, and writes pictures as that engine needs them."),
    ("images", Shape::Images(image()), "The picture files to write, each a format's name or a table."),
    ("resolutions", Shape::Resolutions, "Each is baked at its own size, with every length multiplied by it."),
    ("mipmaps", TOGGLE, "Writes mip levels where a format holds them, and keeps frames apart down to an eighth. Unless set, only for a model's maps."),
    ("budget", Shape::Table(budget()), "Limits for each set of files that a game would load. A build past one fails."),
    ("index", TOGGLE, "Lists the target in `index.json` in the output folder, from which a game loads it in one call."),
]));

#[rustfmt::skip]
fn image() -> Vec<Key> {
    declare((), [
        ("format", choice(&Vec::from_iter(Codec::all().map(Codec::name))), "The format."),
        ("colors", whole(2, 256), "For `png`: the most colours of an indexed picture."),
        ("quality", whole(1, 100), "For `jpeg` (90 unless set) and for `webp`, which is lossless without it."),
        ("block", whole(4, 8), "For `astc`: the side of a block, which is 4 (the default), 5, 6 or 8."),
        ("effort", choice(&["low", "high"]), "How long the encoder may take over a smaller or better file. Unless set, between the two."),
        ("dither", number(0.0, 1.0), "For `png` with `colors`: how far gentle gradients are dithered to hide their bands. 0.7 unless set."),
    ])
}

#[rustfmt::skip]
fn budget() -> Vec<Key> {
    declare((), [
        ("download", Shape::Bytes, "The most that the files may weigh."),
        ("video_memory", Shape::Bytes, "The most that the pictures may take on the GPU."),
    ])
}
