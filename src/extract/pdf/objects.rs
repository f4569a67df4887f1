//! Reads the text that is not drawn on a page, and the embedded files.
//!
//! Every object is visited once, rather than each tree that should lead to it. That cannot loop,
//! and it finds what is attached in an unusual place.

use hayro_interpret::RectExt;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{
    Array, Dict, FromBytes, MaybeRef, Name, ObjRef, Object, ObjectIdentifier, Stream,
};
use hayro_interpret::kurbo::Rect;
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{self, text_at};
use crate::exhibit::{Concealment, Document, Field, Gap, Place};
use crate::extract::{Context, xmp};

pub const HIDDEN_ANNOTATION: &str = "hidden annotation";

/// Whether an annotation has the flag Hidden or NoView.
pub fn is_hidden(annotation: &Dict) -> bool {
    annotation.get::<u32>("F").is_some_and(|flags| flags & (1 << 1 | 1 << 5) != 0)
}

pub fn read(pdf: &Pdf, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let mut sweep = Sweep {
        document,
        pdf,
        pages: pages_of_annotations(pdf),
        files: Vec::new(),
        names: FxHashMap::default(),
        seen: FxHashSet::default(),
    };
    for info in info_dictionaries(pdf) {
        sweep.read_properties(&info);
    }
    for object in pdf.objects() {
        sweep.visit(object);
    }

    let Sweep { mut files, names, .. } = sweep;
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.obj_id()));
    for (index, file) in files.iter().enumerate() {
        let mut bytes = Vec::new();
        if let Err(gap) = values::unpack(file, &mut bytes) {
            document.add_gap(gap);
        }
        let name =
            names.get(&file.obj_id()).cloned().unwrap_or_else(|| format!("embedded file {}", index + 1));
        context.member(&name, bytes)?;
    }
    Ok(())
}

struct Sweep<'a, 'd> {
    document: &'d mut Document,
    pdf: &'a Pdf,
    pages: FxHashMap<ObjectIdentifier, u32>,
    files: Vec<Stream<'a>>,
    names: FxHashMap<ObjectIdentifier, String>,
    /// Streams and strings that have been read, since any number of objects may refer to one.
    seen: FxHashSet<ObjectIdentifier>,
}

impl<'a> Sweep<'a, '_> {
    /// Reads an object with those written inside it. Those it only refers to get their own turn.
    fn visit(&mut self, object: Object<'a>) {
        let mut pending = vec![object];
        while let Some(object) = pending.pop() {
            let dict = match object {
                Object::Array(array) if may_hold_text(array.data()) => {
                    pending.extend(array.raw_iter().filter_map(direct));
                    continue;
                }
                Object::Dict(dict) => dict,
                Object::Stream(stream) => stream.dict().clone(),
                _ => continue,
            };
            for key in dict.keys() {
                self.read_entry(&dict, key.as_str());
            }
            if may_hold_text(dict.data().get(2..).unwrap_or_default()) {
                pending.extend(dict.entries().filter_map(|(_, value)| direct(value)));
            }
        }
    }

    fn read_entry(&mut self, dict: &Dict<'a>, key: &str) {
        let is_annotation = || dict.contains_key("Rect");
        let is_form_field = || ["T", "FT", "Parent", "Rect"].iter().any(|key| dict.contains_key(key));
        let field = match key {
            "Contents" | "RC" | "Subj" | "OverlayText" if is_annotation() => Field::Annotation,
            "T" if is_annotation() && dict.get::<Name>("Subtype").as_deref() != Some(b"Widget") => {
                Field::Annotation
            }
            "V" | "DV" | "RV" | "Opt" if is_form_field() => Field::FormValue,
            "XFA" => Field::FormValue,
            "Alt" | "E" | "TU" | "Summary" => Field::AltText,
            "T" if dict.contains_key("S") => Field::AltText,
            "ActualText" => Field::ActualText,
            "JS" | "URI" => Field::Markup,
            "F" if dict.contains_key("S") => Field::Markup,
            "Title" | "Desc" | "Metadata" | "Name" | "Reason" | "Location" | "ContactInfo" => Field::Metadata,
            "EF" => return self.note_file(dict),
            _ => return,
        };
        let Some(value) = dict.get::<Object>(key) else { return };
        if dict.get_ref(key).is_some_and(|reference| !self.seen.insert(reference.into())) {
            return;
        }
        let is_xml = matches!(key, "RC" | "RV" | "XFA" | "Metadata");
        let bytes = self.bytes_of(value, is_xml, key != "Contents");
        let text = if is_xml { xmp::text(&values::text(&bytes)) } else { values::text(&bytes) };
        // Rich text and a default value usually repeat the plain value.
        let plain = || text_at(dict, if key == "RC" { "Contents" } else { "V" }).unwrap_or_default();
        if matches!(key, "RC" | "RV" | "DV") && text.split_whitespace().eq(plain().split_whitespace()) {
            return;
        }
        let label = (field == Field::FormValue).then(|| text_at(dict, "T")).flatten();
        let page = dict.obj_id().and_then(|id| self.pages.get(&id)).copied();
        let paper = page.map(|number| self.pdf.pages()[number as usize - 1].media_box().to_kurbo());
        let concealment =
            matches!(key, "Contents" | "RC" | "V" | "RV").then(|| concealment(dict, &text, paper)).flatten();
        self.push(field, Place { page, label }, &text, concealment);
    }

    /// The bytes of a string or stream. A list gives those of its items: options, or packets of XML.
    fn bytes_of(&mut self, value: Object<'a>, is_xml: bool, may_be_stream: bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        match value {
            Object::String(string) => bytes.extend_from_slice(&string),
            Object::Stream(stream) if may_be_stream => self.unpack(&stream, &mut bytes),
            Object::Array(items) if is_xml => {
                for packet in items.filter_iter::<Stream>() {
                    self.unpack(&packet, &mut bytes);
                }
            }
            Object::Array(items) => {
                for item in items.iter::<Object>() {
                    // An option may be a pair of its stored and its shown text.
                    let pair = item.clone().into_array().map(|pair| pair.iter::<Object>().collect());
                    for string in pair.unwrap_or(vec![item]).into_iter().filter_map(Object::into_string) {
                        bytes.extend(values::text(&string).into_bytes());
                        bytes.push(b'\n');
                    }
                }
            }
            _ => {}
        }
        bytes
    }

    fn unpack(&mut self, stream: &Stream, bytes: &mut Vec<u8>) {
        if let Err(gap) = values::unpack(stream, bytes) {
            self.document.add_gap(gap);
        }
    }

    /// Only a specification makes a stream a file: packets of XFA call themselves embedded files too.
    fn note_file(&mut self, specification: &Dict<'a>) {
        let streams = specification.get::<Dict>("EF").unwrap_or_default();
        for key in streams.keys() {
            let Some(file) = streams.get::<Stream>(key) else {
                self.document.add_gap(Gap::corrupt("an embedded file is missing"));
                continue;
            };
            let name = text_at(specification, "UF").or_else(|| text_at(specification, "F"));
            self.names.extend(name.map(|name| (file.obj_id(), name)));
            self.files.push(file);
        }
    }

    /// Reads the document's properties. The title is left to the sweep, which reads every title.
    fn read_properties(&mut self, info: &Dict) {
        for (key, _) in info.entries() {
            let key = key.as_str();
            if let Some(text) =
                text_at(info, key).filter(|_| !matches!(key, "Title" | "CreationDate" | "ModDate"))
            {
                self.push(Field::Metadata, Place::label(key), &text, None);
            }
        }
    }

    fn push(&mut self, field: Field, place: Place, text: &str, concealment: Option<Concealment>) {
        if !text.trim().is_empty() {
            self.document.field(field).end_line().enter(place).push_run(text, concealment).end_line();
        }
    }
}

