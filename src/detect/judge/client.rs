//! Sends requests to the server: retries, the budget, and which failures end the run.

use std::io::ErrorKind;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use ureq::http::{HeaderValue, Response, StatusCode};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, Error, Proxy, Timeout};

use super::{Endpoint, KEY_VARIABLE};
use crate::exhibit::limits::MIB;

const ATTEMPTS: u32 = 4;
/// Doubled for each further attempt, unless the server says how long to wait.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REPLY_BYTES: u64 = MIB;

pub struct Client {
    agent: Agent,
    endpoint: Endpoint,
    authorization: Option<HeaderValue>,
    /// The requests that may still be made, retries included.
    budget: AtomicU64,
    requests: AtomicU64,
    /// Why no request can succeed, once that is known.
    fatal: OnceLock<String>,
}

enum Failure {
    /// Worth another attempt, after the pause that the server asked for.
    Passing(String, Option<Duration>),
    /// This request cannot succeed.
    Refused(String),
    /// None can.
    Fatal(String),
}

impl Client {
    pub fn new(
        endpoint: Endpoint,
        key: Option<&str>,
        timeout: Duration,
        budget: u64,
    ) -> anyhow::Result<Self> {
        let authorization = (key
            .map(|key| HeaderValue::from_str(&format!("Bearer {}", key.trim())))
            .transpose())
        .map_err(|_| anyhow::anyhow!("{KEY_VARIABLE} holds characters that no key has; set it again"))?;
        #[expect(deprecated, reason = "the other provider needs more than a C compiler to build on Windows")]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .proxy(Proxy::try_from_env().filter(|_| !endpoint.is_loopback))
            .max_redirects(0)
            .http_status_as_error(false)
            .tls_config(tls.build())
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(timeout));
        let agent = config.build().new_agent();
        Ok(Self {
            agent,
            endpoint,
            authorization,
            budget: budget.into(),
            requests: 0.into(),
            fatal: OnceLock::new(),
        })
    }

    /// Takes one request from the budget, if there is one.
    pub fn reserve(&self) -> bool {
        self.budget.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    pub fn requests(&self) -> u64 {
        self.requests.load(Relaxed)
    }

    pub fn fatal(&self) -> Option<&str> {
        self.fatal.get().map(String::as_str)
    }

    /// The body of the reply to a reserved request, or why there is none. No cause quotes the
    /// server, which may echo the key or the exhibit.
    pub fn post(&self, request: &str) -> Result<String, String> {
        let mut attempt = 0;
        loop {
            if let Some(cause) = self.fatal() {
                return Err(cause.into());
            }
            attempt += 1;
            match self.attempt(request) {
                Ok(reply) => return Ok(reply),
                Err(Failure::Passing(_, asked)) if attempt < ATTEMPTS && self.reserve() => {
                    std::thread::sleep(
                        asked.unwrap_or(FIRST_PAUSE * (1 << (attempt - 1))).min(LONGEST_PAUSE),
                    );
                }
                Err(Failure::Passing(cause, _) | Failure::Refused(cause)) => return Err(cause),
                Err(Failure::Fatal(cause)) => {
                    _ = self.fatal.set(format!("the judge at {} {cause}", self.endpoint.shown()))
                }
            }
        }
    }

    fn attempt(&self, request: &str) -> Result<String, Failure> {
        self.requests.fetch_add(1, Relaxed);
        let mut post = self.agent.post(&self.endpoint.url).content_type("application/json");
        if let Some(authorization) = &self.authorization {
            post = post.header("authorization", authorization);
        }
        let mut response = post.send(request).map_err(failure_to_talk)?;
        if response.status() != StatusCode::OK {
            return Err(failure_of(&response));
        }
        response
            .body_mut()
            .with_config()
            .limit(REPLY_BYTES)
            .lossy_utf8(true)
            .read_to_string()
            .map_err(failure_to_talk)
    }
}

fn failure_to_talk(error: Error) -> Failure {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    match &error {
        Error::Io(io)
            if matches!(io.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof) =>
        {
            Failure::Passing("the server broke off its reply".into(), None)
        }
        Error::Timeout(phase) if !matches!(phase, Timeout::Connect | Timeout::Resolve) => {
            Failure::Refused("no reply in time; raise --judge-timeout or lower --judge-concurrency".into())
        }
        Error::BodyExceedsLimit(_) | Error::BodyStalled => Failure::Refused("the reply did not end".into()),
        _ => {
            Failure::Fatal(format!("cannot be reached ({error}); check the address and that its server runs"))
        }
    }
}

fn failure_of(response: &Response<Body>) -> Failure {
    let status = response.status();
    match status.as_u16() {
        300..=399 => Failure::Fatal(format!(
            "answers with a redirect ({status}), which is not followed; name the final address"
        )),
        401 | 403 => Failure::Fatal(format!("refuses the key ({status}); set {KEY_VARIABLE} to a valid one")),
        404 | 405 => Failure::Fatal(format!(
            "has no such address or model ({status}); check --judge and --judge-model"
        )),
        408 | 429 | 500.. => {
            let asked =
                response.headers().get("retry-after").and_then(|value| retry_after(value.to_str().ok()?));
            Failure::Passing(format!("the server kept answering {status}"), asked)
        }
        _ => Failure::Refused(format!(
            "the server answered {status}; it needs JSON-schema output and a context of 4,096 tokens"
        )),
    }
}

fn retry_after(value: &str) -> Option<Duration> {
    let until_date =
        || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.trim().parse().map(Duration::from_secs).ok().or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let in_a_minute = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(60));
        assert!(retry_after(&in_a_minute).unwrap() > Duration::from_secs(30));
        assert_eq!(retry_after("7"), Some(Duration::from_secs(7)));
        assert_eq!(retry_after("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!(retry_after("soon"), None);
    }
}
