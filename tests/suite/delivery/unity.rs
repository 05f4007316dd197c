//! Unity's `.meta` files, which fxbake shares with Unity, its users and git.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::*;
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random, output_of, repository};

const META: &str = "output/a/a.png.meta";

fn unity_project() -> Project {
    let project = atlas_project(
        "engine = 'unity'\npivot = [0.5, 1]\nmaps = ['normal']",
        &[
            (
                "hero: \"one\"",
                &placed(&speckled(4, 5, 1), [1, 2], [10, 10]),
            ),
            ("tree", &blob([20, 30], 2)),
        ]
        .map(|(name, art)| (if cfg!(windows) { &name[..4] } else { name }, art)),
    );
    project.build();
    project
}

#[test]
fn a_meta_folds_trim_into_the_pivot_and_imports_a_normal_page_as_data() {
    let project = unity_project();
    assert!(
        project.text(META).contains("pivot: {x: 1, y: -0.6}")
            && project.text(META).contains("textureType: 8")
    );
    let normal = project.text("output/a/a_normal.png.meta");
    assert!(normal.contains("sRGBTexture: 0") && normal.contains("textureType: 1"));
    let guid = normal
        .lines()
        .find_map(|line| line.strip_prefix("guid: "))
        .unwrap();
    assert!(project.text(META).contains(guid));
}

#[test]
fn what_unity_or_a_user_changed_in_a_meta_survives_and_is_no_edit() {
    let project = unity_project();
    let ours = project.text(META);
    let guid = ours.lines().nth(1).unwrap();
    let id = ours
        .lines()
        .find_map(|line| line.strip_prefix("      tree: "))
        .unwrap();
    project.write(
        META,
        ours.replace(guid, "guid: 0123456789abcdef0123456789abcdef")
            .replace(id, "21300002")
            .replace("aniso: 1", "aniso: 8\n    futureSetting: 3"),
    );
    assert_eq!(project.run(&["build", "--check"]).status, Some(0));
    project.write_png("in/bush.png", &blob([30, 30], 3));
    assert!(!project.build().stderr.contains("warning") && !project.path(".fxbake-kept").exists());
    let merged = project.text(META);
    for kept in [
        "guid: 0123456789abcdef0123456789abcdef",
        "aniso: 8\n    futureSetting: 3",
        "internalID: 21300002",
        "213: 21300002",
        "name: bush",
    ] {
        assert!(merged.contains(kept), "no {kept} in {merged}");
    }
}

#[test]
#[ignore = "needs Node and the packages of tests/clients"]
fn phasers_parser_of_unitys_format_finds_every_sprite() {
    let project = atlas_project(
        "engine = 'unity'",
        &[
            ("bush", &blob([30, 20], 1)),
            ("tree", &blob([20, 30], 2)),
            ("rock", &blob([9, 9], 3)),
        ],
    );
    let atlas = Atlas::build(&project);
    let height = atlas.pages[0].image.height().to_string();
    let found: Value = serde_json::from_str(&output_of(
        Command::new("node")
            .arg(repository("tests/clients/read_meta.js"))
            .arg(project.path(META))
            .arg(height),
    ))
    .unwrap();
    for name in atlas.frame_names() {
        assert_eq!(found[name], json!(atlas.rect(name)));
    }
}

#[test]
#[ignore = "needs Mono"]
fn the_editor_script_makes_a_clip_of_each_animation() {
    let project = atlas_project(
        "engine = 'unity'\nmax_size = 24\nfps = 10\nloop = false",
        &[
            ("run_1", &speckled(16, 16, 1)),
            ("run_2", &speckled(16, 16, 2)),
        ],
    );
    project.build();
    let sources = [
        "examples/unity/FxbakeClips.cs",
        "tests/clients/UnityMock.cs",
    ]
    .map(repository);
    output_of(
        Command::new("mcs")
            .args([
                "-warn:4",
                "-warnaserror",
                "-r:System.Runtime.Serialization",
                "-out:clips.exe",
            ])
            .args(sources)
            .current_dir(project.path("")),
    );
    let clips = output_of(
        Command::new("mono")
            .args(["clips.exe", "output/a/a.json"])
            .current_dir(project.path("")),
    );
    assert_eq!(clips.trim(), "output/a/a.run.anim False run_1=0 run_2=100");
}

/// The values of `key` in a `.meta`, in order.
fn values<'a>(meta: &'a str, key: &str) -> Vec<&'a str> {
    let value = |line: &'a str| {
        line.trim_start_matches([' ', '-'])
            .strip_prefix(key)?
            .strip_prefix(": ")
    };
    meta.lines().filter_map(value).collect()
}

