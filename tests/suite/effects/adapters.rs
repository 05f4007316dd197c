use super::*;
use crate::support::gltf::Mesh;
use crate::support::{Run, repository};

fn project() -> Project {
    let project = Project::new("[texture.t]\ninput = 'in.png'\nrecipe = [{ effect = 'outline' }]");
    project.write_png("in.png", &disc(8, 3.0));
    project
}

#[test]
fn the_adapter_is_named_and_can_be_chosen_by_any_part_of_that_name() {
    let project = project();
    let run = project.run(&["build", "--json", "--adapter", EXECUTORS[1]]);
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
fn with_no_adapter_sprites_bake_and_a_models_error_says_what_to_install() {
    let without_adapter = |project: &Project, command: &str| {
        Run::from(
            project
                .command(&[command, "--json"])
                .env("WGPU_BACKEND", "metal")
                .output()
                .unwrap(),
        )
    };
    let sprites = project();
    assert_eq!(
        without_adapter(&sprites, "build").finished()["adapter"],
        "cpu"
    );
    assert_eq!(result(&sprites, "t/in").dimensions(), (12, 12));
    assert_eq!(without_adapter(&sprites, "doctor").status, Some(0));
    let model = model_project("atlas", &Gltf::of(&Mesh::cube(), matte([1.0; 4])), "");
    for command in ["build", "doctor"] {
        without_adapter(&model, command).assert_failed(
            1,
            &["no graphics adapter", "apt-get install mesa-vulkan-drivers"],
        );
    }
}

#[test]
fn a_rendered_models_image_effects_are_the_same_on_the_processor_as_on_the_adapter() {
    let recipe = "recipe = [{ effect = 'ink' }, { effect = 'outline', color = 'red' }, { effect = 'dissolve' }, { effect = 'bloom' }]";
    let sphere = Gltf::of(&Mesh::sphere(12), matte([0.8, 0.4, 0.1, 1.0]));
    let project = model_project(
        "flipbook",
        &sphere,
        &format!("camera = {{ size = 48 }}\nframes = 4\n{recipe}"),
    );
    assert!(visible(&on_both(&project, |project| frames(project, "m/m"))[1]) > 500);
    assert_eq!(
        project
            .run(&["build", "--json", "--force", "--adapter", "cpu"])
            .finished()["adapter"],
        "cpu"
    );
}

/// A build on Mesa's OpenGL, held to version 3.3 as NVIDIA's driver and virtual machines give it.
fn build_on_opengl_3(project: &Project, extensions: &str) -> Run {
    let mut command = project.command(&["build", "--json", "--adapter", "OpenGL"]);
    command.envs([
        ("WGPU_BACKEND", "gl"),
        ("MESA_GL_VERSION_OVERRIDE", "3.3"),
        ("MESA_GLSL_VERSION_OVERRIDE", "330"),
        ("MESA_EXTENSION_OVERRIDE", extensions),
    ]);
    command.output().unwrap().into()
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn an_adapter_that_draws_wrongly_is_refused() {
    let project = project();
    build_on_opengl_3(&project, "+GL_ARB_compute_shader")
        .assert_failed(1, &["drew a test picture wrongly", "libvulkan1"]);
    assert!(!project.path("output/t/in.png").exists());
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn the_sample_project_bakes_on_opengl_3() {
    let project = Project::new(&std::fs::read_to_string(repository("pipeline.toml")).unwrap());
    project.copy_in(&repository("input"), "input");
    let run = build_on_opengl_3(&project, "-GL_ARB_compute_shader");
    assert_eq!(run.finished()["failed"], 0, "{}", run.stderr);
    let hero = project.read("output/hero/hero.png");
    project.run(&["build", "--force", "--adapter", "llvmpipe", "hero"]);
    assert_eq!(project.read("output/hero/hero.png"), hero);
}

#[test]
fn models_come_out_the_same_from_one_device_and_from_two() {
    let [one, two] = ["1", "4"].map(|threads| {
        let project =
            Project::new("[atlas.m]\ninput = '*.glb'\ncamera = { size = 48, directions = 2 }");
        for rings in 3..9 {
            project.write(
                &format!("{rings}x.glb"),
                Gltf::of(&Mesh::sphere(rings), matte([0.8, 0.4, 0.1, 1.0])).glb(),
            );
        }
        let run = Run::from(
            project
                .command(&["build"])
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap(),
        );
        assert_eq!(
            (run.status, run.stderr.matches("Using").count()),
            (Some(0), 1),
            "{}",
            run.stderr
        );
        project.outputs()
    });
    assert!(one.len() > 1 && one == two);
}
