//! `index.json`, from which a game loads whole bundles of assets, and `index.d.ts`, which has their names as types.

mod phaser;
mod pixi;
mod types;

use std::collections::{BTreeMap, HashMap, HashSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::listing::{Asset, Listing};
use crate::manifest::paths::{has_extension, join, split, stem, tidy};

/// Files that differ only in one of these extensions are one sound, of which a browser takes the one that it can play.
const SOUNDS: [&str; 8] = ["aac", "flac", "m4a", "mp3", "oga", "ogg", "opus", "wav"];
const FONTS: [&str; 4] = ["otf", "ttf", "woff", "woff2"];
const PICTURES: [&str; 6] = ["avif", "gif", "jpeg", "jpg", "png", "webp"];

/// What must be escaped in an address. PixiJS reads the resolution from `@2x`, so the `@` stays.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'@')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// One asset, in all its picture formats and resolutions.
struct Entry<'a> {
    target: &'a str,
    /// The highest resolution comes first.
    listings: Vec<&'a Listing>,
    /// The names that a game may ask for it by, the shortest first. There is at least one.
    aliases: Vec<String>,
}

/// The entries of each bundle, by its name. Targets and folders that have one name share a bundle.
type Bundles<'a> = BTreeMap<&'a str, Vec<Entry<'a>>>;

/// The name and text of each file, given each target's name and listings, and then any warnings.
pub fn files(
    targets: &[(&str, Vec<Listing>)],
    is_pack: bool,
) -> ([(&'static str, String); 2], Vec<String>) {
    let mut entries = Vec::from_iter(
        targets
            .iter()
            .flat_map(|(target, listings)| entries(target, listings)),
    );
    let mut warnings = Vec::new();
    match is_pack {
        true => warnings = phaser::name(&mut entries),
        false => pixi::name(&mut entries),
    }
    let mut bundles = Bundles::new();
    for entry in entries {
        let bundle = entry.first().bundle.as_deref().unwrap_or(entry.target);
        bundles.entry(bundle).or_default().push(entry);
    }
    let index = match is_pack {
        true => phaser::pack(&bundles),
        false => pixi::manifest(&bundles),
    };
    let files = [
        ("index.json", format!("{index:#}\n")),
        ("index.d.ts", types::declarations(&bundles)),
    ];
    (files, warnings)
}

fn entries<'a>(target: &'a str, listings: &'a [Listing]) -> impl Iterator<Item = Entry<'a>> {
    let mut assets = BTreeMap::<_, Vec<_>>::new();
    for listing in listings {
        let is_sound = listing.is_copy_of(&SOUNDS);
        let name = if is_sound {
            stem(&listing.name)
        } else {
            &listing.name
        };
        let key = (name, is_sound, listing.asset == Asset::Model);
        assets.entry(key).or_default().push(listing);
    }
    assets.into_values().map(move |mut listings| {
        listings.sort_by(|one, other| {
            other
                .resolution
                .total_cmp(&one.resolution)
                .then(one.codec.cmp(&other.codec))
        });
        Entry {
            target,
            listings,
            aliases: Vec::new(),
        }
    })
}

/// Gives each entry those of its possible names that no other entry could have, and that are not `taken`.
fn assign_aliases(entries: &mut [Entry], taken: &HashSet<&str>) {
    let possible = Vec::from_iter(entries.iter().map(Entry::possible_names));
    let mut counts = HashMap::<&str, usize>::new();
    for name in possible.iter().flatten() {
        *counts.entry(name).or_default() += 1;
    }
    for (entry, names) in entries.iter_mut().zip(&possible) {
        let is_free = |name: &&String| counts[name.as_str()] == 1 && !taken.contains(name.as_str());
        entry.aliases = names.iter().filter(is_free).cloned().collect();
        if entry.aliases.is_empty() {
            entry.aliases.push(join(entry.target, &entry.first().file));
        }
    }
}

impl<'a> Entry<'a> {
    fn first(&self) -> &'a Listing {
        self.listings[0]
    }

    /// `hit` and `sounds/hit`, and for a copy also `hit.ogg` and `sounds/hit.ogg`.
    fn possible_names(&self) -> Vec<String> {
        let first = self.first();
        let mut names = vec![&*first.name];
        if first.asset == Asset::File {
            names = vec![stem(&first.name)];
            names.extend(self.listings.iter().map(|listing| &*listing.name));
            names.dedup();
        }
        let both = |name: &str| [name.to_owned(), join(self.target, name)];
        names.into_iter().flat_map(both).collect()
    }

    /// The address of one of its target's files or folders, from the output folder.
    fn address(&self, file: &str) -> String {
        utf8_percent_encode(&tidy(&join(self.target, file)), ESCAPED).to_string()
    }

    fn frames(&self) -> impl Iterator<Item = &'a str> {
        self.listings
            .iter()
            .flat_map(|listing| &listing.frames)
            .map(String::as_str)
    }

    fn animations(&self) -> impl Iterator<Item = &'a str> {
        self.listings
            .iter()
            .flat_map(|listing| &listing.animations)
            .map(String::as_str)
    }
}

impl Listing {
    fn is_copy_of(&self, extensions: &[&str]) -> bool {
        self.asset == Asset::File && has_extension(&self.file, extensions)
    }
}

/// The pictures that a Spine atlas or a bitmap font names, each on a line of its own or in quotes.
pub fn named_pages(name: &str, bytes: &[u8]) -> Vec<String> {
    if !has_extension(name, &["atlas", "fnt"]) {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(bytes);
    let words = text.split(['\n', '"']).map(str::trim);
    let pages = words.filter(|word| has_extension(word, &PICTURES));
    pages.map(|page| tidy(&join(split(name).0, page))).collect()
}
