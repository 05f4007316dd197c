//! glTF files into scenes.

mod buffers;
mod clips;
mod container;
mod draco;
mod materials;
mod meshes;
mod nodes;
mod textures;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::diagnostic::{Result, bail, contain_panic};
use crate::limits;
use crate::scene::document::{item, list};
use crate::scene::{Document, Names, Scene};
pub use textures::decode as decode_texture;

/// Reads a side file, given its path relative to the manifest.
pub type ReadSideFile<'a> = &'a (dyn Fn(&str) -> Result<Arc<[u8]>> + Sync);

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
    let budget = Budget(Cell::new(limits::MODEL_NUMBERS));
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
    let (nodes, node_order) = nodes::read(&document, budget)?;
    let used = meshes::used_materials(&document, &nodes)?;
    let materials = materials::read(&document, &used)?;
    let meshes = meshes::read(&document, &nodes, &materials, budget)?;
    let skins = nodes::skins(&document, &nodes, &meshes, budget)?;
    let clips = clips::read(&document, &nodes, budget)?;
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

/// How many more numbers may be unpacked. A small file can name the same large data many times.
struct Budget(Cell<usize>);

impl Budget {
    fn spend(&self, count: usize, width: usize) -> Result<()> {
        let Some(left) = self.0.get().checked_sub(count.saturating_mul(width)) else {
            bail!(
                "the model unpacks to more than the limit of {} numbers",
                limits::MODEL_NUMBERS
            );
        };
        self.0.set(left);
        Ok(())
    }
}
