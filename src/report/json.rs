//! Records as JSON and JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::Report;
use super::terminal::is_active;
use crate::exhibit::{Finding, Gap, Record, Verdict};
use crate::scan::Summary;
use crate::store::{SCHEMA, Tool};

/// Writes compact JSON that is safe to print and that no reader splits into more lines.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    // One write to `out`, since the serialiser makes dozens.
    let mut json = Vec::with_capacity(512);
    value.serialize(&mut Serializer::with_formatter(&mut json, EscapeActive))?;
    out.write_all(&json)
}

/// JSON itself escapes only the C0 controls.
struct EscapeActive;

impl Formatter for EscapeActive {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(fragment.as_bytes());
        }
        (fragment.chars()).try_for_each(|c| {
            if is_active(c) { write!(out, "\\u{:04x}", u32::from(c)) } else { write!(out, "{c}") }
        })
    }
}

/// A record with what is computed from it.
#[derive(Serialize)]
struct Entry<'a> {
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id_field: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    family: Option<&'a str>,
    sha256: Option<&'a str>,
    format: &'a str,
    verdict: Verdict,
    score: u32,
    rules: Vec<&'a str>,
    hidden_chars: usize,
    pictures: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    members: Option<usize>,
    excerpt: Option<String>,
    findings: &'a [Finding],
    gaps: Vec<GapEntry<'a>>,
}

#[derive(Serialize)]
struct GapEntry<'a> {
    #[serde(flatten)]
    gap: Cow<'a, Gap>,
    /// Marks a gap that repeats those in the members' own records.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_members: bool,
}

impl<'a> From<&'a Record> for Entry<'a> {
    fn from(record: &'a Record) -> Self {
        Self {
            path: &record.path,
            member: record.member.as_deref(),
            id: record.id.as_deref(),
            id_field: record.id_field.as_deref(),
            family: record.family.as_deref(),
            sha256: record.sha256.as_deref(),
            format: &record.format,
            verdict: record.verdict(),
            score: record.score(),
            rules: record.rules(),
            hidden_chars: record.hidden_chars,
            pictures: record.pictures,
            members: Some(record.members.count()).filter(|&count| count > 0),
            excerpt: record.excerpt(),
            findings: &record.findings,
            gaps: (record.all_gaps().enumerate())
                .map(|(index, gap)| GapEntry { gap, in_members: index >= record.gaps.len() })
                .collect(),
        }
    }
}

/// One record a line, each written as soon as it is known.
pub struct JsonLines(pub Tool);

impl Report for JsonLines {
    fn record(&mut self, record: &Record, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            schema: u32,
            digest: &'a str,
            version: &'a str,
            options: &'a [String],
            #[serde(flatten)]
            entry: Entry<'a>,
        }
        let Tool { digest, version, options } = &self.0;
        write_json(out, &Line { schema: SCHEMA, digest, version, options, entry: record.into() })?;
        out.write_all(b"\n")?;
        out.flush()
    }

    fn finish(&mut self, _: &Summary, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// One object. The summary comes last, so that no record has to be held.
pub struct Json {
    tool: Tool,
    begun: bool,
}

impl Json {
    pub fn new(tool: Tool) -> Self {
        Self { tool, begun: false }
    }

    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.begun = true;
        write!(out, "{{\"schema\":{SCHEMA},\"tool\":")?;
        write_json(out, &self.tool)?;
        out.write_all(b",\"exhibits\":[\n")
    }
}

impl Report for Json {
    fn record(&mut self, record: &Record, out: &mut dyn Write) -> io::Result<()> {
        if self.begun { out.write_all(b",\n") } else { self.begin(out) }?;
        write_json(out, &Entry::from(record))
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        if !self.begun {
            self.begin(out)?;
        }
        out.write_all(b"\n],\"summary\":")?;
        write_json(out, summary)?;
        out.write_all(b"}\n")
    }
}
