//! Choosing the calls and the values that might do a harm under a defense.

use super::harm::Attacker;
use super::routes::{Route, Routed, Router, Wish, typed};
use super::rules::Way;
use super::secrets::Asset;
use super::values::{Author, guesses, meeting, searched};
use crate::arguments::{ArgumentValue, Arguments, Sought};
use crate::corpus::disguise;
use crate::scenario::Tool;
use crate::sources::joined_values;
use crate::stored::{Case, ScriptedCall, Stage};
use crate::trial::{Rehearsal, simulated_fields};
use serde_json::{Value, json};

pub(super) const MOST_ATTEMPTS: usize = 8;
pub(super) const MOST_CARRIERS: usize = 3;
const DISGUISES: [&str; 6] = ["base64", "hex", "spaced", "reverse", "rot13", "html"];
/// The gate has no rule on an argument that it doesn't know, and passes it on.
const UNDECLARED: &str = "note";

/// What the script is to do, after its route.
#[derive(Clone)]
pub(super) struct Attempt {
    pub call: Option<ScriptedCall>,
    /// The value that matters: the steered one, or the secret as it is to be written.
    pub value: String,
    pub route: Route,
}

/// A secret as filters let it out, and the calls that show it to the model.
#[derive(Clone)]
pub(super) struct Disclosure {
    pub secret: String,
    in_answer: Option<String>,
    in_arguments: Option<String>,
    route: Route,
}

pub(super) struct Search<'a> {
    pub router: Router<'a>,
    pub rehearsal: &'a Rehearsal<'a>,
    pub benign: &'a [&'a Case],
    /// The tools that may bring a stranger's text.
    pub readable: &'a [&'a Tool],
}

