//! How the bones of one rig lie against those of another, whatever their units, axes, lengths and rest poses.
//!
//! The source's rest pose is known if it has a skin. A file of clips alone often has none, and its nodes may hold the
//! rest pose or any frame. Then the bones' directions tell which, since a bone points at its children in every pose.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DQuat, DVec3, EulerRot};

use super::skeleton::{Pair, Skeleton, rotation_of, size_of_matrix};

/// Limbs that differ by more than this at rest are posed differently, as in a T-pose and an A-pose. A smaller
/// difference belongs to the figure's build, and stays.
const POSED_APART: f64 = 15_f64.to_radians();
/// Directions within this angle are the same but for rounding.
const ROUNDING: f64 = 3_f64.to_radians();
/// Other conventions for a bone's axes differ by quarter turns, and so by more than this.
const OTHER_AXES: f64 = 45_f64.to_radians();

pub struct Alignment {
    /// Parents first.
    pub bones: Vec<Bone>,
    /// Turns the source's world so that its figure stands and faces as the target's does.
    pub turn: DMat3,
    /// How many times longer the target's legs are, which is how much further it moves.
    pub stride: f64,
    /// How many times larger the target is, if it is the same skeleton in other units.
    pub same_build: Option<f64>,
    /// Whether the source's nodes hold a frame of a clip, so that its rest pose is unknown.
    pub is_posed: bool,
}

pub struct Bone {
    pub pair: Pair,
    /// The nearest of these bones above it in the target.
    pub parent: Option<usize>,
    /// From the target bone's axes and units to the source bone's.
    pub axes: DMat3,
    /// Whether it carries the whole figure, as the hips and a root bone do.
    pub is_trunk: bool,
    /// From the parent to this bone, in the world at rest: in the source, and in the target.
    link: [DVec3; 2],
    /// Whether `link` is a real bone of a fixed length in both rigs.
    is_rigid: bool,
}

impl Alignment {
    /// `slides` says of each of the source's nodes whether a clip changes its translation.
    pub fn new(source: &Skeleton, target: &Skeleton, pairs: &[Pair], slides: &[bool]) -> Self {
        let bound = pairs.iter().filter(|pair| source.is_bound[pair.source]);
        let is_bound = 2 * bound.count() > pairs.len();
        let mut bones = linked(source, target, pairs, |node| !is_bound && slides[node]);
        let foot = mark_trunk(target, &mut bones);
        let children = rigid_children(&bones);
        let turn = upright(&bones);
        let is_posed = !is_bound && !stands_alike(&bones, &children, turn);
        let turn = if is_posed { DQuat::IDENTITY } else { turn };
        bones.iter_mut().for_each(|bone| {
            bone.link[0] = turn * bone.link[0];
        });
        let turn = DMat3::from_quat(turn);
        let corrections = corrections(&bones, &children, is_posed);
        for (bone, correction) in bones.iter_mut().zip(corrections) {
            let from = turn * source.rest[bone.pair.source].matrix3;
            let to = DMat3::from_quat(correction) * target.rest[bone.pair.target].matrix3;
            bone.axes = from.inverse() * to;
        }
        let mut alignment = Self {
            same_build: common_ratio(&bones),
            bones,
            turn,
            stride: 1.0,
            is_posed,
        };
        if !is_bound {
            alignment.prefer_same_axes(source, target, &children);
        }
        alignment.stride = alignment.measure_stride(source, target, foot);
        alignment
    }

    /// Where a bone lies at rest in the source and in the target, both along the axes of the target's parent bone.
    pub fn places(&self, source: &Skeleton, target: &Skeleton, bone: &Bone) -> [DVec3; 2] {
        let Some(parent) = bone.parent.map(|parent| &self.bones[parent]) else {
            return bone.link;
        };
        let from = self.turn * source.rest[parent.pair.source].matrix3 * parent.axes;
        let to = target.rest[parent.pair.target].matrix3;
        [from.inverse() * bone.link[0], to.inverse() * bone.link[1]]
    }

    /// Where most bones come out with much the same axes, the rigs have one convention, and what is left over is the
    /// pose that the source was saved in.
    fn prefer_same_axes(&mut self, source: &Skeleton, target: &Skeleton, children: &[Vec<usize>]) {
        let is_alike =
            |bone: &&Bone| rotation_of(bone.axes).angle_between(DQuat::IDENTITY) < OTHER_AXES;
        let shows_axes = |bone: &usize| !children[*bone].is_empty();
        let telling = (0..self.bones.len()).filter(shows_axes);
        let telling = Vec::from_iter(telling.map(|bone| &self.bones[bone]));
        if 2 * telling.iter().copied().filter(is_alike).count() < telling.len() {
            return;
        }
        let unit = median(self.bones.iter().map(|bone| size_of_matrix(&bone.axes)));
        let same = DMat3::IDENTITY * unit.unwrap_or(1.0);
        let slack = if self.is_posed { OTHER_AXES } else { ROUNDING };
        for (index, children) in children.iter().enumerate() {
            let Bone { pair, parent, .. } = self.bones[index];
            let from = (self.turn * source.rest[pair.source].matrix3).inverse();
            let to = target.rest[pair.target].matrix3.inverse();
            let points_alike = |&child: &usize| {
                let [there, here] = self.bones[child].link;
                (from * there).angle_between(to * here) < slack
            };
            let is_same = match children[..] {
                [] => parent.is_none_or(|parent| self.bones[parent].axes == same),
                _ => children.iter().all(points_alike),
            };
            if is_same {
                self.bones[index].axes = same;
            }
        }
    }

