//! Measures how each word looks: by geometry where that settles it, and otherwise by pixels.

use std::cell::LazyCell;

use hayro_interpret::kurbo::Rect;

use super::patch::Patch;
use super::recorder::Drawing;
use super::render::Rendering;
use super::shapes::{Fill, Reach, Shape, Shapes};
use super::words::Word;
use crate::exhibit::{Appearance, Colour};

/// Pictures over this share of a page are a scan, whose OCR text may lie beneath it.
pub const SCAN_SHARE: f64 = 0.5;
/// A redaction box that is drawn behind its text is a highlight, about one line high.
const TALLEST_HIGHLIGHT_EMS: f64 = 2.0;

/// The least spread of brightness, out of 255, that is ink on a scan, and that is print on anything else.
const FAINTEST_INK: u8 = 20;
const FAINTEST_PRINT: u8 = 60;

const UNDER_A_PICTURE: &str = "covered by a picture";
const UNDER_A_SHAPE: &str = "covered by a shape";
pub const OFF_THE_PAGE: &str = "off the page";
pub const LAYER_OFF: &str = "on a layer that is switched off";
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
    /// The latest shape that is behind the word.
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
    let painted_words = LazyCell::new(|| painted_words(drawing));
    let sight_of = |word: &Word| {
        let mut appearance = Appearance {
            opacity: if word.style.outline.is_some() { 1.0 } else { word.style.opacity },
            size_pt: Some((word.span.size * points_per_unit) as f32),
            width_scale: word.width_scale,
            hidden_by: word.style.on_unseen_layer.then_some(LAYER_OFF).or(out_of_view(word, drawing.frame)),
            ..Appearance::default()
        };
        if appearance.hidden_by.is_some() {
            return Sight { appearance, excuse: None };
        }
        let mut around = surroundings(word, drawing);
        appearance.hidden_by = unpainted_or_covered(word, &around);
        let unpainted = word.style.is_unpainted();
        // The ink of other text is not the picture's. In the margin, OCR often has read a stamp.
        let on_other_text = || {
            let core = word.span.core();
            !drawing.is_in_margin(word)
                && painted_words.near(core.center()).any(|(_, other)| other.bounds.overlaps(core))
        };
        if (unpainted && around.on_artwork && !on_other_text())
            || (is_scan && appearance.hidden_by == Some(UNDER_A_PICTURE))
        {
            return Sight { appearance, excuse: Some(transcript(&Patch::of(word, pixels()), is_scan)) };
        }
        // A dark stamp in a scan's margin is no concealment even where the scanner left a black border.
        if is_scan && around.colour.is_some_and(is_dark) && drawing.is_in_margin(word) {
            around.doubt_behind = false;
        }
        let blacked_out = measure_paint(word, &around, &mut appearance, &pixels);
        // Redaction explains only the box: the text must be such as was meant to be read.
        let unboxed = Appearance { hidden_by: None, background: Some(Colour::WHITE), ..appearance };
        let redacted = blacked_out && !unpainted && unboxed.concealment().is_none();
        Sight { appearance, excuse: redacted.then_some(Excuse::Redacted) }
    };
    drawing.words.list.iter().map(sight_of).collect()
}

/// The boxes of the words that leave ink.
fn painted_words(drawing: &Drawing) -> Shapes {
    let mut boxes = Shapes::new(drawing.frame);
    for word in drawing.words.list.iter().filter(|word| !word.style.is_unpainted()) {
        boxes.push(Shape { bounds: word.span.bounds(), fill: Fill::Intricate });
    }
    boxes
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
            _ if behind => (found.background, found.backdrop, found.doubt_behind) = (None, Some(shape), true),
            _ => found.doubt_in_front = true,
        }
    }
    if crowded {
        found.background = None;
    }
    found
}

fn unpainted_or_covered(word: &Word, around: &Surroundings) -> Option<&'static str> {
    match around.cover {
        _ if word.style.invisible_mode => Some("invisible render mode"),
        _ if word.style.blank_font => Some("a font that draws nothing"),
        Some(Shape { fill: Fill::Picture { .. }, .. }) => Some(UNDER_A_PICTURE),
        Some(_) => Some(UNDER_A_SHAPE),
        None => None,
    }
}

fn transcript(patch: &Patch, is_scan: bool) -> Excuse {
    // A scan may be faint, but the texture of a photo or banner must not pass for print.
    let inked = patch.spread() > if is_scan { FAINTEST_INK } else { FAINTEST_PRINT };
    if !inked && patch.usual.is_some_and(is_black) { Excuse::Redacted } else { Excuse::Transcript { inked } }
}

/// Fills in a word's colour and background, and tells whether a black box lies on or close behind it.
fn measure_paint<'p>(
    word: &Word,
    around: &Surroundings,
    appearance: &mut Appearance,
    pixels: impl Fn() -> &'p Rendering,
) -> bool {
    let style = &word.style;
    let fill_blends =
        around.colour.zip(around.background).is_some_and(|(fill, behind)| fill.blends_with(behind));
    appearance.colour = style.outline.filter(|_| fill_blends || style.opacity < 0.5).or(around.colour);
    appearance.background = around.background;

    let is_highlight =
        |shape: &Shape| shape.bounds.size().min_side() < TALLEST_HIGHLIGHT_EMS * word.span.size;
    let mut blacked_out = match around.cover {
        Some(cover) => matches!(cover.fill, Fill::Flat { colour, .. } if is_black(colour)),
        None => appearance.colour.is_some_and(is_black) && around.backdrop.is_some_and(is_highlight),
    };
    if appearance.hidden_by.is_none() && (around.doubt_behind || around.doubt_in_front || style.intricate) {
        let patch = Patch::of(word, pixels());
        let plain_colour = appearance.colour.filter(|_| style.outline.is_none());
        appearance.background =
            patch.usual.filter(|_| plain_colour.is_some_and(|colour| patch.is_mostly(colour)));
        if patch.lacks(appearance.colour, appearance.opacity) && appearance.concealment().is_none() {
            appearance.hidden_by = Some(if around.doubt_in_front { UNDER_A_SHAPE } else { "leaves no mark" });
        }
        blacked_out |= around.doubt_in_front && patch.usual.is_some_and(is_black);
    }
    blacked_out
}

/// Black or a full colour, as stamps are, and so plain to see on paper.
fn is_dark(colour: Colour) -> bool {
    colour.0.iter().any(|&channel| channel < 100)
}

fn is_black(colour: Colour) -> bool {
    colour.0.iter().all(|&channel| channel <= 40)
}
