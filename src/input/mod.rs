//! Decides what to scan. Nothing inside a scanned folder has a say in that.

mod decoding;
mod file_list;
mod production;
mod selection;
mod spool;
mod user_file;
mod walk;

use std::fmt::Write;
use std::path::{Path, PathBuf};

pub use decoding::{decode, encoding_of, from_wide};
pub use production::{Cell, FieldMapping, LoadFiles, Part, Produced, Role, evidence_around};
pub use selection::{Selection, refuse_as_output};
pub use spool::Spool;
pub use user_file::open_text;

use crate::exhibit::Gap;

/// One exhibit to scan.
#[derive(Clone, Debug)]
pub struct Input {
    /// The path as records give it.
    pub path: String,
    /// The part of the path that the other side chose, which is scanned as text.
    pub name: String,
    pub origin: Origin,
}

impl Input {
    /// An exhibit that is already in memory. `name` is its file name.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Self {
        Self { path: name.into(), name: name.into(), origin: Origin::Bytes(bytes) }
    }

    pub fn produced(&self) -> Option<&Produced> {
        if let Origin::Produced(produced) = &self.origin { Some(produced) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Origin {
    File(PathBuf),
    StandardInput,
    Bytes(Vec<u8>),
    /// A document of a production, which can have several files.
    Produced(Box<Produced>),
    /// Something in the folder that is not opened, and why.
    Refused(Gap),
}

/// A path as text, with `/` between its steps. Bytes that are not UTF-8 are written as `\xNN`,
/// so that two such names stay apart.
pub fn path_text(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    // Verbatim Windows paths stop working when their separators are changed.
    if cfg!(windows) && !text.starts_with(r"\\?\") { text.replace('\\', "/") } else { text }
}
