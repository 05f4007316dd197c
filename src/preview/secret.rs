//! The secret in the workbench's address, which keeps the computer's other users out.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::cache::State;
use crate::diagnostic::{Diagnostic, Result};

const BYTES: usize = 16;

/// The project's secret, made on first use. It is kept so that an open page still works after a restart.
pub fn of_project(state: &State) -> Result<String> {
    let place = state.folder().join(State::SECRET);
    read(&place)
        .map_or_else(|| make(&place), Ok)
        .map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", place.display())))
}

/// Takes as long for a near miss as for a far one, since that is how hashes compare.
pub fn is_same(one: &str, other: &str) -> bool {
    blake3::hash(one.as_bytes()) == blake3::hash(other.as_bytes())
}

/// `None` for a file that others could have read, such as one that came with a checkout.
fn read(place: &Path) -> Option<String> {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&place.symlink_metadata().ok()?) & 0o077 != 0 {
        return None;
    }
    let text = fs::read_to_string(place).ok()?;
    (text.len() == 2 * BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(text)
}

fn make(place: &Path) -> io::Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let secret = format!("{:032x}", u128::from_le_bytes(bytes));
    // Only its owner can read a temporary file.
    let mut file = tempfile::NamedTempFile::new_in(place.parent().unwrap_or(place))?;
    file.write_all(secret.as_bytes())?;
    file.persist(place)?;
    Ok(secret)
}
