//! Cuts a document into blocks, each quoted between its own markers and small enough for a file.

use serde::Serialize;

use super::Exhibit;
use crate::exhibit::Field;
use crate::quote::{Change, Markers, Quoter, Span};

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

impl Exhibit {
    /// Every field that holds text. The name is left to the marker unless it is withheld there.
    pub(super) fn all_spans(&self) -> Vec<Span> {
        (self.document.segments().iter())
            .filter(|segment| {
                !segment.text().is_empty() && (segment.field != Field::Filename || self.name_is_flagged())
            })
            .map(Span::whole)
            .collect()
    }

    /// `spans` in as few blocks as have at most `room` characters each.
    pub(super) fn blocks(&self, quoter: &Quoter, mut spans: Vec<Span>, room: usize) -> Vec<Block> {
        let mut blocks = Vec::new();
        loop {
            // A character takes a byte or more, so only the changes and markers can make this too long.
            let mut bytes = room;
            let (block, rest) = loop {
                let (head, rest) = quoter.cut(&spans, bytes);
                let block = self.block(quoter, head);
                if block.chars <= room || bytes <= 1 {
                    break (block, rest);
                }
                bytes = bytes.saturating_sub(block.chars - room).clamp(bytes / 2, bytes - bytes.div_ceil(50));
            };
            blocks.push(block);
            if rest.is_empty() {
                return blocks;
            }
            spans = rest;
        }
    }

    fn block(&self, quoter: &Quoter, spans: Vec<Span>) -> Block {
        let quoted = quoter.quote(&spans);
        let markers = Markers::new(&self.id.to_string(), self.name(), &quoted);
        let text = markers.around(&quoted);
        Block { tag: markers.tag, spans, changes: quoted.into_changes(), chars: text.chars().count(), text }
    }

    fn name(&self) -> &str {
        match self.document.text_of(Field::Filename) {
            _ if self.name_is_flagged() => "name withheld",
            "" => "unnamed",
            name => name,
        }
    }

    fn name_is_flagged(&self) -> bool {
        self.record.findings.iter().any(|finding| finding.field == Field::Filename)
    }
}
