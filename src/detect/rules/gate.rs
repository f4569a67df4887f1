//! One pass over a text that finds the few places where a pattern could match.
//!
//! The gate reads letters only, so spacing and splitting cannot hide a word from it. A place gets
//! through when it holds a clue for every step of a pattern, in order and close enough together.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::clues::{self, LONG, Letters, SHORT, last, letter_code};
use super::pattern::Pattern;

/// Windows are merged up to this size. The bound keeps a text full of near-matches linear.
const MAX_WINDOW: usize = 4096;

const FILTER_BITS: u32 = 18;

const LETTER_CODES: [u8; 256] = {
    let mut codes = [0; 256];
    let mut byte = b'a';
    while byte <= b'z' {
        codes[byte as usize] = letter_code(byte);
        byte += 1;
    }
    codes
};

struct Step {
    pattern: usize,
    /// The most letters since the step before. `None` for a pattern's first.
    reach: Option<usize>,
    /// For a pattern's last step, the most letters in a match before and after its clue starts.
    extent: Option<(usize, usize)>,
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
    steps_by_clue: FxHashMap<Letters, Vec<u32>>,
    /// A bit for the hash of each clue, which spares nearly every look-up.
    filter: Box<[u64; 1 << (FILTER_BITS - 6)]>,
    /// Patterns with no usable clue, which must read everything.
    ungated: Vec<usize>,
}

impl Gate {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a Pattern>) -> Self {
        let filter = Box::new([0; _]);
        let mut gate =
            Self { steps: Vec::new(), steps_by_clue: FxHashMap::default(), filter, ungated: Vec::new() };
        patterns.enumerate().for_each(|(index, pattern)| gate.add(index, pattern));
        gate
    }

    fn add(&mut self, index: usize, pattern: &Pattern) {
        let (steps, length) = clues::steps(pattern);
        if steps.is_empty() {
            self.ungated.push(index);
        }
        for (number, step) in steps.iter().enumerate() {
            for &clue in &step.clues {
                self.steps_by_clue.entry(clue).or_default().push(self.steps.len() as u32);
                let slot = slot(clue);
                self.filter[slot / 64] |= 1 << (slot % 64);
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
        let (mut recent, mut previous, mut letters): (Letters, _, _) = (0, 0, 0);
        for (at, byte) in text.bytes().enumerate() {
            let code = LETTER_CODES[usize::from(byte)];
            let is_new = (code != 0) & (code != previous);
            previous = std::hint::select_unpredictable(is_new, code, previous);
            recent = std::hint::select_unpredictable(is_new, recent << 5 | Letters::from(code), recent);
            letters += usize::from(is_new);
            if is_new & (self.may_be_clue(last(recent, SHORT)) | self.may_be_clue(last(recent, LONG))) {
                pass.take_steps(recent, letters, at);
            }
        }
        let mut windows = merge(pass.windows);
        windows.extend(self.ungated.iter().map(|&pattern| (pattern, 0..text.len())));
        windows
    }

    fn may_be_clue(&self, letters: Letters) -> bool {
        let slot = slot(letters);
        self.filter[slot / 64] >> (slot % 64) & 1 == 1
    }
}

fn slot(letters: Letters) -> usize {
    (letters.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (Letters::BITS - FILTER_BITS)) as usize
}

struct Pass<'a> {
    gate: &'a Gate,
    length: usize,
    taken: Vec<Taken>,
    windows: Vec<(usize, Range<usize>)>,
}

impl Pass<'_> {
    #[inline(never)]
    fn take_steps(&mut self, recent: Letters, letters: usize, at: usize) {
        for length in [LONG, SHORT] {
            let Some(steps) = self.gate.steps_by_clue.get(&last(recent, length)) else { continue };
            self.taken.resize(self.gate.steps.len(), Taken::default());
            steps.iter().for_each(|&step| self.take(step as usize, letters, at));
        }
    }

    fn take(&mut self, index: usize, letters: usize, at: usize) {
        let step = &self.gate.steps[index];
        let origin = match step.reach.map(|reach| (reach, self.taken[index - 1])) {
            None => at,
            Some((reach, before))
                if before.letters > 0 && letters - before.letters <= reach + LONG as usize =>
            {
                before.origin
            }
            Some(_) => return,
        };
        self.taken[index] = Taken { letters, origin };
        if let Some((before, after)) = step.extent {
            let start = at.saturating_sub(room_for(before)).min(origin.saturating_sub(room_for(0)));
            self.windows.push((step.pattern, start..self.length.min(at + room_for(after))));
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
