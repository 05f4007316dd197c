//! One target's folder and inputs during a build, and what its record says of them.

use std::sync::{Arc, Mutex};

use super::Memory;
use crate::bake::context::Context;
use crate::bake::encode::Bundle;
use crate::bake::product::Product;
use crate::bake::report::InputState;
use crate::bake::survey::task::Task;
use crate::bake::survey::{explain, keys};
use crate::cache::{NewFile, Record, RecordEntry, TargetFolder};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::files::lock;
use crate::listing::Listing;
use crate::plan::Target;
use crate::settings::TargetKind;
use crate::sidecar::Sidecar;

pub struct OpenTarget<'a> {
    pub context: &'a Context<'a>,
    pub target: &'a Target,
    pub tasks: Vec<Task<'a>>,
    pub folder: TargetFolder<'a>,
    pub memory: Arc<Mutex<Memory>>,
}

/// The state of one input during a build.
pub struct Slot {
    pub state: InputState,
    /// For a failed input, its last good entry.
    pub entry: Option<Arc<RecordEntry>>,
    /// A member's drawings and files, which wait here for the other members.
    pub product: Product,
}

/// Files to write, and the entry that is to list them.
pub struct Publication<'a> {
    /// The input or target that the files are made from, for errors.
    pub source: &'a str,
    pub bundle: &'a Bundle,
    pub previous: Option<&'a RecordEntry>,
    pub entry: &'a mut RecordEntry,
}

impl Slot {
    pub fn has_failed(&self) -> bool {
        matches!(self.state, InputState::Failed(_))
    }
}

impl OpenTarget<'_> {
    /// The input's entry in the record from the previous build.
    pub fn previous(&self, index: usize) -> Option<&RecordEntry> {
        self.entry_in(&self.folder.record, index).map(Arc::as_ref)
    }

    /// The entry to keep if the input is not baked. A damaged record may have lost it.
    pub fn last_good(&self, index: usize) -> Option<Arc<RecordEntry>> {
        let records = [&self.folder.record, &self.folder.salvaged];
        records
            .into_iter()
            .find_map(|record| self.entry_in(record, index))
            .cloned()
    }

    fn entry_in<'r>(&self, record: &'r Record, index: usize) -> Option<&'r Arc<RecordEntry>> {
        let task = &self.tasks[index];
        let entry = record.inputs.get(&task.input.name);
        // An atlas's inputs have no outputs. An entry that has some dates from when the target was of another kind.
        entry.filter(|entry| task.has_own_files() || entry.outputs.is_empty())
    }

    pub fn first_slot(&self, index: usize) -> Slot {
        match &self.tasks[index].wanted {
            Ok(wanted) => Slot {
                state: InputState::Cached,
                entry: Some(wanted.clone()),
                product: Product::default(),
            },
            Err(error) => self.failed_slot(index, error.clone()),
        }
    }

    pub fn failed_slot(&self, index: usize, error: Diagnostic) -> Slot {
        Slot {
            state: InputState::Failed(error.into()),
            entry: self.last_good(index),
            product: Product::default(),
        }
    }

    /// Why an input's recorded result will not do, or `None` if it is up to date or has failed.
    pub fn staleness(&self, index: usize) -> Option<String> {
        self.change(
            self.previous(index),
            self.tasks[index].wanted.as_ref().ok()?,
        )
    }

    pub fn change(&self, previous: Option<&RecordEntry>, wanted: &RecordEntry) -> Option<String> {
        let reason =
            explain::change(previous, wanted).or_else(|| self.folder.damage(&previous?.outputs));
        reason.or_else(|| self.context.force.then(|| "it was forced".into()))
    }

    /// An input's product, if all of it is in memory or in the local cache.
    pub fn cached(&self, index: usize, entry: &RecordEntry) -> Option<Product> {
        let (task, mut product) = (&self.tasks[index], Product::default());
        for key in entry.drawings.iter().filter(|_| task.is_member()) {
            let in_memory = lock(&self.memory).drawings.get(key).cloned();
            let drawing = in_memory.or_else(|| self.context.drawing(*key).map(Arc::new));
            product.drawings.push(drawing?);
        }
        if task.has_own_files() {
            product.bundle = self.context.bundle(entry.key)?;
        }
        Some(product)
    }

    /// Writes the files of an input that is not a member of an atlas or a shared set.
    pub fn publish_input(
        &self,
        index: usize,
        bundle: &Bundle,
        entry: &mut RecordEntry,
    ) -> Result<()> {
        let (input, previous) = (self.tasks[index].input, self.previous(index));
        let publication = Publication {
            source: &input.path,
            bundle,
            previous,
            entry,
        };
        self.publish(&mut [publication], input.is_model())
            .map_err(|error| error.in_file(&input.path))
    }

    /// Writes the files of all `publications` or of none, and lists the files in their entries.
    ///
    /// While a slow picture format is being encoded, its old files stay. If the files `share_uvs`, the old files of
    /// every format stay, because a model with new UVs does not fit maps that were made for the old ones.
    pub fn publish(&self, publications: &mut [Publication], share_uvs: bool) -> Result<()> {
        let must_wait = share_uvs && publications.iter().any(|each| each.bundle.is_incomplete);
        let mut files = Vec::new();
        for Publication {
            source,
            bundle,
            previous,
            entry,
        } in publications
        {
            let ready = if must_wait { &[][..] } else { &bundle.files };
            let mut own: Vec<_> = ready.iter().map(|file| self.new_file(file)).collect();
            self.folder.assign_guids(&mut own);
            if !self.context.force && !bundle.is_incomplete {
                let outputs = previous.map_or(&[][..], |previous| &previous.outputs);
                self.folder.refuse_moved_sprites(outputs, &own)?;
            }
            entry.outputs = own.iter().map(|file| file.output.clone()).collect();
            entry.sizes.clone_from(&bundle.sizes);
            entry.listings = if must_wait {
                Vec::new()
            } else {
                bundle.listings.clone()
            };
            self.folder.reserve(source, &entry.outputs)?;
            files.extend(own);
            if must_wait || bundle.is_incomplete {
                entry.key = keys::unfinished(entry.key);
                let old = previous.iter().flat_map(|previous| &previous.outputs);
                let kept = old.filter(|old| !ready.iter().any(|file| file.name == old.name));
                entry.outputs.extend(kept.cloned());
                let old = previous.iter().flat_map(|previous| &previous.listings);
                let is_kept =
                    |old: &&Listing| !entry.listings.iter().any(|new| new.file == old.file);
                let kept = Vec::from_iter(old.filter(is_kept).cloned());
                entry.listings.extend(kept);
            }
        }
        self.folder.write(&files)
    }

    pub fn record(&self, slots: &[Slot], joint: Option<RecordEntry>) -> Record {
        let inputs = self
            .tasks
            .iter()
            .zip(slots)
            .filter_map(|(task, slot)| Some((task.input.name.clone(), slot.entry.clone()?)));
        Record {
            inputs: inputs.collect(),
            atlas: joint,
        }
    }

    fn new_file<'f>(&self, file: &'f OutputFile) -> NewFile<'f> {
        let sidecar = Sidecar::named(&file.name).filter(|_| self.target.kind != TargetKind::Copy);
        NewFile::new(&file.name, &file.bytes[..], sidecar)
    }
}
