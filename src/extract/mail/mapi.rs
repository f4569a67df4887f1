//! Outlook's items. MSG, PST and TNEF store the same properties in three ways.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16LE};
use rustc_hash::FxHashSet;

use super::body::Bodies;
use super::header::Headers;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::bytes::Fields;
use crate::extract::embedded::Embedded;
use crate::extract::prose::{has_prose, push_prose};
use crate::extract::{Context, Format, charset};

/// Property identifiers, from MS-OXPROPS.
pub mod id {
    pub const SUBJECT: u16 = 0x0037;
    pub const REPRESENTED_NAME: u16 = 0x0042;
    pub const CONVERSATION_TOPIC: u16 = 0x0070;
    pub const TRANSPORT_HEADERS: u16 = 0x007d;
    pub const SENDER_NAME: u16 = 0x0c1a;
    pub const SENDER_ADDRESS: u16 = 0x0c1f;
    pub const DISPLAY_BCC: u16 = 0x0e02;
    pub const DISPLAY_CC: u16 = 0x0e03;
    pub const DISPLAY_TO: u16 = 0x0e04;
    pub const NORMALIZED_SUBJECT: u16 = 0x0e1d;
    pub const BODY: u16 = 0x1000;
    pub const COMPRESSED_RTF: u16 = 0x1009;
    pub const HTML: u16 = 0x1013;
    pub const DISPLAY_NAME: u16 = 0x3001;
    pub const ADDRESS: u16 = 0x3003;
    pub const SMTP_ADDRESS: u16 = 0x39fe;
    pub const ATTACHMENT_DATA: u16 = 0x3701;
    pub const SHORT_FILE_NAME: u16 = 0x3704;
    pub const ATTACH_METHOD: u16 = 0x3705;
    pub const FILE_NAME: u16 = 0x3707;
    pub const CONTENT_ID: u16 = 0x3712;
    pub const CONTENT_LOCATION: u16 = 0x3713;
    pub const INTERNET_CODE_PAGE: u16 = 0x3fde;
    pub const MESSAGE_CODE_PAGE: u16 = 0x3ffd;
}

/// Property types, from MS-OXCDATA.
pub mod kind {
    pub const INTEGER: u16 = 0x0003;
    pub const OBJECT: u16 = 0x000d;
    pub const ANSI: u16 = 0x001e;
    pub const UNICODE: u16 = 0x001f;
    pub const BINARY: u16 = 0x0102;
    /// Set in the type of a list of values.
    pub const MULTIPLE: u16 = 0x1000;
}

/// The attach method of a message within a message.
pub const EMBEDDED_MESSAGE: u32 = 5;

/// One value. A property with several values comes once for each.
pub struct Property {
    pub id: u16,
    pub kind: u16,
    pub bytes: Vec<u8>,
}

/// Whether a property is worth loading. Most binary ones are keys and identifiers.
pub fn is_needed(id: u16, kind: u16) -> bool {
    kind != kind::BINARY || matches!(id, id::HTML | id::COMPRESSED_RTF | id::ATTACHMENT_DATA)
}

#[derive(Default)]
pub struct Properties(pub Vec<Property>);

impl Properties {
    fn all(&self, id: u16) -> impl Iterator<Item = &Property> {
        self.0.iter().filter(move |property| property.id == id)
    }

    pub fn number(&self, id: u16) -> Option<u32> {
        self.all(id).next()?.bytes.u32_at(0)
    }

    pub fn take(&mut self, id: u16) -> Option<Vec<u8>> {
        Some(self.0.remove(self.0.iter().position(|property| property.id == id)?).bytes)
    }

    /// Each text that is not blank, with its property's identifier. `encoding` is that of 8-bit text.
    pub fn texts(&self, encoding: Option<&'static Encoding>) -> impl Iterator<Item = (u16, String)> {
        self.0.iter().filter_map(move |property| Some((property.id, property.text(encoding)?)))
    }
}

