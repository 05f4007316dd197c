//! The list of sprites. Their names and rectangles always follow the page. A pivot or a border follows the manifest
//! until somebody changes it, and all else about a sprite, such as its physics shape, is the user's.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::IMPORTER;
use super::yaml::{add_missing, get, items, pair, scalar, set, value};
use crate::files::Digest;
use crate::sidecar::{Base, Written};

const SPRITES: [&str; 3] = [IMPORTER, "spriteSheet", "sprites"];
const ID_TABLE: [&str; 2] = [IMPORTER, "internalIDToNameTable"];
const NAME_TABLE: [&str; 3] = [IMPORTER, "spriteSheet", "nameFileIdTable"];
/// In [`Written`]: a digest of the sprites' names and rectangles.
const LAYOUT: &str = "sprites";

/// Values of a sprite that are merged as one, and what they are unless [`Written`] says otherwise.
struct Field {
    name: &'static str,
    keys: &'static [&'static str],
    usual: [f32; 4],
}

const FIELDS: [Field; 2] = [
    Field {
        name: "pivot",
        keys: &["alignment", "pivot"],
        usual: [9.0, 0.5, 0.5, 0.0],
    },
    Field {
        name: "border",
        keys: &["border"],
        usual: [0.0; 4],
    },
];

impl Field {
    /// As numbers, because Unity writes the same ones with other digits.
    fn read(&self, sprite: &[String]) -> [f32; 4] {
        let text = Vec::from_iter(self.keys.iter().map(|key| value(sprite, &[key])));
        numbers(&text.join(" "))
    }

    fn label(&self, sprite: &[String]) -> String {
        format!("{} {}", self.name, name(sprite))
    }

    /// Whether somebody gave `found` a value that is not the one that fxbake wrote.
    fn is_changed(&self, found: &[String], base: Base, ours: &[String]) -> bool {
        match base {
            Base::Written(written) => {
                let last = written.get(&self.label(found));
                self.read(found) != last.map_or(self.usual, |text| numbers(text))
            }
            // A border that the manifest does not give must be the user's. Of a pivot there is no telling.
            Base::Unknown | Base::Never => self.name == "border" && self.read(ours) == self.usual,
        }
    }
}

fn numbers(text: &str) -> [f32; 4] {
    let words = text.split([' ', ',', '}']);
    let mut numbers = words.filter_map(|word| word.parse().ok());
    std::array::from_fn(|_| numbers.next().unwrap_or(0.0))
}

fn sprites(lines: &[String]) -> impl Iterator<Item = &[String]> {
    items(get(lines, &SPRITES))
}

fn name(sprite: &[String]) -> String {
    value(sprite, &["name"])
}

fn rectangle(sprite: &[String]) -> [String; 4] {
    ["x", "y", "width", "height"].map(|key| value(sprite, &["rect", key]))
}

pub fn names(lines: &[String]) -> Vec<String> {
    sprites(lines).map(name).collect()
}

fn layout(lines: &[String]) -> String {
    let describe = |sprite| format!("{} {:?}", name(sprite), rectangle(sprite));
    let mut described = Vec::from_iter(sprites(lines).map(describe));
    described.sort_unstable();
    Digest::of_parts(described).short()
}

pub fn written(ours: &[String]) -> Written {
    let mut written = Written::new();
    for sprite in sprites(ours) {
        for field in &FIELDS {
            let numbers = field.read(sprite);
            if numbers != field.usual {
                let text = numbers.map(|number| number.to_string()).join(" ");
                written.insert(field.label(sprite), text);
            }
        }
    }
    written.extend(sprites(ours).next().map(|_| (LAYOUT.into(), layout(ours))));
    written
}

/// On a picture for which fxbake lists no sprites, a user may cut any.
pub fn is_current(lines: &[String], written: &Written) -> bool {
    let listed = written.get(LAYOUT);
    listed.is_none_or(|digest| *digest == layout(lines))
}

