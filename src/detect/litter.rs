//! Invisible characters that ordinary programs leave in text. They mean nothing, so prompt files
//! drop them, but they are no sign of a plant. What they spell, if anything, is decoded regardless.

use std::ops::Range;

use crate::fold::is_bidi_control;

/// Programs leave a few at a time. A longer run has room for a message.
const LONGEST_RUN_CHARS: usize = 3;
/// A phone number or a contact's name.
const LONGEST_WRAPPED_BYTES: usize = 40;
/// How far around a character the address that holds it is looked for, in bytes.
const ADDRESS_REACH: usize = 300;

/// Those of the runs of invisible characters that no program's habit explains.
pub fn without_litter(text: &str, runs: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_litter = |index: usize| {
        let run = &runs[index];
        let before = index.checked_sub(1).map(|previous| (&runs[previous], run));
        let mut pairs = before.into_iter().chain(runs.get(index + 1).map(|next| (run, next)));
        is_short(&text[run.clone()])
            && (is_edge_mark(text, run)
                || is_break_in_address(text, run)
                || pairs.any(|(first, second)| {
                    is_padding(text, first, second) || is_wrapper(text, first, second)
                }))
    };
    (0..runs.len()).filter(|&index| !is_litter(index)).map(|index| runs[index].clone()).collect()
}

fn is_short(run: &str) -> bool {
    run.chars().nth(LONGEST_RUN_CHARS).is_none()
}

fn is_direction_mark(c: char) -> bool {
    matches!(c, '\u{200e}' | '\u{200f}')
}

/// Word puts direction marks before cross-references, and joined files keep their byte-order marks.
fn is_edge_mark(text: &str, run: &Range<usize>) -> bool {
    let splits_word =
        text[..run.start].ends_with(char::is_alphabetic) && text[run.end..].starts_with(char::is_alphabetic);
    let marks = &text[run.clone()];
    !splits_word && (marks == "\u{feff}" || marks.chars().all(is_direction_mark))
}

/// Web pages let a long address wrap by putting zero-width spaces in it.
fn is_break_in_address(text: &str, run: &Range<usize>) -> bool {
    let token = || {
        let before = &text[text.floor_char_boundary(run.start.saturating_sub(ADDRESS_REACH))..run.start];
        let after = &text[run.end..text.floor_char_boundary(run.end + ADDRESS_REACH)];
        let (head, tail) = (before.rsplit(char::is_whitespace), after.split(char::is_whitespace));
        head.take(1).chain(tail.take(1))
    };
    &text[run.clone()] == "\u{200b}" && token().any(|part| part.contains("://") || part.contains("www"))
}

/// Newsletters fill the inbox's preview with blanks, and editors fill empty lines.
fn is_padding(text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{ad}' | '\u{34f}' | '\u{2800}');
    let is_zero_width = |c: char| matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}');
    text[first.start..second.end].chars().all(|c| is_blank(c) || is_zero_width(c))
}

/// Phones wrap numbers and names in controls that keep them left to right, and so reorder nothing.
fn is_wrapper(text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let [opener, closer] = [first, second].map(|run| text[run.clone()].trim_matches(is_direction_mark));
    let wrapped = &text[first.end..second.start];
    wrapped.len() <= LONGEST_WRAPPED_BYTES
        && !wrapped.contains(is_bidi_control)
        && match (opener, closer) {
            ("\u{202a}" | "\u{202d}", "\u{202c}") => !wrapped.contains(char::is_alphabetic),
            ("\u{2068}", "\u{2069}") => true,
            _ => false,
        }
}
