//! Atlases that are packed already.

use image::{RgbaImage, imageops};
use serde_json::json;

use super::aseprite_file::{AsepriteFile, PLAIN};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random};

/// Bakes stills, numbered files, a nine-slice and an animated file into `packed/`, and gives the project and its atlas.
fn packed(seed: u64, keys: &str) -> (Project, Atlas) {
    let project = Project::new(&format!(
        "[atlas.a]\ninput = ['in', {{ path = 'in/panel.png', borders = [1, 2, 3, 4] }}, {{ path = 'in/ui', pivot = [0.25, 1] }}]\nfps = 10\n{keys}"
    ));
    let mut random = Random(seed);
    for name in ["panel", "ui/ok", "ui/no", "walk_1", "walk_2", "walk_3"] {
        let size = [(); 2].map(|()| 8 + 4 * random.below(6));
        project.write_png(&format!("in/{name}.png"), &patch(size, random.bits()));
    }
    project.write_png("in/empty.png", &solid(4, 4, CLEAR));
    let file = AsepriteFile::new([12, 12])
        .layer(PLAIN)
        .repeated_tag("hit", [1, 2], 0, 1);
    let add = |file: AsepriteFile, _| {
        file.cel(0, [0, 0], 0, &patch([12, 12], random.bits()))
            .end_frame(100)
    };
    project.write("in/orc.ase", (0..3).fold(file, add).bytes());
    let atlas = Atlas::build(&project);
    for name in project.names("a") {
        project.write(
            &format!("packed/{name}"),
            project.read(&format!("output/a/{name}")),
        );
    }
    (project, atlas)
}

fn read_back(project: &Project, file: &str, keys: &str) -> Atlas {
    project.write(
        "pipeline.toml",
        format!("[atlas.a]\ninput = 'packed/{file}'\n{keys}"),
    );
    Atlas::build(project)
}

#[test]
fn whatever_is_written_reads_back_the_same() {
    for (seed, (format, file, keys)) in (0..).zip([
        ("json", "a.json", "rotate = true\nmax_size = 64"),
        ("phaser", "a.phaser.json", "max_size = 64"),
        ("aseprite", "a.aseprite.json", ""),
        ("libgdx", "a.atlas", "max_size = 64"),
        ("sparrow", "a.xml", "rotate = true"),
    ]) {
        let (project, before) = packed(seed, &format!("formats = ['json', '{format}']\n{keys}"));
        let after = read_back(&project, file, "");
        assert_eq!(
            after.animation_names(),
            before.animation_names(),
            "{format}"
        );
        for name in before.animation_names() {
            assert!(
                after.played(name) == before.played(name),
                "{format}: {name}"
            );
        }
        for name in ["panel", "ui/ok", "ui/no", "walk_2", "empty"] {
            assert!(after.frame(name) == before.frame(name), "{format}: {name}");
            let [ours, theirs] = [&after, &before].map(|atlas| &atlas.data(name)["anchor"]);
            // A nine-slice has no anchor, and Sparrow has no nine-slices.
            let is_lost = (format, name) == ("sparrow", "panel");
            assert!(ours == theirs || is_lost, "{format}: {name}: {ours}");
        }
        // Sparrow has no timing and no borders.
        if format != "sparrow" {
            assert_eq!(
                after.data("panel")["borders"],
                before.data("panel")["borders"],
                "{format}"
            );
            assert_eq!(after.duration(after.animation("orc")[1]), 100.0, "{format}");
            let loops = json!({ "orc": true, "orc/hit": false, "walk": true });
            assert_eq!(after.pages[0].data["loops"], loops, "{format}");
        }
        if matches!(format, "json" | "phaser" | "aseprite") {
            assert_eq!(after.frame_names(), before.frame_names(), "{format}");
        }
    }
}

#[test]
fn each_sprite_takes_effects_as_it_does_loose() {
    let variants = r#"variants = { line = [{ effect = "outline" }], gone = { recipe = [{ effect = "dissolve" }], frames = 3 } }"#;
    let (project, _) = packed(3, "");
    let packed = read_back(&project, "a.json", variants);
    project.write(
        "pipeline.toml",
        format!("[atlas.a]\ninput = 'in'\nfps = 10\n{variants}"),
    );
    let loose = Atlas::build(&project);
    assert_eq!(packed.animation_names(), loose.animation_names());
    for name in ["ui/ok@line", "ui/no@line", "walk_2@line", "orc/1@line"] {
        assert!(packed.frame(name) == loose.frame(name), "{name}");
    }
    for name in ["ui/ok@gone", "orc@gone"] {
        let sizes =
            |atlas: &Atlas| Vec::from_iter(atlas.played(name).iter().map(RgbaImage::dimensions));
        assert_eq!(sizes(&packed), sizes(&loose), "{name}");
    }
}

