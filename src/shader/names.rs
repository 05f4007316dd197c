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

/// Starts every name that linking makes.
const PREFIX: &str = "fx_";

/// What the effect of one step calls `name` once it is linked.
pub fn linked_name(step: usize, name: &str) -> String {
    format!("{PREFIX}{step}_{name}")
}

/// The uniform that holds every step's `Params`.
pub const STEPS_UNIFORM: &str = "fx_steps";

/// Bytes of a text, and what takes their place.
pub type Edit = (Range<usize>, String);

/// The edits that give an effect's top-level names their linked form, so that they hide nothing of anyone else's.
/// A local of the same spelling is renamed with them, which keeps every scope as it was.
pub fn renames(text: &str, step: usize) -> Vec<Edit> {
    let (spans, own) = (tokens(text), declared(text));
    let word = |index: usize| spans.get(index).map_or("", |span| &text[span.clone()]);
    let (mut edits, mut in_struct, mut in_list) = (Vec::new(), false, false);
    for (index, span) in spans.iter().enumerate() {
        let (before, name) = (word(index.wrapping_sub(1)), word(index));
        in_struct = name == "struct" || in_struct && name != "}";
        // What these take are words of the language, whatever is declared.
        in_list = is_directive(name, word(index + 1)) || in_list && !matches!(name, ")" | ";");
        let is_member = matches!(before, "." | "@") || (in_struct && word(index + 1) == ":");
        if !is_member && !in_list && (own.contains(&name) || name.starts_with(PREFIX)) {
            edits.push((span.clone(), linked_name(step, name)));
        } else if name == "Pixel" && count_arguments((index + 1..spans.len()).map(word)) == 5 {
            // Version 1 of the prelude had no `pixel.pivot`, and users' shaders of that time construct a `Pixel` without one.
            edits.push((span.clone(), "pixel_with_own_pivot".into()));
        }
    }
    edits
}

/// How many arguments the list that `words` start with has. It is 0 if they start with no list.
fn count_arguments<'a>(words: impl Iterator<Item = &'a str>) -> usize {
    let (mut depth, mut count, mut before) = (0, 0, "");
    for word in words {
        count += usize::from(depth == 1 && matches!(before, "(" | ",") && word != ")");
        depth += i32::from(word == "(") - i32::from(word == ")");
        if depth <= 0 {
            break;
        }
        before = word;
    }
    count
}

fn is_directive(word: &str, next: &str) -> bool {
    matches!(
        (word, next),
        ("diagnostic", "(") | ("enable" | "requires", _)
    )
}

/// The directives at the top of `text`, each with its semicolon.
pub fn directives(text: &str) -> Vec<Range<usize>> {
    let spans = tokens(text);
    let word = |span: &Range<usize>| &text[span.clone()];
    let statements = spans.split_inclusive(|span| word(span) == ";");
    let leading = statements
        .take_while(|words| words.len() > 1 && is_directive(word(&words[0]), word(&words[1])));
    leading
        .map(|words| words[0].start..words[words.len() - 1].end)
        .collect()
}

/// Each `@id(...)` of an `override`, which could clash with another effect's.
pub fn override_ids(text: &str) -> Vec<Range<usize>> {
    let spans = tokens(text);
    let word = |index: usize| spans.get(index).map_or("", |span| &text[span.clone()]);
    let starts = (0..spans.len()).filter(|&index| word(index) == "@" && word(index + 1) == "id");
    starts
        .filter_map(|start| {
            Some(
                spans[start].start
                    ..spans[(start..spans.len()).find(|&end| word(end) == "override")?].start,
            )
        })
        .collect()
}

/// `edits` are in order. One that lies inside an earlier one is passed over.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, new) in edits {
        if span.start >= copied {
            edited += &text[copied..span.start];
            edited += new;
            copied = span.end;
        }
    }
    edited + &text[copied..]
}

/// Where a place in the edited text was before `edits`.
pub fn place_before(edits: &[Edit], place: usize) -> usize {
    let mut growth = 0;
    for (span, new) in edits {
        if place < span.start + growth + new.len() {
            return (place - growth).min(span.start);
        }
        growth += new.len() - span.len();
    }
    place - growth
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
    fn members_keep_their_names_and_places_map_back() {
        let edits = renames(TEXT, 0);
        let renamed = apply(TEXT, &edits);
        assert!(
            renamed.contains("{ x: f32 }") && renamed.ends_with("return fx_0_y.x + fx_0_x(); }")
        );
        assert_eq!(
            place_before(&edits, renamed.find("const").unwrap()),
            TEXT.find("const").unwrap()
        );
    }
}
