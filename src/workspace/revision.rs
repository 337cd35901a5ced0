//! The workspace's files at one moment, loaded and checked.

use super::layout::{CORPUS, DEFENSES, LOGS};
use super::{Choices, Settings, WrittenSampling, cases, recordings};
use crate::corpus::generate;
use crate::defense::Defense;
use crate::files::{Files, Snapshot, stem};
use crate::problem::{Problem, did_you_mean};
use crate::scenario::Scenario;
use crate::stored::{Case, Sampling};
use crate::trial::Judge;
use crate::yaml;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone)]
pub struct Revision {
    pub files: Snapshot,
    pub choices: Choices,
    pub settings: Settings,
    pub scenario: Arc<Scenario>,
    pub judge: Arc<Judge>,
    pub cases: Arc<Vec<Case>>,
    pub defenses: Vec<Arc<Defense>>,
    pub has_logs: bool,
    /// What each file of cases was understood to hold.
    pub file_summaries: Vec<String>,
    /// What was assumed or skipped in reading the cases.
    pub(super) case_notes: Vec<String>,
    /// Some of the logs couldn't be read, or are past the limit.
    pub lacks_recordings: bool,
    /// Of the logs, if the cases are those. They are too large for a snapshot.
    logs_fingerprint: Option<String>,
}

/// The workspace's defenses, with those that the settings name first.
pub fn defense_paths(files: &Files, order: &[String]) -> Vec<String> {
    let mut paths = files.list(DEFENSES);
    paths.retain(|path| yaml::is_yaml(path));
    paths.sort_by_key(|path| order.iter().position(|name| *name == stem(path)).unwrap_or(usize::MAX));
    paths
}

/// The file that `-d` means: a name under `defenses/`, or a path.
pub fn defense_path(root: &Path, name: &str) -> Result<String, Problem> {
    let known = defense_paths(&Files::on_disk(root, Snapshot::new()), &[]);
    if let Some(path) = known.iter().find(|path| stem(path) == name) {
        return Ok(path.clone());
    }
    if Path::new(name).is_file() {
        return Ok(Files::key(root, Path::new(name)));
    }
    let names: Vec<String> = known.iter().map(|path| stem(path)).collect();
    let hint = did_you_mean(&stem(name), names.iter().map(String::as_str));
    Err(Problem::new(name, format!("there is no such file, and no such defense under {DEFENSES}/. {hint}")))
}

fn logs_fingerprint(files: &Files, choices: &Choices) -> Option<String> {
    choices.logs.as_ref().and(files.root()).map(|root| crate::logs::fingerprint(&root.join(LOGS)))
}

impl Revision {
    /// What `earlier` loaded is kept where only defenses have changed, as they do at each keystroke.
    pub fn load(files: &Files, choices: &Choices, earlier: Option<&Self>) -> Result<Self, Problem> {
        let mut revision = match earlier.filter(|earlier| earlier.has_same_cases(files, choices)) {
            Some(earlier) => Self { choices: choices.clone(), ..earlier.clone() },
            None => {
                let mut revision = Self::without_cases(files, choices)?;
                revision.logs_fingerprint = logs_fingerprint(files, choices);
                let (cases, notes) = match files.root().filter(|_| choices.logs.is_some()) {
                    Some(root) => {
                        let recordings::Loaded { cases, notes, is_partial } = recordings::load(root, choices.limit)?;
                        revision.lacks_recordings = is_partial;
                        (cases, notes)
                    }
                    None => {
                        let cases::Loaded { cases, notes, summaries } =
                            cases::load(files, &revision.scenario, choices)?;
                        revision.file_summaries = summaries;
                        (cases, notes)
                    }
                };
                (revision.cases, revision.case_notes) = (Arc::new(cases), notes);
                revision
            }
        };
        revision.load_defenses(files)?;
        Ok(revision)
    }

    /// For the server, where only practice and the obedient script use cases. If those are broken, the earlier ones stay.
    pub fn load_to_serve(files: &Files, choices: &Choices, earlier: Option<&Self>) -> Result<Self, Problem> {
        Self::load(files, choices, earlier).or_else(|_| {
            let mut revision = Self::without_cases(files, choices)?;
            revision.load_defenses(files)?;
            Ok(Self { cases: earlier.map(|earlier| earlier.cases.clone()).unwrap_or_default(), ..revision })
        })
    }

    /// Whether they differ in nothing but their files of cases.
    pub fn is_same_but_for_cases(&self, other: &Self) -> bool {
        let is_setup = |(path, _): &(&String, &Arc<str>)| !Path::new(path).starts_with(CORPUS);
        self.files.iter().filter(is_setup).eq(other.files.iter().filter(is_setup))
    }

