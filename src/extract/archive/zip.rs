//! ZIP. The directory at the end lists the entries, but tools that unpack from the front also see
//! entries that it leaves out, and a cut-off archive has no directory. Both kinds are read.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use flate2::bufread::DeflateDecoder;
use zip::read::{Config, ZipFileEntry};
use zip::result::ZipResult;
use zip::unstable::read::ZipIterable;
use zip::{SUPPORTED_COMPRESSION_METHODS, ZipArchive, ZipReadOptions};

use super::{push_comment, read_entry};
use crate::exhibit::{Document, Field, Gap};
use crate::extract::bytes::Fields;
use crate::extract::{Context, Source, charset};

const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
/// The fixed fields of a local header, after its signature.
const LOCAL_HEADER_BYTES: usize = 26;
const ENCRYPTED_FLAG: u16 = 1;
const STREAMED_FLAG: u16 = 8;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;

type Reader = BufReader<Source>;

pub fn read_zip(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let size = source.size()?;
    let mut reader = BufReader::new(source);
    let mut entries = directory(&mut reader, document).unwrap_or_else(|error| {
        document.add_gap(Gap::corrupt(format!("the archive is damaged or cut off: {error}")));
        Vec::new()
    });
    entries.sort_by_key(ZipFileEntry::header_start);
    let mut read_to = 0;
    for entry in entries {
        read_unlisted(&mut reader, read_to..entry.header_start().min(size), document, context)?;
        read_to = read_to.max(read_listed(entry, &mut reader, document, context)?);
    }
    read_unlisted(&mut reader, read_to..size, document, context)
}

/// Every listed entry. `ZipArchive` would keep only one of those that share a name.
fn directory(reader: &mut Reader, document: &mut Document) -> ZipResult<Vec<ZipFileEntry<'static>>> {
    push_comment(ZipArchive::new(&mut *reader)?.comment(), document);
    ZipIterable::try_new(reader, Config::default())?.files()?.collect()
}

/// Reads a listed entry, and gives the offset at which it ends.
fn read_listed(
    entry: ZipFileEntry,
    reader: &mut Reader,
    document: &mut Document,
    context: &mut Context,
) -> Result<u64, Gap> {
    let name = charset::decode(entry.name_raw(), None).into_owned();
    push_comment(entry.comment_raw(), document);
    let (packed_size, is_encrypted) = (entry.compressed_size(), entry.encrypted());
    let is_supported = SUPPORTED_COMPRESSION_METHODS.contains(&entry.compression());
    let is_folder = entry.is_dir() && entry.size() == 0;
    let mut data_start = entry.header_start().saturating_add(LOCAL_HEADER_BYTES as u64);
    match entry.with_reader(reader, ZipReadOptions::new()) {
        _ if is_folder => {
            document.field(Field::Metadata).push_line(&name);
        }
        _ if is_encrypted => unread_entry(&name, locked(), context)?,
        _ if !is_supported => unread_entry(&name, unknown_method(), context)?,
        Ok(mut stream) => {
            data_start = stream.data_start().unwrap_or(data_start);
            read_entry(&name, &mut stream, packed_size, document, context)?;
        }
        Err(error) => unread_entry(&name, Gap::corrupt(format!("cannot be unpacked: {error}")), context)?,
    }
    Ok(data_start.saturating_add(packed_size))
}

/// Reads the entries whose local headers lie in `range`, which the directory does not account for.
fn read_unlisted(
    reader: &mut Reader,
    range: Range<u64>,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    if range.end.saturating_sub(range.start) <= LOCAL_HEADER_BYTES as u64 {
        return Ok(());
    }
    reader.seek(SeekFrom::Start(range.start)).map_err(Gap::unreadable)?;
    let mut rest = reader.take(range.end - range.start);
    while let Some(header) = LocalHeader::next(&mut rest).map_err(Gap::unreadable)? {
        let LocalHeader { name, flags, method, packed_size } = header;
        // An entry that was written as a stream gives its size only after its data.
        let packed_size = if packed_size == 0 && flags & STREAMED_FLAG != 0 {
            rest.limit()
        } else {
            packed_size.min(rest.limit())
        };
        match method {
            _ if name.ends_with('/') && method == STORED => {}
            _ if flags & ENCRYPTED_FLAG != 0 => unread_entry(&name, locked(), context)?,
            STORED => read_entry(&name, &mut (&mut rest).take(packed_size), packed_size, document, context)?,
            DEFLATED => {
                read_entry(&name, &mut DeflateDecoder::new(&mut rest), packed_size, document, context)?
            }
            _ => unread_entry(&name, unknown_method(), context)?,
        }
    }
    Ok(())
}

struct LocalHeader {
    name: String,
    flags: u16,
    method: u16,
    packed_size: u64,
}

impl LocalHeader {
    /// Finds the next header, and leaves `stream` at its data.
    fn next(stream: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut matched = 0;
        let mut bytes = stream.bytes();
        while matched < LOCAL_SIGNATURE.len() {
            let Some(byte) = bytes.next().transpose()? else { return Ok(None) };
            matched = if byte == LOCAL_SIGNATURE[matched] { matched + 1 } else { usize::from(byte == b'P') };
        }
        let mut take = |count: usize| bytes.by_ref().take(count).collect::<io::Result<Vec<u8>>>();
        let Ok(fixed) = <[u8; LOCAL_HEADER_BYTES]>::try_from(take(LOCAL_HEADER_BYTES)?) else {
            return Ok(None);
        };
        let field = |at| fixed.u16_at(at).unwrap_or_default();
        let name = charset::decode(&take(field(22).into())?, None).into_owned();
        take(field(24).into())?;
        let packed_size = fixed.number_at(14, 4).unwrap_or_default();
        Ok(Some(Self { name, flags: field(2), method: field(4), packed_size }))
    }
}

fn unread_entry(name: &str, gap: Gap, context: &mut Context) -> Result<(), Gap> {
    context.member_with(name, |_, _| Err(gap))
}

fn locked() -> Gap {
    Gap::encrypted("the entry needs a password; unpack it and scan the copy")
}

fn unknown_method() -> Gap {
    Gap::unsupported("packed by a method other than Deflate; unpack it and scan the copy")
}
