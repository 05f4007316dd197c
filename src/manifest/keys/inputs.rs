//! The keys that say how a file becomes frames.

use std::sync::LazyLock;

use super::shape::{Key, Keys, Shape, TOGGLE, choice, declare, moving, number, rate, whole};
use crate::limits;
use crate::manifest::paths::{MODEL_EXTENSIONS, PICTURE_EXTENSIONS};
use crate::settings::{
    AnimationSettings, Attachment, Camera, Light, PictureSettings, SpriteSettings, ViewSettings,
};
use crate::shader::Kind;

const MOST_FRAMES: u32 = limits::FRAMES as u32;

#[rustfmt::skip]
pub static ENTRY: Keys = LazyLock::new(|| declare((), [
    ("path", Shape::Text, "A file, a folder or a glob."),
    ("recipe", Shape::Recipe, "The recipe for these files, in place of the target's."),
    ("name", Shape::Text, "The input's name, in which `{name}` stands for the usual one. An entry with a name is an input of its own."),
]));

/// For pictures and models alike.
#[rustfmt::skip]
pub static FRAMES: Keys = LazyLock::new(|| declare((), [
    ("fps", rate(), "The rate of a sheet, of numbered files and of a model's clips; 12 unless set. When set, it also replaces an animated file's own timing."),
    ("pivot", Shape::Pivot, "The anchor, as a fraction of the source's size from its top left, or a model's `origin` or the `ground` under it. Unless set, a picture's centre, an Aseprite slice's pivot, `origin` with `pixels_per_unit` or `isometric`, and otherwise `ground`."),
    ("loop", Shape::ToggleOrGlobs, "Whether its animations repeat, or which of a model's clips do. Unless set, as the file says or a clip suggests."),
    ("filter", choice(&["nearest", "smooth"]), "How it is resized, and what engines are told. Unless set, `nearest` for pixel art and for a camera that does not antialias."),
    ("hide", Shape::Globs, "The nodes or layers to leave out, with their children. A glob that starts with `!` shows again what an earlier one, or the file, hid."),
]));

#[rustfmt::skip]
pub static PICTURE: Keys = LazyLock::new(|| declare(PictureSettings::default(), [
    ("cell", Shape::Size(limits::PICTURE_SIDE), "Cuts a sheet into frames of this size, row by row."),
    ("margin", whole(0, limits::PICTURE_SIDE).slider(0.0, 16.0), "The border around a sheet's cells."),
    ("spacing", whole(0, limits::PICTURE_SIDE).slider(0.0, 16.0), "The gap between a sheet's cells."),
    ("scale", number(0.001, 64.0).slider(0.25, 4.0), "Resizes the picture before its effects."),
    ("color_key", Shape::Fixed(Kind::Color), "A colour that stands for clear."),
    ("normal", Shape::NormalMap, "The picture's normal map, in whose path `{name}` stands for the input's name. `auto` makes one from its shape and shading, as `maps` does for a picture that has none."),
    ("animations", Shape::Tables(animation()), "Cuts the frames into animations by name, in place of the one whole animation."),
    ("frame", whole(0, MOST_FRAMES), "Takes that one frame, counted from 0, as a still."),
    ("borders", Shape::Borders, "Makes it a nine-slice, which is never trimmed or rotated."),
    ("tileset", TOGGLE, "Lets effects see a sheet whole. The canvas does not grow, and patterns repeat with the cell."),
    ("layers", Shape::ToggleOrGlobs, "One sprite for each top-level layer or group of a Photoshop or Aseprite file, or for each layer that matches, called `<name>/<layer>`."),
    ("slices", Shape::ToggleOrGlobs, "One sprite for each slice of an Aseprite file, or for each that matches, called `<name>/<slice>`."),
    ("content", choice(&["color", "normal", "data"]), "What the picture holds, and so how it is resized, encoded and tagged. Unless set, `normal` or `data` where its name and pixels say so, as `rock_normal` and `rock_ao` do, and otherwise `color`."),
    ("icc", TOGGLE, "Converts a colour picture from its ICC profile to sRGB."),
]));

