//! Tells mail from text that only looks like it. The extracted text of a mail begins with `From:` and
//! `Subject:` too, and stays text unless something in it has to be decoded.

use memchr::memmem;

use super::header::split_field;
use super::line_ends::with_line_feeds;
use crate::extract::Format;
use crate::extract::format::has_extension;

const MAIL_EXTENSIONS: [&str; 4] = ["eml", "mht", "mhtml", "msg"];
const TEXT_EXTENSIONS: [&str; 7] = ["txt", "text", "md", "csv", "tsv", "log", "dat"];
/// Fields that mail programs write and people do not.
const TRANSPORT_FIELDS: [&str; 4] = ["message-id", "mime-version", "received", "return-path"];

pub fn sniff(head: &[u8], name: &str) -> Option<Format> {
    let is_named_mail = has_extension(name, &MAIL_EXTENSIONS);
    let head = with_line_feeds(head);
    let head = head.trim_ascii_start();
    let first_line = &head[..memchr::memchr(b'\n', head).map_or(head.len(), |end| end + 1)];
    if is_postmark(first_line) {
        split_field(&head[first_line.len()..])?;
        return Some(if is_named_mail { Format::Eml } else { Format::Mbox });
    }
    split_field(first_line)?;
    let is_mail = is_named_mail
        || match evidence(head) {
            Evidence::NeedsDecoding => true,
            Evidence::Transported => !has_extension(name, &TEXT_EXTENSIONS),
            Evidence::None => false,
        };
    is_mail.then_some(Format::Eml)
}

/// Whether `line` starts a message in a mailbox: `From sender Mon Jun  1 04:28:28 2009`.
pub fn is_postmark(line: &[u8]) -> bool {
    let is_time = |part: &[u8]| matches!(part, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9']);
    line.strip_prefix(b"From ").is_some_and(|rest| {
        let sender = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        rest.windows(4).any(is_time)
            || (sender.contains(&b'@') && sender == rest.trim_ascii())
            || sender == b"-"
    })
}

enum Evidence {
    None,
    Transported,
    NeedsDecoding,
}

/// What the header block at the start of `head` shows.
fn evidence(head: &[u8]) -> Evidence {
    let (mut found, mut start) = (Evidence::None, 0);
    for end in memchr::memchr_iter(b'\n', head) {
        let line = &head[std::mem::replace(&mut start, end + 1)..end];
        if memchr::memchr_iter(b'?', line).any(|at| is_encoded_word(line, at)) {
            return Evidence::NeedsDecoding;
        }
        if line.starts_with(b" ") || line.starts_with(b"\t") {
            continue;
        }
        let Some((name, value)) = split_field(line) else { return found };
        let is = |other: &str| name.eq_ignore_ascii_case(other);
        let value_has = |part: &str| memmem::find(&value.to_ascii_lowercase(), part.as_bytes()).is_some();
        if (is("content-type") && !value_has("text/plain"))
            || (is("content-transfer-encoding") && !value_has("bit"))
        {
            return Evidence::NeedsDecoding;
        }
        if TRANSPORT_FIELDS.into_iter().any(is) {
            found = Evidence::Transported;
        }
    }
    // Routing lines that fill the whole head may be followed by anything.
    if matches!(found, Evidence::Transported) { Evidence::NeedsDecoding } else { found }
}

/// Whether the question mark at `at` opens the `?B?` or `?Q?` of an encoded word.
fn is_encoded_word(line: &[u8], at: usize) -> bool {
    matches!(line[at..], [b'?', b'B' | b'b' | b'Q' | b'q', b'?', ..])
}
