//! Standard error for people and standard output for programs. A closed pipe is not an error.

use std::io::{IsTerminal, Write};

use anstream::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value, json};

use super::batched::Batched;
use super::global::Global;
use crate::diagnostic::Diagnostic;

const VERB: Style = AnsiColor::Green.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

#[derive(Clone)]
pub struct Console {
    pub json: bool,
    pub quiet: bool,
    /// Colours are taken out when `NO_COLOR` is set or nobody is at a terminal.
    colors: ColorChoice,
    events: Batched,
    messages: Batched,
    /// Whether a line may wait for others.
    is_patient: bool,
}

impl Console {
    pub fn new(global: &Global) -> Self {
        Self {
            json: global.json,
            quiet: global.quiet,
            colors: anstream::stderr().current_choice(),
            events: Batched::new(|bytes| _ = std::io::stdout().write_all(bytes)),
            // An old Windows console needs its colours translated.
            messages: Batched::new(|bytes| _ = anstream::stderr().write_all(bytes)),
            is_patient: false,
        }
    }

    /// Writes the lines that are waiting.
    pub fn flush(&self) {
        self.events.write_now(&[]);
        self.messages.write_now(&[]);
    }

    /// This console, for lines that come by the hundred. They are written within moments, and before any later line.
    pub fn patient(&self) -> Self {
        Self {
            // On a terminal a line must be written while the progress bar is out of its way.
            is_patient: !std::io::stderr().is_terminal(),
            ..self.clone()
        }
    }

    /// Writes a command's result to standard output, as it is.
    pub fn out(&self, text: &str) {
        let mut stdout = anstream::stdout().lock();
        let _ = stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush());
    }

    /// Writes one line of `--json` output.
    pub fn event(&self, event: impl FnOnce() -> Value) {
        if self.json {
            self.write(&self.events, format!("{}\n", event()).as_bytes());
        }
    }

    /// Tells people what is happening, unless they asked for quiet.
    pub fn status(&self, verb: &str, text: &str) {
        if !self.quiet {
            self.say(&format!("{VERB}{verb:>9}{VERB:#} {}", printable(text)));
        }
    }

    pub fn warning(&self, text: &str) {
        self.event(|| json!({"event": "warning", "message": text}));
        self.flag("warning", text);
    }

    /// A line that is shown even when quiet.
    pub fn flag(&self, label: &str, text: &str) {
        self.say(&format!("{WARNING}{label}{WARNING:#}: {}", printable(text)));
    }

    /// An error that belongs to no one input.
    pub fn error(&self, error: &Diagnostic) {
        self.event(|| with_diagnostic(json!({"event": "error"}), error));
        self.show(error);
    }

    /// Shows an error to people only.
    pub fn show(&self, error: &Diagnostic) {
        self.say(&error.render(true));
    }

    fn say(&self, line: &str) {
        let mut whole = anstream::AutoStream::new(Vec::new(), self.colors);
        let _ = writeln!(whole, "{line}");
        self.write(&self.messages, &whole.into_inner());
    }

    fn write(&self, stream: &Batched, bytes: &[u8]) {
        match self.is_patient {
            true => stream.write_soon(bytes),
            false => stream.write_now(bytes),
        }
    }
}

pub fn with_diagnostic(mut event: Value, error: &Diagnostic) -> Value {
    event["message"] = json!(error.message);
    event["file"] = json!(error.file);
    event["line"] = json!(error.line());
    event["hints"] = json!(error.hints);
    event
}

/// A file's name must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
