//! Reads a document of a production. Its text, fields and pages make one document; a native is a member.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use sha2::{Digest, Sha256};

use super::extractor::open;
use super::{Extractor, Format, OcrScope, Opened, decode};
use crate::exhibit::{Document, Field, Gap, GapReason, Place};
use crate::input::{Cell, Input, Part, Produced, Role};

/// Slip sheets are a sentence or two and some stamps.
const PLACEHOLDER_BYTES: usize = 400;
/// Text with fewer words than this, stamps aside, says nothing of its pages.
const FEWEST_WORDS: usize = 3;

/// A hash of the row and of every file, which changes when anything that is read does.
pub fn sha256(produced: &Produced) -> Result<String, Gap> {
    let mut hasher = Sha256::new();
    let mut add = |facts: &[&str]| {
        for fact in facts {
            hasher.update((fact.len() as u64).to_le_bytes());
            hasher.update(fact);
        }
    };
    add(&[&produced.id, &produced.family].map(|label| label.as_deref().unwrap_or_default()));
    for Cell { name, value, is_text } in &produced.cells()? {
        add(&[name, value, if *is_text { "text" } else { "metadata" }]);
    }
    for Part { role, file } in produced.parts() {
        add(&[&role.to_string(), &file.name, Opened::new(&file).sha256().unwrap_or_default()]);
    }
    produced.gaps.iter().for_each(|gap| add(&[&gap.detail]));
    Ok(hex::encode(hasher.finalize()))
}

pub fn read(extractor: &Extractor, produced: &Produced, each_member: &mut dyn FnMut(Document)) -> Document {
    let mut reader = Reader { extractor, document: Document::default(), each_member };
    reader.document.format = produced.format.into();
    produced.gaps.iter().for_each(|gap| reader.document.add_gap(gap.clone()));
    match produced.cells() {
        Ok(cells) => cells.into_iter().for_each(|cell| reader.add_cell(cell)),
        Err(gap) => reader.document.add_gap(gap),
    }
    let mut pages = Vec::new();
    for Part { role, file } in produced.parts() {
        match role {
            Role::Text => reader.add_text(&file),
            Role::Native => reader.add_member(&file, true),
            Role::Page => pages.push(file),
        }
    }
    reader.add_pages(pages);
    reader.document
}

struct Reader<'a> {
    extractor: &'a Extractor,
    document: Document,
    each_member: &'a mut dyn FnMut(Document),
}

impl Reader<'_> {
    fn add_cell(&mut self, Cell { name, value, is_text }: Cell) {
        if is_text {
            self.document.field(Field::Body).end_line().push(&value);
        } else {
            self.document.field(Field::Metadata).enter(Place::label(name)).push_line(&value);
        }
    }

    /// Review platforms take a text file as it stands, even if it reads like a mail or a web page.
    fn add_text(&mut self, file: &Input) {
        let text = open(&file.origin).and_then(|mut source| match Format::sniff(&mut source, &file.name)? {
            Format::Text | Format::Eml | Format::Mbox | Format::Html | Format::Xml => {
                decode(source.into_bytes()?).map(Some)
            }
            _ => Ok(None),
        });
        match text {
            Ok(Some(text)) => _ = self.document.field(Field::Body).end_line().push(&text),
            Ok(None) => self.add_member(file, true),
            Err(gap) => self.add_gap_in(file, &gap),
        }
    }

    /// The member is named by the file's path, so that a person can open it.
    fn add_member(&mut self, file: &Input, reads_scans: bool) {
        let mut pass_on = |mut member: Document| {
            if !reads_scans {
                member.remove_gaps(GapReason::NeedsOcr);
            }
            let inner = member.member.take().map(|inner| format!("/{inner}")).unwrap_or_default();
            member.member = Some(format!("{}{inner}", file.path));
            (self.each_member)(member);
        };
        let ocr = if reads_scans { self.extractor.ocr_scope() } else { OcrScope::Off };
        let own = self.extractor.read_file(Opened::new(file), ocr, &mut pass_on);
        pass_on(own);
    }

    /// Pictures are read only when no text stands for them. Anything else that poses as a page is
    /// always read, or an OPT could exempt any file from the scan.
    fn add_pages(&mut self, files: Vec<Input>) {
        let scope = self.extractor.ocr_scope();
        let needs_ocr = !files.is_empty() && (scope == OcrScope::All || self.lacks_text());
        let mut pictures = Vec::new();
        for (before, file) in (0..).zip(files) {
            match open(&file.origin).and_then(|mut it| Format::sniff(&mut it, &file.name)) {
                Ok(format) if format.is_picture() => pictures.push((before, file)),
                _ => self.add_member(&file, needs_ocr),
            }
        }
        if !needs_ocr || pictures.is_empty() {
            self.document.pictures += pictures.len() as u32;
        } else if scope == OcrScope::Off {
            let detail =
                format!("it has no usable text, and its page images ({}) were not read", pictures.len());
            self.document.add_gap(Gap::new(GapReason::NeedsOcr, detail));
        } else {
            let extractor = self.extractor;
            let read = |(_, file): &(u32, Input)| extractor.read_file(Opened::new(file), scope, &mut drop);
            let pages: Vec<Document> = pictures.par_iter().with_max_len(1).map(read).collect();
            pictures.iter().zip(&pages).for_each(|((before, file), page)| self.add_page(*before, file, page));
        }
    }

    /// Appends what was read from the image file that follows `before` others.
    fn add_page(&mut self, before: u32, file: &Input, page: &Document) {
        page.gaps().iter().for_each(|gap| self.add_gap_in(file, gap));
        for segment in page.segments().iter().filter(|segment| segment.field != Field::Filename) {
            let mut at = 0;
            for line in segment.text().split_inclusive('\n') {
                let within = segment.place_at(at).and_then(|(_, place)| place.page).unwrap_or(1);
                self.document.field(segment.field).enter(Place::page(before + within)).push(line);
                at += line.len();
            }
            self.document.field(segment.field).end_line();
        }
    }

    fn lacks_text(&self) -> bool {
        is_placeholder(self.document.text_of(Field::Body))
    }

    fn add_gap_in(&mut self, file: &Input, gap: &Gap) {
        self.document.add_gap(Gap::new(gap.reason, format!("{}: {}", file.name, gap.detail)));
    }
}

