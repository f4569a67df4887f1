//! Follows RTF's groups, and sends each text to its field.

use super::look::{Look, Palette, Row};
use super::token::Token;
use crate::exhibit::{Colour, Concealment, Document, Field};
use crate::extract::prose::{push_prose, words};

/// An index or contents entry is a heading, not a sentence.
const INDEX_ENTRY_WORDS: usize = 8;

/// Where a group's text goes.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    /// Text that a word processor lays out.
    Shown(Field),
    /// Text that is in its own field because it is not laid out.
    Stored(Field),
    IndexEntry,
    ColourTable,
    ShapePropertyName,
    ShapePropertyValue,
    Picture,
    Object,
    /// Tables, settings and whatever else a reader may skip. Only prose is kept.
    Machinery,
    /// What follows the document's closing brace.
    Trailer,
}

#[derive(Clone, Copy)]
struct Group {
    destination: Destination,
    look: Look,
    /// Whether this group, not an outer one, set the destination.
    owns_destination: bool,
    /// A second rendering of the same thing, for older readers.
    is_fallback: bool,
    is_page_background: bool,
}

pub struct Walk<'a> {
    document: &'a mut Document,
    body: Field,
    group: Group,
    outer_groups: Vec<Group>,
    /// Whether the last token was `\*`, which marks the next word as a destination.
    after_star: bool,
    palette: Palette,
    row: Row,
    /// The text of the innermost destination that is dealt with when it ends.
    gathered: String,
    binary: Vec<u8>,
    shape_property: String,
    pub pictures: Vec<Vec<u8>>,
    pub objects: Vec<Vec<u8>>,
}

