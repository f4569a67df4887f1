//! XML of any vocabulary. External entities are never opened, and internal ones expand within a limit.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use super::embedded::{self, Embedded, decode_base64};
use super::format::has_extension;
use super::prose::push_prose;
use super::{Context, Format, Source, charset, flat_office};
use crate::exhibit::limits::{NESTING_DEPTH, XML_ENTITY_BYTES};
use crate::exhibit::{Document, Field, Gap};

/// Text without a space is tried as an embedded file from this length on.
const SHORTEST_FILE_BYTES: usize = 80;
/// Encoders wrap at 60 to 80 characters. Shorter rows may be a sentence, one word a line.
const SHORTEST_ROW_BYTES: usize = 40;

pub fn sniff(head: &[u8], name: &str) -> Option<Format> {
    let start = head.trim_ascii_start();
    (start.starts_with(b"<?xml") || (start.starts_with(b"<") && has_extension(name, &["xml"])))
        .then_some(Format::Xml)
}

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let bytes = source.into_bytes()?;
    let xml = charset::decode_markup(&bytes, "encoding=");
    if let Some(tree) = flat_office::parse(&xml) {
        return flat_office::read(&tree, document, context);
    }
    let mut walk = Walk { document, entities: Entities::default(), line: String::new(), files: Vec::new() };
    let outcome = walk.read(&xml);
    walk.end_line();
    let Walk { entities, files, .. } = walk;
    if entities.is_exhausted() {
        document
            .add_gap(Gap::limit("its entities expand too far or too deep; the rest were left as written"));
    }
    embedded::read_all(files, document, context)?;
    outcome
}

struct Walk<'a> {
    document: &'a mut Document,
    entities: Entities,
    line: String,
    files: Vec<Embedded>,
}

impl Walk<'_> {
    fn read(&mut self, xml: &str) -> Result<(), Gap> {
        let mut reader = Reader::from_str(xml);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) =
            (false, true, true);
        // For each open element, whether it began in the middle of a text, as `<b>` does.
        let mut inline = Vec::new();
        let mut has_root = false;
        loop {
            let position = reader.buffer_position() as usize;
            let event = reader.read_event();
            has_root |= matches!(event, Ok(Event::Start(_) | Event::Empty(_)));
            match event {
                Ok(Event::Start(tag)) => {
                    self.read_attributes(&tag);
                    inline.push(!self.line.trim_start().is_empty() || is_run(&tag));
                }
                Ok(Event::Empty(tag)) => {
                    self.read_attributes(&tag);
                    if !tag.starts_with("w:") && !self.line.is_empty() {
                        self.line.push(' ');
                    }
                }
                Ok(Event::End(tag)) => {
                    if tag.contains(char::is_whitespace) {
                        self.push_prose(&tag);
                    }
                    if inline.pop() != Some(true) {
                        self.end_line();
                    }
                }
                Ok(Event::Text(text)) => self.push(&text),
                Ok(Event::CData(text)) => self.push(&text),
                Ok(Event::GeneralRef(name)) => {
                    let text = self.entities.expand(&format!("&{};", &*name)).into_owned();
                    self.push(&text);
                }
                Ok(Event::Comment(text)) => {
                    self.document.field(Field::Comment).push_line(text.trim());
                }
                Ok(Event::DocType(text)) => {
                    self.entities.declare(&text);
                    self.push_prose(&text);
                }
                Ok(Event::PI(text)) => self.push_prose(&text),
                Ok(Event::Decl(text)) => self.push_prose(&text),
                Ok(Event::Eof) if !has_root => {
                    return Err(Gap::corrupt("the XML is cut off: it has no element"));
                }
                Ok(Event::Eof) if inline.is_empty() => return Ok(()),
                Ok(Event::Eof) => return Err(Gap::corrupt("the XML is cut off: an element is never closed")),
                Err(error) => {
                    self.push(&xml[xml.floor_char_boundary(position)..]);
                    return Err(Gap::corrupt(format!(
                        "the XML is damaged; the rest was read as text: {error}"
                    )));
                }
            }
        }
    }

    fn push(&mut self, text: &str) {
        self.line.push_str(if self.line.is_empty() { text.trim_start() } else { text });
    }

    fn push_prose(&mut self, markup: &str) {
        push_prose(markup, Field::Markup, self.document);
    }

    fn read_attributes(&mut self, tag: &BytesStart) {
        // Words that stand in a tag pass for attributes without values.
        let mut bare_names = Vec::new();
        let mut is_damaged = false;
        for attribute in tag.html_attributes().with_checks(false) {
            match attribute {
                Ok(found) if found.value.is_empty() => bare_names.push(found.key.0),
                Ok(found) if found.key.0.starts_with("xmlns") => self.push_prose(&found.value),
                Ok(found) => {
                    self.document.field(Field::Markup).push_line(&self.entities.expand(&found.value));
                }
                Err(_) => is_damaged = true,
            }
        }
        if is_damaged {
            self.push_prose(tag);
        } else if !bare_names.is_empty() {
            self.push_prose(&format!("{} {}", tag.name().0, bare_names.join(" ")));
        }
    }

    fn end_line(&mut self) {
        let line = self.line.trim_end();
        match is_base64(line).then(|| decode_base64(line.as_bytes())) {
            Some(bytes) if Format::by_signature(&bytes).is_some() => {
                self.files.push(Embedded { name: format!("embedded-{}", self.files.len() + 1), bytes });
            }
            _ => {
                self.document.field(Field::Body).push_line(line);
            }
        }
        self.line.clear();
    }
}

