//! A sheet means what the tool that made it shows.

use image::RgbaImage;

use super::{SIDE, figure, normals, sheet};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random};

/// Tiles in two columns, each with its edges repeated `depth` times, and `gap` clear pixels between those.
fn extruded(tiles: &[RgbaImage], depth: u32, gap: u32) -> RgbaImage {
    let side = tiles[0].width();
    let grown = |tile: &RgbaImage| {
        let inside = |at: u32| at.saturating_sub(depth).min(side - 1);
        let grown = side + 2 * depth;
        let tile = RgbaImage::from_fn(grown, grown, |x, y| tile[(inside(x), inside(y))]);
        placed(&tile, [0, 0], [grown + gap; 2])
    };
    sheet(&Vec::from_iter(tiles.iter().map(grown)), 2)
}

#[test]
fn a_sheet_through_a_texture_target_is_what_the_uncut_picture_gives() {
    for seed in 0..6 {
        let mut random = Random(seed);
        let (depth, gap, scale) = (random.below(3), random.below(3), 1 + random.below(2));
        let tiles = [
            speckled(SIDE, SIDE, seed),
            figure(&mut random),
            patch([SIDE; 2], seed),
        ];
        let (spacing, tileset) = (2 * depth + gap, seed % 2 == 0);
        let project = Project::new(&format!(
            "[texture.t]
            input = [{{ path = 'x.png', name = 'whole' }}, {{ path = 'x.png', cell = {SIDE}, margin = {depth}, spacing = {spacing}, tileset = {tileset} }}]
            scale = {scale}
            filter = 'nearest'
            recipe = [{{ effect = 'tint', color = '#a0b0ff' }}]"
        ));
        project.write_png("x.png", &extruded(&tiles, depth, gap));
        project.build();
        let [cut, whole] =
            ["x", "whole"].map(|name| visible(&project.image(&format!("output/t/{name}.png"))));
        assert!(cut == whole, "seed {seed}");
    }
}

#[test]
fn cells_grow_only_if_an_effect_draws_outside_one() {
    let cells = [(); 4].map(|()| placed(&speckled(10, 10, 1), [3, 3], [SIDE; 2]));
    for (width, side) in [(3, SIDE), (4, SIDE + 8)] {
        let project = Project::new(&format!(
            "[texture.t]\ninput = 'x.png'\ncell = {SIDE}\nrecipe = [{{ effect = 'outline', width = {width} }}]"
        ));
        project.write_png("x.png", &sheet(&cells, 2));
        project.build();
        let baked = project.image("output/t/x.png");
        assert_eq!(baked.dimensions(), (2 * side, 2 * side));
        assert_eq!(baked[(side / 2 - 5 - width, side / 2)][3], 255);
    }
}

#[test]
fn a_shape_that_spans_cells_has_the_normals_of_the_uncut_picture() {
    for seed in 0..3 {
        let mut random = Random(seed);
        let shape = speckled(2 * SIDE + random.below(8), 10 + random.below(4), seed);
        let art = placed(&shape, [3, 9], [3 * SIDE, 2 * SIDE]);
        let input = format!(
            "input = [{{ path = 'x.png', name = 'whole' }}, {{ path = 'x.png', cell = {SIDE}, tileset = true }}]"
        );
        let project = Project::new(&format!(
            "[atlas.a]\n{input}\nmaps = ['normal']\ntrim = false\n[texture.t]\n{input}\nmaps = ['normal']"
        ));
        project.write_png("x.png", &art);
        let atlas = Atlas::build(&project);
        let cells = (0..6).map(|index| normals(&project, &atlas, &format!("x/{index}")));
        let whole = normals(&project, &atlas, "whole");
        for map in [
            sheet(&Vec::from_iter(cells), 3),
            project.image("output/t/x_normal.png"),
        ] {
            let mut shown = art.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
            assert!(
                shown.all(|(x, y, _)| map[(x, y)] == whole[(x, y)]),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn only_blank_cells_at_the_end_are_spare() {
    let (mut random, blank) = (Random(1), solid(SIDE, SIDE, CLEAR));
    let cells = [
        figure(&mut random),
        blank.clone(),
        figure(&mut random),
        figure(&mut random),
    ];
    let project = Project::new(&format!(
        "[atlas.a]\ninput = 'x.png'\ncell = {SIDE}\n[flipbook.f]\ninput = 'x.png'\ncell = {SIDE}"
    ));
    project.write_png("x.png", &sheet(&cells, 3));
    let atlas = Atlas::build(&project);
    assert!(atlas.played("x") == cells && atlas.frame("x/5") == blank);
    let flipbook = Atlas::read(&project, "output/f", "x");
    assert!(flipbook.played("x") == cells && flipbook.pages[0].data["loops"]["x"] == true);
}
