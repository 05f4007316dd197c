//! `fxbake watch`

use super::console::Console;
use super::global::Global;
use super::reporter::Reporter;
use super::status::{Status, exit_on_interrupt, exit_when_stdin_closes};
use crate::bake::{Baker, Event};
use crate::diagnostic::Result;
use crate::preview;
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
    /// Serve the workbench, a live preview page, to this computer only [default port: 7227, or any free one]
    #[arg(long, value_name = "PORT")]
    serve: Option<Option<u16>>,
    /// Look for changes every so often, where a drive sends no events
    #[arg(long)]
    poll: bool,
    /// Say why each input is baked
    #[arg(long)]
    explain: bool,
    /// Write a quick PNG or WebP at once in place of a slow one, which follows from the background
    #[arg(long)]
    drafts: bool,
    /// Stop when standard input closes, so as never to outlive the program that started this one
    #[arg(long)]
    until_stdin_closes: bool,
}

pub fn run(global: &Global, arguments: &Arguments, console: &Console) -> Result<Status> {
    let options = global.options(&arguments.targets)?;
    exit_on_interrupt(Status::Done);
    if arguments.until_stdin_closes {
        exit_when_stdin_closes(Status::Done);
    }
    console.status(
        "Watching",
        &format!("{}; press Ctrl-C to stop", options.manifest.display()),
    );

    let mut reporter = Reporter::new(console, arguments.explain);
    reporter.shows_sizes = false;
    let manifest = options.manifest.clone();
    let mut baker = Baker::new(options);
    baker.writes_drafts = arguments.drafts;
    let lock = |port| Ok((port, baker.lock(&|event| reporter.event(event))?));
    let serving: Option<Result<_>> = arguments.serve.map(lock);
    let watch = Watch::new(baker, arguments.poll);
    let open = |(port, state)| preview::open(&manifest, port, &state, watch.handle());
    let workbench = serving.transpose()?.map(open).transpose()?;
    if let Some(workbench) = &workbench {
        console.status("Serving", &workbench.url);
        console.event(|| serde_json::json!({"event": "serving", "url": workbench.url}));
    }
    let on_event = |event: Event| {
        reporter.event(event);
        workbench
            .iter()
            .for_each(|workbench| workbench.event(event));
    };
    watch.run(&on_event, |report| {
        workbench
            .iter()
            .for_each(|workbench| workbench.finish(report.clone()));
        reporter.finish(&report);
    })
}
