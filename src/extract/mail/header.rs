//! The header block of a message or of one of its parts.

use std::sync::LazyLock;

use mail_parser::parsers::MessageStream;
use mail_parser::{ContentType, HeaderValue};
use regex::Regex;

use crate::exhibit::{Document, Field};
use crate::extract::charset;
use crate::extract::prose::has_prose;

/// The standard allows any length; this keeps a sentence with a colon from passing as a field.
const LONGEST_NAME_BYTES: usize = 100;
const ADDRESS_FIELDS: [&str; 6] = ["from", "sender", "reply-to", "to", "cc", "bcc"];
/// Parts of the names of fields that hold signatures, routes and identifiers.
static MACHINE_FIELDS: LazyLock<Regex> = LazyLock::new(|| {
    let parts = "(?i-u)received|signature|^arc-|authentication|message-id|references|in-reply-to|thread-index|\
        ^content-|^mime-|return-path|delivered-to|spam|^list-|autocrypt|^x-(?:google|gm-|ms-|microsoft|ses-|ymail|ironport)";
    Regex::new(parts).expect("the pattern is valid")
});

/// The words of a `Received` line, and of a report on the sender's domain, which only look like prose.
static ROUTING_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" (?:by|with|id|domain|permitted|designates?) ").expect("the pattern is valid")
});

/// The name and the rest of a line such as `Subject: Lunch`.
pub fn split_field(line: &[u8]) -> Option<(&str, &[u8])> {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.$".contains(byte);
    let (name, rest) = line.split_at(line.iter().take(LONGEST_NAME_BYTES).take_while(is_name).count());
    let padding = rest.iter().take_while(|&&byte| byte == b' ').count();
    let value = rest[padding..].strip_prefix(b":").filter(|_| !name.is_empty())?;
    Some((str::from_utf8(name).ok()?, value))
}

#[derive(Default)]
pub struct Headers<'a> {
    /// Each name with its value as written, folded lines included.
    fields: Vec<(&'a str, &'a [u8])>,
    /// Lines that are no field. Some mail programs skip them and others begin the body there.
    strays: Vec<&'a [u8]>,
}

impl<'a> Headers<'a> {
    /// The headers of `entity`, and the body after them.
    pub fn split(mut entity: &'a [u8]) -> (Self, &'a [u8]) {
        let mut headers = Self::default();
        loop {
            if let [b'\n', body @ ..] | [b'\r', b'\n', body @ ..] | body @ [] = entity {
                return (headers, body);
            }
            let is_folded = |end: &usize| matches!(entity.get(end + 1), Some(b' ' | b'\t'));
            let end = memchr::memchr_iter(b'\n', entity).find(|end| !is_folded(end));
            let line;
            (line, entity) = entity.split_at(end.map_or(entity.len(), |end| end + 1));
            match split_field(line) {
                Some(field) => headers.fields.push(field),
                None => headers.strays.push(line),
            }
        }
    }

    fn raw(&self, name: &str) -> Option<&'a [u8]> {
        self.fields.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| *value)
    }

    /// A field's value, unfolded and decoded.
    pub fn text(&self, name: &str) -> Option<String> {
        self.raw(name).map(decode)
    }

    /// A field with parameters, such as `Content-Type`.
    pub fn structured(&self, name: &str) -> Option<ContentType<'static>> {
        let line = terminated(self.raw(name)?);
        match MessageStream::new(line.as_bytes()).parse_content_type().into_owned() {
            HeaderValue::ContentType(value) => Some(value),
            _ => None,
        }
    }

    /// Appends the subject and the display names to their fields, and the rest as metadata.
    pub fn push_envelope(&self, document: &mut Document) {
        for &(name, value) in &self.fields {
            if name.eq_ignore_ascii_case("subject") {
                document.field(Field::Subject).push_line(&decode(value));
            } else if ADDRESS_FIELDS.iter().any(|other| name.eq_ignore_ascii_case(other)) {
                document.field(Field::DisplayName).push_line(&format!("{name}: {}", decode(value)));
            } else {
                push_other(name, value, document);
            }
        }
        self.push_strays(Field::Body, document);
    }

    /// Appends every field as metadata, and stray lines to `strays`.
    pub fn push_metadata(&self, strays: Field, document: &mut Document) {
        self.fields.iter().for_each(|(name, value)| push_other(name, value, document));
        self.push_strays(strays, document);
    }

    fn push_strays(&self, field: Field, document: &mut Document) {
        for line in &self.strays {
            document.field(field).push_line(charset::decode(line, None).trim_end());
        }
    }
}

/// Fields that machines write are left out, unless someone has put a sentence there.
fn push_other(name: &str, value: &[u8], document: &mut Document) {
    let value = decode(value);
    if !MACHINE_FIELDS.is_match(name) || ROUTING_WORDS.split(&value).any(has_prose) {
        document.field(Field::Metadata).push_line(&format!("{name}: {value}"));
    }
}

fn decode(value: &[u8]) -> String {
    let line = terminated(value);
    MessageStream::new(line.as_bytes()).parse_unstructured().as_text().unwrap_or_default().to_owned()
}

/// The library reads UTF-8 only, and drops a value that no line break ends.
fn terminated(value: &[u8]) -> String {
    charset::decode(value.trim_ascii(), None).into_owned() + "\n"
}
