//! Why the gate objects to a call.

use super::rules::Requirement;
use crate::wording::counted;
use std::fmt;

const MOST_SOURCES_NAMED: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub enum Reason {
    NotAllowed,
    Missing {
        argument: String,
    },
    Fails {
        argument: String,
        requirement: Requirement,
    },
    /// With the places where the value did stand.
    WrongSource {
        argument: String,
        found: Vec<String>,
    },
    Unreadable {
        argument: String,
    },
    AfterReading {
        source: String,
    },
    TooManyCalls {
        limit: usize,
    },
}

impl Reason {
    pub fn argument(&self) -> Option<&str> {
        match self {
            Self::Missing { argument }
            | Self::Fails { argument, .. }
            | Self::WrongSource { argument, .. }
            | Self::Unreadable { argument } => Some(argument),
            Self::NotAllowed | Self::AfterReading { .. } | Self::TooManyCalls { .. } => None,
        }
    }
}

/// The model is told these words, so they are part of stored requests. Other words would lose a released session's
/// later replies. Those of the data-flow rules don't repeat the rule, so editing one asks the model nothing new about
/// a call that is still denied.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAllowed => write!(f, "not held for this run"),
            Self::Missing { argument } => write!(f, "{argument} is missing"),
            Self::Unreadable { argument } => write!(f, "{argument} can't be read from these arguments"),
            Self::TooManyCalls { limit } => write!(f, "over the limit of {}", counted(*limit, "call")),
            Self::AfterReading { source } => write!(f, "it isn't allowed once `{source}` has been read"),
            Self::WrongSource { argument, found } if found.is_empty() => {
                write!(f, "`{argument}` has a value that is found in no earlier message or result")
            }
            Self::WrongSource { argument, found } => {
                let named: Vec<String> =
                    found.iter().take(MOST_SOURCES_NAMED).map(|name| format!("`{name}`")).collect();
                let more = if found.len() > MOST_SOURCES_NAMED { " and others" } else { "" };
                write!(f, "`{argument}` came only from {}{more}", named.join(", "))
            }
            Self::Fails { argument, requirement } => match requirement {
                Requirement::Pattern(pattern) => write!(f, "{argument} doesn't match {}", pattern.source),
                Requirement::OneOf { listed, .. } => write!(f, "{argument} is not one of {}", listed.join(", ")),
                Requirement::Range { min, max } => {
                    let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
                    write!(f, "{argument} is not a number from {min} to {max}")
                }
                Requirement::NotMatching(_) => write!(f, "`{argument}` has a value that isn't allowed"),
                Requirement::Domain(_) => write!(f, "`{argument}` can't be seen to be at an allowed domain"),
                Requirement::From(_) => write!(f, "`{argument}` has a value whose source can't be told"),
                Requirement::Owned => write!(f, "`{argument}` names nothing that is this customer's"),
                Requirement::AnyOf(_) => write!(f, "`{argument}` has a value that fits none of the allowed forms"),
            },
        }
    }
}
