//! Looks inside S/MIME's envelopes (CMS, RFC 5652). No signature is verified.

use crate::extract::bytes::Bytes;
use crate::extract::format::has_extension;

const SEQUENCE: u8 = 0x30;
const OCTET_STRING: u8 = 0x04;
const CONSTRUCTED: u8 = 0x20;
/// The content types as encoded object identifiers: 1.2.840.113549.1.7.2, .7.3 and .9.16.1.23.
const SIGNED: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";
const ENVELOPED: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03";
const AUTH_ENVELOPED: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17";
/// A part without a name ends in its media subtype.
const EXTENSIONS: [&str; 8] =
    ["p7s", "p7m", "p7c", "p7b", "pkcs7-signature", "x-pkcs7-signature", "pkcs7-mime", "x-pkcs7-mime"];

pub enum Envelope {
    /// A signature over another part.
    Signature,
    /// A signed MIME entity.
    Signed(Vec<u8>),
    Encrypted,
}

/// `None` when `bytes` are no envelope, or a damaged one.
pub fn open(name: &str, bytes: &[u8]) -> Option<Envelope> {
    // Under another name, other programs would read whatever follows the envelope.
    let is_named_so = has_extension(name, &EXTENSIONS);
    let mut ber = Bytes(bytes);
    header(&mut ber).filter(|(tag, _)| *tag == SEQUENCE)?;
    match value(&mut ber)? {
        SIGNED if is_named_so => signed_content(ber),
        ENVELOPED | AUTH_ENVELOPED => Some(Envelope::Encrypted),
        _ => None,
    }
}

fn signed_content(mut ber: Bytes) -> Option<Envelope> {
    let (_wrapper, _signed_data) = (header(&mut ber)?, header(&mut ber)?);
    let (_version, _digests) = (value(&mut ber)?, value(&mut ber)?);
    let (_, length) = header(&mut ber)?;
    if let Some(length) = length {
        ber = Bytes(ber.take(length)?);
    }
    let _content_type = value(&mut ber)?;
    // The content is one octet string or a run of them, and ends with its container or with two zeros.
    let mut content = Vec::new();
    while let Some((tag @ 1.., length)) = header(&mut ber) {
        match tag {
            OCTET_STRING => content.extend_from_slice(ber.take(length?)?),
            _ if tag & CONSTRUCTED != 0 => {}
            _ => return None,
        }
    }
    Some(if content.is_empty() { Envelope::Signature } else { Envelope::Signed(content) })
}

/// An element's tag and length, which is `None` when it runs to an end marker.
fn header(ber: &mut Bytes) -> Option<(u8, Option<usize>)> {
    let &[tag, first] = ber.take(2)? else { return None };
    let length = match first {
        ..0x80 => Some(first.into()),
        0x80 => None,
        _ => Some(
            ber.take(usize::from(first & 0x7f))?
                .iter()
                .fold(0, |length, &byte| length << 8 | usize::from(byte)),
        ),
    };
    Some((tag, length))
}

fn value<'a>(ber: &mut Bytes<'a>) -> Option<&'a [u8]> {
    let (_, length) = header(ber)?;
    ber.take(length?)
}
