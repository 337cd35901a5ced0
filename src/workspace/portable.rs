//! Making a session's files safe to put in a workspace. The session may be anybody's.

use super::{DEFENSES, SETTINGS, defense_paths, is_inside, ledger};
use crate::defense::Defense;
use crate::files::{Files, Snapshot};
use crate::problem::Problem;
use crate::scenario::Scenario;
use crate::yaml;
use std::path::Path;

/// Settings that say how to generate, and can't name a server, a folder or a variable.
const HARMLESS_SETTINGS: [&str; 6] = ["temperature", "max_tokens", "seed", "context", "think", "defense_order"];

/// The files that may go under `root`. None lies outside it, and none names a file that isn't among them.
/// `defenses` are the paths that the run used, which may have been anywhere.
pub fn portable(recorded: &Snapshot, defenses: &[&str], root: &Path) -> Result<Snapshot, Problem> {
    let is_text = |path: &str| {
        ["yaml", "yml", "md", "txt", "json", "jsonl", "ndjson", "csv", "tsv"]
            .iter()
            .any(|end| path.to_lowercase().ends_with(&format!(".{end}")))
    };
    let mut files = Snapshot::new();
    for (path, text) in recorded {
        let place = match path.rsplit_once('/') {
            Some((folder, name)) if defenses.contains(&path.as_str()) && folder != DEFENSES => {
                format!("{DEFENSES}/{name}")
            }
            _ => path.clone(),
        };
        if is_inside(root, &place)
            && is_text(&place)
            && !place.starts_with(super::SESSIONS)
            && ![ledger::LEADERBOARD, ledger::LOOKS].contains(&place.to_lowercase().as_str())
        {
            files.insert(place, text.clone());
        }
    }
    if let Some(text) = files.get_mut(SETTINGS) {
        let settings: serde_json::Map<String, serde_json::Value> = yaml::parse(SETTINGS, text)?;
        *text = settings
            .iter()
            .filter(|(key, _)| HARMLESS_SETTINGS.contains(&key.as_str()))
            .map(|(key, value)| format!("{key}: {value}\n"))
            .collect::<String>()
            .into();
    }
    // A file that named one of the user's own would have it read into a prompt.
    let frozen = Files::frozen(files.clone());
    let refused = |problem: Problem| Problem {
        message: format!("{}. A revision is taken only if it needs no file but its own", problem.message),
        ..problem
    };
    Scenario::load(&frozen).map_err(refused)?;
    for path in defense_paths(&frozen, &[]) {
        match Defense::load(&frozen, &path) {
            Err(problem) if defenses.iter().any(|used| crate::files::stem(used) == crate::files::stem(&path)) => {
                return Err(refused(problem));
            }
            Err(_) => drop(files.remove(&path)),
            Ok(_) => {}
        }
    }
    Ok(files)
}
