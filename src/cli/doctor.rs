//! `fxbake doctor`

use std::env::consts::{ARCH, OS};
use std::path::Path;

use serde_json::json;

use super::console::Console;
use super::global::Global;
use super::status::Status;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Files;
use crate::plan::Plan;
use crate::render::{self, Renderer};

pub fn run(global: &Global, console: &Console) -> Status {
    let tell = |topic: &str, detail: &str| {
        console.event(|| json!({ "event": "doctor", "topic": topic, "detail": detail }));
        if !console.json {
            console.out(&format!("{topic:<9} {detail}\n"));
        }
    };
    tell(
        "version",
        &format!("fxbake {} on {OS}, {ARCH}", env!("CARGO_PKG_VERSION")),
    );
    let (mut errors, mut has_models) = (Vec::new(), false);
    match global.manifest() {
        Ok(manifest) => (errors, has_models) = check_project(&manifest, &tell),
        Err(error) => tell("project", &error.message),
    }
    errors.extend(check_device(global, has_models, &tell).err());
    errors.iter().for_each(|error| console.error(error));
    if errors.is_empty() {
        Status::Done
    } else {
        Status::Failed
    }
}

/// Opens the adapter that a build would, and tries it out. Only models need one.
fn check_device(global: &Global, needs_adapter: bool, tell: &dyn Fn(&str, &str)) -> Result<()> {
    if let Ok(backend) = std::env::var("WGPU_BACKEND") {
        tell(
            "back end",
            &format!("only `{backend}`, as WGPU_BACKEND says"),
        );
    }
    let adapters = render::adapters();
    adapters
        .iter()
        .flatten()
        .for_each(|name| tell("adapter", name));
    let renderer = adapters.and_then(|_| Renderer::open(global.adapter.as_deref()));
    let renderer = renderer.and_then(|renderer| renderer.self_test().map(|()| renderer));
    match &renderer {
        Ok(renderer) if renderer.draws_pictures() => {
            tell(
                "using",
                &format!("{}, which passed a test bake", renderer.adapter()),
            );
        }
        Err(error)
            if global
                .adapter
                .as_deref()
                .is_some_and(|name| !render::is_cpu(name)) =>
        {
            return Err(error.clone());
        }
        _ => {
            render::test_cpu()?;
            tell(
                "using",
                "the processor for image effects, which passed a test bake",
            );
            match &renderer {
                Ok(renderer) => tell(
                    "using",
                    &format!(
                        "{} for models, which passed a test bake",
                        renderer.adapter()
                    ),
                ),
                Err(error) if needs_adapter => return Err(error.clone()),
                Err(error) => tell("models", &format!("cannot be baked: {error}")),
            }
        }
    }
    Ok(())
}

/// What would stop a build: the manifest, its shaders, and inputs that cannot be read. Also says whether it has models.
fn check_project(manifest: &Path, tell: &dyn Fn(&str, &str)) -> (Vec<Diagnostic>, bool) {
    tell("project", &manifest.display().to_string());
    let files = Files::new(manifest.parent().unwrap_or(manifest));
    let name = manifest.file_name().unwrap_or_default().to_string_lossy();
    let plan = match Plan::load(&files, &name, Default::default()) {
        Ok((_, plan)) => plan,
        Err(errors) => return (errors, false),
    };
    let mut errors = Vec::new();
    for target in &plan.targets {
        let count = target.inputs.len();
        tell(
            "target",
            &format!(
                "{}: {count} input{}",
                target.name,
                if count == 1 { "" } else { "s" }
            ),
        );
        for input in &target.inputs {
            errors.extend(files.digest(&input.path).err());
            errors.extend(input.variants.clone().err());
        }
    }
    let has_models = plan
        .targets
        .iter()
        .flat_map(|target| &target.inputs)
        .any(|input| input.is_model());
    (crate::manifest::in_order(errors), has_models)
}
