//! Finds a pass's triggers 64 bytes at a time.
//!
//! A [`Block`] answers a question about its bytes with one bit for each. Shifting an answer right
//! asks about later bytes: `letters & (digits >> 1)` marks each letter that a digit follows.

use wide::u8x16;

pub const BLOCK: usize = u64::BITS as usize;

/// With one more byte, to compare the last with.
pub struct Block<'a>(pub &'a [u8; BLOCK + 1]);

impl Block<'_> {
    #[inline(always)]
    pub fn any_of<const N: usize>(&self, bytes: &[u8; N]) -> u64 {
        self.mask(|lanes, _| {
            bytes.iter().fold(u8x16::splat(0), |any, &byte| any | lanes.simd_eq(u8x16::splat(byte)))
        })
    }

    #[inline(always)]
    pub fn within(&self, low: u8, high: u8) -> u64 {
        self.mask(|lanes, _| within(lanes, low, high))
    }

    #[inline(always)]
    pub fn letters(&self) -> u64 {
        self.mask(|lanes, _| within(lower_case(lanes), b'a', b'z'))
    }

    #[inline(always)]
    pub fn digits(&self) -> u64 {
        self.within(b'0', b'9')
    }

    /// Bytes that the next one repeats, in either case.
    #[inline(always)]
    pub fn repeated(&self) -> u64 {
        self.mask(|lanes, next| lower_case(lanes).simd_eq(lower_case(next)))
    }

    #[inline(always)]
    fn mask(&self, test: impl Fn(u8x16, u8x16) -> u8x16) -> u64 {
        let lanes = |at: usize| u8x16::from_array(self.0[at..].first_chunk().copied().unwrap_or_default());
        let quarter = |at: usize| u64::from(test(lanes(at), lanes(at + 1)).to_bitmask()) << at;
        quarter(0) | quarter(16) | quarter(32) | quarter(48)
    }
}

#[inline(always)]
fn within(lanes: u8x16, low: u8, high: u8) -> u8x16 {
    let offset = lanes - u8x16::splat(low);
    offset.min(u8x16::splat(high - low)).simd_eq(offset)
}

#[inline(always)]
fn lower_case(lanes: u8x16) -> u8x16 {
    lanes | u8x16::splat(0x20)
}

/// The offsets in a text that a test marks. Spaces follow the text.
pub struct Search<'a, Test> {
    bytes: &'a [u8],
    test: Test,
    /// How many of a block's marks can be trusted.
    stride: usize,
    block_start: usize,
    marks: u64,
}

impl<'a, Test: Fn(Block) -> u64> Search<'a, Test> {
    /// `lookahead` is the test's longest shift.
    #[inline]
    pub fn new(bytes: &'a [u8], lookahead: usize, test: Test) -> Self {
        let mut search = Self { bytes, test, stride: BLOCK - lookahead, block_start: 0, marks: 0 };
        search.read_block(0);
        search
    }

    /// The first marked offset at or after `from`, which never goes back.
    #[inline(always)]
    pub fn next_from(&mut self, from: usize) -> Option<usize> {
        if from >= self.block_start + self.stride {
            self.read_block(from);
        }
        self.marks &= u64::MAX << from.saturating_sub(self.block_start);
        self.skip_unmarked()
    }

    #[inline(always)]
    fn skip_unmarked(&mut self) -> Option<usize> {
        while self.marks == 0 && self.block_start + self.stride < self.bytes.len() {
            self.read_block(self.block_start + self.stride);
        }
        Some(self.block_start + self.marks.trailing_zeros() as usize).filter(|&at| at < self.bytes.len())
    }

    #[inline(always)]
    fn read_block(&mut self, start: usize) {
        let rest = self.bytes.get(start..).unwrap_or_default();
        let mut padded;
        let block = match rest.first_chunk() {
            Some(block) => block,
            None => {
                padded = [b' '; BLOCK + 1];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        self.block_start = start;
        self.marks = (self.test)(Block(block)) & (u64::MAX >> (BLOCK - self.stride));
    }
}

impl<Test: Fn(Block) -> u64> Iterator for Search<'_, Test> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let at = self.skip_unmarked();
        self.marks &= self.marks.wrapping_sub(1);
        at
    }
}

#[inline]
pub fn is_letter(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26
}

#[inline]
pub fn is_digit(byte: u8) -> bool {
    byte.wrapping_sub(b'0') < 10
}

#[inline]
pub fn is_alphanumeric(byte: u8) -> bool {
    is_letter(byte) | is_digit(byte)
}

/// The end of the run of bytes from `from` that pass `test`.
#[inline]
pub fn run_end(bytes: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| test(byte)).count()
}

/// The start of the run of bytes up to `to` that pass `test`, going back no further than `floor`.
#[inline]
pub fn run_start(bytes: &[u8], floor: usize, to: usize, test: impl Fn(u8) -> bool) -> usize {
    to - bytes[floor..to].iter().rev().take_while(|&&byte| test(byte)).count()
}
