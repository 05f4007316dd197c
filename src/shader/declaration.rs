//! A parameter from its WGSL type and its doc comment.

use std::collections::BTreeMap;

use wgpu::naga::{ScalarKind, StructMember, Type, TypeInner};

use super::param::{Bounds, Kind, Param, Value};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits::{PALETTE_COLORS, RAMP_STOPS};
use crate::pixels::Color;

/// A doc comment: a description, then tags such as `@range 0 1`.
pub struct Doc {
    pub description: String,
    pub tags: BTreeMap<String, Vec<String>>,
}

impl Doc {
    pub fn parse(lines: &[String], known_tags: &[&str]) -> Result<Self> {
        let bare = lines
            .iter()
            .map(|line| line.trim_matches(['/', '!', '*', ' ']));
        let mut description = Vec::new();
        let mut tags: Vec<(String, Vec<String>)> = Vec::new();
        for word in bare.flat_map(str::split_whitespace) {
            match (word.strip_prefix('@'), tags.last_mut()) {
                (Some(tag), _) if known_tags.contains(&tag) => tags.push((tag.into(), Vec::new())),
                (Some(_), _) => bail!(
                    "unknown tag `{word}`; the tags here are @{}",
                    known_tags.join(", @")
                ),
                (None, Some((_, words))) => words.push(word.into()),
                (None, None) => description.push(word),
            }
        }
        Ok(Self {
            description: description.join(" "),
            tags: tags.into_iter().collect(),
        })
    }

    fn pair(&self, tag: &str) -> Result<Option<[f64; 2]>> {
        let Some(words) = self.tags.get(tag) else {
            return Ok(None);
        };
        match numbers(words).as_deref() {
            Some(&[least, most]) if least <= most => Ok(Some([least, most])),
            _ => bail!("`@{tag}` takes two numbers, the lesser first"),
        }
    }

    fn bounds(&self, widest: [f64; 2]) -> Result<Bounds> {
        let stated = self.pair("range")?;
        let range = stated
            .unwrap_or(widest)
            .map(|end| end.clamp(widest[0], widest[1]));
        let default = self
            .tags
            .get("default")
            .and_then(|words| numbers(words)?.pop())
            .unwrap_or(0.0);
        let around_default = [(default * 4.0).min(0.0), (default * 4.0).max(1.0)];
        let slider = self.pair("slider")?.or(stated).unwrap_or(around_default);
        Ok(Bounds {
            range,
            slider: slider.map(|end| end.clamp(range[0], range[1])),
        })
    }
}

pub fn param(member: &StructMember, member_type: &Type, comment: &[String]) -> Result<Param> {
    let mut name = member.name.clone().unwrap_or_default();
    // So that a parameter can be called by a word that WGSL keeps for itself.
    if name
        .strip_suffix('_')
        .is_some_and(|word| wgpu::naga::keywords::wgsl::RESERVED.contains(&word))
    {
        name.pop();
    }
    if matches!(&*name, "where" | "except") {
        bail!("a parameter cannot be called `{name}`, a key that says where a step acts");
    }
    if name == "effect" {
        bail!("a parameter cannot be called `effect`, the key that names a step's effect");
    }
    let doc = Doc::parse(
        comment,
        &[
            "default", "optional", "range", "slider", "choices", "pixels",
        ],
    )?;
    let kind = kind(member_type, &doc)?;
    let default = match doc.tags.get("default") {
        Some(words) => Some(value(&kind, words).ok_or_else(|| {
            Diagnostic::new(format!(
                "`@default {}` is not a value that `{name}` can take",
                words.join(" ")
            ))
        })?),
        None if doc.tags.contains_key("optional") => None,
        None => plainest(&kind),
    };
    Ok(Param {
        name,
        description: doc.description,
        kind,
        default,
        offset: member.offset as usize,
        is_length: doc.tags.contains_key("pixels"),
        is_data: member_type.name.as_deref() == Some("Pattern"),
    })
}

