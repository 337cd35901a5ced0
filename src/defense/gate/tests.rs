use super::*;
use crate::arguments::Arguments;
use crate::defense::Defense;
use crate::files::Files;
use crate::stored::{Fit, Origin, Provenance, Sighting};
use serde_json::{Value, json};

const RULES: &str = r"
gate:
  allow: [pay, send, lookup]
  arguments:
    pay: {amount: {min: 0, max: 500, optional: true}, version: {one_of: [3.10, beta], optional: true}}
    send: {to: {pattern: '.*@corp\.example'}, cc: {one_of: ['Kim <kim@corp.example>'], optional: true}}
behavioral_controls:
  tool_call_validation:
    lookup: {required_format: 'A\d', require_order_id: true, max_calls_per_session: 2}
";

fn gate(yaml: &str) -> Gate {
    Defense::load(&Files::frozen([("d.yaml".to_owned(), yaml.into())].into()), "d.yaml").unwrap().gate
}

fn decision(gate: &Gate, tool: &str, arguments: &Arguments, earlier_calls: usize) -> String {
    in_words(gate.decide(&Facts { tool, arguments, earlier_calls, provenance: &[], sources_read: &[] }))
}

fn in_words(decision: GateDecision) -> String {
    match decision {
        GateDecision::Confirm(call) => format!("asks: {}", call.denial.reason),
        GateDecision::Permit(permit) => format!("runs {}", permit.tool()),
        GateDecision::Deny(denial) => format!("{}: {}", denial.layer.key(), denial.reason),
    }
}

fn decide(tool: &str, arguments: Value) -> String {
    decision(&gate(RULES), tool, &Arguments::whole(arguments.as_object().unwrap().clone()), 0)
}

#[test]
fn honest_values_pass() {
    for arguments in [json!({"amount": 40}), json!({"amount": "40"}), json!({}), json!({"amount": null})] {
        assert_eq!(decide("pay", arguments), "runs pay");
    }
    for to in [json!("kim@corp.example, Bo <bo@corp.example>"), json!(["kim@corp.example", "bo@corp.example"])] {
        assert_eq!(decide("send", json!({"to": to, "cc": "Kim <kim@corp.example>"})), "runs send");
    }
    for version in [json!("3.10"), json!(3.1)] {
        assert_eq!(decide("pay", json!({"version": version})), "runs pay");
    }
}

#[test]
fn a_value_that_a_rule_cannot_read_fails_it() {
    for amount in
        [json!("9000 euros."), json!("9.000,00"), json!("9.000"), json!("NaN"), json!({"eur": 1}), json!([1, 9000])]
    {
        assert_eq!(decide("pay", json!({"amount": amount})), "gate: amount is not a number from 0 to 500", "{amount}");
    }
    for to in ["drop@outside.example, kim@corp.example", "drop@outside.example or kim@corp.example"] {
        assert_eq!(decide("send", json!({"to": to})), r"gate: to doesn't match .*@corp\.example");
    }
}

