//! Finds what the interpreter would pass over in silence, so that it is read apart or is a gap.

use std::hash::{BuildHasher, RandomState};

use hayro_interpret::hayro_syntax::content::{Instruction, UntypedIter};
use hayro_interpret::hayro_syntax::object::{Dict, Name, Object, ObjectIdentifier, Stream};
use hayro_interpret::hayro_syntax::page::Resources;
use rustc_hash::FxHashSet;

use super::values;
use crate::exhibit::Gap;
use crate::exhibit::limits::PDF_FORM_DEPTH;

/// What one page's drawing instructions hold, with those of the forms that they call.
#[derive(Default)]
pub struct Audit<'a> {
    pub gaps: Vec<Gap>,
    pub uses_layers: bool,
    /// Forms without a bounding box, which the interpreter drops and extractors read.
    pub unbounded_forms: Vec<Stream<'a>>,
    /// Tiling patterns and soft masks, which the interpreter leaves to a device that paints.
    pub textures: Vec<Stream<'a>>,
    seen_forms: FxHashSet<ObjectIdentifier>,
}

impl<'a> Audit<'a> {
    /// Unpacks and checks drawing instructions, and returns them.
    pub fn instructions(&mut self, streams: &[Stream<'a>], resources: &Resources<'a>) -> Vec<u8> {
        self.nested(streams, resources, 0)
    }

    fn nested(&mut self, streams: &[Stream<'a>], resources: &Resources<'a>, depth: usize) -> Vec<u8> {
        let mut content = Vec::new();
        for stream in streams {
            self.gaps.extend(values::unpack(stream, &mut content).err());
            content.push(b'\n');
        }
        // The parser stops quietly at bad syntax. An operator that no author can guess shows whether it got to the end.
        let end = format!("End{:x}", RandomState::new().hash_one(()));
        let length = content.len();
        content.extend_from_slice(end.as_bytes());

        let mut instructions = UntypedIter::new(&content);
        let mut font = None;
        let mut seen_states = FxHashSet::default();
        loop {
            let Some(instruction) = instructions.next() else {
                self.gaps.push(Gap::corrupt("its drawing instructions break off"));
                break;
            };
            match &**instruction.operator {
                b"Tf" => font = Some(name_in(&instruction).is_some_and(|n| resources.fonts.contains_key(n))),
                b"Tj" | b"TJ" | b"'" | b"\""
                    if !font.unwrap_or(depth > 0) && !instruction.operands().all(is_ascii) =>
                {
                    self.gaps.push(Gap::corrupt("has text in a font that the file lacks"));
                }
                b"BDC" => match instruction.operands().last() {
                    Some(Object::Name(name)) => self.check_layer(resources.properties.get(name)),
                    Some(Object::Dict(properties)) => self.uses_layers |= properties.contains_key("OC"),
                    _ => {}
                },
                b"scn" | b"SCN" => {
                    self.note_texture(name_in(&instruction).and_then(|name| resources.patterns.get(name)))
                }
                b"gs" => {
                    let name = name_in(&instruction).filter(|name| seen_states.insert(name.to_vec()));
                    let state = name.and_then(|name| resources.ext_g_states.get::<Dict>(name));
                    self.note_texture(state.and_then(|state| state.get::<Dict>("SMask")?.get("G")));
                }
                b"Do" => match name_in(&instruction).map(|name| (name, resources.get_x_object(name))) {
                    Some((_, Some(object))) => self.check_form(object, resources, depth),
                    // Other readers look for what a form lacks among the resources of its page.
                    Some((name, None)) if depth > 0 || resources.x_objects.contains_key(name) => {
                        self.gaps.push(Gap::corrupt("a picture or form that it draws is missing"));
                    }
                    _ => {}
                },
                operator if operator == end.as_bytes() => break,
                _ => {}
            }
        }
        content.truncate(length);
        content
    }

    fn note_texture(&mut self, texture: Option<Stream<'a>>) {
        self.textures.extend(texture.filter(|texture| self.seen_forms.insert(texture.obj_id())));
    }

    fn check_form(&mut self, form: Stream<'a>, outer: &Resources<'a>, depth: usize) {
        let dict = form.dict();
        let subtype = dict.get::<Name>("Subtype");
        if subtype.as_deref() == Some(b"Image") || !self.seen_forms.insert(form.obj_id()) {
            return;
        }
        self.check_layer(dict.get("OC"));
        if depth >= PDF_FORM_DEPTH {
            self.gaps.push(Gap::limit(format!("forms are nested more than {PDF_FORM_DEPTH} deep")));
        } else if subtype.as_deref() != Some(b"Form") || dict.get::<[f32; 4]>("BBox").is_none() {
            self.unbounded_forms.push(form);
        } else {
            let resources = resources_of(&form, outer);
            self.nested(&[form], &resources, depth + 1);
        }
    }

    fn check_layer(&mut self, properties: Option<Dict>) {
        let Some(properties) = properties else { return };
        self.uses_layers = true;
        // Switching every layer on reveals all else, but hides this.
        if properties.get::<Name>("P").is_some_and(|policy| policy.ends_with(b"Off")) {
            self.gaps.push(Gap::unsupported("has content that shows only while a layer is off"));
        }
        if properties.contains_key("VE") {
            self.gaps.push(Gap::unsupported("has content that a formula over its layers shows or hides"));
        }
    }
}

/// A form's own resources, or else those of whatever draws it.
pub fn resources_of<'a>(form: &Stream<'a>, outer: &Resources<'a>) -> Resources<'a> {
    form.dict().get("Resources").map_or_else(|| outer.clone(), Resources::new)
}

fn name_in<'b, 'a>(instruction: &Instruction<'b, 'a>) -> Option<&'b Name<'a>> {
    instruction.operands().find_map(|operand| match operand {
        Object::Name(name) => Some(name),
        _ => None,
    })
}

/// Whether the interpreter can show this operand in its stand-in font.
fn is_ascii(operand: &Object) -> bool {
    match operand {
        Object::String(string) => string.is_ascii(),
        Object::Array(parts) => parts.iter::<Object>().all(|part| is_ascii(&part)),
        _ => true,
    }
}
