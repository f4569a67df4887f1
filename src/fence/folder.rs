//! The folder that prompt files go to. They appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::report::StagedFile;

pub const MANIFEST: &str = "manifest.json";

/// `prompt.txt`, or `prompt-0001.txt` and so on when there may be several.
pub fn prompt_name(number: Option<usize>) -> String {
    number.map_or("prompt.txt".into(), |number| format!("prompt-{number:04}.txt"))
}

fn is_ours(name: &str) -> bool {
    let number = name.strip_prefix("prompt-").and_then(|rest| rest.strip_suffix(".txt")?.parse().ok());
    name == MANIFEST || name == prompt_name(number)
}

pub struct PromptFolder {
    path: PathBuf,
    force: bool,
    staged: Vec<StagedFile>,
}

impl PromptFolder {
    /// Checks, before any long scan, that the folder can take a new set of files. Creates nothing.
    pub fn new(path: &Path, force: bool) -> Result<Self> {
        ensure!(!path.exists() || path.is_dir(), "{} is a file; give --out a folder", path.display());
        let folder = Self { path: path.to_owned(), force, staged: Vec::new() };
        folder.earlier_files().map(|_| folder)
    }

    /// The files of an earlier run, which only `--force` may replace.
    fn earlier_files(&self) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let earlier: Vec<_> = entries
            .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
            .map(|entry| entry.path())
            .collect();
        match earlier.iter().min() {
            Some(file) if !self.force => {
                bail!(
                    "{} exists already; pass --force to replace it, or choose another --out",
                    file.display()
                )
            }
            _ => Ok(earlier),
        }
    }

    /// Writes one file under a temporary name.
    pub(super) fn stage(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        fs::create_dir_all(&self.path)
            .with_context(|| format!("cannot create {}; check the path after --out", self.path.display()))?;
        let mut file = StagedFile::create(&self.path.join(name))?;
        file.fill(write)?;
        self.staged.push(file);
        Ok(())
    }

    /// Gives the staged files their names, the manifest last. An earlier run's files all go first,
    /// or a pipeline would pick up the prompts that this run no longer has.
    pub(super) fn commit(self) -> Result<()> {
        for file in self.earlier_files()? {
            fs::remove_file(&file)
                .with_context(|| format!("cannot replace {}; close or remove it", file.display()))?;
        }
        self.staged.into_iter().try_for_each(StagedFile::commit)
    }
}
