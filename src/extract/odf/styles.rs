//! The properties that OpenDocument styles give to text, shapes, cells and pages.

use rustc_hash::FxHashMap;

use crate::exhibit::Appearance;
use crate::extract::office::inherit::{self, Inherit, properties};
use crate::extract::office::paint::{Paint, css_colour, points, share, width_scale};
use crate::extract::office::paragraph::{CLIPPED, HIDDEN_TEXT, OFF_PAGE, Page};
use crate::extract::office::sheet::THINNEST_PT;
use crate::extract::office::tree::{Node, local};

/// The name under which a family's default style is kept.
const DEFAULT: &str = "";
/// An indent of this much puts text beyond the edge of a letter or A4 page.
const FARTHEST_INDENT_PT: f32 = 612.0;

properties! {
    pub struct Format {
        /// [`Paint::Varied`] when it is automatic.
        ink: Paint,
        opacity: f32,
        size_pt: f32,
        /// A size that is relative to the inherited one.
        size_share: f32,
        /// The size of a superscript or subscript.
        script_share: f32,
        scale: f32,
        spacing_pt: f32,
        vanish: bool,
        highlight: Paint,
        paragraph_fill: Paint,
        line_pt: f32,
        indent_pt: f32,
        /// The background of a cell, frame, section or page.
        background: Paint,
        /// A shape's kind of fill, with a stand-in for the colour of a solid one.
        fill_kind: Paint,
        fill_colour: Paint,
        fill_opacity: f32,
        /// Whether a table or slide is switched off.
        is_hidden: bool,
        /// A row's height or a column's width.
        extent_pt: f32,
        is_behind_text: bool,
        /// Whether a cell's number format shows no text.
        hides_text: bool,
    }
}

impl Format {
    /// How text looks, before its background is known.
    pub fn appearance(&self) -> Appearance {
        let shrunk = self.size_share.unwrap_or(1.0) * self.script_share.unwrap_or(1.0);
        let causes = [
            (self.vanish == Some(true), HIDDEN_TEXT),
            (self.indent_pt.is_some_and(|indent| indent.abs() > FARTHEST_INDENT_PT), OFF_PAGE),
            (self.line_pt.is_some_and(|line| line < THINNEST_PT), CLIPPED),
        ];
        Appearance {
            // LibreOffice writes an opacity of 0 beside the automatic colour, and ignores it.
            opacity: self.opacity.filter(|_| self.ink != Some(Paint::Varied)).unwrap_or(1.0),
            size_pt: Some(self.size_pt.unwrap_or(12.0) * shrunk),
            width_scale: width_scale(self.scale, self.spacing_pt, self.size_pt),
            hidden_by: causes.into_iter().find_map(|(applies, how)| applies.then_some(how)),
            ..self.ink.unwrap_or(Paint::Varied).as_ink()
        }
    }

    /// What the styled shape, cell, section or page is filled with.
    pub fn fill(&self) -> Paint {
        let fill = match self.fill_kind {
            Some(Paint::Solid(..)) => self.fill_colour.unwrap_or(Paint::Varied),
            Some(Paint::Varied) => Paint::Varied,
            _ => self.background.unwrap_or_default(),
        };
        fill.with_opacity(self.fill_opacity.unwrap_or(1.0))
    }

    fn of(style: Node) -> Self {
        let mut format = Self::default();
        for properties in style.children() {
            let group = properties.name().trim_end_matches("-properties");
            for (name, value) in properties.attributes() {
                match group {
                    "text" => format.set_for_text(local(name), value),
                    "paragraph" => format.set_for_paragraph(local(name), value),
                    _ => format.set_for_area(local(name), value),
                }
            }
            if properties.is_set("use-window-font-color") {
                format.ink = Some(Paint::Varied);
            }
            if properties.child("background-image").is_some_and(|image| image.attr("href").is_some()) {
                format.background = Some(Paint::Varied);
            }
        }
        format
    }

