//! The second pass: hard wraps, hyphenation, pleading-paper line numbers and `>` quoting.

use super::rewrite::{Rewriter, Rewritten};
use super::search::{Search, is_alphanumeric, is_digit, run_end, run_start};

/// Pleading paper counts to 28 or so on each page; some transcripts count on into the hundreds.
const LINE_NUMBER_DIGITS: usize = 3;

pub fn unwrap(text: &str) -> Rewritten<'_> {
    let bytes = text.as_bytes();
    let mut out = Rewriter::new(text);
    let mut numbering = Numbering::default();
    let mut at = margin_end(bytes, 0, &mut numbering);
    out.delete(0..at);
    let mut line_ends = Search::new(bytes, 0, |block| block.within(b'\n', b'\r'));
    while let Some(line_end) = line_ends.next_from(at) {
        let start = run_start(bytes, at, line_end, is_blank);
        let (mut end, mut breaks) = (line_end, 0);
        while bytes.get(end).is_some_and(|&byte| is_break(byte)) {
            let length = if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
            end = margin_end(bytes, end + length, &mut numbering);
            breaks += 1;
        }
        let next = bytes.get(end).copied().unwrap_or(b'.');
        // Before a blank line, `=` is the padding of base64.
        let ends_a_blob = breaks > 1 && bytes[at..start].ends_with(b"=");
        if is_hyphenated(&bytes[at..start], next) && !ends_a_blob {
            out.delete(start - 1..end);
        } else {
            let joint = match (breaks > 1, next) {
                (true, b'a'..=b'z') | (false, b'A'..=b'Z') => "\n",
                (true, _) => "\n\n",
                (false, _) => " ",
            };
            out.replace(start..end, joint);
        }
        at = end;
    }
    out.finish()
}

fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n'..=b'\r')
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// Whether a line ends in the middle of a word. Quoted-printable mail marks that with `=`.
fn is_hyphenated(line: &[u8], next: u8) -> bool {
    let &[.., last, b'-' | b'='] = line else { return false };
    let starts_a_name = last.is_ascii_lowercase() && next.is_ascii_uppercase();
    let is_range = is_digit(last) && is_digit(next);
    is_alphanumeric(last) && is_alphanumeric(next) && !starts_a_name && !is_range
}

/// Where a line's own text starts, after its indent, quoting and number.
fn margin_end(bytes: &[u8], line_start: usize, numbering: &mut Numbering) -> usize {
    let after_quoting = |from| run_end(bytes, from, |byte| is_blank(byte) || byte == b'>');
    let start = after_quoting(line_start);
    match line_number(bytes, start) {
        Some((number, end)) if numbering.accepts(number, &bytes[end..]) => after_quoting(end),
        _ => start,
    }
}

/// A short number that stands alone at an offset, and its end.
fn line_number(bytes: &[u8], start: usize) -> Option<(u32, usize)> {
    let end = run_end(bytes, start, is_digit);
    let stands_alone = bytes.get(end).is_none_or(|&byte| is_blank(byte) || is_break(byte) || byte == b'|');
    ((1..=LINE_NUMBER_DIGITS).contains(&(end - start)) && stands_alone).then(|| {
        let number = bytes[start..end].iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        (number, run_end(bytes, end, |byte| byte == b'|'))
    })
}

/// Tells line numbers from figures that a wrap left at the start of a line: they count up.
#[derive(Default)]
struct Numbering {
    last: Option<u32>,
}

impl Numbering {
    /// How far ahead the next number is looked for: two long lines.
    const LOOKAHEAD: usize = 300;

    fn accepts(&mut self, number: u32, rest: &[u8]) -> bool {
        let ahead = &rest[..rest.len().min(Self::LOOKAHEAD)];
        let is_next = |line_end: usize| {
            let start = run_end(ahead, line_end + 1, |byte| is_blank(byte) || byte == b'>');
            line_number(ahead, start).is_some_and(|(next, _)| next == number + 1)
        };
        let accepted = self.last.is_some_and(|last| last + 1 == number)
            || memchr::memchr_iter(b'\n', ahead).take(2).any(is_next);
        if accepted {
            self.last = Some(number);
        }
        accepted
    }
}
