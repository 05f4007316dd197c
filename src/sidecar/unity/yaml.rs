//! As much YAML as editing a `.meta` takes. A library would write the whole file anew, in a style that is not Unity's.

use std::collections::HashSet;
use std::ops::Range;

/// Text as a value or a key, in quotes unless it is plainly safe without.
pub fn scalar(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_/@.-() ".contains(letter);
    let is_word = ["true", "false", "null", "yes", "no", "on", "off"]
        .contains(&text.to_ascii_lowercase().as_str());
    let starts_well =
        text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_');
    if starts_well && !is_word && !text.ends_with(' ') && text.chars().all(is_plain) {
        text.into()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

/// The text of a value, however it was quoted or folded.
pub fn unquoted(lines: &[String]) -> String {
    let joined = Vec::from_iter(lines.iter().map(|line| line.trim())).join(" ");
    without_quotes(joined.split_once(':').map_or("", |(_, value)| value.trim()))
}

/// The key and the value of a line whose value has no colon.
pub fn pair(line: &str) -> Option<(String, String)> {
    let (key, value) = line.rsplit_once(':')?;
    Some((without_quotes(key.trim()), value.trim().into()))
}

fn without_quotes(value: &str) -> String {
    match value
        .strip_prefix('\'')
        .and_then(|inner| inner.strip_suffix('\''))
    {
        Some(inner) => inner.replace("''", "'"),
        // Unity writes `é` as `\xE9`.
        None if value.starts_with('"') => {
            serde_json::from_str(&value.replace("\\x", "\\u00")).unwrap_or_else(|_| value.into())
        }
        None => value.into(),
    }
}

/// How far a line's key is indented. The dash of a list's item counts as part of that.
fn depth(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '-']).len()
}

/// The lines of the value that a path of keys leads to, starting with the line of its key.
pub fn find(lines: &[String], path: &[&str]) -> Option<Range<usize>> {
    let mut found = 0..lines.len();
    for (index, key) in path.iter().enumerate() {
        let inside = found.start + index.min(1)..found.end;
        let level = depth(lines.get(inside.start)?);
        let is_key = |&at: &usize| {
            depth(&lines[at]) == level
                && lines[at][level..]
                    .strip_prefix(key)
                    .is_some_and(|rest| rest.starts_with(':'))
        };
        let start = inside.clone().find(is_key)?;
        let end = (start + 1..inside.end)
            .find(|&at| depth(&lines[at]) <= level && !lines[at].trim().is_empty());
        found = start..end.unwrap_or(inside.end);
    }
    Some(found)
}

/// The items of the list whose key is on the first of `lines`.
pub fn items(lines: &[String]) -> impl Iterator<Item = &[String]> {
    let rest = lines.get(1..).unwrap_or_default();
    let dash = rest.first().and_then(|line| line.find('-'));
    rest.chunk_by(move |_, next| !(next.find('-') == dash && next.trim_start().starts_with('-')))
}

/// Puts `value` in place of the one at `path`, or last in that one's parent.
pub fn set(lines: &mut Vec<String>, path: &[&str], value: &[String]) {
    let parent = || find(lines, &path[..path.len() - 1]).map(|parent| parent.end..parent.end);
    if let Some(place) = find(lines, path).or_else(parent) {
        // It may be the first of a list's item, and have the dash.
        let start = lines
            .get(place.start)
            .filter(|_| !place.is_empty())
            .map(|line| line[..depth(line)].to_owned());
        lines.splice(place.clone(), value.iter().cloned());
        if let Some(start) = start {
            let line = &mut lines[place.start];
            line.replace_range(..depth(line), &start);
        }
    }
}

pub fn get<'a>(lines: &'a [String], path: &[&str]) -> &'a [String] {
    find(lines, path).map_or(&[], |found| &lines[found])
}

/// The text at `path`, which is empty if there is none.
pub fn value(lines: &[String], path: &[&str]) -> String {
    unquoted(get(lines, path))
}

/// Copies from `source` the first step of `path` that `lines` lack.
pub fn add_missing(lines: &mut Vec<String>, path: &[&str], source: &[String]) {
    let mut steps = (1..=path.len()).map(|length| &path[..length]);
    let missing = steps.find(|step| find(lines, step).is_none());
    if let Some((step, found)) = missing.and_then(|step| Some((step, find(source, step)?))) {
        set(lines, step, &source[found]);
    }
}

/// Keeps only the first of each key just below `parent`. A careless merge can leave a key twice.
pub fn drop_repeated_keys(lines: &mut Vec<String>, parent: &str) {
    let Some(block) = find(lines, &[parent]).filter(|block| block.len() > 1) else {
        return;
    };
    let inside = block.start + 1..block.end;
    let level = depth(&lines[inside.start]);
    let is_within = |_: &String, next: &String| depth(next) > level || next.trim().is_empty();
    let mut keys = HashSet::new();
    let entries = lines[inside.clone()].chunk_by(is_within);
    let firsts = entries.filter(|entry| keys.insert(entry[0].split(':').next()));
    let kept = Vec::from_iter(firsts).concat();
    lines.splice(inside, kept);
}
