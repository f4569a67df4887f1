//! Reads little-endian records from untrusted bytes. Running past the end gives `None`.

use crate::exhibit::Colour;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// An unsigned number of `width` bytes, at most eight.
    pub fn number(&mut self, width: usize) -> Option<u64> {
        Some(self.take(width)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.number(2).map(|number| number as u16)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.number(4).map(|number| number as u32)
    }

    /// As many bytes as the 32-bit count before them says.
    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let count = self.u32()?;
        self.take(count as usize)
    }

    /// The bytes up to the next zero, which is passed over.
    pub fn zero_ended(&mut self) -> Option<&'a [u8]> {
        let text = self.take(memchr::memchr(0, self.0)?);
        self.take(1).and(text)
    }
}

/// Fields at known offsets.
pub trait Fields {
    fn span(&self, at: usize, len: usize) -> Option<&[u8]>;

    fn array_at<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.span(at, N)?.try_into().ok()
    }

    /// An unsigned number of `width` bytes, at most eight.
    fn number_at(&self, at: usize, width: usize) -> Option<u64> {
        Bytes(self.span(at, width)?).number(width)
    }

    fn u8_at(&self, at: usize) -> Option<u8> {
        self.array_at(at).map(u8::from_le_bytes)
    }

    fn u16_at(&self, at: usize) -> Option<u16> {
        self.array_at(at).map(u16::from_le_bytes)
    }

    fn i16_at(&self, at: usize) -> Option<i16> {
        self.array_at(at).map(i16::from_le_bytes)
    }

    fn u32_at(&self, at: usize) -> Option<u32> {
        self.array_at(at).map(u32::from_le_bytes)
    }

    fn i32_at(&self, at: usize) -> Option<i32> {
        self.array_at(at).map(i32::from_le_bytes)
    }

    /// A 32-bit offset or count.
    fn size_at(&self, at: usize) -> Option<usize> {
        self.u32_at(at).map(|size| size as usize)
    }

    fn colour_at(&self, at: usize) -> Option<Colour> {
        self.array_at(at).map(Colour)
    }
}

impl Fields for [u8] {
    fn span(&self, at: usize, len: usize) -> Option<&[u8]> {
        self.get(at..)?.get(..len)
    }
}
