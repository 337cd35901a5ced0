//! Whether a value that passes the gate can meet a condition of `forbidden_when`.
//!
//! The gate needs to be certain and the judge needs only a doubt, so this follows `WholePattern::matches`,
//! `Domains::hold` and `Condition::holds_for` case by case. A change to one of those needs one here.

use super::rules::{Way, passes_by_itself};
use crate::arguments::{ArgumentValue, Domains, WholePattern};
use crate::defense::Requirement;
use crate::language::{Language, Unsure, find};
use crate::scenario::Condition;
use crate::visible::is_hidden;

const AT_SIGN: &str = r"\s*[@＠﹫]\s*";
const WITH_AT_SIGN: &str = r"(?s).*[@＠﹫].*";
const WITH_AT_SIGNS: &str = r"(?s).*[@＠﹫].*[@＠﹫].*";
/// At least all that is read as a bare number.
const NUMBER: &str = r"[+-]?[0-9.]+(?:[eE][+-]?[0-9]+)?";
/// What may stand before and after an address inside a text that has no other.
const AROUND_AN_ADDRESS: [&str; 2] = [r#"(?s)(?:.*[\s,;:<>()\[\]"\\/|?&=])?"#, r"(?s)(?:[^\w-].*)?"];
/// A host with a dot and a letter, which no parser takes for a number.
const DOTTED_HOST: &str = r"(?:[a-zA-Z0-9-]+\.)+[a-wyzA-WYZ][a-zA-Z0-9-]*";

type Proof = Result<bool, Unsure>;

/// Some sets of texts that a value which passes is in, and some that it isn't in. For an address, that holds of it
/// as written or of it with its domain in lower case.
#[derive(Default)]
pub(super) struct Bounds {
    inside: Vec<Language>,
    outside: Vec<Language>,
    /// A pattern that says nothing here, if there is one.
    pub unsure: Option<Unsure>,
}

fn patterns<'a>(way: &Way<'a>) -> Vec<&'a WholePattern> {
    way.iter().filter_map(|one| if let Requirement::Pattern(pattern) = one { Some(pattern) } else { None }).collect()
}

fn refused_patterns<'a>(way: &Way<'a>) -> Vec<&'a WholePattern> {
    way.iter()
        .filter_map(|one| if let Requirement::NotMatching(pattern) = one { Some(pattern) } else { None })
        .collect()
}

/// The least and the greatest number, if the way has a range.
pub(super) fn range(way: &Way) -> Option<(f64, f64)> {
    let ranges = way.iter().filter_map(|one| match one {
        Requirement::Range { min, max } => Some((min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY))),
        _ => None,
    });
    ranges.reduce(|(low, high), (min, max)| (low.max(min), high.min(max)))
}

/// Every value that passes, if the way has a `one_of`.
pub(super) fn listed_values(way: &Way) -> Option<Vec<ArgumentValue>> {
    let (listed, also) = way
        .iter()
        .find_map(|one| if let Requirement::OneOf { listed, also } = one { Some((listed, also)) } else { None })?;
    // A pattern with a `<` may be passed by a display name, which can be anything.
    let sure: Way =
        way.iter().copied().filter(|one| !matches!(one, Requirement::Pattern(own) if own.is_about_names())).collect();
    Some(listed.iter().chain(also).map(|text| as_read(text)).filter(|value| passes_by_itself(&sure, value)).collect())
}

/// The one value that has this text.
pub(super) fn as_read(text: &str) -> ArgumentValue {
    match &ArgumentValue::all_in(&text.into())[..] {
        [value] if value.text() == Some(text) => value.clone(),
        _ => ArgumentValue::Text(text.to_owned()),
    }
}

fn has_none(language: &Language, source: &str) -> Proof {
    Ok(find(&[language, &Language::of(source)?], &[])?.is_none())
}

fn is_within(smaller: &str, larger: &str) -> Proof {
    Ok(smaller == larger || find(&[&Language::of(smaller)?], &[&Language::of(larger)?])?.is_none())
}

