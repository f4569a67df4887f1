//! DOC, XLS and PPT, and the other compound files that Office writes.
//!
//! The records are read here, after Microsoft's [MS-DOC], [MS-XLS], [MS-PPT] and [MS-ODRAW],
//! because text extraction crates drop the formatting that shows text to be concealed.

mod art;
mod compound;
mod doc;
mod macros;
mod ole;
mod ppt;
mod properties;
mod strings;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod xls;

use std::io::BufReader;

use compound::Compound;

use super::{Context, Format, Source};
use crate::exhibit::{Document, Gap, GapReason};

type MainReader = fn(&mut Compound, &mut Document, &mut Context) -> Result<(), Gap>;

pub fn sniff(source: &mut Source) -> Option<Format> {
    let file = cfb::CompoundFile::open(BufReader::new(source)).ok()?;
    [(doc::STREAM, Format::Doc), (ppt::STREAM, Format::Ppt)]
        .into_iter()
        .chain(xls::STREAMS.map(|stream| (stream, Format::Xls)))
        .find_map(|(stream, format)| file.is_stream(stream).then_some(format))
}

pub fn read_doc(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read(doc::read, source, document, context)
}

pub fn read_xls(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read(xls::read, source, document, context)
}

pub fn read_ppt(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read(ppt::read, source, document, context)
}

pub fn read_ole(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read(ole::read, source, document, context)
}

fn read(
    reader: MainReader,
    source: Source,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    let bytes = source.into_bytes()?;
    let mut compound = Compound::open(&bytes, document)?;
    match reader(&mut compound, document, context) {
        Err(gap) if gap.reason == GapReason::Encrypted => return Err(gap),
        Err(gap) => {
            document.add_gap(gap);
            // The records could not be followed, but their text may still stand there in the open.
            compound.remains.sweep_binary(&bytes, "damaged records", document);
        }
        Ok(()) => {}
    }
    compound.finish(document, context)
}
