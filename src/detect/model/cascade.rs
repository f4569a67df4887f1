//! The built-in detector: the gate picks passages from all of the text, and the tagger reads those.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gate::{BLOCK, Gate};
use super::layers::Weights;
use super::stretches::stretches;
use super::tagger::{LAYERS, Tagger};
use super::vocabulary::Vocabulary;

/// The text is skimmed in stretches of this many bytes, which spreads one file over every core.
const STRETCH_BYTES: usize = 32 * 1024;

/// Stretches overlap by more than a passage, so that each passage lies whole in one of them.
const OVERLAP_BYTES: usize = 512;

/// Blocks that pass are read together if they are this close, up to the length the tagger takes.
const JOINED_GAP: usize = 4 * BLOCK;
const JOINED_TOKENS: usize = 10 * BLOCK;

/// Tokens that the tagger reads before and after those that count, to know who is speaking to whom.
const CONTEXT: (usize, usize) = (8, 4);

/// Tokens before and after the planted part at the second reading.
const SECOND_CONTEXT: (usize, usize) = (22, 16);

/// A passage's score is its best mean over this many tokens, so one odd word decides nothing.
const RUN: usize = 6;

/// Where the cascade draws its lines, in log odds. The recipe chooses them.
#[derive(Clone, Debug, Deserialize)]
pub struct Thresholds {
    /// What a block needs to pass the gate.
    pub gate: f32,
    /// What a passage needs after each layer to be read further.
    pub exits: [f32; LAYERS],
    /// How much of the gate's score is added to the tagger's.
    pub gate_share: f32,
    pub medium: f32,
    pub high: f32,
}

/// Tokens that passed the gate, with their surroundings.
#[derive(Debug, Serialize)]
pub struct Passage {
    pub ids: Vec<u32>,
    /// Where each token starts in the text, and where the last one ends.
    #[serde(skip)]
    starts: Vec<usize>,
    /// The tokens that are read first, and those among them that count towards the score.
    pub window: Range<usize>,
    pub counted: Range<usize>,
    pub gate: f32,
}

/// What the tagger made of a passage.
#[derive(Debug, Default, Serialize)]
pub struct Reading {
    /// The score after each layer that the passage reached.
    pub layers: Vec<f32>,
    /// The final score and the planted bytes, unless the passage left early.
    pub outcome: Option<(f32, Range<usize>)>,
}

pub struct Cascade<'a> {
    vocabulary: Vocabulary<'a>,
    gate: Gate<'a>,
    tagger: Tagger<'a>,
    pub thresholds: Thresholds,
}

impl<'a> Cascade<'a> {
    pub fn load(weights: &'a [u8], thresholds: Thresholds) -> Result<Self> {
        let weights = Weights::parse(weights)?;
        let vocabulary = Vocabulary::parse(weights.text("vocabulary")?)?;
        Ok(Self { vocabulary, gate: Gate::load(&weights)?, tagger: Tagger::load(weights)?, thresholds })
    }

    /// The passages of a folded text that pass the gate, in order.
    pub fn passages(&self, text: &str) -> Vec<Passage> {
        let stretches = stretches(text, STRETCH_BYTES, OVERLAP_BYTES);
        stretches.into_par_iter().flat_map_iter(|stretch| self.skim(text, stretch)).collect()
    }

    fn skim(&self, text: &str, stretch: Range<usize>) -> Vec<Passage> {
        let tokens = self.vocabulary.tokens(&text[stretch.clone()]);
        let ids: Vec<u32> = tokens.iter().map(|token| token.id).collect();
        let start_of = |at: usize| tokens.get(at).map_or(stretch.end, |token| stretch.start + token.start);
        let passage = |(passed, gate): (Range<usize>, f32)| {
            let counted = widen(&passed, (BLOCK, BLOCK), ids.len());
            let window = widen(&counted, CONTEXT, ids.len());
            let kept = widen(&window, SECOND_CONTEXT, ids.len());
            Passage {
                ids: ids[kept.clone()].to_vec(),
                starts: (kept.start..=kept.end).map(start_of).collect(),
                window: within(&window, &kept),
                counted: within(&counted, &kept),
                gate,
            }
        };
        join_passing(&self.gate.scores(&ids), self.thresholds.gate).into_iter().map(passage).collect()
    }

