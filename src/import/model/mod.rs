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

use crate::diagnostic::{Result, bail, contain_panic};

use crate::scene::document::{index_of, item, list};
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
    let budget = Budget::default();
    let source = buffers::Source { path, read };
    open(bytes, &source, &budget)
        .and_then(|document| understand(document, &budget))
        .map_err(|error| error.in_file(path))
}

/// Gives `scene` the clips of another file, which need have no mesh.
pub fn borrow_clips(scene: &mut Scene, path: &str, bytes: &[u8], read: ReadSideFile) -> Result<()> {
    let read_rig = || {
        let (budget, (json, binary)) = (Budget::default(), container::open(bytes)?);
        let document = Document {
            views: buffers::views(&json, binary, &buffers::Source { path, read }, &budget)?,
            pictures: BTreeMap::new(),
            json,
        };
        let (nodes, _) = nodes::read(&document, &budget)?;
        let mut clips = clips::read(
            &document,
            &nodes,
            &materials::read(&document, &BTreeSet::new())?.list,
            &budget,
        )?;
        if clips.is_empty() {
            bail!("it has no clips for `clips_from`");
        }
        clips.iter_mut().for_each(|clip| {
            clip.channels
                .retain(|channel| !matches!(channel.property, Property::Material(_)))
        });
        // Without a skin, every node is taken for a bone.
        let joints = BTreeSet::from_iter(
            list(&document.json["skins"])
                .iter()
                .flat_map(|skin| list(&skin["joints"]))
                .filter_map(index_of),
        );
        let bones = (0..nodes.len())
            .filter(|node| joints.is_empty() || joints.contains(node))
            .collect();
        Ok((nodes, bones, clips))
    };
    let (nodes, bones, clips) = read_rig().map_err(|error| error.in_file(path))?;
    scene.borrow_clips(path, &nodes, &bones, clips)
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
