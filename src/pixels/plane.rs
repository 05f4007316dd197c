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
    /// The colour without light.
    Albedo,
    Emissive,
    /// A model's shadow on the ground: black, with its strength in alpha.
    Shadow,
    /// How much of a model's surface an effect covers.
    Mask,
    /// Occlusion, roughness and metal.
    Orm,
    /// The alpha that a recipe left of a model's surface, without its material's own cut-outs.
    Opacity,
    /// What an engine's shader needs to play effects: a place in the dissolve, a distance or snow's arrival, and a weight.
    Runtime,
    /// The mask of one of a recipe's selections, which a frame has only on its way into that recipe.
    Selection(u8),
}

/// How a picture's values may be mixed and stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// sRGB with straight alpha. It mixes in linear light, weighted by alpha.
    #[default]
    Color,
    /// Directions, which keep their unit length.
    Normal,
    /// Numbers that mix as they are stored.
    Data,
}

/// What a colour picture's alpha means when it is resized.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Alpha {
    /// Cover: colour counts as far as it is visible.
    Blend,
    /// It is tested against this cutoff, and every size must keep the share that passes.
    Cutoff(f32),
    /// Nothing reads it, so colour counts everywhere.
    Ignored,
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

    /// Whether it has a shape of its own. Any other plane is opaque.
    pub fn has_alpha(self) -> bool {
        self.blank()[3] == 0
    }

    fn properties(self) -> (&'static str, Content, [u8; 4]) {
        match self {
            Self::Color => ("color", Content::Color, [0; 4]),
            Self::Normal => ("normal", Content::Normal, [128, 128, 255, 255]),
            Self::Depth => ("depth", Content::Data, [0, 0, 0, 255]),
            Self::Albedo => ("albedo", Content::Color, [0; 4]),
            Self::Shadow => ("shadow", Content::Color, [0; 4]),
            Self::Emissive => ("emissive", Content::Color, [0, 0, 0, 255]),
            Self::Mask => ("mask", Content::Data, [0, 0, 0, 255]),
            Self::Orm => ("orm", Content::Data, [255, 255, 0, 255]),
            Self::Opacity => ("opacity", Content::Data, [255; 4]),
            Self::Runtime => ("runtime", Content::Data, [255; 4]),
            Self::Selection(_) => ("selection", Content::Color, [0; 4]),
        }
    }
}
