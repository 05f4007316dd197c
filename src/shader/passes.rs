//! The functions that a shader tags with `@pass`, and the functions that are written to read their results.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use super::interface::PLANE_FIRST_PASS;
use super::names;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::{PASS_SHRINK, PASSES};

/// A function that runs over the whole canvas before `fn image`.
#[derive(Debug)]
pub struct Pass {
    pub name: String,
    /// Where its name stands in the shader's text.
    pub place: Range<usize>,
    /// How many pixels of the canvas each of its own stands for, along a side.
    pub shrink: u32,
    /// Whether its red is replaced by that value's rank among the visible pixels.
    pub is_ranked: bool,
}

/// Reads the tags from the text, since the shader cannot be parsed until the functions that read its passes exist.
pub fn find(text: &Arc<str>) -> Result<Vec<Pass>> {
    let spans = names::tokens(text);
    let mut passes = Vec::new();
    // Where the comments above the next declaration start.
    let mut comments = 0;
    for (span, name) in spans.iter().zip(spans.iter().skip(1)) {
        match &text[span.clone()] {
            "}" | ";" => comments = span.end,
            "fn" => passes.extend(
                tagged(text, &text[comments..span.start], name)
                    .map_err(|error| error.at(text, name.clone()))?,
            ),
            _ => {}
        }
    }
    match passes.get(PASSES) {
        Some(pass) => Err(
            Diagnostic::new(format!("a shader is limited to {PASSES} passes"))
                .at(text, pass.place.clone()),
        ),
        None => Ok(passes),
    }
}

fn tagged(text: &str, comments: &str, name: &Range<usize>) -> Result<Option<Pass>> {
    let lines = comments
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("///"));
    let from_tag = |line: &'_ str| {
        Vec::from_iter(
            line.split_whitespace()
                .skip_while(|&word| word != "@pass")
                .map(String::from),
        )
    };
    let Some(words) = lines.map(from_tag).find(|words| !words.is_empty()) else {
        return Ok(None);
    };
    let mut pass = Pass {
        name: text[name.clone()].into(),
        place: name.clone(),
        shrink: 1,
        is_ranked: false,
    };
    if matches!(&*pass.name, "image" | "surface") {
        return Err(Diagnostic::new(format!(
            "`fn {}` cannot be a pass",
            pass.name
        )));
    }
    match &words[1..] {
        [] => {}
        [word] if word == "ranked" => pass.is_ranked = true,
        [word] if let Ok(shrink @ 1..=PASS_SHRINK) = word.parse() => pass.shrink = shrink,
        _ => {
            let message = format!(
                "`@pass` takes nothing, a whole number from 1 to {PASS_SHRINK}, or `ranked`"
            );
            return Err(Diagnostic::new(message)
                .hint("put a description before the tag, or on another line"));
        }
    }
    Ok(Some(pass))
}

/// `NAME_at`, `NAME_blurred` and `NAME_distance` for each pass, apart from any that the shader declares itself.
pub fn readers(text: &str, passes: &[Pass]) -> String {
    let forms = [
        ("at", "at: vec2i", "vec4f", "at"),
        ("blurred", "at: vec2i, radius: f32", "vec4f", "at, radius"),
        (
            "distance",
            "at: vec2i, range: vec2f, brush: u32",
            "vec2f",
            "at, range, brush",
        ),
    ];
    let (declared, mut readers) = (names::declared(text), String::new());
    for (plane, pass) in (PLANE_FIRST_PASS..).zip(passes) {
        for (suffix, parameters, result, arguments) in forms {
            let name = format!("{}_{suffix}", pass.name);
            if !declared.contains(&&*name) {
                let _ = writeln!(
                    readers,
                    "fn {name}({parameters}) -> {result} {{ return fxbake_plane_{suffix}({plane}, {arguments}); }}"
                );
            }
        }
    }
    readers
}
