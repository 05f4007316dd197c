//! Holds `docs/manifest.md` and [`crate::settings`] to the declared keys.

use serde_json::json;

use super::keys::{self, Family, Key, Shape};
use super::{expectation, literal};
use crate::settings::{
    AtlasSettings, Delivery, FlipbookSettings, PictureSettings, TextureSettings, ViewSettings,
};

fn takes(shape: &Shape) -> String {
    match shape {
        Shape::Fixed(kind) | Shape::Moving(kind) => expectation(kind),
        Shape::Size(limit) => format!("[width, height] or one number, up to {limit}"),
        Shape::Words(words) => format!("any of `{}`", words.join("`, `")),
        Shape::Borders => "[left, top, right, bottom] or one number".into(),
        Shape::Cells => "numbers, and ranges such as `\"4-7\"`".into(),
        Shape::Frame => "true, or a frame's number".into(),
        Shape::Pivot => "[x, y], `origin` or `ground`".into(),
        Shape::Pictures => "a table of pictures' paths".into(),
        Shape::Names => "names".into(),
        Shape::Bytes => "a size such as `\"2 MB\"`".into(),
        Shape::Resolutions => "a list of factors".into(),
        Shape::Images(_) => "a list of formats".into(),
        Shape::NormalMap => "a picture's path, or `auto`".into(),
        Shape::File(_) => "a path".into(),
        Shape::List(_) => "a list of tables".into(),
        Shape::Globs => "globs".into(),
        Shape::ToggleOrGlobs => "true, false or globs".into(),
        Shape::Text => "text".into(),
        Shape::Recipe => "a recipe".into(),
        Shape::Inputs => "entries".into(),
        Shape::Table(_)
        | Shape::Tables(_)
        | Shape::Variants(_)
        | Shape::Recipes
        | Shape::Targets(_) => "a table".into(),
    }
}

fn rows(keys: &[Key], prefix: &str) -> String {
    let row = |key: &Key| {
        let default = key
            .default
            .as_ref()
            .map(|json| format!("`{}` ", literal::toml(json)));
        let (name, default) = (format!("{prefix}{}", key.name), default.unwrap_or_default());
        let row = format!(
            "| `{name}` | {} | {default}| {} |\n",
            takes(&key.shape),
            key.description
        );
        match &key.shape {
            Shape::Table(keys) => row + &rows(keys, &format!("{name}.")),
            Shape::Images(keys) | Shape::List(keys) => row + &rows(keys, &format!("{name}[].")),
            Shape::Tables(keys) | Shape::Variants(keys) => {
                row + &rows(keys, &format!("{name}.<name>."))
            }
            _ => row,
        }
    };
    keys.iter().map(row).collect()
}

#[test]
fn the_manual_lists_every_key_as_it_is_declared() {
    let manual = include_str!("../../docs/manifest.md").replace("\r\n", "\n");
    let shared = [
        &keys::ROOT,
        &keys::DELIVERY,
        &keys::SPRITE,
        &keys::TARGET,
        &keys::ENTRY,
        &keys::FRAMES,
        &keys::PICTURE,
        &keys::MODEL,
        &keys::VIEW,
        &keys::SELECTORS,
    ];
    let groups = shared
        .map(|keys| &keys[..])
        .into_iter()
        .chain(Family::ALL.map(Family::own_keys));
    let missing: Vec<String> = groups
        .map(|keys| rows(keys, ""))
        .filter(|rows| !manual.contains(rows))
        .collect();
    assert!(
        missing.is_empty(),
        "docs/manifest.md needs these rows:\n\n{}",
        missing.join("\n")
    );
}

#[test]
fn every_setting_has_a_key_and_every_key_a_setting() {
    fn check(settings: &serde_json::Value, keys: Vec<&Key>) {
        let mut fields = Vec::from_iter(settings.as_object().unwrap().keys());
        let plain = keys
            .iter()
            .filter(|key| !matches!(key.shape, Shape::Variants(_)));
        let mut names = Vec::from_iter(plain.map(|key| key.name));
        fields.sort();
        names.sort();
        assert_eq!(fields, names);
        for key in keys {
            if let Shape::Table(inner) = &key.shape {
                check(&settings[key.name], inner.iter().collect());
            }
        }
    }
    let own = |family: Family| Vec::from_iter(family.own_keys());
    check(&json!(AtlasSettings::default()), own(Family::Atlas));
    check(&json!(Delivery::default()), keys::DELIVERY.iter().collect());
    check(&json!(TextureSettings::default()), own(Family::Texture));
    check(&json!(FlipbookSettings::default()), own(Family::Flipbook));
    check(
        &json!(PictureSettings::default()),
        keys::PICTURE.iter().chain(&*keys::FRAMES).collect(),
    );
    check(
        &json!(ViewSettings::default()),
        keys::VIEW
            .iter()
            .chain(&*keys::FRAMES)
            .chain(&*keys::MODEL)
            .collect(),
    );
}
