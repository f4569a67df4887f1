//! `ActualText`: words that an extractor puts in place of those that are drawn.

use std::ops::Range;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::exhibit::Concealment;

/// Spelling out a symbol or an abbreviation adds fewer letters than this.
const TELLING_LETTERS: usize = 12;

struct Replacement {
    text: String,
    /// Where the characters that it replaces are, among those of the page.
    drawn: Range<usize>,
    /// It describes a picture, or glyphs that have no characters, so there is nothing to differ from.
    describes: bool,
}

#[derive(Default)]
pub struct Replacements {
    all: Vec<Replacement>,
    /// For each open marked section, whether it has a replacement.
    sections: Vec<bool>,
    open: usize,
}

impl Replacements {
    /// Opens a marked section after `drawn` bytes of the page's characters.
    pub fn begin(&mut self, text: Option<String>, drawn: usize) {
        self.sections.push(text.is_some());
        let Some(text) = text else { return };
        match self.all.last_mut() {
            // Neighbours are judged together, or a sentence could be swapped a letter at a time.
            Some(last) if self.open > 0 || last.drawn.end == drawn => {
                if last.text.ends_with(char::is_alphanumeric) && text.trim().contains(' ') {
                    last.text.push(' ');
                }
                last.text.push_str(&text);
            }
            _ => self.all.push(Replacement { text, drawn: drawn..drawn, describes: false }),
        }
        self.open += 1;
    }

    pub fn end(&mut self, drawn: usize) {
        if let (Some(true), Some(last)) = (self.sections.pop(), self.all.last_mut()) {
            last.drawn.end = drawn;
            self.open -= 1;
        }
    }

    pub fn note_picture(&mut self) {
        self.explain_unmapped_glyph();
    }

    /// Whether an open replacement says what a glyph without a character means.
    pub fn explain_unmapped_glyph(&mut self) -> bool {
        let open = self.all.last_mut().filter(|_| self.open > 0);
        open.map(|replacement| replacement.describes = true).is_some()
    }

    /// Those that say something other than the page's `characters`, each with its concealment.
    pub fn differing<'s>(
        &'s self,
        characters: &'s str,
    ) -> impl Iterator<Item = (&'s str, Option<Concealment>)> {
        self.all.iter().filter_map(|replacement| {
            let drawn = characters.get(replacement.drawn.clone()).unwrap_or_default();
            if significant(&replacement.text).eq(significant(drawn))
                || significant(&replacement.text).next().is_none()
            {
                return None;
            }
            let concealed =
                !replacement.describes && letters_changed(drawn, &replacement.text) >= TELLING_LETTERS;
            let how = "replacement text that differs from what is drawn";
            Some((&*replacement.text, concealed.then(|| Concealment::new(how))))
        })
    }
}

/// Letters and digits, and the invisible tag characters that can spell them.
fn significant(text: &str) -> impl Iterator<Item = char> {
    text.nfkd().filter(|&c| c.is_alphanumeric() || c >= '\u{e0000}').flat_map(char::to_lowercase)
}

/// Order is ignored, because many scripts are drawn in another order than they are spelt.
fn letters_changed(drawn: &str, replacement: &str) -> usize {
    let mut surplus = FxHashMap::<char, isize>::default();
    significant(replacement).for_each(|c| *surplus.entry(c).or_default() += 1);
    significant(drawn).for_each(|c| *surplus.entry(c).or_default() -= 1);
    surplus.values().map(|count| count.unsigned_abs()).sum()
}
