//! What lies over a material or shows through it, and so must be taken away where the mask covers it.

use crate::pixels::Content;
use crate::scene::document::TRANSMISSION;
use crate::scene::{MapRef, Material};

pub struct Coat {
    pub extension: &'static str,
    /// Its map's key is this and `Texture`.
    pub name: &'static str,
    pub content: Content,
}

#[rustfmt::skip]
pub const COATS: [Coat; 4] = [
    Coat { extension: TRANSMISSION, name: "transmission", content: Content::Data },
    Coat { extension: "KHR_materials_clearcoat", name: "clearcoat", content: Content::Data },
    Coat { extension: "KHR_materials_sheen", name: "sheenColor", content: Content::Color },
    Coat { extension: "KHR_materials_specular", name: "specularColor", content: Content::Color },
];

impl Coat {
    /// `Some` if the material has it, with its map if it has one.
    pub fn of<'a>(&self, material: &'a Material) -> Option<Option<&'a MapRef>> {
        match self.extension {
            TRANSMISSION => {
                (material.transmission > 0.0).then_some(material.transmission_map.as_ref())
            }
            _ => material
                .extension_input(self.name)
                .map(|input| input.map.as_ref()),
        }
    }
}
