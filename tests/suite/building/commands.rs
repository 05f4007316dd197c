//! The command line's manners, depfiles, and the library.

use std::process::Stdio;

use serde_json::Value;

use super::fixtures::*;
use crate::support::{Project, Run};

#[test]
fn the_manifest_is_found_from_a_folder_below_it() {
    let project = project(PLAIN);
    let run = project
        .command(&["build"])
        .current_dir(project.path("input/sub"))
        .output()
        .unwrap();
    assert!(run.status.success() && run.stdout.is_empty());
    assert_clean(&project);
}

#[test]
fn wrong_calls_exit_with_2() {
    let project = project(PLAIN);
    project
        .run(&["build", "shet"])
        .assert_failed(2, &["shet", "sheet"]);
    project
        .run(&["build", "--manifest", "no.toml"])
        .assert_failed(2, &["no.toml"]);
    project
        .run(&["build", "--check", "--force"])
        .assert_failed(2, &["--force"]);
    project
        .run(&["build", "--cache", "ftp://127.0.0.1/bakes"])
        .assert_failed(2, &["s3://"]);
    project
        .run(&["build", "--shard", "1/2"])
        .assert_failed(2, &["--cache"]);
    assert!(project.outputs().is_empty());
}

#[test]
fn json_is_one_object_a_line_and_ends_with_the_totals_even_for_a_wrong_manifest() {
    let project = project(PLAIN);
    project.write("input/bad.png", "");
    for (manifest, expected) in [(PLAIN, "failed"), ("[atlas", "error")] {
        project.write("pipeline.toml", manifest);
        let stdout = project.run(&["--json", "build"]).stdout;
        let events: Vec<Value> = stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert!(
            events
                .iter()
                .any(|event| event["event"] == expected && event["file"].is_string())
        );
        let keys: Vec<_> = events.last().unwrap().as_object().unwrap().keys().collect();
        assert_eq!(
            keys,
            [
                "event", "baked", "cached", "failed", "written", "adapter", "index", "seconds"
            ]
        );
    }
}

#[test]
fn quiet_prints_only_errors() {
    let project = project(PLAIN);
    assert_eq!(project.run(&["build", "--quiet"]).stderr, "");
    project.write("input/a.png", "");
    project
        .run(&["build", "-q"])
        .assert_failed(1, &["input/a.png"]);
}

#[test]
fn colour_is_for_those_who_ask() {
    let project = project(PLAIN);
    project.write("input/bad.png", "");
    let has_colour = |variables: &[(&str, &str)]| {
        let mut command = project.command(&["build"]);
        command
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .envs(variables.iter().copied());
        command.output().unwrap().stderr.contains(&0x1b)
    };
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[]) && !has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn closed_pipes_do_not_stop_a_build() {
    let project = project(PLAIN);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for arguments in [&["build", "--json"][..], &["--help"]] {
        assert!(
            project
                .command(arguments)
                .stdout(closed())
                .stderr(closed())
                .status()
                .unwrap()
                .success()
        );
    }
    assert_clean(&project);
}

#[test]
fn help_gives_examples_and_no_credentials() {
    for arguments in [&["--help"][..], &["build", "--help"], &["watch", "--help"]] {
        let mut command = Project::new("").command(arguments);
        let run = Run::from(
            command
                .current_dir(".")
                .env("FXBAKE_CACHE", "http://me:hunter2@127.0.0.1")
                .output()
                .unwrap(),
        );
        assert!(run.stdout.contains("Examples:") && !run.stdout.contains("hunter2"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn make_runs_a_build_exactly_when_its_depfile_says_so() {
    let project = project(PLAIN);
    let rule = format!(
        "bake.d:\n\t'{}' build --depfile $@\n$(eval $(file < bake.d))\n",
        env!("CARGO_BIN_EXE_fxbake")
    );
    project.write("Makefile", rule);
    project.write("input/my art/#1 $x.png", sprite(5));
    let make = || {
        let mut make = std::process::Command::new("make");
        let run = Run::from(
            make.current_dir(project.path(""))
                .env_remove("FXBAKE_CACHE")
                .output()
                .unwrap(),
        );
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        // File times move in steps of a few milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
        run.stderr.contains("Finished")
    };
    assert!(make() && !make());
    project.write("input/my art/#1 $x.png", sprite(6));
    assert!(make() && !make());
    project.write("input/sub/new.png", sprite(7));
    assert!(make() && !make());
    remove(&project, "input/sub");
    assert!(make() && !make());
    assert_clean(&project);
}

#[test]
fn a_depfile_for_a_stamp_depends_on_side_files_and_a_failed_build_leaves_it() {
    let project = Project::new(MODEL);
    add_model(&project);
    build_with(
        &project,
        &["--depfile", "bake.d", "--depfile-target", "bake.stamp"],
    );
    let text = String::from_utf8(project.read("bake.d")).unwrap();
    let rule: Vec<_> = text
        .split("\n\n")
        .next()
        .unwrap()
        .split_whitespace()
        .filter(|word| *word != "\\")
        .collect();
    assert_eq!(
        rule,
        [
            "bake.stamp:",
            "input/box.bin",
            "input/box.gltf",
            "input/paint.png",
            "pipeline.toml"
        ]
    );

    project.write("input/box.bin", "");
    project
        .run(&["build", "--depfile", "bake.d"])
        .assert_failed(1, &["input/box.bin", "input/box.gltf"]);
    assert_eq!(project.read("bake.d"), text.as_bytes());
}

#[test]
fn the_library_bakes_into_a_folder_and_writes_nothing_beside_the_manifest() {
    let (project, elsewhere) = (project(PLAIN), tempfile::tempdir().unwrap());
    project.write("input/bad.png", "");
    let mut options = fxbake::Options::new(project.path("pipeline.toml"));
    options.out_dir = Some(elsewhere.path().join("baked"));
    options.targets = vec!["sheet".into()];
    let report = fxbake::build(options);

    assert_eq!((report.is_ok(), report.baked, report.failed), (false, 3, 1));
    assert_eq!(
        report.errors().next().unwrap().to_string(),
        "input/bad.png: the file is empty"
    );
    assert!(
        report
            .dependencies()
            .any(|path| path == project.path("input/sub/c.png"))
    );
    let outputs: Vec<_> = report.outputs().filter(|path| path.is_file()).collect();
    assert_eq!(
        outputs,
        ["png", "json"].map(|kind| elsewhere.path().join(format!("baked/sheet/sheet.{kind}")))
    );
    assert!(!project.path("output").exists() && !project.path(".fxbake").exists());
}
