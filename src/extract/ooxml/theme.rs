//! DrawingML colours and fills, and the theme that they refer to.

use std::rc::Rc;

use super::Package;
use super::links::Links;
use crate::exhibit::{Colour, Document};
use crate::extract::office::paint::{Paint, css_colour, from_css, hex_colour, relit, share};
use crate::extract::office::tree::{Node, Tree};

/// DrawingML counts percentages in thousandths, and angles in sixty-thousandths of a degree.
pub const WHOLE: f32 = 100_000.0;
pub const PER_DEGREE: f32 = 60_000.0;

#[derive(Clone, Default)]
pub struct Theme {
    tree: Rc<Tree>,
    /// Which of the theme's colours plays each role, such as `bg1`, where that is not the usual one.
    roles: Vec<(String, String)>,
}

impl Theme {
    pub fn load(links: &Links, package: &mut Package, document: &mut Document) -> Self {
        let name = links.first("theme");
        let tree = package.optional_xml(name, document);
        package.sweep(name.unwrap_or_default(), &tree, document);
        Self { tree: Rc::new(tree), roles: Vec::new() }
    }

    /// This theme under the colour map in the attributes of `map`.
    pub fn mapped(&self, map: Option<Node>) -> Self {
        let roles =
            |map: Node| map.attributes().map(|(role, name)| (role.to_owned(), name.to_owned())).collect();
        Self { tree: Rc::clone(&self.tree), roles: map.map_or_else(|| self.roles.clone(), roles) }
    }

    /// A colour by its name or role, as any of the three formats spells it.
    pub fn named(&self, name: &str) -> Option<Colour> {
        let name = match self.roles.iter().find(|(role, _)| role == name).map_or(name, |(_, name)| name) {
            "bg1" | "background1" | "light1" => "lt1",
            "tx1" | "text1" | "dark1" => "dk1",
            "bg2" | "background2" | "light2" => "lt2",
            "tx2" | "text2" | "dark2" => "dk2",
            "hyperlink" => "hlink",
            other => other,
        };
        match self.tree.root().at(&["themeElements", "clrScheme", name]) {
            Some(slot) => literal_colour(slot.children().next()?),
            None => (name == "lt1").then_some(Colour::WHITE).or((name == "dk1").then_some(Colour::BLACK)),
        }
    }

    /// The colour that is the child of `holder`.
    pub fn colour(&self, holder: Node) -> Paint {
        self.colour_with(holder, None).unwrap_or(Paint::Varied)
    }

    /// The fill among the children of `properties`, if it has one.
    pub fn fill(&self, properties: Node) -> Option<Paint> {
        properties.children().find_map(|fill| self.fill_with(fill, None))
    }

    /// The fill that a `fillRef` or `bgRef` picks from the theme.
    pub fn referenced_fill(&self, reference: Node) -> Paint {
        let (list, index) = match reference.number::<usize>("idx").unwrap_or(0) {
            0 | 1000 => return Paint::Clear,
            index @ ..1000 => ("fillStyleLst", index - 1),
            index => ("bgFillStyleLst", index - 1001),
        };
        let own = self.colour(reference);
        let fill = self
            .tree
            .root()
            .at(&["themeElements", "fmtScheme", list])
            .and_then(|list| list.children().nth(index));
        fill.and_then(|fill| self.fill_with(fill, own.on(Some(Colour::WHITE)))).unwrap_or(own)
    }

    /// The fill of a shape, from its own properties or else from its style.
    pub fn shape_fill(&self, shape: Node) -> Option<Paint> {
        (shape.child("spPr").and_then(|properties| self.fill(properties)))
            .or_else(|| Some(self.referenced_fill(shape.at(&["style", "fillRef"])?)))
    }

    fn fill_with(&self, fill: Node, placeholder: Option<Colour>) -> Option<Paint> {
        let colour = |holder| self.colour_with(holder, placeholder).unwrap_or(Paint::Varied);
        Some(match fill.name() {
            "noFill" => Paint::Clear,
            "solidFill" => colour(fill),
            "gradFill" => Paint::blend(fill.list("gsLst").map(colour)),
            "pattFill" => Paint::blend(fill.children().map(colour)),
            "blipFill" | "grpFill" => Paint::Varied,
            _ => return None,
        })
    }

    fn colour_with(&self, holder: Node, placeholder: Option<Colour>) -> Option<Paint> {
        let node = holder.children().next()?;
        let mut colour = match (node.name(), node.attr("val")) {
            ("schemeClr", Some("phClr")) => placeholder?,
            ("schemeClr", Some(name)) => self.named(name)?,
            _ => literal_colour(node)?,
        };
        let mut opacity = 1.0;
        for change in node.children() {
            let Some(amount) = change.attr("val").and_then(|amount| share(amount, WHOLE)) else { continue };
            match change.name() {
                // Word's text effects, which have prefixed attributes, give the transparency instead.
                "alpha" if change.attributes().any(|(name, _)| name.ends_with(":val")) => {
                    opacity = 1.0 - amount
                }
                "alpha" => opacity = amount,
                "alphaMod" => opacity *= amount,
                "lum" => colour = relit(colour, |_| amount),
                "lumMod" => colour = relit(colour, |lightness| lightness * amount),
                "lumOff" => colour = relit(colour, |lightness| lightness + amount),
                "tint" => colour = colour.over(Colour::WHITE, amount),
                "shade" => colour = colour.over(Colour::BLACK, amount.sqrt()),
                _ => {}
            }
        }
        Some(Paint::Solid(colour, opacity.clamp(0.0, 1.0)))
    }
}

fn literal_colour(node: Node) -> Option<Colour> {
    let part = |name| share(node.attr(name)?, WHOLE);
    match node.name() {
        "srgbClr" => hex_colour(node.attr("val")?),
        "prstClr" => css_colour(node.attr("val")?),
        "sysClr" => match node.attr("val")? {
            "window" => Some(Colour::WHITE),
            "windowText" => Some(Colour::BLACK),
            _ => hex_colour(node.attr("lastClr")?),
        },
        "scrgbClr" => {
            Some(from_css(csscolorparser::Color::from_linear_rgba(part("r")?, part("g")?, part("b")?, 1.0)))
        }
        "hslClr" => {
            let hue = node.number::<f32>("hue")? / PER_DEGREE;
            Some(from_css(csscolorparser::Color::from_hsla(hue, part("sat")?, part("lum")?, 1.0)))
        }
        _ => None,
    }
}
