//! One thing is judged once, however it was saved.

use image::{ImageFormat, RgbaImage};

use super::{SIDE, figure, normals, sheet, with_fade};
use crate::importing::aseprite_file::{AsepriteFile, PLAIN};
use crate::importing::files::{self, encoded};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random};

const EFFECTS: &str = "recipe = [{ effect = 'shadow' }]
variants.death = { recipe = [{ effect = 'dissolve' }], frames = 6 }";

fn aseprite(frames: &[RgbaImage]) -> Vec<u8> {
    let add = |file: AsepriteFile, frame| file.cel(0, [0, 0], 0, frame).end_frame(100);
    let file = AsepriteFile::new([SIDE; 2]).layer(PLAIN);
    frames.iter().fold(file, add).bytes()
}

#[test]
fn an_animation_is_the_same_as_a_sheet_as_numbered_files_and_as_an_aseprite_file() {
    for seed in 0..4 {
        let mut random = Random(seed);
        let mut frames = [(); 5].map(|()| figure(&mut random));
        // Together these fades are too many for pixel art, when the seed is odd. Alone, neither is.
        for (index, alpha) in [(1, 30), (3, 30 + seed as u8 % 2)] {
            frames[index] = with_fade(frames[index].clone(), 4, alpha);
        }
        let project = Project::new(&format!(
            "[atlas.a]\ninput = ['in', {{ path = 'in/sheet.png', cell = {SIDE} }}]\nfps = 10\nscale = 1.5\n{EFFECTS}"
        ));
        project.write_png("in/sheet.png", &sheet(&frames, 2 + random.below(3)));
        project.write("in/whole.aseprite", aseprite(&frames));
        for (number, frame) in (8..).zip(&frames) {
            project.write_png(&format!("in/files_{number}.png"), frame);
            project.write(
                &format!("in/stills.{number}.ase"),
                aseprite(std::slice::from_ref(frame)),
            );
            project.write_png(&format!("in/dotted.{number}.png"), frame);
        }
        let atlas = Atlas::build(&project);
        for name in ["sheet", "files", "stills", "dotted"] {
            for variant in ["", "@death"] {
                let played = |name| atlas.played(&format!("{name}{variant}"));
                assert!(
                    played(name) == played("whole"),
                    "{name}{variant}, seed {seed}"
                );
            }
        }
    }
}

#[test]
fn an_edit_bakes_the_rest_of_a_series_again_only_if_it_changes_the_verdict() {
    let mut random = Random(1);
    let [first, second, third] = [(); 3].map(|()| figure(&mut random));
    let project = atlas_project("scale = 2", &[("run_1", &first), ("run_2", &second)]);
    project.build();
    project.write_png("in/run_2.png", &third);
    assert_eq!(project.build().finished()["baked"], 1);
    project.write_png("in/run_2.png", &with_fade(third, 8, 30));
    assert_eq!(project.build().finished()["baked"], 2);
}

#[test]
fn each_numbered_file_keeps_its_own_settings_in_a_timed_variant() {
    let mut random = Random(2);
    let project = Project::new("");
    let mut entries = String::new();
    for number in 0..4 {
        let (x, scale, fps) = (random.below(5), 1 + random.below(3), 5 + random.below(20));
        entries += &format!(
            "{{ path = 'in/run_{number}.png', normal = 'n/{number}.png', pivot = [0.{x}, 1], scale = {scale}, fps = {fps} }}, "
        );
        project.write_png(&format!("in/run_{number}.png"), &figure(&mut random));
        project.write_png(&format!("n/{number}.png"), &speckled(SIDE, SIDE, number));
    }
    let keys = "maps = ['normal']\nvariants.same = { recipe = [], frames = 4 }";
    project.write(
        "pipeline.toml",
        format!("[atlas.a]\ninput = [{entries}]\n{keys}"),
    );
    for edit in 0..2 {
        project.write_png("n/3.png", &speckled(SIDE, SIDE, 10 + edit));
        let atlas = Atlas::build(&project);
        let facts = |name: &str| {
            let pictures = (atlas.frame(name), normals(&project, &atlas, name));
            (pictures, atlas.pivot(name), atlas.duration(name))
        };
        let timed = atlas.animation("run@same").into_iter().map(facts);
        assert!(timed.eq(atlas.animation("run").into_iter().map(facts)));
    }
}

#[test]
fn numbered_files_that_move_by_themselves_stay_apart() {
    let project = atlas_project("variants.same = { recipe = [], frames = 2 }", &[]);
    project.write("in/boss_1.png", files::apng());
    project.write("in/boss_2.webp", files::webp());
    for name in ["boss_3", "boss_4"] {
        project.write(
            &format!("in/{name}.gif"),
            encoded(&solid(4, 4, RED), ImageFormat::Gif),
        );
    }
    let atlas = Atlas::build(&project);
    assert_eq!(atlas.animation("boss"), ["boss_3", "boss_4"]);
    for name in ["boss", "boss_1", "boss_2"] {
        assert!(
            atlas.played(&format!("{name}@same")) == atlas.played(name)[..2],
            "{name}"
        );
    }
}

#[test]
fn a_halo_has_flat_normals() {
    let art = figure(&mut Random(3));
    for effect in ["glow", "shadow"] {
        let keys = format!(
            "maps = ['normal']\ntrim = false\nfilter = 'smooth'\nrecipe = [{{ effect = '{effect}' }}]"
        );
        let project = atlas_project(&keys, &[("x", &art)]);
        let atlas = Atlas::build(&project);
        let (frame, normals) = (atlas.frame("x"), normals(&project, &atlas, "x"));
        let growth = (frame.width() - SIDE) / 2;
        let art = placed(&art, [growth; 2], frame.dimensions().into());
        let is_halo =
            |&(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| pixel[3] > 0 && art[(x, y)][3] == 0;
        let halo: Vec<_> = frame.enumerate_pixels().filter(is_halo).collect();
        assert!(halo.len() > 20);
        assert!(
            halo.iter()
                .all(|&(x, y, _)| normals[(x, y)].0 == [128, 128, 255, 255]),
            "{effect}"
        );
    }
}
