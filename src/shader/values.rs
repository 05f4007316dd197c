//! An effect's parameters at one moment, and their bytes in a uniform buffer.

use std::collections::BTreeMap;

use glam::Vec3;

use super::param::{Kind, Param, Value};
use crate::keyframe::Keyed;
use crate::pixels::Color;

#[derive(Clone, Debug)]
pub struct Values<'a> {
    params: &'a [Param],
    set: &'a BTreeMap<String, Keyed<Value>>,
    /// The keyframed ones among those that are set, at this moment.
    moving: Vec<(&'a str, Value)>,
}

/// Something that a parameter looks up in a texture.
#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    Picture { path: String, is_data: bool },
    RampPicture(String),
    Stops(Vec<Color>),
    Palette(Vec<Color>),
}

impl<'a> Values<'a> {
    /// Takes each parameter's default where `set` gives nothing.
    pub fn new(params: &'a [Param], set: &'a BTreeMap<String, Keyed<Value>>, time: f32) -> Self {
        let moving = set
            .iter()
            .filter(|(_, value)| matches!(value, Keyed::Moving { .. }));
        Self {
            params,
            set,
            moving: moving
                .map(|(name, value)| (&**name, value.at(time)))
                .collect(),
        }
    }

    fn of(&self, param: &'a Param) -> Option<&Value> {
        match self.set.get(&param.name) {
            None => param.default.as_ref(),
            Some(Keyed::Fixed(value)) => Some(value),
            Some(_) => Some(&self.moving.iter().find(|(name, _)| *name == param.name)?.1),
        }
    }

    fn each(&self) -> impl Iterator<Item = (&Param, Option<&Value>)> {
        self.params.iter().map(|param| (param, self.of(param)))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.of(self.params.iter().find(|param| param.name == name)?)
    }

    pub fn number(&self, name: &str) -> f32 {
        match self.get(name) {
            Some(Value::Number(number)) => *number as f32,
            _ => 0.0,
        }
    }

    /// How far a number, or a vector along either axis, reaches.
    pub fn extent(&self, name: &str) -> f32 {
        match self.get(name) {
            Some(Value::Vector(axes)) => axes.iter().fold(0.0, |most, axis| axis.abs().max(most)),
            _ => self.number(name).abs(),
        }
    }

    pub fn is(&self, name: &str, choice: &str) -> bool {
        matches!(self.get(name), Some(Value::Choice(word)) if word == choice)
    }

    /// Zeros if it is not set.
    pub fn vector(&self, name: &str) -> Vec3 {
        match self.get(name) {
            Some(Value::Vector(axes)) => Vec3::from_array(std::array::from_fn(|axis| {
                axes.get(axis).copied().unwrap_or(0.0)
            })),
            _ => Vec3::ZERO,
        }
    }

    pub fn direction(&self, name: &str) -> Vec3 {
        direction(self.get(name))
    }

    pub fn lookups(&self) -> impl Iterator<Item = Lookup> {
        self.each()
            .filter_map(|(param, value)| lookup(param, value?))
    }

    /// The value of an `override` named as a parameter in capitals: a choice's index, or whether
    /// anything else is in use. It lets the compiler drop unused work, which a software adapter
    /// would otherwise do under a mask.
    pub fn specialisation(&self, constant: &str) -> Option<u32> {
        let (param, value) = self
            .each()
            .find(|(param, _)| param.name.to_uppercase() == constant)?;
        Some(match value {
            Some(Value::Choice(word)) => choice_index(param, word),
            None | Some(Value::Toggle(false) | Value::Number(0.0)) => 0,
            Some(_) => 1,
        })
    }

    /// Writes `struct Params`. `locate` gives a lookup's rectangle in the texture of lookups.
    pub fn pack(&self, bytes: &mut [u8], locate: impl Fn(&Lookup) -> [u32; 4]) {
        let floats = |numbers: &[f32]| numbers.iter().map(|number| number.to_bits()).collect();
        for (param, value) in self.each() {
            let words: Vec<u32> = match (&param.kind, value) {
                (Kind::Ramp | Kind::Picture | Kind::Palette, _) => {
                    let lookup = value.and_then(|value| lookup(param, value));
                    lookup.map_or([0; 4], |lookup| locate(&lookup)).into()
                }
                (Kind::Vector { is_whole: true, .. }, Some(Value::Vector(vector))) => vector
                    .iter()
                    .map(|number| number.round() as i32 as u32)
                    .collect(),
                (Kind::Direction, _) => floats(&direction(value).to_array()),
                (Kind::Integer(_), Some(Value::Number(number))) => {
                    vec![number.round() as i64 as u32]
                }
                (_, Some(Value::Number(number))) => floats(&[*number as f32]),
                (_, Some(Value::Toggle(on))) => vec![u32::from(*on)],
                (_, Some(Value::Choice(word))) => vec![choice_index(param, word)],
                (_, Some(Value::Color(color))) => floats(&color.linear()),
                (_, Some(Value::Vector(vector))) => floats(vector),
                (Kind::Number(_), _) => floats(&[-1.0]),
                (Kind::Color | Kind::Vector { .. }, _) => Vec::new(),
                _ => vec![u32::MAX],
            };
            bytes[param.offset..][..words.len() * 4].copy_from_slice(bytemuck::cast_slice(&words));
        }
    }
}

/// Normalised here, where the arithmetic is the same on every machine.
fn direction(value: Option<&Value>) -> Vec3 {
    let Some(Value::Vector(axes)) = value else {
        return Vec3::Y;
    };
    Vec3::from_array(std::array::from_fn(|axis| {
        axes.get(axis).copied().unwrap_or(0.0)
    }))
    .normalize_or(Vec3::Y)
}

fn choice_index(param: &Param, word: &str) -> u32 {
    let Kind::Choice { words } = &param.kind else {
        return 0;
    };
    words.iter().position(|choice| choice == word).unwrap_or(0) as u32
}

fn lookup(param: &Param, value: &Value) -> Option<Lookup> {
    match (&param.kind, value) {
        (Kind::Picture, Value::Picture(path)) => Some(Lookup::Picture {
            path: path.clone(),
            is_data: param.is_data,
        }),
        (Kind::Ramp, Value::Picture(path)) => Some(Lookup::RampPicture(path.clone())),
        (Kind::Ramp, Value::Stops(stops)) => Some(Lookup::Stops(stops.clone())),
        (Kind::Palette, Value::Stops(colors)) => Some(Lookup::Palette(colors.clone())),
        (Kind::Ramp, Value::Color(color)) => Some(Lookup::Stops(vec![*color])),
        _ => None,
    }
}
