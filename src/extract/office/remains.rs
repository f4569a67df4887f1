//! The text that no reader asked for: unknown elements, attributes, XML comments and binary parts.

use rustc_hash::FxHashSet;

use super::causes::word_count;
use super::tree::{Kind, Node, local};
use crate::exhibit::{Document, Field, Place};

/// Keywords, style names and coordinates have fewer words than this.
const PROSE_WORDS: usize = 5;
const SHORTEST_PROSE_BYTES: usize = 16;
/// One token this long may be an encoded passage.
const ENCODED_BYTES: usize = 48;

/// How much of a part is worth keeping.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// Every value: the part holds what people wrote.
    Values(Field),
    /// Only what reads as prose: the part holds settings, or has already been read.
    Prose,
}

/// Writes left-over text, each line once however many parts repeat it.
#[derive(Default)]
pub struct Remains {
    written: FxHashSet<(Field, String)>,
}

impl Remains {
    pub fn write(&mut self, field: Field, label: &str, text: &str, document: &mut Document) {
        let text = text.trim();
        if !text.is_empty() && self.written.insert((field, text.to_owned())) {
            document.field(field).enter(Place::label(label)).push_line(text);
        }
    }

    /// Writes what has not been taken from `node`, which is in the part `label`.
    pub fn sweep(&mut self, node: Node, keep: Keep, label: &str, document: &mut Document) {
        for child in node.nodes() {
            match child.kind() {
                Kind::Remark => self.write_prose(child.content(), label, document),
                Kind::Text if child.is_taken() => {}
                Kind::Text => self.write_value(child.content(), keep, label, document),
                Kind::Element => {
                    // Runs split a paragraph's words anywhere.
                    if matches!(child.name(), "p" | "si" | "text")
                        && !child.is_taken()
                        && child.child("p").is_none()
                    {
                        self.write_value(&take_rest(child), keep, label, document);
                    }
                    self.sweep_attributes(child, label, document);
                    self.sweep(child, keep, label, document);
                }
            }
        }
    }

    /// Writes the prose that stands in binary data as single-byte or UTF-16 text.
    pub fn sweep_binary(&mut self, bytes: &[u8], label: &str, document: &mut Document) {
        let is_printable = |byte: u8| matches!(byte, b' '..=b'~' | b'\t' | b'\r' | b'\n');
        for run in bytes.split(|&byte| !is_printable(byte)).filter(|run| run.len() >= SHORTEST_PROSE_BYTES) {
            self.write_prose(&String::from_utf8_lossy(run), label, document);
        }
        for aligned in [bytes, bytes.get(1..).unwrap_or_default()] {
            let is_latin = |&[low, high]: &[u8; 2]| high == 0 && (is_printable(low) || low >= 0xc0);
            for run in aligned.as_chunks().0.split(|unit| !is_latin(unit)) {
                if run.len() >= SHORTEST_PROSE_BYTES {
                    self.write_prose(
                        &String::from_iter(run.iter().map(|unit| char::from(unit[0]))),
                        label,
                        document,
                    );
                }
            }
        }
    }

    fn write_prose(&mut self, text: &str, label: &str, document: &mut Document) {
        if text.len() >= SHORTEST_PROSE_BYTES && word_count(text) >= PROSE_WORDS {
            self.write(Field::Markup, label, text, document);
        }
    }

    fn write_value(&mut self, text: &str, keep: Keep, label: &str, document: &mut Document) {
        match keep {
            Keep::Prose => self.write_prose(text, label, document),
            Keep::Values(field) if field != Field::Metadata || is_worded(text) => {
                self.write(field, label, text, document);
            }
            Keep::Values(_) => {}
        }
    }

    fn sweep_attributes(&mut self, element: Node, label: &str, document: &mut Document) {
        // Cells and rows are most of a workbook, and their own attributes are short.
        if element.name() == "c" && element.attribute_bytes() < 2 * SHORTEST_PROSE_BYTES {
            return;
        }
        for (name, value) in element.attributes() {
            let field = match (element.name(), local(name)) {
                ("docPr" | "cNvPr", "descr" | "title") | ("shape" | "rect", "alt") => Field::AltText,
                ("tblCaption" | "tblDescription", "val") | (_, "altText" | "altTextSummary") => {
                    Field::AltText
                }
                ("textpath", "string") => Field::TextBox,
                ("listEntry", "val") | ("listItem", "displayText" | "value") | (_, "current-value") => {
                    Field::FormValue
                }
                ("docVar" | "tag", "val") | (_, "author") | ("cmAuthor", "name") => Field::Metadata,
                ("fldSimple", "instr") | (_, "tooltip" | "prompt") => Field::Markup,
                ("Relationship", "Target") if element.attr("TargetMode") == Some("External") => Field::Markup,
                ("a", "href") => Field::Markup,
                _ => {
                    self.write_prose(value, label, document);
                    continue;
                }
            };
            self.write(field, label, value, document);
        }
    }
}

fn take_rest(paragraph: Node) -> String {
    let mut text = String::new();
    for node in paragraph.subtree().filter(|node| !node.is_taken()) {
        match node.kind() {
            Kind::Text => text.push_str(node.content()),
            _ if matches!(node.name(), "br" | "tab" | "s" | "line-break" | "p") => text.push(' '),
            _ => {}
        }
    }
    paragraph.skip();
    text
}

/// Whether a property's value is more than a number, date, switch or identifier.
fn is_worded(value: &str) -> bool {
    let value = value.trim();
    value.len() >= ENCODED_BYTES
        || !matches!(value, "true" | "false")
            && !value
                .chars()
                .all(|c| c.is_ascii_digit() || c.is_ascii_punctuation() || "ABCDEFTZ".contains(c))
}
