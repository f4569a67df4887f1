//! PowerPoint 97-2003 presentations.

mod directory;
#[cfg(test)]
mod tests;
mod text;

use directory::Directory;
use flate2::read::ZlibDecoder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::art::{self, Record, records};
use super::compound::Compound;
use super::strings::utf16;
use crate::exhibit::limits::OFFICE_XML_DEPTH;
use crate::exhibit::{Colour, Document, Field, Gap, Place};
use crate::extract::Context;
use crate::extract::bytes::Fields;
use crate::extract::office::rect::Rect;
use crate::extract::office::slide::{HIDDEN_SHAPE, HIDDEN_SLIDE, Run, Shape, Slide};

pub const STREAM: &str = "PowerPoint Document";

const PRESENTATION_SETTINGS: u16 = 1001;
const SLIDE_SETTINGS: u16 = 1007;
const LIST_ENTRY: u16 = 1011;
const MASTER: u16 = 1016;
const SHOW_SETTINGS: u16 = 1017;
const DRAWING: u16 = 1036;
const COLOUR_SCHEME: u16 = 2032;
const PLACEHOLDER: u16 = 3011;
const OUTLINE_REFERENCE: u16 = 3998;
const TEXT_HEADER: u16 = 3999;
const STRING: u16 = 4026;
const HYPERLINK: u16 = 4055;
const MARGINS: u16 = 4057;
const LIST: u16 = 4080;
const EMBEDDED_OBJECT: u16 = 4113;
const ANIMATION: u16 = 4116;
/// Holds the records of later versions, though it is not marked as a container.
const TAG_DATA: u16 = 5003;
const COMMENT: u16 = 12_000;
const CLIENT_TEXT: u16 = 0xf00d;
const CLIENT_DATA: u16 = 0xf011;

/// The instances of [`LIST`].
const SLIDES: u16 = 0;
const MASTERS: u16 = 1;
const NOTES: u16 = 2;
/// What a slide takes from its master.
const MASTER_SHAPES: u16 = 1;
const MASTER_SCHEME: u16 = 2;
const MASTER_BACKGROUND: u16 = 4;
const IS_HIDDEN: u16 = 4;
/// Positions count 576 to the inch.
const UNIT_PT: f32 = 0.125;

/// A slide, master or notes page, with the texts that the outline holds for it.
struct Entry<'a> {
    id: u32,
    record: Record<'a>,
    outline: Vec<Vec<Record<'a>>>,
}

#[derive(Default)]
struct Template {
    slide: Slide,
    scheme: Vec<Colour>,
}

struct Presentation<'a, 'c> {
    compound: &'a mut Compound<'c>,
    document: &'a mut Document,
    bounds: Option<Rect>,
    /// The addresses of the records that have been read.
    taken: FxHashSet<*const u8>,
}

pub fn read(compound: &mut Compound, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let stream = compound.stream(STREAM, document);
    let (directory, root) = Directory::read(&stream, &compound.stream("Current User", document))?;
    let size =
        |body: &[u8]| Some(Rect::sized([body.i32_at(0)? as f32, body.i32_at(4)? as f32]).scaled(UNIT_PT));
    let bounds = root.child(PRESENTATION_SETTINGS).and_then(|settings| size(settings.body));
    let mut presentation = Presentation { compound, document, bounds, taken: FxHashSet::default() };
    let [slides, masters, notes] =
        [SLIDES, MASTERS, NOTES].map(|list| presentation.entries(root, list, &directory));

    let mut templates = FxHashMap::default();
    for master in &masters {
        let template = presentation.compose(master, true, &templates);
        template.slide.write(Field::TextBox, Place::label("master"), presentation.document);
        templates.insert(master.id, template);
    }
    let notes: FxHashMap<_, _> = notes.iter().map(|entry| (entry.id, entry)).collect();
    for (number, entry) in (1..).zip(&slides) {
        let place = Place::page(number);
        presentation.compose(entry, false, &templates).slide.write(
            Field::Body,
            place.clone(),
            presentation.document,
        );
        presentation.sweep(entry.record, &place, 0);
        if let Some(page) =
            entry.record.child(SLIDE_SETTINGS).and_then(|settings| notes.get(&settings.body.u32_at(16)?))
        {
            presentation.speaker_notes(page, &place);
        }
        context.checkpoint(presentation.document);
    }
    for (number, object) in (1..).zip(records(&stream).filter(|record| record.kind == EMBEDDED_OBJECT)) {
        let name = format!("object {number}");
        match object.body.get(4..).filter(|_| object.instance == 1) {
            Some(packed) => {
                context.packed_member(&name, &mut ZlibDecoder::new(packed), packed.len() as u64)?
            }
            None => context.member(&name, object.body.to_vec())?,
        }
    }
    for record in records(&stream).filter(|record| record.kind != EMBEDDED_OBJECT) {
        presentation.sweep(record, &Place::default(), 0);
    }
    Ok(())
}

