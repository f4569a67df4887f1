//! What Internet mail and Outlook's items share: plain bodies, attachments and inline pictures.

use rustc_hash::FxHashSet;

use super::smime::{self, Envelope};
use super::{alternative, uuencode};
use crate::exhibit::{Document, Field, Gap};
use crate::extract::embedded::{self, Embedded};
use crate::extract::prose::words;
use crate::extract::{Context, html, rtf};

const PGP_ARMOUR: &str = "-----BEGIN PGP MESSAGE-----";
/// Holds back what can be judged only once the formatted body has been read.
#[derive(Default)]
pub struct Bodies {
    /// Each plain text, and whether mail programs show a formatted alternative in its place.
    plain: Vec<(String, bool)>,
    inline: Vec<Embedded>,
    /// The parts that the formatted body shows, by their `cid:` addresses.
    content_ids: FxHashSet<Vec<u8>>,
}

impl Bodies {
    pub fn add_plain(&mut self, text: &str, is_alternative: bool) {
        self.plain.push((text.replace("\r\n", "\n"), is_alternative));
    }

    pub fn read_html(
        &mut self,
        html: &str,
        document: &mut Document,
        context: &mut Context,
    ) -> Result<(), Gap> {
        self.note_content_ids(html.as_bytes());
        html::read_into(html, Field::HtmlBody, document, context)
    }

    pub fn read_rtf(
        &mut self,
        rtf: &[u8],
        document: &mut Document,
        context: &mut Context,
    ) -> Result<(), Gap> {
        self.note_content_ids(rtf);
        rtf::read_mail_body(rtf, document, context)
    }

    fn note_content_ids(&mut self, source: &[u8]) {
        let ids = memchr::memmem::find_iter(source, "cid:").filter_map(|at| {
            source[at + "cid:".len()..].split(|byte| b"\"'<>()}: \r\n".contains(byte)).next()
        });
        self.content_ids.extend(ids.map(<[u8]>::to_vec));
    }

    /// Whether the body shows the part with this `Content-ID`. Many programs give one to every attachment.
    pub fn shows(&self, content_id: &str) -> bool {
        self.content_ids.contains(content_id.trim_matches(['<', '>']).as_bytes())
    }

    pub fn add_file(
        &mut self,
        mut file: Embedded,
        is_inline: bool,
        document: &mut Document,
        context: &mut Context,
    ) -> Result<(), Gap> {
        match smime::open(&file.name, &file.bytes) {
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
        let formatted = if self.plain.is_empty() { None } else { alternative::formatted_words(document) };
        for (text, is_alternative) in &self.plain {
            let (text, files) = uuencode::extract(text);
            if *is_alternative && let Some(formatted) = &formatted {
                note_pgp(&text, document);
                alternative::push(&text, formatted, document);
            } else {
                push_plain(&text, Field::Body, document);
            }
            files.into_iter().try_for_each(|file| context.member(&file.name, file.bytes))?;
        }
        let has_text = [Field::Body, Field::HtmlBody]
            .iter()
            .any(|&field| words(document.field(field).text()).next().is_some());
        if has_text {
            embedded::read_inline(self.inline, document, context)
        } else {
            embedded::read_all(self.inline, document, context)
        }
    }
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
