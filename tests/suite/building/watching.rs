//! `fxbake watch` keeps the outputs equal to a clean build. Tests wait on its events.

use std::fs::File;
use std::io::Write;

use image::{Rgba, RgbaImage};

use super::fixtures::*;
use crate::support::{Project, Random};

fn watch(project: &Project) -> Running {
    let watcher = Running::start(project, &["watch"]);
    watcher.wait_for("finished");
    watcher
}

/// The watcher never sees the file half written.
fn save_by_rename(project: &Project, path: &str, bytes: impl AsRef<[u8]>) {
    project.write("saved", bytes);
    rename(project, "saved", path);
}

/// Waits for a build that fails `path`.
fn wait_for_failure(watcher: &Running, path: &str) {
    while watcher.wait_for("failed")["path"] != path {}
    watcher.wait_for("finished");
}

#[test]
fn a_saved_sprite_is_the_only_one_baked_and_our_own_writes_start_no_build() {
    let project = project(OUTLINED);
    let watcher = watch(&project);
    for seed in [8, 9] {
        save_by_rename(&project, "input/a.png", sprite(seed));
        let finished = watcher.wait_for("finished");
        assert_eq!([&finished["baked"], &finished["cached"]], [1, 2]);
        assert_clean(&project);
    }
}

#[test]
fn a_page_that_is_encoded_again_in_part_equals_a_clean_builds() {
    let project =
        Project::new("[atlas.t]\ninput = 'input'\nrotate = true\nextrude = 3\npadding = 14");
    let (mut random, side) = (Random(5), |index: u32, step: u32| 40 + index * step % 90);
    let mut save = |index: u32| {
        let shade = random.below(256) as u8;
        let art = RgbaImage::from_fn(side(index, 37), side(index, 53), |x, y| {
            Rgba([shade, x as u8, y as u8, 255])
        });
        project.write_png("saved.png", &art);
        rename(
            &project,
            "saved.png",
            &format!(
                "input/{}.png",
                char::from(b'a' + (index % 26) as u8)
                    .to_string()
                    .repeat(1 + index as usize / 26)
            ),
        );
    };
    std::fs::create_dir(project.path("input")).unwrap();
    (0..78).for_each(&mut save);
    let watcher = watch(&project);
    assert!(
        project.image("output/t/t.png").len() > 5 << 19,
        "it has several strips"
    );
    for index in 0..78 {
        save(index);
        while watcher.wait_for("finished")["baked"] == 0 {}
        // A stale strip lasts until a later save touches it.
        if index % 6 == 5 {
            assert_clean(&project);
        }
    }
}

#[test]
fn saves_by_rename_and_by_delete_and_create_are_all_baked() {
    let project = project(PLAIN);
    let watcher = watch(&project);
    for seed in 10..12 {
        project.write("input/a.png.tmp", sprite(seed));
        rename(&project, "input/a.png.tmp", "input/a.png");
        watcher.wait_until_clean(&project);

        remove(&project, "input/a.png");
        project.write("input/a.png", sprite(seed + 10));
        watcher.wait_until_clean(&project);

        let manifest = PLAIN.replace("[texture", &format!("padding = {seed}\n[texture"));
        project.write("new.toml", manifest);
        rename(&project, "new.toml", "pipeline.toml");
        watcher.wait_until_clean(&project);
    }
}

#[test]
fn a_model_that_arrives_before_its_buffer_recovers_and_follows_its_side_files() {
    let project = Project::new(MODEL);
    project.write("input/box.gltf", model(1.0).0);
    let watcher = Running::start(&project, &["watch"]);
    wait_for_failure(&watcher, "input/box.gltf");
    project.write("input/paint.png", sprite(7));
    for (path, bytes) in [
        ("box.bin", model(1.0).1),
        ("box.bin", model(0.5).1),
        ("paint.png", sprite(8)),
    ] {
        project.write(&format!("input/{path}"), bytes);
        watcher.wait_until_clean(&project);
    }
}

