//! Uses saved scans again: as the cache of a new scan, or merged into one report.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use super::saved::SavedFile;
use super::{SavedScan, Tool};
use crate::exhibit::Record;

/// Stands for the digest of merged scans that do not share one.
const MIXED_DIGEST: &str = "mixed";

/// The files of an earlier scan that need not be scanned again. The default has none.
#[derive(Default)]
pub struct Earlier {
    /// Sorted by [`key`].
    files: Vec<SavedFile>,
    /// Files that were scanned with other rules, another model or other options.
    pub outdated: usize,
}

fn key(file: &SavedFile) -> (Option<&str>, &str) {
    (file.own().sha256.as_deref(), &file.own().path)
}

impl Earlier {
    pub fn new(scan: SavedScan, digest: &str) -> Self {
        let (mut files, outdated): (Vec<_>, Vec<_>) =
            scan.files.into_iter().partition(|file| file.tool.digest == digest);
        // Gaps are always retried, and a scan saved without excerpts cannot give them back.
        let is_whole =
            |record: &Record| record.gaps.is_empty() && record.findings.iter().all(|f| !f.excerpt.is_empty());
        files.retain(|file| file.records.iter().all(is_whole));
        files.sort_unstable_by(|a, b| key(a).cmp(&key(b)));
        Self { files, outdated: outdated.len() }
    }

    /// The records of the file's members and then its own, if it had this content.
    pub fn records_of(&self, path: &str, sha256: &str) -> Option<&[Record]> {
        let at = self.files.binary_search_by(|file| key(file).cmp(&(Some(sha256), path))).ok()?;
        Some(&self.files[at].records)
    }
}

/// Several saved scans as one.
pub struct Merged {
    files: Vec<SavedFile>,
    /// Each different set of settings that the parts were made with.
    pub tools: Vec<Tool>,
    /// The paths that more than one part holds.
    pub overlaps: Vec<String>,
}

impl Merged {
    pub fn new(parts: Vec<SavedScan>) -> Self {
        let several = parts.len() > 1;
        let mut files: Vec<SavedFile> = parts.into_iter().flat_map(|part| part.files).collect();
        let mut tools: Vec<Tool> = Vec::new();
        for file in &files {
            if tools.iter().all(|tool| tool.digest != file.tool.digest) {
                tools.push(Tool::clone(&file.tool));
            }
        }
        if several && files.iter().all(|file| file.own().id.is_none()) {
            // The order in which one scan walks a folder. A production keeps the order of its rows.
            files.sort_by(|a, b| a.own().path.split('/').cmp(b.own().path.split('/')));
        }
        let (kept, overlaps) = without_repeats(&files);
        let files = files.into_iter().zip(kept).filter_map(|(file, kept)| kept.then_some(file)).collect();
        Self { files, tools, overlaps }
    }

    pub fn tool(&self) -> Tool {
        match self.tools.as_slice() {
            [only] => only.clone(),
            _ => Tool {
                version: env!("CARGO_PKG_VERSION").into(),
                digest: MIXED_DIGEST.into(),
                options: Vec::new(),
            },
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.own().path.as_str())
    }

    /// The load files of the documents, whose paths are those of the load files, `#` and their ids.
    pub fn load_files(&self) -> BTreeSet<&str> {
        let documents = self.files.iter().map(SavedFile::own);
        documents.filter_map(|own| own.path.strip_suffix(own.id.as_deref()?)?.strip_suffix('#')).collect()
    }

    pub fn into_records(self) -> impl Iterator<Item = Record> {
        self.files.into_iter().flat_map(|file| file.records)
    }
}

/// Says which files to keep, and which paths repeat. Of two scans of the same content the later
/// wins unless the earlier found more; if the content differs, both stay.
fn without_repeats(files: &[SavedFile]) -> (Vec<bool>, Vec<String>) {
    let score = |index: usize| files[index].records.iter().map(Record::score).max();
    let mut kept = vec![true; files.len()];
    let mut overlaps = Vec::new();
    let mut seen: HashMap<(&str, Option<&str>), usize> = HashMap::new();
    for (index, own) in files.iter().map(SavedFile::own).enumerate() {
        match seen.entry((&own.path, own.id.as_deref())) {
            Entry::Vacant(first) => _ = first.insert(index),
            Entry::Occupied(mut repeat) => {
                overlaps.push(own.path.clone());
                let earlier = repeat.insert(index);
                let earlier_hash = &files[earlier].own().sha256;
                if earlier_hash.is_none() || *earlier_hash == own.sha256 {
                    let (winner, loser) =
                        if score(earlier) > score(index) { (earlier, index) } else { (index, earlier) };
                    kept[loser] = false;
                    repeat.insert(winner);
                }
            }
        }
    }
    (kept, overlaps)
}
