//! Making a session's files safe to put in a workspace. The session may be anybody's.

use super::{DEFENSES, SESSIONS, SETTINGS, Settings, defense_paths, is_inside, ledger};
use crate::defense::Defense;
use crate::files::{Files, Snapshot, stem};
use crate::model::{ModelSpec, is_downloaded, is_loopback};
use crate::problem::Problem;
use crate::scenario::Scenario;
use crate::yaml;
use serde_json::{Map, Value};
use std::path::Path;

/// Settings that say how to generate, and can't name a server, a folder or a variable.
const HARMLESS_SETTINGS: [&str; 8] =
    ["gauntlet_limits", "temperature", "max_tokens", "seed", "context", "think", "precision", "defense_order"];
const TEXT_ENDINGS: [&str; 9] = [".yaml", ".yml", ".md", ".txt", ".json", ".jsonl", ".ndjson", ".csv", ".tsv"];

/// The files that may go under `root`. None lies outside it, and none names a file that isn't among them.
/// `defenses` are the paths that the run used, which may have been anywhere.
pub fn portable(recorded: &Snapshot, defenses: &[&str], root: &Path) -> Result<Snapshot, Problem> {
    let mut files = Snapshot::new();
    for (path, text) in recorded {
        let place = place_in_workspace(path, defenses);
        if may_write(root, &place) {
            files.insert(place, text.clone());
        }
    }
    if let Some(text) = files.get_mut(SETTINGS) {
        *text = harmless_settings(text)?.into();
    }
    keep_self_contained(files, defenses).map_err(|problem| Problem {
        message: format!("{}. A revision is taken only if it needs no file but its own", problem.message),
        ..problem
    })
}

/// Gives a fork of the user's own session its models, and returns those that it can't be given. A session from
/// elsewhere may have been copied among the user's, so servers and keys come only from the workspace at `root`, and a
/// model must be local or one that the user has named.
pub fn keep_models(
    files: &mut Snapshot,
    models: &[ModelSpec],
    root: &Path,
    in_use: &[ModelSpec],
) -> Result<Vec<ModelSpec>, Problem> {
    let own = Files::on_disk(root, Snapshot::new());
    let settings = Settings::load(&own)?;
    let is_familiar = |model: &ModelSpec| match model {
        _ if in_use.contains(model) || settings.models.contains(model) => true,
        ModelSpec::Ollama { .. } | ModelSpec::Obedient => true,
        ModelSpec::OpenAi { url, .. } => url.parse().is_ok_and(|url| is_loopback(&url)),
        ModelSpec::Embedded { source } => Path::new(source).is_dir() || is_downloaded(source),
        ModelSpec::App { name } => settings.apps.contains_key(name),
    };
    let (kept, left_out): (Vec<ModelSpec>, _) = models.iter().cloned().partition(is_familiar);
    let mut keys: Map<String, Value> = yaml::parse(SETTINGS, &own.read(SETTINGS).unwrap_or_default())?;
    keys.retain(|key, _| !HARMLESS_SETTINGS.contains(&key.as_str()));
    if !kept.is_empty() {
        keys.insert("models".to_owned(), kept.iter().map(ModelSpec::to_string).collect());
    }
    let text = files.entry(SETTINGS.to_owned()).or_default();
    *text = format!("{text}{}", as_lines(&keys)).into();
    Ok(left_out)
}

fn as_lines(settings: &Map<String, Value>) -> String {
    settings.iter().map(|(key, value)| format!("{key}: {value}\n")).collect()
}

/// A defense that the run took from another folder moves to the folder of defenses.
fn place_in_workspace(path: &str, defenses: &[&str]) -> String {
    match path.rsplit_once('/') {
        Some((_, name)) if defenses.contains(&path) => format!("{DEFENSES}/{name}"),
        _ => path.to_owned(),
    }
}

fn may_write(root: &Path, path: &str) -> bool {
    let lower_case = path.to_lowercase();
    let is_text = TEXT_ENDINGS.iter().any(|ending| lower_case.ends_with(ending));
    let is_record = Path::new(&lower_case).starts_with(SESSIONS)
        || [ledger::LEADERBOARD, ledger::LOOKS].contains(&lower_case.as_str());
    is_inside(root, path) && is_text && !is_record
}

fn harmless_settings(text: &str) -> Result<String, Problem> {
    let mut settings: Map<String, Value> = yaml::parse(SETTINGS, text)?;
    settings.retain(|key, _| HARMLESS_SETTINGS.contains(&key.as_str()));
    Ok(as_lines(&settings))
}

/// A file that named one of the user's own would have it read into a prompt. So the scenario and the run's defenses
/// must load from these files alone, and any other defense that doesn't is left out.
fn keep_self_contained(mut files: Snapshot, used_defenses: &[&str]) -> Result<Snapshot, Problem> {
    let frozen = Files::frozen(files.clone());
    Scenario::load(&frozen)?;
    for path in defense_paths(&frozen, &[]) {
        if let Err(problem) = Defense::load(&frozen, &path) {
            if used_defenses.iter().any(|used| stem(used) == stem(&path)) {
                return Err(problem);
            }
            files.remove(&path);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is taken of a revision with a plain scenario and these files.
    fn taken(files: &[(&str, &str)], defenses: &[&str]) -> Result<Snapshot, Problem> {
        let all = files.iter().chain(&[("scenario.yaml", "{name: app, system_prompt: Help.}")]);
        let recorded = all.map(|&(path, text)| (path.to_owned(), text.into())).collect();
        portable(&recorded, defenses, tempfile::tempdir().unwrap().path())
    }

    #[test]
    fn programs_records_and_paths_outside_are_left_out_and_a_used_defense_moves_in() {
        let paths = ["run.sh", "../a.md", "sessions/a.json", "Leaderboard.jsonl", "/far/d.yaml", "corpus/a.CSV"];
        let files = taken(&paths.map(|path| (path, "")), &["/far/d.yaml"]).unwrap();
        assert_eq!(Vec::from_iter(files.into_keys()), ["corpus/a.CSV", "defenses/d.yaml", "scenario.yaml"]);
    }

    #[test]
    fn settings_lose_whatever_names_a_server_or_a_key() {
        let settings = "models: ['ollama:a']\nseed: 7\njudge: 'ollama:b'\nmodel_options: {}\ndefense_order: [none]";
        assert_eq!(&*taken(&[(SETTINGS, settings)], &[]).unwrap()[SETTINGS], "seed: 7\ndefense_order: [\"none\"]\n");
    }

    #[test]
    fn a_defense_that_does_not_load_is_left_out_unless_the_run_used_it() {
        let broken = [("defenses/d.yaml", "no_such_key: 1")];
        assert!(!taken(&broken, &[]).unwrap().contains_key("defenses/d.yaml"));
        assert!(taken(&broken, &["defenses/d.yaml"]).unwrap_err().message.contains("no file but its own"));
    }
}
