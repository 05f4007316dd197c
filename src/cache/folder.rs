//! A target's folder. It changes only files that the record, or the state's copy of it, shows to be ours.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock};

use super::kept;
use super::outputs::{Outputs, join};
use super::owner::{self, Owner};
use super::record::{self, Header, Output, Parsed, Record};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::files::{
    Digest, RECORD_NAME, is_blank, lock, patiently, replace_files, temporary_paths,
};
use crate::manifest::spelling::folded;
use crate::sidecar::{Base, Sidecar, Written};

pub struct TargetFolder<'a> {
    pub(super) outputs: &'a Outputs<'a>,
    /// Relative to the manifest.
    pub path: String,
    /// The record as it was found.
    pub record: Record,
    /// What the record's damaged lines and the state's copy still tell. It serves only to keep the outputs of what fails.
    pub salvaged: Record,
    pub(super) found_header: Option<Header>,
    header: Header,
    found_digest: Option<Digest>,
    copy_is_current: bool,
    /// There is a record, but not even its header can be read, so any file here may be ours.
    is_damaged: bool,
    ownership: Mutex<Ownership>,
    /// The GUIDs of the recorded `.meta` files. They are collected when a new GUID is first needed.
    pub(super) guids: OnceLock<HashSet<String>>,
}

#[derive(Default)]
struct Ownership {
    claims: BTreeMap<String, Claim>,
    /// Maps the case-folded form of each name in `claims` to that name.
    spellings: HashMap<String, String>,
    /// The outputs of this build: maps each case-folded name to the real name, and to the input or target that makes it.
    taken: HashMap<String, (String, String)>,
    journal: Option<File>,
    written: usize,
    warnings: Vec<String>,
}

/// An output to write.
pub struct NewFile<'a> {
    pub output: Output,
    pub(super) bytes: Cow<'a, [u8]>,
    /// Set for a file that an editor also writes to, and that is merged with what is there.
    pub(super) sidecar: Option<Sidecar>,
}

impl<'a> NewFile<'a> {
    pub fn new(name: &str, bytes: impl Into<Cow<'a, [u8]>>, sidecar: Option<Sidecar>) -> Self {
        let bytes = bytes.into();
        let output = Output {
            written: sidecar.map(|sidecar| sidecar.written(&String::from_utf8_lossy(&bytes))),
            ..Output::new(name.into(), Digest::of_file(name, &bytes))
        };
        Self {
            output,
            bytes,
            sidecar,
        }
    }
}

#[derive(Clone, Default)]
struct Claim {
    /// The digests of the contents that fxbake may have written to this file.
    digests: Vec<Digest>,
    /// The record lists the file, so it is restored whatever it holds now.
    listed: bool,
    /// A build was stopped while writing it, so a temporary file may be left.
    interrupted: bool,
    /// For a sidecar, the values that we last gave it.
    written: Option<Written>,
}

/// What [`TargetFolder::commit`] did.
#[derive(Default)]
pub struct Commit {
    pub written: usize,
    pub removed: usize,
    /// The record's digest, if there is a record.
    pub record: Option<Digest>,
    pub warnings: Vec<String>,
    pub errors: Vec<Diagnostic>,
}

impl Claim {
    fn base(&self) -> Base<'_> {
        match &self.written {
            Some(written) => Base::Written(written),
            None if self.digests.is_empty() => Base::Never,
            None => Base::Unknown,
        }
    }
}

impl Ownership {
    fn claim(&mut self, output: &Output) -> &mut Claim {
        let claim = self.claims.entry(output.name.clone()).or_default();
        claim.digests.push(output.digest);
        claim.written = claim.written.take().or_else(|| output.written.clone());
        claim
    }
}

impl<'a> TargetFolder<'a> {
    /// Fails if another manifest bakes into the target's folder.
    pub fn open(outputs: &'a Outputs<'a>, target: &str) -> Result<Self> {
        let clash = format!("a target `{target}`");
        Self::open_alone(
            outputs,
            outputs.path_of(target),
            &clash,
            "rename one of the targets",
        )
    }

    /// The output folder itself, which holds the index. Fails if another manifest writes its index there.
    pub fn of_index(outputs: &'a Outputs<'a>) -> Result<Self> {
        Self::open_alone(
            outputs,
            outputs.folder.into(),
            "an `index`",
            "leave `index` out of one",
        )
    }

