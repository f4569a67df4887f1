//! Where results go: standard output, or a file that is never left half written by an error.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice, StripStream};
use anyhow::{Context, Result};

use super::gate::Exit;
use crate::report::{StagedFile, cannot_write, discard_staged_files};

const BUFFER_BYTES: usize = 64 * 1024;

pub struct Output {
    /// `None` once the reader has closed the pipe.
    writer: Option<BufWriter<Box<dyn Write + Send>>>,
    target: Target,
}

enum Target {
    StandardOutput,
    /// Takes its name when it is complete.
    Whole(PathBuf, StagedFile),
    /// Has its name from the start, so that what a killed scan wrote can be used.
    Growing(PathBuf),
    /// A device or pipe, which cannot be replaced.
    Special(PathBuf),
}

/// Has Ctrl-C remove unfinished files.
pub fn clean_up_on_interrupt() {
    // Without a handler the files merely keep their temporary names.
    let _ = ctrlc::set_handler(|| discard_staged_files(|| std::process::exit(Exit::Interrupted as i32)));
}

impl Output {
    fn new(writer: impl Write + Send + 'static, target: Target) -> Self {
        Self { writer: Some(BufWriter::with_capacity(BUFFER_BYTES, Box::new(writer))), target }
    }

    pub fn standard() -> Self {
        Self::new(io::stdout(), Target::StandardOutput)
    }

    /// Standard output for text with terminal styles, which a pipe or `NO_COLOR` strips.
    pub fn styled() -> Self {
        match AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => Self::new(StripStream::new(io::stdout()), Target::StandardOutput),
            _ => Self::new(AutoStream::auto(io::stdout()), Target::StandardOutput),
        }
    }

    pub fn file(path: &Path, growing: bool) -> Result<Self> {
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            let special = File::options().write(true).open(path).with_context(|| cannot_write(path))?;
            return Ok(Self::new(special, Target::Special(path.into())));
        }
        clean_up_on_interrupt();
        let mut staged = StagedFile::create(path)?;
        let file = staged.take_file();
        if growing {
            staged.commit()?;
            Ok(Self::new(file, Target::Growing(path.into())))
        } else {
            Ok(Self::new(file, Target::Whole(path.into(), staged)))
        }
    }

    /// Writes one piece of styled text to standard output.
    pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut output = Self::styled();
        output.write(write)?;
        output.finish()
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.target, Target::StandardOutput) && io::stdout().is_terminal()
    }

    pub fn is_closed(&self) -> bool {
        self.writer.is_none()
    }

    /// A reader that has seen enough, such as `head`, is no error: the exit code still tells the verdict.
    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let Some(Err(error)) = self.writer.as_mut().map(|writer| write(writer)) else { return Ok(()) };
        self.writer = None;
        match &self.target {
            _ if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            Target::StandardOutput => {
                Err(error).context("cannot write to standard output; check for free space")
            }
            Target::Whole(path, _) | Target::Special(path) => Err(error).context(cannot_write(path)),
            Target::Growing(path) => {
                let _ = fs::remove_file(path);
                Err(error).context(cannot_write(path))
            }
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.write(|out| out.flush())?;
        drop(self.writer);
        match self.target {
            Target::Whole(_, staged) => staged.commit(),
            _ => Ok(()),
        }
    }
}
