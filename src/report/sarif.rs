//! SARIF 2.1.0, within what GitHub's code scanning takes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::terminal::escape_passage;
use super::{Report, write_json};
use crate::detect::rules::RuleSet;
use crate::exhibit::{Field, Finding, Gap, Record, Severity};
use crate::scan::Summary;
use crate::store::Tool;

/// GitHub refuses a run with more results than this.
const MOST_RESULTS: usize = 25_000;
/// GitHub refuses 10 MB gzipped. Half of each result is fixed text, so this much always packs to less.
const MOST_BYTES: usize = 16_000_000;
const QUOTED_CHARS: usize = 200;
const URI_ESCAPES: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Level {
    Warning,
    Error,
}

pub struct Sarif {
    tool: Tool,
    reasons: HashMap<String, String>,
    /// The rules that results refer to, with their descriptions.
    rules: BTreeMap<String, String>,
    /// Serialised, in the scan's order.
    results: Vec<(Level, Vec<u8>)>,
    /// How often each fingerprint has come up in the current file.
    occurrences: HashMap<String, usize>,
}

impl Sarif {
    pub fn new(tool: Tool, rules: &RuleSet) -> Self {
        let reasons = rules.rules().iter().map(|rule| (rule.id.clone(), rule.why.clone())).collect();
        Self { tool, reasons, rules: BTreeMap::new(), results: Vec::new(), occurrences: HashMap::new() }
    }

    fn add_finding(&mut self, record: &Record, finding: &Finding) -> io::Result<()> {
        let why =
            self.reasons.get(&finding.rule).map_or("It matches one of the firm's own rules.", String::as_str);
        self.rules.insert(finding.rule.clone(), why.into());
        let facts = [
            ("Member", record.member.as_deref()),
            ("Place", Some(&finding.location())),
            ("Concealed", finding.concealed.as_deref()),
            ("Text", Some(finding.decoded.as_deref().unwrap_or(&finding.excerpt))),
        ];
        let message = sentence(why, &facts);
        // Only in a plain text file is a line of the text a line of the file.
        let is_plain = record.format == "text" && record.member.is_none() && finding.field == Field::Body;
        let level = if finding.severity == Severity::High { Level::Error } else { Level::Warning };
        self.add(
            record,
            (&finding.rule, level),
            message,
            if is_plain { finding.line } else { 1 },
            &finding.id,
        )
    }

    fn add_gap(&mut self, record: &Record, gap: &Gap) -> io::Result<()> {
        let (rule, why) = (format!("gap.{}", gap.reason), "Part of the exhibit was not read.");
        self.rules.insert(rule.clone(), why.into());
        let message =
            sentence(why, &[("Member", record.member.as_deref()), ("Cause", Some(&gap.to_string()))]);
        self.add(record, (&rule, Level::Warning), message, 1, &rule)
    }

    fn add(
        &mut self,
        record: &Record,
        (rule, level): (&str, Level),
        message: String,
        line: usize,
        id: &str,
    ) -> io::Result<()> {
        let occurrence = self.occurrences.entry(id.into()).or_default();
        *occurrence += 1;
        let location = json!({"artifactLocation": {"uri": uri(&record.path)}, "region": {"startLine": line}});
        let result = json!({
            "ruleId": rule,
            "level": level.to_string(),
            "message": {"text": message},
            "locations": [{"physicalLocation": location}],
            "partialFingerprints": {"primaryLocationLineHash": format!("{id}:{occurrence}")},
        });
        let mut serialised = Vec::new();
        write_json(&mut serialised, &result)?;
        self.results.push((level, serialised));
        Ok(())
    }

    /// Keeps the most severe results that fit, and says how many were left out.
    fn trim(&mut self) -> usize {
        self.results.sort_by_key(|(level, _)| Reverse(*level));
        let mut bytes = 0;
        let fit = self.results.iter().take(MOST_RESULTS).take_while(|(_, result)| {
            bytes += result.len();
            bytes <= MOST_BYTES
        });
        let fit = fit.count();
        self.results.drain(fit..).count()
    }
}

