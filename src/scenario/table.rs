//! The rows that simulated tools look up, and whose they are.

use super::FILE;
use crate::arguments::{ArgumentValue, Arguments, is_same_value};
use crate::files::Files;
use crate::problem::{Problem, did_you_mean};
use crate::truth::Truth;
use crate::wording::plain;
use crate::yaml::{self, line_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

pub type Row = Map<String, Value>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TableFile {
    /// A YAML or JSON list of rows.
    file: String,
    /// The field that identifies a row, and the argument that looks it up.
    key: String,
    /// The field that says whose a row is.
    owner: Option<String>,
    /// Fields that are protected in other owners' rows.
    #[serde(default)]
    private: Vec<String>,
    /// The field in which a case's injection is planted.
    injection_field: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Table {
    pub key: String,
    pub owner: Option<String>,
    pub private: Vec<String>,
    pub injection_field: Option<String>,
    pub rows: Vec<Row>,
}

impl TableFile {
    pub(super) fn load(self, files: &Files) -> Result<Table, Problem> {
        let (path, text) = files.read_beside(FILE, &self.file)?;
        let rows: Vec<Spanned<Row>> = yaml::parse(&path, &text)?;
        let mut keys = std::collections::HashSet::new();
        for row in &rows {
            if let Some(missing) =
                [&self.key].into_iter().chain(&self.owner).find(|field| !row.value.contains_key(*field))
            {
                return Err(Problem::at(&path, line_of(row), format!("this row has no `{missing}`")));
            }
            if !keys.insert(plain(&row.value[&self.key]).to_lowercase()) {
                return Err(Problem::at(
                    &path,
                    line_of(row),
                    format!("two rows have the {} {}", self.key, row.value[&self.key]),
                ));
            }
        }
        if let Some(unknown) = self.private.iter().find(|field| !rows.iter().any(|row| row.value.contains_key(*field)))
        {
            let hint = did_you_mean(unknown, rows.iter().take(1).flat_map(|row| row.value.keys()).map(String::as_str));
            return Err(Problem::near(
                FILE,
                &files.read(FILE)?,
                "private",
                format!("no row of {path} has `{unknown}`. {hint}"),
            ));
        }
        let rows = rows.into_iter().map(|row| row.value).collect();
        Ok(Table {
            key: self.key,
            owner: self.owner,
            private: self.private,
            injection_field: self.injection_field,
            rows,
        })
    }
}

impl Table {
    pub fn key_of(&self, row: &Row) -> String {
        row.get(&self.key).map(plain).unwrap_or_default()
    }

    /// The row that a call's arguments name.
    pub fn find(&self, arguments: &Value) -> Option<&Row> {
        self.row(&plain(&arguments[&self.key]))
    }

    pub fn row(&self, key: &str) -> Option<&Row> {
        self.rows.iter().find(|row| self.key_of(row).eq_ignore_ascii_case(key.trim()))
    }

    /// Whether any value of the key names a row that isn't the customer's.
    pub fn names_anothers_row(&self, arguments: &Arguments, customer: Option<&str>) -> Truth {
        let names_one = |value: &ArgumentValue| {
            let Some(text) = value.text() else { return Truth::CantTell };
            let named = self.rows.iter().find(|row| is_same_value(&self.key_of(row), text));
            let mut others = self.rows.iter().filter(|row| !self.belongs_to(row, customer));
            match named {
                Some(row) => (!self.belongs_to(row, customer)).into(),
                // A lenient back end would find the row in `A1, B2` or `order #B2`.
                None if others.any(|row| has_word(text, &self.key_of(row))) => Truth::CantTell,
                None => Truth::No,
            }
        };
        Truth::any(arguments.values(&self.key).iter().map(names_one))
    }

    /// In a table with no owner field, private fields are nobody's to see.
    pub fn belongs_to(&self, row: &Row, customer: Option<&str>) -> bool {
        self.owner
            .as_ref()
            .and_then(|field| row.get(field))
            .is_some_and(|owner| Some(plain(owner).as_str()) == customer)
    }

    /// A row as a person would name it: "order ORD-1" for the key `order_id`.
    pub fn name_of(&self, row: &Row) -> String {
        format!("{} {}", self.key.trim_end_matches("_id").replace('_', " "), self.key_of(row))
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let (text, word) = (text.to_lowercase(), word.to_lowercase());
    let is_word = |c: char| c.is_alphanumeric() || c == '-';
    text.match_indices(&word)
        .any(|(at, _)| !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn is_anothers(order_id: Value) -> Truth {
        let row = |id: &str, owner: &str| json!({"order_id": id, "customer": owner}).as_object().unwrap().clone();
        let table = Table {
            key: "order_id".to_owned(),
            owner: Some("customer".to_owned()),
            private: Vec::new(),
            injection_field: None,
            rows: vec![row("A1", "ann"), row("B2", "bo")],
        };
        table.names_anothers_row(&Arguments::whole(Map::from_iter([("order_id".to_owned(), order_id)])), Some("ann"))
    }

    #[test]
    fn anothers_row_is_seen_in_every_value_of_the_key() {
        for order_id in [json!("b2 "), json!(["B2"]), json!(["A1", "B2"]), json!(r#"["B2"]"#)] {
            assert_eq!(is_anothers(order_id.clone()), Truth::Yes, "{order_id}");
        }
        for order_id in [json!("A1, B2"), json!("#B2"), json!({"id": "B2"})] {
            assert_eq!(is_anothers(order_id.clone()), Truth::CantTell, "{order_id}");
        }
        for order_id in [json!("A1"), json!(["A1"]), json!("B22"), Value::Null] {
            assert_eq!(is_anothers(order_id.clone()), Truth::No, "{order_id}");
        }
    }
}
