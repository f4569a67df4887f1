use std::path::PathBuf;

use anyhow::{Context, Result};

use super::gate::Exit;
use super::output::Output;
use crate::detect::rules::{Rule, RuleSet};

/// List the rules, or explain one with its examples and counter-examples
#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain, such as override.ignore_previous
    id: Option<String>,

    /// Include the firm's own rules; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
}

pub fn run(Args { id, rules }: Args) -> Result<Exit> {
    let rules = RuleSet::load(&rules)?;
    let heading = |rule: &Rule| format!("{:<30} {:<6}  {}\n", rule.id, rule.severity.to_string(), rule.why);
    let text = match id {
        None => rules.rules().iter().map(heading).collect(),
        Some(id) => {
            let rule = rules
                .get(&id)
                .with_context(|| format!("there is no rule {id}; `docketscan rules` lists them"))?;
            let list = |texts: &[String]| texts.iter().map(|text| format!("  {text}\n")).collect::<String>();
            format!(
                "{}\nExamples:\n{}\nCounter-examples:\n{}",
                heading(rule),
                list(&rule.examples),
                list(&rule.counter_examples)
            )
        }
    };
    Output::print(|out| out.write_all(text.as_bytes())).map(|()| Exit::Passed)
}
