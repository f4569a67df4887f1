use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use sha2::{Digest, Sha256};
use tempfile::{SpooledData, SpooledTempFile};

use crate::exhibit::Gap;
use crate::exhibit::limits::{DOCUMENT_BYTES, MIB};

/// A stream longer than this goes to an unnamed temporary file rather than to memory.
const IN_MEMORY_BYTES: usize = 64 * MIB as usize;
const HASH_BUFFER_BYTES: usize = 256 * 1024;

/// The bytes of one file or member, read-only.
pub enum Source {
    File(File),
    Bytes(Cursor<Vec<u8>>),
}

impl From<Vec<u8>> for Source {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(Cursor::new(bytes))
    }
}

impl Source {
    /// Stores a stream. When it breaks off, what came before is kept and the error is given too.
    pub fn spool(stream: &mut dyn Read) -> (Self, io::Result<u64>) {
        let mut spool = SpooledTempFile::new(IN_MEMORY_BYTES);
        let copied = io::copy(stream, &mut spool);
        let rewound = spool.rewind();
        let source = match spool.into_inner() {
            SpooledData::InMemory(bytes) => Self::Bytes(bytes),
            SpooledData::OnDisk(file) => Self::File(file),
        };
        (source, rewound.and(copied))
    }

    pub fn size(&self) -> Result<u64, Gap> {
        match self {
            Self::File(file) => Ok(file.metadata().map_err(Gap::unreadable)?.len()),
            Self::Bytes(bytes) => Ok(bytes.get_ref().len() as u64),
        }
    }

    /// All the bytes, for a format that cannot be streamed.
    pub fn into_bytes(self) -> Result<Vec<u8>, Gap> {
        if self.size()? > DOCUMENT_BYTES {
            return Err(Gap::limit(format!(
                "larger than {} MiB; split it and scan the parts",
                DOCUMENT_BYTES / MIB
            )));
        }
        match self {
            Self::Bytes(bytes) => Ok(bytes.into_inner()),
            Self::File(mut file) => {
                let mut bytes = Vec::new();
                file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map_err(Gap::unreadable)?;
                Ok(bytes)
            }
        }
    }

    /// Gives `inspect` the first `count` bytes, and leaves the source at its start.
    pub fn peek<T>(&mut self, count: usize, inspect: impl FnOnce(&[u8]) -> T) -> Result<T, Gap> {
        self.rewind().map_err(Gap::unreadable)?;
        match self {
            Self::Bytes(bytes) => Ok(inspect(&bytes.get_ref()[..count.min(bytes.get_ref().len())])),
            Self::File(file) => {
                let mut head = Vec::with_capacity(count);
                file.take(count as u64)
                    .read_to_end(&mut head)
                    .and_then(|_| file.rewind())
                    .map_err(Gap::unreadable)?;
                Ok(inspect(&head))
            }
        }
    }

    /// The SHA-256 of all the bytes, in hex. Leaves the source at its start.
    pub fn sha256(&mut self) -> Result<String, Gap> {
        let mut hasher = Sha256::new();
        self.rewind().map_err(Gap::unreadable)?;
        match self {
            Self::Bytes(bytes) => hasher.update(bytes.get_ref()),
            Self::File(file) => {
                let mut buffer = vec![0; HASH_BUFFER_BYTES];
                while let count @ 1.. = file.read(&mut buffer).map_err(Gap::unreadable)? {
                    hasher.update(&buffer[..count]);
                }
                file.rewind().map_err(Gap::unreadable)?;
            }
        }
        Ok(hex::encode(hasher.finalize()))
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Bytes(bytes) => bytes.read(buffer),
        }
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::File(file) => file.seek(to),
            Self::Bytes(bytes) => bytes.seek(to),
        }
    }
}
