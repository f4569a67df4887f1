//! Normalises and decodes text, keeping the way back to the original offsets.
//!
//! Folding is a chain of passes. Each looks for its own rare trigger, copies everything else in
//! bulk and records only the edits that move an offset, so ordinary text costs little.

mod characters;
mod decode;
mod glyph;
mod invisible;
mod lines;
mod rewrite;
pub(crate) mod search;
mod spacing;
mod spelling;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use decode::{Decoded, Encoding, decoded, fold_and_decode};
pub use invisible::{is_bidi_control, meaningless_invisibles};
use rewrite::{OffsetMap, Rewritten};
pub use spelling::leet_letter;

/// A text with its disguises undone.
///
/// It is in lower case, and Latin letters are plain ASCII. Punctuation and other scripts stay.
/// Words are one space apart, except that `\n\n` parts paragraphs and `\n` stands for a line break
/// that may be more than a wrap.
#[derive(Debug)]
pub struct Folded {
    text: String,
    /// One for each pass, in order.
    maps: [OffsetMap; 4],
}

impl Folded {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of the original that a range of the folded text came from, on character boundaries.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        self.before_pass(0, range)
    }

    /// Where a range of the folded text was in the input of one pass.
    fn before_pass(&self, pass: usize, range: Range<usize>) -> Range<usize> {
        let whole = self.text.floor_char_boundary(range.start)..self.text.ceil_char_boundary(range.end);
        trace_back(&self.maps[pass..], whole)
    }
}

pub fn fold(text: &str) -> Folded {
    fold_in_steps(text).1
}

/// The passes that give the *unwrapped* text, which still has the letter case and the digits that
/// encodings need.
const UNWRAPPING_PASSES: usize = 2;

/// The unwrapped text and the folded one.
fn fold_in_steps(text: &str) -> (String, Folded) {
    let plain = characters::simplify(text);
    let unwrapped = lines::unwrap(&plain.text);
    let spaced = spacing::close_up(&unwrapped.text);
    let Rewritten { text: spelled, map } = spelling::respell(&spaced.text);
    let mut text = Cow::into_owned(spelled);
    text.make_ascii_lowercase();
    let spacing_map = spaced.map;
    (unwrapped.text.into_owned(), Folded { text, maps: [plain.map, unwrapped.map, spacing_map, map] })
}

fn trace_back(maps: &[OffsetMap], range: Range<usize>) -> Range<usize> {
    maps.iter().rev().fold(range, |range, map| map.source(range))
}
