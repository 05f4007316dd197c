//! Writes every mesh, with a copy for each node that has texels of its own.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::Affine3A;
use serde_json::Value;

use super::baked::BakedModel;
use super::binary::Binary;
use super::materials::Materials;
use super::pointers::Copies;
use super::primitive::{Geometry, uv_name};
use super::runtime::Uvs;
use super::vertex_colors;
use crate::diagnostic::Result;
use crate::mesh::{Mapping, Piece};
use crate::scene::document::{GPU_INSTANCING, index_of, list, remove, remove_extension, within};

const VARIANTS: &str = "/extensions/KHR_materials_variants/mappings";

/// A mesh, and the node that has this version of it to itself, if one does.
type Version = (usize, Option<usize>);

pub fn write<'a>(
    model: &'a BakedModel,
    runtime: &Uvs,
    json: &mut Value,
    materials: &mut Materials<'a>,
    binary: &mut Binary,
) -> Result<Copies> {
    let mut pieces: BTreeMap<Version, Vec<&Piece>> = BTreeMap::new();
    for piece in &model.layout.pieces {
        let owner = (!model.layout.copies_share).then_some(piece.placement.node);
        pieces
            .entry((piece.placement.mesh, owner))
            .or_default()
            .push(piece);
    }
    let mut writer = Writer {
        model,
        runtime,
        owner: None,
        materials,
        binary,
    };
    let mut meshes = vec![Value::Null; list(&json["meshes"]).len()];
    let mut written: BTreeMap<Version, usize> = BTreeMap::new();
    for (index, node) in model.scene.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh else { continue };
        let is_own = pieces.contains_key(&(mesh, Some(index))) || runtime.covers(index);
        let owner = is_own.then_some(index);
        let version = (mesh, owner);
        if let Entry::Vacant(entry) = written.entry(version) {
            let instances = owner.map_or(&[Affine3A::IDENTITY][..], |_| &node.instances);
            let own = pieces.get(&version).or(pieces.get(&(mesh, None)));
            let own = own.map_or(&[][..], Vec::as_slice);
            writer.owner = owner;
            let place = if meshes[mesh].is_null() {
                mesh
            } else {
                meshes.len()
            };
            meshes.resize(meshes.len().max(place + 1), Value::Null);
            meshes[place] = writer.mesh(mesh, own, instances)?;
            entry.insert(place);
        }
        json["nodes"][index]["mesh"] = written[&version].into();
        if owner.is_some() {
            remove_extension(&mut json["nodes"][index], GPU_INSTANCING);
        }
    }
    writer.owner = None;
    for (index, unused) in meshes
        .iter_mut()
        .enumerate()
        .filter(|(_, mesh)| mesh.is_null())
    {
        *unused = writer.mesh(index, &[], &[Affine3A::IDENTITY])?;
    }
    json["meshes"] = meshes.into();
    let copies = written.into_iter().map(|((mesh, _), place)| (mesh, place));
    Ok(copies.filter(|(mesh, place)| mesh != place).collect())
}

/// One drawing of a primitive within its node.
struct Instance<'a> {
    matrix: Affine3A,
    /// Where it lies on the runtime map.
    runtime: Option<&'a Piece>,
}

struct Writer<'a, 'b> {
    model: &'a BakedModel<'a>,
    runtime: &'b Uvs<'b>,
    /// The node that has the mesh being written to itself, if one does.
    owner: Option<usize>,
    materials: &'b mut Materials<'a>,
    binary: &'b mut Binary,
}

impl Writer<'_, '_> {
    /// GPU instances that each have their own texels become one mesh that holds them all.
    fn mesh(&mut self, index: usize, pieces: &[&Piece], instances: &[Affine3A]) -> Result<Value> {
        let mut mesh = self.model.scene.document.json["meshes"][index].clone();
        let mut by_slot: BTreeMap<usize, Vec<&Piece>> = BTreeMap::new();
        for &piece in pieces {
            let slot = piece.placement.primitive(self.model.scene).slot;
            by_slot.entry(slot).or_default().push(piece);
        }
        let mut primitives = Vec::new();
        for (slot, json) in list(&mesh["primitives"]).iter().enumerate() {
            let pieces = by_slot.remove(&slot).unwrap_or_default();
            let written = self.primitives(json, slot, &pieces, instances);
            primitives.extend(written.map_err(within("meshes", index))?);
        }
        mesh["primitives"] = primitives.into();
        Ok(mesh)
    }