/// Whether `text` is empty, only stamps, or a vendor's note that there is no text.
fn is_placeholder(text: &str) -> bool {
    static NOTE: LazyLock<Regex> = LazyLock::new(|| {
        let notes = r"\bno (\w+ ){0,2}(text|content|ocr)|text (is |was )?(not|un|missing)|(not |un)available
            |produced (\w+ ){0,2}native|native (file|format|document)|place ?holder|slip ?sheet
            |images? only|see (the )?(image|native|tiff)|(ocr|extraction) (failed|error|pending|required)
            |(unable to|not be) (extract|process|convert|render|image|read)|technical (issue|problem)
            |intentionally (left )?(blank|omitted)|withheld|redacted|unsupported";
        let notes: String = notes.lines().map(str::trim).collect();
        Regex::new(&format!("(?i){notes}")).expect("the pattern is fixed")
    });
    const STAMPS: [&str; 12] = [
        "confidential",
        "highly",
        "attorneys",
        "eyes",
        "only",
        "subject",
        "to",
        "protective",
        "order",
        "page",
        "of",
        "bates",
    ];
    let is_word = |token: &&str| {
        let word = token.trim_matches(|c: char| !c.is_alphanumeric());
        word.contains(char::is_alphabetic)
            && !(word.is_ascii() && word.contains(char::is_numeric))
            && !STAMPS.iter().any(|stamp| word.eq_ignore_ascii_case(stamp))
    };
    // Chinese and Japanese have no spaces, so a long token counts as several words.
    let words = text.split_whitespace().filter(is_word).flat_map(|word| word.bytes().step_by(24));
    words.take(FEWEST_WORDS).count() < FEWEST_WORDS
        || (text.trim().len() <= PLACEHOLDER_BYTES && NOTE.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_and_vendors_notes_are_no_text() {
        let stamps = "HIGHLY CONFIDENTIAL - ATTORNEYS' EYES ONLY  ABC0001  Page 1 of 90\n".repeat(90);
        for text in [
            "",
            " \r\n",
            "N/A",
            &stamps,
            "[No extracted text]",
            "This document was produced in native format.",
        ] {
            assert!(is_placeholder(text), "{text}");
        }
        for text in [
            "Lunch at one?",
            &"The sum withheld is due in May. ".repeat(20),
            "本契約は両当事者が署名した日から効力を生じるものとする",
        ] {
            assert!(!is_placeholder(text), "{text}");
        }
    }
}
