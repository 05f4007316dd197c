//! The command line. Nothing else prints.

mod args;
mod batched;
mod build;
mod clean;
mod completions;
mod console;
mod depfile;
mod doctor;
mod effects;
mod global;
mod init;
mod reporter;
mod schema;
mod status;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::diagnostic::Result;
use args::{Arguments, Command};
use console::Console;
use status::Status;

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
        Command::Completions(arguments) => {
            Ok(completions::run(Arguments::command(), arguments, console))
        }
        Command::Clean => clean::run(global, console),
    }
}
