//! Names and paths: whatever they say is in the keys, and the outputs that they name are valid everywhere.

use std::collections::HashSet;

use serde_json::json;

use super::fixtures::*;
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, Random};

/// The parts of a file's name that mean something, or may: a stem, a frame's number, and what follows.
const STEMS: [&str; 4] = ["run", "sub/run", "wall_normal", "wall_roughness"];
const ENDINGS: [&str; 7] = [
    "",
    "@2x",
    "_delay-0.1s",
    "_delay-0.5s",
    "_n",
    "_normal",
    "_mask",
];

fn pick<'a>(random: &mut Random, words: &[&'a str]) -> &'a str {
    words[random.below(words.len() as u32) as usize]
}

#[test]
fn after_pictures_are_renamed_a_build_equals_a_clean_one() {
    let project = Project::new(
        "resolutions = [1, 0.5]\n[atlas.a]\ninput = 'input'\nvariants.hurt = { frames = 3, recipe = [] }\n\
         [texture.t]\ninput = 'input'\n[flipbook.f]\ninput = 'input'\nframes = 2\n",
    );
    let mut random = Random(12);
    let mut paths = Vec::from_iter((0..3).map(|frame| format!("input/first_{frame}.png")));
    for (seed, path) in (0..).zip(&paths) {
        // Mostly blue, as a normal map is.
        let tilt = |at: u32| (118 + seed + at * at % 23) as u8;
        project.write_png(
            path,
            &image::RgbaImage::from_fn(8, 8, |x, y| [tilt(x), tilt(y), 254, 255].into()),
        );
    }
    for _ in 0..20 {
        let (stem, ending) = (pick(&mut random, &STEMS), pick(&mut random, &ENDINGS));
        let first = random.below(3);
        for (frame, path) in (first..).zip(&mut paths) {
            let renamed = format!("input/{stem}_{}{ending}.png", frame % 3);
            rename(&project, path, &format!("waiting/{renamed}"));
            *path = renamed;
        }
        remove(&project, "input");
        rename(&project, "waiting/input", "input");
        project.build();
        assert_clean(&project);
    }
}

#[test]
fn a_model_that_moves_into_or_out_of_its_own_clips_from_is_drawn_again() {
    let project = Project::new(
        "[atlas.a]\ninput = ['input/*.glb']\nclips_from = 'input/a.glb'\nposes = 2\ncamera.size = 8\n",
    );
    let mut model = Gltf::of(&Mesh::cube(), json!({}));
    model.json["nodes"][0]["name"] = "body".into();
    model.clip("Grow", 0, "scale", &[(0.0, [1.0; 3]), (1.0, [2.0; 3])]);
    project.write("input/a.glb", model.glb());
    project.build();
    // The same bytes, but this one borrows the clips that the first already has.
    project.write("input/b.glb", model.glb());
    project.build();
    assert_clean(&project);
    let frames = project.json("output/a/a.json")["frames"].clone();
    let count = |name: &str| {
        frames
            .as_object()
            .unwrap()
            .keys()
            .filter(|frame| frame.starts_with(name))
            .count()
    };
    assert_eq!((count("a/"), count("b/")), (2, 4));
}

#[test]
fn renaming_the_only_animation_of_a_sheet_renames_it_in_the_outputs() {
    for table in ["{ row = 0 }", "{ cells = 0, fps = 3 }"] {
        let project = built(&format!(
            "[atlas.a]\ninput = 'input/a.png'\ncell = 2\nanimations.walk = {table}\n"
        ));
        edit_manifest(&project, "walk", "run");
        project.build();
        assert!(project.text("output/a/a.json").contains("a/run"));
    }
}

#[test]
fn the_sheets_of_a_split_atlas_keep_all_their_frames_under_names_of_their_own() {
    let mut random = Random(15);
    for _ in 0..6 {
        let project =
            Project::new("[atlas.level]\ninput = 'input'\nsplit = 'folder'\nmax_size = 32\n");
        let mut names = HashSet::new();
        for seed in 0..8 {
            let folder = pick(
                &mut random,
                &[
                    "",
                    "level/",
                    "level-1/",
                    "Level-2/",
                    "level-1-1/",
                    "level-3/",
                ],
            );
            names.insert(format!("{folder}s{seed}x"));
            // One frame fills a page.
            project.write(&format!("input/{folder}s{seed}x.png"), noise(seed, 24));
        }
        project.build();
        let files = project.names("level");
        let folded: HashSet<_> = files.iter().map(|name| name.to_lowercase()).collect();
        assert_eq!((files.len(), folded.len()), (16, 16), "{files:?}");
        for file in files.iter().filter(|name| name.ends_with(".json")) {
            let data = project.json(&format!("output/level/{file}"));
            assert!(
                data["frames"]
                    .as_object()
                    .unwrap()
                    .keys()
                    .all(|frame| names.remove(frame))
            );
            let mut links = data["meta"]["related_multi_packs"]
                .as_array()
                .into_iter()
                .flatten();
            assert!(links.all(|link| files.iter().any(|file| link == file)));
        }
        assert!(names.is_empty(), "{names:?}");
    }
}

#[test]
fn split_folders_whose_files_would_still_clash_are_both_named() {
    let project = Project::new("[atlas.a]\ninput = 'input'\nsplit = 'folder'\nmaps = ['normal']\n");
    project.write("input/wall/a.png", sprite(0));
    project.write("input/wall_normal/b.png", sprite(1));
    project
        .run(&["build"])
        .assert_failed(1, &["`wall`", "`wall_normal`", "wall_normal.png"]);
}

#[cfg(unix)]
#[test]
fn a_split_folder_that_windows_refuses_names_no_output() {
    for folder in ["aux", "COM1", "what?", "a:b"] {
        let project = project("[atlas.a]\ninput = 'input'\nsplit = 'folder'\n");
        project.write(&format!("input/{folder}/x.png"), sprite(0));
        project
            .run(&["build"])
            .assert_failed(1, &[folder, "Windows", "rename the folder"]);
        assert_eq!(
            project.names("a"),
            ["a.json", "a.png", "sub.json", "sub.png"]
        );
    }
}

#[test]
fn listed_art_that_cannot_be_read_is_named_once_with_what_to_export_instead() {
    let mut random = Random(14);
    for (extension, advice) in [
        ("blend", ".glb"),
        ("MAX", ".glb"),
        ("xcf", ".psd"),
        ("tiff", ".png"),
    ] {
        let project = project(PLAIN);
        let path = format!("input/{}.{extension}", pick(&mut random, &STEMS));
        project.write(&path, "art");
        project.write("input/notes.txt", "no art");
        let warnings = project.build().events("warning");
        let [warning] = &warnings[..] else {
            panic!("{warnings:?}")
        };
        let message = warning["message"].as_str().unwrap();
        assert!(
            message.contains(&path) && message.contains(advice),
            "{message}"
        );

        // The exclusion that the warning offers ends it, and so does a glob that passes the file over.
        let exclusion = message.split('"').nth(1).unwrap();
        let manifest = format!(
            "[atlas.sheet]\ninput = ['input', '{exclusion}']\n[texture.loose]\ninput = 'input/**/*.png'"
        );
        project.write("pipeline.toml", manifest);
        assert!(project.build().events("warning").is_empty());

        project.write("pipeline.toml", format!("[atlas.sheet]\ninput = '{path}'"));
        project.run(&["build"]).assert_failed(2, &[&path, advice]);
    }
}
