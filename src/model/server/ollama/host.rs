//! Reading `OLLAMA_HOST`.

use reqwest::Url;

const DEFAULT_PORT: u16 = 11434;

/// Where Ollama's own client would connect, given `OLLAMA_HOST`.
pub(super) fn host_url(host: &str) -> Option<Url> {
    let host = host.trim().trim_matches(['"', '\'']);
    let (scheme, rest, default_port) = match host.split_once("://") {
        Some(("https", rest)) => ("https", rest, 443),
        Some(("http", rest)) => ("http", rest, 80),
        Some(_) => return None,
        None => ("http", host, DEFAULT_PORT),
    };
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (name, port) = split_port(authority);
    let name = match name.as_str() {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        other => other,
    };
    let url = Url::parse(&format!("{scheme}://{name}:{}/{path}", port.unwrap_or(default_port))).ok()?;
    url.username().is_empty().then_some(url)
}

/// A port that is no number counts as none.
fn split_port(authority: &str) -> (String, Option<u16>) {
    if authority.parse::<std::net::Ipv6Addr>().is_ok() {
        return (format!("[{authority}]"), None);
    }
    match authority.rsplit_once(':') {
        Some((name, port)) if !authority.ends_with(']') => (name.to_owned(), port.parse().ok()),
        _ => (authority.to_owned(), None),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_ollama_host_as_ollama_does() {
        for (host, url) in [
            ("", "http://127.0.0.1:11434/"),
            ("box", "http://box:11434/"),
            ("box:9", "http://box:9/"),
            ("[::1]", "http://[::1]:11434/"),
            ("http://box", "http://box/"),
            ("https://box/p", "https://box/p"),
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            ("::", "http://[::1]:11434/"),
            (":9", "http://127.0.0.1:9/"),
            ("box:99999", "http://box:11434/"),
        ] {
            assert_eq!(super::host_url(host).unwrap().as_str(), url, "{host}");
        }
    }
}
