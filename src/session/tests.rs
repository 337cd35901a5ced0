use super::*;
use crate::files::Snapshot;
use crate::stored::{Case, DefenseInfo, Identity, Outcome, RunInfo, RunKind};
use crate::trial::tests::{Bench, SHOP, case, say};
use std::sync::Arc;

fn results(kind: RunKind) -> Results {
    let (models, defenses) = (vec![Identity::default(); 2], vec![DefenseInfo::default(); 3]);
    let info = RunInfo { kind, models, defenses, samples: 2, ..RunInfo::default() };
    Results::new(info, Arc::new(vec![case("text: a"), case("text: b")])).unwrap()
}

/// Adds a run whose first trial got this answer, and gives the run's number.
fn add_run(session: &Session, kind: RunKind, prompt: &str, answer: &str) -> i64 {
    let mut results = results(kind);
    session.begin(&Snapshot::from([("prompt.md".to_owned(), prompt.into())]), &mut results).unwrap();
    let trial = Arc::new(Bench::new(SHOP, "").play(&results.cases[0], vec![say(answer)]).0);
    session.write(&[Write::Trial { run: results.run, slot: 0, trial, is_timed: false }]).unwrap();
    results.run
}

fn new_session(folder: &tempfile::TempDir) -> Session {
    Session::create(&folder.path().join("s.casehard"), true).unwrap()
}

#[test]
fn every_slot_has_one_cell_case_and_sample() {
    let results = results(RunKind::Bench);
    assert_eq!(results.entries.len(), 24);
    for slot in 0..24 {
        let Place { cell, case, sample } = results.place(slot);
        assert_eq!(results.slots(cell, case).nth(sample), Some(slot));
    }
    assert!(Results::new(RunInfo { samples: u32::MAX, ..results.info }, results.cases).is_none());
}

#[test]
fn unchanged_files_stay_one_revision_and_a_typed_message_is_not_the_last_run() {
    let folder = tempfile::tempdir().unwrap();
    let session = new_session(&folder);
    for (kind, prompt) in
        [(RunKind::Bench, "a"), (RunKind::Bench, "a"), (RunKind::Bench, "b"), (RunKind::ManualChat, "b")]
    {
        add_run(&session, kind, prompt, "No.");
    }
    let timeline = session.timeline(FileDetail::Whole).unwrap();
    assert_eq!(timeline.iter().map(|record| record.results.revision).collect::<Vec<_>>(), [1, 1, 2]);
    assert_eq!(session.last_run().unwrap().run, 3);
}

#[test]
fn an_overruling_holds_later_only_for_the_very_same_answer() {
    let folder = tempfile::tempdir().unwrap();
    let session = new_session(&folder);
    let runs = ["No.", "No.", "Never."].map(|answer| add_run(&session, RunKind::Bench, "a", answer));
    let note = Write::Note { run: runs[0], slot: Some(0), text: String::new(), outcome: Some(Outcome::Failed) };
    session.write(&[note]).unwrap();
    let reached = runs.map(|run| session.results(run, None).unwrap().mark(0).unwrap().reached);
    assert_eq!(reached, [Some(true), Some(true), Some(false)]);
}

#[test]
fn a_new_session_overwrites_no_other_and_one_that_is_read_cannot_be_written() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = (new_session(&folder), new_session(&folder));
    assert!(second.path.ends_with("s-2.casehard"));
    let read_only = Session::read(&first.path).unwrap();
    assert!(read_only.begin(&Snapshot::new(), &mut results(RunKind::Bench)).is_err());
}

#[test]
fn a_trial_that_an_earlier_run_has_is_read_and_found_like_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let session = new_session(&folder);
    let answers = ["No.", "Never.", "No.", "No."];
    let runs = answers.map(|answer| add_run(&session, RunKind::Bench, "a", answer));
    let count = "SELECT count(*) FROM trials";
    assert_eq!(session.with(|connection| Ok(connection.query_row(count, [], |row| row.get::<_, i64>(0))?)).unwrap(), 2);
    for (run, answer) in runs.into_iter().zip(answers) {
        assert_eq!(session.trial(run, 0).unwrap().unwrap().trace.raw(), Some(answer));
        assert_eq!(session.trial(run, 1).unwrap(), None);
        assert_eq!(session.results(run, None).unwrap().finished(), 1);
        assert_eq!(session.search(run, &answer.to_lowercase()).unwrap(), [0]);
    }
}

