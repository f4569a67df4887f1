//! The third pass: runs of blanks, and letters spaced out like `t h i s` or `t.h.i.s`.

use std::ops::Range;

use super::rewrite::{Rewriter, Rewritten};
use super::search::{Search, is_alphanumeric, is_letter, run_end};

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
    let mut before_lone_pairs = Search::new(bytes, 6, |block| {
        let characters = block.letters() | block.digits();
        let before_lone = !characters & (characters >> 1) & !(characters >> 2);
        // The next one is a gap of one, two or three bytes away.
        let is_followed =
            (before_lone >> 2) | (!(characters >> 3) & ((before_lone >> 3) | (before_lone >> 4)));
        before_lone & is_followed
    });
    let mut characters = Vec::new();
    let mut from = 0;
    let mut candidate = Some(0);
    while let Some(start) = candidate {
        characters.clear();
        characters.extend(lone_characters(bytes, start));
        from = characters.last().map_or(from, |&last| last + 1).max(start);
        if characters.iter().filter(|&&at| is_letter(bytes[at])).count() >= MIN_SPACED_LETTERS {
            collapse_blanks(bytes, done..start, &mut out);
            join(bytes, &characters, &mut out);
            done = from;
        }
        candidate = before_lone_pairs.next_from(from).map(|before| before + 1);
    }
    collapse_blanks(bytes, done..bytes.len(), &mut out);
    out.finish()
}

/// An underscore is a blank too: it parts the words of file names and identifiers.
fn collapse_blanks(bytes: &[u8], range: Range<usize>, out: &mut Rewriter) {
    let bytes = &bytes[..range.end];
    let mut runs = Search::new(bytes, 1, |block| {
        let (spaces, others) = (block.any_of(b" "), block.any_of(b"\t_"));
        others | (spaces & ((spaces | others) >> 1))
    });
    let mut at = range.start;
    while let Some(start) = runs.next_from(at) {
        at = run_end(bytes, start, |byte| matches!(byte, b' ' | b'\t' | b'_'));
        out.replace(start..at, " ");
    }
}

/// The offsets of the letters and digits from `start` on that each stand alone.
fn lone_characters(bytes: &[u8], start: usize) -> impl Iterator<Item = usize> {
    let is_in_word = |at: usize| bytes.get(at).is_some_and(|&byte| is_alphanumeric(byte) || !byte.is_ascii());
    std::iter::successors(Some(start), move |at| (at + 2..=at + 1 + MAX_GAP).find(|&next| is_in_word(next)))
        .take_while(move |&at| {
            bytes.get(at).is_some_and(|&byte| is_alphanumeric(byte)) && !is_in_word(at + 1)
        })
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
