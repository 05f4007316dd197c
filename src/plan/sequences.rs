//! Numbered files, such as `walk_1.png` and `walk_2.png`, which are judged and timed as one animation.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::model::{Input, Source, Variant};
use super::numbering::Numbered;
use crate::diagnostic::Diagnostic;
use crate::settings::{PictureSettings, Series, SeriesFile};

/// Tells each numbered file of the others in its series.
pub fn link(inputs: &mut [Input]) {
    for members in series(inputs, |_| true) {
        let files: Arc<[SeriesFile]> = files(inputs, &members).into();
        for index in members {
            inputs[index].series = Some(files.clone());
        }
    }
}

/// Moves the timed variants of each series to a new input, which reads all its files and is named as its animation is.
/// Returns a warning for each series that cannot play as one.
pub fn gather_timed_variants(target: &str, inputs: &mut Vec<Input>) -> Vec<Diagnostic> {
    let all = series(inputs, |input| timed(input).next().is_some());
    let names = inputs.iter().filter(|_| !all.is_empty());
    let mut taken: HashSet<String> = names.map(|input| input.name.clone()).collect();
    let mut warnings = Vec::new();
    for members in all {
        let groups = by_timed_variants(inputs, &members);
        if let [one, other, ..] = &groups[..] {
            let message = format!(
                "its recipe or timed variants differ from those of {}, so the timed variants play the two apart",
                inputs[one[0]].path
            );
            warnings.push(Diagnostic::new(message).in_file(&inputs[other[0]].path));
        }
        for group in groups.into_iter().filter(|group| group.len() > 1) {
            let first = &inputs[group[0]];
            let mut names = Numbered::new(&first.name).animation_names(target);
            let name = names.find(|name| taken.insert(name.clone()));
            let series = Series {
                name: name.expect("only so many names are taken"),
                files: files(inputs, &group),
            };
            inputs.push(joined(first, series));
            for index in group {
                let variants = inputs[index].variants().iter();
                let untimed = variants.filter(|variant| variant.timing.is_none());
                inputs[index].variants = Ok(untimed.cloned().collect());
            }
        }
    }
    warnings
}

fn joined(first: &Input, series: Series) -> Input {
    let (name, mut settings) = (series.name.clone(), (*series.files[0].settings).clone());
    settings.implied.series = Some(series);
    Input {
        name,
        prefix: String::new(),
        source: Source::Picture(Arc::new(settings)),
        variants: Ok(timed(first).cloned().collect()),
        ..first.clone()
    }
}

fn timed(input: &Input) -> impl Iterator<Item = &Variant> {
    (input.variants().iter()).filter(|variant| variant.timing.is_some())
}

/// Groups the members that have the same timed variants.
fn by_timed_variants(inputs: &[Input], members: &[usize]) -> Vec<Vec<usize>> {
    let mut groups: Vec<(_, Vec<usize>)> = Vec::new();
    for &index in members {
        let described = Vec::from_iter(timed(&inputs[index]).map(|variant| {
            let recipe = variant.recipe.describe();
            (&variant.name, variant.timing, &variant.only, recipe)
        }));
        match groups.iter_mut().find(|(known, _)| *known == described) {
            Some((_, group)) => group.push(index),
            None => groups.push((described, vec![index])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// The indices of each series of two files or more, in the order of their numbers.
fn series(inputs: &[Input], is_wanted: impl Fn(&Input) -> bool) -> Vec<Vec<usize>> {
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for (index, input) in inputs.iter().enumerate() {
        if is_wanted(input)
            && let numbered = Numbered::new(&input.name)
            && numbered.has_number()
            && settings_of_still(input).is_some()
        {
            let members = series.entry(numbered.series).or_default();
            members.push((numbered, index));
        }
    }
    let in_order = |mut members: Vec<(Numbered, usize)>| {
        members.sort();
        members.into_iter().map(|(_, index)| index).collect()
    };
    let several = series.into_values().filter(|members| members.len() > 1);
    several.map(in_order).collect()
}

/// `None` if the settings keep it out of a series. Whether the file itself moves is not known until it is read.
fn settings_of_still(input: &Input) -> Option<&Arc<PictureSettings>> {
    let Source::Picture(settings) = &input.source else {
        return None;
    };
    let is_cut = settings.cell.is_some() || !settings.animations.is_empty();
    let is_still = !settings.has_parts() && (!is_cut || settings.frame.is_some());
    (is_still && input.written.sprite.animate).then_some(settings)
}

fn files(inputs: &[Input], members: &[usize]) -> Vec<SeriesFile> {
    let file = |&index: &usize| {
        Some(SeriesFile {
            name: inputs[index].name.clone(),
            path: inputs[index].path.clone(),
            settings: settings_of_still(&inputs[index])?.clone(),
        })
    };
    members.iter().filter_map(file).collect()
}
