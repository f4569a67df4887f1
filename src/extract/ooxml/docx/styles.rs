//! Word's run, paragraph and cell properties, and the styles that supply them.

use rustc_hash::FxHashMap;

use crate::exhibit::Colour;
use crate::extract::office::inherit::{self, Inherit};
use crate::extract::office::paint::{Paint, css_colour, hex_colour, points, share, tinted};
use crate::extract::office::tree::Node;
use crate::extract::office::word::{Format, TWIP};
use crate::extract::ooxml::theme::Theme;

/// The parts of a table that its style can format, from the weakest to the strongest.
pub const TABLE_REGIONS: [&str; 8] =
    ["band1Vert", "band2Vert", "band1Horz", "band2Horz", "firstCol", "lastCol", "firstRow", "lastRow"];
/// The region of a style that applies everywhere.
pub const WHOLE_STYLE: &str = "";

pub struct Styles<'a> {
    pub theme: &'a Theme,
    pub defaults: Format,
    default_paragraph: &'a str,
    by_id: FxHashMap<(&'a str, &'a str), Format>,
}

impl<'a> Styles<'a> {
    pub fn new(root: Node<'a>, theme: &'a Theme) -> Self {
        let mut styles =
            Self { theme, defaults: Format::default(), default_paragraph: "", by_id: FxHashMap::default() };
        styles.defaults =
            root.list("docDefaults").fold(Format::default(), |base, more| styles.own(more).over(base));
        let mut declared = Vec::new();
        for style in root.children_named("style") {
            let id = style.attr("styleId").unwrap_or_default();
            let mut declare = |region, format| {
                declared.push(((id, region), style.val("basedOn").map(|parent| (parent, region)), format));
            };
            declare(WHOLE_STYLE, styles.own(style));
            if style.attr("type") == Some("table") {
                for region in TABLE_REGIONS {
                    let own = style.children_named("tblStylePr").find(|own| own.attr("type") == Some(region));
                    declare(region, own.map(|own| styles.own(own)).unwrap_or_default());
                }
            } else if style.attr("type") == Some("paragraph") && style.is_set("default") {
                styles.default_paragraph = id;
            }
        }
        styles.by_id = inherit::resolve(declared);
        styles
    }

    pub fn named(&self, id: Option<&str>, region: &str) -> Format {
        id.and_then(|id| self.by_id.get(&(id, region)).copied()).unwrap_or_default()
    }

    pub fn paragraph(&self, paragraph: Node) -> Format {
        let properties = paragraph.child("pPr");
        let style = properties.and_then(|properties| properties.val("pStyle"));
        let style =
            style.filter(|id| self.by_id.contains_key(&(id, WHOLE_STYLE))).unwrap_or(self.default_paragraph);
        self.own(paragraph).over(self.named(Some(style), WHOLE_STYLE))
    }

    pub fn run(&self, run: Node) -> Format {
        let style = run.child("rPr").and_then(|properties| properties.val("rStyle"));
        self.own(run).over(self.named(style, WHOLE_STYLE))
    }

    /// What the property elements directly below `holder` set.
    pub fn own(&self, holder: Node) -> Format {
        let mut format = Format::default();
        for properties in holder.children() {
            match properties.name() {
                "rPr" => properties.children().for_each(|property| self.set_for_run(&mut format, property)),
                "pPr" => {
                    properties.children().for_each(|property| self.set_for_paragraph(&mut format, property))
                }
                "tblPr" | "tblPrEx" | "tcPr" => {
                    let shading = properties.child("shd").map(|shading| self.shading(shading));
                    format.cell_shading = shading.or(format.cell_shading);
                }
                _ => {}
            }
        }
        format
    }

