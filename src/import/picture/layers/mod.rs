//! The stack of layers that Photoshop and Aseprite files share: which layers show, and how they are drawn.

pub mod blend;
mod paint;
mod patch;

use std::collections::{HashMap, HashSet};

use blend::Mode;
pub use paint::{Cels, paint};
pub use patch::{Area, Mask, Patch};

use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::spelling::composed;
use crate::plan::names::NameGlobs;

/// How many layers that cannot be drawn are named in one error.
const NAMED_FLAWS: usize = 12;

/// One of a list in which siblings run from the bottom up, and a group comes before its children.
pub struct Layer {
    pub name: String,
    pub parent: Option<usize>,
    pub role: Role,
    pub visible: bool,
    /// It shows only where the nearest layer below it that is not clipped has pixels.
    pub is_clipped: bool,
    pub mode: Mode,
    pub opacity: u8,
    /// Photoshop's second opacity, which weakens some blend modes in a way of its own.
    pub fill: u8,
    /// What about it cannot be drawn, as in "has a layer style".
    pub flaw: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Picture,
    /// Its children are drawn apart, and then blended as one.
    Group,
    /// A group whose children blend with all that lies below.
    PassThrough,
    /// A picture to draw from, which is never exported.
    Reference,
}

/// What a manifest asks of a file's layers.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    pub hide: &'a [String],
    /// Globs of the layers that are each a sprite. An empty list stands for the top-level ones.
    pub apart: Option<&'a [String]>,
}

/// One sprite: its name, and for each layer whether it is drawn.
pub struct Part {
    pub name: String,
    pub shown: Vec<bool>,
}

impl Choice<'_> {
    /// The sprites of a file. It is an error if they show a layer that cannot be drawn.
    pub fn parts(self, layers: &[Layer]) -> Result<Vec<Part>> {
        let hide = NameGlobs::new(self.hide);
        let verdicts = Vec::from_iter(layers.iter().map(|layer| hide.verdict(&layer.name)));
        let parts = match self.apart {
            None => vec![Part {
                name: String::new(),
                shown: shown(layers, &verdicts),
            }],
            Some(globs) => parts_apart(layers, &verdicts, globs),
        };
        refuse_flaws(layers, &parts)?;
        Ok(parts)
    }

    /// Whether the file is to look as it was saved.
    pub fn changes_nothing(self, layers: &[Layer]) -> bool {
        let hide = NameGlobs::new(self.hide);
        let verdicts = Vec::from_iter(layers.iter().map(|layer| hide.verdict(&layer.name)));
        self.apart.is_none() && shown(layers, &verdicts) == shown(layers, &vec![None; layers.len()])
    }
}

/// `hidden` has what `hide` says of each layer, if it says anything.
fn shown(layers: &[Layer], hidden: &[Option<bool>]) -> Vec<bool> {
    let mut shown = Vec::with_capacity(layers.len());
    for (layer, hidden) in layers.iter().zip(hidden) {
        let by_default = layer.visible && layer.parent.is_none_or(|parent| shown[parent]);
        shown.push(layer.role != Role::Reference && hidden.map_or(by_default, |hidden| !hidden));
    }
    // A layer that `!` shows needs the groups around it.
    for (index, layer) in layers.iter().enumerate().rev() {
        if let Some(parent) = layer.parent {
            shown[parent] |= shown[index];
        }
    }
    shown
}

/// A layer, and then each group around it.
fn lineage(layers: &[Layer], layer: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(layer), |&layer| layers[layer].parent)
}

fn parts_apart(layers: &[Layer], hidden: &[Option<bool>], globs: &[String]) -> Vec<Part> {
    let (picks, whole) = (NameGlobs::new(globs), shown(layers, hidden));
    let starts_from_all = globs.first().is_none_or(|glob| glob.starts_with('!'));
    let is_picked = |&index: &usize| {
        let layer = &layers[index];
        // A glob also picks a layer that the file hides, such as a second outfit.
        let is_wanted = match picks.verdict(&layer.name) {
            Some(is_listed) => is_listed && hidden[index] != Some(true),
            None => starts_from_all && layer.parent.is_none() && whole[index],
        };
        is_wanted
            && layer.role != Role::Reference
            && lineage(layers, index).all(|layer| !layers[layer].is_clipped)
    };
    let part = |index: usize| Part {
        name: layers[index].name.clone(),
        shown: shown_with(layers, hidden, index),
    };
    let mut parts: Vec<Part> = (0..layers.len()).filter(is_picked).map(part).collect();
    make_distinct(parts.iter_mut().map(|part| &mut part.name), "Layer");
    parts
}

/// The layers of one sprite: `root`, the layers that are clipped to it, and those inside either.
fn shown_with(layers: &[Layer], hidden: &[Option<bool>], root: usize) -> Vec<bool> {
    let siblings = (root + 1..layers.len()).filter(|&at| layers[at].parent == layers[root].parent);
    let clipped = siblings.take_while(|&at| layers[at].is_clipped);
    let roots: HashSet<usize> = clipped.chain([root]).collect();
    let verdict = |index: usize| match lineage(layers, index).any(|at| roots.contains(&at)) {
        _ if index == root => Some(false),
        true if roots.contains(&index) => hidden[index].or(Some(!layers[index].visible)),
        true => hidden[index],
        false => Some(true),
    };
    shown(layers, &Vec::from_iter((0..layers.len()).map(verdict)))
}

fn refuse_flaws(layers: &[Layer], parts: &[Part]) -> Result<()> {
    let is_shown = |index: usize| parts.iter().any(|part| part.shown[index]);
    let flaws = layers.iter().enumerate().filter_map(|(index, layer)| {
        let flaw = layer.flaw.filter(|_| is_shown(index))?;
        Some(format!("`{}` {flaw}", layer.name))
    });
    let mut flaws: Vec<String> = flaws.collect();
    if flaws.len() > NAMED_FLAWS {
        let more = format!("and {} more", flaws.split_off(NAMED_FLAWS).len());
        flaws.push(more);
    }
    if flaws.is_empty() {
        return Ok(());
    }
    let message = format!("not all its layers can be drawn: {}", flaws.join("; "));
    Err(Diagnostic::new(message)
        .hint("rasterize or merge each such layer in Photoshop, or leave it out with `hide`"))
}

/// Of the names that are alike, the second becomes `name_2`, and so on. An empty name becomes `unnamed`.
pub fn make_distinct<'a>(names: impl Iterator<Item = &'a mut String>, unnamed: &str) {
    let mut names: Vec<&mut String> = names.collect();
    for name in &mut names {
        **name = composed(if name.is_empty() { unnamed } else { name });
    }
    let mut taken: HashSet<String> = names.iter().map(|name| (*name).clone()).collect();
    let mut counts = HashMap::new();
    for name in names {
        let count = counts.entry(name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            let mut spellings = (*count..).map(|number| format!("{name}_{number}"));
            let free = spellings.find(|spelling| taken.insert(spelling.clone()));
            *name = free.expect("only so many names are taken");
        }
    }
}
