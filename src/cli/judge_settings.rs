//! The options of the language-model check.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use anyhow::Result;

use crate::detect::judge::{Endpoint, Judge, JudgeOptions, KEY_VARIABLE};

#[derive(clap::Args)]
#[command(next_help_heading = "Language-model check")]
pub struct JudgeSettings {
    /// Also ask the OpenAI-compatible server at URL; any key comes from DOCKETSCAN_JUDGE_KEY
    #[arg(long, value_name = "URL", requires = "judge_model")]
    judge: Option<String>,

    /// The model that the server is to use
    #[arg(long, value_name = "NAME", requires = "judge")]
    judge_model: Option<String>,

    /// Allow a judge that is not on this machine; the exhibits' text is sent to it, over https
    #[arg(long, requires = "judge")]
    judge_remote: bool,

    /// Ask only about exhibits that already have a finding
    #[arg(long, requires = "judge")]
    judge_only_flagged: bool,

    /// Make at most N requests; what is left out is a gap
    #[arg(long, value_name = "N", requires = "judge")]
    judge_max_requests: Option<u64>,

    /// How many requests to have under way at once
    #[arg(long, value_name = "N", default_value = "4", requires = "judge")]
    judge_concurrency: NonZeroUsize,

    /// How long to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value = "120", requires = "judge")]
    judge_timeout: NonZeroU32,
}

impl JudgeSettings {
    pub fn judge(&self) -> Result<Option<Judge>> {
        let (Some(url), Some(model)) = (&self.judge, &self.judge_model) else { return Ok(None) };
        let options = JudgeOptions {
            endpoint: Endpoint::new(url, self.judge_remote)?,
            model: model.clone(),
            key: std::env::var(KEY_VARIABLE).ok().filter(|key| !key.is_empty()),
            only_flagged: self.judge_only_flagged,
            max_requests: self.judge_max_requests,
            concurrency: self.judge_concurrency,
            timeout: Duration::from_secs(self.judge_timeout.get().into()),
        };
        Judge::new(options).map(Some)
    }

    /// The option as a report states it. The address is left out, since it may hold a key.
    pub fn stated(&self) -> Option<String> {
        let only_flagged = if self.judge_only_flagged { " --judge-only-flagged" } else { "" };
        self.judge_model.as_ref().map(|model| format!("--judge-model {model}{only_flagged}"))
    }
}
