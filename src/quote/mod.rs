//! Makes exhibit text safe to put in a prompt: markers, tags, defusing and stripping.

mod defuse;
mod edits;
mod markers;
mod quoted;
mod quoter;

pub use edits::without_insertions;
pub use markers::Markers;
pub use quoted::{Change, Quoted};
pub use quoter::{Quoter, Span, break_near};
