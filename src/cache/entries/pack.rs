//! Many small cache entries in one file, since creating a file for each would cost more than writing it.
//!
//! A pack is two files. The `.pack` holds the entries one after another, and the `.index` holds a [`Row`] for each.
//! The index also lists large entries, which have files of their own, so that a miss need not ask the system.
//! Neither is ever synced. After a crash a row may point at the wrong bytes, which the entry's checksum shows.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

/// The most bytes of an entry in a pack.
pub const LARGEST_PACKED: usize = 32 << 10;
/// The extensions of a pack's two files.
pub const EXTENSIONS: [&str; 2] = ["pack", "index"];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub id: u64,
    offset: u64,
    /// The bytes in the pack, which are 0 for an entry with a file of its own.
    length: u64,
    /// When the last build that used the entry started, in microseconds since 1970.
    pub used: u64,
}

impl Row {
    /// What the entry and its row take in the pack's two files.
    pub fn bytes(&self) -> u64 {
        self.length + size_of::<Self>() as u64
    }

    pub fn is_packed(&self) -> bool {
        self.length > 0
    }

    /// Damage may have given it any length.
    fn is_sound(&self) -> bool {
        self.length <= LARGEST_PACKED as u64
    }
}

pub struct Pack {
    /// The `.pack` and the `.index`.
    paths: [PathBuf; 2],
    rows: Vec<Row>,
    /// The place in `rows` of each id.
    places: HashMap<u64, usize>,
    reader: Option<File>,
    writers: Option<[File; 2]>,
}

impl Pack {
    /// Reads the index of the pack at `stem`, a path with no extension. A pack that cannot be read is empty.
    pub fn open(stem: PathBuf) -> Self {
        let paths = EXTENSIONS.map(|extension| stem.with_extension(extension));
        let index = fs::read(&paths[1]).unwrap_or_default();
        let rows = index.chunks_exact(size_of::<Row>());
        Self::new(paths, rows.map(bytemuck::pod_read_unaligned).collect())
    }

    fn new(paths: [PathBuf; 2], rows: Vec<Row>) -> Self {
        Self {
            paths,
            places: rows.iter().map(|row| row.id).zip(0..).collect(),
            rows,
            reader: None,
            writers: None,
        }
    }

    pub fn find(&self, id: u64) -> Option<Row> {
        Some(self.rows[*self.places.get(&id)?]).filter(Row::is_sound)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let rows = self.places.values().map(|&place| self.rows[place]);
        rows.filter(Row::is_sound)
    }

    /// What the two files of the pack at `stem` take on the disk. Replaced entries count until [`Pack::retain`] drops them.
    pub fn bytes_at(stem: &Path) -> u64 {
        let files = EXTENSIONS.map(|extension| fs::metadata(stem.with_extension(extension)));
        files.iter().flatten().map(|file| file.len()).sum()
    }

