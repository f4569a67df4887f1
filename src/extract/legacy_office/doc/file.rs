//! Finds a Word file's characters, and the formatting that applies to each.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use super::format::{self, COLOUR_INDEX, VANISH};
use crate::exhibit::Gap;
use crate::exhibit::limits::{MIB, OFFICE_TEXT_BYTES};
use crate::extract::bytes::Fields;

/// The tables that the file header locates, by their place in its list.
#[derive(Clone, Copy)]
pub enum Table {
    Styles = 1,
    Margins = 11,
    RunPages = 12,
    ParagraphPages = 13,
    Pieces = 33,
    BodyAnchors = 40,
    MarginAnchors = 41,
    Drawings = 50,
    TextBoxes = 56,
    MarginTextBoxes = 58,
}

const TABLE_LIST: usize = 0x9a;
const PAGE_BYTES: usize = 512;
/// A paragraph whose changes did not fit in its page keeps them in the data stream.
const HUGE_CHANGES: u16 = 0x6646;

/// Characters that are stored together.
struct Piece<'a> {
    first: usize,
    bytes: Range<usize>,
    bytes_per_unit: usize,
    changes: Cow<'a, [u8]>,
}

/// The changes for ranges of the main stream, ascending.
type Formatting<'a> = Vec<(Range<usize>, &'a [u8])>;

pub struct File<'a> {
    main: &'a [u8],
    tables: &'a [u8],
    data: &'a [u8],
    /// The text of all stories, one after another. Positions count these UTF-16 units.
    pub units: Vec<u16>,
    pieces: Vec<Piece<'a>>,
    runs: Formatting<'a>,
    paragraphs: Formatting<'a>,
}

impl<'a> File<'a> {
    pub fn new(main: &'a [u8], tables: &'a [u8], data: &'a [u8]) -> Result<Self, Gap> {
        let mut file = Self {
            main,
            tables,
            data,
            units: Vec::new(),
            pieces: Vec::new(),
            runs: Vec::new(),
            paragraphs: Vec::new(),
        };
        file.pieces =
            pieces(file.table(Table::Pieces)).ok_or_else(|| Gap::corrupt("its piece table is damaged"))?;
        for piece in &mut file.pieces {
            let bytes = main.get(piece.bytes.clone()).ok_or_else(|| Gap::corrupt("its text is cut off"))?;
            piece.first = file.units.len();
            if (piece.first + bytes.len()) as u64 > OFFICE_TEXT_BYTES {
                return Err(Gap::limit(format!("holds more than {} MiB of text", OFFICE_TEXT_BYTES / MIB)));
            } else if piece.bytes_per_unit == 1 {
                file.units.extend(WINDOWS_1252.decode_without_bom_handling(bytes).0.encode_utf16());
            } else {
                file.units.extend(bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)));
            }
        }
        let damaged = || Gap::corrupt("its formatting is damaged or cut off");
        file.runs = file.formatting(Table::RunPages, 1, run_changes).ok_or_else(damaged)?;
        file.paragraphs =
            file.formatting(Table::ParagraphPages, 13, paragraph_changes).ok_or_else(damaged)?;
        Ok(file)
    }

    pub fn table(&self, table: Table) -> &'a [u8] {
        let at = TABLE_LIST + 8 * table as usize;
        let place = self.main.size_at(at).zip(self.main.size_at(at + 4));
        place.and_then(|(start, len)| self.tables.span(start, len)).unwrap_or_default()
    }

    /// The main stream without the text that the document uses, which leaves that of earlier saves.
    pub fn unused_bytes(&self) -> Vec<u8> {
        let mut bytes = self.main.to_vec();
        self.pieces.iter().for_each(|piece| bytes[piece.bytes.clone()].fill(0));
        bytes
    }

    /// The changes of the run at `position`, and the position at which it ends.
    pub fn run_at(&self, position: usize) -> (Cow<'a, [u8]>, usize) {
        let (piece, offset) = self.locate(position);
        let (changes, stop) = look_up(&self.runs, offset);
        let end = position + (stop.min(piece.bytes.end) - offset).div_ceil(piece.bytes_per_unit);
        (
            if piece.changes.is_empty() { changes.into() } else { [changes, &piece.changes].concat().into() },
            end,
        )
    }

    /// The style and the changes of the paragraph whose mark is at `position`.
    pub fn paragraph_at(&self, position: usize) -> (Option<u16>, &'a [u8]) {
        let (stored, _) = look_up(&self.paragraphs, self.locate(position).1);
        let changes = stored.get(2..).unwrap_or_default();
        let huge = format::operand(changes, HUGE_CHANGES).and_then(|at| {
            let at = at.size_at(0)?;
            self.data.span(at.checked_add(2)?, self.data.u16_at(at)?.into())
        });
        (stored.u16_at(0).or(Some(0)), huge.unwrap_or(changes))
    }

    fn locate(&self, position: usize) -> (&Piece<'a>, usize) {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.first <= position) - 1];
        (piece, piece.bytes.start + (position - piece.first) * piece.bytes_per_unit)
    }

    /// Reads the pages that a table lists. Each holds bounds, then entries that point to changes.
    fn formatting(
        &self,
        table: Table,
        entry_len: usize,
        changes: fn(&[u8]) -> Option<&[u8]>,
    ) -> Option<Formatting<'a>> {
        let mut numbers: Vec<_> =
            entries(self.table(table), 4).filter_map(|(_, page)| page.size_at(0)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut formatting = Vec::new();
        for number in numbers {
            let page = self.main.span((number & 0x3f_ffff) * PAGE_BYTES, PAGE_BYTES)?;
            let listed = page.get(..4 + usize::from(page[PAGE_BYTES - 1]) * (4 + entry_len))?;
            for (range, entry) in entries(listed, entry_len).filter(|(_, entry)| entry[0] != 0) {
                formatting.push((range, changes(&page[2 * usize::from(entry[0])..]).unwrap_or_default()));
            }
        }
        formatting.sort_by_key(|(range, _)| range.start);
        Some(formatting)
    }
}

