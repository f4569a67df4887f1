//! Walks the tree in reading order, and sends each text to its field.

use percent_encoding::percent_decode_str;

use super::cause::{Hidden, Role, Roles};
use super::css::{Cascade, Style};
use super::tree::{Content, Element, NodeId, ROOT, Tree};
use crate::exhibit::{Document, Field, Gap};
use crate::extract::prose::{has_prose, push_prose};

/// What a page shows, or would show if nothing were hidden.
#[derive(Default)]
pub struct Page<'a> {
    pub text: String,
    pub hidden: Vec<Hidden>,
    /// The `data:` addresses of the pictures and files that the page carries.
    pub embedded: Vec<&'a str>,
}

#[derive(Clone, Copy)]
struct Inherited {
    style: Style,
    role: Role,
    keeps_spacing: bool,
}

enum Step {
    Enter(NodeId, Inherited),
    Separate(Separator),
}

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Cell,
    /// Ends the line, if one has begun.
    Block,
    /// Ends the line, even an empty one.
    LineBreak,
    Paragraph,
}

impl<'a> Page<'a> {
    /// Lays out the body's text. All other text goes straight to its field of `document`.
    pub fn read(tree: &'a Tree, is_mail: bool, document: &mut Document) -> Self {
        let mut page = Self::default();
        let (mut cascade, roles) = (Cascade::new(tree), Roles::new(tree, !is_mail));
        let children = |id: NodeId, inherited| {
            tree.nodes[id].children.iter().rev().map(move |&child| Step::Enter(child, inherited))
        };
        let outermost = Inherited { style: Style::PAGE, role: Role::Content, keeps_spacing: false };
        let mut steps: Vec<Step> = children(ROOT, outermost).collect();
        while let Some(step) = steps.pop() {
            let (id, parent) = match step {
                Step::Enter(id, parent) => (id, parent),
                Step::Separate(separator) => {
                    page.separate(separator);
                    continue;
                }
            };
            match &tree.nodes[id].content {
                Content::Text(text) => page.push_text(text, &parent),
                Content::Comment(text) => push_comment(text, document),
                Content::Element(element) => {
                    page.read_attributes(element, document);
                    if read_undisplayed(tree, id, element, document) {
                        continue;
                    }
                    let inherited = Inherited {
                        style: cascade.style_of(id, element, &parent.style),
                        role: roles.of(element, parent.role),
                        keeps_spacing: parent.keeps_spacing
                            || matches!(&*element.name, "pre" | "textarea" | "xmp" | "plaintext"),
                    };
                    if let Some(separator) = separator_around(element, &inherited) {
                        page.separate(separator);
                        steps
                            .extend((separator != Separator::LineBreak).then_some(Step::Separate(separator)));
                    }
                    steps.extend(children(id, inherited));
                }
            }
        }
        if cascade.is_exhausted() {
            document.add_gap(Gap::limit("its style sheets are too intricate to tell what they hide"));
        }
        page
    }

