//! The record in a target's folder: what each output was made from.
//!
//! Each line is a JSON object that stands alone. Lines are sorted, with a blank line between them, so git merges
//! changes to different inputs. A line that cannot be read, such as a conflict marker, is passed over.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::files::{Digest, RECORD_NAME};
use crate::listing::Listing;
use crate::sidecar::Written;

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    pub version: u32,
    #[serde(default)]
    pub target: String,
    /// The path from the target's folder to the manifest. There is none if they are on different drives.
    pub manifest: Option<String>,
}

/// Every fact that decides a result, apart from the contents of files. Keys and explanations both come from it.
#[derive(Debug)]
pub struct Method {
    /// A digest of the facts.
    pub id: Digest,
    pub facts: BTreeMap<String, String>,
}

impl PartialEq for Method {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Method {
    pub fn new(facts: BTreeMap<String, String>) -> Arc<Self> {
        let id = Digest::of_parts(facts.iter().flat_map(|(label, value)| [label, value]));
        Arc::new(Self { id, facts })
    }
}

/// One output, named relative to its target's folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub name: String,
    pub digest: Digest,
    /// Set for a sidecar, which an editor also writes to. `digest` is then of the text before it was merged.
    pub written: Option<Written>,
}

impl Output {
    pub fn new(name: String, digest: Digest) -> Self {
        Self {
            name,
            digest,
            written: None,
        }
    }
}

/// How one input was baked, or one atlas packed.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordEntry {
    pub key: Digest,
    pub method: Arc<Method>,
    /// The input, then the files that it needs. One that could not be read has no digest.
    pub files: Arc<[(String, Option<Digest>)]>,
    pub outputs: Vec<Output>,
    /// The cache keys of an input's drawings, one for each resolution.
    pub drawings: Arc<[Digest]>,
    pub sizes: Vec<Size>,
    /// What the index says of the outputs, if the target is in the index.
    pub listings: Vec<Listing>,
}

/// The download size and video memory, in bytes, of the outputs of one picture format and resolution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub image: String,
    pub resolution: f32,
    pub download: u64,
    pub video_memory: u64,
    /// The inputs that take most of an atlas's area, each with its share.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub largest: Vec<(String, f32)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub inputs: BTreeMap<String, Arc<RecordEntry>>,
    /// The files that belong to no one input: an atlas's pages, a shared set's maps, or the index.
    pub atlas: Option<RecordEntry>,
}

/// What a record's text says, damaged or not.
#[derive(Default)]
pub(super) struct Parsed {
    pub header: Option<Header>,
    pub record: Record,
    /// The entries whose lines are damaged but can still be read. Each has no drawings, and a key that no result has.
    pub damaged: Record,
    /// Every output that any line names, including lines that a later one replaced.
    pub listed: Vec<Output>,
    /// The outputs that a build was about to write when it was stopped.
    pub intended: Vec<Output>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    FxbakeRecord(Header),
    Method(String, BTreeMap<String, String>),
    Input(String, EntryLine),
    Atlas(EntryLine),
    Writing(String, Digest),
}

#[derive(Serialize, Deserialize)]
struct EntryLine {
    key: Digest,
    method: String,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    files: Arc<[(String, Option<Digest>)]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    outputs: Vec<(String, Digest)>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    sidecars: BTreeMap<String, Written>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    drawings: Arc<[Digest]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sizes: Vec<Size>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    listings: Vec<Listing>,
    /// A checksum of `drawings`, `sizes` and `listings`. A damaged output digest shows up against its file, but these would not.
    #[serde(default)]
    check: String,
}

impl RecordEntry {
    pub fn new(key: Digest, method: Arc<Method>) -> Self {
        Self {
            key,
            method,
            files: Arc::default(),
            outputs: Vec::new(),
            drawings: Arc::default(),
            sizes: Vec::new(),
            listings: Vec::new(),
        }
    }

    /// Copies the outputs of `earlier`, with their sizes and listings.
    pub fn keep_outputs_of(&mut self, earlier: &Self) {
        self.outputs.clone_from(&earlier.outputs);
        self.sizes.clone_from(&earlier.sizes);
        self.listings.clone_from(&earlier.listings);
    }
}

impl Size {
    /// Whether both are of the same picture format and resolution.
    pub fn is_same_set(&self, other: &Self) -> bool {
        (&self.image, self.resolution) == (&other.image, other.resolution)
    }

    /// Adds this to the sum for its picture format and resolution.
    pub fn add_to(&self, sums: &mut Vec<Self>) {
        match sums.iter_mut().find(|sum| sum.is_same_set(self)) {
            Some(sum) => {
                sum.download += self.download;
                sum.video_memory += self.video_memory;
            }
            None => sums.push(self.clone()),
        }
    }
}

impl Record {
    pub fn entries(&self) -> impl Iterator<Item = &RecordEntry> {
        self.inputs.values().map(Arc::as_ref).chain(&self.atlas)
    }

