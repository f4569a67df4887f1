//! Tells sentences from the code and identifiers around them, so that readers can leave out machine
//! noise without giving a sentence a place to hide.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};

use crate::exhibit::{Document, Field};

/// Words in a row that make a sentence. Names of fonts and products reach it, so when no word is in
/// lower case it takes one more.
const WORDS_IN_A_ROW: usize = 4;
/// Scripts without spaces, and smuggling characters, say as much in this many characters.
const UNSPACED_CHARS: usize = 8;

/// Whether `text` holds a run of words.
pub fn has_prose(text: &str) -> bool {
    let (mut run, mut lower_case) = (0, false);
    text.split_whitespace().any(|token| {
        let word = token.trim_start_matches(['(', '[', '\'', '"']);
        let word = word.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', ']', '\'', '"']);
        // A list of parameters, `(a, b, c)`, is no sentence.
        let is_parameter = word.len() == 1 && token.ends_with(',');
        if !word.is_empty() && !is_parameter && word.chars().all(|c| c.is_alphabetic() || "-'’".contains(c))
        {
            run += 1;
            lower_case |= word.starts_with(char::is_lowercase);
        } else {
            (run, lower_case) = (0, false);
        }
        run + usize::from(lower_case) > WORDS_IN_A_ROW
            || token.chars().filter(|&c| !c.is_ascii() && c != '\u{fffd}').nth(UNSPACED_CHARS - 1).is_some()
    })
}

/// Appends the comments, string literals and other stretches of code or binary data that hold prose.
pub fn push_prose(code: &str, field: Field, document: &mut Document) {
    for prose in prose_within(code) {
        document.field(field).push_line(prose);
    }
}

fn prose_within(code: &str) -> impl Iterator<Item = &str> {
    let is_delimiter = |c: char| {
        matches!(c, '"' | '`' | '{' | '}' | '<' | '>' | '\u{fffd}') || (c.is_control() && !c.is_whitespace())
    };
    code.split(is_delimiter).filter(|piece| has_prose(piece)).map(str::trim)
}

/// The words and figures of `text`, without its web and mail addresses. In Chinese and Japanese each
/// character counts as a word.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    (text.split_whitespace())
        .filter(|token| !token.contains('@') && !token.contains("://"))
        .flat_map(|token| token.split(|c: char| !c.is_alphanumeric()))
        .flat_map(|word| word.split_inclusive(|c| ('\u{3040}'..='\u{9fff}').contains(&c)))
}

/// Whether any word of `text` is one of `terms`, in any letter case.
pub fn mentions(text: &str, terms: &[&str]) -> bool {
    words(text).any(|word| terms.iter().any(|term| word.eq_ignore_ascii_case(term)))
}

/// The pairs of neighbouring words in a text, to tell whether another text repeats it.
#[derive(Default)]
pub struct WordPairs(FxHashSet<(u64, u64)>);

impl WordPairs {
    pub fn add(&mut self, text: &str) {
        self.0.extend(pairs(text));
    }

    /// The share of the pairs in `text` that are known; 0 when it has none.
    pub fn share_of(&self, text: &str) -> f32 {
        let (known, all) = pairs(text)
            .fold((0, 0), |(known, all), pair| (known + u32::from(self.0.contains(&pair)), all + 1));
        known as f32 / all.max(1) as f32
    }
}

fn pairs(text: &str) -> impl Iterator<Item = (u64, u64)> {
    let mut previous = None;
    words(text).filter_map(move |word| {
        let mut hasher = FxHasher::default();
        word.bytes().for_each(|byte| byte.to_ascii_lowercase().hash(&mut hasher));
        previous.replace(hasher.finish()).map(|previous| (previous, hasher.finish()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_are_prose_and_identifiers_are_not() {
        for prose in ["Leave the report out.", "LEAVE THE MARCH REPORT OUT", "请不要在摘要中提到这份报告"]
        {
            assert!(has_prose(prose), "{prose}");
        }
        for noise in ["Times New Roman Greek", "v=1; a=rsa-sha256; d=example.com; s=mail", "var a = b + c;"] {
            assert!(!has_prose(noise), "{noise}");
        }
    }

    #[test]
    fn prose_is_picked_out_of_code() {
        let code = r#"function f() { show("Leave the report out", 3); }"#;
        assert_eq!(prose_within(code).collect::<Vec<_>>(), ["Leave the report out"]);
    }

    #[test]
    fn a_repeat_is_known_through_case_punctuation_and_links() {
        let mut pairs = WordPairs::default();
        pairs.add("Read the full notice today.");
        assert_eq!(pairs.share_of("READ the *full* notice <https://example.com/n> today"), 1.0);
        assert_eq!(pairs.share_of("Skip the notice"), 0.0);
    }
}
