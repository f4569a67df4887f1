//! Cells and blocks of cells by their position.

use std::ops::RangeInclusive;

/// A shorter cell cannot hold a sentence.
pub const PHRASE_BYTES: usize = 16;

/// A position counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Address {
    pub row: u32,
    pub column: u32,
}

impl Address {
    /// Reads "B7" or "$B$7".
    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let column = (letters.bytes().filter(u8::is_ascii_alphabetic))
            .try_fold(0u32, |sum, letter| sum.checked_mul(26)?.checked_add(u32::from(letter & 0x1f)))?;
        Some(Self { row: digits.parse::<u32>().ok()?.checked_sub(1)?, column: column.checked_sub(1)? })
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let places = std::iter::successors(Some(self.column), |column| (column / 26).checked_sub(1));
        let letters: Vec<char> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
        write!(f, "{}{}", String::from_iter(letters.iter().rev()), u64::from(self.row) + 1)
    }
}

/// A block of cells.
#[derive(Clone)]
pub struct Block {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

impl Block {
    /// Reads "A1:C9" or "A1".
    pub fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        let (first, last) = (Address::parse(first)?, Address::parse(last)?);
        Some(Self { rows: first.row..=last.row, columns: first.column..=last.column })
    }

    pub fn contains(&self, at: Address) -> bool {
        self.rows.contains(&at.row) && self.columns.contains(&at.column)
    }
}

/// The blocks of merged cells, for asking about cells row by row.
pub struct Merges {
    /// Those that begin below the current row, the nearest last.
    ahead: Vec<Block>,
    current: Vec<Block>,
}

impl Merges {
    pub fn new(mut blocks: Vec<Block>) -> Self {
        blocks.sort_by_key(|block| std::cmp::Reverse(*block.rows.start()));
        Self { ahead: blocks, current: Vec::new() }
    }

    pub fn contain(&mut self, at: Address) -> bool {
        self.around(at).is_some()
    }

    /// Whether a phrase at `at` lies in a merged block but not in its first cell, the only one shown.
    pub fn hide(&mut self, at: Address, text: &str) -> bool {
        let is_first = |block: &Block| (*block.rows.start(), *block.columns.start()) == (at.row, at.column);
        text.len() >= PHRASE_BYTES && self.around(at).is_some_and(|block| !is_first(block))
    }

    fn around(&mut self, at: Address) -> Option<&Block> {
        self.current.extend(std::iter::from_fn(|| self.ahead.pop_if(|block| *block.rows.start() <= at.row)));
        self.current.retain(|block| *block.rows.end() >= at.row);
        self.current.iter().find(|block| block.contains(at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_survive_a_round_trip() {
        for address in ["A1", "Z9", "AA10", "XFD1048576"] {
            assert_eq!(Address::parse(address).unwrap().to_string(), address);
        }
    }
}
