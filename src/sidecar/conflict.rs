//! The conflict markers that a git merge leaves in a file.

/// A file as each of the merged branches has it. With no conflict, `incoming` is empty.
pub struct Sides {
    pub current: Vec<String>,
    pub incoming: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Common,
    Current,
    Ancestor,
    Incoming,
}

/// The part that starts after `line`, if that line is a marker.
fn marker(line: &str) -> Option<Part> {
    match line.get(..7)? {
        "<<<<<<<" => Some(Part::Current),
        "|||||||" => Some(Part::Ancestor),
        "=======" => Some(Part::Incoming),
        ">>>>>>>" => Some(Part::Common),
        _ => None,
    }
}

pub fn has_markers(lines: &[String]) -> bool {
    lines.iter().any(|line| marker(line).is_some())
}

pub fn sides(lines: Vec<String>) -> Sides {
    if !has_markers(&lines) {
        return Sides {
            current: lines,
            incoming: Vec::new(),
        };
    }
    let side = |own: Part| {
        let mut part = Part::Common;
        let is_on_side = |line: &&String| {
            let next = marker(line);
            part = next.unwrap_or(part);
            next.is_none() && (part == Part::Common || part == own)
        };
        lines.iter().filter(is_on_side).cloned().collect()
    };
    Sides {
        current: side(Part::Current),
        incoming: side(Part::Incoming),
    }
}
