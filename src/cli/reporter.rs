//! A build's events and report as a progress bar, plain lines or JSON.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::console::{Console, with_diagnostic};
use super::status::Status;
use crate::bake::{Event, Report, Stage};
use crate::diagnostic::Diagnostic;
use crate::files::lock;
use crate::settings::format_bytes;

/// The most inputs that are named under one shared error.
const MOST_NAMED: usize = 10;

pub struct Reporter<'a> {
    console: &'a Console,
    /// For the line and the event of each input that is baked.
    patient: Console,
    explain: bool,
    /// Under `watch` the table would bury each save's own lines.
    pub shows_sizes: bool,
    /// Shown on a terminal while inputs are baked.
    bar: Mutex<Option<ProgressBar>>,
}

impl<'a> Reporter<'a> {
    pub fn new(console: &'a Console, explain: bool) -> Self {
        Self {
            console,
            patient: console.patient(),
            explain,
            shows_sizes: true,
            bar: Mutex::default(),
        }
    }

    pub fn event(&self, event: Event) {
        let console = self.console;
        match event {
            Event::Waiting => {
                console.event(|| json!({"event": "waiting"}));
                console.status(
                    "Waiting",
                    "for another fxbake in this project to finish its build",
                );
            }
            Event::Started => console.event(|| json!({"event": "started"})),
            Event::Baking { inputs } => {
                console.event(|| json!({"event": "baking", "inputs": inputs}));
                *lock(&self.bar) = self.new_bar(inputs);
            }
            Event::Adapter { name } => self.above_bar(|| console.status("Using", name)),
            Event::Warning(text) => self.above_bar(|| console.warning(text)),
            Event::Baked {
                target,
                input,
                path,
                stage,
                reason,
                note,
            } => {
                self.baked(&format!("{target}: {path}"), stage, reason, note);
                let event = || json!({"event": "baked", "target": target, "input": input, "path": path, "stage": stage.name(), "reason": reason, "note": note});
                self.patient.event(event);
            }
            Event::Exported {
                target,
                input,
                stage,
                reason,
            } => {
                console.event(|| json!({"event": "exported", "target": target, "input": input, "stage": stage.name(), "reason": reason}));
                if self.explain {
                    let what = input.map_or(target.into(), |input| format!("{target}: {input}"));
                    self.above_bar(|| {
                        console.status(
                            "Exported",
                            &format!("{what}, because {reason}; from the {} stage", stage.name()),
                        )
                    });
                }
            }
            Event::Encoding { pages } => {
                console.event(|| json!({"event": "encoding", "pages": pages}));
                self.above_bar(|| {
                    console.status("Encoding", &format!("{} in the background", files(pages)))
                });
            }
        }
    }

    fn baked(&self, what: &str, stage: Stage, reason: &str, note: Option<&str>) {
        let bar = lock(&self.bar).clone();
        if let Some(bar) = &bar {
            bar.inc(1);
        }
        // Under a bar, only a line that says more than the bar does is worth keeping.
        if bar.is_none_or(|bar| bar.length() == Some(1)) || self.explain || note.is_some() {
            let reason = if self.explain {
                format!(", because {reason}; from the {} stage", stage.name())
            } else {
                String::new()
            };
            let note = note.map(|note| format!(" ({note})")).unwrap_or_default();
            self.above_bar(|| {
                self.patient
                    .status("Baked", &format!("{what}{reason}{note}"))
            });
        }
    }

    fn new_bar(&self, inputs: usize) -> Option<ProgressBar> {
        let is_plain = std::env::var_os("CI").is_some()
            || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        if self.console.quiet || is_plain || !std::io::stderr().is_terminal() {
            return None;
        }
        let style =
            ProgressStyle::with_template("   Baking [{bar:40}] {pos}/{len} {elapsed}").ok()?;
        let bar = ProgressBar::new(inputs as u64).with_style(style.progress_chars("=> "));
        bar.enable_steady_tick(Duration::from_millis(250));
        Some(bar)
    }

