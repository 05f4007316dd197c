//! The names of an atlas's frames and animations.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Sprite;
use super::sheet::{Clip, Entry};
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Animation, Direction};
use crate::settings::DEFAULT_FPS;

/// An order that does not depend on how the files were found, and in which 2 comes before 10.
pub fn sorted(sprites: &[Sprite]) -> Vec<&Sprite> {
    let mut sprites: Vec<&Sprite> = sprites.iter().collect();
    sprites.sort_by_cached_key(|&sprite| {
        let (stem, number) = split_number(&sprite.name);
        let number = number.trim_start_matches('0');
        (&sprite.variant, stem, number.len(), number, &sprite.name)
    });
    sprites
}

/// One entry for each frame of the sorted `sprites`, and their animations.
pub fn name_frames<'a>(
    target: &str,
    sprites: &[&'a Sprite],
) -> Result<(Vec<Entry<'a>>, Vec<Clip<'a>>)> {
    let mut entries = Vec::new();
    let mut clips = Vec::new();
    let mut runs: BTreeMap<_, Vec<(usize, &Sprite)>> = BTreeMap::new();
    for &sprite in sprites {
        let first = entries.len();
        let name = |part: &str| with_variant(&join(&sprite.name, part), sprite);
        for frame in &sprite.frames.frames {
            entries.push(Entry {
                still: frame.name.is_empty(),
                ..Entry::new(name(&frame.name), &sprite.path, frame)
            });
        }
        clips.extend(sprite.frames.animations.iter().map(|animation| Clip {
            path: &sprite.path,
            animation: Animation {
                name: name(&animation.name),
                frames: animation.frames.iter().map(|index| first + index).collect(),
                ..*animation
            },
            page: None,
        }));

        let (stem, number) = split_number(&sprite.name);
        if !number.is_empty() && matches!(&entries[first..], [entry] if entry.still) {
            let run = runs.entry((&sprite.variant, stem)).or_default();
            run.push((first, sprite));
        }
    }

    let mut taken: HashSet<String> = clips
        .iter()
        .map(|clip| clip.animation.name.clone())
        .collect();
    for ((_, stem), run) in runs.into_iter().filter(|(_, run)| run.len() > 1) {
        for (index, sprite) in &run {
            entries[*index].duration_ms = Some(1000.0 / sprite.fps.unwrap_or(DEFAULT_FPS));
        }
        clips.push(numbered_clip(target, stem, &run, &mut taken));
    }

    let frame_names = entries.iter().map(|entry| (&*entry.name, entry.path));
    refuse_repeats("frames", frame_names)?;
    let clip_names = clips.iter().map(|clip| (&*clip.animation.name, clip.path));
    refuse_repeats("animations", clip_names)?;
    Ok((entries, clips))
}

/// `walk_1` and `walk_2` play as `walk`, or as `walk_` if another animation has that name.
fn numbered_clip<'a>(
    target: &str,
    stem: &str,
    run: &[(usize, &'a Sprite)],
    taken: &mut HashSet<String>,
) -> Clip<'a> {
    let sprite = run[0].1;
    let short = stem.trim_end_matches(['_', '-', ' ', '.', '/']);
    let short = if short.is_empty() { target } else { short };
    let whole = if stem.is_empty() { target } else { stem };
    let spellings = std::iter::once(short.to_owned()).chain(underscored(whole));
    let name = claim(spellings.map(|name| with_variant(&name, sprite)), taken);
    Clip {
        path: &sprite.path,
        animation: Animation {
            name,
            frames: run.iter().map(|(index, _)| *index).collect(),
            direction: Direction::Forward,
            looping: true,
        },
        page: None,
    }
}

/// `name`, `name_`, `name__`, ...
pub fn underscored(name: &str) -> impl Iterator<Item = String> {
    (0..).map(move |count| format!("{name}{}", "_".repeat(count)))
}

/// Takes the first of endless `spellings` that is free.
pub fn claim(mut spellings: impl Iterator<Item = String>, taken: &mut HashSet<String>) -> String {
    let free = spellings.find(|name| taken.insert(name.clone()));
    free.expect("only so many names are taken")
}

/// Refuses a name that comes twice. Each comes with the file that it is from.
pub fn refuse_repeats<'a>(
    what: &str,
    names: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<()> {
    let mut seen = HashMap::new();
    for (name, path) in names {
        if let Some(other) = seen.insert(name, path) {
            let mut message = format!("two {what} are named `{name}`");
            if other != path {
                message += &format!("; the other is from {other}");
            }
            return Err(Diagnostic::new(message)
                .in_file(path)
                .hint("rename one of them"));
        }
    }
    Ok(())
}

/// An input's name, followed by a frame's or an animation's own if it has one.
pub fn join(name: &str, part: &str) -> String {
    match part {
        "" => name.to_owned(),
        _ => format!("{name}/{part}"),
    }
}

fn with_variant(name: &str, sprite: &Sprite) -> String {
    match &sprite.variant {
        Some(variant) => format!("{name}@{variant}"),
        None => name.to_owned(),
    }
}

fn split_number(name: &str) -> (&str, &str) {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    name.split_at(stem.len())
}
