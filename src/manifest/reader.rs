//! The state of reading one manifest. The files beside this one each add the methods for their part of it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::document::{Node, Span};
use super::paths::Disk;
use super::written::Steps;
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::Effect;
use crate::files::Files;

/// Goes on past each error, so that one run reports them all.
pub struct Reader<'a> {
    pub files: &'a Files,
    pub name: &'a str,
    pub text: &'a Arc<str>,
    pub disk: Disk,
    pub recipes: NamedRecipes<'a>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// False after a syntax error, which may have swallowed anything.
    is_whole: bool,
}

/// The manifest's named recipes and the effects that it uses, each read once.
#[derive(Default)]
pub struct NamedRecipes<'a> {
    pub written: BTreeMap<String, &'a Node>,
    pub read: HashMap<String, Steps>,
    /// The recipes being read, outermost first.
    pub open: Vec<String>,
    pub effects: HashMap<String, Result<Arc<Effect>>>,
}

pub fn located(name: &str, text: &Arc<str>, span: &Span, message: String) -> Diagnostic {
    Diagnostic::new(message)
        .in_file(name)
        .at(text, span.clone())
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a Files, name: &'a str, text: &'a Arc<str>, is_whole: bool) -> Self {
        Self {
            files,
            name,
            text,
            disk: Disk::new(files.root()),
            recipes: NamedRecipes::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
            is_whole,
        }
    }

    pub fn error(&self, span: &Span, message: impl Into<String>) -> Diagnostic {
        located(self.name, self.text, span, message.into())
    }

    pub fn report(&mut self, span: &Span, message: impl Into<String>) {
        self.errors.push(self.error(span, message));
    }

    /// Reports that something is not written, unless a syntax error may be hiding it.
    pub fn report_missing(&mut self, error: Diagnostic) {
        self.errors.extend(self.is_whole.then_some(error));
    }

    /// Notes an error and carries on without the value.
    pub fn keep<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.errors.push(error)).ok()
    }
}
