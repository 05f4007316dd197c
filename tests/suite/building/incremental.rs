//! A build redoes exactly what changed.

use std::fs;

use serde_json::json;

use super::fixtures::*;
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, Run};

#[test]
fn a_second_build_bakes_nothing_writes_nothing_and_opens_no_adapter() {
    let project = project(OUTLINED);
    let first = project.build();
    assert_eq!(counts(&first), [3, 0, 0, 2]);
    assert!(
        first
            .stderr
            .contains(first.finished()["adapter"].as_str().unwrap())
    );

    let times = || {
        ["output/sheet/sheet.png", RECORD].map(|path| {
            fs::metadata(project.path(path))
                .unwrap()
                .modified()
                .unwrap()
        })
    };
    let before = times();
    let second = project.build();
    assert_eq!(counts(&second), [0, 3, 0, 0]);
    assert!(second.finished()["adapter"].is_null());
    assert_eq!(times(), before);
}

#[test]
fn targets_are_baked_in_turn_and_the_largest_files_of_each_first() {
    let project = Project::new(PLAIN);
    for (name, side) in [("a", 8), ("b", 32), ("c", 4), ("d", 16)] {
        project.write(&format!("input/{name}.png"), noise(1, side));
    }
    let mut build = project.command(&["build", "--json"]);
    let run = Run::from(build.env("RAYON_NUM_THREADS", "1").output().unwrap());
    let baked = run.events("baked");
    let order = baked
        .iter()
        .map(|event| [&event["target"], &event["input"]]);
    let expected =
        ["loose", "sheet"].map(|target| ["b", "d", "a", "c"].map(|input| [target, input]));
    assert_eq!(json!(Vec::from_iter(order)), json!(expected.as_flattened()));
}

#[test]
fn editing_one_sprite_bakes_that_sprite_and_undoing_it_bakes_nothing() {
    let project = built(OUTLINED);
    project.write("input/b.png", sprite(9));
    let run = build_with(&project, &["--explain"]);
    assert_eq!(counts(&run), [1, 2, 0, 2]);
    assert!(
        run.stderr.contains("because input/b.png changed"),
        "{}",
        run.stderr
    );
    assert_clean(&project);

    project.write("input/b.png", sprite(1));
    assert_eq!(counts(&project.build()), [0, 3, 0, 2]);
    assert_clean(&project);
}

#[test]
fn a_changed_parameter_is_explained_with_its_values() {
    let project = built(OUTLINED);
    edit_manifest(&project, "width = 2", "width = 3");
    let run = build_with(&project, &["--explain"]);
    assert_eq!(counts(&run)[0], 3);
    assert!(
        run.stderr.contains("width changed from 2"),
        "{}",
        run.stderr
    );
}

#[test]
fn the_way_a_manifest_is_written_is_no_part_of_a_key() {
    let project = built(OUTLINED);
    let same = "\u{feff}# Heroes\r\n[recipes]\r\nedge = [{ width = 2.0, effect = 'outline' }]\r\n\
                [atlas.sheet]\r\nrecipe = 'edge'\r\npadding = 2\r\ninput = ['.\\input\\']\r\n";
    project.write("pipeline.toml", same);
    assert_eq!(counts(&project.build()), [0, 3, 0, 0]);
}

#[test]
fn renaming_a_sprite_or_changing_the_packing_bakes_nothing() {
    let project = built(OUTLINED);
    rename(&project, "input/a.png", "input/z.png");
    assert_eq!(counts(&project.build())[..2], [0, 3]);
    edit_manifest(&project, "input =", "padding = 7\ninput =");
    assert_eq!(counts(&project.build()), [0, 3, 0, 2]);
    assert_clean(&project);
}

#[test]
fn equal_files_are_each_counted_and_need_no_adapter_without_a_recipe() {
    let project = project(PLAIN);
    project.write("input/twin.png", sprite(0));
    let run = build_with(&project, &["--adapter", "no such adapter"]);
    assert_eq!(counts(&run), [8, 0, 0, 6]);
    assert!(run.finished()["adapter"].is_null());
}

#[test]
fn forcing_bakes_everything_but_rewrites_nothing_equal() {
    assert_eq!(
        counts(&build_with(&built(PLAIN), &["--force"])),
        [6, 0, 0, 0]
    );
}

#[test]
fn a_named_target_is_built_and_the_others_are_left_alone() {
    let project = built(PLAIN);
    let before = project.outputs();
    project.write("input/a.png", sprite(9));
    assert_eq!(counts(&build_with(&project, &["loose"])), [1, 2, 0, 1]);
    assert_eq!(
        differences(&before, &project.outputs()),
        ["loose/.fxbake-record", "loose/a.png"]
    );
}

