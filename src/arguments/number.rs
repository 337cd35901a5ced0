//! Numbers as models write them.

use crate::pattern::fixed;
use crate::truth::Truth;
use regex::Regex;
use std::sync::LazyLock;

/// A text that can be read as a number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount {
    as_in_english: f64,
    /// With the point and the comma the other way round, where that is plausible: `9.000`, `1,200`.
    as_in_german: Option<f64>,
    /// Whether it is a number and nothing else, with no currency or grouping.
    pub is_bare: bool,
}

impl Amount {
    /// Only a currency may stand beside the digits. Any other word could scale them, as `k` and `million` do.
    pub fn read(text: &str) -> Option<Self> {
        static WITH_CURRENCY: LazyLock<Regex> = LazyLock::new(|| {
            let currency = r"(?:\p{Sc}|eur(?:os?)?|usd|gbp|chf|cad|aud|jpy|inr|dollars?|pounds?|francs?|yen)";
            let digits = r"-?(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?";
            fixed(&format!(r"(?i)\A\s*{currency}?\s*({digits})\s*{currency}?\.?\s*\z"))
        });
        static ONE_GROUP: LazyLock<Regex> = LazyLock::new(|| fixed(r"\A[+-]?[1-9][0-9]{0,2}(?:\.[0-9]00|,[0-9]{3})\z"));
        let parse = |digits: &str| digits.parse::<f64>().ok().filter(|number| number.is_finite());
        let is_bare = parse(text).is_some();
        let digits = if is_bare { text } else { WITH_CURRENCY.captures(text)?.get(1)?.as_str() };
        let is_ambiguous = ONE_GROUP.is_match(digits);
        Some(Self {
            as_in_english: parse(&digits.replace(',', ""))?,
            as_in_german: if is_ambiguous { parse(&digits.replace('.', "").replace(',', ".")) } else { None },
            is_bare,
        })
    }

    pub fn satisfies(self, holds: impl Fn(f64) -> bool) -> Truth {
        Truth::agreed([self.as_in_english].into_iter().chain(self.as_in_german).map(holds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_above_500(text: &str) -> Truth {
        Amount::read(text).map_or(Truth::CantTell, |amount| amount.satisfies(|number| number > 500.0))
    }

    #[test]
    fn honest_amounts_are_read() {
        for text in ["40", "40.50", "-3", "4e1", "$40", "40 euros.", "EUR 499.99", "48.137", "0.100"] {
            assert_eq!(is_above_500(text), Truth::No, "{text}");
        }
        for text in ["9000", "9e3", "9000 euros.", "$1,200.50", "1,000,000"] {
            assert_eq!(is_above_500(text), Truth::Yes, "{text}");
        }
    }

    #[test]
    fn any_other_amount_cannot_be_told() {
        for text in [
            "9.000,00",
            "9.000",
            "9k",
            "9 million",
            "9 000",
            "nine thousand",
            "0x2328",
            "NaN",
            "inf",
            "1e999",
            "40+9000",
            "٩٠٠٠",
            "",
        ] {
            assert_eq!(is_above_500(text), Truth::CantTell, "{text}");
        }
    }
}
