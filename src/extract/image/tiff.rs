//! The directories of a TIFF file, which is also the layout of EXIF data.
//!
//! Pixels are never decoded here. A page is copied into a file of its own with its compression as it
//! is, so every kind that OCR can read is covered, the old fax and JPEG ones too.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use rustc_hash::FxHashSet;

use super::cut_off;
use crate::exhibit::Gap;
use crate::extract::xmp;

const ASCII: u16 = 2;
const LONG: u16 = 4;
const SUB_PICTURES: u16 = 330;
const XMP: u16 = 700;
const EXIF_DIRECTORY: u16 = 34665;
const USER_COMMENT: u16 = 37510;
/// Title, comment, author, keywords and subject, as Windows writes them.
const WINDOWS_TEXTS: std::ops::RangeInclusive<u16> = 40091..=40095;
/// The tags that locate strips, tiles and an old-style JPEG stream, each with the tag of their sizes.
const PIXEL_BLOCKS: [(u16, u16); 3] = [(273, 279), (324, 325), (513, 514)];
/// The tags from here on, like those of sub-pictures and XMP, play no part in decoding a page.
const FIRST_PRIVATE_TAG: u16 = 33000;

pub struct Tiff<'a> {
    bytes: &'a [u8],
    big_endian: bool,
    /// The size of an offset: 4, or 8 in a BigTIFF.
    offset_bytes: usize,
}

pub struct Entry<'a> {
    tag: u16,
    kind: u16,
    value: &'a [u8],
}

pub type Directory<'a> = Vec<Entry<'a>>;

