//! Compound files that are no document themselves: wrappers, controls and locked packages.

use encoding_rs::WINDOWS_1252;

use super::compound::Compound;
use super::strings::text;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::Context;
use crate::extract::office::locked;
use crate::extract::office::pictures::format_of;
use crate::extract::ole_object::Package;

const NATIVE: &str = "\u{1}Ole10Native";
/// Streams that hold a whole file: an OOXML package, an OpenDocument one, or a PDF.
const WRAPPED: [&str; 4] = ["Package", "package_stream", "EmbeddedOdf", "CONTENTS"];
/// Marks of macro projects, form controls and equations, which hold no more text than a sweep finds.
const MINOR_OBJECTS: [&str; 3] = ["VBA", "\u{3}OCXNAME", "Equation Native"];

pub fn read(compound: &mut Compound, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    if compound.has("EncryptedPackage") {
        return Err(locked());
    }
    if compound.has(NATIVE) {
        let stream = compound.stream(NATIVE, document);
        let native = stream.get(4..).unwrap_or_default();
        let (name, file) = unpack(native, compound, document).unwrap_or(("object".to_owned(), native));
        if !format_of(file).is_picture() {
            return context.member(&name, file.to_vec());
        }
        // Like any other picture inside a document, it is no exhibit of its own.
        compound.remains.write(Field::Metadata, "picture", &name, document);
        context.picture(document, None, || Ok(file.to_vec()));
        return Ok(());
    }
    if MINOR_OBJECTS.iter().any(|mark| compound.has(mark)) {
        return Ok(());
    }
    match WRAPPED.into_iter().find(|name| compound.has(name)) {
        Some(name) => context.member(name, compound.stream(name, document)),
        // A link to a file elsewhere has only OLE's own streams.
        None if compound.names().iter().all(|name| name.starts_with(char::is_control)) => Ok(()),
        None => Err(Gap::unsupported("a compound file of an unknown program; convert it to PDF")),
    }
}

/// The name and the bytes of the file that the Object Packager wrapped.
fn unpack<'a>(
    native: &'a [u8],
    compound: &mut Compound,
    document: &mut Document,
) -> Option<(String, &'a [u8])> {
    let Package { label, path, file, trailer } = Package::parse(native)?;
    compound.remains.write(Field::Metadata, "original path", &text(path, WINDOWS_1252), document);
    compound.remains.sweep_binary(trailer, "package", document);
    Some((text(label, WINDOWS_1252), file))
}