/// Word's usual table: ascending bounds, then an entry for each range between them.
pub fn entries(table: &[u8], entry_len: usize) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    let count = table.len().saturating_sub(4) / (4 + entry_len);
    (0..count).filter_map(move |index| {
        let range = table.size_at(4 * index)?..table.size_at(4 * index + 4)?;
        Some((range, table.span(4 * count + 4 + index * entry_len, entry_len)?))
    })
}

/// The changes that apply at `offset`, and the offset at which others do.
fn look_up<'a>(formatting: &Formatting<'a>, offset: usize) -> (&'a [u8], usize) {
    let next = formatting.partition_point(|(range, _)| range.start <= offset);
    match formatting[..next].last() {
        Some((range, changes)) if range.contains(&offset) => (changes, range.end),
        _ => (&[], formatting.get(next).map_or(usize::MAX, |(range, _)| range.start.max(offset + 1))),
    }
}

fn run_changes(stored: &[u8]) -> Option<&[u8]> {
    stored.span(1, stored.u8_at(0)?.into())
}

fn paragraph_changes(stored: &[u8]) -> Option<&[u8]> {
    match usize::from(stored.u8_at(0)?) {
        0 => stored.span(2, 2 * usize::from(stored.u8_at(1)?)),
        words => stored.span(1, 2 * words - 1),
    }
}

fn pieces(mut table: &[u8]) -> Option<Vec<Piece<'_>>> {
    // A fast save leaves lists of changes here, for whole pieces.
    let mut lists = Vec::new();
    while table.u8_at(0)? == 1 {
        let list;
        (list, table) = table.get(3..)?.split_at_checked(table.u16_at(1)?.into())?;
        lists.push(list);
    }
    let mut pieces = Vec::new();
    for (positions, entry) in entries(table.span(5, table.size_at(1)?)?, 8) {
        let (start, bytes_per_unit) = match entry.size_at(2)? {
            start if start & 1 << 30 != 0 => ((start & !(1 << 30)) / 2, 1),
            start => (start, 2),
        };
        let single = |code: u16| Cow::Owned([&code.to_le_bytes()[..], &entry[7..]].concat());
        let changes = match entry.u16_at(6)? {
            listed if listed & 1 == 1 => Cow::Borrowed(*lists.get(usize::from(listed >> 1))?),
            _ if entry[6] >> 1 == 0x5c => single(VANISH),
            _ if entry[6] >> 1 == 0x62 => single(COLOUR_INDEX),
            _ => Cow::default(),
        };
        pieces.push(Piece {
            first: 0,
            bytes: start..start + positions.len() * bytes_per_unit,
            bytes_per_unit,
            changes,
        });
    }
    Some(pieces)
}
