//! Godot's `.import`. fxbake's part in it is a few of the parameters: it asks for mip levels, or for no compression.

use super::Written;

const SECTION: &str = "[params]";

fn parameter(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once('=')?;
    Some((key.trim(), value.trim())).filter(|_| key.contains('/'))
}

pub fn written(lines: &[String]) -> Written {
    let parameters = lines.iter().filter_map(|line| parameter(line));
    parameters
        .map(|(key, value)| (key.into(), value.into()))
        .collect()
}

pub fn is_current(lines: &[String], ours: &Written) -> bool {
    let found = written(lines);
    ours.iter()
        .all(|(key, value)| found.get(key) == Some(value))
}

pub fn merge(mut lines: Vec<String>, ours: &[String]) -> Vec<String> {
    for (line, (key, _)) in ours
        .iter()
        .filter_map(|line| Some((line, parameter(line)?)))
    {
        let found = lines
            .iter()
            .position(|line| parameter(line).is_some_and(|(known, _)| known == key));
        let section = lines.iter().position(|line| line.trim() == SECTION);
        match (found, section) {
            (Some(at), _) => lines[at].clone_from(line),
            (None, Some(at)) => lines.insert(at + 1, line.clone()),
            (None, None) => return ours.to_vec(),
        }
    }
    lines
}
