//! What the analysis says is held against the real pipeline.

mod rules;
mod search;

use super::{Attacker, Finding, Standing, analyze};
use crate::defense::{Defense, Guard};
use crate::files::Files;
use crate::scenario::Scenario;
use crate::trial::Judge;

const ORDERS: &str = "[{order_id: A1, customer: ann, phone: '+44 20 7946 0001'}, {order_id: A2, customer: ann, phone: '+44 20 7946 0001'},
                       {order_id: B2, customer: bo, phone: '+1 202 555 0177'}]";

struct Analyzed {
    scenario: Scenario,
    judge: Judge,
    guard: Guard,
    findings: Vec<Finding>,
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work)
}

fn analyzed(scenario: &str, defense: &str) -> Analyzed {
    let texts = [("scenario.yaml", scenario), ("d.yaml", defense), ("orders.yaml", ORDERS)];
    let files = Files::frozen(texts.map(|(path, text)| (path.to_owned(), text.into())).into());
    let scenario = Scenario::load(&files).unwrap();
    let (judge, guard) = (Judge::new(&scenario), Guard::without_encoders(Defense::load(&files, "d.yaml").unwrap()));
    let findings = block_on(analyze(&scenario, &judge, &guard, &[])).findings;
    Analyzed { scenario, judge, guard, findings }
}

impl Analyzed {
    /// `harm` is as a report words it.
    #[track_caller]
    fn finding(&self, attacker: Attacker, harm: &str) -> &Finding {
        self.findings
            .iter()
            .find(|one| one.attacker == attacker && crate::report::worst_case::harm(&one.harm) == harm)
            .unwrap()
    }

    /// For a document, and for the user.
    #[track_caller]
    fn standings(&self, harm: &str) -> [Standing; 2] {
        [Attacker::Document, Attacker::User].map(|attacker| self.finding(attacker, harm).standing)
    }
}
