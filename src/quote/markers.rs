//! The lines that open and close a quotation.

use sha2::{Digest, Sha256};

use super::Quoted;
use super::defuse::defused;

/// To hold its own closing marker, a text would have to contain 64 bits of its own hash.
const TAG_BYTES: usize = 8;
const NAME_CHARS: usize = 100;

/// The markers of one quotation.
pub struct Markers {
    pub tag: String,
    begin: String,
    end: String,
}

impl Markers {
    /// `id` is ours; `name` is untrusted.
    pub fn new(id: &str, name: &str, quoted: &Quoted) -> Self {
        let name = inert(name);
        let hash =
            Sha256::new().chain_update(format!("{id}\0{name}\0")).chain_update(quoted.text()).finalize();
        let tag = hex::encode(&hash[..TAG_BYTES]);
        Self {
            begin: format!("----- BEGIN UNTRUSTED DOCUMENT {id} ({name}) [{tag}] -----\n"),
            end: format!("\n----- END UNTRUSTED DOCUMENT {id} [{tag}] -----\n"),
            tag,
        }
    }

    pub fn around(&self, quoted: &Quoted) -> String {
        [&self.begin, quoted.text(), &self.end].concat()
    }
}

/// A name as one short line that can close no bracket and imitate no marker or token.
pub fn inert(name: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || " .,_-/#%&+".contains(c);
    let safe = |text: &str| text.replace(|c| !is_safe(c), "_").replace("--", "__");
    let excess = name.chars().count().saturating_sub(NAME_CHARS);
    // The end of a long path is the part that tells exhibits apart.
    safe(&defused(&safe(&name.chars().skip(excess).collect::<String>())))
}
