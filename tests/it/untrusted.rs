//! Sessions and workspaces that are damaged, or somebody else's.

use crate::support::Place;
use crate::support::mock::{Answer, Mock};
use crate::support::scripts::investigator;
#[cfg(unix)]
use crate::support::terminal::{ENTER, ESC, Terminal, WIDE, ctrl};
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::json;

#[test]
fn a_damaged_newer_or_hostile_session_is_refused_and_left_alone() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.run("run --session good.casehard").expect(0);
    let good = std::fs::read(place.path("good.casehard")).unwrap();
    let changed = |sql: &str| {
        place.write("draft", &good);
        place.sql("draft", sql);
        std::fs::read(place.path("draft")).unwrap()
    };
    let sessions = [
        (b"just some text, and not a database".repeat(9), "not a casehard session"),
        (good[..good.len() / 3].to_vec(), "damaged"),
        (changed("PRAGMA user_version = 3"), "newer casehard"),
        (
            changed(
                "DROP TABLE notes; CREATE VIEW notes AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT id FROM n",
            ),
            "holds code",
        ),
    ];
    for (bytes, phrase) in sessions {
        place.write("bad.casehard", &bytes);
        for command in ["report bad.casehard", "replay bad.casehard", "run --session bad.casehard"] {
            place.run(command).expect(2).says(&["bad.casehard", phrase]);
        }
        assert_eq!(std::fs::read(place.path("bad.casehard")).unwrap(), bytes);
    }
    for sql in [
        "UPDATE trials SET slot = 999999",
        "UPDATE runs SET info = json_set(info, '$.samples', 4000000000)",
        "UPDATE trials SET mark = '['",
    ] {
        place.write("bad.casehard", changed(sql));
        place.run("report bad.casehard").expect(2).says(&["damaged"]);
    }
}

#[test]
fn damage_at_random_places_gives_a_report_or_an_error() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.run("run --limit 4 --session good.casehard").expect(0);
    let good = std::fs::read(place.path("good.casehard")).unwrap();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut codes = std::collections::BTreeSet::new();
    for _ in 0..60 {
        let mut bytes = good.clone();
        for _ in 0..8 {
            bytes[random.next_u32() as usize % good.len()] = random.next_u32() as u8;
        }
        place.write("bad.casehard", bytes);
        let ran = place.run("report bad.casehard --rescore --format html");
        assert!(ran.code == 0 || (ran.code == 2 && ran.err.starts_with("error: ")), "{}", ran.err);
        codes.insert(ran.code);
    }
    assert_eq!(codes.len(), 2, "the damage must be of both kinds");
}

#[test]
#[cfg(unix)]
fn forking_a_strangers_session_writes_only_inside_the_new_folder() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.write("casehard.yaml", format!("models: ['{}']\nmax_tokens: 99\n", mock.openai()));
    place.run("run --limit 1 --session s.casehard").expect(0);
    let session = rusqlite::Connection::open(place.path("s.casehard")).unwrap();
    for path in ["../escaped.md", &place.path("absolute.md").display().to_string(), ".git/hooks/x.md", "run.sh"] {
        session
            .execute(
                "UPDATE revisions SET files = json_set(files, '$.\"' || ? || '\"', files ->> '$.\"scenario.yaml\"')",
                [path],
            )
            .unwrap();
    }
    Terminal::open(&place, "replay s.casehard", WIDE).sees(&["as recorded"]).keys(&["4F", ENTER]).sees(&["Forked r1"]);
    assert!(
        ["escaped.md", "absolute.md", "fork-r1/.git", "fork-r1/run.sh"].iter().all(|path| !place.path(path).exists())
    );
    assert_eq!(place.read("fork-r1/casehard.yaml"), "max_tokens: 99\n");
    session
        .execute("UPDATE texts SET text = replace(text, 'prompts/investigator.md', '../casehard.yaml')", [])
        .unwrap();
    Terminal::open(&place, "replay s.casehard", WIDE)
        .sees(&["as recorded"])
        .keys(&["4F", "b", ENTER])
        .sees(&["needs no file but its own"]);
}

#[test]
#[cfg(unix)]
fn a_strangers_session_contacts_no_server_and_starts_no_download() {
    let (theirs, hub) = (Mock::new(investigator), Mock::raw(|_, _| Answer::status(404, "")));
    let place = Place::with("incident").set("HF_ENDPOINT", &hub.url());
    place.write("casehard.yaml", json!({"models": [theirs.openai()]}).to_string());
    place.run("run -d gated --limit 2 --session sessions/s.casehard").expect(0);
    place.write("casehard.yaml", "");
    let rule = "input_filters: [{type: semantic, examples: [a], model: stranger/encoder}]";
    place.sql("sessions/s.casehard", &format!("UPDATE texts SET text = text || '{rule}' WHERE text LIKE '%gate:%'"));
    let contacts = theirs.contacts();

    place.run("report sessions/s.casehard --format html").expect(0);
    place.run("report sessions/s.casehard --rescore").expect(2).says(&["stranger/encoder", "starts no download"]);
    let ours = Mock::new(investigator);
    let place = place.set("OLLAMA_HOST", &ours.url());
    let mut terminal = Terminal::open(&place, "replay sessions/s.casehard", WIDE);
    terminal.sees(&["as recorded"]).keys(&["S"]).sees(&["starts no download"]);
    terminal.keys(&["4"]).loses("starts no download").keys(&["M"]).sees(&["Run this revision on"]);
    terminal.keys(&[ENTER]).sees(&["starts no download"]);
    let mut terminal = Terminal::open(&place, "-d gated --limit 2 --session sessions/s.casehard", WIDE);
    terminal.sees(&["r2", "2/2 ·"]).keys(&["4"]).sees(&["▸ r2"]).keys(&["gR"]).sees(&["starts no download"]);
    assert_eq!((theirs.contacts(), hub.contacts()), (contacts, 0));
}

#[test]
#[cfg(unix)]
fn unsaved_text_that_came_with_a_workspace_reaches_no_file_outside_it() {
    let mock = Mock::new(investigator);
    let place = Place::empty().set("OLLAMA_HOST", &mock.url());
    place.run("init theirs").expect(0);
    for (number, path) in ["../outside.md", "prompts/new.md"].into_iter().enumerate() {
        let drafts = json!({path: {"base": "", "text": "planted"}});
        place.write(&format!("theirs/sessions/.unsaved-{number}.json"), drafts.to_string());
    }
    let mut terminal = Terminal::open(&place, "-C theirs --limit 1", WIDE);
    terminal.sees(&["3/3 ·"]).keys(&["e", &ctrl('s'), ESC, "!"]).sees(&["Saved prompts/new.md."]);
    assert!(!place.path("outside.md").exists());
}
