//! `fxbake completions`

use clap_complete::Shell;

use super::console::Console;
use super::status::Status;

pub const EXAMPLES: &str = "\
Examples:
  fxbake completions bash > ~/.local/share/bash-completion/completions/fxbake
  fxbake completions zsh > ~/.zfunc/_fxbake
  fxbake completions fish > ~/.config/fish/completions/fxbake.fish
  fxbake completions powershell >> $PROFILE";

#[derive(clap::Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(mut command: clap::Command, arguments: &Arguments, console: &Console) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "fxbake", &mut script);
    console.out(&String::from_utf8_lossy(&script));
    Status::Done
}
