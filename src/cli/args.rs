//! The commands, with their help.

use clap::{Parser, Subcommand};

use super::global::Global;
use super::{build, completions, effects, init, schema, watch};

const EXAMPLES: &str = "\
Examples:
  fxbake init game-art     Start a project that builds as it is
  fxbake build             Bake what is out of date
  fxbake watch --serve     Keep the outputs current, with a preview page
  fxbake effects outline   See an effect's parameters

Exit status: 0 done; 1 an input failed, or --check found something out of date; 2 a wrong call or manifest.";

#[derive(Parser)]
#[command(name = "fxbake", version, about, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Bake what is out of date
    #[command(after_help = build::EXAMPLES)]
    Build(build::Arguments),
    /// Build, then keep the outputs current
    #[command(after_help = watch::EXAMPLES)]
    Watch(watch::Arguments),
    /// Remove the outputs and the local cache that fxbake wrote, and nothing else
    Clean,
    /// Write a starter project that builds as it is
    #[command(after_help = init::EXAMPLES)]
    Init(init::Arguments),
    /// List the effects, or describe one's parameters
    #[command(after_help = effects::EXAMPLES)]
    Effects(effects::Arguments),
    /// Print the manifest's JSON Schema
    #[command(after_help = schema::EXAMPLES)]
    Schema,
    /// List the adapters, try the best one, and check the project
    Doctor,
    /// Print a script that completes commands in a shell
    #[command(after_help = completions::EXAMPLES)]
    Completions(completions::Arguments),
}
