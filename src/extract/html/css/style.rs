//! Turns an element's declarations into the facts that decide whether its text shows.

use super::syntax::{function, terms};
use super::value::{
    DEFAULT_FONT_PX, PX_PER_PT, Paint, SCREEN_HEIGHT_PX, SCREEN_WIDTH_PX, angle, factor, font_size, length,
};
use crate::exhibit::{Appearance, Colour};
use crate::extract::html::tree::Element;

/// Layouts pull boxes left or up by up to half a page's width in order to centre them.
const OFF_SCREEN_BEFORE_PX: f32 = -900.0;
/// They do that with margins and transforms; `left` and `top` themselves stay near zero.
const OFF_SCREEN_OFFSET_PX: f32 = -400.0;
const OFF_SCREEN_AFTER_PX: f32 = 3.0 * SCREEN_WIDTH_PX;
/// No letter shows through a window this narrow.
const PINHOLE_PX: f32 = 3.0;
/// A letter's usual width, as a share of the font size.
const LETTER_WIDTH_EM: f32 = 0.5;
/// A blur this wide, as a share of the font size, leaves no letter to be made out.
const ILLEGIBLE_BLUR_EM: f32 = 0.4;
const LINK_BLUE: Colour = Colour([0, 0, 0xee]);

/// How the text directly inside an element is shown.
#[derive(Clone, Copy)]
pub struct Style {
    ink: Paint,
    /// `None` when it is a picture.
    background: Option<Colour>,
    opacity: f32,
    font_px: f32,
    letter_spacing_px: f32,
    /// What transforms do to width and height.
    scale: [f32; 2],
    /// What removes the element with all that it holds.
    removed_by: Option<&'static str>,
    /// Unlike removal, `visibility: hidden` can be undone further in.
    invisible: bool,
    /// Whether `display` sets the element on a line of its own; not inherited.
    pub is_block: bool,
}

impl Style {
    pub const PAGE: Self = Self {
        ink: Paint::solid(Colour::BLACK),
        background: Some(Colour::WHITE),
        opacity: 1.0,
        font_px: DEFAULT_FONT_PX,
        letter_spacing_px: 0.0,
        scale: [1.0; 2],
        removed_by: None,
        invisible: false,
        is_block: false,
    };

    pub fn appearance(&self) -> Appearance {
        let spacing = 1.0 + self.letter_spacing_px / (LETTER_WIDTH_EM * self.font_px.max(1.0));
        let [width, height] = self.scale;
        Appearance {
            colour: Some(self.ink.colour),
            background: self.background,
            opacity: self.opacity * self.ink.alpha,
            size_pt: Some(self.font_px * height / PX_PER_PT),
            width_scale: spacing.max(0.0) * if height > 0.0 { width / height } else { 1.0 },
            hidden_by: self.removed_by.or(self.invisible.then_some("visibility: hidden")),
        }
    }
}

/// Whether [`Declared::set`] may have a use for a property. Rules without one are not kept.
pub fn affects_visibility(property: &str) -> bool {
    const FAMILIES: [&str; 32] = [
        "background",
        "bottom",
        "clip",
        "color",
        "content-visibility",
        "display",
        "fill",
        "filter",
        "font",
        "height",
        "inset",
        "left",
        "letter-spacing",
        "line-height",
        "margin",
        "max-",
        "mix-blend-mode",
        "mso-hide",
        "opacity",
        "overflow",
        "padding-bottom",
        "position",
        "right",
        "scale",
        "text-indent",
        "text-fill",
        "top",
        "transform",
        "visibility",
        "white-space",
        "width",
        "zoom",
    ];
    FAMILIES.iter().any(|family| property.trim_start_matches("-webkit-").starts_with(family))
}

/// What has been declared for one element. A later value replaces an earlier one only if it is valid.
pub struct Declared<'a> {
    parent: &'a Style,
    is_svg: bool,
    style: Style,
    own: Own,
}

/// The properties that are not inherited.
#[derive(Default)]
struct Own {
    undisplayed_by: Option<&'static str>,
    switched_off_by: Option<&'static str>,
    fill: Option<Paint>,
    has_picture: bool,
    /// The background shows through the letters, which are transparent for that reason.
    paints_letters: bool,
    opacity: Option<f32>,
    filter_opacity: Option<f32>,
    scale: [Option<f32>; 2],
    is_positioned: bool,
    offset: [Option<f32>; 2],
    margin: [Option<f32>; 2],
    translation: [Option<f32>; 2],
    indent: Option<f32>,
    size: [Option<f32>; 2],
    max_size: [Option<f32>; 2],
    /// Boxes of fixed proportions have no height and take their room from padding.
    is_padded: bool,
    hides_overflow: bool,
    is_clipped: bool,
    is_blurred: bool,
    /// It is blended so as only to lighten what is behind it.
    only_lightens: bool,
    /// It does not scroll, so what lies below the screen stays there.
    is_fixed: bool,
    stays_on_one_line: bool,
    line_height: Option<f32>,
}