fn edit(project: &Project, path: &str, from: &str, to: &str) {
    let text = project.text(path);
    assert!(text.contains(from), "no {from} in {text}");
    project.write(path, text.replace(from, to));
}

/// Unity writes a space after a key that has no value.
fn touch(project: &Project, path: &str) {
    edit(project, path, "userData:\n", "userData: \n");
}

/// Each sprite's ID, after checking that the `.meta` lists exactly the frames of the JSON.
#[track_caller]
fn sprites_of_page(project: &Project) -> BTreeMap<String, String> {
    let (meta, atlas) = (project.text(META), Atlas::read(project, "output/a", "a"));
    let names = values(&meta, "name");
    let mut sorted = names.clone();
    sorted.sort_unstable();
    assert_eq!(sorted, atlas.frame_names(), "{meta}");
    for (index, name) in names.iter().enumerate() {
        let [x, y, width, height] = atlas.rect(name);
        let found = ["x", "y", "width", "height"]
            .map(|key| values(&meta, key)[index].parse::<u32>().unwrap());
        assert_eq!(
            found,
            [x, atlas.pages[0].image.height() - y - height, width, height]
        );
    }
    let ids = values(&meta, "internalID");
    assert_eq!(HashSet::<_>::from_iter(&ids).len(), names.len());
    names
        .iter()
        .zip(ids)
        .map(|(&name, id)| (name.into(), id.into()))
        .collect()
}

#[test]
fn a_setting_follows_the_manifest_until_somebody_changes_it() {
    // Each key of the manifest, a setting that it decides, and that setting's value without and with the key.
    const KEYS: [(&str, &str, [&str; 2]); 4] = [
        ("mipmaps = true", "enableMipMap", ["0", "1"]),
        ("filter = 'nearest'", "filterMode", ["1", "0"]),
        (
            "pivot = [0, 0]",
            "pivot",
            ["{x: 0.5, y: 0.5}", "{x: 0, y: 1}"],
        ),
        (
            "borders = [1, 1, 1, 1]",
            "border",
            ["{x: 0, y: 0, z: 0, w: 0}", "{x: 1, y: 1, z: 1, w: 1}"],
        ),
    ];
    const USERS: [&str; 4] = ["2", "2", "{x: 0.25, y: 0.75}", "{x: 2, y: 3, z: 2, w: 3}"];
    for seed in 0..3 {
        let (project, mut random) = (
            atlas_project("", &[("art", &speckled(9, 9, 1))]),
            Random(seed),
        );
        let mut is_users = [false; KEYS.len()];
        for round in 0..6 {
            let is_set = KEYS.map(|_| random.below(2) == 1);
            let mut keys = Vec::from_iter(
                (0..KEYS.len())
                    .filter(|&at| is_set[at])
                    .map(|at| KEYS[at].0),
            );
            keys.extend((!is_set[1]).then_some("filter = 'smooth'"));
            let has_normals = random.below(2) == 1;
            keys.extend(has_normals.then_some("maps = ['normal']"));
            let manifest = format!(
                "engine = 'unity'\n[atlas.a]\ninput = 'in'\n{}",
                keys.join("\n")
            );
            project.write("pipeline.toml", manifest);
            project.build();
            let meta = project.text(META);
            for (at, (_, setting, own)) in KEYS.iter().enumerate() {
                let wanted = if is_users[at] {
                    USERS[at]
                } else {
                    own[usize::from(is_set[at])]
                };
                assert_eq!(
                    values(&meta, setting),
                    [wanted],
                    "seed {seed}, round {round}"
                );
                if random.below(6) == 0 {
                    is_users[at] = true;
                    edit(
                        &project,
                        META,
                        &format!(" {setting}: {wanted}"),
                        &format!(" {setting}: {}", USERS[at]),
                    );
                }
            }
            assert_eq!(meta.contains("_NormalMap"), has_normals);
            if round == 0 {
                touch(&project, META);
            }
            assert_eq!(project.run(&["build", "--check"]).status, Some(0));
        }
    }
}

