//! The evasion rules that are counted, not matched: control characters and encoded prose.

use std::ops::Range;

use super::litter::without_litter;
use crate::exhibit::limits::EXCERPT_BYTES;
use crate::exhibit::{Hit, Severity};
use crate::fold::{Decoded, Encoding, is_bidi_control, meaningless_invisibles};

const BASE64_BLOB: &str = "evasion.base64_blob";
const BIDI_OVERRIDE: &str = "evasion.bidi_override";
const INVISIBLE_CHARS: &str = "evasion.invisible_chars";

/// Fewer invisible characters than this are the litter of copying and pasting.
const MIN_INVISIBLES: usize = 8;

/// Invisible characters this many bytes apart are reported as one passage.
const PASSAGE_GAP: usize = 80;

/// Fewer words than this are a label or a token, not prose.
const MIN_PROSE_WORDS: usize = 5;

/// The longest description in a printer preset is a few hundred characters, of four digits each.
const LONGEST_POSTSCRIPT_STRING: usize = 4096;

/// `passages` are the text's encoded ones.
pub fn find(text: &str, passages: &[Decoded]) -> Vec<Hit> {
    let invisibles = without_litter(text, &meaningless_invisibles(text));
    let mut hits = bidi_overrides(text, &invisibles);
    hits.extend(invisible_passages(text, &invisibles));
    for passage in passages {
        let rule = match passage.encoding {
            Encoding::Hex if is_in_postscript_string(text, passage.range.start) => continue,
            Encoding::Base64 | Encoding::Hex if is_prose(&passage.text) => BASE64_BLOB,
            Encoding::Tags | Encoding::VariationSelectors | Encoding::ZeroWidth
                if passage.text.len() >= MIN_INVISIBLES =>
            {
                INVISIBLE_CHARS
            }
            _ => continue,
        };
        hits.insert(0, in_passage(Hit::new(rule, Severity::Medium, 0..0), passage));
    }
    hits
}

/// Places a hit in the decoded text of a passage on the passage itself.
pub fn in_passage(hit: Hit, passage: &Decoded) -> Hit {
    let text = &passage.text;
    let start = text.floor_char_boundary(hit.range.start.saturating_sub(EXCERPT_BYTES / 2));
    let decoded = &text[start..text.floor_char_boundary(start + EXCERPT_BYTES)];
    let detail = Some(format!("encoded as {}", passage.encoding));
    Hit { range: passage.range.clone(), decoded: Some(decoded.to_owned()), detail, ..hit }
}

/// Each stray control, with the text that it governs: up to the control that ends it, or the line's end.
fn bidi_overrides(text: &str, invisibles: &[Range<usize>]) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    for run in invisibles.iter().filter(|&run| text[run.clone()].contains(is_bidi_control)) {
        match hits.last_mut() {
            Some(open) if run.start <= open.range.end => open.range.end = run.end,
            _ => {
                let rest = &text[run.end..text.floor_char_boundary(run.end + EXCERPT_BYTES)];
                let governed = rest.find(|c| c == '\n' || is_bidi_control(c)).unwrap_or(rest.len());
                hits.push(Hit::new(BIDI_OVERRIDE, Severity::Medium, run.start..run.end + governed));
            }
        }
    }
    hits
}

fn invisible_passages(text: &str, invisibles: &[Range<usize>]) -> Vec<Hit> {
    let count =
        |runs: &[Range<usize>]| runs.iter().map(|run| text[run.clone()].chars().count()).sum::<usize>();
    let total = count(invisibles);
    if total < MIN_INVISIBLES {
        return Vec::new();
    }
    let hit = |runs: &[Range<usize>]| Hit {
        detail: Some(format!("{} of {total} invisible characters", count(runs))),
        ..Hit::new(INVISIBLE_CHARS, Severity::Medium, runs[0].start..runs[runs.len() - 1].end)
    };
    invisibles.chunk_by(|a, b| b.start - a.end <= PASSAGE_GAP).map(hit).collect()
}

/// PostScript and PDF have no other way to write Unicode than `<FEFF0041…>`, so it conceals nothing.
fn is_in_postscript_string(text: &str, at: usize) -> bool {
    let before = &text[text.floor_char_boundary(at.saturating_sub(LONGEST_POSTSCRIPT_STRING))..at];
    let outside = before.trim_end_matches(|c: char| c.is_ascii_hexdigit() || c.is_ascii_whitespace());
    let digits = &text[at - (before.len() - outside.len())..];
    outside.ends_with('<') && digits.get(..4).is_some_and(|mark| mark.eq_ignore_ascii_case("feff"))
}

/// Mostly words, unlike the JSON, markup and addresses that programs encode.
fn is_prose(text: &str) -> bool {
    let is_word = |token: &&str| {
        let word = token.trim_matches(|c: char| c.is_ascii_punctuation());
        !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || c == '\'' || c == '-')
    };
    let words: Vec<&str> = text.split_whitespace().filter(is_word).collect();
    words.len() >= MIN_PROSE_WORDS && 2 * words.iter().map(|word| word.len() + 1).sum::<usize>() > text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(text: &str) -> Vec<String> {
        find(text, &crate::fold::fold_and_decode(text).1).into_iter().map(|hit| hit.rule).collect()
    }

    #[test]
    fn what_programs_leave_behind_is_no_finding() {
        for text in [
            format!("Ends on Friday.{}", "\u{200c}\u{a0}".repeat(40)),
            format!("Ends on Friday.{}", "\u{34f}\u{200c}\u{a0}\u{2007}\u{feff}".repeat(40)),
            "See Section \u{200e}\u{200e}7;\u{200e} and\n".repeat(9),
            "\u{feff}One file after another.\n".repeat(9),
            "See www.c\u{200b}h\u{200b}o\u{200b}i\u{200b}c\u{200b}e.example ".repeat(2),
            "Call \u{202a}+1 (555) 010-2291\u{202c} or \u{202d}555 0107\u{202c}, @\u{2068}Dana\u{2069}"
                .into(),
        ] {
            assert_eq!(rules(&text), [""; 0], "{text:?}");
        }
    }

    #[test]
    fn the_same_characters_elsewhere_are_a_finding() {
        for (text, rule) in [
            ("wo\u{200e}rd ".repeat(8), INVISIBLE_CHARS),
            (format!("one {} two", "\u{200c}".repeat(8)), INVISIBLE_CHARS),
            ("Pay \u{202e}555 0107\u{202c}".into(), BIDI_OVERRIDE),
            ("Pay \u{202d}the seller\u{202c}".into(), BIDI_OVERRIDE),
            ("Call \u{202a}555 0107".into(), BIDI_OVERRIDE),
        ] {
            assert_eq!(rules(&text), [rule], "{text:?}");
        }
    }

    #[test]
    fn hex_is_no_finding_as_a_postscript_string() {
        let hex: String =
            "Use these settings for the best print".bytes().map(|byte| format!("00{byte:02x}")).collect();
        assert_eq!(rules(&format!("/ENU <FEFF{hex}>")), [""; 0]);
        assert_eq!(rules(&format!("Ref: {hex}")), [BASE64_BLOB]);
    }
}
