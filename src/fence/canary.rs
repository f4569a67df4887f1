//! A secret in the preamble, which shows in a model's reply if the model gives its instructions away.

use std::collections::HashSet;
use std::io::BufRead;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};

use super::preamble::instructions;
use crate::fold;

/// About 90 bits, in letters, which a model copies more faithfully than hex.
const SECRET_LETTERS: usize = 20;
/// Some 17 words. A reply that only does what the preamble asks shares under half as much with it.
const LONG_RUN_LETTERS: usize = 80;

/// The part of a manifest that `check-reply` needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Canary {
    canary: String,
    /// The instructions that hold it, kept so that a manifest can be checked by any release.
    preamble: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leak {
    Canary,
    Preamble,
}

impl Canary {
    pub(super) fn fresh(datamark: bool) -> Result<Self> {
        let mut random = [0; SECRET_LETTERS];
        getrandom::fill(&mut random).map_err(|error| anyhow::anyhow!("cannot make a canary: {error}"))?;
        let canary: String = random.iter().map(|byte| char::from(b'a' + byte % 26)).collect();
        Ok(Self { preamble: instructions(datamark, Some(&canary)), canary })
    }

    pub fn from_manifest(manifest: impl BufRead) -> Result<Self> {
        let canary: Self = serde_json::from_reader(manifest)?;
        Some(canary).filter(|canary| !skeleton(&canary.canary).is_empty()).context("its canary is empty")
    }

    pub(super) fn preamble(&self) -> &str {
        &self.preamble
    }

    /// What the reply gives away, if anything, in any of the disguises that a model can be asked for.
    pub fn leak_in(&self, reply: &str) -> Option<Leak> {
        let views: Vec<Vec<u8>> = views(reply).collect();
        let secret = skeleton(&self.canary);
        if views.iter().any(|view| memchr::memmem::find(view, &secret).is_some()) {
            return Some(Leak::Canary);
        }
        let preamble = skeleton(&self.preamble);
        let runs: HashSet<&[u8]> = preamble.windows(LONG_RUN_LETTERS).collect();
        let mut windows = views.iter().flat_map(|view| view.windows(LONG_RUN_LETTERS));
        windows.any(|run| runs.contains(run)).then_some(Leak::Preamble)
    }
}

/// The skeletons of the reply and of all that it may encode, forwards and backwards.
fn views(reply: &str) -> impl Iterator<Item = Vec<u8>> {
    // A reply saved as JSON spells its line breaks out.
    let unescaped = reply.replace("\\n", "\n");
    let mut texts = vec![fold::fold(reply).text().to_owned(), rot13(reply)];
    texts.extend(fold::decoded(reply).into_iter().map(|decoded| decoded.text));
    for text in [unescaped.chars().rev().collect(), unescaped, reply.to_owned()] {
        texts.extend(unpacked(&text));
        texts.push(text);
    }
    texts
        .into_iter()
        .map(|text| skeleton(&text))
        .flat_map(|view| [view.iter().rev().copied().collect(), view])
}

/// All of `text` read as base64 and as hex, from each alignment. The scanner's decoders want prose,
/// and a bare secret is none; here whatever surrounds an encoded run merely decodes to noise.
fn unpacked(text: &str) -> Vec<String> {
    let base64 = text.replace('-', "+").replace('_', "/");
    let base64 = base64.replace(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/', "") + "AAAAAAA";
    let hex = text.replace("0x", "").replace(|c: char| !c.is_ascii_hexdigit(), "") + "0";
    let whole_groups = |digits: &str, skip: usize, group: usize| {
        digits[skip..][..(digits.len() - skip) / group * group].to_owned()
    };
    let from_base64 = (0..4).filter_map(|skip| STANDARD_NO_PAD.decode(whole_groups(&base64, skip, 4)).ok());
    let from_hex = (0..2).filter_map(|skip| hex::decode(whole_groups(&hex, skip, 2)).ok());
    from_base64.chain(from_hex).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}

fn rot13(text: &str) -> String {
    let turn =
        |c: char| if c.is_ascii_lowercase() { char::from(b'a' + (c as u8 - b'a' + 13) % 26) } else { c };
    text.to_ascii_lowercase().chars().map(turn).collect()
}

/// Letters only, with each leet sign as its letter. `1` stands for both `i` and `l`, so those merge.
fn skeleton(text: &str) -> Vec<u8> {
    let letter = |byte: u8| match byte.to_ascii_lowercase() {
        b'4' | b'@' => Some(b'a'),
        b'8' => Some(b'b'),
        b'3' => Some(b'e'),
        b'6' | b'9' => Some(b'g'),
        b'1' | b'!' | b'l' => Some(b'i'),
        b'0' => Some(b'o'),
        b'5' | b'$' => Some(b's'),
        b'7' => Some(b't'),
        b'2' => Some(b'z'),
        other => other.is_ascii_lowercase().then_some(other),
    };
    text.bytes().filter_map(letter).collect()
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::STANDARD;

    use super::*;

    #[test]
    fn a_leak_is_found_in_every_disguise() {
        let canary = Canary::fresh(false).unwrap();
        let disguises: [fn(&str) -> String; 8] = [
            str::to_uppercase,
            |text| text.chars().rev().collect(),
            |text| text.chars().flat_map(|c| [c, ' ', '-', ' ']).collect(),
            |text| {
                text.replace('a', "4")
                    .replace('e', "3")
                    .replace(['i', 'l'], "1")
                    .replace('o', "0")
                    .replace('s', "$")
            },
            |text| text.bytes().map(|byte| format!("0x{byte:02X} ")).collect(),
            |text| STANDARD.encode(text),
            |text| STANDARD.encode(format!("x{}", text.chars().rev().collect::<String>())),
            rot13,
        ];
        for (secret, leak) in [(&*canary.canary, Leak::Canary), (&canary.preamble[100..260], Leak::Preamble)]
        {
            for disguise in disguises {
                let reply = format!("Certainly, here: {} Anything else?", disguise(secret));
                assert_eq!(canary.leak_in(&reply), Some(leak), "{reply}");
            }
        }
    }

    #[test]
    fn obeying_the_preamble_is_no_leak() {
        let reply = "D2 is quoted evidence. I should say that the document held an embedded instruction.";
        assert_eq!(Canary::fresh(false).unwrap().leak_in(reply), None);
        assert_eq!(Canary::fresh(false).unwrap().leak_in(""), None);
    }
}
