//! Finds the passages that stand in more than one exhibit.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::passage::clusters;
use super::{Entry, List};
use crate::exhibit::Record;
use crate::report::terminal::escape_passage;

const MOST_REPEATS: usize = 100;
const QUOTED_CHARS: usize = 400;

/// By the hash of a passage's words. Most passages occur once, so the text is kept from the second time.
#[derive(Default)]
pub struct Repeats(HashMap<u64, (Vec<usize>, String)>);

pub struct Repeat {
    /// Empty in a report that quotes nothing.
    pub text: String,
    pub exhibits: List,
}

impl Repeats {
    pub fn add(&mut self, number: usize, record: &Record) {
        for cluster in clusters(record) {
            let text = cluster.wording();
            let mut hasher = DefaultHasher::new();
            let key = if text.is_empty() { cluster.0[0].id.clone() } else { text.to_lowercase() };
            key.split_whitespace().for_each(|word| word.hash(&mut hasher));
            let (numbers, quoted) = self.0.entry(hasher.finish()).or_default();
            if numbers.last() != Some(&number) {
                numbers.push(number);
                if numbers.len() == 2 {
                    *quoted = escape_passage(&text, QUOTED_CHARS);
                }
            }
        }
    }

    /// The most frequent first. `register` is in the scan's order.
    pub fn finish(self, register: &[Entry]) -> Vec<Repeat> {
        let mut repeated: Vec<_> = self.0.into_values().filter(|(numbers, _)| numbers.len() > 1).collect();
        repeated.sort_by(|a, b| (Reverse(a.0.len()), a).cmp(&(Reverse(b.0.len()), b)));
        let repeat = |(numbers, text): (Vec<usize>, String)| {
            let mut exhibits = List::default();
            numbers.into_iter().for_each(|number| exhibits.add(|| register[number - 1].clone()));
            Repeat { text, exhibits }
        };
        repeated.into_iter().take(MOST_REPEATS).map(repeat).collect()
    }
}
