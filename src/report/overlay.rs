//! Overlays: one row for each document, to import into a review platform or open in a spreadsheet.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;

use super::Report;
use super::terminal::{escape_name, escape_passage};
use crate::exhibit::{Record, Verdict};
use crate::scan::Summary;

const COLUMNS: [&str; 9] = [
    "DS_VERDICT",
    "DS_SCORE",
    "DS_RULES",
    "DS_LOCATION",
    "DS_CONCEALED",
    "DS_EXCERPT",
    "DS_GAPS",
    "DS_ACCEPTED",
    "DS_SHA256",
];
const EXCERPT_CHARS: usize = 500;
const GAP_CHARS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum OverlayStyle {
    Csv,
    /// Concordance's delimiters.
    Dat,
}

/// Rows are held to the end: an import fails or overwrites a verdict if an identifier comes twice.
pub struct Overlay {
    style: OverlayStyle,
    id_field: Option<String>,
    documents: Vec<Row>,
    by_id: HashMap<Box<str>, usize>,
    /// Exhibits without an identifier, which are written only if none has one.
    files: Vec<Row>,
    /// Accepted findings in the current file and its members.
    accepted: usize,
    repeats: usize,
    altered_ids: usize,
}

struct Row {
    rank: (Verdict, u32),
    line: Box<str>,
}

impl Overlay {
    pub fn new(style: OverlayStyle) -> Self {
        Self {
            style,
            id_field: None,
            documents: Vec::new(),
            by_id: HashMap::new(),
            files: Vec::new(),
            accepted: 0,
            repeats: 0,
            altered_ids: 0,
        }
    }

    fn row(&mut self, record: &Record) -> Row {
        let id = record.id.as_deref().unwrap_or(&record.path);
        // No spreadsheet evaluates a cell that starts with þ, so a DAT keeps even an odd identifier.
        let key = if self.style == OverlayStyle::Dat { escape_name(id) } else { inert(id) };
        self.altered_ids += usize::from(key != id);
        let worst = record.worst_finding();
        let member = record.worst_part().member.as_ref().map(|member| format!("{member}: "));
        let passage = worst.and_then(|worst| worst.decoded.clone()).or_else(|| record.excerpt());
        let gaps: Vec<_> = record.all_gaps().map(|gap| gap.to_string()).collect();
        let facts = [
            record.verdict().to_string(),
            record.score().to_string(),
            record.rules().join("; "),
            worst.map(|worst| member.unwrap_or_default() + &worst.location()).unwrap_or_default(),
            worst.and_then(|worst| worst.concealed.clone()).unwrap_or_default(),
            escape_passage(&passage.unwrap_or_default(), EXCERPT_CHARS),
            escape_passage(&gaps.join("; "), GAP_CHARS),
            std::mem::take(&mut self.accepted).to_string(),
            record.sha256.clone().unwrap_or_default(),
        ];
        Row { rank: (record.verdict(), record.score()), line: self.line(key, &facts).into() }
    }

    fn line(&self, key: String, facts: &[impl AsRef<str>]) -> String {
        let (delimiter, quote) = if self.style == OverlayStyle::Dat { ("\u{14}", "þ") } else { (",", "\"") };
        let cells = std::iter::once(key).chain(facts.iter().map(|fact| inert(fact.as_ref())));
        let doubled = quote.repeat(2);
        let quoted: Vec<_> =
            cells.map(|cell| [quote, &cell.replace(quote, &doubled), quote].concat()).collect();
        quoted.join(delimiter) + "\r\n"
    }
}

impl Report for Overlay {
    fn record(&mut self, record: &Record, _: &mut dyn Write) -> io::Result<()> {
        self.accepted += record.findings.iter().filter(|finding| finding.accepted.is_some()).count();
        if record.member.is_some() {
            return Ok(());
        }
        let row = self.row(record);
        match record.id.as_deref().map(|id| self.by_id.entry(id.into())) {
            None if record.format == Record::LOAD_FILE && record.verdict() == Verdict::Clean => {}
            None => self.files.push(row),
            Some(Entry::Vacant(first)) => {
                first.insert(self.documents.len());
                self.documents.push(row);
                self.id_field = self.id_field.take().or_else(|| record.id_field.as_deref().map(Into::into));
            }
            Some(Entry::Occupied(first)) => {
                self.repeats += 1;
                let first = &mut self.documents[*first.get()];
                if row.rank > first.rank {
                    *first = row;
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let (key, rows) = match &self.documents {
            documents if documents.is_empty() => ("Path", &self.files),
            documents => (self.id_field.as_deref().unwrap_or("Control Number"), documents),
        };
        // A DAT's own delimiters are not ASCII, and the importers that take one go by this mark.
        let byte_order_mark = if self.style == OverlayStyle::Dat { "\u{feff}" } else { "" };
        write!(out, "{byte_order_mark}{}", self.line(inert(key), &COLUMNS))?;
        rows.iter().try_for_each(|row| out.write_all(row.line.as_bytes()))
    }

    fn notes(&self) -> Vec<String> {
        let left_out = if self.documents.is_empty() { &[][..] } else { &self.files };
        let not_clean = left_out.iter().filter(|row| row.rank.0 != Verdict::Clean).count();
        let notes = [
            (
                left_out.len(),
                format!(
                    "exhibits without a Bates number, which the overlay leaves out ({not_clean} not clean)"
                ),
            ),
            (self.repeats, "repeated identifiers, whose rows have the worse verdict".into()),
            (
                self.altered_ids,
                "identifiers escaped to be safe in a spreadsheet, which will not match on import".into(),
            ),
        ];
        notes
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{what}: {count}"))
            .collect()
    }
}

/// The one way by which text reaches a cell: on one line, and never as a formula. Where `;` is the
/// list separator, a spreadsheet starts a new cell after one.
fn inert(text: &str) -> String {
    static FORMULA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(^|;)([\s"]*[=+@＝＋＠－-])"#).expect("the pattern is fixed"));
    FORMULA.replace_all(&escape_name(text), "$1'$2").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_is_a_formula_or_breaks_its_row() {
        let cases = [
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("a;-2", "a;'-2"),
            ("\t=1", "<U+0009>=1"),
            ("a\r\nb\u{14}", "a<U+000A>b<U+0014>"),
            ("ABC-001", "ABC-001"),
        ];
        cases.into_iter().for_each(|(text, cell)| assert_eq!(inert(text), cell));
    }
}
