//! Turns bytes into documents: one module a format. It knows no rules.

mod archive;
mod assembly;
mod bytes;
mod charset;
mod context;
mod embedded;
mod extractor;
mod flat_office;
mod format;
mod html;
mod image;
mod legacy_office;
mod mail;
mod ocr;
mod ocr_queue;
mod odf;
mod office;
mod ole_object;
mod ooxml;
mod pdf;
mod produced;
mod prose;
mod rtf;
mod source;
#[cfg(test)]
mod testing;
mod text;
mod worker;
mod xml;
mod xmp;

pub use context::{Context, Event, OcrScope, Scan, read_file};
pub use extractor::{Extractor, Opened};
pub use format::Format;
pub use ocr::Ocr;
pub use ocr_queue::OcrBacklog;
pub use pdf::page_picture as pdf_page_picture;
pub use source::Source;
pub use text::decode;
pub use worker::{WorkerCommand, serve as serve_as_worker};
