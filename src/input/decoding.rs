//! Turns the bytes of a text file into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::exhibit::Gap;

/// Text holds fewer than one stray control character in this many bytes; random bytes, one in ten.
const BYTES_PER_CONTROL: usize = 50;
/// Text extracted from a PDF can hold more, for glyphs without a name. Binary data is not valid Unicode.
const UNICODE_BYTES_PER_CONTROL: usize = 10;

/// The text that `bytes` hold, in whatever encoding, or a gap when they are not plausibly text.
pub fn decode(bytes: Vec<u8>) -> Result<String, Gap> {
    let unicode = from_wide(&bytes).map_or_else(|| String::from_utf8(bytes), Ok);
    let is_sound = unicode.as_ref().is_ok_and(|text| memchr::memchr(0, text.as_bytes()).is_none());
    let bytes_per_control = if is_sound { UNICODE_BYTES_PER_CONTROL } else { BYTES_PER_CONTROL };
    let text = match unicode {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        Ok(text) => text['\u{feff}'.len_utf8()..].to_owned(),
        Err(not_utf8) => encoding_of(not_utf8.as_bytes()).decode(not_utf8.as_bytes()).0.into_owned(),
    };
    if stray_controls(&text) > 1 + text.len() / bytes_per_control {
        return Err(Gap::unsupported(
            "neither a known format nor text (UTF-16 may need a byte order mark); convert it to PDF or UTF-8 text",
        ));
    }
    Ok(text)
}

/// The text of UTF-32 with a byte order mark, or of mostly Latin UTF-16 without one.
pub fn from_wide(bytes: &[u8]) -> Option<String> {
    let utf32 = |rest: &[u8], unit: fn([u8; 4]) -> u32| {
        let (units, odd) = rest.as_chunks();
        units
            .iter()
            .map(|&bytes| char::from_u32(unit(bytes)))
            .collect::<Option<_>>()
            .filter(|_| odd.is_empty())
    };
    let (encoding, high) = match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => return utf32(rest, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, rest @ ..] => return utf32(rest, u32::from_be_bytes),
        [_, 0, ..] => (UTF_16LE, 1),
        [0, _, ..] => (UTF_16BE, 0),
        _ => return None,
    };
    // Alphabets and punctuation only: single-byte text in the file would pass for Chinese, unread.
    let high_bytes = || bytes.iter().skip(high).step_by(2);
    let is_utf16 = high_bytes().all(|byte| matches!(byte, 0..=6 | 0x20 | 0x21))
        && high_bytes().filter(|&&byte| byte == 0).count() > bytes.len() / 4;
    is_utf16.then(|| encoding.decode_without_bom_handling(bytes).0.into_owned())
}

/// The encoding to assume when there is no byte order mark.
pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    // One broken byte must not turn a UTF-8 file, and what it smuggles, into harmless mojibake.
    let (mut whole, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        whole += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += chunk.invalid().len();
    }
    if whole > 2 * broken {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Counts the control characters that layout, terminal colours and load files do not explain.
fn stray_controls(text: &str) -> usize {
    let is_stray = |byte: u8| (byte < 0x08) | ((0x0e..0x1b).contains(&byte) & (byte != 0x14));
    // Byte-wide sums over short chunks let the compiler use vector instructions.
    let count = |chunk: &[u8]| chunk.iter().fold(0u8, |sum, &byte| sum.wrapping_add(is_stray(byte).into()));
    text.as_bytes().chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}