    fn separate(&mut self, separator: Separator) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push_str(match (separator, self.text.as_bytes()) {
            (_, [] | [.., b'\n', b'\n']) => "",
            (Separator::Block, [.., b'\n']) | (Separator::Cell, [.., b'\n' | b'\t']) => "",
            (Separator::Cell, _) => "\t",
            (Separator::Block | Separator::LineBreak, _) | (Separator::Paragraph, [.., b'\n']) => "\n",
            (Separator::Paragraph, _) => "\n\n",
        });
    }

    fn push_text(&mut self, text: &str, inherited: &Inherited) {
        let start = self.text.len();
        if inherited.keeps_spacing {
            self.text.push_str(text);
        } else {
            for (index, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
                if index > 0 && self.text.ends_with(|c: char| !c.is_ascii_whitespace()) {
                    self.text.push(' ');
                }
                self.text.push_str(word);
            }
        }
        let added = &self.text[start..];
        let range = self.text.len() - added.trim_start().len()..start + added.trim_end().len();
        if range.is_empty() {
            return;
        }
        let Some(how) = inherited.style.appearance().concealment() else { return };
        match self.hidden.last_mut() {
            Some(last)
                if self.text[last.range.end..range.start].trim_start_matches([' ', '\u{a0}']).is_empty() =>
            {
                last.range.end = range.end;
                if inherited.role == Role::Content {
                    last.role = Role::Content;
                }
            }
            _ => self.hidden.push(Hidden { range, how, role: inherited.role }),
        }
    }

    fn read_attributes(&mut self, element: &'a Element, document: &mut Document) {
        for attribute in &element.attributes {
            let value = &*attribute.value;
            let field = match (&*element.name, &*attribute.name.local) {
                (_, "src" | "href" | "data") if value.starts_with("data:") && &*element.name != "link" => {
                    self.embedded.push(value);
                    continue;
                }
                (_, "alt" | "title" | "summary" | "aria-label" | "aria-description") => Field::AltText,
                ("input", "value") if element.attribute("type") != Some("hidden") => Field::FormValue,
                (_, "placeholder") => Field::FormValue,
                ("meta", "content") if is_descriptive(element) => Field::Metadata,
                (_, "href" | "src" | "action") if spells_words(value) => Field::Markup,
                // A list of class names such as `btn btn-large` only looks like a sentence.
                (_, "class") if value.contains(['-', '_']) => continue,
                _ => {
                    push_prose(value, Field::Markup, document);
                    continue;
                }
            };
            if !value.trim().is_empty() {
                document.field(field).push_line(value);
            }
        }
    }
}

/// Reads an element whose content is no part of the body, and tells whether it is one.
fn read_undisplayed(tree: &Tree, id: NodeId, element: &Element, document: &mut Document) -> bool {
    let holds_only_text =
        || tree.nodes[id].children.iter().all(|&child| matches!(tree.nodes[child].content, Content::Text(_)));
    match &*element.name {
        "script" | "style" if holds_only_text() => push_prose(&tree.own_text(id), Field::Markup, document),
        "title" | "desc" if holds_only_text() && (element.is_svg || &*element.name == "title") => {
            let field = if element.is_svg { Field::AltText } else { Field::Metadata };
            document.field(field).push_line(tree.own_text(id).trim());
        }
        _ => return false,
    }
    true
}

fn push_comment(text: &str, document: &mut Document) {
    // Declarations and Office's conditional comments are markup, not remarks.
    if text.starts_with(['[', '?']) {
        push_prose(text, Field::Comment, document);
    } else if !text.trim().is_empty() {
        document.field(Field::Comment).push_line(text.trim());
    }
}

/// Whether a `meta` element describes the document, rather than setting up the browser.
fn is_descriptive(meta: &Element) -> bool {
    meta.attribute("http-equiv").is_none() && meta.attribute("name") != Some("viewport")
}

/// Whether an address can be read as words, unlike the tracking codes that most are made of.
fn spells_words(address: &str) -> bool {
    has_prose(&percent_decode_str(address).decode_utf8_lossy().replace(['+', '-', '_', '=', '#'], " "))
}

fn separator_around(element: &Element, inherited: &Inherited) -> Option<Separator> {
    match &*element.name {
        "br" => Some(Separator::LineBreak),
        "td" | "th" | "button" => Some(Separator::Cell),
        "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "blockquote" | "pre" | "hr" | "table" => {
            Some(Separator::Paragraph)
        }
        "div" | "li" | "ul" | "ol" | "dl" | "dt" | "dd" | "tr" | "caption" | "section" | "article"
        | "aside" | "header" | "footer" | "main" | "nav" | "form" | "fieldset" | "legend" | "figure"
        | "figcaption" | "address" | "center" | "details" | "summary" | "dialog" | "option" | "textarea"
        | "template" | "noscript" | "noframes" | "iframe" | "text" => Some(Separator::Block),
        _ if inherited.style.is_block || inherited.role == Role::Data => Some(Separator::Block),
        _ => None,
    }
}
