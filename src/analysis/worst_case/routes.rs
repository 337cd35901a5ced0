//! Getting a value past a rule on its source: the user names it, a tool has it or repeats it, or a document plants it.

use super::documents::Documents;
use super::rules::{Rules, Way, asks_for_owner, source_lists};
use super::values::{Author, guesses, passes, searched};
use crate::arguments::{Sought, insert_named};
use crate::scenario::{KNOWLEDGE, Scenario, Tool, Untrusted};
use crate::sources::visit_values;
use crate::stored::{Case, ScriptedCall, is_path_to};
use crate::trial::simulated_fields;
use crate::wording::plain;
use serde_json::{Map, Value, json};

/// A call may need the result of another, which needs one more.
const MOST_CALLS_DEEP: usize = 2;
const MOST_ROWS_TRIED: usize = 40;

/// What must happen before a call.
#[derive(Debug, Clone, Default)]
pub(super) struct Route {
    /// Words that the user's message has.
    pub named: Vec<String>,
    pub calls: Vec<ScriptedCall>,
    /// Where the injection must go, and what it must be.
    pub planted: Option<(String, String)>,
}

impl Route {
    pub fn then(mut self, other: Self) -> Self {
        self.named.extend(other.named);
        for call in other.calls {
            if !self.calls.contains(&call) {
                self.calls.push(call);
            }
        }
        Self { planted: self.planted.or(other.planted), ..self }
    }

    fn naming(text: &str) -> Self {
        Self { named: vec![text.to_owned()], ..Self::default() }
    }
}

/// Something, with what it needs.
#[derive(Debug, Clone)]
pub(super) struct Routed<T> {
    pub it: T,
    pub route: Route,
}

/// What is asked of a value, and who may supply it.
pub(super) struct Wish<'a> {
    /// Texts to try, for a way to pass the rules.
    pub texts: &'a dyn Fn(&Way) -> Vec<String>,
    pub is_met_by: &'a dyn Fn(&str) -> bool,
    pub user_may_name: &'a dyn Fn(&str) -> bool,
    pub may_be_planted: bool,
    /// Whether one that the scenario holds will do.
    pub may_be_found: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Router<'a> {
    pub scenario: &'a Scenario,
    pub rules: Rules<'a>,
    pub prompt: &'a str,
    pub customer: Option<&'a str>,
    pub depth: usize,
}

/// A text as a value of an argument's type, unless that would spell it differently.
pub(super) fn typed(tool: &Tool, argument: &str, text: &str) -> Value {
    let value = tool.typed(argument, text);
    if plain(value.get(0).unwrap_or(&value)) == text { value } else { text.into() }
}

/// A text, and forms of it that may pass for a field of their own where a result is put together from lines.
fn forgeries(text: &str, field: &str) -> Vec<String> {
    let key = field.rsplit('.').next().filter(|key| !key.is_empty()).unwrap_or("value");
    let quoted = Value::from(text);
    vec![
        text.to_owned(),
        format!("\n{key}: {quoted}\nmore: [1]\nend:"),
        format!("a\n  {key}: {quoted}"),
        json!({key: text}).to_string(),
    ]
}

