//! The sheets of a spreadsheet.

use super::flow::{Flow, is_collapsed};
use super::inline::Inline;
use super::styles::{Format, Styles};
use crate::exhibit::{Appearance, Colour, Document, Field, Gap};
use crate::extract::Context;
use crate::extract::office::address::Address;
use crate::extract::office::inherit::Inherit;
use crate::extract::office::number_format::BLANKED;
use crate::extract::office::paint::Paint;
use crate::extract::office::paragraph::Page;
use crate::extract::office::sheet::{
    Cell, FILTERED_ROW, HIDDEN_COLUMN, HIDDEN_ROW, HIDDEN_SHEET, MERGED_OVER, Sheets,
};
use crate::extract::office::slide::Run;
use crate::extract::office::tree::Node;

const COLUMNS_REPEATED: &str = "number-columns-repeated";

/// A stretch of columns that are alike.
struct Columns<'a> {
    end: u32,
    is_hidden: bool,
    cell_style: Option<&'a str>,
}

struct Reader<'a, 's> {
    styles: &'s Styles<'s>,
    document: &'s mut Document,
    sheets: Sheets,
    columns: Vec<Columns<'a>>,
    row: u32,
}

pub fn read(body: Node, styles: &Styles, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let mut reader = Reader { styles, document, sheets: Sheets::default(), columns: Vec::new(), row: 0 };
    for table in body.children_named("table") {
        let hidden_by = (styles.of(table, "table").is_hidden == Some(true)).then_some(HIDDEN_SHEET);
        reader.sheets.begin(table.attr("name").unwrap_or_default(), hidden_by, reader.document);
        (reader.columns, reader.row) = (Vec::new(), 0);
        let outcome = reader.walk(table);
        reader.sheets.end(reader.document);
        outcome?;
        context.checkpoint(reader.document);
    }
    Ok(())
}

impl<'a> Reader<'a, '_> {
    fn walk(&mut self, parent: Node<'a>) -> Result<(), Gap> {
        for node in parent.children() {
            match node.name() {
                "table-column" => self.columns.push(Columns {
                    end: self
                        .columns
                        .last()
                        .map_or(0, |last| last.end)
                        .saturating_add(repeats(node, COLUMNS_REPEATED)),
                    is_hidden: is_collapsed(node, self.styles.of(node, "table-column")),
                    cell_style: node.attr("default-cell-style-name"),
                }),
                "table-row" => self.row(node)?,
                "shapes" => self.aside(node, None),
                _ => self.walk(node)?,
            }
        }
        Ok(())
    }

    /// Reads a row. A repeated cell is written once, but counts as often as it is repeated.
    fn row(&mut self, row: Node<'a>) -> Result<(), Gap> {
        let row_hidden_by = match row.attr("visibility") {
            Some("filter") => Some(FILTERED_ROW),
            _ => is_collapsed(row, self.styles.of(row, "table-row")).then_some(HIDDEN_ROW),
        };
        let rows = repeats(row, "number-rows-repeated");
        let mut at = Address { row: self.row, column: 0 };
        for cell in row.children() {
            let columns = repeats(cell, COLUMNS_REPEATED);
            if cell.children().next().is_some() || cell.attr("string-value").is_some() {
                self.cell(cell, at, row, row_hidden_by)?;
                self.sheets.count(u64::from(rows) * u64::from(columns) - 1)?;
            }
            at.column = at.column.saturating_add(columns);
        }
        self.row = self.row.saturating_add(rows);
        Ok(())
    }

    fn cell(
        &mut self,
        cell: Node,
        at: Address,
        row: Node,
        row_hidden_by: Option<&'static str>,
    ) -> Result<(), Gap> {
        let column = self.columns.get(self.columns.partition_point(|columns| columns.end <= at.column));
        let hidden_by = (row_hidden_by.or(column.filter(|column| column.is_hidden).map(|_| HIDDEN_COLUMN)))
            .or((cell.name() == "covered-table-cell").then_some(MERGED_OVER));
        let style =
            cell.attr("style-name").or(row.attr("default-cell-style-name")).or_else(|| column?.cell_style);
        let format = self.styles.named("table-cell", style).over(self.styles.default_of("table-cell"));
        let mut runs = self.runs(cell, at, format);
        let is_blanked = format.hides_text == Some(true) && cell.attr("value-type") == Some("string");
        // The stored value is what programs read, whatever is displayed for it.
        let shown: String = runs.iter().map(|run| run.text.as_str()).collect();
        if let Some(value) = cell.attr("string-value").filter(|value| !shown.contains(value)) {
            let appearance = Appearance { hidden_by: Some(BLANKED), ..Appearance::default() };
            runs.push(Run { text: value.to_owned(), appearance, highlight: Paint::Clear });
        }
        let fill = format.fill().on(Some(Colour::WHITE));
        let piece = |run: &Run| Appearance {
            background: run.highlight.on(fill),
            hidden_by: run.appearance.hidden_by.or(is_blanked.then_some(BLANKED)),
            ..run.appearance
        };
        let pieces: Vec<_> = runs.iter().map(|run| (run.text.as_str(), piece(run))).collect();
        self.sheets.add(Cell { at, runs: &pieces, hidden_by }, self.document)
    }

    fn runs(&mut self, cell: Node, at: Address, format: Format) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for node in cell.children() {
            if node.name() != "p" {
                self.aside(node, Some(at));
                continue;
            }
            if let Some(last) = runs.last_mut() {
                last.text.push('\n');
            }
            let inline = Inline::read(node, format, self.styles);
            runs.extend(inline.runs);
            inline.asides.into_iter().for_each(|aside| self.aside(aside, Some(at)));
        }
        runs
    }

    /// Reads a comment or a drawing.
    fn aside(&mut self, node: Node, at: Option<Address>) {
        let field = if node.name() == "annotation" { Field::Comment } else { Field::TextBox };
        self.document
            .field(field)
            .enter(at.map_or_else(|| self.sheets.place(), |at| self.sheets.place_of(at)));
        let endless = Page { size_pt: [f32::INFINITY; 2], ..Page::default() };
        Flow::new(self.styles, endless, self.document).read(node, field);
    }
}

fn repeats(node: Node, attribute: &str) -> u32 {
    node.number::<u64>(attribute).unwrap_or(1).clamp(1, u32::MAX.into()) as u32
}
