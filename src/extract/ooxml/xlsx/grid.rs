//! What a worksheet's rows, columns, filters and conditional formats do to its cells.

use super::styles::{CellFormat, Styles};
use crate::extract::office::address::{Address, Block};
use crate::extract::office::inherit::Inherit;
use crate::extract::office::paint::Paint;
use crate::extract::office::sheet::{DIGIT_PT, FILTERED_ROW, HIDDEN_COLUMN, HIDDEN_ROW, THINNEST_PT};
use crate::extract::office::slide::COVERED;
use crate::extract::office::tree::Node;
use crate::extract::ooxml::drawing::{Drawing, EMU};

const COLUMNS: usize = 16_384;
const MOST_OF_A_ROW_PT: f32 = 12.0;
const USUAL_WIDTH: f32 = 8.43;
/// Formulas that hold for any cell with text, which `@` stands for.
const FILLED_CELL_TESTS: [&str; 8] =
    ["TRUE", "TRUE()", "1", "@<>\"\"", "LEN(@)>0", "LEN(TRIM(@))>0", "ISTEXT(@)", "NOT(ISBLANK(@))"];

pub struct Grid {
    /// In points, and 0 when hidden; columns beyond these have the default width.
    widths: Vec<f32>,
    default_width: f32,
    filtered: Vec<Block>,
    covered: Vec<Block>,
    /// Formats that lie over the cells' own, and those that lie under them.
    over: Vec<(Block, CellFormat)>,
    under: Vec<(Block, CellFormat)>,
}

impl Grid {
    pub fn new(sheet: Node, tables: &[Node], drawings: &[Node], styles: &Styles) -> Self {
        let defaults = sheet.child("sheetFormatPr");
        let default_width = defaults.and_then(|defaults| defaults.number("defaultColWidth"));
        let default_width = default_width.unwrap_or(USUAL_WIDTH) * DIGIT_PT;
        let mut widths = Vec::new();
        for column in sheet.children_named("cols").flat_map(Node::children).take(COLUMNS) {
            let [first, last] = ["min", "max"].map(|end| column.number(end).unwrap_or(1).clamp(1, COLUMNS));
            let width = column.number::<f32>("width").map_or(default_width, |digits| digits * DIGIT_PT);
            widths.resize(widths.len().max(last), default_width);
            widths[first.min(last) - 1..last].fill(if column.is_set("hidden") { 0.0 } else { width });
        }
        let tables = || tables.iter().copied();
        let filters = tables().chain([sheet]).filter_map(|holder| holder.child("autoFilter"));
        let anchors = drawings.iter().flat_map(|drawing| drawing.children());
        Self {
            widths,
            default_width,
            filtered: filters
                .filter(|filter| filter.child("filterColumn").is_some())
                .filter_map(block)
                .collect(),
            covered: anchors.filter_map(|anchor| covered_block(anchor, styles)).collect(),
            over: standing_formats(sheet, styles),
            under: tables().filter_map(styled_header).collect(),
        }
    }

    pub fn width_pt(&self, column: u32) -> f32 {
        self.widths.get(column as usize).copied().unwrap_or(self.default_width)
    }

    pub fn hides_cell(&self, at: Address) -> Option<&'static str> {
        let is_covered = self.covered.iter().any(|block| block.contains(at));
        (self.width_pt(at.column) < THINNEST_PT).then_some(HIDDEN_COLUMN).or(is_covered.then_some(COVERED))
    }

    pub fn hides_row(&self, row: Node, number: u32) -> Option<&'static str> {
        let height = row.number::<f32>("ht");
        if row.is_set("hidden") && self.filtered.iter().any(|block| block.rows.contains(&number)) {
            return Some(FILTERED_ROW);
        }
        let thin = height.is_some_and(|height| height < THINNEST_PT);
        (row.is_set("hidden") || thin).then_some(HIDDEN_ROW)
    }

    pub fn format_at(&self, at: Address, own: CellFormat) -> CellFormat {
        let find = |formats: &[(Block, CellFormat)]| {
            formats
                .iter()
                .find(|(block, _)| block.contains(at))
                .map(|(_, format)| *format)
                .unwrap_or_default()
        };
        find(&self.over).over(own).over(find(&self.under))
    }
}

pub fn block(element: Node) -> Option<Block> {
    Block::parse(element.attr("ref")?)
}

/// The cells under an anchored shape with a solid fill. Pictures are often see-through stamps.
fn covered_block(anchor: Node, styles: &Styles) -> Option<Block> {
    let shapes = Drawing::read(anchor, &styles.theme, Vec::new(), Paint::Clear).shapes;
    shapes.first().filter(|shape| {
        shapes.len() == 1 && shape.is_opaque() && shape.fill != Paint::Varied && shape.hidden_by.is_none()
    })?;
    let number = |corner, name| anchor.at(&[corner, name])?.peek_text().trim().parse::<u32>().ok();
    let reaches =
        |corner, offset, points| number(corner, offset).is_some_and(|emu| emu as f32 * EMU > points);
    let span = |line, offset, mostly_pt| {
        let first = number("from", line)?.checked_add(reaches("from", offset, THINNEST_PT).into())?;
        Some(first..=number("to", line)?.checked_sub((!reaches("to", offset, mostly_pt)).into())?)
    };
    Some(Block {
        rows: span("row", "rowOff", MOST_OF_A_ROW_PT)?,
        columns: span("col", "colOff", USUAL_WIDTH * DIGIT_PT)?,
    })
}

/// The header row of a table, which its style may fill with a colour that is not in the file.
fn styled_header(table: Node) -> Option<(Block, CellFormat)> {
    table.child("tableStyleInfo")?.attr("name")?;
    let block = block(table).filter(|_| table.attr("headerRowCount") != Some("0"))?;
    let header = Block { rows: *block.rows.start()..=*block.rows.start(), ..block };
    Some((header, CellFormat { fill: Some(Paint::Varied), ..CellFormat::default() }))
}

/// The conditional formats whose condition holds for any filled cell. Others are not evaluated.
fn standing_formats(sheet: Node, styles: &Styles) -> Vec<(Block, CellFormat)> {
    let always_holds = |rule: &Node, own_cell: &str| {
        let formula =
            rule.child("formula").map(Node::peek_text).unwrap_or_default().to_uppercase().replace(' ', "");
        match rule.attr("type").unwrap_or_default() {
            "notContainsBlanks" | "notContainsErrors" => true,
            "cellIs" => rule.attr("operator") == Some("notEqual") && formula == "\"\"",
            "expression" => {
                FILLED_CELL_TESTS.contains(&&*formula.replace(own_cell, "@"))
                    || formula.split_once('=').is_some_and(|(left, right)| left == right)
            }
            _ => false,
        }
    };
    let mut formats = Vec::new();
    for rules in sheet.children_named("conditionalFormatting") {
        let cells = rules.attr("sqref").unwrap_or_default();
        let first_cell = cells.split([':', ' ']).next().unwrap_or_default();
        let rule = rules.children().find(|rule| always_holds(rule, first_cell));
        if let Some(format) = rule.and_then(|rule| styles.conditional(rule.number("dxfId")?)) {
            let blocks = cells.split(' ').filter_map(Block::parse);
            formats.extend(blocks.map(|block| (block, format)));
        }
    }
    formats
}