impl<'a> Walk<'a> {
    pub fn new(body: Field, document: &'a mut Document) -> Self {
        let group = Group {
            destination: Destination::Trailer,
            look: Look::default(),
            owns_destination: false,
            is_fallback: false,
            is_page_background: false,
        };
        Self {
            document,
            body,
            group,
            outer_groups: Vec::new(),
            after_star: false,
            palette: Palette::default(),
            row: Row::default(),
            gathered: String::new(),
            binary: Vec::new(),
            shape_property: String::new(),
            pictures: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub fn visit(&mut self, token: Token) {
        let after_star = std::mem::replace(&mut self.after_star, matches!(token, Token::Word("*", _)));
        match token {
            Token::Open => {
                self.outer_groups.push(self.group);
                self.group.owns_destination = false;
            }
            Token::Close => self.close(),
            Token::Word(name, parameter) => match self.destination_of(name, after_star) {
                Some(destination) => {
                    self.enter(destination);
                    self.group.is_fallback |= matches!(name, "nonshppict" | "shprslt");
                }
                None => self.apply(name, parameter),
            },
            Token::Text(text) => self.push(text),
            Token::Binary(data) if self.holds_data() => self.binary.extend_from_slice(data),
            Token::Binary(data) => self.push_prose(&String::from_utf8_lossy(data)),
        }
    }

    /// Closes the groups that a cut-off file left open.
    pub fn finish(&mut self) {
        while !self.outer_groups.is_empty() {
            self.close();
        }
    }

    fn destination_of(&self, name: &str, after_star: bool) -> Option<Destination> {
        use Destination::{Machinery, Shown, Stored};
        Some(match name {
            "rtf" if self.outer_groups.len() == 1 => Shown(self.body),
            "header" | "headerl" | "headerr" | "headerf" => Shown(Field::Header),
            "footer" | "footerl" | "footerr" | "footerf" => Shown(Field::Footer),
            "footnote" => Shown(Field::Footnote),
            "shptxt" => Shown(Field::TextBox),
            "dptxbxtext" if !self.group.is_fallback => Shown(Field::TextBox),
            "annotation" | "atnauthor" => Stored(Field::Comment),
            "fldinst" => Stored(Field::Markup),
            "ffdeftext" | "ffl" | "ffhelptext" | "ffstattext" => Stored(Field::FormValue),
            "title" | "subject" | "author" | "manager" | "company" | "operator" | "category" | "keywords"
            | "comment" | "doccomm" | "propname" | "staticval" | "docvar" => Stored(Field::Metadata),
            "xe" | "tc" => Destination::IndexEntry,
            "colortbl" => Destination::ColourTable,
            "sn" => Destination::ShapePropertyName,
            "sv" => Destination::ShapePropertyValue,
            "pict" => Destination::Picture,
            "objdata" => Destination::Object,
            "fonttbl" | "stylesheet" | "info" | "nonesttables" | "nonshppict" | "shprslt" => Machinery,
            // These wrap ordinary content, or are ordinary formatting.
            "ud" | "shppict" | "shpinst" | "do" | "cs" | "background" => return None,
            _ if after_star => Machinery,
            _ => return None,
        })
    }

    fn enter(&mut self, destination: Destination) {
        if self.group.owns_destination || !self.holds_data() {
            self.settle();
        }
        (self.group.destination, self.group.owns_destination) = (destination, true);
    }

    fn close(&mut self) {
        if self.group.owns_destination {
            self.settle();
        }
        let (inner, outer) = (self.group, self.outer_groups.pop());
        self.group = outer.unwrap_or(inner);
        // A shape's properties come in groups of their own, before its text.
        if inner.destination == Destination::ShapePropertyValue
            && let Some(shape) = self.outer_groups.last_mut()
        {
            (shape.look.shape_fill, shape.look.shape_hidden) =
                (inner.look.shape_fill, inner.look.shape_hidden);
        }
    }

    fn apply(&mut self, name: &str, parameter: Option<i32>) {
        let number = parameter.unwrap_or(0);
        match name {
            "par" | "sect" | "page" | "column" | "row" | "nestrow" => self.push("\n"),
            "cell" | "nestcell" => self.push("\t"),
            "red" => self.palette.set_component(0, number),
            "green" => self.palette.set_component(1, number),
            "blue" => self.palette.set_component(2, number),
            "background" => self.group.is_page_background = true,
            _ => self.group.look.apply(name, parameter),
        }
        self.row.apply(name, parameter);
    }

    fn holds_data(&self) -> bool {
        matches!(self.group.destination, Destination::Picture | Destination::Object)
    }

    fn push(&mut self, text: &str) {
        let look = &self.group.look;
        match self.group.destination {
            Destination::Shown(_) if look.is_deleted() => {
                self.document.field(Field::TrackedChange).push(text);
            }
            Destination::Shown(field) => {
                let how = look.appearance(&self.palette, self.row.shading()).concealment();
                self.document.field(field).push_run(text, how.map(Concealment::new));
            }
            Destination::Stored(field) => {
                self.document.field(field).push(text);
            }
            Destination::Trailer => {
                let concealment = Concealment::new("after the end of the document");
                self.document.field(self.body).push_run(text, Some(concealment));
            }
            Destination::ColourTable => {
                text.matches(';').for_each(|_| self.palette.end_entry());
                self.push_prose(text);
            }
            Destination::Picture | Destination::Object => match hex::decode(text.replace([' ', '\t'], "")) {
                Ok(bytes) => self.binary.extend(bytes),
                Err(_) => {
                    let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_hexdigit).collect();
                    self.binary.extend(hex::decode(&digits[..digits.len() & !1]).unwrap_or_default());
                    self.push_prose(text);
                }
            },
            _ => self.gathered.push_str(text),
        }
    }

    fn push_prose(&mut self, text: &str) {
        text.split(';').for_each(|entry| push_prose(entry, Field::Markup, self.document));
    }

    /// Deals with what the current destination has gathered.
    fn settle(&mut self) {
        let text = std::mem::take(&mut self.gathered);
        match self.group.destination {
            Destination::Shown(field) | Destination::Stored(field)
                if self.group.owns_destination && field != self.body =>
            {
                self.document.field(field).end_line();
            }
            Destination::IndexEntry => {
                let ordinary = words(&text).count() <= INDEX_ENTRY_WORDS;
                let concealment = Concealment { ordinary, ..Concealment::new("in an index entry") };
                self.document.field(Field::Markup).end_line().push_run(&text, Some(concealment)).end_line();
            }
            Destination::ShapePropertyName => {
                self.push_prose(&text);
                self.shape_property = text;
            }
            Destination::ShapePropertyValue => self.set_shape_property(text.trim()),
            Destination::Picture => {
                let bytes = std::mem::take(&mut self.binary);
                if !self.group.is_fallback && !bytes.is_empty() {
                    self.pictures.push(bytes);
                }
            }
            Destination::Object => self.objects.push(std::mem::take(&mut self.binary)),
            _ => self.push_prose(&text),
        }
    }

    fn set_shape_property(&mut self, value: &str) {
        let look = &mut self.group.look;
        match (self.shape_property.trim(), value.parse::<u32>()) {
            ("fillColor", Ok(colour)) => {
                let [red, green, blue, _] = colour.to_le_bytes();
                look.shape_fill = Some(Colour([red, green, blue]));
                if self.group.is_page_background {
                    self.palette.page = look.shape_fill;
                }
            }
            ("fFilled", Ok(0)) => look.shape_fill = None,
            ("fHidden", Ok(1)) => look.shape_hidden = true,
            ("wzDescription", _) => {
                self.document.field(Field::AltText).push_line(value);
            }
            ("gtextUNICODE", _) => {
                self.document.field(Field::TextBox).push_line(value);
            }
            _ => self.push_prose(value),
        }
    }
}
