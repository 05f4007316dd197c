//! The settings that follow from what other files hold, which must be known before an input has a key.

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

/// Gives numbered files the style of their whole series. An edit of one then bakes the others again only if that changes.
fn judge_series(context: &Context, target: &mut Target) {
    let address = |series: &Arc<[SeriesFile]>| series.as_ptr().addr();
    let linked = target
        .inputs
        .iter()
        .filter_map(|input| input.series.clone());
    let all: HashMap<_, _> = linked.map(|series| (address(&series), series)).collect();
    let styles: HashMap<usize, Style> = all
        .par_iter()
        .filter(|(_, series)| series.iter().any(|file| file.settings.filter.is_none()))
        .map(|(&address, series)| (address, style(context, series)))
        .collect();

    // Inputs that share their settings go on sharing them, so that they are described once.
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

fn with_style(settings: &PictureSettings, style: Style) -> Arc<PictureSettings> {
    let mut settings = settings.clone();
    settings.implied.series_style = Some(style);
    let series = settings.implied.series.iter_mut();
    for file in series.flat_map(|series| &mut series.files) {
        file.settings.implied.series_style = Some(style);
    }
    Arc::new(settings)
}

fn style(context: &Context, series: &[SeriesFile]) -> Style {
    // One file of smooth art usually settles it, and the rest need not be decoded.
    let first = evidence(context, &series[0]);
    if first.is_conclusive() {
        return first.verdict();
    }
    let rest = series[1..].par_iter().map(|file| evidence(context, file));
    let rest = rest.reduce(Evidence::default, Evidence::joined);
    first.joined(rest).verdict()
}

/// A file that cannot be read gives none, and fails when it is baked.
fn evidence(context: &Context, SeriesFile { path, settings, .. }: &SeriesFile) -> Evidence {
    let what = format!("evidence with {settings:?}");
    let found = context.files.digest(path).and_then(|digest| {
        context.remember(&what, path, digest, |bytes| {
            evidence_of_still(path, settings, bytes)
        })
    });
    found.unwrap_or_default()
}