impl Property {
    fn text(&self, encoding: Option<&'static Encoding>) -> Option<String> {
        let text = match self.kind & !kind::MULTIPLE {
            kind::UNICODE => UTF_16LE.decode_without_bom_handling(&self.bytes).0,
            kind::ANSI => charset::decode(&self.bytes, encoding),
            _ => return None,
        };
        // In a PST, a subject begins with two control characters that give the length of its "Re: ".
        let text = text.trim_matches(|c: char| c.is_control() || c == ' ');
        (!text.is_empty()).then(|| text.to_owned())
    }
}

/// A message as its format stores it. Attachments are opened one at a time.
pub trait Item: Sized {
    fn properties(&mut self) -> Result<Properties, Gap>;
    fn recipients(&mut self) -> Result<Vec<Properties>, Gap>;
    fn attachments(&mut self) -> Result<impl Iterator<Item = Result<Attachment<Self>, Gap>>, Gap>;
}

pub struct Attachment<I> {
    pub properties: Properties,
    pub content: Content<I>,
}

pub enum Content<I> {
    File(Vec<u8>),
    Message(I),
    /// An OLE object in the body, as a file.
    Object(Vec<u8>),
    /// A link to a file that is kept elsewhere.
    Absent,
}

/// Reads a message as a member.
pub fn read_member(name: &str, item: impl Item, context: &mut Context) -> Result<(), Gap> {
    context.member_with(name, |document, context| {
        document.format = Format::Msg.to_string();
        read_item(item, document, context)
    })
}

pub fn read_item(mut item: impl Item, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let properties = item.properties()?;
    // Any number of messages can point to one stored body.
    context.spend(properties.0.iter().map(|property| property.bytes.len() as u64).sum())?;
    let code_page = |id| {
        properties.number(id).and_then(charset::of_code_page).filter(|found| found.is_ascii_compatible())
    };
    let encoding = code_page(id::MESSAGE_CODE_PAGE).or(code_page(id::INTERNET_CODE_PAGE));
    let mut bodies = Bodies::default();
    push_texts(&properties, encoding, &mut bodies, document);
    // One damaged piece must not cost the others.
    let recipients = item.recipients().map(|all| push_recipients(&all, encoding, document));
    let formatted = read_formatted_body(&properties, &mut bodies, document, context);
    [recipients, formatted].into_iter().filter_map(Result::err).for_each(|gap| document.add_gap(gap));
    let attached = item.attachments().and_then(|attachments| {
        attachments.zip(1..).try_for_each(|(attachment, number)| match attachment {
            Ok(attachment) => read_attachment(attachment, number, encoding, &mut bodies, document, context),
            Err(gap) => context.member_with(&format!("attachment-{number}"), |_, _| Err(gap)),
        })
    });
    bodies.finish(document, context).and(attached)
}

fn push_texts(
    properties: &Properties,
    encoding: Option<&'static Encoding>,
    bodies: &mut Bodies,
    document: &mut Document,
) {
    let mut seen = FxHashSet::default();
    let mut texts: Vec<_> = properties.texts(encoding).collect();
    texts.sort_by_key(|(id, _)| *id);
    for (id, text) in texts {
        let (field, label) = match id {
            id::BODY => {
                bodies.add_plain(&text, true);
                continue;
            }
            id::TRANSPORT_HEADERS => {
                let (headers, rest) = Headers::split(text.as_bytes());
                headers.push_metadata(Field::Metadata, document);
                push_prose(&String::from_utf8_lossy(rest), Field::Metadata, document);
                continue;
            }
            id::HTML => continue,
            id::SUBJECT | id::CONVERSATION_TOPIC | id::NORMALIZED_SUBJECT => (Field::Subject, ""),
            id::SENDER_NAME | id::REPRESENTED_NAME | id::SENDER_ADDRESS => (Field::DisplayName, "From: "),
            id::DISPLAY_TO => (Field::DisplayName, "To: "),
            id::DISPLAY_CC => (Field::DisplayName, "Cc: "),
            id::DISPLAY_BCC => (Field::DisplayName, "Bcc: "),
            _ if is_identifier(&text) => continue,
            _ => (Field::Metadata, ""),
        };
        // Outlook keeps most names and subjects several times over.
        let is_repeat = field == Field::Subject && document.field(field).text().trim_end().ends_with(&text);
        if seen.insert((label, text.clone())) && !is_repeat {
            document.field(field).push_line(&format!("{label}{text}"));
        }
    }
}

