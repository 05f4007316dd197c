//! Hashes of contents and of descriptions.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The kinds of file, read or written, whose line ends git may convert.
const TEXT_EXTENSIONS: [&str; 22] = [
    "atlas",
    "fxbake-record",
    "gd",
    "gdshader",
    "glsl",
    "gltf",
    "gpl",
    "hex",
    "hlsl",
    "import",
    "js",
    "json",
    "meta",
    "pal",
    "paper2dsprites",
    "rs",
    "toml",
    "tres",
    "ts",
    "tscn",
    "wgsl",
    "xml",
];

/// A part of this size is hashed where it lies, and not copied.
const LARGE_PART_BYTES: usize = 16 << 10;

/// A BLAKE3 hash, shown in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; Self::BYTES]);

impl Digest {
    pub const BYTES: usize = 32;

    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(blake3::hash(bytes.as_ref()).into())
    }

    /// Differs whenever the parts do, even if they join into the same bytes.
    pub fn of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::hash_parts(blake3::Hasher::new(), parts)
    }

    /// A digest of this one and `parts`. It takes less hashing than [`Digest::of_parts`] of them all.
    pub fn and(self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::hash_parts(blake3::Hasher::new_keyed(&self.0), parts)
    }

    fn hash_parts(
        mut hasher: blake3::Hasher,
        parts: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Self {
        // BLAKE3 is several times as fast when it is given kilobytes at once.
        let mut joined = Vec::with_capacity(256);
        for part in parts {
            let part = part.as_ref();
            joined.extend((part.len() as u64).to_le_bytes());
            if part.len() < LARGE_PART_BYTES {
                joined.extend_from_slice(part);
                if joined.len() >= LARGE_PART_BYTES {
                    hasher.update(joined.drain(..LARGE_PART_BYTES).as_slice());
                }
            } else {
                hasher.update(&joined).update(part);
                joined.clear();
            }
        }
        Self(hasher.update(&joined).finalize().into())
    }

    /// A file's digest. A text file's leaves out its byte order mark and its kind of line end.
    pub fn of_file(path: &str, bytes: &[u8]) -> Self {
        let extension = path.rsplit('.').next().unwrap_or_default();
        let is_text = TEXT_EXTENSIONS
            .iter()
            .any(|text| text.eq_ignore_ascii_case(extension));
        let Some(text) = is_text.then(|| str::from_utf8(bytes).ok()).flatten() else {
            return Self::of(bytes);
        };
        let text = text.trim_start_matches('\u{feff}');
        if text.contains('\r') {
            Self::of(text.replace("\r\n", "\n"))
        } else {
            Self::of(text)
        }
    }

    pub fn parse(hex: &str) -> Option<Self> {
        // A record holds thousands, and `blake3`'s own branches on every digit.
        let digits: &[u8; 2 * Self::BYTES] = hex.as_bytes().try_into().ok()?;
        let is_hex = digits
            .iter()
            .fold(true, |all, digit| all & digit.is_ascii_hexdigit());
        let value = |at: usize| (digits[at] & 15) + (digits[at] >> 6) * 9;
        is_hex.then(|| {
            Self(std::array::from_fn(|at| {
                value(2 * at) << 4 | value(2 * at + 1)
            }))
        })
    }

    /// Enough digits to tell apart the few things of one folder.
    pub fn short(self) -> String {
        self.with_hex(|hex| hex[..16].to_owned())
    }

    /// A record holds thousands, for which `blake3`'s own is slow.
    fn with_hex<T>(self, show: impl FnOnce(&str) -> T) -> T {
        let digits = self.0.map(|byte| {
            [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
        });
        show(str::from_utf8(digits.as_flattened()).expect("digits are ASCII"))
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_hex(|hex| f.write_str(hex))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.with_hex(|hex| serializer.serialize_str(hex))
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(<&str>::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("not a digest"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_count_only_in_binary_files() {
        let same = |path| Digest::of_file(path, b"a\r\nb\r\n") == Digest::of_file(path, b"a\nb\n");
        assert!(same("rock.GLTF") && same("a/b.json") && same(crate::files::RECORD_NAME));
        assert!(!same("rock.bin") && !same("a.json/b.png"));
    }

    #[test]
    fn a_digest_is_parsed_as_blake3_parses_it() {
        for byte in 0..128 {
            let mut hex = Digest::of([byte]).to_string().into_bytes();
            hex[usize::from(byte) % 64] = byte;
            let expected = blake3::Hash::from_hex(&hex).map(|hash| Digest(hash.into()));
            assert_eq!(Digest::parse(str::from_utf8(&hex).unwrap()), expected.ok());
        }
        assert_eq!(Digest::parse("00"), None);
    }

    #[test]
    fn parts_do_not_run_together() {
        assert_ne!(Digest::of_parts(["ab", "c"]), Digest::of_parts(["a", "bc"]));
    }

    #[test]
    fn large_and_small_parts_are_hashed_alike() {
        const LARGE: usize = LARGE_PART_BYTES;
        let parts =
            [3, LARGE, 0, LARGE + 1, 9, LARGE - 1, LARGE - 1, 5].map(|length| vec![7; length]);
        let framed = |part: &Vec<u8>| [&(part.len() as u64).to_le_bytes()[..], part].concat();
        let joined = Vec::from_iter(parts.iter().flat_map(framed));
        assert_eq!(Digest::of_parts(&parts), Digest::of(joined));
    }
}
