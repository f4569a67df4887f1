//! How Word shows text, whether it was saved as DOCX or as DOC.

use super::backdrop::Backdrops;
use super::inherit::properties;
use super::paint::{LETTER_WIDTH, Paint, width_scale};
use super::paragraph::{CLIPPED, HIDDEN_TEXT, OFF_PAGE, Page, Paragraph};
use super::sheet::THINNEST_PT;
use crate::exhibit::{Appearance, Colour, Document, Field};

/// The twentieth of a point.
pub const TWIP: f32 = 0.05;
pub const DEFAULT_SIZE_PT: f32 = 10.0;
const SCRIPT_SCALE: f32 = 0.65;
const IN_SYMBOLS: &str = "in a symbol font";

properties! {
    pub struct Format {
        vanish: bool,
        /// [`Paint::Varied`] when it is automatic.
        ink: Paint,
        /// A text effect, which replaces the ink.
        text_fill: Paint,
        outlined: bool,
        in_symbols: bool,
        size_pt: f32,
        /// A run may ask for the size of complex scripts, whatever its own script.
        as_complex_script: bool,
        complex_size_pt: f32,
        /// A superscript or subscript.
        is_script: bool,
        scale: f32,
        spacing_pt: f32,
        raised_pt: f32,
        /// The width that the run is squeezed or stretched to.
        fitted_pt: f32,
        highlight: Paint,
        run_shading: Paint,
        paragraph_shading: Paint,
        cell_shading: Paint,
        /// Infinite unless the line height is exact.
        line_pt: f32,
        indent_pt: f32,
        first_line_pt: f32,
        frame_pt: [f32; 2],
    }
}

impl Format {
    /// How `text` looks in a cell or box with this `fill`.
    pub fn appearance(
        &self,
        text: &str,
        field: Field,
        fill: Paint,
        page: Page,
        backdrops: &Backdrops,
    ) -> Appearance {
        let highlight = self.highlight.unwrap_or_default();
        let ink = match self.text_fill.or(self.ink) {
            _ if self.outlined == Some(true) => Paint::Varied,
            // Automatic text turns white on dark shading, but not under a highlight.
            None | Some(Paint::Varied) if highlight == Paint::opaque(Colour::BLACK) => highlight,
            ink => ink.unwrap_or(Paint::Varied),
        };
        let ink = ink.as_ink();
        let layers = [Some(fill), self.paragraph_shading, self.run_shading, Some(highlight)];
        let behind = backdrops.behind(ink.colour, field, page);
        let natural_pt =
            || text.chars().count() as f32 * LETTER_WIDTH * self.size_pt.unwrap_or(DEFAULT_SIZE_PT);
        let scale = self.fitted_pt.map(|fitted_pt| fitted_pt / natural_pt()).or(self.scale);
        Appearance {
            background: layers.into_iter().flatten().fold(behind, |behind, layer| layer.on(behind)),
            size_pt: self.shown_size_pt(),
            width_scale: width_scale(scale, self.spacing_pt, self.size_pt),
            hidden_by: self.hidden_by(page),
            ..ink
        }
    }

    fn shown_size_pt(&self) -> Option<f32> {
        let size_pt =
            self.complex_size_pt.filter(|_| self.as_complex_script == Some(true)).or(self.size_pt)?;
        Some(if self.is_script == Some(true) { size_pt * SCRIPT_SCALE } else { size_pt })
    }

    fn hidden_by(&self, Page { size_pt: [width, height], .. }: Page) -> Option<&'static str> {
        let [frame_x, frame_y] = [0, 1].map(|axis| self.frame_pt.map(|frame| frame[axis]));
        let offsets = [
            (self.indent_pt, width),
            (self.first_line_pt, width),
            (self.raised_pt, height),
            (frame_x, width),
            (frame_y, height),
        ];
        let causes = [
            (self.vanish == Some(true), HIDDEN_TEXT),
            (
                offsets.iter().any(|(offset, room)| offset.is_some_and(|offset| offset.abs() >= *room)),
                OFF_PAGE,
            ),
            (self.line_pt.is_some_and(|line| line < THINNEST_PT), CLIPPED),
            (self.in_symbols == Some(true), IN_SYMBOLS),
        ];
        causes.into_iter().find_map(|(applies, how)| applies.then_some(how))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Revision {
    None,
    Inserted,
    Deleted,
}

/// The paragraph being read, by where its text goes.
#[derive(Default)]
pub struct Line {
    shown: Paragraph,
    revised: Paragraph,
    /// The codes of its fields, such as index entries and link targets.
    pub code: String,
}

impl Line {
    pub fn push(&mut self, text: &str, appearance: &Appearance, revision: Revision, document: &mut Document) {
        // An insertion is part of the sentence around it, and is listed as a revision as well.
        if revision != Revision::Deleted {
            self.shown.push(text, appearance);
        }
        if revision == Revision::None {
            self.revised.write(Field::TrackedChange, document);
        } else {
            self.revised.push(text, appearance);
        }
    }

    pub fn write(mut self, field: Field, document: &mut Document) {
        self.shown.write(field, document);
        self.revised.write(Field::TrackedChange, document);
        if !self.code.trim().is_empty() {
            document.field(Field::Markup).push_line(self.code.trim());
        }
    }
}
