//! Timed variants of numbered files, which must see the files as one moving source.

use std::collections::{BTreeMap, HashSet};

use super::model::{Input, Source, Variant};
use super::numbering::Numbered;

/// Moves the timed variants of each run of numbered files to a new input, named as its animation is.
pub fn gather_timed_variants(target: &str, inputs: &mut Vec<Input>) {
    let is_timed = |variant: &Variant| variant.timing.is_some();
    let mut runs = BTreeMap::<_, Vec<_>>::new();
    for (index, input) in inputs
        .iter()
        .enumerate()
        .filter(|(_, input)| input.variants().iter().any(is_timed))
    {
        let numbered = Numbered::new(&input.name);
        let is_still = matches!(&input.source, Source::Picture(picture) if picture.cell.is_none() && picture.animations.is_empty());
        if numbered.has_number()
            && is_still
            && input.written.sprite.animate
            && !may_move(&input.path)
        {
            runs.entry(numbered.series)
                .or_default()
                .push((numbered, index));
        }
    }
    let mut taken: HashSet<String> = inputs.iter().map(|input| input.name.clone()).collect();
    let name_run = |mut run: Vec<(Numbered, usize)>| {
        run.sort();
        let name = run[0]
            .0
            .animation_names(target)
            .find(|name| taken.insert(name.clone()));
        (
            name.expect("only so many names are taken"),
            Vec::from_iter(run.iter().map(|(_, index)| *index)),
        )
    };
    let runs: Vec<_> = runs
        .into_values()
        .filter(|run| run.len() > 1)
        .map(name_run)
        .collect();
    for (name, members) in runs {
        let only = |input: &Input, timed| {
            Ok(input
                .variants()
                .iter()
                .filter(|variant| is_timed(variant) == timed)
                .cloned()
                .collect())
        };
        let first = &inputs[members[0]];
        inputs.push(Input {
            name,
            later_paths: members[1..]
                .iter()
                .map(|&index| inputs[index].path.clone())
                .collect(),
            variants: only(first, true),
            ..first.clone()
        });
        for index in members {
            inputs[index].variants = only(&inputs[index], false);
        }
    }
}

fn may_move(path: &str) -> bool {
    crate::manifest::paths::has_extension(path, &["apng", "gif", "ase", "aseprite"])
}