/// Sets `slot` when the value was valid.
fn update<T>(slot: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *slot = value;
    }
}

impl<'a> Declared<'a> {
    /// What an element's name and presentational attributes say. Any style sheet overrides it.
    pub fn by_markup(element: &Element, parent: &'a Style) -> Self {
        let style = Style { is_block: false, ..*parent };
        let mut declared = Self { parent, is_svg: element.is_svg, style, own: Own::default() };
        match &*element.name {
            "a" if element.attribute("href").is_some() => declared.style.ink = Paint::solid(LINK_BLUE),
            "small" | "sub" | "sup" => declared.set("font-size", "smaller"),
            "button" | "select" | "textarea" => {
                declared.style.ink = Style::PAGE.ink;
                declared.set("background-color", "#efefef");
            }
            "mark" => declared.set("background-color", "yellow"),
            "dialog" if element.attribute("open").is_none() => {
                declared.own.undisplayed_by = Some("in a closed dialog");
            }
            "template" | "datalist" | "rp" | "progress" | "meter" | "defs" => {
                declared.own.switched_off_by = Some("in an element that is never shown")
            }
            "noscript" | "noframes" | "noembed" | "iframe" | "canvas" | "video" | "audio" => {
                declared.own.switched_off_by = Some("in fallback content");
            }
            _ => {}
        }
        for attribute in &element.attributes {
            let property = match (&*element.name, &*attribute.name.local) {
                (_, "popover") => {
                    declared.own.undisplayed_by = Some("in a closed dialog");
                    continue;
                }
                (_, "hidden") => {
                    declared.own.undisplayed_by = Some("hidden attribute");
                    continue;
                }
                ("body" | "table" | "tr" | "td" | "th", "background") => {
                    declared.own.has_picture = !attribute.value.is_empty();
                    continue;
                }
                ("font", "size") => {
                    declared.style.font_px = DEFAULT_FONT_PX;
                    continue;
                }
                ("font", "color") | ("body", "text") => "color",
                ("body" | "table" | "thead" | "tbody" | "tr" | "td" | "th", "bgcolor") => "background-color",
                (
                    _,
                    name @ ("display" | "visibility" | "opacity" | "fill" | "fill-opacity" | "font-size"),
                ) if element.is_svg => name,
                _ => continue,
            };
            declared.set(property, &attribute.value.trim().to_ascii_lowercase());
        }
        declared
    }

    pub fn set(&mut self, property: &str, value: &str) {
        let property = property.trim_start_matches("-webkit-");
        self.set_switch(property, value);
        self.set_paint(property, value);
        self.set_type(property, value);
        self.set_box(property, value);
    }

    fn set_switch(&mut self, property: &str, value: &str) {
        const BLOCKS: [&str; 6] = ["block", "flex", "grid", "table", "list-item", "flow-root"];
        const INLINES: [&str; 5] = ["inline", "contents", "initial", "unset", "inherit"];
        let is_one_of = |kinds: &[&str]| kinds.iter().any(|kind| value.starts_with(kind));
        match (property, value) {
            ("display", "none") => self.own.undisplayed_by = Some("display: none"),
            ("display", _) if is_one_of(&BLOCKS) || is_one_of(&INLINES) => {
                (self.own.undisplayed_by, self.style.is_block) = (None, is_one_of(&BLOCKS));
            }
            ("visibility", "hidden" | "collapse") => self.style.invisible = true,
            ("visibility", "visible") => self.style.invisible = false,
            ("content-visibility", "hidden") => self.own.switched_off_by = Some("content-visibility: hidden"),
            ("mso-hide", "all") => self.own.switched_off_by = Some("mso-hide: all"),
            _ => {}
        }
    }

