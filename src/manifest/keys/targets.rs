//! The keys of the manifest's top level and of its targets.

use std::sync::LazyLock;

use super::shape::{Family, Keys, Shape, TOGGLE, choice, declare, number, rate, whole};
use crate::limits;
use crate::settings::{AtlasSettings, FlipbookSettings, Format, TextureSettings, Timing};

pub const DEFAULT_OUTPUT: &str = "output";
const MOST_FRAMES: u32 = limits::FRAMES as u32;

fn formats() -> Shape {
    Shape::Words(Format::all().map(Format::name).collect())
}

fn maps() -> Shape {
    Shape::Words(vec!["normal", "depth", "albedo", "emissive", "shadow"])
}

#[rustfmt::skip]
pub static ROOT: Keys = LazyLock::new(|| declare(serde_json::json!({ "output": DEFAULT_OUTPUT }), [
    ("output", Shape::Text, "The folder in which each target gets a folder of its own."),
    ("cache", Shape::Text, "A team's shared cache: a folder, or an `s3://`, `gs://`, `az://` or `https://` address."),
    ("recipes", Shape::Recipes, "Lists of effects, by name."),
    ("atlas", Shape::Targets(Family::Atlas), "Targets that pack many frames into pages."),
    ("texture", Shape::Targets(Family::Texture), "Targets with one result for each input. A model is baked in UV space."),
    ("flipbook", Shape::Targets(Family::Flipbook), "Targets with one grid of frames over time for each input."),
    ("copy", Shape::Targets(Family::Copy), "Targets that copy files of any type as they are, such as sounds and fonts."),
]));

#[rustfmt::skip]
pub static TARGET: Keys = LazyLock::new(|| declare((), [
    ("input", Shape::Inputs, "Files, folders, globs, exclusions that start with `!`, and tables with a `path`."),
    ("recipe", Shape::Recipe, "A recipe's name or a list of steps. With none, pixels pass through unchanged."),
    ("runtime", Shape::Recipe, "Steps that follow `recipe` in the game. fxbake writes a map and a shader for them, in place of frames."),
]));

#[rustfmt::skip]
pub static ATLAS: Keys = LazyLock::new(|| declare(AtlasSettings::default(), [
    ("max_size", whole(1, limits::PICTURE_SIDE), "The greatest width and height of a page."),
    ("padding", whole(0, 256).slider(0.0, 16.0), "The least gap between two frames."),
    ("extrude", whole(0, 256).slider(0.0, 8.0), "How far a frame's edge pixels are repeated into the gap, which widens if they need it."),
    ("trim", TOGGLE, "Leaves out each frame's clear border."),
    ("rotate", TOGGLE, "Lets frames lie on their side where that packs tighter."),
    ("power_of_two", TOGGLE, "Makes each side of a page a power of two."),
    ("premultiply", TOGGLE, "Multiplies colour by alpha."),
    ("formats", formats(), "The data files to write. An `engine` chooses its own."),
    ("maps", maps(), "Companion pages with the same layout."),
    ("variants", Shape::Variants(VARIANT.clone()), "Recipes, or tables with a `recipe`, by name. Each runs after the input's own recipe and adds a copy of every frame, called `<frame>@<name>`."),
    ("split", choice(&["folder", "none"]), "`folder` makes one atlas of each folder just below an entry's own."),
]));

#[rustfmt::skip]
pub static VARIANT: Keys = LazyLock::new(|| declare(Timing::default(), [
    ("recipe", Shape::Recipe, "The steps that follow the input's own."),
    ("frames", whole(1, MOST_FRAMES).slider(1.0, 64.0), "Makes it timed: keyframes and `dissolve` run over this many frames, while a moving source plays on."),
    ("fps", rate(), "The rate of a timed variant. Unless set, the source's."),
    ("loop", TOGGLE, "Whether a timed variant repeats. Unless set, it does unless its first or last frame is empty."),
    ("only", Shape::Globs, "The inputs and animations that get it. Unless set, all."),
    ("hold", Shape::Frame, "The source stands still on this frame of each animation while a timed variant plays. True is frame 0."),
    ("over", Shape::Names, "Other variants. This one also runs after each of them, as `<frame>@<other>@<name>`."),
]));

#[rustfmt::skip]
pub static TEXTURE: Keys = LazyLock::new(|| declare(TextureSettings::default(), [
    ("size", whole(4, limits::TEXTURE_SIZE), "The width and height of a model's baked maps. Unless set, maps that keep their UVs keep their size, and an unwrap takes what `texels_per_unit` asks."),
    ("texels_per_unit", number(1e-6, 1e6), "The density of an unwrap. Unless set, 84, within sides of 256 to 2048, and as sharp as the model's own textures."),
    ("shared", TOGGLE, "Puts all the models on one set of maps of side `size`, which each `.glb` names by its path."),
    ("uv", choice(&["auto", "keep", "unwrap", "second"]), "`auto` unwraps a model only when its own UVs cannot hold the bake, `keep` fails then, `unwrap` always unwraps, and `second` adds a UV set and bakes only the mask."),
    ("maps", Shape::Words(vec!["basecolor", "mask", "normal", "orm", "emissive", "glb"]), "The files to write for a model. Unless set, all that apply."),
]));

#[rustfmt::skip]
pub static FLIPBOOK: Keys = LazyLock::new(|| declare(FlipbookSettings::default(), [
    ("frames", whole(1, MOST_FRAMES).slider(1.0, 64.0), "How many frames the effect takes. Unless set, as many as a moving source has, and otherwise 16."),
    ("columns", whole(1, limits::PICTURE_SIDE), "The width of the grid, in cells. Unless set, one that leaves no cell empty where it can."),
    ("fps", rate(), "The rate at which the frames play. Unless set, a moving source keeps its timing and a clip its length; otherwise 24."),
    ("padding", whole(0, 256).slider(0.0, 16.0), "A clear margin inside each cell."),
    ("reverse", TOGGLE, "Lays the frames out from last to first."),
    ("formats", formats(), "The data files to write. An `engine` chooses its own."),
    ("preview", choice(&["gif", "apng", "none"]), "Also writes the frames as an animated picture."),
    ("loop", Shape::ToggleOrGlobs, "Whether it repeats, or which of a model's clips do. Unless set, it does unless its first or last frame is empty, or its source plays once."),
    ("maps", maps(), "Companion pictures with the same grid."),
]));