    fn set_for_run(&self, format: &mut Format, property: Node) {
        let length = |unit_pt| points(property.attr("val")?, unit_pt);
        match property.name() {
            "vanish" => format.vanish = Some(is_on(property)),
            "color" => format.ink = Some(self.colour(property).map_or(Paint::Varied, Paint::opaque)),
            "textFill" => format.text_fill = self.theme.fill(property),
            "textOutline" => {
                let line = self.theme.fill(property).and_then(|line| line.on(Some(Colour::WHITE)));
                format.outlined = Some(line.is_some_and(|line| !line.blends_with(Colour::WHITE)));
            }
            "rFonts" => {
                let font = property.attr("ascii");
                format.in_symbols = font.map(|font| font.starts_with("Wingdings") || font == "Webdings");
            }
            "sz" => format.size_pt = length(0.5),
            "szCs" => format.complex_size_pt = length(0.5),
            "cs" | "rtl" => format.as_complex_script = Some(is_on(property)),
            "vertAlign" => format.is_script = Some(property.attr("val") != Some("baseline")),
            "w" => {
                format.scale =
                    property.attr("val").and_then(|scale| share(scale, 100.0)).filter(|&scale| scale > 0.0)
            }
            "spacing" => format.spacing_pt = length(TWIP),
            "position" => format.raised_pt = length(0.5),
            "fitText" => format.fitted_pt = length(TWIP),
            "highlight" => {
                format.highlight =
                    Some(property.attr("val").and_then(highlight).map_or(Paint::Clear, Paint::opaque));
            }
            "shd" => format.run_shading = Some(self.shading(property)),
            _ => {}
        }
    }

    fn set_for_paragraph(&self, format: &mut Format, property: Node) {
        let length = |name| points(property.attr(name)?, TWIP);
        match property.name() {
            "shd" => format.paragraph_shading = Some(self.shading(property)),
            "spacing" => {
                let is_exact = property.attr("lineRule") == Some("exact");
                format.line_pt =
                    length("line").map(|line| if is_exact && line > 0.0 { line } else { f32::INFINITY });
            }
            "ind" => {
                format.indent_pt = length("left").or(length("start"));
                // A first line that is pushed to the right wraps back into view.
                format.first_line_pt =
                    length("hanging").map(|hanging| (format.indent_pt.unwrap_or(0.0) - hanging).min(0.0));
            }
            "framePr" => format.frame_pt = Some(["x", "y"].map(|axis| length(axis).unwrap_or(0.0))),
            _ => {}
        }
    }

    /// The colour of a `color` or `background` element; `None` when it is automatic.
    pub fn colour(&self, element: Node) -> Option<Colour> {
        self.themed(element, ["themeColor", "themeTint", "themeShade"])
            .or_else(|| hex_colour(element.attr("color").or(element.attr("val"))?))
    }

    fn themed(&self, element: Node, [name, tint, shade]: [&str; 3]) -> Option<Colour> {
        let colour = self.theme.named(element.attr(name)?)?;
        let change = |name| Some(1.0 - f32::from(u8::from_str_radix(element.attr(name)?, 16).ok()?) / 255.0);
        Some(change(tint).or(change(shade).map(|shade| -shade)).map_or(colour, |tint| tinted(colour, tint)))
    }

    /// A shading is a pattern in one colour over a fill in another.
    fn shading(&self, shading: Node) -> Paint {
        let fill = (self.themed(shading, ["themeFill", "themeFillTint", "themeFillShade"]))
            .or_else(|| hex_colour(shading.attr("fill")?));
        let density = match shading.attr("val").unwrap_or("clear") {
            "nil" => return Paint::Clear,
            "clear" => return fill.map_or(Paint::Clear, Paint::opaque),
            "solid" => 1.0,
            pattern => pattern.strip_prefix("pct").and_then(|percent| share(percent, 100.0)).unwrap_or(0.5),
        };
        Paint::opaque(
            self.colour(shading).unwrap_or(Colour::BLACK).over(fill.unwrap_or(Colour::WHITE), density),
        )
    }
}

/// Whether a switch such as `<w:vanish/>` is on, as it is when it has no value.
pub fn is_on(switch: Node) -> bool {
    switch.flag("val").unwrap_or(true)
}

fn highlight(name: &str) -> Option<Colour> {
    css_colour(match name {
        "green" => "lime",
        "darkBlue" => "navy",
        "darkCyan" => "teal",
        "darkGreen" => "green",
        "darkMagenta" => "purple",
        "darkRed" => "maroon",
        "darkYellow" => "olive",
        "darkGray" => "gray",
        "lightGray" => "silver",
        other => other,
    })
}
