//! Picks the passages that bear on a question.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use super::Exhibit;
use crate::exhibit::Field;
use crate::quote::{Span, break_near};

const CHUNK_CHARS: usize = 1_200;
const LONGEST_CHUNK_CHARS: usize = 1_800;
const QUOTED_CHARS: usize = 1_500;
const MOST_TERMS: usize = 24;
const SHORTEST_TERM_CHARS: usize = 3;
/// How many of the longest terms are tried as substrings when no whole word matches.
const FALLBACK_TERMS: usize = 3;

/// The terms of a question.
#[derive(Clone, Debug)]
pub struct Question {
    /// Longest first.
    terms: Vec<String>,
}

/// Orders passages: any whole-word hit outranks any number of substring hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Relevance {
    words: usize,
    substrings: usize,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

impl Question {
    pub fn new(question: &str) -> Self {
        let mut terms: Vec<String> = Vec::new();
        for word in words(&question.to_lowercase()).filter(|word| word.chars().count() >= SHORTEST_TERM_CHARS)
        {
            if terms.len() < MOST_TERMS && !terms.iter().any(|term| term == word) {
                terms.push(word.into());
            }
        }
        terms.sort_by_key(|term| Reverse(term.chars().count()));
        Self { terms }
    }

    fn relevance(&self, passage: &str) -> Relevance {
        let passage = passage.to_lowercase();
        let is_whole_word = |term: &&String| {
            passage.match_indices(term.as_str()).any(|(at, _)| {
                !passage[..at].ends_with(char::is_alphanumeric)
                    && !passage[at + term.len()..].starts_with(char::is_alphanumeric)
            })
        };
        match self.terms.iter().filter(is_whole_word).count() {
            0 => {
                let longest = self.terms.iter().take(FALLBACK_TERMS);
                Relevance { words: 0, substrings: longest.filter(|term| passage.contains(*term)).count() }
            }
            words => Relevance { words, substrings: 0 },
        }
    }

    /// The part of a chunk that is quoted: its start, unless only its end bears on the question.
    fn clip(&self, text: &str, chunk: Range<usize>) -> Range<usize> {
        let passage = &text[chunk.clone()];
        let Some((head_end, _)) = passage.char_indices().nth(QUOTED_CHARS) else { return chunk };
        let tail_start = passage.char_indices().nth_back(QUOTED_CHARS - 1).map_or(0, |(at, _)| at);
        if self.relevance(&passage[tail_start..]) > self.relevance(&passage[..head_end]) {
            chunk.start + tail_start..chunk.end
        } else {
            chunk.start..chunk.start + head_end
        }
    }
}

pub struct Passage {
    pub exhibit: Arc<Exhibit>,
    pub span: Span,
    relevance: Relevance,
}

/// The best passages so far. Only their documents are kept.
pub struct Ranking {
    question: Question,
    top: usize,
    best: Vec<Passage>,
}

impl Ranking {
    pub fn new(question: Question, top: NonZeroUsize) -> Self {
        Self { question, top: top.get(), best: Vec::new() }
    }

    pub fn consider(&mut self, exhibit: Exhibit) {
        let exhibit = Arc::new(exhibit);
        for segment in exhibit.document.segments().iter().filter(|segment| segment.field != Field::Filename) {
            for chunk in chunks(segment.text()) {
                let relevance = self.question.relevance(&segment.text()[chunk.clone()]);
                let rank = self.best.partition_point(|passage| passage.relevance >= relevance);
                if relevance > Relevance::default() && rank < self.top {
                    let span =
                        Span { field: segment.field, range: self.question.clip(segment.text(), chunk) };
                    self.best.insert(rank, Passage { exhibit: Arc::clone(&exhibit), span, relevance });
                    self.best.truncate(self.top);
                }
            }
        }
    }

    /// The most relevant first.
    pub fn into_best(mut self) -> Vec<Passage> {
        if self.best.first().is_some_and(|passage| passage.relevance.words > 0) {
            self.best.retain(|passage| passage.relevance.words > 0);
        }
        self.best
    }
}

/// Whole paragraphs gathered to about [`CHUNK_CHARS`]; a very long one is cut.
fn chunks(text: &str) -> Vec<Range<usize>> {
    let mut chunks: Vec<Range<usize>> = Vec::new();
    let mut last_chars = 0;
    for mut paragraph in paragraphs(text) {
        let joined = chunks.last().map(|last| last_chars + text[last.end..paragraph.end].chars().count());
        if let (Some(last), Some(chars @ ..=CHUNK_CHARS)) = (chunks.last_mut(), joined) {
            (last.end, last_chars) = (paragraph.end, chars);
            continue;
        }
        loop {
            let rest = &text[paragraph.clone()];
            let mut offsets = rest.char_indices().map(|(at, _)| at);
            let (Some(target), Some(_)) =
                (offsets.nth(CHUNK_CHARS), offsets.nth(LONGEST_CHUNK_CHARS - CHUNK_CHARS - 1))
            else {
                break;
            };
            let cut = paragraph.start + break_near(rest, target);
            chunks.push(paragraph.start..cut);
            paragraph.start = cut;
        }
        last_chars = text[paragraph.clone()].chars().count();
        chunks.push(paragraph);
    }
    chunks
}

/// The runs of lines that are not blank.
fn paragraphs(text: &str) -> Vec<Range<usize>> {
    let mut paragraphs: Vec<Range<usize>> = Vec::new();
    let (mut start, mut after_blank) = (0, true);
    for line in text.split_inclusive('\n') {
        let end = start + line.trim_end().len();
        match paragraphs.last_mut() {
            _ if end == start => {}
            Some(last) if !after_blank => last.end = end,
            _ => paragraphs.push(start..end),
        }
        after_blank = end == start;
        start += line.len();
    }
    paragraphs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_question_keeps_its_first_distinct_terms_of_three_letters() {
        assert_eq!(
            Question::new("Is the TOLLING agreement... the one?").terms,
            ["agreement", "tolling", "the", "one"]
        );
        let many: String = (100..200).map(|number| format!("{number} ")).collect();
        assert_eq!(Question::new(&many).terms.len(), MOST_TERMS);
    }

    #[test]
    fn a_whole_word_outranks_a_substring() {
        let question = Question::new("warrant claims");
        assert!(question.relevance("The Claims.") > question.relevance("warranty disclaims"));
        assert!(question.relevance("warranty") > question.relevance("nothing"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn chunks_are_bounded_and_lose_only_white_space(
            pieces in prop::collection::vec((prop::sample::select(vec!["é", "word ", "\n", "\r\n\r\n", "x\n \n"]), 1..900usize), 0..12)
        ) {
            let text: String = pieces.into_iter().map(|(piece, count)| piece.repeat(count)).collect();
            let chunks: Vec<&str> = chunks(&text).into_iter().map(|chunk| &text[chunk]).collect();
            prop_assert!(chunks.iter().all(|chunk| chunk.chars().count() <= LONGEST_CHUNK_CHARS));
            prop_assert_eq!(chunks.concat().replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
        }
    }
}
