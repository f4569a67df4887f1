//! Running text, held back until a paragraph ends so that its hidden stretches are judged whole.

use super::causes;
use super::rect::Rect;
use super::sheet::{HIDDEN_ROW, MERGED_OVER};
use crate::exhibit::{Appearance, Colour, Concealment, Document, Field};

pub const HIDDEN_TEXT: &str = "formatted as hidden text";
pub const OFF_PAGE: &str = "off the page";
pub const CLIPPED: &str = "clipped by its line height";
const TINY_BOX: &str = "in a box too small to show it";
/// A text box with a side shorter than this shows nothing inside its margins.
const SMALLEST_BOX_PT: f32 = 5.0;
/// Positions count from the margin or the paragraph, which is usually this far inside the page.
pub const MARGIN_PT: f32 = 72.0;
/// How a blacked-out run is described by [`Appearance::concealment`].
const BLACKED_OUT: &str = "black on black";

#[derive(Clone, Copy)]
pub struct Page {
    pub size_pt: [f32; 2],
    /// `None` when it is a picture.
    pub colour: Option<Colour>,
}

impl Default for Page {
    fn default() -> Self {
        Self { size_pt: [612.0, 792.0], colour: Some(Colour::WHITE) }
    }
}

impl Page {
    /// What keeps the text of a floating box from view. A box that `grows` does so to fit its text.
    pub fn hides(self, area: Rect, follows_paragraph: bool, grows: bool) -> Option<&'static str> {
        let (Rect { left, top, width, height }, [page_width, page_height]) = (area, self.size_pt);
        let room_above = if follows_paragraph { page_height } else { MARGIN_PT };
        if left >= page_width
            || left + width < -2.0 * MARGIN_PT
            || top >= page_height
            || top + height < -room_above
        {
            return Some(OFF_PAGE);
        }
        (width.min(height) < SMALLEST_BOX_PT && !grows).then_some(TINY_BOX)
    }

    pub fn is_filled_by(self, picture: Rect) -> bool {
        picture.width * picture.height > 0.5 * self.size_pt[0] * self.size_pt[1]
    }
}

#[derive(Default)]
pub struct Paragraph {
    /// Each stretch of text with how it is concealed.
    runs: Vec<(String, Option<String>)>,
}

impl Paragraph {
    pub fn push(&mut self, text: &str, appearance: &Appearance) {
        let how = appearance.concealment();
        match self.runs.last_mut() {
            Some((last, last_how)) if *last_how == how || text.trim().is_empty() => last.push_str(text),
            _ => self.runs.push((text.to_owned(), how)),
        }
    }

    fn is_blank(&self) -> bool {
        self.runs.iter().all(|(text, _)| text.trim().is_empty())
    }

    /// Appends the paragraph as a line of its own, unless it is blank, and starts afresh.
    pub fn write(&mut self, field: Field, document: &mut Document) {
        if self.is_blank() {
            return self.runs.clear();
        }
        let segment = document.field(field);
        for (text, how) in self.runs.drain(..) {
            let concealment = how.map(|how| {
                let ordinary = causes::is_template_hint(&text)
                    || causes::is_index_entry(&text)
                    || causes::is_upkeep_note(&text)
                    || [HIDDEN_ROW, MERGED_OVER].contains(&&*how) && !text.lines().any(causes::is_sentence)
                    || how == BLACKED_OUT && causes::is_redaction(&text);
                Concealment { ordinary, ..Concealment::new(how) }
            });
            segment.push_run(&text, concealment);
        }
        segment.end_line();
    }
}