/// As Unity 2022 writes one for a new picture, less most of the settings that fxbake does not know.
fn unitys_own(guid: &str) -> String {
    format!(
        "fileFormatVersion: 2\nguid: {guid}\nTextureImporter:\n  internalIDToNameTable: []\n  serializedVersion: 12\n  \
         mipmaps:\n    mipMapMode: 0\n    enableMipMap: 1\n    sRGBTexture: 1\n  isReadable: 1\n  maxTextureSize: 2048\n  \
         textureSettings:\n    serializedVersion: 2\n    filterMode: 2\n    wrapU: 0\n    wrapV: 0\n    wrapW: 0\n  \
         nPOTScale: 1\n  spriteMode: 0\n  textureType: 0\n  platformSettings:\n  - serializedVersion: 3\n    \
         buildTarget: Android\n    maxTextureSize: 2048\n    overridden: 1\n  - serializedVersion: 3\n    \
         buildTarget: DefaultTexturePlatform\n    maxTextureSize: 2048\n  spriteSheet:\n    serializedVersion: 2\n    \
         sprites: []\n    secondaryTextures: []\n    nameFileIdTable: {{}}\n  userData: \n"
    )
}

#[test]
fn in_a_meta_that_unity_made_first_its_defaults_follow_and_the_rest_stays() {
    let project = atlas_project(
        "engine = 'unity'\nmaps = ['normal']",
        &[("wide", &speckled(2100, 4, 1))],
    );
    let (normal_meta, guids) = (
        "output/a/a_normal.png.meta",
        ["1", "2"].map(|digit| digit.repeat(32)),
    );
    project.write(META, unitys_own(&guids[0]));
    project.write(normal_meta, unitys_own(&guids[1]));
    project.build();
    let (color, normal) = (project.text(META), project.text(normal_meta));
    for (key, wanted) in [
        ("guid", &[&*guids[0]][..]),
        ("enableMipMap", &["0"]),
        ("nPOTScale", &["0"]),
        ("maxTextureSize", &["4096", "2048", "4096"]),
        ("textureType", &["8"]),
        ("spriteMode", &["2"]),
        ("name", &["wide", "_NormalMap"]),
        ("filterMode", &["2"]),
        ("isReadable", &["1"]),
    ] {
        assert_eq!(values(&color, key), wanted, "{key}");
    }
    assert!(values(&color, "texture")[0].contains(&guids[1]));
    assert_eq!(
        ["textureType", "sRGBTexture"].map(|key| values(&normal, key)[0]),
        ["1", "0"]
    );
}

/// What git leaves if both branches changed the lines from the first difference to the last.
fn conflict(current: &str, incoming: &str) -> String {
    let [current, incoming] =
        [current, incoming].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let is_same = |(one, other): &(&&str, &&str)| one == other;
    let head = current.iter().zip(&incoming).take_while(is_same).count();
    let tail = current[head..]
        .iter()
        .rev()
        .zip(incoming[head..].iter().rev())
        .take_while(is_same)
        .count();
    let [own, theirs] = [&current, &incoming].map(|lines| lines[head..lines.len() - tail].concat());
    let (before, after) = (
        current[..head].concat(),
        current[current.len() - tail..].concat(),
    );
    format!("{before}<<<<<<< HEAD\n{own}||||||| base\n=======\n{theirs}>>>>>>> side\n{after}")
}

#[test]
fn the_sprites_match_the_page_whatever_git_did_to_the_file() {
    let project = atlas_project("engine = 'unity'", &[("base", &speckled(9, 9, 0))]);
    project.build();
    edit(&project, META, "isReadable: 0", "isReadable: 1");
    let (mut history, mut ids) = (vec![project.text(META)], sprites_of_page(&project));
    let mut random = Random(5);
    for round in 0..12 {
        let art = speckled(3 + random.below(30), 3 + random.below(30), round);
        project.write_png(&format!("in/{}.png", char::from(b'z' - round as u8)), &art);
        project.build();
        let [one, other] = [(); 2].map(|()| &history[random.below(history.len() as u32) as usize]);
        let damaged = match round % 3 {
            0 => one.clone(),
            1 => conflict(&project.text(META), one),
            _ => conflict(one, other).replace('\n', "\r\n"),
        };
        project.write(META, damaged);
        project
            .run(&["build", "--check"])
            .assert_failed(1, &["a.png.meta"]);
        project.build();
        let (meta, now) = (
            project.text(META).replace('\r', ""),
            sprites_of_page(&project),
        );
        assert!(ids.iter().all(|(name, id)| now[name] == *id));
        assert!(!meta.contains("=======") && values(&meta, "isReadable") == ["1"]);
        assert_eq!(project.run(&["build", "--check"]).status, Some(0));
        history.push(meta);
        ids = now;
    }
}

