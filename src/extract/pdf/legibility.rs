//! Decides whether a page's text is all that it says, or whether OCR must read it.

use hayro_interpret::kurbo::Rect;

use super::causes::Token;
use super::recorder::Drawing;
use super::visibility::{Excuse, SCAN_SHARE};
use super::words::Break;

/// Bates numbers and filing headers stay within this share of the page from its edge.
const MARGIN_SHARE: f64 = 0.09;
/// A page with fewer letters than this, stamps aside, has no text of its own.
const FEWEST_LETTERS: usize = 40;
/// Text converted to outlines takes about this many curves for a sentence.
const FEWEST_LETTERING_CURVES: usize = 400;
/// Bullets and symbols without characters come singly; this many different glyphs in a row are words.
const FEWEST_UNMAPPED_GLYPHS: usize = 16;
const LONGEST_STAMP_WORDS: usize = 16;
const STAMP_WORDS: [&str; 14] = [
    "attorneys",
    "case",
    "clerk",
    "confidential",
    "court",
    "doc",
    "document",
    "entered",
    "exhibit",
    "filed",
    "index",
    "page",
    "protective",
    "received",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Legibility {
    Text,
    Blank,
    /// Small pictures or drawings and no text: an illustration, unless the whole file is like it.
    Sparse,
    NeedsOcr,
}

/// The numbers of the pages that OCR must read, given every page's legibility.
pub fn pages_for_ocr(pages: &[Legibility]) -> Vec<u32> {
    let has_text = pages.contains(&Legibility::Text);
    let needs_ocr = |page| page == Legibility::NeedsOcr || (page == Legibility::Sparse && !has_text);
    (1..).zip(pages).filter(|&(_, &page)| needs_ocr(page)).map(|(number, _)| number).collect()
}

pub fn of_page(tokens: &[Token], drawing: &Drawing) -> Legibility {
    if has_unmapped_words(tokens.iter().filter(|token| token.concealment.is_none())) {
        return Legibility::NeedsOcr;
    }
    let mut letters = 0;
    for line in
        tokens.chunk_by(|_, next| next.before != Break::Line).filter(|line| !is_stamp(line, drawing.frame))
    {
        let shown = line.iter().filter(|token| token.concealment.is_none());
        letters += shown.flat_map(|token| token.text.chars()).filter(|c| c.is_alphanumeric()).count();
        if letters >= FEWEST_LETTERS {
            return Legibility::Text;
        }
    }
    match drawing.shapes.picture_share() {
        SCAN_SHARE.. => Legibility::NeedsOcr,
        share if share > 0.0 || drawing.curves >= FEWEST_LETTERING_CURVES => Legibility::Sparse,
        _ => Legibility::Blank,
    }
}

/// Whether the tokens hold a phrase whose font does not say what its glyphs mean.
pub fn has_unmapped_words<'t, 'd: 't>(tokens: impl Iterator<Item = &'t Token<'d>>) -> bool {
    let mut in_a_row = 0;
    tokens.into_iter().any(|token| {
        in_a_row = if token.word.unmapped == 0 { 0 } else { in_a_row + token.word.unmapped };
        in_a_row >= FEWEST_UNMAPPED_GLYPHS
    })
}

fn is_stamp(line: &[Token], frame: Rect) -> bool {
    let inner = frame.inflate(-MARGIN_SHARE * frame.width(), -MARGIN_SHARE * frame.height());
    let is_stamp_word = |token: &Token| {
        let word = token.text.trim_matches(|c: char| !c.is_alphabetic());
        STAMP_WORDS.iter().any(|stamp| stamp.eq_ignore_ascii_case(word))
    };
    let is_transcript =
        |token: &Token| matches!(token.sight.excuse, Some(Excuse::Transcript { inked: true }));
    !line.iter().any(is_transcript)
        && (!line.iter().any(|token| inner.contains(token.word.span.core().center()))
            || (line.len() <= LONGEST_STAMP_WORDS && line.iter().any(is_stamp_word)))
}
