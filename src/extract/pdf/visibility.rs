//! Measures how each word looks: by geometry where that settles it, and otherwise by pixels.

use hayro_interpret::kurbo::Rect;

use super::recorder::Drawing;
use super::render::Rendering;
use super::shapes::{Fill, Reach, Shape};
use super::words::Word;
use crate::exhibit::{Appearance, Colour};

/// Pictures over this share of a page are a scan, whose OCR text may lie beneath it.
pub const SCAN_SHARE: f64 = 0.5;
/// Even the heaviest type inks less of its box than this.
const MOST_INK: f64 = 0.7;
/// Enough pixels to tell the colour behind a word, however large it is.
const SAMPLES: usize = 256;
/// A redaction box that is drawn behind its text is a highlight, about one line high.
const TALLEST_HIGHLIGHT_EMS: f64 = 2.0;

pub const OFF_THE_PAGE: &str = "off the page";
pub const CLIPPED: &str = "clipped out of view";

/// A harmless reason that a word may have for being out of sight.
#[derive(Clone, Copy, PartialEq)]
pub enum Excuse {
    /// It is ordinary type, under or on a black box.
    Redacted,
    /// It is unpainted and lies on a picture, as an OCR layer does. It is `inked` if the picture shows something there.
    Transcript { inked: bool },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sight {
    pub appearance: Appearance,
    pub excuse: Option<Excuse>,
}

/// What is painted before and after a word, at its place.
struct Surroundings<'d> {
    colour: Option<Colour>,
    background: Option<Colour>,
    /// The latest shape that is wholly behind the word.
    backdrop: Option<&'d Shape>,
    /// The latest opaque shape that is wholly over the word.
    cover: Option<&'d Shape>,
    /// Something of unknown effect is painted behind the word.
    doubt_behind: bool,
    doubt_in_front: bool,
    /// A picture or drawn lettering is here, which the word might transcribe.
    on_artwork: bool,
}

/// How each of a drawing's words looks. `pixels` is called only when geometry leaves a doubt.
pub fn sights<'p>(drawing: &Drawing, points_per_unit: f64, pixels: impl Fn() -> &'p Rendering) -> Vec<Sight> {
    let is_scan = drawing.shapes.picture_share() >= SCAN_SHARE;
    (drawing.words.list.iter())
        .map(|word| {
            let appearance = Appearance {
                opacity: if word.style.outline.is_some() { 1.0 } else { word.style.opacity },
                size_pt: Some((word.span.size * points_per_unit) as f32),
                width_scale: word.width_scale,
                hidden_by: out_of_view(word, drawing.frame),
                ..Appearance::default()
            };
            match appearance.hidden_by {
                Some(_) => Sight { appearance, excuse: None },
                None => sight(word, appearance, &surroundings(word, drawing), is_scan, &pixels),
            }
        })
        .collect()
}

fn out_of_view(word: &Word, frame: Rect) -> Option<&'static str> {
    let (core, clip) = (word.span.core(), word.style.clip);
    if !frame.contains(core.center()) {
        return Some(OFF_THE_PAGE);
    }
    let is_slit = clip.width().min(clip.height()) < 0.25 * word.span.size.min(word.span.length);
    (is_slit || !clip.overlaps(core)).then_some(CLIPPED)
}

fn surroundings<'d>(word: &Word, drawing: &'d Drawing) -> Surroundings<'d> {
    let core = word.span.core();
    let crowded = drawing.shapes.is_crowded(core.center());
    let mut found = Surroundings {
        colour: word.style.colour,
        background: Some(Colour::WHITE),
        backdrop: None,
        cover: None,
        doubt_behind: false,
        doubt_in_front: crowded,
        on_artwork: crowded,
    };
    for (rank, shape) in drawing.shapes.near(core.center()).filter(|(_, shape)| shape.bounds.overlaps(core)) {
        found.on_artwork |= match &shape.fill {
            Fill::Flat { outline, .. } => outline.is_some() && shape.bounds.height() < 2.0 * word.span.size,
            _ => true,
        };
        let behind = rank < word.style.shapes_before;
        match (&shape.fill, shape.reach(core)) {
            (_, Reach::Misses) => {}
            (&Fill::Flat { colour, opacity, .. }, Reach::Whole) if opacity > 0.95 => {
                if behind {
                    (found.background, found.backdrop, found.doubt_behind) =
                        (Some(colour), Some(shape), false);
                } else {
                    found.cover = Some(shape);
                }
            }
            (&Fill::Flat { colour, opacity, .. }, Reach::Whole) => {
                found.background = found.background.map(|under| colour.over(under, opacity));
                if !behind {
                    found.colour = found.colour.map(|under| colour.over(under, opacity));
                }
            }
            (Fill::Picture { opaque: true }, Reach::Whole) if !behind => found.cover = Some(shape),
            _ if behind => (found.background, found.doubt_behind) = (None, true),
            _ => found.doubt_in_front = true,
        }
    }
    if crowded {
        found.background = None;
    }
    found
}

