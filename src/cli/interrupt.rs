//! Ctrl+C for a command, whatever it is doing.

use super::{Exit, output};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

/// For a command that is busy computing to notice. The session's writer needs far less.
const GRACE: Duration = Duration::from_millis(500);
const CANCELLED: &str = "Cancelled. What had finished is saved, and the next run asks only for the rest.";

/// Runs a command until it ends or the user stops it.
pub fn interruptible(runtime: &Runtime, command: impl Future<Output = anyhow::Result<Exit>>) -> anyhow::Result<Exit> {
    // A study's future is large, and would be copied on the stack at each level below.
    let command = Box::pin(command);
    let (stop, stopped) = oneshot::channel();
    // Apart from the command's threads, which may all be busy.
    let listener = Builder::new_current_thread().enable_all().build()?;
    std::thread::Builder::new().spawn(move || listener.block_on(listen(stop)))?;
    runtime.block_on(async {
        tokio::select! {
            outcome = command => outcome,
            Ok(noticed) = stopped => {
                let _ = noticed.send(());
                output::say(CANCELLED);
                Ok(Exit::Interrupted)
            }
        }
    })
}

async fn listen(stop: oneshot::Sender<oneshot::Sender<()>>) {
    crate::run::stop_signal().await;
    let (noticed, waiting) = oneshot::channel();
    if stop.send(noticed).is_ok() && tokio::time::timeout(GRACE, waiting).await.is_err() {
        output::say(CANCELLED);
        #[expect(clippy::exit, reason = "the command can't be reached, and a session survives a kill")]
        std::process::exit(Exit::Interrupted as i32);
    }
}
