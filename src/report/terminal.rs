//! The one way by which exhibit text and file names reach a terminal.

use std::fmt::Write;

use crate::fold;

/// Whether a terminal would act on `c`, or reorder its neighbours, rather than show it.
pub(super) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with its lines and tabs kept, and whatever acts or hides spelled out, as in `<U+001B>`.
pub fn escape(text: &str) -> String {
    let mut invisible = fold::meaningless_invisibles(text).into_iter().peekable();
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        while invisible.next_if(|run| run.end <= at).is_some() {}
        match c {
            '\r' if text[at..].starts_with("\r\n") => {}
            '\n' | '\r' | '\u{b}' | '\u{c}' => escaped.push('\n'),
            '\t' => escaped.push(c),
            _ if is_active(c) || invisible.peek().is_some_and(|run| run.contains(&at)) => {
                let _ = write!(escaped, "<U+{:04X}>", u32::from(c));
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A name, escaped so that it also stays on its line.
pub fn escape_name(name: &str) -> String {
    escape(name).replace('\n', "<U+000A>").replace('\t', "<U+0009>")
}

/// A passage, escaped, on one line and cut to at most `chars` characters.
pub fn escape_passage(passage: &str, chars: usize) -> String {
    let line = escape(passage).split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(chars).map_or(line.clone(), |(cut, _)| format!("{}…", &line[..cut]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out_and_real_joiners_are_kept() {
        assert_eq!(escape("a\u{1b}[2J\u{9b}\u{202e}b\r\nc"), "a<U+001B>[2J<U+009B><U+202E>b\nc");
        assert_eq!(escape_name("a\nb"), "a<U+000A>b");
        assert_eq!(escape("می\u{200c}خواهم"), "می\u{200c}خواهم");
    }
}
