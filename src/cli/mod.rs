//! The command line. Nothing else prints.

pub fn run() -> std::process::ExitCode {
    todo!()
}
