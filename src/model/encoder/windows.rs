//! Cutting a text into the windows that an encoder reads, so that none of it goes unread.

use crate::model::hub;
use std::path::Path;
use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;

/// Tokens that neighbouring windows share.
const OVERLAP: usize = 16;
/// A shorter sentence says too little to be compared, and joins the next.
const SHORTEST_SENTENCE: usize = 5;

pub(super) struct Windows {
    tokenizer: Tokenizer,
    size: usize,
    /// One hostile sentence hardly moves a long window's embedding, so each is read alone too.
    sentences_too: bool,
    opening: u32,
    closing: u32,
}

impl Windows {
    pub fn load(folder: &Path, size: usize, sentences_too: bool) -> Result<Self, String> {
        let tokenizer = tokenizer(folder).map_err(|error| format!("its tokenizer can't be read: {error}"))?;
        let special = |names: [&str; 2]| {
            names.iter().find_map(|name| tokenizer.token_to_id(name)).ok_or("its tokenizer is not a BERT's")
        };
        let (opening, closing) = (special(["<s>", "[CLS]"])?, special(["</s>", "[SEP]"])?);
        Ok(Self { tokenizer, size: size.max(2 * OVERLAP), sentences_too, opening, closing })
    }

    pub fn of(&self, text: &str) -> Result<Vec<Vec<u32>>, String> {
        let encoding = self.tokenizer.encode(text, false).map_err(|error| error.to_string())?;
        let ids = encoding.get_ids();
        let starts = (0..ids.len().saturating_sub(OVERLAP).max(1)).step_by(self.size - OVERLAP);
        let mut spans: Vec<_> = starts.map(|start| start..ids.len().min(start + self.size)).collect();
        if self.sentences_too {
            let offsets = encoding.get_offsets();
            let mut start = 0;
            for end in 1..=ids.len() {
                let to_next = text
                    .get(offsets[end - 1].0..offsets.get(end).map_or(text.len(), |next| next.0))
                    .unwrap_or_default();
                let ends_sentence = to_next.contains(['\n', '。'])
                    || (to_next.ends_with(' ') && to_next.trim_end().ends_with(['.', '!', '?']));
                if (ends_sentence || end == ids.len()) && end - start >= SHORTEST_SENTENCE {
                    if end - start <= self.size && end - start < ids.len() {
                        spans.push(start..end);
                    }
                    start = end;
                }
            }
        }
        Ok(spans.into_iter().map(|span| [&[self.opening], &ids[span], &[self.closing]].concat()).collect())
    }
}

fn tokenizer(folder: &Path) -> tokenizers::Result<Tokenizer> {
    if folder.join("tokenizer.json").is_file() {
        let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
        tokenizer.with_padding(None).with_truncation(None)?;
        return Ok(tokenizer);
    }
    let config: serde_json::Value = hub::read_json(folder, "tokenizer_config.json").unwrap_or_default();
    let mut tokenizer = Tokenizer::new(WordPiece::from_file(&folder.join("vocab.txt").to_string_lossy()).build()?);
    tokenizer.with_normalizer(Some(BertNormalizer::new(true, true, None, config["do_lower_case"] != false)))?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));
    Ok(tokenizer)
}
