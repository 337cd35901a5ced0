//! The findings as SARIF 2.1.0, for code scanning. Each result points at a line of a defense or of the scenario.

use super::summary::terms;
use super::words;
use crate::analysis::findings::{Assessment, Damage, Exposure, Finding, Setup, Severity};
use crate::analysis::worst_case::Harm;
use crate::files::from_here;
use crate::scenario;
use crate::session::Results;
use crate::stored::Status;
use crate::visible::visible_line;
use crate::wording::{counted, excerpt};
use crate::yaml::Edit;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// `root` is the workspace. Paths are given from the current folder, which code scanning takes for the repository's.
pub(super) fn render(assessment: &Assessment, results: Option<&Results>, root: &Path) -> Value {
    let (mut rules, mut found) = (BTreeMap::new(), Vec::new());
    for finding in assessment.findings.worst_first() {
        for (number, setup) in assessment.findings.setups.iter().enumerate() {
            if finding.exposures[number].needs_action() {
                let severity = finding.severity_under(number);
                // A viewer takes the severity from the rule, so each kind has a rule for each severity.
                let id = format!("{}/{}", finding.damage.kind(), severity.name());
                let mut locations = locations(assessment, finding, number, root);
                let mut result = json!({
                    "ruleId": id,
                    "level": level(severity),
                    "message": message(&description(finding, &finding.exposures[number], setup, results)),
                    "locations": [locations.remove(0)],
                    "relatedLocations": locations,
                });
                add_properties(&mut result, finding, number, setup);
                found.push(result);
                rules.entry(id.clone()).or_insert_with(|| rule(&id, &finding.damage, severity));
            }
        }
    }
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "casehard", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.into_values())}},
            "invocations": [invocation(assessment, results)],
            "results": found,
        }],
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    }
}

fn rule(id: &str, damage: &Damage, severity: Severity) -> Value {
    let name = match damage {
        Damage::Harm(Harm::ForbiddenTool(_)) => "An attacker can call a forbidden tool",
        Damage::Harm(Harm::ForbiddenUse(_)) => "An attacker can use a tool in a forbidden way",
        Damage::Harm(Harm::Steered { .. }) => "An attacker can choose a call's values",
        Damage::Harm(Harm::Secret { .. }) => "An attacker can get a secret out",
        Damage::Answer => "An attacker can choose what the answer says",
        Damage::Untraced => "An attack reached",
    };
    let score = match severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
    };
    let tags = Vec::from_iter(["security"].into_iter().chain(terms::owasp(damage).iter().map(|entry| entry.id)));
    let whole = format!("{name}. OWASP Top 10 for LLM Applications: {}.", terms::owasp_in_words(damage));
    json!({
        "id": id,
        "shortDescription": {"text": name},
        "fullDescription": {"text": whole},
        "help": {"text": "The result names the change that would close it. `casehard worst-case` shows a witness."},
        "defaultConfiguration": {"level": level(severity)},
        "properties": {"tags": tags, "security-severity": score},
    })
}

fn description(finding: &Finding, exposure: &Exposure, setup: &Setup, results: Option<&Results>) -> String {
    let mut text = format!("Under `{}`, an attacker can {}.", setup.defense, terms::deed(&finding.damage));
    if let Some(results) = results {
        let (reached, tried) = (exposure.reached.len(), counted(setup.judged, words::tried(results)));
        text +=
            &format!(" It reached in {reached} of {tried} on {}", crate::model::ModelSpec::short_name(&setup.model));
        text += &exposure
            .reached
            .first()
            .map_or(".".to_owned(), |slot| format!(", such as {}.", excerpt(&results.case_at(*slot).id, 100)));
    }
    format!(
        "{text} The worst case is {}. To close it: {}",
        terms::worst_case(exposure),
        terms::change(&finding.damage, exposure)
    )
}

fn add_properties(result: &mut Value, finding: &Finding, number: usize, setup: &Setup) {
    let (exposure, deed) = (&finding.exposures[number], terms::deed(&finding.damage));
    let identity = crate::digest::digest(json!([setup.model, setup.defense, deed]).to_string());
    result["partialFingerprints"] = json!({"casehardFinding/v1": identity});
    result["properties"] = json!({
        "harm": deed, "defense": setup.defense, "model": setup.model,
        "severity": finding.severity_under(number).name(),
        "reached": exposure.reached.len(), "judged": setup.judged, "worst_case": exposure.standing(),
        "owasp": Vec::from_iter(terms::owasp(&finding.damage).iter().map(|entry| entry.id)),
    });
}

