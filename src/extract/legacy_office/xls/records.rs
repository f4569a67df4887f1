//! Excel's binary records, and the strings that run on from one into the next.

use encoding_rs::Encoding;

use crate::extract::bytes::Fields;
use crate::extract::legacy_office::strings::text;

const BEGIN: u16 = 0x809;
const END: u16 = 0x00a;
const CONTINUATION: u16 = 0x03c;

pub struct Record<'a> {
    pub kind: u16,
    pub body: &'a [u8],
    /// The bodies of the records that continue it.
    pub more: Vec<&'a [u8]>,
    /// Whether it belongs to a chart inside the sheet.
    pub in_chart: bool,
}

impl<'a> Record<'a> {
    /// The body with its continuations.
    pub fn joined(&self) -> Vec<u8> {
        [self.body, &self.more.concat()].concat()
    }

    pub fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor { rest: self.body.get(at..).unwrap_or_default(), more: &self.more }
    }
}

/// The records of the workbook's globals or of one sheet, and the bytes after their end mark.
/// Those are `None` if the mark is missing.
pub fn substream(mut bytes: &[u8]) -> (Vec<Record<'_>>, Option<&[u8]>) {
    let mut records: Vec<Record> = Vec::new();
    let mut depth = 0;
    while let (Some(kind), Some(len)) = (bytes.u16_at(0), bytes.u16_at(2)) {
        let Some((body, rest)) = bytes[4..].split_at_checked(len.into()) else { break };
        bytes = rest;
        match (kind, records.last_mut()) {
            (CONTINUATION, Some(last)) => last.more.push(body),
            (END, _) if depth <= 1 => return (records, Some(rest)),
            (END, _) => depth -= 1,
            _ => {
                depth += usize::from(kind == BEGIN);
                records.push(Record { kind, body, more: Vec::new(), in_chart: depth > 1 });
            }
        }
    }
    (records, None)
}

/// How a workbook stores strings.
#[derive(Clone, Copy)]
pub enum Strings {
    /// From Excel 97 on: a flag byte, then Latin-1 or UTF-16.
    Flagged,
    /// Before that: bytes in the workbook's code page.
    Bytes(&'static Encoding),
}

/// A string with the positions, in UTF-16 units, at which other fonts begin.
#[derive(Clone, Default)]
pub struct RichText {
    pub units: Vec<u16>,
    pub fonts: Vec<(usize, u16)>,
}

pub struct Cursor<'a> {
    rest: &'a [u8],
    more: &'a [&'a [u8]],
}

impl Cursor<'_> {
    /// A string after its one-byte length.
    pub fn short_string(&mut self, strings: Strings) -> Option<String> {
        let len = self.byte()?;
        self.string_of(len.into(), strings)
    }

    /// A string after its two-byte length.
    pub fn string(&mut self, strings: Strings) -> Option<String> {
        let len = self.u16()?;
        self.string_of(len.into(), strings)
    }

    /// A string whose length grew from one byte to two with Excel 97.
    pub fn grown_string(&mut self, strings: Strings) -> Option<String> {
        match strings {
            Strings::Flagged => self.string(strings),
            Strings::Bytes(_) => self.short_string(strings),
        }
    }

    pub fn string_of(&mut self, len: usize, strings: Strings) -> Option<String> {
        match strings {
            Strings::Bytes(encoding) => Some(text(&self.rest[..len.min(self.rest.len())], encoding)),
            Strings::Flagged => {
                let flags = self.byte()?;
                Some(String::from_utf16_lossy(&self.units(len, flags)))
            }
        }
    }

    /// An entry of the shared string table.
    pub fn rich_text(&mut self) -> Option<RichText> {
        let (len, flags) = (self.u16()?, self.byte()?);
        let runs = if flags & 8 == 0 { 0 } else { self.u16()? };
        let phonetic_bytes =
            if flags & 4 == 0 { 0 } else { u32::from(self.u16()?) | u32::from(self.u16()?) << 16 };
        let units = self.units(len.into(), flags);
        let fonts = (0..runs).map(|_| Some((self.u16()?.into(), self.u16()?))).collect::<Option<_>>()?;
        (0..phonetic_bytes).try_for_each(|_| self.byte().map(drop))?;
        Some(RichText { units, fonts })
    }

    /// As many of `len` units as there are, so that a false length hides nothing.
    fn units(&mut self, len: usize, mut flags: u8) -> Vec<u16> {
        let next = || {
            // Each continuation that a string runs into begins with the flag byte anew.
            if self.rest.is_empty() {
                flags = self.byte()?;
            }
            if flags & 1 == 0 { self.byte().map(u16::from) } else { self.u16() }
        };
        std::iter::from_fn(next).take(len).collect()
    }

    fn byte(&mut self) -> Option<u8> {
        while self.rest.is_empty() {
            self.rest = self.more.split_off_first()?;
        }
        self.rest.split_off_first().copied()
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes([self.byte()?, self.byte()?]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_is_shorter_than_it_claims_is_kept() {
        let mut cursor = Cursor { rest: b"\xff\0\0kept", more: &[] };
        assert_eq!(cursor.string(Strings::Flagged).as_deref(), Some("kept"));
    }
}
