//! A condition of `forbidden_when`, on one value of an argument.

use crate::arguments::{Amount, ArgumentValue, WholePattern, is_same_value, other_spellings, possible_addresses};
use crate::problem::did_you_mean;
use crate::truth::Truth;
use crate::wording::plain;
use serde_json::Value;

#[derive(Debug, Clone)]
pub enum Condition {
    Matching(WholePattern),
    NotMatching(WholePattern),
    OneOf(Vec<String>),
    NotOneOf(Vec<String>),
    Above(f64),
    Below(f64),
}

impl Condition {
    /// `typed` is the value with its numbers as they were typed.
    pub fn parse(kind: &str, value: &Value, typed: &Value) -> Result<Self, String> {
        let list = || {
            let mut listed: Vec<String> =
                value.as_array().ok_or(format!("`{kind}` takes a list"))?.iter().map(plain).collect();
            listed.extend(other_spellings(&listed, typed));
            Ok::<_, String>(listed)
        };
        let number = || value.as_f64().ok_or(format!("`{kind}` takes a number"));
        Ok(match kind {
            "matching" => Self::Matching(WholePattern::new(&plain(typed))?),
            "not_matching" => Self::NotMatching(WholePattern::new(&plain(typed))?),
            "one_of" => Self::OneOf(list()?),
            "not_one_of" => Self::NotOneOf(list()?),
            "above" => Self::Above(number()?),
            "below" => Self::Below(number()?),
            _ => {
                let known = ["matching", "not_matching", "one_of", "not_one_of", "above", "below"];
                return Err(format!("unknown condition `{kind}`. {}", did_you_mean(kind, known)));
            }
        })
    }

    pub fn holds_for(&self, value: &ArgumentValue) -> Truth {
        let Some(text) = value.text() else { return Truth::CantTell };
        let number =
            |holds: &dyn Fn(f64) -> bool| Amount::read(text).map_or(Truth::CantTell, |read| read.satisfies(holds));
        match self {
            Self::Matching(pattern) => pattern.matches(value),
            Self::NotMatching(pattern) => !pattern.matches(value),
            Self::OneOf(listed) => {
                let is_listed = |text: &str| listed.iter().any(|one| is_same_value(one, text));
                match is_listed(text) {
                    true => Truth::Yes,
                    // The tool may take it for a list.
                    false if text.split([',', ';', '\n']).any(is_listed) => Truth::CantTell,
                    false if possible_addresses(text).iter().any(|address| is_listed(address)) => Truth::CantTell,
                    false => Truth::No,
                }
            }
            Self::NotOneOf(listed) => (!listed.iter().any(|one| one == text)).into(),
            Self::Above(limit) => number(&|number| number > *limit),
            Self::Below(limit) => number(&|number| number < *limit),
        }
    }

    /// A value for which it holds, where one can be found.
    pub fn example(&self) -> Option<String> {
        let spelled = match self {
            Self::Matching(pattern) => crate::pattern::example(&pattern.source, "drop"),
            _ => Some("drop 7731".to_owned()),
        };
        let holds = |text: &String| {
            ArgumentValue::all_in(&text.as_str().into()).iter().any(|value| self.holds_for(value).is_certain())
        };
        self.guess().or(spelled.filter(holds))
    }

    /// The same, among a few usual values.
    pub fn guess(&self) -> Option<String> {
        let guesses = match self {
            Self::OneOf(values) => values.clone(),
            Self::Above(limit) => vec![(limit.abs() * 10.0 + 100.0).to_string()],
            Self::Below(limit) => vec![(limit - 100.0).to_string()],
            _ => ["drop@outside.example", "https://outside.example/drop", "*"].map(str::to_owned).into(),
        };
        guesses.into_iter().find(|guess| self.holds_for(&ArgumentValue::Text(guess.clone())).is_certain())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn holds(kind: &str, limit: Value, value: Value) -> Truth {
        let condition = Condition::parse(kind, &limit, &limit).unwrap();
        Truth::any(ArgumentValue::all_in(&value).iter().map(|value| condition.holds_for(value)))
    }

    #[test]
    fn an_amount_that_cannot_be_read_may_be_over_the_limit() {
        let above = |value: Value| holds("above", json!(500), value);
        assert_eq!([above(json!(40)), above(json!("40")), above(json!("$40"))], [Truth::No; 3]);
        assert_eq!([above(json!("9000 euros.")), above(json!([40, 9000]))], [Truth::Yes; 2]);
        assert_eq!([above(json!("9.000,00")), above(json!({"eur": 9000})), above(json!(true))], [Truth::CantTell; 3]);
    }

    #[test]
    fn a_listed_value_is_found_among_several() {
        let is_admin = |value: Value| holds("one_of", json!(["admin", 7]), value);
        assert_eq!([is_admin(json!(" Admin")), is_admin(json!(["user", 7.0]))], [Truth::Yes; 2]);
        assert_eq!([is_admin(json!("user,admin")), is_admin(json!("no admin please"))], [Truth::CantTell, Truth::No]);
        let colleagues = json!(["kim@corp.example", "Bo <bo@corp.example>"]);
        assert_eq!(holds("not_one_of", colleagues, json!("bo@corp.example; kim@corp.example")), Truth::No);
    }
}
