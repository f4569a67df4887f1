//! Word 97-2003 documents.

mod file;
mod format;
mod shapes;
mod story;
#[cfg(test)]
mod tests;

use std::ops::Range;

use encoding_rs::WINDOWS_1252;
use file::{File, Table, entries};
use format::Styles;
use shapes::Shapes;
use story::{Story, Writer};

use super::compound::Compound;
use super::strings;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::Context;
use crate::extract::bytes::Fields;
use crate::extract::office::backdrop::Backdrops;
use crate::extract::office::locked;
use crate::extract::office::paint::Paint;

pub const STREAM: &str = "WordDocument";
const WORD_97_SIGNATURE: u16 = 0xa5ec;
const IS_ENCRYPTED: u16 = 0x100;
const USES_SECOND_TABLE: u16 = 0x200;
/// Where the header gives the lengths of the [`STORIES`].
const STORY_LENGTHS: usize = 0x4c;
/// The kinds of text in their stored order, each with the table that divides it further.
const STORIES: [(Field, Option<Table>); 8] = [
    (Field::Body, None),
    (Field::Footnote, None),
    (Field::Header, Some(Table::Margins)),
    (Field::Markup, None),
    (Field::Comment, None),
    (Field::Footnote, None),
    (Field::TextBox, Some(Table::TextBoxes)),
    (Field::TextBox, Some(Table::MarginTextBoxes)),
];
const MARGINS: usize = 2;

pub fn read(compound: &mut Compound, document: &mut Document, _: &mut Context) -> Result<(), Gap> {
    let main = compound.stream(STREAM, document);
    let flags = main.u16_at(0x0a).ok_or_else(|| Gap::corrupt("its header is cut off"))?;
    if flags & IS_ENCRYPTED != 0 {
        return Err(locked());
    } else if main.u16_at(0) != Some(WORD_97_SIGNATURE) {
        let text = main.size_at(0x18).zip(main.size_at(0x1c)).and_then(|(start, end)| main.get(start..end));
        let text = strings::text(text.unwrap_or_default(), WINDOWS_1252);
        document.field(Field::Body).push(&text.replace(char::is_control, "\n"));
        return Err(Gap::unsupported("Word 95 or older: its formatting was not checked; save it as DOCX"));
    }
    let tables = compound.stream(if flags & USES_SECOND_TABLE == 0 { "0Table" } else { "1Table" }, document);
    let data = compound.stream("Data", document);
    let file = File::new(&main, &tables, &data)?;
    let shapes = Shapes::new(&file);
    let kinds = story_ranges(&main, file.units.len());
    let in_body = shapes.floats(&file, Table::BodyAnchors, 0);
    let in_margins = shapes.floats(&file, Table::MarginAnchors, kinds[MARGINS].start);
    let writer = Writer {
        file: &file,
        styles: Styles::new(file.table(Table::Styles)),
        page: shapes.page,
        on_every_page: Backdrops::of_headers(in_margins.iter().map(|&(_, shape)| shape)),
        floats: [in_body, in_margins].concat(),
    };
    for (range, (field, table)) in kinds.into_iter().zip(STORIES) {
        let whole = Story { range, field, fill: Paint::Clear, hidden_by: None };
        divide(whole, table, &file, &shapes).iter().for_each(|story| writer.write(story, document));
    }
    for shape in &shapes.all {
        compound.remains.write(Field::AltText, "shapes", &shape.alt_text(), document);
        compound.remains.write(Field::TextBox, "shapes", &shape.word_art(), document);
    }
    for (bytes, label) in [(&file.unused_bytes(), "unused text"), (&tables, "tables"), (&data, "data")] {
        compound.sweep(bytes, label, document);
    }
    Ok(())
}

/// The range of each of the [`STORIES`]. The last takes whatever the header does not account for.
fn story_ranges(main: &[u8], total: usize) -> [Range<usize>; STORIES.len()] {
    let mut end = 0;
    std::array::from_fn(|index| {
        let start = end;
        let len = main.size_at(STORY_LENGTHS + 4 * index).filter(|_| index + 1 < STORIES.len());
        end = len.map_or(total, |len| total.min(start + len));
        start..end
    })
}

/// Splits the margins into headers and footers, or the text boxes into single ones, losing no text.
fn divide(whole: Story, table: Option<Table>, file: &File, shapes: &Shapes) -> Vec<Story> {
    let parts: Vec<(usize, Story)> = match table {
        None => Vec::new(),
        // Six note separators come first, then six stories a section, of which these are footers.
        Some(table @ Table::Margins) => (entries(file.table(table), 0).enumerate())
            .map(|(index, (range, _))| {
                let field = if matches!(index % 6, 2 | 3 | 5) { Field::Footer } else { Field::Header };
                (range.end, Story { field, ..whole.clone() })
            })
            .collect(),
        Some(table) => shapes::text_boxes(file, table)
            .map(|(range, id)| {
                (range.end, Story { fill: shapes.fill(id), hidden_by: shapes.hidden_by(id), ..whole.clone() })
            })
            .collect(),
    };
    let mut start = whole.range.start;
    let place = |(end, story): (usize, Story)| {
        let range = start..whole.range.start.saturating_add(end).clamp(start, whole.range.end);
        start = range.end;
        Story { range, ..story }
    };
    parts.into_iter().chain([(usize::MAX, whole.clone())]).map(place).collect()
}
