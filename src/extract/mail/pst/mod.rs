//! Outlook's PST (MS-PST), read-only and one message at a time. Messages are found through the
//! file's index of nodes, not through its folders' tables, so one that no folder lists is read too.
//! A PST's password only locks Outlook's own window, and is no obstacle.

mod cipher;
mod heap;
mod store;

use rustc_hash::FxHashMap;

use self::store::{Node, Store};
use super::mapi::{self, Attachment, Content, EMBEDDED_MESSAGE, Item, Properties, id, kind};
use crate::exhibit::limits::NESTING_DEPTH;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::prose::has_prose;
use crate::extract::{Context, Source};

/// Kinds of node, from the low five bits of their identifiers.
const FOLDER: u32 = 0x02;
const MESSAGE: u32 = 0x04;
const ATTACHMENT: u32 = 0x05;
/// Outlook's own views, rules and settings.
const ASSOCIATED_MESSAGE: u32 = 0x08;
const RECIPIENT_TABLE: u32 = 0x12;

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let store = Store::open(source)?;
    let (nodes, damage) = store.nodes();
    damage.into_iter().for_each(|gap| document.add_gap(gap));
    let of_kind = |kind| nodes.iter().filter(move |node| node.kind() == kind);
    let mut folders = FxHashMap::default();
    for node in of_kind(FOLDER).chain(of_kind(ASSOCIATED_MESSAGE)) {
        let properties =
            heap::properties(&store, node).map_err(|gap| document.add_gap(gap)).unwrap_or_default();
        for (id, text) in properties.texts(None) {
            let is_name = id == id::DISPLAY_NAME && node.kind() == FOLDER;
            if is_name || has_prose(&text) {
                document.field(Field::Metadata).push_line(&text);
            }
            folders.extend(is_name.then_some((node.id, (text, node.parent))));
        }
        context.checkpoint(document);
    }
    for (node, number) in of_kind(MESSAGE).zip(1..) {
        let name = format!("{}message-{number}", folder_path(node.parent, &folders));
        mapi::read_member(&name, Message { store: &store, node: *node }, context)?;
    }
    Ok(())
}

/// The names of a folder and of those around it, outermost first, each followed by `/`.
fn folder_path(folder: u32, folders: &FxHashMap<u32, (String, u32)>) -> String {
    let outwards = std::iter::successors(folders.get(&folder), |(_, parent)| folders.get(parent));
    outwards.take(NESTING_DEPTH).fold(String::new(), |path, (name, _)| format!("{name}/{path}"))
}

struct Message<'a> {
    store: &'a Store,
    node: Node,
}

impl Message<'_> {
    fn children(&self, kind: u32) -> Result<impl Iterator<Item = Node>, Gap> {
        Ok(self.store.subnodes(&self.node)?.into_values().filter(move |node| node.kind() == kind))
    }

    fn attachment(&self, node: &Node) -> Result<Attachment<Self>, Gap> {
        let store = self.store;
        let mut properties = heap::properties(store, node)?;
        let is_object =
            properties.0.iter().any(|found| found.id == id::ATTACHMENT_DATA && found.kind == kind::OBJECT);
        let content = if is_object {
            let inner = properties.number(id::ATTACHMENT_DATA).unwrap_or_default();
            let node = store.subnodes(node)?.remove(&inner).ok_or_else(|| store::damaged("an attachment"))?;
            match properties.number(id::ATTACH_METHOD) {
                Some(EMBEDDED_MESSAGE) => Content::Message(Self { store, node }),
                _ => Content::Object(store.blocks(&node)?.concat()),
            }
        } else {
            properties.take(id::ATTACHMENT_DATA).map_or(Content::Absent, Content::File)
        };
        Ok(Attachment { properties, content })
    }
}

impl Item for Message<'_> {
    fn properties(&mut self) -> Result<Properties, Gap> {
        heap::properties(self.store, &self.node)
    }

    fn recipients(&mut self) -> Result<Vec<Properties>, Gap> {
        self.children(RECIPIENT_TABLE)?.next().map_or(Ok(Vec::new()), |table| heap::rows(self.store, &table))
    }

    fn attachments(&mut self) -> Result<impl Iterator<Item = Result<Attachment<Self>, Gap>>, Gap> {
        Ok(self.children(ATTACHMENT)?.map(|node| self.attachment(&node)))
    }
}
