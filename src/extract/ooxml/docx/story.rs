//! Walks the paragraphs, tables and text boxes of one Word part.

use super::float::{self, Float};
use super::styles::{Styles, TABLE_REGIONS, WHOLE_STYLE, is_on};
use crate::exhibit::{Document, Field};
use crate::extract::office::backdrop::Backdrops;
use crate::extract::office::inherit::Inherit;
use crate::extract::office::paint::{Paint, points};
use crate::extract::office::paragraph::{HIDDEN_TEXT, Page};
use crate::extract::office::sheet::{HIDDEN_ROW, MERGED_OVER, THINNEST_PT};
use crate::extract::office::slide::COVERED;
use crate::extract::office::tree::Node;
use crate::extract::office::word::{DEFAULT_SIZE_PT, Format, Line, Revision, TWIP};

const IN_FIELD_CODE: &str = "inside a field code";
const UNUSED_ALTERNATIVE: &str = "in alternative content that Word does not show";
/// The prefixes of the extensions that Word knows, by how they begin.
const KNOWN_EXTENSIONS: [&str; 7] = ["wp", "w1", "a1", "cx", "am3d", "aink", "v"];

/// What the enclosing elements do to text.
#[derive(Clone, Copy)]
struct Scope {
    field: Field,
    format: Format,
    /// The fill of the enclosing text box or table cell.
    fill: Paint,
    hidden_by: Option<&'static str>,
    revision: Revision,
    in_drawing: bool,
}

struct Story<'a, 's> {
    styles: &'s Styles<'s>,
    page: Page,
    document: &'s mut Document,
    line: Line,
    /// For each field that has begun, whether its code has not ended yet.
    open_fields: Vec<bool>,
    backdrops: Backdrops,
    /// The elements that name pictures as large as a page.
    scans: Vec<Node<'a>>,
}

/// Reads a part into `field`, and gives the elements that name its page-sized pictures.
pub fn read<'a>(
    part: Node<'a>,
    field: Field,
    styles: &Styles,
    page: Page,
    backdrops: Backdrops,
    document: &mut Document,
) -> Vec<Node<'a>> {
    let mut story = Story {
        styles,
        page,
        document,
        line: Line::default(),
        open_fields: Vec::new(),
        backdrops,
        scans: Vec::new(),
    };
    let format = styles.defaults;
    let scope = Scope {
        field,
        format,
        fill: Paint::Clear,
        hidden_by: None,
        revision: Revision::None,
        in_drawing: false,
    };
    story.walk(part, &scope);
    story.end_line(field);
    story.scans
}

