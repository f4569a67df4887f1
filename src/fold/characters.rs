//! The first pass: accents, width, look-alike letters, invisible characters and HTML entities.

use std::ops::Range;

use super::glyph::{Glyph, glyph};
use super::rewrite::{Rewriter, Rewritten};
use super::search::{Search, is_alphanumeric, is_letter, run_end};

pub fn simplify(text: &str) -> Rewritten<'_> {
    let bytes = text.as_bytes();
    let mut specials = Search::new(bytes, 0, |block| {
        !(block.within(b' ', b'~') | block.within(b'\t', b'\r')) | block.any_of(b"&")
    });
    let mut pass = Pass { out: Rewriter::new(text), among_latin: true };
    let mut run = Vec::new();
    let mut at = 0;
    while let Some(start) = specials.next_from(at) {
        if bytes[at..start].iter().any(u8::is_ascii_alphabetic) {
            pass.among_latin = true;
        }
        at = start;
        run.clear();
        while let Some((c, length)) = special_at(text, at) {
            run.push((at..at + length, c));
            at += length;
        }
        let touches_latin =
            [start.wrapping_sub(1), at].iter().any(|&i| bytes.get(i).is_some_and(|&b| is_letter(b)));
        pass.rewrite_run(&run, touches_latin);
        at = at.max(start + 1);
    }
    pass.out.finish()
}

/// The character at an offset and its length in bytes, unless it is ordinary ASCII.
fn special_at(text: &str, at: usize) -> Option<(char, usize)> {
    match text[at..].chars().next()? {
        '&' => entity(&text[at..]),
        ' '..='~' | '\t'..='\r' => None,
        c => Some((c, c.len_utf8())),
    }
}

fn entity(text: &str) -> Option<(char, usize)> {
    let bytes = text.as_bytes();
    let numeric = bytes.get(1) == Some(&b'#');
    let name_end = run_end(bytes, 1 + usize::from(numeric), is_alphanumeric);
    let closed = bytes.get(name_end) == Some(&b';');
    if !closed && !numeric {
        return None;
    }
    let length = name_end + usize::from(closed);
    let unescaped = htmlize::unescape(&text[..length]);
    let mut chars = unescaped.chars();
    chars.next().filter(|_| chars.next().is_none()).map(|c| (c, length))
}

struct Pass<'a> {
    out: Rewriter<'a>,
    /// Whether the last word that could belong to only one script was Latin.
    among_latin: bool,
}

impl Pass<'_> {
    /// Look-alikes become Latin in a Latin word, and where they make up a whole word among Latin ones.
    fn rewrite_run(&mut self, run: &[(Range<usize>, char)], touches_latin: bool) {
        let is_foreign = |c| matches!(glyph(c), Glyph::Foreign { look_alike: None, .. });
        if touches_latin {
            self.among_latin = true;
        } else if run.iter().any(|&(_, c)| is_foreign(c)) {
            self.among_latin = false;
        }
        for (range, c) in run.iter().cloned() {
            match *glyph(c) {
                Glyph::Invisible => self.out.delete(range),
                Glyph::Mark if self.among_latin => self.out.delete(range),
                Glyph::Plain(ref plain) => self.out.replace(range, plain),
                Glyph::Foreign { look_alike: Some(latin), .. } if self.among_latin => {
                    self.out.replace_with_char(range, latin);
                }
                Glyph::Foreign { lower, .. } => self.out.replace_with_char(range, lower),
                Glyph::Mark | Glyph::Symbol => self.out.replace_with_char(range, c),
            }
        }
    }
}
