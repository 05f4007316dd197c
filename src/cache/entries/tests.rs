use std::collections::BTreeMap;

use super::*;
use crate::random::Random;

fn open(folder: &Path) -> Entries {
    Entries::new(folder.into(), true)
}

fn put(entries: &Entries, key: Digest, bytes: &[u8], parts: &[Digest]) {
    let trailer = checksum::trailer(key, bytes, parts);
    entries.write(key, &[bytes, &trailer]).unwrap();
}

fn get(entries: &Entries, key: Digest) -> Option<Vec<u8>> {
    let entry = entries.read(key)?;
    Some(entry.stored[..entry.length].into())
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).unwrap();
    let mut paths = Vec::from_iter(listing.map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

fn size(folder: &Path) -> u64 {
    let length = |path: PathBuf| path.metadata().unwrap().len();
    files(folder).into_iter().map(length).sum()
}

fn contents(folder: &Path) -> Vec<Vec<u8>> {
    files(folder).iter().flat_map(fs::read).collect()
}

/// The cache as a build sees it that started at `now`.
fn open_at(folder: &Path, now: u64) -> Entries {
    Entries {
        now,
        ..open(folder)
    }
}

/// A key out of a few, with contents that are small, large, or about as large as a pack takes.
fn random_entry(random: &mut Random) -> (Digest, Vec<u8>) {
    let length = match random.below(6) {
        0 => LARGEST_PACKED - 22 + random.below(5) as usize,
        1 => LARGEST_PACKED + 5000,
        _ => random.below(300) as usize,
    };
    let bytes = random.below(u32::MAX).to_le_bytes().into_iter().cycle();
    let key = Digest::of(random.below(60).to_le_bytes());
    (key, bytes.take(length).collect())
}

#[test]
fn a_key_gives_what_was_last_stored_until_it_is_evicted() {
    for seed in 0..10 {
        let (folder, random) = (tempfile::tempdir().unwrap(), &mut Random(seed));
        let mut stored = BTreeMap::new();
        for _build in 0..12 {
            let entries = open(folder.path());
            let before = size(folder.path());
            for _ in 0..random.below(40) {
                let (key, bytes) = random_entry(random);
                put(&entries, key, &bytes, &[]);
                stored.insert(key, bytes);
            }
            assert!(size(folder.path()) <= before + entries.added(), "{seed}");
            if random.below(2) == 0 {
                let cap = 250_000 + u64::from(random.below(400_000));
                let in_use: HashSet<_> = stored.keys().copied().take(3).collect();
                let left = entries.evict(cap, || in_use.clone());
                assert!(left == size(folder.path()) && left <= cap, "{seed}");
                stored.retain(|key, _| in_use.contains(key) || entries.has(*key));
            }
            for entries in [entries, open(folder.path())] {
                for (&key, bytes) in &stored {
                    assert_eq!(get(&entries, key).as_ref(), Some(bytes), "{seed}");
                }
            }
        }
    }
}

#[test]
fn damage_gives_no_wrong_bytes_and_storing_again_mends_it() {
    for seed in 0..30 {
        let (folder, random) = (tempfile::tempdir().unwrap(), &mut Random(seed));
        let stored = BTreeMap::from_iter((0..80).map(|_| random_entry(random)));
        let fill = |entries: &Entries| {
            for (&key, bytes) in &stored {
                if get(entries, key).inspect(|found| assert_eq!(found, bytes))
                    != Some(bytes.clone())
                {
                    put(entries, key, bytes, &[]);
                }
            }
        };
        fill(&open(folder.path()));
        for path in files(folder.path()) {
            let mut bytes = fs::read(&path).unwrap();
            // A pack that lists only large entries is empty.
            bytes.resize(bytes.len().max(1), 0);
            let at = random.below(bytes.len() as u32) as usize;
            match random.below(5) {
                0 => bytes.truncate(at),
                1 => bytes[at] ^= 1 << random.below(8),
                2 => bytes[at..].fill(0xff * random.below(2) as u8),
                3 => bytes.extend_from_within(at..),
                _ => {
                    fs::remove_file(&path).unwrap();
                    continue;
                }
            }
            fs::write(&path, bytes).unwrap();
        }
        if seed % 2 == 0 {
            let cap = size(folder.path()) / 2;
            open(folder.path()).evict(cap, HashSet::new);
            assert!(size(folder.path()) <= cap, "{seed}");
        }
        fill(&open(folder.path()));
        let entries = open(folder.path());
        for (&key, bytes) in &stored {
            assert_eq!(get(&entries, key).as_ref(), Some(bytes), "{seed}");
        }
    }
}

#[test]
fn the_oldest_entries_go_first_and_those_in_use_last() {
    // Each bit says whether an entry is packed.
    for packed in 0..64 {
        let folder = tempfile::tempdir().unwrap();
        let keys = ["in use", "its part", "read", "old", "newer", "newest"].map(Digest::of);
        for (index, key) in keys.into_iter().enumerate() {
            let length = LARGEST_PACKED - 100 * (packed >> index & 1);
            put(
                &open_at(folder.path(), index as u64),
                key,
                &vec![0; length],
                &keys[1..=(index == 0).into()],
            );
        }
        get(&open_at(folder.path(), 6), keys[2]).unwrap();

        let entries = open(folder.path());
        entries.evict(5 * LARGEST_PACKED as u64, || [keys[0]].into());
        let are_left = keys.map(|key| get(&entries, key).is_some());
        assert_eq!(are_left, [true, true, true, false, false, true], "{packed}");
    }
}

#[test]
fn a_closed_cache_can_be_read_but_does_not_change() {
    let folder = tempfile::tempdir().unwrap();
    let (entries, [early, late]) = (open(folder.path()), ["early", "late"].map(Digest::of));
    put(&open_at(folder.path(), 0), early, b"frames", &[]);
    let before = contents(folder.path());
    entries.close();
    put(&entries, late, b"small", &[]);
    put(&entries, late, &[0; LARGEST_PACKED], &[]);
    assert_eq!(get(&entries, early).unwrap(), b"frames");
    assert_eq!(contents(folder.path()), before);
}

#[cfg(unix)]
#[test]
fn a_pack_is_not_written_through_a_link() {
    let (folder, key) = (tempfile::tempdir().unwrap(), Digest::of("key"));
    let art = folder.path().join("hero.png");
    fs::write(&art, "art").unwrap();
    for extension in EXTENSIONS {
        let name = format!("{}.{extension}", id(key) as usize % PACKS);
        std::os::unix::fs::symlink(&art, folder.path().join(name)).unwrap();
    }
    put(&open(folder.path()), key, b"frames", &[]);
    assert_eq!(get(&open(folder.path()), key).unwrap(), b"frames");
    assert_eq!(fs::read(art).unwrap(), b"art");
}

#[test]
fn storing_the_same_bytes_again_takes_no_more_room() {
    let (folder, random) = (tempfile::tempdir().unwrap(), &mut Random(0));
    let stored = BTreeMap::from_iter((0..80).map(|_| random_entry(random)));
    let [first, second] = [1, 2].map(|now| {
        let entries = open_at(folder.path(), now);
        for (&key, bytes) in &stored {
            put(&entries, key, bytes, &[]);
        }
        size(folder.path())
    });
    assert_eq!(first, second);
}

#[cfg(unix)]
#[test]
fn a_copy_made_of_hard_links_keeps_its_entries_and_leaves_the_original_alone() {
    for seed in 0..10 {
        let [original, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let random = &mut Random(seed);
        let mut stored = BTreeMap::new();
        let mut fill = |folder: &Path| {
            let entries = open(folder);
            for (key, bytes) in (0..30).map(|_| random_entry(random)) {
                put(&entries, key, &bytes, &[]);
                stored.insert(key, bytes);
            }
            for (&key, bytes) in &stored {
                assert_eq!(get(&entries, key).as_ref(), Some(bytes), "{seed}");
            }
        };
        fill(original.path());
        for path in files(original.path()) {
            fs::hard_link(&path, copy.path().join(path.file_name().unwrap())).unwrap();
        }
        let before = contents(original.path());
        if seed % 2 == 0 {
            fill(copy.path());
        }
        assert_eq!(open(copy.path()).evict(0, HashSet::new), 0, "{seed}");
        assert!(contents(original.path()) == before, "{seed}");
    }
}
