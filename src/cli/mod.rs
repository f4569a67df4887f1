//! Arguments, settings, progress and exit codes. The only module that touches the terminal.

mod accept;
mod check_reply;
mod eval;
mod fence;
mod gate;
mod judge_settings;
mod output;
mod presentation;
mod progress;
mod report;
mod rules;
mod scan;
mod settings;
mod show;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::gate::Exit;
use self::output::Output;
use crate::report::terminal::escape;

/// Finds instructions planted for an AI in legal exhibits
///
/// Exhibits are only read, never changed. What could not be read is never called clean, and no
/// text leaves this machine unless you name an endpoint.
#[derive(Parser)]
#[command(version, after_long_help = gate::EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Scan(scan::Args),
    Show(show::Args),
    Fence(fence::Args),
    Report(report::Args),
    Accept(accept::Args),
    Rules(rules::Args),
    Eval(eval::Args),
    CheckReply(check_reply::Args),
    /// Print a completion script for your shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Parse files for a parent process
    #[command(hide = true, name = settings::WORKER_COMMAND)]
    Worker,
}

/// Runs the program with this process's arguments.
pub fn run() -> ExitCode {
    // The usual message can quote the exhibit that caused the panic.
    std::panic::set_hook(Box::new(|panic| {
        panic
            .location()
            .into_iter()
            .for_each(|place| tell(format_args!("internal error at {place}; please report it")));
    }));
    let exit = dispatch(Cli::parse().command).unwrap_or_else(|error| {
        tell(format_args!("error: {error}"));
        error.chain().skip(1).for_each(|cause| tell(format_args!("cause: {cause}")));
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Scan(args) => scan::run(args),
        Command::Show(args) => show::run(args),
        Command::Fence(args) => fence::run(args),
        Command::Report(args) => report::run(args),
        Command::Accept(args) => accept::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Eval(args) => eval::run(args),
        Command::CheckReply(args) => check_reply::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            Output::print(|out| out.write_all(&script)).map(|()| Exit::Passed)
        }
        Command::Worker => Ok(crate::extract::serve_as_worker().map(|()| Exit::Passed)?),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "docketscan: {}", escape(&message.to_string()));
}