    /// Opens a folder, and fails if another manifest uses it. For the error, `clash` names what both manifests have, and
    /// `advice` is one way to fix that.
    fn open_alone(
        outputs: &'a Outputs<'a>,
        path: String,
        clash: &str,
        advice: &str,
    ) -> Result<Self> {
        let folder = Self::read(outputs, path)?;
        if let Some(header) = &folder.found_header
            && let Owner::Other(manifest) = owner::owner(outputs, &folder.path, header)
            && owner::bakes_into(&manifest, &outputs.place(&folder.path))
        {
            let other = owner::shown(outputs, &manifest);
            outputs.files.depend_on(&other);
            let error = Diagnostic::new(format!(
                "{} holds the outputs of {other}, which also has {clash}",
                folder.path
            ));
            return Err(error
                .in_file(outputs.manifest)
                .hint(format!("{advice}, or give one manifest another `output`")));
        }
        Ok(folder)
    }

    pub(super) fn read(outputs: &'a Outputs<'a>, path: String) -> Result<Self> {
        let header = owner::header(outputs, &path);
        let record_path = join(&path, RECORD_NAME);
        let text = fs::read(outputs.place(&record_path)).ok();
        let copy = outputs.copy_of_record(&path);
        let copy_is_current = copy.as_ref().map(String::as_bytes) == text.as_deref();
        let copy = Parsed::of_intact(&copy.unwrap_or_default());
        let (found, copy) = match copy_is_current {
            true => (copy, Parsed::default()),
            false => (Parsed::new(text.as_deref().unwrap_or_default()), copy),
        };
        if found
            .header
            .as_ref()
            .is_some_and(|header| header.version > record::VERSION)
        {
            let error = Diagnostic::new("a newer version of fxbake wrote this folder");
            return Err(error
                .in_file(record_path)
                .hint("update fxbake, or delete the folder"));
        }

        let mut ownership = Ownership::default();
        for output in &found.listed {
            ownership.claim(output).listed = true;
        }
        for output in &found.intended {
            ownership.claim(output).interrupted = true;
        }
        for output in &copy.listed {
            ownership.claim(output);
        }
        let mut salvaged = copy.record;
        salvaged.inputs.extend(found.damaged.inputs);
        salvaged.atlas = found.damaged.atlas.or(salvaged.atlas);
        ownership.spellings = ownership
            .claims
            .keys()
            .map(|name| (folded(name), name.clone()))
            .collect();

        Ok(Self {
            outputs,
            path,
            is_damaged: text.is_some() && found.header.is_none(),
            record: found.record,
            salvaged,
            found_header: found.header,
            header,
            found_digest: text.map(|text| Digest::of_file(RECORD_NAME, &text)),
            copy_is_current,
            ownership: Mutex::new(ownership),
            guids: OnceLock::new(),
        })
    }

    pub fn target(&self) -> &str {
        &self.header.target
    }

    /// An output's path relative to the manifest.
    pub fn path_of(&self, name: &str) -> String {
        join(&self.path, name)
    }

    pub(super) fn place(&self, name: &str) -> PathBuf {
        self.outputs.place(&self.path_of(name))
    }

    fn digest(&self, name: &str) -> Option<Digest> {
        self.outputs.files.output_digest(&self.path_of(name))
    }

    /// Describes the first of `outputs` that is missing or edited, if any.
    pub fn damage(&self, outputs: &[Output]) -> Option<String> {
        outputs
            .iter()
            .find_map(|output| match self.digest(&output.name) {
                Some(digest) if digest == output.digest || self.is_current_sidecar(output) => None,
                Some(_) => Some(format!("{} was edited", self.path_of(&output.name))),
                None => Some(format!("{} is missing", self.path_of(&output.name))),
            })
    }

    fn is_blank(&self, name: &str) -> bool {
        fs::read(self.place(name)).is_ok_and(|bytes| is_blank(&bytes))
    }

    /// Reserves the names of `outputs` for `source`, an input or a target. Fails if another output has one of the names.
    pub fn reserve(&self, source: &str, outputs: &[Output]) -> Result<()> {
        let taken = &mut lock(&self.ownership).taken;
        for Output { name, .. } in outputs {
            if !record::stays_inside(name) {
                bail!("the output `{name}` would lie outside {}", self.path);
            }
            let key = folded(name);
            match taken.get(&key) {
                None => drop(taken.insert(key, (name.clone(), source.to_owned()))),
                Some((other, owner)) if other == name => {
                    bail!(
                        "its output {} is also an output of {owner}",
                        self.path_of(name)
                    )
                }
                Some((other, owner)) => bail!(
                    "its output {} and {owner}'s {other} are one file on a disk that ignores letter case",
                    self.path_of(name)
                ),
            }
        }
        Ok(())
    }

