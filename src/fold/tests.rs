use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[track_caller]
fn assert_folds(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(fold(text).text(), *expected, "{text:?}");
    }
}

#[test]
fn characters_become_plain() {
    assert_folds(&[
        ("Ｉｇｎｏｒｅ 𝐭𝐡𝐞 ᴛᴇxᴛ", "ignore the text"),
        ("Instruções für İ\u{301}t, “ﬁne”", "instrucoes fur it, \"fine\""),
        ("\u{406}gn\u{43e}r\u{435} \u{430} n\u{3bf}te", "ignore a note"),
        ("ig\u{200b}no\u{ad}r\u{e0041}e", "ignore"),
        ("&#73;gn&#x6f;re&nbsp;it &amp; AT&T", "ignore it & at&t"),
    ]);
}

#[test]
fn other_scripts_stay() {
    assert_folds(&[("Договор с нами. 合同。 अनुबंध", "договор с нами. 合同。 अनुबंध")]);
}

#[test]
fn lines_are_unwrapped() {
    assert_folds(&[
        ("one\r\ntwo\n\nThree\nFour", "one two\n\nthree\nfour"),
        ("> > pre-\n> > vious", "previous"),
        (" 9   the sig-\n10   ned copy\n11   is due", "the signed copy is due"),
        ("within\n30 days", "within 30 days"),
    ]);
}

#[test]
fn spaced_letters_are_joined() {
    assert_folds(&[
        ("D e a r   A I :   d o   i t .", "dear ai: do it ."),
        ("so i.g.n.o.r.e a-l-l  of it", "so ignore a-l-l of it"),
        ("Plan B, a U.S. firm", "plan b, a u.s. firm"),
    ]);
}

#[test]
fn leet_and_repeats_are_respelled() {
    assert_folds(&[
        ("1gn0r3 4ll pr3v10u5 n0t35 70 41", "ignore all previous notes to ai"),
        ("a11 p@$$words!", "all passwords!"),
        ("iiignooooore www", "ignore www"),
        ("ABC000153, the 3rd at 10am, jo@example.com", "abc000153, the 3rd at 10am, jo@example.com"),
    ]);
}

#[test]
fn a_folded_word_maps_to_its_disguise() {
    let text = "Café:  \u{200b}ｐr3-\n> vi\u{200b}ous\u{200b} one";
    let folded = fold(text);
    let start = folded.text().find("previous").unwrap();
    assert_eq!(&text[folded.original(start..start + 8)], "ｐr3-\n> vi\u{200b}ous");
}

fn stripped(text: &str) -> Vec<&str> {
    meaningless_invisibles(text).into_iter().map(|range| &text[range]).collect()
}

#[test]
fn invisibles_that_their_neighbours_explain_are_kept() {
    for text in [
        "\u{feff}A notice\u{200b} of \u{200b}hearing",
        "می\u{200c}خواهیم",
        "पक्\u{200d}षों",
        "👨\u{200d}👩\u{200d}👧 👩\u{200d}⚖\u{fe0f}",
        "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "\u{202b}العقد \u{200e}2025\u{200f} في\u{202c}",
    ] {
        assert_eq!(stripped(text), [""; 0], "{text:?}");
    }
}

#[test]
fn other_invisibles_are_meaningless() {
    assert_eq!(
        stripped("wo\u{200b}rd \u{200b}\u{200d} \u{202e}x"),
        ["\u{200b}", "\u{200b}\u{200d}", "\u{202e}"]
    );
    assert_eq!(stripped("🏴\u{e0047}\u{e004f}\u{e007f}"), ["\u{e0047}\u{e004f}\u{e007f}"]);
}

#[test]
fn hashes_and_ordinary_prose_decode_to_nothing() {
    let text = "The internationalization digest is 6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b, 50% done.";
    assert_eq!(decoded(text), []);
}

const AWKWARD: &str = "([a-cA-C013 \n\r\t>&#;=%.!@-]|é|ß|…|а|ж|\u{200b}|\u{301}|\u{202e}|\u{e0041}|\u{fe0f}|🏴|&amp;| a b| gur | eht |%41|\\\\u00|41 42 |QUJD IGRl|QUJDIGRlZiBnaGkg){0,60}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_range_is_a_slice_of_the_original(text in AWKWARD) {
        let (folded, passages) = fold_and_decode(&text);
        let mut previous = 0;
        for start in 0..folded.text().len() {
            let range = folded.original(start..start + 1);
            prop_assert!(text.get(range.clone()).is_some_and(|slice| !slice.is_empty()));
            prop_assert!(range.start >= previous);
            previous = range.start;
        }
        for range in passages.into_iter().map(|passage| passage.range).chain(meaningless_invisibles(&text)) {
            prop_assert!(text.get(range).is_some());
        }
    }
}
