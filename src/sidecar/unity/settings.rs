//! The import settings that follow the manifest, for as long as nobody changes them in Unity.

use super::IMPORTER;
use super::yaml::{add_missing, find, get, items, set, unquoted, value};
use crate::sidecar::{Base, Written};

const PLATFORMS: &str = "platformSettings";
const SECONDARY: [&str; 3] = [IMPORTER, "spriteSheet", "secondaryTextures"];
/// The secondary textures that fxbake gives sprites: their normal map and their runtime map.
pub const SECONDARY_TEXTURES: [&str; 2] = ["_NormalMap", "_RuntimeMap"];
/// The `maxTextureSize` of a new file, both Unity's and the least that fxbake gives.
const USUAL_SIZE: u32 = 2048;

/// Each setting's path in the importer, and the values that Unity gives it in a new file of a 3D or a 2D project.
/// Below `platformSettings`, a path leads into the default platform.
const SETTINGS: [(&str, &[&str]); 15] = [
    ("mipmaps.enableMipMap", &["0", "1"]),
    ("mipmaps.sRGBTexture", &["1"]),
    ("maxTextureSize", &["2048"]),
    ("textureSettings.filterMode", &["-1", "1"]),
    ("textureSettings.wrapU", &["-1", "0", "1"]),
    ("textureSettings.wrapV", &["-1", "0", "1"]),
    ("textureSettings.wrapW", &["-1", "0", "1"]),
    ("nPOTScale", &["0", "1"]),
    ("spriteMode", &["0"]),
    ("spriteMeshType", &["1"]),
    ("spritePixelsToUnits", &["100"]),
    ("alphaIsTransparency", &["0", "1"]),
    ("textureType", &["0", "8"]),
    ("platformSettings.maxTextureSize", &["2048"]),
    ("platformSettings.textureCompression", &["1"]),
];

fn path_of(setting: &str) -> Vec<&str> {
    [IMPORTER].into_iter().chain(setting.split('.')).collect()
}

/// The number of the line that holds a setting.
fn locate(lines: &[String], setting: &str) -> Option<usize> {
    let path = path_of(setting);
    let [_, PLATFORMS, key] = path[..] else {
        return Some(find(lines, &path)?.start);
    };
    let list = find(lines, &path[..2])?;
    let mut start = list.start + 1;
    for platform in items(&lines[list]) {
        if value(platform, &["buildTarget"]) == "DefaultTexturePlatform" {
            return Some(start + find(platform, &[key])?.start);
        }
        start += platform.len();
    }
    None
}

fn read(lines: &[String], setting: &str) -> Option<String> {
    locate(lines, setting).map(|at| unquoted(&lines[at..=at]))
}

pub fn written(ours: &[String]) -> Written {
    let settings = SETTINGS.iter().map(|&(name, _)| (name, read(ours, name)));
    let all = settings.chain(SECONDARY_TEXTURES.map(|name| (name, secondary(ours, name))));
    all.filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .collect()
}

pub fn merge(lines: &mut Vec<String>, base: Base, ours: &[String]) {
    for (setting, defaults) in SETTINGS {
        add_missing(lines, &path_of(setting), ours);
        let (Some(at), Some(own)) = (locate(lines, setting), locate(ours, setting)) else {
            continue;
        };
        let (found, wanted) = (unquoted(&lines[at..=at]), unquoted(&ours[own..=own]));
        let follows = match base {
            Base::Written(written) => written.get(setting) == Some(&found),
            Base::Unknown => setting.ends_with("maxTextureSize") && is_outgrown(&found, &wanted),
            // A picture that a 2D project imported as one sprite may be in scenes as that sprite.
            Base::Never if setting == "textureType" && wanted == "0" => false,
            Base::Never => defaults.contains(&&*found),
        };
        if follows && let Some((key, _)) = lines[at].split_once(':') {
            lines[at] = format!("{key}: {wanted}");
        }
    }
    for name in SECONDARY_TEXTURES {
        merge_secondary(lines, base, ours, name);
    }
}

/// Whether a size that fxbake may have given would now shrink the page. A smaller one can only be a user's choice.
fn is_outgrown(found: &str, wanted: &str) -> bool {
    let [found, wanted] = [found, wanted].map(|size| size.parse().unwrap_or(0));
    (USUAL_SIZE..wanted).contains(&found)
}

fn secondary(lines: &[String], name: &str) -> Option<String> {
    let found = items(get(lines, &SECONDARY)).find(|item| value(item, &["name"]) == name)?;
    Some(value(found, &["texture"]))
}

/// The user's other secondary textures stay.
fn merge_secondary(lines: &mut Vec<String>, base: Base, ours: &[String], name: &str) {
    let last = match base {
        Base::Written(written) => written.get(name),
        Base::Unknown | Base::Never => None,
    };
    let found = secondary(lines, name);
    if found.as_ref() != last || found == secondary(ours, name) {
        return;
    }
    let is_named = |item: &&[String]| value(item, &["name"]) == name;
    let others = items(get(lines, &SECONDARY)).filter(|item| !is_named(item));
    let textures =
        Vec::from_iter(others.chain(items(get(ours, &SECONDARY)).filter(is_named))).concat();
    let empty = if textures.is_empty() { " []" } else { "" };
    let key = vec![format!("    secondaryTextures:{empty}")];
    add_missing(lines, &SECONDARY, ours);
    set(lines, &SECONDARY, &[key, textures].concat());
}
