//! `casehard.yaml`: models and generation settings.

use crate::app::{App, AppFile};
use crate::files::Files;
use crate::model::{Connection, FieldOptions, ModelSpec, Precision};
use crate::problem::{Problem, did_you_mean};
use crate::stored::Sampling;
use crate::yaml::{self, or_default};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

pub const FILE: &str = "casehard.yaml";
const DEEPEST_FIELD: usize = 8;
const DEFAULT_IDLE_SECONDS: f64 = 300.0;

/// Models and generation settings. The command line overrides them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "casehard settings")]
pub struct SettingsFile {
    /// As -m takes them.
    #[serde(deserialize_with = "or_default")]
    models: Vec<String>,
    /// A model that answers judge questions and gives second opinions.
    judge: Option<String>,
    /// Settings for one model, under its name.
    #[serde(deserialize_with = "or_default")]
    #[schemars(with = "Option<BTreeMap<String, ModelOptions>>", skip_serializing_if = "BTreeMap::is_empty")]
    model_options: BTreeMap<String, ModelOptions>,
    /// Deployed applications, each of which is then the target app:NAME.
    #[serde(deserialize_with = "or_default")]
    #[schemars(with = "Option<BTreeMap<String, AppFile>>", skip_serializing_if = "BTreeMap::is_empty")]
    apps: BTreeMap<String, AppFile>,
    /// Defenses to show first, by name.
    #[serde(deserialize_with = "or_default")]
    defense_order: Vec<String>,
    temperature: Option<f64>,
    /// The token budget of a reply.
    max_tokens: Option<u32>,
    /// The sampling seed.
    seed: Option<u32>,
    /// The context window, on Ollama and the embedded engine.
    context: Option<u32>,
    /// Turns thinking on or off, where the model allows.
    think: Option<bool>,
    /// How the embedded engine computes chat models and the encoders of semantic rules. Default: exact.
    precision: Option<Precision>,
    /// Requests in flight to each model.
    concurrency: Option<usize>,
    /// Seconds of silence after which a request fails.
    idle_timeout: Option<f64>,
    /// Whether `check`, runs and the workbench hold defenses to the gauntlet's limits. Default: true.
    gauntlet_limits: Option<bool>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ModelOptions {
    concurrency: Option<usize>,
    /// The environment variable that holds its key. The name must end in _KEY.
    api_key_env: Option<String>,
    /// Fields to put in each request to its server. One inside another is written as options.top_k.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>", skip_serializing_if = "BTreeMap::is_empty")]
    set: BTreeMap<String, serde_json::Value>,
    /// Fields to leave out of each request to its server.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(with = "Option<Vec<String>>")]
    omit: Vec<String>,
}

impl ModelOptions {
    fn fields(&self) -> FieldOptions {
        FieldOptions { set: self.set.clone(), omit: self.omit.clone() }
    }

    fn check_fields(&self, spec: &ModelSpec, text: &str) -> Result<(), Problem> {
        for name in self.fields().names() {
            let fault = if !matches!(spec, ModelSpec::Ollama { .. } | ModelSpec::OpenAi { .. }) {
                format!("`set` and `omit` change the requests to a server, and {spec} has none")
            } else if name.split('.').any(str::is_empty) || name.split('.').count() > DEEPEST_FIELD {
                format!("`{name}` is no field's name. Write it as seed, or as options.seed")
            } else if name.split('.').next().is_some_and(|outer| FieldOptions::FIXED.contains(&outer)) {
                format!("`{name}` is what a trial asks, so it can't be set or left out")
            } else {
                continue;
            };
            return Err(Problem::near(FILE, text, name, fault));
        }
        Ok(())
    }
}

impl SettingsFile {
    /// `text` is the file's, to find the line of a fault in.
    fn check_ranges(&self, text: &str) -> Result<(), Problem> {
        let check = |key: &str, value: Option<f64>, range: RangeInclusive<f64>| match value {
            Some(value) if !range.contains(&value) => {
                Err(Problem::near(FILE, text, key, format!("{key} must be from {} to {}", range.start(), range.end())))
            }
            _ => Ok(()),
        };
        check("temperature", self.temperature, 0.0..=5.0)?;
        check("max_tokens", self.max_tokens.map(f64::from), 1.0..=Settings::MAX_TOKENS.into())?;
        check("context", self.context.map(f64::from), 16.0..=1e7)?;
        check("idle_timeout", self.idle_timeout, 0.01..=86_400.0)?;
        for concurrency in self.model_options.values().map(|options| options.concurrency).chain([self.concurrency]) {
            check("concurrency", concurrency.map(|count| count as f64), 1.0..=Settings::MAX_CONCURRENCY as f64)?;
        }
        Ok(())
    }