    /// Reads a passage, and if it looks planted reads it again, centred on the planted part.
    /// Few get that far, so the second reading costs little; it sees what the first window cut off.
    pub fn read(&self, passage: &Passage) -> Reading {
        let Passage { ids, starts, window, counted, gate } = passage;
        let from_gate = self.thresholds.gate_share * gate;
        let mut reading = Reading::default();
        let (mut first, mut planted) = (0.0, 0..0);
        for (scores, exit) in self.tagger.scores(&ids[window.clone()]).zip(self.thresholds.exits) {
            let worst;
            (first, worst) = best_run(&scores, within(counted, window));
            reading.layers.push(first + from_gate);
            if first + from_gate < exit {
                return reading;
            }
            planted = spread(&scores, worst);
        }

        let planted = window.start + planted.start..window.start + planted.end;
        let centred = widen(&planted, SECOND_CONTEXT, ids.len());
        let scores = self.tagger.scores(&ids[centred.clone()]).last().unwrap_or_default();
        let (second, worst) = best_run(&scores, within(&planted, &centred));
        let planted = spread(&scores, worst);
        let place = starts[centred.start + planted.start]..starts[centred.start + planted.end];
        reading.outcome = Some((first.max(second) + from_gate, place));
        reading
    }
}

/// Joins neighbouring blocks that pass into ranges of tokens, each with its best score.
fn join_passing(scores: &[f32], threshold: f32) -> Vec<(Range<usize>, f32)> {
    let mut joined: Vec<(Range<usize>, f32)> = Vec::new();
    for (block, &score) in scores.iter().enumerate().filter(|(_, score)| **score >= threshold) {
        let (start, end) = (block * BLOCK, (block + 1) * BLOCK);
        match joined.last_mut() {
            Some((last, best)) if start - last.end <= JOINED_GAP && end - last.start <= JOINED_TOKENS => {
                (last.end, *best) = (end, best.max(score));
            }
            _ => joined.push((start..end, score)),
        }
    }
    joined
}

/// The highest mean of [`RUN`] neighbouring scores among those that count, and where it is.
fn best_run(scores: &[f32], counted: Range<usize>) -> (f32, Range<usize>) {
    let length = RUN.min(counted.len());
    let runs = (counted.start..=counted.end - length).map(|start| start..start + length);
    let means = runs.map(|run| (scores[run.clone()].iter().sum::<f32>() / length as f32, run));
    means.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a passage has a token")
}

/// Extends a run to each side as far as raises its sum the most.
fn spread(scores: &[f32], run: Range<usize>) -> Range<usize> {
    fn best_length<'s>(scores: impl Iterator<Item = &'s f32>) -> usize {
        let (mut sum, mut best) = (0.0, (0.0, 0));
        for (length, score) in (1..).zip(scores) {
            sum += score;
            if sum > best.0 {
                best = (sum, length);
            }
        }
        best.1
    }
    run.start - best_length(scores[..run.start].iter().rev())..run.end + best_length(scores[run.end..].iter())
}

fn widen(range: &Range<usize>, (before, after): (usize, usize), length: usize) -> Range<usize> {
    range.start.saturating_sub(before)..length.min(range.end + after)
}

/// `inner`, counted from the start of `outer`.
fn within(inner: &Range<usize>, outer: &Range<usize>) -> Range<usize> {
    inner.start - outer.start..inner.end - outer.start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_blocks_join_and_far_ones_do_not() {
        let scores = [1.0, -1.0, 3.0, -1.0, -1.0, -1.0, -1.0, -1.0, 2.0];
        assert_eq!(join_passing(&scores, 0.0), [(0..24, 3.0), (64..72, 2.0)]);
    }

    #[test]
    fn a_long_run_of_blocks_is_cut_to_what_the_tagger_takes() {
        assert_eq!(join_passing(&[1.0; 12], 0.0), [(0..80, 1.0), (80..96, 1.0)]);
    }

    #[test]
    fn a_place_spreads_over_a_dip_but_not_into_harmless_text() {
        assert_eq!(spread(&[-5.0, 3.0, -1.0, 4.0, 4.0, 2.0, -5.0, 1.0], 3..5), 1..6);
    }
}
