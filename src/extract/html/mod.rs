//! Web pages, SVG drawings and the HTML bodies of mail. Nothing is fetched and no script is run.

mod cause;
mod css;
mod page;
#[cfg(test)]
mod tests;
mod tree;

use self::page::Page;
use self::tree::Tree;
use super::embedded::{self, Embedded};
use super::format::has_extension;
use super::prose::words;
use super::{Context, Format, Source, charset};
use crate::exhibit::{Document, Field, Gap};

/// What only a whole page begins with.
const PAGE_OPENINGS: [&str; 5] = ["!doctype html", "html", "head", "body", "svg"];
/// What a fragment of a page may begin with. So may Markdown.
const FRAGMENT_OPENINGS: [&str; 14] = [
    "div", "p", "span", "table", "meta", "title", "style", "script", "link", "font", "center", "h1", "h2",
    "h3",
];

pub fn sniff(head: &[u8], name: &str) -> Option<Format> {
    let is_tag = |at: usize| head.get(at + 1).is_some_and(|&next| next.is_ascii_alphabetic() || next == b'!');
    if has_extension(name, &["html", "htm", "xhtml", "shtml"]) {
        return memchr::memchr_iter(b'<', head).any(is_tag).then_some(Format::Html);
    }
    let first_tag = skip_prologue(head).strip_prefix(b"<")?;
    let opens_with = |names: &[&str]| {
        names.iter().any(|name| {
            first_tag.split_at_checked(name.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(name.as_bytes())
                    && rest.first().is_some_and(|&next| next == b'>' || next.is_ascii_whitespace())
            })
        })
    };
    let is_fragment =
        || opens_with(&FRAGMENT_OPENINGS) && !has_extension(name, &["md", "xml"]) && is_mostly_tagged(head);
    (opens_with(&PAGE_OPENINGS) || is_fragment()).then_some(Format::Html)
}

/// `head` without the white space, comments and XML declaration before its first element.
fn skip_prologue(mut head: &[u8]) -> &[u8] {
    loop {
        head = head.trim_ascii_start();
        let end: &[u8] = match head {
            [b'<', b'!', b'-', b'-', ..] => b"-->",
            [b'<', b'?', ..] => b">",
            _ if head.starts_with(b"<!DOCTYPE svg") => b">",
            _ => return head,
        };
        head = memchr::memmem::find(head, end).map_or(&[], |at| &head[at + end.len()..]);
    }
}

/// Whether most lines hold a tag. In Markdown and in prose about HTML, few do.
fn is_mostly_tagged(head: &[u8]) -> bool {
    let lines = || head.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    memchr::memmem::find(head, b"</").is_some()
        && memchr::memmem::find(head, b" markdown=").is_none()
        && 3 * lines().filter(|line| line.contains(&b'<')).count() > 2 * lines().count()
}

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read_into(&charset::decode_markup(&source.into_bytes()?, "charset="), Field::Body, document, context)
}

/// Appends a page's text to `body`, which is [`Field::HtmlBody`] for a mail.
pub fn read_into(html: &str, body: Field, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let is_mail = body == Field::HtmlBody;
    let tree = Tree::parse(html);
    if tree.flattened {
        document
            .add_gap(Gap::limit("its elements nest too deep; their text was read, but not all their styles"));
    }
    if tree.is_cut_off {
        document.add_gap(Gap::corrupt("the page is cut off inside a tag"));
    }
    let page = Page::read(&tree, is_mail, document);
    cause::push_judged(&page.text, &page.hidden, is_mail, document.field(body));
    let files = page.embedded.iter().filter_map(|address| embedded::data_of(address)).enumerate();
    let files = files.map(|(index, bytes)| Embedded { name: format!("embedded-{}", index + 1), bytes });
    let is_inline = is_mail && words(&page.text).next().is_some();
    if is_inline {
        embedded::read_inline(files, document, context)
    } else {
        embedded::read_all(files, document, context)
    }
}
