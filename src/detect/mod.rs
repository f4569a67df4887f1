//! Finds what is planted in a document. It knows no formats.

mod characters;
mod chunks;
mod concealment;
mod detector;
mod findings;
pub mod judge;
pub mod known;
mod litter;
pub mod model;
pub mod rules;

pub use detector::{Detector, Inspection};
