//! The one place that decides whether a person would see a piece of text.

use std::fmt;

/// Type below this size cannot be read on paper or at a screen's normal zoom.
const SMALLEST_READABLE_PT: f32 = 3.0;
/// Letters narrowed below this share of their width merge into a line.
const NARROWEST_READABLE: f32 = 0.15;
/// The WCAG contrast ratio of #eeeeee on white is 1.16; the palest common watermarks are above 1.2.
const LEAST_VISIBLE_CONTRAST: f32 = 1.2;
/// Colours of like brightness are still told apart when a channel differs by this much.
const DISTINCT_CHANNEL: u8 = 64;

/// An sRGB colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const WHITE: Self = Self([255; 3]);
    pub const BLACK: Self = Self([0; 3]);

    /// This colour painted over `behind` with the given opacity, from 0 to 1.
    pub fn over(self, behind: Self, opacity: f32) -> Self {
        Self(std::array::from_fn(|i| {
            (f32::from(self.0[i]) * opacity + f32::from(behind.0[i]) * (1.0 - opacity)).round() as u8
        }))
    }

    fn luminance(self) -> f32 {
        let [r, g, b] = self.0.map(|channel| match f32::from(channel) / 255.0 {
            dark if dark <= 0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * r + 0.7152 * g + 0.0722 * b
    }

    /// Whether the eye cannot tell this colour from `other`.
    pub fn blends_with(self, other: Self) -> bool {
        if (0..3).any(|i| self.0[i].abs_diff(other.0[i]) >= DISTINCT_CHANNEL) {
            return false;
        }
        let (a, b) = (self.luminance() + 0.05, other.luminance() + 0.05);
        a.max(b) / a.min(b) < LEAST_VISIBLE_CONTRAST
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::WHITE => f.write_str("white"),
            Self::BLACK => f.write_str("black"),
            Self([r, g, b]) => write!(f, "#{r:02x}{g:02x}{b:02x}"),
        }
    }
}

/// The facts that a format reports about how a run of text is shown. The default is visible text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    /// `None` when it is automatic or unknown.
    pub colour: Option<Colour>,
    /// What is painted behind the text; `None` when that is a picture or unknown.
    pub background: Option<Colour>,
    /// From 0 (transparent) to 1.
    pub opacity: f32,
    /// The size as shown, after any scaling.
    pub size_pt: Option<f32>,
    /// The letters' width as a share of their normal width.
    pub width_scale: f32,
    /// A switch or position that removes the text from view, in words: "off the page".
    pub hidden_by: Option<&'static str>,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            colour: None,
            background: Some(Colour::WHITE),
            opacity: 1.0,
            size_pt: None,
            width_scale: 1.0,
            hidden_by: None,
        }
    }
}

impl Appearance {
    /// The measured facts that keep this text from a person's eye, such as "white on white, 1 pt".
    pub fn concealment(&self) -> Option<String> {
        let size = self.size_pt.filter(|&size| size < SMALLEST_READABLE_PT);
        let facts: Vec<String> = [
            self.hidden_by.map(str::to_owned),
            self.faintness(),
            size.map(|size| format!("{} pt", (size * 100.0).round() / 100.0)),
            (self.width_scale < NARROWEST_READABLE)
                .then(|| format!("squashed to {:.0}% of its width", self.width_scale * 100.0)),
        ]
        .into_iter()
        .flatten()
        .collect();
        (!facts.is_empty()).then(|| facts.join(", "))
    }

    fn faintness(&self) -> Option<String> {
        if let (Some(colour), Some(background)) = (self.colour, self.background)
            && colour.blends_with(background)
        {
            return Some(format!("{colour} on {background}"));
        }
        if self.opacity >= 1.0 {
            return None;
        }
        // With either colour unknown, assume the strongest contrast there can be.
        let (colour, background) = self.colour.zip(self.background).unwrap_or((Colour::BLACK, Colour::WHITE));
        (colour.over(background, self.opacity).blends_with(background))
            .then(|| format!("{:.0}% opaque", self.opacity * 100.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(colour: [u8; 3], background: [u8; 3]) -> Appearance {
        Appearance {
            colour: Some(Colour(colour)),
            background: Some(Colour(background)),
            ..Appearance::default()
        }
    }

    #[test]
    fn colour_is_judged_against_what_is_behind_it() {
        assert_eq!(painted([255; 3], [0; 3]).concealment(), None);
        assert_eq!(painted([255, 255, 0], [255; 3]).concealment(), None);
        assert_eq!(painted([250; 3], [255; 3]).concealment().unwrap(), "#fafafa on white");
        assert_eq!(painted([0, 0, 128], [0, 0, 130]).concealment().unwrap(), "#000080 on #000082");
    }

    #[test]
    fn every_fact_is_reported() {
        let tiny_white = Appearance { size_pt: Some(0.8), ..painted([255; 3], [255; 3]) };
        assert_eq!(tiny_white.concealment().unwrap(), "white on white, 0.8 pt");
        let transparent = Appearance { opacity: 0.0, background: None, ..Appearance::default() };
        assert_eq!(transparent.concealment().unwrap(), "0% opaque");
    }
}