impl<'a> Tiff<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let offset_bytes = if bytes.get(2..4)?.contains(&43) { 8 } else { 4 };
        Some(Self { bytes, big_endian: bytes.starts_with(b"MM"), offset_bytes })
    }

    /// Every picture's directory, and whether the list could be followed to its end.
    pub fn pages(&self) -> (Vec<Directory<'a>>, Result<(), Gap>) {
        let mut pages = Vec::new();
        let mut pending = Vec::from_iter(self.number_at(self.offset_bytes, self.offset_bytes));
        let mut seen = FxHashSet::default();
        // Directories do not overlap, so there are never more entries than the file has room for.
        let mut room = self.bytes.len();
        while let Some(offset) = pending.pop() {
            if offset == 0 {
                continue;
            }
            let directory = self.directory(offset, &mut room).filter(|_| seen.insert(offset));
            let Some((directory, next)) = directory else { return (pages, Err(cut_off())) };
            pending.push(next);
            pending.extend(self.numbers(&directory, SUB_PICTURES));
            pages.push(directory);
        }
        let outcome = if pages.is_empty() { Err(cut_off()) } else { Ok(()) };
        (pages, outcome)
    }

    /// Each distinct text in the pages' tags, with the index of the first page that has it.
    pub fn texts(&self, pages: &[Directory<'a>]) -> Vec<(String, usize)> {
        let (mut seen, mut room, mut texts) = (FxHashSet::default(), self.bytes.len(), Vec::new());
        for (index, page) in pages.iter().enumerate() {
            let exif = self.numbers(page, EXIF_DIRECTORY).next().and_then(|at| self.directory(at, &mut room));
            let entries = page.iter().chain(exif.iter().flat_map(|(directory, _)| directory));
            texts.extend(entries.filter_map(|entry| Some((self.text(entry, &mut seen)?, index))));
        }
        texts
    }

    /// A TIFF file that holds only this page.
    pub fn file_of(&self, page: &Directory) -> Option<Vec<u8>> {
        let mut file = if self.big_endian { b"MM\0*\0\0\0\0" } else { b"II*\0\0\0\0\0" }.to_vec();
        let mut entries = Vec::new();
        let needed =
            page.iter().filter(|entry| !matches!(entry.tag, SUB_PICTURES | XMP | FIRST_PRIVATE_TAG..));
        for entry in needed {
            let (kind, mut value) = match PIXEL_BLOCKS.iter().find(|(offsets, _)| *offsets == entry.tag) {
                Some(&(offsets, sizes)) => (LONG, self.copy_blocks(page, offsets, sizes, &mut file)?),
                None => (entry.kind, entry.value.to_vec()),
            };
            let count = value.len() / item_bytes(kind);
            if value.len() > 4 {
                value = self.encode(self.append(&mut file, &value)?, 4);
            }
            value.resize(4, 0);
            entries.push(
                [self.encode(entry.tag.into(), 2), self.encode(kind.into(), 2), self.encode(count, 4), value]
                    .concat(),
            );
        }
        let directory = [self.encode(entries.len(), 2), entries.concat(), vec![0; 4]].concat();
        let offset = self.append(&mut file, &directory)?;
        file[4..8].copy_from_slice(&self.encode(offset, 4));
        Some(file)
    }

    /// Copies blocks of pixels to `file`, and returns their new offsets.
    fn copy_blocks(&self, page: &Directory, offsets: u16, sizes: u16, file: &mut Vec<u8>) -> Option<Vec<u8>> {
        let mut sizes = self.numbers(page, sizes);
        let mut moved = Vec::new();
        for offset in self.numbers(page, offsets) {
            let rest = self.bytes.get(offset..)?;
            // Some fax software leaves out the size of its only strip.
            let block = rest.get(..sizes.next().unwrap_or(rest.len()))?;
            moved.extend(self.encode(self.append(file, block)?, 4));
        }
        Some(moved)
    }

    /// Returns where `data` went. `None` if the blocks overlap so as to outgrow the whole file.
    fn append(&self, file: &mut Vec<u8>, data: &[u8]) -> Option<usize> {
        let offset = file.len().next_multiple_of(2);
        file.resize(offset, 0);
        file.extend_from_slice(data);
        (offset <= 3 * self.bytes.len()).then_some(offset)
    }

    /// The entries at `offset`, and the offset of the next directory. Their size is taken from `room`.
    fn directory(&self, offset: usize, room: &mut usize) -> Option<(Directory<'a>, usize)> {
        let width = self.offset_bytes;
        let (count_bytes, entry_bytes) = (if width == 8 { 8 } else { 2 }, 4 + 2 * width);
        let size = self.number_at(offset, count_bytes)?.checked_mul(entry_bytes)?;
        *room = room.checked_sub(size)?;
        let start = offset + count_bytes;
        let entries = (start..start + size).step_by(entry_bytes).map(|at| {
            let (tag, kind) = (self.number_at(at, 2)? as u16, self.number_at(at + 2, 2)? as u16);
            let size = self.number_at(at + 4, width)?.checked_mul(item_bytes(kind))?;
            let value_at =
                if size <= width { at + 4 + width } else { self.number_at(at + 4 + width, width)? };
            Some(Entry { tag, kind, value: self.bytes.get(value_at..)?.get(..size)? })
        });
        Some((entries.collect::<Option<_>>()?, self.number_at(start + size, width)?))
    }

    fn text(&self, entry: &Entry<'a>, seen: &mut FxHashSet<&'a [u8]>) -> Option<String> {
        let (encoding, bytes) = match entry.tag {
            tag if WINDOWS_TEXTS.contains(&tag) => (UTF_16LE, entry.value),
            USER_COMMENT => match entry.value.split_at_checked(8)? {
                (b"UNICODE\0", text) => (if self.big_endian { UTF_16BE } else { UTF_16LE }, text),
                (_, text) => (UTF_8, text),
            },
            _ if entry.kind == ASCII || entry.tag == XMP => (UTF_8, entry.value),
            _ => return None,
        };
        let text = seen.insert(bytes).then(|| encoding.decode(bytes).0.replace('\0', " "))?;
        Some(if entry.tag == XMP { xmp::text(&text) } else { text.trim().to_owned() })
    }

    fn numbers(&self, directory: &Directory, tag: u16) -> impl Iterator<Item = usize> {
        let entry = directory.iter().find(|entry| entry.tag == tag);
        entry
            .into_iter()
            .flat_map(|entry| entry.value.chunks(item_bytes(entry.kind)))
            .map(|item| self.decode(item))
    }

    fn number_at(&self, offset: usize, size: usize) -> Option<usize> {
        Some(self.decode(self.bytes.get(offset..)?.get(..size)?))
    }

    fn decode(&self, bytes: &[u8]) -> usize {
        let push = |number: usize, byte: &u8| number << 8 | usize::from(*byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
    }

    fn encode(&self, number: usize, size: usize) -> Vec<u8> {
        let mut bytes = number.to_le_bytes()[..size].to_vec();
        if self.big_endian {
            bytes.reverse();
        }
        bytes
    }
}

fn item_bytes(kind: u16) -> usize {
    match kind {
        3 | 8 => 2,
        4 | 9 | 11 | 13 => 4,
        5 | 10 | 12 | 16..=18 => 8,
        _ => 1,
    }
}