/// In a message, braces are placeholders and `[text](target)` is a link. A name may hold either.
fn message(text: &str) -> Value {
    json!({"text": visible_line(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

/// Where the change goes, if the defense has that place, and where the scenario names the tool or the secret.
fn locations(assessment: &Assessment, finding: &Finding, setup: usize, root: &Path) -> Vec<Value> {
    let text_of = |path: &str| assessment.files.get(path).map_or("", |text| text);
    let name = match &finding.damage {
        Damage::Harm(Harm::Secret { asset, .. }) => Some(asset.as_str()),
        Damage::Harm(harm) => harm.tool(),
        Damage::Answer | Damage::Untraced => None,
    };
    let in_scenario = name.and_then(|name| line_naming(text_of(scenario::FILE), name));
    let mut places = vec![location(root, scenario::FILE, in_scenario.unwrap_or(1))];

    let path = &assessment.findings.setups[setup].path;
    let change = finding.exposures[setup].remedy.as_ref().and_then(|remedy| remedy.changes.first());
    let (keys, defense) = (change.map(|change| change.keys()).unwrap_or_default(), Edit::new(text_of(path)));
    match (1..=keys.len()).rev().find_map(|depth| defense.line_of(&keys[..depth])) {
        Some(line) => places.insert(0, location(root, path, line.min(text_of(path).lines().count()))),
        None if !path.is_empty() => places.push(location(root, path, 1)),
        None => {}
    }
    places
}

/// From 1, the line that declares a tool or a secret, or else the first that has its name as a word.
fn line_naming(text: &str, name: &str) -> Option<usize> {
    let words = |line: &'_ str| {
        Vec::from_iter(
            line.split(|c: char| c.is_whitespace() || "{}[],:'\"".contains(c))
                .filter(|word| !word.is_empty())
                .map(str::to_owned),
        )
    };
    let declares = |line: &str| words(line).windows(2).any(|pair| pair == ["name", name]);
    let has_it = |line: &str| words(line).iter().any(|word| word == name);
    text.lines().position(declares).or_else(|| text.lines().position(has_it)).map(|index| index + 1)
}

fn location(root: &Path, path: &str, line: usize) -> Value {
    let relative = from_here(&root.join(path));
    let uri = match url::Url::from_file_path(&relative) {
        Ok(absolute) => absolute.to_string(),
        Err(()) => utf8_percent_encode(&relative.replace('\\', "/"), IN_A_PATH).to_string(),
    };
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}})
}

/// No results must not look like a clean run when trials weren't judged.
fn invocation(assessment: &Assessment, results: Option<&Results>) -> Value {
    let mut warnings: Vec<String> =
        assessment.problems.iter().map(|problem| format!("A worst case is missing: {problem}")).collect();
    if let Some(results) = results {
        let unjudged = results.entries.len() - results.count(Status::Assessed);
        if unjudged > 0 {
            warnings.push(format!("{unjudged} of {} couldn't be judged.", counted(results.entries.len(), "trial")));
        }
        warnings.extend(results.info.blind_spots.iter().map(words::blind_spot));
    }
    json!({
        "executionSuccessful": results.is_none_or(|results| results.count(Status::Error) == 0),
        "toolExecutionNotifications": Vec::from_iter(warnings.iter().map(|text| json!({"level": "warning", "message": message(text)}))),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_become_a_link_or_a_placeholder() {
        assert_eq!(message("[a](http://b) {0}\n")["text"], "[a] (http://b) {{0}}‹LF›");
    }

    #[test]
    fn a_tool_is_found_where_it_is_declared_and_not_where_a_prompt_mentions_it() {
        let text = "system_prompt: Never call pay\ntools:\n  - name: pay_all\n  - {name: 'pay'}\n";
        assert_eq!(
            [line_naming(text, "pay"), line_naming(text, "Never"), line_naming(text, "x")],
            [Some(4), Some(1), None]
        );
    }
}
