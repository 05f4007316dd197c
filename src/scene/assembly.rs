//! One model made of several files: its attachments, and clips from elsewhere.

use std::collections::{BTreeSet, HashMap};

use super::Scene;
use super::rig::{Clip, Node, Property, Transform};
use crate::diagnostic::{Diagnostic, Result};

/// What exporters call a clip that its maker did not name.
const UNNAMED_CLIPS: [&str; 6] = [
    "animation_0",
    "Animation",
    "mixamo.com",
    "Armature|mixamo.com|Layer0",
    "Take 001",
    "Scene",
];

pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.')
        .map_or(name, |(stem, _)| stem.trim_end_matches(".gltf"))
}

/// What the clips of the file `path` are called in a model that already has `taken`. The file's name stands in for
/// one that says nothing, and goes before one that is taken.
pub fn borrowed_clip_names(taken: &[String], path: &str, names: &[String]) -> Vec<String> {
    let mut given: Vec<String> = Vec::new();
    for name in names {
        let is_unnamed = names.len() == 1 && UNNAMED_CLIPS.contains(&name.as_str());
        let mut name = if is_unnamed { file_stem(path) } else { name }.to_owned();
        while taken.contains(&name) || given.contains(&name) {
            name = format!("{}_{name}", file_stem(path));
        }
        given.push(name);
    }
    given
}

impl Scene {
    /// Puts all that `other` shows under a new node called `name`, a child of the node `to`.
    pub fn attach(
        &mut self,
        mut other: Self,
        name: &str,
        to: &str,
        transform: Transform,
    ) -> Result<()> {
        let find =
            |is_it: &dyn Fn(&str) -> bool| self.nodes.iter().position(|node| is_it(&node.name));
        let Some(parent) =
            find(&|name| name == to).or_else(|| find(&|name| name.eq_ignore_ascii_case(to)))
        else {
            let names = BTreeSet::from_iter(
                self.nodes
                    .iter()
                    .map(|node| &*node.name)
                    .filter(|name| !name.is_empty()),
            );
            return Err(Diagnostic::new(format!(
                "there is no node `{to}` to attach `{name}` to; the nodes are {}",
                Vec::from_iter(names).join(", ")
            ))
            .about("attach"));
        };
        let holder = self.nodes.len();
        self.nodes.push(Node {
            name: name.into(),
            parent: Some(parent),
            shown: true,
            visible: true,
            is_attached: true,
            transform,
            ..Node::default()
        });
        let first = holder + 1;
        self.node_order.extend(
            [holder]
                .into_iter()
                .chain(other.node_order.iter().map(|node| first + node)),
        );
        for node in &mut other.nodes {
            node.parent = Some(node.parent.map_or(holder, |parent| first + parent));
            node.mesh = node.mesh.map(|mesh| self.meshes.len() + mesh);
            node.skin = node.skin.map(|skin| self.skins.len() + skin);
            (node.is_attached, node.is_toggled) = (true, false);
        }
        other
            .skins
            .iter_mut()
            .flatten()
            .for_each(|joint| joint.node += first);
        other
            .meshes
            .iter_mut()
            .flatten()
            .for_each(|primitive| primitive.material += self.materials.len());
        other
            .materials
            .iter_mut()
            .flat_map(|material| material.each_map_mut())
            .for_each(|map| map.image += self.images.len());
        self.nodes.extend(other.nodes);
        self.skins.extend(other.skins);
        self.meshes.extend(other.meshes);
        self.materials.extend(other.materials);
        self.images.extend(other.images);
        Ok(())
    }

    /// Adds the clips of the file `path`, whose nodes are `nodes`. Of those, `bones` must have namesakes here.
    pub fn borrow_clips(
        &mut self,
        path: &str,
        nodes: &[Node],
        bones: &BTreeSet<usize>,
        clips: Vec<Clip>,
    ) -> Result<()> {
        let own: HashMap<&str, usize> = self
            .nodes
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, node)| !node.name.is_empty())
            .map(|(index, node)| (&*node.name, index))
            .collect();
        let moved = clips
            .iter()
            .flat_map(|clip| &clip.channels)
            .map(|channel| channel.target)
            .filter(|node| bones.contains(node));
        let unmatched = BTreeSet::from_iter(
            moved
                .map(|node| &*nodes[node].name)
                .filter(|name| !own.contains_key(name)),
        );
        if !unmatched.is_empty() {
            let list = Vec::from_iter(unmatched.iter().map(|name| format!("`{name}`"))).join(", ");
            return Err(Diagnostic::new(format!(
                "{path} is for another rig: it moves bones that this model lacks: {list}"
            ))
            .about("clips_from"));
        }
        let name_all = |clips: &[Clip]| Vec::from_iter(clips.iter().map(|clip| clip.name.clone()));
        let names = borrowed_clip_names(&name_all(&self.clips), path, &name_all(&clips));
        for (mut clip, name) in clips.into_iter().zip(names) {
            clip.channels.retain_mut(|channel| {
                let Some(&target) = own.get(&*nodes[channel.target].name) else {
                    return false;
                };
                let fits = match channel.property {
                    Property::Weights | Property::Weight(_) => {
                        self.nodes[target].weights.len() == nodes[channel.target].weights.len()
                    }
                    _ => channel.property != Property::Visible,
                };
                channel.target = target;
                fits
            });
            self.clips.push(Clip { name, ..clip });
        }
        Ok(())
    }
}
