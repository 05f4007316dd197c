//! Buffers and buffer views: side files, data URIs and meshopt compression.

use std::borrow::Cow;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use meshoptimizer_rs::{Workspace, codec};
use serde::Deserialize;
use serde_json::Value;

use super::budget::Budget;
use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::scene::document::{Bytes, View, list, parse, within};

pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads a side file, given its path relative to the manifest.
pub type ReadSideFile<'a> = &'a (dyn Fn(&str) -> Result<Arc<[u8]>> + Sync);

/// A model's file, and the way to those beside it.
pub struct Source<'a> {
    pub path: &'a str,
    pub read: ReadSideFile<'a>,
}

impl Source<'_> {
    pub fn fetch(&self, uri: &str) -> Result<Bytes> {
        if is_data(uri) {
            let (_, text) = uri.split_once(',').unwrap_or_default();
            let damaged = |error| Diagnostic::new(format!("its data URI is damaged: {error}"));
            return BASE64.decode(text).map(Bytes::new).map_err(damaged);
        }
        let path = side_path(self.path, uri)?;
        let bytes = (self.read)(&path).map_err(|mut error| {
            error.message = format!("cannot read {path}: {}", error.message);
            error.file = None;
            error
        })?;
        if bytes.starts_with(b"version https://git-lfs") {
            let error = Diagnostic::new(format!("{path} is a Git LFS pointer, not the data"));
            return Err(error.hint("run `git lfs pull`"));
        }
        Ok(Bytes::new(bytes))
    }
}

pub fn is_data(uri: &str) -> bool {
    uri.starts_with("data:")
}

/// Whether a buffer is only for readers that lack meshopt.
pub fn is_fallback(buffer: &Value) -> bool {
    MESHOPT
        .iter()
        .any(|name| buffer["extensions"][name]["fallback"] == true)
}

/// The file that `uri` names, relative to the manifest as `model` is.
pub fn side_path(model: &str, uri: &str) -> Result<String> {
    let Ok(decoded) = percent_encoding::percent_decode_str(uri).decode_utf8() else {
        bail!("the URI `{uri}` is not UTF-8");
    };
    let decoded = decoded.replace('\\', "/");
    let first = decoded.split('/').next().unwrap_or_default();
    if first.is_empty() || first.ends_with(':') {
        let error = Diagnostic::new(format!("`{uri}` is not a path relative to the model"));
        return Err(error.hint("export the model with relative paths, or as a .glb"));
    }
    let mut steps: Vec<&str> = model.split('/').collect();
    steps.pop();
    for step in decoded.split('/') {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    Ok(steps.join("/"))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stretch {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meshopt {
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

pub fn views(
    json: &Value,
    mut binary: Option<Cow<[u8]>>,
    source: &Source,
    budget: &Budget,
) -> Result<Vec<View>> {
    let mut buffers = Vec::new();
    for (index, buffer) in list(&json["buffers"]).iter().enumerate() {
        buffers.push(match buffer["uri"].as_str() {
            _ if is_fallback(buffer) => Bytes::new([]),
            Some(uri) => source.fetch(uri).map_err(within("buffers", index))?,
            None => Bytes::new(binary.take().unwrap_or_default()),
        });
    }
    let views = list(&json["bufferViews"]).iter().enumerate();
    views
        .map(|(index, view)| {
            read_view(view, &buffers, budget).map_err(within("bufferViews", index))
        })
        .collect()
}

fn read_view(view: &Value, buffers: &[Bytes], budget: &Budget) -> Result<View> {
    let stretch: Stretch = parse(view)?;
    let bytes = match MESHOPT.iter().find_map(|name| view["extensions"].get(name)) {
        None => cut(&stretch, buffers)?,
        Some(packed) => {
            let (stream, format) = (cut(&parse(packed)?, buffers)?, parse::<Meshopt>(packed)?);
            budget.spend(format.count, format.byte_stride.div_ceil(4))?;
            contain_panic("its meshopt data is damaged", || {
                let damaged = |error| format!("its meshopt data is damaged: {error}");
                let bytes = unpack(&stream, &format);
                bytes.map_err(|error| Diagnostic::new(damaged(error)))
            })?
        }
    };
    Ok(View {
        bytes,
        stride: stretch.byte_stride,
    })
}

fn cut(stretch: &Stretch, buffers: &[Bytes]) -> Result<Bytes> {
    let index = stretch.buffer;
    let Some(buffer) = buffers.get(index) else {
        bail!("buffers[{index}] is named but does not exist");
    };
    match buffer.slice(stretch.byte_offset, stretch.byte_length) {
        Some(bytes) => Ok(bytes),
        None => bail!(
            "it runs past the {} bytes of buffers[{index}], which may be truncated",
            buffer.len()
        ),
    }
}

fn unpack(stream: &[u8], format: &Meshopt) -> Result<Bytes, meshoptimizer_rs::Error> {
    let (count, stride, work) = (format.count, format.byte_stride, &mut Workspace::default());
    let mut bytes = match codec::Mode::parse(&format.mode)? {
        codec::Mode::Attributes => codec::decode_vertex_buffer(count, stride, stream, work),
        codec::Mode::Triangles => codec::decode_index_buffer(count, stride, stream, work),
        codec::Mode::Indices => codec::decode_index_sequence(count, stride, stream, work),
    }?;
    match format.filter.as_deref().unwrap_or("NONE") {
        "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, work),
        "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, work),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, work),
        "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, work),
        _ => Err(meshoptimizer_rs::Error::InvalidParameter),
    }?;
    Ok(Bytes::new(bytes))
}

#[cfg(test)]
mod tests {
    use super::side_path;

    #[test]
    fn uris_become_paths_beside_the_model() {
        for (uri, path) in [
            ("my%20mesh.bin", "input/props/my mesh.bin"),
            ("100% wool.png", "input/props/100% wool.png"),
            ("./Textures\\a.png", "input/props/Textures/a.png"),
            ("../../../shared/%C3%A9.png", "../shared/é.png"),
        ] {
            assert_eq!(side_path("input/props/a.gltf", uri).unwrap(), path);
        }
    }

    #[test]
    fn uris_that_only_work_on_one_machine_are_refused() {
        for uri in [
            "C:\\art\\a.png",
            "/art/a.png",
            "file:///a.png",
            "%E9.png",
            "",
        ] {
            assert!(side_path("a.gltf", uri).is_err(), "{uri}");
        }
    }
}
