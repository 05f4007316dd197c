//! All of the executor's `unsafe`. Each type here checks its bounds once, when it is made, in place of at every access,
//! where the checks would cost as much as the arithmetic. So no program, however wrong, can reach outside its memory.

use std::marker::PhantomData;

use super::{BATCH, Lanes, TILE_HEIGHT, TILE_WIDTH, each_in_row};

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
        if may_be_wide && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") {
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
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1")]
        fn avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,avx512f,avx512dq,avx512bw,avx512vl")]
        fn avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        match self.0 {
            Width::Basic => work(),
            // SAFETY: `detect` has found these features.
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => unsafe { avx2(work) },
            // SAFETY: `detect` has found these features.
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => unsafe { avx512(work) },
        }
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
        let [first, second, third, fourth]: [[u32; TILE_WIDTH]; TILE_HEIGHT] =
            bytemuck::cast(*lanes);
        self.has_bits(
            each_in_row(|lane| first[lane] | second[lane] | third[lane] | fourth[lane]),
            u32::MAX,
        )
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
            use bytemuck::cast;
            // SAFETY: `detect` has found AVX2.
            return cast(unsafe {
                std::arch::x86_64::_mm256_permutevar8x32_epi32(cast(*row), cast(steps))
            });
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
        if self.0 != Width::Basic {
            use std::arch::x86_64::{
                __m256, _mm256_blendv_ps, _mm256_permutevar8x32_ps, _mm256_slli_epi32,
            };

            use bytemuck::cast;
            let ([low, high], steps) = (cast::<_, [__m256; 2]>(*window), cast(steps));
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

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Tile(pub Lanes);

/// For each tile of a batch, how far its part of a register lies from the register's start.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    bytes: [usize; BATCH],
    farthest: usize,
}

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
    spread: &'a Spread,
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
    pub fn operand(self, start: u32, spread: &'a Spread) -> Operand<'a> {
        assert!(start as usize + spread.farthest < self.length);
        Operand {
            first: self.first.wrapping_add(start as usize),
            spread,
        }
    }
}

impl Operand<'_> {
    #[inline(always)]
    pub fn get(self, tile: usize) -> Lanes {
        // SAFETY: `File::operand` has checked the farthest tile. No reference into the file exists while it is borrowed.
        unsafe {
            self.first
                .byte_add(self.spread.bytes[tile % BATCH])
                .read()
                .0
        }
    }

    #[inline(always)]
    pub fn set_row(self, tile: usize, row: usize, words: [u32; TILE_WIDTH]) {
        // SAFETY: as for `get`, and the row lies within the tile.
        unsafe {
            let tile = self.first.byte_add(self.spread.bytes[tile % BATCH]);
            tile.cast::<[u32; TILE_WIDTH]>()
                .add(row % TILE_HEIGHT)
                .write(words)
        }
    }

    #[inline(always)]
    pub fn set(self, tile: usize, lanes: Lanes) {
        // SAFETY: as for `get`.
        unsafe {
            self.first
                .byte_add(self.spread.bytes[tile % BATCH])
                .write(Tile(lanes))
        }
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

    #[inline(always)]
    pub fn tile(self, start: isize) -> Lanes {
        assert!(start as usize <= self.last_start);
        // SAFETY: a tile at `last_start` ends with `words`.
        let row = |index: usize| unsafe {
            self.words
                .as_ptr()
                .add(start as usize + index * self.stride)
                .cast::<[u32; TILE_WIDTH]>()
                .read()
        };
        // Written as a loop, the rows go by way of the stack.
        bytemuck::cast([row(0), row(1), row(2), row(3)])
    }
}
