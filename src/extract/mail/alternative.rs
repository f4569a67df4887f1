//! The plain alternative of a formatted body. Extractors prefer it and people never see it, so a
//! sentence that only it holds is concealed.

use crate::exhibit::{Concealment, Document, Field};
use crate::extract::prose::{WordPairs, mentions, words};

/// A shorter sentence is a greeting or a caption, which converters add and drop freely.
const FEWEST_WORDS_COMPARED: usize = 8;
/// Any two sentences on one subject share some pairs of words.
const SHARE_BY_CHANCE: f32 = 0.4;
/// "Your program cannot show HTML; open this in a browser", at its longest.
const NOTICE_WORDS: usize = 30;
/// The words that stand in for a link's button, such as "To see your order, go to:".
const LEAD_IN_WORDS: usize = 16;
/// When this many sentences differ, and they are most of the text, it was written separately.
const REWRITTEN_SENTENCES: usize = 5;

/// What a person sees of a mail; `None` when it has no formatted body.
pub fn formatted_words(document: &mut Document) -> Option<WordPairs> {
    words(document.field(Field::HtmlBody).text()).next()?;
    let mut formatted = WordPairs::default();
    let shown = [Field::HtmlBody, Field::AltText, Field::Subject];
    for segment in document.segments().iter().filter(|segment| shown.contains(&segment.field)) {
        formatted.add(segment.text());
    }
    Some(formatted)
}

pub fn push(text: &str, formatted: &WordPairs, document: &mut Document) {
    let is_extra = |sentence: &str| {
        words(sentence).nth(FEWEST_WORDS_COMPARED - 1).is_some()
            && formatted.share_of(sentence) < SHARE_BY_CHANCE
    };
    let sentences: Vec<_> = sentences(text).map(|sentence| (sentence, is_extra(sentence))).collect();
    let extras = || sentences.iter().filter(|(_, is_extra)| *is_extra).map(|(sentence, _)| sentence.len());
    let is_rewritten = extras().count() >= REWRITTEN_SENTENCES && 2 * extras().sum::<usize>() > text.len();
    let body = document.field(Field::Body).end_line();
    for (sentence, is_extra) in sentences {
        let concealment = is_extra.then(|| Concealment {
            ordinary: is_rewritten || is_notice(sentence),
            ..Concealment::new("only in the plain-text alternative")
        });
        body.push_run(sentence, concealment);
    }
    body.end_line();
}

/// All of `text`, cut after each sentence and at each empty line.
fn sentences(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_end = |pair: &[u8]| matches!(pair, [b'.' | b'!' | b'?', b' ' | b'\n'] | [b'\n', b'\n']);
        let end = text.as_bytes().windows(2).position(is_end).map_or(text.len(), |at| at + 2);
        let sentence;
        (sentence, text) = text.split_at(end);
        Some(sentence).filter(|sentence| !sentence.is_empty())
    })
}

/// Whether a sentence is about the mail itself, or only leads to a link.
fn is_notice(sentence: &str) -> bool {
    let count = words(sentence).count();
    let leads_to_link =
        sentence.split_once("http").is_some_and(|(before, _)| before.trim_end().ends_with(':'));
    (count <= LEAD_IN_WORDS && leads_to_link)
        || (count <= NOTICE_WORDS && mentions(sentence, &["html", "browser", "unsubscribe", "mime"]))
}
