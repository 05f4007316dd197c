//! The options that every command takes.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::FalseyValueParser;

use crate::bake::Options;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::settings::parse_bytes;

pub const MANIFEST_NAME: &str = "pipeline.toml";

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The manifest, or its folder [default: pipeline.toml, here or in a folder above]
    #[arg(long, global = true, value_name = "PATH")]
    manifest: Option<PathBuf>,
    /// Draw on the adapter whose name contains this, or with `cpu` run image effects on the processor
    #[arg(long, global = true, value_name = "NAME")]
    pub adapter: Option<String>,
    /// A team's shared cache: a folder, s3://, gs://, az:// or https://
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "FXBAKE_CACHE",
        hide_env_values = true
    )]
    cache: Option<String>,
    /// Take results from the shared cache, but add none
    #[arg(long, global = true, env = "FXBAKE_CACHE_READ_ONLY", value_parser = FalseyValueParser::new())]
    cache_read_only: bool,
    /// The most that the local cache may hold, such as 500MB [default: 2GiB]
    #[arg(long, global = true, value_name = "SIZE", env = "FXBAKE_CACHE_SIZE", value_parser = parse_size)]
    cache_size: Option<u64>,
    /// Write one JSON object a line to standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Print only errors and warnings
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

impl Global {
    /// The manifest that was named, or else the nearest one at or above the current folder.
    pub fn manifest(&self) -> Result<PathBuf> {
        if let Some(path) = &self.manifest {
            let path = if path.is_dir() {
                path.join(MANIFEST_NAME)
            } else {
                path.clone()
            };
            if !path.is_file() {
                bail!("there is no manifest at {}", path.display());
            }
            return Ok(path);
        }
        let here = std::path::absolute(".")
            .map_err(|error| Diagnostic::new(format!("cannot find the current folder: {error}")))?;
        let mut candidates = here
            .ancestors()
            .map(|folder: &Path| folder.join(MANIFEST_NAME));
        candidates.find(|path| path.is_file()).ok_or_else(|| {
            Diagnostic::new(format!(
                "there is no {MANIFEST_NAME} in {} or any folder above it",
                here.display()
            ))
            .hint("start a project with `fxbake init`, or name a manifest with --manifest")
        })
    }

    pub fn options(&self, targets: &[String]) -> Result<Options> {
        let mut options = Options::new(self.manifest()?);
        options.targets = targets.into();
        options.adapter.clone_from(&self.adapter);
        options.cache.clone_from(&self.cache);
        options.cache_read_only = self.cache_read_only;
        options.cache_size = self.cache_size.unwrap_or(options.cache_size);
        Ok(options)
    }
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    parse_bytes(text).ok_or("give a size such as 500MB or 2GiB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        assert_eq!(parse_size("1.5 GB"), Ok(1_500_000_000));
        assert_eq!(parse_size("2gib"), Ok(2 << 30));
        assert_eq!(parse_size("4096"), Ok(4096));
        for wrong in ["", "-1", "big", "3 cups"] {
            assert!(parse_size(wrong).is_err(), "{wrong}");
        }
    }
}
