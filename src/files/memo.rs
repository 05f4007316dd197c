//! What was worked out about files in earlier builds. It only ever saves time.

use std::sync::Mutex;

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_128;

use super::{Digest, lock};

/// This many rows may always stay unused. Some belong to another manifest in the same folder, or to another git branch.
const SPARE_ROWS: usize = 4096;
/// A saved row whose answer is a digest: the question, the version, a length and the answer.
const USUAL_ROW_BYTES: usize = 16 + Digest::BYTES + 4 + Digest::BYTES;

/// One answer to each question. An answer holds for one version of a file, and the answer for a new version replaces it.
#[derive(Default)]
pub struct Memo(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// By the hash of the question.
    rows: HashMap<u128, Row>,
    is_unsaved: bool,
}

/// Most answers are a digest.
type Answer = SmallVec<[u8; Digest::BYTES]>;

struct Row {
    version: Digest,
    answer: Answer,
    is_used: bool,
}

impl Memo {
    /// Reads what [`Memo::take_unsaved`] gave.
    pub fn from_bytes(mut bytes: &[u8]) -> Self {
        let mut rows = HashMap::with_capacity(bytes.len() / USUAL_ROW_BYTES);
        rows.extend(std::iter::from_fn(|| {
            let (question, rest) = bytes.split_first_chunk()?;
            let (version, rest) = rest.split_first_chunk()?;
            let (length, rest) = rest.split_first_chunk()?;
            let answer;
            (answer, bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            let row = Row {
                version: Digest(*version),
                answer: answer.into(),
                is_used: false,
            };
            Some((u128::from_le_bytes(*question), row))
        }));
        Self(Mutex::new(Table {
            rows,
            is_unsaved: false,
        }))
    }

    /// The bytes to save, if anything has changed since the last call.
    pub fn take_unsaved(&self) -> Option<Vec<u8>> {
        let mut table = lock(&self.0);
        std::mem::take(&mut table.is_unsaved).then(|| {
            let mut bytes = Vec::new();
            for (question, row) in &table.rows {
                bytes.extend(question.to_le_bytes());
                bytes.extend(row.version.0);
                bytes.extend((row.answer.len() as u32).to_le_bytes());
                bytes.extend_from_slice(&row.answer);
            }
            bytes
        })
    }

    /// Forgets the rows that have not been used since they were loaded, once they far outnumber the rest.
    /// Call it only after a build of every target.
    pub fn prune(&self) {
        let mut table = lock(&self.0);
        let used = table.rows.values().filter(|row| row.is_used).count();
        if table.rows.len() > 2 * used + SPARE_ROWS {
            table.rows.retain(|_, row| row.is_used);
            table.is_unsaved = true;
        }
    }

    pub fn get(&self, question: &str, version: Digest) -> Option<Answer> {
        let question = xxh3_128(question.as_bytes());
        let mut table = lock(&self.0);
        let row = table.rows.get_mut(&question)?;
        row.is_used = true;
        (row.version == version).then(|| row.answer.clone())
    }

    pub fn keep(&self, question: &str, version: Digest, answer: &[u8]) {
        let question = xxh3_128(question.as_bytes());
        let row = Row {
            version,
            answer: answer.into(),
            is_used: true,
        };
        let mut table = lock(&self.0);
        let old = table.rows.insert(question, row);
        table.is_unsaved |= old.is_none_or(|old| (old.version, &*old.answer) != (version, answer));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_given_only_for_its_question_and_version() {
        let [first, second] = ["first", "second"].map(Digest::of);
        let memo = Memo::default();
        memo.keep("a.png", first, b"old");
        memo.keep("a.png", second, b"new");
        memo.keep("b.png", first, b"");
        let bytes = memo.take_unsaved().unwrap();
        let loaded = Memo::from_bytes(&bytes);

        assert_eq!(*loaded.get("a.png", second).unwrap(), *b"new");
        assert!(loaded.get("b.png", first).unwrap().is_empty());
        assert_eq!(loaded.get("a.png", first), None);
        assert_eq!(loaded.get("c.png", first), None);
        loaded.keep("a.png", second, b"new");
        assert!(memo.take_unsaved().is_none() && loaded.take_unsaved().is_none());
        for end in 0..bytes.len() {
            let cut = Memo::from_bytes(&bytes[..end]).get("a.png", second);
            assert!(cut.is_none_or(|answer| *answer == *b"new"), "{end}");
        }
    }

    #[test]
    fn it_does_not_grow_with_files_that_come_and_go() {
        let (version, mut saved) = (Digest::of("contents"), Vec::new());
        for build in 0..20 {
            let memo = Memo::from_bytes(&saved);
            assert_eq!(memo.get("stays.png", version).is_some(), build > 0);
            memo.keep("stays.png", version, b"answer");
            (0..1000)
                .for_each(|file| memo.keep(&format!("{build}/{file}.png"), version, b"answer"));
            memo.prune();
            assert!(lock(&memo.0).rows.len() <= SPARE_ROWS + 2002);
            saved = memo.take_unsaved().unwrap();
        }
    }
}
