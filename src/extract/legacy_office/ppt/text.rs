//! A shape's text and the sizes and colours of its runs.

use crate::exhibit::{Appearance, Colour};
use crate::extract::bytes::Fields;
use crate::extract::legacy_office::art::Record;
use crate::extract::office::paint::Paint;
use crate::extract::office::slide::Run;

pub const WIDE_TEXT: u16 = 4000;
pub const NARROW_TEXT: u16 = 4008;
const TEXT_STYLE: u16 = 4001;

/// The optional fields of a paragraph's format: the mask bits that announce each, and its length.
/// Tab stops, of varying length, come between the two lists.
const BEFORE_TABS: [(u32, usize); 12] = [
    (0xf, 2),
    (1 << 7, 2),
    (1 << 4, 2),
    (1 << 6, 2),
    (1 << 5, 4),
    (1 << 11, 2),
    (1 << 12, 2),
    (1 << 13, 2),
    (1 << 14, 2),
    (1 << 8, 2),
    (1 << 10, 2),
    (1 << 15, 2),
];
const TABS: u32 = 1 << 20;
const AFTER_TABS: [(u32, usize); 3] = [(1 << 16, 2), (7 << 17, 2), (1 << 21, 2)];
/// Likewise for a run: emphasis and typefaces, then size, colour and position.
const BEFORE_SIZE: [(u32, usize); 5] = [(0xffff, 2), (1 << 16, 2), (1 << 21, 2), (1 << 22, 2), (1 << 23, 2)];
const SIZE: (u32, usize) = (1 << 17, 2);
const COLOUR: (u32, usize) = (1 << 18, 4);
const POSITION: (u32, usize) = (1 << 19, 2);
/// In place of a number in the colour scheme.
const OWN_COLOUR: u8 = 0xfe;

/// The UTF-16 units of a text record.
pub fn units(record: Record) -> Option<Vec<u16>> {
    match record.kind {
        WIDE_TEXT => Some(record.body.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect()),
        NARROW_TEXT => Some(record.body.iter().map(|&byte| byte.into()).collect()),
        _ => None,
    }
}

/// Text with line ends in place of PowerPoint's paragraph and line marks.
pub fn string(units: &[u16]) -> String {
    String::from_utf16_lossy(units).replace(['\r', '\u{b}'], "\n")
}

/// The paragraphs of `text`, formatted by the style record among `siblings`.
pub fn paragraphs(text: &[u16], siblings: &[Record], scheme: &[Colour]) -> Vec<Vec<Run>> {
    let style =
        siblings.iter().find(|record| record.kind == TEXT_STYLE).map_or(&[][..], |record| record.body);
    let mut at = skip_paragraph_formats(style, text.len()).unwrap_or(style.len());
    let mut paragraphs = vec![Vec::new()];
    let mut rest = text;
    while !rest.is_empty() {
        let (len, appearance) =
            run_format(style, &mut at, scheme).unwrap_or((rest.len(), Appearance::default()));
        let run;
        (run, rest) = rest.split_at(len.min(rest.len()));
        for (index, piece) in run.split(|&unit| unit == u16::from(b'\r')).enumerate() {
            if index > 0 {
                paragraphs.push(Vec::new());
            }
            if let Some(paragraph) = paragraphs.last_mut().filter(|_| !piece.is_empty()) {
                paragraph.push(Run { text: string(piece), appearance, highlight: Paint::Clear });
            }
        }
    }
    paragraphs
}

fn length(mask: u32, fields: &[(u32, usize)]) -> usize {
    fields.iter().filter(|(bits, _)| mask & bits != 0).map(|(_, len)| len).sum()
}

/// Where the runs' formats begin. The paragraphs' formats cover the text and one final mark.
fn skip_paragraph_formats(style: &[u8], text_len: usize) -> Option<usize> {
    let (mut at, mut covered) = (0, 0);
    while covered <= text_len {
        covered += style.size_at(at)?;
        let mask = style.u32_at(at + 6)?;
        at += 10 + length(mask, &BEFORE_TABS);
        if mask & TABS != 0 {
            at += 2 + 4 * usize::from(style.u16_at(at)?);
        }
        at += length(mask, &AFTER_TABS);
    }
    Some(at)
}

/// The length and the appearance of the run whose format is at `at`, which moves on to the next.
fn run_format(style: &[u8], at: &mut usize, scheme: &[Colour]) -> Option<(usize, Appearance)> {
    let (len, mask) = (style.size_at(*at)?, style.u32_at(*at + 4)?);
    *at += 8 + length(mask, &BEFORE_SIZE);
    let [size, colour, _] = [SIZE, COLOUR, POSITION].map(|field| {
        let bytes = style.span(*at, length(mask, &[field])).unwrap_or_default();
        *at += bytes.len();
        bytes
    });
    let colour = match colour.u8_at(3) {
        Some(OWN_COLOUR) => colour.colour_at(0),
        index => index.and_then(|index| scheme.get(usize::from(index)).copied()),
    };
    Some((len, Appearance { colour, size_pt: size.u16_at(0).map(f32::from), ..Appearance::default() }))
}
