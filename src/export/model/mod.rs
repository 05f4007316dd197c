//! A baked model as a `.glb` and its loose maps.

use std::collections::BTreeMap;

use super::OutputFile;
use crate::diagnostic::Result;
use crate::mesh::Layout;
use crate::pixels::RgbaImage;
use crate::scene::Scene;
use crate::settings::{TextureMap, TextureSettings};

/// The maps that [`files`] needs for each texture set.
pub fn maps_to_draw(_scene: &Scene, _settings: &TextureSettings) -> Vec<TextureMap> {
    todo!()
}

/// `baked` has the maps of each of the layout's sets. `cuts_holes` says that the recipe clears texels.
pub fn files(
    _name: &str,
    _scene: &Scene,
    _layout: &Layout,
    _baked: &[BTreeMap<TextureMap, RgbaImage>],
    _settings: &TextureSettings,
    _cuts_holes: bool,
) -> Result<Vec<OutputFile>> {
    todo!()
}
