//! Finding and replacing the names that a WGSL file declares, so that several files can share a module.

use std::ops::Range;

/// The words and punctuation of `text`, without its comments.
pub fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    let mut comment_depth = 0;
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let length = if rest.starts_with("/*") {
            comment_depth += 1;
            2
        } else if comment_depth > 0 && rest.starts_with("*/") {
            comment_depth -= 1;
            2
        } else if comment_depth > 0 || first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            let word = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len());
            let length = word.max(first.len_utf8());
            tokens.push(start..start + length);
            length
        };
        start += length;
    }
    tokens
}

/// Whether `word` occurs outside comments.
pub fn mentions(text: &str, word: &str) -> bool {
    tokens(text).into_iter().any(|span| &text[span] == word)
}

/// The names declared outside any function or struct.
pub fn declared(text: &str) -> Vec<&str> {
    let words: Vec<&str> = tokens(text).into_iter().map(|span| &text[span]).collect();
    let mut depth = 0;
    let mut names = Vec::new();
    for (index, &word) in words.iter().enumerate() {
        match word {
            "{" => depth += 1,
            "}" => depth -= 1,
            "fn" | "struct" | "const" | "alias" | "override" | "var" if depth == 0 => {
                let mut rest = words[index + 1..].iter().copied().peekable();
                if rest.peek() == Some(&"<") {
                    rest.find(|&word| word == ">");
                }
                names.extend(rest.next());
            }
            _ => {}
        }
    }
    names
}

/// `text` with every function's body left empty.
pub fn without_bodies(text: &str) -> String {
    let mut kept = String::new();
    let (mut copied, mut depth, mut in_function) = (0, 0, false);
    for span in tokens(text) {
        match &text[span.clone()] {
            "fn" => in_function = true,
            "{" if in_function => {
                if depth == 0 {
                    kept += &text[copied..span.end];
                }
                depth += 1;
            }
            "}" if in_function => {
                depth -= 1;
                (copied, in_function) = (span.start, depth > 0);
            }
            _ => {}
        }
    }
    kept + &text[copied..]
}

/// Replaces each name for which `new_name` gives one. Members and attributes keep theirs.
pub fn rename(text: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let spans = tokens(text);
    let word = |index: usize| spans.get(index).map_or("", |span| &text[span.clone()]);
    let mut renamed = String::with_capacity(text.len());
    let mut copied = 0;
    let mut in_struct = false;
    for (index, span) in spans.iter().enumerate() {
        in_struct = word(index) == "struct" || in_struct && word(index) != "}";
        let is_use_of_member = matches!(word(index.wrapping_sub(1)), "." | "@");
        let is_member = in_struct && word(index + 1) == ":";
        if !is_use_of_member
            && !is_member
            && let Some(name) = new_name(word(index))
        {
            renamed += &text[copied..span.start];
            renamed += &name;
            copied = span.end;
        }
    }
    renamed + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "struct P { x: f32 } /* fn a /* fn b */ fn c */ var<private> y: P; // fn d\n\
                        fn x() -> f32 { const z = 1; return y.x + x(); }";

    #[test]
    fn only_top_level_declarations_are_found() {
        assert_eq!(declared(TEXT), ["P", "y", "x"]);
    }

    #[test]
    fn only_the_bodies_of_functions_are_emptied() {
        let text = "/// A.\nfn a() { if b { /* } */ } }\nstruct P { x: f32 } fn c() { d(); }";
        let emptied = "/// A.\nfn a() {}\nstruct P { x: f32 } fn c() {}";
        assert_eq!(without_bodies(text), emptied);
    }

    #[test]
    fn members_keep_their_names() {
        let renamed = rename(TEXT, |name| (name == "x").then(|| "w".into()));
        assert_eq!(renamed, TEXT.replace("x()", "w()"));
    }
}