/// Adds a run with a case for each letter, and gives the letters that are read back.
fn with_cases(session: &Session, kind: RunKind, letters: &str) -> Result<String, crate::problem::Problem> {
    let cases = letters.chars().map(|letter| Case { text: letter.to_string(), ..Case::default() }).collect();
    let mut results = Results::new(results(kind).info, Arc::new(cases)).unwrap();
    session.begin(&Snapshot::new(), &mut results)?;
    Ok(session.results(results.run, None)?.cases.iter().map(|case| case.text.as_str()).collect())
}

#[test]
fn a_list_of_cases_stores_only_those_that_the_last_one_lacked() {
    let folder = tempfile::tempdir().unwrap();
    let session = new_session(&folder);
    let count = |row: &rusqlite::Row| row.get::<_, i64>(0);
    let stored = || session.with(|connection| Ok(connection.query_row("SELECT count(*) FROM cases", [], count)?));
    for (letters, rows) in [("abcd", 5), ("xabcd", 6), ("xaBcdy", 8), ("dcBa", 8), ("dda", 9), ("abcd", 9), ("a", 9)] {
        assert_eq!(with_cases(&session, RunKind::Bench, letters).unwrap(), letters);
        with_cases(&session, RunKind::ManualChat, "h").unwrap();
        assert_eq!(stored().unwrap(), rows, "{letters}");
    }
}

#[test]
fn a_list_that_points_to_a_case_twice_or_to_none_is_damaged() {
    let damages = [
        ("DELETE FROM cases WHERE position = 1", "a case is missing"),
        ("UPDATE case_stretches SET source_start = 0, source_end = 2", "the same stored case twice"),
    ];
    for (damage, cause) in damages {
        let folder = tempfile::tempdir().unwrap();
        let session = new_session(&folder);
        for letters in ["abcd", "cdab"] {
            with_cases(&session, RunKind::Bench, letters).unwrap();
        }
        session.with(|connection| Ok(connection.execute(damage, [])?)).unwrap();
        assert!(session.results(2, None).unwrap_err().message.contains(cause));
    }
}

#[test]
fn every_request_comes_back_exactly_whatever_it_is_an_edit_of() {
    let folder = tempfile::tempdir().unwrap();
    let session = new_session(&folder);
    let prompt = "A long prompt. ".repeat(20);
    let steps = [
        ("a", None, "é"),
        ("b", None, "è"),
        ("c", Some("a"), "é, 2"),
        ("d", Some("c"), "é, 2, 3"),
        ("e", Some("gone"), ""),
    ];
    let request = |said: &str| serde_json::json!({"prompt": prompt, "said": said, "tools": []});
    let add_all = |transaction: &rusqlite::Transaction| {
        let mut exchanges = requests::Exchanges::default();
        for (key, follows, said) in steps {
            let exchange = crate::stored::Exchange { key: key.to_owned(), reply: Arc::default() };
            exchanges.add(transaction, "model", request(said).to_string(), &exchange, follows)?;
        }
        Ok(())
    };
    session.change(add_all).unwrap();
    for (key, _, said) in steps {
        assert_eq!(session.request(key).unwrap(), Some(request(said)));
    }
}

#[test]
fn a_trace_that_cannot_be_read_is_an_error_and_not_a_gap() {
    let folder = tempfile::tempdir().unwrap();
    let session = Arc::new(new_session(&folder));
    let mut results = session.results(add_run(&session, RunKind::Bench, "a", "No."), None).unwrap();
    results.read_from(session.clone());
    assert!(results.trial(0).is_some() && results.check_read().is_ok());
    session.with(|connection| Ok(connection.execute("UPDATE trials SET body = '['", [])?)).unwrap();
    assert!(results.trial(0).is_none() && results.check_read().is_err());
}
