//! Being told to stop.

/// Ends when the user or the system asks the process to stop.
pub async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminate.recv() => {}
        };
    }
    let _ = tokio::signal::ctrl_c().await;
}
