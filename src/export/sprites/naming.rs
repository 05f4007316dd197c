//! The names of an atlas's frames and animations.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::sheet::{Clip, SheetFrame};
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Animation, Direction, Frames};
use crate::plan::names::join;
use crate::plan::numbering::Numbered;

/// One input, or one variant of it, on its way into an atlas.
pub struct Sprite {
    pub name: String,
    /// The input's file, for errors.
    pub path: String,
    /// The folder that names its atlas when a target is split.
    pub folder: Option<String>,
    pub variant: Option<String>,
    pub trims: bool,
    /// Whether the manifest gives its pivot.
    pub sets_pivot: bool,
    pub is_tileset: bool,
    /// How it plays if it is one of a run of numbered files. `None` keeps it out of any.
    pub playback: Option<Playback>,
    pub frames: Arc<Frames>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    pub fps: Option<f32>,
    pub looping: Option<bool>,
}

/// An order that does not depend on how the files were found, and in which 2 comes before 10.
pub fn sort(sprites: &mut [&Sprite]) {
    sprites
        .sort_by_cached_key(|&sprite| (&sprite.variant, Numbered::new(&sprite.name), &sprite.name));
}

/// One entry for each frame of the sorted `sprites`, and their animations.
pub fn name_frames<'a>(
    target: &str,
    sprites: &[&'a Sprite],
) -> Result<(Vec<SheetFrame<'a>>, Vec<Clip<'a>>)> {
    let mut entries = Vec::new();
    let mut clips = Vec::new();
    let mut runs: BTreeMap<_, Vec<(usize, &Sprite)>> = BTreeMap::new();
    for &sprite in sprites {
        let first = entries.len();
        let name = |part: &str| with_variant(&join(&sprite.name, part), sprite);
        for frame in &sprite.frames.frames {
            let entry = SheetFrame::new(name(&frame.name), &sprite.path, frame);
            entries.push(SheetFrame {
                still: !is_numbered_by_place(&frame.name),
                sets_pivot: entry.sets_pivot || sprite.sets_pivot,
                is_tile: sprite.is_tileset,
                ..entry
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

        let numbered = Numbered::new(&sprite.name);
        if numbered.has_number()
            && sprite.playback.is_some()
            && matches!(&sprite.frames.frames[..], [frame] if frame.name.is_empty())
        {
            let run = runs.entry((&sprite.variant, numbered.series)).or_default();
            run.push((first, sprite));
        }
    }

    let mut taken: HashSet<String> = clips
        .iter()
        .map(|clip| clip.animation.name.clone())
        .collect();
    for run in runs.into_values().filter(|run| run.len() > 1) {
        for (index, sprite) in &run {
            let fps = sprite.playback.and_then(|playback| playback.fps);
            entries[*index].duration_ms = Some(Numbered::new(&sprite.name).duration_ms(fps));
        }
        clips.push(numbered_clip(target, &run, &mut taken));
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
    run: &[(usize, &'a Sprite)],
    taken: &mut HashSet<String>,
) -> Clip<'a> {
    let sprite = run[0].1;
    let spellings = Numbered::new(&sprite.name).animation_names(target);
    let name = claim(spellings.map(|name| with_variant(&name, sprite)), taken);
    Clip {
        path: &sprite.path,
        animation: Animation {
            name,
            frames: run.iter().map(|(index, _)| *index).collect(),
            direction: Direction::Forward,
            looping: sprite
                .playback
                .and_then(|playback| playback.looping)
                .unwrap_or(true),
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

/// Whether a frame is known only by its place in an animation, as `3` and `walk/3` are.
fn is_numbered_by_place(name: &str) -> bool {
    let last = name.rsplit('/').next().unwrap_or_default();
    last.parse::<u32>().is_ok()
}

fn with_variant(name: &str, sprite: &Sprite) -> String {
    match &sprite.variant {
        Some(variant) => format!("{name}@{variant}"),
        None => name.to_owned(),
    }
}
