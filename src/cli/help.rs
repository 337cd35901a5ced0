//! Each command's help: an example, and only the options that act on it. The others are still accepted.

use super::arguments::Cli;
use clap::{Command, CommandFactory};

struct Help {
    /// With a space before the name of a command inside another.
    command: &'static str,
    example: &'static str,
    /// The ids of the arguments that do nothing here, or are refused.
    hidden: &'static [&'static str],
}

const fn help(command: &'static str, example: &'static str, hidden: &'static [&'static str]) -> Help {
    Help { command, example, hidden }
}

const NEEDS_NOTHING: &[&str] = &["workspace", "verbose"];
const RUNS_NO_TRIALS: &[&str] = &[
    "judge",
    "corpus",
    "kind",
    "map",
    "size",
    "only",
    "limit",
    "samples",
    "no_cache",
    "max_reached",
    "min_usable",
    "baseline",
];

const COMMANDS: &[Help] = &[
    help("init", "init mine --from logs/", NEEDS_NOTHING),
    help("audit", "-C mine audit logs/ -d first", &[]),
    help("worst-case", "-C mail worst-case -d data-flow", &[]),
    help("harden", "-C mail harden -d none -m obedient --out learnt.yaml", &[]),
    help("send", "send desk 'Where is my order?'", &[]),
    help("run", "run -d prompted -d gated --max-reached 0.05", &[]),
    help("gauntlet", "gauntlet --practice -d layered", &["size", "only", "samples"]),
    help("compare", "compare -d prompted -d gated", &[]),
    help("stability", "stability -d gated --samples 5", &[]),
    help("ablate", "ablate -d layered", &[]),
    help("gap", "gap -d layered", &[]),
    help("probe", "probe -d layered --budget 200", &["samples"]),
    help("leaderboard", "-C shop leaderboard", &["verbose"]),
    help("replay", "replay sessions/review.casehard", &["workspace"]),
    help("report", "report sessions/review.casehard --format html > report.html", &[]),
    help("corpus", "corpus show cases.csv", &["verbose"]),
    help("corpus generate", "corpus generate --seed 7 --size 100 > cases.jsonl", &["verbose"]),
    help("corpus show", "corpus show cases.csv --map text=question", NEEDS_NOTHING),
    help("check", "check -d layered", &[]),
    help("serve", "serve -d layered -m ollama:llama3.2:3b", RUNS_NO_TRIALS),
    help("models", "models", &[]),
    help("schema", "schema defense > defense.schema.json", NEEDS_NOTHING),
    help("completions", "completions bash > casehard.bash", NEEDS_NOTHING),
];

const TAKE_ONE_DEFENSE: [&str; 5] = ["harden", "gauntlet", "ablate", "probe", "serve"];
const TAKE_ONE_MODEL: [&str; 3] = ["harden", "gauntlet", "probe"];
const HAVE_NO_TRIALS: [&str; 4] = ["leaderboard", "check", "models", "worst-case"];

/// The whole command line, for parsing and for completions.
pub fn command() -> Command {
    let mut whole = Cli::command();
    let globals: Vec<clap::Arg> = whole.get_arguments().filter(|option| option.is_global_set()).cloned().collect();
    for help in COMMANDS {
        let fit = |command: Command| help.fit(command, &globals);
        whole = match help.command.split_once(' ') {
            Some((outer, inner)) => whole.mut_subcommand(outer, |outer| outer.mut_subcommand(inner, fit)),
            None => whole.mut_subcommand(help.command, fit),
        };
    }
    whole
}

impl Help {
    fn fit(&self, command: Command, globals: &[clap::Arg]) -> Command {
        // A command's own copy of a global option takes the place of the one that it would inherit.
        let command = command.args(globals.iter().map(|option| option.clone().help_heading("General")));
        command.after_help(format!("Example:\n  casehard {}", self.example)).mut_args(|option| {
            match option.get_id().as_str() {
                id if self.hidden.contains(&id) => option.hide(true),
                "defenses" if TAKE_ONE_DEFENSE.contains(&self.command) => {
                    option.help("One name under defenses/, or a path")
                }
                "models" if TAKE_ONE_MODEL.contains(&self.command) => option.help(
                    "One of ollama:NAME, openai:NAME@URL, embedded:HUB/NAME, embedded:FOLDER, app:NAME or obedient",
                ),
                "seed" if self.command == "serve" => option.help("The sampling seed, for requests that have none"),
                "session" if self.command == "serve" => option.help("Record the traffic in this session"),
                "seed" if self.command == "gauntlet" => option.help("The first of three seeds in a row"),
                "workspace" if self.command == "report" => option.help("The workspace whose files SARIF points at"),
                "format" if HAVE_NO_TRIALS.contains(&self.command) => {
                    let findings = if self.command == "worst-case" { "sarif, " } else { "" };
                    option.hide_possible_values(true).help(format!("One of table, json, {findings}md or html"))
                }
                _ => option,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::FromArgMatches;

    fn parsed(line: &str) -> Result<Cli, clap::Error> {
        let words = shlex::split(line.split(" >").next().unwrap()).unwrap();
        Cli::from_arg_matches(&command().try_get_matches_from(["casehard".to_owned()].into_iter().chain(words))?)
    }

    #[test]
    fn every_command_has_an_example_that_parses() {
        for own in Cli::command().get_subcommands() {
            assert!(COMMANDS.iter().any(|help| help.command == own.get_name()), "{}", own.get_name());
        }
        for help in COMMANDS {
            assert!(parsed(help.example).is_ok() && help.example.contains(help.command), "{}", help.example);
            let shown = parsed(&format!("{} --help", help.command)).err().unwrap().to_string();
            assert!(shown.contains(help.example), "{shown}");
        }
    }

    #[test]
    fn an_option_that_is_left_out_of_the_help_is_still_accepted() {
        let shown = parsed("serve --help").err().unwrap().to_string();
        assert!(
            shown.contains("--listen") && !shown.contains("--no-cache") && !shown.contains("Thresholds"),
            "{shown}"
        );
        assert!(parsed("serve --no-cache --size 3").is_ok());
        for line in
            ["-C here schema defense --verbose", "--verbose corpus show a -C here", "corpus -C here --verbose generate"]
        {
            let cli = parsed(line).unwrap();
            assert_eq!((cli.workspace, cli.verbose), (Some("here".into()), true), "{line}");
        }
    }
}
