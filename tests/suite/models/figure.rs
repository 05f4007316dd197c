//! A skinned figure and its motion, written out in any of the ways in which exporters write them.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, EulerRot, Mat4, Quat};

use super::*;
use crate::support::gltf::Mesh;

/// Each bone's name, its parent, and its place from that parent in a T-pose.
const BONES: [(&str, Option<usize>, [f32; 3]); 15] = [
    ("Hips", None, [0.0, 1.0, 0.0]),
    ("Spine", Some(0), [0.0, 0.2, 0.0]),
    ("Chest", Some(1), [0.0, 0.3, 0.0]),
    ("Head", Some(2), [0.0, 0.25, 0.0]),
    ("LeftArm", Some(2), [0.2, 0.1, 0.0]),
    ("LeftHand", Some(4), [0.5, 0.0, 0.0]),
    ("RightArm", Some(2), [-0.2, 0.1, 0.0]),
    ("RightHand", Some(6), [-0.5, 0.0, 0.0]),
    ("LeftThigh", Some(0), [0.15, 0.0, 0.0]),
    ("LeftShin", Some(8), [0.0, -0.5, 0.0]),
    ("LeftFoot", Some(9), [0.0, -0.5, 0.0]),
    ("RightThigh", Some(0), [-0.15, 0.0, 0.0]),
    ("RightShin", Some(11), [0.0, -0.5, 0.0]),
    ("RightFoot", Some(12), [0.0, -0.5, 0.0]),
    ("Head_end", Some(3), [0.0, 0.2, 0.0]),
];
pub const LEFT_ARM: usize = 4;
pub const LEFT_HAND: usize = 5;
const RIGHT_ARM: usize = 6;
/// All but the end bone.
pub const FLESHED: std::ops::Range<usize> = 0..14;

/// How a figure stands, in a way that suits any build and any file.
#[derive(Clone)]
pub struct Stance {
    /// Each bone's turn from the T-pose, about the world's axes.
    turns: Vec<Quat>,
    /// Of the hips, in lengths of a leg.
    shift: Vec3,
}

impl Stance {
    pub fn arms_lowered(angle: f32) -> Self {
        let mut turns = vec![Quat::IDENTITY; BONES.len()];
        turns[LEFT_ARM] = Quat::from_rotation_z(-angle);
        turns[RIGHT_ARM] = Quat::from_rotation_z(angle);
        Self {
            turns,
            shift: Vec3::ZERO,
        }
    }

    /// The first and last pose of a clip, in which some bones hold still.
    pub fn motion(random: &mut Random) -> [Self; 2] {
        let mut stance = || Self {
            turns: Vec::from_iter(BONES.map(|_| Quat::from_scaled_axis(vector(random) * 0.7))),
            shift: vector(random) * 0.2,
        };
        let (first, mut last) = (stance(), stance());
        for bone in (1..BONES.len()).filter(|_| random.below(3) == 0) {
            last.turns[bone] = first.turns[bone];
        }
        [first, last]
    }
}

#[derive(Clone)]
pub struct Figure {
    /// The lengths of its legs and of the rest, as shares of the usual ones.
    pub legs: f32,
    pub body: f32,
    /// The pose that its skin is bound in.
    pub bound: Stance,
    /// The transform of the node around its bones.
    pub armature: Affine3A,
    /// Each bone's axes in a T-pose.
    pub axes: Vec<Quat>,
    /// Goes before each bone's name.
    pub prefix: &'static str,
    pub has_end_bone: bool,
}

impl Figure {
    pub fn random(random: &mut Random) -> Self {
        let [x, y] = [(); 2].map(|()| random.below(4) as f32 * FRAC_PI_2);
        let unit = [0.01, 1.0, 100.0][random.below(3) as usize];
        Self {
            legs: between(random, 0.5, 1.2),
            body: between(random, 0.6, 1.2),
            bound: Stance::arms_lowered([0.0, 0.8][random.below(2) as usize]),
            armature: Affine3A::from_quat(Quat::from_euler(EulerRot::XYZ, x, y, 0.0))
                * Affine3A::from_scale(Vec3::splat(unit)),
            axes: Vec::from_iter(BONES.map(|_| Quat::from_scaled_axis(vector(random) * 3.0))),
            prefix: ["", "mixamorig:", "mixamorig1"][random.below(3) as usize],
            has_end_bone: random.below(2) == 0,
        }
    }

