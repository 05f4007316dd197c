//! Finds the runs of pixels that repeat earlier ones.

/// How far back deflate can refer.
const WINDOW: usize = 32_768;
const LONGEST: usize = 258;
const TABLE_BITS: u32 = 13;

/// `length` bytes at `at` that repeat those `distance` before them.
#[derive(Clone, Copy)]
pub struct Match {
    pub at: u32,
    pub length: u16,
    pub distance: u16,
}

pub struct Matcher<'a> {
    rows: &'a [u8],
    stride: usize,
    channels: usize,
    shortest: usize,
    /// Where repeats are likely, the cheapest to write first: to the left, a cell back and above.
    usual: [usize; 3],
    /// Where each hash of a short run of pixels was last seen.
    seen: Vec<u32>,
}

impl<'a> Matcher<'a> {
    /// `period` and `shortest` are in bytes.
    pub fn new(
        rows: &'a [u8],
        stride: usize,
        channels: usize,
        period: Option<usize>,
        shortest: usize,
    ) -> Self {
        Self {
            rows,
            stride,
            channels,
            shortest,
            usual: [channels, period.unwrap_or(usize::MAX), stride],
            seen: vec![0; 1 << TABLE_BITS],
        }
    }

    pub fn find_all(mut self) -> Vec<Match> {
        let mut matches = Vec::with_capacity(self.rows.len() / 64);
        // Eight bytes are compared at once, so the very last pixels stay literal.
        let last = self.rows.len().saturating_sub(8);
        let longest = LONGEST / self.channels * self.channels;
        for start in (0..self.rows.len()).step_by(self.stride) {
            let end = start + self.stride;
            let mut at = start + 1;
            while at < end.min(last) {
                let (length, distance) = self.best(at, longest.min(end - at));
                if length < self.shortest {
                    at += self.channels;
                    continue;
                }
                matches.push(Match {
                    at: at as u32,
                    length: length as u16,
                    distance: distance as u16,
                });
                at += length;
            }
        }
        matches
    }

    /// The length and distance of the longest match at `at`, in whole pixels up to `most` bytes.
    #[inline(always)]
    fn best(&mut self, at: usize, most: usize) -> (usize, usize) {
        let here = self.word(at);
        let head = here << (64 - 8 * self.shortest);
        let slot = (head >> 32 ^ head).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TABLE_BITS);
        let seen = std::mem::replace(&mut self.seen[slot as usize], at as u32);

        let [left, cell, above] = self.usual;
        let reach = at.min(WINDOW);
        let mut best = (0, 0);
        for distance in [left, cell, above, at - seen as usize] {
            if distance > reach || self.word(at - distance) << (64 - 8 * self.shortest) != head {
                continue;
            }
            let length = self.common(at, distance, most);
            if length > best.0 {
                best = (length, distance);
                if length == most {
                    break;
                }
            }
        }
        best
    }

    #[inline(always)]
    fn common(&self, at: usize, distance: usize, most: usize) -> usize {
        let words = |from: usize| self.rows[from..].as_chunks::<8>().0.iter();
        let mut length = 0;
        for (here, there) in words(at).zip(words(at - distance)).take(most.div_ceil(8)) {
            let difference = u64::from_le_bytes(*here) ^ u64::from_le_bytes(*there);
            if difference != 0 {
                length += difference.trailing_zeros() as usize / 8;
                break;
            }
            length += 8;
        }
        match self.channels {
            4 => length.min(most) / 4 * 4,
            _ => length.min(most) / 3 * 3,
        }
    }

    #[inline(always)]
    fn word(&self, at: usize) -> u64 {
        self.rows[at..]
            .first_chunk()
            .map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }
}
