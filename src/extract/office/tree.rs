//! An XML part as a compact tree that remembers which of its text has been read.
//!
//! Names are matched without their prefix, so the strict and transitional namespaces read alike.

use std::cell::Cell;
use std::str::FromStr;

use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use crate::exhibit::Gap;
use crate::exhibit::limits::{OFFICE_XML_DEPTH, OFFICE_XML_NODES};

const SAMPLE_DIVISOR: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Element,
    Text,
    /// A comment, processing instruction or document type.
    Remark,
}

struct Entry {
    /// The text, or the start tag from its local name on.
    start: u32,
    stop: u32,
    /// The index that follows the last descendant.
    end: u32,
    name_len: u8,
    kind: Kind,
    taken: Cell<bool>,
}

/// The nodes in document order, after an unnamed one that holds them all.
pub struct Tree {
    xml: String,
    entries: Vec<Entry>,
    /// The texts and attribute values that held references, by their offset.
    unescaped: FxHashMap<usize, String>,
}

impl Tree {
    /// Parses as far as it can, and says what stopped it. `xml` must be shorter than 4 GiB.
    pub fn parse(xml: String) -> (Self, Result<(), Gap>) {
        let mut builder =
            Builder { xml: &xml, entries: Vec::new(), unescaped: FxHashMap::default(), open: vec![0] };
        builder.add(Kind::Element, 0, 0);
        let outcome = builder.read();
        let Builder { mut entries, unescaped, open, .. } = builder;
        for index in open {
            entries[index].end = entries.len() as u32;
        }
        (Self { xml, entries, unescaped }, outcome)
    }

    /// The root element with whatever stands around it.
    pub fn whole(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    pub fn root(&self) -> Node<'_> {
        self.whole().children().next().unwrap_or(self.whole())
    }

    fn resolve<'a>(&'a self, raw: &'a str) -> &'a str {
        if self.unescaped.is_empty() || raw.is_empty() {
            return raw;
        }
        self.unescaped.get(&offset_in(&self.xml, raw)).map_or(raw, String::as_str)
    }
}

/// A tree that stands in for a part that is absent.
impl Default for Tree {
    fn default() -> Self {
        Self::parse(String::new()).0
    }
}

struct Builder<'a> {
    xml: &'a str,
    entries: Vec<Entry>,
    unescaped: FxHashMap<usize, String>,
    open: Vec<usize>,
}

impl Builder<'_> {
    fn read(&mut self) -> Result<(), Gap> {
        let mut reader = quick_xml::Reader::from_str(self.xml);
        reader.config_mut().allow_dangling_amp = true;
        let mut outcome = Ok(());
        let mut text_start = 0;
        let most_nodes = node_allowance(self.xml, OFFICE_XML_NODES);
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event();
            if matches!(event, Ok(Event::Text(_) | Event::GeneralRef(_))) {
                continue;
            }
            if text_start < start {
                self.add(Kind::Text, text_start, start);
                self.unescape(&self.xml[text_start..start]);
            }
            let stop = reader.buffer_position() as usize;
            text_start = stop;
            match event.map_err(|error| Gap::corrupt(format!("broken XML: {error}")))? {
                Event::Start(_) => {
                    self.open.push(self.entries.len());
                    self.add_element(start + "<".len(), stop - ">".len());
                }
                Event::Empty(_) => self.add_element(start + "<".len(), stop - "/>".len()),
                Event::End(_) => {
                    if let Some(index) = self.open.pop_if(|index| *index > 0) {
                        self.entries[index].end = self.entries.len() as u32;
                    }
                }
                Event::CData(_) => self.add(Kind::Text, start + "<![CDATA[".len(), stop - "]]>".len()),
                Event::Comment(_) => self.add(Kind::Remark, start + "<!--".len(), stop - "-->".len()),
                Event::PI(_) => self.add(Kind::Remark, start, stop),
                Event::DocType(_) => {
                    self.add(Kind::Remark, start, stop);
                    if self.xml[start..stop].contains("<!ENTITY") {
                        outcome = Err(Gap::limit("declares XML entities, which are not expanded"));
                    }
                }
                Event::Eof if self.open.len() > 1 => return Err(Gap::corrupt("its XML is cut off")),
                Event::Eof => return outcome,
                _ => {}
            }
            if self.open.len() > OFFICE_XML_DEPTH {
                return Err(Gap::limit(format!("XML nested more than {OFFICE_XML_DEPTH} deep")));
            }
            if self.entries.len() > most_nodes {
                return Err(Gap::limit(format!("more than {OFFICE_XML_NODES} XML nodes; split the file")));
            }
        }
    }

    fn add(&mut self, kind: Kind, start: usize, stop: usize) {
        let end = self.entries.len() as u32 + 1;
        let (start, stop) = (start as u32, stop as u32);
        self.entries.push(Entry { start, stop, end, name_len: 0, kind, taken: Cell::new(false) });
    }

    fn add_element(&mut self, start: usize, stop: usize) {
        let tag = &self.xml[start..stop];
        let name_end = tag.bytes().position(|byte| byte <= b' ').unwrap_or(tag.len());
        let name = local(&tag[..name_end]);
        self.add(Kind::Element, start + name_end - name.len(), stop);
        if let Some(entry) = self.entries.last_mut() {
            entry.name_len = name.len().try_into().unwrap_or(0);
        }
        if tag.as_bytes()[name_end..].contains(&b'&') {
            raw_attributes(&tag[name_end..]).for_each(|(_, value)| self.unescape(value));
        }
    }

    fn unescape(&mut self, raw: &str) {
        if raw.as_bytes().contains(&b'&') {
            self.unescaped.insert(offset_in(self.xml, raw), htmlize::unescape(raw).into_owned());
        }
    }
}

