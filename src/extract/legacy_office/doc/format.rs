//! Word's binary formatting: lists of property changes, and the style sheet.

use rustc_hash::FxHashMap;

use crate::exhibit::Colour;
use crate::extract::bytes::Fields;
use crate::extract::office::inherit::{self, Inherit};
use crate::extract::office::paint::{Paint, hex_colour};
use crate::extract::office::word::{Format, TWIP};

pub const DELETED: u16 = 0x0800;
pub const INSERTED: u16 = 0x0801;
pub const VANISH: u16 = 0x083c;
pub const COLOUR_INDEX: u16 = 0x2a42;
pub const CHARACTER_STYLE: u16 = 0x4a30;
const HIGHLIGHT: u16 = 0x2a0c;
const SIZE: u16 = 0x4a43;
const SCALE: u16 = 0x4852;
const SPACING: u16 = 0x8840;
const COLOUR: u16 = 0x6870;
const RUN_SHADING: [u16; 2] = [0x4866, 0xca71];
const PARAGRAPH_SHADING: [u16; 2] = [0x442d, 0xc64d];
const LINE_SPACING: u16 = 0x6412;
const INDENT: [u16; 2] = [0x840f, 0x845e];
const TABLE_DEFINITION: u16 = 0xd608;
const OLD_CELL_SHADINGS: u16 = 0xd609;
/// The shadings of a row's cells, 22 to a list.
const CELL_SHADINGS: [u16; 3] = [0xd612, 0xd616, 0xd60c];
const TABLE_SHADING: u16 = 0xd660;

const INDEXED_COLOURS: [&str; 16] = [
    "000000", "0000ff", "00ffff", "00ff00", "ff00ff", "ff0000", "ffff00", "ffffff", "000080", "008080",
    "008000", "800080", "800000", "808000", "808080", "c0c0c0",
];
/// The share of the foreground in the shading patterns from 0 on; the rest are hatchings.
const DENSITIES: [u8; 14] = [0, 100, 5, 10, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90];

/// Each change's code and operand. The code's top bits give the operand's length.
pub fn changes(mut list: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let code = list.u16_at(0)?;
        let (start, len) = match code >> 13 {
            0 | 1 => (2, 1),
            2 | 4 | 5 => (2, 2),
            3 => (2, 4),
            7 => (2, 3),
            _ if code == TABLE_DEFINITION => (4, usize::from(list.u16_at(2)?).saturating_sub(1)),
            _ => (3, usize::from(list.u8_at(2)?)),
        };
        let operand;
        (operand, list) = list.get(start..)?.split_at_checked(len)?;
        Some((code, operand))
    })
}

pub fn operand(list: &[u8], code: u16) -> Option<&[u8]> {
    changes(list).filter(|(other, _)| *other == code).last().map(|(_, operand)| operand)
}

pub fn is_on(list: &[u8], code: u16) -> bool {
    operand(list, code).is_some_and(|value| value[0] & 1 == 1)
}

/// `base` with a list of changes applied.
pub fn apply(list: &[u8], base: Format) -> Format {
    let mut format = base;
    for (code, operand) in changes(list) {
        let number = |unit: f32| operand.i16_at(0).map(|number| f32::from(number) * unit);
        match code {
            // The top bit makes the switch relative to the style.
            VANISH if operand[0] & 0x80 != 0 => {
                format.vanish = Some((base.vanish == Some(true)) != (operand[0] & 1 == 1))
            }
            VANISH => format.vanish = Some(operand[0] == 1),
            COLOUR_INDEX => {
                format.ink = Some(indexed(operand[0].into()).map_or(Paint::Varied, Paint::opaque))
            }
            COLOUR => format.ink = Some(explicit(operand).map_or(Paint::Varied, Paint::opaque)),
            HIGHLIGHT => {
                format.highlight = Some(indexed(operand[0].into()).map_or(Paint::Clear, Paint::opaque))
            }
            SIZE => format.size_pt = number(0.5),
            SCALE => format.scale = number(0.01).filter(|&scale| scale > 0.0),
            SPACING => format.spacing_pt = number(TWIP),
            // A negative height is an exact one.
            LINE_SPACING => {
                format.line_pt = number(-TWIP).filter(|&height| height > 0.0).or(Some(f32::INFINITY))
            }
            _ if INDENT.contains(&code) => format.indent_pt = number(TWIP),
            _ if RUN_SHADING.contains(&code) => format.run_shading = shading(operand),
            _ if PARAGRAPH_SHADING.contains(&code) => format.paragraph_shading = shading(operand),
            _ => {}
        }
    }
    format
}

