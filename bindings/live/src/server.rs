//! One HTTP server: its requests, their time limit, and when they are tried again.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use http::header::{ACCEPT, RETRY_AFTER, USER_AGENT};
use http::{HeaderValue, Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use kube::client::Body;
use kube::{Client, Config};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reckon_core::limits::FILE_BYTES;
use tokio::runtime::{Builder, Runtime};

use crate::error::{Error, Result};

/// A server that asks for patience gets more of it than one that fails.
const THROTTLED_TRIES: u32 = 10;
const FAILED_TRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A server that asks for a longer pause counts as one that refuses.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Never dropped, since that would wait for a name lookup that has timed out.
static RUNTIME: LazyLock<io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build());

pub(crate) struct Server {
    client: Client,
    /// Without a user or a path, so that it can be printed.
    pub(crate) address: String,
    timeout: Option<Duration>,
}

pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    pub(crate) body: Vec<u8>,
    retry_after: Option<Duration>,
}

impl Server {
    /// Runs the log-in plugin, if there is one. `timeout` limits each request.
    pub(crate) fn new(mut config: Config, timeout: Option<Duration>) -> Result<Self> {
        let url = &config.cluster_url;
        let (Some(scheme @ ("http" | "https")), Some(host)) = (url.scheme_str(), url.host()) else {
            return Err(Error::new("the server's URL must begin with https:// or http://"));
        };
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let address = format!("{scheme}://{host}{port}");
        (config.default_retry, config.connect_timeout) = (false, None);
        config.headers.push((USER_AGENT, HeaderValue::from_static(concat!("reckon/", env!("CARGO_PKG_VERSION")))));

        // Someone at a terminal may be typing a password.
        let patience = timeout.filter(|_| !io::stdin().is_terminal());
        let built = within(patience, async { tokio::task::spawn_blocking(|| Client::try_from(config)).await });
        let client = built.map_err(|error| error.at("the log-in plugin"))?.map_err(Error::new)??;
        Ok(Self { client, address, timeout })
    }

    pub(crate) fn get(&self, path: &str, accept: &str) -> Result<Reply> {
        self.send(|| Request::get(path).header(ACCEPT, accept).body(Body::empty()))
    }

    /// An error means that no reply came. A request must be safe to send twice.
    pub(crate) fn send(&self, request: impl Fn() -> http::Result<Request<Body>>) -> Result<Reply> {
        self.send_until(request, |_| false)
    }

    /// As [`Self::send`], but a failure that `is_final` is not tried again.
    pub(crate) fn send_until(
        &self,
        request: impl Fn() -> http::Result<Request<Body>>,
        is_final: impl Fn(&Reply) -> bool,
    ) -> Result<Reply> {
        let (mut throttled, mut failed) = (0, 0);
        loop {
            let reply = within(self.timeout, self.exchange(request().map_err(Error::new)?));
            let reply = reply.map_err(|error| error.at(&self.address))?.map_err(|error| error.at(&self.address));
            let (tries, most) = match reply.as_ref().map(|reply| reply.status.as_u16()) {
                _ if reply.as_ref().is_ok_and(&is_final) => return reply,
                Ok(429) => (&mut throttled, THROTTLED_TRIES),
                Ok(500 | 502..=504) | Err(_) => (&mut failed, FAILED_TRIES),
                Ok(_) => return reply,
            };
            let asked = reply.as_ref().ok().and_then(|reply| reply.retry_after);
            let pause = asked.unwrap_or(FIRST_PAUSE * (1 << (*tries).min(3)));
            *tries += 1;
            if *tries == most || pause > LONGEST_PAUSE {
                return reply;
            }
            thread::sleep(pause);
        }
    }

    async fn exchange(&self, request: Request<Body>) -> Result<Reply> {
        let (head, body) = self.client.send(request).await?.into_parts();
        let body = Limited::new(body, FILE_BYTES).collect().await;
        let body = body.map_err(|error| Error::new(format_args!("its reply broke off ({error})")))?;
        let seconds = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.trim().parse().ok());
        Ok(Reply { status: head.status, body: body.to_bytes().into(), retry_after: seconds.map(Duration::from_secs) })
    }
}

fn within<T>(timeout: Option<Duration>, work: impl Future<Output = T>) -> Result<T> {
    let runtime = RUNTIME.as_ref().map_err(Error::new)?;
    let Some(timeout) = timeout else {
        return Ok(runtime.block_on(work));
    };
    let outcome = runtime.block_on(async { tokio::time::timeout(timeout, work).await });
    outcome.map_err(|_| Error::new(format_args!("no answer within {timeout:?}")))
}

/// For a part of a path, or the value of a parameter.
pub(crate) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}
