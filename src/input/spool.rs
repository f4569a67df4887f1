use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use crate::exhibit::limits::MIB;

const IN_MEMORY_BYTES: usize = 32 * MIB as usize;

/// Holds bytes that are needed later, in any order. What outgrows memory goes to an unnamed file,
/// which no kill can leave behind.
#[derive(Debug)]
pub struct Spool(SpooledTempFile);

impl Default for Spool {
    fn default() -> Self {
        Self(SpooledTempFile::new(IN_MEMORY_BYTES))
    }
}

impl Spool {
    pub fn store(&mut self, bytes: &[u8]) -> io::Result<Range<u64>> {
        let start = self.0.seek(SeekFrom::End(0))?;
        self.0.write_all(bytes)?;
        Ok(start..start + bytes.len() as u64)
    }

    pub fn copy_to(&mut self, stored: &Range<u64>, out: &mut dyn Write) -> io::Result<()> {
        self.0.seek(SeekFrom::Start(stored.start))?;
        io::copy(&mut (&mut self.0).take(stored.end - stored.start), out).map(drop)
    }
}
