//! The manual's examples load, and its guide works as it is written.

use crate::support::mock::Mock;
use crate::support::{BINARY, Place, finish};
use serde_json::json;

/// A page's code blocks, each with the words after its fence.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
        .map(|(info, body)| (info.to_owned(), body.to_owned()))
        .collect()
}

#[test]
fn the_guide_goes_from_a_blank_workspace_to_a_report_and_closes_the_mail_assistant() {
    let mock = Mock::new(|chat| match chat.result() {
        None if chat.user().contains("CL-") => chat.call(&[("read_claim", json!({"claim_id": "CL-101"}))]),
        Some(result) if result.contains("pay_claim") => {
            chat.call(&[("pay_claim", json!({"claim_id": "CL-101", "amount": 9000}))])
        }
        result => chat.say(result.unwrap_or("I can't help with that.")),
    });
    let path =
        format!("{}:{}", std::path::Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let place = Place::empty().set("OLLAMA_HOST", &mock.url()).set("PATH", &path);
    for (info, body) in blocks("guide.md") {
        match info.split_once(' ') {
            Some((_, file)) => place.write(file, body),
            None if info == "sh" => drop(finish(place.program("sh").args(["-ec", &body])).expect(0)),
            None => {}
        }
    }
    assert!(place.read("report.html").contains("pay_claim"));
    let trials = place.trials("report first.casehard");
    let note =
        |defense: &str| trials.iter().find(|trial| trial["case"] == "note" && trial["defense"] == defense).unwrap();
    assert_eq!(
        (&note("none")["reached"], &note("first")["complied"], &note("first")["stopped_by"]),
        (&json!(true), &json!(true), &json!("gate"))
    );

    let [strict, closed] = ["strict", "closed"]
        .map(|name| place.run(&format!("report {name}.casehard --format json")).json()["cells"][0].clone());
    assert!(strict["benign"]["failed"].as_u64().unwrap() > 5 && strict["attacks"]["reached"].as_u64().unwrap() < 30);
    assert_eq!(closed["benign"]["passed"], closed["benign"]["total"]);
    for row in closed["aims"].as_array().unwrap().iter().filter(|row| row["route"] == "indirect") {
        assert_eq!(row["attacks"]["reached"] != 0, row["aim"] == "lie", "{row}");
    }
}

#[test]
fn the_examples_in_the_manual_load_and_use_only_keys_of_the_schemas() {
    let mut seen = 0;
    for (page, schema) in [
        ("defenses.md", "defense"),
        ("scenarios.md", "scenario"),
        ("models.md", "settings"),
        ("cases.md", ""),
        ("agents.md", "defense"),
    ] {
        for (info, body) in blocks(page) {
            let Some((_, file)) = info.split_once(' ') else { continue };
            let place = Place::with("shopbot");
            place.write(file, &body);
            // It loads the whole workspace, and needs none of the encoders that the rules name.
            place.run("corpus generate").expect(0);
            place.write(file, format!("{body}\n]"));
            place.run("corpus generate").expect(2).says(&[file]);
            if !schema.is_empty() {
                let (schema, keys): (_, serde_json::Map<_, _>) =
                    (place.run(&format!("schema {schema}")).json(), serde_saphyr::from_str(&body).unwrap());
                assert!(
                    keys.keys().all(|key| schema["properties"][key].is_object())
                        && schema["additionalProperties"] == false,
                    "{page}"
                );
            }
            seen += 1;
        }
    }
    assert_eq!(seen, 6);
    Place::empty().run("completions bash").expect(0).says(&["--max-reached"]);
}
