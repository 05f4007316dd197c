//! Plays one rig's clips on another. Each bone turns from its rest pose as its namesake does, and keeps its own length.

use glam::{Affine3A, DAffine3, DMat3, DVec3};

use super::alignment::{Alignment, Bone};
use super::rig::{Node, Transform};
use super::skeleton::{Pair, Skeleton, world_matrices};

/// A bone of the same skeleton that lies off its line by more than this has been moved there, as a planted foot is.
const DISPLACED: f64 = 2_f64.to_radians();

pub struct Retarget {
    /// The nodes of the clips' own file, which their transform channels name.
    pub nodes: Vec<Node>,
    order: Vec<usize>,
    stride: f64,
    followers: Vec<Follower>,
}

/// A bone of the model, and all that is needed to place it from the source's pose.
struct Follower {
    pair: Pair,
    /// The source's namesake of the nearest follower above this one.
    source_parent: Option<usize>,
    /// From that node's axes to those of the follower above.
    parent_axes: DMat3,
    axes: DMat3,
    /// Added to the source's scaled translation.
    shift: DVec3,
    /// Undoes the nodes between the two followers, which stand still.
    past_still_nodes: DAffine3,
}

impl Retarget {
    /// `slides` says of each of the source's nodes whether a clip changes its translation.
    pub fn new(source: &Skeleton, target: &Skeleton, pairs: &[Pair], slides: &[bool]) -> Self {
        let alignment = Alignment::new(source, target, pairs, slides);
        let follower = |bone: &Bone| {
            let parent = bone.parent.map(|parent| &alignment.bones[parent]);
            let [there, here] = alignment.places(source, target, bone);
            let is_displaced =
                alignment.same_build.is_some() && there.angle_between(here) > DISPLACED;
            // A posed file does not say where such a bone rests, so its place is taken as it is.
            let is_absolute =
                alignment.is_posed && (bone.is_trunk || slides[bone.pair.source] || is_displaced);
            let saved =
                |node: Option<usize>| node.map_or(DAffine3::IDENTITY, |it| target.saved[it]);
            let direct_parent = saved(target.scene.nodes[bone.pair.target].parent);
            Follower {
                pair: bone.pair,
                source_parent: parent.map(|parent| parent.pair.source),
                parent_axes: parent.map_or(alignment.turn, |parent| parent.axes.inverse()),
                axes: bone.axes,
                shift: if is_absolute {
                    DVec3::ZERO
                } else {
                    here - there * alignment.stride
                },
                past_still_nodes: direct_parent.inverse() * saved(parent.map(|it| it.pair.target)),
            }
        };
        Self {
            nodes: source.scene.nodes.clone(),
            order: source.scene.node_order.clone(),
            stride: alignment.stride,
            followers: alignment.bones.iter().map(follower).collect(),
        }
    }

    /// The model's nodes that it moves.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.followers.iter().map(|follower| follower.pair.target)
    }

    /// The model's nodes and their local matrices, given the transforms that a clip gives the source's nodes.
    pub fn pose(&self, moved: &[Option<Transform>]) -> impl Iterator<Item = (usize, Affine3A)> {
        let world = world_matrices(&self.nodes, &self.order, moved);
        self.followers.iter().filter_map(move |bone| {
            let parent = bone.source_parent.map(|parent| world[parent].inverse());
            let relative = parent.unwrap_or_default() * world[bone.pair.source];
            let placed = DAffine3::from_mat3_translation(
                bone.parent_axes * relative.matrix3 * bone.axes,
                bone.parent_axes * relative.translation * self.stride + bone.shift,
            );
            let local = (bone.past_still_nodes * placed).as_affine3a();
            local.is_finite().then_some((bone.pair.target, local))
        })
    }
}
