//! A small convolutional network that skims all of the text; model/recipe/gate.py trains it.
//!
//! It scores fixed blocks of tokens and not sentences, since an author chooses where those end.

use anyhow::Result;

use super::layers::{Linear, Table, Weights};

/// Tokens that share a score.
pub const BLOCK: usize = 8;

/// Tokens that one filter sees.
const FILTER: usize = 3;

/// A block is scored from what the filters found within each of these distances, in blocks.
const REACHES: [usize; 3] = [0, 1, 2];

/// Blocks filtered at once, which keeps the work in the processor's cache.
const BLOCKS_AT_ONCE: usize = 32;

pub struct Gate<'a> {
    embeddings: Table<'a>,
    filters: Linear,
    hidden: Linear,
    head: Linear,
}

impl<'a> Gate<'a> {
    pub fn load(weights: &Weights<'a>) -> Result<Self> {
        Ok(Self {
            embeddings: weights.table("gate.embeddings")?,
            filters: weights.linear("gate.filters")?,
            hidden: weights.linear("gate.hidden")?,
            head: weights.linear("gate.head")?,
        })
    }

    /// One score for each block.
    pub fn scores(&self, ids: &[u32]) -> Vec<f32> {
        let channels = self.filters.outputs();
        let found = self.strongest_in_blocks(ids);
        let blocks = found.len() / channels;
        let mut features = Vec::with_capacity(found.len() * REACHES.len());
        for block in 0..blocks {
            for reach in REACHES {
                let near = block.saturating_sub(reach)..blocks.min(block + reach + 1);
                push_maxima(&mut features, &found[near.start * channels..near.end * channels], channels);
            }
        }
        let mut hidden = self.hidden.apply(&features);
        hidden.iter_mut().for_each(|value| *value = value.max(0.0));
        self.head.apply(&hidden)
    }

    /// For each block, each filter's strongest response.
    fn strongest_in_blocks(&self, ids: &[u32]) -> Vec<f32> {
        let (width, channels) = (self.embeddings.width, self.filters.outputs());
        let (mut found, mut embedded) = (Vec::new(), Vec::new());
        for start in (0..ids.len()).step_by(BLOCKS_AT_ONCE * BLOCK) {
            let end = ids.len().min(start + BLOCKS_AT_ONCE * BLOCK);
            embedded.clear();
            for at in start..end + FILTER - 1 {
                match at.checked_sub(FILTER / 2).and_then(|at| ids.get(at)) {
                    Some(&id) => embedded.extend(self.embeddings.row(id)),
                    None => embedded.resize(embedded.len() + width, 0.0),
                }
            }
            let responses = self.filters.apply_each(embedded.windows(FILTER * width).step_by(width));
            responses.chunks(BLOCK * channels).for_each(|block| push_maxima(&mut found, block, channels));
        }
        found
    }
}

/// Appends each column's largest value, or zero if that is more.
fn push_maxima(maxima: &mut Vec<f32>, rows: &[f32], columns: usize) {
    let start = maxima.len();
    maxima.resize(start + columns, 0.0);
    for row in rows.chunks_exact(columns) {
        // Unlike `f32::max`, a comparison compiles to one vector instruction.
        maxima[start..]
            .iter_mut()
            .zip(row)
            .for_each(|(max, &value)| *max = if value > *max { value } else { *max });
    }
}
