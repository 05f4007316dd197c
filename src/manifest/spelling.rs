//! Words as people type them: the same word in another form, or a near miss.

use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Diagnostic;

/// `text` with accents in their composed form, which macOS does not always use.
pub fn composed(text: &str) -> String {
    if text.is_ascii() {
        text.into()
    } else {
        text.nfc().collect()
    }
}

/// The form in which two names that a case-blind disk confuses are equal.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfc().flat_map(char::to_lowercase).collect()
    }
}

/// The form in which `easeInOut`, `ease-in-out` and `ease_in_out` are equal.
pub fn squashed(word: &str) -> String {
    folded(word).replace(['_', '-', ' '], "")
}

/// The valid word that `typed` was most likely meant to be.
pub fn nearest<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = squashed(typed);
    let length = typed.chars().count();
    let candidates = valid.into_iter().filter_map(|word| {
        let squashed = squashed(word);
        let edits = strsim::osa_distance(&typed, &squashed);
        let overlaps = length.min(squashed.len()) >= 3
            && (squashed.contains(&typed) || typed.contains(&squashed));
        (edits <= (length + 1) / 3 || overlaps).then_some((edits, word))
    });
    candidates.min().map(|(_, word)| word)
}

/// Adds the nearest of `valid` as a hint or, when none is near, the whole list.
pub fn suggest<'a>(
    report: Diagnostic,
    typed: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let valid: Vec<&str> = valid.into_iter().collect();
    match nearest(typed, valid.iter().copied()) {
        Some(word) => report.hint(format!("did you mean `{word}`?")),
        None if valid.is_empty() => report,
        None => report.hint(format!("choose from `{}`", valid.join("`, `"))),
    }
}

/// Why `name` cannot be the name of one file or folder on every system.
pub fn unportable(name: &str) -> Option<String> {
    const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.trim_end().to_ascii_lowercase();
    let is_port = matches!(
        stem.as_bytes(),
        [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    );
    let is_illegal = |letter: &char| letter.is_control() || "<>:\"|?*".contains(*letter);
    if name.is_empty() {
        Some("it is empty".into())
    } else if name.contains(['/', '\\']) || name == ".." || name == "." {
        Some("it leads to another folder".into())
    } else if let Some(letter) = name.chars().find(is_illegal) {
        Some(format!("Windows does not allow {letter:?} in a name"))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows drops a dot or a space at the end of a name".into())
    } else if is_port || DEVICES.contains(&stem.as_str()) {
        Some(format!("Windows keeps `{stem}` for a device"))
    } else if name.len() > 255 {
        Some("it is longer than 255 bytes".into())
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_near_and_another_short_word_is_not() {
        let nearest = |typed| nearest(typed, ["size", "width", "ease_in_out"]);
        assert_eq!(nearest("sise"), Some("size"));
        assert_eq!(nearest("widht"), Some("width"));
        assert_eq!(nearest("easeInOut"), Some("ease_in_out"));
        assert_eq!(nearest("hide"), None);
    }
}
