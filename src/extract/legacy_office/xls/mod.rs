//! Excel 5 to 2003 workbooks.

mod globals;
mod layout;
mod records;
#[cfg(test)]
mod tests;

use globals::Globals;
use layout::Layout;
use records::{Record, RichText, Strings, substream};
use rustc_hash::FxHashMap;

use super::compound::Compound;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::Context;
use crate::extract::bytes::Fields;
use crate::extract::office::address::Address;
use crate::extract::office::margin::write_margin_text;
use crate::extract::office::sheet::{Cell, Sheets};

pub const STREAMS: [&str; 2] = ["Workbook", "Book"];

const FORMULA: u16 = 0x006;
const HEADER: u16 = 0x014;
const FOOTER: u16 = 0x015;
const NOTE: u16 = 0x01c;
const OBJECT: u16 = 0x05d;
const PACKED_NUMBERS: u16 = 0x0bd;
const RICH_LABEL: u16 = 0x0d6;
const SHARED_LABEL: u16 = 0x0fd;
const OBJECT_TEXT: u16 = 0x1b6;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const FORMULA_TEXT: u16 = 0x207;
const PACKED_NUMBER: u16 = 0x27e;
const CHART_TEXT: u16 = 0x100d;

struct Workbook<'a, 'c> {
    compound: &'a mut Compound<'c>,
    document: &'a mut Document,
    globals: &'a Globals<'a>,
    sheets: Sheets,
    is_used: Vec<bool>,
}

pub fn read(compound: &mut Compound, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let name = STREAMS.into_iter().find(|name| compound.has(name)).unwrap_or_default();
    let stream = compound.stream(name, document);
    let (records, after_globals) = substream(&stream);
    let mut globals = Globals::read(&records, compound, document)?;
    let cut_off = || Gap::corrupt("its records are damaged or cut off");
    let mut rest = after_globals.ok_or_else(cut_off)?;
    globals.sheets.sort_by_key(|sheet| sheet.offset);
    let is_used = vec![false; globals.shared.len()];
    let mut workbook = Workbook { compound, document, globals: &globals, sheets: Sheets::default(), is_used };
    for sheet in &globals.sheets {
        // An embedded chart gives no offset, and a sheet is never read twice.
        let skipped = sheet.offset.saturating_sub(stream.len() - rest.len());
        let (between, from_sheet) = rest.split_at_checked(skipped).ok_or_else(cut_off)?;
        workbook.compound.sweep(between, "workbook", workbook.document);
        let (records, after) = substream(from_sheet);
        workbook.sheets.begin(&sheet.name, sheet.hidden_by, workbook.document);
        let outcome = workbook.cells(&records);
        workbook.sheets.end(workbook.document);
        outcome?;
        workbook.remarks(&records);
        context.checkpoint(workbook.document);
        rest = after.ok_or_else(cut_off)?;
    }
    for (text, _) in globals.shared.iter().zip(workbook.is_used).filter(|(_, is_used)| !is_used) {
        compound.remains.write(
            Field::Markup,
            "unused strings",
            &String::from_utf16_lossy(&text.units),
            document,
        );
    }
    compound.sweep(rest, "workbook", document);
    Ok(())
}

