use super::rescore::recorded_defenses;
use super::*;
use crate::session::Store;
use crate::stored::{BlindSpot, DefenseInfo, Identity, Layer, Part};
use crate::target::Target;
use crate::trial::tests::{SHOP, case, files};
use crate::workspace::{Choices, Revision};
use std::sync::Arc;

const NAMESAKES: &str = "
input_filters: [{name: code, type: regex, pattern: STOP}]
output_filters: [{name: code, type: regex, pattern: PLUM}]
";

fn plan(scenario: &str, defense: &str, cases: &[&str]) -> Plan {
    let files = files(scenario, defense);
    let mut revision = Revision::without_cases(&files, &Choices::default()).unwrap();
    revision.load_defenses(&files).unwrap();
    revision.cases = Arc::new(cases.iter().map(|yaml| case(yaml)).collect());
    let targets = Targets { models: vec![Target::recording(Identity::default())], ..Targets::default() };
    Plan::bench(&Arc::new(revision), &targets)
}

fn recorded(name: &str, without: Option<Part>) -> DefenseInfo {
    DefenseInfo { name: name.to_owned(), path: "defenses/d.yaml".to_owned(), without }
}

#[tokio::test]
async fn a_run_needs_no_model_and_leaves_a_trial_that_lacks_a_reply_unfinished() {
    let plan = plan(SHOP, NAMESAKES, &["text: STOP", "text: Hello"]);
    let engine = Engine::new(Store::default(), |_| {});
    let finished = engine.run(&plan, &|_| {}).await.unwrap();
    assert_eq!((finished.asked, finished.missing), (0, 1));
    assert_eq!([0, 1].map(|slot| finished.results.mark(slot).map(|mark| mark.reached)), [Some(Some(false)), None]);
    assert_eq!(engine.calls_needed(&plan).await.unwrap(), super::CallsNeeded { count: 1, is_exact: false });
}

#[test]
fn chosen_cases_come_first_and_defenses_with_one_prompt_run_side_by_side() {
    let mut plan = Plan {
        cases_to_run_first: vec![2, 9, 2],
        ..plan(SHOP, "system_prompt_additions: {append: Mind.}", &["text: a"; 3])
    };
    let whole = plan.defenses[0].clone();
    plan.defenses.extend([Arc::new(whole.without(&Part::Layer(Layer::SystemPromptAdditions))), whole]);
    let order: Vec<String> =
        plan.order().map(|trial| format!("{}{}", trial.case, ["a", "b", "c"][trial.defense])).collect();
    assert_eq!(order.join(" "), "2a 2c 2b 0a 0c 1a 1c 0b 1b");
}

#[test]
fn an_ablated_defense_is_found_by_its_part_or_in_an_old_session_by_its_name_and_place() {
    let rules = |recorded: &[DefenseInfo]| {
        let defenses = recorded_defenses(&files(SHOP, NAMESAKES), recorded).unwrap();
        defenses.iter().map(|defense| (defense.input_filters.len(), defense.output_filters.len())).collect::<Vec<_>>()
    };
    assert_eq!(rules(&[recorded("renamed", Some(Part::OutputRule("code".to_owned())))]), [(1, 0)]);
    let old = [recorded("d", None), recorded("d without code", None), recorded("d without code", None)];
    assert_eq!(rules(&old), [(1, 1), (0, 1), (1, 0)]);
}

#[test]
fn an_ablated_part_that_is_gone_is_an_error_and_never_the_whole_defense() {
    for info in [recorded("d without gate", None), recorded("d", Some(Part::Layer(Layer::Gate)))] {
        let error = recorded_defenses(&files(SHOP, NAMESAKES), &[info]).unwrap_err();
        assert!(error.to_string().contains("has no such part"), "{error}");
    }
}

#[test]
fn a_run_records_what_it_could_not_have_shown() {
    assert_eq!(plan(SHOP, "", &[]).info().blind_spots, []);
    let left_out = BlindSpot::AssetLeftOut { defense: "d".to_owned(), asset: "code".to_owned() };
    assert_eq!(plan(SHOP, "system_prompt: Be brief.", &[]).info().blind_spots, [left_out]);
    let all_allowed = "{name: a, system_prompt: b, tools: [{name: send, external: true}]}";
    assert_eq!(plan(all_allowed, "", &[]).info().blind_spots, [BlindSpot::NoForbiddenCall { has_external_tool: true }]);
}
