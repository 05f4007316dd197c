//! Errors as plain data, shown alike by the terminal, `--json` and the preview page.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What went wrong, in which file, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The cause, starting in lower case.
    pub message: String,
    /// The file at fault, relative to the manifest.
    pub file: Option<String>,
    /// Ways to fix it.
    pub hints: Vec<String>,
    excerpt: Option<(Arc<str>, Range<usize>)>,
    /// The manifest's key that asks for the impossible, for an error found where its line is not known.
    pub(crate) key: Option<Box<str>>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            file: None,
            hints: Vec::new(),
            excerpt: None,
            key: None,
        }
    }

    /// Names the file at fault, unless one nearer to the cause is already named.
    pub(crate) fn in_file(mut self, file: impl Into<String>) -> Self {
        self.file.get_or_insert_with(|| file.into());
        self
    }

    /// Points at bytes of the file's text.
    pub(crate) fn at(mut self, text: &Arc<str>, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        self.excerpt = Some((
            text.clone(),
            start..text.ceil_char_boundary(span.end.max(start)),
        ));
        self
    }

    /// Points at other bytes of the same text.
    pub(crate) fn at_span(self, span: &Range<usize>) -> Self {
        match self.excerpt.clone() {
            Some((text, _)) => self.at(&text, span.clone()),
            None => self,
        }
    }

    pub(crate) fn about(mut self, key: &str) -> Self {
        self.key = Some(key.into());
        self
    }

    /// This error, pointing where `place` does. The message then starts with the file that it named.
    pub(crate) fn moved_to(self, place: &Self) -> Self {
        Self {
            message: self.to_string(),
            file: place.file.clone(),
            excerpt: place.excerpt.clone(),
            ..self
        }
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        let (text, span) = self.excerpt.as_ref()?;
        Some(text[..span.start].matches('\n').count() + 1)
    }

    /// The whole report: message, excerpt and hints, with ANSI colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let title = match (&self.file, &self.excerpt) {
            (Some(_), Some(_)) => self.message.clone(),
            _ => self.to_string(),
        };
        let mut group = Group::with_title(Level::ERROR.primary_title(title));
        if let Some((text, span)) = &self.excerpt {
            let snippet = Snippet::source(&**text).path(self.file.as_deref());
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(span.clone())));
        }
        group = group.elements(self.hints.iter().map(|hint| Level::HELP.message(hint)));
        let renderer = if styled {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line()) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: {}", self.message),
            (Some(file), None) => write!(f, "{file}: {}", self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// Returns early with a [`Diagnostic`] made from a format string.
macro_rules! bail {
    ($($format:tt)*) => {
        return Err($crate::diagnostic::Diagnostic::new(format!($($format)*)))
    };
}
pub(crate) use bail;

thread_local! {
    static CONTAINING: Cell<bool> = const { Cell::new(false) };
}

/// Runs library code that may panic on bad data. A panic becomes the error "`what`: its message".
pub fn contain_panic<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CONTAINING.get() {
                report(info);
            }
        }));
    });
    let outer = CONTAINING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINING.set(outer);
    outcome.unwrap_or_else(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(payload.downcast_ref::<&str>().copied());
        bail!("{what}: {}", cause.unwrap_or("no cause was given"))
    })
}
