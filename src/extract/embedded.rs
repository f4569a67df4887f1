//! Pictures and files that a page, a mail or a rich text carries within its own text.

use mail_parser::decoders::base64::base64_decode;

use super::office::pictures::{Picture, hand_over};
use super::{Context, Format};
use crate::exhibit::{Document, Gap};

pub struct Embedded {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Reads the files of a document. Its pictures are counted, or read by OCR if they are all it has.
pub fn read_all(
    files: impl IntoIterator<Item = Embedded>,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    hand_over_pictures(read_members(files, context)?, document, context);
    Ok(())
}

/// Reads the files that stand inline in a mail's text. Its pictures are only counted.
pub fn read_inline(
    files: impl IntoIterator<Item = Embedded>,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    for picture in read_members(files, context)? {
        context.picture(document, None, || Ok(picture));
    }
    Ok(())
}

pub fn hand_over_pictures(files: Vec<Vec<u8>>, document: &mut Document, context: &mut Context) {
    let pictures = files.iter().map(|bytes| Picture::new(bytes, bytes, None)).collect();
    hand_over(pictures, |bytes| Ok(bytes.to_vec()), document, context);
}

/// Reads what is no picture as a member, and gives the pictures. They are told by content, so that a
/// label cannot keep a file from being read.
fn read_members(
    files: impl IntoIterator<Item = Embedded>,
    context: &mut Context,
) -> Result<Vec<Vec<u8>>, Gap> {
    let mut pictures = Vec::new();
    for Embedded { name, bytes } in files {
        if is_picture(&bytes) {
            pictures.push(bytes);
        } else {
            context.member(&name, bytes)?;
        }
    }
    Ok(pictures)
}

pub fn is_picture(bytes: &[u8]) -> bool {
    Format::by_signature(bytes).is_some_and(Format::is_picture) || is_metafile(bytes)
}

/// Whether `bytes` are a Windows drawing, WMF or EMF.
fn is_metafile(bytes: &[u8]) -> bool {
    matches!(bytes, [0xd7, 0xcd, 0xc6, 0x9a, ..] | [1 | 2, 0, 9, 0, ..])
        || (bytes.starts_with(&[1, 0, 0, 0]) && bytes.get(40..44) == Some(b" EMF"))
}

/// Decodes base64 as mail programs do, passing over what does not belong to it.
pub fn decode_base64(text: &[u8]) -> Vec<u8> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let is_padded = text.trim_ascii_end().ends_with(b"=");
    // The library drops a last group that lacks its padding.
    let decode_cleaned =
        || base64_decode(&text.iter().copied().filter(is_digit).chain([b'=']).collect::<Vec<_>>());
    is_padded.then(|| base64_decode(text)).flatten().or_else(decode_cleaned).unwrap_or_default()
}

/// The bytes of a `data:` address.
pub fn data_of(address: &str) -> Option<Vec<u8>> {
    let (kind, data) = address.strip_prefix("data:")?.split_once(',')?;
    let bytes: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
    Some(if kind.ends_with(";base64") { decode_base64(&bytes) } else { bytes })
        .filter(|bytes| !bytes.is_empty())
}