#[test]
fn a_shader_reloads_and_its_error_fails_only_its_inputs() {
    let shader =
        |body: &str| format!("fn image(pixel: Pixel) -> vec4f {{\n    return {body};\n}}\n");
    let project = project(&format!(
        "{PLAIN}recipe = [{{ effect = 'input/look.wgsl' }}]\n"
    ));
    project.write("input/look.wgsl", shader("source(pixel.at)"));
    let watcher = watch(&project);

    save_by_rename(&project, "input/look.wgsl", shader("nonsense"));
    let failure = watcher.wait_for("failed");
    assert_eq!(
        (&failure["file"], &failure["line"]),
        (&"input/look.wgsl".into(), &2.into())
    );
    let finished = watcher.wait_for("finished");
    assert_eq!([&finished["cached"], &finished["failed"]], [3, 3]);

    project.write("input/look.wgsl", shader("source(pixel.at).bgra"));
    watcher.wait_until_clean(&project);
}

#[test]
fn a_remembered_recipe_follows_each_of_its_ingredients() {
    let project = project(PLAIN);
    let manifest = |amount: u32| {
        let steps = format!(
            "{{ effect = 'input/look.wgsl' }}, {{ effect = 'palette', colors = 'input/colors.hex' }}, \
             {{ effect = 'dissolve', amount = 0.{amount}, edge_color = 'input/ramp.png' }}"
        );
        format!("[texture.loose]\ninput = 'input/a.png'\nrecipe = [{steps}]\n").into_bytes()
    };
    let shader = |gain: u32| {
        let body = format!("return pixel.color * vec4(0.{gain}, 1.0, 1.0, 1.0);");
        format!("fn image(pixel: Pixel) -> vec4f {{ {body} }}").into_bytes()
    };
    let palette = |shade: u32| format!("000000\n{shade}0a0c0\nffffff\n").into_bytes();
    type Contents<'a> = &'a dyn Fn(u32) -> Vec<u8>;
    let ingredients: [(&str, Contents); 5] = [
        ("pipeline.toml", &manifest),
        ("input/look.wgsl", &shader),
        ("input/colors.hex", &palette),
        ("input/ramp.png", &|seed| noise(seed.into(), 4)),
        ("input/a.png", &|seed| sprite(seed.into())),
    ];
    for (path, contents) in ingredients {
        project.write(path, contents(5));
    }
    let (watcher, mut random) = (watch(&project), Random(11));
    for (path, contents) in ingredients.iter().cycle().take(15) {
        let old = project.read(path);
        let mut versions = std::iter::repeat_with(|| contents(2 + 2 * random.below(3)));
        save_by_rename(&project, path, versions.find(|new| *new != old).unwrap());
        assert_eq!(watcher.wait_for("finished")["failed"], 0);
        assert_clean(&project);
    }
}

