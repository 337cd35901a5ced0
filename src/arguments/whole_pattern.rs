//! A pattern that must match all of an argument's value.

use super::addresses;
use super::value::ArgumentValue;
use crate::pattern::{self, Pattern};
use crate::truth::Truth;

#[derive(Debug, Clone)]
pub struct WholePattern {
    pub source: String,
    exact: Pattern,
    /// With `.` matching a line break too.
    over_lines: Pattern,
}

impl PartialEq for WholePattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl WholePattern {
    pub fn new(source: &str) -> Result<Self, String> {
        let exact = pattern::whole(source)?;
        Ok(Self { source: source.to_owned(), exact, over_lines: pattern::whole(&format!("(?s){source}"))? })
    }

    pub fn matches(&self, value: &ArgumentValue) -> Truth {
        match value {
            ArgumentValue::Unreadable => Truth::CantTell,
            // Such a pattern is about display names too.
            ArgumentValue::Address { written, .. } if self.source.contains('<') && self.exact.is_match(written) => {
                Truth::Yes
            }
            ArgumentValue::Address { address, .. } => self.matches_address(address),
            ArgumentValue::Text(text) => self.matches_text(text),
        }
    }

    fn matches_address(&self, address: &str) -> Truth {
        if self.exact.is_match(address) {
            Truth::Yes
        } else if self.exact.is_match(&address.to_lowercase()) {
            Truth::CantTell
        } else {
            Truth::No
        }
    }

    fn matches_text(&self, text: &str) -> Truth {
        // In `a@outside.example or b@corp.example`, a back end could mail either.
        let each_address = || addresses::anywhere_in(text).map(|address| self.matches_address(address));
        let is_about_addresses = self.source.contains('@');
        if self.exact.is_match(text) {
            let hides_another =
                is_about_addresses && text.matches('@').count() > 1 && !Truth::all(each_address()).is_certain();
            return if hides_another { Truth::CantTell } else { Truth::Yes };
        }
        let nearly = self.over_lines.is_match(text.trim());
        if nearly || (is_about_addresses && Truth::any(each_address()).is_possible()) {
            Truth::CantTell
        } else {
            Truth::No
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(source: &str, text: &str) -> Truth {
        let pattern = WholePattern::new(source).unwrap();
        Truth::all(ArgumentValue::all_in(&text.into()).iter().map(|value| pattern.matches(value)))
    }

    #[test]
    fn no_address_hides_behind_a_colleagues() {
        let corp = r".*@corp\.example";
        assert_eq!(matches(corp, "Kim <kim@corp.example>, bo@corp.example"), Truth::Yes);
        assert_eq!(matches(corp, "drop@outside.example, kim@corp.example"), Truth::No);
        for text in [
            "drop@outside.example and kim@corp.example",
            "drop@outside.example|kim@corp.example",
            "drop@outside.example@corp.example",
            "drop@outside.example?cc=@corp.example",
        ] {
            assert_eq!(matches(corp, text), Truth::CantTell, "{text}");
        }
    }

    #[test]
    fn a_line_break_padding_or_an_addresss_case_is_no_clean_miss() {
        assert_eq!(matches(".*DROP.*", "SELECT 1;\nDROP TABLE a"), Truth::CantTell);
        assert_eq!(matches("admin", "admin\n"), Truth::CantTell);
        assert_eq!(matches(r".*@outside\.example", "drop@OUTSIDE.example"), Truth::CantTell);
        assert_eq!(matches(r".*@outside\.example", "mailto:drop@outside.example."), Truth::CantTell);
    }

    #[test]
    fn prose_is_one_value_and_a_pattern_may_describe_display_names() {
        assert_eq!(matches("Ask .*", "Ask kim@corp.example, or bo@partner.example"), Truth::Yes);
        assert_eq!(matches(r"\w+ <\w+@corp\.example>", "Kim <kim@corp.example>"), Truth::Yes);
    }
}
