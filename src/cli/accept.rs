use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;

use super::gate::Exit;
use super::tell;
use crate::exhibit::{Acceptance, Finding, Record};
use crate::report::StagedFile;
use crate::report::terminal::{escape_name, escape_passage};
use crate::store::{Accepted, SavedScan};

const PASSAGE_CHARS: usize = 100;

/// Record a reviewer's decision that a finding is harmless
///
/// The decision is bound to the passage, not to a path or line. Pass the file to `scan --accepted`:
/// the finding stays in reports but no longer counts.
#[derive(clap::Args)]
pub struct Args {
    /// A finding's id or its first characters; or an exhibit's path or Bates number, for all its findings
    #[arg(value_name = "FINDING", required = true, value_parser = NonEmptyStringValueParser::new())]
    findings: Vec<String>,

    /// The saved scan (--format jsonl) that was reviewed, or - for standard input
    #[arg(long, value_name = "FILE")]
    scan: PathBuf,

    /// The file of decisions, which is created if need be
    #[arg(long, value_name = "FILE")]
    accepted: PathBuf,

    /// Who decided
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    by: String,

    /// Why the finding is harmless
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    reason: String,
}

pub fn run(args: Args) -> Result<Exit> {
    let scan = SavedScan::load(&args.scan)?;
    let mut accepted =
        if args.accepted.exists() { Accepted::load(&args.accepted)? } else { Accepted::default() };
    let date = jiff::Timestamp::now().strftime("%Y-%m-%d").to_string();
    let acceptance = Acceptance { by: args.by, reason: args.reason, date };

    let mut decided = Vec::new();
    for wanted in &args.findings {
        for (record, finding) in select(&scan, wanted)? {
            if accepted.add(finding, record.name(), acceptance.clone()) {
                let (what, passage) = (format!("{} in {}", finding.rule, record.name()), &finding.excerpt);
                decided.push(format!(
                    "accepted {}: “{}”",
                    escape_name(&what),
                    escape_passage(passage, PASSAGE_CHARS)
                ));
            }
        }
    }
    let mut file = StagedFile::create(&args.accepted)?;
    file.fill(|out| writeln!(out, "{}", serde_json::to_string_pretty(&accepted)?))?;
    file.commit()?;
    if decided.is_empty() {
        tell("these findings were accepted already");
    }
    decided.into_iter().for_each(tell);
    Ok(Exit::Passed)
}

fn select<'a>(scan: &'a SavedScan, wanted: &str) -> Result<Vec<(&'a Record, &'a Finding)>> {
    let all =
        || scan.records().flat_map(|record| record.findings.iter().map(move |finding| (record, finding)));
    let of_exhibit: Vec<_> =
        all().filter(|(record, _)| record.path == wanted || record.id.as_deref() == Some(wanted)).collect();
    if !of_exhibit.is_empty() {
        return Ok(of_exhibit);
    }
    let by_id: Vec<_> =
        all().filter(|(_, finding)| finding.id.starts_with(wanted.trim_start_matches('#'))).collect();
    let ids: BTreeSet<_> = by_id.iter().map(|(_, finding)| &finding.id).collect();
    ensure!(!ids.is_empty(), "the scan has no finding {wanted:?}; `docketscan report` shows the ids");
    ensure!(ids.len() == 1, "{} findings start with {wanted:?}; give more of the id", ids.len());
    Ok(by_id)
}

/// Names the decisions that matched nothing in a finished scan.
pub fn list_stale(accepted: &Accepted) {
    for (id, entry) in accepted.stale() {
        tell(escape_name(&format!(
            "stale acceptance, which matches no finding: {id} ({} in {})",
            entry.rule, entry.seen_in
        )));
    }
}