#[test]
fn no_two_files_of_a_unity_project_share_a_guid_and_every_clone_has_the_same() {
    let guids = || {
        let project = Project::new("");
        let mut guids = Vec::new();
        for folder in ["Assets/One", "Assets/Two"] {
            let target = |name| {
                format!("[flipbook.{name}]\ninput = 'art.png'\nframes = 2\nformats = ['unity']\n")
            };
            project.write(
                &format!("{folder}/pipeline.toml"),
                target("fire") + &target("smoke"),
            );
            project.write_png(&format!("{folder}/art.png"), &speckled(4, 4, 1));
            output_of(
                project
                    .command(&["build"])
                    .current_dir(project.path(folder)),
            );
            for target in ["fire", "smoke"] {
                let meta = project.text(&format!("{folder}/output/{target}/art.png.meta"));
                guids.push(values(&meta, "guid")[0].to_owned());
            }
        }
        guids
    };
    let first = guids();
    assert_eq!(HashSet::<_>::from_iter(&first).len(), 4);
    assert_eq!(first, guids());
}

#[test]
fn a_page_grows_and_only_a_forced_build_moves_a_sprite_to_another() {
    let (long, keys) = (
        speckled(2040, 1, 1),
        "engine = 'unity'\npadding = 256\nanimate = false",
    );
    let project = atlas_project(keys, &[]);
    for index in 0..10 {
        project.write_png(
            &format!("in/long{index}.png"),
            &crop(&long, [index, 0, 2030, 1]),
        );
    }
    assert_eq!(Atlas::build(&project).pages.len(), 1);

    let before = project.outputs();
    project.write(
        "pipeline.toml",
        format!("[atlas.a]\ninput = 'in'\n{keys}\nmax_size = 2048"),
    );
    project
        .run(&["build"])
        .assert_failed(1, &["would move to another page", "a-1.png", "--force"]);
    assert!(project.outputs() == before);
    assert_eq!(project.run(&["build", "--force"]).status, Some(0));
    assert_eq!(Atlas::build(&project).pages.len(), 2);
}

#[test]
fn a_meta_moves_with_its_renamed_source_or_is_said_to_be_left_behind() {
    let project = Project::new("engine = 'unity'\n[texture.t]\ninput = 'in'");
    project.write_png("in/hero.png", &speckled(8, 8, 1));
    project.write_png("in/twin.png", &speckled(8, 8, 1));
    project.build();
    edit(
        &project,
        "output/t/hero.png.meta",
        "isReadable: 0",
        "isReadable: 1",
    );
    let edited = project.text("output/t/hero.png.meta");
    fs::rename(project.path("in/hero.png"), project.path("in/knight.png")).unwrap();
    assert!(!project.build().stderr.contains("warning"));
    assert_eq!(project.text("output/t/knight.png.meta"), edited);
    assert_eq!(
        project.names("t"),
        ["knight.png", "knight.png.meta", "twin.png", "twin.png.meta"]
    );

    // The old name is free again, and its new picture must not take the GUID that moved.
    project.write_png("in/hero.png", &speckled(8, 8, 2));
    project.build();
    assert_ne!(
        values(&project.text("output/t/hero.png.meta"), "guid"),
        values(&edited, "guid")
    );

    fs::remove_file(project.path("in/knight.png")).unwrap();
    assert!(project.build().stderr.contains("left behind"));
}

/// `unity-0.2.0` is a project as that release left it, with a `.meta` that a user then changed.
#[test]
fn the_metas_of_the_last_release_keep_their_ids_and_settings_and_then_follow_the_manifest() {
    let project = Project::new("");
    project.copy_in(&repository("tests/suite/delivery/unity-0.2.0"), ".");
    let metas = [META, "output/t/gem.png.meta"];
    let before = metas.map(|path| project.text(path));
    assert!(!project.build().stderr.contains("warning"));
    for (path, old) in metas.iter().zip(&before) {
        for key in ["guid", "internalID", "spritePixelsToUnits", "enableMipMap"] {
            assert_eq!(values(&project.text(path), key), values(old, key));
        }
    }
    project.write(
        "pipeline.toml",
        "mipmaps = true\n".to_owned() + &project.text("pipeline.toml"),
    );
    project.build();
    let meta = project.text(META);
    assert_eq!(
        ["enableMipMap", "spritePixelsToUnits"].map(|key| values(&meta, key)[0]),
        ["1", "16"]
    );
    sprites_of_page(&project);
}