/// `incoming` is the other side of a git conflict, whose sprites may be in that branch's scenes.
pub fn merge(lines: &mut Vec<String>, incoming: &[String], base: Base, ours: &[String]) {
    if sprites(ours).next().is_none() {
        return;
    }
    let was_current = matches!(base, Base::Written(written) if is_current(lines, written));
    let found = sprites(incoming).chain(sprites(lines));
    let found: HashMap<_, _> = found.map(|sprite| (name(sprite), sprite)).collect();
    let mut ids = known_ids(incoming);
    ids.extend(known_ids(lines));

    let mut list = vec!["    sprites:".to_owned()];
    let mut name_table = vec!["    nameFileIdTable:".to_owned()];
    let mut taken = HashSet::new();
    for own in sprites(ours) {
        let name = name(own);
        let id = ids.get(&name).filter(|&id| !taken.contains(id)).cloned();
        let id = id.unwrap_or_else(|| value(own, &["internalID"]));
        // Git merges by lines, and may leave one sprite's name over another's lines.
        let is_this_one = |old: &&&[String]| {
            let listed = value(old, &["internalID"]);
            listed == id || !is_id(&listed)
        };
        let mut sprite = match found.get(&name).filter(is_this_one) {
            Some(old) => merge_sprite(old, base, own, was_current),
            None => own.to_vec(),
        };
        let id_line = format!("      internalID: {id}");
        set(&mut sprite, &["internalID"], &[id_line]);
        list.extend(sprite);
        name_table.push(format!("      {}: {id}", scalar(&name)));
        taken.insert(id.clone());
        ids.insert(name, id);
    }

    add_missing(lines, &SPRITES, ours);
    set(lines, &SPRITES, &list);
    set(lines, &NAME_TABLE, &name_table);
    set(lines, &ID_TABLE, &id_table(&ids));
    // A file that never had these sprites must also be told to cut them.
    for key in ["textureType", "spriteMode"]
        .iter()
        .filter(|_| !was_current)
    {
        set(lines, &[IMPORTER, key], get(ours, &[IMPORTER, key]));
    }
}

fn merge_sprite(old: &[String], base: Base, ours: &[String], was_current: bool) -> Vec<String> {
    // In a file from another build, a sprite of another size has the pivot of other art, and not a user's.
    let is_same_art = was_current || rectangle(old)[2..] == rectangle(ours)[2..];
    let following = FIELDS
        .iter()
        .filter(|field| !(is_same_art && field.is_changed(old, base, ours)));
    let mut sprite = old.to_vec();
    for key in following.flat_map(|field| field.keys).chain(&["rect"]) {
        set(&mut sprite, &[key], get(ours, &[key]));
    }
    sprite
}

fn is_id(text: &str) -> bool {
    text.parse::<i64>().is_ok_and(|id| id != 0)
}

/// By name. Unity remembers the IDs of sprites that are gone, in case they come back.
/// The name table has the last word, since it holds each name and ID on one line, which git cannot part.
fn known_ids(lines: &[String]) -> BTreeMap<String, String> {
    let remembered = items(get(lines, &ID_TABLE))
        .map(|row| (value(row, &["second"]), value(row, &["first", "213"])));
    let listed = sprites(lines).map(|sprite| (name(sprite), value(sprite, &["internalID"])));
    let named = get(lines, &NAME_TABLE).iter().filter_map(|row| pair(row));
    let all = remembered.chain(listed).chain(named);
    all.filter(|(_, id)| is_id(id)).collect()
}

fn id_table(ids: &BTreeMap<String, String>) -> Vec<String> {
    let rows = ids.iter().flat_map(|(name, id)| {
        [
            "  - first:".into(),
            format!("      213: {id}"),
            format!("    second: {}", scalar(name)),
        ]
    });
    std::iter::once("  internalIDToNameTable:".to_owned())
        .chain(rows)
        .collect()
}
