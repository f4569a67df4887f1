//! One document of a production: its row and its files.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::{Deserialize, Serialize};

use super::listing::{FileNumber, Listing};
use crate::exhibit::Gap;
use crate::input::{Input, Spool};

/// What a file is to its document.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Text,
    Native,
    Page,
}

pub struct Part {
    pub role: Role,
    pub file: Input,
}

/// A filled cell of a document's row.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub name: String,
    pub value: String,
    /// Whether it holds the document's text rather than metadata.
    pub is_text: bool,
}

/// What the documents of a volume share. Rows wait in a spool, since they can hold all its text.
#[derive(Debug)]
pub(super) struct Store {
    pub listing: Listing,
    pub rows: Mutex<Spool>,
}

impl Store {
    pub fn keep(&self, cells: &[Cell]) -> io::Result<Range<u64>> {
        self.rows().store(&postcard::to_stdvec(cells).map_err(io::Error::other)?)
    }

    fn rows(&self) -> MutexGuard<'_, Spool> {
        self.rows.lock().expect("no code panics under this lock")
    }
}

/// A document, or the text of a load file that belongs to none.
#[derive(Clone, Debug)]
pub struct Produced {
    pub id: Option<String>,
    /// The load file's name for the field that `id` came from.
    pub id_field: Option<Arc<str>>,
    pub family: Option<String>,
    /// What is wrong with its row, and the files that could not be found.
    pub gaps: Vec<Gap>,
    pub format: &'static str,
    pub(super) store: Arc<Store>,
    pub(super) row: Range<u64>,
    pub(super) files: Vec<(Role, FileNumber)>,
}

impl Produced {
    pub fn cells(&self) -> Result<Vec<Cell>, Gap> {
        let mut row = Vec::with_capacity((self.row.end - self.row.start) as usize);
        self.store.rows().copy_to(&self.row, &mut row).map_err(Gap::unreadable)?;
        postcard::from_bytes(&row).map_err(Gap::unreadable)
    }

    /// Its files, less those that the user excluded.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        let listing = &self.store.listing;
        let included = self.files.iter().filter(|(_, file)| !listing.is_excluded(*file));
        included.map(|&(role, file)| Part { role, file: listing.input(file) })
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.files.iter().any(|(other, _)| *other == role)
    }
}
