//! Reads what is drawn on one page.

use std::cell::LazyCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro::RenderCache;
use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Object, Stream};
use hayro_interpret::hayro_syntax::page::{A4, Page, Resources};
use hayro_interpret::hayro_syntax::xref::XRef;
use hayro_interpret::kurbo::Affine;
use hayro_interpret::{
    InterpreterCache, InterpreterSettings, InterpreterWarning, RenderContent, TransformExt, interpret,
    interpret_page,
};
use rustc_hash::FxHashMap;

use super::audit::{Audit, resources_of};
use super::causes::{self, Token};
use super::glyphs::Run;
use super::layout;
use super::legibility::{self, Legibility};
use super::objects::{HIDDEN_ANNOTATION, is_hidden};
use super::recorder::{Drawing, Recorder};
use super::render::{self, OCR_SCALE, Rendering};
use super::visibility::{self, LAYER_OFF, Sight};
use super::words::{Break, Word, Words};
use crate::exhibit::{Appearance, Document, Field, Gap, Place};
use crate::extract::Context;

/// Pixels to a point when checking for ink. Readable type leaves a mark at this resolution.
const CHECK_SCALE: f32 = 1.0;
/// A smaller picture is a rule, a bullet or one tile of a larger one.
const SMALLEST_PICTURE_PT: f64 = 12.0;
const UNPAINTED_TEXTURE: &str = "in a pattern or mask that is not shown";

/// Reads the pages of one file, which share their fonts.
pub struct PageReader<'a> {
    /// Another file's objects, against which no layer is off. `None` when none is off in this file.
    all_layers_on: Option<&'a XRef>,
    fonts: InterpreterCache<'a>,
    render_cache: RenderCache<'a>,
    settings: InterpreterSettings,
    font_failed: Arc<AtomicBool>,
    run: Run,
}

impl<'a> PageReader<'a> {
    pub fn new(all_layers_on: Option<&'a XRef>) -> Self {
        let (mut settings, font_failed) =
            render::watched_settings(|warning| matches!(warning, InterpreterWarning::UnsupportedFont));
        settings.render_content = RenderContent::ANNOTATIONS;
        let (fonts, render_cache, run) = Default::default();
        Self { all_layers_on, fonts, render_cache, settings, font_failed, run }
    }

    /// Appends the page's text to `document`, and returns its gaps.
    pub fn read(
        &mut self,
        page: &'a Page<'a>,
        number: u32,
        document: &mut Document,
        context: &mut Context,
    ) -> (Legibility, Vec<Gap>) {
        let mut audit = Audit::default();
        let streams = content_streams(page, &mut audit.gaps);
        let content = audit.instructions(&streams, page.resources());
        let shown = self.draw(page, &content, page.resources(), page.xref(), true);
        let with_layers =
            (self.all_layers_on.filter(|_| audit.uses_layers || page.raw().contains_key("Annots")))
                .map(|xref| self.draw(page, &content, page.resources(), xref, true));

        let mut sights = self.sights(page, &shown);
        if let Some(all) = &with_layers {
            sights = with_hidden_layers(&shown.words, &sights, &all.words);
        }
        let drawing = with_layers.as_ref().unwrap_or(&shown);
        let tokens = write(drawing, &sights, Field::Body, number, document);
        let legibility = legibility::of_page(&tokens, &shown);
        if legibility::has_unmapped_words(tokens.iter().filter(|token| token.concealment.is_some())) {
            audit
                .gaps
                .push(Gap::unsupported("has concealed text in a font that does not name its characters"));
        }
        self.read_undrawn_forms(page, &shown, number, &mut audit, document);
        if self.font_failed.swap(false, Ordering::Relaxed) {
            audit.gaps.push(Gap::corrupt("has a font that cannot be loaded"));
        }

        if legibility != Legibility::NeedsOcr {
            let rendering = LazyCell::new(|| Rendering::new(page, &self.render_cache, OCR_SCALE));
            for area in shown.shapes.pictures().filter(|area| area.size().min_side() >= SMALLEST_PICTURE_PT) {
                context.picture(document, Some(number), || rendering.complete()?.png(area));
            }
        }
        (legibility, audit.gaps)
    }

    /// The page as a picture for OCR.
    pub fn scan(&self, page: &'a Page<'a>) -> Result<Vec<u8>, Gap> {
        Rendering::new(page, &self.render_cache, OCR_SCALE).complete()?.png(render::frame(page))
    }

    fn draw(
        &mut self,
        page: &Page<'a>,
        content: &[u8],
        resources: &Resources<'a>,
        layers: &'a XRef,
        annotated: bool,
    ) -> Drawing {
        let (frame, transform) = (render::frame(page), page.initial_transform(true).to_kurbo());
        let mut state =
            hayro_interpret::Context::new(transform, frame, &self.fonts, layers, self.settings.clone());
        let mut recorder = Recorder::new(frame, &mut self.run);
        interpret(TypedIter::new(content), resources, &mut state, &mut recorder);
        if annotated {
            recorder.in_annotation = true;
            interpret_page(page, &mut state, &mut recorder);
        }
        recorder.drawing
    }

