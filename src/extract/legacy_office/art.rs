//! OfficeArt: the records in which all three binary formats keep shapes, and PPT everything.

use std::ops::Range;

use super::strings::utf16;
use crate::exhibit::Colour;
use crate::exhibit::limits::OFFICE_XML_DEPTH;
use crate::extract::bytes::Fields;
use crate::extract::office::paint::Paint;
use crate::extract::office::rect::Rect;

pub const HEADER_BYTES: usize = 8;
const GROUP: u16 = 0xf003;
pub const SHAPE: u16 = 0xf004;
const IDENTITY: u16 = 0xf00a;
const GROUP_COORDINATES: u16 = 0xf009;
const PROPERTY_TABLES: [u16; 2] = [0xf00b, 0xf122];
const CHILD_ANCHOR: u16 = 0xf00f;
const CLIENT_ANCHOR: u16 = 0xf010;
/// The type and instance of the records for EMF, WMF, PICT, JPEG (three kinds), PNG, DIB and TIFF.
const PICTURE_RECORDS: [(u16, u16); 9] = [
    (0xf01a, 0x3d4),
    (0xf01b, 0x216),
    (0xf01c, 0x542),
    (0xf01d, 0x46a),
    (0xf01d, 0x6e2),
    (0xf02a, 0x6e2),
    (0xf01e, 0x6e0),
    (0xf01f, 0x7a8),
    (0xf029, 0x6e4),
];

const ROTATION: u16 = 0x004;
const TEXT_ANCHOR: u16 = 0x087;
const WORD_ART_TEXT: u16 = 0x0c0;
const PICTURE: u16 = 0x104;
const FILL_TYPE: u16 = 0x180;
const FILL_COLOUR: u16 = 0x181;
const FILL_OPACITY: u16 = 0x182;
const FILL_SWITCHES: u16 = 0x1bf;
const MASTER_SHAPE: u16 = 0x301;
const DESCRIPTION: u16 = 0x381;
const GROUP_SWITCHES: u16 = 0x3bf;
const FIXED_POINT_ONE: f32 = 65_536.0;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub kind: u16,
    pub instance: u16,
    pub is_container: bool,
    /// Whether the record claims more bytes than there are.
    pub is_cut_off: bool,
    pub body: &'a [u8],
}

/// The records that follow each other in `bytes`.
pub fn records(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let (head, kind, len) = (bytes.u16_at(0)?, bytes.u16_at(2)?, bytes.size_at(4)?);
        let rest = &bytes[HEADER_BYTES..];
        let body;
        (body, bytes) = rest.split_at(len.min(rest.len()));
        Some(Record {
            kind,
            instance: head >> 4,
            is_container: head & 0xf == 0xf,
            is_cut_off: body.len() < len,
            body,
        })
    })
}

impl<'a> Record<'a> {
    pub fn children(self) -> impl Iterator<Item = Self> {
        records(self.body)
    }

    pub fn child(self, kind: u16) -> Option<Self> {
        self.children().find(|child| child.kind == kind)
    }
}

pub struct Shape<'a> {
    pub record: Record<'a>,
    /// In the units of the host format, where that is PowerPoint.
    pub area: Option<Rect>,
    pub is_hidden: bool,
}

/// The shapes below `drawing`, from back to front.
pub fn shapes(drawing: Record<'_>) -> Vec<Shape<'_>> {
    let mut shapes = Vec::new();
    collect(drawing, 0, &mut shapes);
    shapes
}

fn collect<'a>(container: Record<'a>, depth: usize, shapes: &mut Vec<Shape<'a>>) {
    let first = shapes.len();
    for record in container.children().filter(|record| record.is_container && depth < OFFICE_XML_DEPTH) {
        if record.kind == SHAPE {
            shapes.push(Shape::new(record));
        } else {
            collect(record, depth + 1, shapes);
        }
    }
    // A group's first shape stands for the group, and gives the coordinates of the others.
    if let (GROUP, [group, members @ ..]) = (container.kind, &mut shapes[first..]) {
        let inner = group.record.child(GROUP_COORDINATES).and_then(|record| wide_rect(record.body));
        for member in members {
            member.is_hidden |= group.is_hidden;
            if let (Some(area), Some(inner), Some(outer)) = (member.area, inner, group.area) {
                member.area = Some(area.fitted(inner, outer));
            }
        }
    }
}

impl<'a> Shape<'a> {
    fn new(record: Record<'a>) -> Self {
        let anchor = record.child(CHILD_ANCHOR).or(record.child(CLIENT_ANCHOR));
        let area = anchor.and_then(|anchor| wide_rect(anchor.body).or_else(|| narrow_rect(anchor.body)));
        let mut shape = Self { record, area, is_hidden: false };
        shape.is_hidden = shape.switch(GROUP_SWITCHES, 1) == Some(true);
        shape
    }

    pub fn id(&self) -> Option<u32> {
        self.record.child(IDENTITY)?.body.u32_at(0)
    }

    pub fn is_background(&self) -> bool {
        self.record
            .child(IDENTITY)
            .and_then(|identity| identity.body.u32_at(4))
            .is_some_and(|flags| flags & 0x400 != 0)
    }

