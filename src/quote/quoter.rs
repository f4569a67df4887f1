//! Quotes any parts of one document.

use std::ops::Range;

use serde::Serialize;

use super::Quoted;
use super::edits::Edits;
use crate::exhibit::{Document, Field, Segment};

/// A stretch of one field's text, in UTF-8 bytes.
#[derive(Clone, Debug, PartialEq, Serialize)]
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

pub struct Quoter<'a> {
    edits: Vec<Edits<'a>>,
}

impl<'a> Quoter<'a> {
    pub fn new(document: &'a Document, datamark: bool) -> Self {
        Self { edits: document.segments().iter().map(|segment| Edits::new(segment, datamark)).collect() }
    }

    pub fn quote(&self, spans: &[Span]) -> Quoted {
        let mut quoted = Quoted::default();
        for span in spans {
            quoted.push(self.edits_of(span.field), span.range.clone());
        }
        quoted
    }

    /// Parts `spans` after about `bytes`, at a line end or space if one is near.
    pub fn cut(&self, spans: &[Span], mut bytes: usize) -> (Vec<Span>, Vec<Span>) {
        for (index, Span { field, range }) in spans.iter().enumerate() {
            if range.len() <= bytes {
                bytes -= range.len();
                continue;
            }
            let at = range.start + break_near(&self.edits_of(*field).segment.text()[range.clone()], bytes);
            let part = |range: Range<usize>| (!range.is_empty()).then_some(Span { field: *field, range });
            let head = spans[..index].iter().cloned().chain(part(range.start..at));
            let rest = part(at..range.end).into_iter().chain(spans[index + 1..].iter().cloned());
            return (head.collect(), rest.collect());
        }
        (spans.to_vec(), Vec::new())
    }

    fn edits_of(&self, field: Field) -> &Edits<'a> {
        self.edits.iter().find(|edits| edits.segment.field == field).expect("spans come from this document")
    }
}

/// Where to cut `text` so that the head has about `bytes`, and at least one character.
pub fn break_near(text: &str, bytes: usize) -> usize {
    let head = &text[..text.ceil_char_boundary(bytes.max(1))];
    let late_break = |separator| head.rfind(separator).filter(|&at| at >= head.len() / 2);
    late_break('\n').or_else(|| late_break(' ')).map_or(head.len(), |at| at + 1)
}
