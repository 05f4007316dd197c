//! The trailer of every cached file: the keys of the entries that it needs, their number, and a checksum.

use xxhash_rust::xxh3::xxh3_128;

use crate::files::Digest;

/// The trailer for `bytes`.
pub fn trailer(key: Digest, bytes: &[u8], parts: &[Digest]) -> Vec<u8> {
    let mut trailer = Vec::from_iter(parts.iter().flat_map(|part| part.0));
    trailer.extend((parts.len() as u32).to_le_bytes());
    trailer.extend(checksum(key, bytes, &trailer));
    trailer
}

/// The checksum covers the key too, so a file stored under the wrong name counts as damaged. It guards only against
/// accidents, since whoever can write a cache can also compute any checksum.
fn checksum(key: Digest, bytes: &[u8], parts: &[u8]) -> [u8; 16] {
    xxh3_128(&[&key.0, &xxh3_128(bytes).to_le_bytes()[..], parts].concat()).to_le_bytes()
}

/// The length of the contents and the keys of the parts, unless the file is damaged.
pub fn verify(key: Digest, file: &[u8]) -> Option<(usize, Vec<Digest>)> {
    let (checked, found) = file.split_last_chunk()?;
    let (rest, count) = checked.split_last_chunk()?;
    let keys_length = (u32::from_le_bytes(*count) as usize).checked_mul(Digest::BYTES)?;
    let length = rest.len().checked_sub(keys_length)?;
    let parts = rest[length..].as_chunks().0.iter().copied().map(Digest);
    let is_intact = checksum(key, &checked[..length], &checked[length..]) == *found;
    is_intact.then(|| (length, parts.collect()))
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
