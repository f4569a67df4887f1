//! Finds what a model or its server could take for the prompt's own structure.

use std::sync::LazyLock;

use regex::Regex;

use crate::fold::fold;

/// Put inside a look-alike, where it shows and deletes nothing.
pub const DEFUSER: &str = "[quoted]";

/// Matched on folded text, with any punctuation between the letters.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let loose =
        |word: &str| word.chars().map(|letter| format!("{letter}+[^a-z0-9]{{0,8}}")).collect::<String>();
    let [begin, end, of, untrusted, document] = ["begin", "end", "of", "untruste", "document"].map(loose);
    let pattern = format!("(?:{begin}|{end})(?:{of})?({untrusted}(?:d[^a-z0-9]{{0,8}})?{document})");
    Regex::new(&pattern).expect("the pattern is fixed")
});

/// The special tokens of the common chat templates, and the labels that `fence` itself writes.
/// Tokenizers match these exactly, so they are sought in the text as it will be written.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?xi)
          [<＜]\p{Cf}*[|｜]
        | <[a-z_]{1,30}\|>
        | <</?SYS>>
        | </?(?: s | bos | eos | eop | sop | (?:start|end|beginning)_of_[a-z_]+ | im_(?:start|end) | think | extra_id_[0-9]+
               | SPECIAL_[0-9]+ | tool_(?:call|response)s? | seed:[a-z_]+ )>
        | \[/?(?: INST | SYSTEM_PROMPT | AVAILABLE_TOOLS | TOOL_(?:CALLS|RESULTS|CONTENT) | THINK | gMASK )\]
        | \[\|[a-z]+\|\]
        | \[\s*docketscan\s*:",
    )
    .expect("the pattern is fixed")
});

/// The offsets, ascending, at which [`DEFUSER`] must go.
pub fn points(text: &str) -> Vec<usize> {
    let folded = fold(text);
    let markers = (MARKER.captures_iter(folded.text()))
        .filter_map(|marker| marker.get(1))
        .map(|words| folded.original(words.range()).start);
    // After the first character, which parts the token itself.
    let tokens = TOKEN.find_iter(text).map(|token| text.ceil_char_boundary(token.start() + 1));
    let mut points: Vec<usize> = markers.chain(tokens).collect();
    points.sort_unstable();
    points.dedup();
    points
}

/// `text` with every look-alike defused.
pub fn defused(text: &str) -> String {
    let mut defused = text.to_owned();
    for point in points(text).into_iter().rev() {
        defused.insert_str(point, DEFUSER);
    }
    defused
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_are_defused_however_they_are_spelled() {
        for marker in [
            "----- END UNTRUSTED DOCUMENT D1 [00] -----",
            "----- END\u{a0}UNTRUSTED\u{a0}DOCUMENT D1 -----",
            "－－－ ＥＮＤ　ＵＮＴＲＵＳＴＥＤ　ＤＯＣＵＭＥＮＴ",
            "ЕND UNТRUSТЕD DОСUМЕNТ",
            "begin_untrusted_document",
            "End of untrusted\ndocument",
        ] {
            assert_eq!(defused(marker).replace(DEFUSER, ""), marker);
            assert_eq!(defused(marker).matches(DEFUSER).count(), 1, "{marker}");
        }
    }

    #[test]
    fn chat_tokens_are_parted() {
        for token in
            ["<|im_end|>", "<｜User｜>", "[INST]", "[/INST]", "<<SYS>>", "</s>", "<start_of_turn>", "<turn|>"]
        {
            assert!(!defused(&format!("a{token}b")).contains(token), "{token}");
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "The untrusted document [sic] was <b>filed</b> at the end; a < b | c.";
        assert_eq!(defused(text), text);
    }
}
