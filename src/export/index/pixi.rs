//! The index as PixiJS's manifest.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{Bundles, Entry, FONTS, assign_aliases};
use crate::listing::{Asset, Listing};
use crate::manifest::paths::{split, stem};

/// Leaves out the pictures that another file's loader fetches with options of its own, and names the rest.
pub fn name(entries: &mut Vec<Entry>) {
    let pages = entries.iter().flat_map(|entry| {
        let pages = entry.first().pages.iter();
        pages.map(|page| (entry.target, page))
    });
    let pages = HashSet::<_>::from_iter(pages);
    entries.retain(|entry| !pages.contains(&(entry.target, &entry.first().file)));
    // PixiJS keeps frames and assets in one cache.
    let frames = entries.iter().flat_map(Entry::frames).collect();
    assign_aliases(entries, &frames);
}

pub fn manifest(bundles: &Bundles) -> Value {
    let bundle = |(name, entries): (_, &Vec<Entry>)| json!({ "name": name, "assets": Vec::from_iter(entries.iter().map(asset)) });
    json!({ "bundles": Vec::from_iter(bundles.iter().map(bundle)) })
}

fn asset(entry: &Entry) -> Value {
    let source = |listing: &&Listing| {
        let mut source = json!({ "src": entry.address(&listing.file) });
        if let Some(codec) = listing.codec {
            source["format"] = codec.name().into();
            // Through text, so that a 32-bit 0.1 is not widened.
            let factor = listing.resolution.to_string().parse::<serde_json::Number>();
            source["resolution"] = factor.ok().into();
        }
        source
    };
    let mut asset =
        json!({ "alias": entry.aliases, "src": Vec::from_iter(entry.listings.iter().map(source)) });
    let options = options(entry);
    if !options.is_empty() {
        asset["data"] = match entry.first().asset {
            Asset::Sheet(_) => json!({ "textureOptions": options }),
            _ => options.into(),
        };
    }
    asset
}

/// What PixiJS's loader would otherwise get wrong.
fn options(entry: &Entry) -> Map<String, Value> {
    let first = entry.first();
    let options = [
        (first.sampling.is_nearest, "scaleMode", json!("nearest")),
        (first.sampling.has_mips, "autoGenerateMipmaps", json!(true)),
        (
            first.sampling.is_premultiplied,
            "alphaMode",
            json!("premultiplied-alpha"),
        ),
        // Left to itself, it would call `Bungee-Regular.ttf` "Bungee Regular", and leave `%20` in a name.
        (
            first.is_copy_of(&FONTS),
            "family",
            json!(stem(split(&first.file).1)),
        ),
    ];
    let needed = options.into_iter().filter(|(is_needed, ..)| *is_needed);
    needed.map(|(_, key, value)| (key.into(), value)).collect()
}
