//! Gives a model the clips of another file.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Scene;
use super::retarget::Retarget;
use super::rig::{Channel, Clip, Property};
use super::skeleton::{Pair, Skeleton};
use crate::diagnostic::{Diagnostic, Result};

/// What exporters call a clip that its maker did not name.
const UNNAMED_CLIPS: [&str; 9] = [
    "animation_0",
    "Animation",
    "mixamo.com",
    "Armature|mixamo.com|Layer0",
    "Take 001",
    "Scene",
    "Take 01",
    "Default Take",
    "Unreal Take",
];

pub fn is_unnamed_clip(name: &str) -> bool {
    UNNAMED_CLIPS.contains(&name)
}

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
        let is_unnamed = names.len() == 1 && is_unnamed_clip(name);
        let mut name = if is_unnamed { file_stem(path) } else { name }.to_owned();
        while taken.contains(&name) || given.contains(&name) {
            name = format!("{}_{name}", file_stem(path));
        }
        given.push(name);
    }
    given
}

impl Scene {
    /// Adds the clips of `source`, which was read from the file `path`.
    pub fn borrow_clips(&mut self, path: &str, source: &Scene) -> Result<()> {
        let (from, to) = (Skeleton::of(source), Skeleton::of(self));
        let mut pairs = to.pair_with(&from);
        check_rig(path, &from, &pairs)?;
        let is_keyed = nodes_where(source, |channel| channel.property.is_transform());
        // What merely shares a name, such as a helmet or the node around an armature, stays where the model has it.
        pairs.retain(|pair| {
            self.skins.is_empty() || to.is_joint[pair.target] || is_keyed[pair.source]
        });
        // A bare list of nodes says nothing of a rig, so its keys can only be meant as they are.
        let is_bare = source.skins.is_empty()
            && (pairs.iter()).all(|pair| source.nodes[pair.source].parent.is_none());
        let slides = nodes_where(source, |channel| {
            channel.property == Property::Translation && channel.changes()
        });
        let retarget = (!is_bare).then(|| Arc::new(Retarget::new(&from, &to, &pairs, &slides)));

        let aimed = |channel: &Channel| {
            let target = match channel.property {
                Property::Weights | Property::Weight(_) => self.morphed_like(source, channel)?,
                Property::Visible | Property::Material(_) => return None,
                _ if retarget.is_some() => channel.target,
                _ => (pairs.iter().find(|pair| pair.source == channel.target))?.target,
            };
            Some(Channel {
                target,
                ..channel.clone()
            })
        };
        let name_all = |clips: &[Clip]| Vec::from_iter(clips.iter().map(|clip| clip.name.clone()));
        let names = borrowed_clip_names(&name_all(&self.clips), path, &name_all(&source.clips));
        let borrowed = source.clips.iter().zip(names).map(|(clip, name)| Clip {
            name,
            channels: clip.channels.iter().filter_map(aimed).collect(),
            retarget: retarget.clone(),
            ..clip.clone()
        });
        let borrowed = Vec::from_iter(borrowed);
        self.clips.extend(borrowed);
        Ok(())
    }

    /// The node that has the name and the number of morph targets of the one that `channel` morphs in `source`.
    fn morphed_like(&self, source: &Scene, channel: &Channel) -> Option<usize> {
        let theirs = &source.nodes[channel.target];
        self.nodes.iter().position(|node| {
            !node.name.is_empty()
                && (&node.name, node.weights.len()) == (&theirs.name, theirs.weights.len())
        })
    }
}

/// For each node, whether any clip has a channel on it that `counts`.
fn nodes_where(scene: &Scene, counts: impl Fn(&Channel) -> bool) -> Vec<bool> {
    let mut found = vec![false; scene.nodes.len()];
    for channel in scene.clips.iter().flat_map(|clip| &clip.channels) {
        if counts(channel) {
            found[channel.target] = true;
        }
    }
    found
}

/// Fails if the clips move a part of their figure that the model has no bones for.
fn check_rig(path: &str, source: &Skeleton, pairs: &[Pair]) -> Result<()> {
    let scene = source.scene;
    // A bone that the model lacks still moves the bones below it that the model has.
    let mut is_played = vec![false; scene.nodes.len()];
    for pair in pairs {
        is_played[pair.source] = true;
        (source.ancestors(pair.source)).for_each(|above| is_played[above] = true);
    }
    let moves = nodes_where(scene, |channel| {
        channel.property.is_transform() && channel.changes()
    });
    let (played, mut lacking): (Vec<usize>, Vec<usize>) = (0..scene.nodes.len())
        .filter(|&node| moves[node])
        .partition(|&node| is_played[node]);
    if !played.is_empty() {
        // A file with no mesh does not say what its bones carry. There, only an end bone is sure to carry nothing.
        let has_mesh = source.carries.contains(&true);
        let is_parent = |bone| scene.nodes.iter().any(|node| node.parent == Some(bone));
        lacking.retain(|&bone| source.carries[bone] || (!has_mesh && is_parent(bone)));
    }
    if lacking.is_empty() {
        return Ok(());
    }
    let names = lacking.iter().map(|&bone| &scene.nodes[bone].name);
    let names = BTreeSet::from_iter(names.map(|name| format!("`{name}`")));
    let list = Vec::from_iter(names).join(", ");
    Err(Diagnostic::new(format!(
        "{path} is for another rig: it moves bones that this model lacks: {list}"
    ))
    .about("clips_from"))
}
