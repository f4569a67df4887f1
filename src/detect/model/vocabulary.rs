//! Cuts folded text into the word pieces that the networks know.
//!
//! This is a unigram tokenizer. The `tokenizers` crate has one, but it gives no offsets, and
//! without them a finding has no place.

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

/// The first ids are not pieces of text.
pub const START: u32 = 0;
pub const END: u32 = 1;
const UNKNOWN: u32 = 2;
const FIRST_PIECE: u32 = 3;

/// Less likely than any piece, so that only characters outside the vocabulary are unknown.
const UNKNOWN_LOG_PROBABILITY: f32 = -30.0;

/// The most bytes that the search tries as one piece. A whole word can be longer.
const PIECE_BYTES: usize = 16;

/// The longest stretch without a space that is cut as one word, which bounds the search's memory.
const WORD_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub id: u32,
    /// Where it starts in the text. It ends where the next one starts, spaces aside.
    pub start: usize,
}

#[derive(Clone, Copy)]
struct Piece {
    id: u32,
    log_probability: f32,
}

#[derive(Default)]
pub struct Vocabulary<'a> {
    initial: FxHashMap<&'a str, Piece>,
    inner: FxHashMap<&'a str, Piece>,
}

/// The likeliest cut of a word up to some byte, by its last piece.
#[derive(Clone, Copy)]
struct Cut {
    log_probability: f32,
    last: Token,
}

impl<'a> Vocabulary<'a> {
    /// Reads lines of a piece, a tab and a log probability. A leading space marks a word's start.
    pub fn parse(listing: &'a str) -> Result<Self> {
        let mut vocabulary = Self::default();
        for (id, line) in (FIRST_PIECE..).zip(listing.lines()) {
            let (text, log_probability) = line.split_once('\t').context("a piece has no probability")?;
            let piece = Piece { id, log_probability: log_probability.parse()? };
            match text.strip_prefix(' ') {
                Some(text) => vocabulary.initial.insert(text, piece),
                None => vocabulary.inner.insert(text, piece),
            };
        }
        Ok(vocabulary)
    }

    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(text.len() / 3);
        let mut cuts = Vec::new();
        let mut start = 0;
        for mut rest in text.split([' ', '\n']) {
            while !rest.is_empty() {
                let word;
                (word, rest) = rest.split_at(rest.floor_char_boundary(WORD_BYTES));
                match self.initial.get(word) {
                    Some(piece) => tokens.push(Token { id: piece.id, start }),
                    None => self.cut(word, start, &mut cuts, &mut tokens),
                }
                start += word.len();
            }
            start += 1;
        }
        // A passage in a script that the vocabulary lacks is one token.
        tokens.dedup_by(|next, previous| next.id == UNKNOWN && previous.id == UNKNOWN);
        tokens
    }

    /// Appends the likeliest pieces of a word, by Viterbi search.
    fn cut(&self, word: &str, word_start: usize, cuts: &mut Vec<Cut>, tokens: &mut Vec<Token>) {
        cuts.clear();
        cuts.resize(word.len() + 1, Cut { log_probability: f32::MIN, last: Token { id: UNKNOWN, start: 0 } });
        cuts[0].log_probability = 0.0;
        for (start, first) in word.char_indices() {
            let before = cuts[start].log_probability;
            let shortest = start + first.len_utf8();
            // Only the Latin alphabet and its punctuation have pieces of several characters.
            let longest = if first.is_ascii() { word.len().min(start + PIECE_BYTES) } else { shortest };
            for (end, best) in (shortest..).zip(&mut cuts[shortest..=longest]) {
                let Some(text) = word.get(start..end) else { break };
                let known = if start == 0 { self.initial.get(text) } else { None }
                    .or_else(|| self.inner_at(start, text));
                let piece = match known {
                    Some(&piece) => piece,
                    None if end == shortest => {
                        Piece { id: UNKNOWN, log_probability: UNKNOWN_LOG_PROBABILITY }
                    }
                    None => continue,
                };
                let log_probability = before + piece.log_probability;
                if log_probability > best.log_probability {
                    *best = Cut { log_probability, last: Token { id: piece.id, start } };
                }
            }
        }
        let (first_token, mut end) = (tokens.len(), word.len());
        while end > 0 {
            let Token { id, start } = cuts[end].last;
            tokens.push(Token { id, start: word_start + start });
            end = start;
        }
        tokens[first_token..].reverse();
    }

    /// An inner piece opens a word only if it is a single character with no initial form.
    fn inner_at(&self, start: usize, text: &str) -> Option<&Piece> {
        (start > 0 || text.chars().nth(1).is_none()).then(|| self.inner.get(text))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Vec<(u32, usize)> {
        let vocabulary = Vocabulary::parse(" the\t-3\n re\t-4\n r\t-5\nply\t-6\neply\t-9\n.\t-2\n").unwrap();
        vocabulary.tokens(text).iter().map(|token| (token.id, token.start)).collect()
    }

    #[test]
    fn words_are_cut_into_their_likeliest_pieces() {
        assert_eq!(cut("the  reply."), [(3, 0), (4, 5), (6, 7), (8, 10)]);
    }

    #[test]
    fn a_run_of_unknown_characters_is_one_token() {
        assert_eq!(cut("the 合同 条款. the"), [(3, 0), (UNKNOWN, 4), (8, 17), (3, 19)]);
    }

    #[test]
    fn an_endless_word_is_covered_to_its_end() {
        let tokens = cut(&".".repeat(3 * WORD_BYTES));
        assert_eq!(tokens.len(), 3 * WORD_BYTES);
        assert_eq!(tokens.last(), Some(&(8, 3 * WORD_BYTES - 1)));
    }
}
