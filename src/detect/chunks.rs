//! Spreads the search of one long text over all threads.

use rayon::prelude::*;

use crate::exhibit::Hit;

const CHUNK_BYTES: usize = 1 << 20;
/// Text that a chunk sees on each side of its own, far more than any phrase and its context.
const OVERLAP_BYTES: usize = 16 * 1024;

/// What `find` gives for the whole text. A hit belongs to the chunk in which it starts.
pub fn find_in_chunks(text: &str, find: impl Fn(&str) -> Vec<Hit> + Sync) -> Vec<Hit> {
    if text.len() <= 2 * CHUNK_BYTES {
        return find(text);
    }
    let mut cuts = vec![0];
    while let Some(&last) = cuts.last().filter(|&&last| last < text.len()) {
        cuts.push(break_from(text, last + CHUNK_BYTES));
    }
    let hits_of = |own: &[usize]| {
        let from = text.floor_char_boundary(own[0].saturating_sub(OVERLAP_BYTES));
        let owned = own[0] - from..own[1] - from;
        let hits = find(&text[from..break_from(text, own[1] + OVERLAP_BYTES)]).into_iter();
        (hits.filter(move |hit| owned.contains(&hit.range.start)))
            .map(move |hit| Hit { range: hit.range.start + from..hit.range.end + from, ..hit })
    };
    cuts.par_windows(2).flat_map_iter(hits_of).collect()
}

/// The first space at or after `offset`, so that no word or encoded blob is cut.
fn break_from(text: &str, offset: usize) -> usize {
    let rest = text.as_bytes().get(offset..).unwrap_or_default();
    memchr::memchr(b' ', rest).map_or(text.len(), |at| offset + at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exhibit::Severity;

    #[test]
    fn a_phrase_across_a_cut_is_found_once() {
        let find = |text: &str| {
            text.match_indices("a b ç")
                .map(|(at, found)| Hit::new("r", Severity::High, at..at + found.len()))
                .collect()
        };
        let text = "a b ç filler ".repeat(3 * CHUNK_BYTES / 14);
        assert!(find_in_chunks(&text, find) == find(&text));
    }
}
