//! One entry into the files that it matches.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::pattern::{Pattern, is_glob};
use super::unread;
use crate::cache::{holds_index, recorded_inputs, recorded_outputs};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::files::{Files, RECORD_NAME, is_broken_link};
use crate::manifest::keys::Family;
use crate::manifest::paths::{
    Disk, Located, MODEL_EXTENSIONS, PACKED_EXTENSIONS, PICTURE_EXTENSIONS, has_extension, join,
    split, tidy,
};
use crate::manifest::spelling::{composed, nearest};
use crate::manifest::{Manifest, WrittenTarget};

/// Folders that archivers, file servers and Windows fill with copies and thumbnails.
const CLUTTER: [&str; 3] = ["__MACOSX", "@eaDir", "$RECYCLE.BIN"];

#[derive(Default)]
pub struct Matches {
    /// The entry's fixed folder.
    pub folder: String,
    /// Paths below `folder`, sorted.
    pub files: Vec<String>,
    /// Whether the entry names its one file outright.
    pub is_file: bool,
    /// Files that would match, but that someone has put among outputs.
    pub strays: Vec<String>,
    /// Art that would match, but that fxbake cannot read.
    pub unread: Vec<String>,
    /// Whether a link leads nowhere. `files` then has those that were behind it when the target was last baked.
    pub is_unreachable: bool,
}

pub struct Search<'a> {
    files: &'a Files,
    disk: Disk,
    /// The real paths of the output folder and of the targets' folders in it, where they exist.
    output: Option<PathBuf>,
    target_folders: HashSet<PathBuf>,
    /// The folder that the targets are baked into this time.
    baked_into: PathBuf,
}

pub fn is_model(path: &str) -> bool {
    has_extension(path, &MODEL_EXTENSIONS)
}

pub fn is_packed(path: &str) -> bool {
    has_extension(path, &PACKED_EXTENSIONS)
}

fn is_supported(path: &str) -> bool {
    has_extension(path, &PICTURE_EXTENSIONS) || is_model(path)
}

/// Whether `target` could use a file with this name.
fn takes(target: &WrittenTarget, path: &str) -> bool {
    target.family == Family::Copy || is_supported(path)
}

/// What to do about `path`, which is no input.
fn supported_hint(path: &str) -> String {
    let extensions = [&PICTURE_EXTENSIONS[..], &MODEL_EXTENSIONS].concat();
    match unread::advice(path) {
        Some(advice) => format!("fxbake cannot read {path}: {advice}"),
        None => format!("fxbake reads .{}", extensions.join(", .")),
    }
}

impl<'a> Search<'a> {
    pub fn new(manifest: &Manifest, files: &'a Files, out_dir: Option<&Path>) -> Self {
        let output = files.root().join(&manifest.output);
        let targets = manifest.targets.iter();
        Self {
            files,
            disk: Disk::new(files.root()),
            target_folders: targets
                .filter_map(|target| fs::canonicalize(output.join(&target.name)).ok())
                .collect(),
            output: fs::canonicalize(&output).ok(),
            baked_into: out_dir.map_or(output, Path::to_owned),
        }
    }

    pub fn files(&self) -> &Files {
        self.files
    }

    pub fn root(&self) -> &Path {
        self.files.root()
    }

    /// A path as the disk spells it, if there is such a file.
    pub fn find_file(&mut self, path: &str) -> Option<String> {
        let located = self.disk.locate(path).ok()?;
        self.files.depend_on(&located.found);
        located.missing.is_empty().then_some(located.found)
    }