/// How many nodes to parse. A part that is sure to pass the `limit` is given up early, with a sample.
fn node_allowance(xml: &str, limit: usize) -> usize {
    let count = |mark: &str| memchr::memmem::find_iter(xml.as_bytes(), mark).count();
    if xml.len() > limit && count("<") - count("</") > limit { limit / SAMPLE_DIVISOR } else { limit }
}

fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// A name without its prefix.
pub fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

fn raw_attributes(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let open = rest.bytes().position(|byte| matches!(byte, b'"' | b'\''))?;
        let quote = rest.as_bytes()[open];
        let close = open + 1 + rest.as_bytes()[open + 1..].iter().position(|&byte| byte == quote)?;
        let name = rest[..open].trim_ascii().trim_end_matches('=').trim_ascii_end();
        let value = &rest[open + 1..close];
        rest = &rest[close + 1..];
        Some((name, value))
    })
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: u32,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index as usize]
    }

    fn source(self) -> &'a str {
        &self.tree.xml[self.entry().start as usize..self.entry().stop as usize]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// The local name; empty for anything but an element.
    pub fn name(self) -> &'a str {
        &self.source()[..self.entry().name_len.into()]
    }

    /// The children of every kind.
    pub fn nodes(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.entry().end).then_some(Self { index, ..self });
        std::iter::successors(within(self.index + 1), move |node| within(node.entry().end))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.nodes().filter(|node| node.kind() == Kind::Element)
    }

    pub fn children_named(self, name: &str) -> impl Iterator<Item = Self> {
        self.nodes().filter(move |node| node.name() == name)
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children_named(name).next()
    }

    /// The element that a chain of children leads to.
    pub fn at(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |node, name| node.child(name))
    }

    /// The items of the list element `name`.
    pub fn list(self, name: &str) -> impl Iterator<Item = Self> {
        self.child(name).into_iter().flat_map(Self::children)
    }

    /// This node and all below it, in document order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().end).map(move |index| Self { index, ..self })
    }

    pub fn find_all(self, name: &str) -> impl Iterator<Item = Self> {
        self.subtree().filter(move |node| node.name() == name)
    }

    pub fn find(self, name: &str) -> Option<Self> {
        self.find_all(name).next()
    }

    /// The length of the attributes as written, to rule an element out cheaply.
    pub fn attribute_bytes(self) -> usize {
        self.source().len() - self.name().len()
    }

    /// Each attribute's name, with its prefix, and value.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        raw_attributes(&self.source()[self.name().len()..])
            .map(move |(name, value)| (name, self.tree.resolve(value)))
    }

    pub fn attr(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|(key, _)| local(key) == name).map(|(_, value)| value)
    }

    pub fn number<T: FromStr>(self, attribute: &str) -> Option<T> {
        self.attr(attribute)?.trim().parse().ok()
    }

    pub fn flag(self, attribute: &str) -> Option<bool> {
        self.attr(attribute).map(|value| matches!(value.trim(), "1" | "true" | "on" | "t"))
    }

    pub fn is_set(self, attribute: &str) -> bool {
        self.flag(attribute) == Some(true)
    }

    /// The `val` attribute of the child `name`, which is how OOXML writes most properties.
    pub fn val(self, name: &str) -> Option<&'a str> {
        self.child(name)?.attr("val")
    }

    /// The content of a text or remark.
    pub fn content(self) -> &'a str {
        self.tree.resolve(self.source())
    }

    /// All the text below, without counting it as read.
    pub fn peek_text(self) -> String {
        self.subtree().filter(|node| node.kind() == Kind::Text).map(Self::content).collect()
    }

    /// All the text below, which now counts as read.
    pub fn take_text(self) -> String {
        self.skip();
        self.peek_text()
    }

    /// Counts all the text below as read.
    pub fn skip(self) {
        self.subtree().for_each(|node| node.entry().taken.set(true));
    }

    pub fn is_taken(self) -> bool {
        self.entry().taken.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exhibit::GapReason;

    #[test]
    fn prefixes_references_and_cdata_change_nothing() {
        let (tree, outcome) =
            Tree::parse("<x:a x:v = '&#70;F' w=\"\">R&amp;<![CDATA[&amp;]]><b/>&#68;</x:a>".into());
        assert_eq!(outcome, Ok(()));
        assert_eq!((tree.root().name(), tree.root().attr("v")), ("a", Some("FF")));
        assert_eq!(tree.root().take_text(), "R&&amp;D");
    }

    #[test]
    fn a_part_with_too_many_elements_is_only_sampled() {
        assert_eq!(node_allowance(&"<a></a>".repeat(80), 80), 80);
        assert_eq!(node_allowance(&"<a/>".repeat(81), 80), 2);
    }

    #[test]
    fn a_fault_keeps_what_came_before() {
        let deep = format!("<a>kept{}", "<a>".repeat(OFFICE_XML_DEPTH));
        let entities = "<!DOCTYPE a [<!ENTITY e 'x'>]><a>kept</a>";
        for (xml, reason) in [
            ("<a>kept", GapReason::Corrupt),
            ("<a>kept</b>", GapReason::Corrupt),
            (&deep, GapReason::Limit),
            (entities, GapReason::Limit),
        ] {
            let (tree, outcome) = Tree::parse(xml.into());
            assert_eq!((tree.root().take_text().as_str(), outcome.unwrap_err().reason), ("kept", reason));
        }
    }
}
