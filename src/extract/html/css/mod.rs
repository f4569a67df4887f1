//! As much of CSS as it takes to tell whether text shows on a desktop screen. Like a browser, it
//! skips what it does not understand and goes on, so that a broken rule cannot shield the next one.

mod selector;
mod sheet;
mod style;
mod syntax;
mod value;

pub use sheet::Cascade;
pub use style::Style;
