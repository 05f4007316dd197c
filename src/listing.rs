//! What the index says of one file. Records keep this, so that a build which bakes nothing can still write the index.

use serde::{Deserialize, Serialize};

use crate::settings::{Codec, Format};

/// A file that a game loads by a name: an asset in one picture format and at one resolution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub asset: Asset,
    /// The same in all of the asset's formats and resolutions.
    pub name: String,
    /// Relative to the target's folder. For a sheet, the data file that leads to all the rest.
    pub file: String,
    pub resolution: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub codec: Option<Codec>,
    /// The folder of a `split` atlas. Otherwise the bundle is the target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bundle: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sampling: Sampling,
    /// For a copied font or skeleton's atlas, the pictures that its own loader fetches.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pages: Vec<String>,
    /// A sheet's names are given only with its first picture format and resolution.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frames: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub animations: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Asset {
    Sheet(Format),
    Picture,
    Model,
    /// A copy.
    File,
}

/// What an engine must be told as it loads a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub is_nearest: bool,
    pub has_mips: bool,
    pub is_premultiplied: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Listing {
    pub fn new(asset: Asset, name: &str, file: String) -> Self {
        Self {
            asset,
            name: name.into(),
            file,
            resolution: 1.0,
            codec: None,
            bundle: None,
            sampling: Sampling::default(),
            pages: Vec::new(),
            frames: Vec::new(),
            animations: Vec::new(),
        }
    }
}
