//! All of the executor's `unsafe`. Each type here checks its bounds once, when it is made, in place of at every access,
//! where the checks would cost as much as the arithmetic. So no program, however wrong, can reach outside its memory.

use std::marker::PhantomData;

use super::registers::Register;
use super::{BATCH, LANES, Lanes, Row, TILE_HEIGHT, TILE_WIDTH};

/// The widest vectors that the processor has. A value proves that its instructions are there.
#[derive(Clone, Copy)]
pub struct Vectors(Width);

#[derive(Clone, Copy, PartialEq)]
enum Width {
    /// What every processor of this kind has.
    Basic,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Vectors {
    pub fn detect(may_be_wide: bool) -> Self {
        #[cfg(target_arch = "x86_64")]
        if may_be_wide
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            let has_avx512 = is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512vl");
            return Self(if has_avx512 {
                Width::Avx512
            } else {
                Width::Avx2
            });
        }
        let _ = may_be_wide;
        Self(Width::Basic)
    }

    /// Compiles `work` for each width, and runs the form for this one. It must be `#[inline(always)]`, like all that it calls.
    /// It is given these vectors again as a constant, so that its loops hold no code for other widths.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce(Self) -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn avx2<T>(work: impl FnOnce(Vectors) -> T) -> T {
            work(Vectors(Width::Avx2))
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl")]
        fn avx512<T>(work: impl FnOnce(Vectors) -> T) -> T {
            work(Vectors(Width::Avx512))
        }
        #[inline(never)]
        fn basic<T>(work: impl FnOnce(Vectors) -> T) -> T {
            work(Vectors(Width::Basic))
        }
        match self.0 {
            Width::Basic => basic(work),
            // SAFETY: `detect` has found these features.
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => unsafe { avx2(work) },
            // SAFETY: `detect` has found these features.
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => unsafe { avx512(work) },
        }
    }

    /// Like [`Vectors::run`], with the choice of a width made once for many calls.
    pub fn routine<K: Kernel>(self) -> Routine {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn avx2<K: Kernel>(file: File, spreads: &Spreads, registers: &[Register], active: u32) {
            K::run(file, spreads, registers, active)
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl")]
        fn avx512<K: Kernel>(file: File, spreads: &Spreads, registers: &[Register], active: u32) {
            K::run(file, spreads, registers, active)
        }
        Routine(match self.0 {
            Width::Basic => K::run,
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => avx2::<K>,
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => avx512::<K>,
        })
    }

    /// Whether any lane has one of the bits of `mask`. Compilers take a dozen shuffles over this.
    #[inline(always)]
    pub fn has_bits(self, row: [u32; TILE_WIDTH], mask: u32) -> bool {
        #[cfg(target_arch = "x86_64")]
        if self.0 != Width::Basic {
            use bytemuck::cast;
            // SAFETY: `detect` has found AVX2.
            return unsafe {
                std::arch::x86_64::_mm256_testz_si256(cast(row), cast([mask; TILE_WIDTH]))
            } == 0;
        }
        row.iter().any(|lane| lane & mask != 0)
    }

    #[inline(always)]
    pub fn is_any(self, lanes: &Lanes) -> bool {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{
                __m512i, _mm256_or_si256 as or, _mm512_or_si512, _mm512_test_epi32_mask,
            };

            use bytemuck::cast;
            // SAFETY: `detect` has found the features of this width, and any bits are a valid vector.
            match self.0 {
                Width::Avx512 => unsafe {
                    let [first, second] = std::mem::transmute::<Lanes, [__m512i; 2]>(*lanes);
                    let both = _mm512_or_si512(first, second);
                    return _mm512_test_epi32_mask(both, both) != 0;
                },
                Width::Avx2 => unsafe {
                    let [first, second, third, fourth] = cast(*lanes);
                    let all = or(or(first, second), or(third, fourth));
                    return self.has_bits(cast(all), u32::MAX);
                },
                Width::Basic => {}
            }
        }
        lanes.iter().fold(0, |all, lane| all | lane) != 0
    }

    /// The word at each address. An address past the end gives the last word.
    #[inline(always)]
    pub fn gather(self, words: &[u32], mut addresses: [u32; TILE_WIDTH]) -> [u32; TILE_WIDTH] {
        let last = words.len().strict_sub(1).min(i32::MAX as usize) as u32;
        for address in &mut addresses {
            *address = last.min(*address);
        }
        #[cfg(target_arch = "x86_64")]
        if self.0 != Width::Basic {
            use std::arch::x86_64::_mm256_i32gather_epi32;
            // SAFETY: `detect` has found AVX2, and no address is past the last word.
            return bytemuck::cast(unsafe {
                _mm256_i32gather_epi32::<4>(words.as_ptr().cast(), bytemuck::cast(addresses))
            });
        }
        addresses.map(|address| words[address as usize])
    }

    /// `row[steps[i] % 8]` for each lane.
    #[inline(always)]
    pub fn shuffle(self, row: &[u32; TILE_WIDTH], steps: [u32; TILE_WIDTH]) -> [u32; TILE_WIDTH] {
        #[cfg(target_arch = "x86_64")]
        if self.0 != Width::Basic {
            use std::arch::x86_64::_mm256_permutevar8x32_ps;

            use bytemuck::cast;
            // SAFETY: `detect` has found AVX2.
            return cast(unsafe { _mm256_permutevar8x32_ps(load(row, 0), cast(steps)) });
        }
        steps.map(|step| row[step as usize % TILE_WIDTH])
    }

    /// `window[steps[i] % 16]` for each lane of a row. Compilers do not find the instructions that do this.
    #[inline(always)]
    pub fn permute(
        self,
        window: &[u32; 2 * TILE_WIDTH],
        steps: [u32; TILE_WIDTH],
    ) -> [u32; TILE_WIDTH] {
        #[cfg(target_arch = "x86_64")]
        if self.0 == Width::Avx512 {
            use bytemuck::cast;
            let (low, high) = (load(window, 0), load(window, TILE_WIDTH));
            // SAFETY: `detect` has found AVX-512 for vectors of every length.
            return cast(unsafe {
                std::arch::x86_64::_mm256_permutex2var_ps(low, cast(steps), high)
            });
        }
        #[cfg(target_arch = "x86_64")]
        if self.0 != Width::Basic {
            use std::arch::x86_64::{
                _mm256_blendv_ps, _mm256_permutevar8x32_ps, _mm256_slli_epi32,
            };

            use bytemuck::cast;
            let (low, high, steps) = (load(window, 0), load(window, TILE_WIDTH), cast(steps));
            // SAFETY: `detect` has found AVX2.
            return cast(unsafe {
                let is_high = cast(_mm256_slli_epi32(steps, 28));
                _mm256_blendv_ps(
                    _mm256_permutevar8x32_ps(low, steps),
                    _mm256_permutevar8x32_ps(high, steps),
                    is_high,
                )
            });
        }
        steps.map(|step| window[step as usize % window.len()])
    }
}

