//! Gathers glyphs into words. A PDF need not draw its spaces, so they are inferred from the gaps.

use std::ops::Range;

use hayro_interpret::kurbo::{Point, Rect, Vec2};

use crate::exhibit::Colour;

/// A gap wider than this many ems is a space. Kerning stays below it, and the tightest spaces above.
pub const SPACE_EMS: f64 = 0.13;
/// A glyph that moves this many ems off the baseline starts a new line; a superscript does not.
const LINE_EMS: f64 = 0.6;
/// A longer word is cut into pieces, so that each is judged by what lies at its own place.
const PIECE_BYTES: usize = 40;

/// How glyphs are painted.
#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    /// `None` for a pattern or gradient.
    pub colour: Option<Colour>,
    pub opacity: f32,
    /// The colour of a line drawn around each glyph.
    pub outline: Option<Colour>,
    pub invisible_mode: bool,
    pub blank_font: bool,
    pub clip: Rect,
    /// Masked, blended, patterned or clipped to a curve: only pixels can tell how it looks.
    pub intricate: bool,
    /// How many of the page's shapes were painted earlier.
    pub shapes_before: usize,
    pub in_annotation: bool,
    pub on_unseen_layer: bool,
}

impl Style {
    pub fn is_unpainted(&self) -> bool {
        self.invisible_mode || self.blank_font || (self.opacity == 0.0 && self.outline.is_none())
    }
}

/// A stretch of baseline, in points from the page's top left corner.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Point,
    /// A unit vector along the baseline.
    pub direction: Vec2,
    pub length: f64,
    /// One em upwards.
    pub up: Vec2,
    /// The type's height in points.
    pub size: f64,
    /// The length of one em along the baseline.
    pub em: f64,
}

/// What stands between two spans.
#[derive(Clone, Copy, PartialEq)]
pub enum Break {
    None,
    Space,
    Line,
}

impl Span {
    /// The distance from this span's end to the start of the next.
    pub fn gap_to(&self, next: &Self) -> f64 {
        self.direction.dot(next.start - self.start) - self.length
    }

    pub fn break_before(&self, next: &Self) -> Break {
        let rise = self.direction.cross(next.start - self.start).abs();
        let (gap, em) = (self.gap_to(next), self.em.max(next.em));
        if rise > LINE_EMS * self.size.max(next.size) || self.direction.dot(next.direction) < 0.7 {
            Break::Line
        } else if gap > SPACE_EMS * em || gap < -em {
            Break::Space
        } else {
            Break::None
        }
    }

    /// The box from `low` to `high` ems above the baseline, less a share `trim` at each end.
    fn band(&self, low: f64, high: f64, trim: f64) -> Rect {
        let [start, end] = [trim, 1.0 - trim].map(|share| self.start + self.direction * self.length * share);
        Rect::from_points(start + self.up * low, end + self.up * high)
            .union(Rect::from_points(start + self.up * high, end + self.up * low))
    }

    /// The box that holds the letters, with their ascenders and descenders.
    pub fn bounds(&self) -> Rect {
        self.band(-0.2, 0.8, 0.0)
    }

    /// The part of that box in which every letter leaves ink, and no neighbouring line does.
    pub fn letters(&self) -> Rect {
        self.band(0.0, 0.6, 0.05)
    }

    /// The middle of the letters, without which they cannot be read.
    pub fn core(&self) -> Rect {
        self.band(0.1, 0.45, 0.1)
    }
}

#[derive(Clone)]
pub struct Word {
    text: Range<usize>,
    pub span: Span,
    pub style: Style,
    /// The letters' width as a share of their normal width.
    pub width_scale: f32,
    pub after_space: bool,
    /// How many of its glyphs have no known character.
    pub unmapped: usize,
}

/// One glyph, placed on the page.
pub struct Letter {
    /// Where its characters are, in the text of its run.
    pub text: Range<usize>,
    pub span: Span,
    pub mapped: bool,
}

/// A page's words, in drawing order.
#[derive(Default)]
pub struct Words {
    pub list: Vec<Word>,
    text: String,
    after_space: bool,
    /// The latest glyph's place, and where its characters begin in `text`.
    latest: Option<(Span, usize)>,
}

impl Words {
    pub fn text_of(&self, word: &Word) -> &str {
        &self.text[word.text.clone()]
    }

    /// Every character so far, without spaces.
    pub fn characters(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, text: &str, letter: &Letter, style: &Style, width_scale: f32) {
        if text.chars().all(char::is_whitespace) {
            self.after_space = true;
            return;
        }
        let (span, at) = (letter.span, self.text.len());
        let latest = self.latest.replace((span, at));
        let after_space = std::mem::take(&mut self.after_space);
        let continued = self.list.last_mut().zip(latest).filter(|(word, (latest, _))| {
            !after_space
                && word.text.len() + text.len() <= PIECE_BYTES
                && (latest.size - span.size).abs() <= 0.05 * span.size
                && latest.break_before(&span) == Break::None
                && word.style == *style
        });
        let Some((word, (latest, latest_at))) = continued else {
            self.text.push_str(text);
            let (text, unmapped) = (at..self.text.len(), usize::from(!letter.mapped));
            return self.list.push(Word { text, span, style: *style, width_scale, after_space, unmapped });
        };
        let step = latest.direction.dot(span.start - latest.start);
        // Bold type is sometimes faked by striking each glyph twice.
        if step.abs() < 0.15 * span.length && width_scale > 0.5 && self.text[latest_at..] == *text {
            self.latest = Some((span, latest_at));
            return;
        }
        if step > 0.0 && is_right_to_left(text) {
            self.text.insert_str(word.text.start, text);
        } else {
            self.text.push_str(text);
        }
        word.text.end = self.text.len();
        word.unmapped += usize::from(!letter.mapped);
        let from = word.span.direction.dot(span.start - word.span.start);
        word.span.length = word.span.length.max(from + span.length) - from.min(0.0);
        word.span.start += word.span.direction * from.min(0.0);
    }
}

/// Whether text begins with a Hebrew or Arabic letter.
pub fn is_right_to_left(text: &str) -> bool {
    text.starts_with(|c| {
        matches!(c, '\u{590}'..='\u{65f}' | '\u{66e}'..='\u{6ef}' | '\u{6fa}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
    })
}