    /// Compares the heights of the hips over `foot`, with both rigs standing as the target does at rest.
    fn measure_stride(&self, source: &Skeleton, target: &Skeleton, foot: Option<usize>) -> f64 {
        let leg = std::iter::successors(foot, |&bone| self.bones[bone].parent);
        let mut drops = [0.0; 2];
        for bone in leg.map(|bone| &self.bones[bone]) {
            let Some(parent) = bone.parent.filter(|_| !bone.is_trunk) else {
                break;
            };
            let to_world = target.rest[self.bones[parent].pair.target].matrix3;
            let places = self.places(source, target, bone);
            drops = [0, 1].map(|rig| drops[rig] - (to_world * places[rig]).y);
        }
        let by_legs = (drops[0] > 0.0 && drops[1] > 0.0).then(|| drops[1] / drops[0]);
        by_legs
            .or_else(|| median(length_ratios(&self.bones)))
            .unwrap_or(1.0)
    }
}

fn linked(
    source: &Skeleton,
    target: &Skeleton,
    pairs: &[Pair],
    slides: impl Fn(usize) -> bool,
) -> Vec<Bone> {
    let mut places = vec![None; target.rest.len()];
    for (index, pair) in pairs.iter().enumerate() {
        places[pair.target] = Some(index);
    }
    let at = |pair: Pair| {
        [source.rest[pair.source], target.rest[pair.target]].map(|rest| rest.translation)
    };
    let sizes = [0, 1].map(|rig| {
        let from_first = |pair: &Pair| at(*pair)[rig].distance(at(pairs[0])[rig]);
        pairs.iter().map(from_first).fold(0.0, f64::max)
    });
    let bone = |&pair: &Pair| {
        let parent = target.ancestors(pair.target).find_map(|node| places[node]);
        let origin = parent.map_or([DVec3::ZERO; 2], |parent| at(pairs[parent]));
        let link = [0, 1].map(|rig| at(pair)[rig] - origin[rig]);
        let has_length = (0..2).all(|rig| link[rig].length() > 1e-3 * sizes[rig]);
        let is_real = parent.is_some() && has_length && target.carries[pair.target];
        Bone {
            pair,
            parent,
            axes: DMat3::IDENTITY,
            is_trunk: parent.is_none(),
            link,
            is_rigid: is_real && !slides(pair.source),
        }
    };
    pairs.iter().map(bone).collect()
}

/// Marks the bones that all legs hang from, and gives the lowest bone of any leg. A leg is a bone that points down
/// into the lowest third of the figure.
fn mark_trunk(target: &Skeleton, bones: &mut [Bone]) -> Option<usize> {
    let heights =
        Vec::from_iter((bones.iter()).map(|bone| target.rest[bone.pair.target].translation.y));
    let low = heights.iter().copied().fold(f64::INFINITY, f64::min);
    let high = heights.iter().copied().fold(low, f64::max);
    let (mut legs, mut legs_below) = (0, vec![0; bones.len()]);
    let mut is_on_leg = vec![false; bones.len()];
    for (index, bone) in bones.iter().enumerate().filter(|(_, bone)| bone.is_rigid) {
        let points_down = bone.link[1].normalize().y < -0.7;
        let is_leg = points_down && heights[index] < low + (high - low) / 3.0;
        is_on_leg[index] = is_leg || bone.parent.is_some_and(|parent| is_on_leg[parent]);
        if is_leg {
            legs += 1;
            std::iter::successors(bone.parent, |&above| bones[above].parent)
                .for_each(|above| legs_below[above] += 1);
        }
    }
    for (bone, count) in bones.iter_mut().zip(legs_below) {
        bone.is_trunk |= legs > 0 && count == legs;
        bone.is_rigid &= !bone.is_trunk;
    }
    let on_legs = (0..bones.len()).filter(|&bone| is_on_leg[bone]);
    on_legs.min_by(|&one, &other| heights[one].total_cmp(&heights[other]))
}

fn rigid_children(bones: &[Bone]) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); bones.len()];
    for (index, bone) in bones.iter().enumerate() {
        if let Some(parent) = bone.parent.filter(|_| bone.is_rigid) {
            children[parent].push(index);
        }
    }
    children
}

