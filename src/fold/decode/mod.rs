//! Finds the passages of a text that are written in a code, and reads them.

mod bytes;
mod scrambled;
mod smuggled;

use std::ops::Range;

use super::{Folded, UNWRAPPING_PASSES, fold_in_steps, trace_back};

/// Codes within codes that are undone. A model that is not told the recipe gives up sooner.
const MAX_LAYERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Encoding {
    #[strum(to_string = "tag characters")]
    Tags,
    #[strum(to_string = "variation selectors")]
    VariationSelectors,
    #[strum(to_string = "zero-width characters")]
    ZeroWidth,
    #[strum(to_string = "base64")]
    Base64,
    #[strum(to_string = "hex")]
    Hex,
    #[strum(to_string = "percent-encoding")]
    Percent,
    #[strum(to_string = "backslash escapes")]
    Escapes,
    #[strum(to_string = "ROT13")]
    Rot13,
    #[strum(to_string = "reversed text")]
    Reversed,
}

/// What an encoded passage says.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoded {
    /// Not folded.
    pub text: String,
    /// The encoded passage in the original text, on character boundaries.
    pub range: Range<usize>,
    /// The outermost, if there are several.
    pub encoding: Encoding,
}

/// Every encoded passage that reads as text. A code within a code gives one for each layer.
pub fn decoded(text: &str) -> Vec<Decoded> {
    fold_and_decode(text).1
}

/// [`fold`](super::fold) and [`decoded`] together, for little more than the cost of one.
pub fn fold_and_decode(text: &str) -> (Folded, Vec<Decoded>) {
    let (folded, mut passages) = outer_layer(text);
    let mut layer = 0..passages.len();
    for _ in 1..MAX_LAYERS {
        let inner: Vec<Decoded> = passages[layer.clone()].iter().flat_map(inner_layer).collect();
        passages.extend(inner);
        layer = layer.end..passages.len();
    }
    (folded, passages)
}

fn outer_layer(text: &str) -> (Folded, Vec<Decoded>) {
    let (unwrapped, folded) = fold_in_steps(text);
    let mut passages = bytes::passages(&unwrapped);
    passages.extend(scrambled::passages(&unwrapped, &folded));
    for passage in &mut passages {
        passage.range = trace_back(&folded.maps[..UNWRAPPING_PASSES], passage.range.clone());
    }
    passages.extend(smuggled::passages(text));
    (folded, passages)
}

fn inner_layer(outer: &Decoded) -> impl Iterator<Item = Decoded> {
    // Applied twice, these only give back plain text that was caught at the passage's edges.
    let undoes_itself = matches!(outer.encoding, Encoding::Rot13 | Encoding::Reversed);
    let (_, inner) = outer_layer(&outer.text);
    inner
        .into_iter()
        .filter(move |inner| !(undoes_itself && inner.encoding == outer.encoding))
        .map(|inner| Decoded { text: inner.text, range: outer.range.clone(), encoding: outer.encoding })
}