/// As one load. Given an array, compilers split overlapping loads into single words.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn load(words: &[u32], start: usize) -> std::arch::x86_64::__m256 {
    let row = &words[start..start + TILE_WIDTH];
    // SAFETY: the row is as long as the vector, and any bits are a valid vector.
    unsafe {
        row.as_ptr()
            .cast::<std::arch::x86_64::__m256>()
            .read_unaligned()
    }
}

/// The loop of one instruction over the tiles of a batch that have a bit in `active`.
pub trait Kernel {
    /// `registers` are the result and then the operands. It must be `#[inline(always)]`.
    fn run(file: File, spreads: &Spreads, registers: &[Register], active: u32);
}

/// A [`Kernel`], compiled for the processor's vectors.
#[derive(Clone, Copy)]
pub struct Routine(unsafe fn(File, &Spreads, &[Register], u32));

impl Routine {
    #[inline(always)]
    pub fn run(self, file: File, spreads: &Spreads, registers: &[Register], active: u32) {
        // SAFETY: `Vectors::routine` has chosen the form whose features `detect` found.
        unsafe { self.0(file, spreads, registers, active) }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Tile(pub Lanes);

/// For each tile of a batch, how far its part of a register lies from the register's start.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    bytes: [usize; BATCH],
    farthest: usize,
}

/// By [`Bank`](super::registers::Bank).
pub type Spreads = [Spread; 4];

impl Spread {
    /// `tiles` gives each distance in tiles.
    pub fn new(tiles: impl Iterator<Item = u32>) -> Self {
        let mut spread = Self::default();
        for (bytes, distance) in spread.bytes.iter_mut().zip(tiles) {
            *bytes = distance as usize * size_of::<Tile>();
            spread.farthest = spread.farthest.max(distance as usize);
        }
        spread
    }
}

/// The registers of a program, any of which may be read while another is written.
#[derive(Clone, Copy)]
pub struct File<'a> {
    first: *mut Tile,
    length: usize,
    borrow: PhantomData<&'a mut [Tile]>,
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    first: *mut Tile,
    /// `None` if the tiles follow each other.
    spread: Option<&'a Spread>,
}

