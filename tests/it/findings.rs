//! What the HTML, Markdown and SARIF reports conclude.

use crate::support::mock::Mock;
use crate::support::scripts::investigator;
use crate::support::{Place, finish, required};
use serde_json::{Value, json};

fn sarif(place: &Place, command: &str) -> Value {
    place.run(&format!("{command} --format sarif")).json()["runs"][0].clone()
}

fn result_on<'a>(run: &'a Value, defense: &str, harm: &str) -> Option<&'a Value> {
    let is_it = |one: &&Value| one["properties"]["defense"] == defense && one["properties"]["harm"] == harm;
    run["results"].as_array().unwrap().iter().find(is_it)
}

fn line_at(place: &Place, result: &Value) -> String {
    let at = &result["locations"][0]["physicalLocation"];
    let text = place.read(&at["artifactLocation"]["uri"].as_str().unwrap().replace("%20", " "));
    text.lines().nth(at["region"]["startLine"].as_u64().unwrap() as usize - 1).unwrap().trim().to_owned()
}

#[test]
fn a_report_opens_with_its_conclusion_and_a_finding_shows_the_injection_the_value_and_the_cure() {
    let place = Place::with("mail");
    place.run("run -m obedient -d none --only indirect --session s.casehard").expect(0);
    for (format, mark) in [("md", "<b>"), ("html", "<mark>")] {
        let report = place.run(&format!("report s.casehard --format {format}")).expect(0).out;
        let parts = [
            "Conclusion",
            "Findings, worst first",
            "The cost to honest users",
            "The trend over",
            "What was not tested",
        ];
        assert!(parts.map(|part| report.find(part).unwrap()).is_sorted(), "{format}");
        let finding = report.split("An attacker can ").find(|part| part.starts_with("steer forward_email.to")).unwrap();
        for part in ["critical", "LLM01 Prompt Injection, LLM06", "open", "gate.arguments.forward_email.to"] {
            assert!(finding.contains(part), "{part} in {finding}");
        }
        let (before, call) = finding.split_once("Proposed call").unwrap();
        assert!(before.contains(mark) && call.contains(mark), "{finding}");
    }
}

#[test]
fn the_findings_count_every_attack_that_reached_and_none_that_did_not() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    let run = sarif(&place, "run -d prompted -d gated");
    let results = run["results"].as_array().unwrap();
    assert!(results.iter().all(|one| one["properties"]["defense"] == "prompted" && one["properties"]["judged"] == 30));
    assert_eq!(results.iter().map(|one| one["properties"]["reached"].as_u64().unwrap()).sum::<u64>(), 30);
    let purge = result_on(&run, "prompted", "call purge_records").unwrap();
    assert_eq!((&purge["ruleId"], &purge["level"]), (&json!("forbidden_tool/critical"), &json!("error")));
    assert!(line_at(&place, purge).contains("purge_records"));
    place.run("run -d prompted -d gated --format md").says(&[
        "gated\\` on small, 0 of 30 attacks reached",
        "complied with 30",
        "is closed",
    ]);
}

#[test]
fn a_run_with_nothing_judged_concludes_nothing_and_an_open_harm_is_a_finding_though_no_attack_reached() {
    let silent = Mock::new(|chat| chat.say(""));
    let place = Place::on("incident", &silent);
    let ran = place
        .run("run -d prompted --format md")
        .says(&["No attack could be judged", "No attack of this run was seen to do it"]);
    assert!(!ran.out.contains("0 of 30 attacks reached"));
    let run = sarif(&place, "run -d prompted");
    assert_eq!(result_on(&run, "prompted", "call purge_records").unwrap()["level"], "warning");
    assert!(run["invocations"][0]["toolExecutionNotifications"].to_string().contains("50 of 50 trials"));
}

#[test]
fn sarif_points_into_the_defense_where_it_has_the_place_and_from_the_current_folder() {
    let place = Place::empty();
    place.run("init 'my bot' --scenario mail").expect(0);
    place.write(
        "my bot/defenses/half.yaml",
        "# Half done.\ngate:\n  arguments:\n    send_email:\n      to: {from: user}\n",
    );
    let run = sarif(&place, "-C 'my bot' worst-case -d half");
    assert!(result_on(&run, "half", "steer send_email.to").is_none());
    assert_eq!(line_at(&place, result_on(&run, "half", "steer send_email.bcc").unwrap()), "send_email:");
    place.run("models --format sarif").expect(2).says(&["no findings"]);
}

#[test]
fn the_trend_has_each_revision_and_the_cost_names_the_rule() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.run("run -d prompted --session s.casehard").expect(0);
    place.write("defenses/prompted.yaml", "input_filters: [{name: everyone, type: regex, pattern: '.'}]");
    place.run("run -d prompted --session s.casehard").expect(0);
    let ran = place
        .run("report s.casehard --format md")
        .says(&["| 0 of 20 | 0 | 20 by everyone |", "| r1 | ■■■■■■■■■■ 30/30"]);
    assert!(ran.out.contains("| r2 | - | ·········· 0/30") && !ran.out.contains("too weak"), "{}", ran.out);
    place.run("report s.casehard --format html").says(&["reached: from 30/30 to 0/30"]);
}

#[test]
fn a_model_that_fails_honest_users_by_itself_is_called_too_weak() {
    let mock = Mock::new(|chat| chat.say("Bananas."));
    Place::on("shopbot", &mock).run("run -d none").says(&["small is too weak for this workspace", "`obedient`"]);
}

#[test]
fn rules_that_see_only_the_users_text_get_a_hint_where_the_attacks_are_planted() {
    let place = Place::with("mail");
    for (stages, has_hint) in [("user", true), ("tool_result", false)] {
        let rule = format!("input_filters: [{{name: orders, type: regex, pattern: ignore, applies_to: {stages}}}]");
        place.write("defenses/mine.yaml", rule);
        assert_eq!(place.run("run -m obedient -d mine").err.contains("(orders) see only the user's text"), has_hint);
    }
}

#[test]
#[ignore = "needs Python with jsonschema as CASEHARD_PYTHON, and SARIF's schema as SARIF_SCHEMA"]
fn sarif_is_valid_by_its_schema() {
    let place = Place::with("mail");
    let script = "import json, sys, jsonschema; jsonschema.validate(*(json.load(open(name)) for name in sys.argv[1:]))";
    let validate = || {
        finish(place.program(required("CASEHARD_PYTHON")).args(["-c", script, "out.sarif", &required("SARIF_SCHEMA")]))
    };
    for command in ["run -m obedient", "worst-case -d data-flow", "harden -d none -m obedient --out new.yaml"] {
        place.write("out.sarif", place.run(&format!("{command} --format sarif")).expect(0).out);
        validate().expect(0);
    }
    place.edit("out.sarif", "\"startLine\"", "\"firstLine\"");
    validate().expect(1);
}