    pub fn input_paths(&self) -> impl Iterator<Item = &str> {
        self.inputs
            .values()
            .filter_map(|entry| Some(entry.files.first()?.0.as_str()))
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.entries().flat_map(|entry| &entry.outputs)
    }

    pub fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.entries().flat_map(|entry| &entry.listings)
    }

    /// The cache entries that the record names: each input's drawings, and its files if it has any.
    pub fn cache_keys(&self) -> Vec<Digest> {
        let keys = self.inputs.values().flat_map(|entry| {
            let bundle = (!entry.outputs.is_empty()).then_some(&entry.key);
            entry.drawings.iter().chain(bundle)
        });
        keys.copied().collect()
    }

    /// Whether it is the record of an index, which lies in the output folder itself and has no inputs.
    pub fn is_of_index(&self) -> bool {
        self.inputs.is_empty() && self.atlas.is_some()
    }

    pub(super) fn to_text(&self, header: &Header) -> String {
        let methods: BTreeMap<_, _> = self
            .entries()
            .map(|entry| (entry.method.id, &entry.method.facts))
            .collect();
        let methods = methods
            .into_iter()
            .map(|(id, facts)| Line::Method(id.short(), facts.clone()));
        let inputs = self
            .inputs
            .iter()
            .map(|(name, entry)| Line::Input(name.clone(), entry.as_ref().into()));
        let atlas = self.atlas.iter().map(|entry| Line::Atlas(entry.into()));
        let header = [Line::FxbakeRecord(header.clone())];
        let lines = header.into_iter().chain(methods).chain(inputs).chain(atlas);
        let lines: Vec<Line> = lines.collect();
        let texts: Vec<String> = lines.par_iter().map(Line::to_text).collect();
        texts.join("\n")
    }
}

/// Lines to append to a record before `outputs` are written, so that they are known as ours after a crash.
pub(super) fn intent_text(header: Option<&Header>, outputs: &[Output]) -> String {
    let header = header.cloned().map(Line::FxbakeRecord);
    let intents = outputs
        .iter()
        .map(|output| Line::Writing(output.name.clone(), output.digest));
    let lines = header.into_iter().chain(intents);
    // Each starts with a line end, in case a full disk cut the line before it short.
    lines
        .flat_map(|line| ["\n".to_owned(), line.to_text()])
        .collect()
}

fn check(drawings: &[Digest], sizes: &[Size], listings: &[Listing]) -> String {
    let text = match listings {
        [] => serde_json::to_vec(&(drawings, sizes)),
        _ => serde_json::to_vec(&(drawings, sizes, listings)),
    };
    Digest::of(text.expect("sizes and listings are plain data")).short()
}

fn read(folder: &Path) -> Parsed {
    Parsed::new(&std::fs::read(folder.join(RECORD_NAME)).unwrap_or_default())
}

/// The names of the files in a target's folder that its record shows to be ours.
pub fn recorded_outputs(folder: &Path) -> HashSet<String> {
    let Parsed {
        listed, intended, ..
    } = read(folder);
    listed
        .into_iter()
        .chain(intended)
        .map(|output| output.name)
        .collect()
}

/// Whether `folder` is an output folder with an index, and not a target's.
pub fn holds_index(folder: &Path) -> bool {
    read(folder).record.is_of_index()
}

/// The paths of the inputs that a target's folder was baked from.
pub fn recorded_inputs(folder: &Path) -> Vec<String> {
    read(folder)
        .record
        .input_paths()
        .map(str::to_owned)
        .collect()
}

/// Whether `name` stays inside a target's folder.
pub(super) fn stays_inside(name: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(_));
    name.split('/').all(|part| !matches!(part, "" | "."))
        && Path::new(name).components().all(is_plain)
}

impl Parsed {
    pub fn new(bytes: &[u8]) -> Self {
        Self::of_lines(&String::from_utf8_lossy(bytes), Line::is_intact)
    }

    /// For a text that is known to be as fxbake wrote it, whose lines need no checking.
    pub fn of_intact(text: &str) -> Self {
        Self::of_lines(text, |_| true)
    }

    fn of_lines(text: &str, is_intact: fn(&Line) -> bool) -> Self {
        let mut parsed = Self::default();
        let mut methods = HashMap::new();
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .filter(|line| !line.is_empty());
        for line in lines.filter_map(|line| serde_json::from_str::<Line>(line).ok()) {
            let is_intact = is_intact(&line);
            match line {
                Line::FxbakeRecord(header) => parsed.header = Some(header),
                Line::Method(id, facts) => {
                    let method = Method::new(facts);
                    // The entries of a damaged method count as damaged too, so the build writes them again.
                    if method.id.short() == id {
                        methods.insert(id, method);
                    }
                }
                Line::Input(name, line) => {
                    if let Some((record, entry)) = parsed.entry(line, &methods, is_intact) {
                        record.inputs.insert(name, entry.into());
                    }
                }
                Line::Atlas(line) => {
                    if let Some((record, entry)) = parsed.entry(line, &methods, is_intact) {
                        record.atlas = Some(entry);
                    }
                }
                Line::Writing(name, digest) if stays_inside(&name) => {
                    parsed.intended.push(Output::new(name, digest));
                }
                Line::Writing(..) => {}
            }
        }
        parsed
    }

