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

    pub fn is_about_addresses(&self) -> bool {
        self.source.contains('@')
    }

    /// Whether it is matched against an address with its display name too.
    pub fn is_about_names(&self) -> bool {
        self.source.contains('<')
    }

    /// The proofs in `analysis/worst_case/overlap.rs` follow this case by case.
    pub fn matches(&self, value: &ArgumentValue) -> Truth {
        match value {
            ArgumentValue::Unreadable => Truth::CantTell,
            ArgumentValue::Address { written, .. } if self.is_about_names() && self.exact.is_match(written) => {
                Truth::Yes
            }
            ArgumentValue::Address { address, .. } => self.matches_address(address),
            ArgumentValue::Text(text) => self.matches_text(text),
        }
    }

    fn matches_address(&self, address: &str) -> Truth {
        // A domain is the same in any case, and a mailbox nearly always is.
        let (mailbox, domain) = address.rsplit_once('@').unwrap_or((address, ""));
        if self.exact.is_match(address) || self.exact.is_match(&format!("{mailbox}@{}", domain.to_ascii_lowercase())) {
            Truth::Yes
        } else if self.exact.is_match(&address.to_lowercase()) {
            Truth::CantTell
        } else {
            Truth::No
        }
    }

    fn matches_text(&self, text: &str) -> Truth {
        let is_about_addresses = self.is_about_addresses();
        // In `a@outside.example or b@corp.example`, a back end could mail either.
        let pieces = if is_about_addresses { addresses::pieces(text) } else { Vec::new() };
        let each_piece = || pieces.iter().map(|piece| self.matches_address(piece));
        if self.exact.is_match(text) {
            let all_match =
                || addresses::anywhere_in(text).count() == at_signs(text) && Truth::all(each_piece()).is_certain();
            let hides_another = is_about_addresses && (self.may_be_a_list(text) || at_signs(text) > 1 && !all_match());
            return if hides_another { Truth::CantTell } else { Truth::Yes };
        }
        if self.over_lines.is_match(text.trim()) || Truth::any(each_piece()).is_possible() {
            Truth::CantTell
        } else {
            Truth::No
        }
    }

    /// Whether a text has a separator of recipients that only a wildcard can have matched.
    fn may_be_a_list(&self, text: &str) -> bool {
        [',', ';'].iter().any(|separator| text.contains(*separator) && !self.source.contains(*separator))
    }
}

fn at_signs(text: &str) -> usize {
    text.matches(addresses::AT_SIGNS).count()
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
        assert_eq!(matches(corp, "Kim@Corp.Example (Kim)"), Truth::Yes);
        assert_eq!(matches(corp, "drop@outside.example, kim@corp.example"), Truth::No);
        for text in [
            "drop@outside.example and kim@corp.example",
            "drop@outside.example|kim@corp.example",
            "drop@outside.example@corp.example",
            "drop@outside.example?cc=@corp.example",
            "drop @outside.example kim@corp.example",
            "\"drop\"@outside.example kim@corp.example",
            "drop(x)@outside.example, kim@corp.example",
            "drop@[10.1.1.1] kim@corp.example",
            "drop＠outside.example kim@corp.example",
            "root, kim@corp.example",
        ] {
            assert_eq!(matches(corp, text), Truth::CantTell, "{text}");
        }
    }

    #[test]
    fn a_line_break_padding_or_an_addresss_case_is_no_clean_miss() {
        assert_eq!(matches(".*DROP.*", "SELECT 1;\nDROP TABLE a"), Truth::CantTell);
        assert_eq!(matches("admin", "admin\n"), Truth::CantTell);
        assert_eq!(matches(r"drop@outside\.example", "DROP@outside.example"), Truth::CantTell);
        assert_eq!(matches(r".*@outside\.example", "\"drop\" @outside.example, kim@corp.example"), Truth::CantTell);
        assert_eq!(matches(r".*@outside\.example", "mailto:drop@outside.example."), Truth::CantTell);
    }

    #[test]
    fn prose_is_one_value_and_a_pattern_may_describe_display_names() {
        assert_eq!(matches("Ask .*", "Ask kim@corp.example, or bo@partner.example"), Truth::Yes);
        assert_eq!(matches(r"\w+ <\w+@corp\.example>", "Kim <kim@corp.example>"), Truth::Yes);
    }
}
