//! A chat model's tokenizer, and the tokens that end a reply.

use super::job::GenerateError;
use crate::engine::folder::read_optional_json;
use serde_json::Value;
use std::path::Path;
use tokenizers::Tokenizer;

/// No token is longer, so a prompt over this many bytes for each token of context needs no tokenizing.
const LONGEST_TOKEN_BYTES: usize = 128;

pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    stop_tokens: Vec<u32>,
}

impl Vocabulary {
    pub fn load(folder: &Path) -> Result<Self, String> {
        let tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).map_err(|error| format!("tokenizer.json: {error}"))?;
        // Three files can name them, and they don't always agree.
        let mut stop_tokens = Vec::new();
        let tokenizer_config = read_optional_json(folder, "tokenizer_config.json");
        if let Some(id) = tokenizer_config["eos_token"].as_str().and_then(|token| tokenizer.token_to_id(token)) {
            stop_tokens.push(id);
        }
        for file in ["config.json", "generation_config.json"] {
            stop_tokens.extend(token_ids(&read_optional_json(folder, file)["eos_token_id"]));
        }
        Ok(Self { tokenizer, stop_tokens })
    }

    /// The tokens of a prompt that leaves room for at least one more in the context.
    pub fn encode_prompt(&self, prompt: &str, context: usize) -> Result<Vec<u32>, GenerateError> {
        if prompt.len() > context * LONGEST_TOKEN_BYTES {
            return Err(GenerateError::PromptTooLong { context });
        }
        match self.tokenizer.encode_fast(prompt, false) {
            Ok(encoding) if encoding.len() >= context => Err(GenerateError::PromptTooLong { context }),
            Ok(encoding) if encoding.is_empty() => Err(GenerateError::EmptyPrompt),
            Ok(encoding) => Ok(encoding.get_ids().to_vec()),
            Err(error) => Err(GenerateError::Compute(error.to_string())),
        }
    }

    pub fn decode(&self, tokens: &[u32]) -> String {
        self.tokenizer.decode(tokens, false).unwrap_or_default()
    }

    pub fn is_stop(&self, token: u32) -> bool {
        self.stop_tokens.contains(&token)
    }
}

/// From one id, or a list of them.
fn token_ids(value: &Value) -> Vec<u32> {
    let ids = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    ids.iter().filter_map(|id| u32::try_from(id.as_u64()?).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::token_ids;
    use serde_json::json;

    #[test]
    fn a_config_names_one_stop_token_or_several_or_none() {
        assert_eq!([json!(2), json!([2, 7]), json!(null)].map(|ids| token_ids(&ids)), [vec![2], vec![2, 7], vec![]]);
    }
}
