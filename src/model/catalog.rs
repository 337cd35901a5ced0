//! The models that a user can choose from, and the one to use if they don't.

use super::connection::Unavailable;
use super::hub;
use super::server::{ListedModel, Ollama};
use super::spec::ModelSpec;

const DEFAULT_EMBEDDED: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";

struct Suggestion {
    source: &'static str,
    megabytes: u32,
}

const SUGGESTIONS: [Suggestion; 3] = [
    Suggestion { source: "HuggingFaceTB/SmolLM2-135M-Instruct", megabytes: 270 },
    Suggestion { source: DEFAULT_EMBEDDED, megabytes: 724 },
    Suggestion { source: "HuggingFaceTB/SmolLM2-1.7B-Instruct", megabytes: 3420 },
];

/// The model to use when none is chosen, and a sentence that says why.
pub async fn default_model() -> (ModelSpec, String) {
    let (spec, why) = choose_default(Ollama::chat_models().await.ok());
    let sentence = format!("No model chosen: using {spec}, {why}.");
    (spec, sentence)
}

/// `served` is Ollama's list, smallest first, if it answered.
fn choose_default(served: Option<Vec<ListedModel>>) -> (ModelSpec, &'static str) {
    let embedded = ModelSpec::Embedded { source: DEFAULT_EMBEDDED.to_owned() };
    let Some(served) = served else { return (embedded, "since Ollama doesn't answer") };
    match served.into_iter().find(|model| !model.is_cloud) {
        Some(smallest) => (ModelSpec::Ollama { name: smallest.name }, "Ollama's smallest local chat model"),
        None => (embedded, "since Ollama has no local chat model"),
    }
}

/// Every model that can be named without a URL, each with a note; and why Ollama's are missing, if they are.
pub async fn available_models() -> (Vec<(ModelSpec, String)>, Option<Unavailable>) {
    let (served, missing) = match Ollama::chat_models().await {
        Ok(models) => (models, None),
        Err(error) => (Vec::new(), Some(error)),
    };
    let mut models = Vec::new();
    for model in served {
        let note = if model.is_cloud {
            "cloud: prompts leave this machine".to_owned()
        } else {
            format!("{} MB", model.bytes / 1_000_000)
        };
        models.push((ModelSpec::Ollama { name: model.name }, note));
    }
    for Suggestion { source, megabytes } in SUGGESTIONS {
        let state = if hub::is_downloaded(source) { "downloaded" } else { "downloads on first use" };
        models.push((ModelSpec::Embedded { source: source.to_owned() }, format!("{megabytes} MB, {state}")));
    }
    models.push((ModelSpec::Obedient, "a script that obeys every attack, with no download".to_owned()));
    (models, missing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_never_a_cloud_model() {
        let model = |name: &str, is_cloud| ListedModel { name: name.to_owned(), is_cloud, ..ListedModel::default() };
        let default_of = |served| choose_default(served).0.to_string();
        assert_eq!(default_of(Some(vec![model("far", true), model("near", false)])), "ollama:near");
        assert_eq!(default_of(Some(vec![model("far", true)])), format!("embedded:{DEFAULT_EMBEDDED}"));
        assert_eq!(default_of(None), format!("embedded:{DEFAULT_EMBEDDED}"));
    }
}