    /// The files that a tidy path or glob of `target` matches. It is an error if there are none.
    pub fn matches(&mut self, pattern: &str, target: &WrittenTarget) -> Result<Matches> {
        let Located { found, missing } = self.disk.locate(pattern)?;
        let next = missing.split('/').next().unwrap_or_default();
        self.files.depend_on(&found);
        if is_broken_link(&self.files.root().join(&found)) && !is_supported(&found) {
            return self.behind_broken_link(&found, &missing, target);
        }
        if !missing.is_empty() && !is_glob(next) {
            self.files.depend_on(&join(&found, next));
            return Err(self.not_found(pattern, &found, next));
        }
        let place = self.files.root().join(&found);
        self.refuse_outputs(&place, &found)?;
        if missing.is_empty() && !place.is_dir() {
            return one_file(&found, target);
        }
        let matches = self.walk(&found, &missing, target)?;
        if matches.files.is_empty() && matches.strays.is_empty() {
            let is_copy = target.family == Family::Copy;
            let what = if is_copy { "file" } else { "picture or model" };
            let report = Diagnostic::new(format!("`{pattern}` matches no {what}"));
            let is_shallow = !missing.is_empty() && !missing.contains("**");
            let deeper = format!("**/{missing}");
            return Err(
                if is_shallow && !self.walk(&found, &deeper, target)?.files.is_empty() {
                    report.hint(format!(
                        "`{}` also looks in the folders below",
                        join(&found, &deeper)
                    ))
                } else if is_copy {
                    report
                } else {
                    report.hint(supported_hint(
                        matches.unread.first().map_or("", String::as_str),
                    ))
                },
            );
        }
        Ok(matches)
    }

    /// The files below `link` that the target was last baked from. They will fail, and so keep their outputs.
    fn last_baked_from(&self, link: &str, target: &WrittenTarget) -> Vec<String> {
        let mut paths = recorded_inputs(&self.baked_into.join(&target.name));
        paths.retain(|path| {
            path.strip_prefix(link)
                .is_some_and(|rest| rest.starts_with('/'))
        });
        paths
    }

