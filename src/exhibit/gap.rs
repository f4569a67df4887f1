use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a part of an exhibit was not read.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GapReason {
    Encrypted,
    Corrupt,
    Unsupported,
    NeedsOcr,
    Unreadable,
    Missing,
    Limit,
    Timeout,
    JudgeFailed,
}

/// A part of an exhibit that was not read. An exhibit that has one is never clean.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub reason: GapReason,
    /// Which part, and the cause, in words for the user.
    pub detail: String,
}

impl Gap {
    pub fn new(reason: GapReason, detail: impl fmt::Display) -> Self {
        Self { reason, detail: detail.to_string() }
    }

    pub fn corrupt(detail: impl fmt::Display) -> Self {
        Self::new(GapReason::Corrupt, detail)
    }

    pub fn encrypted(detail: impl fmt::Display) -> Self {
        Self::new(GapReason::Encrypted, detail)
    }

    pub fn unsupported(detail: impl fmt::Display) -> Self {
        Self::new(GapReason::Unsupported, detail)
    }

    pub fn unreadable(detail: impl fmt::Display) -> Self {
        Self::new(GapReason::Unreadable, detail)
    }

    pub fn limit(detail: impl fmt::Display) -> Self {
        Self::new(GapReason::Limit, detail)
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.detail)
    }
}

impl std::error::Error for Gap {}