    /// Each bone in the world, with the world's axes and units in a T-pose.
    pub fn frames(&self, stance: &Stance) -> Vec<Affine3A> {
        let mut frames: Vec<Affine3A> = Vec::new();
        for (&(name, parent, offset), &turn) in BONES.iter().zip(&stance.turns) {
            let is_leg = parent.is_none() || name.ends_with("Shin") || name.ends_with("Foot");
            let shift = parent.map_or(stance.shift, |_| Vec3::ZERO);
            let offset = (Vec3::from(offset) + shift) * if is_leg { self.legs } else { self.body };
            let above = parent.map_or(Affine3A::IDENTITY, |parent| frames[parent]);
            frames.push(above * Affine3A::from_rotation_translation(turn, offset));
        }
        frames
    }

    fn nodes(&self, stance: &Stance) -> Vec<Affine3A> {
        let unit = Affine3A::from_scale(Vec3::splat(self.armature.x_axis.length()));
        let frames = self.frames(stance).into_iter().zip(&self.axes);
        Vec::from_iter(frames.map(|(frame, &axes)| frame * Affine3A::from_quat(axes) * unit))
    }

    fn locals(&self, stance: &Stance) -> Vec<(Vec3, Quat, Vec3)> {
        let nodes = self.nodes(stance);
        let local = |bone: usize| {
            let above = BONES[bone].1.map_or(self.armature, |parent| nodes[parent]);
            (above.inverse() * nodes[bone]).to_scale_rotation_translation()
        };
        (0..self.bone_count()).map(local).collect()
    }

    fn bone_count(&self) -> usize {
        FLESHED.end + usize::from(self.has_end_bone)
    }

    /// Its bones alone, whose nodes hold `saved`.
    pub fn rig(&self, saved: &Stance) -> Gltf {
        let mut model = Gltf::new();
        for (bone, (_, rotation, translation)) in self.locals(saved).into_iter().enumerate() {
            let children = (0..self.bone_count()).filter(|&child| BONES[child].1 == Some(bone));
            let node = json!({
                "name": format!("{}{}", self.prefix, BONES[bone].0),
                "translation": translation.to_array(), "rotation": rotation.to_array(),
                "children": Vec::from_iter(children),
            });
            model.push("nodes", node);
        }
        let matrix = Mat4::from(self.armature).to_cols_array();
        let armature = json!({"name": "Armature", "matrix": matrix, "children": [0]});
        model.push("nodes", armature);
        model
    }

    /// Skins a block of its own colour to each of `bones`, off its line so that a twist shows.
    /// Each mesh has the name of its bone, as happens in Blender.
    pub fn flesh(&self, model: &mut Gltf, bones: impl Iterator<Item = usize>) {
        let binds = self.nodes(&self.bound).into_iter().take(self.bone_count());
        let binds = Vec::from_iter(binds.map(|node| Mat4::from(node.inverse()).to_cols_array()));
        let skin = json!({
            "joints": Vec::from_iter(0..binds.len()),
            "inverseBindMatrices": model.accessor(&binds),
        });
        let skin = model.push("skins", skin);
        for bone in bones {
            let block = Mesh::cube().moved(
                self.frames(&self.bound)[bone]
                    * Affine3A::from_translation(Vec3::new(0.05, 0.08, 0.1))
                    * Affine3A::from_scale(Vec3::splat(0.2)),
            );
            let color = Vec3::from([1, 3, 9].map(|step| (bone / step % 3) as f32 / 2.0));
            let node = json!({"name": BONES[bone].0, "skin": skin});
            let node = model.add(&block, unlit(color), node);
            let mesh = model.json["nodes"][node]["mesh"].as_u64().unwrap() as usize;
            let (joints, weights) = ([bone as u8, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
            model.skin_mesh(mesh, &[joints; 24], &[weights; 24]);
        }
    }

    /// Adds the clip `move`. With `is_sparse`, what holds still gets no keys, and so must be in the nodes.
    pub fn animate(&self, model: &mut Gltf, motion: &[Stance; 2], is_sparse: bool) {
        let [first, last] = motion.each_ref().map(|stance| self.locals(stance));
        for (bone, (from, to)) in first.into_iter().zip(last).enumerate() {
            if !is_sparse || !from.1.abs_diff_eq(to.1, 1e-4) {
                let keys = [(0.0, from.1.to_array()), (1.0, to.1.to_array())];
                model.clip("move", bone, "rotation", &keys);
            }
            if !is_sparse || bone == 0 {
                let keys = [(0.0, from.2.to_array()), (1.0, to.2.to_array())];
                model.clip("move", bone, "translation", &keys);
            }
        }
        let channels = model.json["animations"].as_array().unwrap().len();
        (1..channels).for_each(|_| model.merge_clip(1));
    }

    pub fn dressed(&self, saved: &Stance) -> Gltf {
        let mut model = self.rig(saved);
        self.flesh(&mut model, FLESHED);
        model
    }
}
