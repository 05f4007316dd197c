//! `fxbake clean`

use serde_json::json;

use super::console::Console;
use super::global::Global;
use super::reporter::{self, Reporter};
use super::status::Status;
use crate::bake::Baker;
use crate::diagnostic::Result;

pub fn run(global: &Global, console: &Console) -> Result<Status> {
    let reporter = Reporter::new(console, false);
    let report = Baker::new(global.options(&[])?).clean(&|event| reporter.event(event));
    report.errors().for_each(|error| console.error(error));
    if !report.rejected {
        console.status("Removed", &reporter::files(report.removed));
        console.event(|| json!({"event": "cleaned", "removed": report.removed}));
    }
    Ok(reporter::status(&report))
}
