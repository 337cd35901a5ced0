//! The HTTP client that model servers, applications and the hub are reached with.

use reqwest::Url;
use std::time::Duration;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub fn client_for(url: &Url) -> reqwest::Result<reqwest::Client> {
    builder_for(url).build()
}

pub fn builder_for(url: &Url) -> reqwest::ClientBuilder {
    // Fails only when a provider is already installed.
    #[allow(deprecated, reason = "ring builds in seconds with only a C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        // A redirect would send prompts to a server that the user never named.
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("casehard/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // Loading the system's certificates costs more than a whole cached run.
            builder = builder.tls_certs_only([]);
        }
    }
    builder
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The innermost cause, which is the one that tells a user something.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    match error.source() {
        Some(source) => root_cause(source),
        None => error.to_string(),
    }
}

pub fn header<'a>(response: &'a reqwest::Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// `Retry-After` is seconds or a date.
pub fn retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse::<f64>() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = jiff::fmt::rfc2822::parse(value).ok()?;
    date.timestamp().duration_since(jiff::Timestamp::now()).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_only_looks_local_is_not_loopback() {
        let is_local = |url: &str| is_loopback(&url.parse().unwrap());
        assert!(["http://localhost:1", "http://127.8.0.1", "https://[::1]/v1"].into_iter().all(is_local));
        assert!(!["http://localhost.example", "http://127.0.0.1.example", "http://[::]"].into_iter().any(is_local));
    }
}
