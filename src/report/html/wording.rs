//! The report's plain words, which state facts and never intent.

use std::borrow::Borrow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::exhibit::{Field, Finding, GapReason, Record};
use crate::report::terminal::{escape, escape_name};

/// Exhibit text with whatever hides or reorders spelled out, and long runs of that counted.
pub fn visible(text: &str) -> String {
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(<U\+[0-9A-F]+>)(?:<U\+[0-9A-F]+>){4,}").expect("the pattern is fixed")
    });
    let count = |run: &Captures| {
        format!("{}<and {} more unseen characters>", &run[1], run[0].matches('<').count() - 1)
    };
    RUN.replace_all(&escape(text), count).into_owned()
}

pub fn name_of(record: &Record) -> String {
    escape_name(record.id.as_deref().unwrap_or(&record.path))
}

/// "12,345"
pub fn grouped(count: impl Borrow<usize>) -> String {
    indicatif::HumanCount(*count.borrow() as u64).to_string()
}

/// "1 exhibit", "2 exhibits"
pub fn counted(count: impl Borrow<usize>, noun: &str) -> String {
    let count = *count.borrow();
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "In a comment, page 3, line 12"
pub fn location(record: &Record, finding: &Finding) -> String {
    let field = match finding.field {
        Field::Body if record.format == Record::PRODUCED => "the extracted text",
        Field::Body if record.format == Record::LOAD_FILE => "the load file, outside any document",
        Field::Metadata if record.format == Record::PRODUCED && finding.page.is_none() => {
            "the load file's fields"
        }
        Field::Body => "the text",
        Field::Filename => "the name",
        Field::Subject => "the subject line",
        Field::DisplayName => "a sender's or recipient's name",
        Field::HtmlBody => "the formatted text of the mail",
        Field::Cell => "a cell",
        Field::Ocr => "a picture of text, read by OCR",
        Field::Header => "a page header",
        Field::Footer => "a page footer",
        Field::Footnote => "a footnote or endnote",
        Field::TextBox => "a text box",
        Field::Comment => "a comment",
        Field::TrackedChange => "a tracked change",
        Field::SpeakerNotes => "the speaker's notes",
        Field::Annotation => "an annotation",
        Field::FormValue => "a form field",
        Field::AltText => "the description of a picture",
        Field::ActualText => "text that software reads in place of what is drawn",
        Field::Markup => "source code that is not displayed",
        Field::Metadata => "the file's properties",
    };
    let location = finding.location();
    escape_name(&format!("In {field}{}", &location[finding.field.to_string().len()..]))
}

pub fn cause(reason: &GapReason) -> &'static str {
    match reason {
        GapReason::Encrypted => "Locked with a password",
        GapReason::Corrupt => "Damaged or inconsistent",
        GapReason::Unsupported => "In a format that docketscan does not read",
        GapReason::NeedsOcr => "Pictures of text that were not read",
        GapReason::Unreadable => "Not opened",
        GapReason::Missing => "Missing",
        GapReason::Limit => "Too large to read in full",
        GapReason::Timeout => "Too slow to read",
        GapReason::JudgeFailed => "No usable answer from the language model",
    }
}
