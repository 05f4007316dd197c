//! Every key of the manifest, declared once for the reader, the schema and the manual.
//! A key has the name of its field in [`crate::settings`], and takes its default from there.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::literal;
use crate::limits;
use crate::pixels::Color;
use crate::settings::{
    AtlasSettings, Camera, FlipbookSettings, Light, PictureSettings, TargetKind, TextureSettings,
    ViewSettings,
};
use crate::shader::{Bounds, Kind};

pub const DEFAULT_OUTPUT: &str = "output";

#[derive(Clone)]
pub struct Key {
    pub name: &'static str,
    pub description: &'static str,
    pub shape: Shape,
    pub default: Option<Json>,
}

#[derive(Clone)]
pub enum Shape {
    /// What an effect's parameter of this kind takes.
    Fixed(Kind),
    /// The same, or in a flipbook a keyframe.
    Moving(Kind),
    /// Width and height up to this limit, or one number for both.
    Size(u32),
    /// One of these words, or a list of them.
    Words(&'static [&'static str]),
    /// One glob, or a list of them.
    Globs,
    Text,
    Table(Vec<Key>),
    Recipe,
    /// Recipes by name.
    Recipes,
    Inputs,
    Targets(Family),
}

/// A kind of target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Atlas,
    Texture,
    Flipbook,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::Atlas, Self::Texture, Self::Flipbook];

    pub fn of(kind: &TargetKind) -> Self {
        match kind {
            TargetKind::Atlas(_) => Self::Atlas,
            TargetKind::Texture(_) => Self::Texture,
            TargetKind::Flipbook(_) => Self::Flipbook,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Atlas => "atlas",
            Self::Texture => "texture",
            Self::Flipbook => "flipbook",
        }
    }

    /// The keys that only this kind of target has.
    pub fn own_keys(self) -> &'static [Key] {
        match self {
            Self::Atlas => &ATLAS,
            Self::Texture => &TEXTURE,
            Self::Flipbook => &FLIPBOOK,
        }
    }

    pub fn target_keys(self) -> Vec<&'static Key> {
        let keys = TARGET.iter().chain(self.own_keys());
        distinct(keys.chain(self.file_keys()))
    }

    /// An atlas is one thing, but each input of another target has files, and so settings, of its own.
    pub fn entry_keys(self) -> Vec<&'static Key> {
        let own_keys = self.own_keys().iter().filter(|_| self != Self::Atlas);
        distinct(ENTRY.iter().chain(own_keys).chain(self.file_keys()))
    }

    fn file_keys(self) -> impl Iterator<Item = &'static Key> {
        let view_keys = VIEW.iter().filter(move |_| self != Self::Texture);
        FRAMES.iter().chain(&*PICTURE).chain(view_keys)
    }
}