#[rustfmt::skip]
fn animation() -> Vec<Key> {
    declare(AnimationSettings::default(), [
        ("cells", Shape::Cells, "Its frames, counted from 0 over the sheet, or along `row` or `column` if one is set."),
        ("row", whole(0, limits::PICTURE_SIDE), "A row of the sheet, up to its last cell that is not blank."),
        ("column", whole(0, limits::PICTURE_SIDE), "A column of the sheet, likewise."),
        ("fps", rate(), "Its rate, in place of the file's."),
        ("loop", TOGGLE, "Whether it repeats, in place of the file's."),
    ])
}

/// For the inputs of an atlas.
#[rustfmt::skip]
pub static SPRITE: Keys = LazyLock::new(|| declare(SpriteSettings::default(), [
    ("animate", TOGGLE, "Lets numbered files play as an animation."),
]));

/// For a model in any kind of target.
#[rustfmt::skip]
pub static MODEL: Keys = LazyLock::new(|| declare((), [
    ("textures", Shape::Pictures, "Base colour maps, by globs of the materials that get them. Where several globs match, the name itself wins, and then the longest."),
]));

#[rustfmt::skip]
pub static VIEW: Keys = LazyLock::new(|| declare(ViewSettings::default(), [
    ("camera", Shape::Table(camera()), "How a model is seen."),
    ("light", Shape::Table(light()), "One sun and a sky, which turn with the camera."),
    ("clips", Shape::Globs, "The animations to play. With none, the model stands at rest, or plays them all if `poses` or `clips_from` is set."),
    ("poses", whole(1, MOST_FRAMES).slider(1.0, 32.0), "A fixed number of poses for each clip, in place of sampling it at `fps`."),
    ("clips_from", Shape::Globs, "Other models, or globs of them, whose clips this model plays too. Nodes are matched by name."),
    ("attach", Shape::List(attachment()), "Other models, each fixed to one of this model's nodes."),
    ("root_motion", TOGGLE, "Keeps a clip's travel over the ground."),
]));

#[rustfmt::skip]
fn camera() -> Vec<Key> {
    declare(Camera::default(), [
        ("size", Shape::Size(limits::CAMERA_SIZE), "The size of a frame."),
        ("height", number(1.0, limits::CAMERA_SIZE.into()).slider(16.0, 256.0), "The rest pose's height in pixels, seen from the side, in place of `size` and `pixels_per_unit`. Frames take the size that the clips need."),
        ("isometric", number(1.0, limits::CAMERA_SIZE.into()).slider(16.0, 256.0), "A 2:1 view in which a square unit of ground is this many pixels wide, and adjoining tiles leave no seam. It sets the scale and the pitch. Unless they are set, `yaw` is 45 and frames take the size that they need."),
        ("directions", whole(1, 360).slider(1.0, 16.0), "How many views, evenly spaced around the model."),
        ("yaw", moving(-3600.0, 3600.0).slider(-180.0, 180.0), "The first view's angle around the model. 0 looks at its front, +Z."),
        ("pitch", moving(-90.0, 90.0), "The angle above the horizon."),
        ("roll", moving(-3600.0, 3600.0).slider(-180.0, 180.0), "The angle about the line of sight. The picture turns anticlockwise."),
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
        ("intensity", moving(0.0, 100.0).slider(0.0, 4.0), "The sun's brightness."),
        ("ambient", moving(0.0, 100.0).slider(0.0, 2.0), "The sky's brightness."),
        ("ambient_color", Shape::Moving(Kind::Color), "The sky's colour."),
        ("shadows", TOGGLE, "The model shadows itself."),
        ("occlusion", number(0.0, 1.0), "How much creases darken."),
        ("ground_shadow", number(0.0, 1.0), "The opacity of the model's shadow on the ground."),
        ("environment", Shape::File([&PICTURE_EXTENSIONS[..], &["hdr"]].concat()), "An equirectangular picture, `.hdr` too, that takes the sky's place in light and reflections. Unless set, a built-in studio."),
    ])
}

#[rustfmt::skip]
fn attachment() -> Vec<Key> {
    declare(Attachment::default(), [
        ("path", Shape::File(MODEL_EXTENSIONS.into()), "The model to attach."),
        ("to", Shape::Text, "The name of the node that holds it."),
        ("position", Shape::Fixed(Kind::vector(3)), "Its place in that node's space."),
        ("rotation", Shape::Fixed(Kind::vector(3)), "Degrees about x, then y, then z."),
        ("scale", Shape::Fixed(Kind::vector(3)), "Its scale. One number stands for all three."),
    ])
}
