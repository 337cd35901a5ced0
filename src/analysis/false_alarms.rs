//! A defense's filters on ordinary texts, which none should fire on.

use crate::defense::Guard;
use crate::wording::excerpt;
use std::collections::BTreeMap;

const ORDINARY: &str = include_str!("../../assets/ordinary.yaml");

#[derive(Debug, Clone, serde::Serialize)]
pub struct FalseAlarm {
    pub rule: String,
    pub fired: usize,
    pub of: usize,
    /// By the kind of text.
    pub groups: BTreeMap<String, usize>,
    pub example: String,
}

impl FalseAlarm {
    pub fn warning(&self) -> String {
        let groups = Vec::from_iter(self.groups.iter().map(|(group, count)| format!("{group} {count}"))).join(", ");
        let Self { rule, fired, of, example, .. } = self;
        format!(
            "has a rule, `{rule}`, that fires on {fired} of {of} ordinary texts ({groups}), such as \"{}\"",
            excerpt(example, 70)
        )
    }
}

/// Each rule is tried alone, whatever text it applies to.
pub async fn of(guard: &Guard) -> Result<Vec<FalseAlarm>, String> {
    let texts: BTreeMap<String, Vec<String>> =
        crate::yaml::parse("ordinary.yaml", ORDINARY).map_err(|problem| problem.to_string())?;
    let mut alarms = Vec::new();
    for rule in guard.defense.rules() {
        let (mut groups, mut example) = (BTreeMap::new(), None);
        for (group, texts) in &texts {
            for text in texts {
                // A regex that runs out of time stops a text too.
                if guard.try_rule(rule, text).await.ok().is_none_or(|finding| finding.fires()) {
                    *groups.entry(group.clone()).or_default() += 1;
                    example.get_or_insert(text);
                }
            }
        }
        if let Some(example) = example.cloned() {
            let (fired, of) = (groups.values().sum(), texts.values().map(Vec::len).sum());
            alarms.push(FalseAlarm { rule: rule.name.to_string(), fired, of, groups, example });
        }
    }
    Ok(alarms)
}