fn concealment(annotation: &Dict, text: &str, paper: Option<Rect>) -> Option<Concealment> {
    /// A review status, such as "Accepted set by A. Lee", is kept as a hidden reply.
    const LONGEST_STATUS_WORDS: usize = 8;
    let is_status =
        annotation.contains_key("StateModel") && text.split_whitespace().count() <= LONGEST_STATUS_WORDS;
    (is_hidden(annotation) || has_no_room(annotation, paper))
        .then(|| Concealment { ordinary: is_status, ..Concealment::new(HIDDEN_ANNOTATION) })
}

/// Whether a text box or form field is too small for a letter, or lies beside the paper.
fn has_no_room(annotation: &Dict, paper: Option<Rect>) -> bool {
    const SMALLEST_BOX_PT: f64 = 3.0;
    let shows_its_text =
        matches!(annotation.get::<Name>("Subtype").as_deref(), Some(b"FreeText" | b"Widget"));
    annotation.get::<[f64; 4]>("Rect").filter(|_| shows_its_text).is_some_and(|[x0, y0, x1, y1]| {
        let area = Rect::new(x0, y0, x1, y1).abs();
        area.size().min_side() < SMALLEST_BOX_PT || paper.is_some_and(|paper| !paper.overlaps(area))
    })
}

/// Whether source holds a dictionary. Most of a file's objects are lists of numbers.
fn may_hold_text(source: &[u8]) -> bool {
    memchr::memmem::find(source, b"<<").is_some()
}

fn direct(value: MaybeRef<Object>) -> Option<Object> {
    match value {
        MaybeRef::NotRef(object) => Some(object),
        MaybeRef::Ref(_) => None,
    }
}

/// The page that each annotation is on. One written inside its page has the page's identifier.
fn pages_of_annotations(pdf: &Pdf) -> FxHashMap<ObjectIdentifier, u32> {
    let mut pages = FxHashMap::default();
    for (page, number) in pdf.pages().iter().zip(1..) {
        let annotations = page.raw().get::<Array>("Annots").unwrap_or_default();
        let references =
            annotations.raw_iter().filter_map(|item| item.as_obj_ref()).chain(page.raw().get_ref("Annots"));
        pages.extend(references.map(Into::into).chain(page.raw().obj_id()).map(|id| (id, number)));
    }
    pages
}

/// hayro keeps the trailer to itself and reports only the standard properties, so the trailers'
/// `/Info` entries are found in the source.
fn info_dictionaries(pdf: &Pdf) -> Vec<Dict<'_>> {
    let source: &[u8] = pdf.data().as_ref();
    let mut seen = FxHashSet::default();
    (memchr::memmem::find_iter(source, b"/Info"))
        .map(|at| source[at + "/Info".len()..].trim_ascii_start())
        .filter_map(|value| match ObjRef::from_bytes(value) {
            Some(reference) => pdf.xref().get(Some(reference.into()).filter(|&id| seen.insert(id))?),
            None => Dict::from_bytes(value),
        })
        .collect()
}
