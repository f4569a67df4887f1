//! Little-endian fields, none of which is trusted to lie within its record.

use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use crate::exhibit::Colour;

pub trait Fields {
    fn span(&self, at: usize, len: usize) -> Option<&[u8]>;

    fn array_at<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.span(at, N)?.try_into().ok()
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

/// Text without the NULs that end or pad it.
pub fn text(bytes: &[u8], encoding: &'static Encoding) -> String {
    encoding.decode_without_bom_handling(bytes).0.trim_end_matches('\0').to_owned()
}

pub fn utf16(bytes: &[u8]) -> String {
    text(bytes, UTF_16LE)
}

pub fn code_page(number: u16) -> &'static Encoding {
    codepage::to_encoding_no_replacement(number).unwrap_or(WINDOWS_1252)
}