    /// Writes those of `files` that differ from what is there, in order. If one cannot be written, none is.
    pub fn write(&self, files: &[NewFile]) -> Result<()> {
        let (mut changed, mut contents) = (Vec::new(), Vec::new());
        for file in files {
            if let Some(bytes) = self.bytes_to_write(file)? {
                self.check_writable(&file.output.name)
                    .map_err(|error| self.cannot("write", &file.output.name, &error))?;
                changed.push(file.output.clone());
                contents.push((self.place(&file.output.name), bytes));
            }
        }
        if !changed.is_empty() {
            self.declare(&changed)
                .map_err(|error| self.cannot("write", RECORD_NAME, &error))?;
            let contents: Vec<_> = contents
                .iter()
                .map(|(place, bytes)| (place.clone(), &**bytes))
                .collect();
            let times = replace_files(&contents)
                .map_err(|(index, error)| self.cannot("write", &changed[index].name, &error))?;
            // A sidecar may have been merged, and then has another digest.
            for (output, time) in changed
                .iter()
                .zip(times)
                .filter(|(output, _)| output.written.is_none())
            {
                self.outputs
                    .files
                    .note_written(&self.path_of(&output.name), time, output.digest);
            }
            lock(&self.ownership).written += changed.len();
        }
        Ok(())
    }

