//! Decides which materials keep their UVs and which share a picture, and says why.

use rayon::prelude::*;

use super::fitness::{self, Flaw, OwnUvs};
use super::surface::Coat;
use crate::diagnostic::{Diagnostic, Result};
use crate::settings::UvMode;

/// Each set costs a full picture of every map, here and in the game.
const MOST_SETS: usize = 16;
/// A material is worth its own pictures when its texels would fill this share of one.
const DETAILED: f32 = 0.25;
const FEWEST_DETAILED_TEXELS: f32 = 512.0 * 512.0;

/// The materials of one texture set.
pub enum Group<'a> {
    /// Its pictures are baked whole, wherever its UVs lie on them.
    Repainted(Coat<'a>),
    Kept(Vec<(Coat<'a>, OwnUvs)>),
    Unwrapped(Vec<Coat<'a>>),
}

impl<'a> Group<'a> {
    pub fn first(&self) -> &Coat<'a> {
        match self {
            Self::Repainted(coat) => coat,
            Self::Kept(coats) => &coats[0].0,
            Self::Unwrapped(coats) => &coats[0],
        }
    }
}

/// `None` stands for a material that can be repainted.
type Verdict = Result<Option<OwnUvs>, Flaw>;

/// The groups, and what happened to the UVs in words.
pub fn group(
    coats: Vec<Coat>,
    mode: UvMode,
    size: u32,
    varies: bool,
) -> Result<(Vec<Group>, String)> {
    match mode {
        UvMode::Second => {
            let note = "unwrapped into a UV set of its own, for the mask alone";
            return Ok((vec![Group::Unwrapped(coats)], note.into()));
        }
        UvMode::Unwrap => {
            let unjudged = coats.into_iter().map(|coat| (coat, Err(Flaw::Missing)));
            let note = "unwrapped, because `uv` is \"unwrap\"";
            return Ok((split(unjudged.collect(), size), note.into()));
        }
        UvMode::Auto | UvMode::Keep => {}
    }
    let area: f32 = coats.iter().map(|coat| coat.area).sum();
    let judge = |coat: &Coat| match !varies && fitness::is_repaintable(coat) {
        true => Ok(None),
        false => fitness::judge(coat, area, size).map(Some),
    };
    let verdicts: Vec<Verdict> = coats.par_iter().map(judge).collect();
    let judged: Vec<(Coat, Verdict)> = coats.into_iter().zip(verdicts).collect();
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
        .all(|group| matches!(group, Group::Unwrapped(_)));
    let extent = if wholly { "" } else { " in part" };
    Ok((groups, format!("unwrapped{extent}, because {cause}")))
}

/// The flaw of the largest material that has one.
fn worst_flaw(judged: &[(Coat, Verdict)]) -> Option<String> {
    let flawed = judged
        .iter()
        .filter_map(|(coat, verdict)| Some((coat, verdict.as_ref().err()?)));
    let (coat, flaw) = flawed.max_by(|a, b| a.0.area.total_cmp(&b.0.area))?;
    Some(match coat.material.name.as_str() {
        _ if judged.len() == 1 => flaw.to_string(),
        "" => format!("{flaw} (material {})", coat.index),
        name => format!("{flaw} (material `{name}`)"),
    })
}

/// Groups materials that all hold the bake, or gives them back if that makes too many sets.
fn keep(judged: Vec<(Coat, Verdict)>, mode: UvMode) -> Result<Vec<Group>, Vec<(Coat, Verdict)>> {
    let laid = judged
        .iter()
        .map(|(coat, verdict)| Some((coat, verdict.as_ref().ok()?.as_ref()?)));
    let together = judged.len() > 1
        && (laid.collect::<Option<Vec<_>>>()).is_some_and(|laid| fitness::share_one_picture(&laid));
    if together {
        let laid = judged
            .into_iter()
            .filter_map(|(coat, verdict)| Some((coat, verdict.ok()??)));
        return Ok(vec![Group::Kept(laid.collect())]);
    }
    if judged.len() > MOST_SETS && mode == UvMode::Auto {
        return Err(judged);
    }
    Ok(judged.into_iter().map(alone).collect())
}

fn alone((coat, verdict): (Coat, Verdict)) -> Group {
    match verdict {
        Ok(None) => Group::Repainted(coat),
        Ok(Some(own)) => Group::Kept(vec![(coat, own)]),
        Err(_) => Group::Unwrapped(vec![coat]),
    }
}

/// Gives the most detailed materials a set each, and unwraps all the rest into one.
fn split(mut judged: Vec<(Coat, Verdict)>, size: u32) -> Vec<Group> {
    let least = (DETAILED * (size as f32).powi(2)).max(FEWEST_DETAILED_TEXELS);
    judged.sort_by(|a, b| b.0.detail.total_cmp(&a.0.detail));
    let detailed = judged
        .iter()
        .take(MOST_SETS - 1)
        .take_while(|(coat, _)| coat.detail >= least);
    let plain = judged.split_off(detailed.count());
    let mut plain: Vec<Coat> = plain.into_iter().map(|(coat, _)| coat).collect();
    plain.sort_by_key(|coat| coat.index);
    let mut groups: Vec<Group> = judged.into_iter().map(alone).collect();
    if !plain.is_empty() {
        groups.push(Group::Unwrapped(plain));
    }
    groups.sort_by_key(|group| group.first().index);
    groups
}
