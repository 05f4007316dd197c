//! The format of a cache entry: a JSON index and then chunks of bytes, each prefixed with its length as a little-endian `u64`.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn write(
    index: &impl Serialize,
    chunks: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut push = |chunk: &[u8]| {
        bytes.extend((chunk.len() as u64).to_le_bytes());
        bytes.extend(chunk);
    };
    push(&serde_json::to_vec(index).expect("an index is plain data"));
    chunks.into_iter().for_each(|chunk| push(chunk.as_ref()));
    bytes
}

pub fn read<Index: DeserializeOwned>(
    mut bytes: &[u8],
) -> Option<(Index, impl Iterator<Item = &[u8]>)> {
    let mut chunks = std::iter::from_fn(move || {
        let length = u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?);
        bytes.split_off(..usize::try_from(length).ok()?)
    });
    Some((serde_json::from_slice(chunks.next()?).ok()?, chunks))
}
