//! The runs of one paragraph, wherever it stands.

use super::styles::{Format, Styles};
use crate::extract::office::inherit::Inherit;
use crate::extract::office::slide::Run;
use crate::extract::office::tree::{Kind, Node};

/// Enough to keep a gap between words apart from one between spaced-out letters.
const MOST_SPACES: usize = 8;
/// The drawing elements, which all may hold text.
pub const SHAPES: [&str; 13] = [
    "frame",
    "custom-shape",
    "rect",
    "ellipse",
    "circle",
    "polygon",
    "polyline",
    "regular-polygon",
    "path",
    "line",
    "connector",
    "caption",
    "g",
];

#[derive(Default)]
pub struct Inline<'a> {
    pub runs: Vec<Run>,
    /// The notes, comments and drawings that are anchored in the paragraph.
    pub asides: Vec<Node<'a>>,
    /// Each start (`true`) and end of a tracked insertion, with the number of runs before it.
    pub insertions: Vec<(usize, bool)>,
}

impl<'a> Inline<'a> {
    pub fn read(paragraph: Node<'a>, base: Format, styles: &Styles) -> Self {
        let mut format = styles.of(paragraph, "paragraph").over(base);
        if paragraph.children_named("hidden-paragraph").any(|switch| switch.flag("is-hidden") != Some(false))
        {
            format.vanish = Some(true);
        }
        let mut inline = Self::default();
        inline.walk(paragraph, &format, styles);
        inline
    }

    fn walk(&mut self, parent: Node<'a>, format: &Format, styles: &Styles) {
        for node in parent.nodes() {
            match node.name() {
                "" if node.kind() == Kind::Text => self.push(node.take_text().replace('\n', " "), format),
                "s" => self.push(" ".repeat(node.number("c").unwrap_or(1).min(MOST_SPACES)), format),
                "tab" => self.push("\t".to_owned(), format),
                "line-break" => self.push("\n".to_owned(), format),
                "change-start" | "change-end" => {
                    self.insertions.push((self.runs.len(), node.name() == "change-start"))
                }
                "hidden-text" if node.flag("is-hidden") != Some(false) => {
                    let content = node.take_text();
                    let text = node
                        .attr("string-value")
                        .filter(|_| content.is_empty())
                        .map_or(content, str::to_owned);
                    self.push(text, &Format { vanish: Some(true), ..*format });
                }
                "annotation" | "note" | "ruby-text" => self.asides.push(node),
                "script" | "binary-data" => {}
                name if SHAPES.contains(&name) => self.asides.push(node),
                _ => self.walk(node, &styles.of(node, "text").over(*format), styles),
            }
        }
    }

    fn push(&mut self, text: String, format: &Format) {
        let highlight = format.highlight.unwrap_or_default().or(format.paragraph_fill.unwrap_or_default());
        self.runs.push(Run { text, appearance: format.appearance(), highlight });
    }
}
