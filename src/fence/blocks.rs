//! Cuts a document into blocks, each quoted between its own markers and small enough for a file.

use std::ops::Range;

use serde::Serialize;

use super::Exhibit;
use crate::exhibit::{Field, Segment};
use crate::quote::{Change, Edits, Markers, Quoted};

/// A stretch of one field's text, in UTF-8 bytes.
#[derive(Clone, Debug, Serialize)]
pub struct Span {
    pub field: Field,
    #[serde(flatten)]
    pub range: Range<usize>,
}

impl Span {
    pub fn whole(segment: &Segment) -> Self {
        Self { field: segment.field, range: 0..segment.text().len() }
    }
}

/// One fenced quotation. Serialised, it is its entry in the manifest.
#[derive(Serialize)]
pub struct Block {
    tag: String,
    /// Undoing `changes` gives these, one after the other.
    spans: Vec<Span>,
    changes: Vec<Change>,
    /// With its markers.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub chars: usize,
}

pub struct Quoter<'a> {
    exhibit: &'a Exhibit,
    edits: Vec<Edits<'a>>,
}

impl<'a> Quoter<'a> {
    pub fn new(exhibit: &'a Exhibit, datamark: bool) -> Self {
        let edits = exhibit.document.segments().iter().map(|segment| Edits::new(segment, datamark)).collect();
        Self { exhibit, edits }
    }

    /// Every field that holds text. The name is left to the marker unless it is withheld there.
    pub fn all_spans(&self) -> Vec<Span> {
        (self.exhibit.document.segments().iter())
            .filter(|segment| {
                !segment.text().is_empty() && (segment.field != Field::Filename || self.name_is_flagged())
            })
            .map(Span::whole)
            .collect()
    }

    /// `spans` in as few blocks as have at most `room` characters each.
    pub fn blocks(&self, mut spans: Vec<Span>, room: usize) -> Vec<Block> {
        let mut blocks = Vec::new();
        loop {
            // A character takes a byte or more, so the changes and markers alone can make this too long.
            let mut bytes = room;
            let (block, rest) = loop {
                let (head, rest) = self.cut(&spans, bytes);
                let block = self.block(head);
                if block.chars <= room || bytes <= 1 {
                    break (block, rest);
                }
                bytes =
                    (bytes.saturating_sub(block.chars - room)).clamp(bytes / 2, bytes - bytes.div_ceil(50));
            };
            blocks.push(block);
            if rest.is_empty() {
                return blocks;
            }
            spans = rest;
        }
    }

    /// Parts `spans` after about `bytes`, at a line end or space if one is near.
    fn cut(&self, spans: &[Span], mut bytes: usize) -> (Vec<Span>, Vec<Span>) {
        for (index, Span { field, range }) in spans.iter().enumerate() {
            if range.len() <= bytes {
                bytes -= range.len();
                continue;
            }
            let at = range.start + break_near(&self.edits_of(*field).segment.text()[range.clone()], bytes);
            let part = |range: Range<usize>| (!range.is_empty()).then_some(Span { field: *field, range });
            let head = spans[..index].iter().cloned().chain(part(range.start..at));
            return (
                head.collect(),
                part(at..range.end).into_iter().chain(spans[index + 1..].iter().cloned()).collect(),
            );
        }
        (spans.to_vec(), Vec::new())
    }

    fn block(&self, spans: Vec<Span>) -> Block {
        let mut quoted = Quoted::default();
        for span in &spans {
            quoted.push(self.edits_of(span.field), span.range.clone());
        }
        let markers = Markers::new(&self.exhibit.id.to_string(), self.name(), &quoted);
        let text = markers.around(&quoted);
        Block {
            tag: markers.tag,
            spans,
            changes: quoted.changes().to_vec(),
            chars: text.chars().count(),
            text,
        }
    }

    fn edits_of(&self, field: Field) -> &Edits<'a> {
        self.edits.iter().find(|edits| edits.segment.field == field).expect("spans come from this document")
    }

    fn name(&self) -> &str {
        match self.exhibit.document.text_of(Field::Filename) {
            _ if self.name_is_flagged() => "name withheld",
            "" => "unnamed",
            name => name,
        }
    }

    fn name_is_flagged(&self) -> bool {
        self.exhibit.record.findings.iter().any(|finding| finding.field == Field::Filename)
    }
}

/// Where to cut `text` so that the head has about `bytes`, and at least one character.
pub fn break_near(text: &str, bytes: usize) -> usize {
    let head = &text[..text.ceil_char_boundary(bytes.max(1))];
    let late_break = |separator| head.rfind(separator).filter(|&at| at >= head.len() / 2);
    late_break('\n').or_else(|| late_break(' ')).map_or(head.len(), |at| at + 1)
}
