//! A chat model: its template, its fingerprint and the generator that runs it.

use super::Precision;
use super::chat_template::ChatTemplate;
use super::fingerprint::fingerprint;
use super::generate::Generator;
use super::kernel::Weights;
use super::llama::Config;
use std::path::Path;

pub struct ChatModel {
    pub template: ChatTemplate,
    pub fingerprint: String,
    pub generator: Generator,
}

impl ChatModel {
    /// Needs only `config.json`.
    pub fn check_config(folder: &Path) -> Result<(), String> {
        Config::read(folder).map(|_| ())
    }

    /// Checks the files, but leaves the weights on disk until a reply is needed. Blocks while it reads.
    pub fn open(folder: &Path, precision: Precision, fingerprint_cache: &Path) -> Result<Self, String> {
        let config = Config::read(folder)?;
        let template = ChatTemplate::read(folder)?;
        Weights::open(folder)?;
        let mut fingerprint = fingerprint(folder, fingerprint_cache).map_err(|error| error.to_string())?;
        if precision == Precision::Q8 {
            fingerprint.push_str(" q8");
        }
        let generator = Generator::shared(&fingerprint, folder, config, precision);
        Ok(Self { template, fingerprint, generator })
    }
}
