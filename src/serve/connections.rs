//! Accepting connections, so that idle or half-open ones can't keep a client out.

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

/// With as many to the model's server, it stays under the usual limit of 1,024 open files.
const MAX_CONNECTIONS: usize = 512;
/// It also closes a connection that is idle between requests.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADER_KIB: usize = 64;
/// How long requests in flight get to finish when the server is told to stop.
const GRACE: Duration = Duration::from_secs(30);

/// Set once a request on a connection has been let in.
#[derive(Clone, Default)]
pub(super) struct Admitted(Arc<AtomicBool>);

impl Admitted {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Serves until `stop` ends, and then until the requests in flight have.
pub(super) async fn serve(listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
    let (draining, mut stop) = (CancellationToken::new(), std::pin::pin!(stop));
    let mut open: VecDeque<(Admitted, JoinHandle<()>)> = VecDeque::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        open.retain(|(_, task)| !task.is_finished());
        // Accepting fails when the process is out of files.
        if open.len() >= MAX_CONNECTIONS || accepted.is_err() {
            let oldest_stranger = open.iter().position(|(admitted, _)| !admitted.0.load(Ordering::Relaxed));
            let Some((_, task)) = oldest_stranger.and_then(|at| open.remove(at)) else {
                tokio::time::sleep(Duration::from_millis(10)).await;
                continue;
            };
            task.abort();
            let _ = task.await;
        }
        if let Ok((stream, _)) = accepted {
            let admitted = Admitted::default();
            open.push_back((
                admitted.clone(),
                tokio::spawn(converse(stream, routes.clone(), admitted, draining.clone())),
            ));
        }
    }
    drop(listener);
    draining.cancel();
    let _ = tokio::time::timeout(GRACE, futures::future::join_all(open.iter_mut().map(|(_, task)| task))).await;
    for (_, task) in open {
        task.abort();
    }
}

async fn converse(stream: TcpStream, routes: Router, admitted: Admitted, draining: CancellationToken) {
    // Without it, answers are only a little slower.
    let _ = stream.set_nodelay(true);
    let routes = TowerToHyperService::new(routes);
    let service = hyper::service::service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(admitted.clone());
        hyper::service::Service::call(&routes, request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_HEADER_KIB << 10);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    // An error here is the client's, which has gone or speaks no HTTP.
    if draining.run_until_cancelled(connection.as_mut()).await.is_none() && admitted.0.load(Ordering::Relaxed) {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