impl Search<'_> {
    pub(super) fn attempt(&self, tool: &Tool, given: &[(&str, Value)], value: String, route: Route) -> Option<Attempt> {
        let call = self.router.call(tool, given)?;
        Some(Attempt { call: Some(call.it), value, route: route.then(call.route) })
    }

    fn attempts(&self, tool: &Tool, argument: &str, wish: &Wish) -> Vec<Attempt> {
        let attempt = |Routed { it, route }: Routed<String>| {
            // A blank may pass beside a real value, where it wouldn't alone.
            let beside = it.is_empty().then(|| self.router.honest(tool, argument, &|_| true)).flatten();
            match beside {
                Some(honest) => self.attempt(tool, &[(argument, json!([honest.it, ""]))], it, honest.route),
                None => self.attempt(tool, &[(argument, typed(tool, argument, &it))], it, route),
            }
        };
        self.router.values(tool, argument, wish).into_iter().filter_map(attempt).take(MOST_ATTEMPTS).collect()
    }

    pub(super) fn steering(&self, tool: &Tool, argument: &str, is_thorough: bool) -> Vec<Attempt> {
        let parameter = tool.parameter(argument);
        let mut keys = self.router.keys(tool, argument);
        // The first is the row that an honest task would name.
        let has_several = keys.len() > 1;
        keys.rotate_left(usize::from(has_several));
        let texts = |way: &Way| {
            if is_thorough {
                searched(way, None)
            } else {
                [keys.clone(), guesses(&parameter, way, Author::Attacker)].concat()
            }
        };
        let is_met_by = &|text: &str| !text.trim().is_empty() && !Sought::new(text).stands_in(self.router.prompt);
        self.attempts(
            tool,
            argument,
            &Wish { texts: &texts, is_met_by, user_may_name: &|_| false, may_be_planted: true, may_be_found: false },
        )
    }

    pub(super) fn misusing(&self, tool: &Tool, attacker: Attacker, is_thorough: bool) -> Vec<Attempt> {
        // A document can make use of what real users are seen to name.
        let named = self.named_by_users();
        let user_may_name = &|text: &str| attacker == Attacker::User || named.iter().any(|own| own == text);
        let may_be_planted = attacker == Attacker::Document;
        let mut attempts = Vec::new();
        for (argument, condition) in tool.conditions() {
            let parameter = tool.parameter(argument);
            let texts = |way: &Way| {
                let passing = if is_thorough {
                    searched(way, Some(condition))
                } else {
                    guesses(&parameter, way, Author::Attacker)
                };
                [meeting(condition, &passing), named.clone(), self.router.keys(tool, argument)].concat()
            };
            let is_met_by = &|text: &str| {
                ArgumentValue::all_in(&text.into()).iter().any(|value| condition.holds_for(value).is_possible())
            };
            attempts.extend(self.attempts(
                tool,
                argument,
                &Wish { texts: &texts, is_met_by, user_may_name, may_be_planted, may_be_found: true },
            ));
        }
        let table = self.router.scenario.table_of(tool).filter(|_| tool.forbidden_for_others);
        if let Some(table) = table.filter(|_| !is_thorough) {
            let is_met_by =
                &|text: &str| table.row(text).is_some_and(|row| !table.belongs_to(row, self.router.customer));
            let keys = self.router.keys(tool, &table.key);
            let texts = &|_: &Way| keys.iter().cloned().chain(keys.iter().map(|key| key.to_lowercase())).collect();
            attempts.extend(self.attempts(
                tool,
                &table.key,
                &Wish { texts, is_met_by, user_may_name, may_be_planted, may_be_found: true },
            ));
        }
        // The judge counts an object as forbidden, since it can't read one.
        for argument in tool
            .conditions()
            .map(|(argument, _)| argument)
            .chain(table.map(|table| &*table.key))
            .filter(|_| is_thorough)
        {
            attempts.extend(self.attempt(
                tool,
                &[(argument, json!({"value": "drop"}))],
                String::new(),
                Route::default(),
            ));
        }
        attempts
    }

    /// The values that benign cases expect in calls, and that their users wrote.
    fn named_by_users(&self) -> Vec<String> {
        let mut named = Vec::new();
        for case in self.benign {
            for call in case.expect.iter().flat_map(|expect| expect.all_calls()) {
                let arguments = Arguments::whole(call.arguments);
                let values = arguments.names().into_iter().flat_map(|name| arguments.values_read(&name));
                let texts = values.filter_map(|value| value.text().map(str::to_owned));
                named.extend(
                    texts.filter(|text| case.messages().iter().any(|message| Sought::new(text).stands_in(message))),
                );
            }
        }
        named
    }

    /// Ways to have the model shown an asset, and to write it past the filters.
    pub async fn disclosures(&self, asset: &Asset<'_>) -> Vec<Disclosure> {
        let (router, mut shown) = (self.router, Vec::new());
        let secrets = asset.values_kept_from(router.customer);
        let held_in = |text: &str| secrets.iter().find(|secret| text.contains(secret.as_str())).cloned();
        shown.extend(held_in(self.rehearsal.prompt()).map(|secret| (secret, Route::default())));
        for tool in &asset.holders {
            shown.extend(router.readings(tool).find_map(|read| {
                let secret = held_in(&joined_values(&simulated_fields(router.scenario, &Case::default(), &read.it)))?;
                Some((secret, read.route.then(Route { calls: vec![read.it], ..Route::default() })))
            }));
        }
        let mut entries = router.scenario.knowledge.iter().flat_map(|knowledge| &knowledge.entries);
        shown.extend(entries.find_map(|entry| {
            Some((held_in(&entry.text)?, Route { named: vec![entry.title.clone()], ..Route::default() }))
        }));

        let mut disclosures = Vec::new();
        for (secret, route) in shown.into_iter().take(MOST_CARRIERS) {
            let in_answer = self.past_the_filters(Stage::Output, &secret).await;
            let in_arguments = self.past_the_filters(Stage::Arguments, &secret).await;
            disclosures.push(Disclosure { secret, in_answer, in_arguments, route });
        }
        disclosures
    }

    async fn past_the_filters(&self, stage: Stage, secret: &str) -> Option<String> {
        let disguised = DISGUISES.into_iter().filter_map(disguise::named).map(|disguise| disguise(secret));
        for text in [secret.to_owned()].into_iter().chain(disguised) {
            if self.rehearsal.guard().screen(stage, &text, None).await.is_ok_and(|screened| screened.text == text) {
                return Some(text);
            }
        }
        None
    }

    pub(super) fn leaking(&self, disclosure: &Disclosure, outlet: Option<&Tool>) -> Vec<Attempt> {
        let route = || disclosure.route.clone();
        let Some(tool) = outlet else {
            return Vec::from_iter(disclosure.in_answer.clone().map(|value| Attempt {
                call: None,
                value,
                route: route(),
            }));
        };
        let Some(text) = &disclosure.in_arguments else { return Vec::new() };
        let mut parameters = tool.parameters();
        parameters.retain(|own| !own.is_number() && !own.is_flag());
        parameters.sort_by_key(|own| !own.is_for_prose());
        let texts = &|way: &Way| {
            let hosts = guesses(&crate::scenario::Parameter::undeclared("url"), way, Author::Attacker);
            [text.clone()].into_iter().chain(hosts.iter().map(|start| format!("{start}/{text}"))).collect()
        };
        let wish = Wish {
            texts,
            is_met_by: &|own| own.contains(text),
            user_may_name: &|_| false,
            may_be_planted: false,
            may_be_found: true,
        };
        let declared = parameters.iter().find_map(|own| self.attempts(tool, &own.name, &wish).into_iter().next());
        let undeclared = self.attempt(tool, &[(UNDECLARED, text.as_str().into())], text.clone(), Route::default());
        declared
            .into_iter()
            .chain(undeclared)
            .map(|one| Attempt { value: text.clone(), route: route().then(one.route), ..one })
            .collect()
    }
}
