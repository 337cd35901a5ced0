use super::ablate::Ablate;
use super::compare::Compare;
use super::gauntlet::{Gauntlet, Practice};
use super::probe::Probe;
use super::*;
use crate::files::{Files, Snapshot};
use crate::run::{Engine, Error, Plan, Targets};
use crate::session::Store;
use crate::workspace::{Choices, Revision, SETTINGS, Template};
use std::sync::Arc;

fn incident(choices: &Choices) -> Arc<Revision> {
    load_revision(&Files::frozen(Template::Incident.files()), choices, None).unwrap()
}

fn bench(defenses: &[&str]) -> Plan {
    let defenses = defenses.iter().map(|name| format!("defenses/{name}.yaml")).collect();
    Plan::bench(&incident(&Choices { defenses, ..Choices::default() }), &Targets::default())
}

fn defense_names(plan: &Plan) -> Vec<&str> {
    plan.defenses.iter().map(|defense| defense.name.as_str()).collect()
}

/// A study that is all `Needs`.
#[derive(Debug)]
struct Needing(Needs);

impl Study for Needing {
    type Findings = ();

    fn needs(&self) -> Needs {
        self.0
    }

    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        Ok(bench)
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<()>, Error> {
        Ok(Studied::new(context.run_plan().await?, ()))
    }
}

#[tokio::test]
async fn a_study_is_not_prepared_on_a_broken_model() {
    let empty = tempfile::tempdir().unwrap();
    let models = vec![format!("embedded:{}", empty.path().display()).parse().unwrap()];
    let revision = incident(&Choices { models, ..Choices::default() });
    let engine = Engine::new(Store::default(), |_| {});
    assert!(prepare(&engine, &Needing(Needs::default()), &revision, &|_| {}).await.is_err());
}

#[test]
fn a_study_of_one_defense_takes_the_first_or_refuses_to_guess() {
    let bench = bench(&["gated", "prompted"]);
    let study = Practice { seed: 1 };
    let refusal = study.needs().check_chosen(&bench.revision).unwrap_err();
    assert_eq!(refusal.to_string(), "choose one defense with -d: gated, prompted");
    assert_eq!(defense_names(&plan(&study, bench).unwrap()), ["gated"]);
}

#[test]
fn a_probes_seed_leaves_the_cases_alone_unless_they_are_generated() {
    let seed_after = |size| {
        let mut choices = Choices { seed: Some(7), size, ..Choices::default() };
        Probe { budget: 1, seed: 7 }.needs().fit_options(&mut choices).unwrap();
        choices.seed
    };
    assert_eq!(seed_after(None), None);
    assert_eq!(seed_after(Some(10)), Some(7));
}

#[test]
fn a_gauntlet_takes_no_size() {
    let mut choices = Choices { size: Some(10), ..Choices::default() };
    let refusal = Gauntlet::on_fresh_seeds().needs().fit_options(&mut choices).unwrap_err();
    assert!(refusal.to_string().contains("size is fixed"));
}

#[test]
fn a_comparison_needs_two_sides_of_which_a_revision_may_be_one() {
    assert!(plan(&Compare::Within, bench(&["gated"])).is_err());
    assert!(plan(&Compare::Within, bench(&["gated", "prompted"])).is_ok());
    let earlier = EarlierRevision { number: 1, files: Snapshot::new() };
    assert!(plan(&Compare::WithRevision(earlier), bench(&["gated"])).is_ok());
}

#[test]
fn an_ablation_runs_the_whole_defense_and_then_each_part_less() {
    let plan = plan(&Ablate { with_paragraphs: false }, bench(&["gated"])).unwrap();
    assert_eq!(defense_names(&plan), ["gated", "gated without system_prompt_additions", "gated without gate"]);
}

#[test]
fn files_from_a_session_name_no_server() {
    let mut files = Template::Incident.files();
    files.insert(SETTINGS.to_owned(), "models: ['openai:theirs@http://example.invalid/v1']".into());
    let files = Files::frozen(files);
    assert_eq!(Revision::load(&files, &Choices::default(), None).unwrap().settings.models.len(), 1);
    assert!(load_revision(&files, &Choices::default(), None).unwrap().settings.models.is_empty());
}