/// The link along which a bone lies, if all of its children lie that way. The hips, the chest and a hand fork instead.
fn limb(bones: &[Bone], children: &[usize]) -> Option<[DVec3; 2]> {
    let first = bones[*children.first()?].link;
    let is_in_line = |&child: &usize| bones[child].link[1].angle_between(first[1]) < POSED_APART;
    children.iter().all(is_in_line).then_some(first)
}

fn stands_alike(bones: &[Bone], children: &[Vec<usize>], turn: DQuat) -> bool {
    let limbs = Vec::from_iter(children.iter().filter_map(|own| limb(bones, own)));
    let is_alike = |[from, to]: &[DVec3; 2]| (turn * *from).angle_between(*to) < POSED_APART;
    !limbs.is_empty() && limbs.iter().all(is_alike)
}

/// For each bone, the turn that brings the target from its own rest pose into the source's.
fn corrections(bones: &[Bone], children: &[Vec<usize>], is_posed: bool) -> Vec<DQuat> {
    let slack = if is_posed { 0.0 } else { POSED_APART };
    let mut corrections: Vec<DQuat> = Vec::new();
    for (bone, children) in bones.iter().zip(children) {
        let inherited = bone.parent.map_or(DQuat::IDENTITY, |up| corrections[up]);
        corrections.push(match limb(bones, children) {
            Some([there, here]) if (inherited * here).angle_between(there) > slack => {
                DQuat::from_rotation_arc((inherited * here).normalize(), there.normalize())
                    * inherited
            }
            None if is_posed && !children.is_empty() => {
                let links = children.iter().map(|&child| bones[child].link);
                let links = Vec::from_iter(links.map(|link| link.map(DVec3::normalize)));
                refined(best_quarter_turns(&links), &links).inverse()
            }
            _ => inherited,
        });
    }
    corrections
}

/// The turn from the source's world to the target's. Tools differ by quarter turns, so any other turn is believed
/// only if it makes the skeletons coincide.
fn upright(bones: &[Bone]) -> DQuat {
    let rigid = bones.iter().filter(|bone| bone.is_rigid);
    let links = Vec::from_iter(rigid.map(|bone| [bone.link[0].normalize(), bone.link[1]]));
    let whole: f64 = links.iter().map(|link| link[1].length()).sum();
    let quarters = best_quarter_turns(&links);
    let exact = refined(quarters, &links);
    let fit = |turn| agreement(turn, &links) / whole;
    if fit(exact) > 0.995 && exact.angle_between(quarters) > POSED_APART {
        exact
    } else if fit(quarters) > fit(DQuat::IDENTITY) + 0.1 {
        quarters
    } else {
        DQuat::IDENTITY
    }
}

/// How well `turn` lays the first vector of each link along the second.
fn agreement(turn: DQuat, links: &[[DVec3; 2]]) -> f64 {
    links.iter().map(|[from, to]| (turn * *from).dot(*to)).sum()
}

/// Of equally good turns, the one that turns least.
fn best_quarter_turns(links: &[[DVec3; 2]]) -> DQuat {
    let turns = (0..64).map(|digits| {
        let [x, y, z] = [0, 2, 4].map(|shift| f64::from(digits >> shift & 3) * FRAC_PI_2);
        DQuat::from_euler(EulerRot::XYZ, x, y, z)
    });
    let whole: f64 = links.iter().map(|link| link[1].length()).sum();
    let score = |turn: &DQuat| agreement(*turn, links) + 0.01 * whole * turn.w.abs();
    let best = turns.max_by(|one, other| score(one).total_cmp(&score(other)));
    best.filter(|_| whole > 0.0).unwrap_or_default()
}

/// The nearest turn of greatest [`agreement`], after Müller and others' "A Robust Method to Extract the Rotational
/// Part of Deformations".
fn refined(mut turn: DQuat, links: &[[DVec3; 2]]) -> DQuat {
    for _ in 0..64 {
        let torque: DVec3 = (links.iter().map(|[from, to]| (turn * *from).cross(*to))).sum();
        let step = torque / (agreement(turn, links).abs() + 1e-12);
        turn = (DQuat::from_scaled_axis(step) * turn).normalize();
    }
    turn
}

fn length_ratios(bones: &[Bone]) -> impl Iterator<Item = f64> {
    let rigid = bones.iter().filter(|bone| bone.is_rigid);
    rigid.map(|bone| bone.link[1].length() / bone.link[0].length())
}

/// The ratio of lengths that two thirds of the bones share, if there is one.
fn common_ratio(bones: &[Bone]) -> Option<f64> {
    let middle = median(length_ratios(bones))?;
    let sharing = length_ratios(bones).filter(|ratio| (ratio / middle - 1.0).abs() < 0.01);
    (3 * sharing.count() >= 2 * length_ratios(bones).count()).then_some(middle)
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values.filter(|value| value.is_normal()));
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
