//! The command line: arguments, and the commands that start everything else.

mod arguments;
mod commands;
mod output;
mod studies;

use arguments::{Cli, Command, CorpusCommand};
use clap::{CommandFactory, Parser};
use std::process::ExitCode;

/// Scripts rely on these numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    ThresholdBroken = 1,
    BadInput = 2,
    Inconclusive = 3,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = dispatch(cli, &runtime);
        // Work that was cancelled may still be on a thread, and nobody wants its result.
        runtime.shutdown_background();
        outcome
    });
    let exit = outcome.unwrap_or_else(|error| {
        output::say(&format!("error: {error}"));
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

fn dispatch(cli: Cli, runtime: &tokio::runtime::Runtime) -> anyhow::Result<Exit> {
    let folder = cli.workspace.as_deref();
    if cli.command.is_some() && (cli.workbench != arguments::RunOptions::default() || cli.format.is_some()) {
        anyhow::bail!("only -C goes before the command. Put the other options after it");
    }
    let interruptible = |work: std::pin::Pin<Box<dyn Future<Output = anyhow::Result<Exit>> + '_>>| {
        runtime.block_on(async {
            tokio::select! {
                outcome = work => outcome,
                () = crate::run::stop_signal() => {
                    output::say("Cancelled. What had finished is saved, and the next run asks only for the rest.");
                    Ok(Exit::Interrupted)
                }
            }
        })
    };
    match cli.command {
        None => commands::workbench(runtime, folder, &cli.workbench, cli.format),
        Some(Command::Replay { session }) => commands::replay(runtime, &session),
        Some(Command::Serve(serve)) => runtime.block_on(commands::serve(folder, &serve)),
        Some(Command::Init { folder, scenario }) => commands::init(&folder, scenario),
        Some(Command::Study(study)) => interruptible(Box::pin(studies::run(folder, study))),
        Some(Command::Report { session, rescore, output, thresholds }) => {
            interruptible(Box::pin(commands::report(&session, rescore, output.format, &thresholds)))
        }
        Some(Command::Leaderboard { output }) => commands::leaderboard(folder, output.format),
        Some(Command::Corpus(CorpusCommand::Generate { seed, size, generator })) => {
            commands::generate(folder, seed, size, generator)
        }
        Some(Command::Corpus(CorpusCommand::Show { file, reading })) => commands::show(&file, &reading),
        Some(Command::Check { defenses, output }) => {
            interruptible(Box::pin(commands::check(folder, &defenses, output.format)))
        }
        Some(Command::Models { output }) => runtime.block_on(commands::models(output.format)),
        Some(Command::Schema { file }) => commands::schema(file),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "casehard", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    }
}
