//! `fxbake init`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::Console;
use super::global::MANIFEST_NAME;
use super::status::Status;
use crate::diagnostic::{Diagnostic, Result};

pub const EXAMPLES: &str = "\
Examples:
  fxbake init            Start a project in this folder
  fxbake init game-art   Start one in a new folder

A file that is already there is never changed.";

const IGNORED: &str = "\
# Disposable state.
/.fxbake/
# Take this line out to commit the baked files; `fxbake build --check` then tells if they are current.
/output/
";

macro_rules! art {
    ($path:literal) => {
        ($path, include_bytes!(concat!("../../", $path)))
    };
}

const ART: [(&str, &[u8]); 3] = [
    art!("input/hero/walk.png"),
    art!("input/icons/potion.png"),
    art!("input/props/cabin.glb"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder, which is made if need be
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments, console: &Console) -> Result<Status> {
    let manifest = folder.join(MANIFEST_NAME);
    if manifest.symlink_metadata().is_ok() {
        let message = format!(
            "{} already exists, so nothing was written",
            manifest.display()
        );
        return Err(Diagnostic::new(message).hint("name a new folder: fxbake init DIR"));
    }
    let schema = crate::manifest::schema();
    let texts = [
        (".gitignore", IGNORED),
        ("pipeline.schema.json", &schema),
        // Last, so that a run that fails can be made again.
        (MANIFEST_NAME, include_str!("starter.toml")),
    ];
    for (name, bytes) in ART
        .into_iter()
        .chain(texts.map(|(name, text)| (name, text.as_bytes())))
    {
        let path = folder.join(name);
        let is_new = create(&path, bytes).map_err(|error| {
            Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        })?;
        if is_new {
            console.status("Created", name);
            console.event(|| json!({ "event": "created", "file": name }));
        } else if name == ".gitignore" {
            console.warning("kept your .gitignore; add /.fxbake/ and /output/ to it");
        } else {
            console.warning(&format!("kept your {name}"));
        }
    }
    let place = match folder == Path::new(".") {
        true => String::new(),
        false => format!("in {}, ", folder.display()),
    };
    console.status(
        "Next",
        &format!("{place}run `fxbake build`, or `fxbake watch --serve` for the workbench"),
    );
    Ok(Status::Done)
}

/// Writes a new file, or says that something is already there.
fn create(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        file => file?,
    };
    file.write_all(bytes)
        .inspect_err(|_| drop(fs::remove_file(path)))?;
    Ok(true)
}
