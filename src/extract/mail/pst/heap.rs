//! A PST's middle layer: the heap inside a node, and the property lists and tables built on it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::store::{Node, Store, damaged};
use crate::exhibit::Gap;
use crate::extract::bytes::{Bytes, Fields};
use crate::extract::mail::mapi::{Properties, Property, is_needed, kind};

const HEAP_SIGNATURE: u8 = 0xec;
/// An identifier, a type and a value or the way to it.
const PROPERTY_RECORD_BYTES: usize = 8;
/// An identifier, and the heap item that holds the next level.
const INDEX_RECORD_BYTES: usize = 6;
const TABLE_HEADER_BYTES: usize = 22;
const COLUMN_BYTES: usize = 8;

/// The properties of a message, folder or attachment.
pub fn properties(store: &Store, node: &Node) -> Result<Properties, Gap> {
    let heap = Heap::open(store, node)?;
    let mut properties = Properties::default();
    for (kind, id, value) in heap.property_records().ok_or_else(|| damaged("a list of properties"))? {
        heap.push_property(id, kind, value, &mut properties)?;
    }
    Ok(properties)
}

/// The rows of a table.
pub fn rows(store: &Store, node: &Node) -> Result<Vec<Properties>, Gap> {
    let heap = Heap::open(store, node)?;
    let table = heap.root().and_then(Table::parse).ok_or_else(|| damaged("a table"))?;
    let blocks = heap.value(table.rows)?;
    let read_row = |row: &[u8]| {
        let mut properties = Properties::default();
        for (kind, id, value) in
            table.columns.chunks_exact(COLUMN_BYTES).filter_map(|column| table.cell(column, row))
        {
            heap.push_property(id, kind, value, &mut properties)?;
        }
        Ok(properties)
    };
    blocks.iter().flat_map(|block| block.chunks_exact(table.row_bytes)).map(read_row).collect()
}

/// A property's type and identifier, and four bytes that hold its value or lead to it.
type Record = (u16, u16, u32);

struct Table<'a> {
    columns: &'a [u8],
    /// Where in a row the bits begin that say which cells are filled.
    filled_at: usize,
    row_bytes: usize,
    rows: u32,
}

impl<'a> Table<'a> {
    fn parse(header: &'a [u8]) -> Option<Self> {
        Some(Self {
            columns: header.get(TABLE_HEADER_BYTES..)?,
            filled_at: header.number_at(6, 2)? as usize,
            row_bytes: header.number_at(8, 2).filter(|&size| size > 0)? as usize,
            rows: header.u32_at(14)?,
        })
    }

    fn cell(&self, column: &[u8], row: &[u8]) -> Option<Record> {
        let mut column = Bytes(column);
        let (kind, id, offset, _size) = (column.u16()?, column.u16()?, column.u16()?, column.take(1)?);
        let bit = column.number(1)? as usize;
        let is_filled = row.get(self.filled_at + bit / 8)? & (0x80 >> (bit % 8)) != 0;
        Some((kind, id, row.u32_at(offset.into()).filter(|_| is_filled)?))
    }
}

struct Heap<'a> {
    store: &'a Store,
    blocks: Vec<Vec<u8>>,
    subnodes: BTreeMap<u32, Node>,
}

impl<'a> Heap<'a> {
    fn open(store: &'a Store, node: &Node) -> Result<Self, Gap> {
        Ok(Self { store, blocks: store.blocks(node)?, subnodes: store.subnodes(node)? })
    }

    fn root(&self) -> Option<&[u8]> {
        let first = self.blocks.first().filter(|block| block.get(2) == Some(&HEAP_SIGNATURE))?;
        self.item(first.u32_at(4)?)
    }

    /// An item, named by its block in the upper half of `id` and its number, from 1, in the lower.
    fn item(&self, id: u32) -> Option<&[u8]> {
        let Some(index) = usize::from(id as u16 >> 5).checked_sub(1) else { return Some(&[]) };
        let block = self.blocks.get((id >> 16) as usize)?;
        let offsets_at = block.number_at(0, 2)? as usize + 4;
        let offset = |index: usize| block.number_at(offsets_at + 2 * index, 2).map(|offset| offset as usize);
        block.get(offset(index)?..offset(index + 1)?)
    }

    /// A value in blocks: small ones are heap items, large ones subnodes.
    fn value(&self, id: u32) -> Result<Vec<Vec<u8>>, Gap> {
        match (id & 0x1f, self.subnodes.get(&id)) {
            (0, _) => self.item(id).map(|item| vec![item.to_vec()]).ok_or_else(|| damaged("a value")),
            (_, Some(node)) => self.store.blocks(node),
            (_, None) => Err(damaged("a value")),
        }
    }

    /// The leaves of the B-tree at the root of the heap.
    fn property_records(&self) -> Option<Vec<Record>> {
        let header = self.root()?;
        let mut items = vec![header.u32_at(4)?];
        let mut visited = FxHashSet::default();
        for _level in 0..*header.get(3)? {
            let index = items.iter().map(|&id| self.item(id)).collect::<Option<Vec<_>>>()?;
            let lower = index.iter().flat_map(|item| item.chunks_exact(INDEX_RECORD_BYTES));
            items = lower.filter_map(|record| record.u32_at(2)).filter(|&id| visited.insert(id)).collect();
        }
        let leaves = items.iter().map(|&id| self.item(id)).collect::<Option<Vec<_>>>()?;
        (leaves.iter().flat_map(|item| item.chunks_exact(PROPERTY_RECORD_BYTES)).map(Bytes))
            .map(|mut record| {
                let (id, kind) = (record.u16()?, record.u16()?);
                Some((kind, id, record.u32()?))
            })
            .collect()
    }

    fn push_property(&self, id: u16, kind: u16, value: u32, properties: &mut Properties) -> Result<(), Gap> {
        let values = match kind {
            _ if !is_needed(id, kind) => Vec::new(),
            kind::INTEGER => vec![value.to_le_bytes().to_vec()],
            kind::ANSI | kind::UNICODE | kind::BINARY | kind::OBJECT => vec![self.value(value)?.concat()],
            _ if matches!(kind ^ kind::MULTIPLE, kind::ANSI | kind::UNICODE) => {
                split_list(&self.value(value)?.concat()).ok_or_else(|| damaged("a list of values"))?
            }
            _ => Vec::new(),
        };
        properties.0.extend(values.into_iter().map(|bytes| Property { id, kind, bytes }));
        Ok(())
    }
}

/// The values of a list, which begins with their count and offsets.
fn split_list(list: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut header = Bytes(list);
    let count = header.u32().unwrap_or(0);
    let starts = (0..count).map(|_| header.u32().map(|start| start as usize)).collect::<Option<Vec<_>>>()?;
    let ends = starts.iter().copied().skip(1).chain([list.len()]);
    starts.iter().zip(ends).map(|(&start, end)| list.get(start..end).map(<[u8]>::to_vec)).collect()
}
