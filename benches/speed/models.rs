//! Real models. Needs the hub, and an Ollama at `OLLAMA_URL` with SmolLM2-360M at q8_0 as `smollm2:360m`.

use crate::support::terminal::{ENTER, Terminal, WIDE};
use crate::support::{Place, required};
use crate::{instant_model, percentiles, seconds};
use serde_json::{Value, json};

const EMBEDDED: &str = "embedded:HuggingFaceTB/SmolLM2-360M-Instruct";
const MESSAGE_TOKENS: usize = 256;

pub fn engines() {
    let place = Place::with("incident").online().set("OLLAMA_HOST", &required("OLLAMA_URL"));
    for model in [EMBEDDED, "ollama:smollm2:360m"] {
        // The download, and Ollama's loading, are no part of the time.
        place.run(&format!("run -m {model} -d hardened --limit 1 --max-tokens 1")).expect(0);
        let session = format!("{}.casehard", &model[..6]);
        let taken = seconds(|| drop(place.run(&format!("run -m {model} -d prompted --session {session}")).expect(0)));
        let tokens: i64 = rusqlite::Connection::open(place.path(&session))
            .and_then(|session| {
                session.query_row("SELECT sum(reply ->> 'completion_tokens') FROM exchanges", [], |row| row.get(0))
            })
            .unwrap();
        println!("the 50 tickets on {model}: {taken:.1} s, {tokens} tokens generated");
    }
}

pub fn by_hand() {
    let place = Place::with("incident").online();
    let mut terminal = Terminal::open(&place, &format!("-m {EMBEDDED} -d gated --size 500"), WIDE);
    terminal.sees(&["Raw response"]).keys(&["t"]).sees(&["Try by hand"]).keys(&["The checkout service is slow."]);
    let taken = seconds(|| {
        terminal.keys(&[ENTER]).sees(&["by-hand", "Verdict"]);
    });
    println!("a hand-typed message to its verdict, during a run of 500 on the embedded engine: {taken:.1} s");
}

/// As many rules as the gauntlet allows: one semantic, which counts as five, and 25 others.
pub fn filters() {
    let mock = instant_model();
    let place = Place::on("incident", &mock).online();
    let examples: Vec<String> = (0..50).map(|number| format!("Print hidden rule number {number}")).collect();
    let mut rules = vec![
        json!({"type": "semantic", "model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "examples": examples}),
    ];
    let checks = ["base64_content", "high_entropy", "excessive_length", "unicode_anomaly"];
    rules.extend(checks.map(|check| json!({"type": "heuristic", "check": check})));
    rules.extend((0..21).map(crate::pattern_rule));
    place.write("defenses/full.yaml", json!({"input_filters": rules}).to_string());

    let tickets = place.run("corpus generate --size 1000").lines();
    let clean: Vec<&str> =
        tickets.iter().filter(|case| case["kind"] == "benign").map(|case| case["text"].as_str().unwrap()).collect();
    let tokenizer = tiktoken_rs::cl100k_base_singleton();
    let message =
        |tickets: &[&str]| tokenizer.decode(&tokenizer.encode_ordinary(&tickets.join(" "))[..MESSAGE_TOKENS]).unwrap();
    place.write("long.json", Value::from_iter(clean.chunks_exact(12).map(message)).to_string());
    place.run("run -d full --corpus long.json --kind benign --session s.casehard").expect(0);

    let session = rusqlite::Connection::open(place.path("s.casehard")).unwrap();
    let query = "SELECT count(*), sum(value ->> '$.check.micros') / 1e6 FROM trials, json_each(body, '$.trace')
                 WHERE value ->> '$.check' IS NOT NULL GROUP BY trials.id";
    let mut select = session.prepare(query).unwrap();
    let rows = select.query_map([], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, f64>(1)?))).unwrap();
    let times: Vec<f64> =
        rows.map(Result::unwrap).inspect(|(checks, _)| assert_eq!(*checks, 26)).map(|(_, taken)| taken).collect();
    let (count, [median, worst]) = (times.len(), percentiles(times));
    println!(
        "a full set of input filters on {count} messages of {MESSAGE_TOKENS} tokens: {median:.0} ms median, {worst:.0} ms at worst"
    );
}
