//! The slides of a presentation, or the pages of a drawing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, area};
use super::inline::{Inline, SHAPES};
use super::styles::{Format, Styles};
use crate::exhibit::{Document, Field, Place};
use crate::extract::Context;
use crate::extract::office::inherit::Inherit;
use crate::extract::office::paint::Paint;
use crate::extract::office::paragraph::Page;
use crate::extract::office::rect::Rect;
use crate::extract::office::slide::{HIDDEN_SHAPE, HIDDEN_SLIDE, Run, Shape, Slide};
use crate::extract::office::tree::Node;

/// Reads the slides and their masters, and gives the pictures that fill a slide with its number.
pub fn read<'a>(
    body: Node<'a>,
    styles: &Styles,
    masters: &[Node],
    master_styles: &Styles,
    document: &mut Document,
    context: &mut Context,
) -> Vec<(&'a str, u32)> {
    let mut by_name = FxHashMap::default();
    for &master in masters.iter().filter(|master| master.name() == "master-page") {
        let blank =
            Slide { bounds: Some(Rect::sized(master_styles.page(master).size_pt)), ..Slide::default() };
        let name = master.attr("name").unwrap_or_default();
        let slide = Composer::compose(master, master_styles, &blank).slide;
        slide.write(Field::TextBox, Place::label(name), document);
        by_name.insert(name, slide);
    }
    let (mut scans, no_master) = (Vec::new(), Slide::default());
    for (number, page) in (1..).zip(body.children_named("page")) {
        let master = page.attr("master-page-name").and_then(|name| by_name.get(name)).unwrap_or(&no_master);
        let Composer { slide, pictures, asides, .. } = Composer::compose(page, styles, master);
        slide.write(Field::Body, Place::page(number), document);
        scans.extend(
            pictures.into_iter().filter(|(_, area)| slide.is_scan(*area)).map(|(name, _)| (name, number)),
        );
        for (aside, field) in asides {
            document.field(field).enter(Place::page(number));
            Flow::new(styles, Page::default(), document).read(aside, field);
        }
        context.checkpoint(document);
    }
    for declaration in body.children() {
        match declaration.name() {
            "header-decl" => _ = document.field(Field::Header).push_line(&declaration.take_text()),
            "footer-decl" => _ = document.field(Field::Footer).push_line(&declaration.take_text()),
            _ => {}
        }
    }
    scans
}

struct Composer<'a, 's> {
    styles: &'s Styles<'s>,
    is_master: bool,
    animated: FxHashSet<&'a str>,
    slide: Slide,
    pictures: Vec<(&'a str, Rect)>,
    /// Notes, comments and alt text.
    asides: Vec<(Node<'a>, Field)>,
}

impl<'a, 's> Composer<'a, 's> {
    fn compose(page: Node<'a>, styles: &'s Styles, master: &Slide) -> Self {
        let format = styles.of(page, "drawing-page");
        let slide = Slide {
            bounds: master.bounds,
            background: format.fill().or(master.background),
            hidden_by: (format.is_hidden == Some(true)).then_some(HIDDEN_SLIDE),
            scenery: master.as_scenery(),
            shapes: Vec::new(),
        };
        let animated =
            page.children_named("par").flat_map(Node::subtree).filter_map(|step| step.attr("targetElement"));
        let mut composer = Self {
            styles,
            is_master: page.name() == "master-page",
            animated: animated.collect(),
            slide,
            pictures: Vec::new(),
            asides: Vec::new(),
        };
        composer.walk(page, false);
        composer
    }

    fn walk(&mut self, parent: Node<'a>, is_hidden: bool) {
        for node in parent.children() {
            let is_hidden = is_hidden || matches!(node.attr("display"), Some("none" | "printer"));
            match node.name() {
                "notes" => self.asides.push((node, Field::SpeakerNotes)),
                "annotation" => self.asides.push((node, Field::Comment)),
                "g" | "a" => self.walk(node, is_hidden),
                // A master's placeholders hold prompts that no slide shows.
                _ if self.is_master
                    && matches!(node.attr("class"), Some("title" | "outline" | "subtitle")) => {}
                name if SHAPES.contains(&name) => self.shape(node, is_hidden),
                _ => {}
            }
        }
    }

    fn shape(&mut self, node: Node<'a>, is_hidden: bool) {
        let own = self.styles.of(node, "presentation").over(self.styles.of(node, "graphic"));
        let format = self.styles.named("paragraph", node.attr("text-style-name")).over(own);
        let picture = node.child("image").filter(|_| node.child("table").is_none());
        let outline = node.child("enhanced-geometry").and_then(|geometry| geometry.attr("type"));
        let is_rectangle =
            matches!(node.name(), "frame" | "rect") || outline.is_some_and(|kind| kind.contains("rect"));
        let mut shape = Shape {
            area: area(node),
            fill: picture.map_or(own.fill(), |_| Paint::Varied),
            blocks_view: is_rectangle && !node.attr("id").is_some_and(|id| self.animated.contains(id)),
            hidden_by: is_hidden.then_some(HIDDEN_SHAPE),
            text_at_top: node.child("text-box").is_some() && node.attr("class") != Some("title"),
            paragraphs: Vec::new(),
        };
        self.paragraphs(node, format.over(self.styles.default_of("graphic")), &mut shape.paragraphs);
        self.pictures.extend(picture.and_then(|picture| picture.attr("href")).zip(shape.area));
        self.slide.shapes.push(shape);
    }

    fn paragraphs(&mut self, parent: Node<'a>, format: Format, paragraphs: &mut Vec<Vec<Run>>) {
        for node in parent.children() {
            match node.name() {
                "p" | "h" => paragraphs.push(Inline::read(node, format, self.styles).runs),
                "title" | "desc" => self.asides.push((node, Field::AltText)),
                "table" if node.attr("template-name").is_some() => {
                    self.paragraphs(
                        node,
                        Format { paragraph_fill: Some(Paint::Varied), ..format },
                        paragraphs,
                    );
                }
                "table-cell" => {
                    let cell = self.styles.of(node, "table-cell");
                    let paragraph_fill = Some(cell.fill().or(format.paragraph_fill.unwrap_or_default()));
                    self.paragraphs(node, Format { paragraph_fill, ..cell.over(format) }, paragraphs);
                }
                _ => self.paragraphs(node, format, paragraphs),
            }
        }
    }
}
