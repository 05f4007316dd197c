//! Decides which materials keep their UVs and which share a picture, and says why.

use rayon::prelude::*;

use super::fitness::{self, OwnUvs, UvProblem};
use super::material_groups::MaterialGroup;
use super::sizing::{LayoutRequest, MOST_TEXELS};
use crate::diagnostic::{Diagnostic, Result};
use crate::settings::UvMode;

/// Each set costs a full picture of every map, here and in the game.
const MOST_SETS: usize = 16;
/// A material gets a texture set to itself if its detail would fill this fraction of one.
const DETAILED: f32 = 0.25;
const FEWEST_DETAILED_TEXELS: f32 = 512.0 * 512.0;

/// The materials of one texture set.
pub enum SetPlan<'a> {
    /// The material's existing textures are baked over whole, regardless of where its UVs lie on them.
    Repainted(MaterialGroup<'a>),
    Kept(Vec<(MaterialGroup<'a>, OwnUvs)>),
    Unwrapped(Vec<MaterialGroup<'a>>),
}

impl<'a> SetPlan<'a> {
    pub fn materials(&self) -> Vec<&MaterialGroup<'a>> {
        match self {
            Self::Repainted(group) => vec![group],
            Self::Kept(materials) => materials.iter().map(|(group, _)| group).collect(),
            Self::Unwrapped(materials) => materials.iter().collect(),
        }
    }

    pub fn first(&self) -> &MaterialGroup<'a> {
        self.materials()[0]
    }
}

/// Whether a material's UVs can hold the bake. `Ok(None)` means that it can be repainted, so its UVs do not matter.
type Verdict = Result<Option<OwnUvs>, UvProblem>;

/// Returns the texture sets, and a note for the user on what happened to the UVs.
pub fn plan_sets<'a>(
    materials: Vec<MaterialGroup<'a>>,
    request: &LayoutRequest,
) -> Result<(Vec<SetPlan<'a>>, String)> {
    let (mode, size) = (request.settings.uv, request.nominal_side());
    match mode {
        UvMode::Second => {
            let note = "unwrapped into a UV set of its own, for the mask alone";
            return Ok((vec![SetPlan::Unwrapped(materials)], note.into()));
        }
        UvMode::Unwrap => {
            let unjudged = materials
                .into_iter()
                .map(|group| (group, Err(UvProblem::Missing)));
            let note = "unwrapped, because `uv` is \"unwrap\"";
            return Ok((split(unjudged.collect(), size), note.into()));
        }
        UvMode::Auto | UvMode::Keep => {}
    }
    let area: f32 = materials.iter().map(|group| group.area).sum();
    let is_repaintable = |group: &MaterialGroup| {
        !request.varies && (!request.mixes_maps || fitness::maps_lie_alike(group))
    };
    let judge = |group: &MaterialGroup| match is_repaintable(group) {
        true => Ok(None),
        false => fitness::judge(group, area, size).map(Some),
    };
    let verdicts: Vec<Verdict> = materials.par_iter().map(judge).collect();
    let judged: Vec<(MaterialGroup, Verdict)> = materials.into_iter().zip(verdicts).collect();
    let cause = match worst_flaw(&judged) {
        Some(cause) if mode == UvMode::Keep => {
            let error = format!("`uv` is \"keep\", but the model cannot hold this bake: {cause}");
            return Err(Diagnostic::new(error).hint("set `uv = \"auto\"` to unwrap it"));
        }
        Some(cause) => cause,
        None => match keep(judged, mode) {
            Ok(groups) => return Ok((groups, "kept its UVs, because they hold this bake".into())),
            Err(judged) => {
                let count = judged.len();
                let note = format!(
                    "unwrapped, because its {count} materials would each need their own pictures"
                );
                return Ok((split(judged, size), note));
            }
        },
    };
    let groups = split(judged, size);
    let wholly = groups
        .iter()
        .all(|group| matches!(group, SetPlan::Unwrapped(_)));
    let extent = if wholly { "" } else { " in part" };
    Ok((groups, format!("unwrapped{extent}, because {cause}")))
}

/// The flaw of the largest material that has one.
fn worst_flaw(judged: &[(MaterialGroup, Verdict)]) -> Option<String> {
    let flawed = judged
        .iter()
        .filter_map(|(group, verdict)| Some((group, verdict.as_ref().err()?)));
    let (group, flaw) = flawed.max_by(|a, b| a.0.area.total_cmp(&b.0.area))?;
    Some(match group.material.name.as_str() {
        _ if judged.len() == 1 => flaw.to_string(),
        "" => format!("{flaw} (material {})", group.index),
        name => format!("{flaw} (material `{name}`)"),
    })
}

/// Groups materials whose UVs can all hold the bake. Returns them unchanged as `Err` if that would make too many sets.
fn keep(
    judged: Vec<(MaterialGroup, Verdict)>,
    mode: UvMode,
) -> Result<Vec<SetPlan>, Vec<(MaterialGroup, Verdict)>> {
    let laid = judged
        .iter()
        .map(|(group, verdict)| Some((group, verdict.as_ref().ok()?.as_ref()?)));
    let together = judged.len() > 1
        && (laid.collect::<Option<Vec<_>>>()).is_some_and(|laid| fitness::share_one_picture(&laid));
    if together {
        let laid = judged
            .into_iter()
            .filter_map(|(group, verdict)| Some((group, verdict.ok()??)));
        return Ok(vec![SetPlan::Kept(laid.collect())]);
    }
    // Repainting adds no textures to the model, so repainted materials are limited by memory and not by `MOST_SETS`.
    let is_new = |(_, verdict): &&(_, Verdict)| !matches!(verdict, Ok(None));
    let texels: u64 = judged.iter().map(|(group, _)| group.texels).sum();
    let are_too_many = judged.iter().filter(is_new).count() > MOST_SETS
        || (judged.len() > MOST_SETS && texels > MOST_TEXELS);
    if are_too_many && mode == UvMode::Auto {
        return Err(judged);
    }
    Ok(judged.into_iter().map(alone).collect())
}

fn alone((group, verdict): (MaterialGroup, Verdict)) -> SetPlan {
    match verdict {
        Ok(None) => SetPlan::Repainted(group),
        Ok(Some(own)) => SetPlan::Kept(vec![(group, own)]),
        Err(_) => SetPlan::Unwrapped(vec![group]),
    }
}

/// Gives the most detailed materials a set each, and unwraps all the rest into one.
fn split(mut judged: Vec<(MaterialGroup, Verdict)>, size: u32) -> Vec<SetPlan> {
    let least = (DETAILED * (size as f32).powi(2)).max(FEWEST_DETAILED_TEXELS);
    judged.sort_by(|a, b| b.0.detail.total_cmp(&a.0.detail));
    let detailed = judged
        .iter()
        .take(MOST_SETS - 1)
        .take_while(|(group, _)| group.detail >= least);
    let plain = judged.split_off(detailed.count());
    let mut plain: Vec<MaterialGroup> = plain.into_iter().map(|(group, _)| group).collect();
    plain.sort_by_key(|group| group.index);
    let mut groups: Vec<SetPlan> = judged.into_iter().map(alone).collect();
    if !plain.is_empty() {
        groups.push(SetPlan::Unwrapped(plain));
    }
    groups.sort_by_key(|group| group.first().index);
    groups
}
