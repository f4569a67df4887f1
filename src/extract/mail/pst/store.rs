//! A PST's lowest layer: two B-trees that lead from nodes to blocks, and from blocks to offsets.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

use rustc_hash::FxHashSet;

use super::cipher;
use crate::exhibit::Gap;
use crate::exhibit::limits::{DOCUMENT_BYTES, MIB};
use crate::extract::Source;
use crate::extract::bytes::{Bytes, Fields};

const HEADER_BYTES: usize = 564;
const PAGE_BYTES: usize = 512;
/// Set in the identifier of a block that lists other blocks. Those are never enciphered.
const INTERNAL: u64 = 2;
/// The format allows two levels of lists above the data, and one above a list of subnodes.
const LIST_LEVELS: u8 = 2;

/// Where the 32-bit ("ANSI") and 64-bit ("Unicode") variants keep things.
struct Layout {
    /// Bytes of an identifier or an offset.
    width: usize,
    file_size_at: usize,
    node_tree_at: usize,
    block_tree_at: usize,
    cipher_at: usize,
    /// Where a page's entries end, and their count, size and level follow.
    page_footer_at: usize,
}

const ANSI: Layout = Layout {
    width: 4,
    file_size_at: 168,
    node_tree_at: 188,
    block_tree_at: 196,
    cipher_at: 461,
    page_footer_at: 496,
};
const UNICODE: Layout = Layout {
    width: 8,
    file_size_at: 184,
    node_tree_at: 224,
    block_tree_at: 240,
    cipher_at: 513,
    page_footer_at: 488,
};

#[derive(Clone, Copy)]
pub struct Node {
    pub id: u32,
    /// The folder of a message or folder.
    pub parent: u32,
    data: u64,
    subnodes: u64,
}

impl Node {
    pub fn kind(&self) -> u32 {
        self.id & 0x1f
    }
}

pub struct Store {
    source: RefCell<Source>,
    size: u64,
    layout: Layout,
    header: Vec<u8>,
}

/// One page of a B-tree. Above the leaves, an entry holds a key, an identifier and a page's offset.
struct Page {
    bytes: Vec<u8>,
    entry_bytes: usize,
    level: u8,
}

impl Page {
    fn entries(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.entry_bytes)
    }
}

pub fn damaged(part: &str) -> Gap {
    Gap::corrupt(format!("{part} is damaged or cut off; repair a copy of the mailbox with Outlook's scanpst"))
}

impl Store {
    pub fn open(mut source: Source) -> Result<Self, Gap> {
        let header = source.peek(HEADER_BYTES, <[u8]>::to_vec)?;
        let layout = match header.number_at(10, 2).filter(|_| header.len() == HEADER_BYTES) {
            Some(14 | 15) => ANSI,
            Some(21 | 23) => UNICODE,
            Some(_) => {
                return Err(Gap::unsupported("a newer OST or PST variant; export it to PST with Outlook"));
            }
            None => return Err(damaged("the header")),
        };
        if header[layout.cipher_at] > cipher::CYCLIC {
            return Err(Gap::encrypted("protected by Windows Information Protection; export it without"));
        }
        Ok(Self { size: source.size()?, source: RefCell::new(source), layout, header })
    }

    /// Every node that can be reached, in the order of their identifiers, and what kept any from it.
    pub fn nodes(&self) -> (Vec<Node>, Vec<Gap>) {
        let (mut nodes, mut damage) = (Vec::new(), Vec::new());
        if self.field(&self.header[self.layout.file_size_at..], 0) > self.size {
            damage.push(damaged("the end of the mailbox"));
        }
        let mut pending = vec![self.field(&self.header[self.layout.node_tree_at..], 0)];
        let mut visited = FxHashSet::default();
        while let Some(offset) = pending.pop() {
            match visited.insert(offset).then(|| self.page(offset)).flatten() {
                Some(page) if page.level == 0 => nodes.extend(page.entries().map(|entry| self.node(entry))),
                Some(page) => pending.extend(page.entries().rev().map(|entry| self.field(entry, 2))),
                None => damage.push(damaged("the index of messages")),
            }
        }
        (nodes, damage)
    }

