//! Recovers the HTML that Outlook wraps in RTF (`\fromhtml`). Tags stand in `\htmltag` groups, what
//! only the RTF rendering needs is bracketed by `\htmlrtf`, and the text belongs to both.

use super::token::{Token, tokenize};

/// The marker is among the first words of the header.
const HEADER_BYTES: usize = 256;

#[derive(Clone, Copy, Default)]
struct Group {
    in_tag: bool,
    rtf_only: bool,
    skipped: bool,
}

pub struct Encapsulated {
    pub html: String,
    /// The text that is no part of the HTML.
    pub rest: String,
    pub is_whole: bool,
}

pub fn unwrap(rtf: &[u8]) -> Option<Encapsulated> {
    memchr::memmem::find(&rtf[..rtf.len().min(HEADER_BYTES)], br"\fromhtml")?;
    let (mut html, mut rest) = (String::new(), String::new());
    let (mut group, mut outer_groups, mut after_star) = (Group::default(), Vec::new(), false);
    let is_whole = tokenize(rtf, &mut |token| {
        let is_html = group.in_tag || !(group.rtf_only || group.skipped);
        let text = if is_html { &mut html } else { &mut rest };
        match token {
            Token::Open => outer_groups.push(group),
            Token::Close => group = outer_groups.pop().unwrap_or_default(),
            Token::Word("htmltag", _) => group.in_tag = true,
            Token::Word("htmlrtf", parameter) => group.rtf_only = parameter != Some(0),
            Token::Word("par", _) => text.push('\n'),
            Token::Word(name, _) if after_star || matches!(name, "fonttbl" | "colortbl" | "stylesheet") => {
                group.skipped = true;
            }
            Token::Text(run) => text.push_str(run),
            Token::Binary(data) => rest.push_str(&String::from_utf8_lossy(data)),
            Token::Word(..) => {}
        }
        after_star = matches!(token, Token::Word("*", _));
    });
    Some(Encapsulated { html, rest, is_whole })
}
