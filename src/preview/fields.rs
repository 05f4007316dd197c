//! The manifest's declarations as the kinds of control that the page has.

use super::protocol::{self, Control, Declared, NameKind};
use crate::effects::{Effect, Subject, Surface};
use crate::limits::{FRAMES, PICTURE_SIDE};
use crate::manifest::keys::{Key, PIVOT_WORDS, Shape};
use crate::manifest::literal;
use crate::settings::Codec;
use crate::shader::{Bounds, Kind, Param};

macro_rules! pictures {
    ($($name:literal)+) => {
        &[$(($name, include_bytes!(concat!("../../docs/images/effects/", $name, ".png"))),)+]
    };
}

pub const EFFECT_PICTURES: &[(&str, &[u8])] = pictures! {
    "adjust" "bloom" "blur" "colorize" "dissolve" "fill" "flames" "glass" "glow" "ink" "outline" "palette" "rim" "shadow"
    "shatter" "shine" "snow" "tint" "toon" "transform" "vignette" "wave"
};

/// The built-in effects that work on `subject`.
pub fn effects(subject: Subject) -> Vec<protocol::Effect> {
    let effects = Effect::built_in_names()
        .filter_map(Effect::built_in)
        .filter(|effect| effect.works_on(subject));
    effects
        .map(|effect| protocol::Effect {
            name: effect.name.clone(),
            description: effect.description.clone(),
            is_runtime: Surface::of(subject).effects().contains(&&*effect.name),
        })
        .collect()
}

pub fn parameter(param: &Param) -> Declared {
    Declared {
        name: param.name.clone(),
        description: param.description.clone(),
        control: control(&param.kind),
        default: param
            .default
            .as_ref()
            .map(literal::of_value)
            .unwrap_or_default(),
    }
}

/// `None` for a key that has no control of its own.
pub fn declared(key: &Key) -> Option<Declared> {
    let fields = |keys: &[Key]| Vec::from_iter(keys.iter().filter_map(declared));
    let names = names(key.name);
    let control = match &key.shape {
        Shape::Text if matches!(key.name, "path" | "name") => return None,
        Shape::Fixed(kind) | Shape::Moving(kind) => match control(kind) {
            Control::Vector {
                is_whole, bounds, ..
            } if matches!(key.name, "hue" | "height") => Control::Vector {
                labels: vec!["from", "to"],
                is_whole,
                bounds,
            },
            control => control,
        },
        Shape::Size(limit) => Control::Sides {
            labels: vec!["w", "h"],
            range: [1.0, f64::from(*limit)],
        },
        Shape::Borders => Control::Sides {
            labels: vec!["l", "t", "r", "b"],
            range: [0.0, PICTURE_SIDE.into()],
        },
        Shape::Cells | Shape::Resolutions => Control::Numbers,
        Shape::Globs | Shape::Names => Control::Globs { names },
        Shape::ToggleOrGlobs => Control::ToggleOrGlobs { names },
        Shape::Pivot => Control::Pivot {
            words: PIVOT_WORDS.into(),
        },
        Shape::Pictures => Control::Pictures,
        Shape::Frame => Control::Frame {
            range: [0.0, (FRAMES - 1) as f64],
        },
        Shape::Bytes | Shape::Text | Shape::NormalMap | Shape::File(_) => Control::Text { names },
        Shape::Words(words) => Control::Words {
            words: words.iter().map(|word| word.to_string()).collect(),
        },
        Shape::Images(keys) => {
            let options = |codec: Codec| (codec.name().into(), codec.traits().options.into());
            Control::List {
                fields: fields(keys),
                required: 1,
                options: Some(Codec::all().map(options).collect()),
            }
        }
        Shape::List(keys) => Control::List {
            fields: fields(keys),
            required: 2,
            options: None,
        },
        Shape::Tables(keys) => Control::Named {
            fields: fields(keys),
        },
        Shape::Table(_)
        | Shape::Recipe
        | Shape::Recipes
        | Shape::Variants(_)
        | Shape::Inputs
        | Shape::Targets(_) => return None,
    };
    Some(Declared {
        name: key.name.into(),
        description: key.description.into(),
        control,
        default: key.default.clone().unwrap_or_default(),
    })
}

/// What the key of that name picks among.
fn names(key: &str) -> Option<NameKind> {
    Some(match key {
        "clips" | "loop" => NameKind::Clips,
        "hide" | "layers" | "nodes" | "to" => NameKind::Nodes,
        "materials" => NameKind::Materials,
        "slices" => NameKind::Slices,
        "over" => NameKind::Variants,
        "only" => NameKind::Inputs,
        _ => return None,
    })
}

fn control(kind: &Kind) -> Control {
    let copied = |&Bounds { range, slider }: &Bounds| protocol::Bounds { range, slider };
    match kind {
        Kind::Number(bounds) => Control::Number {
            bounds: copied(bounds),
            is_whole: false,
        },
        Kind::Integer(bounds) => Control::Number {
            bounds: copied(bounds),
            is_whole: true,
        },
        Kind::Toggle => Control::Toggle,
        Kind::Choice { words } => Control::Choice {
            words: words.clone(),
        },
        Kind::Color => Control::Color,
        Kind::Vector {
            length,
            is_whole,
            bounds,
        } => Control::Vector {
            labels: ["x", "y", "z", "w"][..*length].into(),
            is_whole: *is_whole,
            bounds: bounds.as_ref().map(copied),
        },
        Kind::Direction => Control::Direction,
        Kind::Ramp => Control::Ramp,
        Kind::Palette => Control::Palette,
        Kind::Picture => Control::Text { names: None },
        Kind::Materials => Control::Globs {
            names: Some(NameKind::Materials),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_effect_has_its_picture() {
        let mut names = Vec::from_iter(Effect::built_in_names());
        names.sort_unstable();
        assert_eq!(
            names,
            Vec::from_iter(EFFECT_PICTURES.iter().map(|(name, _)| *name))
        );
    }
}
