//! `--verbose`: a line for each `tracing` event of this crate.
//!
//! People attach logs to bug reports. So an event may carry names, counts and times, but never a key, a header's
//! value, a message's text or a server's error, which can quote all three.

use crate::visible::visible_line;
use crate::workspace::demo_folder;
use anyhow::Context;
use std::fs::File;
use std::path::PathBuf;
use tracing::{Level, Subscriber};
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{self, MakeWriter};
use tracing_subscriber::layer::SubscriberExt;

pub fn log_to_stderr() -> anyhow::Result<()> {
    Ok(tracing::subscriber::set_global_default(subscriber(std::io::stderr))?)
}

/// For the workbench, which has the terminal to itself. Returns the path of the new file.
pub fn log_to_file() -> anyhow::Result<PathBuf> {
    let folder = demo_folder().context("there is no data folder for the log of --verbose")?.join("logs");
    let started = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
    let path = folder.join(format!("{started}-{}.log", std::process::id()));
    let file = std::fs::create_dir_all(&folder)
        .and_then(|()| File::create(&path))
        .map_err(|error| anyhow::anyhow!("the log {} can't be written: {error}", path.display()))?;
    tracing::subscriber::set_global_default(subscriber(file))?;
    Ok(path)
}

fn subscriber(output: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) -> impl Subscriber {
    // Names come from files and from models. They must not forge a line or act on the terminal.
    let fields = fmt::format::debug_fn(|line, field, value| {
        let value = visible_line(&format!("{value:?}"));
        match field.name() {
            "message" => write!(line, "{value}"),
            name => write!(line, "{name}={value}"),
        }
    });
    let lines = fmt::layer().with_writer(output).with_target(false).fmt_fields(fields.delimited(" "));
    // The HTTP libraries' events can hold headers.
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    // A log that can't be written must not end the run.
    tracing_subscriber::registry().with(only_ours).with(lines.log_internal_errors(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logged(events: impl FnOnce()) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        tracing::subscriber::with_default(subscriber(file.reopen().unwrap()), events);
        std::fs::read_to_string(file).unwrap()
    }

    #[test]
    fn a_value_cannot_forge_a_line_or_act_on_the_terminal() {
        let name = "a\nb\u{1b}[2J\u{202e}";
        let log = logged(|| tracing::debug_span!("span", %name).in_scope(|| tracing::debug!(%name, "saw {name}")));
        assert_eq!((log.lines().count(), log.matches("a‹LF›b‹ESC›[2J‹RLO›").count()), (1, 3), "{log}");
    }

    #[test]
    fn the_events_of_other_crates_are_left_out() {
        let log = logged(|| {
            tracing::error!(target: "hyper", "theirs");
            tracing::debug!("ours");
        });
        assert!(log.contains("ours") && !log.contains("theirs"), "{log}");
    }
}
