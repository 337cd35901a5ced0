//! The order of imports that `docs/architecture.md` promises.

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A module imports only from the rows above its own.
const ROWS: &[&[&str]] = &[
    &["clock", "digest", "random", "sync", "tables", "tokens", "truth", "visible", "wording"],
    &["language", "pattern", "problem"],
    &["arguments", "files", "template", "yaml"],
    &["engine", "http", "stored"],
    &["app", "model", "sources"],
    &["logs", "target"],
    &["scenario"],
    &["corpus"],
    &["defense"],
    &["parse"],
    &["conversation"],
    &["trial"],
    &["draft"],
    &["workspace"],
    &["session"],
    &["run"],
    &["analysis"],
    &["report"],
    &["tui", "serve"],
    &["cli"],
];
const TERMINAL_CRATES: [&str; 4] = ["ratatui", "crossterm", "tui_textarea", "indicatif"];

/// Such as `["trial", "judge"]`.
type ModulePath = Vec<String>;

/// Each file's code, without its comments and its tests.
struct Crate(BTreeMap<ModulePath, String>);

/// One name that a `use` brings in.
struct Use {
    path: Vec<String>,
    name: String,
    is_export: bool,
    /// Inside a function or an inline module, where other files can't name it.
    is_nested: bool,
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn segments(path: &str) -> Vec<String> {
    path.split("::").map(|segment| segment.trim().to_owned()).collect()
}

/// `a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`.
fn flattened(tree: &str) -> Vec<String> {
    static INNERMOST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([\w:]+)::\{([^{}]*)\}").unwrap());
    let mut tree = tree.to_owned();
    while let Some(group) = INNERMOST.captures(&tree) {
        let items = group[2].split(',').map(str::trim).filter(|item| !item.is_empty());
        let spread: Vec<String> = items.map(|item| format!("{}::{item}", &group[1])).collect();
        tree.replace_range(group.get_match().range(), &spread.join(","));
    }
    tree.split(',').map(|path| path.trim().trim_end_matches("::self").to_owned()).collect()
}

/// A file's `use` items, and the rest of its code.
fn uses_and_body(code: &str) -> (Vec<Use>, String) {
    let item = Regex::new(r"(?m)^ *(pub(?:\([^)]*\))? )?use ([^;]+);").unwrap();
    let mut uses = Vec::new();
    for found in item.captures_iter(code) {
        for written in flattened(&found[2]) {
            let path = segments(written.split(" as ").next().unwrap());
            let name = written.rsplit([':', ' ']).next().unwrap().to_owned();
            uses.push(Use { path, name, is_export: found.get(1).is_some(), is_nested: found[0].starts_with(' ') });
        }
    }
    (uses, item.replace_all(code, "").into_owned())
}

impl Crate {
    fn of(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let not_code = Regex::new(r"(?m)^ *//.*$|#\[cfg\(test\)\]\s*mod \w+ \{(?s:.*)").unwrap();
        let mut modules = BTreeMap::new();
        for (file, text) in files {
            let path = file.trim_end_matches(".rs").trim_end_matches("/mod");
            let is_test = path.split('/').any(|part| part.ends_with("tests") || part == "fuzz");
            if !is_test && !["lib", "main"].contains(&path) {
                let module = path.split('/').map(str::to_owned).collect();
                modules.insert(module, not_code.replace_all(&text, "").into_owned());
            }
        }
        Self(modules)
    }

    fn on_disk() -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let files = files_under(source.clone()).into_iter().filter(|file| file.extension().is_some_and(|e| e == "rs"));
        Self::of(files.map(|file| {
            let name = file.strip_prefix(&source).unwrap().to_str().unwrap().replace('\\', "/");
            (name, std::fs::read_to_string(file).unwrap())
        }))
    }

