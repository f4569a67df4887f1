//! The ZIP package of an OOXML or OpenDocument file, which accounts for every part in it.

use std::io::{BufReader, Read, Seek};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::locked;
use super::pictures::{self, Picture, format_of};
use super::remains::{Keep, Remains};
use super::tree::Tree;
use crate::exhibit::limits::{DOCUMENT_BYTES, ENTRY_BYTES, ENTRY_RATIO, EXPANDED_BYTES, GIB, MIB};
use crate::exhibit::{Document, Field, Gap};
use crate::extract::context::expansion_gap;
use crate::extract::{Context, Format, decode};

/// Binary parts that the programs write for themselves, by a piece of their lower-case name.
const MACHINERY: [&str; 16] = [
    "printersettings",
    "activex",
    "attachedtoolbars",
    "customproperty",
    "vbaprojectsignature",
    "origin.sigs",
    "layout-cache",
    "objectreplacements/",
    "thumbnail",
    "fonts/",
    "mimetype",
    "ppt/metadata",
    "[trash]/",
    "customizations",
    "xl/metadata",
    "ppt/legacydoctextinfo",
];
/// Drawings and picture layers that OCR cannot open. Text that they store as text is still found.
const DRAWINGS: [&str; 8] = [".emf", ".wmf", ".emz", ".wmz", ".svm", ".wdp", ".pict", ".pct"];
const XML_PARTS: [&str; 6] = [".xml", ".rels", ".vml", ".rdf", ".svg", ".psmdcp"];

enum PartKind {
    Xml,
    Picture,
    Drawing,
    Machinery,
    /// A file in its own right.
    Member,
}

impl PartKind {
    /// A name counts only where the content does not contradict it.
    fn of(name: &str, bytes: &[u8]) -> Self {
        let name = name.to_lowercase();
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let is_machinery = MACHINERY.iter().any(|piece| name.contains(piece));
        match format_of(bytes) {
            _ if ends_in(&XML_PARTS) && looks_like_xml(bytes) => Self::Xml,
            Format::Text | Format::Gz if ends_in(&DRAWINGS) => Self::Drawing,
            Format::Text | Format::Ole | Format::Png | Format::Jpeg if is_machinery => Self::Machinery,
            format if format.is_picture() => Self::Picture,
            _ => Self::Member,
        }
    }
}

/// Says how much of a part that no reader asked for is worth keeping.
pub type Classify = fn(&Tree) -> Keep;

pub struct Package<R> {
    zip: ZipArchive<BufReader<R>>,
    names: Vec<String>,
    /// Part names ignore letter case.
    by_name: FxHashMap<String, usize>,
    unread: Vec<bool>,
    expansion_left: u64,
    /// The pictures that fill a page, with its number.
    scans: FxHashMap<usize, u32>,
    pub remains: Remains,
}

