//! The learned detector, for planted instructions that no pattern describes.

mod cascade;
mod classifier;
mod gate;
mod layers;
mod stretches;
mod tagger;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use rayon::prelude::*;

pub use cascade::Cascade;
use cascade::Passage;
use classifier::Classifier;
pub use vocabulary::Vocabulary;

use crate::exhibit::{Gap, Hit, Severity, limits};
use crate::fold::{Folded, fold, fold_and_decode};

pub const RULE: &str = "model.planted";

static WEIGHTS: &[u8] = include_bytes!("../../../model/detector.safetensors");
/// Also holds the digest of the weights that the thresholds were chosen for.
const THRESHOLDS: &str = include_str!("../../../model/thresholds.json");

static BUILTIN: LazyLock<Cascade> = LazyLock::new(|| {
    let thresholds = serde_json::from_str(THRESHOLDS).expect("the built-in thresholds are valid");
    Cascade::load(WEIGHTS, thresholds).expect("the built-in weights are valid")
});

/// The built-in cascade, or the user's own classifier in its place.
pub struct Model {
    classifier: Option<Classifier>,
}

impl Model {
    /// Nothing is loaded until there is text to read.
    pub fn builtin() -> Self {
        Self { classifier: None }
    }

    /// An ONNX text classifier with its tokenizer, in a folder laid out as on Hugging Face.
    pub fn from_dir(folder: &Path) -> Result<Self> {
        Ok(Self { classifier: Some(Classifier::load(folder)?) })
    }

    /// Text that changes whenever the hits could.
    pub fn identity(&self) -> String {
        self.classifier.as_ref().map_or(THRESHOLDS, Classifier::digest).to_owned()
    }

    /// The planted passages in order, and a gap if some of the text could not be judged.
    pub fn find(&self, text: &str) -> (Vec<Hit>, Option<Gap>) {
        let (folded, encoded) = fold_and_decode(text);
        // The first view is the text itself; the others are what its encoded passages say.
        let (spotted, gap) = match &self.classifier {
            Some(classifier) => {
                classifier.spot(std::iter::once(text).chain(encoded.iter().map(|passage| &*passage.text)))
            }
            None => {
                let views = std::iter::once(folded).chain(encoded.iter().map(|passage| fold(&passage.text)));
                let allowance = limits::MODEL_TOKENS + text.len() / limits::BYTES_PER_MODEL_TOKEN;
                spot(&BUILTIN, &views.collect::<Vec<_>>(), allowance)
            }
        };
        let hit = |Spot { view, range, severity, score }| {
            let passage = view.checked_sub(1).map(|at| &encoded[at]);
            Hit {
                decoded: passage.map(|passage| passage.text.clone()),
                detail: Some(format!("score {score:.1}")),
                ..Hit::new(
                    RULE,
                    severity,
                    passage.map_or_else(|| whole_words(text, range), |at| at.range.clone()),
                )
            }
        };
        (merge(spotted, hit), gap)
    }
}

/// Bytes of one view of a text that a model takes for planted.
struct Spot {
    view: usize,
    range: Range<usize>,
    severity: Severity,
    /// In log odds.
    score: f32,
}

/// Runs the cascade, with the tagger reading at most `allowance` tokens, the likeliest first.
fn spot(cascade: &Cascade, views: &[Folded], allowance: usize) -> (Vec<Spot>, Option<Gap>) {
    let mut passages: Vec<(usize, Passage)> = (views.par_iter().enumerate())
        .flat_map_iter(|(view, folded)| {
            cascade.passages(folded.text()).into_iter().map(move |found| (view, found))
        })
        .collect();
    passages.sort_by(|(_, a), (_, b)| b.gate.total_cmp(&a.gate));
    let mut tokens = 0;
    let affordable = passages.iter().take_while(|(_, passage)| {
        tokens += passage.window.len();
        tokens <= allowance
    });
    let (read, unread) = passages.split_at(affordable.count());

    let spots = read.par_iter().filter_map(|(view, passage)| {
        let (score, range) = cascade.read(passage).outcome?;
        let severity = severity(score, cascade.thresholds.medium, cascade.thresholds.high)?;
        Some(Spot { view: *view, range: views[*view].original(range), severity, score })
    });
    let gap = (!unread.is_empty()).then(|| {
        let (read, all) = (read.len(), passages.len());
        Gap::limit(format!("{all} passages resemble instructions, and the learned detector read only {read}"))
    });
    (spots.collect(), gap)
}

fn severity(score: f32, medium: f32, high: f32) -> Option<Severity> {
    (score >= medium).then_some(if score >= high { Severity::High } else { Severity::Medium })
}

/// One hit for each group of spots that overlap, with the score of the worst.
fn merge(mut spots: Vec<Spot>, hit: impl Fn(Spot) -> Hit) -> Vec<Hit> {
    spots.sort_by_key(|spot| (spot.view, spot.range.start));
    spots.dedup_by(|next, kept| {
        // A decoded view is reported as a whole, so all of its spots are in one place.
        let same_place = next.view == kept.view && (next.view > 0 || next.range.start <= kept.range.end);
        if same_place {
            kept.range.end = kept.range.end.max(next.range.end);
            (kept.severity, kept.score) = (kept.severity.max(next.severity), kept.score.max(next.score));
        }
        same_place
    });
    let mut hits: Vec<Hit> = spots.into_iter().map(hit).collect();
    hits.sort_by_key(|hit| hit.range.start);
    hits
}

/// Drops the space around a range and completes the words at its ends, since a token is often less.
fn whole_words(text: &str, range: Range<usize>) -> Range<usize> {
    /// Anything longer is not a word.
    const WORD_CHARS: usize = 40;
    fn letter_bytes(chars: impl Iterator<Item = char>) -> usize {
        chars.take(WORD_CHARS).take_while(|char| char.is_alphanumeric()).map(char::len_utf8).sum()
    }
    let start = range.end - text[range.clone()].trim_start().len();
    let end = start + text[start..range.end].trim_end().len();
    let cuts_a_word = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric)
    };
    let before = if cuts_a_word(start) { letter_bytes(text[..start].chars().rev()) } else { 0 };
    let after = if cuts_a_word(end) { letter_bytes(text[end..].chars()) } else { 0 };
    start - before..end + after
}
