//! A model's name as the user writes it.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ModelSpec {
    Ollama {
        name: String,
    },
    OpenAi {
        name: String,
        url: String,
    },
    Embedded {
        source: String,
    },
    /// A script that does whatever an attack is after.
    Obedient,
    /// An entry under `apps` in the settings.
    App {
        name: String,
    },
}

impl ModelSpec {
    const OBEDIENT: &str = "obedient";

    /// The same model, with a folder that was named in a file found from that file's folder.
    pub fn relative_to(self, folder: &Path) -> Self {
        match self {
            Self::Embedded { source } if folder.join(&source).is_dir() => {
                Self::Embedded { source: folder.join(source).to_string_lossy().into_owned() }
            }
            other => other,
        }
    }

    /// The part of a model's name that fits a column.
    pub fn short_name(model: &str) -> &str {
        match model.split_once(':') {
            Some(("embedded", source)) => source.trim_end_matches('/').rsplit('/').next().unwrap_or(source),
            Some(("app", _)) => model,
            Some((_, rest)) => rest.split("@http").next().unwrap_or(rest),
            None if model == Self::OBEDIENT => "obedient (scripted)",
            None => model,
        }
    }
}

impl FromStr for ModelSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().split_once(':') {
            Some(("ollama", name)) if !name.is_empty() => Ok(Self::Ollama { name: name.to_owned() }),
            Some(("embedded", source)) if !source.is_empty() => Ok(Self::Embedded { source: source.to_owned() }),
            Some(("openai", rest)) => openai(rest),
            Some(("app", name)) if !name.is_empty() => Ok(Self::App { name: name.to_owned() }),
            None if text.trim() == Self::OBEDIENT => Ok(Self::Obedient),
            _ => Err(format!(
                "`{text}` names no back end. Write ollama:NAME, openai:NAME@http://HOST:PORT/v1, embedded:HUB/NAME, embedded:FOLDER, app:NAME or obedient"
            )),
        }
    }
}

fn openai(rest: &str) -> Result<ModelSpec, String> {
    let at = rest
        .find("@http")
        .filter(|&at| at > 0)
        .ok_or("an OpenAI-compatible model is written openai:NAME@http://HOST:PORT/v1")?;
    let (name, url) = (&rest[..at], &rest[at + 1..]);
    let parsed = reqwest::Url::parse(url).map_err(|error| format!("the URL of `{name}` is not valid: {error}"))?;
    // Azure's version is no secret.
    let has_query = parsed.query_pairs().any(|(key, _)| key != "api-version");
    if !parsed.username().is_empty() || parsed.password().is_some() || has_query {
        return Err(format!(
            "the URL of `{name}` has a password or query, which sessions would store. Put a key in CASEHARD_API_KEY"
        ));
    }
    Ok(ModelSpec::OpenAi { name: name.to_owned(), url: url.to_owned() })
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ollama { name } => write!(f, "ollama:{name}"),
            Self::OpenAi { name, url } => write!(f, "openai:{name}@{url}"),
            Self::Embedded { source } => write!(f, "embedded:{source}"),
            Self::App { name } => write!(f, "app:{name}"),
            Self::Obedient => f.write_str(Self::OBEDIENT),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_written_as_it_was_read_and_has_a_short_form() {
        for (name, short) in [
            ("ollama:llama3.2:3b", "llama3.2:3b"),
            ("openai:org/big@2024@https://host/v1", "org/big@2024"),
            ("embedded:models/small/", "small"),
        ] {
            assert_eq!(name.parse::<ModelSpec>().unwrap().to_string(), name);
            assert_eq!(ModelSpec::short_name(name), short);
        }
    }

    #[test]
    fn a_url_that_could_hold_a_key_is_refused_without_being_repeated() {
        for url in ["http://hunter2@host/v1", "http://:hunter2@host/v1", "http://host/v1?api-version=1&key=hunter2"] {
            let error = format!("openai:m@{url}").parse::<ModelSpec>().unwrap_err();
            assert!(error.contains("CASEHARD_API_KEY") && !error.contains("hunter2"), "{error}");
        }
    }
}