/// The fill of a cell, from the changes of the mark that ends its row.
pub fn cell_fill(row: &[u8], cell: usize) -> Paint {
    let listed = |code, index: usize, len| shading(operand(row, code)?.span(index * len, len)?);
    let own = CELL_SHADINGS.get(cell / 22).and_then(|&code| listed(code, cell % 22, 10));
    let own = own.or_else(|| listed(OLD_CELL_SHADINGS, cell, 2));
    own.unwrap_or_default().or(listed(TABLE_SHADING, 0, 10).unwrap_or_default())
}

fn indexed(index: u16) -> Option<Colour> {
    hex_colour(INDEXED_COLOURS.get(usize::from(index.checked_sub(1)?))?)
}

/// A colour whose fourth byte says whether it is automatic.
fn explicit(bytes: &[u8]) -> Option<Colour> {
    bytes.colour_at(0).filter(|_| bytes.u8_at(3) == Some(0))
}

/// A pattern in one colour over a fill in another, in the two-byte or the ten-byte form.
fn shading(bytes: &[u8]) -> Option<Paint> {
    let (ink, fill, pattern) = match bytes.len() {
        2 => bytes.u16_at(0).map(|bits| (indexed(bits & 0x1f), indexed(bits >> 5 & 0x1f), bits >> 10))?,
        _ => (explicit(bytes), explicit(bytes.get(4..)?), bytes.u16_at(8)?),
    };
    Some(match DENSITIES.get(usize::from(pattern)) {
        _ if matches!(pattern, 0x3f | 0xffff) => Paint::Clear,
        Some(0) => fill.map_or(Paint::Clear, Paint::opaque),
        density => {
            let density = f32::from(*density.unwrap_or(&50)) / 100.0;
            Paint::opaque(ink.unwrap_or(Colour::BLACK).over(fill.unwrap_or(Colour::WHITE), density))
        }
    })
}

pub struct Styles(FxHashMap<u16, Format>);

impl Styles {
    pub fn new(sheet: &[u8]) -> Self {
        let mut declared = Vec::new();
        let mut at = 2 + usize::from(sheet.u16_at(0).unwrap_or(0));
        let base_len = usize::from(sheet.u16_at(4).unwrap_or(0));
        for index in 0..sheet.u16_at(2).unwrap_or(0) {
            let Some(style) = sheet.u16_at(at).and_then(|len| sheet.span(at + 2, len.into())) else { break };
            at += 2 + style.len();
            declared
                .extend(declaration(style, base_len).map(|(parent, format)| (index, Some(parent), format)));
        }
        Self(inherit::resolve(declared))
    }

    pub fn get(&self, index: Option<u16>) -> Format {
        index.and_then(|index| self.0.get(&index).copied()).unwrap_or_default()
    }

    /// The format of a run with these `changes` in a paragraph of format `base`.
    pub fn run(&self, changes: &[u8], base: Format) -> Format {
        apply(
            changes,
            self.get(operand(changes, CHARACTER_STYLE).and_then(|index| index.u16_at(0))).over(base),
        )
    }
}

/// A paragraph or character style's parent, and its own format.
fn declaration(style: &[u8], base_len: usize) -> Option<(u16, Format)> {
    let (parent, kind) = style.u16_at(2).map(|bits| (bits >> 4, bits & 0xf))?;
    // A paragraph style's first list follows the style's own number.
    let list_offsets: &[usize] = match kind {
        1 => &[2, 0],
        2 => &[0],
        _ => return None,
    };
    let mut at = base_len + 4 + 2 * usize::from(style.u16_at(base_len)?);
    let mut format = Format::default();
    for &offset in list_offsets {
        let Some(list) = style.u16_at(at).and_then(|len| style.span(at + 2, len.into())) else { break };
        format = apply(list.get(offset..).unwrap_or_default(), format);
        at += 2 + list.len().next_multiple_of(2);
    }
    Some((parent, format))
}
