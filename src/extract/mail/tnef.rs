//! `winmail.dat`, in which Outlook sends a message's rich text and attachments (MS-OXTNEF).

use super::mapi::{self, Attachment, Content, Item, Properties, Property, id, kind};
use crate::exhibit::{Document, Gap};
use crate::extract::Context;
use crate::extract::bytes::Bytes;

pub const SIGNATURE: &[u8] = b"\x78\x9f\x3e\x22";

/// Attribute identifiers.
const SUBJECT: u16 = 0x8004;
const BODY: u16 = 0x800c;
const ATTACHMENT_DATA: u16 = 0x800f;
const ATTACHMENT_TITLE: u16 = 0x8010;
const ATTACHMENT_START: u16 = 0x9002;
const MESSAGE_PROPERTIES: u16 = 0x9003;
const RECIPIENT_TABLE: u16 = 0x9004;
const ATTACHMENT_PROPERTIES: u16 = 0x9005;
const CODE_PAGE: u16 = 0x9007;
/// Properties from here on are known by a name, which is written before the value.
const FIRST_NAMED_PROPERTY: u16 = 0x8000;
const GUID_BYTES: usize = 16;

/// Reads the stream into the message that carries it, since it holds that message's own body.
pub fn read(bytes: &[u8], document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    mapi::read_item(Tnef::parse(bytes), document, context)
}

#[derive(Default)]
struct Tnef {
    message: Properties,
    recipients: Vec<Properties>,
    attachments: Vec<Properties>,
    is_damaged: bool,
}

impl Tnef {
    fn parse(bytes: &[u8]) -> Self {
        let mut tnef = Self::default();
        tnef.is_damaged = tnef.read_attributes(Bytes(bytes)).is_none();
        tnef
    }

    fn read_attributes(&mut self, mut stream: Bytes) -> Option<()> {
        let (_signature, _key) = (stream.u32()?, stream.u16()?);
        while !stream.0.trim_ascii().is_empty() {
            let (_level, attribute, _kind) = (stream.take(1)?, stream.u16()?, stream.u16()?);
            let (data, _checksum) = (stream.counted()?, stream.u16()?);
            let property = |id, kind| Property { id, kind, bytes: data.to_vec() };
            match attribute {
                SUBJECT => self.message.0.push(property(id::SUBJECT, kind::ANSI)),
                BODY => self.message.0.push(property(id::BODY, kind::ANSI)),
                CODE_PAGE => self.message.0.push(property(id::MESSAGE_CODE_PAGE, kind::INTEGER)),
                MESSAGE_PROPERTIES => read_properties(&mut Bytes(data), &mut self.message)?,
                RECIPIENT_TABLE => {
                    let mut rows = Bytes(data);
                    for _ in 0..rows.u32()? {
                        self.recipients.push(Properties::default());
                        read_properties(&mut rows, self.recipients.last_mut()?)?;
                    }
                }
                ATTACHMENT_START => self.attachments.push(Properties::default()),
                ATTACHMENT_TITLE => {
                    self.attachments.last_mut()?.0.push(property(id::SHORT_FILE_NAME, kind::ANSI))
                }
                ATTACHMENT_DATA => {
                    self.attachments.last_mut()?.0.push(property(id::ATTACHMENT_DATA, kind::BINARY))
                }
                ATTACHMENT_PROPERTIES => read_properties(&mut Bytes(data), self.attachments.last_mut()?)?,
                _ => {}
            }
        }
        Some(())
    }
}

fn read_properties(stream: &mut Bytes, properties: &mut Properties) -> Option<()> {
    for _ in 0..stream.u32()? {
        let (kind, id) = (stream.u16()?, stream.u16()?);
        if id >= FIRST_NAMED_PROPERTY {
            let (_set, is_string) = (stream.take(GUID_BYTES)?, stream.u32()? != 0);
            let _name = if is_string { padded(stream)? } else { stream.take(4)? };
        }
        let fixed_bytes = match kind & !kind::MULTIPLE {
            kind::ANSI | kind::UNICODE | kind::BINARY | kind::OBJECT => None,
            0x05..=0x07 | 0x14 | 0x40 => Some(8),
            0x48 => Some(GUID_BYTES),
            _ => Some(4),
        };
        let count = if fixed_bytes.is_none() || kind & kind::MULTIPLE != 0 { stream.u32()? } else { 1 };
        for _ in 0..count {
            let value = match fixed_bytes {
                Some(size) => stream.take(size)?,
                None => padded(stream)?,
            };
            properties.0.push(Property { id, kind, bytes: value.to_vec() });
        }
    }
    Some(())
}

/// A counted value, which is padded to a multiple of four bytes.
fn padded<'a>(stream: &mut Bytes<'a>) -> Option<&'a [u8]> {
    let value = stream.counted()?;
    stream.take(value.len().next_multiple_of(4) - value.len()).and(Some(value))
}

impl Item for Tnef {
    fn properties(&mut self) -> Result<Properties, Gap> {
        Ok(std::mem::take(&mut self.message))
    }

    fn recipients(&mut self) -> Result<Vec<Properties>, Gap> {
        Ok(std::mem::take(&mut self.recipients))
    }

    fn attachments(&mut self) -> Result<impl Iterator<Item = Result<Attachment<Self>, Gap>>, Gap> {
        let rest = self.is_damaged.then(|| Err(Gap::corrupt("winmail.dat is damaged or cut off here")));
        Ok(self.attachments.drain(..).map(|properties| Ok(attachment(properties))).chain(rest))
    }
}

fn attachment(mut properties: Properties) -> Attachment<Tnef> {
    let is_object =
        |property: &&Property| property.id == id::ATTACHMENT_DATA && property.kind == kind::OBJECT;
    // An object begins with the identifier of its interface.
    let content = match properties.0.iter().find(is_object).and_then(|object| object.bytes.get(GUID_BYTES..))
    {
        Some(message) if message.starts_with(SIGNATURE) => Content::Message(Tnef::parse(message)),
        Some(object) => Content::Object(object.to_vec()),
        None => properties.take(id::ATTACHMENT_DATA).map_or(Content::Absent, Content::File),
    };
    Attachment { properties, content }
}
