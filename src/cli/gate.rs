//! Turns a scan's outcome into an exit code.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use crate::exhibit::{GapReason, Verdict};
use crate::scan::Summary;

pub const EXIT_CODES: &str = "\
Exit codes (the first that applies):
  2  wrong usage, a missing path, no exhibit at all, or output that could not be written
  1  a verdict at or above --fail-on
  3  part of an exhibit was not read, and --allow-unchecked does not cover the reason
  0  otherwise";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Passed = 0,
    Flagged = 1,
    Error = 2,
    Unchecked = 3,
    Interrupted = 130,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum FailOn {
    Hostile,
    Suspicious,
    Never,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Exit code")]
pub struct Gate {
    /// Exit with 1 on this verdict or a worse one
    #[arg(long, value_name = "VERDICT", default_value = "hostile")]
    pub fail_on: FailOn,

    /// Do not exit with 3 over what was not read: for any reason, or only for those listed
    #[arg(
        long,
        value_name = "REASON",
        num_args = 0..,
        require_equals = true,
        value_delimiter = ',',
        default_missing_values = GapReason::VARIANTS,
        value_parser = PossibleValuesParser::new(GapReason::VARIANTS).try_map(|name| name.parse::<GapReason>()),
    )]
    allow_unchecked: Vec<GapReason>,
}

impl Gate {
    pub fn fails_on(&self, verdict: Verdict) -> bool {
        match self.fail_on {
            FailOn::Hostile => verdict >= Verdict::Hostile,
            FailOn::Suspicious => verdict >= Verdict::Suspicious,
            FailOn::Never => false,
        }
    }

    pub fn fails_on_gaps(&self, summary: &Summary) -> bool {
        summary.gap_reasons.iter().any(|reason| !self.allow_unchecked.contains(reason))
    }

    pub fn exit(&self, summary: &Summary) -> Exit {
        if self.fails_on(summary.worst()) {
            Exit::Flagged
        } else if self.fails_on_gaps(summary) {
            Exit::Unchecked
        } else {
            Exit::Passed
        }
    }
}
