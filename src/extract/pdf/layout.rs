//! Puts words in reading order. Drawing order is kept unless the positions plainly contradict it.

use super::words::{Break, SPACE_EMS, Word, Words, is_right_to_left};

/// Words further apart than this many ems may belong to different columns.
const COLUMN_GAP_EMS: f64 = 1.0;
/// Words that overlap by more than this many ems are separate layers of text.
const COLLISION_EMS: f64 = 0.2;
/// A page with fewer lines may run upwards by chance.
const TELLING_LINES: usize = 3;

/// Fewer single letters in a row may be initials or a formula.
const TELLING_LETTERS: usize = 4;
/// Letters further apart than this many ems are in columns.
const WIDEST_LETTER_SPACING_EMS: f64 = 2.0;

/// A word's index in drawing order, and what stands before it.
pub type Step = (usize, Break);

pub fn reading_order(words: &Words) -> Vec<Step> {
    let mut steps = with_breaks(&words.list, unscrambled(&words.list));
    let mut lines: Vec<&mut [Step]> = steps.chunk_by_mut(|_, next| next.1 != Break::Line).collect();
    for line in &mut lines {
        close_letter_spacing(words, line);
        turn_right_to_left(words, line);
    }

    let depth = |line: &[Step]| depth(&words.list[line[0].0]);
    let upward = lines.windows(2).filter(|pair| depth(pair[1]) < depth(pair[0])).count();
    if lines.len() >= TELLING_LINES && 3 * upward > 2 * lines.len() - 1 {
        lines.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    }
    lines.iter().flat_map(|line| line.iter().copied()).collect()
}

/// How far down its page a word is, whichever way the text runs.
fn depth(word: &Word) -> f64 {
    word.span.direction.cross(word.span.start.to_vec2())
}

/// Drawing order, but with each phrase that was drawn out of order gathered from left to right.
fn unscrambled(words: &[Word]) -> Vec<usize> {
    let mut placed: Vec<([i32; 3], f64, usize)> = (words.iter().enumerate())
        .map(|(index, word)| {
            let direction = word.span.direction;
            let baseline = [depth(word), direction.x * 20.0, direction.y * 20.0].map(|at| at.round() as i32);
            (baseline, direction.dot(word.span.start.to_vec2()), index)
        })
        .collect();
    placed.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

    let gap_ems = |a: usize, b: usize| gap_ems(&words[a], &words[b]);
    let mut ranks: Vec<(usize, usize)> = (0..words.len()).map(|index| (index, 0)).collect();
    for phrase in placed.chunk_by(|a, b| a.0 == b.0 && gap_ems(a.2, b.2) < COLUMN_GAP_EMS) {
        let layered = phrase.windows(2).any(|pair| gap_ems(pair[0].2, pair[1].2) < -COLLISION_EMS);
        if !layered && !phrase.is_sorted_by_key(|word| word.2) {
            let first = phrase.iter().map(|word| word.2).min().unwrap_or_default();
            phrase.iter().enumerate().for_each(|(position, word)| ranks[word.2] = (first, position));
        }
    }
    let mut order: Vec<usize> = (0..words.len()).collect();
    order.sort_by_key(|&index| ranks[index]);
    order
}

fn with_breaks(words: &[Word], order: Vec<usize>) -> Vec<Step> {
    let mut previous: Option<usize> = None;
    (order.into_iter())
        .map(|index| {
            let Some(previous) = previous.replace(index) else { return (index, Break::Line) };
            match words[previous].span.break_before(&words[index].span) {
                Break::None if words[index].after_space && previous + 1 == index => (index, Break::Space),
                other => (index, other),
            }
        })
        .collect()
}

/// Joins s p a c e d letters, so that only a drawn space or a wider gap than usual parts them.
fn close_letter_spacing(words: &Words, line: &mut [Step]) {
    let text = |step: &Step| words.text_of(&words.list[step.0]);
    let is_short = |step: &Step| text(step).chars().nth(3).is_none();
    let is_letter = |step: &&Step| text(step).parse().is_ok_and(char::is_alphabetic);
    for phrase in line.chunk_by_mut(|a, b| is_short(a) && is_short(b)) {
        if phrase.iter().filter(is_letter).count() < TELLING_LETTERS.max(phrase.len() / 3) {
            continue;
        }
        let gaps: Vec<f64> =
            phrase.windows(2).map(|pair| gap_ems(&words.list[pair[0].0], &words.list[pair[1].0])).collect();
        let usual = *gaps.clone().select_nth_unstable_by(gaps.len() / 2, f64::total_cmp).1;

        let spacing = usual - SPACE_EMS..(usual + SPACE_EMS).min(WIDEST_LETTER_SPACING_EMS);
        for (step, gap) in phrase[1..].iter_mut().zip(gaps) {
            if spacing.contains(&gap) && !words.list[step.0].after_space {
                step.1 = Break::None;
            }
        }
    }
}

fn gap_ems(word: &Word, next: &Word) -> f64 {
    word.span.gap_to(&next.span) / word.span.em
}

/// Hebrew and Arabic words are placed from left to right, and read the other way.
fn turn_right_to_left(words: &Words, line: &mut [Step]) {
    let word = |step: &Step| &words.list[step.0];
    let turns = |step: &Step| is_right_to_left(words.text_of(word(step)));
    for phrase in line.chunk_by_mut(|a, b| turns(a) && turns(b) && gap_ems(word(a), word(b)) > -COLLISION_EMS)
    {
        if phrase.len() > 1 {
            let mut breaks: Vec<Break> = phrase.iter().map(|step| step.1).collect();
            breaks[1..].reverse();
            phrase.reverse();
            phrase.iter_mut().zip(breaks).for_each(|(step, before)| step.1 = before);
        }
    }
}
