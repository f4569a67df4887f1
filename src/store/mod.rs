//! Reads back what users keep between runs: saved scans and accepted findings.

mod accepted;
mod merge;
mod saved;

pub use accepted::{Accepted, AcceptedFinding};
use anyhow::{Result, ensure};
pub use merge::{Earlier, Merged};
pub use saved::SavedScan;
use serde::{Deserialize, Serialize};

use crate::exhibit::{Members, Record};

/// The version of the formats of records and of the accepted-findings file.
pub const SCHEMA: u32 = 1;

/// What made a scan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub version: String,
    /// A hash of the version, rules, model and options.
    pub digest: String,
    /// The options that affect findings, as they are typed.
    pub options: Vec<String>,
}

/// Completes the records of one file as they pass, members first: marks accepted findings, and
/// gives the file's own record what its members add.
pub struct FileRecords<'a> {
    /// `None` leaves the marks that saved records have.
    accepted: Option<&'a Accepted>,
    members: Members,
}

impl<'a> FileRecords<'a> {
    pub fn new(accepted: Option<&'a Accepted>) -> Self {
        Self { accepted, members: Members::default() }
    }

    pub fn complete(&mut self, mut record: Record) -> Record {
        if let Some(accepted) = self.accepted {
            accepted.mark(&mut record.findings);
        }
        match record.member {
            Some(_) => self.members.add(&record),
            None => record.members = std::mem::take(&mut self.members),
        }
        record
    }
}

/// Fails on JSON that a later release wrote, whose other members may mean something else.
fn refuse_newer(json: &[u8]) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }
    let schema = serde_json::from_slice(json).map_or(SCHEMA, |versioned: Versioned| versioned.schema);
    ensure!(
        schema <= SCHEMA,
        "it has format version {schema}, and this release reads up to {SCHEMA}; upgrade docketscan"
    );
    Ok(())
}