#[test]
fn with_no_word_of_its_end_a_slow_save_is_still_not_reported_as_broken() {
    let project = project(PLAIN);
    let watcher = Running::start(
        &project,
        if cfg!(target_os = "linux") {
            &["watch", "--poll"]
        } else {
            &["watch"]
        },
    );
    watcher.wait_for("finished");
    let (picture, mut file) = (
        noise(9, 100),
        File::create(project.path("input/a.png")).unwrap(),
    );
    for part in picture.chunks(picture.len() / 20) {
        file.write_all(part).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    drop(file);
    assert_eq!(watcher.wait_until_clean(&project), 0);
}

#[test]
fn a_build_that_waits_for_a_slow_save_finishes_once_and_counts_all_its_work() {
    let project = project("[texture.t]\ninput = 'input'\n");
    let watcher = Running::start(&project, &["watch", "--poll"]);
    watcher.wait_for("finished");
    let picture = noise(9, 100);
    save_by_rename(&project, "input/a.png", &picture[..100]);
    save_by_rename(&project, "input/b.png", sprite(8));
    let (mut is_building, mut totals) = (false, [0, 0]);
    while totals[0] < 2 {
        let event = watcher.next_event().unwrap();
        match event["event"].as_str().unwrap() {
            "started" => assert!(!std::mem::replace(&mut is_building, true)),
            "baked" if event["input"] == "b" => save_by_rename(&project, "input/a.png", &picture),
            "finished" => {
                is_building = false;
                totals[0] += event["baked"].as_u64().unwrap();
                totals[1] += event["written"].as_u64().unwrap();
            }
            _ => {}
        }
    }
    assert_eq!(totals, [2, 2]);
}

#[cfg(windows)]
#[test]
fn an_output_that_another_program_holds_open_is_written_once_it_lets_go() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ: u32 = 1;
    let project = project("[texture.t]\ninput = 'input'\n");
    let watcher = watch(&project);
    let viewer = File::options()
        .read(true)
        .share_mode(SHARE_READ)
        .open(project.path("output/t/a.png"))
        .unwrap();
    project.write("input/a.png", sprite(9));
    watcher.wait_for("started");
    std::thread::sleep(std::time::Duration::from_millis(300));
    drop(viewer);
    assert_eq!(watcher.wait_until_clean(&project), 0);
}

#[test]
fn a_path_longer_than_windows_once_allowed_is_baked_and_followed() {
    let (project, path) = (
        project(PLAIN),
        format!("input/{}a.png", "a_long_folder_name/".repeat(16)),
    );
    project.write(&path, sprite(8));
    let watcher = watch(&project);
    project.write(&path, sprite(9));
    watcher.wait_until_clean(&project);
}

#[cfg(target_os = "linux")]
#[test]
fn the_last_good_output_stays_until_a_slow_write_ends() {
    let project = project(PLAIN);
    let watcher = watch(&project);
    let (before, picture) = (project.outputs(), noise(9, 100));
    let mut file = File::create(project.path("input/a.png")).unwrap();
    let (most, end) = picture.split_at(picture.len() - 30);
    for part in most.chunks(most.len().div_ceil(2)) {
        file.write_all(part).unwrap();
        wait_for_failure(&watcher, "input/a.png");
        assert_eq!(differences(&project.outputs(), &before), [""; 0]);
    }
    file.write_all(end).unwrap();
    watcher.wait_until_clean(&project);
}

#[test]
fn a_missing_file_can_be_named_created_dropped_and_deleted() {
    let project = project(PLAIN);
    let watcher = watch(&project);
    project.write(
        "pipeline.toml",
        format!("{PLAIN}[texture.late]\ninput = 'input/not/yet/here.png'\n"),
    );
    while !watcher.wait_for("error")["message"]
        .as_str()
        .unwrap()
        .contains("here.png")
    {}
    project.write("input/not/yet/here.png", sprite(9));
    watcher.wait_until_clean(&project);
    project.write("pipeline.toml", PLAIN);
    watcher.wait_until_clean(&project);
    remove(&project, "input/not");
    watcher.wait_until_clean(&project);
}

#[test]
fn a_broken_or_deleted_manifest_keeps_the_outputs_until_it_is_mended() {
    let project = project(PLAIN);
    let watcher = watch(&project);
    let before = project.outputs();
    project.write("pipeline.toml", "[atlas.sheet");
    watcher.wait_for("error");
    remove(&project, "pipeline.toml");
    while watcher.wait_for("error")["message"] != "the file does not exist" {}
    assert_eq!(differences(&project.outputs(), &before), [""; 0]);

    project.write("input/a.png", sprite(9));
    project.write("pipeline.toml", PLAIN);
    watcher.wait_until_clean(&project);
}

