//! Works out, from a pattern alone, which runs of letters every match must hold.

use regex_syntax::hir::ClassUnicode;

use super::pattern::Pattern;

/// The fewest and the most letters in a clue. Shorter runs of letters are everywhere.
pub const SHORT: u32 = 6;
pub const LONG: u32 = 9;

/// A step with more clues than this would let too much through.
const MAX_CLUES: usize = 300;

const MAX_STEPS: usize = 2;

/// The letters that an open-ended repetition is taken to span: of any text, and of one word.
const GAP_LETTERS: usize = 150;
const WORD_LETTERS: usize = 16;

/// A run of letters, five bits to each, as the gate reads text: without anything but letters,
/// with `l` as `i`, and with a repeated letter once.
pub type Letters = u64;

/// The code of a letter in [`Letters`], or 0.
pub const fn letter_code(byte: u8) -> u8 {
    match byte {
        b'l' => b'i' & 31,
        b'a'..=b'z' => byte & 31,
        _ => 0,
    }
}

pub const fn last(letters: Letters, count: u32) -> Letters {
    letters & ((1 << (5 * count)) - 1)
}

/// One part of a pattern. Every match holds one of its clues.
pub struct Step {
    pub clues: Vec<Letters>,
    /// The most letters in a match before this part.
    pub offset: usize,
}

/// The steps that a match takes, in order, and the most letters in a match.
pub fn steps(pattern: &Pattern) -> (Vec<Step>, usize) {
    let mut parts = Vec::new();
    flatten(pattern, &mut parts);
    let mut steps = Vec::new();
    let mut offset = 0;
    for (index, part) in parts.iter().enumerate() {
        if needs_letters(part) {
            steps.extend(clues_at(&parts[index..]).map(|clues| Step { clues, offset }));
        }
        offset = offset.saturating_add(most_letters(part));
    }
    (rarest(steps), offset)
}

/// Every step costs time wherever one of its clues occurs, and a few narrow the search as well as all.
fn rarest(mut steps: Vec<Step>) -> Vec<Step> {
    // In prose, each further letter makes a run about four times rarer.
    let commonness = |step: &Step| step.clues.iter().map(|&clue| 4_u64.pow(LONG - count(clue))).sum::<u64>();
    steps.sort_by_cached_key(commonness);
    steps.truncate(MAX_STEPS);
    steps.sort_by_key(|step| step.offset);
    steps
}

fn flatten<'a>(pattern: &'a Pattern, parts: &mut Vec<&'a Pattern>) {
    match pattern {
        Pattern::Sequence(items) => items.iter().for_each(|item| flatten(item, parts)),
        Pattern::Term(term) => flatten(term, parts),
        _ => parts.push(pattern),
    }
}

/// The ways in which a sequence can begin, if they are few and long enough.
fn clues_at(parts: &[&Pattern]) -> Option<Vec<Letters>> {
    [LONG, SHORT + 1, SHORT].into_iter().find_map(|length| {
        let mut beginnings = Beginnings { length, finished: Vec::new() };
        let open = parts.iter().try_fold(vec![0], |open, part| beginnings.extend(open, part))?;
        beginnings.finish(open)?;
        beginnings.finished.sort_unstable();
        beginnings.finished.dedup();
        (beginnings.finished.len() <= MAX_CLUES).then_some(beginnings.finished)
    })
}

struct Beginnings {
    length: u32,
    finished: Vec<Letters>,
}

impl Beginnings {
    /// Continues each open beginning in every way that a pattern can, and gives those still open.
    fn extend(&mut self, mut open: Vec<Letters>, pattern: &Pattern) -> Option<Vec<Letters>> {
        if open.is_empty() {
            return Some(open);
        } else if open.len().max(self.finished.len()) > 4 * MAX_CLUES {
            return None;
        }
        match pattern {
            Pattern::Word(word) => {
                open.retain_mut(|letters| word.bytes().all(|byte| self.push(letters, byte)))
            }
            Pattern::Space | Pattern::Look(_) => {}
            Pattern::Class(class) if letters_of(class).count() > 4 => return self.finish(open),
            Pattern::Class(class) => {
                let has_others = class.iter().any(|range| range.start() < 'a' || range.end() > 'z');
                let mut all = if has_others { open.clone() } else { Vec::new() };
                for byte in letters_of(class) {
                    all.extend(
                        open.iter()
                            .copied()
                            .filter_map(|mut letters| self.push(&mut letters, byte).then_some(letters)),
                    );
                }
                open = all;
            }
            Pattern::Sequence(items) => {
                return items.iter().try_fold(open, |open, item| self.extend(open, item));
            }
            Pattern::Choice(items) => {
                let mut all = Vec::new();
                for item in items {
                    all.extend(self.extend(open.clone(), item)?);
                }
                open = all;
            }
            Pattern::Repeat { item, .. } if most_letters(item) == 0 => {}
            Pattern::Repeat { min, max, item, .. } => {
                let mut once = self.extend(open.clone(), item)?;
                if *max != Some(1) {
                    once = self.finish(once)?;
                }
                open.retain(|_| *min == 0);
                open.extend(once);
            }
            Pattern::Term(term) => return self.extend(open, term),
        }
        Some(open)
    }

    /// Adds a letter, and tells whether the beginning is still open.
    fn push(&mut self, letters: &mut Letters, byte: u8) -> bool {
        let code = Letters::from(letter_code(byte));
        if last(*letters, 1) != code {
            *letters = *letters << 5 | code;
        }
        let is_full = count(*letters) == self.length;
        if is_full {
            self.finished.push(*letters);
        }
        !is_full
    }

    /// Ends beginnings that cannot be followed further. None is left open.
    fn finish(&mut self, open: Vec<Letters>) -> Option<Vec<Letters>> {
        self.finished.extend(&open);
        open.iter().all(|&letters| count(letters) >= SHORT).then(Vec::new)
    }
}

pub fn count(letters: Letters) -> u32 {
    (Letters::BITS - letters.leading_zeros()).div_ceil(5)
}

fn letters_of(class: &ClassUnicode) -> impl Iterator<Item = u8> {
    class.iter().flat_map(|range| range.start().max('a')..=range.end().min('z')).map(|c| c as u8)
}

fn needs_letters(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Word(_) => true,
        Pattern::Space | Pattern::Look(_) | Pattern::Class(_) => false,
        Pattern::Sequence(items) => items.iter().any(needs_letters),
        Pattern::Choice(items) => items.iter().all(needs_letters),
        Pattern::Repeat { min, item, .. } => *min > 0 && needs_letters(item),
        Pattern::Term(term) => needs_letters(term),
    }
}

fn most_letters(pattern: &Pattern) -> usize {
    match pattern {
        Pattern::Word(word) => word.len(),
        Pattern::Space | Pattern::Look(_) => 0,
        Pattern::Class(class) => letters_of(class).take(1).count(),
        Pattern::Sequence(items) => items.iter().map(most_letters).fold(0, usize::saturating_add),
        Pattern::Choice(items) => items.iter().map(most_letters).max().unwrap_or(0),
        Pattern::Repeat { max: Some(max), item, .. } => most_letters(item).saturating_mul(*max as usize),
        Pattern::Repeat { item, .. } => match &**item {
            _ if most_letters(item) == 0 => 0,
            Pattern::Class(class) if class.ranges()[0].start() > ' ' => WORD_LETTERS,
            _ => GAP_LETTERS,
        },
        Pattern::Term(term) => most_letters(term),
    }
}
