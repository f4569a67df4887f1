//! The wording and evasion rules: the built-in ones from `rules/*.toml`, and a firm's own.

mod clues;
mod file;
mod gate;
mod letters;
mod pattern;
mod rule;
#[cfg(test)]
mod tests;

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
        let mut set =
            Self { rules: Vec::new(), patterns: Vec::new(), gate: Gate::new(), firm_sources: Vec::new() };
        for source in BUILT_IN {
            let file = RuleFile::parse(source)?;
            terms.define(file.terms)?;
            for entry in file.rules {
                let id = entry.id.clone();
                set.add(Rule::new(entry, &terms).context(id)?);
            }
        }
        for path in firm_rule_files {
            set.add_firm_rules(path, terms.clone()).map_err(|error| {
                let next_step = "Correct the file and run again; docs/rules.md describes the format.";
                anyhow!("cannot use the rule file {}: {error:#}\n{next_step}", path.display())
            })?;
        }
        Ok(set)
    }

    fn add(&mut self, rule: Rule) {
        for (index, matcher) in rule.matchers.iter().enumerate() {
            self.gate.add(self.patterns.len(), &matcher.pattern);
            self.patterns.push((self.rules.len(), index));
        }
        self.rules.push(rule);
    }

    fn add_firm_rules(&mut self, path: &Path, mut terms: Terms) -> Result<()> {
        let source = fs::read_to_string(path)?;
        RuleFile::check_version(&source)?;
        let file = RuleFile::parse(&source)?;
        ensure!(!file.rules.is_empty(), "it has no [[rule]]");
        terms.define(file.terms)?;
        for entry in file.rules {
            let name = format!("rule `{}`", entry.id);
            ensure!(self.get(&entry.id).is_none(), "{name}: another rule has this id");
            self.add(Rule::from_firm(entry, &terms).context(name.clone())?);
            self.check_examples(&self.rules[self.rules.len() - 1]).context(name)?;
        }
        self.firm_sources.push(source);
        Ok(())
    }

    /// A rule that misses its own example would miss the real thing in silence.
    fn check_examples(&self, rule: &Rule) -> Result<()> {
        let matches = |text: &str| self.find(text).iter().any(|hit| hit.rule == rule.id);
        for example in &rule.examples {
            ensure!(matches(example), "it does not match its example {example:?}");
        }
        for example in &rule.counter_examples {
            ensure!(!matches(example), "it matches its counter-example {example:?}");
        }
        Ok(())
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
