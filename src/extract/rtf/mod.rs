//! Rich Text Format, as a file or as the body of an Outlook mail.

mod encapsulated;
mod look;
mod object;
#[cfg(test)]
mod tests;
mod token;
mod walk;

use self::walk::Walk;
use super::prose::push_prose;
use super::{Context, Format, Source, charset, embedded, html};
use crate::exhibit::{Document, Field, Gap};

pub fn sniff(head: &[u8]) -> Option<Format> {
    head.trim_ascii_start().starts_with(br"{\rt").then_some(Format::Rtf)
}

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let rtf = charset::without_bom(source.into_bytes()?);
    if let Some(wrapped) = encapsulated::unwrap(&rtf) {
        html::read_into(&wrapped.html, Field::HtmlBody, document, context)?;
    }
    read_laid_out(&rtf, Field::Body, document, context)
}

/// Appends a mail's body to [`Field::HtmlBody`]. Where the RTF wraps HTML, that is what Outlook shows.
pub fn read_mail_body(rtf: &[u8], document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let Some(wrapped) = encapsulated::unwrap(rtf) else {
        return read_laid_out(rtf, Field::HtmlBody, document, context);
    };
    wrapped.rest.split(';').for_each(|entry| push_prose(entry, Field::Markup, document));
    html::read_into(&wrapped.html, Field::HtmlBody, document, context)?;
    ended(wrapped.is_whole)
}

fn read_laid_out(rtf: &[u8], body: Field, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let mut walk = Walk::new(body, document);
    let is_whole = token::tokenize(rtf, &mut |token| walk.visit(token));
    walk.finish();
    let Walk { pictures, objects, .. } = walk;
    embedded::hand_over_pictures(pictures, document, context);
    let unwrap = |(object, number)| object::unwrap(object, number, document);
    let files: Vec<_> = objects.into_iter().zip(1..).filter_map(unwrap).collect();
    embedded::read_inline(files, document, context)?;
    ended(is_whole)
}

fn ended(is_whole: bool) -> Result<(), Gap> {
    is_whole.then_some(()).ok_or_else(|| Gap::corrupt("the rich text is cut off: a group is never closed"))
}
