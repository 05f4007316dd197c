//! Files that another program is using.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

/// How long a file that is held open is waited for.
const PATIENCE: Duration = Duration::from_secs(3);
/// A writer that has been silent for this long is taken to have finished.
const LONGEST_PAUSE: Duration = Duration::from_millis(1500);
/// Windows' ERROR_ACCESS_DENIED, which a rename gives, ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
const IN_USE: [i32; 3] = [5, 32, 33];

fn is_in_use(error: &io::Error) -> bool {
    cfg!(windows)
        && error
            .raw_os_error()
            .is_some_and(|code| IN_USE.contains(&code))
}

/// On Windows, an engine, a viewer or a virus scanner that has a file open keeps others from it, mostly for a moment.
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(5));
    loop {
        match attempt() {
            Err(error) if is_in_use(&error) && started.elapsed() < PATIENCE => {
                std::thread::sleep(pause)
            }
            Err(error) if is_in_use(&error) => {
                return Err(io::Error::new(
                    error.kind(),
                    format!("{error}; another program may have it open"),
                ));
            }
            outcome => return outcome,
        }
        pause = (2 * pause).min(PATIENCE / 16);
    }
}

/// Whether a save may still be under way.
pub fn is_being_written(path: &Path) -> bool {
    was_written_within(path, LONGEST_PAUSE) || has_writer(path)
}

pub fn was_written_within(path: &Path, time: Duration) -> bool {
    let age = path
        .metadata()
        .ok()
        .and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
    age.is_some_and(|age| age < time)
}

#[cfg(windows)]
fn has_writer(path: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_DELETE, FILE_SHARE_READ};
    let opened = std::fs::File::options()
        .read(true)
        .share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE)
        .open(path);
    opened.is_err_and(|error| is_in_use(&error))
}

#[cfg(not(windows))]
fn has_writer(_: &Path) -> bool {
    false
}
