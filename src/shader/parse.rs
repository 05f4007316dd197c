//! One effect as naga's IR, with errors that point into its own text.

use std::error::Error;
use std::ops::Range;
use std::sync::Arc;

use wgpu::naga::front::wgsl::{Frontend, Options};
use wgpu::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu::naga::{DocComments, Module, Span};

use super::names::{self, Edit, linked_name};
use crate::diagnostic::{Diagnostic, Result};

pub struct Parsed<'a> {
    pub text: &'a Arc<str>,
    /// The effect's own names are those of a first step.
    pub module: Module,
    pub docs: DocComments,
    pub renames: Vec<Edit>,
}

/// The name that an effect gave to something of its own. `None` for the prelude's.
pub fn own_name(name: &Option<String>) -> Option<&str> {
    name.as_deref()?.strip_prefix(&linked_name(0, ""))
}

impl<'a> Parsed<'a> {
    /// `completed` is `text`, followed by any functions that are written for the effect.
    pub fn new(text: &'a Arc<str>, completed: &str, prelude: &str) -> Result<Self> {
        let renames = names::renames(completed, 0);
        let mut whole = names::apply(completed, &renames) + "\n";
        if names::declared(text).contains(&"Params") {
            whole += &format!(
                "@group(0) @binding(0) var<uniform> params: {};\n",
                linked_name(0, "Params")
            );
        }
        let mut parsed = Self {
            text,
            module: Module::default(),
            docs: DocComments::default(),
            renames,
        };
        let options = Options {
            parse_doc_comments: true,
            ..Options::new()
        };
        parsed.module = Frontend::new_with_options(options)
            .parse(&(whole + prelude))
            .map_err(|error| {
                let count = |bracket| {
                    names::tokens(text)
                        .into_iter()
                        .filter(|span| &text[span.clone()] == bracket)
                        .count()
                };
                let is_past_end = error.labels().all(|(span, _)| parsed.place(span).is_none());
                if let Some([open, _]) = [["(", ")"], ["{", "}"]]
                    .into_iter()
                    .find(|[open, close]| is_past_end && count(*open) > count(*close))
                {
                    return parsed
                        .error_at(&format!("the shader ends before a `{open}` is closed"), []);
                }
                let labels = error
                    .labels()
                    .map(|(_, label)| label)
                    .filter(|label| !error.message().contains(label));
                let report = parsed.error_at(error.message(), error.labels().map(|(span, _)| span));
                labels
                    .chain(error.notes())
                    .map(as_written)
                    .fold(report, Diagnostic::hint)
            })?;
        parsed.docs = parsed
            .module
            .doc_comments
            .take()
            .map(|docs| *docs)
            .unwrap_or_default();
        Ok(parsed)
    }

    pub fn validate(&self) -> Result<ModuleInfo> {
        Validator::new(ValidationFlags::all(), Capabilities::empty())
            .validate(&self.module)
            .map_err(|error| {
                // The innermost cause and the narrowest span say the most.
                let causes =
                    std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| {
                        cause.source()
                    });
                let mut spans: Vec<Span> = error.spans().map(|(span, _)| *span).collect();
                spans.reverse();
                self.error_at(
                    &causes.last().map(ToString::to_string).unwrap_or_default(),
                    spans,
                )
            })
    }

    /// The bytes of the effect's own text, unless `span` lies in the prelude.
    pub fn place(&self, span: Span) -> Option<Range<usize>> {
        place(&self.renames, self.text, span)
    }

    /// Points at the first span in the effect's own text. An unclosed bracket is only noticed past its end.
    pub fn error_at(&self, message: &str, spans: impl IntoIterator<Item = Span>) -> Diagnostic {
        let end = self.text.trim_end().len();
        let span = spans.into_iter().find_map(|span| self.place(span));
        Diagnostic::new(as_written(message))
            .at(self.text, span.unwrap_or(end.saturating_sub(1)..end))
    }

    /// The first `word` at or after the two words of `declaration`.
    pub fn find(&self, declaration: &[&str; 2], word: &str) -> Range<usize> {
        let spans = names::tokens(self.text);
        let words: Vec<&str> = spans.iter().map(|span| &self.text[span.clone()]).collect();
        let start = words
            .windows(2)
            .position(|pair| pair == declaration)
            .unwrap_or(0);
        (start..words.len())
            .find(|&index| words[index] == word)
            .map_or(0..0, |index| spans[index].clone())
    }
}

/// The bytes of `text` that `span` lay on before `renames`, unless the span lies past the end of `text`.
pub fn place(renames: &[Edit], text: &str, span: Span) -> Option<Range<usize>> {
    let range = span.to_range()?;
    let [start, end] = [range.start, range.end].map(|place| names::place_before(renames, place));
    (start < text.len()).then_some(start..end)
}

fn as_written(message: &str) -> String {
    message.replace(&linked_name(0, ""), "")
}
