//! The index as Phaser's pack file.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::{Bundles, Entry, FONTS, PICTURES, SOUNDS, assign_aliases};
use crate::listing::{Asset, Listing};
use crate::manifest::paths::split;
use crate::settings::{Codec, Format, Resolution};

/// Phaser's loader for each kind of copied file. Any other file is `binary`.
const LOADERS: [(&[&str], &str); 8] = [
    (&PICTURES, "image"),
    (&SOUNDS, "audio"),
    (&FONTS, "font"),
    (&["mp4", "webm"], "video"),
    (&["svg"], "svg"),
    (&["json", "tmj"], "json"),
    (&["xml"], "xml"),
    (
        &["atlas", "csv", "fnt", "frag", "glsl", "txt", "vert"],
        "text",
    ),
];

const ATLAS: Asset = Asset::Sheet(Format::Phaser);

/// Gives each entry its one key. Returns a warning for each sheet that Phaser cannot load from the pack.
pub fn name(entries: &mut [Entry]) -> Vec<String> {
    assign_aliases(entries, &HashSet::new());
    let (mut owners, mut warnings) = (HashMap::new(), Vec::new());
    for entry in entries {
        let (Listing { asset, name, .. }, target) = (entry.first(), entry.target);
        entry.aliases.truncate(1);
        if *asset == ATLAS {
            // Its animations name their texture so.
            entry.aliases = vec![name.clone()];
            warnings.extend(owners.insert(name, target).map(|other| {
                format!("targets `{other}` and `{target}` both have a sheet called `{name}`, and Phaser holds only one at a time; rename one")
            }));
        } else if matches!(asset, Asset::Sheet(_)) {
            warnings.push(format!(
                "index.json is Phaser's pack file, and leaves out the sheets of target `{target}`; add `phaser` to its `formats`, or set `index = false` there"
            ));
        }
    }
    warnings
}

/// A section for each bundle. Phaser cannot choose a resolution, so each other one gets sections such as `heroes@0.5x`.
/// Those come last, since Phaser keeps the first file of each key when it is given the whole pack.
pub fn pack(bundles: &Bundles) -> Value {
    let mut factors = vec![1.0];
    for listing in bundles.values().flatten().flat_map(|entry| &entry.listings) {
        if !factors.contains(&listing.resolution) {
            factors.push(listing.resolution);
        }
    }
    let mut sections = Map::new();
    for factor in factors {
        for (name, entries) in bundles {
            let files = Vec::from_iter(entries.iter().flat_map(|entry| files(entry, factor)));
            sections
                .entry(Resolution(factor).stem(name))
                .or_insert(json!({ "files": files }));
        }
    }
    sections.into()
}

/// What loads an asset at the least resolution that reaches `factor`, or else at its highest.
fn files(entry: &Entry, factor: f32) -> Vec<Value> {
    let enough = entry
        .listings
        .iter()
        .rfind(|listing| listing.resolution >= factor);
    let resolution = enough.unwrap_or(&entry.first()).resolution;
    let listings = entry.listings.iter().copied();
    let listings = Vec::from_iter(listings.filter(|listing| listing.resolution == resolution));
    let (first, key) = (listings[0], &entry.aliases[0]);
    let url = entry.address(&first.file);
    match first.asset {
        ATLAS if entry.animations().next().is_some() => {
            let animations =
                json!({ "type": "animation", "key": format!("{key}-anims"), "url": url });
            vec![texture(entry, &listings), animations]
        }
        ATLAS | Asset::Picture => vec![texture(entry, &listings)],
        Asset::Sheet(_) => Vec::new(),
        Asset::Model | Asset::File => {
            let row = LOADERS
                .iter()
                .find(|(extensions, _)| first.is_copy_of(extensions));
            let loader = row.map_or("binary", |(_, loader)| loader);
            let mut file = json!({ "type": loader, "key": key, "url": url });
            if loader == "audio" {
                file["url"] = listings
                    .iter()
                    .map(|listing| entry.address(&listing.file))
                    .collect();
            } else if loader == "font" {
                file["format"] = font_format(first).into();
            }
            vec![file]
        }
    }
}

/// A font's format as CSS calls it.
fn font_format(listing: &Listing) -> &'static str {
    let formats = [("otf", "opentype"), ("woff", "woff"), ("woff2", "woff2")];
    let row = formats
        .iter()
        .find(|(extension, _)| listing.is_copy_of(&[extension]));
    row.map_or("truetype", |(_, format)| format)
}

/// An atlas or a picture. Phaser takes the first block format that the GPU has, and otherwise the one plain picture.
fn texture(entry: &Entry, listings: &[&Listing]) -> Value {
    let find = |codec| {
        listings
            .iter()
            .copied()
            .find(|listing| listing.codec == Some(codec))
    };
    let plain = [Codec::Webp, Codec::Jpeg, Codec::Png]
        .into_iter()
        .find_map(find);
    let blocks = [("ASTC", find(Codec::Astc)), ("BPTC", find(Codec::Bc7))];
    let (key, is_atlas) = (&entry.aliases[0], entry.first().asset == ATLAS);
    let places = |listing: &Listing| {
        (
            entry.address(&listing.file),
            entry.address(split(&listing.file).0),
        )
    };
    if let Some((url, path)) = plain
        .filter(|_| blocks.iter().all(|(_, found)| found.is_none()))
        .map(places)
    {
        return match is_atlas {
            true => json!({ "type": "multiatlas", "key": key, "url": url, "path": path }),
            false => json!({ "type": "image", "key": key, "url": url }),
        };
    }
    let choice = |(format, listing): (&str, Option<&Listing>)| {
        let (url, path) = places(listing?);
        let source = match is_atlas {
            true => json!({ "type": "KTX", "multiAtlasURL": url, "multiPath": path }),
            false => json!({ "type": "KTX", "textureURL": url }),
        };
        Some((format.to_owned(), source))
    };
    let choices = blocks
        .into_iter()
        .chain([("IMG", plain)])
        .filter_map(choice);
    json!({ "type": "texture", "key": key, "url": Map::from_iter(choices) })
}
