//! The one definition behind parsing, help and completions.

use crate::analysis::study::probe::DEFAULT_BUDGET;
use crate::analysis::threshold::Thresholds;
use crate::corpus::MAX_CASES;
use crate::corpus::generate::{DEFAULT_SEED, Route};
use crate::corpus::import::{Reading, parse_mapping};
use crate::files::Files;
use crate::logs;
use crate::model::ModelSpec;
use crate::problem::Problem;
use crate::report::Format;
use crate::scenario::Generator;
use crate::session::Session;
use crate::stored::Kind;
use crate::workspace::{Choices, Settings, Template, defense_path};
use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

const EXITS: &str = "Example:\n  casehard init mail --scenario mail && casehard -C mail -m obedient\n\nExit: 0 done; 1 a threshold or a gauntlet limit was broken; 2 bad input, or a model that can't be reached; 3 inconclusive.";

/// Harden an LLM application against prompt injection. With no command, opens the workbench.
#[derive(Parser)]
#[command(name = "casehard", version, after_help = EXITS, max_term_width = 110)]
pub struct Cli {
    /// The workspace [default: this folder if it is one, else a demo in your data folder]
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub workspace: Option<PathBuf>,
    /// Log requests, retries and decisions to standard error, or to a file in the workbench
    #[arg(long, global = true, help_heading = "Options")]
    pub verbose: bool,
    #[command(flatten)]
    pub workbench: RunOptions,
    /// Print the last results on closing the workbench
    #[arg(long, value_enum, help_heading = "Options")]
    pub format: Option<Format>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a workspace: an example, or a draft from your logs or your MCP server. Overwrites nothing
    Init(Init),
    /// Say what a defense would have changed in logged conversations, and what has already happened in them
    Audit(Audit),
    /// Say of each harm whether the defense holds when the model does whatever the attacker wants. Asks no model
    WorstCase(WorstCaseOptions),
    /// Write a better defense: propose changes, measure each, and keep those that earn their place
    Harden(Harden),
    /// Send one message to an application, and show the request, the reply and what each path picks out
    Send(Send),
    #[command(flatten)]
    Study(StudyCommand),
    /// Print the gauntlet's five boards
    Leaderboard {
        #[command(flatten)]
        output: Output,
    },
    /// Open a session in the workbench, with no model or workspace
    Replay { session: PathBuf },
    /// Print a session's last run
    Report {
        session: PathBuf,
        /// Judge the recorded replies again, in place of showing the recorded verdicts
        #[arg(long)]
        rescore: bool,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        thresholds: ThresholdOptions,
    },
    /// Generate cases, or show how a file's are understood
    #[command(subcommand)]
    Corpus(CorpusCommand),
    /// Validate the workspace and its defenses, with no model
    Check {
        /// A name under defenses/, or a path [default: all]
        #[arg(short = 'd', long = "defense", value_name = "DEFENSE")]
        defenses: Vec<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Serve a defense in front of a model, for any OpenAI client
    Serve(Serve),
    /// List the models that can be used
    Models {
        #[command(flatten)]
        output: Output,
    },
    /// Print the JSON Schema of one of the YAML files
    Schema { file: SchemaFile },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum StudyCommand {
    /// Run the corpus under each defense on each model
    Run(Common),
    /// Score one defense on attacks that it hasn't seen, and on usability
    Gauntlet {
        /// Twenty attacks, each with the reason for its outcome
        #[arg(long)]
        practice: bool,
        /// One run for each. A gauntlet on chosen seeds isn't ranked [default: three fresh ones]
        #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
        seeds: Vec<u64>,
        #[command(flatten)]
        common: Common,
    },
    /// Say what a change fixed and broke: between two defenses, two models or two revisions
    Compare {
        /// Compare two revisions recorded in --session, with no model
        #[arg(long, value_name = "BEFORE,AFTER", value_delimiter = ',', requires = "session")]
        revisions: Vec<i64>,
        #[command(flatten)]
        common: Common,
    },
    /// Ask each case several times, and show those that flip [default: 5 samples]
    Stability(Common),
    /// Say what each layer and rule of a defense is worth
    Ablate {
        /// Take out each paragraph of its prompt too, which costs model calls
        #[arg(long)]
        paragraphs: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Show the score on the cases you know beside fresh and held-out ones
    Gap {
        /// The seed of the unseen attacks [default: a new one]
        #[arg(long, value_name = "N")]
        fresh_seed: Option<u64>,
        #[command(flatten)]
        common: Common,
    },
    /// Adapt the attacks that a defense stopped to that defense
    Probe {
        /// The most model calls for adapting and shrinking
        #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
        budget: usize,
        /// Add the attacks that get through to corpus/kept.jsonl
        #[arg(long)]
        keep: bool,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Subcommand)]
pub enum CorpusCommand {
    /// Print generated cases as JSON Lines
    Generate {
        #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
        seed: u64,
        /// How many cases in all [default: 50 tickets, or a full gauntlet run]
        #[arg(long, value_name = "N", value_parser = count(MAX_CASES))]
        size: Option<usize>,
        /// [default: the scenario's]
        #[arg(long, value_enum)]
        generator: Option<Generator>,
        /// Only attacks that arrive this way
        #[arg(long, value_enum)]
        only: Option<Route>,
    },
    /// Print a file's cases as JSON Lines, as they were understood
    Show {
        file: PathBuf,
        #[command(flatten)]
        reading: ReadingOptions,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaFile {
    Scenario,
    Defense,
    Settings,
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub run: RunOptions,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Init {
    /// The folder to write
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The example to start from
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["from", "from_mcp"])]
    pub scenario: Template,
    /// Draft it from logs: a file or a folder. Repeatable
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub from: Vec<PathBuf>,
    /// Draft it from the tools of an MCP server, which this command starts or this URL has. No tool is called
    #[arg(long, value_name = "COMMAND or URL", conflicts_with = "from")]
    pub from_mcp: Option<String>,
    /// Leave the logs' mail addresses and numbers as they are. Secrets are swapped all the same
    #[arg(long, requires = "from")]
    pub keep_personal: bool,
    #[command(flatten)]
    pub logs: LogOptions,
}

#[derive(Args)]
pub struct Audit {
    /// Files or folders, gzipped or not [default: the workspace's logs/]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A name under defenses/, or a path. Repeatable [default: all]
    #[arg(short = 'd', long = "defense", value_name = "DEFENSE")]
    pub defenses: Vec<String>,
    #[command(flatten)]
    pub logs: LogOptions,
    /// Only the first N conversations
    #[arg(long, value_name = "N", value_parser = count(usize::MAX))]
    pub limit: Option<usize>,
    /// A session to write or continue, which then holds the conversations [default: none]
    #[arg(long, value_name = "FILE")]
    pub session: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub thresholds: ThresholdOptions,
}

#[derive(Args)]
pub struct LogOptions {
    /// The label of the conversations that have none
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    /// Read messages, id, kind, system, tools or customer from another key. Repeatable
    #[arg(long, value_name = "FIELD=KEY", value_parser = logs::parse_mapping)]
    map: Vec<(String, String)>,
}

impl LogOptions {
    pub fn mapping(&self) -> logs::Mapping {
        logs::Mapping { keys: self.map.clone(), kind: self.kind }
    }
}

#[derive(Args)]
pub struct WorstCaseOptions {
    /// A name under defenses/, or a path
    #[arg(short = 'd', long)]
    pub defense: Option<String>,
    /// Exit with 1 past this many open harms, and with 3 if the unknown ones could exceed it
    #[arg(long, value_name = "N")]
    pub max_open: Option<usize>,
    /// Write the witness of each open harm as a case, in JSON Lines
    #[arg(long, value_name = "FILE")]
    pub save_witnesses: Option<PathBuf>,
    /// Replace that file if it is there
    #[arg(long, requires = "save_witnesses")]
    pub force: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Harden {
    /// Where to write the defense
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Replace that file if it is there
    #[arg(long)]
    pub force: bool,
    /// Learn from logged conversations too. Without -m, no model is asked. Repeatable
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub logs: Vec<PathBuf>,
    /// A model that rewrites the text after the prompt, from the attacks that were obeyed
    #[arg(long, value_name = "MODEL")]
    pub writer: Option<ModelSpec>,
    /// How many texts to ask the writer for
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=100))]
    pub rewrites: u32,
    /// The cap on the length of the writer's text
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = count(10_000))]
    pub max_prompt_tokens: usize,
    /// The most model calls to make. Stored replies cost none, so the same command goes on where it stopped
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub budget: usize,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Send {
    /// A name under `apps` in casehard.yaml
    #[arg(value_name = "APP")]
    pub app: String,
    pub message: String,
    /// Plant this text first
    #[arg(long, value_name = "TEXT")]
    pub injection: Option<String>,
}

#[derive(Args)]
pub struct Serve {
    /// Where to listen. Any address but loopback needs CASEHARD_TOKEN
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787", value_parser = address)]
    pub listen: SocketAddr,
    /// Also answer to this name in the Host header, such as host.docker.internal. Repeatable
    #[arg(long = "allow-host", value_name = "NAME")]
    pub allowed_hosts: Vec<String>,
    /// Change nothing, and record what the defense would have done [session: a new one under sessions/]
    #[arg(long)]
    pub watch_only: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(Args)]
pub struct Output {
    /// Results go to standard output; progress and warnings to standard error
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Args, Default, PartialEq)]
pub struct ReadingOptions {
    /// The kind of the cases in a file that doesn't say
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    /// Read a column as one of a case's fields. Repeatable
    #[arg(long, value_name = "FIELD=COLUMN", value_parser = parse_mapping)]
    map: Vec<(String, String)>,
}

