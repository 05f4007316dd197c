//! Krita and OpenRaster files, which are ZIP archives with the finished picture inside.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::decode::damaged;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits::FILE_BYTES;

const FORMAT: &str = "Krita or OpenRaster";
const MERGED: &str = "mergedimage.png";
/// Deflate gains little on a PNG that is compressed already, and at most this on one that is not.
const MOST_GAIN: u64 = 1100;

/// The PNG of all the layers merged.
pub fn merged_png(bytes: &[u8]) -> Result<Vec<u8>> {
    read(bytes, FILE_BYTES.min(bytes.len() as u64 * MOST_GAIN), true)
}

/// The start of that PNG, which has its size.
pub fn png_header(bytes: &[u8]) -> Result<Vec<u8>> {
    read(bytes, 64, false)
}

fn read(bytes: &[u8], limit: u64, is_whole: bool) -> Result<Vec<u8>> {
    let explain = |error| match error {
        ZipError::FileNotFound => Diagnostic::new(format!("the {FORMAT} file has no {MERGED}"))
            .hint("save it as .kra or .ora with a current version of its program"),
        other => damaged(FORMAT, other),
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(explain)?;
    let file = archive.by_name(MERGED).map_err(explain)?;
    if is_whole && file.size() >= limit {
        bail!("its merged picture is past the limit of {limit} bytes");
    }
    let mut png = Vec::new();
    let outcome = file.take(limit).read_to_end(&mut png);
    outcome.map_err(|error| damaged(FORMAT, error))?;
    if !png.starts_with(b"\x89PNG") {
        return Err(damaged(FORMAT, "its merged picture is not a PNG"));
    }
    Ok(png)
}
