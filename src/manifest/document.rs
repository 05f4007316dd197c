//! TOML text into a tree that remembers where each key and value stands.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::Diagnostic;

pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub enum Data {
    Text(String),
    Number(f64),
    Toggle(bool),
    Date,
    List(Vec<Node>),
    /// In the order written.
    Table(Vec<Field>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A table's fields. Anything else has none.
    pub fn fields(&self) -> &[Field] {
        match &self.data {
            Data::Table(fields) => fields,
            _ => &[],
        }
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.field(key).map(|field| &field.value)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.data, Data::Table(_))
    }

    /// A list's items. Anything else counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// What this is, to finish "expected ..., but this is".
    pub fn description(&self) -> String {
        match &self.data {
            Data::Text(_) => "text".into(),
            Data::Number(number) => number.to_string(),
            Data::Toggle(toggle) => toggle.to_string(),
            Data::Date => "a date".into(),
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".into(),
        }
    }
}

pub fn parse(text: &Arc<str>) -> Option<Node> {
    let (root, errors) = parse_leniently(text);
    errors.is_empty().then_some(root)
}

/// As much of `text` as can be made out, and the first syntax error of each line that has one.
pub fn parse_leniently(text: &Arc<str>) -> (Node, Vec<Diagnostic>) {
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut tree = Tree {
        text,
        windows_paths: Vec::new(),
    };
    let root = Node {
        span: 0..0,
        data: tree.table(table.get_ref()),
    };
    let mut reports: Vec<Diagnostic> = errors
        .iter()
        .filter(|error| !tree.excuses(error.span().unwrap_or_default()))
        .take(MOST_SYNTAX_ERRORS)
        .map(|error| syntax_error(text, error))
        .collect();
    reports.sort_by_key(Diagnostic::line);
    reports.dedup_by_key(|report| report.line());
    (root, reports)
}

/// Whether an error on `line` may only be an echo of a syntax error: one on the same line, or in the heading
/// above it, without which its keys land in the wrong table.
pub fn is_echo(text: &str, line: usize, syntax_errors: &[Diagnostic]) -> bool {
    let is_heading = |(_, line): &(usize, &str)| {
        line.trim_start().starts_with('[') || line.trim_end().ends_with(']') && !line.contains('=')
    };
    let heading = (1..=line)
        .zip(text.lines())
        .filter(is_heading)
        .last()
        .map(|(number, _)| number);
    syntax_errors.len() == MOST_SYNTAX_ERRORS
        || syntax_errors
            .iter()
            .any(|error| [Some(line), heading].contains(&error.line()))
}

/// More than this are echoes of the first ones, or the file is not TOML at all.
const MOST_SYNTAX_ERRORS: usize = 20;

struct Tree<'a> {
    text: &'a str,
    /// The strings whose backslashes were taken as written.
    windows_paths: Vec<Span>,
}

impl Tree<'_> {
    fn table(&mut self, table: &DeTable) -> Data {
        let mut fields: Vec<Field> = table
            .iter()
            .map(|(key, value)| Field {
                key: key.get_ref().to_string(),
                key_span: key.span(),
                value: self.node(value),
            })
            .collect();
        fields.sort_by_key(|field| field.key_span.start);
        Data::Table(fields)
    }

    fn node(&mut self, value: &Spanned<DeValue>) -> Node {
        let span = value.span();
        let data = match value.get_ref() {
            DeValue::String(text) => match self.text.get(span.clone()).and_then(windows_path) {
                Some(path) => {
                    self.windows_paths.push(span.clone());
                    Data::Text(path.into())
                }
                None => Data::Text(text.to_string()),
            },
            DeValue::Integer(whole) => Data::Number(
                i128::from_str_radix(whole.as_str(), whole.radix())
                    .map_or(f64::INFINITY, |whole| whole as f64),
            ),
            DeValue::Float(number) => Data::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(toggle) => Data::Toggle(*toggle),
            DeValue::Datetime(_) => Data::Date,
            DeValue::Array(items) => Data::List(items.iter().map(|item| self.node(item)).collect()),
            DeValue::Table(table) => self.table(table),
        };
        Node { span, data }
    }

    fn excuses(&self, error: Span) -> bool {
        self.windows_paths
            .iter()
            .any(|path| path.contains(&error.start))
    }
}

/// The inside of a string such as `"art\new\tree.png"`, whose backslashes cannot be meant as
/// escapes: no value in a manifest holds a tab or a line break.
fn windows_path(written: &str) -> Option<&str> {
    let inside = written.strip_prefix('"')?.strip_suffix('"')?;
    let starts_hex = |text: &str, digits| {
        text.get(..digits)
            .is_some_and(|code| code.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let is_escape = |rest: &str| match rest.split_at_checked(1) {
        Some(("u", code)) => starts_hex(code, 4),
        Some(("U", code)) => starts_hex(code, 8),
        _ => false,
    };
    let single = inside.replace("\\\\", "/");
    let has_separator = single.split('\\').skip(1).any(|rest| !is_escape(rest));
    (has_separator && !single.ends_with('\\') && !inside.contains('"')).then_some(inside)
}

fn syntax_error(text: &Arc<str>, error: &toml::de::Error) -> Diagnostic {
    let span = error.span().unwrap_or_default();
    let before = &text[..text.floor_char_boundary(span.start)];
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let report = Diagnostic::new(error.message()).at(text, span);
    if ["<<<<<<<", "=======", ">>>>>>>"].contains(&line.get(..7).unwrap_or_default()) {
        report.hint("this is the mark of a merge conflict; finish the merge")
    } else if line.contains(['“', '”', '‘', '’']) {
        report.hint("use straight quotes (\"), not curly ones")
    } else if line.contains('\u{a0}') {
        report.hint("this line has a no-break space; type a plain space in its place")
    } else if line.contains("\\\"") {
        report.hint("a backslash just before a quote hides the quote; write the path with `/`")
    } else if line.replace(' ', "").contains("=#") {
        report.hint("put a colour in quotes, as in \"#ff7a00\"; a bare # starts a comment")
    } else {
        report
    }
}
