//! The vocabulary that every stage shares. It knows no format, rule or output.

mod appearance;
mod document;
mod field;
mod finding;
mod gap;
pub mod limits;
mod record;
mod segment;

pub use appearance::{Appearance, Colour};
pub use document::Document;
pub use field::Field;
pub use finding::{Acceptance, Finding, Hit, Severity};
pub use gap::{Gap, GapReason};
pub use record::{Members, Record, Verdict};
pub use segment::{Concealed, Concealment, Place, Segment};