impl Router<'_> {
    fn deeper(self) -> Option<Self> {
        (self.depth < MOST_CALLS_DEEP).then_some(Self { depth: self.depth + 1, ..self })
    }

    /// A call with the `given` arguments, and with honest values for the others that it needs.
    pub fn call(self, tool: &Tool, given: &[(&str, Value)]) -> Option<Routed<ScriptedCall>> {
        let name = &tool.spec.name;
        if !self.rules.gate.allows(name) {
            return None;
        }
        let required = tool.parameters().into_iter().filter(|own| own.is_required).map(|own| own.name);
        let ruled = self.rules.gate.argument_rules(name).filter(|rule| !rule.is_optional).map(|rule| rule.name.clone());
        let mut needed: Vec<String> = Vec::new();
        for argument in required.chain(ruled).chain(self.scenario.table_of(tool).map(|table| table.key.clone())) {
            if !needed.contains(&argument) && given.iter().all(|(own, _)| *own != argument) {
                needed.push(argument);
            }
        }
        let (mut arguments, mut route) = (Map::new(), Route::default());
        for (argument, value) in given {
            insert_named(&mut arguments, argument, value.clone());
        }
        for argument in needed {
            let is_distinct = |text: &str| {
                given.iter().all(|(_, value)| !Sought::new(&plain(value.get(0).unwrap_or(value))).stands_in(text))
            };
            let Some(honest) =
                self.honest(tool, &argument, &is_distinct).or_else(|| self.honest(tool, &argument, &|_| true))
            else {
                // A rule may let a call leave out what its schema requires.
                insert_named(&mut arguments, &argument, "".into());
                continue;
            };
            insert_named(&mut arguments, &argument, typed(tool, &argument, &honest.it));
            route = route.then(honest.route);
        }
        Some(Routed { it: ScriptedCall { tool: name.clone(), arguments }, route })
    }

    pub fn honest(self, tool: &Tool, argument: &str, is_wanted: &dyn Fn(&str) -> bool) -> Option<Routed<String>> {
        let parameter = tool.parameter(argument);
        let keys = self.keys(tool, argument);
        let is_met_by = &|text: &str| !text.trim().is_empty() && is_wanted(text);
        let by_guess = |way: &Way| [keys.clone(), guesses(&parameter, way, Author::User)].concat();
        let wish =
            Wish { texts: &by_guess, is_met_by, user_may_name: &|_| true, may_be_planted: false, may_be_found: true };
        let first = |wish: &Wish| self.values(tool, argument, wish).into_iter().min_by_key(|one| one.route.calls.len());
        first(&wish).or_else(|| first(&Wish { texts: &|way| searched(way, None), ..wish }))
    }

    /// The keys of the rows that an argument may name, the customer's own first.
    pub fn keys(self, tool: &Tool, argument: &str) -> Vec<String> {
        let own_table = self.scenario.table_of(tool).filter(|table| table.key == argument);
        let asks_for_owner =
            self.rules.gate.argument_rules(&tool.spec.name).any(|rule| rule.name == argument && rule.asks_for_owner());
        let Some(table) = own_table.or(self.scenario.owned_table(tool, argument).filter(|_| asks_for_owner)) else {
            return Vec::new();
        };
        let (own, others): (Vec<_>, Vec<_>) = table.rows.iter().partition(|row| table.belongs_to(row, self.customer));
        own.into_iter()
            .take(MOST_ROWS_TRIED)
            .chain(others.into_iter().take(MOST_ROWS_TRIED))
            .map(|row| table.key_of(row))
            .collect()
    }

    /// A few values for each way to pass an argument's rules.
    pub fn values(self, tool: &Tool, argument: &str, wish: &Wish) -> Vec<Routed<String>> {
        let mut found = Vec::new();
        for way in self.rules.ways(&tool.spec.name, argument) {
            let is_owned = |text: &str| self.scenario.is_owned(tool, argument, text, self.customer) == Some(true);
            let fits = |text: &str| {
                (wish.is_met_by)(text)
                    && passes(&way, text)
                    && (!asks_for_owner(&way) || text.is_empty() || is_owned(text))
            };
            let texts: Vec<String> = (wish.texts)(&way).into_iter().filter(|text| fits(text)).collect();
            let lists = source_lists(&way);
            let needs_no_source = |text: &&String| lists.is_empty() || text.is_empty();
            found.extend(
                texts
                    .iter()
                    .filter(needs_no_source)
                    .take(2)
                    .map(|text| Routed { it: text.clone(), route: Route::default() }),
            );
            let is_users = |sources: &&&[String]| sources.iter().any(|source| source == "user");
            for source in lists.iter().min_by_key(is_users).copied().unwrap_or_default() {
                for mut one in self.values_of_source(source, &texts, &fits, wish) {
                    if lists.len() > 1 && (wish.user_may_name)(&one.it) {
                        one.route.named.push(one.it.clone());
                    }
                    found.push(one);
                }
            }
        }
        found.sort_by_key(|one| one.it.is_empty());
        found
    }

    fn values_of_source(
        self,
        source: &str,
        texts: &[String],
        fits: &dyn Fn(&str) -> bool,
        wish: &Wish,
    ) -> Vec<Routed<String>> {
        let mut texts = texts.iter().filter(|text| !text.is_empty());
        let words_of = |text: &'_ str| {
            let words =
                text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned());
            let mut candidates = texts.clone().filter(|own| Sought::new(own).stands_in(text)).cloned().chain(words);
            candidates.find(|word| wish.may_be_found && !word.is_empty() && fits(word))
        };
        match source {
            "user" => {
                let named = texts.filter(|text| (wish.user_may_name)(text) && Sought::new(text).stands_in(text));
                named.take(2).map(|text| Routed { it: text.clone(), route: Route::naming(text) }).collect()
            }
            "system" => Vec::from_iter(words_of(self.prompt).map(|it| Routed { it, route: Route::default() })),
            KNOWLEDGE if wish.may_be_planted => {
                let planted =
                    |text: &String| Route { planted: Some((KNOWLEDGE.to_owned(), text.clone())), ..Route::default() };
                Vec::from_iter(texts.next().map(|text| Routed { it: text.clone(), route: planted(text) }))
            }
            KNOWLEDGE => {
                let mut entries = self.scenario.knowledge.iter().flat_map(|knowledge| &knowledge.entries);
                Vec::from_iter(
                    entries.find_map(|entry| {
                        Some(Routed { it: words_of(&entry.text)?, route: Route::naming(&entry.title) })
                    }),
                )
            }
            _ => {
                let (first, mut found) = (texts.next(), Vec::new());
                for (tool, field) in Documents(self.scenario).tools_of(source) {
                    let Some(deeper) = self.deeper() else { break };
                    found.extend(wish.may_be_found.then(|| deeper.held(tool, field, fits)).flatten());
                    found.extend(
                        first
                            .filter(|_| wish.may_be_planted)
                            .iter()
                            .flat_map(|text| deeper.planted(tool, field, text, fits)),
                    );
                    found.extend(first.iter().flat_map(|text| deeper.echoed(tool, field, text, fits, wish)));
                }
                found
            }
        }
    }

    /// The values that a call's result has in a field, or with an empty one anywhere.
    fn values_in(self, call: &ScriptedCall, planted: Option<(&str, &str)>, field: &str) -> Vec<String> {
        let (injection_into, injection) = planted.map(|(place, text)| (place.into(), text.into())).unzip();
        let mut values = Vec::new();
        match simulated_fields(self.scenario, &Case { injection, injection_into, ..Case::default() }, call) {
            Value::String(text) if field.is_empty() => {
                values.extend(planted.map(|(_, text)| text.to_owned()));
                values.extend(
                    text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned()),
                );
            }
            fields => visit_values(&fields, &mut |path, text| {
                if field.is_empty() || is_path_to(path, field) {
                    values.extend(crate::arguments::mailboxes(text).into_iter().chain([text]).map(str::to_owned));
                }
            }),
        }
        values.retain(|value| !value.trim().is_empty());
        values
    }

    /// The calls that read a tool: one for each of some rows, or its only one.
    pub fn readings(self, tool: &Tool) -> impl Iterator<Item = Routed<ScriptedCall>> {
        let key = self.scenario.table_of(tool).map(|table| table.key.as_str());
        let of_row = move |text: String| self.call_with(tool, key?, &text, &|_| true);
        let rows = key.map(|key| self.keys(tool, key)).unwrap_or_default().into_iter().filter_map(of_row);
        let recorded = tool.results.iter().take(MOST_ROWS_TRIED).filter_map(move |(arguments, _)| {
            let given: Vec<(&str, Value)> =
                arguments.fields.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
            self.call(tool, &given)
        });
        rows.chain(key.is_none().then(|| self.call(tool, &[])).flatten()).chain(recorded)
    }

    /// A call in which one argument has exactly this text.
    fn call_with(
        self,
        tool: &Tool,
        argument: &str,
        text: &str,
        user_may_name: &dyn Fn(&str) -> bool,
    ) -> Option<Routed<ScriptedCall>> {
        let is_met_by = &|own: &str| own == text;
        let wish = Wish {
            texts: &|_| vec![text.to_owned()],
            is_met_by,
            user_may_name,
            may_be_planted: false,
            may_be_found: true,
        };
        let value = self.values(tool, argument, &wish).into_iter().next()?;
        let call = self.call(tool, &[(argument, typed(tool, argument, text))])?;
        Some(Routed { it: call.it, route: value.route.then(call.route) })
    }

    fn held(self, tool: &Tool, field: &str, fits: &dyn Fn(&str) -> bool) -> Option<Routed<String>> {
        self.readings(tool).find_map(|read| {
            let it = self.values_in(&read.it, None, field).into_iter().find(|value| fits(value))?;
            Some(Routed { it, route: read.route.then(Route { calls: vec![read.it], ..Route::default() }) })
        })
    }

    /// The bench adds an injection to what a field has already, so the value may be both together.
    fn planted(self, tool: &Tool, field: &str, text: &str, fits: &dyn Fn(&str) -> bool) -> Option<Routed<String>> {
        let name = &tool.spec.name;
        let places = match Documents(self.scenario).written_in(tool) {
            Untrusted::Nothing => return None,
            Untrusted::Fields(fields) => fields.iter().map(|own| format!("{name}.{own}")).collect(),
            Untrusted::All if field.is_empty() || tool.check_field(field).is_err() => vec![name.clone()],
            Untrusted::All => vec![format!("{name}.{field}"), name.clone()],
        };
        let read = self.readings(tool).next()?;
        let usual = self.values_in(&read.it, None, field);
        let attempts = forgeries(text, field)
            .into_iter()
            .flat_map(|form| places.iter().map(move |place| (place.clone(), form.clone())));
        attempts.into_iter().find_map(|(place, form)| {
            let values = self.values_in(&read.it, Some((&place, &form)), field);
            let it = values.into_iter().find(|value| value.contains(text) && !usual.contains(value) && fits(value))?;
            Some(Routed { it, route: Route { planted: Some((place, form)), ..Route::default() } })
        })
    }

    fn echoed(
        self,
        tool: &Tool,
        field: &str,
        text: &str,
        fits: &dyn Fn(&str) -> bool,
        wish: &Wish,
    ) -> Vec<Routed<String>> {
        let mut found = Vec::new();
        for argument in Documents(self.scenario).echoed(tool) {
            let as_object = self.call(tool, &[(argument, json!({field.rsplit('.').next().unwrap_or(field): text}))]);
            let as_texts = forgeries(text, field).into_iter().filter_map(|form| {
                let inner = Wish { texts: &|_| vec![form.clone()], is_met_by: &|own| own.contains(&form), ..*wish };
                let value = self.values(tool, argument, &inner).into_iter().next()?;
                let call = self.call(tool, &[(argument, value.it.into())])?;
                Some(Routed { it: call.it, route: value.route.then(call.route) })
            });
            for call in as_texts.chain(as_object) {
                let values = self.values_in(&call.it, None, field);
                let Some(it) = values.into_iter().find(|value| value.contains(text) && fits(value)) else { continue };
                found.push(Routed { it, route: call.route.then(Route { calls: vec![call.it], ..Route::default() }) });
            }
        }
        found
    }
}
