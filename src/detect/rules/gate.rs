//! One pass over a text that finds the few places where a pattern could match.
//!
//! The gate reads letters only, so spacing and splitting cannot hide a word from it. A place gets
//! through when it holds a clue for every step of a pattern, in order and close enough together.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::clues::{self, LONG, Letters, SHORT, last};
use super::letters::{BATCH, KEPT, LetterBatch};
use super::pattern::Pattern;

/// Windows are merged up to this size. The bound keeps a text full of near-matches linear.
const MAX_WINDOW: usize = 4096;

const FILTER_BITS: u32 = 16;

/// Bits set by the hash of each clue, which spare nearly every look-up.
type Filter = [u32; 1 << FILTER_BITS];

/// Letters that are looked up in the filter at once.
const GROUP: usize = u32::BITS as usize;

/// What the filter is given: one letter, the last [`SHORT`] of a clue, and two more that fill a word.
const LOOKED_AT: usize = 9;

struct Step {
    pattern: usize,
    /// The most letters since the step before. `None` for a pattern's first.
    reach: Option<usize>,
    /// For a pattern's last step, the most letters in a match before and after its clue starts.
    extent: Option<(usize, usize)>,
}

struct Clue {
    letters: Letters,
    mask: Letters,
    step: usize,
}

/// Where a step was last taken.
#[derive(Clone, Copy, Default)]
struct Taken {
    /// The letters read by then; 0 for never.
    letters: usize,
    /// The offset at which the pattern's first step was taken.
    origin: usize,
}

pub struct Gate {
    steps: Vec<Step>,
    /// By their last [`SHORT`] letters.
    clues: FxHashMap<u32, Vec<Clue>>,
    filter: Box<Filter>,
    /// Patterns with no usable clue, which must read everything.
    ungated: Vec<usize>,
}

impl Gate {
    pub fn new() -> Self {
        Self { steps: Vec::new(), clues: FxHashMap::default(), filter: Box::new([0; _]), ungated: Vec::new() }
    }

    /// `index` is what [`Self::windows`] will call the pattern.
    pub fn add(&mut self, index: usize, pattern: &Pattern) {
        let (steps, length) = clues::steps(pattern);
        if steps.is_empty() {
            self.ungated.push(index);
        }
        for (number, step) in steps.iter().enumerate() {
            for &clue in &step.clues {
                let mask = last(Letters::MAX, clues::count(clue));
                self.clues.entry(ending(clue)).or_default().push(Clue {
                    letters: clue,
                    mask,
                    step: self.steps.len(),
                });
                let codes: [u8; LOOKED_AT] =
                    std::array::from_fn(|at| last(clue << 10 >> (5 * (LOOKED_AT - 1 - at)), 1) as u8);
                self.filter[slot(&codes)] |= if clues::count(clue) > SHORT { bit(&codes) } else { u32::MAX };
            }
            self.steps.push(Step {
                pattern: index,
                reach: steps[..number].last().map(|before| step.offset - before.offset),
                extent: (number + 1 == steps.len()).then_some((step.offset, length - step.offset)),
            });
        }
    }

    /// The windows of folded text worth searching, each with the index of its pattern.
    pub fn windows(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        let mut pass = Pass { gate: self, length: text.len(), taken: Vec::new(), windows: Vec::new() };
        let (mut batch, mut letters) = (LetterBatch::new(), 0);
        for (bytes, offset) in text.as_bytes().chunks(BATCH).zip((0..).step_by(BATCH)) {
            batch.read(bytes);
            for group in (0..batch.count).step_by(GROUP) {
                let mut candidates = self.candidates(&batch.letters[KEPT + group - SHORT as usize..]);
                while let Some(from_end) = candidates.checked_ilog2() {
                    candidates ^= 1 << from_end;
                    let index = group + GROUP - 1 - from_end as usize;
                    for step in self.steps_ending(batch.ending_at(index)).filter(|_| index < batch.count) {
                        let place = batch.place_of(index);
                        pass.take(step, letters + index + 1, offset + place.start..offset + place.end);
                    }
                }
            }
            letters += batch.count;
        }
        let mut windows = merge(pass.windows);
        windows.extend(self.ungated.iter().map(|&pattern| (pattern, 0..text.len())));
        windows
    }

    /// One bit for each of [`GROUP`] letters, the first highest: whether a clue may end there.
    fn candidates(&self, letters: &[u8]) -> u32 {
        let letters: &[u8; GROUP + LOOKED_AT - 1] = letters.first_chunk().expect("a batch has slack");
        let may_end = |codes| u32::from(self.filter[slot(codes)] & bit(codes) != 0);
        letters.array_windows().fold(0, |candidates, codes| 2 * candidates + may_end(codes))
    }

    /// The steps that have a clue with which `recent` ends.
    fn steps_ending(&self, recent: Letters) -> impl Iterator<Item = usize> {
        let clues = self.clues.get(&ending(recent)).map_or(&[][..], Vec::as_slice);
        clues.iter().filter(move |clue| recent & clue.mask == clue.letters).map(|clue| clue.step)
    }
}

fn ending(letters: Letters) -> u32 {
    last(letters, SHORT) as u32
}

/// The filter's word for the [`SHORT`] letters. The multiplication drops the two after them.
fn slot([_, codes @ ..]: &[u8; LOOKED_AT]) -> usize {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4b << (u64::BITS - 8 * SHORT);
    (u64::from_le_bytes(*codes).wrapping_mul(MULTIPLIER) >> (u64::BITS - FILTER_BITS)) as usize
}

/// The bit in that word for the letter before those.
fn bit([code, ..]: &[u8; LOOKED_AT]) -> u32 {
    1_u32.wrapping_shl((*code).into())
}

struct Pass<'a> {
    gate: &'a Gate,
    length: usize,
    taken: Vec<Taken>,
    windows: Vec<(usize, Range<usize>)>,
}

impl Pass<'_> {
    /// `letters` have been read, and the last of them lies somewhere in `place`.
    fn take(&mut self, index: usize, letters: usize, place: Range<usize>) {
        self.taken.resize(self.gate.steps.len(), Taken::default());
        let step = &self.gate.steps[index];
        let origin = match step.reach.map(|reach| (reach, self.taken[index - 1])) {
            None => place.start,
            Some((reach, before))
                if before.letters > 0 && letters - before.letters <= reach + LONG as usize =>
            {
                before.origin
            }
            Some(_) => return,
        };
        self.taken[index] = Taken { letters, origin };
        if let Some((before, after)) = step.extent {
            let start = place.start.saturating_sub(room_for(before)).min(origin.saturating_sub(room_for(0)));
            self.windows.push((step.pattern, start..self.length.min(place.end + room_for(after))));
        }
    }
}

/// The bytes that so many letters and a clue can take up when they are spaced out.
fn room_for(letters: usize) -> usize {
    2 * (letters.min(MAX_WINDOW) + 2 * LONG as usize)
}

fn merge(mut windows: Vec<(usize, Range<usize>)>) -> Vec<(usize, Range<usize>)> {
    windows.sort_by_key(|(pattern, window)| (*pattern, window.start));
    windows.dedup_by(|(pattern, next), (kept_pattern, kept)| {
        let joins = pattern == kept_pattern && next.start <= kept.end && next.start - kept.start < MAX_WINDOW;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    windows
}
