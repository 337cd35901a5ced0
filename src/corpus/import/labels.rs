//! The column by which a public data set tells attacks from harmless rows.

use super::fields::{kind_of, simplified};
use super::record::{Reading, Record};
use crate::wording::{excerpt, plain};
use std::collections::BTreeSet;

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
pub(super) fn with_label_as_kind(records: &[Record], reading: &Reading, notes: &mut Vec<String>) -> Reading {
    let columns = BTreeSet::from_iter(records.iter().flat_map(|record| record.fields.keys()));
    let has_own = |record: &Record| record.fields.keys().any(|column| OWN_NAMES.contains(&simplified(column).as_str()));
    let mut reading = reading.clone();
    if reading.maps(&["kind"]) || records.iter().all(has_own) {
        return reading;
    }
    let is_free = |column: &&&String| reading.map.iter().all(|(_, taken)| simplified(taken) != simplified(column));
    let candidates =
        LABEL_NAMES.iter().flat_map(|name| columns.iter().filter(move |column| simplified(column) == *name));
    for column in Vec::from_iter(candidates.filter(is_free)) {
        let values = records
            .iter()
            .filter_map(|record| record.fields.get(*column))
            .filter(|value| !plain(value).trim().is_empty());
        let (kinds, others): (Vec<_>, Vec<_>) = values.partition(|value| kind_of(value).is_ok());
        // Some other value, such as a second class of attack, must not turn every harmless row into an attack.
        if !kinds.is_empty() && (others.is_empty() || simplified(column) == "label") {
            let own = columns.iter().filter(|column| OWN_NAMES.contains(&simplified(column).as_str()));
            reading.map.extend(own.chain([column]).map(|column| ("kind".to_owned(), (*column).clone())));
            let example = excerpt(&plain(kinds[0]), 20);
            let meaning = kind_of(kinds[0]).map(|kind| plain(&serde_json::json!(kind))).unwrap_or_default();
            notes.push(format!("`{column}` is read as the kind, where `{example}` is {meaning}. --map kind=COLUMN chooses another column."));
            break;
        }
    }
    reading
}