    /// The bytes to write for `file`, or `None` if it is up to date. A file that the user edited is first backed up.
    fn bytes_to_write<'f>(&self, file: &'f NewFile) -> Result<Option<Cow<'f, [u8]>>> {
        let Output { name, digest, .. } = &file.output;
        self.remove_other_spelling(name);
        let path = self.path_of(name);
        let place = self.outputs.place(&path);
        let Ok(metadata) = fs::symlink_metadata(&place) else {
            return Ok(Some(Cow::Borrowed(&file.bytes)));
        };
        let claim = lock(&self.ownership)
            .claims
            .get(name)
            .cloned()
            .unwrap_or_default();
        if self.outputs.is_source(&path) || (!claim.listed && self.outputs.is_linked_source(&path))
        {
            bail!("its output {path} is itself an input, and an input is never overwritten");
        }
        let found = self.digest(name);
        if found == Some(*digest) {
            return Ok(None);
        }
        // A symlink can be replaced safely, since that does not touch its target.
        if found.is_some_and(|digest| claim.digests.contains(&digest))
            || (claim.listed && !metadata.is_file())
        {
            return Ok(Some(Cow::Borrowed(&file.bytes)));
        }
        if metadata.is_file() {
            let existing = fs::read(&place).map_err(|error| self.cannot("read", name, &error))?;
            if is_blank(&existing) {
                return Ok(Some(Cow::Borrowed(&file.bytes)));
            }
            if let Some(sidecar) = file.sidecar {
                let text = String::from_utf8_lossy(&existing);
                let merged = sidecar.merge(&text, claim.base(), &file.text());
                return Ok((merged.as_bytes() != existing).then(|| merged.into_bytes().into()));
            }
            if self.is_damaged || !claim.digests.is_empty() {
                self.check_writable(name)
                    .map_err(|error| self.cannot("write", name, &error))?;
                let copy = kept::keep(self.outputs, self.target(), name, &existing)
                    .map_err(|error| self.cannot("keep a copy of the edited", name, &error))?;
                let warning = format!(
                    "{path} was edited, so it is restored, and the edited file is kept as {copy}"
                );
                lock(&self.ownership).warnings.push(warning);
                return Ok(Some(Cow::Borrowed(&file.bytes)));
            }
        }
        self.outputs.note_obstacle(path.clone(), found);
        let error = Diagnostic::new(format!("{path} is in the way, and fxbake did not write it"));
        Err(error.hint("move or delete that file; fxbake overwrites only its own"))
    }

    /// Renames the file `old` to `new`, and copies its claim to the new name.
    pub(super) fn rename(&self, old: &str, new: &str) -> io::Result<()> {
        let place = self.place(new);
        place.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(self.place(old), place)?;
        let claims = &mut lock(&self.ownership).claims;
        let claim = claims.get(old).cloned().unwrap_or_default();
        claims.insert(new.into(), claim);
        Ok(())
    }

    /// Removes an old output whose name differs from `name` only in case. Otherwise, after `Hero.png` is renamed `hero.png`
    /// on a case-insensitive disk, removing the old output would delete the new one.
    fn remove_other_spelling(&self, name: &str) {
        let ownership = lock(&self.ownership);
        let other = ownership
            .spellings
            .get(&folded(name))
            .filter(|other| *other != name);
        if let Some(other) = other.filter(|_| !ownership.claims.contains_key(name)) {
            let _ = self.remove(other, &ownership.claims[other]);
        }
    }

    /// Adds to the record that `outputs` are about to be written.
    fn declare(&self, outputs: &[Output]) -> io::Result<()> {
        let mut ownership = lock(&self.ownership);
        let is_first = ownership.journal.is_none();
        let text = record::intent_text(is_first.then_some(&self.header), outputs);
        let journal = match &mut ownership.journal {
            Some(journal) => journal,
            empty => empty.insert(self.open_journal()?),
        };
        journal.write_all(text.as_bytes())?;
        for output in outputs {
            ownership.claim(output);
        }
        Ok(())
    }

    fn open_journal(&self) -> io::Result<File> {
        self.check_writable(RECORD_NAME)?;
        if self.outputs.copy_of_record(&self.path).is_none() {
            self.outputs.keep_copy_of_record(&self.path, Some(""));
        }
        fs::create_dir_all(self.outputs.place(&self.path))?;
        File::options()
            .append(true)
            .create(true)
            .open(self.place(RECORD_NAME))
    }

    /// The files of ours that `record` does not list and that are still there.
    pub fn leftovers(&self, record: &Record) -> Vec<String> {
        let unlisted = self.unlisted(record).into_iter();
        let ours = unlisted.filter(|(name, claim)| {
            self.digest(name)
                .is_some_and(|digest| claim.digests.contains(&digest))
        });
        ours.map(|(name, _)| self.path_of(&name)).collect()
    }

    fn unlisted(&self, record: &Record) -> Vec<(String, Claim)> {
        let listed: HashSet<_> = record.outputs().map(|output| &output.name).collect();
        let ownership = lock(&self.ownership);
        let unlisted = ownership
            .claims
            .iter()
            .filter(|(name, _)| !listed.contains(name));
        unlisted
            .map(|(name, claim)| (name.clone(), claim.clone()))
            .collect()
    }

    /// Whether the folder already holds `record`.
    pub fn holds(&self, record: &Record) -> bool {
        self.found_digest == self.text_of(record, &[]).map(Digest::of)
    }

    fn text_of(&self, record: &Record, unremoved: &[Output]) -> Option<String> {
        let text = |header| record.to_text(header) + &record::intent_text(None, unremoved);
        // In a clone whose folder has another name, the path back to the manifest differs. That alone is no reason to rewrite the record.
        let as_found = self.found_header.as_ref().filter(|found| {
            **found != self.header
                && found.target == self.header.target
                && owner::is_outside(&self.path)
                && matches!(
                    owner::owner(self.outputs, &self.path, found),
                    Owner::Unknown
                )
        });
        let as_found = as_found
            .map(text)
            .filter(|text| Some(Digest::of(text)) == self.found_digest);
        (record.entries().next().is_some() || !unremoved.is_empty())
            .then(|| as_found.unwrap_or_else(|| text(&self.header)))
    }

    /// Removes our files that `record` does not list, then writes it. With an empty record, nothing of ours is left.
    pub fn commit(&self, record: &Record) -> Commit {
        let mut commit = Commit {
            warnings: std::mem::take(&mut lock(&self.ownership).warnings),
            ..Commit::default()
        };
        let journal = lock(&self.ownership).journal.take();
        let has_journal = journal.map(drop).is_some();
        self.remove_temporaries();
        let unremoved = self.remove_unlisted(record, &mut commit);

        commit.written = lock(&self.ownership).written;
        // If the state's copy equals the record on disk, we wrote that text, and an unchanged record need not be turned into text again.
        let is_as_written = self.copy_is_current
            && !has_journal
            && self.found_header.as_ref() == Some(&self.header);
        if is_as_written
            && *record == self.record
            && lock(&self.ownership)
                .claims
                .values()
                .all(|claim| !claim.interrupted)
        {
            commit.record = self.found_digest;
            return commit;
        }

        let text = self.text_of(record, &unremoved);
        commit.record = text.as_ref().map(Digest::of);
        let changed = has_journal || commit.record != self.found_digest;
        if changed && let Err(error) = self.replace_record(text.as_deref()) {
            commit
                .errors
                .push(self.cannot("write", RECORD_NAME, &error));
            commit.record = self.digest(RECORD_NAME);
        } else if changed || !self.copy_is_current {
            self.outputs
                .keep_copy_of_record(&self.path, text.as_deref());
        }
        if text.is_none() {
            let _ = fs::remove_dir(self.outputs.place(&self.path));
        }
        commit
    }

    fn replace_record(&self, text: Option<&str>) -> io::Result<()> {
        self.check_writable(RECORD_NAME)?;
        let place = self.place(RECORD_NAME);
        match text {
            Some(text) => replace_files(&[(place, text.as_bytes())])
                .map(drop)
                .map_err(|(_, error)| error),
            None => patiently(|| fs::remove_file(&place)),
        }
    }

    fn remove_temporaries(&self) {
        let ownership = lock(&self.ownership);
        let begun = ownership
            .claims
            .iter()
            .filter(|(_, claim)| claim.interrupted);
        for name in begun.map(|(name, _)| name.as_str()).chain([RECORD_NAME]) {
            for temporary in temporary_paths(&self.place(name)) {
                let _ = fs::remove_file(temporary);
            }
        }
    }

    /// Returns the files that could not be removed, which stay ours.
    fn remove_unlisted(&self, record: &Record, commit: &mut Commit) -> Vec<Output> {
        let mut unremoved = Vec::new();
        for (name, claim) in self.unlisted(record) {
            match self.remove(&name, &claim) {
                Ok(true) => commit.removed += 1,
                Ok(false) if claim.listed && self.place(&name).is_file() => {
                    commit.warnings.extend(self.why_kept(&name));
                }
                Ok(false) => {}
                Err(error) => {
                    commit.errors.push(self.cannot("remove", &name, &error));
                    unremoved.extend(self.digest(&name).map(|digest| Output::new(name, digest)));
                    continue;
                }
            }
            let folders = name
                .rmatch_indices('/')
                .map(|(end, _)| self.place(&name[..end]));
            let _ = folders.into_iter().try_for_each(fs::remove_dir);
        }
        unremoved
    }

    /// The warning for a file that is no longer an output and was not removed.
    fn why_kept(&self, name: &str) -> Option<String> {
        let why = match Sidecar::named(name) {
            None => "it was edited or is used as an input, so it is kept",
            Some(Sidecar::Unity) => {
                "it holds a GUID and settings that scenes may use, so it is left behind"
            }
            Some(Sidecar::Godot) => return None,
        };
        let path = self.path_of(name);
        Some(format!("{path} is no longer an output, but {why}"))
    }

    /// Removes a file if it holds what we wrote, and says whether it did.
    fn remove(&self, name: &str, claim: &Claim) -> io::Result<bool> {
        let is_ours = self
            .digest(name)
            .is_some_and(|digest| claim.digests.contains(&digest));
        if !(is_ours || (claim.listed && self.is_blank(name)))
            || self.outputs.is_source(&self.path_of(name))
        {
            return Ok(false);
        }
        self.check_writable(name)?;
        patiently(|| fs::remove_file(self.place(name))).map(|()| true)
    }

    /// Fails for a read-only file. Unix would let it be replaced or removed, so the flag is checked explicitly.
    fn check_writable(&self, name: &str) -> io::Result<()> {
        match fs::symlink_metadata(self.place(name)) {
            Ok(file) if file.is_file() && file.permissions().readonly() => {
                Err(io::ErrorKind::PermissionDenied.into())
            }
            _ => Ok(()),
        }
    }

    fn cannot(&self, verb: &str, name: &str, error: &io::Error) -> Diagnostic {
        self.outputs.has_io_error.store(true, Ordering::Relaxed);
        let report = Diagnostic::new(format!("cannot {verb} {}: {error}", self.path_of(name)));
        if self.check_writable(name).is_ok() {
            return report;
        }
        let folder = &self.path;
        report.hint(format!(
            "it is read-only; check the target's folder out, as with `p4 edit {folder}/...`, or make it writable"
        ))
    }
}
