//! Which maps a texture bake must draw.

use crate::effects::Recipe;
use crate::pixels::Plane;
use crate::scene::coats::COATS;
use crate::scene::{Material, Scene};
use crate::settings::{TextureMap, TextureSettings, UvMode};

/// Whether the material has any data for this plane before a recipe changes it.
pub fn describes(plane: Plane, material: &Material) -> bool {
    match plane {
        Plane::Normal => material.normal_map.is_some(),
        Plane::Emissive => material.emissive != [0.0; 3],
        _ => true,
    }
}

/// The planes that each texture set needs for the files that `settings` ask for.
pub fn planes_to_draw(scene: &Scene, settings: &TextureSettings, recipe: &Recipe) -> Vec<Plane> {
    if settings.uv == UvMode::Second {
        return vec![Plane::Mask];
    }
    let materials = || {
        scene
            .meshes
            .iter()
            .flatten()
            .map(|primitive| &scene.materials[primitive.material])
    };
    let in_glb = |plane| match plane {
        Plane::Emissive if recipe.may_emit() => true,
        Plane::Normal if recipe.bends_normals() => true,
        Plane::Mask => {
            materials().any(|material| COATS.iter().any(|coat| coat.of(material).is_some()))
        }
        _ => materials().any(|material| describes(plane, material)),
    };
    let is_needed = |&(map, plane, _): &(TextureMap, Plane, &str)| {
        settings.names(map)
            || (settings.maps.is_none() && plane == Plane::Mask)
            || (settings.allows(TextureMap::Glb) && in_glb(plane))
    };
    TextureMap::PICTURES
        .into_iter()
        .filter(is_needed)
        .map(|(_, plane, _)| plane)
        .collect()
}
