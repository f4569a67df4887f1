//! Puts a reader's events together into finished documents, also when the reader dies.

use super::Event;
use super::ocr_queue::OcrQueue;
use crate::exhibit::{Document, Field, Gap};

pub struct Assembly<'a> {
    /// The last that was heard of the file itself.
    file: Document,
    /// Likewise each unfinished member, with its number, outermost first.
    open: Vec<(u64, Document)>,
    ocr: Option<OcrQueue<'a>>,
    each_member: &'a mut dyn FnMut(Document),
}

impl<'a> Assembly<'a> {
    pub fn new(ocr: Option<OcrQueue<'a>>, each_member: &'a mut dyn FnMut(Document)) -> Self {
        Self { file: Document::default(), open: Vec::new(), ocr, each_member }
    }

    pub fn take(&mut self, event: Event) {
        match (event, &mut self.ocr) {
            (Event::Opened { number, member }, _) => {
                let mut document = Document::default();
                document.field(Field::Filename).push(&member);
                document.member = Some(member);
                self.open.push((number, document));
            }
            (Event::Partial { document, .. }, _) => *self.innermost() = document,
            (Event::Done { depth: 0, document }, _) => self.file = document,
            (Event::Done { document, .. }, _) => {
                *self.innermost() = document;
                self.close_member();
            }
            (Event::AwaitingOcr(pages), Some(ocr)) => ocr.announce(pages),
            (Event::Scan(scan), Some(ocr)) => ocr.push(scan),
            (Event::Progress, _) | (Event::AwaitingOcr(_) | Event::Scan(_), None) => {}
        }
    }

    /// Puts the reader's death on the document that it was reading. If that is a member, this
    /// finishes it and gives its number.
    pub fn blame(&mut self, gap: Gap) -> Option<u64> {
        self.innermost().add_gap(gap);
        self.close_member()
    }

    /// Marks the file and every open member as not read to the end.
    pub fn abandon(&mut self, gap: &Gap) {
        while self.blame(gap.clone()).is_some() {}
    }

    /// The file's own document.
    pub fn finish(mut self) -> Document {
        if !self.open.is_empty() {
            self.abandon(&Gap::corrupt("was not read to its end; scan it again"));
        }
        if let Some(ocr) = &mut self.ocr {
            ocr.deliver(0, &mut self.file);
        }
        self.file
    }

    fn innermost(&mut self) -> &mut Document {
        self.open.last_mut().map_or(&mut self.file, |(_, document)| document)
    }

    fn close_member(&mut self) -> Option<u64> {
        let depth = self.open.len();
        let (number, mut document) = self.open.pop()?;
        if let Some(ocr) = &mut self.ocr {
            ocr.deliver(depth, &mut document);
        }
        (self.each_member)(document);
        Some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::testing::text_of;

    #[test]
    fn a_death_keeps_what_was_read_and_is_blamed_on_the_open_member() {
        let mut members = Vec::new();
        let mut keep = |member| members.push(member);
        let mut assembly = Assembly::new(None, &mut keep);
        let mut first_page = Document::default();
        first_page.field(Field::Body).push("page one");
        assembly.take(Event::Opened { number: 7, member: "a.pdf".into() });
        assembly.take(Event::Partial { depth: 1, document: first_page });

        assert_eq!(assembly.blame(Gap::corrupt("crashed")), Some(7));
        assert_eq!(assembly.blame(Gap::corrupt("crashed again")), None);
        assert_eq!(assembly.finish().gaps(), [Gap::corrupt("crashed again")]);
        assert_eq!(text_of(&members[0], Field::Body), "page one");
        assert_eq!(members[0].gaps(), [Gap::corrupt("crashed")]);
    }
}