impl Presentation<'_, '_> {
    fn entries<'r>(&mut self, root: Record<'r>, instance: u16, directory: &Directory<'r>) -> Vec<Entry<'r>> {
        let lists = root.children().filter(|list| list.kind == LIST && list.instance == instance);
        let listed: Vec<_> = lists.flat_map(Record::children).collect();
        let mut seen = FxHashSet::default();
        let entry = |records: &[Record<'r>]| {
            let record = records[0].body.size_at(0).and_then(|id| directory.get(id));
            if record.is_none() {
                self.document.add_gap(Gap::corrupt("a slide is missing or cut off"));
            }
            let outline =
                records[1..].chunk_by(|_, next| next.kind != TEXT_HEADER).map(<[_]>::to_vec).collect();
            let record = record.filter(|record| seen.insert(record.body.as_ptr()))?;
            Some(Entry { id: records[0].body.u32_at(12)?, record, outline })
        };
        listed.chunk_by(|_, next| next.kind != LIST_ENTRY).filter_map(entry).collect()
    }

    fn compose(&mut self, entry: &Entry, is_master: bool, templates: &FxHashMap<u32, Template>) -> Template {
        let settings = entry.record.child(SLIDE_SETTINGS).map_or(&[][..], |settings| settings.body);
        let master =
            settings.u32_at(12).and_then(|id| templates.get(&id)).filter(|_| entry.record.kind != MASTER);
        let follows = |what| master.filter(|_| settings.u16_at(20).is_some_and(|flags| flags & what != 0));
        let own_scheme =
            entry.record.children().find(|record| record.kind == COLOUR_SCHEME && record.instance == 1);
        let scheme: Vec<_> = match (follows(MASTER_SCHEME), own_scheme) {
            (Some(master), _) => master.scheme.clone(),
            (None, own) => (0..8).filter_map(|index| own?.body.colour_at(4 * index)).collect(),
        };
        let show_flags = entry.record.child(SHOW_SETTINGS).and_then(|settings| settings.body.u16_at(10));
        let mut slide = Slide {
            bounds: self.bounds,
            hidden_by: show_flags.filter(|flags| flags & IS_HIDDEN != 0).map(|_| HIDDEN_SLIDE),
            scenery: follows(MASTER_SHAPES).map(|master| master.slide.as_scenery()).unwrap_or_default(),
            ..Slide::default()
        };
        for shape in entry.record.child(DRAWING).map(art::shapes).unwrap_or_default() {
            let has = |kind| shape.record.child(CLIENT_DATA).is_some_and(|data| data.child(kind).is_some());
            if shape.is_background() {
                slide.background = shape.fill(&scheme);
            } else if !(is_master && has(PLACEHOLDER)) {
                slide.shapes.push(Shape {
                    area: shape.area.map(|area| area.scaled(UNIT_PT)),
                    fill: shape.fill(&scheme),
                    blocks_view: shape.is_rectangle() && !has(ANIMATION),
                    hidden_by: shape.is_hidden.then_some(HIDDEN_SHAPE),
                    text_at_top: shape.has_text_at_top(),
                    paragraphs: self.shape_text(&shape, entry, &scheme),
                });
            }
        }
        slide.background =
            follows(MASTER_BACKGROUND).map_or(slide.background, |master| master.slide.background);
        // Outline text that no shape claims is still what extractors give as the slide's text.
        for records in &entry.outline {
            slide.shapes.push(Shape { paragraphs: self.take_text(records, &scheme), ..Shape::default() });
        }
        Template { slide, scheme }
    }

