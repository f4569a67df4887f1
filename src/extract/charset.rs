//! Decodes text whose format names its encoding.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::input::{encoding_of, from_wide};

/// How far into a page or an XML file its declaration is looked for.
const DECLARATION_BYTES: usize = 4096;

/// The text of `bytes`. Declarations are often wrong, so a byte order mark or valid UTF-8 wins.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Cow<'a, str> {
    let encoding = match declared {
        Some(encoding) if !encoding.is_ascii_compatible() => encoding,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        Some(encoding) if encoding != UTF_8 => encoding,
        _ => encoding_of(bytes),
    };
    encoding.decode(bytes).0
}

/// The text of a page or an XML file, which declares its encoding after `key`, such as `charset=`.
pub fn decode_markup<'a>(bytes: &'a [u8], key: &str) -> Cow<'a, str> {
    if let Some(text) = from_wide(bytes) {
        return text.into();
    }
    let head = bytes[..bytes.len().min(DECLARATION_BYTES)].to_ascii_lowercase();
    let declared = memchr::memmem::find(&head, key.as_bytes()).and_then(|at| {
        let mut labels = head[at + key.len()..].split(|byte| b"\"' ;/>?".contains(byte));
        Encoding::for_label_no_replacement(labels.find(|label| !label.is_empty())?)
    });
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    decode(bytes, declared.map(Encoding::output_encoding))
}

/// The encoding of a Windows code page.
pub fn of_code_page(code_page: u32) -> Option<&'static Encoding> {
    codepage::to_encoding_no_replacement(code_page.try_into().ok()?)
}

/// `bytes` in UTF-8, if an editor saved them with a byte order mark.
pub fn without_bom(bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, length)) if encoding == UTF_8 => bytes[length..].to_vec(),
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned().into_bytes(),
        None => bytes,
    }
}
