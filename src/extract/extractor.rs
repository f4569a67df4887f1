//! Reads one input: opens and hashes it, and sends it to a worker unless it is plain text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::assembly::Assembly;
use super::ocr_queue::{OcrBacklog, OcrQueue};
use super::worker::{Content, PagePicture, Request, WorkerCommand, Workers, out_of_time};
use super::{Event, Format, Ocr, OcrScope, Source, produced, read_file};
use crate::exhibit::limits::{DOCUMENT_BYTES, FATAL_MEMBERS, MIB};
use crate::exhibit::{Document, Field, Gap};
use crate::input::{Input, Origin};

/// A file up to this size is read once, for both its hash and its text.
const READ_AT_ONCE_BYTES: u64 = 4 * MIB;

/// An input that is open and hashed, and not yet parsed.
pub struct Opened<'a> {
    input: &'a Input,
    content: Result<(Source, String), Gap>,
}

impl<'a> Opened<'a> {
    pub fn new(input: &'a Input) -> Self {
        let content = open(&input.origin).and_then(|mut source| {
            let sha256 = input.produced().map_or_else(|| source.sha256(), produced::sha256)?;
            Ok((source, sha256))
        });
        Self { input, content }
    }

    pub fn sha256(&self) -> Option<&str> {
        self.content.as_ref().ok().map(|(_, sha256)| sha256.as_str())
    }
}

pub(super) fn open(origin: &Origin) -> Result<Source, Gap> {
    let opened = match origin {
        Origin::Refused(gap) => return Err(gap.clone()),
        Origin::Bytes(bytes) => Ok(bytes.clone().into()),
        // It has no bytes of its own, and its files are opened one at a time.
        Origin::Produced(_) => Ok(Vec::new().into()),
        Origin::StandardInput => read_whole(io::stdin().take(DOCUMENT_BYTES + 1), 0),
        Origin::File(path) => File::open(path).and_then(|file| match file.metadata()?.len() {
            // Through `take`, because a bare file would be asked for its size and position again.
            size @ ..=READ_AT_ONCE_BYTES => read_whole(file.take(u64::MAX), size as usize + 1),
            _ => Ok(Source::File(file)),
        }),
    };
    let source =
        opened.map_err(|error| Gap::unreadable(format!("{error}; check the file and its permissions")))?;
    if matches!(origin, Origin::StandardInput) && source.size()? > DOCUMENT_BYTES {
        return Err(Gap::limit(format!(
            "more than {} MiB on standard input; scan it as a file",
            DOCUMENT_BYTES / MIB
        )));
    }
    Ok(source)
}

fn read_whole(mut stream: impl Read, capacity: usize) -> io::Result<Source> {
    let mut bytes = Vec::with_capacity(capacity);
    stream.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

/// Reads inputs of any format. The default reads in this process, without OCR.
#[derive(Default)]
pub struct Extractor {
    workers: Option<Workers>,
    ocr: Option<(Ocr, OcrScope)>,
    backlog: Arc<OcrBacklog>,
}

impl Extractor {
    /// Parses in processes that `command` starts, so that no file can crash or stall this one.
    pub fn with_workers(self, command: WorkerCommand) -> Self {
        Self { workers: Some(Workers::new(command)), ..self }
    }

    pub fn with_ocr(self, ocr: Ocr, scope: OcrScope) -> Self {
        Self { ocr: Some((ocr, scope)), ..self }
    }

    pub fn has_ocr(&self) -> bool {
        self.ocr.is_some()
    }

    pub fn ocr_backlog(&self) -> Arc<OcrBacklog> {
        Arc::clone(&self.backlog)
    }

    /// The settings that affect what is read.
    pub fn identity(&self) -> String {
        self.ocr.as_ref().map(|(ocr, scope)| format!("{scope:?} {}", ocr.identity())).unwrap_or_default()
    }

    /// Gives each member to `each_member` as it is finished, and returns the file's own document.
    pub fn read(&self, opened: Opened, each_member: &mut dyn FnMut(Document)) -> Document {
        let Some(produced) = opened.input.produced() else {
            return self.read_file(opened, self.ocr_scope(), each_member);
        };
        let mut document = produced::read(self, produced, each_member);
        document.sha256 = opened.sha256().map(Into::into);
        document.field(Field::Filename).push(&opened.input.name);
        document
    }

    /// A PNG of one page of a PDF, drawn by a worker, if the file still has the hash `sha256`.
    pub fn page_picture(&self, file: &Path, sha256: &str, page: u32, width_px: u32) -> Option<Vec<u8>> {
        file.symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
        let mut pdf = Source::from(open(&Origin::File(file.into())).ok()?.into_bytes().ok()?);
        pdf.sha256().ok().filter(|found| found == sha256)?;
        let request = Request {
            name: String::new(),
            content: Content::Bytes(pdf.into_bytes().ok()?),
            ocr: OcrScope::Off,
            skipped: Vec::new(),
            picture: Some(PagePicture { page, width_px }),
        };
        let mut png = None;
        let mut keep = |event| {
            if let Event::Scan(scan) = event {
                png = scan.image.ok();
            }
        };
        self.workers.as_ref()?.read(&request, &mut keep).ok()?;
        png
    }

    pub(super) fn ocr_scope(&self) -> OcrScope {
        self.ocr.as_ref().map_or(OcrScope::Off, |(_, scope)| *scope)
    }

    pub(super) fn read_file(
        &self,
        opened: Opened,
        ocr: OcrScope,
        each_member: &mut dyn FnMut(Document),
    ) -> Document {
        let Opened { input, content } = opened;
        let mut assembly =
            Assembly::new(self.ocr.as_ref().map(|(ocr, _)| OcrQueue::new(ocr, &self.backlog)), each_member);
        let mut sha256 = None;
        let mut sniffed = None;
        let outcome = content.and_then(|(mut source, hash)| {
            sha256 = Some(hash);
            let format = *sniffed.insert(Format::sniff(&mut source, &input.name)?);
            self.parse(input, source, format, ocr, &mut assembly)
        });
        if let Err(gap) = outcome {
            assembly.abandon(&gap);
        }
        let mut document = assembly.finish();
        document.sha256 = sha256;
        if document.format.is_empty() {
            document.format = sniffed.map(|format| format.to_string()).unwrap_or_default();
        }
        document.field(Field::Filename).push(&input.name);
        document
    }

    fn parse(
        &self,
        input: &Input,
        source: Source,
        format: Format,
        ocr: OcrScope,
        assembly: &mut Assembly,
    ) -> Result<(), Gap> {
        let Some(workers) = self.workers.as_ref().filter(|_| format != Format::Text) else {
            read_file(&input.name, source, ocr, &mut |event| assembly.take(event));
            return Ok(());
        };
        let content = match &input.origin {
            Origin::File(path) => Content::Path(path.into()),
            _ => Content::Bytes(source.into_bytes()?),
        };
        let mut request =
            Request { name: input.name.clone(), content, ocr, skipped: Vec::new(), picture: None };
        // One deadly attachment must not cost the rest of a mailbox, so a new worker goes on after it.
        while let Err(death) = workers.read(&request, &mut |event| assembly.take(event)) {
            if death == out_of_time() {
                return Err(death);
            }
            match assembly.blame(death) {
                None => break,
                Some(member)
                    if request.skipped.len() < FATAL_MEMBERS && request.skipped.last() < Some(&member) =>
                {
                    request.skipped.push(member);
                }
                Some(_) => {
                    return Err(Gap::limit("its members keep stopping the parser; unpack it and scan them"));
                }
            }
        }
        Ok(())
    }
}
