//! Putting our sprites into a `.meta` that Unity or a user has changed. Its `guid`, IDs and other settings stay.

use std::collections::HashMap;

use super::yaml::{find, get, items, scalar, set, unquoted};

const IMPORTER: &str = "TextureImporter";
const SPRITES: [&str; 3] = [IMPORTER, "spriteSheet", "sprites"];
const ID_TABLE: [&str; 2] = [IMPORTER, "internalIDToNameTable"];
const NAME_TABLE: [&str; 3] = [IMPORTER, "spriteSheet", "nameFileIdTable"];

pub fn merge_meta(existing: &str, ours: &str) -> String {
    let split = |text: &str| {
        Vec::from_iter(
            text.trim_start_matches('\u{feff}')
                .lines()
                .map(str::to_owned),
        )
    };
    let (mut lines, mut ours) = (split(existing), split(ours));
    if find(&lines, &[IMPORTER]).is_none() {
        if let guid @ [_] = get(&lines, &["guid"]) {
            set(&mut ours, &["guid"], guid);
        }
        lines = ours;
    } else if get(&ours, &SPRITES).len() > 1 {
        merge_sprites(&mut lines, &ours);
        make_room(&mut lines, &ours);
    } else {
        return existing.into();
    }
    let line_end = if existing.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    lines.join(line_end) + line_end
}

fn merge_sprites(lines: &mut Vec<String>, ours: &[String]) {
    let text = |item: &[String], key| unquoted(get(item, &[key]));
    let old: HashMap<_, _> = items(get(lines, &SPRITES))
        .map(|item| (text(item, "name"), item.to_vec()))
        .collect();
    // Unity remembers the IDs of sprites that are gone, in case they come back.
    let listed = items(get(lines, &ID_TABLE))
        .map(|item| (text(item, "second"), unquoted(get(item, &["first", "213"]))));
    let mut ids: Vec<(String, String)> = listed.filter(|(_, id)| !id.is_empty()).collect();
    let places: HashMap<_, _> = ids
        .iter()
        .enumerate()
        .map(|(place, (name, _))| (name.clone(), place))
        .collect();

    let (mut sprites, mut names) = (
        vec!["    sprites:".to_owned()],
        vec!["    nameFileIdTable:".to_owned()],
    );
    for item in items(get(ours, &SPRITES)) {
        let name = text(item, "name");
        let mut merged = old.get(&name).cloned().unwrap_or_else(|| item.to_vec());
        for key in ["rect", "alignment", "pivot", "border"] {
            set(&mut merged, &[key], get(item, &[key]));
        }
        let own_id = Some(text(&merged, "internalID"))
            .filter(|id| old.contains_key(&name) && !matches!(id.as_str(), "" | "0"));
        let id = own_id
            .or(places.get(&name).map(|&place| ids[place].1.clone()))
            .unwrap_or_else(|| text(item, "internalID"));
        set(
            &mut merged,
            &["internalID"],
            &[format!("      internalID: {id}")],
        );
        names.push(format!("      {}: {id}", scalar(&name)));
        sprites.extend(merged);
        match places.get(&name) {
            Some(&place) => ids[place].1 = id,
            None => ids.push((name, id)),
        }
    }
    let rows = ids.iter().flat_map(|(name, id)| {
        [
            "  - first:".into(),
            format!("      213: {id}"),
            format!("    second: {}", scalar(name)),
        ]
    });
    let table: Vec<_> = std::iter::once("  internalIDToNameTable:".to_owned())
        .chain(rows)
        .collect();

    if find(lines, &SPRITES[..2]).is_none() {
        set(lines, &SPRITES[..2], get(ours, &SPRITES[..2]));
    }
    set(lines, &SPRITES, &sprites);
    set(lines, &NAME_TABLE, &names);
    set(lines, &ID_TABLE, &table);
    for key in ["textureType", "spriteMode"] {
        set(lines, &[IMPORTER, key], get(ours, &[IMPORTER, key]));
    }
}

/// A page that has outgrown the size that we last gave it would be shrunk on import. A smaller size is the user's choice.
fn make_room(lines: &mut [String], ours: &[String]) {
    let size = |lines: &[String]| {
        unquoted(get(lines, &[IMPORTER, "maxTextureSize"]))
            .parse::<u32>()
            .unwrap_or(0)
    };
    let (before, needed) = (size(lines), size(ours));
    let last_given = format!("maxTextureSize: {before}");
    for line in lines
        .iter_mut()
        .filter(|line| before < needed && before >= 2048 && line.trim() == last_given)
    {
        *line = line.replace(&before.to_string(), &needed.to_string());
    }
}
