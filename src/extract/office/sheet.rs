//! Writes spreadsheet cells, and tells lookup tables and helper cells from concealed prose.

use rustc_hash::FxHashSet;

use super::address::{Address, PHRASE_BYTES};
use super::causes;
use crate::exhibit::limits::{MIB, OFFICE_TEXT_BYTES, SHEET_CELLS};
use crate::exhibit::{Appearance, Concealment, Document, Field, Gap, Place};

pub const HIDDEN_SHEET: &str = "hidden sheet";
pub const VERY_HIDDEN_SHEET: &str = "very hidden sheet";
pub const HIDDEN_ROW: &str = "hidden row";
pub const FILTERED_ROW: &str = "row hidden by a filter";
pub const HIDDEN_COLUMN: &str = "hidden column";
pub const MERGED_OVER: &str = "under a merged cell";
const FAR_AWAY: &str = "far from the other cells";

/// A row or column narrower than this shows nothing.
pub const THINNEST_PT: f32 = 3.0;
/// Column widths count digits of the default font.
pub const DIGIT_PT: f32 = 5.25;
/// Nobody scrolls across this many empty rows or columns.
const FAR_ROWS: u32 = 500;
const FAR_COLUMNS: u32 = 100;
/// Concealed neighbours are judged together, this many at a time.
const JUDGED_TOGETHER: usize = 64;
/// Words in a cell that a font or format hides. Unlike a hidden sheet, that is no usual home for labels.
const STYLED_PROSE_WORDS: usize = 4;
/// A filter hides records, which fill several columns.
const RECORD_CELLS: usize = 3;
/// Excel's own limit, which keeps every cell's label short.
const SHEET_NAME_CHARS: usize = 31;

pub struct Cell<'a> {
    pub at: Address,
    /// The text, in runs, with what their fonts and the cell's fill and number format do to them.
    pub runs: &'a [(&'a str, Appearance)],
    /// What its row, column or neighbour does.
    pub hidden_by: Option<&'static str>,
}

/// A cell, or one run of it.
struct ConcealedCell {
    at: Address,
    text: String,
    how: String,
    by_style: bool,
}

/// How far the cells of a sheet have reached.
#[derive(Default)]
struct Extent {
    last_row: u32,
    far_row: Option<u32>,
    rightmost: u32,
}

impl Extent {
    fn is_far(&mut self, at: Address) -> bool {
        if at.row.saturating_sub(std::mem::replace(&mut self.last_row, at.row)) > FAR_ROWS {
            self.far_row = Some(at.row);
        }
        let far_right = at.column.saturating_sub(self.rightmost) > FAR_COLUMNS;
        if !far_right {
            self.rightmost = self.rightmost.max(at.column);
        }
        far_right || self.far_row == Some(at.row)
    }
}

/// Writes the sheets of one workbook, a row a line with tabs between the cells.
#[derive(Default)]
pub struct Sheets {
    name: String,
    hidden_by: Option<&'static str>,
    written: Option<Address>,
    extent: Extent,
    pending: Vec<ConcealedCell>,
    /// The phrases in view. A hidden copy of one conceals nothing.
    shown: FxHashSet<u64>,
    cells: u64,
    bytes: u64,
}

impl Sheets {
    pub fn begin(&mut self, name: &str, hidden_by: Option<&'static str>, document: &mut Document) {
        self.end(document);
        self.name = name.chars().take(SHEET_NAME_CHARS).collect();
        (self.hidden_by, self.written, self.extent) = (hidden_by, None, Extent::default());
        let segment = document.field(Field::Cell).enter(self.place());
        segment.push_run(name, hidden_by.map(Concealment::ordinary)).end_line();
    }

    pub fn place(&self) -> Place {
        Place::label(&self.name)
    }

    pub fn place_of(&self, at: Address) -> Place {
        Place::label(format!("{}!{at}", self.name))
    }

    /// Counts cells against the workbook's ceiling.
    pub fn count(&mut self, cells: u64) -> Result<(), Gap> {
        self.cells = self.cells.saturating_add(cells);
        if self.cells > SHEET_CELLS {
            return Err(Gap::limit(format!("more than {SHEET_CELLS} filled cells; split the workbook")));
        }
        Ok(())
    }

