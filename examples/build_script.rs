//! Bakes a game's assets from its `build.rs`. Copy this there, and add fxbake to `[build-dependencies]`.
//!
//! To try it here: `OUT_DIR=target/baked cargo run --example build_script`

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut options = fxbake::Options::new("pipeline.toml");
    options.out_dir = std::env::var_os("OUT_DIR").map(Into::into);
    let report = fxbake::build(options);

    for path in report.dependencies() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    for warning in &report.warnings {
        println!("cargo::warning={warning}");
    }
    for error in report.errors() {
        eprintln!("{}", error.render(false));
    }
    if report.is_ok() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
