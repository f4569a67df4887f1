//! Shapes and pictures in a Word document, in DrawingML or in the older VML.

use crate::exhibit::Colour;
use crate::extract::office::backdrop::Backdrop;
use crate::extract::office::paint::{LETTER_WIDTH, Paint, css_colour, points, share};
use crate::extract::office::paragraph::{MARGIN_PT, Page};
use crate::extract::office::rect::Rect;
use crate::extract::office::slide::HIDDEN_SHAPE;
use crate::extract::office::tree::Node;
use crate::extract::ooxml::drawing::{EMU, size};
use crate::extract::ooxml::theme::Theme;

const VML_SHAPES: [&str; 5] = ["shape", "rect", "roundrect", "oval", "group"];

/// A drawing as a whole: a shape, a picture or a group.
pub struct Float<'a> {
    node: Node<'a>,
    /// From whatever the position is measured from.
    pub area: Rect,
    pub is_inline: bool,
    /// Whether `area.top` counts from the top of its paragraph, and else from the page.
    follows_paragraph: bool,
    is_hidden: bool,
    pub is_behind_text: bool,
    grows: bool,
    /// Whether it lies in front of the text, without pushing it aside.
    overlays_text: bool,
}

impl<'a> Float<'a> {
    /// The drawings below `node`.
    pub fn all_in(node: Node<'a>) -> impl Iterator<Item = Self> {
        let holders = node.subtree().filter(|node| matches!(node.name(), "drawing" | "pict"));
        holders.flat_map(Node::children).filter_map(Self::of)
    }

    pub fn of(node: Node<'a>) -> Option<Self> {
        match node.name() {
            "anchor" | "inline" => Self::of_drawing(node),
            name if VML_SHAPES.contains(&name) => Self::of_vml(node),
            _ => None,
        }
    }

    fn of_drawing(node: Node<'a>) -> Option<Self> {
        let offset = |axis| node.at(&[axis, "posOffset"]).and_then(|offset| points(&offset.peek_text(), EMU));
        let [left, top] = ["positionH", "positionV"].map(|axis| offset(axis).unwrap_or(0.0));
        let origin = node.child("positionV").and_then(|position| position.attr("relativeFrom"));
        let body = node.at(&["graphic", "graphicData", "wsp", "bodyPr"]);
        Some(Self {
            node,
            area: Rect { left, top, ..Rect::sized(size(node.child("extent")?)?) },
            is_inline: node.name() == "inline",
            follows_paragraph: matches!(origin, Some("paragraph" | "line")),
            is_hidden: node.child("docPr").is_some_and(|about| about.is_set("hidden")),
            is_behind_text: node.is_set("behindDoc"),
            grows: body.is_some_and(|body| body.child("spAutoFit").is_some()),
            overlays_text: node.child("wrapNone").is_some() && !node.is_set("behindDoc"),
        })
    }

    fn of_vml(node: Node<'a>) -> Option<Self> {
        let length = |name| css(node, name).and_then(|length| points(length, 0.75));
        let start = |margin, edge| length(margin).unwrap_or(0.0) + length(edge).unwrap_or(0.0);
        let is_inline = css(node, "position") != Some("absolute");
        let is_behind_text = css(node, "z-index").is_some_and(|level| level.starts_with('-'));
        let extent = ["width", "height"].map(|side| length(side).unwrap_or(MARGIN_PT));
        node.attr("style")?;
        Some(Self {
            node,
            area: Rect {
                left: start("margin-left", "left"),
                top: start("margin-top", "top"),
                ..Rect::sized(extent)
            },
            is_inline,
            is_behind_text,
            follows_paragraph: matches!(
                css(node, "mso-position-vertical-relative"),
                None | Some("text" | "line")
            ),
            is_hidden: css(node, "visibility") == Some("hidden"),
            grows: node.child("textbox").is_some_and(|text| css(text, "mso-fit-shape-to-text") == Some("t")),
            overlays_text: !is_inline
                && !is_behind_text
                && node.child("wrap").is_none_or(|wrap| wrap.attr("type").is_none()),
        })
    }