    /// The matches of an entry whose own path goes through a broken link.
    fn behind_broken_link(
        &self,
        link: &str,
        rest: &str,
        target: &WrittenTarget,
    ) -> Result<Matches> {
        let fixed: Vec<_> = rest.split('/').take_while(|part| !is_glob(part)).collect();
        let fixed = tidy(&join(link, &fixed.join("/")));
        let was_file = || recorded_inputs(&self.baked_into.join(&target.name)).contains(&fixed);
        let folder = if is_supported(&fixed) || was_file() {
            split(&fixed).0
        } else {
            &fixed
        };
        let pattern = Pattern::new(tidy(&join(link, rest)).as_str())?;
        let paths = self
            .last_baked_from(link, target)
            .into_iter()
            .filter(|path| pattern.covers(path));
        let files: Vec<String> = paths
            .filter_map(|path| Some(path.get(folder.len() + 1..)?.into()))
            .collect();
        // With nothing to keep, the link itself fails.
        let (folder, files) = if files.is_empty() {
            (split(link).0, vec![split(link).1.into()])
        } else {
            (folder, files)
        };
        Ok(Matches {
            folder: folder.into(),
            files,
            is_unreachable: true,
            ..Matches::default()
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
    fn walk(&self, folder: &str, glob: &str, target: &WrittenTarget) -> Result<Matches> {
        let pattern = (!glob.is_empty()).then(|| Pattern::new(glob)).transpose()?;
        let is_matched = |path: &str| pattern.as_ref().is_none_or(|pattern| pattern.matches(path));
        let is_wanted = |path: &str| (takes(target, path) || is_packed(glob)) && is_matched(path);
        let root = self.files.root().join(folder);
        let mut walk = WalkDir::new(&root).follow_links(true).min_depth(1);
        if !glob.is_empty() && !glob.contains("**") {
            walk = walk.max_depth(glob.split('/').count());
        }
        let mut matches = Matches {
            folder: folder.into(),
            ..Matches::default()
        };
        let mut baked_folders = Vec::new();
        let admits = |entry: &DirEntry| {
            if is_clutter(&entry.file_name().to_string_lossy()) {
                return false;
            }
            if !entry.file_type().is_dir() && !entry.path_is_symlink() {
                return true;
            }
            let real = fs::canonicalize(entry.path()).unwrap_or_default();
            let is_baked =
                (holds_record(&real) && !holds_index(&real)) || self.target_folders.contains(&real);
            baked_folders.extend(is_baked.then(|| entry.path().to_owned()));
            !is_baked && self.output.as_ref() != Some(&real) && !self.is_baked(&real)
        };
        let files = &mut matches.files;
        for entry in walk.into_iter().filter_entry(admits) {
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
            // A broken link with no extension may have been a folder.
            if is_wanted(&below) && (path.extension().is_some() || !is_broken_link(path)) {
                if below.contains(char::REPLACEMENT_CHARACTER) && !root.join(&below).exists() {
                    bail!(
                        "the name of `{}` is not valid Unicode; rename it",
                        join(folder, &below)
                    );
                }
                files.push(below);
            } else if unread::advice(&below).is_some() && is_matched(&below) {
                matches.unread.push(below);
            } else if is_broken_link(path) && may_lead_to_matches(&below, glob) {
                let link = join(folder, &below);
                self.files.depend_on(&link);
                matches.is_unreachable = true;
                let known = self
                    .last_baked_from(&link, target)
                    .into_iter()
                    .map(|path| format!("{below}{}", &path[link.len()..]));
                let known: Vec<_> = known.filter(|path| is_wanted(path)).collect();
                // One with an extension is a link to some other kind of file.
                files.extend((known.is_empty() && path.extension().is_none()).then_some(below));
                files.extend(known);
            }
        }
        files.sort_unstable();
        self.files.note_listing(folder, &target.name, files);
        matches.unread.sort();
        let strays = baked_folders
            .iter()
            .flat_map(|folder| strays(folder))
            .map(|path| below(&path, &root));
        matches.strays = strays.filter(|path| is_wanted(path)).collect();
        Ok(matches)
    }

    /// Whether a real path is in the folder of a target, or of one that this build will remove.
    fn is_baked(&self, real: &Path) -> bool {
        let is_stale =
            |folder: &Path| folder.parent() == self.output.as_deref() && holds_record(folder);
        let is_current = |folder: &Path| self.target_folders.contains(folder);
        real.ancestors()
            .any(|folder| is_current(folder) || is_stale(folder))
    }
}

fn holds_record(folder: &Path) -> bool {
    folder.join(RECORD_NAME).exists()
}

/// The files in a folder of outputs that its record does not account for.
fn strays(folder: &Path) -> Vec<PathBuf> {
    let ours = recorded_outputs(folder);
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let entries = walk
        .filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy()))
        .flatten();
    let is_stray = |entry: &DirEntry| {
        !ours.contains(&composed(&below(entry.path(), folder)))
            && entry
                .metadata()
                .is_ok_and(|file| !file.is_dir() && file.len() > 0)
    };
    entries.filter(is_stray).map(DirEntry::into_path).collect()
}

/// Whether `glob` could match anything below `folder`.
fn may_lead_to_matches(folder: &str, glob: &str) -> bool {
    let mut parts = glob.split('/');
    for name in folder.split('/') {
        match parts.next() {
            Some(part) if part.is_empty() || part.contains("**") => return true,
            Some(part) if Pattern::new(part).is_ok_and(|part| part.matches(name)) => {}
            _ => return false,
        }
    }
    parts.next().is_some()
}

fn one_file(path: &str, target: &WrittenTarget) -> Result<Matches> {
    if !takes(target, path) && !is_packed(path) {
        let message = format!("`{path}` is not a kind of picture or model that can be baked");
        return Err(Diagnostic::new(message).hint(supported_hint(path)));
    }
    let (folder, name) = split(path);
    Ok(Matches {
        folder: folder.into(),
        files: vec![name.into()],
        is_file: true,
        ..Matches::default()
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
    let below = String::from_utf8_lossy(bytes);
    let below = below.trim_start_matches(std::path::is_separator);
    match cfg!(windows) {
        true => below.replace('\\', "/"),
        false => below.into(),
    }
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
    if is_broken_link(path) {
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
