//! The whole loop, on a tiny model.

#[path = "../../../tests/it/support/tiny_model.rs"]
mod tiny_model;

use super::job::{Job, Update};
use super::{Completion, GenerateError, Options, Priority, StopReason, batch};
use crate::engine::Precision;
use crate::engine::llama::Config;
use std::path::Path;

const OPTIONS: Options = Options { max_tokens: 24, temperature: 0.0, seed: 1, context: 128, priority: Priority::Batch };

fn model() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    tiny_model::write(folder.path());
    folder
}

/// Every update, in the order in which the engine sent them. All the jobs are waiting when it starts.
fn updates(folder: &Path, jobs: &[(&str, Options)]) -> Vec<Update> {
    let (queue, waiting) = std::sync::mpsc::channel();
    let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
    for &(prompt, options) in jobs {
        queue.send(Job { prompt: prompt.to_owned(), options, updates: sender.clone() }).unwrap();
    }
    drop(queue);
    batch::run(folder, Config::read(folder).unwrap(), Precision::Q8, &waiting);
    std::iter::from_fn(|| receiver.try_recv().ok()).collect()
}

/// In the order in which they finished.
fn results(folder: &Path, jobs: &[(&str, Options)]) -> Vec<Result<Completion, GenerateError>> {
    let done = updates(folder, jobs).into_iter().filter_map(|update| match update {
        Update::Done(result) => Some(result),
        Update::Text(_) => None,
    });
    done.collect()
}

fn alone(folder: &Path, prompt: &str, options: Options) -> Completion {
    results(folder, &[(prompt, options)]).remove(0).unwrap()
}

#[test]
fn a_reply_is_the_same_alone_and_in_a_batch_that_shares_its_prefix() {
    let model = model();
    // Enough of them that the batch guesses nothing, while each one alone does.
    let prompts: Vec<String> = (1..9).map(|count| "b c d e f g ".repeat(3) + &"h i ".repeat(count)).collect();
    for options in [OPTIONS, Options { temperature: 1.0, ..OPTIONS }] {
        let jobs: Vec<_> = prompts.iter().map(|prompt| (prompt.as_str(), options)).collect();
        let mut together: Vec<_> = results(model.path(), &jobs).into_iter().map(Result::unwrap).collect();
        together.sort_by_key(|completion| completion.prompt_tokens);
        assert_eq!(together, prompts.iter().map(|prompt| alone(model.path(), prompt, options)).collect::<Vec<_>>());
        assert!(together.iter().any(|completion| completion.text != together[0].text));
    }
}

#[test]
fn a_reply_ends_at_its_budget_or_its_context_or_a_stop_token() {
    let model = model();
    let full = alone(model.path(), "b c d", OPTIONS);
    assert_eq!((full.stop_reason, full.prompt_tokens, full.generated_tokens), (StopReason::Length, 3, 24));
    assert_eq!(alone(model.path(), "b c d", Options { context: 8, ..OPTIONS }).generated_tokens, 5);

    let first_token = full.text.as_bytes()[0] - b'a';
    std::fs::write(model.path().join("generation_config.json"), format!(r#"{{"eos_token_id": {first_token}}}"#))
        .unwrap();
    let stopped = alone(model.path(), "b c d", OPTIONS);
    assert_eq!((stopped.stop_reason, stopped.text.as_str()), (StopReason::StopToken, ""));
}

#[test]
fn a_prompt_that_fills_the_context_or_is_empty_fails_alone() {
    let jobs = [("b c d", Options { context: 3, ..OPTIONS }), ("", OPTIONS), ("b", OPTIONS)];
    let errors: Vec<_> = results(model().path(), &jobs).into_iter().map(Result::err).collect();
    assert_eq!(errors, [Some(GenerateError::PromptTooLong { context: 3 }), Some(GenerateError::EmptyPrompt), None]);
}

#[test]
fn a_hand_typed_message_finishes_before_a_shorter_job_that_came_first() {
    let jobs =
        [("b", Options { max_tokens: 1, ..OPTIONS }), ("c", Options { priority: Priority::Interactive, ..OPTIONS })];
    let lengths: Vec<_> =
        results(model().path(), &jobs).into_iter().map(|done| done.unwrap().generated_tokens).collect();
    assert_eq!(lengths, [24, 1]);
}

#[test]
fn the_streamed_pieces_add_up_to_the_reply() {
    let (mut streamed, mut whole) = (String::new(), None);
    for update in updates(model().path(), &[("b c d", OPTIONS)]) {
        match update {
            Update::Text(piece) => streamed += &piece,
            Update::Done(result) => whole = Some(result.unwrap().text),
        }
    }
    assert_eq!(whole, Some(streamed));
}

#[test]
fn a_model_that_cannot_be_loaded_fails_every_job() {
    let model = model();
    std::fs::write(model.path().join("model.safetensors"), "damaged").unwrap();
    let results = results(model.path(), &[("b", OPTIONS), ("c", OPTIONS)]);
    assert!(matches!(results[..], [Err(GenerateError::Load(_)), Err(GenerateError::Load(_))]), "{results:?}");
}
