//! What passes between a worker and its parent: length-prefixed messages, and exit codes.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::exhibit::limits::WORKER_MEMORY_BYTES;
use crate::exhibit::{Document, Gap};
use crate::extract::context::read_file_skipping;
use crate::extract::{Event, OcrScope, Scan, Source, pdf_page_picture};

pub const EXIT_OUT_OF_MEMORY: i32 = 70;
pub const EXIT_PAST_DEADLINE: i32 = 71;
pub const EXIT_OUT_OF_TIME: i32 = 72;

/// One file to read.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub name: String,
    pub content: Content,
    pub ocr: OcrScope,
    /// The members that killed earlier workers, ascending.
    pub skipped: Vec<u64>,
    /// Asks for one [`Event::Scan`] of a PDF's page in place of its text.
    pub picture: Option<PagePicture>,
}

#[derive(Serialize, Deserialize)]
pub struct PagePicture {
    pub page: u32,
    pub width_px: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    Path(OsString),
    Bytes(Vec<u8>),
}

impl Content {
    pub fn size(&self) -> u64 {
        match self {
            Self::Path(path) => std::fs::metadata(path).map_or(0, |metadata| metadata.len()),
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }
}

impl Request {
    /// Reads the file here. Earlier workers have delivered all that precedes the last skipped
    /// member, so that is not reported again.
    pub fn run(self, emit: &mut dyn FnMut(Event)) {
        let source = match self.content {
            Content::Bytes(bytes) => Ok(bytes.into()),
            Content::Path(path) => File::open(path).map(Source::File),
        };
        let mut resume_after = self.skipped.last().copied();
        match (source, self.picture) {
            (Ok(source), Some(PagePicture { page, width_px })) => {
                let image = source.into_bytes().and_then(|bytes| pdf_page_picture(bytes, page, width_px));
                emit(Event::Scan(Scan { depth: 0, page: Some(page), image }));
                emit(Event::Done { depth: 0, document: Document::default() });
            }
            (Ok(source), None) => {
                read_file_skipping(&self.name, source, self.ocr, &self.skipped, &mut |event| match event {
                    event if resume_after.is_none() => emit(event),
                    Event::Opened { number, .. } if resume_after == Some(number) => resume_after = None,
                    // Reached only if the file changed between two attempts.
                    Event::Done { depth: 0, .. } => {
                        emit(failed("it changed while it was read; scan it again"))
                    }
                    _ => emit(Event::Progress),
                })
            }
            (Err(error), _) => emit(failed(error)),
        }
    }
}

fn failed(cause: impl std::fmt::Display) -> Event {
    let mut document = Document::default();
    document.add_gap(Gap::unreadable(cause));
    Event::Done { depth: 0, document }
}

pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = frame.len() as u64 - 8;
    frame[..8].copy_from_slice(&length.to_le_bytes());
    to.write_all(&frame)?;
    to.flush()
}

pub fn receive<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > WORKER_MEMORY_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length as usize];
    from.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
