//! The device that the interpreter draws on. It notes words and shapes, and paints nothing.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::hayro_syntax::object::{Dict, Name};
use hayro_interpret::kurbo::{BezPath, ParamCurveExtrema, PathEl, Point, Rect, Shape as _};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint, SoftMask,
};

use super::glyphs::Run;
use super::replacement::Replacements;
use super::shapes::{Fill, Shape, Shapes};
use super::values;
use super::words::{Style, Word, Words};
use crate::exhibit::Colour;

/// Bates numbers and filing headers stay within this share of the page from its edge.
const MARGIN_SHARE: f64 = 0.09;
/// A longer path is not kept, since testing each word against it would take too long.
const LONGEST_KEPT_PATH: usize = 64;
/// A thinner line cannot hide readable type.
const THINNEST_COVERING_LINE_PT: f64 = 2.5;
/// No ligature joins more Latin letters than this.
const LONGEST_LIGATURE: usize = 7;

/// All that was drawn on a page.
pub struct Drawing {
    pub frame: Rect,
    pub words: Words,
    pub shapes: Shapes,
    pub replacements: Replacements,
    /// Curves in filled paths, which is what text becomes when it is converted to outlines.
    pub curves: usize,
}

impl Drawing {
    pub fn is_in_margin(&self, word: &Word) -> bool {
        let inner =
            self.frame.inflate(-MARGIN_SHARE * self.frame.width(), -MARGIN_SHARE * self.frame.height());
        !inner.contains(word.span.core().center())
    }
}

/// What the open clips and transparency groups do to whatever is drawn.
#[derive(Clone, Copy)]
struct Effects {
    clip: Rect,
    opacity: f32,
    intricate: bool,
}

pub struct Recorder<'r> {
    pub drawing: Drawing,
    pub in_annotation: bool,
    run: &'r mut Run,
    effects: Effects,
    outer_effects: Vec<Effects>,
    /// For each open marked section, whether it is in a layer that is neither for viewing nor for print.
    unseen_sections: Vec<bool>,
    /// The first glyph's place, the glyph count and the first word of a run that was just filled.
    filled_run: Option<(Point, usize, usize)>,
}

impl<'r> Recorder<'r> {
    pub fn new(frame: Rect, run: &'r mut Run) -> Self {
        let (words, replacements) = Default::default();
        Self {
            drawing: Drawing { frame, words, shapes: Shapes::new(frame), replacements, curves: 0 },
            in_annotation: false,
            run,
            effects: Effects { clip: frame, opacity: 1.0, intricate: false },
            outer_effects: Vec::new(),
            unseen_sections: Vec::new(),
            filled_run: None,
        }
    }

    fn push_effects(&mut self, clip: Rect, opacity: f32, intricate: bool) {
        let outer = self.effects;
        self.outer_effects.push(outer);
        self.effects = Effects {
            clip: outer.clip.intersect(clip),
            opacity: outer.opacity * opacity,
            intricate: outer.intricate || intricate,
        };
    }

    fn pop_effects(&mut self) {
        self.effects = self.outer_effects.pop().unwrap_or(self.effects);
    }

    fn is_on_unseen_layer(&self) -> bool {
        self.unseen_sections.last() == Some(&true)
    }

    fn style(&self, props: &DrawProps) -> Style {
        let (colour, alpha) = match &props.paint {
            Paint::Color(colour) => {
                let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
                (Some(Colour([red, green, blue])), f32::from(alpha) / 255.0)
            }
            Paint::Pattern(_) => (None, 1.0),
        };
        Style {
            colour,
            opacity: alpha * self.effects.opacity,
            outline: None,
            invisible_mode: false,
            blank_font: false,
            clip: self.effects.clip,
            intricate: self.effects.intricate
                || colour.is_none()
                || props.soft_mask.is_some()
                || props.blend_mode != BlendMode::Normal,
            shapes_before: self.drawing.shapes.all().len(),
            in_annotation: self.in_annotation,
            on_unseen_layer: self.is_on_unseen_layer(),
        }
    }

    fn flat_fill(&self, props: &DrawProps, outline: Option<(BezPath, FillRule)>) -> Fill {
        match self.style(props) {
            Style { colour: Some(colour), opacity, intricate: false, .. } => {
                Fill::Flat { colour, opacity, outline }
            }
            _ => Fill::Intricate,
        }
    }

    fn add_shape(&mut self, bounds: Rect, fill: Fill) {
        let bounds = bounds.intersect(self.effects.clip);
        if bounds.area() > 0.0 {
            self.drawing.shapes.push(Shape { bounds, fill });
        }
    }
}

