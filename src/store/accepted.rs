//! The file of findings that a reviewer has accepted.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{SCHEMA, refuse_newer};
use crate::exhibit::{Acceptance, Finding};
use crate::input::open_text;

/// Decisions by finding id. Serialised, it is the whole file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Accepted {
    schema: u32,
    accepted: BTreeMap<String, AcceptedFinding>,
    /// The ids that have matched a finding.
    #[serde(skip)]
    used: Mutex<HashSet<String>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AcceptedFinding {
    pub rule: String,
    /// Where the reviewer saw it. It is for people, and plays no part in matching.
    pub seen_in: String,
    #[serde(flatten)]
    pub acceptance: Acceptance,
}

impl Default for Accepted {
    fn default() -> Self {
        Self { schema: SCHEMA, accepted: BTreeMap::new(), used: Mutex::default() }
    }
}

impl Accepted {
    pub fn load(path: &Path) -> Result<Self> {
        let mut file = open_text(path)?;
        let mut parse = || {
            let mut json = Vec::new();
            file.read_to_end(&mut json)?;
            refuse_newer(&json)?;
            anyhow::Ok(serde_json::from_slice(&json)?)
        };
        parse().with_context(|| {
            format!("cannot use {}; name a file that `docketscan accept` wrote", path.display())
        })
    }

    /// Records a decision. An earlier one on the same finding stands, and gives `false`.
    pub fn add(&mut self, finding: &Finding, seen_in: String, acceptance: Acceptance) -> bool {
        let is_new = !self.accepted.contains_key(&finding.id);
        if is_new {
            self.accepted.insert(
                finding.id.clone(),
                AcceptedFinding { rule: finding.rule.clone(), seen_in, acceptance },
            );
        }
        is_new
    }

    pub(super) fn mark(&self, findings: &mut [Finding]) {
        for finding in findings {
            finding.accepted = self.accepted.get(&finding.id).map(|entry| entry.acceptance.clone());
            if finding.accepted.is_some() {
                self.used.lock().expect("no code panics under this lock").insert(finding.id.clone());
            }
        }
    }

    /// The entries, with their ids, that have matched no finding so far.
    pub fn stale(&self) -> Vec<(&String, &AcceptedFinding)> {
        let used = self.used.lock().expect("no code panics under this lock");
        self.accepted.iter().filter(|(id, _)| !used.contains(*id)).collect()
    }
}
