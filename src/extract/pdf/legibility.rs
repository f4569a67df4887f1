//! Decides whether a page's text is all that it says, or whether OCR must read it.

use super::causes::Token;
use super::recorder::Drawing;
use super::visibility::{Excuse, SCAN_SHARE};
use super::words::Break;

/// A page with fewer letters than this, stamps aside, has no text of its own.
const FEWEST_LETTERS: usize = 40;
/// Filing stamps in the middle of a scanned page may hold this many.
const FEWEST_LETTERS_ON_A_SCAN: usize = 150;
/// Pictures over this share of a page without text are its content.
const PICTORIAL_SHARE: f64 = 0.3;
/// A line in the margin that has this many words in lower case is part of the text.
const FEWEST_SENTENCE_WORDS: usize = 6;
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
    /// Small pictures and no text: an illustration, unless the whole file is like it.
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
    let picture_share = drawing.shapes.picture_share();
    let is_pictorial = picture_share >= PICTORIAL_SHARE || drawing.curves >= FEWEST_LETTERING_CURVES;
    let is_transcript = |token: &Token| token.sight.excuse == Some(Excuse::Transcript { inked: true });
    let needed = if picture_share >= SCAN_SHARE && !tokens.iter().any(is_transcript) {
        FEWEST_LETTERS_ON_A_SCAN
    } else {
        FEWEST_LETTERS
    };
    let mut shown = (tokens.chunk_by(|_, next| next.before != Break::Line))
        .filter(|line| line.iter().any(is_transcript) || !is_stamp(line, drawing))
        .flatten()
        .filter(|token| token.concealment.is_none())
        .flat_map(|token| token.text.chars().filter(|c| c.is_alphanumeric()));
    match shown.nth(needed) {
        Some(_) => Legibility::Text,
        None if is_pictorial => Legibility::NeedsOcr,
        None if picture_share > 0.0 => Legibility::Sparse,
        None => Legibility::Blank,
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

fn is_stamp(line: &[Token], drawing: &Drawing) -> bool {
    let is_stamp_word = |token: &Token| {
        let word = token.text.trim_matches(|c: char| !c.is_alphabetic());
        STAMP_WORDS.iter().any(|stamp| stamp.eq_ignore_ascii_case(word))
    };
    let in_margin = line.iter().all(|token| drawing.is_in_margin(token.word));
    if line.iter().any(is_stamp_word) {
        in_margin || line.len() <= LONGEST_STAMP_WORDS
    } else {
        in_margin && line.iter().filter(|token| token.is_plain_word()).count() < FEWEST_SENTENCE_WORDS
    }
}
