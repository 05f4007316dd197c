//! glTF files into scenes.

mod bleed;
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

use crate::diagnostic::{Result, bail, contain_panic};

use crate::scene::document::{item, list};
use crate::scene::{Document, Names, Property, Scene, material_name};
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
        materials: list(&json["materials"])
            .iter()
            .enumerate()
            .map(|(index, material)| {
                material_name(material["name"].as_str().unwrap_or_default(), index)
            })
            .chain(
                ["default".into()]
                    .into_iter()
                    .filter(|_| json["materials"].is_null()),
            )
            .collect(),
        nodes: nodes
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect(),
    })
}

pub fn scene(path: &str, bytes: &[u8], read: ReadSideFile) -> Result<Scene> {
    let read_scene = || {
        let (budget, source) = (Budget::default(), buffers::Source { path, read });
        let mut document = open(bytes, &source, &budget)?;
        document.pictures = textures::files(&document, &source)?;
        understand(document, Purpose::Drawing, &budget)
    };
    read_scene().map_err(|error| error.in_file(path))
}

/// Gives `scene` the clips of another file, which need have no mesh.
pub fn borrow_clips(scene: &mut Scene, path: &str, bytes: &[u8], read: ReadSideFile) -> Result<()> {
    let read_rig = || {
        let budget = Budget::default();
        let document = open(bytes, &buffers::Source { path, read }, &budget)?;
        let rig = understand(document, Purpose::Clips, &budget)?;
        if rig.clips.is_empty() {
            bail!("it has no clips for `clips_from`");
        }
        Ok(rig)
    };
    scene.borrow_clips(path, &read_rig().map_err(|error| error.in_file(path))?)
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Drawing,
    /// Its pictures are not read, and it need have no triangles.
    Clips,
}

/// The document without its pictures.
fn open(bytes: &[u8], source: &buffers::Source, budget: &Budget) -> Result<Document> {
    let (json, binary) = container::open(bytes)?;
    let mut document = Document {
        views: buffers::views(&json, binary, source, budget)?,
        pictures: BTreeMap::new(),
        json,
    };
    contain_panic("its Draco data is damaged", || {
        draco::expand(&mut document, budget)
    })?;
    Ok(document)
}

fn understand(document: Document, purpose: Purpose, budget: &Budget) -> Result<Scene> {
    let (mut nodes, node_order) = nodes::read(&document, budget)?;
    let mut used = meshes::used_materials(&document, &nodes)?;
    match purpose {
        Purpose::Drawing if used.is_empty() => bail!("its default scene has no triangles"),
        Purpose::Drawing => {}
        Purpose::Clips => used.retain(Option::is_none),
    }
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
    let mut scene = Scene {
        images: textures::decode_all(&document, &materials.images)?,
        materials: materials.list,
        nodes,
        node_order,
        meshes,
        skins,
        clips,
        document,
    };
    bleed::bleed_clear_texels(&mut scene);
    Ok(scene)
}