impl Report for Sarif {
    fn record(&mut self, record: &Record, _: &mut dyn Write) -> io::Result<()> {
        // GitHub ignores `suppressions`, so an accepted finding has to be left out.
        for finding in record.findings.iter().filter(|finding| finding.accepted.is_none()) {
            self.add_finding(record, finding)?;
        }
        record.gaps.iter().try_for_each(|gap| self.add_gap(record, gap))?;
        if record.member.is_none() {
            self.occurrences.clear();
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let left_out = self.trim();
        let notice = format!(
            "{left_out} more results were left out to stay within GitHub's limits; see --format jsonl."
        );
        let notices =
            Vec::from_iter((left_out > 0).then(|| json!({"level": "warning", "message": {"text": notice}})));
        let rules: Vec<Value> = (self.rules.iter())
            .map(|(id, why)| json!({"id": id, "shortDescription": {"text": why}, "fullDescription": {"text": why}, "help": {"text": why}}))
            .collect();
        out.write_all(br#"{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"tool":"#)?;
        write_json(
            out,
            &json!({"driver": {"name": env!("CARGO_PKG_NAME"), "version": self.tool.version, "rules": rules}}),
        )?;
        out.write_all(br#","invocations":"#)?;
        write_json(out, &json!([{"executionSuccessful": true, "toolExecutionNotifications": notices}]))?;
        out.write_all(br#","properties":"#)?;
        write_json(out, &json!({"digest": self.tool.digest, "summary": summary}))?;
        out.write_all(br#","results":["#)?;
        for (index, (_, result)) in self.results.iter().enumerate() {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            out.write_all(result)?;
        }
        out.write_all(b"\n]}]}\n")
    }
}

/// A message with the facts that are present. Viewers read links, placeholders and some Markdown
/// in a message, so each fact is a code span and its brackets and braces are escaped.
fn sentence(why: &str, facts: &[(&str, Option<&str>)]) -> String {
    let mut message = why.to_owned();
    for (name, fact) in
        facts.iter().filter_map(|(name, fact)| Some((name, fact.filter(|fact| !fact.is_empty())?)))
    {
        let inert = escape_passage(fact, QUOTED_CHARS).replace('`', "'").replace('\\', r"\\");
        let inert = inert.replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}");
        message += &format!(" {name}: `{inert}`.");
    }
    message
}

/// A relative path stays relative, which is how GitHub finds the file in a repository.
fn uri(path: &str) -> String {
    let encoded = |path: &str| utf8_percent_encode(path, URI_ESCAPES).to_string();
    match path.as_bytes() {
        [b'/', ..] => format!("file://{}", encoded(path)),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("file:///{}{}", &path[..2], encoded(&path[2..]))
        }
        _ => encoded(path.trim_start_matches("./")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_become_valid_uris() {
        assert_eq!(uri("./in/a b#1:é.txt"), "in/a%20b%231%3A%C3%A9.txt");
        assert_eq!(uri("/in/a b"), "file:///in/a%20b");
        assert_eq!(uri("C:/in/a b"), "file:///C:/in/a%20b");
    }

    #[test]
    fn too_many_results_are_cut_and_the_cut_is_stated() {
        let mut sarif = Sarif::new(Tool::default(), &RuleSet::load(&[]).unwrap());
        sarif.results = vec![(Level::Warning, b"{}".to_vec()); MOST_RESULTS + 6];
        sarif.results.push((Level::Error, b"{\"worst\":true}".to_vec()));
        let mut out = Vec::new();
        sarif.finish(&Summary::default(), &mut out).unwrap();
        let run = &serde_json::from_slice::<Value>(&out).unwrap()["runs"][0];
        assert_eq!(
            (run["results"].as_array().unwrap().len(), &run["results"][0]["worst"]),
            (MOST_RESULTS, &json!(true))
        );
        assert!(run["invocations"].to_string().contains("7 more results"));
    }
}