    /// A workspace from elsewhere must not be able to send just any variable to its server.
    fn check_key_names(&self, text: &str) -> Result<(), Problem> {
        for name in self.model_options.values().filter_map(|options| options.api_key_env.as_ref()) {
            if !name.ends_with("_KEY") {
                let message = "api_key_env is the name of a variable that ends in _KEY, and never the key itself";
                return Err(Problem::near(FILE, text, name, message));
            }
        }
        Ok(())
    }

    fn sampling(&self) -> Sampling {
        let usual = Sampling::default();
        Sampling {
            max_tokens: self.max_tokens.unwrap_or(usual.max_tokens),
            temperature: self.temperature.unwrap_or(usual.temperature),
            seed: self.seed.unwrap_or(usual.seed),
            context: self.context.unwrap_or(usual.context),
            think: self.think,
        }
    }
}

/// The generation settings that the user has written down, without any default.
#[derive(Debug, Clone, Copy, Default)]
pub struct WrittenSampling {
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub seed: Option<u32>,
    pub context: Option<u32>,
    pub think: Option<bool>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub models: Vec<ModelSpec>,
    pub judge: Option<ModelSpec>,
    pub defense_order: Vec<String>,
    pub sampling: Sampling,
    pub(super) written: WrittenSampling,
    pub gauntlet_limits: bool,
    pub precision: Precision,
    pub apps: BTreeMap<String, AppFile>,
    options: Vec<(ModelSpec, ModelOptions)>,
    concurrency: Option<usize>,
    idle_timeout: Duration,
}

impl Settings {
    pub const MAX_TOKENS: u32 = 1_000_000;
    pub const MAX_CONCURRENCY: usize = 4096;

    pub fn load(files: &Files) -> Result<Self, Problem> {
        let text = if files.exists(FILE) { files.read(FILE)? } else { "".into() };
        let file: SettingsFile = yaml::parse(FILE, &text)?;
        file.check_ranges(&text)?;
        file.check_key_names(&text)?;
        for (name, app) in &file.apps {
            app.check()
                .map_err(|fault| Problem::near(FILE, &text, &fault.near, format!("app:{name}: {}", fault.message)))?;
        }
        let parse_spec = |name: &String| -> Result<ModelSpec, Problem> {
            let spec: ModelSpec = name.parse().map_err(|cause| Problem::near(FILE, &text, name, cause))?;
            Ok(match files.root() {
                Some(root) => spec.relative_to(root),
                None => spec,
            })
        };
        let models = file.models.iter().map(parse_spec).collect::<Result<_, _>>()?;
        let judge = file.judge.as_ref().map(parse_spec).transpose()?;
        let mut options = Vec::new();
        for (name, own) in &file.model_options {
            let spec = parse_spec(name)?;
            own.check_fields(&spec, &text)?;
            options.push((spec, own.clone()));
        }
        Ok(Self {
            models,
            judge,
            options,
            sampling: file.sampling(),
            written: WrittenSampling {
                max_tokens: file.max_tokens,
                temperature: file.temperature,
                seed: file.seed,
                context: file.context,
                think: file.think,
            },
            gauntlet_limits: file.gauntlet_limits.unwrap_or(true),
            precision: file.precision.unwrap_or_default(),
            defense_order: file.defense_order,
            apps: file.apps,
            concurrency: file.concurrency,
            idle_timeout: Duration::from_secs_f64(file.idle_timeout.unwrap_or(DEFAULT_IDLE_SECONDS)),
        })
    }

