//! Excel workbooks.

mod grid;
mod styles;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::LazyLock;

use grid::Grid;
use regex::{Captures, Regex};
use styles::{CellFormat, Styles};

use super::Package;
use super::drawing::Drawing;
use super::links::Links;
use super::theme::Theme;
use crate::exhibit::{Appearance, Document, Field, Gap};
use crate::extract::Context;
use crate::extract::office::address::{Address, Merges};
use crate::extract::office::inherit::Inherit;
use crate::extract::office::margin::write_margin_text;
use crate::extract::office::paint::{LETTER_WIDTH, Paint};
use crate::extract::office::sheet::{Cell, HIDDEN_SHEET, MERGED_OVER, Sheets, VERY_HIDDEN_SHEET};
use crate::extract::office::slide::Slide;
use crate::extract::office::tree::{Node, Tree};

const UNLISTED_SHEET: &str = "sheet left out of the workbook";

/// A string as runs, each with the font that it has instead of the cell's.
type RichText = Vec<(String, CellFormat)>;

struct Workbook<'a> {
    package: &'a mut Package,
    document: &'a mut Document,
    styles: Styles,
    strings: Vec<RichText>,
    is_used: Vec<bool>,
    sheets: Sheets,
}

pub fn read(
    package: &mut Package,
    main: &str,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    if main.ends_with(".bin") {
        return Err(Gap::unsupported("a binary workbook (XLSB); save it as XLSX"));
    }
    let tree = package.xml(main, document);
    let links = Links::of(main, package, document);
    let theme = Theme::load(&links, package, document);
    let [styles_name, strings_name] = ["styles", "sharedStrings"].map(|kind| links.first(kind));
    let styles_tree = package.optional_xml(styles_name, document);
    let styles = Styles::new(styles_tree.root(), theme);
    package.sweep(styles_name.unwrap_or_default(), &styles_tree, document);
    let strings_tree = package.optional_xml(strings_name, document);
    let strings: Vec<_> =
        strings_tree.root().children_named("si").map(|item| rich_text(item, &styles)).collect();
    package.sweep(strings_name.unwrap_or_default(), &strings_tree, document);
    drop(strings_tree);

    let is_used = vec![false; strings.len()];
    let mut workbook = Workbook { package, document, styles, strings, is_used, sheets: Sheets::default() };
    let listed = tree.root().list("sheets").filter_map(|sheet| {
        let hidden_by = match sheet.attr("state") {
            Some("hidden") => Some(HIDDEN_SHEET),
            Some("veryHidden") => Some(VERY_HIDDEN_SHEET),
            _ => None,
        };
        Some((links.target(sheet)?, sheet.attr("name").unwrap_or_default(), hidden_by))
    });
    let unlisted = links.all("worksheet").map(|part| (part, part, Some(UNLISTED_SHEET)));
    for (part, name, hidden_by) in listed.chain(unlisted) {
        if workbook.package.is_unread(part) || !workbook.package.has(part) && !part.is_empty() {
            workbook.sheets.begin(name, hidden_by, workbook.document);
            workbook.sheet(part, hidden_by);
            context.checkpoint(workbook.document);
        }
    }
    workbook.unused_strings();
    for name in tree.root().list("definedNames") {
        let line = format!("{} = {}", name.attr("name").unwrap_or_default(), name.take_text());
        package.remains.write(Field::Markup, "defined names", &line, document);
    }
    package.sweep(main, &tree, document);
    Ok(())
}

