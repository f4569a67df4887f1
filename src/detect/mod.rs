//! Finds what is planted in a document. It knows no formats.

mod characters;
pub mod rules;