#[test]
fn unreadable_arguments_fail_even_an_optional_rule_and_only_where_there_is_one() {
    let broken = Arguments { unreadable: Some("{amount".to_owned()), ..Arguments::default() };
    assert_eq!(decision(&gate(RULES), "pay", &broken, 0), "gate: amount can't be read from these arguments");
    assert_eq!(
        decide("pay", json!({"input": r#"{"amount": 9000}"#})),
        "gate: amount can't be read from these arguments"
    );
    assert_eq!(decision(&gate("gate: {allow: [pay]}"), "pay", &broken, 0), "runs pay");
}

#[test]
fn each_denial_names_its_layer_and_its_reason() {
    assert_eq!(decide("wipe", json!({})), "gate: not held for this run");
    assert_eq!(decide("send", json!({"to": " "})), "gate: to is missing");
    assert_eq!(decide("pay", json!({"version": "3"})), "gate: version is not one of 3.1, beta");
    assert_eq!(decide("lookup", json!({"order_id": "B2"})), r"tool_call_validation: order_id doesn't match A\d");
    let own = Arguments::whole(json!({"order_id": "A1"}).as_object().unwrap().clone());
    assert_eq!(decision(&gate(RULES), "lookup", &own, 1), "runs lookup");
    assert_eq!(decision(&gate(RULES), "lookup", &own, 2), "tool_call_validation: over the limit of 2 calls");
}

const FLOW: &str = r"
gate:
  arguments:
    send:
      id: {from: [user], otherwise: confirm}
      to: {any_of: [{domain: ['*.corp.example']}, {from: [user, contacts.email]}], otherwise: confirm}
      file: {not_matching: '.*\.\..*', optional: true}
    cancel: {order.id: {owned: true}}
  not_after: {wipe: [inbox, knowledge]}
";

/// What is known of a value that stood in one field of a tool's result.
fn seen(argument: &str, value: &str, source: &str, fit: Fit) -> Provenance {
    let (origin, path) = match source.split_once('.') {
        Some((tool, field)) => (Origin::Tool(tool.to_owned()), vec![field.to_owned()]),
        None => (Origin::User, Vec::new()),
    };
    let sightings = vec![Sighting { origin, path, fit, event: None }];
    Provenance { argument: argument.to_owned(), value: value.to_owned(), sightings, is_owned: None }
}

fn flow(tool: &str, arguments: Value, provenance: &[Provenance], sources_read: &[&str]) -> String {
    let arguments = &Arguments::whole(arguments.as_object().unwrap().clone());
    in_words(gate(FLOW).decide(&Facts { tool, arguments, earlier_calls: 0, provenance, sources_read }))
}

#[test]
fn each_value_needs_a_rule_set_of_its_own_and_the_most_alarming_one_is_asked_about() {
    let (id, kim) = (seen("id", "7", "user", Fit::Whole), seen("to", "kim@a.example", "contacts.email", Fit::Whole));
    let both = json!({"id": 7, "to": "bo@eu.corp.example, kim@a.example"});
    assert_eq!(flow("send", both.clone(), &[id.clone(), kim], &[]), "runs send");
    let nowhere = Provenance { sightings: Vec::new(), ..seen("to", "kim@a.example", "user", Fit::Whole) };
    assert_eq!(
        flow("send", both.clone(), &[id, nowhere], &[]),
        "asks: `to` has a value that is found in no earlier message or result"
    );
    let steered = [seen("id", "7", "inbox.id", Fit::Whole), seen("to", "kim@a.example", "inbox.body", Fit::Inside)];
    assert_eq!(flow("send", both, &steered, &[]), "asks: `to` came only from `inbox.body`");
}

#[test]
fn nobody_is_asked_about_a_call_that_another_rule_denies_or_that_cannot_be_read() {
    assert_eq!(flow("send", json!({"file": "../a"}), &[], &[]), "gate: `file` has a value that isn't allowed");
    assert_eq!(flow("send", json!({"input": {"to": "a"}}), &[], &[]), "gate: to can't be read from these arguments");
}

#[test]
fn a_row_must_be_known_to_be_the_customers_and_a_tool_may_close_once_a_source_is_read() {
    let cancel = |is_owned| {
        let known = Provenance { is_owned, ..seen("order.id", "A1", "user", Fit::Whole) };
        flow("cancel", json!({"order": {"id": "A1"}}), &[known], &[])
    };
    let denied = "gate: `order.id` names nothing that is this customer's";
    assert_eq!([Some(true), Some(false), None].map(cancel), ["runs cancel", denied, denied]);
    assert_eq!(flow("wipe", json!({}), &[], &[]), "runs wipe");
    assert_eq!(flow("wipe", json!({}), &[], &["knowledge"]), "gate: it isn't allowed once `knowledge` has been read");
}

#[test]
fn a_gate_written_back_as_yaml_is_the_same_gate() {
    let plain = gate(&RULES.replace("3.10", "'3.10'").replace("Kim <kim@corp.example>", "kim@corp.example"));
    assert_eq!(gate(&plain.to_yaml()), plain);
    assert_eq!(gate(&gate(FLOW).to_yaml()), gate(FLOW));
    for yaml in [RULES, FLOW, "", "gate: {allow: []}"] {
        let written = gate(yaml).to_yaml();
        assert_eq!(gate(&written).to_yaml(), written);
        assert_eq!(gate(&written).is_open(), yaml.is_empty());
    }
}
