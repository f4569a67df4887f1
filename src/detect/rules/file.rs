//! The format of a rule file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::exhibit::Severity;

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// Named fragments, which patterns use as `{name}`.
    #[serde(default)]
    pub terms: BTreeMap<String, Patterns>,
    #[serde(default, rename = "rule", alias = "rules")]
    pub rules: Vec<Entry>,
}

/// A rule as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    pub severity: Severity,
    pub why: String,
    #[serde(default, alias = "patterns")]
    pub pattern: Patterns,
    pub unless_before: Option<String>,
    pub unless_after: Option<String>,
    #[serde(default)]
    pub examples: Vec<String>,
    #[serde(default)]
    pub counter_examples: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(untagged, expecting = "a pattern in quotes, or a list of them")]
pub enum Patterns {
    #[default]
    None,
    One(String),
    Many(Vec<String>),
}

impl Patterns {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::None => &[],
            Self::One(pattern) => std::slice::from_ref(pattern),
            Self::Many(patterns) => patterns,
        }
    }
}

impl RuleFile {
    pub fn parse(source: &str) -> Result<Self> {
        toml::from_str(source).map_err(|error| {
            let before = &source[..error.span().map_or(0, |span| span.start)];
            let error = anyhow::Error::msg(error.to_string().trim_end().to_owned());
            match before.matches("[[rule").count() {
                0 => error,
                number => error.context(format!("rule number {number}")),
            }
        })
    }

    /// Read apart from the rest, since a later format need not parse as this one.
    pub fn check_version(source: &str) -> Result<()> {
        let table = source.parse::<toml::Table>().unwrap_or_default();
        let Some(version) = table.get("version") else { return Ok(()) };
        let version = version.as_integer().context("`version` must be a whole number")?;
        ensure!(
            version == i64::from(FORMAT_VERSION),
            "it is in format version {version}, and this docketscan reads version {FORMAT_VERSION}"
        );
        Ok(())
    }
}
