//! The index of all targets. It lies directly in the output folder, which has a separate record for it.

use std::collections::{BTreeMap, HashMap};

use crate::bake::context::Context;
use crate::cache::{Commit, Method, NewFile, Outputs, Record, RecordEntry, TargetFolder};
use crate::diagnostic::Result;
use crate::export::index;
use crate::files::{Digest, RECORD_NAME};
use crate::listing::Listing;
use crate::manifest::Indexed;

pub struct Index<'a> {
    pub folder: TargetFolder<'a>,
    files: Vec<NewFile<'static>>,
}

impl<'a> Index<'a> {
    /// `known` has the listings of the targets that were just built or checked. The rest are read from their records.
    pub fn new(
        context: &Context,
        outputs: &'a Outputs<'a>,
        indexed: &Indexed,
        mut known: HashMap<String, Vec<Listing>>,
    ) -> Result<Self> {
        let recorded = |target: &str| {
            let folder = TargetFolder::open(outputs, target).ok()?;
            Some(folder.record.listings().cloned().collect())
        };
        let targets = Vec::from_iter(indexed.targets.iter().map(|target| {
            let listings = known.remove(target).or_else(|| recorded(target));
            (target.as_str(), listings.unwrap_or_default())
        }));
        let (texts, warnings) = index::files(&targets, indexed.is_pack);
        warnings
            .into_iter()
            .for_each(|warning| context.warn(warning));
        let file = |(name, text): (&str, String)| NewFile::new(name, text.into_bytes(), None);
        Ok(Self {
            folder: TargetFolder::of_index(outputs)?,
            files: texts.into_iter().map(file).collect(),
        })
    }

    /// Each file's path relative to the manifest, with its digest. `index.json` comes first.
    pub fn outputs(&self) -> Vec<(String, Digest)> {
        let outputs = self.files.iter().map(|file| &file.output);
        outputs
            .map(|output| (self.folder.path_of(&output.name), output.digest))
            .collect()
    }

    fn record(&self) -> Record {
        let outputs = Vec::from_iter(self.files.iter().map(|file| file.output.clone()));
        let key = Digest::of_parts(outputs.iter().map(|output| output.digest));
        let entry = RecordEntry {
            outputs,
            ..RecordEntry::new(key, Method::new(BTreeMap::new()))
        };
        Record {
            atlas: Some(entry),
            ..Record::default()
        }
    }

    pub fn write(&self) -> Result<Commit> {
        self.folder.write(&self.files)?;
        Ok(self.folder.commit(&self.record()))
    }

    /// What a build would change, if anything.
    pub fn staleness(&self) -> Option<String> {
        let record = self.record();
        let is_missing_or_old = |file: &&NewFile| {
            self.folder
                .damage(std::slice::from_ref(&file.output))
                .is_some()
        };
        let file = self
            .files
            .iter()
            .find(is_missing_or_old)
            .map(|file| &*file.output.name);
        let file = file.or((!self.folder.holds(&record)).then_some(RECORD_NAME))?;
        Some(format!(
            "{} must be written again",
            self.folder.path_of(file)
        ))
    }
}
