//! The pictures that a model uses as its textures, which a folder's search must not take for sprites.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use serde::Deserialize;

use super::is_model;
use crate::limits::FILE_BYTES;
use crate::manifest::paths::{
    CONVERTED_EXTENSIONS, PICTURE_EXTENSIONS, has_extension, join, split, tidy,
};
use crate::manifest::spelling::folded;
use crate::scene::file_stem;

#[derive(Deserialize)]
struct Model {
    images: Vec<Image>,
}

#[derive(Deserialize)]
struct Image {
    uri: Option<String>,
}

/// The paths of the pictures that a glTF `model` names. A damaged model has none; it fails when it is baked.
pub fn side_pictures(root: &Path, model: &str) -> Vec<String> {
    if has_extension(model, &CONVERTED_EXTENSIONS) {
        return Vec::new();
    }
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

/// Those of `paths` whose names an FBX among them mentions, or an `.mtl` beside an OBJ among them. Only the name
/// counts, without its folder and extension, as that is how such a texture is found.
pub fn mentioned_pictures<'a>(
    root: &Path,
    paths: &'a [String],
) -> impl Iterator<Item = &'a String> + use<'a> {
    let with = |extension| {
        paths
            .iter()
            .filter(move |path| has_extension(path, &[extension]))
    };
    let folders = BTreeSet::from_iter(with("obj").map(|path| root.join(split(path).0)));
    let beside = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let libraries = beside.map(|entry| entry.path());
    let libraries = libraries.filter(|path| has_extension(&path.to_string_lossy(), &["mtl"]));
    let mut stems = HashSet::new();
    for file in libraries.chain(with("fbx").map(|path| root.join(path))) {
        if fs::metadata(&file).is_ok_and(|it| it.is_file() && it.len() <= FILE_BYTES) {
            add_mentioned_stems(&fs::read(file).unwrap_or_default(), &mut stems);
        }
    }
    paths.iter().filter(move |path| {
        !stems.is_empty() && !is_model(path) && stems.contains(&folded(file_stem(path)))
    })
}

/// In an `.mtl`, options come before a name that may have spaces, so each run of last words is added.
fn add_mentioned_stems(bytes: &[u8], stems: &mut HashSet<String>) {
    static EXTENSION: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(r"\.(?:{}|dds|exr|tif)", PICTURE_EXTENSIONS.join("|"));
        let syntax = syntax::Config::new().unicode(false).case_insensitive(true);
        Regex::builder()
            .syntax(syntax)
            .build(&pattern)
            .expect("the pattern is fixed")
    });
    for extension in EXTENSION.find_iter(bytes) {
        let before = &bytes[extension.start().saturating_sub(255)..extension.start()];
        let mut parts = before.rsplit(|byte| *byte < b' ' || b"/\\\"".contains(byte));
        let words = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let starts = words.match_indices(' ').map(|(at, _)| at + 1).chain([0]);
        stems.extend(starts.map(|start| folded(&words[start..])));
    }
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
