use super::*;

fn project() -> Project {
    let project = Project::new("[texture.t]\ninput = 'in.png'\nrecipe = [{ effect = 'outline' }]");
    project.write_png("in.png", &disc(8, 3.0));
    project
}

#[test]
fn the_adapter_is_named_and_can_be_chosen_by_any_part_of_that_name() {
    let project = project();
    let run = project.build();
    let name = run.finished()["adapter"].as_str().unwrap().to_owned();
    assert!(
        run.stderr.contains(&name) && !run.stderr.contains("error"),
        "{}",
        run.stderr
    );
    let again = project.run(&[
        "build",
        "--json",
        "--force",
        "--adapter",
        &name[1..].to_uppercase(),
    ]);
    assert_eq!(again.finished()["adapter"], name);
    project
        .run(&["build", "--force", "--adapter", "abacus"])
        .assert_failed(1, &["abacus", &name]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_the_error_says_what_to_install() {
    let run: crate::support::Run = project()
        .command(&["build"])
        .env("WGPU_BACKEND", "metal")
        .output()
        .unwrap()
        .into();
    run.assert_failed(
        1,
        &["no graphics adapter", "apt-get install mesa-vulkan-drivers"],
    );
}
