//! One document's whole text as a machine reads it, then its findings underlined in their lines.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::terminal::{escape, escape_name, escape_passage};
use crate::detect::rules::RuleSet;
use crate::exhibit::{Document, Field, Finding, Record, Segment, Severity};

const HEADING: Style = Style::new().bold();
const LABEL: Style = AnsiColor::Cyan.on_default();
const FOUND: Style = AnsiColor::Red.on_default().bold().underline();

/// Writes with terminal styles, which the caller strips for a pipe. The marks survive that.
pub fn show(record: &Record, document: &Document, rules: &RuleSet, out: &mut dyn Write) -> io::Result<()> {
    let name = escape_name(&record.name());
    writeln!(out, "{HEADING}==> {name} ({}): {}{HEADING:#}", record.format, record.verdict())?;
    let has_text = |segment: &&Segment| segment.field != Field::Filename && !segment.text().trim().is_empty();
    for segment in document.segments().iter().filter(has_text) {
        writeln!(out, "{LABEL}[{}]{LABEL:#}", segment.field)?;
        write_text(segment, &record.findings, out)?;
    }
    for finding in &record.findings {
        writeln!(out, "\n{}", underlined(finding, rules))?;
    }
    for gap in &record.gaps {
        writeln!(out, "\n{HEADING}not read{HEADING:#}: {}", escape_name(&gap.to_string()))?;
    }
    writeln!(out)
}

/// What happens at an offset of the text, in the order in which it is written there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Mark<'a> {
    FindingEnds,
    ConcealedEnds,
    Page(u32),
    ConcealedBegins(&'a str),
    FindingBegins,
}

fn marks<'a>(segment: &'a Segment, findings: &[Finding]) -> Vec<(usize, Mark<'a>)> {
    let mut pages: Vec<_> =
        segment.places().iter().filter_map(|(at, place)| Some((*at, place.page?))).collect();
    pages.dedup_by_key(|(_, page)| *page);
    let mut marks: Vec<_> = pages.into_iter().map(|(at, page)| (at, Mark::Page(page))).collect();
    for stretch in segment.concealed() {
        marks.push((stretch.range.start, Mark::ConcealedBegins(&stretch.concealment.how)));
        marks.push((stretch.range.end, Mark::ConcealedEnds));
    }
    for finding in
        findings.iter().filter(|finding| finding.field == segment.field && finding.start < finding.end)
    {
        marks.extend([(finding.start, Mark::FindingBegins), (finding.end, Mark::FindingEnds)]);
    }
    marks.sort();
    marks
}

fn write_text(segment: &Segment, findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    let text = segment.text();
    let (mut written, mut open_findings) = (0, 0);
    for (at, mark) in marks(segment, findings) {
        let style = if open_findings > 0 { FOUND } else { Style::new() };
        write!(out, "{style}{}{style:#}", escape(&text[written..at]))?;
        written = at;
        match mark {
            Mark::FindingBegins => open_findings += 1,
            Mark::FindingEnds => open_findings -= 1,
            Mark::Page(page) => writeln!(out, "{LABEL}[page {page}]{LABEL:#}")?,
            Mark::ConcealedBegins(how) => write!(out, "{LABEL}[concealed: {}] {LABEL:#}", escape_name(how))?,
            Mark::ConcealedEnds => write!(out, "{LABEL} [end of concealed text]{LABEL:#}")?,
        }
    }
    write!(out, "{}{}", escape(&text[written..]), if text.ends_with('\n') { "" } else { "\n" })
}

fn underlined(finding: &Finding, rules: &RuleSet) -> String {
    let before = escape(finding.before.rsplit(['\n', '\r']).next().unwrap_or_default());
    let after = escape(finding.after.split(['\n', '\r']).next().unwrap_or_default());
    let passage = escape(&finding.excerpt);
    let span = before.len()..before.len() + passage.len();
    let snippet = Snippet::source([before, passage, after].concat())
        .line_start(finding.line)
        .annotation(AnnotationKind::Primary.span(span).label(escape_name(&finding.location())));

    let facts =
        [("concealed", &finding.concealed), ("decodes to", &finding.decoded), ("measured", &finding.detail)];
    let notes = facts.into_iter().filter_map(|(name, fact)| {
        Some(Level::NOTE.with_name(name).message(escape_passage(fact.as_ref()?, usize::MAX)))
    });
    let level = if finding.severity == Severity::High { Level::ERROR } else { Level::WARNING };
    let title = level
        .with_name(finding.severity.to_string())
        .primary_title(rules.why(&finding.rule).unwrap_or_default());
    Renderer::styled().render(&[title.id(&finding.rule).element(snippet).elements(notes)])
}
