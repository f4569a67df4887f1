//! The last pass: leet, and letters repeated three times or more.

use std::ops::Range;

use super::rewrite::{Rewriter, Rewritten};
use super::search::{Search, is_alphanumeric, is_digit, is_letter, run_end, run_start};

/// Anything longer is an identifier or encoded data.
const MAX_LEET_WORD: usize = 48;

/// The letter that leet writes this way. `1` also stands for `l`.
pub fn leet_letter(byte: u8) -> Option<u8> {
    Some(match byte {
        b'0' => b'o',
        b'1' | b'!' => b'i',
        b'3' => b'e',
        b'4' | b'@' => b'a',
        b'5' | b'$' => b's',
        b'6' | b'9' => b'g',
        b'7' => b't',
        b'8' => b'b',
        _ => return None,
    })
}

pub fn respell(text: &str) -> Rewritten<'_> {
    let bytes = text.as_bytes();
    let mut out = Rewriter::new(text);
    let mut oddities = Search::new(bytes, 2, |block| {
        let (letters, repeated) = (block.letters(), block.repeated());
        let stand_ins = block.digits() | block.any_of(b"@$!");
        (letters & repeated & (repeated >> 1)) | (letters & (stand_ins >> 1)) | (stand_ins & (letters >> 1))
    });
    let mut done = 0;
    while let Some(at) = oddities.next_from(done) {
        let token = run_start(bytes, done, at, is_in_word)..run_end(bytes, at, is_in_word);
        let word = token.start..run_start(bytes, token.start, token.end, |byte| byte == b'!');
        let leet = is_leet(bytes, word.clone());
        // Beside unmistakable leet, a short number is a word too: `70` is "to" and `41` is "AI".
        let stretch =
            if leet && is_interleaved(&bytes[word.clone()]) { with_numbers(bytes, done, word) } else { word };
        rewrite(bytes, stretch.clone(), leet, &mut out);
        done = stretch.end.max(token.end);
    }
    out.finish()
}

fn is_stand_in(byte: u8) -> bool {
    is_digit(byte) | (byte == b'@') | (byte == b'$') | (byte == b'!')
}

fn is_in_word(byte: u8) -> bool {
    is_letter(byte) | is_stand_in(byte)
}

/// Tells leet from ordinals, measures, Bates numbers and mail addresses.
fn is_leet(bytes: &[u8], range: Range<usize>) -> bool {
    let word = &bytes[range.clone()];
    if word.len() > MAX_LEET_WORD || !word.iter().all(|&byte| is_letter(byte) || leet_letter(byte).is_some())
    {
        return false;
    }
    let (number, suffix) = word.split_at(run_end(word, 0, |byte| is_digit(byte) || byte == b'$'));
    let is_measure = match (number, &suffix.to_ascii_lowercase()[..]) {
        ([], _) => false,
        ([.., b'1'], b"st") | ([.., b'3'], b"rd") | ([_, _, ..], b"s") => true,
        (_, unit) => matches!(unit, b"th" | b"am" | b"pm" | b"k" | b"m"),
    };
    let is_serial = !is_interleaved(word) && word.windows(5).any(|five| five.iter().all(u8::is_ascii_digit));
    let has_domain = matches!(bytes[range.end..], [b'.' | b'-', next, ..] if is_alphanumeric(next));
    !(is_measure || is_serial || (has_domain && word.contains(&b'@')))
}

/// Whether letters and their stand-ins take turns, as in `n0t` but not in `mp3`.
fn is_interleaved(word: &[u8]) -> bool {
    word.windows(2).filter(|pair| is_letter(pair[0]) != is_letter(pair[1])).count() > 1
}

/// Widens a word over the short numbers on either side of it.
fn with_numbers(bytes: &[u8], floor: usize, word: Range<usize>) -> Range<usize> {
    let is_short_number = |range: Range<usize>| {
        let continues = matches!(bytes[range.end..], [b'.' | b',' | b':' | b'/' | b'-', b'0'..=b'9', ..]);
        let is_leet_digit = |&byte: &u8| is_digit(byte) && leet_letter(byte).is_some();
        (1..=5).contains(&range.len()) && bytes[range].iter().all(is_leet_digit) && !continues
    };
    let Range { mut start, mut end } = word;
    while start > floor && bytes[start - 1] == b' ' {
        let previous = run_start(bytes, floor, start - 1, is_in_word);
        if !is_short_number(previous..start - 1) {
            break;
        }
        start = previous;
    }
    while bytes.get(end) == Some(&b' ') {
        let next_end = run_end(bytes, end + 1, is_in_word);
        if !is_short_number(end + 1..next_end) {
            break;
        }
        end = next_end;
    }
    start..end
}

fn rewrite(bytes: &[u8], range: Range<usize>, leet: bool, out: &mut Rewriter) {
    let letter = |byte: u8| leet_letter(byte).filter(|_| leet).unwrap_or(byte).to_ascii_lowercase();
    let mut at = range.start;
    for run in bytes[range].chunk_by(|&a, &b| letter(a) == letter(b)) {
        let (place, plain) = (at..at + run.len(), letter(run[0]));
        at = place.end;
        match run {
            _ if !is_letter(plain) => {}
            b"11" => out.replace(place, "ll"),
            b"www" | b"WWW" => {}
            [_, _, _, ..] => out.replace_with_char(place, plain.into()),
            _ => place
                .filter(|&i| !is_letter(bytes[i]))
                .for_each(|i| out.replace_with_char(i..i + 1, plain.into())),
        }
    }
}
