//! Fills in the settings that depend on other files' contents. They must be known before an input's key can be made.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::bake::context::Context;
use crate::import::picture::evidence_of_still;
use crate::pixels::{Evidence, Style};
use crate::plan::{Source, Target};
use crate::settings::{PictureSettings, SeriesFile};

pub fn inspect(context: &Context, target: &mut Target) {
    super::links::follow(context, target);
    super::model_links::follow(context, &mut target.inputs);
    judge_series(context, target);
}

/// Gives numbered files the style of their whole series. Editing one file then rebakes the others only if that style changes.
fn judge_series(context: &Context, target: &mut Target) {
    let address = |series: &Arc<[SeriesFile]>| series.as_ptr().addr();
    let linked = target
        .inputs
        .iter()
        .filter_map(|input| input.series.clone());
    let all: HashMap<_, _> = linked.map(|series| (address(&series), series)).collect();
    // The art's bounding box changes with most edits, so it is left out of the keys unless a recipe uses it.
    let mut variants = target.inputs.iter().flat_map(|input| input.variants());
    let needs_bounds = variants.any(|variant| variant.recipe.goes_by_art_box());
    let styles: HashMap<usize, Verdict> = all
        .par_iter()
        .filter(|(_, series)| {
            needs_bounds || series.iter().any(|file| file.settings.filter.is_none())
        })
        .map(|(&address, series)| (address, verdict(context, series, needs_bounds)))
        .collect();
    // Inputs that shared one `Arc` of settings still do afterwards, so that their facts are computed only once.
    let mut styled = BTreeMap::new();
    for input in &mut target.inputs {
        if let (Source::Picture(settings), Some(series)) = (&mut input.source, &input.series)
            && let Some(&style) = styles.get(&address(series))
        {
            let made = styled.entry((Arc::as_ptr(settings), style));
            let (_, new) = made.or_insert_with(|| (settings.clone(), with_style(settings, style)));
            *settings = new.clone();
        }
    }
}

/// A series' style, and the box around its art.
type Verdict = (Style, Option<[u32; 4]>);

fn with_style(settings: &PictureSettings, (style, bounds): Verdict) -> Arc<PictureSettings> {
    let mut settings = settings.clone();
    (
        settings.implied.series_style,
        settings.implied.series_bounds,
    ) = (Some(style), bounds);
    let series = settings.implied.series.iter_mut();
    for SeriesFile { settings, .. } in series.flat_map(|series| &mut series.files) {
        *settings = with_style(settings, (style, bounds));
    }
    Arc::new(settings)
}

fn verdict(context: &Context, series: &[SeriesFile], needs_bounds: bool) -> Verdict {
    // One file of smooth art usually settles the style, and the rest need not be decoded.
    let first = evidence(context, &series[0]);
    if first.is_conclusive() && !needs_bounds {
        return (first.verdict(), None);
    }
    let rest = series[1..].par_iter().map(|file| evidence(context, file));
    let all = first.joined(rest.reduce(Evidence::default, Evidence::joined));
    (all.verdict(), needs_bounds.then_some(all.bounds))
}

/// What one file shows of its series' style. An unreadable file gives no evidence here, and fails when it is baked.
fn evidence(context: &Context, SeriesFile { path, settings, .. }: &SeriesFile) -> Evidence {
    let what = format!("evidence with {settings:?}");
    let found = context.files.digest(path).and_then(|digest| {
        context.remember(&what, path, digest, |bytes| {
            evidence_of_still(path, settings, bytes)
        })
    });
    found.unwrap_or_default()
}
