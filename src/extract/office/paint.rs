//! Fills and colours as office formats give them.

use crate::exhibit::{Appearance, Colour};

/// The average width of a letter, as a share of the type size.
pub const LETTER_WIDTH: f32 = 0.5;

/// What a surface or a letter is filled with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Paint {
    #[default]
    Clear,
    /// A colour and its opacity, from 0 to 1.
    Solid(Colour, f32),
    /// A picture, a pattern or an automatic colour: nothing can be said to blend with it.
    Varied,
}

impl Paint {
    pub fn opaque(colour: Colour) -> Self {
        Self::Solid(colour, 1.0)
    }

    /// A gradient or pattern, which is as good as solid when its colours look alike.
    pub fn blend(stops: impl IntoIterator<Item = Self>) -> Self {
        let merge = |first, next| match (first, next) {
            (Self::Solid(a, a_opacity), Self::Solid(b, b_opacity)) if a.blends_with(b) => {
                Self::Solid(a, f32::max(a_opacity, b_opacity))
            }
            _ => Self::Varied,
        };
        stops.into_iter().reduce(merge).unwrap_or(Self::Varied)
    }

    /// This paint, or the one `below` it if this is none.
    pub fn or(self, below: Self) -> Self {
        if self == Self::Clear { below } else { self }
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        match self {
            _ if opacity <= 0.0 => Self::Clear,
            Self::Solid(colour, _) => Self::Solid(colour, opacity.min(1.0)),
            other => other,
        }
    }

    /// The colour seen when this is painted on `behind`; `None` when there is no one colour.
    pub fn on(self, behind: Option<Colour>) -> Option<Colour> {
        match self {
            Self::Clear => behind,
            Self::Solid(colour, 1.0..) => Some(colour),
            Self::Solid(colour, opacity) => behind.map(|behind| colour.over(behind, opacity)),
            Self::Varied => None,
        }
    }

    /// Letters filled with this paint.
    pub fn as_ink(self) -> Appearance {
        let (colour, opacity) = match self {
            Self::Clear => (None, 0.0),
            Self::Solid(colour, opacity) => (Some(colour), opacity),
            Self::Varied => (None, 1.0),
        };
        Appearance { colour, opacity, ..Appearance::default() }
    }
}

/// The share of their width that letters keep when scaled, and then spaced by `spacing_pt`.
pub fn width_scale(scale: Option<f32>, spacing_pt: Option<f32>, size_pt: Option<f32>) -> f32 {
    let letter_pt = LETTER_WIDTH * size_pt.unwrap_or(10.0).max(1.0);
    (scale.unwrap_or(1.0) + spacing_pt.unwrap_or(0.0) / letter_pt).max(0.0)
}

/// A colour written as `RRGGBB`, `#RRGGBB` or `AARRGGBB`. Spreadsheets ignore the alpha.
pub fn hex_colour(text: &str) -> Option<Colour> {
    let digits = text.trim().trim_start_matches('#');
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() >= 6)?.to_be_bytes();
    Some(Colour([r, g, b]))
}

/// A colour by its CSS name or notation.
pub fn css_colour(text: &str) -> Option<Colour> {
    csscolorparser::parse(text).ok().map(from_css)
}

pub fn from_css(colour: csscolorparser::Color) -> Colour {
    let [r, g, b, _] = colour.clamp().to_rgba8();
    Colour([r, g, b])
}

/// `colour` with its HSL lightness changed.
pub fn relit(Colour([r, g, b]): Colour, change: impl FnOnce(f32) -> f32) -> Colour {
    let [hue, saturation, lightness, _] = csscolorparser::Color::from_rgba8(r, g, b, 255).to_hsla();
    from_css(csscolorparser::Color::from_hsla(hue, saturation, change(lightness).clamp(0.0, 1.0), 1.0))
}

/// `colour` moved towards black (down to -1) or white (up to 1).
pub fn tinted(colour: Colour, tint: f32) -> Colour {
    relit(colour, |light| if tint < 0.0 { light * (1.0 + tint) } else { light + (1.0 - light) * tint })
}

/// A length with a unit, in points. A bare number counts `bare_pt` each.
pub fn points(length: &str, bare_pt: f32) -> Option<f32> {
    let length = length.trim();
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit_pt = match &length[number.len()..] {
        "" => bare_pt,
        "pt" => 1.0,
        "px" => 0.75,
        "pc" | "pi" => 12.0,
        "in" | "inch" => 72.0,
        "cm" => 72.0 / 2.54,
        "mm" => 7.2 / 2.54,
        _ => return None,
    };
    Some(number.parse::<f32>().ok()? * unit_pt)
}

/// A percentage as a share of 1. A bare number is out of `whole`.
pub fn share(text: &str, whole: f32) -> Option<f32> {
    let (number, whole) =
        text.trim().strip_suffix('%').map_or((text.trim(), whole), |number| (number, 100.0));
    Some(number.parse::<f32>().ok()? / whole)
}

/// Excel's 64 numbered colours, before a workbook changes them.
pub fn excel_palette() -> Vec<Colour> {
    const BASIC: &str = "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF";
    const FURTHER: &str = "800000 008000 000080 808000 800080 008080 C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF \
        660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF 00CCFF CCFFFF \
        CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696 \
        003366 339966 003300 333300 993300 993366 333399 333333";
    [BASIC, BASIC, FURTHER].into_iter().flat_map(str::split_whitespace).filter_map(hex_colour).collect()
}
