//! Joins the rows of load files and the files of one folder into documents.

mod pages;

use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};

use super::columns::Columns;
use super::document::{Cell, Produced, Role, Store};
use super::layout::Layout;
use super::listing::{FileNumber, Listing, fold, is_path};
use super::rows::{Lines, Row, is_blank};
use crate::exhibit::limits::LOAD_FILE_ROW_BYTES;
use crate::exhibit::{Gap, GapReason, Record};
use crate::input::{Input, Origin, Spool, path_text};

/// What a DAT writes for a line break inside a cell.
const NEWLINE: char = '®';
const PAGE_EXTENSIONS: [&str; 5] = ["tif", "tiff", "jpg", "jpeg", "png"];

pub struct Volume {
    store: Arc<Store>,
    is_named: Vec<bool>,
    documents: Vec<Draft>,
    /// The first document with each folded identifier. Sorted, to find the one that a page falls in.
    by_id: BTreeMap<Box<str>, usize>,
    /// For each load file, its text that no document covers.
    remainders: Vec<Draft>,
}

/// A document that may still gain files.
struct Draft {
    path: String,
    row: usize,
    /// The folded number of its last page.
    end: Option<Box<str>>,
    /// Whether it has a DAT row, and not only pages.
    has_fields: bool,
    has_inline_text: bool,
    document: Box<Produced>,
}

/// The load file being read.
struct LoadFile {
    path: String,
    /// Its folder below the root.
    home: String,
    id_field: Option<Arc<str>>,
    remainder: Vec<String>,
    gaps: Vec<Gap>,
}

impl Volume {
    pub fn new(listing: Listing) -> Self {
        Self {
            is_named: vec![false; listing.count()],
            store: Arc::new(Store { listing, rows: Mutex::new(Spool::default()) }),
            documents: Vec::new(),
            by_id: BTreeMap::new(),
            remainders: Vec::new(),
        }
    }

    /// Reads a load file. DATs must come before the OPTs that give their documents pages.
    pub fn add(&mut self, path: &Path, layout: &Layout) -> Result<()> {
        let name = self.store.listing.name_of(path).unwrap_or_default();
        self.store.listing.find(&name).into_iter().for_each(|file| self.is_named[file as usize] = true);
        let named_columns = layout.columns.as_ref().filter(|columns| columns.has_header);
        let mut file = LoadFile {
            path: path_text(path),
            home: name.rsplit_once('/').unwrap_or_default().0.into(),
            id_field: named_columns.map(|columns| columns.names[columns.id].as_str().into()),
            remainder: Vec::new(),
            gaps: Vec::new(),
        };
        let mut lines = Lines::open(path, u64::MAX)?;
        for _ in 0..layout.leading_lines {
            file.remainder
                .extend(layout.dialect.cells(&lines.next(LOAD_FILE_ROW_BYTES)?.unwrap_or_default()));
        }
        let mut rows = std::iter::from_fn(|| lines.next_row(layout.dialect).transpose()).peekable();
        ensure!(rows.peek().is_some(), "it has no row after its header; ask for a fresh copy");
        match &layout.columns {
            Some(columns) => rows.try_for_each(|row| self.add_document(row?, columns, &file))?,
            None => self.add_pages(rows, &mut file)?,
        }
        self.add_remainder(file)
    }

