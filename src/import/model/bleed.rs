//! Replaces the colour under a texture's clear texels, which filtering would bring out as a fringe.

use std::collections::HashMap;
use std::sync::Arc;

use crate::pixels::RgbaImage;
use crate::scene::{AlphaMode, Dilation, FACTORS, MaterialProperty, Property, Scene};

/// Gives each clear texel of a base colour map the colour of the nearest visible one. An emissive map that lies the
/// same way is bled alike.
pub fn bleed_clear_texels(scene: &mut Scene) {
    // By the picture, the picture that has the alpha, and the least alpha that shows.
    let mut bled: HashMap<(usize, usize, u8), usize> = HashMap::new();
    for index in 0..scene.materials.len() {
        let least = least_visible_alpha(scene, index);
        let (material, images) = (&mut scene.materials[index], &mut scene.images);
        let Some(base) = material.base_color_map.clone() else {
            continue;
        };
        let shape = images[base.image].clone();
        let is_visible = |pixel: &image::Rgba<u8>| pixel[3] >= least;
        if least == 0 || shape.pixels().all(is_visible) {
            continue;
        }
        let maps = [&mut material.base_color_map, &mut material.emissive_map];
        for map in maps.into_iter().flatten() {
            if map.lies_like(&base) && images[map.image].dimensions() == shape.dimensions() {
                let key = (map.image, base.image, least);
                map.image = *bled.entry(key).or_insert_with(|| {
                    images.push(Arc::new(bleed(&images[map.image], &shape, least)));
                    images.len() - 1
                });
            }
        }
    }
    drop_unused_images(scene);
}

fn least_visible_alpha(scene: &Scene, material: usize) -> u8 {
    let cutoff = match scene.materials[material].alpha {
        AlphaMode::Opaque => return 0,
        AlphaMode::Blend => return 1,
        AlphaMode::Mask { cutoff } => cutoff,
    };
    let channels = scene.clips.iter().flat_map(|clip| &clip.channels);
    let keyed = channels.filter(|channel| match channel.property {
        Property::Material(MaterialProperty::Factor(factor)) => {
            channel.target == material && FACTORS[factor].pointer == "/alphaCutoff"
        }
        _ => false,
    });
    let keys = keyed.flat_map(|channel| channel.values.iter().copied());
    (keys.fold(cutoff, f32::min) * 255.0).ceil() as u8
}

fn bleed(picture: &RgbaImage, shape: &RgbaImage, least: u8) -> RgbaImage {
    let rows = |image| Vec::from_iter(<[u8]>::chunks_exact(image, 4 * shape.width() as usize));
    let dilation = Dilation::around(&rows(shape.as_raw()), |[_, _, _, alpha]| alpha >= least);
    let mut bled = dilation.fill(&rows(picture.as_raw()), |texel| texel);
    for (texel, own) in bled.pixels_mut().zip(picture.pixels()) {
        texel[3] = own[3];
    }
    bled
}

fn drop_unused_images(scene: &mut Scene) {
    let all = std::mem::take(&mut scene.images);
    let mut places = HashMap::new();
    for map in scene.materials.iter_mut().flat_map(|it| it.each_map_mut()) {
        map.image = *places.entry(map.image).or_insert_with(|| {
            scene.images.push(all[map.image].clone());
            scene.images.len() - 1
        });
    }
}