impl<'a> Device<'a> for Recorder<'_> {
    fn draw_glyph_run(&mut self, glyphs: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let mut style = self.style(&props);
        self.run.load(glyphs, props.transform);
        let Some(start) = self.run.letters.first().map(|letter| letter.span.start) else { return };
        let (count, words) = (self.run.letters.len(), &mut self.drawing.words);

        // Text that is both filled and stroked arrives twice.
        if let (DrawMode::Stroke(_), Some((filled_at, filled_count, first_word))) =
            (mode, self.filled_run.take())
            && (filled_at, filled_count) == (start, count)
        {
            let outline = style.colour.filter(|_| style.opacity > 0.5);
            return words.list[first_word..].iter_mut().for_each(|word| word.style.outline = outline);
        }
        self.filled_run = matches!(mode, DrawMode::Fill(_)).then_some((start, count, words.list.len()));

        style.invisible_mode = matches!(mode, DrawMode::Invisible);
        // A Type 3 glyph is a drawing of its own, which may ignore the colour or draw nothing.
        style.intricate |= self.run.is_type3;
        style.blank_font = !style.invisible_mode && self.run.is_blank(glyphs);
        for letter in &mut self.run.letters {
            if !letter.mapped && self.drawing.replacements.explain_unmapped_glyph() {
                letter.mapped = true;
            }
            let text = &self.run.text[letter.text.clone()];
            // A font may say that one glyph stands for a whole sentence.
            let crammed =
                text.len() > LONGEST_LIGATURE && text.bytes().filter(u8::is_ascii).count() > LONGEST_LIGATURE;
            let width_scale = if crammed { 1.0 / text.len() as f32 } else { self.run.width_scale };
            words.push(text, letter, &style, width_scale);
        }
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        let [a, b, c, d, ..] = props.transform.as_coeffs();
        if matches!(mode, DrawMode::Fill(_)) && ((b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0)) {
            self.add_shape(props.transform.transform_rect_bbox(*rect), self.flat_fill(&props, None));
        } else {
            self.draw_path(&rect.to_path(0.1), props, mode);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        match mode {
            DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) => {
                self.drawing.curves += path.iter().filter(|step| matches!(step, PathEl::CurveTo(..))).count();
                let fill = if path.elements().len() <= LONGEST_KEPT_PATH {
                    self.flat_fill(&props, Some((closed(&(props.transform * path)), *rule)))
                } else {
                    Fill::Intricate
                };
                self.add_shape(props.transform.transform_rect_bbox(path.control_box()), fill);
            }
            DrawMode::Stroke(stroke) => {
                let width = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt();
                if width >= THINNEST_COVERING_LINE_PT {
                    for segment in path.segments() {
                        let bounds = ParamCurveExtrema::bounding_box(&(props.transform * segment));
                        self.add_shape(bounds.inflate(width / 2.0, width / 2.0), Fill::Intricate);
                    }
                }
            }
            DrawMode::Invisible => {}
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let [a, b, c, d, ..] = props.transform.as_coeffs();
        let upright = (a * b).abs() + (c * d).abs() < 0.1 * props.transform.determinant().abs();
        let solid = matches!(&image, Image::Raster(raster)
            if !["Mask", "SMask", "SMaskInData"].iter().any(|key| raster.stream().dict().contains_key(key)));
        let opaque = solid && upright && self.effects.opacity > 0.95 && !self.effects.intricate;
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.add_shape(props.transform.transform_rect_bbox(pixels), Fill::Picture { opaque });
        self.drawing.replacements.note_picture();
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let bounds = clip.path.control_box();
        let is_box =
            clip.path.elements().len() <= 7 && closed(&clip.path).area().abs() >= 0.99 * bounds.area();
        self.push_effects(bounds, 1.0, !is_box);
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.push_effects(*rect, 1.0, false);
    }

    fn pop_clip(&mut self) {
        self.pop_effects();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.push_effects(self.effects.clip, opacity, mask.is_some() || blend != BlendMode::Normal);
    }

    fn pop_transparency_group(&mut self) {
        self.pop_effects();
    }

    fn begin_marked_content(&mut self, _tag: &[u8], properties: Option<&Dict<'_>>) {
        self.unseen_sections.push(self.is_on_unseen_layer() || properties.is_some_and(is_unseen_layer));
        let text = properties.and_then(|properties| values::text_at(properties, "ActualText"));
        self.drawing.replacements.begin(text, self.drawing.words.characters().len());
    }

    fn end_marked_content(&mut self) {
        self.unseen_sections.pop();
        self.drawing.replacements.end(self.drawing.words.characters().len());
    }
}

/// Whether a layer's own usage keeps it off the screen. A watermark that only prints is seen on paper.
fn is_unseen_layer(layer: &Dict) -> bool {
    let state = |purpose, key| layer.get::<Dict>("Usage")?.get::<Dict>(purpose)?.get::<Name>(key);
    state("View", "ViewState").as_deref() == Some(b"OFF")
        && state("Print", "PrintState").as_deref() != Some(b"ON")
}

/// A fill closes every subpath, and so must a path that is tested for what it holds.
fn closed(path: &BezPath) -> BezPath {
    let mut closed = BezPath::new();
    for step in path {
        if matches!(step, PathEl::MoveTo(_)) && !closed.elements().is_empty() {
            closed.close_path();
        }
        closed.push(step);
    }
    if !closed.elements().is_empty() {
        closed.close_path();
    }
    closed
}
