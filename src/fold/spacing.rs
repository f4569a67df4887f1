//! The third pass: runs of blanks, and letters spaced out like `t h i s` or `t.h.i.s`.

use std::ops::Range;

use super::rewrite::{Rewriter, Rewritten};
use super::search::{find, is_alphanumeric, is_letter, run_end};

/// Fewer lone letters than this are initials or a list.
const MIN_SPACED_LETTERS: usize = 4;

/// A longer run is a sentence whose word breaks are lost. It stays spaced, which lets a rule find
/// a word boundary anywhere in it.
const MAX_WORD_LETTERS: usize = 20;

/// The widest gap between two spaced-out characters.
const MAX_GAP: usize = 8;

pub fn close_up(text: &str) -> Rewritten<'_> {
    let bytes = text.as_bytes();
    let mut out = Rewriter::new(text);
    let mut done = 0;
    // Two lone characters in a row, with gaps of one, two or three bytes.
    let may_be_spaced = |window: [u8; 7]| {
        let [before, first, gap, a, b, c, d] = window.map(is_alphanumeric);
        !before & first & !gap & ((a & !b) | (!a & b & !c) | (!a & !b & c & !d))
    };
    let mut from = 0;
    let mut candidate = Some(0);
    while let Some(start) = candidate {
        let characters = lone_characters(bytes, start);
        from = characters.last().map_or(from, |&last| last + 1).max(start);
        if characters.iter().filter(|&&at| is_letter(bytes[at])).count() >= MIN_SPACED_LETTERS {
            collapse_blanks(bytes, done..start, &mut out);
            join(bytes, &characters, &mut out);
            done = from;
        }
        candidate = find(bytes, from, may_be_spaced).map(|before| before + 1);
    }
    collapse_blanks(bytes, done..bytes.len(), &mut out);
    out.finish()
}

/// An underscore is a blank too: it parts the words of file names and identifiers.
fn collapse_blanks(bytes: &[u8], range: Range<usize>, out: &mut Rewriter) {
    let is_blank = |byte: u8| (byte == b' ') | (byte == b'\t') | (byte == b'_');
    let bytes = &bytes[..range.end];
    let mut at = range.start;
    while let Some(start) = find(bytes, at, |[a, b]| is_blank(a) & ((a != b' ') | is_blank(b))) {
        at = run_end(bytes, start, is_blank);
        out.replace(start..at, " ");
    }
}

/// The offsets of the letters and digits from `start` on that each stand alone.
fn lone_characters(bytes: &[u8], start: usize) -> Vec<usize> {
    let is_part_of_word =
        |at: usize| bytes.get(at).is_some_and(|&byte| is_alphanumeric(byte) || !byte.is_ascii());
    let mut characters = Vec::new();
    let mut at = start;
    while bytes.get(at).is_some_and(|&byte| is_alphanumeric(byte)) && !is_part_of_word(at + 1) {
        characters.push(at);
        match (at + 2..=at + 1 + MAX_GAP).find(|&next| is_part_of_word(next)) {
            Some(next) => at = next,
            None => break,
        }
    }
    characters
}

/// Takes out the gap that spaces the letters. Any other gap parts words, and keeps its punctuation.
fn join(bytes: &[u8], characters: &[usize], out: &mut Rewriter) {
    let gaps: Vec<Range<usize>> = characters.windows(2).map(|pair| pair[0] + 1..pair[1]).collect();
    let spacer = spacer(bytes, &gaps);
    let is_spacer = |gap: &Range<usize>| {
        &bytes[gap.clone()] == spacer || (spacer == b" " && bytes[gap.clone()] == *b"\n")
    };
    if gaps.iter().filter(|gap| is_spacer(gap)).count() + 1 < MIN_SPACED_LETTERS {
        return;
    }
    for word in gaps.split_inclusive(|gap| !is_spacer(gap)) {
        for gap in word {
            if !is_spacer(gap) {
                out.replace(gap.clone(), &word_break(&bytes[gap.clone()], spacer));
            } else if word.len() > MAX_WORD_LETTERS {
                out.replace(gap.clone(), " ");
            } else {
                out.delete(gap.clone());
            }
        }
    }
}

/// The commonest of the first gaps.
fn spacer<'a>(bytes: &'a [u8], gaps: &[Range<usize>]) -> &'a [u8] {
    let sample = || gaps.iter().take(MAX_WORD_LETTERS).map(|gap| &bytes[gap.clone()]);
    sample().max_by_key(|&gap| sample().filter(|&other| other == gap).count()).unwrap_or_default()
}

fn word_break(gap: &[u8], spacer: &[u8]) -> String {
    let is_kept = |byte: &&u8| **byte == b'\n' || (byte.is_ascii_punctuation() && !spacer.contains(byte));
    let mut kept: String = gap.iter().filter(is_kept).map(|&byte| char::from(byte)).collect();
    let is_inside_word = !kept.is_empty() && gap.len() <= 2 * spacer.len() + 1 && kept != "," && kept != ":";
    if !is_inside_word && !kept.ends_with('\n') {
        kept.push(' ');
    }
    kept
}
