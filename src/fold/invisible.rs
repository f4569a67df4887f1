//! Characters that take no room on the page, and whether their neighbours explain them.

use std::ops::Range;

use super::search::{Block, Search};

const ZERO_WIDTH_SPACE: char = '\u{200b}';
const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const BYTE_ORDER_MARK: char = '\u{feff}';
const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';

/// How far from right-to-left letters a direction mark still has work to do, in bytes.
const DIRECTION_REACH: usize = 200;

/// The zero-width characters, bidi controls and tag characters that carry no meaning where they
/// stand, one range for each run. Taking them out changes nothing that a reader was meant to see.
///
/// Meaningful are a leading byte-order mark, a lone zero-width space at a word's edge, joiners in
/// emoji and in scripts that shape their letters, flag tags, and direction marks near
/// right-to-left text.
pub fn meaningless_invisibles(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    let mut candidates = candidates(text);
    while let Some(start) = candidates.next_from(at) {
        let Some(c) = text[start..].chars().next() else { break };
        at = start + c.len_utf8();
        if let Some(length) = flag_tags(text, start) {
            at = start + length;
        } else if is_strippable(c) && !is_explained(c, text, start..at) {
            match found.last_mut() {
                Some(run) if run.end == start => run.end = at,
                _ => found.push(start..at),
            }
        }
    }
    found
}

/// Embeddings, overrides and isolates: the controls that can reorder what is shown.
pub fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Everything that folding drops: what can be stripped, and soft hyphens, selectors and controls too.
pub(super) fn is_ignorable(c: char) -> bool {
    is_strippable(c)
        || (c.is_control() && !c.is_whitespace())
        || selector_byte(c).is_some()
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}')
        || matches!(c, '\u{180b}'..='\u{180f}' | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}')
}

/// The byte that a variation selector stands for when selectors are used to smuggle data.
pub(super) fn selector_byte(c: char) -> Option<u8> {
    match c {
        '\u{fe00}'..='\u{fe0f}' => Some((c as u32 - 0xfe00) as u8),
        '\u{e0100}'..='\u{e01ef}' => Some((c as u32 - 0xe0100 + 16) as u8),
        _ => None,
    }
}

/// The ASCII character that a tag character mirrors.
pub(super) fn tag_byte(c: char) -> Option<u8> {
    matches!(c, '\u{e0000}'..=CANCEL_TAG).then_some(c as u8)
}

/// The length of the tags at an offset, if they name a region's flag: "gbsct" after a black flag.
pub(super) fn flag_tags(text: &str, at: usize) -> Option<usize> {
    if !text[..at].ends_with(BLACK_FLAG) {
        return None;
    }
    let is_code = |&c: &char| matches!(tag_byte(c), Some(b'a'..=b'z' | b'0'..=b'9'));
    let letters = text[at..].chars().take_while(is_code).count();
    let length = letters * CANCEL_TAG.len_utf8();
    ((3..=6).contains(&letters) && text[at + length..].starts_with(CANCEL_TAG))
        .then(|| length + CANCEL_TAG.len_utf8())
}

/// The characters that share their first byte with a strippable one or a variation selector.
pub(super) fn candidates(text: &str) -> Search<'_, impl Fn(Block) -> u64> {
    let bytes = if text.is_ascii() { &[] } else { text.as_bytes() };
    Search::new(bytes, 0, |block| block.any_of(b"\xd8\xe1\xe2\xef\xf3"))
}

fn is_strippable(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{61c}' | '\u{180e}' | BYTE_ORDER_MARK)
        || is_bidi_control(c)
        || tag_byte(c).is_some()
}

fn is_explained(c: char, text: &str, place: Range<usize>) -> bool {
    let before = text[..place.start].chars().next_back();
    let after = text[place.end..].chars().next();
    let either = |test: fn(char) -> bool| before.is_some_and(test) || after.is_some_and(test);
    let both = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
    match c {
        BYTE_ORDER_MARK => place.start == 0,
        ZERO_WIDTH_SPACE => !either(is_strippable) && !both(is_in_spaced_word),
        JOINER if both(is_emoji_part) => true,
        JOINER | NON_JOINER | '\u{180e}' => either(is_shaped),
        // Overrides are never needed to write a right-to-left language, and they reverse any other.
        '\u{202d}' | '\u{202e}' => false,
        '\u{200e}' | '\u{200f}' | '\u{61c}' => {
            !both(is_strippable) && is_near_right_to_left(text, place) && !both(|c| c.is_ascii_alphabetic())
        }
        _ => is_bidi_control(c) && is_near_right_to_left(text, place),
    }
}

/// A letter or digit of a script that parts its words with spaces. Thai, Khmer and Chinese do
/// not, and mark their word edges with zero-width spaces.
fn is_in_spaced_word(c: char) -> bool {
    c.is_alphanumeric()
        && !matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}')
}

/// Scripts in which a joiner changes the shape of a letter: Arabic, Indic and their neighbours.
fn is_shaped(c: char) -> bool {
    is_right_to_left(c) || matches!(c, '\u{900}'..='\u{109f}' | '\u{1780}'..='\u{18af}') && c != '\u{180e}'
}

fn is_emoji_part(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{2bff}' | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}')
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}') && c != '\u{61c}'
}

fn is_near_right_to_left(text: &str, place: Range<usize>) -> bool {
    let start = text.floor_char_boundary(place.start.saturating_sub(DIRECTION_REACH));
    let end = text.floor_char_boundary(place.end + DIRECTION_REACH);
    text[place.end..end].chars().chain(text[start..place.start].chars().rev()).any(is_right_to_left)
}
