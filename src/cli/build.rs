//! `fxbake build`

use std::path::PathBuf;

use super::console::Console;
use super::depfile;
use super::global::Global;
use super::reporter::Reporter;
use super::status::{Status, exit_on_interrupt};
use crate::bake::{Baker, Event, Shard};
use crate::diagnostic::Result;

pub const EXAMPLES: &str = "\
Examples:
  fxbake build                    Bake what is out of date
  fxbake build heroes --explain   Build one target, saying why each input is baked
  fxbake build --check            In CI, fail if the committed outputs are out of date
  fxbake build --shard 2/3 --cache s3://studio/bakes
                                  One job of three, before a plain build";

#[derive(clap::Args)]
pub struct Arguments {
    /// The targets to build [default: all]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Bake everything, whatever is cached
    #[arg(long)]
    force: bool,
    /// Say why each input is baked
    #[arg(long)]
    explain: bool,
    /// Change nothing, and fail if anything is out of date
    #[arg(long, conflicts_with_all = ["force", "depfile"])]
    check: bool,
    /// Bake share K of N into the shared cache, and write no outputs
    #[arg(long, value_name = "K/N", conflicts_with_all = ["check", "depfile"])]
    shard: Option<Shard>,
    /// After a good build, list the files that it read, for Make, Ninja or CMake
    #[arg(long, value_name = "PATH")]
    depfile: Option<PathBuf>,
    /// The target of the depfile's rule [default: the depfile and every output]
    #[arg(long, value_name = "NAME", requires = "depfile")]
    depfile_target: Option<PathBuf>,
}

pub fn run(global: &Global, arguments: &Arguments, console: &Console) -> Result<Status> {
    let mut options = global.options(&arguments.targets)?;
    options.force = arguments.force;
    arguments
        .depfile
        .as_deref()
        .map(depfile::check_path)
        .transpose()?;
    exit_on_interrupt(Status::Interrupted);

    let reporter = Reporter::new(console, arguments.explain);
    let on_event = &|event: Event| reporter.event(event);
    // Closing a device takes tens of milliseconds, and the end of the process does it for nothing.
    let mut baker = std::mem::ManuallyDrop::new(Baker::new(options));
    let mut report = match arguments.shard {
        Some(shard) => baker.shard(shard, on_event),
        None if arguments.check => return Ok(reporter.finish_check(&baker.check(on_event))),
        None => baker.build(on_event),
    };

    if let Some(path) = arguments.depfile.as_ref().filter(|_| report.is_ok()) {
        let written = depfile::write(path, arguments.depfile_target.as_deref(), &report);
        report.errors.extend(written.err());
    }
    // Nor is it worth freeing a plan of thousands of inputs.
    Ok(reporter.finish(&std::mem::ManuallyDrop::new(report)))
}
