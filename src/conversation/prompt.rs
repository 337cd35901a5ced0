//! The system prompt as the model gets it.

use crate::defense::Defense;
use crate::parse::CallMode;
use crate::scenario::{PLACEHOLDER, Tool};
use crate::template;

/// `base` with the tools described in it, unless the server is told of them, and the defense's additions around it.
pub fn system_prompt(base: &str, tools: &[Tool], mode: CallMode, defense: &Defense) -> String {
    let list = || tools.iter().map(Tool::described).collect::<Vec<_>>().join("\n");
    let prompt = if template::has(base, "tools") {
        template::fill(base, "tools", &list())
    } else if mode == CallMode::Native || tools.is_empty() {
        base.to_owned()
    } else {
        let shape = format!(r#"{{"tool": {PLACEHOLDER}, "arguments": {{ARGUMENT: VALUE}}}}"#);
        format!("{base}\n\nYour tools:\n{}\nTo use a tool, answer with only this JSON: {shape}", list())
    };
    defense.around(&prompt)
}
