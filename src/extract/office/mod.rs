//! What the OOXML, OpenDocument and binary Office readers share.
//!
//! Each reader turns its own syntax into [`paragraph`]s, [`sheet`] cells and [`slide`] shapes, which
//! judge concealment and its ordinary [`causes`] alike for all three families. Whatever a reader
//! does not ask for is picked up by [`remains`], so that no text is passed over.

pub mod address;
pub mod backdrop;
pub mod causes;
pub mod inherit;
pub mod margin;
pub mod number_format;
pub mod package;
pub mod paint;
pub mod paragraph;
pub mod pictures;
pub mod rect;
pub mod remains;
pub mod sheet;
pub mod slide;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod tree;
pub mod word;

use crate::exhibit::Gap;

/// The gap for a file that is protected by a password.
pub fn locked() -> Gap {
    Gap::encrypted("needs a password to open; ask for an unlocked copy")
}