    fn set_paint(&mut self, property: &str, value: &str) {
        let Self { own, style, .. } = self;
        match property {
            "color" if matches!(value, "inherit" | "unset") => style.ink = self.parent.ink,
            "color" if matches!(value, "initial" | "windowtext") => style.ink = Style::PAGE.ink,
            "color" | "text-fill-color" => update(&mut style.ink, Paint::parse(value)),
            "fill-opacity" if self.is_svg => update(&mut style.ink.alpha, factor(value)),
            "mix-blend-mode" => own.only_lightens = matches!(value, "screen" | "lighten" | "color-dodge"),
            "fill" if self.is_svg => update(&mut style.ink, Paint::parse(value)),
            "background" | "background-color" | "background-image" => {
                if property != "background-color" {
                    own.has_picture = false;
                }
                for term in terms(value) {
                    let paint = match function(term) {
                        Some((name, stops)) if name == "url" || name.ends_with("gradient") => {
                            let flat = Paint::of_flat_gradient(stops);
                            own.has_picture = flat.is_none() && !stops.is_empty();
                            flat
                        }
                        _ if term == "currentcolor" => Some(style.ink),
                        _ if term == "none" && property == "background" => Paint::parse("transparent"),
                        _ => Paint::parse(term),
                    };
                    own.fill = paint.or(own.fill);
                }
            }
            "background-clip" => own.paints_letters = value == "text",
            "opacity" => own.opacity = factor(value).or(own.opacity),
            "filter" => {
                let amount =
                    |wanted| Some(terms(value).filter_map(function).find(|(name, _)| *name == wanted)?.1);
                own.filter_opacity = amount("opacity").and_then(factor);
                let blur = amount("blur").and_then(|radius| length(radius, style.font_px, 0.0));
                own.is_blurred = blur > Some(ILLEGIBLE_BLUR_EM * style.font_px);
            }
            _ => {}
        }
    }

    fn set_type(&mut self, property: &str, value: &str) {
        let (style, inherited) = (&mut self.style, self.parent.font_px);
        match property {
            "font-size" => update(&mut style.font_px, font_size(value, inherited)),
            "font" => {
                let is_weight = |term: &&str| term.parse::<u16>().is_ok_and(|number| number > 0);
                let size =
                    terms(value).filter(|term| !is_weight(term)).find_map(|term| font_size(term, inherited));
                update(&mut style.font_px, size);
            }
            "letter-spacing" if value == "normal" => style.letter_spacing_px = 0.0,
            "letter-spacing" => update(&mut style.letter_spacing_px, length(value, style.font_px, 0.0)),
            _ => {}
        }
    }

    fn set_box(&mut self, property: &str, value: &str) {
        let (own, em) = (&mut self.own, self.style.font_px);
        let px = |value: &str| length(value, em, SCREEN_WIDTH_PX);
        // Columns are laid out with margins of -100%, so only fixed lengths count as a move.
        let shift = |value: &str| length(value, em, 0.0);
        let axis = usize::from(["top", "bottom", "height"].iter().any(|end| property.ends_with(end)));
        match property {
            "position" => {
                own.is_positioned = matches!(value, "absolute" | "fixed" | "relative");
                own.is_fixed = value == "fixed";
            }
            "inset" => own.offset = left_and_top(value).map(|side| px(side?)),
            "white-space" => own.stays_on_one_line = matches!(value, "nowrap" | "pre"),
            "line-height" => {
                own.line_height = value.parse().map(|times: f32| times * em).ok().or(length(value, em, em));
            }
            "left" | "top" => own.offset[axis] = px(value),
            // These count from the far edge.
            "right" | "bottom" => {
                let far_edge = [SCREEN_WIDTH_PX, SCREEN_HEIGHT_PX][axis];
                own.offset[axis] = own.offset[axis].or(shift(value).map(|px| far_edge - px));
            }
            "margin-left" | "margin-top" => own.margin[axis] = shift(value),
            "margin" => own.margin = left_and_top(value).map(|side| shift(side?)),
            "text-indent" => own.indent = px(value),
            "width" | "height" => own.size[axis] = px(value),
            "max-width" | "max-height" => own.max_size[axis] = px(value),
            "padding-bottom" => own.is_padded = value.ends_with('%') && px(value) > Some(PINHOLE_PX),
            "overflow" | "overflow-x" | "overflow-y" => own.hides_overflow = value != "visible",
            "clip" | "clip-path" => own.is_clipped = clips_everything(value, em),
            "scale" | "zoom" => own.transform("scale", value, em),
            "transform" => {
                (own.scale, own.translation) = Default::default();
                terms(value).filter_map(function).for_each(|(name, inner)| own.transform(name, inner, em));
            }
            _ => {}
        }
    }

