//! The settings that an engine cannot draw, by its row in the table of engines. Each refusal says what would work.

use std::fmt::Display;

use super::TargetKind;
use super::delivery::Delivery;
use super::engines::EngineTraits;
use super::images::{Codec, ImageFormat};
use crate::pixels::Plane;

/// A key of the manifest, and why its value cannot work.
type Conflict = (&'static str, String);

fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let quoted = items.into_iter().map(|item| format!("`{item}`"));
    quoted.collect::<Vec<_>>().join(", ")
}

fn names(codecs: impl IntoIterator<Item = Codec>) -> String {
    listed(codecs.into_iter().map(Codec::name))
}

impl EngineTraits {
    /// Why it cannot load pictures of this format, if it cannot.
    pub fn refusal(&self, image: ImageFormat, has_mips: bool) -> Option<String> {
        let (engine, codec) = (self.name, image.codec.name());
        if !self.codecs().any(|known| known == image.codec) {
            let known = names(self.codecs());
            return Some(format!(
                "`{engine}` cannot load `{codec}`; it loads {known}"
            ));
        }
        let (blocks, when) = match has_mips && self.astc.blocks_with_mips != self.astc.blocks {
            true => (self.astc.blocks_with_mips, " with `mipmaps`"),
            false => (self.astc.blocks, ""),
        };
        let block = image.block.filter(|block| !blocks.contains(block))?;
        Some(format!(
            "`{engine}` cannot load `astc` with a `block` of {block}{when}; it loads {}",
            listed(blocks)
        ))
    }

    /// Likewise for a picture that has alpha, as the page of a sheet does.
    pub fn alpha_refusal(&self, image: ImageFormat) -> Option<String> {
        (image.codec == Codec::Basis && !self.loads_basis_alpha).then(|| {
            format!(
                "`{}` takes `basis` with alpha for HDR, at 8 bytes a pixel; use `bc7` and `astc`",
                self.name
            )
        })
    }
}

impl Delivery {
    pub fn conflicts(&self) -> Vec<Conflict> {
        let (engine, has_mips) = (self.engine(), self.mipmaps == Some(true));
        let mut conflicts = Vec::new();
        for &image in &self.images {
            let refusal = engine.refusal(image, has_mips);
            let refusal = refusal.or_else(|| self.missing_feature(image.codec));
            conflicts.extend(refusal.map(|why| ("images", why)));
            if has_mips && !engine.makes_mips && image.block_side().is_none() {
                let why = format!(
                    "`{}` makes no mip levels for `{}`; leave `mipmaps` out, or write only {}, which hold their own",
                    engine.name,
                    image.codec.name(),
                    names(engine.blocks.iter().map(|&(codec, _)| codec))
                );
                conflicts.push(("mipmaps", why));
            }
        }
        conflicts
    }

    fn missing_feature(&self, codec: Codec) -> Option<String> {
        let feature = codec.missing_feature()?;
        let others = self.engine().codecs();
        Some(format!(
            "this fxbake was built without the `{feature}` feature, which `{}` needs; it writes {}",
            codec.name(),
            names(others.filter(|codec| codec.missing_feature().is_none()))
        ))
    }

    /// The conflicts with the settings of an atlas or a flipbook.
    pub fn sheet_conflicts(&self, kind: &TargetKind) -> Vec<Conflict> {
        let (engine, mut conflicts) = (self.engine(), Vec::new());
        let name = engine.name;
        let blocks = self
            .images
            .iter()
            .find(|image| image.block_side().is_some());
        if let Some(image) = blocks
            && kind.maps().contains(&Plane::Normal)
            && !engine.loads_normal_blocks
        {
            let why = format!(
                "`{name}` cannot load a normal page as `{}`; it loads one as {}",
                image.codec.name(),
                names(engine.decodes.iter().copied())
            );
            conflicts.push(("maps", why));
        }
        if matches!(kind, TargetKind::Atlas(_) | TargetKind::Flipbook(_)) {
            let refusals = self
                .images
                .iter()
                .filter_map(|&image| engine.alpha_refusal(image));
            conflicts.extend(refusals.map(|why| ("images", why)));
        }
        let TargetKind::Atlas(atlas) = kind else {
            return conflicts;
        };
        if atlas.rotate && !engine.draws_turned {
            let why = format!("`{name}` cannot draw a turned frame; leave `rotate` out");
            conflicts.push(("rotate", why));
        }
        for &image in &self.images {
            let codec = image.codec.name();
            if atlas.premultiply && !engine.draws_premultiplied.contains(&image.codec) {
                let why = format!(
                    "`{name}` cannot draw `{codec}` with `premultiply`; leave `premultiply` out"
                );
                conflicts.push(("premultiply", why));
            }
            if atlas.power_of_two && !engine.side_unit(image).is_power_of_two() {
                let why = format!(
                    "`{name}` loads `{codec}` only in whole blocks, which cannot fill a power of two; use a `block` of 4 or 8, or leave `power_of_two` out"
                );
                conflicts.push(("power_of_two", why));
            }
        }
        conflicts
    }
}
