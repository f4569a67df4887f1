//! Pages as pixels: for OCR, for reports, and for the questions that geometry cannot settle.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro::vello_cpu::Pixmap;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{InterpreterSettings, InterpreterWarning};

use crate::exhibit::{Colour, Gap};

/// Pixels to a point for OCR: 300 to the inch, at which it reads best.
pub const OCR_SCALE: f32 = 300.0 / 72.0;
/// A larger page is rendered at a lower resolution. A3 at 300 to the inch just fits.
const LONGEST_SIDE_PX: f32 = 5000.0;

/// Interpreter settings, and a flag that they raise at each warning that `matters`.
pub fn watched_settings(matters: fn(InterpreterWarning) -> bool) -> (InterpreterSettings, Arc<AtomicBool>) {
    let warned = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&warned);
    let warning_sink = Arc::new(move |warning| _ = flag.fetch_or(matters(warning), Ordering::Relaxed));
    (InterpreterSettings { warning_sink, ..InterpreterSettings::default() }, warned)
}

/// A page as a viewer shows it.
pub struct Rendering {
    pixmap: Pixmap,
    scale: f64,
    lacks_a_picture: bool,
}

impl Rendering {
    /// `scale` is in pixels to a point.
    pub fn new<'a>(page: &'a Page<'a>, cache: &RenderCache<'a>, scale: f32) -> Self {
        let (width, height) = page.render_dimensions();
        let scale = scale.min(LONGEST_SIDE_PX / width.max(height));
        let (settings, warned) =
            watched_settings(|warning| matches!(warning, InterpreterWarning::ImageDecodeFailure));
        let pixmap = hayro::render(
            page,
            cache,
            &settings,
            &RenderSettings { hinting: false, ..RenderSettings::default() },
            &PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE },
        );
        Self { pixmap, scale: scale.into(), lacks_a_picture: warned.load(Ordering::Relaxed) }
    }

    /// An error if the rendering is not all that a viewer would show.
    pub fn complete(&self) -> Result<&Self, Gap> {
        if self.lacks_a_picture { Err(Gap::corrupt("a picture cannot be decoded")) } else { Ok(self) }
    }

    /// About `count` pixels at most, spread evenly over an area given in points.
    pub fn samples(&self, area: Rect, count: usize) -> Vec<Colour> {
        let [left, top, right, bottom] = self.pixel_box(area);
        let stride = ((left..right).len() * (top..bottom).len() / count).isqrt().max(1);
        self.colours(area, stride).collect()
    }

    fn colours(&self, area: Rect, stride: usize) -> impl Iterator<Item = Colour> {
        let [left, top, right, bottom] = self.pixel_box(area);
        ((top..bottom).step_by(stride))
            .flat_map(move |y| (left..right).step_by(stride).map(move |x| self.pixmap.sample(x, y)))
            .map(|pixel| Colour([pixel.r, pixel.g, pixel.b]))
    }

    /// An area as a PNG file. It has no transparency, and says its resolution, both for OCR's sake.
    pub fn png(&self, area: Rect) -> Result<Vec<u8>, Gap> {
        const POINTS_PER_METRE: f64 = 72.0 / 0.0254;
        let [left, top, right, bottom] = self.pixel_box(area);
        let samples: Vec<u8> = self.colours(area, 1).flat_map(|colour| colour.0).collect();
        let per_metre = (self.scale * POINTS_PER_METRE) as u32;

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, (right - left).into(), (bottom - top).into());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_pixel_dims(Some(png::PixelDimensions {
            xppu: per_metre,
            yppu: per_metre,
            unit: png::Unit::Meter,
        }));
        (encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples)))
            .map_err(|error| Gap::corrupt(format!("cannot be made into a picture: {error}")))?;
        Ok(file)
    }

    fn pixel_box(&self, area: Rect) -> [u16; 4] {
        let area = area.scale_from_origin(self.scale).expand();
        let (width, height) = (self.pixmap.width(), self.pixmap.height());
        [(area.x0, width), (area.y0, height), (area.x1, width), (area.y1, height)]
            .map(|(at, side)| (at as u16).min(side))
    }
}

/// The page as shown, in points from its top left corner.
pub fn frame(page: &Page) -> Rect {
    let (width, height) = page.render_dimensions();
    Rect::new(0.0, 0.0, width.into(), height.into())
}
