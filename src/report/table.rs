//! The verdict table: the exhibits that need a person, worst first, then one summary line.

use std::cmp::Reverse;
use std::io::{self, Write};

use comfy_table::{Attribute, Cell, Color, ColumnConstraint, ContentArrangement, Width, presets};

use super::terminal::{escape_name, escape_passage};
use super::{Report, SENTENCE_ENDS};
use crate::exhibit::{Finding, Record, Verdict};
use crate::scan::Summary;

const PASSAGE_CHARS: usize = 160;
const GAP_CHARS: usize = 300;
const GAPS_LISTED: usize = 3;

pub struct Table {
    list_clean: bool,
    /// `None` when the output is no terminal, where wrapping would only hinder `grep`.
    width: Option<u16>,
    colour: bool,
    rows: Vec<Row>,
}

struct Row {
    verdict: Verdict,
    score: u32,
    name: String,
    reasons: String,
}

impl Table {
    pub fn new(list_clean: bool, width: Option<u16>, colour: bool) -> Self {
        Self { list_clean, width, colour, rows: Vec::new() }
    }
}

impl Report for Table {
    fn record(&mut self, record: &Record, _: &mut dyn Write) -> io::Result<()> {
        // A container that is flagged only through its members is named in their rows.
        let needs_a_person = !record.findings.is_empty() || !record.gaps.is_empty();
        if needs_a_person || self.list_clean && record.member.is_none() {
            let name = escape_name(&record.name());
            self.rows.push(Row {
                verdict: record.verdict(),
                score: record.score(),
                name,
                reasons: reasons(record),
            });
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        self.rows.sort_by_key(|row| Reverse((row.verdict, row.score)));
        let mut table = comfy_table::Table::new();
        table.load_style(presets::UTF8_FULL).force_no_tty().set_header([
            "Verdict",
            "Exhibit",
            "Why and where",
        ]);
        if self.colour {
            table.enforce_styling();
        }
        if let Some(width) = self.width {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
            table.set_constraints([
                ColumnConstraint::ContentWidth,
                ColumnConstraint::UpperBoundary(Width::Percentage(40)),
            ]);
        }
        for row in self.rows.drain(..) {
            table.add_row([verdict_cell(row.verdict), Cell::new(row.name), Cell::new(row.reasons)]);
        }
        if !table.is_empty() {
            table.lines().try_for_each(|line| writeln!(out, "{line}"))?;
        }
        writeln!(out, "{summary}")
    }
}

fn verdict_cell(verdict: Verdict) -> Cell {
    let cell = Cell::new(verdict);
    match verdict {
        Verdict::Hostile => cell.fg(Color::Red).add_attribute(Attribute::Bold),
        Verdict::Suspicious => cell.fg(Color::Yellow),
        Verdict::Unchecked => cell.fg(Color::Cyan),
        Verdict::Clean => cell.fg(Color::Green),
    }
}

/// Each rule with its first place, the worst passage, and what was not read.
fn reasons(record: &Record) -> String {
    let mut lines = Vec::new();
    let mut listed = Vec::new();
    for finding in &record.findings {
        let kind = (&finding.rule, finding.accepted.is_some());
        if !listed.contains(&kind) {
            listed.push(kind);
            let accepted = finding.accepted.as_ref().map(|accepted| format!(", accepted by {}", accepted.by));
            let (location, id) = (finding.location(), finding.short_id());
            lines.push(escape_name(&format!(
                "{} ({location}) #{id}{}",
                finding.rule,
                accepted.unwrap_or_default()
            )));
        }
    }
    if let Some(member) = record.worst_part().member.as_ref().filter(|_| record.member.is_none()) {
        lines.push(format!("see its member {}", escape_name(member)));
    } else if let Some(worst) = record.worst_finding() {
        lines.extend(passage(worst));
    }
    let gaps: Vec<_> = record.all_gaps().collect();
    lines.extend(gaps.iter().take(GAPS_LISTED).map(|gap| escape_passage(&gap.to_string(), GAP_CHARS)));
    if gaps.len() > GAPS_LISTED {
        lines.push(format!("and {} more gaps", gaps.len() - GAPS_LISTED));
    }
    lines.join("\n")
}

fn passage(finding: &Finding) -> impl Iterator<Item = String> {
    let rest_of_sentence = match finding.after.split_inclusive(SENTENCE_ENDS).next() {
        Some(rest) if !finding.excerpt.ends_with(SENTENCE_ENDS) => rest,
        _ => "",
    };
    let quote = match (&finding.decoded, [&finding.excerpt, rest_of_sentence].concat()) {
        (Some(decoded), _) => Some(format!("decodes to “{}”", escape_passage(decoded, PASSAGE_CHARS))),
        (None, sentence) => {
            (!sentence.is_empty()).then(|| format!("“{}”", escape_passage(&sentence, PASSAGE_CHARS)))
        }
    };
    quote.into_iter().chain(finding.concealed.as_ref().map(|how| format!("concealed: {}", escape_name(how))))
}
