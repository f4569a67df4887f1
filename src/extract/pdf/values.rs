//! Decodes the two kinds of PDF value that carry content: text strings and streams.

use std::io::Read;

use encoding_rs::Encoding;
use flate2::bufread::DeflateDecoder;
use hayro_interpret::hayro_syntax::Filter;
use hayro_interpret::hayro_syntax::object::{self, Dict, Stream};

use crate::exhibit::Gap;
use crate::exhibit::limits::{MIB, PDF_STREAM_BYTES};

/// PDFDocEncoding from 0x80 to 0xa0. Everywhere else that matters, it agrees with Latin-1.
const DOC_ENCODING_HIGH: [char; 33] = [
    '•', '†', '‡', '…', '—', '–', 'ƒ', '⁄', '‹', '›', '−', '‰', '„', '“', '”', '‘', '’', '‚', '™', 'ﬁ', 'ﬂ',
    'Ł', 'Œ', 'Š', 'Ÿ', 'Ž', 'ı', 'ł', 'œ', 'š', 'ž', ' ', '€',
];

/// The text of a string. Many writers use UTF-8 without the byte order mark that it needs.
pub fn text(bytes: &[u8]) -> String {
    let text = match (Encoding::for_bom(bytes), str::from_utf8(bytes)) {
        (Some((encoding, _)), _) => {
            let (encoded, appended) = bytes.split_at(bytes.len() - appended_ascii(bytes));
            encoding.decode(encoded).0.into_owned() + &String::from_utf8_lossy(appended)
        }
        (None, Ok(text)) => text.to_owned(),
        (None, Err(_)) => (bytes.iter())
            .map(|&byte| match byte {
                0x80..=0xa0 => DOC_ENCODING_HIGH[usize::from(byte - 0x80)],
                _ => char::from(byte),
            })
            .collect(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "")
}

/// The length of the words that a careless editor added to a UTF-16 string in single bytes. Read as
/// UTF-16, they would be ideographs and bidi controls.
fn appended_ascii(bytes: &[u8]) -> usize {
    let length = bytes.iter().rev().take_while(|byte| matches!(byte, b' '..=b'~')).count();
    let tail = &bytes[(bytes.len() - length).next_multiple_of(2).min(bytes.len())..];
    if tail.split(|&byte| byte == b' ').filter(|word| word.len() > 1).count() > 3 { tail.len() } else { 0 }
}

/// The text of the string at `key`.
pub fn text_at(dict: &Dict, key: &str) -> Option<String> {
    dict.get::<object::String>(key).map(|string| text(&string))
}

/// Appends a stream's bytes to `out`. On an error, `out` holds as much as could be unpacked.
pub fn unpack(stream: &Stream, out: &mut Vec<u8>) -> Result<(), Gap> {
    let damaged = || Gap::corrupt("holds a stream that cannot be unpacked to its end");
    let start = out.len();
    let mut outcome = Ok(());
    // hayro neither caps what it inflates nor reports damage, so the usual case is inflated here.
    if stream.filters()[..] == [Filter::FlateDecode] && !stream.dict().contains_key("DecodeParms") {
        let packed = stream.raw_data();
        let Some(after_header @ [_, ..]) = packed.get(2..) else { return Ok(()) };
        let room = PDF_STREAM_BYTES.saturating_sub(start as u64);
        match DeflateDecoder::new(after_header).take(room).read_to_end(out) {
            Ok(size) if (size as u64) < room => return Ok(()),
            Ok(_) => {
                return Err(Gap::limit(format!("a stream expands past {} MiB", PDF_STREAM_BYTES / MIB)));
            }
            Err(_) => outcome = Err(damaged()),
        }
        out.truncate(start);
    }
    out.extend_from_slice(&stream.decoded().map_err(|_| damaged())?);
    outcome
}
