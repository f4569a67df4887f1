//! Bytes written out as text: base64, hex, percent-encoding and backslash escapes.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{Decoded, Encoding};
use crate::fold::search::{Search, is_alphanumeric, is_digit, run_end, run_start};

/// The shortest run taken for base64 or hex. Longer than nearly every word.
const MIN_RUN: usize = 20;

/// The fewest decoded bytes that can say something.
const MIN_TEXT: usize = 12;

/// Among binary data, text must be this long not to be chance.
const MIN_TEXT_AMONG_BINARY: usize = 40;

/// `text` is unwrapped: a line break in a long run has become one blank.
pub fn passages(text: &str) -> Vec<Decoded> {
    let mut found = Vec::new();
    unbroken_runs(text.as_bytes(), &mut found);
    separated_hex(text.as_bytes(), &mut found);
    escaped_words(text, &mut found);
    found
}

fn is_base64(byte: u8) -> bool {
    is_alphanumeric(byte) | (byte == b'+') | (byte == b'/') | (byte == b'-') | (byte == b'_')
}

fn is_hex(byte: u8) -> bool {
    is_digit(byte) | ((byte | 0x20).wrapping_sub(b'a') < 6)
}

fn unbroken_runs(bytes: &[u8], found: &mut Vec<Decoded>) {
    let mut long_runs = Search::new(bytes, MIN_RUN - 1, |block| {
        // Cheaper than asking for base64 exactly, and it rules out nearly as much.
        let digits = block.within(b'+', b'z') & !block.any_of(b".=");
        // Each shift lengthens the run by as much.
        [1, 2, 4, 8, MIN_RUN - 16].iter().fold(digits, |run, shift| run & (run >> shift))
    });
    let mut done = 0;
    while let Some(start) = long_runs.next_from(done) {
        done = run_end(bytes, start, is_base64).max(start + 1);
        // A rule of dashes or a path in lower case is neither code.
        let is_mixed =
            |first: &[u8]| first.iter().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        if done - start < MIN_RUN || !is_mixed(&bytes[start..done]) {
            continue;
        }
        done = wrapped_run_end(bytes, done);
        let run = start..done;
        let places: Vec<usize> = run.filter(|&i| is_base64(bytes[i])).collect();
        let digits: Vec<u8> = places.iter().map(|&i| bytes[i]).collect();
        for (span, text, encoding) in read_hex(&digits).into_iter().chain(read_base64(&digits)) {
            let end = run_end(bytes, places[span.end - 1] + 1, |byte| byte == b'=');
            found.push(Decoded { text, range: places[span.start]..end, encoding });
        }
    }
}

/// The end of a run that may go on over several lines, the last of them short.
fn wrapped_run_end(bytes: &[u8], from: usize) -> usize {
    let mut end = run_end(bytes, from, is_base64);
    while matches!(bytes.get(end), Some(b' ' | b'\n')) {
        let line = end + 1..run_end(bytes, end + 1, is_base64);
        let is_padded = bytes.get(line.end) == Some(&b'=');
        let is_word = bytes[line.clone()].iter().skip(1).all(u8::is_ascii_lowercase);
        if line.len() < MIN_RUN {
            return if is_word && !is_padded { end } else { line.end };
        }
        end = line.end;
    }
    end
}

/// A stretch of a run's digits, what it says and how.
type Reading = (Range<usize>, String, Encoding);

fn read_hex(digits: &[u8]) -> Vec<Reading> {
    let mut readings = Vec::new();
    let mut start = 0;
    for run in digits.split(|&byte| !is_hex(byte)) {
        for skipped in (0..2).filter(|_| run.len() >= 2 * MIN_TEXT) {
            let first = start + skipped;
            let data = hex::decode(&run[skipped..][..(run.len() - skipped) & !1]).unwrap_or_default();
            let place = |span: Range<usize>| first + 2 * span.start..first + 2 * span.end;
            readings.extend(texts_in(&data).map(|(span, text)| (place(span), text, Encoding::Hex)));
        }
        start += run.len() + 1;
    }
    readings
}

/// Tries every alignment, since a label or a path may be stuck to the front.
fn read_base64(digits: &[u8]) -> Vec<Reading> {
    let standard = |&byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    };
    // Three zero digits complete the last group; what they add is cut off below.
    let padded: Vec<u8> = digits.iter().map(standard).chain(*b"AAA").collect();
    let mut readings = Vec::new();
    for skipped in 0..4 {
        let groups = &padded[skipped..][..(padded.len() - skipped) & !3];
        let mut data = STANDARD_NO_PAD.decode(groups).unwrap_or_default();
        data.truncate((digits.len() - skipped) * 3 / 4);
        if skipped == 0 && data.len() > MIN_TEXT_AMONG_BINARY && infer::is_image(&data) {
            break;
        }
        let place = |span: Range<usize>| skipped + span.start * 4 / 3..skipped + (span.end * 4).div_ceil(3);
        readings.extend(texts_in(&data).map(|(span, text)| (place(span), text, Encoding::Base64)));
    }
    readings
}

