//! What a reader may do beyond filling its own document: open members, and hand over pages for OCR.

use std::io::{Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use super::{Format, Source};
use crate::exhibit::limits::{
    ENTRY_BYTES, ENTRY_RATIO, EXPANDED_BYTES, GIB, MEMBER_NAME_BYTES, MEMBERS, NESTING_DEPTH,
    SMALL_FILE_MEMBERS,
};
use crate::exhibit::{Document, Field, Gap, GapReason};

/// A document this small is saved at every checkpoint; a larger one each time it has doubled.
const ALWAYS_SAVED_BYTES: usize = 32 * 1024;

/// Which pictures are handed over for OCR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OcrScope {
    Off,
    /// Picture files, and pages that have no text of their own.
    Scans,
    /// Pictures inside readable documents too.
    All,
}

/// A picture that awaits OCR, in a file format that the OCR program reads.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scan {
    /// How deep the document it belongs to is nested; 0 is the file itself.
    pub depth: usize,
    pub page: Option<u32>,
    pub image: Result<Vec<u8>, Gap>,
}

/// What reading a file yields, in order. Members come before the document that holds them.
#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// A page is done and nothing else is worth sending.
    Progress,
    /// Reading of a member begins. `number` counts the file's members from 1.
    Opened {
        number: u64,
        member: String,
    },
    /// What has been read so far of an unfinished document, in case the parser dies.
    Partial {
        depth: usize,
        document: Document,
    },
    /// This many [`Event::Scan`]s will follow.
    AwaitingOcr(usize),
    Scan(Scan),
    /// A finished document. Depth 0, the file itself, is the last event.
    Done {
        depth: usize,
        document: Document,
    },
}

/// The state of reading one file.
pub struct Context<'a> {
    ocr: OcrScope,
    emit: &'a mut dyn FnMut(Event),
    /// The names of the members that are open, outermost first.
    open_members: Vec<String>,
    members: u64,
    most_members: u64,
    expansion_left: u64,
    saved_bytes: usize,
    skipped: &'a [u64],
}

/// Reads a file of any format, with all that it contains. `name` is its file name.
pub fn read_file(name: &str, source: Source, ocr: OcrScope, emit: &mut dyn FnMut(Event)) {
    read_file_skipping(name, source, ocr, &[], emit);
}

/// Reads a file except for the members with the `skipped` numbers, which yield only [`Event::Opened`].
pub fn read_file_skipping(
    name: &str,
    source: Source,
    ocr: OcrScope,
    skipped: &[u64],
    emit: &mut dyn FnMut(Event),
) {
    let mut context = Context::new(source.size().unwrap_or(0), ocr, skipped, emit);
    context.read_document(Document::default(), |document, context| context.read_any(name, source, document));
}

impl<'a> Context<'a> {
    fn new(file_bytes: u64, ocr: OcrScope, skipped: &'a [u64], emit: &'a mut dyn FnMut(Event)) -> Self {
        Self {
            ocr,
            emit,
            open_members: Vec::new(),
            members: 0,
            most_members: file_bytes.clamp(SMALL_FILE_MEMBERS, MEMBERS),
            expansion_left: EXPANDED_BYTES.max(file_bytes.saturating_mul(ENTRY_RATIO)),
            saved_bytes: 0,
            skipped,
        }
    }

    /// Reads an attachment or embedded file, of any format, as a member.
    ///
    /// As with every `member` method, trouble inside the member becomes the member's own gap. An
    /// error means that the container has reached a limit and its reader must stop.
    pub fn member(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Gap> {
        self.spend(bytes.len() as u64)?;
        self.member_with(name, |document, context| context.read_member(name, bytes.into(), document))
    }

    /// Reads a compressed stream as a member, stopping if it is a bomb. If the stream breaks off,
    /// what came before is still read.
    pub fn packed_member(&mut self, name: &str, stream: &mut dyn Read, packed_size: u64) -> Result<(), Gap> {
        let allowed = ENTRY_BYTES.max(packed_size.saturating_mul(ENTRY_RATIO));
        let (source, copied) =
            Source::spool(&mut stream.take(allowed.min(self.expansion_left).saturating_add(1)));
        self.spend(source.size()?)?;
        self.member_with(name, |document, context| match copied {
            Ok(size) if size > allowed => Err(expansion_gap()),
            Ok(_) => context.read_member(name, source, document),
            Err(error) => {
                document.add_gap(Gap::corrupt(format!("cannot be unpacked to its end: {error}")));
                context.read_member(name, source, document)
            }
        })
    }

    /// Adds a member that `read` fills, and whose format it sets: one that has no bytes of its own,
    /// such as a message in a PST, or one that cannot be opened.
    pub fn member_with(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Document, &mut Context) -> Result<(), Gap>,
    ) -> Result<(), Gap> {
        self.members += 1;
        if self.members > self.most_members {
            return Err(Gap::limit(format!("holds more than {} members; split it", self.most_members)));
        }
        self.open_members.push(name[..name.floor_char_boundary(MEMBER_NAME_BYTES)].to_owned());
        let member = self.open_members.join("/");
        (self.emit)(Event::Opened { number: self.members, member: member.clone() });
        if !self.skipped.contains(&self.members) {
            let mut document = Document::default();
            document.member = Some(member);
            document.field(Field::Filename).push(name);
            self.read_document(document, |document, context| {
                if context.depth() > NESTING_DEPTH {
                    return Err(Gap::limit(format!("nested more than {NESTING_DEPTH} containers deep")));
                }
                read(document, context)
            });
        }
        self.open_members.pop();
        Ok(())
    }

