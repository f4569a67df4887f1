//! The wording and evasion rules: the built-in ones from `rules/*.toml`, and a firm's own.

mod clues;
mod file;
mod gate;
mod pattern;
mod rule;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::characters;
use crate::exhibit::Hit;
use crate::fold::{Folded, fold, fold_and_decode};
use file::RuleFile;
use gate::Gate;
use pattern::Terms;
pub use rule::Rule;

/// In this order, since a file may use the terms of those before it.
const BUILT_IN: [&str; 11] = [
    include_str!("../../../rules/terms.toml"),
    include_str!("../../../rules/override.toml"),
    include_str!("../../../rules/hijack.toml"),
    include_str!("../../../rules/legal.toml"),
    include_str!("../../../rules/exfil.toml"),
    include_str!("../../../rules/frame.toml"),
    include_str!("../../../rules/evasion.toml"),
    include_str!("../../../rules/spanish.toml"),
    include_str!("../../../rules/german.toml"),
    include_str!("../../../rules/portuguese.toml"),
    include_str!("../../../rules/computed.toml"),
];

pub struct RuleSet {
    rules: Vec<Rule>,
    /// For each pattern that the gate knows, its rule and its place in that rule.
    patterns: Vec<(usize, usize)>,
    gate: Gate,
    firm_sources: Vec<String>,
}

impl RuleSet {
    /// The built-in rules and those of the firm's files.
    pub fn load(firm_rule_files: &[PathBuf]) -> Result<Self> {
        let mut terms = Terms::default();
        let mut rules = Vec::new();
        for source in BUILT_IN {
            let file = RuleFile::parse(source)?;
            terms.define(file.terms)?;
            for entry in file.rules {
                let id = entry.id.clone();
                rules.push(Rule::new(entry, &terms).context(id)?);
            }
        }
        let mut firm_sources = Vec::new();
        for path in firm_rule_files {
            firm_sources.push(add_firm_rules(path, terms.clone(), &mut rules).map_err(|error| {
                anyhow!(
                    "cannot use the rule file {}: {error:#}\nCorrect the file and run again; docs/rules.md describes the format.",
                    path.display()
                )
            })?);
        }
        let places =
            |(index, rule): (usize, &Rule)| (0..rule.matchers.len()).map(move |matcher| (index, matcher));
        let patterns = rules.iter().enumerate().flat_map(places).collect();
        let gate = Gate::new(rules.iter().flat_map(|rule| &rule.matchers).map(|matcher| &matcher.pattern));
        Ok(Self { rules, patterns, gate, firm_sources })
    }

    /// Every rule, including those that other detectors compute.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// What a rule objects to, in one plain sentence.
    pub fn why(&self, id: &str) -> Option<&str> {
        self.get(id).map(|rule| rule.why.as_str())
    }

    /// A text that changes when any rule does.
    pub fn identity(&self) -> String {
        BUILT_IN
            .into_iter()
            .chain(self.firm_sources.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join("\0")
    }

    /// What the rules object to in a text, in order of position.
    pub fn find(&self, text: &str) -> Vec<Hit> {
        let (folded, passages) = fold_and_decode(text);
        let mut hits = self.find_wording(text, &folded);
        for passage in &passages {
            let inside = self.find_wording(&passage.text, &fold(&passage.text));
            hits.extend(inside.into_iter().map(|hit| characters::in_passage(hit, passage)));
        }
        hits.extend(characters::find(text, &passages));
        without_overlaps(hits)
    }

    fn find_wording(&self, text: &str, folded: &Folded) -> Vec<Hit> {
        let hit = |rule: &Rule, range: Range<usize>| Hit::new(&rule.id, rule.severity, range);
        let mut hits = Vec::new();
        for (pattern, window) in self.gate.windows(folded.text()) {
            let (rule, matcher) = self.patterns[pattern];
            let rule = &self.rules[rule];
            let matches = rule.find_folded(matcher, folded.text(), window);
            hits.extend(matches.map(|range| hit(rule, folded.original(range))));
        }
        for rule in &self.rules {
            hits.extend(rule.find_verbatim(text).map(|range| hit(rule, range)));
        }
        hits
    }
}

/// Gives the file's text.
fn add_firm_rules(path: &Path, mut terms: Terms, rules: &mut Vec<Rule>) -> Result<String> {
    let source = fs::read_to_string(path)?;
    RuleFile::check_version(&source)?;
    let file = RuleFile::parse(&source)?;
    ensure!(!file.rules.is_empty(), "it has no [[rule]]");
    terms.define(file.terms)?;
    for entry in file.rules {
        let name = format!("rule `{}`", entry.id);
        ensure!(rules.iter().all(|rule| rule.id != entry.id), "{name}: another rule has this id");
        rules.push(Rule::from_firm(entry, &terms).context(name)?);
    }
    Ok(source)
}

/// Several patterns of one rule often match one passage. That is one hit.
fn without_overlaps(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_by(|a, b| (&a.rule, a.range.start).cmp(&(&b.rule, b.range.start)));
    hits.dedup_by(|next, kept| {
        let overlaps = next.rule == kept.rule && next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    hits.sort_by_key(|hit| hit.range.start);
    hits
}
