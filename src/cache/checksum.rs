//! The trailer of every cached file: the keys of the entries that it needs, their number, and a checksum.

use crate::files::Digest;

/// The trailer for `bytes`. The checksum covers the key too, so a file stored under the wrong name counts as damaged.
pub fn trailer(key: Digest, bytes: &[u8], parts: &[Digest]) -> Vec<u8> {
    let mut trailer = Vec::from_iter(parts.iter().flat_map(|part| part.0));
    trailer.extend((parts.len() as u32).to_le_bytes());
    let checksum = blake3::Hasher::new_keyed(&key.0)
        .update(bytes)
        .update(&trailer)
        .finalize();
    trailer.extend(checksum.as_bytes());
    trailer
}

/// The length of the contents and the keys of the parts, unless the file is damaged.
pub fn verify(key: Digest, file: &[u8]) -> Option<(usize, Vec<Digest>)> {
    let (checked, checksum) = file.split_last_chunk::<{ Digest::BYTES }>()?;
    if blake3::keyed_hash(&key.0, checked) != *checksum {
        return None;
    }
    let (rest, count) = checked.split_last_chunk()?;
    let keys_length = (u32::from_le_bytes(*count) as usize).checked_mul(Digest::BYTES)?;
    let length = rest.len().checked_sub(keys_length)?;
    let parts = rest[length..].as_chunks().0.iter().copied().map(Digest);
    Some((length, parts.collect()))
}

/// A file without its trailer, unless it is damaged.
pub fn contents(key: Digest, mut file: Vec<u8>) -> Option<Vec<u8>> {
    file.truncate(verify(key, &file)?.0);
    Some(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_is_cut_changed_or_misfiled_is_a_miss() {
        let [key, part] = ["key", "part"].map(Digest::of);
        let file = [b"frames".into(), trailer(key, b"frames", &[part])].concat();
        assert_eq!(verify(key, &file), Some((6, vec![part])));
        assert_eq!(contents(key, file.clone()).unwrap(), b"frames");
        assert_eq!(verify(part, &file), None);
        for index in 0..file.len() {
            let mut changed = file.clone();
            changed[index] ^= 1;
            assert_eq!(verify(key, &changed), None);
            assert_eq!(verify(key, &file[..index]), None);
        }
    }
}
