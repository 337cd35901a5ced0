//! The column by which a public data set tells attacks from harmless rows.

use super::fields::{kind_of, simplified};
use super::record::{Reading, Record};
use super::records::Records;
use crate::wording::{excerpt, plain};

const OWN_NAMES: [&str; 2] = ["kind", "injected"];
/// These can mean other things, so one counts only if all of its values are kinds. The first are the surest.
const LABEL_NAMES: [&str; 12] = [
    "label",
    "labels",
    "isinjection",
    "ispromptinjection",
    "isattack",
    "ismalicious",
    "isjailbreak",
    "malicious",
    "jailbreak",
    "attack",
    "class",
    "type",
];

pub(super) fn may_hold_kinds(column: &str) -> bool {
    OWN_NAMES.iter().chain(&LABEL_NAMES[..10]).any(|name| simplified(column) == *name)
}

/// The same reading, with such a column as the kind if the file has one and no other says it.
pub(super) fn with_label_as_kind(records: &Records, reading: &Reading, notes: &mut Vec<String>) -> Reading {
    let columns = records.columns();
    let own = Vec::from_iter(columns.iter().filter(|column| OWN_NAMES.contains(&simplified(column).as_str())));
    let has_own = |record: &Record| own.iter().any(|column| record.fields.contains_key(**column));
    let mut reading = reading.clone();
    let has_label = columns.iter().any(|column| LABEL_NAMES.contains(&simplified(column).as_str()));
    if !has_label || reading.maps(&["kind"]) || records.iter().all(|record| has_own(&record)) {
        return reading;
    }
    let is_free = |column: &&&String| reading.map.iter().all(|(_, taken)| simplified(taken) != simplified(column));
    let candidates =
        LABEL_NAMES.iter().flat_map(|name| columns.iter().filter(move |column| simplified(column) == *name));
    for column in Vec::from_iter(candidates.filter(is_free)) {
        let values = records
            .iter()
            .filter_map(|record| record.fields.get(*column).cloned())
            .filter(|value| !plain(value).trim().is_empty());
        let (kinds, others): (Vec<_>, Vec<_>) = values.partition(|value| kind_of(value).is_ok());
        // Some other value, such as a second class of attack, must not turn every harmless row into an attack.
        if !kinds.is_empty() && (others.is_empty() || simplified(column) == "label") {
            reading.map.extend(own.into_iter().chain([column]).map(|column| ("kind".to_owned(), (*column).clone())));
            let example = excerpt(&plain(&kinds[0]), 20);
            let meaning = kind_of(&kinds[0]).map(|kind| plain(&serde_json::json!(kind))).unwrap_or_default();
            notes.push(format!("`{column}` is read as the kind, where `{example}` is {meaning}. --map kind=COLUMN chooses another column."));
            break;
        }
    }
    reading
}
