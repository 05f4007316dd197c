//! One entry into the files that it matches.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::pattern::{Pattern, is_glob};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::files::{Files, RECORD_NAME};
use crate::manifest::Manifest;
use crate::manifest::paths::{
    Disk, Located, MODEL_EXTENSIONS, PICTURE_EXTENSIONS, has_extension, join, split,
};
use crate::manifest::spelling::nearest;

/// Folders that archivers, file servers and Windows fill with copies and thumbnails.
const CLUTTER: [&str; 3] = ["__MACOSX", "@eaDir", "$RECYCLE.BIN"];

pub struct Matches {
    /// The entry's fixed folder.
    pub folder: String,
    /// Paths below `folder`, sorted.
    pub files: Vec<String>,
    /// Whether the entry names its one file outright.
    pub is_file: bool,
}

pub struct Search<'a> {
    files: &'a Files,
    disk: Disk<'a>,
    /// The real paths of the output folder and of the targets' folders in it, where they exist.
    output: Option<PathBuf>,
    target_folders: Vec<PathBuf>,
}

pub fn is_model(path: &str) -> bool {
    has_extension(path, &MODEL_EXTENSIONS)
}

fn is_supported(path: &str) -> bool {
    has_extension(path, &PICTURE_EXTENSIONS) || is_model(path)
}

fn supported_hint() -> String {
    let extensions = [&PICTURE_EXTENSIONS[..], &MODEL_EXTENSIONS].concat();
    format!("fxbake reads .{}", extensions.join(", ."))
}

impl<'a> Search<'a> {
    pub fn new(manifest: &Manifest, files: &'a Files) -> Self {
        let output = files.root().join(&manifest.output);
        let targets = manifest.targets.iter();
        Self {
            files,
            disk: Disk::new(files.root()),
            target_folders: targets
                .filter_map(|target| fs::canonicalize(output.join(&target.name)).ok())
                .collect(),
            output: fs::canonicalize(output).ok(),
        }
    }

    /// The files that a tidy path or glob matches. It is an error if there are none.
    pub fn matches(&mut self, pattern: &str) -> Result<Matches> {
        let Located { found, missing } = self.disk.locate(pattern)?;
        let next = missing.split('/').next().unwrap_or_default();
        self.files.depend_on(&found);
        if !missing.is_empty() && !is_glob(next) {
            self.files.depend_on(&join(&found, next));
            return Err(self.not_found(pattern, &found, next));
        }
        let place = self.files.root().join(&found);
        self.refuse_outputs(&place, &found)?;
        if missing.is_empty() && !place.is_dir() {
            return one_file(&found);
        }
        let files = self.walk(&found, &missing)?;
        if files.is_empty() {
            let report = Diagnostic::new(format!("`{pattern}` matches no picture or model"));
            let is_shallow = !missing.is_empty() && !missing.contains("**");
            let deeper = format!("**/{missing}");
            return Err(if is_shallow && !self.walk(&found, &deeper)?.is_empty() {
                report.hint(format!(
                    "`{}` also looks in the folders below",
                    join(&found, &deeper)
                ))
            } else {
                report.hint(supported_hint())
            });
        }
        Ok(Matches {
            folder: found,
            files,
            is_file: false,
        })
    }

    fn not_found(&mut self, pattern: &str, folder: &str, name: &str) -> Diagnostic {
        let path = join(folder, name);
        let report = Diagnostic::new(if path == pattern {
            format!("`{pattern}` matches nothing: there is no such file or folder")
        } else {
            format!("`{pattern}` matches nothing: there is no `{path}`")
        });
        match nearest(
            name,
            self.disk.names(folder).filter(|name| !is_clutter(name)),
        ) {
            Some(near) => report.hint(format!("did you mean `{}`?", join(folder, near))),
            None => report.hint("paths start from the manifest's folder"),
        }
    }

    fn refuse_outputs(&self, place: &Path, path: &str) -> Result<()> {
        let real = fs::canonicalize(place).unwrap_or_default();
        if self.is_baked(&real) {
            let message =
                format!("`{path}` is in a target's output folder, so it cannot be an input");
            let hint = "keep sources apart from outputs: change `output`, or the target's name";
            return Err(Diagnostic::new(message).hint(hint));
        }
        Ok(())
    }

