//! Hashes the baking code into `FXBAKE_BAKER`, which is part of every cache key, so that no change to it can be forgotten.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The folders of `src` that cannot change an output.
const NOT_BAKING: [&str; 3] = ["cli", "preview", "watch"];

fn main() -> io::Result<()> {
    // With a relative path, Cargo keeps the old hash when `cargo install` reuses a target folder for another version.
    let watched = std::path::absolute("src")?;
    println!("cargo::rerun-if-changed={}", watched.display());
    let mut sources = Vec::new();
    collect_sources(Path::new("src"), &mut sources)?;

    // The sum depends on neither the order of the files nor the system's line ends.
    let mut sum = 0_u64;
    for path in sources {
        let mut bytes = fs::read(path)?;
        bytes.retain(|&byte| byte != b'\r');
        sum = sum.wrapping_add(fnv_1a(&bytes));
    }
    println!("cargo::rustc-env=FXBAKE_BAKER={sum:016x}");
    Ok(())
}

fn collect_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_code = path
            .extension()
            .is_some_and(|kind| kind == "rs" || kind == "wgsl");
        if is_code && path.is_file() {
            sources.push(path);
        } else if path.is_dir()
            && !NOT_BAKING
                .iter()
                .any(|name| path == Path::new("src").join(name))
        {
            collect_sources(&path, sources)?;
        }
    }
    Ok(())
}

fn fnv_1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
