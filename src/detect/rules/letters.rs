//! Squeezes a text down to the letters that the gate reads, a batch at a time.

use std::ops::Range;

use super::clues::{LONG, Letters, letter_code};
use crate::fold::search::{BLOCK, Block};

/// Bytes of text in a batch. Its buffers stay in the processor's first cache.
pub const BATCH: usize = 64 * BLOCK;
/// Words are copied this many letters at a time, whatever their length.
const COPY: usize = 16;
/// The first place of each copy in a block.
const COPY_STARTS: u64 = 0x0001_0001_0001_0001;
/// Letters of the batch before, for the clues that began there.
pub const KEPT: usize = LONG as usize - 1;
/// Lets whole blocks be read and written past the end.
const SLACK: usize = 2 * BLOCK;

pub struct LetterBatch {
    /// The code of each byte of the text.
    codes: [u8; BATCH + SLACK],
    /// [`KEPT`] earlier letters, then `count` of this batch, with a repeated letter once.
    pub letters: [u8; BATCH + SLACK],
    pub count: usize,
    /// For each block of the text, the letters up to its end.
    block_ends: Vec<usize>,
}

impl LetterBatch {
    pub fn new() -> Self {
        Self { codes: [0; _], letters: [0; _], count: 0, block_ends: Vec::new() }
    }

    /// Goes on to the next at most [`BATCH`] bytes.
    pub fn read(&mut self, text: &[u8]) {
        self.letters.copy_within(self.count..self.count + KEPT, 0);
        self.codes.iter_mut().zip(text).for_each(|(code, &byte)| *code = letter_code(byte));
        self.codes[text.len()..][..=BLOCK].fill(0);
        self.block_ends.clear();

        let (mut count, mut previous) = (0, self.letters[KEPT - 1]);
        for block_start in (0..text.len()).step_by(BLOCK) {
            let codes: &[u8; SLACK] = self.codes[block_start..].first_chunk().expect("there is slack");
            let block = Block(codes.first_chunk().expect("there is slack"));
            let kept = block.within(1, 26) & !block.repeated();
            let mut firsts = kept & (!(kept << 1) | COPY_STARTS);
            let mut lasts = kept & (!(kept >> 1) | COPY_STARTS << (COPY - 1));
            while firsts != 0 {
                // The remainders change nothing, and spare the bounds checks.
                let [first, last] = [firsts, lasts].map(|places| places.trailing_zeros() as usize % BLOCK);
                let start = first + usize::from(codes[first] == previous);
                self.letters[KEPT + count % BATCH..][..COPY].copy_from_slice(&codes[start..][..COPY]);
                count += last + 1 - start;
                previous = codes[last];
                (firsts, lasts) = (firsts & (firsts - 1), lasts & (lasts - 1));
            }
            self.block_ends.push(count);
        }
        self.count = count;
    }

    /// The [`LONG`] letters that end with letter `index` of this batch.
    pub fn ending_at(&self, index: usize) -> Letters {
        self.letters[index..][..=KEPT].iter().fold(0, |run, &code| run << 5 | Letters::from(code))
    }

    /// The bytes of this batch among which letter `index` stands.
    pub fn place_of(&self, index: usize) -> Range<usize> {
        let block = self.block_ends.partition_point(|&end| end <= index);
        let before = block.checked_sub(1).map_or(0, |earlier| self.block_ends[earlier]);
        block * BLOCK + (index - before)..(block + 1) * BLOCK - (self.block_ends[block] - index - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_give_each_letter_once_and_say_where_it_was() {
        let text = "all is well, aa a; zurückbehaltungsrechtsverzicht 12 -- x".repeat(300)
            + &"q".repeat(9_000)
            + "r";
        let mut expected: Vec<_> = text.bytes().map(letter_code).filter(|&code| code != 0).collect();
        expected.dedup();

        let (mut batch, mut read) = (LetterBatch::new(), Vec::new());
        for bytes in text.as_bytes().chunks(BATCH) {
            batch.read(bytes);
            for index in 0..batch.count {
                let code = (batch.ending_at(index) & 31) as u8;
                assert!(
                    batch
                        .place_of(index)
                        .any(|at| bytes.get(at).is_some_and(|&byte| letter_code(byte) == code))
                );
                read.push(code);
            }
        }
        assert_eq!(read, expected);
    }
}
