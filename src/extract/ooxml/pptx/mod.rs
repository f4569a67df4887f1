//! PowerPoint presentations.

#[cfg(test)]
mod tests;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Package;
use super::drawing::{Drawing, size};
use super::links::Links;
use super::theme::Theme;
use crate::exhibit::{Document, Field, Gap, Place};
use crate::extract::Context;
use crate::extract::office::paint::Paint;
use crate::extract::office::rect::Rect;
use crate::extract::office::slide::{HIDDEN_SLIDE, Shape, Slide};
use crate::extract::office::tree::{Node, Tree};

const UNLISTED_SLIDE: &str = "slide left out of the presentation";

/// A master or a layout.
struct Template {
    tree: Tree,
    theme: Theme,
    scenery: Vec<Shape>,
    master: Option<Rc<Template>>,
}

struct Presentation<'a> {
    package: &'a mut Package,
    document: &'a mut Document,
    bounds: Option<Rect>,
    templates: FxHashMap<String, Rc<Template>>,
}

pub fn read(
    package: &mut Package,
    main: &str,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    let tree = package.xml(main, document);
    let links = Links::of(main, package, document);
    package.sweep(main, &tree, document);
    let bounds = tree.root().child("sldSz").and_then(size).map(Rect::sized);
    let mut presentation = Presentation { package, document, bounds, templates: FxHashMap::default() };
    let listed =
        tree.root().list("sldIdLst").filter_map(|slide| links.target(slide)).map(|name| (name, None));
    let unlisted = links.all("slide").map(|name| (name, Some(UNLISTED_SLIDE)));
    let mut number = 0;
    for (name, hidden_by) in listed.chain(unlisted) {
        if presentation.package.is_unread(name) || !presentation.package.has(name) {
            number += 1;
            presentation.slide(name, number, hidden_by);
            context.checkpoint(presentation.document);
        }
    }
    Ok(())
}

impl Presentation<'_> {
    fn slide(&mut self, name: &str, number: u32, hidden_by: Option<&'static str>) {
        let tree = self.package.xml(name, self.document);
        let links = Links::of(name, self.package, self.document);
        let layout = links.first("slideLayout").and_then(|layout| self.template(layout, "slideMaster"));
        let theme = layout.as_ref().map(|layout| layout.theme.clone()).unwrap_or_default();
        let theme = theme.mapped(colour_map(tree.root()));
        let (mut slide, pictures) = self.compose(tree.root(), &theme, layout.as_deref());
        slide.hidden_by = hidden_by.or((tree.root().flag("show") == Some(false)).then_some(HIDDEN_SLIDE));
        slide.write(Field::Body, Place::page(number), self.document);
        for (blip, _) in pictures.into_iter().filter(|(_, area)| slide.is_scan(*area)) {
            self.package.mark_scan(links.target(blip).unwrap_or_default(), number);
        }
        self.package.sweep(name, &tree, self.document);
        self.remarks(links.all("notesSlide"), Field::SpeakerNotes, number);
        self.remarks(links.all("comments"), Field::Comment, number);
    }

    /// Reads the notes or the comments of slide `number`.
    fn remarks<'n>(&mut self, parts: impl Iterator<Item = &'n str>, field: Field, number: u32) {
        for (name, tree) in self.package.unread_xml(parts, self.document) {
            for paragraph in tree.root().subtree().filter(|node| matches!(node.name(), "p" | "text")) {
                let piece = |node: Node| match node.name() {
                    "br" => "\n".to_owned(),
                    "fld" if node.attr("type") == Some("slidenum") => String::new(),
                    _ => node.take_text(),
                };
                let text: String = paragraph.nodes().map(piece).collect();
                if !text.trim().is_empty() {
                    self.document.field(field).enter(Place::page(number)).push_line(&text);
                }
            }
            self.package.sweep(name, &tree, self.document);
        }
    }

    /// Reads a layout or a master, once. `based_on` is the kind of link that leads to its own template.
    fn template(&mut self, name: &str, based_on: &str) -> Option<Rc<Template>> {
        if !self.package.is_unread(name) {
            return self.templates.get(name).cloned();
        }
        let tree = self.package.xml(name, self.document);
        let links = Links::of(name, self.package, self.document);
        let master = links.first(based_on).filter(|_| !based_on.is_empty());
        let master = master.and_then(|master| self.template(master, ""));
        let theme = match &master {
            Some(master) => master.theme.clone(),
            None => Theme::load(&links, self.package, self.document),
        };
        let theme = theme.mapped(colour_map(tree.root()));
        let (slide, _) = self.compose(tree.root(), &theme, master.as_deref());
        slide.write(Field::TextBox, Place::label(name), self.document);
        self.package.sweep(name, &tree, self.document);
        let template = Rc::new(Template { tree, theme, scenery: slide.as_scenery(), master });
        self.templates.insert(name.to_owned(), Rc::clone(&template));
        Some(template)
    }

    /// The shapes of `part` in front of those of its template, and its pictures.
    fn compose<'t>(
        &self,
        part: Node<'t>,
        theme: &'t Theme,
        template: Option<&'t Template>,
    ) -> (Slide, Vec<(Node<'t>, Rect)>) {
        let templates: Vec<Node> = std::iter::successors(template, |template| template.master.as_deref())
            .map(|template| template.tree.root())
            .collect();
        let background = std::iter::once(&part).chain(&templates).find_map(|part| background(*part, theme));
        let background = background.or(theme.named("bg1").map(Paint::opaque)).unwrap_or_default();
        let drawing = Drawing::read(part, theme, templates, background);
        let shown = template.filter(|_| part.flag("showMasterSp") != Some(false));
        let scenery = shown.map(|template| template.scenery.clone()).unwrap_or_default();
        (
            Slide { bounds: self.bounds, background, hidden_by: None, scenery, shapes: drawing.shapes },
            drawing.pictures,
        )
    }
}

fn colour_map(part: Node) -> Option<Node> {
    part.child("clrMap").or(part.at(&["clrMapOvr", "overrideClrMapping"]))
}

fn background(part: Node, theme: &Theme) -> Option<Paint> {
    let background = part.at(&["cSld", "bg"])?;
    match background.child("bgRef") {
        Some(reference) => Some(theme.referenced_fill(reference)),
        None => theme.fill(background.child("bgPr")?),
    }
}
