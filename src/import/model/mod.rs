//! glTF files into scenes.

mod budget;
mod buffers;
mod clips;
mod container;
mod draco;
mod materials;
mod meshes;
mod nodes;
mod textures;

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Result, contain_panic};

use crate::scene::document::{item, list};
use crate::scene::{Document, Names, Property, Scene};
use budget::Budget;
use buffers::ReadSideFile;
pub use textures::decode as decode_texture;

/// The side files that a model names, relative to the manifest, without decoding anything.
pub fn side_files(path: &str, bytes: &[u8]) -> Result<Vec<String>> {
    let find = || {
        let (json, _) = container::open(bytes)?;
        let mut holders: Vec<_> = list(&json["buffers"]).iter().collect();
        holders.retain(|buffer| !buffers::is_fallback(buffer));
        for image in textures::used_images(&json)? {
            holders.push(item(&json, "images", image)?);
        }
        let uris = holders.iter().filter_map(|holder| holder["uri"].as_str());
        uris.filter(|uri| !buffers::is_data(uri))
            .map(|uri| buffers::side_path(path, uri))
            .collect::<Result<BTreeSet<_>>>()
    };
    let files = find().map_err(|error| error.in_file(path))?;
    Ok(files.into_iter().collect())
}

/// The names of a model's clips and nodes, without decoding anything.
pub fn names(path: &str, bytes: &[u8]) -> Result<Names> {
    let (json, _) = container::open(bytes).map_err(|error| error.in_file(path))?;
    let nodes = list(&json["nodes"])
        .iter()
        .filter_map(|node| node["name"].as_str());
    Ok(Names {
        clips: clips::names(&json),
        nodes: nodes
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect(),
    })
}

pub fn scene(path: &str, bytes: &[u8], read: ReadSideFile) -> Result<Scene> {
    let budget = Budget::default();
    let source = buffers::Source { path, read };
    open(bytes, &source, &budget)
        .and_then(|document| understand(document, &budget))
        .map_err(|error| error.in_file(path))
}

fn open(bytes: &[u8], source: &buffers::Source, budget: &Budget) -> Result<Document> {
    let (json, binary) = container::open(bytes)?;
    let mut document = Document {
        views: buffers::views(&json, binary, source, budget)?,
        pictures: BTreeMap::new(),
        json,
    };
    document.pictures = textures::files(&document, source)?;
    contain_panic("its Draco data is damaged", || {
        draco::expand(&mut document, budget)
    })?;
    Ok(document)
}

fn understand(document: Document, budget: &Budget) -> Result<Scene> {
    let (mut nodes, node_order) = nodes::read(&document, budget)?;
    let used = meshes::used_materials(&document, &nodes)?;
    let materials = materials::read(&document, &used)?;
    let meshes = meshes::read(&document, &nodes, &materials, budget)?;
    let skins = nodes::skins(&document, &nodes, &meshes, budget)?;
    let clips = clips::read(&document, &nodes, &materials.list, budget)?;
    for channel in clips
        .iter()
        .flat_map(|clip| &clip.channels)
        .filter(|channel| channel.property == Property::Visible)
    {
        nodes[channel.target].is_toggled = true;
    }
    Ok(Scene {
        images: textures::decode_all(&document, &materials.images)?,
        materials: materials.list,
        nodes,
        node_order,
        meshes,
        skins,
        clips,
        document,
    })
}
