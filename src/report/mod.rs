//! Turns records into bytes for people and programs.

mod html;
mod json;
mod overlay;
mod sarif;
mod show;
mod staged_file;
mod table;
pub mod terminal;

use std::io::{self, Write};

pub use html::Html;
pub use json::{Json, JsonLines, write_json};
pub use overlay::{Overlay, OverlayStyle};
pub use sarif::Sarif;
pub use show::show;
pub use staged_file::{StagedFile, cannot_write, discard_staged_files};
pub use table::Table;

use crate::exhibit::Record;
use crate::scan::Summary;

const SENTENCE_ENDS: [char; 3] = ['.', '!', '?'];

/// One output format. It is given each record in order, a file's members before the file.
pub trait Report: Send {
    fn record(&mut self, record: &Record, out: &mut dyn Write) -> io::Result<()>;

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()>;

    /// What the user should know of the finished report.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}
