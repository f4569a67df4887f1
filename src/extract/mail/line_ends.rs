//! Mail saved by classic Mac programs, whose lines end in a bare carriage return.

use std::borrow::Cow;

/// Enough to hold the first line of any mail.
pub const TELLING_BYTES: usize = 1_000;

/// Whether the first line ends in a carriage return alone, and no line near it in a line feed.
pub fn are_bare_returns(mail: &[u8]) -> bool {
    let head = &mail[..mail.len().min(TELLING_BYTES)];
    memchr::memchr(b'\n', head).is_none() && memchr::memchr(b'\r', head).is_some_and(|at| at + 1 < head.len())
}

pub fn with_line_feeds(mail: &[u8]) -> Cow<'_, [u8]> {
    if are_bare_returns(mail) {
        let is_bare = |at: usize| mail[at] == b'\r' && mail.get(at + 1) != Some(&b'\n');
        (0..mail.len()).map(|at| if is_bare(at) { b'\n' } else { mail[at] }).collect()
    } else {
        mail.into()
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::read_all;

    #[test]
    fn bare_returns_give_the_same_text_as_line_feeds() {
        let mail = "From: a@example.com\nContent-Type: text/html\n\n<p hidden>kept from the reader</p>\n";
        for content in [mail.to_owned(), format!("From a@example.com\n{mail}")] {
            let first = |content: String| read_all("saved", content).remove(0).segments().to_vec();
            assert_eq!(first(content.replace('\n', "\r")), first(content));
        }
    }
}