    fn sights(&self, page: &'a Page<'a>, drawing: &Drawing) -> Vec<Sight> {
        let rendering = LazyCell::new(|| Rendering::new(page, &self.render_cache, CHECK_SCALE));
        // A viewer fits the page to its window, so a unit counts only as far as it makes an ordinary page.
        let fitted = (A4.height() / drawing.frame.size().max_side()).max(1.0);
        let points_per_unit = page.raw().get::<f64>("UserUnit").unwrap_or(1.0).clamp(1.0, fitted);
        visibility::sights(drawing, points_per_unit, || &rendering)
    }

    /// Reads the forms that a viewer leaves out and some extractors do not, and patterns and masks.
    fn read_undrawn_forms(
        &mut self,
        page: &Page<'a>,
        shown: &Drawing,
        number: u32,
        audit: &mut Audit<'a>,
        document: &mut Document,
    ) {
        let mut hidden =
            hidden_appearances(page).into_iter().map(|form| (form, Field::Annotation, HIDDEN_ANNOTATION));
        let unbounded = |form| (form, Field::Body, "in a form without a bounding box");
        let textured_area = LazyCell::new(|| shown.shapes.textured_area());
        while let Some((form, field, how)) = (audit.unbounded_forms.pop().map(unbounded))
            .or_else(|| hidden.next())
            .or_else(|| audit.textures.pop().map(|form| (form, Field::Body, UNPAINTED_TEXTURE)))
        {
            let resources = resources_of(&form, page.resources());
            let scale =
                form.dict().get::<[f64; 6]>("Matrix").map_or(1.0, |m| Affine::new(m).determinant().abs());
            let content = audit.instructions(&[form], &resources);
            let drawing =
                self.draw(page, &content, &resources, self.all_layers_on.unwrap_or(page.xref()), false);
            // Where a texture's words land is not worked out, only whether there is room for them.
            let needed_area =
                || drawing.words.list.iter().map(|word| word.span.core().area() * scale).sum::<f64>();
            let has_room = how == UNPAINTED_TEXTURE && needed_area() <= *textured_area;
            let sight = if has_room { Sight::default() } else { hidden_by(how) };
            write(&drawing, &vec![sight; drawing.words.list.len()], field, number, document);
        }
    }
}

fn content_streams<'a>(page: &Page<'a>, gaps: &mut Vec<Gap>) -> Vec<Stream<'a>> {
    let (streams, listed) = match page.raw().get::<Object>("Contents") {
        Some(Object::Stream(stream)) => (vec![stream], 1),
        Some(Object::Array(parts)) => (parts.filter_iter().collect(), parts.raw_iter().count()),
        _ => (Vec::new(), usize::from(page.raw().get_ref("Contents").is_some())),
    };
    if streams.len() < listed {
        gaps.push(Gap::corrupt("its drawing instructions are missing"));
    }
    streams
}

/// The appearances of annotations that are flagged as hidden, or that have no place on the page.
fn hidden_appearances<'a>(page: &Page<'a>) -> Vec<Stream<'a>> {
    let annotations = page.raw().get::<Array>("Annots").unwrap_or_default();
    (annotations.filter_iter::<Dict>())
        .filter_map(|annotation| {
            let form: Stream = annotation.get::<Dict>("AP")?.get("N")?;
            let is_placed = annotation.contains_key("Rect") && form.dict().contains_key("BBox");
            (is_hidden(&annotation) || !is_placed).then_some(form)
        })
        .collect()
}

fn hidden_by(how: &'static str) -> Sight {
    Sight { appearance: Appearance { hidden_by: Some(how), ..Appearance::default() }, excuse: None }
}

/// How `all` the words look, given those that are `shown` while some layers are off.
fn with_hidden_layers(shown: &Words, sights: &[Sight], all: &Words) -> Vec<Sight> {
    fn key<'w>(words: &'w Words, word: &Word) -> (&'w str, u64, u64) {
        (words.text_of(word), word.span.start.x.to_bits(), word.span.start.y.to_bits())
    }
    let known: FxHashMap<_, _> = shown.list.iter().map(|word| key(shown, word)).zip(sights).collect();
    (all.list.iter())
        .map(|word| known.get(&key(all, word)).map_or(hidden_by(LAYER_OFF), |&&sight| sight))
        .collect()
}

/// Appends a drawing's words to `field` in reading order, and returns them.
fn write<'d>(
    drawing: &'d Drawing,
    sights: &[Sight],
    field: Field,
    page: u32,
    document: &mut Document,
) -> Vec<Token<'d>> {
    let words = &drawing.words;
    let mut tokens: Vec<Token> = (layout::reading_order(words).into_iter())
        .map(|(index, before)| {
            let word = &words.list[index];
            Token { before, text: words.text_of(word), word, sight: sights[index], concealment: None }
        })
        .collect();
    causes::judge(&mut tokens, drawing.frame);

    if !tokens.is_empty() {
        let segment = document.field(field).end_line().enter(Place::page(page));
        for token in &tokens {
            match token.before {
                Break::None => {}
                Break::Space => _ = segment.push(" "),
                Break::Line => _ = segment.end_line(),
            }
            segment.push_run(token.text, token.concealment.clone());
        }
        segment.end_line();
    }
    for (text, concealment) in drawing.replacements.differing(words.characters()) {
        document.field(Field::ActualText).enter(Place::page(page)).push_run(text, concealment).end_line();
    }
    tokens
}
