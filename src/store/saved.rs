//! Reads a scan that `--format jsonl` wrote.

use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{SCHEMA, Tool, refuse_newer};
use crate::exhibit::{Finding, Gap, GapReason, Record};
use crate::input::open_text;

#[derive(Default)]
pub struct SavedScan {
    pub(super) files: Vec<SavedFile>,
    /// Whether it ends inside a line or among a file's members, as a killed scan can.
    pub cut_off: bool,
}

pub(super) struct SavedFile {
    pub tool: Arc<Tool>,
    /// The members' records, then the file's own.
    pub records: Box<[Record]>,
}

impl SavedFile {
    pub fn own(&self) -> &Record {
        self.records.last().expect("a file ends with its own record")
    }
}

/// The facts in a line. Its verdict and score are not read, but computed again from these.
#[derive(Deserialize)]
struct Line {
    schema: u32,
    digest: String,
    version: String,
    options: Vec<String>,
    path: String,
    member: Option<String>,
    id: Option<String>,
    id_field: Option<Box<str>>,
    family: Option<String>,
    sha256: Option<String>,
    format: String,
    hidden_chars: usize,
    pictures: u32,
    #[serde(default)]
    members: usize,
    findings: Vec<Finding>,
    gaps: Vec<SavedGap>,
}

#[derive(Deserialize)]
struct SavedGap {
    reason: GapReason,
    detail: String,
    #[serde(default)]
    in_members: bool,
}

impl SavedScan {
    pub fn load(path: &Path) -> Result<Self> {
        let mut lines = open_text(path)?;
        let mut scan = Self::default();
        let (mut line, mut members) = (Vec::new(), Vec::new());
        for number in 1.. {
            line.clear();
            let context =
                || format!("cannot use line {number} of {}; save scans with --format jsonl", path.display());
            if lines.read_until(b'\n', &mut line).with_context(context)? == 0 {
                break;
            }
            match serde_json::from_slice::<Line>(&line) {
                _ if line.trim_ascii().is_empty() => {}
                Ok(parsed) if parsed.schema <= SCHEMA => {
                    scan.add(parsed, &mut members).with_context(context)?
                }
                Err(error) if error.is_eof() && !line.ends_with(b"\n") => scan.cut_off = true,
                unusable => {
                    refuse_newer(&line).and(unusable.map(drop).map_err(Into::into)).with_context(context)?
                }
            }
        }
        scan.cut_off |= !members.is_empty();
        Ok(scan)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.files.iter().flat_map(|file| &file.records)
    }

    fn add(&mut self, line: Line, records: &mut Vec<Record>) -> Result<()> {
        let own_gaps = line.gaps.into_iter().filter(|gap| !gap.in_members);
        let is_member = line.member.is_some();
        records.push(Record {
            path: line.path,
            member: line.member,
            id: line.id,
            id_field: line.id_field,
            family: line.family,
            sha256: line.sha256,
            format: line.format,
            hidden_chars: line.hidden_chars,
            pictures: line.pictures,
            findings: line.findings,
            gaps: own_gaps.map(|gap| Gap { reason: gap.reason, detail: gap.detail }).collect(),
            ..Record::default()
        });
        if is_member {
            return Ok(());
        }
        // A file's verdict comes from its members, so none may be missing or belong to another file.
        ensure!(
            records.len() == line.members + 1 && records.iter().all(|record| record.path == records[0].path),
            "the lines before it are not those of its {} members; keep a scan's lines whole and in order",
            line.members
        );
        let tool = match self.files.last() {
            Some(last) if last.tool.digest == line.digest => Arc::clone(&last.tool),
            _ => Arc::new(Tool { version: line.version, digest: line.digest, options: line.options }),
        };
        self.files.push(SavedFile { tool, records: records.drain(..).collect() });
        Ok(())
    }
}