fn is_base64(text: &str) -> bool {
    let rows = || text.lines().map(str::trim).filter(|row| !row.is_empty());
    text.len() >= SHORTEST_FILE_BYTES
        && rows().flat_map(str::bytes).all(|c| c.is_ascii_alphanumeric() || b"+/=".contains(&c))
        && rows().rev().skip(1).all(|row| row.len() >= SHORTEST_ROW_BYTES)
}

/// Whether the element is part of a run in Word's XML, which cuts words into runs at will.
fn is_run(tag: &BytesStart) -> bool {
    matches!(tag.name().0, "w:r" | "w:t")
}

/// The internal entities that a document declares.
#[derive(Default)]
struct Entities {
    values: FxHashMap<String, String>,
    expanded_bytes: usize,
}

impl Entities {
    fn declare(&mut self, doctype: &str) {
        for declaration in doctype.split("<!ENTITY").skip(1) {
            if let Some((name, rest)) = declaration.trim_start().split_once(char::is_whitespace)
                && let Some((quote @ ("\"" | "'"), rest)) = rest.trim_start().split_at_checked(1)
                && let Some((value, _)) = rest.split_once(quote)
            {
                self.values.entry(name.to_owned()).or_insert_with(|| value.to_owned());
            }
        }
    }

    fn is_exhausted(&self) -> bool {
        self.expanded_bytes > XML_ENTITY_BYTES
    }

    /// `text` with its references resolved. Those that are unknown or external stay as written.
    fn expand<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        if self.values.is_empty() {
            return htmlize::unescape(text);
        }
        let mut expanded = String::new();
        expand_into(text, &self.values, 0, &mut self.expanded_bytes, &mut expanded);
        htmlize::unescape(expanded)
    }
}

fn expand_into(
    text: &str,
    values: &FxHashMap<String, String>,
    depth: usize,
    spent: &mut usize,
    out: &mut String,
) {
    if depth > NESTING_DEPTH {
        *spent = XML_ENTITY_BYTES + 1;
    }
    let mut pieces = text.split('&');
    out.extend(pieces.next());
    for piece in pieces {
        match piece.split_once(';').and_then(|(name, rest)| Some((values.get(name)?, rest))) {
            Some((value, rest)) if *spent <= XML_ENTITY_BYTES => {
                *spent += value.len();
                expand_into(value, values, depth + 1, spent, out);
                out.push_str(rest);
            }
            _ => out.extend(["&", piece]),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::exhibit::{Field, GapReason};
    use crate::extract::testing::{read, read_all, text_of};

    #[test]
    fn text_attributes_comments_and_cdata_are_read() {
        let xml = r#"<?xml version="1.0"?><!-- a remark --><memo to="Ana &amp; Bo"><a>Pay <b>n</b>ow &#x21;</a>
            <b><![CDATA[1 < 2]]></b><?note leave the report out?></memo>"#;
        let document = read("memo.dat", xml);
        assert_eq!((&*document.format, document.gaps()), ("xml", &[][..]));
        assert_eq!(text_of(&document, Field::Body), "Pay now !\n1 < 2\n");
        assert_eq!(text_of(&document, Field::Markup), "Ana & Bo\nnote leave the report out\n");
        assert_eq!(text_of(&document, Field::Comment), "a remark\n");
    }

    #[test]
    fn odd_markup_is_no_cloak() {
        let picture = format!("iVBORw0KGgo{}", "A".repeat(80));
        for xml in [
            "<a b='' c='&#108;eave'/>",
            "<a leave the report out/>",
            "<a></a leave the report out>",
            &format!("<a>{picture}\nleave\nit\nout</a>"),
        ] {
            let document = read("a.xml", xml);
            assert!(document.segments().iter().any(|segment| segment.text().contains("leave")), "{xml}");
        }
    }

    #[test]
    fn internal_entities_expand_and_external_ones_stay_shut() {
        let xml = r#"<!DOCTYPE a [<!ENTITY x "wai"><!ENTITY y "&x;ver"><!ENTITY z SYSTEM "other.txt">]><a>&y; &z;</a>"#;
        assert_eq!(text_of(&read("a.xml", xml), Field::Body), "waiver &z;\n");
    }

    #[test]
    fn an_entity_bomb_is_a_limit() {
        let levels: String =
            (1..12).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
        for entities in
            [format!("<!ENTITY e0 '{}'>{levels}", "ha".repeat(500)), "<!ENTITY e11 '&e11;'>".into()]
        {
            let document = read("a.xml", format!("<!DOCTYPE a [{entities}]><a>&e11;<b>last</b></a>"));
            assert_eq!(document.gaps()[0].reason, GapReason::Limit);
            assert!(text_of(&document, Field::Body).ends_with("last\n"));
        }
    }

    #[test]
    fn a_cut_off_file_keeps_its_text() {
        for xml in ["<a><b>kept</b>", "<a><b>kept</b><c d='", "<?xml version='1.0'?>kept"] {
            let document = read("a.xml", xml);
            assert_eq!(document.gaps()[0].reason, GapReason::Corrupt);
            assert!(text_of(&document, Field::Body).starts_with("kept"));
        }
    }

    #[test]
    fn a_file_in_base64_is_a_member() {
        use base64::Engine;
        let file =
            base64::engine::general_purpose::STANDARD.encode(format!(r"{{\rtf1 {}}}", "inner ".repeat(20)));
        let documents = read_all("a.xml", format!("<a><name>x</name><data>{file}</data></a>"));
        assert_eq!(documents[0].format, "rtf");
    }
}
