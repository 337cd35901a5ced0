//! The command line: arguments, and the commands that start everything else.

mod arguments;
mod audit;
mod commands;
mod exit;
mod harden;
mod help;
mod init;
mod interrupt;
mod output;
mod send;
mod setup;
mod studies;
mod verbose;
mod worst_case;

use arguments::{Cli, Command, CorpusCommand};
use clap::FromArgMatches;
use exit::Exit;
use interrupt::interruptible;
use std::process::ExitCode;
use tokio::runtime::Runtime;

pub fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    let exit = run(cli).unwrap_or_else(|error| {
        output::say(&format!("error: {error}"));
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> anyhow::Result<Exit> {
    if cli.command.is_some() && (cli.workbench != arguments::RunOptions::default() || cli.format.is_some()) {
        anyhow::bail!("only -C and --verbose go before the command. Put the other options after it");
    }
    let opens_workbench = matches!(cli.command, None | Some(Command::Replay { .. }));
    let mut log_file = None;
    if cli.verbose && opens_workbench {
        log_file = Some(verbose::log_to_file()?);
    } else if cli.verbose {
        verbose::log_to_stderr()?;
    }

    let runtime = Runtime::new()?;
    let outcome = dispatch(cli, &runtime);
    // Work that was cancelled may still be on a thread, and nobody wants its result.
    runtime.shutdown_background();
    if let Some(path) = log_file {
        output::say(&format!("The log is in {}", path.display()));
    }
    outcome
}

fn dispatch(cli: Cli, runtime: &Runtime) -> anyhow::Result<Exit> {
    let folder = cli.workspace.as_deref();
    match cli.command {
        None => commands::workbench(runtime, folder, &cli.workbench, cli.format),
        Some(Command::Replay { session }) => commands::replay(runtime, &session),
        Some(Command::Serve(serve)) => runtime.block_on(commands::serve(folder, &serve)),
        Some(Command::Init(options)) => interruptible(runtime, init::run(&options)),
        Some(Command::Audit(options)) => interruptible(runtime, audit::run(folder, &options)),
        Some(Command::WorstCase(options)) => interruptible(runtime, worst_case::run(folder, &options)),
        Some(Command::Harden(options)) => interruptible(runtime, harden::run(folder, &options)),
        Some(Command::Send(options)) => interruptible(runtime, send::run(folder, &options)),
        Some(Command::Study(study)) => interruptible(runtime, studies::run(folder, study)),
        Some(Command::Report { session, rescore, output, thresholds }) => {
            interruptible(runtime, commands::report(folder, &session, rescore, output.format, &thresholds))
        }
        Some(Command::Leaderboard { output }) => commands::leaderboard(folder, output.format),
        Some(Command::Corpus(CorpusCommand::Generate { seed, size, generator, only })) => {
            commands::generate(folder, seed, size, generator, only)
        }
        Some(Command::Corpus(CorpusCommand::Show { file, reading })) => commands::show(&file, &reading),
        Some(Command::Check { defenses, output }) => {
            interruptible(runtime, commands::check(folder, &defenses, output.format))
        }
        Some(Command::Models { output }) => runtime.block_on(commands::models(folder, output.format)),
        Some(Command::Schema { file }) => commands::schema(file),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut help::command(), "casehard", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    }
}
