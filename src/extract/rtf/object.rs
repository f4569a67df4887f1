//! Unwraps the OLE 1 objects that RTF embeds.

use crate::exhibit::Document;
use crate::extract::bytes::{Bytes, Fields};
use crate::extract::charset;
use crate::extract::embedded::Embedded;
use crate::extract::office::remains::Remains;
use crate::extract::ole_object::Package;

const LINKED: u32 = 1;
const EMBEDDED: u32 = 2;

/// The file inside an object; `None` for a link, which holds only a path. An object that cannot be
/// unwrapped is given as it is, so that it ends as a gap.
pub fn unwrap(object: Vec<u8>, number: usize, document: &mut Document) -> Option<Embedded> {
    let name = format!("object-{number}");
    let mut sweep = |bytes| Remains::default().sweep_binary(bytes, "object", document);
    if object.u32_at(4) == Some(LINKED) {
        sweep(&object);
        return None;
    }
    let Some((class, data)) = native_data(&object) else { return Some(Embedded { name, bytes: object }) };
    let Some(package) = Package::parse(data).filter(|_| class == b"Package\0") else {
        return Some(Embedded { name, bytes: data.to_vec() });
    };
    sweep(package.path);
    sweep(package.trailer);
    Some(Embedded { name: charset::decode(package.label, None).into_owned(), bytes: package.file.to_vec() })
}

/// An embedded object's class name and data.
fn native_data(object: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut bytes = Bytes(object);
    let (_version, kind, class) = (bytes.u32()?, bytes.u32()?, bytes.counted()?);
    let (_topic, _item, data) = (bytes.counted()?, bytes.counted()?, bytes.counted()?);
    (kind == EMBEDDED).then_some((class, data))
}
