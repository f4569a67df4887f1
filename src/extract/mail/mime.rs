//! MIME's framing. The mail library decodes well, but its tree of parts drops preambles and
//! epilogues and re-encodes text attachments, so the splitting is done here.

use std::borrow::Cow;

use encoding_rs::Encoding;
use mail_parser::decoders::charsets::map::charset_decoder;
use mail_parser::decoders::quoted_printable::quoted_printable_decode_char;

use crate::extract::charset;
use crate::extract::embedded::decode_base64;

pub struct Multipart<'a> {
    pub preamble: &'a [u8],
    pub parts: Vec<&'a [u8]>,
    /// `None` when the closing boundary is missing.
    pub epilogue: Option<&'a [u8]>,
}

impl<'a> Multipart<'a> {
    /// `None` when the boundary is nowhere in `body`.
    pub fn split(body: &'a [u8], boundary: &str) -> Option<Self> {
        let delimiter = format!("--{boundary}");
        let (mut pieces, mut start, mut epilogue) = (Vec::new(), 0, None);
        for at in memchr::memmem::find_iter(body, &delimiter).filter(|&at| at == 0 || body[at - 1] == b'\n') {
            let (tail, _) = split_line(&body[at + delimiter.len()..]);
            let is_last = tail.starts_with(b"--");
            if at < start || !(is_last || tail.trim_ascii().is_empty()) {
                continue;
            }
            let piece = body[start..at].strip_suffix(b"\n").unwrap_or_default();
            pieces.push(piece.strip_suffix(b"\r").unwrap_or(piece));
            if is_last {
                epilogue = Some(&body[at + delimiter.len() + 2..]);
                break;
            }
            start = at + delimiter.len() + tail.len();
        }
        let preamble = *pieces.first()?;
        let unclosed = Some(&body[start..]).filter(|_| epilogue.is_none());
        Some(Self { preamble, parts: pieces.into_iter().skip(1).chain(unclosed).collect(), epilogue })
    }
}

/// The first line with its line break, and the rest.
pub fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1))
}

/// Undoes a `Content-Transfer-Encoding`. The second value is what follows base64 and is not base64,
/// such as a mailing list's footer.
pub fn decode_transfer<'a>(body: &'a [u8], encoding: &str) -> (Cow<'a, [u8]>, &'a [u8]) {
    let encoding = encoding.to_ascii_lowercase();
    if encoding.contains("base64") {
        let is_encoded = |line: &&[u8]| memchr::memchr(b' ', line.trim_ascii()).is_none();
        let lines = body.split_inclusive(|&byte| byte == b'\n');
        let text_start = match memchr::memchr(b' ', body) {
            Some(_) => lines.take_while(is_encoded).map(<[u8]>::len).sum(),
            None => body.len(),
        };
        (decode_base64(body).into(), &body[text_start..])
    } else if encoding.contains("quoted-printable") {
        (decode_quoted_printable(body).into(), &[])
    } else {
        (body.into(), &[])
    }
}

/// Keeps a stray `=`, as mail programs do; the library gives up on the whole part.
fn decode_quoted_printable(mut encoded: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(encoded.len());
    while let Some(at) = memchr::memchr(b'=', encoded) {
        decoded.extend_from_slice(&encoded[..at]);
        encoded = &encoded[at + 1..];
        let padding = encoded.iter().take_while(|byte| b" \t\r".contains(byte)).count();
        if let Some(next_line) = encoded[padding..].strip_prefix(b"\n") {
            encoded = next_line;
        } else if let [high, low, rest @ ..] = encoded
            && let Some(byte) = quoted_printable_decode_char(*high, *low)
        {
            decoded.push(byte);
            encoded = rest;
        } else if !encoded.is_empty() {
            decoded.push(b'=');
        }
    }
    decoded.extend_from_slice(encoded);
    decoded
}

/// The text of a part whose `charset` parameter is `label`.
pub fn decode_text<'a>(bytes: &'a [u8], label: Option<&str>) -> Cow<'a, str> {
    let label = label.unwrap_or_default().to_ascii_lowercase();
    match charset_decoder(b"utf-7").filter(|_| label.ends_with("utf-7")) {
        Some(decode_utf7) => decode_utf7(bytes).into(),
        None => charset::decode(bytes, Encoding::for_label_no_replacement(label.as_bytes())),
    }
}