    /// A node's data, block by block.
    pub fn blocks(&self, node: &Node) -> Result<Vec<Vec<u8>>, Gap> {
        let (mut blocks, mut total) = (Vec::new(), 0);
        let mut pending = vec![(node.data, LIST_LEVELS)];
        while let Some((id, levels_left)) = pending.pop().filter(|(id, _)| *id != 0) {
            let block = self.block(id).ok_or_else(|| damaged("a block of data"))?;
            total += block.len().max(PAGE_BYTES) as u64;
            if total > DOCUMENT_BYTES {
                return Err(Gap::limit(format!("holds a part larger than {} MiB", DOCUMENT_BYTES / MIB)));
            }
            if id & INTERNAL == 0 {
                blocks.push(block);
                continue;
            }
            let levels_left = levels_left.checked_sub(1).ok_or_else(|| damaged("a list of blocks"))?;
            pending.extend(
                list(&block, 8, self.layout.width)?.rev().map(|entry| (self.field(entry, 0), levels_left)),
            );
        }
        Ok(blocks)
    }

    /// The nodes that belong to `node`, by identifier.
    pub fn subnodes(&self, node: &Node) -> Result<BTreeMap<u32, Node>, Gap> {
        let width = self.layout.width;
        let mut subnodes = BTreeMap::new();
        let mut pending = vec![(node.subnodes, true)];
        while let Some((id, is_outermost)) = pending.pop().filter(|(id, _)| *id != 0) {
            let block = self.block(id).ok_or_else(|| damaged("a list of parts"))?;
            match block.get(1) {
                Some(0) => {
                    let listed = list(&block, width, 3 * width)?.map(|entry| self.node(entry));
                    subnodes.extend(listed.map(|node| (node.id, node)));
                }
                Some(1) if is_outermost => {
                    pending
                        .extend(list(&block, width, 2 * width)?.map(|entry| (self.field(entry, 1), false)));
                }
                _ => return Err(damaged("a list of parts")),
            }
        }
        Ok(subnodes)
    }

    /// The identifier or offset with this index in an entry; 0 past its end.
    fn field(&self, entry: &[u8], index: usize) -> u64 {
        entry.number_at(index * self.layout.width, self.layout.width).unwrap_or(0)
    }

    fn node(&self, entry: &[u8]) -> Node {
        let [id, data, subnodes, parent] = [0, 1, 2, 3].map(|index| self.field(entry, index));
        Node { id: id as u32, parent: parent as u32, data, subnodes }
    }

    fn read_at(&self, offset: u64, count: usize) -> Option<Vec<u8>> {
        let (mut source, mut bytes) = (self.source.borrow_mut(), vec![0; count]);
        source.seek(SeekFrom::Start(offset)).and_then(|_| source.read_exact(&mut bytes)).ok()?;
        Some(bytes)
    }

    fn page(&self, offset: u64) -> Option<Page> {
        let mut bytes = self.read_at(offset, PAGE_BYTES)?;
        let &[count, _capacity, entry_bytes @ 1..=u8::MAX, level, ..] = &bytes[self.layout.page_footer_at..]
        else {
            return None;
        };
        let used = usize::from(count) * usize::from(entry_bytes);
        bytes.truncate(used);
        (used <= self.layout.page_footer_at).then_some(Page { bytes, entry_bytes: entry_bytes.into(), level })
    }

    fn block(&self, id: u64) -> Option<Vec<u8>> {
        // The lowest bit is reserved, and no part of the key.
        let key = id & !1;
        let mut page = self.page(self.field(&self.header[self.layout.block_tree_at..], 0))?;
        while page.level > 0 {
            let entry = page.entries().rfind(|entry| self.field(entry, 0) & !1 <= key)?;
            page = self.page(self.field(entry, 2)).filter(|lower| lower.level < page.level)?;
        }
        let entry = page.entries().find(|entry| self.field(entry, 0) & !1 == key)?;
        let size = entry.number_at(2 * self.layout.width, 2)?;
        let mut block = self.read_at(self.field(entry, 1), size as usize)?;
        if id & INTERNAL == 0 {
            cipher::decipher(self.header[self.layout.cipher_at], key as u32, &mut block);
        }
        Some(block)
    }
}

/// The entries of a block that lists others. Their count is in its third and fourth bytes.
fn list(
    block: &[u8],
    header_bytes: usize,
    entry_bytes: usize,
) -> Result<std::slice::ChunksExact<'_, u8>, Gap> {
    let mut rest = Bytes(block);
    let count = rest.take(header_bytes).and_then(|header| header.number_at(2, 2));
    let entries = count.and_then(|count| rest.take(count as usize * entry_bytes));
    Ok(entries.ok_or_else(|| damaged("a list of blocks"))?.chunks_exact(entry_bytes))
}
