//! Lengths, colours and media queries.

use std::f32::consts::TAU;

use super::syntax::{function, split, terms};
use crate::exhibit::Colour;

pub const SCREEN_WIDTH_PX: f32 = 1280.0;
pub const SCREEN_HEIGHT_PX: f32 = 800.0;
pub const DEFAULT_FONT_PX: f32 = 16.0;
pub const PX_PER_PT: f32 = 4.0 / 3.0;
/// Calculating recurses into brackets. No real calculation is this long.
const LONGEST_CALCULATION_BYTES: usize = 256;

/// A length in pixels. `em` is the font size and `whole` is what 100% stands for.
pub fn length(value: &str, em: f32, whole: f32) -> Option<f32> {
    if let Some((name, arguments)) = function(value) {
        return calculate(name, arguments, em, whole);
    }
    let number = value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let unit = match &value[number.len()..] {
        "" | "px" => 1.0,
        "pt" => PX_PER_PT,
        "pc" => 16.0,
        "in" => 96.0,
        "cm" => 37.8,
        "mm" => 3.78,
        "em" => em,
        "ex" | "ch" => em / 2.0,
        "rem" => DEFAULT_FONT_PX,
        "%" => whole / 100.0,
        "vw" | "vmax" => SCREEN_WIDTH_PX / 100.0,
        "vh" | "vmin" => SCREEN_HEIGHT_PX / 100.0,
        _ => return None,
    };
    Some(number.parse::<f32>().ok()? * unit)
}

/// The value of `calc`, `min`, `max`, `clamp` or plain brackets.
fn calculate(name: &str, arguments: &str, em: f32, whole: f32) -> Option<f32> {
    if arguments.len() > LONGEST_CALCULATION_BYTES {
        return None;
    }
    let values: Vec<f32> =
        split(arguments, b",").map(|terms| sum(terms, em, whole)).collect::<Option<_>>()?;
    match (name, &values[..]) {
        ("calc" | "", &[value]) => Some(value),
        ("min", _) => values.into_iter().reduce(f32::min),
        ("max", _) => values.into_iter().reduce(f32::max),
        ("clamp", &[least, value, most]) => Some(value.min(most).max(least)),
        _ => None,
    }
}

fn sum(expression: &str, em: f32, whole: f32) -> Option<f32> {
    // Only `+` and `-` must have spaces around them.
    let spaced = expression.replace('*', " * ").replace('/', " / ");
    let mut tokens = split(&spaced, b" \t\r\n");
    let (mut total, mut product) = (0.0, length(tokens.next()?, em, whole)?);
    while let Some(operator) = tokens.next() {
        let operand = length(tokens.next()?, em, whole)?;
        (total, product) = match operator {
            "*" => (total, product * operand),
            "/" => (total, product / operand),
            "+" => (total + product, operand),
            "-" => (total + product, -operand),
            _ => return None,
        };
    }
    Some(total + product)
}

/// A plain number or a percentage.
pub fn factor(value: &str) -> Option<f32> {
    length(value, 1.0, 1.0)
}

/// An angle in radians.
pub fn angle(value: &str) -> Option<f32> {
    let units = [("deg", TAU / 360.0), ("grad", TAU / 400.0), ("rad", 1.0), ("turn", TAU)];
    units.iter().find_map(|(unit, radians)| Some(value.strip_suffix(unit)?.parse::<f32>().ok()? * radians))
}

pub fn font_size(value: &str, inherited: f32) -> Option<f32> {
    match value {
        "xx-small" | "x-small" | "small" | "medium" | "large" | "x-large" | "xx-large" | "initial" => {
            Some(DEFAULT_FONT_PX)
        }
        "smaller" => Some(inherited / 1.2),
        "larger" => Some(inherited * 1.2),
        "inherit" | "unset" => Some(inherited),
        _ => length(value, inherited, inherited).filter(|&size| size >= 0.0),
    }
}

/// A colour with its opacity.
#[derive(Clone, Copy)]
pub struct Paint {
    pub colour: Colour,
    pub alpha: f32,
}

impl Paint {
    pub const fn solid(colour: Colour) -> Self {
        Self { colour, alpha: 1.0 }
    }

    pub fn parse(value: &str) -> Option<Self> {
        // The library takes hex digits without `#`, as old pages do; three of them are more often a number.
        if value.len() != 6 && value.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let [red, green, blue, alpha] = csscolorparser::parse(value).ok()?.to_rgba8();
        Some(Self { colour: Colour([red, green, blue]), alpha: f32::from(alpha) / 255.0 })
    }

    /// The one colour of a gradient whose stops all look alike.
    pub fn of_flat_gradient(arguments: &str) -> Option<Self> {
        let mut stops = terms(arguments).filter_map(Self::parse);
        let first = stops.next()?;
        stops.all(|stop| stop.colour.blends_with(first.colour) && stop.alpha == first.alpha).then_some(first)
    }
}

/// Whether a media query list holds on a desktop screen in its light theme.
pub fn media_applies(queries: &str) -> bool {
    let holds = |query: &str| {
        let (negated, query) = query.strip_prefix("not ").map_or((false, query), |rest| (true, rest));
        negated != terms(query).all(media_term_holds)
    };
    queries.trim().is_empty() || split(queries, b",").any(holds)
}

fn media_term_holds(term: &str) -> bool {
    let Some((_, feature)) = function(term) else {
        return matches!(term, "all" | "screen" | "only" | "and");
    };
    let (name, bound) = feature.split_at(feature.find([':', '<', '>']).unwrap_or(feature.len()));
    let wanted = bound.trim_start_matches([':', '<', '>', '=']).trim();
    let screen = if name.contains("width") { SCREEN_WIDTH_PX } else { SCREEN_HEIGHT_PX };
    match length(wanted, DEFAULT_FONT_PX, 0.0).filter(|_| name.contains("width") || name.contains("height")) {
        Some(px) if name.contains("min-") || bound.starts_with('>') => screen >= px,
        Some(px) => screen <= px,
        None if name.contains("min-") => true,
        None => matches!(wanted, "light" | "landscape" | "hover" | "fine" | "no-preference" | "0" | ""),
    }
}