    fn above_bar(&self, print: impl FnOnce()) {
        let bar = lock(&self.bar).clone();
        match bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// Prints the errors and the totals.
    pub fn finish(&self, report: &Report) -> Status {
        self.conclude(report, "Finished", &totals(report))
    }

    pub fn finish_check(&self, report: &Report) -> Status {
        let verdict = if report.is_ok() {
            "everything is up to date"
        } else {
            "run `fxbake build` to bring the outputs up to date"
        };
        self.conclude(
            report,
            "Checked",
            &format!("in {:.2} s: {verdict}", report.seconds),
        )
    }

    fn conclude(&self, report: &Report, verb: &str, summary: &str) -> Status {
        if let Some(bar) = lock(&self.bar).take() {
            bar.finish_and_clear();
        }
        let console = self.console;
        console.flush();
        self.sizes(report);
        report.errors.iter().for_each(|error| console.error(error));
        self.failures(report);
        for what in &report.outdated {
            console.event(|| json!({"event": "outdated", "message": what}));
            console.flag("out of date", what);
        }
        if !report.rejected {
            console.status(verb, summary);
        }
        console.event(|| {
            json!({
                "event": "finished",
                "baked": report.baked,
                "cached": report.cached,
                "failed": report.failed,
                "written": report.written,
                "adapter": report.adapter,
                "index": report.index().map(|path| path.to_string_lossy().into_owned()),
                "seconds": (report.seconds * 1e4).round() / 1e4,
            })
        });
        status(report)
    }

    fn sizes(&self, report: &Report) {
        let rows: Vec<_> = report
            .targets
            .iter()
            .flat_map(|target| target.sizes.iter().map(move |size| (&target.name, size)))
            .collect();
        let width = rows
            .iter()
            .map(|(target, _)| target.chars().count())
            .max()
            .unwrap_or(0);
        for (index, (target, size)) in rows.into_iter().enumerate() {
            // Through text, so that a 32-bit 0.1 is not widened.
            let resolution = size.resolution.to_string();
            self.console.event(|| json!({"event": "sizes", "target": target, "image": size.image, "resolution": resolution.parse::<serde_json::Number>().ok(), "download": size.download, "video_memory": size.video_memory}));
            if self.shows_sizes {
                let (download, memory) =
                    (format_bytes(size.download), format_bytes(size.video_memory));
                let row = format!(
                    "{target:width$}  {:5} {resolution:>4}x  {download:>7} download  {memory:>7} video memory",
                    size.image
                );
                self.console
                    .status(if index == 0 { "Sizes" } else { "" }, &row);
            }
        }
    }

    /// An error that fails many inputs, such as a shader's, is shown once.
    fn failures(&self, report: &Report) {
        let mut groups: Vec<(&Diagnostic, Vec<&str>)> = Vec::new();
        for (target, input, error) in report.failures() {
            let event = || json!({"event": "failed", "target": target.name, "input": input.name, "path": input.path});
            self.console.event(|| with_diagnostic(event(), error));
            match groups.iter_mut().find(|(known, _)| *known == error) {
                Some((_, paths)) => paths.push(&input.path),
                None => groups.push((error, vec![&input.path])),
            }
        }
        for (error, mut paths) in groups {
            paths.retain(|path| error.file.as_deref() != Some(path));
            paths.sort_unstable();
            paths.dedup();
            let named = paths[..paths.len().min(MOST_NAMED)].join(", ");
            self.console.show(&match paths.len() {
                0 => error.clone(),
                1..=MOST_NAMED => error.clone().hint(format!("this fails {named}")),
                count => error.clone().hint(format!(
                    "this fails {named} and {} more",
                    count - MOST_NAMED
                )),
            });
        }
    }
}

pub fn status(report: &Report) -> Status {
    match report.is_ok() {
        true => Status::Done,
        false if report.is_manifest_wrong() => Status::Wrong,
        false => Status::Failed,
    }
}

pub fn files(count: usize) -> String {
    format!("{count} file{}", if count == 1 { "" } else { "s" })
}

fn totals(report: &Report) -> String {
    let Report {
        baked,
        cached,
        failed,
        removed,
        seconds,
        ..
    } = report;
    let mut totals = format!("in {seconds:.2} s: {baked} baked, {cached} cached");
    if *failed > 0 {
        totals += &format!(", {failed} failed");
    }
    totals += &format!("; {} written", files(report.written));
    if *removed > 0 {
        totals += &format!(", {removed} removed");
    }
    totals
}