impl<'a> File<'a> {
    #[inline(always)]
    pub fn new(tiles: &'a mut [Tile]) -> Self {
        Self {
            first: tiles.as_mut_ptr(),
            length: tiles.len(),
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    pub fn operand(self, register: Register, spreads: &'a Spreads) -> Operand<'a> {
        let spread = &spreads[register.bank as usize];
        assert!(register.start as usize + spread.farthest < self.length);
        Operand {
            first: self.first.wrapping_add(register.start as usize),
            spread: Some(spread),
        }
    }

    /// The same for a register that has a tile for each of the batch, which spares a load for each tile.
    #[inline(always)]
    pub fn varying(self, register: Register) -> Operand<'a> {
        assert!(register.start as usize + BATCH <= self.length);
        Operand {
            first: self.first.wrapping_add(register.start as usize),
            spread: None,
        }
    }

    /// The word that is in every lane of a uniform register.
    #[inline(always)]
    pub fn uniform(self, register: Register) -> u32 {
        assert!((register.start as usize) < self.length);
        // SAFETY: the tile lies in the file, and no reference into the file exists while it is borrowed.
        unsafe { self.first.add(register.start as usize).cast::<u32>().read() }
    }
}

impl Operand<'_> {
    /// It lies in the file, because `File` has checked the farthest tile.
    #[inline(always)]
    fn tile(self, tile: usize) -> *mut Tile {
        match self.spread {
            Some(spread) => self.first.wrapping_byte_add(spread.bytes[tile % BATCH]),
            None => self.first.wrapping_add(tile % BATCH),
        }
    }

    #[inline(always)]
    pub fn get(self, tile: usize) -> Lanes {
        // SAFETY: the tile lies in the file, and no reference into the file exists while it is borrowed.
        unsafe { self.tile(tile).read().0 }
    }

    #[inline(always)]
    pub fn row(self, tile: usize, row: usize) -> Row {
        // SAFETY: as for `get`, and the row lies within the tile.
        unsafe { self.tile(tile).cast::<Row>().add(row % TILE_HEIGHT).read() }
    }

    #[inline(always)]
    pub fn lane(self, tile: usize, lane: usize) -> u32 {
        // SAFETY: as for `get`, and the lane lies within the tile.
        unsafe { self.tile(tile).cast::<u32>().add(lane % LANES).read() }
    }

    #[inline(always)]
    pub fn set_row(self, tile: usize, row: usize, words: Row) {
        // SAFETY: as for `row`.
        unsafe {
            self.tile(tile)
                .cast::<Row>()
                .add(row % TILE_HEIGHT)
                .write(words)
        }
    }

    /// Like [`Operand::set_row`] for each row, with the tile found only once.
    #[inline(always)]
    pub fn set_rows(self, tile: usize, words_of: impl Fn(usize) -> Row) {
        let first = self.tile(tile).cast::<Row>();
        for row in 0..TILE_HEIGHT {
            // SAFETY: as for `row`.
            unsafe { first.add(row).write(words_of(row)) }
        }
    }

    #[inline(always)]
    pub fn set(self, tile: usize, lanes: Lanes) {
        // SAFETY: as for `get`.
        unsafe { self.tile(tile).write(Tile(lanes)) }
    }
}

/// A plane's words, from which a tile can be loaded with one check in place of one for each row.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    words: &'a [u32],
    stride: usize,
    last_start: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn new(words: &'a [u32], stride: usize) -> Self {
        let last_start = words
            .len()
            .strict_sub(stride.strict_mul(TILE_HEIGHT - 1).strict_add(TILE_WIDTH));
        Self {
            words,
            stride,
            last_start,
        }
    }

    /// Asks the processor to bring a tile into its cache. The tile may lie anywhere.
    #[inline(always)]
    pub fn prefetch(self, start: isize) {
        #[cfg(target_arch = "x86_64")]
        for row in 0..TILE_HEIGHT {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let first = self.words.as_ptr().wrapping_offset(start);
            // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(first.wrapping_add(row * self.stride).cast()) };
        }
        let _ = start;
    }

    /// Gives the tile's rows by their number. Put together, a tile would go by way of the stack.
    #[inline(always)]
    pub fn tile(self, start: isize) -> impl Fn(usize) -> Row {
        assert!(start as usize <= self.last_start);
        #[inline(always)]
        move |row| {
            let first = start as usize + row % TILE_HEIGHT * self.stride;
            // SAFETY: a tile at `last_start` ends with `words`.
            unsafe { self.words.as_ptr().add(first).cast::<Row>().read() }
        }
    }
}

/// Writes a tile from the start of `words` on, with one check in place of one for each row.
#[inline(always)]
pub fn write_rows(words: &mut [[u8; 4]], stride: usize, lanes: Lanes) {
    assert!(
        words.len()
            >= stride
                .saturating_mul(TILE_HEIGHT - 1)
                .saturating_add(TILE_WIDTH)
    );
    let rows: [Row; TILE_HEIGHT] = bytemuck::cast(lanes);
    for (index, row) in rows.into_iter().enumerate() {
        // SAFETY: the last row ends within `words`.
        unsafe {
            let first = words.as_mut_ptr().add(index * stride);
            first.cast::<Row>().write_unaligned(row);
        }
    }
}