impl<'a> Story<'a, '_> {
    fn walk(&mut self, parent: Node<'a>, scope: &Scope) {
        for node in parent.children() {
            match node.name() {
                "pPr" | "rPr" | "sectPr" | "sdtPr" | "tblPr" | "tblGrid" | "trPr" | "tcPr" => {}
                "p" => self.paragraph(node, scope),
                "r" => self.walk(node, &Scope { format: self.styles.run(node).over(scope.format), ..*scope }),
                "t" | "delText" => self.text(&node.take_text(), scope),
                "tab" | "ptab" => self.text("\t", scope),
                "br" | "cr" => self.text("\n", scope),
                "noBreakHyphen" => self.text("-", scope),
                "sym" => {
                    let code = node.attr("char").and_then(|code| u32::from_str_radix(code, 16).ok());
                    self.text(&String::from_iter(code.and_then(char::from_u32)), scope);
                }
                "instrText" | "delInstrText" => self.line.code.push_str(&node.take_text()),
                "fldChar" => self.field_mark(node),
                "ins" | "moveTo" => self.walk(node, &Scope { revision: Revision::Inserted, ..*scope }),
                "del" | "moveFrom" => self.walk(node, &Scope { revision: Revision::Deleted, ..*scope }),
                // A pronunciation guide is tiny by design, and would split the word that it stands over.
                "rt" => _ = self.document.field(Field::Annotation).push_line(&node.take_text()),
                "tbl" => self.table(node, scope),
                "AlternateContent" => self.alternatives(node, scope),
                "txbxContent" => {
                    let outer = std::mem::take(&mut self.line);
                    self.walk(node, &Scope { field: Field::TextBox, format: self.styles.defaults, ..*scope });
                    self.end_line(Field::TextBox);
                    self.line = outer;
                }
                _ => self.walk(node, &self.within_drawing(node, scope)),
            }
        }
    }

    fn paragraph(&mut self, paragraph: Node<'a>, scope: &Scope) {
        let mut scope = Scope { format: self.styles.paragraph(paragraph).over(scope.format), ..*scope };
        if !scope.in_drawing {
            self.place_floats(paragraph, &mut scope);
        }
        self.walk(paragraph, &scope);
        self.end_line(scope.field);
        if !scope.in_drawing {
            self.backdrops.end_paragraph();
        }
    }

    /// Notes the drawings that are anchored in a paragraph, which may lie behind its text or over it.
    fn place_floats(&mut self, paragraph: Node<'a>, scope: &mut Scope) {
        let mut letters = None;
        let page = self.page;
        for float in Float::all_in(paragraph).filter(|float| float.hidden_by(page).is_none()) {
            if !float.is_behind_text && self.page.is_filled_by(float.area) {
                self.scans.extend(float.picture());
            }
            let letters = *letters.get_or_insert_with(|| {
                let texts = paragraph.children_named("r").flat_map(|run| run.children_named("t"));
                texts.map(|text| text.peek_text().chars().count()).sum()
            });
            let size_pt = scope.format.size_pt.unwrap_or(DEFAULT_SIZE_PT);
            if letters > 0 && float.covers(letters, size_pt, self.page.size_pt[0], self.styles.theme) {
                scope.hidden_by = scope.hidden_by.or(Some(COVERED));
            } else {
                float.backdrops(self.styles.theme).into_iter().for_each(|shape| self.backdrops.add(shape));
            }
        }
    }

    /// The scope below `node`, if that is a drawing or a shape in one.
    fn within_drawing(&self, node: Node, scope: &Scope) -> Scope {
        let mut scope = *scope;
        // The members of a group have their own coordinates, so only the outermost area counts.
        if let Some(float) = Float::of(node).filter(|_| !scope.in_drawing) {
            let inherited = scope.hidden_by.filter(|&how| how != COVERED);
            let vanished = (scope.format.vanish == Some(true)).then_some(HIDDEN_TEXT);
            scope.hidden_by = inherited.or(vanished).or(float.hidden_by(self.page));
            scope.in_drawing = true;
        }
        scope.fill = float::fill(node, self.styles.theme).unwrap_or_default().or(scope.fill);
        scope
    }

    /// Reads the branch that Word shows, and any other that says something different.
    fn alternatives(&mut self, node: Node<'a>, scope: &Scope) {
        let is_known = |prefix: &str| KNOWN_EXTENSIONS.iter().any(|known| prefix.starts_with(known));
        let is_usable = |branch: Node| branch.attr("Requires").is_none_or(|all| all.split(' ').all(is_known));
        let words = |branch: Node| branch.find_all("t").map(Node::peek_text).collect::<String>();
        let shown = node.children().position(is_usable);
        let shown_words = shown.and_then(|index| node.children().nth(index)).map(words);
        for (index, branch) in node.children().enumerate() {
            if Some(index) == shown {
                self.walk(branch, scope);
            } else if Some(words(branch)) == shown_words {
                branch.find_all("t").for_each(Node::skip);
            } else {
                self.walk(branch, &Scope { hidden_by: Some(UNUSED_ALTERNATIVE), ..*scope });
            }
        }
    }

    fn table(&mut self, table: Node<'a>, scope: &Scope) {
        let settings = table.child("tblPr");
        let style = settings.and_then(|settings| settings.val("tblStyle"));
        let look = settings.and_then(|settings| settings.child("tblLook"));
        let bits = look.and_then(|look| u16::from_str_radix(look.attr("val")?, 16).ok()).unwrap_or(0x04a0);
        let has = |name, bit| look.and_then(|look| look.flag(name)).unwrap_or(bits & bit != 0);
        let (first_row, last_row) = (has("firstRow", 0x20), has("lastRow", 0x40));
        let (first_column, last_column) = (has("firstColumn", 0x80), has("lastColumn", 0x100));
        let (row_bands, column_bands) = (!has("noHBand", 0x200), !has("noVBand", 0x400));
        let (whole, own) = (self.styles.named(style, WHOLE_STYLE), self.styles.own(table));
        let regions = TABLE_REGIONS.map(|region| self.styles.named(style, region));
        let rows = members(table, "tr");
        for (y, &row) in rows.iter().enumerate() {
            let cells = members(row, "tc");
            let row_format = self.styles.own(row).over(own);
            for (x, &cell) in cells.iter().enumerate() {
                let (odd_row, odd_column) = ((y % 2 == 0) != first_row, (x % 2 == 0) != first_column);
                let applies = [
                    column_bands && odd_column,
                    column_bands && !odd_column,
                    row_bands && odd_row,
                    row_bands && !odd_row,
                    first_column && x == 0,
                    last_column && x + 1 == cells.len(),
                    first_row && y == 0,
                    last_row && y + 1 == rows.len(),
                ];
                let styled = (regions.iter().zip(applies).filter(|(_, applies)| *applies))
                    .fold(whole, |base, (region, _)| region.over(base));
                let format = self.styles.own(cell).over(row_format).over(styled);
                let fill = format.cell_shading.unwrap_or_default().or(scope.fill);
                let hidden_by = scope.hidden_by.or(hides_cell(row, cell));
                self.walk(cell, &Scope { format: format.over(scope.format), fill, hidden_by, ..*scope });
            }
        }
    }

    fn field_mark(&mut self, mark: Node) {
        match mark.attr("fldCharType") {
            Some("begin") => self.open_fields.push(true),
            Some("separate") => self.open_fields.last_mut().into_iter().for_each(|in_code| *in_code = false),
            _ => _ = self.open_fields.pop(),
        }
        self.line.code.push(' ');
    }

    fn text(&mut self, text: &str, scope: &Scope) {
        let mut appearance =
            scope.format.appearance(text, scope.field, scope.fill, self.page, &self.backdrops);
        let in_code = (self.open_fields.last() == Some(&true)).then_some(IN_FIELD_CODE);
        appearance.hidden_by = scope.hidden_by.or(appearance.hidden_by).or(in_code);
        self.line.push(text, &appearance, scope.revision, self.document);
    }

    fn end_line(&mut self, field: Field) {
        std::mem::take(&mut self.line).write(field, self.document);
        // A field that never ends must not conceal the rest of the document.
        self.open_fields.clear();
    }
}

/// The rows of a table or the cells of a row, through any content controls around them.
fn members<'a>(parent: Node<'a>, name: &str) -> Vec<Node<'a>> {
    let expand = |node: Node<'a>| if node.name() == name { vec![node] } else { members(node, name) };
    parent.children().flat_map(expand).collect()
}

fn hides_cell(row: Node, cell: Node) -> Option<&'static str> {
    let exact = row.at(&["trPr", "trHeight"]).filter(|height| height.attr("hRule") == Some("exact"));
    let height = exact.and_then(|height| points(height.attr("val")?, TWIP));
    if height.is_some_and(|height| height > 0.0 && height < THINNEST_PT)
        || row.at(&["trPr", "hidden"]).is_some_and(is_on)
    {
        return Some(HIDDEN_ROW);
    }
    cell.at(&["tcPr", "vMerge"]).filter(|merge| merge.attr("val") != Some("restart")).map(|_| MERGED_OVER)
}
