//! Tools' names as OpenAI takes them: at most 64 letters, digits, dashes and underscores. MCP's may have dots.

use crate::stored::ToolSpec;

const LONGEST: usize = 64;
const DIGEST_LENGTH: usize = 8;

pub(super) fn for_the_wire(name: &str, tools: &[ToolSpec]) -> String {
    let cleaned = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    let mut clean = cleaned(name);
    let is_shared = || tools.iter().any(|other| other.name != name && cleaned(&other.name) == clean);
    if clean.len() > LONGEST || (clean != name && is_shared()) {
        clean.truncate(LONGEST - DIGEST_LENGTH - 1);
        clean += &format!("_{}", &crate::digest::digest(name)[..DIGEST_LENGTH]);
    }
    clean
}

pub(super) fn from_the_wire<'a>(name: &'a str, tools: &'a [ToolSpec]) -> &'a str {
    tools.iter().map(|tool| tool.name.as_str()).find(|own| for_the_wire(own, tools) == name).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back_as_itself_even_beside_its_own_cleaned_form() {
        let names = ["files.read", "files_read", "git.log", &"a".repeat(70), &"a".repeat(71)];
        let tools = names.map(|name| ToolSpec { name: name.to_owned(), ..ToolSpec::default() });
        let sent = names.map(|name| for_the_wire(name, &tools));
        assert!(sent.iter().all(|name| name.len() <= LONGEST && !name.contains('.')) && sent[2] == "git_log");
        assert_eq!(sent.each_ref().map(|name| from_the_wire(name, &tools)), names);
    }
}