/// Whether a text is a directory path, a message id or the like.
fn is_identifier(text: &str) -> bool {
    text.starts_with(['/', '<', '{']) && !has_prose(text)
}

fn push_recipients(recipients: &[Properties], encoding: Option<&'static Encoding>, document: &mut Document) {
    for recipient in recipients {
        let is_wanted = |(id, text): &(u16, String)| {
            has_prose(text)
                || (matches!(*id, id::DISPLAY_NAME | id::ADDRESS | id::SMTP_ADDRESS) && !is_identifier(text))
        };
        let mut names: Vec<_> = recipient.texts(encoding).filter(is_wanted).map(|(_, text)| text).collect();
        names.dedup();
        document.field(Field::DisplayName).push_line(&names.join(" "));
    }
}

/// Reads the HTML body and the RTF body. A message may have either, or both.
fn read_formatted_body(
    properties: &Properties,
    bodies: &mut Bodies,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    let encoding = properties.number(id::INTERNET_CODE_PAGE).and_then(charset::of_code_page);
    for property in properties.all(id::HTML) {
        let html =
            property.text(encoding).map_or_else(|| charset::decode(&property.bytes, encoding), Cow::from);
        bodies.read_html(&html, document, context)?;
    }
    for property in properties.all(id::COMPRESSED_RTF).filter(|property| !property.bytes.is_empty()) {
        bodies.read_rtf(&decompress(&property.bytes)?, document, context)?;
    }
    Ok(())
}

fn decompress(compressed: &[u8]) -> Result<Vec<u8>, Gap> {
    const HEADER_BYTES: usize = 16;
    const UNCOMPRESSED: &[u8] = b"MELA";
    /// A reference of two bytes stands for at most seventeen.
    const MOST_EXPANSION: u64 = 9;
    let damaged =
        |cause: &dyn std::fmt::Display| Gap::corrupt(format!("its rich-text body is damaged: {cause}"));
    let (header, data) =
        compressed.split_at_checked(HEADER_BYTES).ok_or_else(|| damaged(&"it is cut off"))?;
    if &header[8..12] == UNCOMPRESSED {
        return Ok(data.to_vec());
    }
    // The library refuses trailing padding, and allocates whatever size the header claims.
    let end =
        header.number_at(0, 4).map_or(0, |size| size as usize + 4).clamp(HEADER_BYTES, compressed.len());
    if header.number_at(4, 4) > Some(MOST_EXPANSION * compressed.len() as u64) {
        return Err(damaged(&"it is cut off"));
    }
    let rtf = compressed_rtf::decompress_rtf(&compressed[..end]).map_err(|error| damaged(&error))?;
    Ok(rtf.chars().map(|byte| byte as u8).collect())
}

fn read_attachment(
    Attachment { properties, content }: Attachment<impl Item>,
    number: usize,
    encoding: Option<&'static Encoding>,
    bodies: &mut Bodies,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    let texts: Vec<_> = properties.texts(encoding).collect();
    let name = ([id::FILE_NAME, id::SHORT_FILE_NAME, id::DISPLAY_NAME].iter())
        .find_map(|wanted| texts.iter().find(|(id, _)| id == wanted))
        .map_or_else(|| format!("attachment-{number}"), |(_, name)| name.clone());
    texts
        .iter()
        .filter(|(_, text)| *text != name)
        .for_each(|(_, text)| push_prose(text, Field::Metadata, document));
    let is_inline = texts
        .iter()
        .any(|(id, text)| *id == id::CONTENT_LOCATION || (*id == id::CONTENT_ID && bodies.shows(text)));
    // Programs differ on which they take when there are several contents.
    for other in properties.all(id::ATTACHMENT_DATA).filter(|property| property.kind == kind::BINARY) {
        context.member(&name, other.bytes.clone())?;
    }
    match content {
        Content::File(bytes) => bodies.add_file(Embedded { name, bytes }, is_inline, document, context),
        Content::Object(bytes) => bodies.add_file(Embedded { name, bytes }, true, document, context),
        Content::Message(item) => read_member(&name, item, context),
        Content::Absent => {
            document.field(Field::Metadata).push_line(&name);
            Ok(())
        }
    }
}
