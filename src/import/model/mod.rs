//! glTF, FBX and OBJ files into scenes.

mod bleed;
mod budget;
mod buffers;
mod clips;
mod container;
mod draco;
mod fbx;
mod materials;
mod meshes;
mod nodes;
mod painting;
mod reading;
mod textures;

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::manifest::paths::{CONVERTED_EXTENSIONS, has_extension};
use crate::scene::document::{item, list};
use crate::scene::{Document, Names, Property, Scene, material_name};
use crate::settings::ViewSettings;
use budget::Budget;
pub use fbx::{Link, Role, links};
pub use materials::plain as plain_material;
pub use reading::Reading;
pub use textures::decode as decode_texture;

/// Whether a model becomes glTF as it is read. Such a one has [`links`] in place of side files.
pub fn is_converted(path: &str) -> bool {
    has_extension(path, &CONVERTED_EXTENSIONS)
}

/// The side files that a glTF model names, relative to the manifest, without decoding anything.
pub fn side_files(path: &str, bytes: &[u8]) -> Result<Vec<String>> {
    if is_converted(path) {
        return Ok(Vec::new());
    }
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
    let json = if is_converted(path) {
        let reading = Reading {
            settings: &ViewSettings::default(),
            read: &|_| Err(Diagnostic::new("names need no other file")),
            warn: &drop,
            keeps_poses: true,
        };
        open(path, bytes, &reading, Purpose::Names, &Budget::default()).map(|whole| whole.json)
    } else {
        container::open(bytes).map(|(json, _)| json)
    };
    let json = json.map_err(|error| error.in_file(path))?;
    let meshes = list(&json["meshes"]).iter();
    let mut primitives = meshes.flat_map(|mesh| list(&mesh["primitives"]));
    let has_default = primitives.any(|primitive| primitive["material"].is_null());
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
            .chain(has_default.then(|| "default".into()))
            .collect(),
        nodes: nodes
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect(),
    })
}

pub fn scene(path: &str, bytes: &[u8], reading: &Reading) -> Result<Scene> {
    let read_scene = || -> Result<Scene> {
        let (budget, read) = (Budget::default(), reading.read);
        let mut document = open(path, bytes, reading, Purpose::Drawing, &budget)?;
        if !is_converted(path) {
            painting::paint(&mut document, reading)?;
        }
        let source = buffers::Source { path, read };
        document.pictures = textures::files(&document, &source)?;
        let mut scene = understand(document, Purpose::Drawing, &budget)?;
        scene.find_squares();
        painting::warn_without_uvs(&scene, path, reading);
        Ok(scene)
    };
    read_scene().map_err(|error| error.in_file(path))
}

/// Gives `scene` the clips of another file, which need have no mesh.
pub fn borrow_clips(scene: &mut Scene, path: &str, bytes: &[u8], reading: &Reading) -> Result<()> {
    let read_rig = || {
        let budget = Budget::default();
        let document = open(path, bytes, reading, Purpose::Clips, &budget)?;
        let mut rig = understand(document, Purpose::Clips, &budget)?;
        if rig.clips.is_empty() {
            bail!("it has no clips for `clips_from`");
        }
        // A file that has nothing but poses is named for their sake.
        if rig.clips.iter().all(|clip| clip.is_pose) {
            rig.clips.iter_mut().for_each(|clip| clip.is_pose = false);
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
    /// Its meshes are not read either.
    Names,
}

/// The document, before its `pictures` are filled in.
fn open(
    path: &str,
    bytes: &[u8],
    reading: &Reading,
    purpose: Purpose,
    budget: &Budget,
) -> Result<Document> {
    if is_converted(path) {
        return fbx::convert(path, bytes, reading, purpose, budget);
    }
    let source = &buffers::Source {
        path,
        read: reading.read,
    };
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
        Purpose::Drawing if used.is_empty() => {
            let mut error = Diagnostic::new("its default scene has no triangles");
            if document.json["animations"].is_array() {
                error = error
                    .hint("a file of clips goes in a model's `clips_from`, and not in `input`");
            }
            return Err(error);
        }
        Purpose::Drawing => {}
        Purpose::Clips | Purpose::Names => used.retain(Option::is_none),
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
