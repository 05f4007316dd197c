use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Project, repository};

fn empty() -> Project {
    let project = Project::new("");
    fs::remove_file(project.path("pipeline.toml")).unwrap();
    project
}

#[test]
fn the_starter_project_builds_as_it_is_and_so_does_each_step_of_the_tutorial() {
    let project = empty();
    assert_eq!(project.run(&["init"]).status, Some(0));
    assert_eq!(project.build().finished()["baked"], 3);
    for output in [
        "heroes/heroes.png",
        "winter/cabin.glb",
        "burning/potion.png",
    ] {
        assert!(project.outputs().contains_key(output), "{output}");
    }
    let mut manifest = String::from_utf8(project.read("pipeline.toml")).unwrap();
    assert!(manifest.starts_with("#:schema ./pipeline.schema.json"));
    assert_eq!(
        project.read("pipeline.schema.json"),
        project.run(&["schema"]).stdout.as_bytes()
    );

    let tutorial = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let blocks = tutorial
        .split("```toml")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let new_targets: Vec<&str> = blocks
        .filter(|block| block.contains("# Add this"))
        .collect();
    manifest.extend(new_targets.iter().copied());
    project.write("pipeline.toml", manifest);
    assert_eq!(
        project.build().finished()["baked"],
        new_targets.len().max(1)
    );
}

#[test]
fn init_overwrites_nothing() {
    let project = empty();
    let own = ["game/.gitignore", "game/input/icons/potion.png"];
    own.iter().for_each(|path| project.write(path, "mine"));
    project
        .run(&["init", "game"])
        .assert_failed(0, &["kept your .gitignore"]);
    project.write("game/pipeline.toml", "mine");
    project
        .run(&["init", "game"])
        .assert_failed(2, &["already exists"]);
    for path in own.into_iter().chain(["game/pipeline.toml"]) {
        assert_eq!(project.read(path), b"mine");
    }
}

#[test]
fn the_schema_describes_every_key_and_allows_no_others() {
    fn check(schema: &Value, closed: &mut usize) {
        if let Some(properties) = schema["properties"].as_object()
            && schema["properties"]["effect"]["pattern"].is_null()
        {
            assert_eq!(schema["additionalProperties"], false, "{schema}");
            properties
                .values()
                .for_each(|key| assert!(key["description"].is_string(), "{key}"));
            *closed += 1;
        }
        let fields = schema
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.values());
        fields
            .chain(schema.as_array().into_iter().flatten())
            .for_each(|part| check(part, closed));
    }
    let schema: Value = serde_json::from_str(&empty().run(&["schema"]).stdout).unwrap();
    let mut closed = 0;
    check(&schema, &mut closed);
    assert!(closed > 20);
    let size = &schema["properties"]["atlas"]["additionalProperties"]["properties"]["max_size"];
    assert_eq!(
        [&size["default"], &size["minimum"], &size["maximum"]],
        [2048, 1, 16384]
    );
    assert_eq!(
        schema["definitions"]["outline"]["properties"]["width"]["default"],
        2
    );
}

#[test]
fn effects_are_listed_and_described() {
    let project = empty();
    let list = project.run(&["effects"]).stdout;
    assert!(
        ["outline", "vignette", "edge_color"]
            .iter()
            .all(|word| list.contains(word)),
        "{list}"
    );
    let page = project.run(&["effects", "outline"]).stdout;
    assert!(
        page.contains("position: one of `outside`, `inside`, `center`; default \"outside\""),
        "{page}"
    );
    let effect = project.run(&["effects", "glass", "--json"]).finished();
    assert_eq!(effect["works_on"], json!(["models seen through a camera"]));
    project
        .run(&["effects", "disolve"])
        .assert_failed(2, &["`dissolve`"]);
}

#[test]
fn the_doctor_tries_the_adapter_and_finds_what_would_stop_a_build() {
    let run = empty().run(&["doctor"]);
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    assert!(run.stdout.contains("passed a test bake"), "{}", run.stdout);

    let project = Project::new("[atlas.a]\ninput = 'a.png'");
    project.write("a.png", "version https://git-lfs.github.com/spec/v1\n");
    project
        .run(&["doctor", "--adapter", "abacus"])
        .assert_failed(1, &["abacus", "git lfs pull"]);
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = empty().run(&["completions", shell]).stdout;
        assert!(
            script.contains("doctor") && script.contains("serve"),
            "{shell}"
        );
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let project = empty();
    for args in [
        &["schema"][..],
        &["effects"],
        &["completions", "bash"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project
            .command(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(0), &b""[..]),
            "{args:?}"
        );
    }
}