impl Workbook<'_, '_> {
    fn cells(&mut self, records: &[Record]) -> Result<(), Gap> {
        let mut layout = Layout::new(records);
        let mut last_formula: &[u8] = &[];
        for record in records.iter().filter(|record| !record.in_chart) {
            let body = record.body;
            let float = || body.array_at(6).map(f64::from_le_bytes);
            let mut number = |column_offset, format_at, value: Option<f64>| {
                let (Some(mut at), Some(format), Some(value)) =
                    (address(body), body.u16_at(format_at), value)
                else {
                    return Ok(());
                };
                at.column += column_offset;
                let runs = [(&*value.to_string(), self.globals.appearance(format, None, false))];
                self.sheets.add(Cell { at, runs: &runs, hidden_by: layout.hides(at, "") }, self.document)
            };
            match record.kind {
                NUMBER => number(0, 4, float())?,
                PACKED_NUMBER | PACKED_NUMBERS => {
                    for (offset, at) in (0..).zip((4..body.len()).step_by(6)) {
                        number(offset, at, body.i32_at(at + 2).map(unpack_number))?;
                    }
                }
                // A result that is no number looks like a NaN. Text follows in a record of its own.
                FORMULA => {
                    number(0, 4, float().filter(|value| !value.is_nan()))?;
                    last_formula = body;
                }
                FORMULA_TEXT => self.text(last_formula, &self.plain(record, 0), &mut layout)?,
                LABEL | RICH_LABEL => self.text(body, &self.plain(record, 6), &mut layout)?,
                SHARED_LABEL => {
                    let index = body.size_at(6).filter(|&index| index < self.is_used.len());
                    let index = index
                        .ok_or_else(|| Gap::corrupt("cells refer to shared strings that are missing"))?;
                    self.is_used[index] = true;
                    self.text(body, &self.globals.shared[index], &mut layout)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn plain(&self, record: &Record, at: usize) -> RichText {
        let text = record.cursor(at).string(self.globals.strings).unwrap_or_default();
        RichText { units: text.encode_utf16().collect(), fonts: Vec::new() }
    }

    /// Adds the text of the cell whose record is `cell`.
    fn text(&mut self, cell: &[u8], text: &RichText, layout: &mut Layout) -> Result<(), Gap> {
        let (at, format) = (address(cell).unwrap_or_default(), cell.u16_at(4).unwrap_or(0));
        let mut runs = Vec::new();
        let (mut start, mut font) = (0, None);
        for &(end, next_font) in text.fonts.iter().chain(&[(usize::MAX, 0)]) {
            let end = end.clamp(start, text.units.len());
            if start < end {
                runs.push((
                    String::from_utf16_lossy(&text.units[start..end]),
                    self.globals.appearance(format, font, true),
                ));
            }
            (start, font) = (end, Some(next_font));
        }
        let runs: Vec<_> = runs.iter().map(|(text, appearance)| (text.as_str(), *appearance)).collect();
        let hidden_by = layout.hides(at, runs.first().map_or("", |(text, _)| text));
        self.sheets.add(Cell { at, runs: &runs, hidden_by }, self.document)
    }

    /// Reads all of a sheet that is not in its cells.
    fn remarks(&mut self, records: &[Record]) {
        let strings = self.globals.strings;
        let notes = records.iter().filter(|record| record.kind == NOTE);
        let noted_cells: FxHashMap<_, _> =
            notes.map(|note| (note.body.u16_at(6), address(note.body))).collect();
        let mut object = None;
        for record in records {
            let (field, at, text) = match record.kind {
                OBJECT => {
                    object = record.body.u16_at(6);
                    self.compound.sweep(&record.joined(), "objects", self.document);
                    continue;
                }
                HEADER | FOOTER => {
                    let code = record.cursor(0).grown_string(strings).unwrap_or_default();
                    let field = if record.kind == HEADER { Field::Header } else { Field::Footer };
                    write_margin_text(&code, field, self.sheets.place(), self.document);
                    continue;
                }
                OBJECT_TEXT => {
                    let len = record.body.u16_at(10).unwrap_or(0).into();
                    let text = record.cursor(record.body.len()).string_of(len, strings);
                    noted_cells
                        .get(&object)
                        .map_or((Field::TextBox, None, text.clone()), |at| (Field::Comment, *at, text))
                }
                NOTE if matches!(strings, Strings::Bytes(_)) => {
                    (Field::Comment, address(record.body), record.cursor(4).string(strings))
                }
                NOTE => (Field::Metadata, address(record.body), record.cursor(8).string(strings)),
                CHART_TEXT => (Field::TextBox, None, record.cursor(2).short_string(strings)),
                LABEL if record.in_chart => (Field::TextBox, None, record.cursor(6).string(strings)),
                LABEL
                | RICH_LABEL
                | FORMULA_TEXT
                | SHARED_LABEL
                | NUMBER
                | PACKED_NUMBER
                | PACKED_NUMBERS
                | layout::ROW => continue,
                _ => {
                    self.compound.sweep(&record.joined(), "sheets", self.document);
                    continue;
                }
            };
            if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
                let place = at.map_or_else(|| self.sheets.place(), |at| self.sheets.place_of(at));
                self.document.field(field).enter(place).push_line(&text);
            }
        }
    }
}

fn address(cell: &[u8]) -> Option<Address> {
    Some(Address { row: cell.u16_at(0)?.into(), column: cell.u16_at(2)?.into() })
}

/// A number in 30 bits: an integer or the top of a float, which may have been multiplied by 100.
fn unpack_number(bits: i32) -> f64 {
    let value = if bits & 2 == 0 {
        f64::from_bits(u64::from(bits.cast_unsigned() & !3) << 32)
    } else {
        f64::from(bits >> 2)
    };
    if bits & 1 == 0 { value } else { value / 100.0 }
}