    /// Marks a page as done: restarts the deadline, and keeps what has been read should the parser die.
    pub fn checkpoint(&mut self, document: &Document) {
        let bytes = document.text_bytes();
        if bytes != self.saved_bytes && (bytes < ALWAYS_SAVED_BYTES || bytes >= 2 * self.saved_bytes) {
            self.saved_bytes = bytes;
            (self.emit)(Event::Partial { depth: self.open_members.len(), document: document.clone() });
        } else {
            (self.emit)(Event::Progress);
        }
    }

    /// Hands over the pages, numbered from 1 and ascending, that only OCR can read. `render` gives
    /// one as a picture file. With OCR off they become a gap and `render` is not called.
    pub fn scanned_pages(
        &mut self,
        document: &mut Document,
        pages: &[u32],
        mut render: impl FnMut(u32) -> Result<Vec<u8>, Gap>,
    ) {
        if pages.is_empty() {
            return;
        }
        if self.ocr == OcrScope::Off {
            return document.add_gap(Gap::new(GapReason::NeedsOcr, page_ranges(pages)));
        }
        (self.emit)(Event::AwaitingOcr(pages.len()));
        for &page in pages {
            let scan = Scan { depth: self.depth(), page: Some(page), image: render(page) };
            (self.emit)(Event::Scan(scan));
        }
    }

    /// Counts a logo, signature or photo. `load` gives it as a picture file, and is called only
    /// when such pictures are to be read.
    pub fn picture(
        &mut self,
        document: &mut Document,
        page: Option<u32>,
        load: impl FnOnce() -> Result<Vec<u8>, Gap>,
    ) {
        document.pictures += 1;
        if self.reads_all_pictures() {
            (self.emit)(Event::AwaitingOcr(1));
            let scan = Scan { depth: self.depth(), page, image: load() };
            (self.emit)(Event::Scan(scan));
        }
    }

    /// Counts bytes that came out of the file. The `member` methods count their own.
    pub fn spend(&mut self, bytes: u64) -> Result<(), Gap> {
        let left = self.expansion_left.checked_sub(bytes);
        self.expansion_left = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| {
            Gap::limit(format!(
                "its members expand past {} GiB and {ENTRY_RATIO} times its size; the rest were not read",
                EXPANDED_BYTES / GIB
            ))
        })
    }

    pub fn reads_all_pictures(&self) -> bool {
        self.ocr == OcrScope::All
    }

    fn depth(&self) -> usize {
        self.open_members.len()
    }

    fn read_document(
        &mut self,
        mut document: Document,
        read: impl FnOnce(&mut Document, &mut Context) -> Result<(), Gap>,
    ) {
        let depth = self.depth();
        let saved_bytes = std::mem::take(&mut self.saved_bytes);
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&mut document, self)));
        self.saved_bytes = saved_bytes;
        if let Err(gap) =
            outcome.unwrap_or_else(|_| Err(Gap::corrupt("the parser failed on it; save a fresh copy")))
        {
            document.add_gap(gap);
        }
        (self.emit)(Event::Done { depth, document });
    }

    fn read_member(&mut self, name: &str, mut source: Source, document: &mut Document) -> Result<(), Gap> {
        document.sha256 = Some(source.sha256()?);
        self.read_any(name, source, document)
    }

    fn read_any(&mut self, name: &str, mut source: Source, document: &mut Document) -> Result<(), Gap> {
        let format = Format::sniff(&mut source, name)?.refine(&mut source);
        source.rewind().map_err(Gap::unreadable)?;
        document.format = format.to_string();
        format.reader()(source, document, self)
    }
}

/// The gap for an archive entry or document part that is a bomb.
pub fn expansion_gap() -> Gap {
    Gap::limit(format!("expands past {} GiB and {ENTRY_RATIO} times its packed size", ENTRY_BYTES / GIB))
}

/// Ascending page numbers in words: "pages 1, 7-9".
pub fn page_ranges(pages: &[u32]) -> String {
    let ranges: Vec<String> = (pages.chunk_by(|a, b| a + 1 == *b))
        .map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        })
        .collect();
    format!("page{} {}", if pages.len() == 1 { "" } else { "s" }, ranges.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The documents of the members that `read` opens in a file with room for two, of ten bytes together.
    fn members(read: impl FnOnce(&mut Context)) -> Vec<Document> {
        let mut documents = Vec::new();
        let mut keep = |event| {
            if let Event::Done { document, .. } = event {
                documents.push(document);
            }
        };
        read(&mut Context {
            most_members: 2,
            expansion_left: 10,
            ..Context::new(0, OcrScope::Off, &[], &mut keep)
        });
        documents
    }

    #[test]
    fn an_endless_stream_stops_its_container() {
        let read = members(|context| {
            let gap = context.packed_member("a", &mut std::io::repeat(b'a'), 1).unwrap_err();
            assert_eq!(gap.reason, GapReason::Limit);
            assert!(context.member("b", vec![b'b']).is_err());
        });
        assert_eq!(read, []);
    }

    #[test]
    fn one_member_too_many_stops_its_container() {
        members(|context| {
            let outcomes =
                ["a", "b", "c"].map(|name| context.member(name, Vec::new()).map_err(|gap| gap.reason));
            assert_eq!(outcomes, [Ok(()), Ok(()), Err(GapReason::Limit)]);
        });
    }

    #[test]
    fn a_long_name_is_scanned_whole_and_listed_short() {
        let name = "é".repeat(MEMBER_NAME_BYTES);
        let read = members(|context| context.member(&name, Vec::new()).unwrap());
        assert_eq!(read[0].text_of(Field::Filename), name);
        assert_eq!(read[0].member.as_deref(), Some(&name[..MEMBER_NAME_BYTES]));
    }
}
