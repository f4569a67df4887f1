//! Tells concealed passages from those that are out of sight for an ordinary reason.

use std::cell::LazyCell;
use std::sync::LazyLock;

use hayro_interpret::kurbo::Rect;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::visibility::{CLIPPED, Excuse, OFF_THE_PAGE, Sight};
use super::words::{Break, Word};
use crate::exhibit::{Appearance, Concealment, Segment};

/// OCR reads specks as a word or two, and places the odd word badly.
const STRAY_OCR_WORDS: usize = 3;
const DIGITS_IN_A_FIGURE: usize = 3;
/// A passage repeats the visible text when every stretch of this many bytes is found there.
const SHINGLE_BYTES: usize = 10;
/// The most that a cell's or a page's edge is taken to have cut from a line by accident.
const LONGEST_OVERFLOW_BYTES: usize = 50;
const LONGEST_SLUG_BYTES: usize = 160;
/// More plain words than this make a sentence, not a file name and a date.
const PLAIN_WORDS_IN_SLUG: usize = 3;

/// A layout program's file name, or the time of day, as printed outside the trim.
static SLUG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\.(indd|qx[dp]|pmd|fm)|[0-9]:[0-9]{2}").expect("the pattern is valid")
});

/// A word in reading order, with how it looks.
pub struct Token<'d> {
    pub before: Break,
    pub text: &'d str,
    pub word: &'d Word,
    pub sight: Sight,
    pub concealment: Option<Concealment>,
}

impl Token<'_> {
    /// Whether it is in lower case, as most words of a sentence are, and few of a stamp.
    pub fn is_plain_word(&self) -> bool {
        self.text.len() > 1 && self.text.chars().all(char::is_lowercase)
    }
}

/// Fills in each token's concealment.
pub fn judge(tokens: &mut [Token], frame: Rect) {
    let mut visible: Option<Appearance> = None;
    for token in tokens.iter_mut() {
        // Nearly every word looks like the one before it.
        if visible != Some(token.sight.appearance) {
            token.concealment = concealment(token, frame);
            visible = (token.concealment.is_none() && token.sight.excuse.is_none())
                .then_some(token.sight.appearance);
        }
    }
    for passage in passages(tokens).filter(|passage| is_stray_ocr(passage)) {
        passage.iter_mut().for_each(|token| token.concealment = None);
    }
    if tokens.iter().all(|token| token.concealment.is_none()) {
        return;
    }

    let shown: String =
        tokens.iter().filter(|token| token.concealment.is_none()).map(|token| token.text).collect();
    let shingles = LazyCell::new(|| shown.as_bytes().windows(SHINGLE_BYTES).collect::<FxHashSet<_>>());
    let mut previous: Option<&Word> = None;
    for passage in tokens.chunk_by_mut(|a, b| a.concealment.is_some() == b.concealment.is_some()) {
        if passage[0].concealment.is_none() {
            previous = passage.last().map(|token| token.word);
            continue;
        }
        let letters: String = passage.iter().map(|token| token.text).collect();
        let repeats = letters.len() >= SHINGLE_BYTES
            && letters.as_bytes().windows(SHINGLE_BYTES).all(|shingle| shingles.contains(shingle));
        if repeats || overflows(passage, previous, letters.len()) || is_printers_mark(passage, &letters) {
            passage
                .iter_mut()
                .flat_map(|token| &mut token.concealment)
                .for_each(|found| found.ordinary = true);
        }
    }
}

/// A spread that was cut in two keeps each half off the edge of the other half's page.
pub fn excuse_split_spreads(body: &mut Segment) {
    if body.concealed().iter().all(|stretch| stretch.concealment.how != OFF_THE_PAGE) {
        return;
    }
    let starts = std::iter::once(0).chain(body.concealed().iter().map(|stretch| stretch.range.end));
    let ends = body.concealed().iter().map(|stretch| stretch.range.start).chain([body.text().len()]);
    let shown: FxHashSet<String> = starts
        .zip(ends)
        .flat_map(|(start, end)| body.text()[start..end].lines())
        .map(|line| line.trim().to_owned())
        .collect();
    body.excuse(|text, found| found.how == OFF_THE_PAGE && text.lines().all(|line| shown.contains(line)));
}