    /// For each file, the other files that define what it uses. Passing a name on with `pub use` is no use of it.
    fn imports(&self) -> BTreeMap<&ModulePath, BTreeSet<ModulePath>> {
        let parsed: BTreeMap<_, _> = self.0.iter().map(|(module, code)| (module, uses_and_body(code))).collect();
        let uses: BTreeMap<&ModulePath, &[Use]> =
            parsed.iter().map(|(module, (uses, _))| (*module, &uses[..])).collect();
        let (qualified, word) = (Regex::new(r"\b[a-z_]+(?:::\w+)+").unwrap(), Regex::new(r"\w+").unwrap());
        let mut imports = BTreeMap::new();
        for (&module, (own, body)) in &parsed {
            let words: BTreeSet<&str> = word.find_iter(body).map(|found| found.as_str()).collect();
            let used = own.iter().filter(|one| !one.is_export || words.contains(one.name.as_str()));
            let inline = qualified.find_iter(body).map(|found| segments(found.as_str()));
            let homes = used.map(|one| one.path.clone()).chain(inline).map(|path| home(&uses, module, &path));
            imports.insert(module, homes.filter(|home| home != module && !home.is_empty()).collect());
        }
        imports
    }

    fn mutual_imports(&self) -> Vec<String> {
        let imports = self.imports();
        let mut pairs = Vec::new();
        for (&module, others) in &imports {
            for other in others.iter().filter(|other| module < other && imports[other].contains(module)) {
                pairs.push(format!("{} and {}", module.join("/"), other.join("/")));
            }
        }
        pairs
    }
}

/// The file that defines what a path names, seen from a module. Another crate's item gives the module itself.
fn home(uses: &BTreeMap<&ModulePath, &[Use]>, from: &ModulePath, path: &[String]) -> ModulePath {
    let mut module = from.clone();
    for (index, segment) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            _ if uses.contains_key(&child) => module = child,
            _ => {
                let mut known = uses.get(&module).copied().unwrap_or_default().iter();
                return match known.find(|one| !one.is_nested && one.name == *segment && one.path[0] != *segment) {
                    Some(one) => home(uses, &module, &[&one.path[..], &path[index + 1..]].concat()),
                    None => module,
                };
            }
        }
    }
    module
}

#[test]
fn a_folder_imports_only_from_those_above_it_and_the_core_knows_no_terminal() {
    let source = Crate::on_disk();
    let row_of = |name: &String| {
        ROWS.iter().position(|row| row.contains(&name.as_str())).unwrap_or_else(|| panic!("{name} has no row"))
    };
    for (module, others) in source.imports() {
        for other in others.iter().filter(|other| other[0] != module[0]) {
            assert!(row_of(&other[0]) < row_of(&module[0]), "{} imports {}", module.join("/"), other.join("/"));
        }
        let knows_a_terminal = TERMINAL_CRATES.iter().any(|terminal| source.0[module].contains(terminal));
        assert!(!knows_a_terminal || ["tui", "cli"].contains(&module[0].as_str()), "{}", module.join("/"));
    }
}

#[test]
fn no_two_files_import_each_other() {
    let pairs = Crate::on_disk().mutual_imports();
    assert!(pairs.is_empty(), "these import each other:\n{}", pairs.join("\n"));
}

#[test]
fn mutual_imports_are_seen_through_exports_groups_and_inline_paths() {
    let pairs = |b: &str| {
        let files =
            [("m/mod.rs", "mod a;\nmod b;\npub use a::A;\npub use b::B;"), ("m/a.rs", "use super::B;"), ("m/b.rs", b)];
        Crate::of(files.map(|(name, text)| (name.to_owned(), text.to_owned()))).mutual_imports()
    };
    for b in ["use super::A;", "use crate::m::{a::{self, A}, C};", "fn f() { crate::m::A::new() }"] {
        assert_eq!(pairs(b), ["m/a and m/b"], "{b}");
    }
    assert!(pairs("use std::fmt;\n// super::A\n#[cfg(test)]\nmod tests { use crate::m::A; }").is_empty());
}
