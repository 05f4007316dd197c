//! The pictures that a model uses as its textures, which a folder's search must not take for sprites.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::limits::FILE_BYTES;
use crate::manifest::paths::{join, split, tidy};

#[derive(Deserialize)]
struct Model {
    images: Vec<Image>,
}

#[derive(Deserialize)]
struct Image {
    uri: Option<String>,
}

/// The paths of the pictures that `model` names. A damaged model has none; it fails when it is baked.
pub fn side_pictures(root: &Path, model: &str) -> Vec<String> {
    let images = images(&root.join(model)).unwrap_or_default();
    let uris = images.into_iter().filter_map(|image| image.uri);
    uris.filter(|uri| !uri.starts_with("data:"))
        .map(|uri| {
            tidy(&join(
                split(model).0,
                &percent_decode_str(&uri).decode_utf8_lossy(),
            ))
        })
        .collect()
}

/// Reads only the JSON, which in a `.glb` is the first chunk.
fn images(path: &Path) -> Option<Vec<Image>> {
    let mut file = File::open(path).ok()?;
    let mut head = [0; 20];
    file.read_exact(&mut head).ok()?;
    let (start, length) = match head.starts_with(b"glTF") {
        true => (
            &[][..],
            u32::from_le_bytes(*head[12..].first_chunk()?).into(),
        ),
        false => (
            head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head),
            FILE_BYTES,
        ),
    };
    let json = BufReader::new(start.chain(file.take(length)));
    let model = Model::deserialize(&mut serde_json::Deserializer::from_reader(json));
    Some(model.ok()?.images)
}
