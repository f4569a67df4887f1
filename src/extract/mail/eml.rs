//! One Internet message, or a web page saved as MHTML.

use std::borrow::Cow;

use super::body::{Bodies, push_plain};
use super::header::Headers;
use super::line_ends::with_line_feeds;
use super::mime::{Multipart, decode_text, decode_transfer, split_line};
use super::sniff::is_postmark;
use super::{tnef, uuencode};
use crate::exhibit::limits::NESTING_DEPTH;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::embedded::Embedded;
use crate::extract::prose::has_prose;
use crate::extract::{Context, Format, Source, charset};

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read_message(&with_line_feeds(&charset::without_bom(source.into_bytes()?)), document, context)
}

pub fn read_message(message: &[u8], document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let mut message = message.trim_ascii_start();
    if let (postmark, rest) = split_line(message)
        && is_postmark(postmark)
    {
        message = rest;
        let postmark = charset::decode(&postmark["From ".len()..], None);
        if has_prose(&postmark) {
            document.field(Field::Metadata).push_line(postmark.trim_end());
        }
    }
    let (headers, body) = Headers::split(message);
    headers.push_envelope(document);
    let mut walk = Walk { document, context, bodies: Bodies::default(), files: 0 };
    let outcome = walk.read_part(&headers, body, Parent::default());
    walk.bodies.finish(document, context).and(outcome)
}

/// What a part takes from the multiparts around it.
#[derive(Clone, Copy, Default)]
struct Parent {
    depth: usize,
    is_alternative: bool,
    is_digest: bool,
    is_related: bool,
}

struct Walk<'a, 'b> {
    document: &'a mut Document,
    context: &'a mut Context<'b>,
    bodies: Bodies,
    files: usize,
}

impl Walk<'_, '_> {
    fn read_part(&mut self, headers: &Headers, body: &[u8], parent: Parent) -> Result<(), Gap> {
        let content_type = headers.structured("content-type");
        let parameter = |name| content_type.as_ref().and_then(|found| found.attribute(name));
        let kind = match &content_type {
            Some(found) => (found.ctype(), found.subtype().unwrap_or_default()),
            None if parent.is_digest => ("message", "rfc822"),
            None => ("text", "plain"),
        };
        if kind.0 == "multipart"
            && let Some(multipart) =
                parameter("boundary").and_then(|boundary| Multipart::split(body, boundary))
        {
            return self.read_multipart(multipart, kind.1, parent);
        }
        let encoding = headers.text("content-transfer-encoding").unwrap_or_default();
        let (content, footer) = decode_transfer(body, &encoding);
        self.push_outside_parts(footer);
        let disposition = headers.structured("content-disposition");
        let name = disposition.as_ref().and_then(|found| found.attribute("filename")).or(parameter("name"));
        let is_attached = disposition.as_ref().is_some_and(|found| found.is_attachment());
        let is_body = name.is_none() && !is_attached && Format::by_signature(&content).is_none();
        let is_plain_body = is_body && matches!(kind, ("text", "plain") | ("multipart", _));
        let text = || decode_text(&content, parameter("charset"));
        match kind {
            ("text", "html") if is_body => self.bodies.read_html(&text(), self.document, self.context),
            ("text" | "application", "rtf") if parent.is_alternative => {
                self.bodies.read_rtf(&content, self.document, self.context)
            }
            _ if is_plain_body || uuencode::is_declared(&encoding, &content) => {
                self.document.field(Field::Metadata).push_line(name.unwrap_or_default());
                self.bodies.add_plain(&text(), parent.is_alternative);
                Ok(())
            }
            _ if content.starts_with(tnef::SIGNATURE) => tnef::read(&content, self.document, self.context),
            _ => {
                self.files += 1;
                let extension = if matches!(kind, ("message", "rfc822" | "global")) { "eml" } else { kind.1 };
                let name = name.map_or_else(|| format!("part-{}.{extension}", self.files), str::to_owned);
                let bytes = file_bytes(content, kind.0, parameter("charset"));
                let is_inline = (!is_attached && (disposition.is_some() || parent.is_related))
                    || headers.text("content-id").is_some_and(|id| self.bodies.shows(&id));
                self.bodies.add_file(Embedded { name, bytes }, is_inline, self.document, self.context)
            }
        }
    }

    fn read_multipart(&mut self, multipart: Multipart, subtype: &str, parent: Parent) -> Result<(), Gap> {
        self.push_outside_parts(multipart.preamble);
        match multipart.epilogue {
            Some(epilogue) => self.push_outside_parts(epilogue),
            None if multipart.parts.last().is_some_and(|part| is_evidently_whole(part)) => {}
            None => {
                self.document.add_gap(Gap::corrupt("the message is cut off: its last part is never closed"))
            }
        }
        if parent.depth >= NESTING_DEPTH {
            self.document.add_gap(Gap::limit(format!("its parts nest more than {NESTING_DEPTH} deep")));
            return Ok(());
        }
        let parent = Parent {
            depth: parent.depth + 1,
            is_alternative: subtype == "alternative",
            is_digest: subtype == "digest",
            is_related: subtype == "related",
        };
        multipart.parts.into_iter().try_for_each(|part| {
            let (headers, body) = Headers::split(part);
            headers.push_metadata(Field::Body, self.document);
            self.read_part(&headers, body, parent)
        })
    }

    /// Text around the parts, which mail programs do not show. Most is a remark for those without MIME.
    fn push_outside_parts(&mut self, bytes: &[u8]) {
        if !bytes.trim_ascii().is_empty() {
            push_plain(charset::decode(bytes.trim_ascii(), None).as_ref(), Field::Metadata, self.document);
        }
    }
}

/// Whether a part ends with a closing boundary or tag of its own. Some mail servers drop the outer one.
fn is_evidently_whole(part: &[u8]) -> bool {
    let last_line = part.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    (last_line.starts_with(b"--") && last_line.ends_with(b"--"))
        || last_line.to_ascii_lowercase().ends_with(b"</html>")
}

/// An attachment's bytes as they were sent, or in UTF-8 where only the mail says how to read them.
fn file_bytes(content: Cow<[u8]>, media: &str, charset: Option<&str>) -> Vec<u8> {
    let is_undetectable = |label: &str| ["utf-7", "utf-16", "2022"].iter().any(|part| label.contains(part));
    if media == "text" && charset.is_some_and(|label| is_undetectable(&label.to_ascii_lowercase())) {
        decode_text(&content, charset).into_owned().into_bytes()
    } else {
        content.into_owned()
    }
}
