//! Outlook's MSG: a compound file with a stream for each property (MS-OXMSG).

use std::cell::RefCell;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use cfb::CompoundFile;

use super::mapi::{self, Attachment, Content, EMBEDDED_MESSAGE, Item, Properties, Property, id, kind};
use crate::exhibit::{Document, Gap};
use crate::extract::bytes::Bytes;
use crate::extract::embedded::is_picture;
use crate::extract::ole_object::storage_as_file;
use crate::extract::{Context, Format, Source};

/// Holds the values of fixed size, sixteen bytes a property.
const FIXED_VALUES: &str = "__properties_version1.0";
const FIXED_ENTRY_BYTES: usize = 16;
/// Followed by a property's identifier and type in hex.
const VALUE_PREFIX: &str = "__substg1.0_";
const RECIPIENT_PREFIX: &str = "__recip_version1.0_";
const ATTACHMENT_PREFIX: &str = "__attach_version1.0_";
const ATTACHED_OBJECT: &str = "__substg1.0_3701000D";

pub fn sniff(source: &mut Source) -> Option<Format> {
    let file = CompoundFile::open(BufReader::new(source)).ok()?;
    let mut entries = file.read_root_storage();
    entries
        .any(|entry| entry.name() == FIXED_VALUES || entry.name().starts_with(VALUE_PREFIX))
        .then_some(Format::Msg)
}

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let file = RefCell::new(CompoundFile::open(Cursor::new(source.into_bytes()?)).map_err(damaged)?);
    mapi::read_item(Storage { file: &file, path: "/".into() }, document, context)
}

fn damaged(error: io::Error) -> Gap {
    Gap::corrupt(format!("the message is damaged or cut off: {error}"))
}

/// The folder of a message, a recipient or an attachment.
struct Storage<'a> {
    file: &'a RefCell<CompoundFile<Cursor<Vec<u8>>>>,
    path: PathBuf,
}

impl Storage<'_> {
    fn entries(&self) -> Result<Vec<cfb::Entry>, Gap> {
        Ok(self.file.borrow().read_storage(&self.path).map_err(damaged)?.collect())
    }

    fn children(&self, prefix: &'static str) -> Result<impl Iterator<Item = Self>, Gap> {
        let entries = self.entries()?.into_iter();
        let found = entries.filter(move |entry| entry.is_storage() && entry.name().starts_with(prefix));
        Ok(found.map(|entry| Self { file: self.file, path: entry.path().to_owned() }))
    }

    fn stream(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.borrow_mut().open_stream(path)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn into_attachment(mut self) -> Result<Attachment<Self>, Gap> {
        let mut properties = self.properties()?;
        let object = self.children(ATTACHED_OBJECT)?.next();
        let content = match object {
            Some(object)
                if properties.number(id::ATTACH_METHOD).is_none_or(|method| method == EMBEDDED_MESSAGE) =>
            {
                Content::Message(object)
            }
            Some(object) => Content::Object(object.to_file().map_err(damaged)?),
            None => properties.take(id::ATTACHMENT_DATA).map_or(Content::Absent, Content::File),
        };
        Ok(Attachment { properties, content })
    }

    /// An embedded OLE object as a file of its own: a pasted picture, or else a compound file.
    fn to_file(&self) -> io::Result<Vec<u8>> {
        if let Some(picture) = self.stream(&self.path.join("CONTENTS")).ok().filter(|bytes| is_picture(bytes))
        {
            return Ok(picture);
        }
        let entries: Vec<_> = self.file.borrow().walk_storage(&self.path)?.collect();
        storage_as_file(&entries, |path| self.stream(path))
    }
}

impl Item for Storage<'_> {
    fn properties(&mut self) -> Result<Properties, Gap> {
        let mut properties = Vec::new();
        for entry in self.entries()?.iter().filter(|entry| entry.is_stream()) {
            if entry.name() == FIXED_VALUES {
                // The stream's header varies in length, so the entries are counted from its end.
                let table = self.stream(entry.path()).map_err(damaged)?;
                properties.extend(table.rchunks_exact(FIXED_ENTRY_BYTES).filter_map(integer_property));
            } else if let Some((id, kind)) = value_tag(entry.name())
                && mapi::is_needed(id, kind)
            {
                properties.push(Property { id, kind, bytes: self.stream(entry.path()).map_err(damaged)? });
            }
        }
        Ok(Properties(properties))
    }

    fn recipients(&mut self) -> Result<Vec<Properties>, Gap> {
        self.children(RECIPIENT_PREFIX)?.map(|mut recipient| recipient.properties()).collect()
    }

    fn attachments(&mut self) -> Result<impl Iterator<Item = Result<Attachment<Self>, Gap>>, Gap> {
        Ok(self.children(ATTACHMENT_PREFIX)?.map(Self::into_attachment))
    }
}

fn integer_property(entry: &[u8]) -> Option<Property> {
    let mut entry = Bytes(entry);
    let (kind, id, _flags, value) = (entry.u16()?, entry.u16()?, entry.u32()?, entry.take(4)?);
    (kind == kind::INTEGER).then(|| Property { id, kind, bytes: value.to_vec() })
}

/// The identifier and type in a stream's name. For a list, the stream without an index holds only
/// the lengths of its values.
fn value_tag(name: &str) -> Option<(u16, u16)> {
    let (tag, index) = name.strip_prefix(VALUE_PREFIX)?.split_at_checked(8)?;
    let tag = u32::from_str_radix(tag, 16).ok()?;
    let (id, kind) = ((tag >> 16) as u16, tag as u16);
    (kind & kind::MULTIPLE == 0 || !index.is_empty()).then_some((id, kind))
}
