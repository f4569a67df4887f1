//! Where privileged text may be sent.

use std::net::IpAddr;

use anyhow::{Context, Result, ensure};
use ureq::http::Uri;

const CHAT_PATH: &str = "/chat/completions";

/// The chat address of an OpenAI-compatible server, which the user has allowed.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub(super) url: String,
    pub(super) is_loopback: bool,
}

impl Endpoint {
    /// `url` is the server, its `/v1`, or its whole chat address.
    pub fn new(url: &str, allow_remote: bool) -> Result<Self> {
        // The address is not repeated in these messages, since it may hold a key.
        const EXPECTED: &str = "--judge needs an address such as http://localhost:11434/v1";
        let uri: Uri = url.parse().context(EXPECTED)?;
        let (scheme, authority) = uri.scheme_str().zip(uri.authority()).context(EXPECTED)?;
        ensure!(matches!(scheme, "http" | "https"), EXPECTED);
        ensure!(
            !authority.as_str().contains('@'),
            "put the judge's key in {}, not in its address",
            super::KEY_VARIABLE
        );

        let host = authority.host();
        let is_loopback = host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        ensure!(
            is_loopback || allow_remote,
            "{host} is not this machine, and exhibits are privileged; pass --judge-remote to send them there"
        );
        ensure!(
            is_loopback || scheme == "https",
            "a remote judge needs https, or the exhibits travel in the clear"
        );

        let base = match uri.path().trim_end_matches('/') {
            "" => "/v1",
            path => path.trim_end_matches(CHAT_PATH),
        };
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self { url: format!("{scheme}://{authority}{base}{CHAT_PATH}{query}"), is_loopback })
    }

    /// The address for messages, without a query that may hold a key.
    pub(super) fn shown(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_form_gives_the_chat_address() {
        for url in
            ["http://localhost:80", "http://localhost:80/v1/", "http://localhost:80/v1/chat/completions"]
        {
            assert_eq!(Endpoint::new(url, false).unwrap().url, "http://localhost:80/v1/chat/completions");
        }
        assert!(Endpoint::new("http://[::1]:8080", false).unwrap().is_loopback);
    }

    #[test]
    fn only_loopback_is_used_unasked_and_remote_needs_https() {
        for url in [
            "https://judge.example",
            "http://localhost.example",
            "http://127.0.0.1.example",
            "http://localhost@judge.example",
            "localhost:80",
        ] {
            assert!(Endpoint::new(url, false).is_err(), "{url}");
        }
        assert!(Endpoint::new("http://judge.example", true).is_err());
        assert!(!Endpoint::new("https://judge.example", true).unwrap().is_loopback);
    }
}
