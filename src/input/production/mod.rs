//! Productions: load files, and the text, native and page-image files that their rows name.
//!
//! A load file is as untrusted as its folder. Its paths are only ever looked up in a listing of
//! that folder, and whatever no document covers becomes an exhibit of its own.

mod columns;
mod document;
mod layout;
mod listing;
mod rows;
#[cfg(test)]
mod tests;
mod volume;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use columns::FieldMapping;
pub use document::{Cell, Part, Produced, Role};
use regex::Regex;

use self::layout::Layout;
use self::listing::Listing;
use self::volume::Volume;
use super::walk::Excludes;
use super::{Input, path_text};

/// The load files that the user named, and how to read them.
#[derive(Clone, Debug, Default)]
pub struct LoadFiles {
    pub files: Vec<PathBuf>,
    /// Where their paths start, if not where the folders suggest.
    pub root: Option<PathBuf>,
    pub fields: Vec<FieldMapping>,
}

/// The exhibits under one root.
pub struct Production {
    pub root: PathBuf,
    /// In the order of the rows, followed by what the load files hold besides.
    pub documents: Vec<Input>,
    /// The files that no row names.
    pub unnamed: Vec<Input>,
}

impl LoadFiles {
    /// Load files with the same root are read together, so that an OPT gives a DAT's documents their pages.
    pub(super) fn read(&self, excludes: &Excludes) -> Result<Vec<Production>> {
        let mut by_root: Vec<Group> = Vec::new();
        for file in &self.files {
            let layout = Layout::of(file, &self.fields).with_context(|| cannot_use(file))?;
            let root = self.root.clone().unwrap_or_else(|| usual_root(file));
            ensure!(root.is_dir(), "{:?} is not a folder; check --load-root", path_text(&root));
            let resolved = root.canonicalize()?;
            match by_root.iter_mut().find(|group| group.resolved == resolved) {
                Some(group) if group.files.iter().any(|(other, _)| other == file) => {}
                Some(group) => group.files.push((file, layout)),
                None => by_root.push(Group { root, resolved, files: vec![(file, layout)] }),
            }
        }
        by_root.into_iter().map(|group| group.read(excludes)).collect()
    }
}

/// The load files of one root.
struct Group<'a> {
    root: PathBuf,
    resolved: PathBuf,
    files: Vec<(&'a Path, Layout)>,
}

impl Group<'_> {
    fn read(mut self, excludes: &Excludes) -> Result<Production> {
        self.files.sort_by_key(|(_, layout)| layout.columns.is_none());
        let mut volume = Volume::new(Listing::new(&self.root, excludes)?);
        for (file, layout) in self.files {
            volume.add(file, &layout).with_context(|| cannot_use(file))?;
        }
        let (documents, unnamed) = volume.finish();
        Ok(Production { root: self.root, documents, unnamed })
    }
}

fn cannot_use(file: &Path) -> String {
    format!("cannot use the load file {:?}", path_text(file))
}

/// Whether a file met in a folder is worth pointing out as a load file.
pub fn is_load_file(path: &Path) -> bool {
    let has_extension = |wanted| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
    (has_extension("dat") || has_extension("opt")) && Layout::of(path, &[]).is_ok_and(|it| it.is_telltale)
}

/// What a saved scan of `load_file` shows to be evidence: its volume if that is plain, or else itself.
pub fn evidence_around(load_file: &Path) -> PathBuf {
    Some(usual_root(load_file))
        .filter(|root| *root != folder_of(load_file))
        .unwrap_or_else(|| load_file.into())
}

/// The load file's folder, or the one above if that is a DATA folder beside TEXT, NATIVES or IMAGES.
/// What the load file says has no part in this, so it cannot widen its own reach.
fn usual_root(load_file: &Path) -> PathBuf {
    let fits = |pattern: &str| {
        let pattern = Regex::new(pattern).expect("the patterns are fixed");
        move |path: &Path| path.file_name().is_some_and(|name| pattern.is_match(&name.to_string_lossy()))
    };
    let is_for_load_files = fits(r"(?i)^(data?|metadata|opt|load[ _-]?(files?)?)$");
    let is_for_documents =
        fits(r"(?i)^((full|extracted)?[ _-]?text|txt|ocr|native|image|img|tiff?|vol(ume)?)s?[ _-]?\d*$");
    let holds_documents = |folder: &Path| {
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.any(|entry| is_for_documents(&entry.path()))
    };
    let own = folder_of(load_file);
    let above = if own.file_name().is_some() { folder_of(&own) } else { own.join("..") };
    let is_beside_them = own.canonicalize().is_ok_and(|own| is_for_load_files(&own))
        && !holds_documents(&own)
        && holds_documents(&above);
    if is_beside_them { above } else { own }
}

fn folder_of(path: &Path) -> PathBuf {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned()
}