fn concealment(token: &Token, frame: Rect) -> Option<Concealment> {
    let Sight { mut appearance, excuse } = token.sight;
    if excuse == Some(Excuse::Transcript { inked: true }) {
        // The picture shows the word, unless it is too small to be what the picture shows.
        Appearance { size_pt: appearance.size_pt, ..Appearance::default() }.concealment()?;
    }
    // OCR sizes each word to fit, which would part a passage at every word.
    if matches!(excuse, Some(Excuse::Transcript { .. })) {
        appearance.width_scale = 1.0;
    }
    let mut how = appearance.concealment()?;
    if excuse == Some(Excuse::Transcript { inked: false }) {
        how.push_str(", where the page shows nothing");
    }
    let overflows_field = token.word.style.in_annotation && appearance.hidden_by == Some(CLIPPED);
    let bounds = token.word.span.bounds();
    let (width, height) = (frame.width(), frame.height());
    let area = [bounds.x0 / width, bounds.y0 / height, bounds.x1 / width, bounds.y1 / height];
    Some(Concealment {
        how,
        ordinary: excuse == Some(Excuse::Redacted) || overflows_field,
        area: area
            .iter()
            .all(|share| share.is_finite())
            .then(|| area.map(|share| share.clamp(0.0, 1.0) as f32)),
    })
}

fn passages<'t, 'd>(tokens: &'t mut [Token<'d>]) -> impl Iterator<Item = &'t mut [Token<'d>]> {
    (tokens.chunk_by_mut(|a, b| a.concealment.is_some() == b.concealment.is_some()))
        .filter(|passage| passage[0].concealment.is_some())
}

/// A few words of an OCR layer that miss the ink, unless they state a figure.
fn is_stray_ocr(passage: &[Token]) -> bool {
    let has_figure = passage
        .iter()
        .any(|token| token.text.bytes().filter(u8::is_ascii_digit).count() >= DIGITS_IN_A_FIGURE);
    passage.iter().all(|token| matches!(token.sight.excuse, Some(Excuse::Transcript { .. })))
        && word_count(passage) <= if has_figure { 0 } else { STRAY_OCR_WORDS }
}

/// Counts by letters too, for scripts and authors that leave out the spaces.
fn word_count(passage: &[Token]) -> usize {
    const LETTERS_IN_A_LONG_WORD: usize = 8;
    let letters = |token: &Token| token.text.chars().filter(|c| c.is_alphabetic()).count();
    let words = passage.iter().filter(|token| token.before != Break::None && letters(token) > 1).count();
    words.max(passage.iter().map(letters).sum::<usize>() / LETTERS_IN_A_LONG_WORD)
}

/// The end of a visible line that runs on past the edge of its cell or page.
fn overflows(passage: &[Token], previous: Option<&Word>, bytes: usize) -> bool {
    let cut_off = |token: &Token| {
        token.before != Break::Line
            && matches!(token.sight.appearance.hidden_by, Some(CLIPPED | OFF_THE_PAGE))
    };
    let first = passage[0].word;
    bytes <= LONGEST_OVERFLOW_BYTES
        && passage.iter().all(cut_off)
        && previous.is_some_and(|word| {
            word.style == first.style && word.span.gap_to(&first.span).abs() < word.span.em
        })
}

fn is_printers_mark(passage: &[Token], letters: &str) -> bool {
    passage.iter().all(|token| token.sight.appearance.hidden_by == Some(OFF_THE_PAGE))
        && letters.len() <= LONGEST_SLUG_BYTES
        && passage.iter().filter(|token| token.is_plain_word()).count() <= PLAIN_WORDS_IN_SLUG
        && SLUG.is_match(letters)
}
