//! Art in formats that fxbake cannot read. It is not passed over in silence, as a text file or a sound is.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::Diagnostic;
use crate::manifest::paths::has_extension;

/// The most files that one warning names.
const MOST_NAMED: usize = 8;

/// Extensions, and what to export from their files instead.
#[rustfmt::skip]
const ADVICE: [(&[&str], &str); 5] = [
    (&["blend"], "export it from Blender as glTF Binary (.glb)"),
    (
        &["3ds", "abc", "bbmodel", "c4d", "dae", "lwo", "ma", "max", "mb", "ply", "skp", "stl", "usd", "usda", "usdc", "usdz", "vox", "vrm", "ztl"],
        "export it as glTF Binary (.glb)",
    ),
    (
        &["af", "afphoto", "clip", "mdp", "pdn", "procreate", "pxd", "sai", "sai2", "xcf"],
        "export it as .psd to keep its layers, or else as .png",
    ),
    (&["fla", "piskel", "pixil", "pxo", "pyxel", "swf"], "export its frames as a .png sheet, or as numbered .png files"),
    (
        &["afdesign", "ai", "avif", "cdr", "dds", "eps", "exr", "heic", "ico", "jxl", "ktx", "ktx2", "pcx", "qoi", "sketch", "svgz", "tif", "tiff"],
        "export it as .png",
    ),
];

/// What to export instead, if `path` is art. It does not ask whether fxbake can read the file.
pub fn advice(path: &str) -> Option<&'static str> {
    let row = ADVICE
        .iter()
        .find(|(extensions, _)| has_extension(path, extensions));
    row.map(|(_, advice)| *advice)
}

/// One warning for each extension among `paths`, however many targets list them.
pub fn warnings(paths: &BTreeSet<String>) -> impl Iterator<Item = Diagnostic> {
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for path in paths {
        let extension = path.rsplit('.').next().unwrap_or_default();
        groups
            .entry(extension.to_lowercase())
            .or_default()
            .push(path);
    }
    groups.into_iter().map(|(extension, paths)| {
        let mut named = paths[..paths.len().min(MOST_NAMED)].join(", ");
        if paths.len() > MOST_NAMED {
            named += &format!(" and {} more", paths.len() - MOST_NAMED);
        }
        let advice = advice(paths[0]).unwrap_or_default();
        Diagnostic::new(format!(
            "fxbake cannot read .{extension}, and leaves out {named}: {advice}, or add \"!*.{extension}\" to `input`"
        ))
    })
}
