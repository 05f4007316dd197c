//! Writing a deflate stream, whose bits fill each byte from the lowest up.

/// So many, and the bits left over from before, fit one 64-bit word.
pub const MOST_BITS_AT_ONCE: u32 = 56;

#[derive(Clone, Copy, Default)]
pub struct Bits {
    pub value: u64,
    pub count: u32,
}

impl Bits {
    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        Self {
            value: self.value | next.value << self.count,
            count: self.count + next.count,
        }
    }
}

#[derive(Default)]
pub struct Writer {
    /// With zeros beyond `place`.
    bytes: Vec<u8>,
    pub place: Place,
}

/// How far a [`Writer`] has come. A loop takes a copy, which then stays in registers.
#[derive(Clone, Copy, Default)]
pub struct Place {
    length: usize,
    /// Fewer bits than fill a byte.
    pending: u64,
    pending_count: u32,
}

impl Place {
    /// `bytes` must have room for 8 more.
    #[inline(always)]
    pub fn write(&mut self, bytes: &mut [u8], bits: Bits) {
        let pending = self.pending | bits.value << self.pending_count;
        let count = self.pending_count + bits.count;
        // Known to be small, it needs no check for overflow.
        let at = self.length as u32 as usize;
        bytes[at..at + 8].copy_from_slice(&pending.to_le_bytes());
        self.length += count as usize / 8;
        (self.pending, self.pending_count) = (pending >> (count & !7), count & 7);
    }

    /// Two short runs of bits take only one write.
    #[inline(always)]
    pub fn write_two(&mut self, bytes: &mut [u8], first: Bits, second: Bits) {
        if first.count + second.count <= MOST_BITS_AT_ONCE {
            self.write(bytes, first.then(second));
        } else {
            self.write(bytes, first);
            self.write(bytes, second);
        }
    }
}

impl Writer {
    /// Makes room for so many calls of [`Place::write`].
    pub fn make_room(&mut self, writes: usize) -> (&mut [u8], Place) {
        let length = self.place.length + 8 * writes;
        self.bytes.resize(length.max(self.bytes.len()), 0);
        (&mut self.bytes, self.place)
    }

    pub fn write(&mut self, bits: Bits) {
        self.make_room(1);
        self.place.write(&mut self.bytes, bits);
    }

    pub fn number(&mut self, value: usize, count: u32) {
        self.write(Bits {
            value: value as u64,
            count,
        });
    }

    /// Ends with an empty stored block, which pads to a whole byte.
    pub fn finish(mut self) -> Vec<u8> {
        self.number(0, 3);
        self.number(0, (8 - self.place.pending_count) % 8);
        self.number(0xffff_0000, 32);
        self.bytes.truncate(self.place.length);
        self.bytes
    }
}