    fn set_for_text(&mut self, name: &str, value: &str) {
        match name {
            "color" => (self.ink, self.opacity) = (Some(paint(value)), self.opacity.or(Some(1.0))),
            "opacity" => self.opacity = share(value, 1.0),
            "font-size" if value.ends_with('%') => self.size_share = share(value, 1.0),
            "font-size" => (self.size_pt, self.size_share) = (points(value, 1.0), Some(1.0)),
            "text-position" => {
                self.script_share = value.split(' ').nth(1).and_then(|size| share(size, 100.0))
            }
            "text-scale" => self.scale = share(value, 100.0),
            "letter-spacing" => self.spacing_pt = points(value, 1.0).or(Some(0.0)),
            "display" => self.vanish = Some(value != "true"),
            "background-color" => self.highlight = Some(paint(value)),
            _ => {}
        }
    }

    fn set_for_paragraph(&mut self, name: &str, value: &str) {
        match name {
            "background-color" => self.paragraph_fill = Some(paint(value)),
            "line-height" => self.line_pt = points(value, 1.0).or(Some(f32::INFINITY)),
            "margin-left" => self.indent_pt = points(value, 1.0),
            _ => {}
        }
    }

    fn set_for_area(&mut self, name: &str, value: &str) {
        match name {
            "background-color" => self.background = Some(paint(value)),
            "fill" => {
                self.fill_kind = Some(match value {
                    "none" => Paint::Clear,
                    "solid" => paint("white"),
                    _ => Paint::Varied,
                });
            }
            "fill-color" => self.fill_colour = Some(paint(value)),
            "opacity" => self.fill_opacity = share(value, 1.0),
            "display" | "visibility" => self.is_hidden = Some(matches!(value, "false" | "hidden")),
            "run-through" => self.is_behind_text = Some(value == "background"),
            "row-height" | "column-width" => self.extent_pt = points(value, 1.0),
            _ => {}
        }
    }
}

fn paint(colour: &str) -> Paint {
    css_colour(colour).filter(|_| colour != "transparent").map_or(Paint::Clear, Paint::opaque)
}

pub struct Styles<'a> {
    by_name: FxHashMap<(&'a str, &'a str), Format>,
    page_layouts: FxHashMap<&'a str, Page>,
}

impl<'a> Styles<'a> {
    /// The named styles of `common` with the automatic ones of `part`.
    pub fn new(common: Node<'a>, part: Node<'a>) -> Self {
        let all = || common.list("styles").chain(part.list("automatic-styles"));
        let hides_text: FxHashMap<_, _> = (all().filter(|style| style.name() == "text-style"))
            .map(|style| (style.attr("name"), style.child("text-content").is_none()))
            .collect();
        let declare = |style: Node<'a>| {
            let family = style.attr("family")?;
            let hides_text =
                style.attr("data-style-name").map(|name| hides_text.get(&Some(name)) == Some(&true));
            let parent = style.attr("parent-style-name").map(|parent| (family, parent));
            Some((
                (family, style.attr("name").unwrap_or(DEFAULT)),
                parent,
                Format { hides_text, ..Format::of(style) },
            ))
        };
        let layout = |layout: Node<'a>| {
            let properties = layout.child("page-layout-properties")?;
            let size_pt = [length(properties, "page-width")?, length(properties, "page-height")?];
            Some((
                layout.attr("name")?,
                Page { size_pt, colour: Format::of(layout).fill().on(Page::default().colour) },
            ))
        };
        Self {
            by_name: inherit::resolve(all().filter_map(declare).collect()),
            page_layouts: all().filter_map(layout).collect(),
        }
    }

    pub fn default_of(&self, family: &str) -> Format {
        self.named(family, Some(DEFAULT))
    }

    pub fn named(&self, family: &str, name: Option<&str>) -> Format {
        name.and_then(|name| self.by_name.get(&(family, name)).copied()).unwrap_or_default()
    }

    /// The format that `element` takes from the styles it names.
    pub fn of(&self, element: Node, family: &str) -> Format {
        let classes = element.attr("class-names").unwrap_or_default().split_whitespace();
        (classes.chain(element.attr("style-name")))
            .fold(Format::default(), |base, name| self.named(family, Some(name)).over(base))
    }

    pub fn page(&self, master: Node) -> Page {
        master
            .attr("page-layout-name")
            .and_then(|name| self.page_layouts.get(name))
            .copied()
            .unwrap_or_default()
    }
}

pub fn length(element: Node, attribute: &str) -> Option<f32> {
    points(element.attr(attribute)?, 1.0)
}
