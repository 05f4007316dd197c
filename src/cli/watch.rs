//! `fxbake watch`

use super::args::Global;
use super::console::Console;
use super::reporter::Reporter;
use super::{Status, exit_on_interrupt};
use crate::bake::Baker;
use crate::diagnostic::Result;
use crate::watch::Watch;

pub const EXAMPLES: &str = "\
Examples:
  fxbake watch           Bake each file as it is saved
  fxbake watch --serve   The same, with a preview page
  fxbake watch --poll    For a project on a network drive";

#[derive(clap::Args)]
pub struct Arguments {
    /// The targets to keep current [default: all]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Look for changes every so often, where a drive sends no events
    #[arg(long)]
    poll: bool,
    /// Say why each input is baked
    #[arg(long)]
    explain: bool,
}

pub fn run(global: &Global, arguments: &Arguments, console: &Console) -> Result<Status> {
    let options = global.options(&arguments.targets)?;
    exit_on_interrupt(Status::Done);
    console.status(
        "Watching",
        &format!("{}; press Ctrl-C to stop", options.manifest.display()),
    );

    let reporter = Reporter::new(console, arguments.explain);
    let watch = Watch::new(Baker::new(options), arguments.poll);
    watch.run(&|event| reporter.event(event), |report| {
        reporter.finish(&report);
    })
}
