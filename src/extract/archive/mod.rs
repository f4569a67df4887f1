//! ZIP, TAR and gzip. Entries become members; nothing is written under its own name, so neither a
//! path nor a link in an archive can lead anywhere.

#[cfg(test)]
mod tests;
mod zip;

use std::io::{BufReader, Read, Seek, SeekFrom};

use flate2::bufread::MultiGzDecoder;
use tar::EntryType;

pub use self::zip::read_zip;
use super::prose::push_prose;
use super::{Context, Source, charset};
use crate::exhibit::limits::MIB;
use crate::exhibit::{Document, Field, Gap};

const TAR_BLOCK_BYTES: usize = 512;
/// The signatures of AppleDouble (`._name`) and `.DS_Store` files, which macOS adds to archives.
const FINDER_SIGNATURES: [&[u8]; 2] = [b"\x00\x05\x16\x07", b"\x00\x00\x00\x01Bud1"];
/// A larger one holds more than icon positions and attributes, so it is treated as any other entry.
const FINDER_FILE_BYTES: u64 = MIB;

pub fn read_tar(mut source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let damaged = |error| Gap::corrupt(format!("the archive is damaged or cut off: {error}"));
    let is_closed = ends_with_empty_block(&mut source);
    source.rewind().map_err(Gap::unreadable)?;
    let mut archive = tar::Archive::new(BufReader::new(source));
    // Entries may follow the end marker, and some tools unpack them.
    archive.set_ignore_zeros(true);
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let name = charset::decode(&entry.path_bytes(), None).into_owned();
        if let Ok(Some(extensions)) = entry.pax_extensions() {
            for extension in extensions.flatten().filter(|extension| extension.key() != Ok("path")) {
                push_prose(&String::from_utf8_lossy(extension.value_bytes()), Field::Metadata, document);
            }
        }
        let kind = entry.header().entry_type();
        if kind.is_file() || (entry.size() > 0 && kind != EntryType::XGlobalHeader) {
            let packed_size = entry.header().entry_size().map_err(damaged)?;
            read_entry(&name, &mut entry, packed_size, document, context)?;
        } else {
            let target = entry.link_name_bytes().unwrap_or_default();
            document.field(Field::Metadata).push_line(&name).push_line(&charset::decode(&target, None));
        }
    }
    if is_closed { Ok(()) } else { Err(Gap::corrupt("the archive is cut off: it has no end marker")) }
}

fn ends_with_empty_block(source: &mut Source) -> bool {
    let mut block = [0; TAR_BLOCK_BYTES];
    source.seek(SeekFrom::End(-(TAR_BLOCK_BYTES as i64))).and_then(|_| source.read_exact(&mut block)).is_ok()
        && block == [0; TAR_BLOCK_BYTES]
}

pub fn read_gz(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let packed_size = source.size()?;
    let mut stream = MultiGzDecoder::new(BufReader::new(source));
    let header = stream.header().ok_or_else(|| Gap::corrupt("the gzip header is damaged or cut off"))?;
    let name = charset::decode(header.filename().unwrap_or(b"contents"), None).into_owned();
    push_comment(header.comment().unwrap_or_default(), document);
    context.packed_member(&name, &mut stream, packed_size)
}

fn push_comment(comment: &[u8], document: &mut Document) {
    if !comment.is_empty() {
        document.field(Field::Comment).push_line(&charset::decode(comment, None));
    }
}

/// Reads an entry as a member. Of the Finder's own files, only the words are kept, as metadata.
fn read_entry(
    name: &str,
    stream: &mut dyn Read,
    packed_size: u64,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    let mut head = Vec::new();
    let file_name = name.rsplit('/').next().unwrap_or(name);
    if file_name.starts_with("._") || file_name == ".DS_Store" {
        let is_whole = match stream.take(FINDER_FILE_BYTES).read_to_end(&mut head) {
            Ok(size) => (size as u64) < FINDER_FILE_BYTES,
            Err(error) => {
                document.add_gap(Gap::corrupt(format!("an entry cannot be unpacked to its end: {error}")));
                false
            }
        };
        if is_whole && FINDER_SIGNATURES.iter().any(|signature| head.starts_with(signature)) {
            document.field(Field::Metadata).push_line(name);
            push_prose(&String::from_utf8_lossy(&head), Field::Metadata, document);
            return Ok(());
        }
    }
    context.packed_member(name, &mut head.as_slice().chain(stream), packed_size)
}
