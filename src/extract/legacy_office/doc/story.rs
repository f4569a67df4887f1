//! Writes one stretch of a Word file's text: the body, a header, a text box.

use std::ops::Range;

use super::file::File;
use super::format::{self, DELETED, INSERTED, Styles};
use crate::exhibit::{Appearance, Document, Field};
use crate::extract::office::backdrop::{Backdrop, Backdrops, MOST_BACKDROPS};
use crate::extract::office::paint::Paint;
use crate::extract::office::paragraph::Page;
use crate::extract::office::word::{Format, Line, Revision};

const PARAGRAPH_MARK: u16 = 0x0d;
const CELL_MARK: u16 = 0x07;
const FIELD_BEGIN: char = '\u{13}';
const FIELD_SEPARATOR: char = '\u{14}';
const FIELD_END: char = '\u{15}';
const IN_TABLE: u16 = 0x2416;
const TABLE_DEPTH: u16 = 0x6649;
const ENDS_ROW: u16 = 0x2417;
const ENDS_INNER_CELL: u16 = 0x244b;
const ENDS_INNER_ROW: u16 = 0x244c;

#[derive(Clone)]
pub struct Story {
    pub range: Range<usize>,
    pub field: Field,
    /// What its text box is filled with, and what hides that box.
    pub fill: Paint,
    pub hidden_by: Option<&'static str>,
}

struct Paragraph {
    range: Range<usize>,
    format: Format,
    cell_fill: Paint,
}

pub struct Writer<'a> {
    pub file: &'a File<'a>,
    pub styles: Styles,
    pub page: Page,
    pub on_every_page: Backdrops,
    /// The floating shapes, by the position of their anchors.
    pub floats: Vec<(usize, Backdrop)>,
}

impl Writer<'_> {
    pub fn write(&self, story: &Story, document: &mut Document) {
        let mut backdrops = self.on_every_page.clone();
        let mut open_fields = Vec::new();
        for Paragraph { range, format, cell_fill } in self.paragraphs(story.range.clone()) {
            // A text box may lie on any other shape, since its own anchor is in another story.
            let near = if story.field == Field::TextBox { 0..usize::MAX } else { range.clone() };
            let floats = &self.floats[self.floats.partition_point(|(at, _)| *at < near.start)..];
            for &(_, shape) in floats.iter().take_while(|(at, _)| *at < near.end).take(MOST_BACKDROPS) {
                backdrops.add(shape);
            }
            let mut line = Line::default();
            let mut at = range.start;
            while at < range.end {
                let (changes, end) = self.file.run_at(at);
                let units = &self.file.units[at..end.clamp(at + 1, range.end)];
                at += units.len();
                let text = visible_text(units, &mut open_fields, &mut line.code);
                let format = self.styles.run(&changes, format);
                let appearance =
                    format.appearance(&text, story.field, cell_fill.or(story.fill), self.page, &backdrops);
                let revision = match [DELETED, INSERTED].map(|mark| format::is_on(&changes, mark)) {
                    [true, _] => Revision::Deleted,
                    [_, true] => Revision::Inserted,
                    _ => Revision::None,
                };
                let hidden_by = story.hidden_by.or(appearance.hidden_by);
                line.push(&text, &Appearance { hidden_by, ..appearance }, revision, document);
            }
            line.write(story.field, document);
            backdrops.end_paragraph();
        }
    }

    fn paragraphs(&self, range: Range<usize>) -> Vec<Paragraph> {
        let mut paragraphs: Vec<Paragraph> = Vec::new();
        // The cells' fills come with the mark that ends their row: of the outer table, or of one in it.
        let (mut outer, mut inner) = (Row::default(), Row::default());
        let mut start = range.start;
        for units in
            self.file.units[range].split_inclusive(|&unit| matches!(unit, PARAGRAPH_MARK | CELL_MARK))
        {
            let range = start..start + units.len();
            start = range.end;
            let (style, changes) = self.file.paragraph_at(range.end - 1);
            let is_on = |code| format::is_on(changes, code);
            if is_on(IN_TABLE) {
                outer.add(paragraphs.len(), units.last() == Some(&CELL_MARK));
            }
            if format::operand(changes, TABLE_DEPTH).is_some_and(|depth| depth[0] > 1) {
                inner.add(paragraphs.len(), is_on(ENDS_INNER_CELL));
            }
            paragraphs.push(Paragraph {
                range,
                format: format::apply(changes, self.styles.get(style)),
                cell_fill: Paint::Clear,
            });
            for (row, _) in [(&mut inner, ENDS_INNER_ROW), (&mut outer, ENDS_ROW)]
                .into_iter()
                .filter(|(_, end)| is_on(*end))
            {
                for (index, cell) in std::mem::take(row).members {
                    paragraphs[index].cell_fill =
                        paragraphs[index].cell_fill.or(format::cell_fill(changes, cell));
                }
            }
        }
        paragraphs
    }
}

/// The table row being read.
#[derive(Default)]
struct Row {
    /// Each paragraph's index with that of its cell.
    members: Vec<(usize, usize)>,
    cell: usize,
}

impl Row {
    fn add(&mut self, paragraph: usize, ends_cell: bool) {
        self.members.push((paragraph, self.cell));
        self.cell += usize::from(ends_cell);
    }
}

/// The text of a run without Word's marks. Field codes go to `code` instead.
///
/// `open_fields` holds, for each field that has begun, whether its code has not ended yet.
fn visible_text(units: &[u16], open_fields: &mut Vec<bool>, code: &mut String) -> String {
    let mut text = String::with_capacity(units.len());
    for c in char::decode_utf16(units.iter().copied()).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)) {
        let out = if open_fields.last() == Some(&true) { &mut *code } else { &mut text };
        match c {
            FIELD_BEGIN => {
                open_fields.push(true);
                code.push(' ');
            }
            FIELD_SEPARATOR => open_fields.last_mut().into_iter().for_each(|in_code| *in_code = false),
            FIELD_END => _ = open_fields.pop(),
            '\u{b}' | '\u{c}' | '\u{e}' => out.push('\n'),
            '\u{1e}' => out.push('-'),
            '\t' | ' '.. => out.push(c),
            _ => {}
        }
    }
    text
}
