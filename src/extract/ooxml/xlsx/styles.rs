//! How each cell format looks.

use rustc_hash::FxHashMap;

use crate::exhibit::{Appearance, Colour};
use crate::extract::office::inherit::{Inherit, properties};
use crate::extract::office::number_format::NumberFormat;
use crate::extract::office::paint::{Paint, excel_palette, hex_colour, tinted};
use crate::extract::office::tree::Node;
use crate::extract::ooxml::theme::Theme;

/// The theme's colours as cells number them, which is not the theme's own order.
const THEME_COLOURS: [&str; 12] = [
    "lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6", "hlink",
    "folHlink",
];

properties! {
    pub struct CellFormat {
        ink: Colour,
        size_pt: f32,
        fill: Paint,
        number_format: NumberFormat,
        shrinks_to_fit: bool,
    }
}

impl CellFormat {
    pub fn appearance(self, is_text: bool) -> Appearance {
        let appearance = Appearance {
            // Unlike Word, Excel keeps automatic text black on any fill.
            colour: self.ink.or(Some(Colour::BLACK)),
            background: self.fill.unwrap_or_default().on(Some(Colour::WHITE)),
            size_pt: self.size_pt,
            ..Appearance::default()
        };
        self.number_format.unwrap_or_default().apply(appearance, is_text)
    }
}

pub struct Styles {
    pub theme: Theme,
    palette: Vec<Colour>,
    cells: Vec<CellFormat>,
    conditional: Vec<CellFormat>,
}

impl Styles {
    pub fn new(root: Node, theme: Theme) -> Self {
        let mut palette = excel_palette();
        let own_colours = root.at(&["colors", "indexedColors"]).into_iter().flat_map(Node::children);
        for (slot, own) in palette.iter_mut().zip(own_colours) {
            *slot = own.attr("rgb").and_then(hex_colour).unwrap_or(*slot);
        }
        let mut styles = Self { theme, palette, cells: Vec::new(), conditional: Vec::new() };
        let fonts: Vec<_> = root.list("fonts").map(|font| styles.font(font)).collect();
        let fills: Vec<_> = root.list("fills").map(|fill| styles.fill(fill, "fgColor")).collect();
        let numbers: FxHashMap<_, _> =
            root.list("numFmts").map(|format| (format.attr("numFmtId"), number_format(format))).collect();
        let cell_format = |xf: Node| CellFormat {
            fill: fills.get(xf.number("fillId").unwrap_or(0)).copied().flatten(),
            number_format: numbers.get(&xf.attr("numFmtId")).copied(),
            shrinks_to_fit: xf
                .child("alignment")
                .map(|text| text.is_set("shrinkToFit") && !text.is_set("wrapText")),
            ..fonts.get(xf.number("fontId").unwrap_or(0)).copied().unwrap_or_default()
        };
        let change = |dxf: Node| CellFormat {
            fill: dxf.child("fill").and_then(|fill| styles.fill(fill, "bgColor")),
            number_format: dxf.child("numFmt").map(number_format),
            ..dxf.child("font").map(|font| styles.font(font)).unwrap_or_default()
        };
        styles.conditional = root.list("dxfs").map(change).collect();
        styles.cells = root.list("cellXfs").map(cell_format).collect();
        styles
    }

    pub fn cell(&self, index: usize) -> CellFormat {
        self.cells.get(index).copied().unwrap_or_default()
    }

    pub fn conditional(&self, index: usize) -> Option<CellFormat> {
        self.conditional.get(index).copied()
    }

    /// The format of a `font`, or of the `rPr` of a run inside a cell.
    pub fn font(&self, font: Node) -> CellFormat {
        CellFormat {
            ink: font.child("color").and_then(|colour| self.colour(colour)),
            size_pt: font.child("sz").and_then(|size| size.number("val")),
            ..CellFormat::default()
        }
    }

    /// The format of a run with its own font, which replaces the cell's colour even if it names none.
    pub fn run(&self, properties: Node) -> CellFormat {
        self.font(properties).over(CellFormat { ink: Some(Colour::BLACK), ..CellFormat::default() })
    }

    /// `solid` names the colour of a solid fill, which differs between cells and conditional formats.
    fn fill(&self, fill: Node, solid: &str) -> Option<Paint> {
        let paint = |colour: Node| self.colour(colour).map_or(Paint::Varied, Paint::opaque);
        let Some(pattern) = fill.child("patternFill") else {
            return Some(Paint::blend(fill.child("gradientFill")?.find_all("color").map(paint)));
        };
        match pattern.attr("patternType") {
            Some("none") => None,
            None if solid == "fgColor" => None,
            None | Some("solid") => pattern.child(solid).map(paint),
            // A hatching leaves most of the colour behind it in view.
            Some(_) => Some(Paint::blend(pattern.children().map(paint))),
        }
    }

    fn colour(&self, colour: Node) -> Option<Colour> {
        let base =
            (colour.number::<usize>("theme").and_then(|index| self.theme.named(THEME_COLOURS.get(index)?)))
                .or_else(|| hex_colour(colour.attr("rgb")?))
                .or_else(|| match colour.number::<usize>("indexed")? {
                    65 => Some(Colour::WHITE),
                    index => self.palette.get(index).copied(),
                })?;
        Some(colour.number("tint").map_or(base, |tint| tinted(base, tint)))
    }
}

fn number_format(format: Node) -> NumberFormat {
    NumberFormat::parse(format.attr("formatCode").unwrap_or_default())
}