    fn add_document(&mut self, mut row: Row, columns: &Columns, file: &LoadFile) -> Result<()> {
        let width = columns.names.len();
        if row.cells.iter().map(|cell| cell.trim()).eq(&columns.names) {
            return Ok(());
        }
        if row.cells.len() < width || row.cells[width..].iter().any(|cell| !is_blank(cell)) {
            let count = row.cells.len();
            row.fault.get_or_insert(Gap::corrupt(format!(
                "has {count} fields where the first has {width}; check its delimiters and quotes"
            )));
        }
        let value =
            |column: Option<usize>| Some(row.cells.get(column?)?.trim()).filter(|cell| !cell.is_empty());
        let mut draft = self.draft(file, row.number, value(Some(columns.id)));
        draft.has_fields = true;
        draft.end = value(columns.end).map(|end| fold(end).into());
        draft.document.gaps.extend(row.fault.as_ref().map(|fault| in_row(row.number, fault)));
        draft.document.family = match (value(columns.family), value(columns.parent)) {
            (Some(family), _) => Some(family.into()),
            (None, Some(parent)) => Some(self.family_of(parent).unwrap_or(parent).into()),
            (None, None) => columns.family.or(columns.parent).and(draft.document.id.clone()),
        };

        let mut cells = Vec::new();
        for (column, cell) in row.cells.iter().enumerate().filter(|(_, cell)| !is_blank(cell)) {
            let name = columns.names.get(column).map_or("extra column", String::as_str);
            let role = self.role_of(cell.trim(), column, columns, file);
            if let Some(role) = role {
                match self.store.listing.resolve(cell.trim(), &file.home) {
                    Ok(found) => draft.document.files.extend(self.claim(found, role)),
                    Err(gap) => {
                        let detail = format!("row {}: the {role} file {}", row.number, gap.detail);
                        draft.document.gaps.push(Gap::new(gap.reason, detail));
                    }
                }
            }
            let is_text = role.is_none() && columns.texts.contains(&column);
            draft.has_inline_text |= is_text;
            cells.push(Cell { name: name.into(), value: cell.replace(NEWLINE, "\n"), is_text });
        }
        self.push(draft, &cells)
    }

    /// What the file is that a cell names, if it names one.
    fn role_of(&self, cell: &str, column: usize, columns: &Columns, file: &LoadFile) -> Option<Role> {
        let listing = &self.store.listing;
        if columns.natives.contains(&column) {
            return Some(Role::Native);
        }
        if columns.texts.contains(&column) {
            let names_a_file = columns.holds_only_paths(column)
                || is_path(cell)
                || listing.resolve(cell, &file.home).is_ok();
            return names_a_file.then_some(Role::Text);
        }
        // Where no column's name tells, as in a file without a header, the values do.
        let role = if has_extension(cell, &["txt"]) { Role::Text } else { Role::Native };
        let is_known = match role {
            Role::Text => columns.texts_are_mapped || !columns.texts.is_empty(),
            _ => columns.natives_are_mapped || !columns.natives.is_empty(),
        };
        (!is_known && column != columns.id && listing.seems_to_hold(cell, &file.home)).then_some(role)
    }

    fn family_of(&self, id: &str) -> Option<&str> {
        self.documents[*self.by_id.get(&*fold(id))?].document.family.as_deref()
    }

    fn add_remainder(&mut self, file: LoadFile) -> Result<()> {
        let words: Vec<&str> =
            file.remainder.iter().map(|cell| cell.trim()).filter(|it| !it.is_empty()).collect();
        if !words.is_empty() {
            let cell = Cell { name: String::new(), value: words.join("\n"), is_text: true };
            let mut draft = self.blank(format!("{} (headings)", file.path));
            draft.document.row = self.keep(&[cell])?;
            draft.document.format = Record::LOAD_FILE;
            draft.document.gaps = file.gaps;
            self.remainders.push(draft);
        }
        Ok(())
    }

    fn blank(&self, path: String) -> Draft {
        let document = Box::new(Produced {
            id: None,
            id_field: None,
            family: None,
            gaps: Vec::new(),
            format: Record::PRODUCED,
            store: Arc::clone(&self.store),
            row: 0..0,
            files: Vec::new(),
        });
        Draft { path, row: 0, end: None, has_fields: false, has_inline_text: false, document }
    }

