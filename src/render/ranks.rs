//! A pattern's values ranked over what is visible, so that equal steps of `amount` remove equal shares.

/// These match the prelude's constants of the same names.
pub const FIELD_LEVELS: usize = 16_384;
const FIELD_VISIBLE: u32 = 0x10000;
pub const RANK_LEVELS: u64 = 65_536;

pub struct Ranks {
    pub table: Vec<u32>,
}

impl Ranks {
    /// Ranks the visible values of a field, or all of them if none is visible. Equal values share
    /// the middle of their ranks, so a straight cut stays straight.
    pub fn of(field: &[u32]) -> Self {
        let any_visible = field.iter().any(|word| word & FIELD_VISIBLE != 0);
        let mut table = vec![0; FIELD_LEVELS];
        let mut total = 0;
        for word in field {
            let counts = u32::from(word & FIELD_VISIBLE != 0 || !any_visible);
            table[*word as usize % FIELD_LEVELS] += counts;
            total += u64::from(counts);
        }
        let scale = (RANK_LEVELS << 31) / total.max(1);
        let mut below = 0;
        for entry in &mut table {
            let count = u64::from(*entry);
            *entry = (((2 * below + count) * scale) >> 32).min(RANK_LEVELS - 1) as u32;
            below += count;
        }
        Self { table }
    }

    pub fn apply(&self, field: &mut [u32]) {
        for word in field {
            *word = self.table[*word as usize % FIELD_LEVELS];
        }
    }
}