    pub fn into_style(self) -> Style {
        let Self { mut style, own, parent, .. } = self;
        if own.paints_letters && (own.has_picture || own.fill.is_some()) {
            style.ink = own.fill.unwrap_or(parent.ink);
        } else if own.has_picture {
            style.background = None;
        } else if let Some(Paint { colour, alpha }) = own.fill {
            let blended = parent.background.map(|behind| colour.over(behind, alpha));
            style.background = blended.or((alpha == 1.0).then_some(colour));
        }
        if own.only_lightens && parent.background == Some(Colour::WHITE) {
            (style.ink.colour, style.background) = (Colour::WHITE, parent.background);
        }
        style.opacity *= [own.opacity, own.filter_opacity].iter().flatten().product::<f32>().clamp(0.0, 1.0);
        style.scale = [0, 1].map(|axis| parent.scale[axis] * own.scale[axis].map_or(1.0, f32::abs));
        style.removed_by = (parent.removed_by.or(own.undisplayed_by).or(own.switched_off_by))
            .or(own.is_blurred.then_some("blurred"))
            .or_else(|| own.is_off_screen().then_some("off the screen"))
            .or_else(|| (own.is_clipped || own.is_collapsed()).then_some("clipped to nothing"));
        style
    }
}

impl Own {
    fn transform(&mut self, name: &str, arguments: &str, em: f32) {
        let number = |at| terms(arguments).nth(at).and_then(|term| length(term, em, 1.0));
        match name {
            "scale" | "scale3d" => self.scale = [number(0), number(1).or(number(0))],
            "scalex" => self.scale[0] = number(0),
            "scaley" => self.scale[1] = number(0),
            "rotatex" => self.scale[1] = angle(arguments).map(f32::cos),
            "rotatey" => self.scale[0] = angle(arguments).map(f32::cos),
            "translate" | "translate3d" => self.translation = [number(0), number(1)],
            "translatex" => self.translation[0] = number(0),
            "translatey" => self.translation[1] = number(0),
            "matrix" => {
                self.scale = [0, 2].map(|at| Some(number(at)?.hypot(number(at + 1)?)));
                self.translation = [number(4), number(5)];
            }
            _ => {}
        }
    }

    fn is_off_screen(&self) -> bool {
        let [x, y] = [0, 1].map(|axis| {
            let offset = self.offset[axis].filter(|_| self.is_positioned);
            [offset, self.margin[axis], self.translation[axis]].iter().flatten().sum::<f32>()
        });
        let x = x + self.indent.unwrap_or(0.0);
        let is_placed_outside =
            self.is_positioned && self.offset.iter().flatten().any(|&px| px < OFF_SCREEN_OFFSET_PX);
        is_placed_outside
            || !(OFF_SCREEN_BEFORE_PX..OFF_SCREEN_AFTER_PX).contains(&x)
            || y < OFF_SCREEN_BEFORE_PX
            || (self.is_fixed && y > OFF_SCREEN_AFTER_PX)
    }

    fn is_collapsed(&self) -> bool {
        let mut sides = self.size.iter().chain(&self.max_size).flatten();
        let is_flat = self.size[1].is_none() && self.line_height.is_some_and(|line| line < PINHOLE_PX);
        let is_pushed_out = self.stays_on_one_line && self.indent >= Some(SCREEN_WIDTH_PX);
        self.hides_overflow
            && !self.is_padded
            && (is_flat || is_pushed_out || sides.any(|&side| side < PINHOLE_PX))
    }
}

/// Two of the sides that a shorthand such as `margin` gives clockwise from the top.
fn left_and_top(value: &str) -> [Option<&str>; 2] {
    let side = |index| terms(value).nth(index);
    [side(3).or(side(1)).or(side(0)), side(0)]
}

fn clips_everything(shape: &str, em: f32) -> bool {
    const BOX_PX: f32 = 1000.0;
    let Some((name, arguments)) = function(shape) else { return false };
    let sides: Vec<f32> = terms(arguments).map_while(|term| length(term, em, BOX_PX)).collect();
    match (name, &sides[..]) {
        ("rect", [top, right, bottom, left]) => (bottom - top).min(right - left) < PINHOLE_PX,
        ("inset", [all]) => 2.0 * all >= BOX_PX,
        ("inset", sides) => sides.iter().any(|&side| side >= BOX_PX),
        ("circle" | "ellipse", [radius, ..]) => *radius < PINHOLE_PX,
        ("polygon", [x, y, rest @ ..]) => rest.chunks(2).all(|point| point == [*x, *y]),
        _ => false,
    }
}