fn sight<'p>(
    word: &Word,
    mut appearance: Appearance,
    around: &Surroundings,
    is_scan: bool,
    pixels: impl Fn() -> &'p Rendering,
) -> Sight {
    let style = &word.style;
    let under_picture = matches!(around.cover, Some(Shape { fill: Fill::Picture { .. }, .. }));
    appearance.hidden_by = match around.cover {
        _ if style.invisible_mode => Some("invisible render mode"),
        _ if style.blank_font => Some("a font that draws nothing"),
        Some(_) if under_picture => Some("covered by a picture"),
        Some(_) => Some("covered by a shape"),
        None => None,
    };
    let unpainted = style.invisible_mode || style.blank_font || appearance.opacity == 0.0;
    if (unpainted && around.on_artwork) || (is_scan && under_picture) {
        let inked = !Patch::of(word, pixels()).is_flat();
        return Sight { appearance, excuse: Some(Excuse::Transcript { inked }) };
    }

    // Two colours are drawn, and the word shows if either does.
    let blends =
        |colour: Option<Colour>| colour.zip(around.background).is_some_and(|(a, b)| a.blends_with(b));
    let fill_shows = style.opacity > 0.5 && !blends(around.colour);
    appearance.colour = style.outline.filter(|_| !fill_shows).or(around.colour);
    appearance.background = around.background;

    let mut blacked_out = match around.cover {
        Some(cover) => matches!(cover.fill, Fill::Flat { colour, .. } if is_black(colour)),
        None => {
            let is_highlight =
                |shape: &Shape| shape.bounds.size().min_side() < TALLEST_HIGHLIGHT_EMS * word.span.size;
            appearance.colour.is_some_and(is_black) && around.backdrop.is_some_and(is_highlight)
        }
    };
    if appearance.hidden_by.is_none() && (around.doubt_behind || around.doubt_in_front || style.intricate) {
        let patch = Patch::of(word, pixels());
        let own_colour = appearance.colour.filter(|_| style.outline.is_none());
        appearance.background = None;
        if own_colour.is_some_and(|colour| patch.is_mostly(colour)) {
            appearance.background = patch.usual;
        }
        if patch.is_flat() && appearance.concealment().is_none() {
            appearance.hidden_by =
                Some(if around.doubt_in_front { "covered by a shape" } else { "leaves no mark" });
        }
        blacked_out |= around.doubt_in_front && patch.usual.is_some_and(is_black);
    }

    // Redaction explains only the box: the text must be such as was meant to be read.
    let unboxed = Appearance { hidden_by: None, background: Some(Colour::WHITE), ..appearance };
    let redacted = blacked_out && !unpainted && unboxed.concealment().is_none();
    Sight { appearance, excuse: redacted.then_some(Excuse::Redacted) }
}

fn is_black(colour: Colour) -> bool {
    colour.0.iter().all(|&channel| channel <= 40)
}

/// The rendered pixels where a word is.
struct Patch {
    samples: Vec<Colour>,
    /// The median by brightness, which is the background's colour.
    usual: Option<Colour>,
    /// The darkest and the lightest pixel among the letters.
    extremes: Option<(Colour, Colour)>,
}

impl Patch {
    fn of(word: &Word, rendering: &Rendering) -> Self {
        let brightness = |colour: &Colour| colour.0.iter().map(|&channel| u32::from(channel)).sum::<u32>();
        let mut samples = rendering.samples(word.span.bounds(), SAMPLES);
        let middle = samples.len() / 2;
        let usual = (!samples.is_empty()).then(|| *samples.select_nth_unstable_by_key(middle, brightness).1);
        let letters = rendering.samples(word.span.letters(), SAMPLES).into_iter();
        let extremes = letters.clone().min_by_key(brightness).zip(letters.max_by_key(brightness));
        Self { samples, usual, extremes }
    }

    fn is_flat(&self) -> bool {
        self.extremes.is_some_and(|(darkest, lightest)| darkest.blends_with(lightest))
    }

    fn is_mostly(&self, colour: Colour) -> bool {
        // The median is the cheap test, and nearly always fails.
        self.usual.is_some_and(|usual| usual.blends_with(colour))
            && self.samples.iter().filter(|sample| sample.blends_with(colour)).count() as f64
                > MOST_INK * self.samples.len() as f64
    }
}
