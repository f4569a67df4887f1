use std::ops::Range;

/// Covers a text with ranges of at most `length` bytes that overlap by at least `overlap`, and that
/// begin and end between words unless a word is longer than the overlap.
pub fn stretches(text: &str, length: usize, overlap: usize) -> Vec<Range<usize>> {
    let break_before = |at: usize| {
        let (from, to) = (text.floor_char_boundary(at - overlap / 2), text.floor_char_boundary(at));
        text[from..to].rfind([' ', '\n']).map_or(to, |space| from + space)
    };
    let (mut stretches, mut start) = (Vec::new(), 0);
    while text.len() - start > length {
        let end = break_before(start + length);
        stretches.push(start..end);
        start = break_before(end - overlap);
    }
    stretches.push(start..text.len());
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_passage_lies_whole_in_a_stretch() {
        for text in ["wörter und sätze ".repeat(40), "語".repeat(300)] {
            let stretches = stretches(&text, 100, 20);
            assert!(
                stretches.iter().all(|stretch| stretch.len() <= 100 && text.get(stretch.clone()).is_some())
            );
            for start in 0..text.len() - 20 {
                assert!(stretches.iter().any(|stretch| stretch.start <= start && start + 20 <= stretch.end));
            }
        }
    }
}