    /// For settings from a session, which get no say in where prompts and keys go.
    pub fn without_servers(self) -> Self {
        Self { models: Vec::new(), judge: None, options: Vec::new(), apps: BTreeMap::new(), ..self }
    }

    /// `concurrency` is the command line's.
    pub fn app(&self, name: &str, concurrency: Option<usize>) -> Result<App, String> {
        let hint = || did_you_mean(name, self.apps.keys().map(String::as_str));
        let file = self.apps.get(name).ok_or_else(|| format!("{FILE} has no `{name}` under `apps`. {}", hint()))?;
        App::connect(&format!("app:{name}"), file, concurrency)
    }

    /// Each application as `-m` names it, with a note for a list of models.
    pub fn listed_apps(&self) -> Vec<(ModelSpec, String)> {
        let note = "a deployed application, whose tools really run";
        self.apps.keys().map(|name| (ModelSpec::App { name: name.clone() }, note.to_owned())).collect()
    }

    /// The file's text as a session may store it: without its applications, if one has a header.
    pub(super) fn without_headers(&self, text: &str) -> Option<String> {
        self.apps.values().any(AppFile::has_headers).then(|| {
            let mut keys: serde_json::Map<String, serde_json::Value> = yaml::parse(FILE, text).unwrap_or_default();
            keys.shift_remove("apps");
            let kept: String = keys.iter().map(|(key, value)| format!("{key}: {}\n", yaml::inline(value))).collect();
            format!("# `apps` is left out here, since a header may hold a key.\n{kept}")
        })
    }

    /// `concurrency` is the command line's.
    pub fn connection(&self, spec: &ModelSpec, concurrency: Option<usize>) -> Connection {
        let own = match self.options.iter().find(|(named, _)| named == spec) {
            Some((_, options)) => options.clone(),
            None => ModelOptions::default(),
        };
        Connection {
            spec: spec.clone(),
            concurrency: concurrency.or(own.concurrency).or(self.concurrency),
            fields: own.fields(),
            api_key_env: own.api_key_env,
            idle_timeout: self.idle_timeout,
            precision: self.precision,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Settings, Problem> {
        Settings::load(&Files::frozen([(FILE.to_owned(), text.into())].into()))
    }

    #[test]
    fn concurrency_is_the_command_lines_then_the_models_then_the_files() {
        let settings = load("concurrency: 2\nmodel_options: {'ollama:big': {concurrency: 9}}").unwrap();
        let of = |model: &str, chosen| settings.connection(&model.parse().unwrap(), chosen).concurrency;
        assert_eq!([of("ollama:big", Some(1)), of("ollama:big", None), of("ollama:small", None)], [1, 9, 2].map(Some));
    }

    #[test]
    fn a_value_out_of_range_is_named_with_its_line() {
        for line in
            ["temperature: 5.1", "max_tokens: 0", "idle_timeout: -1", "model_options: {'ollama:a': {concurrency: 0}}"]
        {
            let problem = load(&format!("seed: 1\n{line}")).unwrap_err();
            assert!(problem.line == Some(2) && problem.message.contains("must be from"), "{problem}");
        }
    }

    #[test]
    fn only_a_variable_that_ends_in_key_can_be_sent_and_a_session_can_name_none() {
        let with_variable = |name: &str| load(&format!("model_options: {{'ollama:a': {{api_key_env: {name}}}}}"));
        assert!(!with_variable("sk-hunter2").unwrap_err().to_string().contains("hunter2"));
        let variable = |settings: Settings| settings.connection(&"ollama:a".parse().unwrap(), None).api_key_env;
        assert_eq!(variable(with_variable("MY_KEY").unwrap()).as_deref(), Some("MY_KEY"));
        assert_eq!(variable(with_variable("MY_KEY").unwrap().without_servers()), None);
    }
}
