//! Puts words in reading order. Drawing order is kept unless the positions plainly contradict it.

use super::words::{Break, Word, Words, is_right_to_left};

/// Words further apart than this many ems may belong to different columns.
const COLUMN_GAP_EMS: f64 = 1.0;
/// Words that overlap by more than this many ems are separate layers of text.
const COLLISION_EMS: f64 = 0.2;
/// A page with fewer lines may run upwards by chance.
const TELLING_LINES: usize = 3;

/// A word's index in drawing order, and what stands before it.
pub type Step = (usize, Break);

pub fn reading_order(words: &Words) -> Vec<Step> {
    let mut steps = with_breaks(&words.list, unscrambled(&words.list));
    let mut lines: Vec<&mut [Step]> = steps.chunk_by_mut(|_, next| next.1 != Break::Line).collect();
    lines.iter_mut().for_each(|line| turn_right_to_left(words, line));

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

    let gap_ems = |a: usize, b: usize| words[a].span.gap_to(&words[b].span) / words[a].span.em;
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

/// Hebrew and Arabic words are placed from left to right, and read the other way.
fn turn_right_to_left(words: &Words, line: &mut [Step]) {
    let turns = |step: &Step| is_right_to_left(words.text_of(&words.list[step.0]));
    for phrase in line.chunk_by_mut(|a, b| turns(a) && turns(b)).filter(|phrase| phrase.len() > 1) {
        if words.list[phrase[0].0].span.gap_to(&words.list[phrase[phrase.len() - 1].0].span) >= 0.0 {
            let mut breaks: Vec<Break> = phrase.iter().map(|step| step.1).collect();
            breaks[1..].reverse();
            phrase.reverse();
            phrase.iter_mut().zip(breaks).for_each(|(step, before)| step.1 = before);
        }
    }
}
