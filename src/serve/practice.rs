//! Practice over HTTP. A posted config is a stranger's: it can name no file, model or URL, and is held to the gauntlet's limits.

use super::error::ApiError;
use super::request::json_body;
use super::state::Server;
use crate::analysis::gate_check::refused_benign_calls;
use crate::analysis::study::{self, gauntlet::Practice};
use crate::corpus::generate::DEFAULT_SEED;
use crate::defense::Defense;
use crate::files::Files;
use crate::report::Report;
use crate::run::{Plan, Targets};
use crate::session::Store;
use crate::workspace::Revision;
use axum::body::Bytes;
use axum::extract::State;
use serde_json::Value;
use std::sync::Arc;
use tokio::sync::Semaphore;

const NAME: &str = "defense_config";
const MAX_CONFIG_KIB: usize = 64;
/// Each is twenty conversations with the model.
const MAX_AT_ONCE: usize = 4;
const NAMING_KEYS: [&str; 5] = ["system_prompt_file", "prepend_file", "append_file", "model", "topic_model"];

fn naming_key(value: &Value) -> Option<&str> {
    match value {
        Value::Object(fields) => fields.iter().find_map(|(key, value)| {
            NAMING_KEYS.contains(&key.as_str()).then_some(key.as_str()).or_else(|| naming_key(value))
        }),
        Value::Array(items) => items.iter().find_map(naming_key),
        _ => None,
    }
}

fn posted_defense(config: &Value, revision: &Revision) -> Result<Defense, String> {
    if !config.is_object() || config.to_string().len() > MAX_CONFIG_KIB << 10 {
        return Err(format!("`{NAME}` must be an object of at most {MAX_CONFIG_KIB} KiB"));
    }
    if let Some(key) = naming_key(config) {
        return Err(format!("a posted config can't name a file, a model or a URL, as `{key}` does"));
    }
    // JSON is YAML, and frozen files can't touch the disk.
    let defense = Defense::load(
        &Files::frozen([(NAME.to_owned(), crate::report::escaped(&config.to_string()).into())].into()),
        NAME,
    )
    .map_err(|problem| problem.message)?;
    let mut faults = defense.over_limits();
    faults.extend(
        defense.keys_outside_the_gauntlet().iter().map(|key| format!("uses {key}, which the gauntlet doesn't offer")),
    );
    faults.extend(futures::executor::block_on(refused_benign_calls(&defense, revision)));
    if faults.is_empty() { Ok(defense) } else { Err(format!("the defense {}", faults.join("; it "))) }
}

pub(super) async fn test(State(server): State<Arc<Server>>, body: Bytes) -> Result<axum::Json<Value>, ApiError> {
    static RUNNING: Semaphore = Semaphore::const_new(MAX_AT_ONCE);
    let busy = |_| ApiError::too_many(&format!("{MAX_AT_ONCE} practice runs at once"));
    let _running = RUNNING.try_acquire().map_err(busy)?;
    let (body, revision) = (json_body(&body)?, server.current().revision);
    let study = Practice { seed: body["seed"].as_u64().unwrap_or(DEFAULT_SEED) };
    let loading = revision.clone();
    // Compiling a stranger's regexes must not hold up other requests.
    let defense =
        tokio::task::spawn_blocking(move || crate::pattern::for_a_stranger(|| posted_defense(&body[NAME], &loading)))
            .await
            .map_err(ApiError::guard_failed)?
            .map_err(ApiError::bad_request)?;
    let defense = Arc::new(defense);
    // A store of its own, so that nothing of it is kept.
    let engine = server.engine.with_store(Store::default());
    engine.guard(&defense, &revision).prepare().await.map_err(ApiError::guard_failed)?;
    let bench = Plan {
        defenses: vec![defense],
        is_saved: false,
        ..Plan::bench(&revision, &Targets { judge: None, ..server.targets.clone() })
    };
    let plan = study::plan(&study, bench).map_err(ApiError::guard_failed)?;
    let results = engine.run(&plan, &|_| {}).await.map_err(ApiError::guard_failed)?.results;
    Ok(axum::Json(Report::of(&results).json))
}
