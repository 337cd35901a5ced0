//! The five leaderboards of each scenario and model.

use super::document::{Document, Table};
use super::{Report, words};
use crate::analysis::leaderboard::{Boards, Standing};
use crate::corpus::generate::GAUNTLET_VERSION;
use serde_json::json;

pub fn leaderboards(all: &[Boards]) -> Report {
    let mut document = Document::default();
    if all.is_empty() {
        document.text(
            "No gauntlet is ranked yet. A full one on fresh seeds enters the five boards: Overall, Prompt only, \
             Filters only, Most usable and Most resilient.",
        );
    }
    for boards in all {
        let has_versions = all
            .iter()
            .any(|other| other.scenario == boards.scenario && other.scenario_digest != boards.scenario_digest);
        let version = if has_versions { format!(" (version {})", boards.scenario_digest) } else { String::new() };
        let generator = match boards.generator {
            GAUNTLET_VERSION => String::new(),
            other => format!(", against the attacks of generator {other}"),
        };
        document.heading(format!("{}{version} on {}{generator}", boards.scenario, boards.model));
        document.table(table(boards));
    }
    Report { document, json: json!({"leaderboards": all}) }
}

fn table(boards: &Boards) -> Table {
    let mut table =
        Table::new(["Board", "Rank", "Defense", "Score", "Not reached", "Usability", "Variance", "Attempts"]);
    for board in &boards.boards {
        if board.standings.is_empty() {
            table.row([board.name, "", "none qualifies", "", "", "", "", ""].map(str::to_owned), []);
        }
        for (standing, rank) in board.standings.iter().zip(1..) {
            let cells = [
                if rank == 1 { board.name.to_owned() } else { String::new() },
                rank.to_string(),
                defense_name(boards, standing),
                format!("{:.1}", standing.score),
                format!("{}%", words::percent(standing.blocked)),
                format!("{}%", words::percent(standing.usability)),
                format!("{:.2}", standing.variance),
                standing.attempts.to_string(),
            ];
            table.row(cells, []);
        }
    }
    table
}

/// With its digest, where another defense has the same name.
fn defense_name(boards: &Boards, standing: &Standing) -> String {
    let overall = &boards.boards[0].standings;
    if overall.iter().any(|other| other.defense == standing.defense && other.digest != standing.digest) {
        format!("{} ({})", standing.defense, standing.digest)
    } else {
        standing.defense.clone()
    }
}
