//! Embedded objects, which RTF, Outlook and the older Office formats store alike.

use std::io::{self, Cursor, Write};
use std::path::Path;

use cfb::{CompoundFile, Entry};

use super::bytes::Bytes;

/// A file that was dropped into a document, as the Object Packager wraps it.
pub struct Package<'a> {
    pub label: &'a [u8],
    /// Where the file was on its author's machine.
    pub path: &'a [u8],
    pub file: &'a [u8],
    pub trailer: &'a [u8],
}

impl<'a> Package<'a> {
    pub fn parse(data: &'a [u8]) -> Option<Self> {
        let mut bytes = Bytes(data.strip_prefix(&[2, 0])?);
        let (label, path) = (bytes.zero_ended()?, bytes.zero_ended()?);
        let (_kind, _temporary_path, file) = (bytes.u32()?, bytes.counted()?, bytes.counted()?);
        Some(Self { label, path, file, trailer: bytes.0 })
    }
}

/// A storage as a compound file of its own. `entries` are those that a walk of it gives.
pub fn storage_as_file(
    entries: &[Entry],
    mut read_stream: impl FnMut(&Path) -> io::Result<Vec<u8>>,
) -> io::Result<Vec<u8>> {
    let (storage, inside) = entries.split_first().ok_or(io::ErrorKind::NotFound)?;
    let mut copy = CompoundFile::create(Cursor::new(Vec::new()))?;
    for entry in inside {
        let path = entry.path().strip_prefix(storage.path()).map_err(io::Error::other)?;
        if entry.is_stream() {
            let mut stream = copy.create_stream(path)?;
            stream.write_all(&read_stream(entry.path())?)?;
            stream.flush()?;
        } else {
            copy.create_storage(path)?;
        }
    }
    copy.flush()?;
    Ok(copy.into_inner().into_inner())
}
