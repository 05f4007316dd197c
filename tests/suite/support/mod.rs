//! What every test shares.

pub mod gltf;
mod project;
mod random;

use std::path::{Path, PathBuf};

pub use project::{Project, Run};
pub use random::Random;

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in the third-party corpus, which `FXBAKE_CORPUS` names.
pub fn corpus(path: &str) -> PathBuf {
    let root =
        std::env::var_os("FXBAKE_CORPUS").expect("FXBAKE_CORPUS must name the corpus folder");
    Path::new(&root).join(path)
}

/// Runs another program, which must succeed, and gives its standard output.
#[track_caller]
pub fn output_of(command: &mut std::process::Command) -> String {
    let run = Run::from(
        command
            .output()
            .unwrap_or_else(|error| panic!("{command:?}: {error}")),
    );
    assert_eq!(
        run.status,
        Some(0),
        "{command:?}:\n{}{}",
        run.stdout,
        run.stderr
    );
    run.stdout
}
