//! `pipeline.toml` into a checked [`Manifest`], with every error reported at its line.

mod document;
mod edit;
pub mod keys;
pub mod literal;
#[cfg(test)]
mod manual;
#[cfg(test)]
mod mutation;
pub mod paths;
mod recipes;
mod schema;
pub mod spelling;
mod tables;
mod targets;
mod values;

use std::collections::HashSet;
use std::sync::Arc;

pub use document::Span;
pub use edit::Change;
pub use recipes::{Steps, WrittenStep};
pub use schema::schema;
pub use targets::{Entry, WrittenTarget};
pub use values::{can_move, expectation};

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::files::Files;
use document::Node;
use edit::Address;
use keys::{Family, Key};

pub struct Manifest {
    /// The output folder, relative to the manifest.
    pub output: String,
    /// The team's shared cache.
    pub cache: Option<String>,
    /// Sorted by name.
    pub targets: Vec<WrittenTarget>,
    name: String,
    text: Arc<str>,
    root: Arc<Node>,
}

impl Manifest {
    /// Reads the manifest called `name` in the project's root, and the shaders that it names.
    pub fn load(files: &Files, name: &str) -> Result<Self, Vec<Diagnostic>> {
        let text = files.read_text(name).map_err(|error| vec![error])?;
        Self::of_text(files, name, &text)
    }

    pub fn of_text(files: &Files, name: &str, text: &Arc<str>) -> Result<Self, Vec<Diagnostic>> {
        match Self::read(files, name, text)? {
            (manifest, errors) if errors.is_empty() => Ok(manifest),
            (_, errors) => Err(errors),
        }
    }

    /// The parts of `text` that are right, and the errors in the rest. It fails if `text` is not TOML.
    pub fn read(
        files: &Files,
        name: &str,
        text: &Arc<str>,
    ) -> Result<(Self, Vec<Diagnostic>), Vec<Diagnostic>> {
        let named = |errors: Vec<Diagnostic>| errors.into_iter().map(|error| error.in_file(name));
        let root = document::parse(text).map_err(|errors| Vec::from_iter(named(errors)))?;
        let root = Arc::new(root);
        let mut reader = Reader {
            files,
            name,
            text,
            disk: paths::Disk::new(files.root()),
            cookbook: recipes::Cookbook::default(),
            errors: Vec::new(),
        };
        let manifest = reader.manifest(&root);
        Ok((manifest, in_order(reader.errors)))
    }

    pub fn target(&self, name: &str) -> Option<&WrittenTarget> {
        self.targets.iter().find(|target| target.name == name)
    }

    /// Where a step is written, and what is written there.
    pub fn table_of(&self, step: &WrittenStep) -> (Address, serde_json::Value) {
        let address = Address::of_step(&self.root, &step.span).unwrap_or_default();
        let table = address.follow(&self.root).map(literal::of_node);
        (address, table.unwrap_or_default())
    }

    /// Fails unless a target uses the step that `change` is for, and its key is a parameter there.
    pub fn expect_parameter(&self, change: &Change) -> Result<()> {
        let table = change.step.follow(&self.root);
        let span = table.and_then(|table| Some(&table.get("effect")?.span));
        let recipes = self.targets.iter().flat_map(|target| {
            let own = target.entries.iter().map(|entry| &entry.steps);
            own.chain(target.variants.iter().map(|(_, steps)| steps))
        });
        let written = recipes
            .flatten()
            .find(|written| Some(&written.span) == span);
        let steps = written.into_iter().flat_map(|written| &written.step);
        if !steps
            .flat_map(|step| &step.effect.params)
            .any(|param| param.name == change.key)
        {
            bail!("`{}` is not a parameter of a step in use", change.key);
        }
        Ok(())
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

fn located(name: &str, text: &Arc<str>, span: &Span, message: String) -> Diagnostic {
    Diagnostic::new(message)
        .in_file(name)
        .at(text, span.clone())
}

/// Goes on past each error, so that one run reports them all.
struct Reader<'a> {
    files: &'a Files,
    name: &'a str,
    text: &'a Arc<str>,
    disk: paths::Disk<'a>,
    cookbook: recipes::Cookbook<'a>,
    errors: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn manifest(&mut self, root: &'a Arc<Node>) -> Manifest {
        let keys: Vec<&Key> = keys::ROOT.iter().collect();
        let values = self.table(root, &keys, "the manifest", None);
        let text = |key| values.get(key).and_then(|value| value.as_str());
        if let Some(recipes) = root.get("recipes") {
            self.named_recipes(recipes);
        }
        let mut targets = Vec::new();
        for field in root.fields() {
            if let Some(&family) = Family::ALL.iter().find(|family| family.name() == field.key) {
                self.targets(family, &field.value, &mut targets);
            }
        }
        if targets.is_empty() && self.errors.is_empty() {
            let report = Diagnostic::new("there are no targets").in_file(self.name);
            let hint = "add one, such as [atlas.heroes] with input = \"input/heroes\" below it";
            self.errors.push(report.hint(hint));
        }
        targets.sort_by(|one, other| one.name.cmp(&other.name));
        let cache = |place: &str| match place.contains("://") {
            true => place.to_owned(),
            false => paths::tidy(place),
        };
        Manifest {
            output: paths::tidy(text("output").unwrap_or(keys::DEFAULT_OUTPUT)),
            cache: text("cache").map(cache),
            targets,
            name: self.name.into(),
            text: self.text.clone(),
            root: root.clone(),
        }
    }

    fn error(&self, span: &Span, message: impl Into<String>) -> Diagnostic {
        located(self.name, self.text, span, message.into())
    }

    fn report(&mut self, span: &Span, message: impl Into<String>) {
        self.errors.push(self.error(span, message));
    }

    /// Notes an error and carries on without the value.
    fn keep<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.errors.push(error)).ok()
    }
}