    fn shape_text(&mut self, shape: &art::Shape, entry: &Entry, scheme: &[Colour]) -> Vec<Vec<Run>> {
        self.compound.remains.write(Field::AltText, "shapes", &shape.alt_text(), self.document);
        self.compound.remains.write(Field::TextBox, "shapes", &shape.word_art(), self.document);
        let own: Vec<_> = shape.record.child(CLIENT_TEXT).into_iter().flat_map(Record::children).collect();
        let reference = own.iter().find(|record| record.kind == OUTLINE_REFERENCE);
        self.take_text(
            reference.and_then(|index| entry.outline.get(index.body.size_at(0)?)).unwrap_or(&own),
            scheme,
        )
    }

    /// The text among `records`, unless it has been read before.
    fn take_text(&mut self, records: &[Record], scheme: &[Colour]) -> Vec<Vec<Run>> {
        let holder = records.iter().find(|record| matches!(record.kind, text::WIDE_TEXT | text::NARROW_TEXT));
        let units = holder
            .filter(|holder| self.taken.insert(holder.body.as_ptr()))
            .and_then(|holder| text::units(*holder));
        units.map(|units| text::paragraphs(&units, records, scheme)).unwrap_or_default()
    }

    fn speaker_notes(&mut self, page: &Entry, place: &Place) {
        let shapes = self.compose(page, false, &FxHashMap::default()).slide.shapes;
        for runs in shapes.iter().flat_map(|shape| &shape.paragraphs) {
            let text: String = runs.iter().map(|run| run.text.as_str()).collect();
            // A lone asterisk stands for the page number or the date.
            if !matches!(text.trim(), "" | "*") {
                self.document.field(Field::SpeakerNotes).enter(place.clone()).push_line(&text);
            }
        }
    }

    /// Writes the comments, footers, links and left-over text in and below `record`.
    fn sweep(&mut self, record: Record, place: &Place, depth: usize) {
        if !self.taken.insert(record.body.as_ptr()) {
            return;
        }
        let remains = &mut self.compound.remains;
        if let Some(units) = text::units(record) {
            return remains.write(Field::Markup, "unused text", &text::string(&units), self.document);
        } else if !(record.is_container || record.kind == TAG_DATA) {
            return remains.sweep_binary(record.body, "records", self.document);
        } else if depth >= OFFICE_XML_DEPTH {
            self.document.add_gap(Gap::limit(format!("its records nest more than {OFFICE_XML_DEPTH} deep")));
            return remains.sweep_binary(record.body, "records", self.document);
        }
        for child in record.children() {
            let field = match (record.kind, child.kind, child.instance) {
                (COMMENT, STRING, 1) => Field::Comment,
                (COMMENT, STRING, _) => Field::Metadata,
                (MARGINS, STRING, 1) => Field::Header,
                (MARGINS, STRING, _) => Field::Footer,
                (HYPERLINK, STRING, _) => Field::Markup,
                _ => {
                    self.sweep(child, place, depth + 1);
                    continue;
                }
            };
            self.document.field(field).enter(place.clone()).push_line(&utf16(child.body).replace('\r', "\n"));
        }
    }
}
