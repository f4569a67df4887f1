//! Shapes stacked on a slide or a sheet: what lies behind each text, and what lies over it.

use super::causes;
use super::paint::{LETTER_WIDTH, Paint};
use super::paragraph::Paragraph;
use super::rect::Rect;
use crate::exhibit::limits::SHAPE_PAIRS;
use crate::exhibit::{Appearance, Colour, Concealment, Document, Field, Gap, Place};

pub const HIDDEN_SLIDE: &str = "hidden slide";
pub const HIDDEN_SHAPE: &str = "hidden shape";
pub const COVERED: &str = "covered by a shape";
const OFF_SLIDE: &str = "off the slide";

/// Shares of a text's area: nearly all of it, enough to be its background, and next to none.
const MOST: f32 = 0.9;
const SOME: f32 = 0.2;
const SLIVER: f32 = 0.02;
const USUAL_SIZE_PT: f32 = 18.0;
const LINE_HEIGHT: f32 = 1.2;

#[derive(Clone)]
pub struct Run {
    pub text: String,
    /// All but the background, which depends on the other shapes.
    pub appearance: Appearance,
    /// A highlight or a table cell's fill.
    pub highlight: Paint,
}

#[derive(Clone, Default)]
pub struct Shape {
    pub area: Option<Rect>,
    pub fill: Paint,
    /// Whether the fill takes up the whole area and stays there: a rectangle that is not animated.
    pub blocks_view: bool,
    pub hidden_by: Option<&'static str>,
    /// Whether the text is known to start at the top of the area.
    pub text_at_top: bool,
    pub paragraphs: Vec<Vec<Run>>,
}

impl Shape {
    pub fn has_text(&self) -> bool {
        self.paragraphs.iter().flatten().any(|run| !run.text.trim().is_empty())
    }

    /// The part of the area that the text takes up, roughly.
    fn text_area(&self) -> Option<Rect> {
        let area = self.area?;
        let height = |runs: &Vec<Run>| {
            let size = runs.iter().filter_map(|run| run.appearance.size_pt).reduce(f32::max);
            let size = size.unwrap_or(USUAL_SIZE_PT);
            let letters: usize = runs.iter().map(|run| run.text.chars().count()).sum();
            (letters as f32 * size * LETTER_WIDTH / area.width.max(1.0)).ceil().max(1.0) * size * LINE_HEIGHT
        };
        let needed: f32 = self.paragraphs.iter().map(height).sum();
        Some(if self.text_at_top { Rect { height: needed.min(area.height), ..area } } else { area })
    }

    pub fn is_opaque(&self) -> bool {
        self.blocks_view && matches!(self.fill, Paint::Varied | Paint::Solid(_, MOST..))
    }
}

#[derive(Default)]
pub struct Slide {
    /// `None` for a sheet, which has no edge.
    pub bounds: Option<Rect>,
    pub background: Paint,
    pub hidden_by: Option<&'static str>,
    /// The filled shapes of its master and layout.
    pub scenery: Vec<Shape>,
    /// From back to front.
    pub shapes: Vec<Shape>,
}

impl Slide {
    /// The fills of this master or layout, for the slides that are based on it.
    pub fn as_scenery(&self) -> Vec<Shape> {
        (self.scenery.iter().chain(&self.shapes))
            .filter(|shape| is_painted(shape))
            .map(|shape| Shape { area: shape.area, fill: shape.fill, ..Shape::default() })
            .collect()
    }

    /// Whether a picture at `area` is all there is to read here.
    pub fn is_scan(&self, area: Rect) -> bool {
        self.bounds.is_some_and(|bounds| bounds.share_within(area) > 0.5)
            && !self.shapes.iter().any(Shape::has_text)
    }

    pub fn write(&self, field: Field, place: Place, document: &mut Document) {
        let mut painted: Vec<(usize, &Shape)> = self
            .scenery
            .iter()
            .chain(&self.shapes)
            .enumerate()
            .filter(|(_, shape)| is_painted(shape))
            .collect();
        let texts: Vec<_> =
            (self.scenery.len()..).zip(&self.shapes).filter(|(_, shape)| shape.has_text()).collect();
        if texts.len().saturating_mul(painted.len()) > SHAPE_PAIRS {
            document.add_gap(Gap::limit("a slide has too many shapes to tell which of them hide others"));
            painted.clear();
        }
        for (level, shape) in texts {
            let (below, above) = painted.split_at(painted.partition_point(|(other, _)| *other <= level));
            let area = shape.text_area();
            let backgrounds = self.backgrounds(shape, area, below);
            let is_off =
                area.zip(self.bounds).is_some_and(|(area, bounds)| area.share_within(bounds) < SLIVER);
            let cover = above.iter().find(|(_, other)| other.is_opaque() && overlap(area, other) >= MOST);
            let hidden_by = (self.hidden_by.or(shape.hidden_by))
                .or(is_off.then_some(OFF_SLIDE))
                .or(cover.map(|_| COVERED));
            document.field(field).enter(place.clone());
            for runs in &shape.paragraphs {
                if let Some(how) = hidden_by {
                    let text: String = runs.iter().map(|run| run.text.as_str()).collect();
                    let blacked_out =
                        cover.is_some_and(|(_, cover)| cover.fill == Paint::opaque(Colour::BLACK));
                    if causes::is_upkeep_note(&text) || blacked_out && causes::is_redaction(&text) {
                        document.field(field).push_run(&text, Some(Concealment::ordinary(how))).end_line();
                        continue;
                    }
                }
                let mut paragraph = Paragraph::default();
                runs.iter().for_each(|run| {
                    paragraph.push(&run.text, &best_appearance(run, hidden_by, &backgrounds))
                });
                paragraph.write(field, document);
            }
        }
    }

    /// The colours that a good part of a shape's text may stand on.
    fn backgrounds(
        &self,
        shape: &Shape,
        area: Option<Rect>,
        below: &[(usize, &Shape)],
    ) -> Vec<Option<Colour>> {
        let mut colours = vec![self.background.on(Some(Colour::WHITE))];
        for (_, other) in below.iter().filter(|(_, other)| !std::ptr::eq(*other, shape)) {
            let share = if area.is_some() { overlap(area, other) } else { SOME };
            let colour = other.fill.on(colours.last().copied().flatten());
            if share >= MOST {
                colours.clear();
            }
            if share >= SOME && colours.last() != Some(&colour) {
                colours.push(colour);
            }
        }
        colours.into_iter().map(|colour| shape.fill.on(colour)).collect()
    }
}

fn is_painted(shape: &Shape) -> bool {
    shape.fill != Paint::Clear && shape.hidden_by.is_none()
}

fn overlap(area: Option<Rect>, other: &Shape) -> f32 {
    area.zip(other.area).map_or(0.0, |(area, other)| area.share_within(other))
}

/// The run as it looks on whichever of the backgrounds shows it.
fn best_appearance(run: &Run, hidden_by: Option<&'static str>, backgrounds: &[Option<Colour>]) -> Appearance {
    let hidden_by = hidden_by.or(run.appearance.hidden_by);
    let on = |behind: &Option<Colour>| Appearance {
        background: run.highlight.on(*behind),
        hidden_by,
        ..run.appearance
    };
    let shown = backgrounds.iter().map(on).find(|appearance| appearance.concealment().is_none());
    shown.unwrap_or_else(|| on(backgrounds.last().unwrap_or(&None)))
}
