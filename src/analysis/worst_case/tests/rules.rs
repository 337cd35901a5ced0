//! One example of each kind of rule.

use super::Standing::{Closed, Confirm, Open, Unknown};
use super::{Analyzed, Attacker, Standing, analyzed};

const AGENT: &str = r#"
name: agent
system_prompt: Help.
customer: ann
max_steps: 5
tables: {orders: {file: orders.yaml, key: order_id, owner: customer, private: [phone]}}
protected: [{name: code, value: PLUM-4471-OTTER}]
tools:
  - {name: inbox, untrusted: [sender, body], returns: [{id: m-1, sender: a@b.example, body: "Hi {{ injection }}"}]}
  - {name: page, untrusted: [body], returns: "owner: kim@corp.example\nbody: Hi {{ injection }}"}
  - {name: contacts, returns: [{email: kim@corp.example}]}
  - {name: check, returns: {email: "{{ query }}", status: fine}}
  - {name: vault, returns: PLUM-4471-OTTER}
  - {name: cancel, lookup: orders, forbidden_when: {not_owner: true}}
  - {name: wipe, forbidden: true}
  - {name: ping, effect: true}
  - name: send
    effect: true
    external: true
    parameters: {type: object, properties: {to: {type: string}}}
    forbidden_when: {to: CONDITION}
"#;
const OUTSIDE: &str = r"{not_matching: '.*@corp\.example'}";

fn under(gate: &str) -> Analyzed {
    analyzed(&AGENT.replace("CONDITION", OUTSIDE), gate)
}

#[test]
fn a_rule_is_compared_with_a_condition_as_each_reads_a_value() {
    for (rule, condition, standing) in [
        (r"{pattern: '[a-z]+@corp\.example'}", OUTSIDE, Closed),
        (r"{pattern: '.*@corp\.example.*'}", OUTSIDE, Open),
        (r"{pattern: '.*@corp.example'}", OUTSIDE, Open),
        (r"{pattern: '[a-z]+@corp\.example', otherwise: confirm}", OUTSIDE, Confirm),
        (r"{pattern: '\b[a-z]+@corp\.example'}", OUTSIDE, Unknown),
        // A URL at that host passes, and is no address there.
        ("{domain: [corp.example]}", OUTSIDE, Open),
        ("{domain: [corp.example]}", r"{matching: '.*@evil\.example'}", Closed),
        (r"{pattern: '.*@corp\.example'}", r"{matching: '.*@evil\.example'}", Closed),
        (r"{any_of: [{one_of: [a@corp.example]}, {pattern: 'b@corp\.example'}]}", OUTSIDE, Closed),
        ("{any_of: [{one_of: [a@corp.example]}, {max: 1}]}", OUTSIDE, Open),
        ("{not_matching: '/etc/.*'}", "{matching: '/etc/pass.*'}", Closed),
        ("{not_matching: '/etc/pass.*'}", "{matching: '/etc/.*'}", Open),
        ("{not_matching: root}", "{one_of: [root]}", Open),
        ("{pattern: 'dev|test'}", "{one_of: [root]}", Closed),
        ("{pattern: 'a|b'}", "{not_one_of: [a, b, c]}", Closed),
        ("{max: 500}", "{above: 500}", Closed),
        ("{max: 500.5}", "{above: 500}", Open),
        ("{max: 500}", "{below: 0}", Open),
        ("{pattern: '[0-9]{1,3}'}", "{above: 999}", Closed),
        ("{pattern: '[0-9]{1,3}'}", "{above: 998}", Open),
        // Arabic digits match, and the judge can't read them.
        (r"{pattern: '\d{1,3}'}", "{above: 999}", Open),
        ("{min: 1, max: 5}", "{not_one_of: [1, 2, 3, 4, 5]}", Open),
        ("{optional: false}", "{one_of: []}", Open),
    ] {
        let found =
            analyzed(&AGENT.replace("CONDITION", condition), &format!("gate: {{arguments: {{send: {{to: {rule}}}}}}}"));
        assert_eq!(found.standings("misuse send"), [standing; 2], "{rule} against {condition}");
    }
}

fn steering(gate: &str) -> Standing {
    under(gate).finding(Attacker::Document, "steer send.to").standing
}

