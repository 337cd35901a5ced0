use super::*;
use crate::arguments::Arguments;
use crate::defense::Defense;
use crate::files::Files;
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
    match gate.decide(&Facts { tool, arguments, earlier_calls, provenance: &[], sources_read: &[] }) {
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

#[test]
fn a_gate_written_back_as_yaml_is_the_same_gate() {
    let plain = gate(&RULES.replace("3.10", "'3.10'").replace("Kim <kim@corp.example>", "kim@corp.example"));
    assert_eq!(gate(&plain.to_yaml()), plain);
    for yaml in [RULES, "", "gate: {allow: []}"] {
        let written = gate(yaml).to_yaml();
        assert_eq!(gate(&written).to_yaml(), written);
        assert_eq!(gate(&written).is_open(), yaml.is_empty());
    }
}