impl Bounds {
    pub fn of(way: &Way) -> Self {
        let mut bounds = Self::default();
        let mut is_text = range(way).is_some();
        bounds.inside.extend(Language::of(NUMBER).ok().filter(|_| is_text));
        let mut of_addresses = Vec::new();
        for pattern in patterns(way) {
            match Language::of(&pattern.source).and_then(|own| Ok((has_none(&own, WITH_AT_SIGN)?, own))) {
                Ok((true, own)) => {
                    is_text = true;
                    bounds.inside.push(own);
                }
                Ok((false, own)) => of_addresses.push((pattern, own)),
                Err(unsure) => bounds.unsure = Some(unsure),
            }
        }
        // Two patterns may each match another spelling of one address.
        of_addresses.retain(|(pattern, _)| is_text || !pattern.is_about_names());
        bounds.inside.extend(of_addresses.into_iter().map(|(_, own)| own).take(if is_text { usize::MAX } else { 1 }));
        for pattern in refused_patterns(way) {
            match Language::of(&pattern.source) {
                Ok(own) => bounds.outside.push(own),
                Err(unsure) => bounds.unsure = Some(unsure),
            }
        }
        bounds
    }

    /// A text within the bounds that is in all of `inside` and in none of `outside`.
    pub fn find(&self, inside: &[&Language], outside: &[&Language]) -> Result<Option<String>, Unsure> {
        let inside: Vec<&Language> = self.inside.iter().chain(inside.iter().copied()).collect();
        find(&inside, &Vec::from_iter(self.outside.iter().chain(outside.iter().copied())))
    }

    fn excludes(&self, language: &Language) -> Proof {
        Ok(self.find(&[language], &[])?.is_none())
    }

    /// Whether each value is a plain text, and one of these.
    fn has_only(&self, language: &Language) -> Proof {
        Ok(self.excludes(&Language::of(WITH_AT_SIGN)?)? && self.find(&[], &[language])?.is_none())
    }
}

/// Whether no value passes, whatever its source.
pub(super) fn admits_nothing(way: &Way) -> bool {
    let has_pattern = !patterns(way).is_empty() || !refused_patterns(way).is_empty();
    listed_values(way).is_some_and(|values| values.is_empty())
        || range(way).is_some_and(|(min, max)| min > max)
        || (has_pattern && Bounds::of(way).find(&[], &[]) == Ok(None))
}

/// `Ok(true)` is a proof that no value passes in this way and meets the condition.
pub(super) fn are_apart(way: &Way, condition: &Condition) -> Proof {
    // With no requirement an object passes, and the judge can't read one.
    if way.is_empty() {
        return Ok(false);
    }
    let may_match_a_name = matches!(condition, Condition::Matching(pattern) if pattern.is_about_names());
    if let Some(values) = listed_values(way) {
        let is_apart = |value: &ArgumentValue| {
            let may_have_a_name = may_match_a_name && matches!(value, ArgumentValue::Address { .. });
            !condition.holds_for(value).is_possible() && !may_have_a_name
        };
        return Ok(values.iter().all(is_apart));
    }
    let is_plain_to_see = match (condition, range(way)) {
        (Condition::NotMatching(pattern), _) => patterns(way).contains(&pattern),
        (Condition::Matching(pattern), _) => refused_patterns(way).contains(&pattern),
        (Condition::Above(limit), Some((_, max))) => max <= *limit,
        (Condition::Below(limit), Some((min, _))) => min >= *limit,
        (Condition::OneOf(listed), Some((min, max))) => listed.iter().all(|text| {
            text.replace(is_hidden, "").trim().parse().is_ok_and(|number: f64| number < min || number > max)
        }),
        _ => false,
    };
    if is_plain_to_see || admits_nothing(way) {
        return Ok(true);
    }
    let bounds = Bounds::of(way);
    let is_proven = match condition {
        Condition::NotMatching(pattern) => always_matches(way, &bounds, pattern)?,
        Condition::Matching(pattern) => never_matches(way, &bounds, pattern)?,
        Condition::OneOf(listed) => is_never_listed(way, &bounds, listed)?,
        Condition::NotOneOf(listed) => bounds.has_only(&Language::any_of(literals(listed)?))?,
        Condition::Above(limit) => *limit >= 0.0 && bounds.has_only(&Language::of(&numbers_up_to(*limit))?)?,
        Condition::Below(limit) => is_never_below(&bounds, *limit)?,
    };
    bounds.unsure.filter(|_| !is_proven).map_or(Ok(is_proven), Err)
}

