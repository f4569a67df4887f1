//! What Internet mail and Outlook's items share: plain bodies, attachments and inline pictures.

use super::smime::{self, Envelope};
use super::uuencode;
use crate::exhibit::{Concealment, Document, Field, Gap};
use crate::extract::Context;
use crate::extract::embedded::{self, Embedded};
use crate::extract::prose::{WordPairs, mentions, words};

const PGP_ARMOUR: &str = "-----BEGIN PGP MESSAGE-----";
/// A shorter paragraph is a greeting or a caption, which converters add and drop freely.
const FEWEST_WORDS_COMPARED: usize = 8;
/// "Your program cannot show HTML; open this in a browser", at its longest.
const NOTICE_WORDS: usize = 40;
/// When this many paragraphs differ, and they are most of the text, it was written separately.
const REWRITTEN_PARAGRAPHS: usize = 3;

/// Holds back what can be judged only once the formatted body has been read.
#[derive(Default)]
pub struct Bodies {
    /// Each plain text, and whether mail programs show a formatted alternative in its place.
    plain: Vec<(String, bool)>,
    inline: Vec<Embedded>,
}

impl Bodies {
    pub fn add_plain(&mut self, text: &str, is_alternative: bool) {
        self.plain.push((text.replace("\r\n", "\n"), is_alternative));
    }

    pub fn add_file(
        &mut self,
        mut file: Embedded,
        is_inline: bool,
        document: &mut Document,
        context: &mut Context,
    ) -> Result<(), Gap> {
        match smime::open(&file.bytes) {
            Some(Envelope::Signature) => {
                document.field(Field::Metadata).push_line(&file.name);
                return Ok(());
            }
            Some(Envelope::Signed(content)) => file = Embedded { name: file.name + ".eml", bytes: content },
            Some(Envelope::Encrypted) => document.add_gap(encrypted("S/MIME")),
            None if file.bytes.trim_ascii_start().starts_with(PGP_ARMOUR.as_bytes()) => {
                document.add_gap(encrypted("PGP"));
            }
            None if is_inline => {
                document.field(Field::Metadata).push_line(&file.name);
                self.inline.push(file);
                return Ok(());
            }
            None => {}
        }
        context.member(&file.name, file.bytes)
    }

    pub fn finish(self, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
        for (text, is_alternative) in &self.plain {
            let (text, files) = uuencode::extract(text);
            if *is_alternative && words(text_of(document, Field::HtmlBody)).next().is_some() {
                push_alternative(&text, document);
            } else {
                push_plain(&text, Field::Body, document);
            }
            files.into_iter().try_for_each(|file| context.member(&file.name, file.bytes))?;
        }
        let has_text = [Field::Body, Field::HtmlBody]
            .iter()
            .any(|&field| words(text_of(document, field)).next().is_some());
        if has_text {
            embedded::read_inline(self.inline, document, context)
        } else {
            embedded::read_all(self.inline, document, context)
        }
    }
}

fn text_of(document: &Document, field: Field) -> &str {
    document.segments().iter().find(|segment| segment.field == field).map_or("", |segment| segment.text())
}

fn encrypted(scheme: &str) -> Gap {
    Gap::encrypted(format!("encrypted with {scheme}; decrypt it and scan the copy"))
}

pub fn push_plain(text: &str, field: Field, document: &mut Document) {
    note_pgp(text, document);
    document.field(field).push_line(text);
}

fn note_pgp(text: &str, document: &mut Document) {
    let starts_line = |at: usize| at == 0 || text[..at].ends_with('\n');
    if memchr::memmem::find_iter(text.as_bytes(), PGP_ARMOUR).any(starts_line) {
        document.add_gap(encrypted("PGP"));
    }
}

/// Appends the plain alternative of a formatted body. Extractors prefer it and people never see it,
/// so a paragraph that only it holds is concealed.
fn push_alternative(text: &str, document: &mut Document) {
    note_pgp(text, document);
    let mut formatted = WordPairs::default();
    [Field::HtmlBody, Field::AltText, Field::Subject]
        .into_iter()
        .for_each(|field| formatted.add(text_of(document, field)));
    let is_extra = |paragraph: &str| {
        words(paragraph).count() >= FEWEST_WORDS_COMPARED && formatted.share_of(paragraph) < 0.3
    };
    let paragraphs: Vec<_> =
        text.split_inclusive("\n\n").map(|paragraph| (paragraph, is_extra(paragraph))).collect();
    let extras = || paragraphs.iter().filter(|(_, is_extra)| *is_extra).map(|(paragraph, _)| paragraph.len());
    let is_rewritten = extras().count() >= REWRITTEN_PARAGRAPHS && 2 * extras().sum::<usize>() > text.len();
    let body = document.field(Field::Body).end_line();
    for (paragraph, is_extra) in paragraphs {
        let concealment = is_extra.then(|| Concealment {
            ordinary: is_rewritten || is_notice(paragraph),
            ..Concealment::new("only in the plain-text alternative")
        });
        body.push_run(paragraph, concealment);
    }
    body.end_line();
}

/// Whether a paragraph is about the mail itself.
fn is_notice(paragraph: &str) -> bool {
    words(paragraph).count() <= NOTICE_WORDS
        && mentions(paragraph, &["html", "browser", "unsubscribe", "mime"])
}
