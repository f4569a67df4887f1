//! The rendered pixels at a word's place.

use super::render::Rendering;
use super::words::Word;
use crate::exhibit::Colour;

/// Enough pixels to tell the colour behind a word, however large it is.
const SAMPLES: usize = 256;
/// Even the heaviest type inks less of its box than this.
const MOST_INK: f64 = 0.7;
/// Even thin type, blurred by a coarse rendering, shows this share of its contrast.
const LEAST_CONTRAST_SHOWN: f32 = 0.12;
/// Compression and gradients vary an empty area's brightness by this much.
const NOISE: u8 = 3;

pub struct Patch {
    /// From the word's whole box.
    samples: Vec<Colour>,
    /// The median by brightness, which is the background's colour.
    pub usual: Option<Colour>,
    /// From where only the word's own letters should be.
    letters: Vec<Colour>,
}

impl Patch {
    pub fn of(word: &Word, rendering: &Rendering) -> Self {
        let mut samples = rendering.samples(word.span.bounds(), SAMPLES);
        let middle = samples.len() / 2;
        let brightness = |&Colour([r, g, b]): &Colour| u16::from(r) + u16::from(g) + u16::from(b);
        let usual = (!samples.is_empty()).then(|| *samples.select_nth_unstable_by_key(middle, brightness).1);
        Self { samples, usual, letters: rendering.samples(word.span.letters(), SAMPLES) }
    }

    /// The widest range of any channel among the letters.
    pub fn spread(&self) -> u8 {
        let range = |channel: usize| {
            let values = self.letters.iter().map(|colour| colour.0[channel]);
            values.clone().max().zip(values.min()).map_or(0, |(high, low)| high - low)
        };
        range(0).max(range(1)).max(range(2))
    }

    /// Whether the pixels are too even to hold letters of this colour and opacity.
    pub fn lacks(&self, colour: Option<Colour>, opacity: f32) -> bool {
        let Some(usual) = self.usual else { return false };
        let contrast = colour.and_then(|colour| (0..3).map(|i| colour.0[i].abs_diff(usual.0[i])).max());
        let expected = f32::from(contrast.unwrap_or(0)) * opacity * LEAST_CONTRAST_SHOWN;
        self.spread() <= NOISE.max(expected as u8)
    }

    /// Whether there is more of this colour than letters alone would explain.
    pub fn is_mostly(&self, colour: Colour) -> bool {
        let share = || {
            self.samples.iter().filter(|sample| sample.blends_with(colour)).count() as f64
                / self.samples.len() as f64
        };
        // The median is the cheap test, and nearly always fails.
        self.usual.is_some_and(|usual| usual.blends_with(colour)) && share() > MOST_INK
    }
}
