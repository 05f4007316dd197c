//! The settings of an atlas.

use serde::{Deserialize, Serialize};

use super::delivery::Resolution;
use super::formats::{Format, Turn};
use crate::limits::PICTURE_SIDE;
use crate::pixels::Plane;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AtlasSettings {
    pub max_size: u32,
    pub padding: u32,
    pub extrude: u32,
    pub trim: bool,
    pub rotate: bool,
    pub power_of_two: bool,
    pub premultiply: bool,
    pub formats: Vec<Format>,
    pub maps: Vec<Plane>,
    pub split: Option<Split>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    Folder,
}

impl Default for AtlasSettings {
    fn default() -> Self {
        Self {
            max_size: 2048,
            padding: 2,
            extrude: 1,
            trim: true,
            rotate: false,
            power_of_two: false,
            premultiply: false,
            formats: vec![Format::Json],
            maps: Vec::new(),
            split: None,
        }
    }
}

impl AtlasSettings {
    pub fn at(&self, resolution: Resolution) -> Self {
        let extrude = resolution.pixels(self.extrude);
        Self {
            max_size: resolution
                .pixels(self.max_size)
                .clamp(2 * extrude + 1, PICTURE_SIDE),
            padding: resolution.pixels(self.padding),
            extrude,
            ..self.clone()
        }
    }

    /// Each key whose value cannot go with the others, and why.
    pub fn conflicts(&self) -> Vec<(&'static str, String)> {
        let mut conflicts = Vec::new();
        let lacking = |key, format: &Format| {
            let name = format.name();
            (key, format!("the `{name}` format cannot carry `{key}`"))
        };
        for format in &self.formats {
            if self.premultiply && !format.traits().premultiplied {
                conflicts.push(lacking("premultiply", format));
            }
            if self.rotate && format.traits().turn.is_none() {
                conflicts.push(lacking("rotate", format));
            }
        }
        let turning = |turn| {
            self.formats
                .iter()
                .find(|format| format.traits().turn == Some(turn))
        };
        if self.rotate
            && let Some((one, other)) = turning(Turn::Clockwise).zip(turning(Turn::Anticlockwise))
        {
            let (one, other) = (one.name(), other.name());
            let why = format!("the `{one}` and `{other}` formats `rotate` frames opposite ways");
            conflicts.push(("rotate", why));
        }
        if self.max_size <= 2 * self.extrude {
            let why = "`max_size` leaves no room for a frame inside its `extrude`";
            conflicts.push(("max_size", why.into()));
        }
        conflicts
    }
}
