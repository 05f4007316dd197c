//! A file's metadata as the version of its contents, so that an unchanged file need not be read again.

use std::fs::{File, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::Digest;

/// A second write this soon after the first may leave the same times: FAT counts in steps of 2 seconds.
const TOO_RECENT: Duration = Duration::from_secs(3);
/// The same for a disk that keeps times finer than a millisecond. They come from a clock that ticks at least every 16 ms.
const TOO_RECENT_IF_FINE: Duration = Duration::from_millis(25);

/// Take it before the file is read, so that a write during the read always moves it.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// The file's length, its two times and its number. They fill a digest, so they need no hashing.
    pub id: Digest,
    /// Whether any later write is sure to give the file another stamp.
    pub is_trusted: bool,
    has_change_time: bool,
}

impl Stamp {
    pub fn of(place: &Path, metadata: &Metadata) -> Self {
        let nanoseconds = |time: Option<SystemTime>| {
            let since = time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
            since.map_or(0, |since| since.as_nanos() as u64)
        };
        let (changed, file_id) = change_time_and_id(place, metadata).unzip();
        let fields = [
            metadata.len(),
            nanoseconds(metadata.modified().ok()),
            nanoseconds(changed),
            file_id.unwrap_or(0),
        ];
        let too_recent = match nanoseconds(changed) % 1_000_000 {
            0 => TOO_RECENT,
            _ => TOO_RECENT_IF_FINE,
        };
        Self {
            id: Digest(bytemuck::cast(fields)),
            is_trusted: changed
                .and_then(|time| time.elapsed().ok())
                .is_some_and(|age| age > too_recent),
            has_change_time: changed.is_some(),
        }
    }

    /// The stamp of a file that was [backdated](backdate) to `time`. It is not trusted if the file has another time,
    /// because someone has written to it or the disk keeps coarser times.
    pub fn of_backdated(place: &Path, metadata: &Metadata, time: SystemTime) -> Self {
        let mut stamp = Self::of(place, metadata);
        stamp.is_trusted =
            stamp.has_change_time && metadata.modified().is_ok_and(|own| own == time);
        stamp
    }
}

/// The id of a file's or a folder's stamp. A folder's stamp changes when a file is added to it or removed.
pub fn stamp_of(place: &Path) -> Option<Digest> {
    Some(Stamp::of(place, &place.metadata().ok()?).id)
}

/// Moves the modification time of a file that was just written back by a microsecond, and returns that time. Any later
/// write then changes the time, even within the same tick of the clock, so the file's stamp can be trusted at once.
pub(super) fn backdate(file: &File) -> Option<SystemTime> {
    let time = file
        .metadata()
        .ok()?
        .modified()
        .ok()?
        .checked_sub(Duration::from_micros(1))?;
    file.set_modified(time).ok().map(|()| time)
}

/// The change time is the one that copying and unpacking do not carry over. Without it a file is always read.
#[cfg(unix)]
fn change_time_and_id(_: &Path, metadata: &Metadata) -> Option<(SystemTime, u64)> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(
        metadata.ctime().try_into().ok()?,
        metadata.ctime_nsec() as u32,
    );
    Some((SystemTime::UNIX_EPOCH.checked_add(since)?, metadata.ino()))
}

#[cfg(windows)]
fn change_time_and_id(place: &Path, _: &Metadata) -> Option<(SystemTime, u64)> {
    use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};
    use windows_sys::Win32::Storage::FileSystem as win;
    /// From 1601 to 1970, in ticks of 100 ns. FAT keeps no change time, and gives 0.
    const EPOCH: i64 = 116_444_736_000_000_000;

    let file = std::fs::File::options()
        .access_mode(win::FILE_READ_ATTRIBUTES)
        .open(place)
        .ok()?;
    let (mut times, mut info) = (
        win::FILE_BASIC_INFO::default(),
        win::BY_HANDLE_FILE_INFORMATION::default(),
    );
    // SAFETY: the handle is open, and each pointer is to the struct that its call fills.
    let is_known = unsafe {
        win::GetFileInformationByHandleEx(
            file.as_raw_handle(),
            win::FileBasicInfo,
            (&raw mut times).cast(),
            size_of_val(&times) as u32,
        ) != 0
            && win::GetFileInformationByHandle(file.as_raw_handle(), &raw mut info) != 0
    };
    let ticks = u64::try_from(times.ChangeTime - EPOCH)
        .ok()
        .filter(|_| is_known)?;
    let id = u64::from(info.nFileIndexHigh) << 32 | u64::from(info.nFileIndexLow);
    Some((
        SystemTime::UNIX_EPOCH + Duration::from_nanos(ticks.checked_mul(100)?),
        id,
    ))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::Arc;

    use super::*;
    use crate::files::{Files, Memo, replace_files};

    #[test]
    fn a_file_just_written_is_not_trusted() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(!Stamp::of(file.path(), &file.as_file().metadata().unwrap()).is_trusted);
    }

    #[test]
    fn an_output_is_not_read_again_unless_it_is_edited_however_soon() {
        let folder = tempfile::tempdir().unwrap();
        let (files, place) = (Files::new(folder.path()), folder.path().join("a.png"));
        // With a digest that is not of the contents, it shows whether the file was read.
        let noted = Digest::of("noted");
        for round in 0..200 {
            let times = replace_files(&[(place.clone(), b"ours")]).unwrap();
            let edit = || fs::write(&place, "mine").unwrap();
            (round % 3 == 1).then(edit);
            files.note_written("a.png", times[0], noted);
            (round % 3 == 2).then(edit);
            let expected = if round % 3 == 0 {
                noted
            } else {
                Digest::of("mine")
            };
            assert_eq!(files.output_digest("a.png"), Some(expected), "{round}");
        }
    }

    #[test]
    fn reading_text_leaves_no_stamp_to_save() {
        let stamps = Arc::new(Memo::default());
        let files = Files::with_stamps(env!("CARGO_MANIFEST_DIR").as_ref(), stamps.clone());
        files.read_text("Cargo.toml").unwrap();
        assert!(stamps.take_unsaved().is_none());
        files.digest("Cargo.toml").unwrap();
        assert!(stamps.take_unsaved().is_some());
    }

    #[test]
    fn two_files_of_one_length_and_time_have_different_stamps() {
        let folder = tempfile::tempdir().unwrap();
        let [first, twin] = ["first", "twin"].map(|name| {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            Stamp::of(&folder.path().join(name), &file.metadata().unwrap())
        });
        assert_ne!(first.id, twin.id);
    }
}
