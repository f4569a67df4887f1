//! Output files that appear whole or not at all, and that only their owner can read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};
use tempfile::TempPath;

const BUFFER_BYTES: usize = 256 * 1024;

/// The temporary files that exist now. An interrupt runs no destructors, so it needs the list.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// Removes every file that is not yet committed, then calls `exit` before another can be made.
pub fn discard_staged_files(exit: impl FnOnce()) {
    let unfinished = unfinished();
    for path in unfinished.iter() {
        let _ = fs::remove_file(path);
    }
    exit();
}

/// The message for any failure to write `target`.
pub fn cannot_write(target: &Path) -> String {
    format!("cannot write {}; check that its folder exists, is writable and has free space", target.display())
}

/// A file under a temporary name beside its target. It is removed if dropped uncommitted.
pub struct StagedFile {
    file: Option<File>,
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl StagedFile {
    pub fn create(target: &Path) -> Result<Self> {
        let mut unfinished = unfinished();
        let folder = target.parent().unwrap_or(Path::new(""));
        let created = tempfile::Builder::new().prefix(".docketscan-").tempfile_in(folder);
        let (file, temporary) = created.with_context(|| cannot_write(target))?.into_parts();
        unfinished.insert(temporary.to_path_buf());
        Ok(Self { file: Some(file), temporary: Some(temporary), target: target.to_owned() })
    }

    /// Takes the open file, to write to it.
    pub fn take_file(&mut self) -> File {
        self.file.take().expect("the file is taken once")
    }

    /// Writes the whole content and closes the file.
    pub fn fill(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, self.take_file());
        write(&mut out).and_then(|()| out.flush()).with_context(|| cannot_write(&self.target))
    }

    /// Renames the file to its target. A link of that name is replaced, not written through.
    pub fn commit(mut self) -> Result<()> {
        let temporary = self.temporary.take().expect("only commit and drop take it");
        let mut unfinished = unfinished();
        unfinished.remove(&*temporary);
        temporary.persist(&self.target).map_err(io::Error::from).with_context(|| cannot_write(&self.target))
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        if let Some(temporary) = self.temporary.take() {
            unfinished().remove(&*temporary);
        }
    }
}