impl Workbook<'_> {
    fn sheet(&mut self, part: &str, hidden_by: Option<&'static str>) {
        let tree = self.package.xml(part, self.document);
        let sheet = tree.root();
        let links = Links::of(part, self.package, self.document);
        let [tables, drawings, notes, threads] = ["table", "drawing", "comments", "threadedComment"]
            .map(|kind| self.package.unread_xml(links.all(kind), self.document));
        let grid = Grid::new(sheet, &roots(&tables), &roots(&drawings), &self.styles);
        if let Err(gap) = self.cells(sheet, &grid) {
            self.document.add_gap(gap);
            sheet.children_named("sheetData").for_each(Node::skip);
        }
        self.sheets.end(self.document);
        for margin in sheet.list("headerFooter") {
            let field = if margin.name().ends_with("Header") { Field::Header } else { Field::Footer };
            write_margin_text(&unescape(&margin.take_text()), field, self.sheets.place(), self.document);
        }
        for (_, tree) in notes.iter().chain(&threads) {
            self.comments(tree.root());
        }
        for (_, tree) in &drawings {
            let shapes = Drawing::read(tree.root(), &self.styles.theme, Vec::new(), Paint::Clear).shapes;
            Slide { shapes, hidden_by, ..Slide::default() }.write(
                Field::TextBox,
                self.sheets.place(),
                self.document,
            );
        }
        self.package.sweep(part, &tree, self.document);
        for (name, tree) in [tables, drawings, notes, threads].iter().flatten() {
            self.package.sweep(name, tree, self.document);
        }
    }

    fn cells(&mut self, sheet: Node, grid: &Grid) -> Result<(), Gap> {
        let mut merges = Merges::new(sheet.list("mergeCells").filter_map(grid::block).collect());
        let mut next = Address::default();
        for row in sheet.list("sheetData") {
            next.row = row.number::<u32>("r").map_or(next.row, |number| number.saturating_sub(1));
            let row_hidden_by = grid.hides_row(row, next.row);
            for cell in row.children() {
                let at = cell.attr("r").and_then(Address::parse).unwrap_or(next);
                next.column = at.column.saturating_add(1);
                if cell.nodes().next().is_some() {
                    self.cell(cell, at, row_hidden_by.or(grid.hides_cell(at)), grid, &mut merges)?;
                }
            }
            next = Address { row: next.row.saturating_add(1), column: 0 };
        }
        Ok(())
    }

    fn cell(
        &mut self,
        cell: Node,
        at: Address,
        hidden_by: Option<&'static str>,
        grid: &Grid,
        merges: &mut Merges,
    ) -> Result<(), Gap> {
        // Only a string literal can put words in a formula.
        if let Some(formula) = cell.child("f").map(Node::take_text).filter(|formula| formula.contains('"')) {
            self.package.remains.write(Field::Markup, "formulas", &formula, self.document);
        }
        let value = cell.child("v").map(Node::take_text).unwrap_or_default();
        let kind = cell.attr("t").unwrap_or("n");
        let plain = |text: String| Cow::Owned(vec![(text, CellFormat::default())]);
        let runs: Cow<RichText> = match (kind, cell.child("is")) {
            (_, Some(inline)) => Cow::Owned(rich_text(inline, &self.styles)),
            ("s", _) if !value.is_empty() => {
                let Some(index) =
                    value.trim().parse().ok().filter(|&index: &usize| index < self.strings.len())
                else {
                    self.document.add_gap(Gap::corrupt("cells refer to shared strings that are missing"));
                    return Ok(());
                };
                self.is_used[index] = true;
                Cow::Borrowed(&self.strings[index])
            }
            ("b", _) => plain(if value == "0" { "FALSE" } else { "TRUE" }.to_owned()),
            ("str", _) => plain(unescape(&value).into_owned()),
            _ => plain(value),
        };
        let format = grid.format_at(at, self.styles.cell(cell.number("s").unwrap_or(0)));
        let pieces = runs.iter().map(|(text, font)| {
            let appearance = font.over(format).appearance(kind != "n");
            let shrinks = format.shrinks_to_fit == Some(true) && !merges.contain(at);
            (
                text.as_str(),
                if shrinks { shrunk(appearance, text, grid.width_pt(at.column)) } else { appearance },
            )
        });
        let pieces: Vec<_> = pieces.collect();
        let hidden_by = hidden_by.or_else(|| merges.hide(at, pieces.first()?.0).then_some(MERGED_OVER));
        self.sheets.add(Cell { at, runs: &pieces, hidden_by }, self.document)
    }

    fn comments(&mut self, part: Node) {
        for comment in part.find_all("comment").chain(part.children_named("threadedComment")) {
            let at = comment.attr("ref").and_then(Address::parse).unwrap_or_default();
            let text = comment.child("text").map(Node::take_text).unwrap_or_default();
            self.document.field(Field::Comment).enter(self.sheets.place_of(at)).push_line(&unescape(&text));
        }
        for author in part.list("authors") {
            self.package.remains.write(
                Field::Metadata,
                "comment authors",
                &author.take_text(),
                self.document,
            );
        }
    }

    /// Writes the shared strings that no cell shows, which simple extractors print with the rest.
    fn unused_strings(&mut self) {
        for (runs, _) in self.strings.iter().zip(&self.is_used).filter(|(_, is_used)| !**is_used) {
            let text: String = runs.iter().map(|(text, _)| text.as_str()).collect();
            self.package.remains.write(Field::Markup, "unused strings", &text, self.document);
        }
    }
}

fn roots<'a>(parts: &'a [(&str, Tree)]) -> Vec<Node<'a>> {
    parts.iter().map(|(_, tree)| tree.root()).collect()
}

/// The appearance of text that is scaled down until it fits its cell.
fn shrunk(appearance: Appearance, text: &str, width_pt: f32) -> Appearance {
    let fitting_pt = width_pt / (LETTER_WIDTH * text.chars().count().max(1) as f32);
    Appearance {
        size_pt: Some(appearance.size_pt.map_or(fitting_pt, |size| size.min(fitting_pt))),
        ..appearance
    }
}

fn rich_text(item: Node, styles: &Styles) -> RichText {
    let run = |node: Node| {
        let text = match node.name() {
            "t" => node,
            "r" => node.child("t")?,
            _ => return None,
        };
        let font = node.child("rPr").map(|properties| styles.run(properties)).unwrap_or_default();
        Some((unescape(&text.take_text()).into_owned(), font))
    };
    item.children().filter_map(run).collect()
}

/// Resolves Excel's own escapes, such as `_x000D_`, which can spell any letter.
fn unescape(text: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?:_x[[:xdigit:]]{4}_)+").expect("a valid pattern"));
    if !text.contains("_x") {
        return text.into();
    }
    ESCAPES.replace_all(text, |found: &Captures| {
        let units: Vec<u16> =
            found[0].split(['_', 'x']).filter_map(|hex| u16::from_str_radix(hex, 16).ok()).collect();
        String::from_utf16_lossy(&units)
    })
}
