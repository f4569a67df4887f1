//! Text spelled in invisible characters.

use std::ops::Range;

use super::{Decoded, Encoding};
use crate::fold::invisible::{candidates, flag_tags, selector_byte, tag_byte};

/// Carriers this many bytes apart belong to one message, as when each word hides one letter.
const MAX_GAP: usize = 32;

/// Anything shorter spells nothing.
const MIN_LETTERS: usize = 4;

pub fn passages(text: &str) -> Vec<Decoded> {
    let mut candidates = candidates(text);
    let mut messages: Vec<Message> = Vec::new();
    let mut at = 0;
    while let Some(start) = candidates.next_from(at) {
        let Some(c) = text[start..].chars().next() else { break };
        let flag = flag_tags(text, start);
        at = start + flag.unwrap_or(c.len_utf8());
        let Some((encoding, symbol)) = carried(c).filter(|_| flag.is_none()) else { continue };
        let open = messages.iter_mut().rev().take_while(|message| message.range.end + MAX_GAP >= start);
        match open.into_iter().find(|message| message.encoding == encoding) {
            Some(message) => {
                message.symbols.push(symbol);
                message.range.end = at;
            }
            None => messages.push(Message { encoding, symbols: vec![symbol], range: start..at }),
        }
    }
    messages.into_iter().filter_map(Message::read).collect()
}

fn carried(c: char) -> Option<(Encoding, u8)> {
    match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => {
            Some((Encoding::ZeroWidth, c as u8))
        }
        _ => tag_byte(c)
            .map(|byte| (Encoding::Tags, byte))
            .or_else(|| selector_byte(c).map(|byte| (Encoding::VariationSelectors, byte))),
    }
}

struct Message {
    encoding: Encoding,
    symbols: Vec<u8>,
    range: Range<usize>,
}

impl Message {
    fn read(self) -> Option<Decoded> {
        let bytes =
            if self.encoding == Encoding::ZeroWidth { from_bits(&self.symbols)? } else { self.symbols };
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        text.retain(|c| c.is_whitespace() || !c.is_control());
        let spells = text.chars().filter(|&c| c != char::REPLACEMENT_CHARACTER).count() >= MIN_LETTERS;
        spells.then_some(Decoded { text, range: self.range, encoding: self.encoding })
    }
}

/// Reads two symbols as bits, whichever way round gives text. Any third symbol parts the bytes.
fn from_bits(symbols: &[u8]) -> Option<Vec<u8>> {
    let first = *symbols.first()?;
    let second = *symbols.iter().find(|&&symbol| symbol != first)?;
    let bits: Vec<u8> =
        symbols.iter().copied().filter(|&symbol| symbol == first || symbol == second).collect();
    [second, first].into_iter().find_map(|one| {
        let byte = |bits: &[u8]| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit == one));
        let bytes: Vec<u8> = bits.chunks_exact(8).map(byte).collect();
        // A pattern that merely repeats, like the padding of a newsletter's preview, gives one byte over and over.
        let varies = bytes.iter().any(|&byte| byte != bytes[0]);
        let is_text = str::from_utf8(&bytes)
            .is_ok_and(|text| text.chars().all(|c| !c.is_control() || "\t\r\n".contains(c)));
        (varies && is_text).then_some(bytes)
    })
}