    /// What keeps the text inside it from view.
    pub fn hidden_by(&self, page: Page) -> Option<&'static str> {
        self.is_hidden.then_some(HIDDEN_SHAPE).or(page.hides(self.area, self.follows_paragraph, self.grows))
    }

    /// The fills of the shapes and pictures that it is made of.
    fn fills(&self, theme: &Theme) -> impl Iterator<Item = Paint> {
        self.node.subtree().filter(|_| !self.is_hidden).filter_map(|node| fill(node, theme))
    }

    /// Its fills as something that text may stand on. A picture in the line has no text on it.
    pub fn backdrops(&self, theme: &Theme) -> Vec<Backdrop> {
        let may_bear_text = !self.is_inline || self.node.find("txbxContent").is_some();
        let backdrop = |fill| Backdrop { fill, area: self.area, is_behind_text: self.is_behind_text };
        self.fills(theme).filter(|_| may_bear_text).map(backdrop).collect()
    }

    /// The element that names its picture.
    pub fn picture(&self) -> Option<Node<'a>> {
        self.node.find("blip").or(self.node.find("imagedata"))
    }

    /// Whether it is an opaque patch over all of its own paragraph, which has so many `letters`.
    pub fn covers(&self, letters: usize, size_pt: f32, page_width: f32, theme: &Theme) -> bool {
        let line_pt = (page_width - 2.5 * MARGIN_PT).max(MARGIN_PT);
        let length_pt = letters as f32 * size_pt * LETTER_WIDTH * 0.9;
        let text = Rect::sized([length_pt.min(line_pt), (length_pt / line_pt).ceil() * size_pt]);
        let outline = self.node.find("prstGeom").and_then(|geometry| geometry.attr("prst"));
        self.overlays_text
            && self.follows_paragraph
            && matches!(outline, None | Some("rect" | "roundRect"))
            && text.share_within(self.area) > 0.85
            && self.fills(theme).any(|fill| match fill {
                Paint::Solid(_, opacity) => opacity > 0.9,
                // Signatures and stamps, which are mostly transparent, are as tall as several lines.
                _ => fill == Paint::Varied && length_pt > line_pt / 2.0,
            })
    }
}

/// The fill of `node`, if it is a shape or a picture.
pub fn fill(node: Node, theme: &Theme) -> Option<Paint> {
    match node.name() {
        "wsp" => Some(theme.shape_fill(node).unwrap_or_default()),
        "pic" => Some(Paint::Varied),
        "shape" | "rect" | "roundrect" | "oval" => Some(vml_fill(node)),
        _ => None,
    }
}

fn vml_fill(shape: Node) -> Paint {
    let details = shape.child("fill");
    let detail = |name| details.and_then(|details| details.attr(name));
    if shape.child("imagedata").is_some() || detail("type").is_some_and(|kind| kind != "solid") {
        return Paint::Varied;
    }
    if shape.flag("filled") == Some(false)
        || matches!(detail("on"), Some("f" | "false"))
        || shape.child("textpath").is_some()
    {
        return Paint::Clear;
    }
    // A colour may be followed by its theme index: "#4f81bd [3204]".
    let name = detail("color").or(shape.attr("fillcolor")).and_then(|colour| colour.split(' ').next());
    let opacity = detail("opacity").and_then(|opacity| match opacity.strip_suffix('f') {
        Some(fixed_point) => share(fixed_point, 65_536.0),
        None => share(opacity, 1.0),
    });
    name.map_or(Some(Colour::WHITE), css_colour)
        .map_or(Paint::Varied, Paint::opaque)
        .with_opacity(opacity.unwrap_or(1.0))
}

fn css<'a>(node: Node<'a>, property: &str) -> Option<&'a str> {
    let mut declarations =
        node.attr("style")?.split(';').filter_map(|declaration| declaration.split_once(':'));
    declarations.find(|(name, _)| name.trim() == property).map(|(_, value)| value.trim())
}