#[test]
fn a_change_to_only_a_side_file_bakes_the_model_again_but_its_line_ends_do_not() {
    let project = Project::new(MODEL);
    add_model(&project);
    project.build();
    project.write("input/box.gltf", model(1.0).0.replace('\n', "\r\n"));
    assert_eq!(counts(&project.build()), [0, 1, 0, 0]);

    for (path, bytes) in [
        ("input/box.bin", model(0.5).1),
        ("input/paint.png", sprite(8)),
    ] {
        let before = project.read("output/sheet/sheet.png");
        project.write(path, bytes);
        assert!(
            build_with(&project, &["--explain"])
                .stderr
                .contains(&format!("{path} changed"))
        );
        assert!(project.read("output/sheet/sheet.png") != before);
    }
    assert_clean(&project);
}

#[test]
fn a_picture_that_a_parameter_names_is_a_tracked_input() {
    let recipe = "[{ effect = 'dissolve', pattern = 'texture', texture = 'input/b.png' }]";
    let project = built(&format!(
        "[flipbook.burn]\ninput = 'input/a.png'\nframes = 4\nrecipe = {recipe}\n"
    ));
    project.write("input/b.png", sprite(9));
    assert_eq!(counts(&project.build())[0], 1);
    assert_clean(&project);
}

#[test]
fn a_clip_pattern_fails_once_the_only_model_with_that_clip_is_gone() {
    let project = Project::new(
        "[atlas.sheet]\ninput = 'input'\nclips = ['Walk']\nposes = 2\ncamera = { size = 8 }\n",
    );
    for clip in ["Walk", "Idle"] {
        let mut model = Gltf::of(&Mesh::cube(), json!({}));
        model.clip(clip, 0, "scale", &[(0.0, [1.0; 3]), (1.0, [2.0; 3])]);
        project.write(&format!("input/{clip}.glb"), model.glb());
    }
    project.build();
    remove(&project, "input/Walk.glb");
    project.run(&["build"]).assert_failed(1, &["Walk", "Idle"]);
}

#[test]
fn an_edit_that_keeps_the_size_and_time_of_an_old_file_is_baked() {
    let project = project(PLAIN);
    add_bitmap(&project, "input/d.bmp");
    project.build();
    // Metadata stands in for a read only once a file has aged, and nothing but time can age its change time.
    std::thread::sleep(std::time::Duration::from_millis(3100));
    project.build();
    assert!(project.path(".fxbake/stamps").exists());

    edit_stealthily(&project, "input/d.bmp");
    assert_eq!(counts(&project.build())[0], 2);
    assert_clean(&project);
}

#[test]
fn the_local_cache_stays_within_its_cap_and_keeps_what_is_in_use() {
    let project = project("[atlas.sheet]\ninput = 'input'\n");
    for seed in 0..8 {
        project.write("input/big.png", noise(seed, 50));
        assert!(counts(&build_with(&project, &["--cache-size", "35kB"]))[1] >= 3 || seed == 0);
        assert!(cache_size(&project) <= 35_000);
    }
}

fn cache_size(project: &Project) -> u64 {
    let entries = fs::read_dir(project.path(".fxbake/cache")).unwrap();
    let lengths = entries.map(|entry| entry.unwrap().metadata().unwrap().len());
    lengths.sum()
}

#[test]
fn building_one_target_keeps_the_results_of_the_others_in_the_cache() {
    let project = project("[atlas.sheet]\ninput = 'input'\n[atlas.busy]\ninput = 'busy'\n");
    for seed in 0..8 {
        project.write("busy/big.png", noise(seed, 50));
        let targets = if seed == 0 { "sheet" } else { "busy" };
        build_with(&project, &[targets, "--cache-size", "35kB"]);
    }
    fs::remove_dir_all(project.path("output")).unwrap();
    assert_eq!(counts(&project.build())[..2], [0, 4]);
}

#[test]
fn the_cap_holds_after_another_cache_is_copied_over_this_one() {
    // Small results lie in packs, and large ones in files of their own.
    for side in [50, 120] {
        let [ours, theirs] = [(); 2].map(|()| built("[atlas.sheet]\ninput = 'input'\n"));
        for seed in 0..5 {
            theirs.write("input/big.png", noise(seed, side));
            theirs.build();
        }
        for entry in fs::read_dir(theirs.path(".fxbake/cache"))
            .unwrap()
            .flatten()
        {
            let place = ours.path(".fxbake/cache").join(entry.file_name());
            fs::copy(entry.path(), place).unwrap();
        }
        assert!(cache_size(&ours) > 35_000);
        build_with(&ours, &["--cache-size", "35kB"]);
        assert!(cache_size(&ours) <= 35_000);
    }
}
