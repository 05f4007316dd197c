//! The index's names as TypeScript types, so that a misspelt one does not compile.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Bundles;
use crate::listing::Asset;

pub fn declarations(bundles: &Bundles) -> String {
    let entries = || bundles.values().flatten();
    let (mut frames, mut animations) = (Sheets::new(), Sheets::new());
    for entry in entries().filter(|entry| matches!(entry.first().asset, Asset::Sheet(_))) {
        let sheet = &*entry.first().name;
        frames.entry(sheet).or_default().extend(entry.frames());
        animations
            .entry(sheet)
            .or_default()
            .extend(entry.animations());
    }
    let aliases = entries().flat_map(|entry| &entry.aliases);
    format!(
        "\
// Written by fxbake, beside index.json.

export type BundleName ={};

export type AssetName ={};

/** The frames of each atlas and flipbook. */
export interface Frames {{
{}}}

/** The animations of each atlas and flipbook. */
export interface Animations {{
{}}}

export type FrameName = Frames[keyof Frames];
export type AnimationName = Animations[keyof Animations];
",
        union(bundles.keys().copied(), "  "),
        union(aliases.map(String::as_str), "  "),
        fields(&frames),
        fields(&animations)
    )
}

/// Names, by the sheet that has them.
type Sheets<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// One name on each line, so that a change reads well in a diff. A string of JSON is also one of TypeScript.
fn union<'a>(names: impl Iterator<Item = &'a str>, indent: &str) -> String {
    let lines: String = names
        .map(|name| format!("\n{indent}| {}", Value::from(name)))
        .collect();
    if lines.is_empty() {
        " never".into()
    } else {
        lines
    }
}

fn fields(sheets: &Sheets) -> String {
    let field = |(sheet, names): (&&str, &BTreeSet<&str>)| {
        format!(
            "  {}:{};\n",
            Value::from(*sheet),
            union(names.iter().copied(), "    ")
        )
    };
    sheets.iter().map(field).collect()
}