impl<R: Read + Seek> Package<R> {
    pub fn open(source: R) -> Result<Self, Gap> {
        let zip = ZipArchive::new(BufReader::new(source))
            .map_err(|error| Gap::corrupt(format!("its ZIP package is damaged: {error}")))?;
        let names: Vec<String> =
            zip.file_names_raw().map(|name| String::from_utf8_lossy(name).replace('\\', "/")).collect();
        Ok(Self {
            by_name: names.iter().enumerate().map(|(index, name)| (key(name), index)).collect(),
            unread: names.iter().map(|_| true).collect(),
            expansion_left: EXPANDED_BYTES,
            scans: FxHashMap::default(),
            remains: Remains::default(),
            names,
            zip,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(&key(name))
    }

    /// Whether the part exists and has not been read. A part that is named twice is read once.
    pub fn is_unread(&self, name: &str) -> bool {
        self.by_name.get(&key(name)).is_some_and(|&index| self.unread[index])
    }

    /// The bytes of a part. Trouble becomes a gap, and leaves what was read before it.
    pub fn bytes(&mut self, name: &str, document: &mut Document) -> Vec<u8> {
        match self.by_name.get(&key(name)) {
            Some(&index) => self.bytes_at(index, document),
            None => {
                document.add_gap(Gap::corrupt(format!("the part {name} is missing")));
                Vec::new()
            }
        }
    }

    /// A part that the document refers to, as far as it can be parsed.
    pub fn xml(&mut self, name: &str, document: &mut Document) -> Tree {
        parse(name, self.bytes(name, document), document)
    }

    /// A part that may be absent.
    pub fn optional_xml(&mut self, name: Option<&str>, document: &mut Document) -> Tree {
        name.filter(|name| self.has(name)).map(|name| self.xml(name, document)).unwrap_or_default()
    }

    /// Those of the parts that exist and have not been read.
    pub fn unread_xml<'n>(
        &mut self,
        names: impl Iterator<Item = &'n str>,
        document: &mut Document,
    ) -> Vec<(&'n str, Tree)> {
        let mut parts = Vec::new();
        for name in names {
            if self.is_unread(name) {
                parts.push((name, self.xml(name, document)));
            }
        }
        parts
    }

    /// Writes the prose that a reader has left in a part.
    pub fn sweep(&mut self, name: &str, tree: &Tree, document: &mut Document) {
        self.remains.sweep(tree.whole(), Keep::Prose, name, document);
    }

    /// Notes that the picture `name` fills a page.
    pub fn mark_scan(&mut self, name: &str, page: u32) {
        if let Some(&index) = self.by_name.get(&key(name)) {
            self.scans.entry(index).or_insert(page);
        }
    }

    /// Reads every part that is still unread: as text, as a picture or as a member.
    pub fn finish(
        mut self,
        classify: Classify,
        document: &mut Document,
        context: &mut Context,
    ) -> Result<(), Gap> {
        let comment = String::from_utf8_lossy(self.zip.comment()).into_owned();
        self.remains.write(Field::Metadata, "ZIP comment", &comment, document);
        if self.zip.has_duplicate_names() {
            document.add_gap(Gap::corrupt("two parts share a name, so programs disagree on what it says"));
        }
        let mut pictures = Vec::new();
        for index in 0..self.names.len() {
            let bytes = if self.unread[index] { self.bytes_at(index, document) } else { continue };
            let name = self.names[index].clone();
            let picture = || Picture::new(index, &bytes, self.scans.get(&index).copied());
            match PartKind::of(&name, &bytes) {
                _ if bytes.is_empty() => {}
                PartKind::Xml => {
                    let tree = parse(&name, bytes, document);
                    self.remains.sweep(tree.whole(), classify(&tree), &name, document);
                }
                PartKind::Picture => pictures.push(picture()),
                PartKind::Drawing => {
                    pictures.push(picture());
                    self.remains.sweep_binary(&bytes, &name, document);
                }
                PartKind::Machinery => self.remains.sweep_binary(&bytes, &name, document),
                PartKind::Member => {
                    context.checkpoint(document);
                    context.member(&name, bytes)?;
                }
            }
        }
        let load = |&index: &usize| {
            let mut bytes = Vec::new();
            self.unpack(index, &mut bytes).map(|()| bytes)
        };
        pictures::hand_over(pictures, load, document, context);
        Ok(())
    }

    fn bytes_at(&mut self, index: usize, document: &mut Document) -> Vec<u8> {
        self.unread[index] = false;
        let mut bytes = Vec::new();
        if let Err(gap) = self.unpack(index, &mut bytes) {
            document.add_gap(in_part(&self.names[index], gap));
        }
        bytes
    }

    fn unpack(&mut self, index: usize, bytes: &mut Vec<u8>) -> Result<(), Gap> {
        if self.zip.by_index_raw(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(locked());
        }
        let entry = self.zip.by_index(index).map_err(Gap::corrupt)?;
        let size = entry.size();
        let too_large = if size > ENTRY_BYTES.max(entry.compressed_size().saturating_mul(ENTRY_RATIO)) {
            Some(expansion_gap())
        } else if size > DOCUMENT_BYTES {
            Some(Gap::limit(format!("larger than {} MiB; split the file", DOCUMENT_BYTES / MIB)))
        } else {
            None
        };
        // The beginning of an oversized part is still worth reading.
        let allowed = if too_large.is_some() { MIB } else { size };
        self.expansion_left = (self.expansion_left.checked_sub(allowed))
            .ok_or_else(|| Gap::limit(format!("the parts expand past {} GiB", EXPANDED_BYTES / GIB)))?;
        bytes.reserve(allowed.min(64 * MIB) as usize + 1);
        let read = entry.take(allowed + 1).read_to_end(bytes);
        let count = read.map_err(|error| Gap::corrupt(format!("cannot be unpacked to its end: {error}")))?;
        match too_large {
            Some(gap) => Err(gap),
            None if count as u64 > size => Err(Gap::limit("expands past the size that it declares")),
            None => Ok(()),
        }
    }
}

fn key(name: &str) -> String {
    percent_encoding::percent_decode_str(name.trim_start_matches('/')).decode_utf8_lossy().to_lowercase()
}

fn in_part(name: &str, gap: Gap) -> Gap {
    Gap::new(gap.reason, format!("{name}: {}", gap.detail))
}

fn parse(name: &str, bytes: Vec<u8>, document: &mut Document) -> Tree {
    let (tree, outcome) = decode(bytes).map_or_else(|gap| (Tree::default(), Err(gap)), Tree::parse);
    if let Err(gap) = outcome {
        document.add_gap(in_part(name, gap));
    }
    tree
}

fn looks_like_xml(bytes: &[u8]) -> bool {
    let is_preamble =
        |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, 0 | 0xbb | 0xbf | 0xef | 0xfe | 0xff);
    bytes.iter().find(|byte| !is_preamble(byte)) == Some(&b'<')
}
