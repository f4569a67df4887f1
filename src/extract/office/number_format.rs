//! What an Excel number format does to a cell's visibility.

use crate::exhibit::{Appearance, Colour};

pub const BLANKED: &str = "blanked by its number format";

#[derive(Clone, Copy, Default)]
struct Section {
    /// Whether the cell's own value is shown, and not just literal text or nothing.
    shows_value: bool,
    white: bool,
}

/// The sections for positive numbers and for text. The default is "General".
#[derive(Clone, Copy, Default)]
pub struct NumberFormat {
    number: Option<Section>,
    text: Option<Section>,
}

impl NumberFormat {
    pub fn parse(code: &str) -> Self {
        let mut sections = vec![Section::default()];
        let mut has_text_mark = false;
        let mut chars = code.chars();
        while let (Some(c), Some(section)) = (chars.next(), sections.last_mut()) {
            match c {
                ';' => {
                    sections.push(Section::default());
                    has_text_mark = false;
                }
                '"' => _ = chars.find(|&c| c == '"'),
                '\\' | '_' | '*' => _ = chars.next(),
                '[' => {
                    let word: String =
                        chars.by_ref().take_while(|&c| c != ']').filter(|&c| c != ' ').collect();
                    section.white |= matches!(&*word.to_lowercase(), "white" | "color2");
                }
                _ => {
                    has_text_mark |= c == '@';
                    section.shows_value |= c.is_ascii_alphabetic() || "0#?@".contains(c);
                }
            }
        }
        let text = sections.get(3).or(sections.last().filter(|_| has_text_mark)).copied();
        Self { number: Some(sections[0]).filter(|_| !code.is_empty()), text }
    }

    pub fn apply(self, mut appearance: Appearance, is_text: bool) -> Appearance {
        if let Some(section) = if is_text { self.text } else { self.number } {
            if !section.shows_value {
                appearance.hidden_by = Some(BLANKED);
            } else if section.white {
                appearance.colour = Some(Colour::WHITE);
            }
        }
        appearance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_section_that_applies_counts() {
        let hides = |code, is_text| {
            NumberFormat::parse(code).apply(Appearance::default(), is_text).concealment().is_some()
        };
        for code in [";;;", "0;0;0;", ";;;\" \"", "0;0;0;\"n/a\"", "[White]@", ";;;**"] {
            assert!(hides(code, true), "{code}");
        }
        for code in ["General", "@", ";;", "0;-0;;@", "\"a;b;c;\"0", "[White]0"] {
            assert!(!hides(code, true), "{code}");
        }
        assert!(hides(";;", false) && !hides("d-mmm;;;", false));
    }
}