#[test]
fn numbered_regions_of_an_atlas_play() {
    let project = Project::new("[atlas.a]\ninput = 'a.atlas'");
    project.write_png("a.png", &patch([8, 8], 1));
    project.write(
        "a.atlas",
        "a.png\nsize: 8,8\nrun_1\nbounds: 0,0,4,8\nrun_2\nbounds: 4,0,4,8\n",
    );
    assert_eq!(Atlas::build(&project).animation("run"), ["run_1", "run_2"]);
}

#[test]
fn normal_maps_and_premultiplied_colour_read_back() {
    let (project, before) = packed(1, "maps = ['normal']");
    let normals =
        |atlas: &Atlas| crop(&project.image("output/a/a_normal.png"), atlas.rect("ui/ok"));
    let painted = imageops::rotate180(&project.image("packed/a_normal.png"));
    project.write_png("packed/a_normal.png", &painted);
    assert!(
        normals(&read_back(&project, "a.json", "maps = ['normal']"))
            == crop(&painted, before.rect("ui/ok"))
    );

    let (project, _) = packed(1, "formats = ['json', 'libgdx']\npremultiply = true");
    let (straight, source) = (
        read_back(&project, "a.atlas", "").frame("ui/ok"),
        project.image("in/ui/ok.png"),
    );
    for (found, wanted) in straight
        .pixels()
        .zip(source.pixels())
        .filter(|(_, wanted)| wanted[3] >= 128)
    {
        assert!(
            (0..4).all(|at| found[at].abs_diff(wanted[at]) <= 1),
            "{found:?} for {wanted:?}"
        );
    }
}

#[test]
fn a_spine_atlas_is_packed_again_at_another_resolution_with_its_names_and_whole_regions() {
    let art = speckled(6, 4, 1);
    let project = Project::new(
        "[atlas.a]\ninput = ['in', 'in/*.atlas']\nformats = ['json', 'libgdx']\nresolutions = [1, 2]\nfilter = 'nearest'",
    );
    let mut page = RgbaImage::new(16, 8);
    imageops::replace(&mut page, &imageops::rotate270(&art), 1, 1);
    imageops::replace(&mut page, &art, 8, 2);
    project.write_png("in/boy.png", &page);
    project.write(
        "in/boy.atlas",
        "\r\nboy.png\r\nsize: 16,8\r\nfilter: Linear,Linear\r\nleg1\r\n  rotate: true\r\n  xy: 1, 1\r\n  size: 6, 4\r\n  orig: 10, 8\r\n  offset: 3, 1\r\n  index: -1\r\nleg2\r\nbounds:8,2,6,4\r\n",
    );
    let atlas = Atlas::build(&project);
    assert_eq!(
        (atlas.frame_names(), atlas.animation_names()),
        (vec!["leg1", "leg2"], vec![])
    );
    assert!(atlas.frame("leg1") == placed(&art, [3, 3], [10, 8]) && atlas.frame("leg2") == art);
    assert!(
        project
            .text("output/a/a@2x.atlas")
            .contains(", 20, 16\n  offsets: 0, 0, 20, 16")
    );
}

#[test]
fn a_texture_target_unpacks_each_frame_and_a_flipbook_each_animation() {
    let (project, atlas) = packed(2, "");
    project.write("pipeline.toml", "[texture.t]\ninput = 'packed/a.json'\n[flipbook.f]\ninput = { path = 'packed/a.json', name = 'old' }");
    project.build();
    for name in atlas.frame_names() {
        assert!(
            visible(&project.image(&format!("output/t/{name}.png"))) == atlas.frame(name),
            "{name}"
        );
    }
    assert!(Atlas::read(&project, "output/f/old", "orc").played("old/orc") == atlas.played("orc"));
}

#[test]
fn an_edit_of_a_page_is_seen_and_a_page_that_does_not_fit_is_named() {
    let (project, _) = packed(3, "");
    read_back(&project, "a.json", "");
    let (width, height) = project.image("packed/a.png").dimensions();
    project.write_png("packed/a.png", &solid(width, height, RED));
    assert_eq!(Atlas::build(&project).frame("panel")[(0, 0)].0, RED);
    project.write_png("packed/a.png", &solid(2, 2, RED));
    project
        .run(&["build"])
        .assert_failed(1, &["packed/a.json", "outside its page of 2 x 2"]);
    std::fs::remove_file(project.path("packed/a.png")).unwrap();
    project.run(&["build"]).assert_failed(1, &["packed/a.png"]);
    project.write("packed/a.json", "{\"level\": 1}");
    project
        .run(&["build"])
        .assert_failed(1, &["packed/a.json", "not a packed atlas"]);
}
