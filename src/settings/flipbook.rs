//! The settings of a flipbook.

use serde::{Deserialize, Serialize};

use super::formats::Format;
use super::picture::Timing;
use crate::pixels::Plane;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FlipbookSettings {
    pub frames: Option<u32>,
    pub columns: Option<u32>,
    pub fps: Option<f32>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    pub padding: u32,
    pub reverse: bool,
    pub formats: Vec<Format>,
    pub maps: Vec<Plane>,
    pub preview: Option<Preview>,
}

impl FlipbookSettings {
    /// For a source that does not move.
    pub const STILL_FRAMES: u32 = 16;
    pub const FPS: f32 = 24.0;

    pub fn timing(&self) -> Timing {
        Timing {
            hold: None,
            frames: self.frames,
            fps: self.fps,
            looping: self.looping,
        }
    }
}

impl Default for FlipbookSettings {
    fn default() -> Self {
        Self {
            frames: None,
            columns: None,
            fps: None,
            looping: None,
            padding: 1,
            reverse: false,
            formats: vec![Format::Json],
            maps: Vec::new(),
            preview: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preview {
    Gif,
    Apng,
}