    /// Lists a line's outputs. Returns its entry, and the record that the entry belongs in.
    fn entry(
        &mut self,
        mut line: EntryLine,
        methods: &HashMap<String, Arc<Method>>,
        is_intact: bool,
    ) -> Option<(&mut Record, RecordEntry)> {
        let outputs = line.outputs.into_iter();
        let outputs = outputs.map(|(name, digest)| {
            stays_inside(&name).then(|| Output {
                written: line.sidecars.remove(&name),
                ..Output::new(name, digest)
            })
        });
        let outputs: Vec<_> = outputs.collect::<Option<_>>()?;
        self.listed.extend_from_slice(&outputs);
        let Some(method) = methods.get(&line.method).filter(|_| is_intact) else {
            let entry = RecordEntry {
                files: line.files,
                outputs,
                ..RecordEntry::new(Digest::of("damaged"), Method::new(BTreeMap::new()))
            };
            return Some((&mut self.damaged, entry));
        };
        let entry = RecordEntry {
            key: line.key,
            method: method.clone(),
            files: line.files,
            outputs,
            drawings: line.drawings,
            sizes: line.sizes,
            listings: line.listings,
        };
        Some((&mut self.record, entry))
    }
}

impl Line {
    fn is_intact(&self) -> bool {
        let (Self::Input(_, line) | Self::Atlas(line)) = self else {
            return true;
        };
        // Accept an entry with no `check` if it has no drawings or sizes either, as in the first release's records.
        (line.drawings.is_empty() && line.sizes.is_empty() && line.check.is_empty())
            || line.check == check(&line.drawings, &line.sizes, &line.listings)
    }

    fn to_text(&self) -> String {
        serde_json::to_string(self).expect("a line has only strings and numbers") + "\n"
    }
}

impl From<&RecordEntry> for EntryLine {
    fn from(entry: &RecordEntry) -> Self {
        let outputs = entry.outputs.iter();
        Self {
            key: entry.key,
            method: entry.method.id.short(),
            files: entry.files.clone(),
            drawings: entry.drawings.clone(),
            sizes: entry.sizes.clone(),
            listings: entry.listings.clone(),
            check: check(&entry.drawings, &entry.sizes, &entry.listings),
            sidecars: outputs
                .clone()
                .filter_map(|output| Some((output.name.clone(), output.written.clone()?)))
                .collect(),
            outputs: outputs
                .map(|output| (output.name.clone(), output.digest))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(output: &str) -> (Record, String) {
        let entry = RecordEntry {
            key: Digest::of("key"),
            method: Method::new([("width".into(), "2".into())].into()),
            files: vec![
                ("in/\"a\"\n.png".into(), Some(Digest::of("a"))),
                ("gone.bin".into(), None),
            ]
            .into(),
            outputs: vec![Output::new(output.into(), Digest::of(output))],
            drawings: [Digest::of("drawing")].into(),
            sizes: Vec::new(),
            listings: Vec::new(),
        };
        let record = Record {
            inputs: [("a".into(), entry.into())].into(),
            atlas: None,
        };
        let text = record.to_text(&Header {
            version: VERSION,
            target: "icons".into(),
            manifest: None,
        });
        (record, text)
    }

    #[test]
    fn a_record_reads_back_with_either_line_end() {
        let (record, text) = text_of("sub/a.png");
        assert_eq!(Parsed::new(text.as_bytes()).record, record);
        assert_eq!(
            Parsed::new(text.replace('\n', "\r\n").as_bytes()).record,
            record
        );
    }

    #[test]
    fn a_record_that_was_saved_as_latin_1_still_claims_its_outputs() {
        let text = text_of("a.png").1.replace("gone", "allé");
        let parsed = Parsed::new(&Vec::from_iter(text.chars().map(|letter| letter as u8)));
        assert_eq!(parsed.listed[0].name, "a.png");
    }

    #[test]
    fn both_sides_of_a_conflict_stay_ours() {
        let text = format!(
            "<<<<<<< ours\n{}=======\n{}>>>>>>> theirs\n",
            text_of("a.png").1,
            text_of("a.gif").1
        );
        let listed = Parsed::new(text.as_bytes()).listed;
        assert_eq!(
            listed.iter().map(|output| &output.name).collect::<Vec<_>>(),
            ["a.png", "a.gif"]
        );
    }

    #[test]
    fn a_record_cannot_claim_files_outside_its_folder() {
        for name in ["../a.png", "/a.png", "a/../../b.png", "a//b.png", ""] {
            assert!(
                Parsed::new(text_of(name).1.as_bytes()).listed.is_empty(),
                "{name}"
            );
        }
    }
}