    /// The supported files below `folder` that match `glob`, or all of them if it is empty.
    fn walk(&self, folder: &str, glob: &str) -> Result<Vec<String>> {
        let pattern = (!glob.is_empty()).then(|| Pattern::new(glob)).transpose()?;
        let is_wanted = |path: &str| {
            is_supported(path) && pattern.as_ref().is_none_or(|pattern| pattern.matches(path))
        };
        let root = self.files.root().join(folder);
        let mut walk = WalkDir::new(&root).follow_links(true).min_depth(1);
        if !glob.is_empty() && !glob.contains("**") {
            walk = walk.max_depth(glob.split('/').count());
        }
        let mut files = Vec::new();
        for entry in walk.into_iter().filter_entry(|entry| self.admits(entry)) {
            let path = match &entry {
                Ok(entry) if entry.file_type().is_file() => entry.path(),
                Ok(entry) => {
                    self.files
                        .depend_on(&join(folder, &below(entry.path(), &root)));
                    continue;
                }
                Err(error) => match unreadable(error, &root, folder)? {
                    Some(link) => link,
                    None => continue,
                },
            };
            let below = below(path, &root);
            if is_wanted(&below) {
                if below.contains(char::REPLACEMENT_CHARACTER) && !root.join(&below).exists() {
                    bail!(
                        "the name of `{}` is not valid Unicode; rename it",
                        join(folder, &below)
                    );
                }
                files.push(below);
            }
        }
        files.sort();
        Ok(files)
    }

    fn admits(&self, entry: &DirEntry) -> bool {
        if is_clutter(&entry.file_name().to_string_lossy()) {
            return false;
        }
        if !entry.file_type().is_dir() && !entry.path_is_symlink() {
            return true;
        }
        let real = fs::canonicalize(entry.path()).unwrap_or_default();
        self.output.as_ref() != Some(&real) && !holds_record(&real) && !self.is_baked(&real)
    }

    /// Whether a real path is in the folder of a target, or of one that this build will remove.
    fn is_baked(&self, real: &Path) -> bool {
        let is_stale =
            |folder: &Path| folder.parent() == self.output.as_deref() && holds_record(folder);
        let is_current = |folder: &Path| self.target_folders.iter().any(|known| known == folder);
        real.ancestors()
            .any(|folder| is_current(folder) || is_stale(folder))
    }
}

fn holds_record(folder: &Path) -> bool {
    folder.join(RECORD_NAME).exists()
}

fn one_file(path: &str) -> Result<Matches> {
    if !is_supported(path) {
        let message = format!("`{path}` is not a kind of picture or model that can be baked");
        return Err(Diagnostic::new(message).hint(supported_hint()));
    }
    let (folder, name) = split(path);
    Ok(Matches {
        folder: folder.into(),
        files: vec![name.into()],
        is_file: true,
    })
}

/// Hidden files, which include `.fxbake` and macOS's `._` twins, and editors' temporary files.
fn is_clutter(name: &str) -> bool {
    name.starts_with(['.', '~']) || CLUTTER.contains(&name)
}

fn below(path: &Path, root: &Path) -> String {
    // As bytes, which is much quicker than by components: a walk only appends to its root.
    let bytes = path.as_os_str().as_encoded_bytes();
    let bytes = bytes.get(root.as_os_str().len()..).unwrap_or(bytes);
    let below = String::from_utf8_lossy(bytes).replace(std::path::MAIN_SEPARATOR, "/");
    below.trim_start_matches('/').into()
}

/// A broken link is handed on, to fail by name when it is read. A folder that cannot be listed is
/// an error, since passing over it would remove its files' outputs.
fn unreadable<'e>(
    error: &'e walkdir::Error,
    root: &Path,
    folder: &str,
) -> Result<Option<&'e Path>> {
    let (Some(path), Some(cause)) = (error.path(), error.io_error()) else {
        // A link to a folder above it, whose files are found anyway.
        return Ok(None);
    };
    if path.is_symlink() && !path.exists() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        return Ok((!is_clutter(&name)).then_some(path));
    }
    if cause.kind() == std::io::ErrorKind::NotFound {
        return Ok(None);
    }
    bail!(
        "cannot look in `{}`: {cause}",
        join(folder, &below(path, root))
    )
}
