//! One pass over a text that finds the few places where a pattern could match.
//!
//! The gate reads letters only, so spacing and splitting cannot hide a word from it. A place gets
//! through when it holds a clue for every step of a pattern, in order and close enough together.

use std::hint::select_unpredictable;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::clues::{self, LONG, Letters, SHORT, last, letter_code};
use super::pattern::Pattern;

/// Windows are merged up to this size. The bound keeps a text full of near-matches linear.
const MAX_WINDOW: usize = 4096;

const FILTER_BITS: u32 = 16;

/// Bits set by the hash of each clue, which spare nearly every look-up.
type Filter = [u32; 1 << FILTER_BITS];

/// Text is read this many bytes at a time. A letter's offset is known only within its chunk.
const CHUNK: usize = u64::BITS as usize;

static LETTER_CODES: [u8; 256] = {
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
                self.filter[slot(clue)] |= if clues::count(clue) > SHORT { bit(clue) } else { u32::MAX };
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
        let (mut codes, mut runs) = ([0; CHUNK], [0; CHUNK]);
        let (mut recent, mut letters): (Letters, _) = (0, 0);
        for (number, chunk) in text.as_bytes().chunks(CHUNK).enumerate() {
            let count = read_letters(chunk, last(recent, 1) as u8, &mut codes);
            let mut candidates: u64 = 0;
            for (run, &code) in runs.iter_mut().zip(&codes[..count]) {
                recent = recent << 5 | Letters::from(code);
                *run = recent;
                candidates = 2 * candidates + u64::from(self.filter[slot(recent)] & bit(recent) != 0);
            }
            while let Some(from_end) = candidates.checked_ilog2() {
                candidates ^= 1 << from_end;
                let index = count - 1 - from_end as usize;
                let earliest = number * CHUNK + index;
                pass.take_steps(runs[index], letters + index + 1, earliest..earliest + chunk.len() - count);
            }
            letters += count;
        }
        let mut windows = merge(pass.windows);
        windows.extend(self.ungated.iter().map(|&pattern| (pattern, 0..text.len())));
        windows
    }
}

/// Keeps the code of each letter that the gate reads, and counts them. It has no branch to
/// mispredict: every byte is written, and the next one overwrites it unless it counted.
fn read_letters(chunk: &[u8], mut previous: u8, codes: &mut [u8; CHUNK]) -> usize {
    let mut count = 0;
    let mut read = |&byte: &u8| {
        let code = LETTER_CODES[usize::from(byte)];
        let code = select_unpredictable(code == 0, previous, code);
        codes[count % CHUNK] = code;
        count += usize::from(code != previous);
        previous = code;
    };
    // In groups, so that the compiler unrolls the loop.
    let (groups, rest) = chunk.as_chunks::<16>();
    groups.iter().for_each(|group| group.iter().for_each(&mut read));
    rest.iter().for_each(read);
    count
}

fn ending(letters: Letters) -> u32 {
    last(letters, SHORT) as u32
}

/// The filter's word for the last [`SHORT`] letters.
fn slot(letters: Letters) -> usize {
    const MULTIPLIER: u32 = 0x9e37_79b1 << (u32::BITS - 5 * SHORT);
    ((letters as u32).wrapping_mul(MULTIPLIER) >> (u32::BITS - FILTER_BITS)) as usize
}

/// The bit in that word for the letter before those.
fn bit(letters: Letters) -> u32 {
    1 << last(letters >> (5 * SHORT), 1)
}

struct Pass<'a> {
    gate: &'a Gate,
    length: usize,
    taken: Vec<Taken>,
    windows: Vec<(usize, Range<usize>)>,
}

impl Pass<'_> {
    /// `letters` have been read, and the last of them lies somewhere in `place`.
    fn take_steps(&mut self, recent: Letters, letters: usize, place: Range<usize>) {
        for clue in self.gate.clues.get(&ending(recent)).into_iter().flatten() {
            if recent & clue.mask == clue.letters {
                self.take(clue.step, letters, place.clone());
            }
        }
    }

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
