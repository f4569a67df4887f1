use serde::{Deserialize, Serialize};

/// The part of an exhibit that a text came from.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Filename,
    Subject,
    /// The names and addresses of a mail's sender and recipients.
    DisplayName,
    Body,
    /// The HTML or rich-text body of a mail, beside its plain one.
    HtmlBody,
    Cell,
    /// What OCR read from a scanned page or a picture.
    Ocr,
    /// A page header.
    Header,
    Footer,
    /// Footnotes and endnotes.
    Footnote,
    TextBox,
    Comment,
    TrackedChange,
    SpeakerNotes,
    Annotation,
    FormValue,
    AltText,
    /// A PDF's replacement text, which extractors use in place of what is drawn.
    ActualText,
    /// Link targets, scripts, formulas, field codes and attributes: source that is not displayed.
    Markup,
    /// Document properties, bookmarks and a mail's remaining header lines.
    Metadata,
}
