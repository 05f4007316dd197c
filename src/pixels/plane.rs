//! What a picture holds, which decides how it is resized, padded, bled and tagged.

use serde::{Deserialize, Serialize};

/// One of the pictures of a frame or of a page. All but the colour are its maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plane {
    Color,
    /// View-space normals: x right, y up, z towards the viewer.
    Normal,
    /// White at the nearest.
    Depth,
}

/// How a picture's values may be mixed and stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Content {
    /// sRGB with straight alpha. It mixes in linear light, weighted by alpha.
    Color,
    /// Directions, which keep their unit length.
    Normal,
    /// Numbers that mix as they are stored.
    Data,
}

impl Plane {
    /// Its word in the manifest and in file names.
    pub fn name(self) -> &'static str {
        self.properties().0
    }

    pub fn content(self) -> Content {
        self.properties().1
    }

    /// What it holds where there is no art.
    pub fn blank(self) -> [u8; 4] {
        self.properties().2
    }

    fn properties(self) -> (&'static str, Content, [u8; 4]) {
        match self {
            Self::Color => ("color", Content::Color, [0; 4]),
            Self::Normal => ("normal", Content::Normal, [128, 128, 255, 255]),
            Self::Depth => ("depth", Content::Data, [0, 0, 0, 255]),
        }
    }
}
