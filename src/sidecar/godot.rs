//! Godot's `.import`. fxbake's only part in it is to ask for mip levels, which Godot makes as it imports a picture.

use super::Written;

const SECTION: &str = "[params]";
const MIPS: &str = "mipmaps/generate";

fn mips(line: &str) -> Option<&str> {
    Some(line.strip_prefix(MIPS)?.trim().strip_prefix('=')?.trim())
}

pub fn written(lines: &[String]) -> Written {
    let values = lines.iter().filter_map(|line| mips(line));
    values.map(|value| (MIPS.into(), value.into())).collect()
}

pub fn merge(mut lines: Vec<String>, ours: &[String]) -> Vec<String> {
    let wanted = ours.iter().filter(|line| mips(line).is_some()).cloned();
    let found = lines.iter().position(|line| mips(line).is_some());
    let section = lines.iter().position(|line| line.trim() == SECTION);
    let place = match (found, section) {
        (Some(at), _) => at..at + 1,
        (None, Some(at)) => at + 1..at + 1,
        (None, None) => return ours.to_vec(),
    };
    lines.splice(place, wanted);
    lines
}