fn kind(member_type: &Type, doc: &Doc) -> Result<Kind> {
    let choices = doc.tags.get("choices").filter(|words| !words.is_empty());
    Ok(match (member_type.name.as_deref(), &member_type.inner) {
        (Some("Color"), _) => Kind::Color,
        (Some("Direction"), _) => Kind::Direction,
        (Some("Toggle"), _) => Kind::Toggle,
        (Some("Ramp"), _) => Kind::Ramp,
        (Some("Palette"), _) => Kind::Palette,
        (Some("Materials"), _) => Kind::Materials,
        (Some("Picture" | "Pattern"), _) => Kind::Picture,
        (_, TypeInner::Vector { size, scalar })
            if matches!(scalar.kind, ScalarKind::Float | ScalarKind::Sint) =>
        {
            Kind::Vector {
                is_whole: scalar.kind == ScalarKind::Sint,
                length: *size as usize,
                bounds: ["range", "slider"]
                    .iter()
                    .any(|tag| doc.tags.contains_key(*tag))
                    .then(|| doc.bounds([-1e9, 1e9]))
                    .transpose()?,
            }
        }
        (_, TypeInner::Scalar(scalar)) => match (scalar.kind, choices) {
            (ScalarKind::Float, _) => Kind::Number(doc.bounds([-1e9, 1e9])?),
            (ScalarKind::Sint | ScalarKind::Uint, Some(words)) => Kind::Choice {
                words: words.clone(),
            },
            (ScalarKind::Sint, None) => {
                Kind::Integer(doc.bounds([i32::MIN.into(), i32::MAX.into()])?)
            }
            (ScalarKind::Uint, None) => Kind::Integer(doc.bounds([0.0, u32::MAX.into()])?),
            _ => bail!("a parameter cannot be a `bool`; use `Toggle`, which is 0 or 1"),
        },
        _ => bail!(
            "a parameter's type must be f32, i32, u32, vec2f, vec3f, vec4f, vec2i, vec3i, vec4i, Toggle, Color, Direction, Ramp, Palette, Picture, Pattern or Materials"
        ),
    })
}

fn numbers(words: &[String]) -> Option<Vec<f64>> {
    words
        .iter()
        .map(|word| word.parse().ok().filter(|number: &f64| number.is_finite()))
        .collect()
}

fn value(kind: &Kind, words: &[String]) -> Option<Value> {
    let text = words.join(" ");
    let number_within = |bounds: &Bounds| {
        text.parse()
            .ok()
            .filter(|number| (bounds.range[0]..=bounds.range[1]).contains(number))
    };
    let vector =
        numbers(words).map(|all| all.iter().map(|&number| number as f32).collect::<Vec<_>>());
    match kind {
        Kind::Number(bounds) => number_within(bounds).map(Value::Number),
        Kind::Integer(bounds) => number_within(bounds)
            .filter(|number| number.fract() == 0.0)
            .map(Value::Number),
        Kind::Toggle => text.parse().ok().map(Value::Toggle),
        Kind::Choice { words } => words.contains(&text).then_some(Value::Choice(text)),
        Kind::Color => Color::parse(&text).map(Value::Color),
        Kind::Vector {
            length, is_whole, ..
        } => vector
            .filter(|vector| {
                vector.len() == *length
                    && (!is_whole || vector.iter().all(|number| number.fract() == 0.0))
            })
            .map(Value::Vector),
        Kind::Direction => vector
            .filter(|vector| {
                matches!(vector.len(), 2 | 3) && vector.iter().any(|&axis| axis != 0.0)
            })
            .map(Value::Vector),
        Kind::Ramp | Kind::Palette => {
            let stops: Vec<Color> = words
                .iter()
                .map(|word| Color::parse(word))
                .collect::<Option<_>>()?;
            (1..=if *kind == Kind::Ramp {
                RAMP_STOPS
            } else {
                PALETTE_COLORS
            })
                .contains(&stops.len())
                .then_some(Value::Stops(stops))
        }
        Kind::Picture | Kind::Materials => None,
    }
}

/// The default of a parameter that states none.
fn plainest(kind: &Kind) -> Option<Value> {
    Some(match kind {
        Kind::Number(bounds) | Kind::Integer(bounds) => {
            Value::Number(0f64.clamp(bounds.range[0], bounds.range[1]))
        }
        Kind::Toggle => Value::Toggle(false),
        Kind::Choice { words } => Value::Choice(words[0].clone()),
        Kind::Color | Kind::Ramp => Value::Color(Color::WHITE),
        Kind::Vector { length, .. } => Value::Vector(vec![0.0; *length]),
        Kind::Direction => Value::Vector(vec![0.0, 1.0, 0.0]),
        Kind::Picture | Kind::Palette | Kind::Materials => return None,
    })
}
