//! Running text: the body of a text document, and the notes, comments and frames of any document.

use super::inline::{Inline, SHAPES};
use super::styles::{Format, Styles, length};
use crate::exhibit::{Appearance, Document, Field};
use crate::extract::office::backdrop::{Backdrop, Backdrops};
use crate::extract::office::inherit::Inherit;
use crate::extract::office::paint::Paint;
use crate::extract::office::paragraph::{Page, Paragraph};
use crate::extract::office::rect::Rect;
use crate::extract::office::sheet::{HIDDEN_ROW, MERGED_OVER, THINNEST_PT};
use crate::extract::office::tree::Node;

const HIDDEN_SECTION: &str = "hidden section";
const HIDDEN_TABLE: &str = "hidden table";

/// What the enclosing elements do to text.
#[derive(Clone, Copy)]
struct Scope {
    field: Field,
    format: Format,
    fill: Paint,
    hidden_by: Option<&'static str>,
}

pub struct Flow<'a, 's> {
    styles: &'s Styles<'s>,
    page: Page,
    document: &'s mut Document,
    backdrops: Backdrops,
    is_inserted: bool,
    scans: Vec<&'a str>,
}

impl<'a, 's> Flow<'a, 's> {
    pub fn new(styles: &'s Styles, page: Page, document: &'s mut Document) -> Self {
        Self {
            styles,
            page,
            document,
            backdrops: Backdrops::default(),
            is_inserted: false,
            scans: Vec::new(),
        }
    }

    /// Reads `node` into `field`, and gives its page-sized pictures with their numbers.
    pub fn read(mut self, node: Node<'a>, field: Field) -> Vec<(&'a str, u32)> {
        let format = self.styles.default_of("paragraph");
        self.block(node, &Scope { field, format, fill: Paint::Clear, hidden_by: None });
        self.scans.into_iter().zip(1..).collect()
    }

    fn block(&mut self, node: Node<'a>, outer: &Scope) {
        let mut scope = *outer;
        let own = |family| self.styles.of(node, family);
        let mut hidden_by = None;
        match node.name() {
            "p" | "h" => return self.paragraph(node, outer),
            "title" | "desc" => return self.line(node, Field::AltText),
            "ruby-text" => return self.line(node, Field::Annotation),
            "creator" => return self.line(node, Field::Metadata),
            "annotation" => {
                scope = Scope { field: Field::Comment, fill: Paint::Varied, hidden_by: None, ..scope }
            }
            "note" => scope = Scope { field: Field::Footnote, fill: Paint::Clear, ..scope },
            "notes" => scope = Scope { field: Field::SpeakerNotes, fill: Paint::Varied, ..scope },
            "deletion" => scope.field = Field::TrackedChange,
            "section" => {
                scope.fill = own("section").fill().or(scope.fill);
                hidden_by = node.attr("display").filter(|&shown| shown != "true").map(|_| HIDDEN_SECTION);
            }
            "table" => {
                scope.fill = own("table").fill().or(scope.fill);
                hidden_by = (own("table").is_hidden == Some(true)).then_some(HIDDEN_TABLE);
            }
            "table-row" => {
                scope.fill = own("table-row").fill().or(scope.fill);
                hidden_by = is_collapsed(node, own("table-row")).then_some(HIDDEN_ROW);
            }
            "table-cell" => scope.fill = own("table-cell").fill().or(scope.fill),
            "covered-table-cell" => hidden_by = Some(MERGED_OVER),
            name if SHAPES.contains(&name) => {
                let format = own("graphic");
                let field = if scope.field == Field::SpeakerNotes { scope.field } else { Field::TextBox };
                scope = Scope { field, format: format.over(scope.format), ..scope };
                scope.fill = format.fill().or(scope.fill);
                hidden_by = area(node).and_then(|area| self.page.hides(area, true, shows_all_text(node)));
                if node.attr("anchor-type") == Some("page") {
                    self.place(node);
                }
            }
            _ => {}
        }
        scope.hidden_by = scope.hidden_by.or(hidden_by);
        node.children().for_each(|child| self.block(child, &scope));
    }

    fn line(&mut self, node: Node, field: Field) {
        self.document.field(field).push_line(&node.take_text());
    }

    /// Notes a drawing that may lie behind the text, or be a scanned page.
    fn place(&mut self, shape: Node<'a>) {
        let Some(area) = area(shape).filter(|&area| self.page.hides(area, true, false).is_none()) else {
            return;
        };
        let picture = shape.child("image");
        if shape.attr("anchor-type") != Some("as-char") {
            let format = self.styles.of(shape, "graphic");
            let fill = picture.map_or(format.fill(), |_| Paint::Varied);
            self.backdrops.add(Backdrop { fill, area, is_behind_text: format.is_behind_text == Some(true) });
        } else if self.page.is_filled_by(area) {
            self.scans.extend(picture.and_then(|picture| picture.attr("href")));
        }
    }

    fn paragraph(&mut self, node: Node<'a>, scope: &Scope) {
        let Inline { runs, asides, insertions } = Inline::read(node, scope.format, self.styles);
        asides.iter().for_each(|aside| self.place(*aside));
        let (mut shown, mut inserted) = (Paragraph::default(), Paragraph::default());
        let mut marks = insertions.iter().peekable();
        for (index, run) in runs.iter().enumerate() {
            while let Some((_, starts)) = marks.next_if(|(at, _)| *at <= index) {
                self.is_inserted = *starts;
                inserted.push(" ", &Appearance::default());
            }
            let page = self.backdrops.behind(run.appearance.colour, scope.field, self.page);
            let background = run.highlight.on(scope.fill.on(page));
            let hidden_by = scope.hidden_by.or(run.appearance.hidden_by);
            let appearance = Appearance { background, hidden_by, ..run.appearance };
            shown.push(&run.text, &appearance);
            if self.is_inserted {
                inserted.push(&run.text, &appearance);
            }
        }
        self.is_inserted = marks.last().map_or(self.is_inserted, |(_, starts)| *starts);
        shown.write(scope.field, self.document);
        inserted.write(Field::TrackedChange, self.document);
        asides.into_iter().for_each(|aside| self.block(aside, scope));
        if scope.field != Field::TextBox {
            self.backdrops.end_paragraph();
        }
    }
}

/// Whether a row or a column is switched off or too thin to show anything.
pub fn is_collapsed(line: Node, format: Format) -> bool {
    line.attr("visibility").is_some_and(|visibility| visibility != "visible")
        || format.extent_pt.is_some_and(|extent| extent < THINNEST_PT)
}

/// Text spills out of a shape, and a frame may grow with it.
fn shows_all_text(shape: Node) -> bool {
    shape.name() != "frame"
        || shape
            .child("text-box")
            .is_some_and(|text| text.attr("min-height").or(text.attr("min-width")).is_some())
}

/// Where a shape lies. One that is rotated has its position in a transform, which is not followed.
pub fn area(shape: Node) -> Option<Rect> {
    let [left, top] = ["x", "y"].map(|axis| length(shape, axis).unwrap_or(0.0));
    let height = length(shape, "height").or_else(|| length(shape.child("text-box")?, "min-height"));
    let area = Rect { left, top, width: length(shape, "width")?, height: height? };
    shape.attr("transform").is_none().then_some(area)
}