    /// Whether it is an upright rectangle, rounded rectangle, picture frame or text box.
    pub fn is_rectangle(&self) -> bool {
        self.record.child(IDENTITY).is_some_and(|identity| matches!(identity.instance, 1 | 2 | 75 | 202))
            && self.value(ROTATION).unwrap_or(0) == 0
    }

    pub fn has_text_at_top(&self) -> bool {
        self.value(TEXT_ANCHOR).map_or(self.value(MASTER_SHAPE).is_none(), |anchor| anchor == 0)
    }

    pub fn is_picture(&self) -> bool {
        self.value(PICTURE).is_some()
    }

    /// `scheme` holds the colours that a fill may name by number.
    pub fn fill(&self, scheme: &[Colour]) -> Paint {
        let colour = self.value(FILL_COLOUR);
        let by_default = self.is_background() || colour.is_some() && self.value(MASTER_SHAPE).is_none();
        if self.is_picture() {
            return Paint::Varied;
        } else if !self.switch(FILL_SWITCHES, 4).unwrap_or(by_default) {
            return Paint::Clear;
        }
        let colour = match colour.unwrap_or(0x00ff_ffff).to_le_bytes() {
            _ if self.value(FILL_TYPE).unwrap_or(0) != 0 => None,
            [index, _, _, 0x08] => scheme.get(usize::from(index)).copied(),
            [r, g, b, ..0x08] => Some(Colour([r, g, b])),
            _ => None,
        };
        let opacity = self.value(FILL_OPACITY).map_or(1.0, |opacity| opacity as f32 / FIXED_POINT_ONE);
        colour.map_or(Paint::Varied, Paint::opaque).with_opacity(opacity)
    }

    pub fn alt_text(&self) -> String {
        self.property(DESCRIPTION).map(|(_, data)| utf16(data)).unwrap_or_default()
    }

    pub fn word_art(&self) -> String {
        self.property(WORD_ART_TEXT).map(|(_, data)| utf16(data)).unwrap_or_default()
    }

    /// One of the switches that share a property. Its twin, 16 bits up, says whether it is set at all.
    fn switch(&self, id: u16, bit: u32) -> Option<bool> {
        let mut values =
            self.properties().filter(|(other, ..)| *other == id).map(|(_, value, _)| value >> bit);
        values.find(|value| value & 0x1_0000 != 0).map(|value| value & 1 == 1)
    }

    fn value(&self, id: u16) -> Option<u32> {
        self.property(id).map(|(value, _)| value)
    }

    fn property(&self, id: u16) -> Option<(u32, &'a [u8])> {
        self.properties().find(|(other, ..)| *other == id).map(|(_, value, data)| (value, data))
    }

    /// Each property's id, value and further data, which follows the table.
    fn properties(&self) -> impl Iterator<Item = (u16, u32, &'a [u8])> + use<'a> {
        self.record.children().filter(|table| PROPERTY_TABLES.contains(&table.kind)).flat_map(|table| {
            let (entries, mut data) =
                table.body.split_at((usize::from(table.instance) * 6).min(table.body.len()));
            entries.as_chunks::<6>().0.iter().filter_map(move |entry| {
                let (id, value) = (entry.u16_at(0)?, entry.u32_at(2)?);
                let own;
                (own, data) =
                    data.split_at(if id & 0x8000 == 0 { 0 } else { data.len().min(value as usize) });
                Some((id & 0x3fff, value, own))
            })
        })
    }
}

/// Left, top, right and bottom in 32 bits each.
pub fn wide_rect(bytes: &[u8]) -> Option<Rect> {
    let edge = |index: usize| bytes.i32_at(4 * index).map(|edge| edge as f32);
    Some(Rect { left: edge(0)?, top: edge(1)?, width: edge(2)? - edge(0)?, height: edge(3)? - edge(1)? })
}

/// Top, left, right and bottom in 16 bits each.
fn narrow_rect(bytes: &[u8]) -> Option<Rect> {
    let edge = |index: usize| bytes.i16_at(2 * index).map(f32::from);
    Some(Rect { left: edge(1)?, top: edge(0)?, width: edge(2)? - edge(1)?, height: edge(3)? - edge(0)? })
}

/// Where the contents of the picture records stand in `bytes`, in order.
pub fn pictures(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    // A picture record's type ends in this byte, three bytes into its header.
    for start in memchr::memchr_iter(0xf0, bytes).filter_map(|at| at.checked_sub(3)) {
        let Some(record) = records(&bytes[start..]).next() else { break };
        let is_picture = PICTURE_RECORDS.contains(&(record.kind, record.instance & !1)) && !record.is_cut_off;
        // One identifier, or two if the instance is odd, and a tag byte come first.
        let skipped = 16 * (1 + usize::from(record.instance & 1)) + 1;
        if is_picture && record.body.len() > skipped && found.last().is_none_or(|last| last.end <= start) {
            found.push(start + HEADER_BYTES + skipped..start + HEADER_BYTES + record.body.len());
        }
    }
    found
}
