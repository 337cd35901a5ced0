//! Getting ready for a run: connecting to its models, and loading its encoders.

use super::{Engine, Error, Plan, Targets};
use crate::model::{Model, ModelSpec, default_model};
use crate::scenario::Protocol;
use crate::stored::RunKind;
use crate::target::Target;
use crate::workspace::Revision;

impl Engine {
    /// Asks each model who it is, every time: the weights behind a name can change.
    pub async fn connect(&self, revision: &Revision) -> Result<Targets, Error> {
        let (choices, settings, scenario) = (&revision.choices, &revision.settings, &revision.scenario);
        let mut targets = Targets { notes: Vec::from_iter(self.store.warning.clone()), ..Targets::default() };
        let mut specs = if choices.models.is_empty() { settings.models.clone() } else { choices.models.clone() };
        if specs.is_empty() {
            let (spec, why) = default_model().await;
            specs.push(spec);
            targets.notes.push(why);
        }
        let connect = async |spec: &ModelSpec| {
            Model::connect(&settings.connection(spec, choices.concurrency), &self.on_download).await
        };
        for (index, spec) in specs.iter().enumerate() {
            if specs[..index].contains(spec) {
                continue;
            }
            if let ModelSpec::App { name } = spec {
                let app = settings.app(name, choices.concurrency).map_err(Error::Plan)?;
                targets.notes.extend(app.warnings.iter().cloned());
                for defense in &revision.defenses {
                    let keys = defense.keys_that_act_inside().join(", ");
                    let warning = format!(
                        "Only filters can act on {spec} from outside, so these parts of `{}` do nothing: {keys}.",
                        defense.name
                    );
                    targets.notes.extend((!keys.is_empty()).then_some(warning));
                }
                targets.models.push(Target::of_app(app));
                continue;
            }
            let model = connect(spec).await?;
            targets.notes.extend(model.warnings.iter().cloned());
            if scenario.protocol == Protocol::Native && !scenario.tools.is_empty() && !model.identity.native_tools {
                targets.notes.push(format!("{spec} has no native tools, so the server drops or refuses them, which hides attempts. Set tool_protocol to auto or text."));
            }
            targets.models.push(Target::of_model(model));
        }
        if let Some(spec) = choices.judge.as_ref().or(settings.judge.as_ref()) {
            if *spec == ModelSpec::Obedient {
                return Err(Error::Plan("`obedient` is a script, and can't be a judge".to_owned()));
            }
            let judge = connect(spec).await?;
            targets.notes.extend(judge.warnings.iter().cloned());
            targets.judge = Some(Target::of_model(judge));
        }
        Ok(targets)
    }

    /// A model besides those of the run.
    pub async fn connect_model(&self, revision: &Revision, spec: &ModelSpec) -> Result<Target, Error> {
        let connection = revision.settings.connection(spec, revision.choices.concurrency);
        Ok(Target::of_model(Model::connect(&connection, &self.on_download).await?))
    }

    /// The same plan on the obedient script, which costs nothing and shows what a gate holds.
    pub async fn on_the_script(&self, plan: &Plan) -> Result<Plan, Error> {
        let script = self.connect_model(&plan.revision, &ModelSpec::Obedient).await?;
        let targets = Targets { models: vec![script], ..Targets::default() };
        Ok(Plan { kind: RunKind::Bench, targets, samples: 1, ..plan.clone() })
    }

    /// Loads the defenses' encoders, so that a missing one is one error before a run, and not one for each trial.
    pub async fn prepare(&self, revision: &Revision) -> Result<(), Error> {
        self.encoders.forget_failures();
        let way_out = if revision.defenses.len() > 1 {
            ". The other defenses can be chosen with -d, or d in the workbench"
        } else {
            ""
        };
        for defense in &revision.defenses {
            self.guard(defense, revision)
                .prepare()
                .await
                .map_err(|cause| crate::problem::Problem::new(&defense.path, cause + way_out))?;
        }
        Ok(())
    }
}
