//! One rule: what it says of itself, and how it matches.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::file::Entry;
use super::pattern::{Pattern, Terms, term_uses};
use crate::exhibit::Severity;
use crate::fold::fold;

/// How much text before or after a match can excuse it, in bytes.
const EXCUSE_REACH: usize = 200;

pub struct Rule {
    pub id: String,
    pub severity: Severity,
    /// One sentence for a lawyer.
    pub why: String,
    pub examples: Vec<String>,
    pub counter_examples: Vec<String>,
    /// Empty for a rule that is computed, not matched.
    pub(super) matchers: Vec<Matcher>,
    /// A firm's patterns exactly as written, for the text exactly as written. Whatever folding
    /// does to a figure, a line break or another script, these still match.
    verbatim: Vec<Regex>,
    unless_before: Option<Matcher>,
    unless_after: Option<Matcher>,
}

impl Rule {
    pub(super) fn new(entry: Entry, terms: &Terms) -> Result<Self> {
        let matcher = |source: &String| terms.parse(source).map(Matcher::new);
        let ending_here = entry.unless_before.map(|source| format!("(?:{source})$"));
        let starting_here = entry.unless_after.map(|source| format!("^(?:{source})"));
        Ok(Self {
            matchers: entry
                .pattern
                .as_slice()
                .iter()
                .map(matcher)
                .collect::<Result<_>>()
                .context("pattern")?,
            verbatim: Vec::new(),
            unless_before: ending_here.as_ref().map(matcher).transpose().context("unless_before")?,
            unless_after: starting_here.as_ref().map(matcher).transpose().context("unless_after")?,
            id: entry.id,
            severity: entry.severity,
            why: entry.why,
            examples: entry.examples,
            counter_examples: entry.counter_examples,
        })
    }

    /// A firm's rule, which is compiled at once so that any fault shows before the scan starts.
    pub(super) fn from_firm(entry: Entry, terms: &Terms) -> Result<Self> {
        let is_id_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        ensure!(
            !entry.id.is_empty() && entry.id.bytes().all(is_id_byte),
            "an id is letters, digits, `.`, `_` and `-`"
        );
        let sources = entry.pattern.as_slice().to_vec();
        ensure!(!sources.is_empty(), "it has no `pattern`");
        let mut rule = Self::new(entry, terms)?;
        rule.compile()?;
        ensure!(
            !rule.matchers.iter().any(|matcher| matcher.regex().is_match("")),
            "its pattern matches an empty text"
        );
        let mut builder = Regex::builder();
        builder.syntax(syntax::Config::new().case_insensitive(true).multi_line(true).crlf(true));
        for source in sources.iter().filter(|source| term_uses(source).next().is_none()) {
            rule.verbatim.push(builder.build(source).context("pattern")?);
        }
        Ok(rule)
    }

    pub(super) fn compile(&self) -> Result<()> {
        for matcher in self.matchers.iter().chain(&self.unless_before).chain(&self.unless_after) {
            let regex = matcher.compile()?;
            matcher.regex.get_or_init(|| regex);
        }
        Ok(())
    }

    /// What one of the rule's patterns matches in a window of folded text.
    pub(super) fn find_folded(
        &self,
        matcher: usize,
        text: &str,
        window: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let matches = self.matchers[matcher].regex().find_iter(Input::new(text).range(window));
        matches.map(|found| trim(text, found.range())).filter(|range| {
            let (before, after) = surroundings(text, range);
            !range.is_empty() && !self.is_excused(before, after)
        })
    }

    pub(super) fn find_verbatim(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let matches = self.verbatim.iter().flat_map(move |regex| regex.find_iter(text));
        matches.map(|found| found.range()).filter(|range| {
            let (before, after) = surroundings(text, range);
            !range.is_empty() && !self.is_excused(fold(before).text(), fold(after).text())
        })
    }

    fn is_excused(&self, before: &str, after: &str) -> bool {
        let excuses =
            |unless: &Option<Matcher>, text| unless.as_ref().is_some_and(|it| it.regex().is_match(text));
        excuses(&self.unless_before, before) || excuses(&self.unless_after, after)
    }
}

fn surroundings<'a>(text: &'a str, range: &Range<usize>) -> (&'a str, &'a str) {
    let start = text.floor_char_boundary(range.start.saturating_sub(EXCUSE_REACH));
    (&text[start..range.start], &text[range.end..text.floor_char_boundary(range.end + EXCUSE_REACH)])
}

/// Leaves out the punctuation that a pattern matched only to find the edge of a clause.
fn trim(text: &str, range: Range<usize>) -> Range<usize> {
    let is_edge = |c: char| c.is_whitespace() || ".,;:!?\"'()".contains(c);
    let rest = text[range.clone()].trim_start_matches(is_edge);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_edge).len()
}

/// A pattern that is compiled when a text first needs it. Most never are.
pub(super) struct Matcher {
    pub pattern: Pattern,
    regex: OnceLock<Regex>,
}

impl Matcher {
    fn new(pattern: Pattern) -> Self {
        Self { pattern, regex: OnceLock::new() }
    }

    fn compile(&self) -> Result<Regex> {
        let hir = self.pattern.to_hir();
        // Loosened words hold no literal to look for, and most of what could be built is never used.
        let config =
            Regex::config().auto_prefilter(self.pattern.starts_with_symbol()).onepass(false).backtrack(false);
        Regex::builder().configure(config).build_from_hir(&hir).context("its pattern is too large")
    }

    fn regex(&self) -> &Regex {
        self.regex
            .get_or_init(|| self.compile().expect("firm rules compile on loading, built-in ones in a test"))
    }
}
