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
        (Some((encoding, _)), _) => encoding.decode(bytes).0.into_owned(),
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