    pub fn read(&mut self, row: Row) -> io::Result<Vec<u8>> {
        let file = match &mut self.reader {
            Some(file) => file,
            closed => closed.insert(File::open(&self.paths[0])?),
        };
        let mut bytes = vec![0; row.length as usize];
        file.seek(SeekFrom::Start(row.offset))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Adds or replaces an entry of at most [`LARGEST_PACKED`] bytes. With no bytes, it lists an entry that has a file.
    pub fn write(&mut self, id: u64, bytes: &[u8], used: u64) -> io::Result<()> {
        let same_length = self.find(id).filter(|row| row.length == bytes.len() as u64);
        if let Some(row) = same_length.filter(|&row| self.read(row).is_ok_and(|old| old == bytes)) {
            return self.note_use(row, used);
        }
        let [file, _] = self.writers()?;
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        self.save(Row {
            id,
            offset,
            length: bytes.len() as u64,
            used,
        })
    }

    pub fn note_use(&mut self, row: Row, used: u64) -> io::Result<()> {
        if row.used == used {
            return Ok(());
        }
        self.save(Row { used, ..row })
    }

    /// Removes the entries that `keeps` refuses, and closes every gap. It works in place, and so needs no free disk space.
    pub fn retain(&mut self, keeps: impl Fn(u64) -> bool) -> io::Result<()> {
        let mut kept: Vec<_> = self.rows().filter(|row| keeps(row.id)).collect();
        if kept.iter().map(Row::bytes).sum::<u64>() == Self::bytes_at(&self.paths[0]) {
            return Ok(());
        }
        kept.sort_unstable_by_key(|row| row.offset);
        self.writers()?;
        let mut reader = BufReader::with_capacity(1 << 20, File::open(&self.paths[0])?);
        let [file, index] = self.writers()?;
        let end = file.metadata()?.len();
        file.rewind()?;
        let mut writer = BufWriter::with_capacity(1 << 20, &*file);
        let (mut rows, mut read, mut written) = (Vec::new(), 0, 0);
        for row in kept {
            let length = row.length;
            // Only a damaged row overlaps another or runs past the end.
            let is_in_place = row.offset >= read && row.offset.saturating_add(length) <= end;
            if !row.is_packed() {
                rows.push(row);
            } else if is_in_place {
                reader.seek_relative((row.offset - read) as i64)?;
                let mut bytes = vec![0; length as usize];
                reader.read_exact(&mut bytes)?;
                writer.write_all(&bytes)?;
                let offset = written;
                rows.push(Row { offset, ..row });
                (read, written) = (row.offset + length, written + length);
            }
        }
        writer.into_inner()?.set_len(written)?;
        index.rewind()?;
        index.write_all(bytemuck::cast_slice(&rows))?;
        index.set_len(size_of_val(&*rows) as u64)?;
        *self = Self::new(self.paths.clone(), rows);
        Ok(())
    }

    /// Closes the files until they are next needed.
    pub fn close(&mut self) {
        (self.reader, self.writers) = (None, None);
    }

    /// Writes `row` over the earlier row of its id, or else after the last whole row.
    fn save(&mut self, row: Row) -> io::Result<()> {
        let place = *self.places.get(&row.id).unwrap_or(&self.rows.len());
        let [_, index] = self.writers()?;
        index.seek(SeekFrom::Start((place * size_of::<Row>()) as u64))?;
        index.write_all(bytemuck::bytes_of(&row))?;
        match self.places.insert(row.id, place) {
            Some(_) => self.rows[place] = row,
            None => self.rows.push(row),
        }
        Ok(())
    }

    fn writers(&mut self) -> io::Result<&mut [File; 2]> {
        Ok(match &mut self.writers {
            Some(files) => files,
            closed => {
                // The reader may have a file open that is about to be replaced.
                self.reader = None;
                closed.insert([open_own(&self.paths[0])?, open_own(&self.paths[1])?])
            }
        })
    }
}

/// Opens a file to be changed in place. One that is read-only, or that has another name as after `cp -al`, is first
/// replaced by a copy. A symlink may lead to anything, so it is replaced by an empty file.
fn open_own(path: &Path) -> io::Result<File> {
    if path.is_symlink() {
        fs::remove_file(path)?;
    }
    let mut options = File::options();
    match options.write(true).create(true).truncate(false).open(path) {
        Ok(file) if !has_other_names(&file) => Ok(file),
        Err(error) if !path.exists() => Err(error),
        _ => {
            let original = File::open(path);
            fs::remove_file(path)?;
            let mut copy = File::create_new(path)?;
            original.map_or(Ok(0), |mut original| io::copy(&mut original, &mut copy))?;
            Ok(copy)
        }
    }
}

#[cfg(unix)]
fn has_other_names(file: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|metadata| metadata.nlink() > 1)
}

#[cfg(not(unix))]
fn has_other_names(_: &File) -> bool {
    false
}