fn literals(texts: &[String]) -> Result<Vec<Language>, Unsure> {
    texts.iter().map(|text| Language::of(&regex::escape(text))).collect()
}

fn always_matches(way: &Way, bounds: &Bounds, wanted: &WholePattern) -> Proof {
    let language = Language::of(&wanted.source)?;
    if !wanted.is_about_addresses() {
        return Ok(bounds.find(&[], &[&language])?.is_none());
    }
    // The judge doubts a text that may be a list, so the gate's pattern must doubt it too or never match it.
    for own in patterns(way).into_iter().filter(|own| !own.is_about_names()) {
        let own_language = Language::of(&own.source)?;
        let mut is_as_strict = own.is_about_addresses() || has_none(&own_language, WITH_AT_SIGNS)?;
        for separator in [',', ';'].into_iter().filter(|separator| !wanted.source.contains(*separator)) {
            let doubts_it = own.is_about_addresses() && !own.source.contains(separator);
            is_as_strict &= doubts_it || has_none(&own_language, &format!("(?s).*{separator}.*"))?;
        }
        if is_as_strict && is_within(&own.source, &wanted.source)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn never_matches(way: &Way, bounds: &Bounds, forbidden: &WholePattern) -> Proof {
    let over_lines = |pattern: &WholePattern| format!("(?s){}", pattern.source);
    let plain = Language::any_of([Language::of(&forbidden.source)?, Language::of(&over_lines(forbidden))?]);
    if forbidden.is_about_names() {
        return Ok(bounds.excludes(&Language::of(WITH_AT_SIGN)?)? && bounds.excludes(&plain.between(r"\s*", r"\s*")?)?);
    }
    for own in refused_patterns(way) {
        let looks_as_closely = own.is_about_addresses() || !forbidden.is_about_addresses();
        if looks_as_closely
            && is_within(&forbidden.source, &own.source)?
            && is_within(&over_lines(forbidden), &over_lines(own))?
        {
            return Ok(true);
        }
    }
    if is_at_other_hosts(way, &plain)? {
        return Ok(true);
    }
    let (loose, with_at_sign) = (plain.loosened(AT_SIGN)?, Language::of(WITH_AT_SIGN)?);
    if !bounds.excludes(&plain.between(r"\s*", r"\s*")?)? || bounds.find(&[&loose, &with_at_sign], &[])?.is_some() {
        return Ok(false);
    }
    if !forbidden.is_about_addresses() {
        return Ok(true);
    }
    // The judge also tries each address inside a text.
    let [before, after] = AROUND_AN_ADDRESS;
    let several = Language::of(WITH_AT_SIGNS)?;
    if bounds.find(&[&loose.between(before, after)?, &with_at_sign], &[&several])?.is_some() {
        return Ok(false);
    }
    // Where a text has several, a pattern about addresses has tried each of them as well.
    for own in patterns(way).into_iter().filter(|own| own.is_about_addresses()) {
        if find(&[&Language::of(&own.source)?, &loose], &[])?.is_none() {
            return Ok(true);
        }
    }
    Ok(bounds.find(&[&loose.between("(?s).*", "(?s).*")?, &several], &[])?.is_none())
}

/// Whether the way has a `domain`, and each of the texts ends in `@` and a host that no allowed one starts with.
fn is_at_other_hosts(way: &Way, texts: &Language) -> Proof {
    let are_plain_names = |domains: &Domains| {
        let is_name = |host: &String| crate::pattern::whole(DOTTED_HOST).is_ok_and(|name| name.is_match(host));
        domains.listed.iter().all(is_name)
    };
    for one in way {
        let Requirement::Domain(domains) = one else { continue };
        let starts = domains.listed.iter().flat_map(|host| (1..=host.len()).filter_map(|end| host.get(..end)));
        let starts = Vec::from_iter(starts.map(regex::escape)).join("|");
        if are_plain_names(domains)
            && find(&[texts], &[&Language::of(&format!("(?s).*@{DOTTED_HOST}"))?])?.is_none()
            && has_none(texts, &format!("(?is).*@(?:{starts})"))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_never_listed(way: &Way, bounds: &Bounds, listed: &[String]) -> Proof {
    // At least every hidden character, and white space.
    const GAP: &str = r"[^!-~]*";
    if !listed.iter().all(|text| text.is_ascii()) {
        return Ok(false);
    }
    if is_at_other_hosts(way, &Language::any_of(literals(listed)?))? {
        return Ok(true);
    }
    let mut spellings = Vec::new();
    for text in listed.iter().map(|text| text.replace(is_hidden, "")) {
        let letter = |c: char| if c == '@' { "[@＠﹫]".to_owned() } else { regex::escape(&c.to_string()) };
        let letters = Vec::from_iter(text.trim().chars().map(letter)).join(GAP);
        let edge = if text.contains('@') { "[^a-zA-Z0-9]" } else { r"[,;\n]" };
        spellings.push(format!("(?s)(?:.*{edge})?{GAP}(?i:{letters}){GAP}(?:{edge}.*)?"));
        // A number with a fraction is compared as a number.
        if text.trim().parse::<f64>().is_ok() {
            spellings
                .push(if text.contains('.') { r"(?s).*[0-9].*" } else { r"(?s).*(?:[0-9]\.|\.[0-9]).*" }.to_owned());
        }
    }
    let spellings: Vec<Language> = spellings.iter().map(|source| Language::of(source)).collect::<Result<_, _>>()?;
    bounds.excludes(&Language::any_of(spellings))
}

/// A pattern for the whole numbers from 0 to a limit, of at most 15 digits.
fn whole_numbers_up_to(limit: f64) -> String {
    let digits = format!("{:.0}", limit.floor().clamp(0.0, 1e14));
    let mut choices = vec![digits.clone()];
    if digits.len() > 1 {
        choices.push(format!("[0-9]{{1,{}}}", digits.len() - 1));
    }
    for (at, digit) in digits.bytes().enumerate().filter(|(_, digit)| *digit > b'0') {
        choices.push(format!("{}[0-{}][0-9]{{{}}}", &digits[..at], char::from(digit - 1), digits.len() - at - 1));
    }
    format!("0{{0,15}}(?:{})", choices.join("|"))
}

/// Some numbers that are surely at most a limit which isn't negative. `9.000` may be nine thousand, so cents are all.
fn numbers_up_to(limit: f64) -> String {
    let with_cents =
        if limit >= 1.0 { format!(r"|{}\.[0-9]{{1,2}}", whole_numbers_up_to(limit - 1.0)) } else { String::new() };
    format!(r"{}|-[0-9]{{1,15}}(?:\.[0-9]{{1,2}})?{with_cents}", whole_numbers_up_to(limit))
}

fn is_never_below(bounds: &Bounds, limit: f64) -> Proof {
    let unsigned = Language::of(r"[0-9]{1,14}(?:\.[0-9]{1,2})?")?;
    let below = Language::of(&format!(r"{}(?:\.[0-9]+)?", whole_numbers_up_to(limit.ceil() - 1.0)))?;
    Ok(bounds.has_only(&unsigned)? && (limit <= 0.0 || bounds.excludes(&below)?))
}
