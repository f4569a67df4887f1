//! The banners and pictures that float near a paragraph, and may lie behind its text.
//!
//! Pages are not laid out, so a shape is taken to lie behind its own paragraph and as many after it
//! as its height has lines. That only ever excuses text, such as a white title on a cover.

use super::paint::Paint;
use super::paragraph::Page;
use super::rect::Rect;
use crate::exhibit::{Colour, Field};

/// More shapes than this near one paragraph are a drawing, and add no new colour.
pub const MOST_BACKDROPS: usize = 16;
/// A shape narrower or lower than this is a rule or an icon, with no room for words.
const SMALLEST_PT: [f32; 2] = [72.0, 10.0];
const LINE_PT: f32 = 12.0;
const LINES_A_PAGE: f32 = 60.0;
/// A shape this high in a header is a sidebar or a page colour.
const SIDEBAR_PT: f32 = 400.0;

#[derive(Clone, Copy)]
pub struct Backdrop {
    pub fill: Paint,
    pub area: Rect,
    /// If not, only a text box can stand on it.
    pub is_behind_text: bool,
}

#[derive(Clone, Default)]
pub struct Backdrops {
    /// Each with the number of paragraphs that it still reaches.
    nearby: Vec<(Backdrop, u32)>,
}

impl Backdrops {
    /// Those shapes of the headers that lie behind every page. A letterhead picture is mostly
    /// white, and would excuse any white text, so only plain colours count.
    pub fn of_headers(shapes: impl Iterator<Item = Backdrop>) -> Self {
        let mut backdrops = Self::default();
        for shape in shapes.filter(|shape| shape.area.height >= SIDEBAR_PT && shape.fill != Paint::Varied) {
            backdrops.add_reaching(Backdrop { is_behind_text: true, ..shape }, u32::MAX);
        }
        backdrops
    }

    pub fn add(&mut self, shape: Backdrop) {
        self.add_reaching(shape, (shape.area.height / LINE_PT).clamp(1.0, LINES_A_PAGE) as u32);
    }

    fn add_reaching(&mut self, shape: Backdrop, paragraphs: u32) {
        let is_roomy = shape.area.width >= SMALLEST_PT[0] && shape.area.height >= SMALLEST_PT[1];
        if is_roomy && shape.fill != Paint::Clear && self.nearby.len() < MOST_BACKDROPS {
            self.nearby.push((shape, paragraphs));
        }
    }

    pub fn end_paragraph(&mut self) {
        self.nearby.retain_mut(|(_, reach)| {
            *reach -= 1;
            *reach > 0
        });
    }

    /// What lies behind text of colour `ink`: a nearby shape that sets it off, or else the page.
    pub fn behind(&self, ink: Option<Colour>, field: Field, page: Page) -> Option<Colour> {
        let sets_off =
            |behind: &Option<Colour>| !ink.zip(*behind).is_some_and(|(ink, behind)| ink.blends_with(behind));
        let shapes = self.nearby.iter().filter(|(shape, _)| shape.is_behind_text || field == Field::TextBox);
        let fills = shapes.map(|(shape, _)| shape.fill.on(page.colour));
        std::iter::once(page.colour).chain(fills).find(sets_off).unwrap_or(page.colour)
    }
}
