//! The settings of a flipbook.

use serde::{Deserialize, Serialize};

use super::formats::Format;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FlipbookSettings {
    pub frames: u32,
    pub columns: Option<u32>,
    pub fps: f32,
    pub padding: u32,
    pub reverse: bool,
    pub formats: Vec<Format>,
    pub preview: Option<Preview>,
}

impl Default for FlipbookSettings {
    fn default() -> Self {
        Self {
            frames: 16,
            columns: None,
            fps: 24.0,
            padding: 1,
            reverse: false,
            formats: vec![Format::Json],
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
