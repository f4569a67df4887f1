//! The hidden rows and columns of a sheet, and its merged cells.

use rustc_hash::FxHashSet;

use super::records::Record;
use crate::extract::bytes::Fields;
use crate::extract::office::address::{Address, Block, Merges};
use crate::extract::office::sheet::{
    DIGIT_PT, FILTERED_ROW, HIDDEN_COLUMN, HIDDEN_ROW, MERGED_OVER, THINNEST_PT,
};
use crate::extract::office::word::TWIP;

const COLUMNS: u16 = 0x07d;
const FILTER_IS_ON: u16 = 0x09b;
const MERGED_CELLS: u16 = 0x0e5;
pub const ROW: u16 = 0x208;
const LAST_COLUMN: u16 = 255;

pub struct Layout {
    rows: FxHashSet<u32>,
    columns: FxHashSet<u32>,
    is_filtered: bool,
    merges: Merges,
}

impl Layout {
    pub fn new(records: &[Record]) -> Self {
        let bodies =
            |kind| records.iter().filter(move |record| record.kind == kind).map(|record| record.body);
        let merged =
            bodies(MERGED_CELLS).flat_map(|body| body.get(2..).unwrap_or_default().as_chunks::<8>().0);
        Self {
            rows: bodies(ROW).filter_map(hidden_row).collect(),
            columns: bodies(COLUMNS).filter_map(hidden_columns).flatten().map(u32::from).collect(),
            is_filtered: bodies(FILTER_IS_ON).next().is_some(),
            merges: Merges::new(merged.filter_map(|bounds| block(bounds)).collect()),
        }
    }

    pub fn hides(&mut self, at: Address, text: &str) -> Option<&'static str> {
        if self.rows.contains(&at.row) {
            Some(if self.is_filtered { FILTERED_ROW } else { HIDDEN_ROW })
        } else if self.columns.contains(&at.column) {
            Some(HIDDEN_COLUMN)
        } else {
            self.merges.hide(at, text).then_some(MERGED_OVER)
        }
    }
}

fn hidden_row(body: &[u8]) -> Option<u32> {
    let flags = body.u8_at(12)?;
    let (is_hidden, has_own_height) = (flags & 0x20 != 0, flags & 0x40 != 0);
    let is_thin = has_own_height && f32::from(body.u16_at(6)?) * TWIP < THINNEST_PT;
    (is_hidden || is_thin).then_some(body.u16_at(0)?.into())
}

fn hidden_columns(body: &[u8]) -> Option<std::ops::RangeInclusive<u16>> {
    let is_thin = f32::from(body.u16_at(4)?) / 256.0 * DIGIT_PT < THINNEST_PT;
    (body.u8_at(8)? & 1 == 1 || is_thin).then_some(body.u16_at(0)?..=body.u16_at(2)?.min(LAST_COLUMN))
}

fn block(bounds: &[u8]) -> Option<Block> {
    let bound = |index: usize| bounds.u16_at(2 * index).map(u32::from);
    Some(Block { rows: bound(0)?..=bound(1)?, columns: bound(2)?..=bound(3)? })
}
