//! The two ways in which these formats store text.

use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use crate::extract::charset;

/// Text without the NULs that end or pad it.
pub fn text(bytes: &[u8], encoding: &'static Encoding) -> String {
    encoding.decode_without_bom_handling(bytes).0.trim_end_matches('\0').to_owned()
}

pub fn utf16(bytes: &[u8]) -> String {
    text(bytes, UTF_16LE)
}

pub fn code_page(number: u16) -> &'static Encoding {
    charset::of_code_page(number.into()).unwrap_or(WINDOWS_1252)
}
