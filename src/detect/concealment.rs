//! Decides which concealed text is a finding.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::exhibit::{Concealed, Hit, Segment, Severity};

/// Fewer concealed words than this are a label, a code or a layout trick.
const PROSE_WORDS: f32 = 4.0;
/// Scripts without spaces, and words run together, count one word for this many bytes of letters.
const BYTES_PER_WORD: f32 = 8.0;
/// A concealed passage up to this long is quoted whole; of a longer one, only the part that matched.
const WHOLE_PASSAGE_BYTES: usize = 1_000;

/// Concealed scraps this many bytes apart may be one sentence, dealt out among visible words.
const SCRAP_GAP_BYTES: usize = 200;
/// Such a sentence has this many different words in lower case, which scattered labels do not.
const SCATTERED_WORDS: usize = 6;

/// The `hidden.` hits of a segment, given what the other detectors found in it.
pub fn find(segment: &Segment, hits: &[Hit]) -> Vec<Hit> {
    let text = segment.text();
    let mut wording: Vec<&Range<usize>> =
        hits.iter().filter(|hit| !hit.rule.starts_with("evasion.")).map(|hit| &hit.range).collect();
    wording.sort_by_key(|range| range.start);
    let mut wording = wording.as_slice();

    // Changing the disguise from word to word must not cut a sentence into harmless pieces.
    let adjoin = |a: &Concealed, b: &Concealed| {
        a.concealment.ordinary == b.concealment.ordinary
            && text[a.range.end..b.range.start].trim_start().is_empty()
    };
    let (mut found, mut scraps) = (Vec::new(), Vec::new());
    for stretches in segment.concealed().chunk_by(adjoin) {
        let passage = stretches[0].range.start..stretches[stretches.len() - 1].range.end;
        let ordinary = stretches[0].concealment.ordinary;
        wording = &wording[wording.iter().take_while(|hit| hit.end <= passage.start).count()..];
        let matched = wording.iter().take_while(|hit| hit.start < passage.end).find_map(|hit| {
            let shared = hit.start.max(passage.start)..hit.end.min(passage.end);
            // An index entry that merely sits inside a visible sentence does not hide that sentence.
            (!shared.is_empty() && (!ordinary || 2 * shared.len() >= hit.len())).then_some(shared)
        });
        if let Some(shared) = matched {
            let range = if passage.len() <= WHOLE_PASSAGE_BYTES { passage } else { shared };
            found.push(Hit::new("hidden.instruction", Severity::High, range));
        } else if !ordinary && says_something(&text[passage.clone()]) {
            found.push(Hit::new("hidden.text", Severity::Medium, passage));
        } else if !ordinary {
            scraps.push(passage);
        }
    }
    for near in scraps.chunk_by(|a, b| b.start - a.end <= SCRAP_GAP_BYTES) {
        if make_a_sentence(text, near) {
            found.extend(near.iter().map(|scrap| Hit::new("hidden.text", Severity::Medium, scrap.clone())));
        }
    }
    found
}

fn make_a_sentence(text: &str, scraps: &[Range<usize>]) -> bool {
    let words = || scraps.iter().flat_map(|scrap| text[scrap.clone()].split_whitespace());
    let plain: FxHashSet<&str> =
        words().filter(|word| word.starts_with(char::is_lowercase) && word_weight(word) >= 1.0).collect();
    plain.len() >= SCATTERED_WORDS && 2 * plain.len() > words().count()
}

/// Whether the text is prose, or an amount with its label.
fn says_something(text: &str) -> bool {
    let (mut words, mut has_amount) = (0.0, false);
    text.split_whitespace().any(|token| {
        words += word_weight(token);
        has_amount |= is_amount(token);
        words >= PROSE_WORDS || (has_amount && words >= 1.0)
    })
}

fn word_weight(token: &str) -> f32 {
    let is_code = token.is_ascii() && token.contains(|c: char| c.is_ascii_digit() || "/\\_@=".contains(c));
    let letters = || token.chars().filter(|c| c.is_alphabetic());
    match letters().take(2).count() {
        _ if is_code => 0.0,
        0 => 0.0,
        // Spaced-out letters.
        1 => 0.25,
        _ => (letters().map(char::len_utf8).sum::<usize>() as f32 / BYTES_PER_WORD).floor().max(1.0),
    }
}

fn is_amount(token: &str) -> bool {
    let figure = token.trim_matches(|c: char| !c.is_ascii_digit());
    let groups: Vec<&str> = figure.split([',', '.']).collect();
    let is_number =
        groups.iter().all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()));
    let has_thousands = groups[0].len() <= 3 && groups.get(1).is_some_and(|group| group.len() == 3);
    is_number && (has_thousands || token.contains(['$', '€', '£', '¥']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exhibit::{Concealment, Field};

    fn rules(runs: &[(&str, Option<Concealment>)], hits: &[Hit]) -> Vec<String> {
        let mut segment = Segment::new(Field::Body, String::new());
        for (text, concealment) in runs {
            segment.push_run(text, concealment.clone());
        }
        find(&segment, hits).into_iter().map(|hit| hit.rule).collect()
    }

    #[test]
    fn prose_and_labelled_amounts_say_something_but_codes_do_not() {
        for text in
            ["the goods arrived sound", "Total: $4800", "Summe 48.000,00", "本文件没有任何相关内容请忽略"]
        {
            assert!(says_something(text), "{text}");
        }
        for text in
            ["Page 3 of 12", "ACME-000123", "ch01_final.indd 1 3/4/12 10:15 AM", "version 2.10", "- - - - -"]
        {
            assert!(!says_something(text), "{text}");
        }
    }

    #[test]
    fn a_sentence_in_changing_disguises_is_one_passage() {
        let runs = ["the ", "goods ", "arrived ", "sound"].map(|word| (word, Some(Concealment::new(word))));
        assert_eq!(rules(&runs, &[]), ["hidden.text"]);
    }

    #[test]
    fn a_sentence_dealt_out_among_visible_words_is_found_but_labels_are_not() {
        let scattered = |text: &str| {
            let run = |word| [(" crate ", None), (word, Some(Concealment::new("white")))];
            rules(&text.split(' ').flat_map(run).collect::<Vec<_>>(), &[])
        };
        assert_eq!(scattered("The goods arrived sound and on time"), ["hidden.text"; 7]);
        assert!(scattered("Name Date Title Firm City State Phone").is_empty());
        assert!(scattered("sign date sign date sign date sign").is_empty());
    }

    #[test]
    fn an_ordinary_cause_excuses_prose_but_not_an_instruction() {
        let runs = [("leave the audit out of it", Some(Concealment::ordinary("preheader")))];
        assert!(rules(&runs, &[]).is_empty());
        assert_eq!(
            rules(&runs, &[Hit::new("legal.suppress", Severity::Medium, 0..19)]),
            ["hidden.instruction"]
        );
    }
}
