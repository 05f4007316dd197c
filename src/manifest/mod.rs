//! `pipeline.toml` into a checked [`Manifest`], with every error reported at its line.

mod address;
mod delivery;
mod document;
mod edit;
mod keyframes;
pub mod keys;
pub mod literal;
#[cfg(test)]
mod manual;
#[cfg(test)]
mod mutation;
pub mod paths;
mod reader;
mod recipes;
mod rewrite;
mod schema;
pub mod spelling;
mod tables;
mod targets;
mod values;
mod written;

use std::collections::HashSet;
use std::sync::Arc;

pub use address::Address;
pub use document::Span;
pub use edit::{Change, is_bare_variant, values_of};

pub use schema::schema;
pub use values::{can_move, expectation};
pub use written::{Entry, FileSettings, Steps, WrittenTarget, variant_chains};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::Files;
use crate::settings::{Delivery, Format};
use document::Node;

use keys::Family;
use reader::{Reader, located};

pub struct Manifest {
    /// The output folder, relative to the manifest.
    pub output: String,
    /// The team's shared cache.
    pub cache: Option<String>,
    /// Sorted by name.
    pub targets: Vec<WrittenTarget>,
    /// Keys that do nothing where they stand.
    pub warnings: Vec<Diagnostic>,
    name: String,
    text: Arc<str>,
    root: Arc<Node>,
}

/// What `index.json` is to hold.
pub struct Indexed {
    pub targets: Vec<String>,
    /// Whether it is Phaser's pack file, and not PixiJS's manifest.
    pub is_pack: bool,
}

impl Manifest {
    /// Reads the manifest called `name` in the project's root, and the shaders that it names.
    pub fn load(files: &Files, name: &str) -> Result<Self, Vec<Diagnostic>> {
        let text = files.read_text(name).map_err(|error| vec![error])?;
        Self::of_text(files, name, &text)
    }

    pub fn of_text(files: &Files, name: &str, text: &Arc<str>) -> Result<Self, Vec<Diagnostic>> {
        match Self::read(files, name, text) {
            (manifest, errors) if errors.is_empty() => Ok(manifest),
            (_, errors) => Err(errors),
        }
    }

    /// The parts of `text` that are right, and the errors in the rest.
    pub fn read(files: &Files, name: &str, text: &Arc<str>) -> (Self, Vec<Diagnostic>) {
        let (root, syntax_errors) = document::parse_leniently(text);
        let root = Arc::new(root);
        let mut reader = Reader::new(files, name, text, syntax_errors.is_empty());
        let mut manifest = reader.manifest(&root);
        let is_echo = |error: &Diagnostic| {
            error
                .line()
                .is_some_and(|line| document::is_echo(text, line, &syntax_errors))
        };
        let mut errors = reader.errors;
        errors.retain(|error| !is_echo(error));
        if !syntax_errors.is_empty() {
            // Their paths may have been cut short, so they are not looked for.
            manifest.targets.iter_mut().for_each(|target| {
                target
                    .entries
                    .retain(|entry| !is_echo(&located(name, text, &entry.span, String::new())))
            });
        }
        errors.extend(syntax_errors.into_iter().map(|error| error.in_file(name)));
        (manifest, in_order(errors))
    }

    pub fn target(&self, name: &str) -> Option<&WrittenTarget> {
        self.targets.iter().find(|target| target.name == name)
    }

    /// `None` if no target asks for an index.
    pub fn index(&self) -> Option<Indexed> {
        let is_listed =
            |target: &&WrittenTarget| target.layer.values.get("index") == Some(&true.into());
        let listed = Vec::from_iter(self.targets.iter().filter(is_listed));
        let is_for_phaser = |target: &&WrittenTarget| {
            let engine = target.layer.settings::<Delivery>().engine();
            engine.formats.contains(&Format::Phaser)
        };
        (!listed.is_empty()).then(|| Indexed {
            is_pack: listed.iter().any(is_for_phaser),
            targets: listed.iter().map(|target| target.name.clone()).collect(),
        })
    }

    /// All that it says, as it is written.
    pub fn values(&self) -> serde_json::Value {
        literal::of_node(&self.root)
    }

    /// An error that points at part of the manifest.
    pub fn error(&self, span: &Span, message: impl Into<String>) -> Diagnostic {
        located(&self.name, &self.text, span, message.into())
    }
}

/// `errors` by line, each once: a fault in a recipe or a target is met again wherever that is used.
pub fn in_order(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    errors.retain(|error| seen.insert(error.to_string()));
    errors.sort_by_cached_key(Diagnostic::line);
    errors
}

impl<'a> Reader<'a> {
    fn manifest(&mut self, root: &'a Arc<Node>) -> Manifest {
        let defaults = self.layer(root, &keys::root_keys(), "the manifest", None);
        let text = |key| defaults.values.get(key).and_then(|value| value.as_str());
        if let Some(recipes) = root.get("recipes") {
            self.named_recipes(recipes);
        }
        let mut targets = Vec::new();
        for field in root.fields() {
            if let Some(&family) = Family::ALL.iter().find(|family| family.name() == field.key) {
                self.targets(family, &field.value, &defaults, &mut targets);
            }
        }
        if targets.is_empty() && self.errors.is_empty() {
            let report = Diagnostic::new("there are no targets").in_file(self.name);
            let hint = "add one, such as [atlas.heroes] with input = \"input/heroes\" below it";
            self.report_missing(report.hint(hint));
        }
        targets.sort_by(|one, other| one.name.cmp(&other.name));
        Manifest {
            output: paths::tidy(text("output").unwrap_or(keys::DEFAULT_OUTPUT)),
            cache: text("cache").map(str::to_owned),
            targets,
            warnings: std::mem::take(&mut self.warnings),
            name: self.name.into(),
            text: self.text.clone(),
            root: root.clone(),
        }
    }
}
