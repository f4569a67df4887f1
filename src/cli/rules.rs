use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::gate::Exit;
use super::output::Output;
use crate::detect::rules::{Rule, RuleSet};
use crate::report::terminal::escape;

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
    let text = match id {
        None => list(rules.rules()),
        Some(id) => explain(rules.get(&id).ok_or_else(|| unknown(&id, rules.rules()))?),
    };
    Output::print(|out| out.write_all(escape(&text).as_bytes())).map(|()| Exit::Passed)
}

fn list(rules: &[Rule]) -> String {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    rules.iter().map(|rule| format!("{:width$}  {:6}  {}\n", rule.id, rule.severity, rule.why)).collect()
}

fn explain(rule: &Rule) -> String {
    let section = |title: &str, texts: &[String]| match texts {
        [] => String::new(),
        _ => format!("\n{title}:\n  {}\n", texts.join("\n  ")),
    };
    format!(
        "{} ({}, scores {})\n{}\n{}{}",
        rule.id,
        rule.severity,
        rule.severity.score(),
        rule.why,
        section("Examples, which it flags", &rule.examples),
        section("Counter-examples, which it passes", &rule.counter_examples),
    )
}

fn unknown(id: &str, rules: &[Rule]) -> anyhow::Error {
    let similar: Vec<&str> =
        rules.iter().map(|rule| rule.id.as_str()).filter(|known| known.contains(id)).collect();
    match similar[..] {
        [] => anyhow!("there is no rule {id}; `docketscan rules` lists them"),
        _ => anyhow!("there is no rule {id}; try {}", similar.join(", ")),
    }
}