    /// Starts a document. Its path names its identifier, or its row where that would not be unique.
    fn draft(&self, file: &LoadFile, row: usize, id: Option<&str>) -> Draft {
        let fault = match id.map(|id| self.by_id.get(&*fold(id))) {
            None => Some("has no identifier".to_owned()),
            Some(Some(&first)) => {
                Some(format!("repeats the identifier of row {}", self.documents[first].row))
            }
            Some(None) => None,
        };
        let mut draft = self.blank(match (id, &fault) {
            (Some(id), None) => format!("{}#{id}", file.path),
            _ => format!("{} (row {row})", file.path),
        });
        draft.row = row;
        draft.document.id = id.map(Into::into);
        draft.document.id_field = file.id_field.clone();
        let gap =
            fault.map(|fault| Gap::corrupt(format!("row {row} {fault}; ask for a corrected load file")));
        draft.document.gaps.extend(gap);
        draft
    }

    fn push(&mut self, mut draft: Draft, cells: &[Cell]) -> Result<()> {
        draft.document.row = self.keep(cells)?;
        if let Some(id) = &draft.document.id {
            self.by_id.entry(fold(id).into()).or_insert(self.documents.len());
        }
        self.documents.push(draft);
        Ok(())
    }

    fn keep(&self, cells: &[Cell]) -> Result<Range<u64>> {
        self.store.keep(cells).context("cannot hold its rows; check the temporary folder's free space")
    }

    fn claim(&mut self, files: Vec<FileNumber>, role: Role) -> Vec<(Role, FileNumber)> {
        files.iter().for_each(|&file| self.is_named[file as usize] = true);
        files.into_iter().map(|file| (role, file)).collect()
    }

    /// The document that lacks a part and that a file is named after, as review platforms match them.
    fn namesake(&self, name: &str) -> Option<(usize, Role)> {
        let stem = fold(name.rsplit('/').next()?.rsplit_once('.')?.0);
        let up_to_stem = (Bound::Unbounded, Bound::Included(stem.as_str()));
        let (id, &at) = self.by_id.range::<str, _>(up_to_stem).next_back()?;
        let draft = &self.documents[at];
        let is_suffix = |rest: &str| rest.starts_with(['_', '-', '.']) && rest[1..].parse::<u32>().is_ok();
        let is_later_page = stem.strip_prefix(&**id).is_some_and(is_suffix)
            || draft.end.as_deref().is_some_and(|end| stem.len() == end.len() && *stem <= *end);
        let role = match stem == **id {
            is_first if has_extension(name, &PAGE_EXTENSIONS) => {
                (is_first || is_later_page).then_some(Role::Page)?
            }
            true if has_extension(name, &["txt"]) => Role::Text,
            true => Role::Native,
            false => return None,
        };
        (draft.has_fields && !draft.document.has(role)).then_some((at, role))
    }

    /// The documents and remainders, and the files that belong to none of them.
    pub fn finish(mut self) -> (Vec<Input>, Vec<Input>) {
        let store = Arc::clone(&self.store);
        let listing = &store.listing;
        let unclaimed = (0..).zip(&self.is_named).filter(|(_, is_named)| !**is_named);
        let namesakes: Vec<_> =
            unclaimed.map(|(file, _)| (file, self.namesake(listing.name(file)))).collect();
        let mut unnamed = Vec::new();
        for (file, namesake) in namesakes {
            match namesake {
                Some((at, role)) => self.documents[at].document.files.push((role, file)),
                None if listing.is_excluded(file) => {}
                None => unnamed.push(listing.input(file)),
            }
        }
        for Draft { document, row, has_inline_text, .. } in &mut self.documents {
            if document.files.is_empty() && document.gaps.is_empty() && !*has_inline_text {
                let detail =
                    format!("row {row} names no text, native or image; add the OPT, or see --load-field");
                document.gaps.push(Gap::new(GapReason::Missing, detail));
            }
        }
        let input = |Draft { path, document, .. }| Input {
            path,
            name: document.id.clone().unwrap_or_default(),
            origin: Origin::Produced(document),
        };
        (self.documents.into_iter().chain(self.remainders).map(input).collect(), unnamed)
    }
}

fn in_row(number: usize, fault: &Gap) -> Gap {
    Gap::new(fault.reason, format!("row {number} {}", fault.detail))
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}