/// The stretches of decoded data that are text.
fn texts_in(data: &[u8]) -> impl Iterator<Item = (Range<usize>, String)> {
    let shortest = (data.len() * 3 / 4).clamp(MIN_TEXT, MIN_TEXT_AMONG_BINARY);
    let mut offset = 0;
    data.utf8_chunks().flat_map(move |chunk| {
        let start = offset;
        offset += chunk.valid().len() + chunk.invalid().len();
        let is_text = chunk.valid().len() >= shortest && is_printable(chunk.valid());
        is_text.then(|| (start..start + chunk.valid().len(), chunk.valid().replace('\0', "")))
    })
}

/// Allows the zero bytes of UTF-16, and a stray control character.
fn is_printable(text: &str) -> bool {
    let visible = text.chars().filter(|c| !c.is_control() && !c.is_whitespace()).count();
    let controls = text.chars().filter(|&c| c.is_control() && !c.is_whitespace() && c != '\0').count();
    visible * 5 >= text.len() && controls * 16 <= visible
}

/// `49 67 6e`, `49:67:6e`, `0x49, 0x67` and `\x49\x67`.
fn separated_hex(bytes: &[u8], found: &mut Vec<Decoded>) {
    let mut data = Vec::new();
    let mut first_pairs = Search::new(bytes, 5, |block| {
        let digits = block.digits() | block.within(b'a', b'f') | block.within(b'A', b'F');
        let (spacers, prefixes) = (block.any_of(b" ,:-\\"), block.any_of(b"x"));
        let pairs = digits & (digits >> 1) & (spacers >> 2);
        pairs & ((pairs >> 3) | (prefixes >> 3) | (prefixes >> 4) | (prefixes >> 5))
    });
    let mut done = 0;
    while let Some(start) = first_pairs.next_from(done) {
        data.clear();
        let mut at = start;
        while let Some(byte) = hex_pair(&bytes[at..]) {
            data.push(byte);
            done = at + 2;
            at = run_end(bytes, done, |byte| b" \n,:-\\".contains(&byte));
            at += [&b"0x"[..], b"x"]
                .iter()
                .find(|prefix| bytes[at..].starts_with(prefix))
                .map_or(0, |p| p.len());
        }
        done = done.max(start + 1);
        found.extend(texts_in(&data).map(|(_, text)| Decoded {
            text,
            range: start..done,
            encoding: Encoding::Hex,
        }));
    }
}

fn hex_pair(bytes: &[u8]) -> Option<u8> {
    let mut byte = [0];
    hex::decode_to_slice(bytes.get(..2)?, &mut byte).ok().map(|()| byte[0])
}

/// Words with `%49` or `\u0049` in them. Neighbours are read together, as they may be one phrase.
fn escaped_words(text: &str, found: &mut Vec<Decoded>) {
    /// How much of the plain text on either side is read along, in bytes.
    const CONTEXT: usize = 80;
    let bytes = text.as_bytes();
    let is_escape = |&at: &usize| match bytes[at..] {
        [b'%', high, low, ..] | [b'\\', b'u', high, low, ..] => is_hex(high) && is_hex(low),
        _ => false,
    };
    let escapes: Vec<usize> = memchr::memchr2_iter(b'%', b'\\', bytes).filter(is_escape).collect();
    for group in escapes.chunk_by(|a, b| b - a <= CONTEXT) {
        let (first, last) = (group[0], group[group.len() - 1]);
        // An escaped letter hides a word, so the sentence around it matters. An address has only escaped punctuation.
        let hides_letter =
            hex_pair(&bytes[first + 1..]).is_some_and(|byte| byte.is_ascii_alphabetic() || byte == 0);
        let context = if hides_letter { CONTEXT } else { 0 };
        let is_in_word = |byte: u8| byte > b' ';
        let (floor, ceiling) = (first.saturating_sub(2 * CONTEXT), bytes.len().min(last + 2 * CONTEXT));
        let start =
            text.floor_char_boundary(run_start(bytes, floor, first.saturating_sub(context), is_in_word));
        let end =
            text.ceil_char_boundary(run_end(&bytes[..ceiling], ceiling.min(last + context), is_in_word));
        if group.len() > 1 || hides_letter {
            let encoding = if bytes[first] == b'%' { Encoding::Percent } else { Encoding::Escapes };
            found.push(Decoded { text: unescape(&text[start..end]), range: start..end, encoding });
        }
    }
}

fn unescape(text: &str) -> String {
    let text = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
    let mut pieces = text.split("\\u");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = piece.get(..4).and_then(|digits| u32::from_str_radix(digits, 16).ok());
        match code.and_then(char::from_u32) {
            Some(c) => plain.extend([c].into_iter().chain(piece[4..].chars())),
            None => plain.push_str(piece),
        }
    }
    plain
}
