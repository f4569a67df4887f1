//! Reads little-endian records from untrusted bytes. Running past the end gives `None`.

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

/// The unsigned number of `width` bytes at `offset`.
pub fn number_at(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    Bytes(bytes.get(offset..)?).number(width)
}