    pub fn add(&mut self, Cell { at, runs, hidden_by }: Cell, document: &mut Document) -> Result<(), Gap> {
        self.bytes += runs.iter().map(|(text, _)| text.len() as u64 + 1).sum::<u64>();
        if self.bytes > OFFICE_TEXT_BYTES {
            return Err(Gap::limit(format!(
                "its cells hold more than {} MiB of text",
                OFFICE_TEXT_BYTES / MIB
            )));
        }
        if runs.iter().all(|(text, _)| text.trim().is_empty()) {
            return Ok(());
        }
        self.count(1)?;
        let out_of_view = self.hidden_by.or(hidden_by).or(self.extent.is_far(at).then_some(FAR_AWAY));
        // Runs are joined, so that a change of font does not cut a sentence into harmless labels.
        let is_shown = |appearance: &Appearance| out_of_view.is_none() && appearance.concealment().is_none();
        for alike in runs.chunk_by(|a, b| is_shown(&a.1) == is_shown(&b.1)) {
            match alike {
                [(text, appearance)] => self.add_run(at, text, *appearance, out_of_view, document),
                _ => {
                    let text: String = alike.iter().map(|(text, _)| *text).collect();
                    self.add_run(at, &text, alike[0].1, out_of_view, document);
                }
            }
        }
        Ok(())
    }

    fn add_run(
        &mut self,
        at: Address,
        text: &str,
        mut appearance: Appearance,
        out_of_view: Option<&'static str>,
        document: &mut Document,
    ) {
        appearance.hidden_by = out_of_view.or(appearance.hidden_by);
        let Some(how) = appearance.concealment() else {
            self.flush(document);
            if text.len() >= PHRASE_BYTES {
                self.shown.insert(fingerprint(text));
            }
            return self.write(at, text, None, document);
        };
        if self.pending.len() >= JUDGED_TOGETHER
            && self.pending.last().is_some_and(|last| last.at.row != at.row)
        {
            self.flush(document);
        }
        self.pending.push(ConcealedCell { at, text: text.to_owned(), how, by_style: out_of_view.is_none() });
    }

    /// Writes what is held back. It must follow the last cell, also after a gap.
    pub fn end(&mut self, document: &mut Document) {
        self.flush(document);
        document.field(Field::Cell).end_line();
    }

    fn flush(&mut self, document: &mut Document) {
        if self.pending.is_empty() {
            return;
        }
        let pending = std::mem::take(&mut self.pending);
        let is_split = |cells: &[ConcealedCell]| {
            causes::is_split_sentence(&cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>())
        };
        let split_across_rows = is_split(&pending);
        for row in pending.chunk_by(|a, b| a.at.row == b.at.row) {
            let is_record = row.len() >= RECORD_CELLS && row[0].how == FILTERED_ROW;
            let tells_as_a_whole = split_across_rows || is_split(row) || is_styled_total(row);
            for cell in row {
                let ordinary = is_record || !(tells_as_a_whole || self.is_prose(cell));
                let concealment = Concealment { ordinary, ..Concealment::new(&cell.how) };
                self.write(cell.at, &cell.text, Some(concealment), document);
            }
        }
    }

    fn is_prose(&self, cell: &ConcealedCell) -> bool {
        let text = &cell.text;
        (causes::is_sentence(text) || cell.by_style && causes::word_count(text) >= STYLED_PROSE_WORDS)
            && !self.shown.contains(&fingerprint(text))
            && !causes::is_upkeep_note(text)
            && !causes::is_template_hint(text)
    }

    fn write(&mut self, at: Address, text: &str, concealment: Option<Concealment>, document: &mut Document) {
        let segment = document.field(Field::Cell);
        let last = self.written.replace(at);
        let same_row = last.is_some_and(|last| last.row == at.row);
        if !same_row {
            segment.end_line();
        } else if last != Some(at) {
            segment.push("\t");
        }
        // A label for every short cell would take more room than the text.
        if !same_row
            || text.len() >= PHRASE_BYTES
            || concealment.as_ref().is_some_and(|hidden| !hidden.ordinary)
        {
            segment.enter(self.place_of(at));
        }
        segment.push_run(text, concealment);
    }
}

/// Whether a font or format hides a figure together with a label that calls it a total.
fn is_styled_total(row: &[ConcealedCell]) -> bool {
    row.iter().all(|cell| cell.by_style)
        && row.iter().any(|cell| cell.text.contains(|c: char| c.is_ascii_digit()))
        && causes::names_a_total(&row[0].text)
}

fn fingerprint(text: &str) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}
