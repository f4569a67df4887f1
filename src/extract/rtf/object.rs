//! Unwraps the OLE 1 objects that RTF embeds.

use crate::extract::bytes::Bytes;
use crate::extract::charset;
use crate::extract::embedded::Embedded;

const EMBEDDED: u32 = 2;

/// The file inside an object; `None` for a link, which holds only a path. An object that cannot be
/// unwrapped is given as it is, so that it ends as a gap.
pub fn unwrap(object: Vec<u8>, number: usize) -> Option<Embedded> {
    let name = format!("object-{number}");
    let mut header = Bytes(&object);
    if header.u32().and(header.u32()) == Some(1) {
        return None;
    }
    Some(match native_data(&object) {
        Some((b"Package\0", data)) => packaged_file(data).unwrap_or(Embedded { name, bytes: data.to_vec() }),
        Some((_, data)) => Embedded { name, bytes: data.to_vec() },
        None => Embedded { name, bytes: object },
    })
}

/// An embedded object's class name and data.
fn native_data(object: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut bytes = Bytes(object);
    let (_version, kind, class) = (bytes.u32()?, bytes.u32()?, bytes.counted()?);
    let (_topic, _item, data) = (bytes.counted()?, bytes.counted()?, bytes.counted()?);
    (kind == EMBEDDED).then_some((class, data))
}

/// A file that was dropped into the document.
fn packaged_file(data: &[u8]) -> Option<Embedded> {
    let mut bytes = Bytes(data);
    let (_signature, label, _path) = (bytes.u16()?, bytes.zero_ended()?, bytes.zero_ended()?);
    let (_kind, _temporary_path, file) = (bytes.u32()?, bytes.counted()?, bytes.counted()?);
    Some(Embedded { name: charset::decode(label, None).into_owned(), bytes: file.to_vec() })
}