#[test]
fn folders_that_are_deleted_made_again_or_swapped_are_still_followed() {
    let project = project(PLAIN);
    let watcher = watch(&project);
    remove(&project, "input");
    project.write("input/sub/c.png", sprite(10));
    watcher.wait_until_clean(&project);

    project.write("branch/sub/c.png", sprite(11));
    rename(&project, "input", "old");
    rename(&project, "branch", "input");
    watcher.wait_until_clean(&project);

    for (seed, path) in [
        (12, "sub/c"),
        (13, "sub/new/deep/d"),
        (14, "sub/new/deep/d"),
    ] {
        project.write(&format!("input/{path}.png"), sprite(seed));
        watcher.wait_until_clean(&project);
    }
}

#[test]
fn deleted_and_edited_outputs_are_restored() {
    let project = project(PLAIN);
    let watcher = watch(&project);
    rename(&project, "output", "gone");
    watcher.wait_until_clean(&project);
    for path in ["output/loose/sub/c.png", RECORD] {
        project.write(path, "edited");
        watcher.wait_until_clean(&project);
        remove(&project, path);
        watcher.wait_until_clean(&project);
    }
}

#[test]
fn moving_a_file_out_of_the_way_lets_the_output_be_written() {
    let project = project(PLAIN);
    project.write("output/loose/a.png", "mine");
    let watcher = watch(&project);
    remove(&project, "output/loose/a.png");
    watcher.wait_until_clean(&project);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen_by_events_and_by_polling() {
    for arguments in [&["watch"][..], &["watch", "--poll"]] {
        let project = project(PLAIN);
        add_bitmap(&project, "input/d.bmp");
        let watcher = Running::start(&project, arguments);
        watcher.wait_for("finished");
        edit_stealthily(&project, "input/d.bmp");
        watcher.wait_until_clean(&project);
        project.write("input/new/e.png", sprite(9));
        watcher.wait_until_clean(&project);
    }
}

#[test]
fn two_thousand_files_at_once_and_an_edit_during_their_bake_are_all_baked() {
    let project = project("[atlas.sheet]\ninput = 'input'\n");
    let watcher = watch(&project);
    add_sprites(&project, "input/many", 2000);
    watcher.wait_for("baked");
    project.write("input/many/s0x.png", sprite(9));
    watcher.wait_until_clean(&project);
}

#[test]
fn a_build_can_run_beside_a_watcher() {
    let project = project(PLAIN);
    let watcher = watch(&project);
    project.write("input/a.png", sprite(9));
    project.build();
    project.write("input/b.png", sprite(10));
    watcher.wait_until_clean(&project);
}

#[cfg(unix)]
#[test]
fn linked_files_and_folders_are_followed_to_where_they_lie() {
    let project = project(PLAIN);
    let library = self::project("");
    for (target, link) in [
        ("input/sub", "input/linked"),
        ("input/a.png", "input/far.png"),
    ] {
        std::os::unix::fs::symlink(library.path(target), project.path(link)).unwrap();
    }
    let watcher = watch(&project);
    for (source, output) in [("sub/new.png", "linked/new"), ("a.png", "far")] {
        library.write(&format!("input/{source}"), sprite(9));
        while watcher.wait_for("baked")["input"] != output {}
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_watcher_without_an_error() {
    let project = project(PLAIN);
    let mut watcher = watch(&project);
    signal(&watcher.child, "INT");
    assert_eq!(watcher.status(), Some(0));
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;

    use serde_json::json;

    use super::*;
    use crate::support::gltf::{Gltf, Mesh};

    fn status_field(path: &std::path::Path, name: &str) -> u64 {
        let status = fs::read_to_string(path.join("status")).unwrap_or_default();
        let value = status
            .lines()
            .find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        value.map_or(0, |value| value.parse().unwrap())
    }

    fn process(watcher: &Running) -> std::path::PathBuf {
        format!("/proc/{}", watcher.child.id()).into()
    }

    #[test]
    fn an_idle_watcher_never_wakes_and_its_own_log_starts_no_build() {
        // The manifest's parent is watched too, and other tests keep the system's temporary folder busy.
        let project = Project::new("");
        project.write("game/pipeline.toml", "[atlas.sheet]\ninput = '**/*.png'\n");
        project.write("game/a.png", sprite(1));
        let watcher = Running::start(&project, &["watch", "--manifest", "game"]);
        assert_eq!(watcher.wait_for("finished")["baked"], 1);
        project.write("game/watch.log", "Finished");
        let wakes = || -> u64 {
            let threads = fs::read_dir(process(&watcher).join("task"))
                .unwrap()
                .flatten();
            threads
                .map(|thread| status_field(&thread.path(), "voluntary_ctxt_switches:"))
                .sum()
        };
        let is_still = |_| {
            let before = wakes();
            std::thread::sleep(std::time::Duration::from_millis(700));
            wakes() == before
        };
        assert!((0..10).any(is_still));
        assert_eq!(watcher.unread_events().first(), None);
    }

    #[test]
    fn a_folder_made_while_the_event_queue_overflowed_is_baked_and_followed() {
        let project = project(PLAIN);
        let watcher = watch(&project);
        signal(&watcher.child, "STOP");
        let limit: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        // Equal events in a row count as one.
        let logs = ["one.log", "two.log"].map(|name| File::create(project.path(name)).unwrap());
        for mut log in logs.iter().cycle().take(limit + 100) {
            log.write_all(b".").unwrap();
        }
        project.write("input/lost/d.png", sprite(9));
        signal(&watcher.child, "CONT");
        watcher.wait_until_clean(&project);
        project.write("input/lost/d.png", sprite(10));
        watcher.wait_until_clean(&project);
    }

    #[test]
    #[ignore = "needs a minute"]
    fn memory_stays_flat_over_a_thousand_edits_of_mixed_kinds() {
        let manifest = |random: &mut Random| {
            let (padding, frames, size) =
                (random.below(9), 2 + random.below(14), 64 << random.below(4));
            format!(
                "{OUTLINED}padding = {padding}\n[texture.t]\ninput = 'box.glb'\nsize = {size}\n\
                 [flipbook.f]\ninput = 'input/a.png'\nframes = {frames}\nrecipe = [{{ effect = 'dissolve' }}]"
            )
        };
        let model = |random: &mut Random| {
            let material = json!({"pbrMetallicRoughness": {"roughnessFactor": random.below(1000) as f32 / 1000.0}});
            Gltf::of(&Mesh::cube(), material).glb()
        };
        let mut random = Random(15);
        let project = project(&manifest(&mut random));
        project.write("box.glb", model(&mut random));
        let watcher = watch(&project);
        // The least of the last readings, which does not depend on what the very last edit left in the heaps.
        let mut resident_after = |edits: u32| {
            let mut least = u64::MAX;
            for left in (0..edits).rev() {
                let (path, bytes) = match random.below(8) {
                    0 => ("pipeline.toml".into(), manifest(&mut random).into_bytes()),
                    1 => ("box.glb".into(), model(&mut random)),
                    2 => ("input/b.png".into(), b"broken".to_vec()),
                    _ => (
                        format!(
                            "input/{}.png",
                            ["a", "b", "sub/c", "new/d"][random.below(4) as usize]
                        ),
                        noise(random.bits(), 20 + random.below(200)),
                    ),
                };
                save_by_rename(&project, &path, bytes);
                watcher.wait_for("finished");
                if left < 32 {
                    least = least.min(status_field(&process(&watcher), "VmRSS:"));
                }
            }
            least
        };
        let (early, late) = (resident_after(200), resident_after(1000));
        println!("{early} KiB after 200 edits, {late} KiB after 1,000 more");
        // Keeping each edit's frames would add 40 MiB.
        assert!(late < early + 12_000);
    }
}
