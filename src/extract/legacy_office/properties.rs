//! The property sets of a compound file: title, author, comments and custom properties.

use super::strings::{code_page, text, utf16};
use crate::exhibit::{Document, Field};
use crate::extract::bytes::Fields;
use crate::extract::office::remains::Remains;

const LABEL: &str = "properties";
const CODE_PAGE_ID: u32 = 1;
const NARROW_STRING: u16 = 0x1e;
const WIDE_STRING: u16 = 0x1f;
/// Where the offsets of the standard and the custom section stand.
const SECTION_OFFSETS: [usize; 2] = [44, 64];

pub fn read(stream: &[u8], remains: &mut Remains, document: &mut Document) {
    let mut rest = stream.to_vec();
    for &at in SECTION_OFFSETS.iter().take(stream.size_at(24).unwrap_or(0)) {
        let Some(start) = stream.size_at(at) else { continue };
        let index = stream.get(start.saturating_add(8)..).unwrap_or_default().as_chunks::<8>().0;
        let entries = || {
            let listed = index.iter().take(stream.size_at(start.saturating_add(4)).unwrap_or(0));
            listed.filter_map(|entry| Some((entry.u32_at(0)?, start.checked_add(entry.size_at(4)?)?)))
        };
        let number = entries().find(|(id, _)| *id == CODE_PAGE_ID).and_then(|(_, at)| stream.u16_at(at + 4));
        for (_, at) in entries() {
            // Reading from what is left means that entries which overlap cannot repeat a long text.
            let (Some(kind), Some(len)) = (rest.u16_at(at), rest.size_at(at + 4)) else { continue };
            let len = if kind == WIDE_STRING { len.saturating_mul(2) } else { len };
            let value = match (kind, rest.span(at + 8, len)) {
                (NARROW_STRING, Some(bytes)) => text(bytes, code_page(number.unwrap_or(0))),
                (WIDE_STRING, Some(bytes)) => utf16(bytes),
                _ => continue,
            };
            rest[at..at + 8 + len].fill(0);
            remains.write(Field::Metadata, LABEL, &value, document);
        }
    }
    remains.sweep_binary(&rest, LABEL, document);
}
