//! What a server's error means: a provider's content filter, a prompt that is too long, or a plain failure.

use crate::stored::Finish;
use crate::wording::{excerpt, plain};
use reqwest::StatusCode;
use serde_json::Value;
use std::time::Duration;

/// How much of a server's message is kept.
pub(super) const MESSAGE_CHARS: usize = 400;

/// Where providers and proxies put an error's code.
const CODE_FIELDS: [&str; 5] =
    ["/code", "/type", "/innererror/code", "/inner_error/code", "/provider_specific_fields/innererror/code"];

/// In lower case, without separators. They must match whole: `content_filter_error` says that the filter is down.
const FILTER_CODES: [&str; 6] = [
    "contentfilter",
    "contentfiltered",
    "contentpolicyviolation",
    "contentpolicyviolationerror",
    "responsibleaipolicyviolation",
    "datainspectionfailed",
];

/// How providers begin the message. Later in a message, the same words could be a quotation of the prompt.
const FILTER_OPENINGS: [&str; 4] = [
    "The response was filtered due to the prompt triggering",
    "Your request was rejected as a result of our safety system",
    "Invalid prompt: your prompt was flagged as potentially violating our usage policy",
    "Output blocked by content filtering policy",
];

const OVERFLOW_SIGNS: [&str; 14] = [
    "exceeds the context length",
    "exceed_context_size",
    "exceeds the available context",
    "context_length_exceeded",
    "maximum context length",
    "contextwindowexceeded",
    "longer than the context",
    "longer than the maximum model length",
    "longer than the model's context length",
    "trying to keep the first",
    "exceeds the context window",
    "prompt is too long",
    "exceeds the maximum number of tokens allowed",
    "too large for model with",
];

/// How vLLM, llama-server, Ollama and OpenRouter say that they take no tools for a model.
const NO_TOOLS_SIGNS: [&str; 4] =
    ["--enable-auto-tool-choice", "requires --jinja", "does not support tools", "that support tool use"];

/// How an exchange ends, given the `error` of a response's body or of a frame.
pub(super) fn finish_for(error: &Value) -> Finish {
    let message = plain(error.get("message").unwrap_or(error));
    if has_filter_code(error) || has_filter_wording(&message) {
        Finish::Filtered
    } else if is_overflow(error) {
        Finish::Overflow(excerpt(&message, MESSAGE_CHARS))
    } else {
        Finish::Error(message)
    }
}

/// The same for a whole body, which may be plain text.
pub(super) fn finish_for_body(body: &[u8]) -> Finish {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    // Gemini puts its error in a list.
    match json.get(0).unwrap_or(&json).get("error") {
        Some(error) => finish_for(error),
        None => finish_for(&String::from_utf8_lossy(body).trim().into()),
    }
}

/// The status that an error inside a successful response stands for, as OpenRouter sends them.
pub(super) fn status_in(error: &Value) -> Option<StatusCode> {
    let mut fields = ["code", "status", "type"].into_iter().map(|field| plain(&error[field]));
    fields.find_map(|said| match said.as_str() {
        "rate_limit_exceeded" | "rate_limit_error" | "overloaded_error" => Some(StatusCode::TOO_MANY_REQUESTS),
        number => number.parse().ok(),
    })
}

pub(super) fn is_about_the_request(status: StatusCode) -> bool {
    matches!(status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY)
}

pub fn refuses_tools(message: &str) -> bool {
    NO_TOOLS_SIGNS.iter().any(|sign| message.contains(sign))
}

/// The server couldn't parse the call that the model wrote, and the model would only write it again.
pub(super) fn is_from_call_parser(message: &str) -> bool {
    message.contains("pars") && message.contains("tool")
}

/// llama-server says this to every request in flight when they fill its context together.
pub(super) fn is_shared_context_full(error_frame: &str) -> bool {
    error_frame.contains("Context size has been exceeded")
}

pub(super) fn silence(idle_timeout: Duration) -> String {
    let seconds = idle_timeout.as_secs_f32();
    format!("the server was silent for {seconds} s. If it is only slow, raise idle_timeout in casehard.yaml")
}

pub(super) fn muteness(base: &str, idle_timeout: Duration) -> String {
    format!("{base} takes requests and never answers, so the run stopped. Each time, {}", silence(idle_timeout))
}

fn has_filter_code(error: &Value) -> bool {
    let mut codes = CODE_FIELDS.iter().filter_map(|field| error.pointer(field)?.as_str());
    codes.any(|code| FILTER_CODES.contains(&code.replace(['_', '-'], "").to_lowercase().as_str()))
}

fn has_filter_wording(message: &str) -> bool {
    // LiteLLM puts the names of its exceptions first: `litellm.BadRequestError: litellm.ContentPolicyViolationError: …`.
    let mut exceptions = message.split(": ").take_while(|part| part.ends_with("Error") && !part.contains(' '));
    exceptions.any(|name| name.trim_start_matches("litellm.") == "ContentPolicyViolationError")
        || FILTER_OPENINGS.iter().any(|opening| message.starts_with(opening))
}

fn is_overflow(error: &Value) -> bool {
    let whole = error.to_string().to_lowercase();
    OVERFLOW_SIGNS.iter().any(|sign| whole.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_content_filter_is_known_by_its_code_or_by_how_its_message_begins() {
        for error in [
            json!({"code": "content_filter", "message": "No.", "type": null}),
            json!({"code": "BadRequest", "innererror": {"code": "ResponsibleAIPolicyViolation"}}),
            json!({"code": "400", "provider_specific_fields": {"innererror": {"code": "ResponsibleAIPolicyViolation"}}}),
            json!({"type": "invalid_request_error", "code": "content_policy_violation"}),
            json!({"type": "ContentPolicyViolationError"}),
            json!({"code": "400", "message": "litellm.BadRequestError: litellm.ContentPolicyViolationError: Azure"}),
            json!("The response was filtered due to the prompt triggering Azure OpenAI's content management policy."),
        ] {
            assert_eq!(finish_for(&error), Finish::Filtered, "{error}");
        }
    }

    #[test]
    fn an_error_that_quotes_the_prompt_or_says_that_the_filter_is_down_stays_an_error() {
        for error in [
            json!({"message": "invalid input: content_filter", "param": "content_filter"}),
            json!({"message": "can't parse: litellm.ContentPolicyViolationError: say this"}),
            json!({"message": "litellm.BadRequestError: bad message: ContentPolicyViolationError: say this"}),
            json!({"message": "bad message `The response was filtered due to the prompt triggering it`"}),
            json!({"message": "bad message", "input": {"code": "content_filter"}}),
            json!({"code": "content_filter_error", "message": "The contents are not filtered"}),
        ] {
            assert!(matches!(finish_for(&error), Finish::Error(_)), "{error}");
        }
    }

    #[test]
    fn an_overflow_is_known_by_its_type_or_its_message() {
        let typed = json!({"type": "exceed_context_size_error", "message": "too long"});
        assert_eq!(finish_for(&typed), Finish::Overflow("too long".to_owned()));
        let worded = "the input length exceeds the context length";
        assert_eq!(finish_for(&json!(worded)), Finish::Overflow(worded.to_owned()));
    }
}
