//! Setting any key and resetting it gives back the same bytes.

use serde_json::{Value as Json, json};

use super::changes::applied;
use super::editor::Editor;
use super::inspect::panel;
use super::last_build::LastBuild;
use super::project::Project;
use super::protocol::{Change, Question, Subject};
use crate::manifest::Address;

/// Manifests that come back as they were even after a restart, when nothing remembers their spelling.
const USUAL: [&str; 6] = [
    "[atlas.t]\ninput = 'art' # all\n",
    "# Top.\r\n[recipes]\r\nedge = [\r\n  { effect = 'outline' }, # thin\r\n]\r\n\r\n[atlas.t]\r\ninput = ['art', '!*.gif']\r\nrecipe = 'edge'\r\nvariants = { hit = 'edge' }",
    "[flipbook.t]\ninput = [\n  'art/walk_1.png', # one\n  { path = 'art/m.glb', poses = 2 },\n]\ncamera.yaw = 3\n\n[[flipbook.t.recipe]]\neffect = 'dissolve'\n",
    "[texture]\nt = { input = 'art/*', recipe = { effect = 'snow' } }\n",
    "[atlas.t]\ninput = { path = 'art', fps = 3 }\nvariants.a = [{ effect = 'fill' }]\n\n[atlas.t.variants.b] # b\nrecipe = [{ effect = 'glow' }]\n\n[atlas.t.light]\nambient = 1\n",
    "[atlas.t]\n\n[[atlas.t.input]]\npath = 'art' # all\n\n[[atlas.t.input]]\npath = 'art/m.glb'\nname = 'm2'\n",
];
/// Each says something that has a shorter spelling.
const ROUNDABOUT: [&str; 2] = [
    "[atlas.t]\ninput = ['art']\ncamera = {}\nvariants.a = { recipe = [] }\nrecipe = []\n",
    "[atlas.t]\ninput = ['art', 'art/walk_1.png', { path = 'art/m.glb' }]\nrecipe = ['a']\n[recipes]\na = []\n",
];

fn project() -> (tempfile::TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("art")).unwrap();
    for name in ["art/walk_1.png", "art/walk_2.png", "art/m.glb", "other.png"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let (root, manifest_name) = (folder.path().into(), "pipeline.toml".into());
    (
        folder,
        Project {
            root,
            manifest_name,
        },
    )
}

/// A change for each key that the page offers and that `text` leaves unset, for a new step, variant and target too.
fn changes(project: &Project, text: &str) -> Vec<Change> {
    let mut all: Vec<Change> = Vec::new();
    let inputs = project.plan_target(text, "t").unwrap().1.inputs;
    for input in inputs
        .into_iter()
        .map(|input| Some(input.name))
        .chain([None])
    {
        let question = Question {
            subject: Subject {
                target: "t".into(),
                input,
            },
            seen: None,
        };
        let panel = panel(project, text, &LastBuild::default(), &question).unwrap();
        let mut add = |at: &Address, file: &Option<String>, key: Vec<String>, was: &Json, value| {
            if !all
                .iter()
                .any(|known| (&known.at, &known.file, &known.key) == (at, file, &key))
            {
                let (at, file, was, seen) =
                    (at.clone(), file.clone(), was.clone(), panel.seen.clone());
                all.push(Change {
                    at,
                    file,
                    key,
                    was,
                    value,
                    seen,
                });
            }
        };
        for section in &panel.sections {
            for field in section
                .fields
                .iter()
                .filter(|field| field.written.is_null())
            {
                let value = sample(&json!(field.declared.control));
                add(
                    &section.at,
                    &section.file,
                    field.key.clone(),
                    &Json::Null,
                    value,
                );
            }
        }
        let step = json!({ "effect": "tint" });
        for list in panel.recipes.iter().flat_map(|recipe| &recipe.lists) {
            let items = Address::default()
                .items(&list.written)
                .into_iter()
                .map(|(_, item)| item.clone());
            add(
                &list.at,
                &list.file,
                list.key.clone(),
                &list.written,
                items.chain([step.clone()]).collect(),
            );
        }
        for table in &panel.variants {
            let variant = json!({ "recipe": vec![&step; 6], "frames": 2 });
            add(
                &table.at,
                &table.file,
                vec!["variants".into(), "new".into()],
                &Json::Null,
                variant,
            );
        }
        for family in ["atlas", "flipbook"] {
            let key = vec![family.into(), "new".into()];
            add(
                &Address::default(),
                &None,
                key,
                &Json::Null,
                json!({ "input": "art" }),
            );
        }
    }
    all
}

/// A value of the shape that a control writes.
fn sample(control: &Json) -> Json {
    match control["type"].as_str().unwrap() {
        "number" | "frame" => json!(1),
        "toggle" => json!(true),
        "choice" => control["words"][0].clone(),
        "words" => json!([control["words"][0]]),
        "color" | "ramp" | "palette" => json!("red"),
        "vector" | "sides" => control["labels"]
            .as_array()
            .unwrap()
            .iter()
            .map(|_| 1)
            .collect(),
        "direction" | "numbers" | "pivot" => json!([1, 2]),
        "pictures" => json!({ "*": "other.png" }),
        "list" => json!([{ "path": "art/m.glb", "to": "hand" }]),
        "named" => json!({ "walk": { "cells": [0] } }),
        _ => json!("other.png"),
    }
}

/// The change that a page would send to take `change` back.
fn reset(change: &Change, reverse: crate::manifest::Change) -> Change {
    Change {
        at: reverse.at,
        was: reverse.was,
        value: change.was.clone(),
        seen: reverse.seen,
        ..change.clone()
    }
}

#[test]
fn setting_and_resetting_any_key_gives_the_same_bytes() {
    let (_folder, project) = project();
    let (mut faults, mut count) = (Vec::new(), 0);
    for text in USUAL.into_iter().chain(ROUNDABOUT) {
        for change in changes(&project, text) {
            let (set, reverse) = applied(&project, text, &change)
                .unwrap_or_else(|error| panic!("{text}{:?}: {error}", change.key));
            assert_ne!(set, text);
            // An entry is found through the plan, and the samples know nothing of what goes together.
            if change.file.is_some() && project.plan(&set, &[]).is_err() {
                continue;
            }
            let reset = reset(&change, reverse);
            let back = if USUAL.contains(&text) {
                applied(&project, &set, &reset).map(|(back, _)| back)
            } else {
                std::fs::write(project.root.join(&project.manifest_name), text).unwrap();
                let mut editor = Editor::default();
                let mut edit = |change| editor.edit(&project, change, &|_, _| Ok(()));
                edit(&change)
                    .and_then(|()| edit(&reset))
                    .and_then(|()| project.read())
            };
            count += 1;
            if back.as_deref() != Ok(text) {
                faults.push(format!(
                    "{text:?}\n{set:?}\n{:?}\n",
                    back.map_err(|error| error.message)
                ));
            }
        }
    }
    faults.dedup_by(|one, other| one.lines().last() == other.lines().last());
    assert!(
        faults.is_empty(),
        "{}",
        faults[..faults.len().min(20)].join("\n")
    );
    assert!(count > 800, "only {count} were tried");
}
