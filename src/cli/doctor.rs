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
    let device = check_device(global, &tell);
    let mut errors = Vec::from_iter(device.err());
    match global.manifest() {
        Ok(manifest) => errors.extend(check_project(&manifest, &tell)),
        Err(error) => tell("project", &error.message),
    }
    errors.iter().for_each(|error| console.error(error));
    if errors.is_empty() {
        Status::Done
    } else {
        Status::Failed
    }
}

/// Opens the adapter that a build would, and tries it out.
fn check_device(global: &Global, tell: &dyn Fn(&str, &str)) -> Result<()> {
    if let Ok(backend) = std::env::var("WGPU_BACKEND") {
        tell(
            "back end",
            &format!("only `{backend}`, as WGPU_BACKEND says"),
        );
    }
    render::adapters()?
        .iter()
        .for_each(|name| tell("adapter", name));
    let renderer = Renderer::open(global.adapter.as_deref())?;
    renderer.self_test()?;
    tell(
        "using",
        &format!("{}, which passed a test bake", renderer.adapter()),
    );
    Ok(())
}

/// What would stop a build: the manifest, its shaders, and inputs that cannot be read.
fn check_project(manifest: &Path, tell: &dyn Fn(&str, &str)) -> Vec<Diagnostic> {
    tell("project", &manifest.display().to_string());
    let files = Files::new(manifest.parent().unwrap_or(manifest));
    let name = manifest.file_name().unwrap_or_default().to_string_lossy();
    let plan = match Plan::load(&files, &name, Default::default()) {
        Ok((_, plan)) => plan,
        Err(errors) => return errors,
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
    crate::manifest::in_order(errors)
}
