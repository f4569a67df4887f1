//! The floating shapes of a Word file, and the text boxes among them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::file::{File, Table, entries};
use crate::extract::bytes::Fields;
use crate::extract::legacy_office::art::{self, HEADER_BYTES, records, wide_rect};
use crate::extract::office::backdrop::Backdrop;
use crate::extract::office::paint::Paint;
use crate::extract::office::paragraph::Page;
use crate::extract::office::rect::Rect;
use crate::extract::office::slide::HIDDEN_SHAPE;
use crate::extract::office::word::TWIP;

const ANCHOR_BYTES: usize = 26;
const BEHIND_TEXT: u16 = 0x4000;
const TEXT_BOX_BYTES: usize = 22;
/// Sections are not read, so positions are held against a page as large as A3 either way up.
const LARGEST_PAGE_PT: [f32; 2] = [1191.0; 2];

pub struct Shapes<'a> {
    pub all: Vec<art::Shape<'a>>,
    by_id: FxHashMap<u32, usize>,
    areas: FxHashMap<u32, Rect>,
    pub page: Page,
}

impl<'a> Shapes<'a> {
    pub fn new(file: &File<'a>) -> Self {
        let mut all = Vec::new();
        // The shared records come first. Each drawing follows a byte that says whose it is.
        let mut rest = file.table(Table::Drawings);
        while let Some(record) = records(rest).next() {
            all.extend(art::shapes(record));
            rest = rest.get(HEADER_BYTES + record.body.len() + 1..).unwrap_or_default();
        }
        let by_id = all.iter().enumerate().filter_map(|(index, shape)| Some((shape.id()?, index))).collect();
        let tables = [Table::BodyAnchors, Table::MarginAnchors];
        let areas = tables
            .into_iter()
            .flat_map(|table| anchors(file, table))
            .map(|anchor| (anchor.id, anchor.area))
            .collect();
        let background =
            all.iter().find(|shape| shape.is_background()).map_or(Paint::Clear, |shape| shape.fill(&[]));
        let page = Page { size_pt: LARGEST_PAGE_PT, colour: background.on(Page::default().colour) };
        Self { all, by_id, areas, page }
    }

    /// The shapes that `table` anchors in the story that begins at `start`, with their positions.
    pub fn floats(&self, file: &File, table: Table, start: usize) -> Vec<(usize, Backdrop)> {
        let float = |Anchor { at, id, area, is_behind_text }| {
            (start + at, Backdrop { fill: self.fill(id), area, is_behind_text })
        };
        anchors(file, table).map(float).collect()
    }

    pub fn fill(&self, id: u32) -> Paint {
        self.get(id).filter(|shape| !shape.is_hidden).map_or(Paint::Clear, |shape| shape.fill(&[]))
    }

    pub fn hidden_by(&self, id: u32) -> Option<&'static str> {
        let is_hidden = self.get(id).is_some_and(|shape| shape.is_hidden);
        is_hidden.then_some(HIDDEN_SHAPE).or_else(|| self.page.hides(*self.areas.get(&id)?, true, false))
    }

    fn get(&self, id: u32) -> Option<&art::Shape<'a>> {
        self.by_id.get(&id).map(|&index| &self.all[index])
    }
}

struct Anchor {
    /// The position in its story.
    at: usize,
    id: u32,
    area: Rect,
    is_behind_text: bool,
}

fn anchors<'a>(file: &File<'a>, table: Table) -> impl Iterator<Item = Anchor> + use<'a> {
    entries(file.table(table), ANCHOR_BYTES).filter_map(|(range, anchor)| {
        Some(Anchor {
            at: range.start,
            id: anchor.u32_at(0)?,
            area: wide_rect(&anchor[4..])?.scaled(TWIP),
            is_behind_text: anchor.u16_at(20)? & BEHIND_TEXT != 0,
        })
    })
}

/// Each text box's range in its story, with the id of its shape.
pub fn text_boxes<'a>(file: &File<'a>, table: Table) -> impl Iterator<Item = (Range<usize>, u32)> + use<'a> {
    entries(file.table(table), TEXT_BOX_BYTES)
        .filter_map(|(range, text_box)| Some((range, text_box.u32_at(14)?)))
}
