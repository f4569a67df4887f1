//! Turns the interpreter's runs of glyphs into characters with places and sizes.

use hayro_interpret::font::{Glyph, GlyphId, GlyphIdentifier, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::kurbo::{Affine, Point, Vec2};
use rustc_hash::FxHashMap;

use super::words::{Letter, Span};

const UNITS_PER_EM: f64 = 1000.0;
/// A shorter run says too little about how its letters are spaced.
const TELLING_RUN: usize = 6;

/// The latest run of glyphs, and what has been learnt of the fonts.
#[derive(Default)]
pub struct Run {
    pub text: String,
    pub letters: Vec<Letter>,
    /// The letters' width as a share of their normal width.
    pub width_scale: f32,
    pub is_type3: bool,
    /// Whether the font is a stand-in, whose glyphs the interpreter stretches to the original's widths.
    stretched: bool,
    blank_glyphs: FxHashMap<GlyphIdentifier, bool>,
}

impl Run {
    pub fn load(&mut self, run: &GlyphRun, transform: Affine) {
        self.text.clear();
        self.letters.clear();
        let vertical = run.writing_mode() == WritingMode::Vertical;
        for glyph in run.glyphs() {
            let start = self.text.len();
            let mapped = push_characters(glyph, &mut self.text);
            let span = place(glyph, transform * glyph.transform(), vertical);
            self.letters.push(Letter { text: start..self.text.len(), span, mapped });
        }
        self.is_type3 = run.glyphs().first().is_some_and(|glyph| matches!(**glyph, Glyph::Type3(_)));
        if self.is_type3 {
            self.size_by_widths();
        } else {
            self.undo_stretch();
        }
        self.width_scale = self.measure_width();
    }

    /// Whether the run's Latin letters have no outline. A stand-in font may lack those of other scripts.
    pub fn is_blank(&mut self, run: &GlyphRun) -> bool {
        let mut latin = (run.glyphs().iter().zip(&self.letters))
            .filter(|(_, letter)| {
                self.text[letter.text.clone()].starts_with(|c: char| c.is_ascii_alphabetic())
            })
            .filter_map(|(glyph, letter)| match &**glyph {
                Glyph::Outline(glyph) if letter.mapped && glyph.glyph_id() != GlyphId::NOTDEF => Some(glyph),
                _ => None,
            })
            .peekable();
        latin.peek().is_some()
            && latin.all(|glyph| {
                *self.blank_glyphs.entry(glyph.identifier()).or_insert_with(|| glyph.outline().is_empty())
            })
    }

    /// A Type 3 font has units of its own, so its nominal size may mean nothing.
    fn size_by_widths(&mut self) {
        let widths: f64 = self.letters.iter().map(|letter| letter.span.length).sum();
        let em = 2.0 * widths / self.letters.len() as f64;
        for Letter { span, .. } in &mut self.letters {
            let factor = em / span.em;
            if factor.is_normal() && !(0.25..2.5).contains(&factor) {
                (span.up, span.size, span.em) = (span.up * factor, span.size * factor, em);
            }
        }
    }

    /// A stretched glyph looks like narrowed text, but the step to the next glyph tells them apart.
    fn undo_stretch(&mut self) {
        if self
            .letters
            .iter()
            .all(|letter| (letter.span.em - letter.span.size).abs() <= 0.01 * letter.span.size)
        {
            return;
        }
        let unstretched = |span: &Span| if span.em > 0.0 { span.length * span.size / span.em } else { 0.0 };
        let votes: f64 = (self.letters.windows(2))
            .map(|pair| {
                let (span, gap) = (&pair[0].span, pair[0].span.gap_to(&pair[1].span));
                (gap.abs() - (gap + span.length - unstretched(span)).abs())
                    .clamp(-0.05 * span.size, 0.05 * span.size)
            })
            .sum();
        if self.letters.len() > 1 {
            self.stretched = votes > 0.0;
        }
        if self.stretched {
            for Letter { span, .. } in
                self.letters.iter_mut().filter(|letter| letter.span.em > 0.3 * letter.span.size)
            {
                (span.length, span.em) = (unstretched(span), span.size);
            }
        }
    }

    /// Letters are squashed by narrowing them, or by piling them on each other.
    fn measure_width(&self) -> f32 {
        let spans = || self.letters.iter().map(|letter| &letter.span);
        let narrowing = spans().map(|span| span.em).sum::<f64>() / spans().map(|span| span.size).sum::<f64>();
        let mut piling = 1.0;
        if self.letters.len() >= TELLING_RUN {
            let steps =
                spans().zip(spans().skip(1)).map(|(span, next)| (span.gap_to(next) + span.length).abs());
            piling = (steps.sum::<f64>() / spans().skip(1).map(|span| span.length).sum::<f64>()).min(1.0);
        }
        (narrowing * piling).min(1.0) as f32
    }
}

/// Appends a glyph's characters, and tells whether the font really gave them.
fn push_characters(glyph: &Glyph, text: &mut String) -> bool {
    match glyph.as_unicode() {
        Some(BfString::Char(c)) if !matches!(c, '\0'..='\u{8}' | '\u{e000}'..='\u{f8ff}' | '\u{fffd}') => {
            match c {
                '\u{fb00}'..='\u{fb06}' => {
                    unicode_normalization::char::decompose_compatible(c, |c| text.push(c))
                }
                // A soft hyphen that is drawn is a hyphen.
                '\u{ad}' => text.push('-'),
                _ => text.push(c),
            }
            true
        }
        Some(BfString::String(characters)) => {
            text.push_str(&characters);
            true
        }
        _ => {
            // Other extractors take the code for the character, and so would hand this to a model.
            let guess =
                char::from_u32(glyph.char_code()).filter(|c| matches!(c, ' '..='~' | '¡'..='¬' | '®'..='ÿ'));
            text.push(guess.unwrap_or(char::REPLACEMENT_CHARACTER));
            false
        }
    }
}

fn place(glyph: &Glyph, transform: Affine, vertical: bool) -> Span {
    let [a, b, c, d, x, y] = transform.as_coeffs();
    let (across, up) = (Vec2::new(a, b) * UNITS_PER_EM, Vec2::new(c, d) * UNITS_PER_EM);
    let (start, along, up, ems) = if vertical {
        (Point::new(x, y) + up, -up, across, 1.0)
    } else {
        let width = match glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        (Point::new(x, y), across, up, width.map_or(0.5, |width| f64::from(width) / UNITS_PER_EM))
    };
    let em = along.hypot2().sqrt();
    let direction = if em > 0.0 { along / em } else { Vec2::new(1.0, 0.0) };
    Span { start, direction, length: ems * em, up, size: direction.cross(up).abs(), em }
}