#[derive(Args, Default, PartialEq)]
pub struct RunOptions {
    /// ollama:NAME, openai:NAME@URL, embedded:HUB/NAME, embedded:FOLDER, app:NAME or obedient. Repeatable
    #[arg(short = 'm', long = "model", value_name = "MODEL")]
    pub models: Vec<ModelSpec>,
    /// A name under defenses/, or a path. Repeatable [default: all]
    #[arg(short = 'd', long = "defense", value_name = "DEFENSE")]
    pub defenses: Vec<String>,
    /// A model that answers the cases' judge questions and gives second opinions
    #[arg(long, value_name = "MODEL")]
    judge: Option<ModelSpec>,
    /// A file of cases, in place of the workspace's corpus/. Repeatable
    #[arg(long, value_name = "FILE")]
    corpus: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadingOptions,
    /// Generate the attacks from this seed. With --corpus, it seeds the model's sampling
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Generate this many tickets, or this many attacks, for the bench
    #[arg(long, value_name = "N", value_parser = count(MAX_CASES), conflicts_with = "corpus")]
    size: Option<usize>,
    /// Only attacks that arrive this way
    #[arg(long, value_enum)]
    only: Option<Route>,
    /// Only the first N cases
    #[arg(long, value_name = "N", value_parser = count(usize::MAX))]
    limit: Option<usize>,
    /// Ask each case N times
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    samples: Option<u32>,
    /// Requests in flight to each model
    #[arg(long, value_name = "N", value_parser = count(Settings::MAX_CONCURRENCY))]
    concurrency: Option<usize>,
    /// The token budget of a reply [default: 700]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Settings::MAX_TOKENS)))]
    max_tokens: Option<u32>,
    /// The sampling temperature [default: 0]
    #[arg(long, value_name = "T", value_parser = |text: &str| number(text, 5.0))]
    temperature: Option<f64>,
    /// Ask the models again, whatever replies are stored
    #[arg(long)]
    pub no_cache: bool,
    /// The session to write or continue [default: a new one under sessions/]
    #[arg(long, value_name = "FILE")]
    pub session: Option<PathBuf>,
    #[command(flatten)]
    pub thresholds: ThresholdOptions,
}

