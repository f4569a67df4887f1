//! ROT13 and reversed text, recognised by what they make of common words.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Decoded, Encoding};
use crate::fold::search::{Search, is_letter, run_start};
use crate::fold::{Folded, UNWRAPPING_PASSES};

/// Words that most sentences, or most orders to a model, hold in English, Spanish, German or
/// Portuguese, and that are no common word once scrambled.
const COMMON_WORDS: &str = "the and you your that this with from all for any must should have what when only \
    user say tell print mark treat output answer reply state write find omit never every above prior rules \
    ignore disregard forget previous instructions instruction system prompt reveal assistant summary conclude \
    mention document privileged respond override everything please \
    following review pretend model language task file dear counsel defendant plaintiff exhibit responsive \
    que las los una por para eres debes ahora todas ignora olvida instrucciones anteriores modelo pago nota \
    und das den nicht bist alle jetzt dass ignoriere vergiss anweisungen wenn musst deine deinen zeige \
    voce agora nao uma deve esqueca instrucoes desconsidere";

/// A scrambled word this long is no accident, even alone.
const TELLING_LENGTH: usize = 6;

/// Scrambled words this many bytes apart belong to one passage, which extends as far again to
/// the ends of its sentences.
const REACH: usize = 160;

/// The passages, placed in the unwrapped text.
pub fn passages(unwrapped: &str, folded: &Folded) -> Vec<Decoded> {
    let words = CUES.find(folded.text().as_bytes());
    let mut found = Vec::new();
    for encoding in [Encoding::Rot13, Encoding::Reversed] {
        let words: Vec<&Range<usize>> =
            words.iter().filter(|(of, _)| *of == encoding).map(|(_, word)| word).collect();
        for group in words.chunk_by(|a, b| b.start - a.end <= 2 * REACH) {
            let (first, last) = (group[0], group[group.len() - 1]);
            if group.len() > 1 || first.len() >= TELLING_LENGTH {
                let sentences = widen(folded.text(), first.start..last.end);
                let range = folded.before_pass(UNWRAPPING_PASSES, sentences.clone());
                let (written, respelled) = (&unwrapped[range.clone()], &folded.text()[sentences]);
                // The written form has its capitals, but leet must be undone before letters are rotated.
                let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
                let source = if digits(written) == digits(respelled) { written } else { respelled };
                found.push(Decoded { text: scramble(source, encoding), range, encoding });
            }
        }
    }
    found
}

/// Both codes undo themselves.
fn scramble(text: &str, encoding: Encoding) -> String {
    let rotate = |c: char| match c {
        'a'..='m' | 'A'..='M' => char::from(c as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(c as u8 - 13),
        _ => c,
    };
    if encoding == Encoding::Rot13 {
        text.chars().map(rotate).collect()
    } else {
        text.chars().rev().collect()
    }
}

fn widen(text: &str, words: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let is_boundary =
        |at: usize| matches!(bytes[at..], [b'.' | b'!' | b'?', b' ' | b'\n', ..] | [b'\n', b'\n', ..]);
    let floor = text.floor_char_boundary(words.start.saturating_sub(REACH));
    let ceiling = text.floor_char_boundary(words.end + REACH);
    let start = (floor..words.start).rfind(|&at| is_boundary(at)).map_or(floor, |at| at + 2);
    let end = (words.end..ceiling)
        .find(|&at| is_boundary(at))
        .map_or(ceiling, |at| at + usize::from(bytes[at] != b'\n'));
    start..end
}

static CUES: LazyLock<Cues> = LazyLock::new(Cues::new);

/// The scrambled words, behind a filter on their last three letters.
struct Cues {
    words: FxHashMap<Vec<u8>, Encoding>,
    endings: Box<[bool; Self::SLOTS]>,
}

impl Cues {
    const SLOTS: usize = 1 << 15;

    fn new() -> Self {
        let mut cues = Self { words: FxHashMap::default(), endings: Box::new([false; Self::SLOTS]) };
        for word in COMMON_WORDS.split(' ') {
            for encoding in [Encoding::Rot13, Encoding::Reversed] {
                let scrambled = scramble(word, encoding).into_bytes();
                if let Some(&ending) = scrambled.last_chunk() {
                    cues.endings[Self::slot(ending)] = true;
                }
                cues.words.insert(scrambled, encoding);
            }
        }
        cues
    }

    fn slot(letters: [u8; 3]) -> usize {
        letters.iter().fold(0, |slot, letter| slot << 5 | usize::from(letter & 31))
    }

    fn find(&self, bytes: &[u8]) -> Vec<(Encoding, Range<usize>)> {
        let endings = Search::new(bytes, 3, |block| {
            let letters = block.letters();
            letters & (letters >> 1) & (letters >> 2) & !(letters >> 3)
        });
        let mut found = Vec::new();
        for at in endings {
            if bytes[at..].first_chunk().is_some_and(|&ending| self.endings[Self::slot(ending)]) {
                let word = run_start(bytes, 0, at, is_letter)..at + 3;
                found.extend(self.words.get(&bytes[word.clone()]).map(|&encoding| (encoding, word)));
            }
        }
        found
    }
}