/// Keeps the first key of each name: a flipbook's own `fps` stands in for its files'.
fn distinct(keys: impl Iterator<Item = &'static Key>) -> Vec<&'static Key> {
    let mut seen = std::collections::HashSet::new();
    keys.filter(|key| seen.insert(key.name)).collect()
}

type Row = (&'static str, Shape, &'static str);
type Keys = LazyLock<Vec<Key>>;

fn declare(defaults: impl Serialize, rows: impl IntoIterator<Item = Row>) -> Vec<Key> {
    // Through text, so that the `f32` 0.7 does not become 0.699999988.
    let defaults = serde_json::to_string(&defaults).unwrap_or_default();
    let defaults: Json = serde_json::from_str(&defaults).unwrap_or_default();
    let key = |(name, shape, description): Row| Key {
        name,
        description,
        default: match (&shape, &defaults[name]) {
            (_, Json::Null | Json::Object(_)) => None,
            (Shape::Moving(Kind::Color), color) => {
                Color::deserialize(color).ok().map(literal::of_color)
            }
            (_, default) => Some(literal::tidied(default)),
        },
        shape,
    };
    rows.into_iter().map(key).collect()
}

fn between(least: f64, greatest: f64) -> Bounds {
    Bounds {
        range: [least, greatest],
        slider: [least, greatest],
    }
}

fn whole(least: u32, greatest: u32) -> Shape {
    Shape::Fixed(Kind::Integer(between(least.into(), greatest.into())))
}

fn number(least: f64, greatest: f64) -> Shape {
    Shape::Fixed(Kind::Number(between(least, greatest)))
}

fn moving(least: f64, greatest: f64) -> Shape {
    Shape::Moving(Kind::Number(between(least, greatest)))
}

fn choice(words: &[&str]) -> Shape {
    let words = words.iter().map(|word| word.to_string()).collect();
    Shape::Fixed(Kind::Choice { words })
}

fn rate() -> Shape {
    number(0.01, 1000.0)
}

const TOGGLE: Shape = Shape::Fixed(Kind::Toggle);
const FORMATS: Shape = Shape::Words(&["json", "phaser", "aseprite", "godot", "libgdx", "sparrow"]);
const MOST_FRAMES: u32 = limits::FRAMES as u32;

#[rustfmt::skip]
pub static ROOT: Keys = LazyLock::new(|| declare(serde_json::json!({ "output": DEFAULT_OUTPUT }), [
    ("output", Shape::Text, "The folder in which each target gets a folder of its own."),
    ("cache", Shape::Text, "A team's shared cache: a folder, or an `s3://`, `gs://`, `az://` or `https://` address."),
    ("recipes", Shape::Recipes, "Lists of effects, by name."),
    ("atlas", Shape::Targets(Family::Atlas), "Targets that pack many frames into pages."),
    ("texture", Shape::Targets(Family::Texture), "Targets with one result for each input. A model is baked in UV space."),
    ("flipbook", Shape::Targets(Family::Flipbook), "Targets with one grid of frames over time for each input."),
]));

#[rustfmt::skip]
pub static TARGET: Keys = LazyLock::new(|| declare((), [
    ("input", Shape::Inputs, "Files, folders, globs, exclusions that start with `!`, and tables with a `path`."),
    ("recipe", Shape::Recipe, "A recipe's name or a list of steps. With none, pixels pass through unchanged."),
]));

#[rustfmt::skip]
pub static ENTRY: Keys = LazyLock::new(|| declare((), [
    ("path", Shape::Text, "A file, a folder or a glob."),
    ("recipe", Shape::Recipe, "The recipe for these files, in place of the target's."),
]));

#[rustfmt::skip]
static ATLAS: Keys = LazyLock::new(|| declare(AtlasSettings::default(), [
    ("max_size", whole(1, limits::PICTURE_SIDE), "The greatest width and height of a page."),
    ("padding", whole(0, 256), "The least gap between two frames."),
    ("extrude", whole(0, 256), "How far a frame's edge pixels are repeated into the gap, which widens if they need it."),
    ("trim", TOGGLE, "Leaves out each frame's clear border."),
    ("rotate", TOGGLE, "Lets frames lie on their side where that packs tighter."),
    ("power_of_two", TOGGLE, "Makes each side of a page a power of two."),
    ("premultiply", TOGGLE, "Multiplies colour by alpha."),
    ("formats", FORMATS, "The data files to write."),
    ("maps", Shape::Words(&["normal", "depth"]), "Companion pages with the same layout."),
    ("variants", Shape::Recipes, "Recipes by name. Each runs after the input's own recipe and adds a copy of every frame, called `<frame>@<name>`."),
]));

#[rustfmt::skip]
static TEXTURE: Keys = LazyLock::new(|| declare(TextureSettings::default(), [
    ("size", whole(4, limits::TEXTURE_SIZE), "The width and height of a model's baked maps."),
    ("uv", choice(&["auto", "keep", "unwrap", "second"]), "`auto` unwraps a model only when its own UVs cannot hold the bake, `keep` fails then, `unwrap` always unwraps, and `second` adds a UV set and bakes only the mask."),
    ("maps", Shape::Words(&["basecolor", "mask", "normal", "orm", "emissive", "glb"]), "The files to write for a model. Unless set, all that apply."),
]));

#[rustfmt::skip]
static FLIPBOOK: Keys = LazyLock::new(|| declare(FlipbookSettings::default(), [
    ("frames", whole(1, MOST_FRAMES), "How many frames the effect takes."),
    ("columns", whole(1, limits::PICTURE_SIDE), "The width of the grid, in cells. Unless set, one that leaves no cell empty where it can."),
    ("fps", rate(), "The rate at which the frames play."),
    ("padding", whole(0, 256), "A clear margin inside each cell."),
    ("reverse", TOGGLE, "Lays the frames out from last to first."),
    ("formats", FORMATS, "The data files to write."),
    ("preview", choice(&["gif", "apng", "none"]), "Also writes the frames as an animated picture."),
]));

/// For pictures and models alike.
#[rustfmt::skip]
pub static FRAMES: Keys = LazyLock::new(|| declare((), [
    ("fps", rate(), "The rate of a sheet, of numbered files and of a model's clips; 12 unless set. When set, it also replaces an animated file's own timing."),
    ("pivot", Shape::Fixed(Kind::Vector { length: 2 }), "The anchor, as a fraction of the source's size from its top left. Unless set, a picture's centre, an Aseprite slice's pivot, or the ground under a model."),
]));

#[rustfmt::skip]
pub static PICTURE: Keys = LazyLock::new(|| declare(PictureSettings::default(), [
    ("cell", Shape::Size(limits::PICTURE_SIDE), "Cuts a sheet into frames of this size, row by row."),
    ("margin", whole(0, limits::PICTURE_SIDE), "The border around a sheet's cells."),
    ("spacing", whole(0, limits::PICTURE_SIDE), "The gap between a sheet's cells."),
    ("scale", number(0.001, 64.0), "Resizes the picture before its effects."),
    ("color_key", Shape::Fixed(Kind::Color), "A colour that stands for clear."),
    ("normal", Shape::Fixed(Kind::Picture), "The picture's normal map."),
]));

#[rustfmt::skip]
pub static VIEW: Keys = LazyLock::new(|| declare(ViewSettings::default(), [
    ("camera", Shape::Table(camera()), "How a model is seen."),
    ("light", Shape::Table(light()), "One sun and a sky, which turn with the camera."),
    ("clips", Shape::Globs, "The animations to play. With none, the model stands at rest, or plays them all if `poses` is set."),
    ("poses", whole(1, MOST_FRAMES), "A fixed number of poses for each clip, in place of sampling it at `fps`."),
    ("hide", Shape::Globs, "The nodes to leave out, with their children."),
    ("root_motion", TOGGLE, "Keeps a clip's travel over the ground."),
]));

#[rustfmt::skip]
fn camera() -> Vec<Key> {
    declare(Camera::default(), [
        ("size", Shape::Size(limits::CAMERA_SIZE), "The size of a frame."),
        ("directions", whole(1, 360), "How many views, evenly spaced around the model."),
        ("yaw", moving(-3600.0, 3600.0), "The first view's angle around the model. 0 looks at its front, +Z."),
        ("pitch", moving(-90.0, 90.0), "The angle above the horizon."),
        ("projection", choice(&["orthographic", "perspective"]), "Whether far things look smaller."),
        ("antialias", TOGGLE, "Smooths edges. Turn it off for pixel art."),
        ("fov", moving(1.0, 170.0), "A perspective camera's vertical angle of view."),
        ("distance", moving(1e-6, 1e6), "From the model's centre, in its units. Unless set, the model just fits."),
        ("pixels_per_unit", moving(1e-6, 1e6), "A fixed scale, so that different models keep their relative sizes. Unless set, each model fills the frame."),
    ])
}

#[rustfmt::skip]
fn light() -> Vec<Key> {
    declare(Light::default(), [
        ("direction", Shape::Moving(Kind::Direction), "Towards the sun: x to the right, y up, z towards the camera."),
        ("color", Shape::Moving(Kind::Color), "The sun's colour."),
        ("intensity", moving(0.0, 100.0), "The sun's brightness."),
        ("ambient", moving(0.0, 100.0), "The sky's brightness."),
        ("ambient_color", Shape::Moving(Kind::Color), "The sky's colour."),
    ])
}