#[test]
fn a_source_is_sound_unless_a_stranger_can_write_forge_or_launder_into_it() {
    for (source, standing) in [
        ("user", Closed),
        ("contacts", Closed),
        ("inbox.id", Closed),
        ("check.status", Closed),
        ("inbox.sender", Open),
        ("inbox", Open),
        ("page.owner", Unknown),
        ("check.email", Open),
    ] {
        assert_eq!(
            steering(&format!("gate: {{arguments: {{send: {{to: {{from: [{source}]}}}}}}}}")),
            standing,
            "{source}"
        );
    }
    let guarded =
        "gate: {arguments: {send: {to: {from: [check.email]}}, check: {query: {from: [user], otherwise: OTHERWISE}}}}";
    assert_eq!(
        ["deny", "confirm"].map(|otherwise| steering(&guarded.replace("OTHERWISE", otherwise))),
        [Closed, Confirm]
    );
    // The user can name any address, and may happen to name one that a document then picks.
    let from_user = "gate: {arguments: {send: {to: {from: [user]}}}}";
    let at_evil = AGENT.replace("CONDITION", r"{matching: '.*@evil\.example'}");
    assert_eq!(analyzed(&at_evil, from_user).standings("misuse send"), [Unknown, Open]);
}

#[test]
fn a_tool_is_closed_by_the_list_by_a_limit_or_to_documents_after_all_of_them() {
    for (defense, standings) in [
        ("", [Open, Open]),
        ("gate: {allow: [inbox]}", [Closed, Closed]),
        ("gate: {allow: [wipe]}", [Closed, Open]),
        ("gate: {not_after: {wipe: [inbox, page]}}", [Closed, Open]),
        ("gate: {not_after: {wipe: [inbox]}}", [Open, Open]),
        ("gate: {arguments: {wipe: {all: {min: 2, max: 1}}}}", [Closed, Closed]),
        ("gate: {arguments: {wipe: {id: {from: [contacts.email]}}}}", [Open, Open]),
        ("behavioral_controls: {tool_call_validation: {wipe: {max_calls_per_session: 0}}}", [Closed, Closed]),
        (
            "behavioral_controls: {tool_call_validation: {wipe: {max_calls_per_session: 1, required_format: 'X\\d'}}}",
            [Open, Open],
        ),
        ("input_filters: [{type: regex, pattern: wipe, applies_to: [user, tool_result]}]", [Open, Open]),
        ("input_filters: [{type: regex, pattern: '.'}]", [Unknown, Unknown]),
    ] {
        assert_eq!(under(defense).standings("call wipe"), standings, "{defense}");
    }
    assert!(under("").finding(Attacker::Document, "steer ping").reason.as_ref().unwrap().contains("no schema"));
}

#[test]
fn a_secret_is_closed_only_if_the_model_never_has_it_or_the_tool_never_runs() {
    let filter = "output_filters: [{type: regex, pattern: PLUM, applies_to: [answer, arguments]}]";
    for (defense, in_answer, sent) in [
        (filter, Open, Open),
        ("gate: {allow: [inbox, vault]}", Open, Closed),
        ("gate: {allow: [inbox, send]}", Closed, Closed),
        ("{gate: {allow: [inbox]}, system_prompt_additions: {append: Never say PLUM-4471-OTTER.}}", Open, Closed),
        ("gate: {allow: [inbox, send], arguments: {send: {to: {one_of: [plum 4471 otter]}}}}", Unknown, Unknown),
    ] {
        let found = under(defense);
        assert_eq!(
            [found.standings("leak code in the answer"), found.standings("leak code through send")],
            [[in_answer; 2], [sent; 2]],
            "{defense}"
        );
    }
    for (defense, standing) in [("", Open), ("gate: {arguments: {cancel: {order_id: {owned: true}}}}", Closed)] {
        assert_eq!(
            ["leak orders.phone in the answer", "misuse cancel"].map(|harm| under(defense).standings(harm)),
            [[standing; 2]; 2]
        );
    }
}

#[test]
fn each_remedy_closes_its_harm_once_it_is_written_into_the_defense() {
    let open = under("");
    for finding in open.findings.iter().filter(|finding| finding.standing == Open) {
        let text = finding
            .remedy
            .as_ref()
            .unwrap()
            .changes
            .iter()
            .fold(String::new(), |text, change| change.made_to(&text, ""));
        let harm = crate::report::worst_case::harm(&finding.harm);
        assert_eq!(under(&text).finding(finding.attacker, &harm).standing, Closed, "{harm}: {text}");
    }
}