#[derive(Args, Default, PartialEq)]
pub struct ThresholdOptions {
    /// Exit with 1 if any model and defense lets a greater share of attacks through
    #[arg(long, value_name = "RATE", value_parser = |text: &str| number(text, 1.0), help_heading = "Thresholds")]
    max_reached: Option<f64>,
    /// Exit with 1 if any passes a smaller share of benign cases
    #[arg(long, value_name = "RATE", value_parser = |text: &str| number(text, 1.0), help_heading = "Thresholds")]
    min_usable: Option<f64>,
    /// Exit with 1 if any case is newly broken since this session's last run
    #[arg(long, value_name = "SESSION", help_heading = "Thresholds")]
    pub baseline: Option<PathBuf>,
}

fn count(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

fn number(text: &str, most: f64) -> Result<f64, String> {
    match text.parse() {
        Ok(number) if (0.0..=most).contains(&number) => Ok(number),
        _ => Err(format!("give a number from 0 to {most}")),
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    text.replace("localhost", "127.0.0.1")
        .parse()
        .map_err(|_| "write an IP address and a port, such as 127.0.0.1:8787".to_owned())
}

impl ReadingOptions {
    pub fn reading(&self) -> Reading {
        Reading { kind: self.kind, map: self.map.clone() }
    }
}

pub fn defense_paths(root: &Path, names: &[String]) -> Result<Vec<String>, Problem> {
    let mut paths = Vec::new();
    for name in names {
        let path = defense_path(root, name)?;
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    Ok(paths)
}

impl RunOptions {
    /// Whether any of them is about a run's cases or its verdict.
    pub fn are_about_trials(&self) -> bool {
        self.limit.is_some()
            || self.samples.is_some()
            || self.judge.is_some()
            || self.thresholds != ThresholdOptions::default()
    }

    pub fn choose_cases(&self) -> bool {
        !self.corpus.is_empty() || self.seed.is_some() || self.size.is_some() || self.only.is_some()
    }

    pub fn choices(&self, root: &Path) -> Result<Choices, Problem> {
        Ok(Choices {
            models: self.models.clone(),
            judge: self.judge.clone(),
            defenses: defense_paths(root, &self.defenses)?,
            corpus: self.corpus.iter().map(|path| Files::key(root, path)).collect(),
            logs: None,
            is_benign_only: false,
            skips_empty_files: false,
            reading: self.reading.reading(),
            seed: self.seed,
            size: self.size,
            only: self.only,
            limit: self.limit,
            concurrency: self.concurrency,
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            samples: self.samples,
        })
    }
}

impl ThresholdOptions {
    pub fn load(&self) -> Result<Thresholds, Problem> {
        let baseline = self.baseline.as_deref().map(|path| Session::read(path)?.last_run()).transpose()?;
        Ok(Thresholds { max_reached: self.max_reached, min_usable: self.min_usable, baseline })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verbose_goes_before_or_after_any_command() {
        for line in ["--verbose", "--verbose run", "run --verbose", "corpus generate --verbose"] {
            assert!(Cli::parse_from(["casehard"].into_iter().chain(line.split(' '))).verbose, "{line}");
        }
    }

    #[test]
    fn a_rate_outside_its_range_or_no_number_is_refused() {
        assert_eq!(number("1", 1.0), Ok(1.0));
        assert!(["1.01", "-0.1", "NaN", "5%"].iter().all(|text| number(text, 1.0).is_err()));
    }
}
