//! Real sprites through an atlas.

use std::collections::BTreeSet;

use super::art::{atlas_project, visible};
use super::atlas::Atlas;
use crate::support::corpus;

#[test]
#[ignore = "needs the corpus"]
fn every_corpus_sprite_comes_back_out_of_an_atlas_exactly() {
    let project = atlas_project("formats = ['json', 'phaser', 'godot', 'libgdx']", &[]);
    project.copy_in(&corpus("sprites"), "in");
    let atlas = Atlas::build(&project);
    let names = atlas.frame_names();
    assert!(names.len() > 702);
    for name in names {
        let source = project.image(&format!("in/{name}.png"));
        assert!(atlas.frame(name) == visible(&source), "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_smooth_sprites_outlined_by_3_pack_tightly_into_few_bytes() {
    let project = atlas_project("recipe = [{ effect = 'outline', width = 3 }]", &[]);
    project.copy_in(&corpus("sprites/smooth"), "in");
    let atlas = Atlas::build(&project);
    assert_eq!(atlas.frame_names().len(), 702);

    let (mut used, mut total) = (0, 0);
    for page in &atlas.pages {
        let names = page.data["frames"].as_object().unwrap().keys();
        let rects: BTreeSet<[u32; 4]> = names.map(|name| atlas.rect(name)).collect();
        used += rects
            .iter()
            .map(|[_, _, width, height]| width * height)
            .sum::<u32>();
        total += page.image.width() * page.image.height();
    }
    let occupancy = f64::from(used) / f64::from(total);
    assert!(occupancy >= 0.92, "{occupancy}");
    let pictures = project
        .outputs()
        .into_iter()
        .filter(|(name, _)| name.ends_with(".png"));
    let bytes: usize = pictures.map(|(_, bytes)| bytes.len()).sum();
    assert!(bytes <= 1_600_000, "{bytes}");
}