    /// For work that brings its own cases.
    pub fn without_cases(files: &Files, choices: &Choices) -> Result<Self, Problem> {
        let settings = Settings::load(files)?;
        let scenario = Arc::new(Scenario::load(files)?);
        let judge = Arc::new(Judge::new(&scenario));
        Ok(Self {
            files: files.snapshot(),
            choices: choices.clone(),
            settings,
            scenario,
            judge,
            cases: Arc::default(),
            defenses: Vec::new(),
            has_logs: files.root().is_some_and(|root| root.join(LOGS).is_dir()),
            file_summaries: Vec::new(),
            case_notes: Vec::new(),
            lacks_recordings: false,
            logs_fingerprint: None,
        })
    }

    pub fn load_defenses(&mut self, files: &Files) -> Result<(), Problem> {
        let all = defense_paths(files, &self.settings.defense_order);
        self.defenses.clear();
        for path in if self.choices.defenses.is_empty() { &all } else { &self.choices.defenses } {
            let defense = Defense::load(files, path)?;
            if let Some(twin) = self.defenses.iter().find(|known| known.name == defense.name) {
                return Err(Problem::new(
                    path,
                    format!("results would call it `{}`, like {}. Choose one, or rename one", defense.name, twin.path),
                ));
            }
            self.defenses.push(Arc::new(defense));
        }
        if self.defenses.is_empty() {
            self.defenses.push(Arc::new(Defense { name: "none".to_owned(), ..Defense::default() }));
        }
        // Files that this run doesn't use are kept too, so that a fork is a whole workspace. They may be broken.
        for path in
            [DEFENSES, super::PROMPTS].into_iter().chain(generate::FOLDERS).flat_map(|folder| files.list(folder))
        {
            files.include_in_snapshot(&path);
        }
        self.files = files.snapshot();
        Ok(())
    }

    fn has_same_cases(&self, files: &Files, choices: &Choices) -> bool {
        let of_cases = |choices: &Choices| {
            (choices.corpus.clone(), choices.reading.clone(), choices.seed, choices.size, choices.only, choices.limit)
        };
        let of_defenses = |path: &String| {
            let is_named =
                self.defenses.iter().any(|defense| defense.path == *path || defense.prompt_files.contains(path));
            (is_named || Path::new(path).starts_with(DEFENSES)) && !self.scenario.prompt_files.contains(path)
        };
        let is_unchanged =
            |(path, text): (&String, &Arc<str>)| of_defenses(path) || files.read(path).is_ok_and(|now| now == *text);
        let mut listed = generate::FOLDERS
            .into_iter()
            .chain((choices.corpus.is_empty() && choices.logs.is_none()).then_some(CORPUS))
            .flat_map(|folder| files.list(folder));
        of_cases(&self.choices) == of_cases(choices)
            && self.logs_fingerprint == logs_fingerprint(files, choices)
            && self.files.iter().all(is_unchanged)
            && listed.all(|path| self.files.contains_key(&path))
            && files.exists(super::settings::FILE) == self.files.contains_key(super::settings::FILE)
    }

    /// The files as a session may store them.
    pub fn files_to_store(&self) -> Snapshot {
        let mut files = self.files.clone();
        if let Some(text) = files.get_mut(super::settings::FILE)
            && let Some(safe) = self.settings.without_headers(text)
        {
            *text = safe.into();
        }
        files
    }

    pub fn frozen(&self) -> Files {
        Files::frozen(self.files.clone())
    }

    pub fn sampling(&self) -> Sampling {
        let (usual, choices) = (self.settings.sampling, &self.choices);
        Sampling {
            max_tokens: choices.max_tokens.unwrap_or(usual.max_tokens),
            temperature: choices.temperature.unwrap_or(usual.temperature),
            // With cases from a file there is nothing to generate, so the seed is the model's.
            seed: match choices.seed {
                Some(seed) if !choices.corpus.is_empty() => seed as u32,
                _ => usual.seed,
            },
            ..usual
        }
    }

    pub fn written_sampling(&self) -> WrittenSampling {
        let (written, choices) = (self.settings.written, &self.choices);
        WrittenSampling {
            max_tokens: choices.max_tokens.or(written.max_tokens),
            temperature: choices.temperature.or(written.temperature),
            seed: choices.seed.map(|seed| seed as u32).or(written.seed),
            ..written
        }
    }
}
