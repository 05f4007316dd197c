//! The command line. Nothing else prints.

mod args;
mod build;
mod clean;
mod completions;
mod console;
mod depfile;
mod doctor;
mod effects;
mod init;
mod reporter;
mod schema;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::diagnostic::Result;
use args::{Arguments, Command};
use console::Console;

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    /// An input failed, or a check found something out of date.
    Failed = 1,
    /// The call or the manifest is wrong.
    Wrong = 2,
    Interrupted = 130,
}

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let console = Console::new(&arguments.global);
    let status = dispatch(&arguments, &console).unwrap_or_else(|error| {
        console.error(&error);
        Status::Wrong
    });
    ExitCode::from(status as u8)
}

/// An error is a wrong call.
fn dispatch(Arguments { global, command }: &Arguments, console: &Console) -> Result<Status> {
    match command {
        Command::Build(arguments) => build::run(global, arguments, console),
        Command::Watch(arguments) => watch::run(global, arguments, console),
        Command::Init(arguments) => init::run(arguments, console),
        Command::Effects(arguments) => effects::run(global, arguments, console),
        Command::Schema => Ok(schema::run(console)),
        Command::Doctor => Ok(doctor::run(global, console)),
        Command::Completions(arguments) => Ok(completions::run(arguments, console)),
        Command::Clean => clean::run(global, console),
    }
}

/// Makes Ctrl-C end the process with `status`, once no output is half written.
fn exit_on_interrupt(status: Status) {
    // Without the handler Ctrl-C is a kill, which the next build recovers from.
    let _ = ctrlc::set_handler(move || {
        crate::files::halt_writes();
        std::process::exit(status as i32);
    });
}
