//! A model's runtime map, and the UV set that it lies in.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::baked::BakedModel;
use super::primitive::{Geometry, fill_uv_gaps, uv_name};
use crate::diagnostic::{Result, bail};
use crate::export::encode::{Encoding, Page, Pixels, video_memory};
use crate::export::runtime::godot;
use crate::export::unity::Import;
use crate::export::{Exporter, FileSet, editors};
use crate::files::Digest;
use crate::manifest::paths::split;
use crate::mesh::Piece;
use crate::pixels::{Alpha, Content};
use crate::scene::document::{items_mut, remove};
use crate::settings::GLTF;

/// The set's name until all others are written, and its number is known.
const UNNUMBERED: &str = "RUNTIME";
/// Godot imports no more than this many, and Unity's meshes hold no more.
const MOST_UV_SETS: usize = 8;

/// The runtime map's pieces by node, GPU instance and slot. It is empty for a model with no such map.
pub struct Uvs<'a>(BTreeMap<(usize, usize, usize), &'a Piece>);

impl<'a> Uvs<'a> {
    pub fn new(model: &BakedModel<'a>) -> Self {
        let pieces = model
            .layout
            .runtime
            .iter()
            .flat_map(|layout| &layout.pieces);
        let keyed = |piece: &'a Piece| {
            let at = piece.placement;
            let is_added = at.node >= model.scene.nodes.len();
            let slot = if is_added {
                0
            } else {
                at.primitive(model.scene).slot
            };
            ((at.node, at.instance, slot), piece)
        };
        Self(pieces.map(keyed).collect())
    }

    pub fn covers(&self, node: usize) -> bool {
        self.0
            .range((node, 0, 0)..(node + 1, 0, 0))
            .next()
            .is_some()
    }

    pub fn piece(&self, node: usize, instance: usize, slot: usize) -> Option<&'a Piece> {
        self.0.get(&(node, instance, slot)).copied()
    }

    /// What is not on the map, such as lines, reads its corner. A shader then finds the set on every primitive.
    pub fn add(&self, geometry: &mut Geometry, piece: Option<&Piece>) {
        match piece {
            Some(piece) => geometry.add_cut_uvs(UNNUMBERED, &piece.cut),
            None if !self.0.is_empty() => geometry.add_zero_uvs(UNNUMBERED.into()),
            None => {}
        }
    }
}

/// Makes it the last UV set of every primitive, and never the first. The asset's `extras` give its number and the map's file.
pub fn number_uv_set(json: &mut Value, map: &str) -> Result<()> {
    let primitives = items_mut(json, "meshes").flat_map(|mesh| items_mut(mesh, "primitives"));
    let all = Vec::from_iter(primitives.map(|primitive| &mut primitive["attributes"]));
    let is_free = |set: &usize| {
        all.iter()
            .all(|attributes| attributes.get(uv_name(*set)).is_none())
    };
    let Some(set) = (1..MOST_UV_SETS).find(is_free) else {
        bail!(
            "`runtime` needs a UV set of its own, and the model already has the {MOST_UV_SETS} that engines read"
        );
    };
    for attributes in all {
        attributes[uv_name(set)] = remove(attributes, UNNUMBERED).unwrap_or_default();
        fill_uv_gaps(attributes);
    }
    let extras = &mut json["asset"]["extras"];
    if !extras.is_object() {
        *extras = json!({});
    }
    extras["fxbakeRuntime"] = json!({"map": map, "texCoord": set});
    Ok(())
}

/// Adds the map, if the model has one, and the files with which Godot plays it. Gives the map's name within its folder.
pub fn add_files<'a>(
    exporter: &Exporter,
    model: &BakedModel<'a>,
    stem: &str,
    set: &mut FileSet<'a>,
) -> Result<Option<String>> {
    let Some(image) = model.runtime_map else {
        return Ok(None);
    };
    let (name, size) = (format!("{stem}_runtime.png"), image.dimensions().into());
    let id = Digest::of_parts([model.drawing.as_ref(), b"runtime"]);
    let page = Arc::new(Page {
        alpha: Alpha::Ignored,
        is_exact: true,
        ..Page::new(id, size, Content::Data, Pixels::Whole(Cow::Borrowed(image)))
    });
    let (format, has_mips) = exporter.format_of(&page, set.image, false);
    let import = Import {
        size,
        content: Content::Data,
        has_mips,
        repeats: false,
        is_exact: true,
        ..Import::default()
    };
    set.editor_files
        .extend(editors::sidecar(exporter, &name, format, &import));
    let encoding = Encoding::new(&page, format, &GLTF, has_mips, false);
    set.pictures
        .push(exporter.picture(name.clone(), &page, encoding)?);
    set.video_memory += video_memory(size, format, has_mips);
    if exporter.played.is_for_godot() {
        set.data
            .extend(godot::model_resources(exporter, stem, &name));
    }
    Ok(Some(split(&name).1.into()))
}
