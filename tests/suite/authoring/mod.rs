//! Writing a manifest, and the commands that help with it.

mod commands;
mod errors;
