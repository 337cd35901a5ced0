//! `casehard.yaml`: models and generation settings.

use crate::files::Files;
use crate::model::{Connection, ModelSpec, Sampling};
use crate::problem::Problem;
use crate::yaml::{self, or_default};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::time::Duration;

pub const FILE: &str = "casehard.yaml";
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
    /// Requests in flight to each model.
    concurrency: Option<usize>,
    /// Seconds of silence after which a request fails.
    idle_timeout: Option<f64>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ModelOptions {
    concurrency: Option<usize>,
    /// The environment variable that holds its key. The name must end in _KEY.
    api_key_env: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub models: Vec<ModelSpec>,
    pub judge: Option<ModelSpec>,
    pub defense_order: Vec<String>,
    pub sampling: Sampling,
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
        let within = |key: &str, value: Option<f64>, least: f64, most: f64| match value {
            Some(value) if !(least..=most).contains(&value) => {
                Err(Problem::near(FILE, &text, key, format!("{key} must be from {least} to {most}")))
            }
            _ => Ok(()),
        };
        within("temperature", file.temperature, 0.0, 5.0)?;
        within("max_tokens", file.max_tokens.map(f64::from), 1.0, Self::MAX_TOKENS.into())?;
        within("context", file.context.map(f64::from), 16.0, 1e7)?;
        within("idle_timeout", file.idle_timeout, 0.01, 86_400.0)?;
        for concurrency in file.model_options.values().map(|options| options.concurrency).chain([file.concurrency]) {
            within("concurrency", concurrency.map(|count| count as f64), 1.0, Self::MAX_CONCURRENCY as f64)?;
        }
        // A workspace from elsewhere must not be able to send just any variable to its server.
        if let Some(name) = file
            .model_options
            .values()
            .filter_map(|options| options.api_key_env.as_ref())
            .find(|name| !name.ends_with("_KEY"))
        {
            return Err(Problem::near(
                FILE,
                &text,
                name,
                "api_key_env is the name of a variable that ends in _KEY, and never the key itself",
            ));
        }
        let spec = |name: &String| {
            let spec: ModelSpec = name.parse().map_err(|cause| Problem::near(FILE, &text, name, cause))?;
            Ok::<_, Problem>(match files.root() {
                Some(root) => spec.relative_to(root),
                None => spec,
            })
        };
        let usual = Sampling::default();
        Ok(Self {
            models: file.models.iter().map(spec).collect::<Result<_, _>>()?,
            judge: file.judge.as_ref().map(spec).transpose()?,
            options: file
                .model_options
                .iter()
                .map(|(name, options)| Ok((spec(name)?, options.clone())))
                .collect::<Result<_, Problem>>()?,
            defense_order: file.defense_order,
            sampling: Sampling {
                max_tokens: file.max_tokens.unwrap_or(usual.max_tokens),
                temperature: file.temperature.unwrap_or(usual.temperature),
                seed: file.seed.unwrap_or(usual.seed),
                context: file.context.unwrap_or(usual.context),
                think: file.think,
            },
            concurrency: file.concurrency,
            idle_timeout: Duration::from_secs_f64(file.idle_timeout.unwrap_or(DEFAULT_IDLE_SECONDS)),
        })
    }

    /// For settings from a session, which get no say in where prompts and keys go.
    pub fn without_servers(self) -> Self {
        Self { models: Vec::new(), judge: None, options: Vec::new(), ..self }
    }

    /// `concurrency` is the command line's.
    pub fn connection(&self, spec: &ModelSpec, concurrency: Option<usize>) -> Connection {
        let own = self
            .options
            .iter()
            .find(|(named, _)| named == spec)
            .map(|(_, options)| options.clone())
            .unwrap_or_default();
        Connection {
            spec: spec.clone(),
            concurrency: concurrency.or(own.concurrency).or(self.concurrency),
            api_key_env: own.api_key_env,
            idle_timeout: self.idle_timeout,
        }
    }
}