    fn primitives(
        &mut self,
        json: &Value,
        slot: usize,
        pieces: &[&Piece],
        instances: &[Affine3A],
    ) -> Result<Vec<Value>> {
        let copy = |instance: usize| Instance {
            matrix: instances[instance],
            runtime: self
                .owner
                .and_then(|node| self.runtime.piece(node, instance, slot)),
        };
        let by_instance = BTreeMap::from_iter(
            pieces
                .iter()
                .map(|&piece| (piece.placement.instance, piece)),
        );
        let (mut placed, mut unbaked) = (Vec::new(), Vec::new());
        for instance in 0..instances.len() {
            let shared = pieces.first().filter(|_| self.model.layout.copies_share);
            match shared.or(by_instance.get(&instance)) {
                Some(&piece) => placed.push((piece, copy(instance))),
                None => unbaked.push(copy(instance)),
            }
        }
        let mut written = Vec::new();
        if !placed.is_empty() {
            let mut baked = self.baked(json, &placed)?;
            // One set of vertex colours cannot be both folded into the maps and read by the variants that were not
            // baked. So those get a primitive of their own, and each of the two hides while the other shows.
            if json.pointer(VARIANTS).is_some()
                && json["attributes"].get("COLOR_0").is_some()
                && !self.model.is_mask_only()
            {
                let (own, hidden) = (baked["material"].clone(), self.materials.invisible());
                for (_, instance) in &placed {
                    let Some(mut other) = self.untouched(json, instance)? else {
                        continue;
                    };
                    other["material"] = hidden.into();
                    for (mapping, source) in
                        mappings(&mut other).zip(list(json.pointer(VARIANTS).unwrap_or_default()))
                    {
                        if source["material"] == own {
                            mapping["material"] = hidden.into();
                        }
                    }
                    written.push(other);
                }
                mappings(&mut baked)
                    .filter(|mapping| mapping["material"] != own)
                    .for_each(|mapping| mapping["material"] = hidden.into());
            }
            written.insert(0, baked);
        }
        for instance in &unbaked {
            written.extend(self.untouched(json, instance)?);
        }
        Ok(written)
    }

    fn baked(&mut self, source: &Value, placed: &[(&Piece, Instance)]) -> Result<Value> {
        let (scene, mask_only) = (self.model.scene, self.model.is_mask_only());
        let (first, _) = placed[0];
        let primitive = first.placement.primitive(scene);
        let unwrapped = self.model.layout.sets[first.set].mapping == Mapping::Unwrapped;
        let moved = unwrapped && !mask_only;
        let mut json = source.clone();
        remove(&mut json, "mode");
        let mut keep_old_uvs = self.keep_variants(&mut json, Some(primitive.material), moved)?;
        if !mask_only {
            json["material"] = primitive.material.into();
            keep_old_uvs |= self.materials.reads_old_uvs(primitive.material);
        }

        let spare = uv_name(self.materials.spare_uv_set);
        let normal_mapped = !mask_only && self.materials.has_normal_map(primitive.material);
        let mut whole = Geometry::default();
        for (piece, instance) in placed {
            let mut geometry =
                Geometry::cut(&scene.document, source, primitive, &piece.cut, self.binary)?;
            geometry.refresh(primitive, &piece.cut, normal_mapped);
            let uvs = Vec::from_iter(
                piece
                    .cut
                    .uvs
                    .iter()
                    .map(|&uv| self.model.cell.map_or(uv, |cell| cell.place(uv))),
            );
            if mask_only {
                geometry.add_uvs(spare.clone(), &uvs);
            } else {
                let is_white = self.materials.white.contains(&primitive.material);
                geometry.replace_colors(vertex_colors::repainted(self.model, piece, is_white));
                if !unwrapped {
                    geometry.add_missing_uvs(self.materials.uv_sets(primitive.material));
                }
            }
            if moved {
                geometry.replace_first_uvs(&uvs, keep_old_uvs.then(|| spare.clone()));
            }
            self.runtime.add(&mut geometry, instance.runtime);
            geometry.transform(&instance.matrix, true);
            whole.append(geometry, self.binary)?;
        }
        whole.write(&mut json, self.binary);
        Ok(json)
    }

    /// `None` for a primitive with nothing to draw, which glTF does not allow.
    fn untouched(&mut self, source: &Value, instance: &Instance) -> Result<Option<Value>> {
        let (scene, mut json) = (self.model.scene, source.clone());
        let mut geometry = match instance.runtime {
            Some(Piece { placement, cut, .. }) => {
                remove(&mut json, "mode");
                let primitive = placement.primitive(scene);
                let mut geometry =
                    Geometry::cut(&scene.document, source, primitive, cut, self.binary)?;
                geometry.refresh(primitive, cut, false);
                geometry
            }
            None => match Geometry::whole(&scene.document, source, self.binary)? {
                Some(geometry) => geometry,
                None => return Ok(None),
            },
        };
        self.runtime.add(&mut geometry, instance.runtime);
        if let Some(material) = index_of(&json["material"]) {
            json["material"] = self.materials.original(material, false)?.into();
        }
        self.keep_variants(&mut json, None, false)?;
        geometry.transform(&instance.matrix, instance.runtime.is_some());
        geometry.write(&mut json, self.binary);
        Ok(Some(json))
    }

    /// Points every variant but the `baked` one at its original. Says whether any reads the old UVs.
    fn keep_variants(
        &mut self,
        json: &mut Value,
        baked: Option<usize>,
        moved: bool,
    ) -> Result<bool> {
        let mut reads_old_uvs = false;
        for mapping in mappings(json) {
            let material = index_of(&mapping["material"]);
            if let Some(material) = material.filter(|_| material != baked) {
                let original = self.materials.original(material, moved)?;
                mapping["material"] = original.into();
                reads_old_uvs |= self.materials.reads_old_uvs(original);
            }
        }
        Ok(reads_old_uvs)
    }
}

fn mappings(primitive: &mut Value) -> impl Iterator<Item = &mut Value> {
    primitive
        .pointer_mut(VARIANTS)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}
