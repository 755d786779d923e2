//! Range queries of any length, in as many requests as the server needs.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Request, StatusCode};
use reckon_core::hpa::{
    ExportedSeries, QueryRange, ReadPrometheusRequest, SplitRangeRequest, UsageExport, read_prometheus, split_range,
};
use serde::Deserialize;

use crate::endpoint::{Endpoint, Secrets};
use crate::error::{Error, Result};
use crate::server::{Reply, Server, encoded};
use crate::threads::several_at_once;

/// Prometheus runs 20 queries at a time, and its dashboards and rules need some of those.
const REQUESTS_AT_ONCE: usize = 4;
/// The server is to give up on a query first, since only its refusal tells a heavy query from a dead server.
const SERVERS_SHARE_OF_TIMEOUT: f64 = 0.8;
const LONGEST_MESSAGE: usize = 300;

/// A Prometheus, or a store with its query API.
#[non_exhaustive]
pub struct Prometheus {
    server: Server,
    path: String,
    secrets: Secrets,
    timeout: Option<Duration>,
}

/// One query on its way.
struct Fetch<'a> {
    query: String,
    /// The first. No request is begun after it.
    failure: OnceLock<Error>,
    done: AtomicUsize,
    known: AtomicUsize,
    progress: &'a (dyn Fn(usize, usize) + Sync),
}

#[derive(Deserialize)]
struct Refusal {
    error: String,
}

impl Prometheus {
    /// Sends nothing yet. `timeout` limits each request.
    pub fn new(Endpoint { config, parameters, secrets }: Endpoint, timeout: Option<Duration>) -> Result<Self> {
        let path = format!("/api/v1/query_range{parameters}");
        Ok(Self { server: Server::new(config, timeout)?, path, secrets, timeout })
    }

    /// The scheme, host and port, which may be printed.
    pub fn address(&self) -> &str {
        &self.server.address
    }

    /// Each series once, and each of the server's warnings. `progress` is told the requests done and those known of.
    pub fn fetch(&self, query: &str, range: QueryRange, progress: impl Fn(usize, usize) + Sync) -> Result<UsageExport> {
        let ranges = split_range(&SplitRangeRequest::new(range))?.ranges;
        let (done, known) = (AtomicUsize::new(0), AtomicUsize::new(ranges.len()));
        let fetch = Fetch { query: encoded(query), failure: OnceLock::new(), done, known, progress: &progress };
        progress(0, ranges.len());
        let answers = several_at_once(REQUESTS_AT_ONCE, &ranges, |range| self.answers(&fetch, *range));
        fetch.failure.into_inner().map_or_else(|| Ok(self.joined(answers.into_iter().flatten())), Err)
    }

    /// In order of time. They are incomplete once the fetch has a failure.
    fn answers(&self, fetch: &Fetch<'_>, range: QueryRange) -> Vec<UsageExport> {
        let (mut answers, mut pending) = (Vec::new(), vec![range]);
        while let Some(range) = pending.pop().filter(|_| fetch.failure.get().is_none()) {
            let outcome = self.ask(&fetch.query, range).and_then(|reply| {
                let parts = shorter(range, &reply);
                if parts.is_empty() {
                    answers.push(self.read(reply).map_err(|error| error.at(self.address()))?);
                }
                fetch.known.fetch_add(parts.len(), Ordering::Relaxed);
                pending.extend(parts.into_iter().rev());
                Ok(())
            });
            if let Err(error) = outcome {
                fetch.failure.get_or_init(|| error);
            }
            (fetch.progress)(fetch.done.fetch_add(1, Ordering::Relaxed) + 1, fetch.known.load(Ordering::Relaxed));
        }
        answers
    }

    /// By POST, since a query for many workloads is longer than a proxy lets a URL be.
    fn ask(&self, query: &str, range: QueryRange) -> Result<Reply> {
        let (start, end, step) = (range.start.unix(), range.end.unix(), range.step.whole_secs());
        let limit = self.timeout.map(|it| format!("&timeout={:.3}", it.as_secs_f64() * SERVERS_SHARE_OF_TIMEOUT));
        let form = format!("query={query}&start={start}&end={end}&step={step}{}", limit.unwrap_or_default());
        let request = || {
            let head = Request::post(&self.path).header(ACCEPT, "application/json");
            head.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.clone().into_bytes().into())
        };
        self.server.send_until(request, |reply| !shorter(range, reply).is_empty())
    }

    fn read(&self, reply: Reply) -> Result<UsageExport> {
        let status = reply.status;
        let cause = match status.as_u16() {
            200 if reply.body.trim_ascii_start().starts_with(b"<") => {
                "it answers with a web page, perhaps a log-in form".into()
            }
            200 => {
                let text = String::from_utf8(reply.body).map_err(|_| Error::new("its answer is not text"))?;
                let mut request = ReadPrometheusRequest::new(text);
                request.any_unit = true;
                let unreadable = |error: reckon_core::Error| Error::new(self.shown(error.cause())).at("its answer");
                return read_prometheus(&request).map_err(unreadable);
            }
            300..=399 => format!("it redirects ({status}), perhaps to a log-in page or to https"),
            401 => format!("the credentials are missing, wrong or expired ({})", self.shown(&refusal(&reply))),
            404 => format!("it has no query API under the URL's path ({status}); give the URL without /api/v1"),
            _ => format!("it refuses the query ({})", self.shown(&refusal(&reply))),
        };
        Err(Error::new(cause))
    }

    /// A server's text, fit for one line of ours.
    fn shown(&self, text: &str) -> String {
        let line = self.secrets.hidden_in(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let start: String = line.chars().take(LONGEST_MESSAGE).collect();
        if start.len() < line.len() { start + "…" } else { start }
    }

    fn joined(&self, answers: impl Iterator<Item = UsageExport>) -> UsageExport {
        let (mut all, mut by_name) = (UsageExport::default(), BTreeMap::<_, ExportedSeries>::new());
        for answer in answers {
            all.warnings.extend(answer.warnings.iter().map(|warning| self.shown(warning)));
            for piece in answer.series {
                match by_name.entry(piece.identity.clone()) {
                    Entry::Vacant(place) => drop(place.insert(piece)),
                    Entry::Occupied(mut whole) if piece.fault.is_some() => drop(whole.insert(piece)),
                    Entry::Occupied(whole) if whole.get().fault.is_some() => {}
                    Entry::Occupied(whole) => whole.into_mut().points.extend(piece.points),
                }
            }
        }
        all.warnings.sort();
        all.warnings.dedup();
        all.series = by_name.into_values().collect();
        all
    }
}

/// What to ask for in place of a range that was too much for the server. Empty for any other reply.
fn shorter(range: QueryRange, reply: &Reply) -> Vec<QueryRange> {
    // More requests are no answer to a plea for fewer, or to a failed log-in.
    if reply.status.as_u16() < 400 || [StatusCode::TOO_MANY_REQUESTS, StatusCode::UNAUTHORIZED].contains(&reply.status)
    {
        return Vec::new();
    }
    let mut request = SplitRangeRequest::new(range);
    request.refusal = Some(refusal(reply));
    split_range(&request).map(|split| split.ranges).unwrap_or_default()
}

/// The status, and the cause if it is not a proxy's web page.
fn refusal(reply: &Reply) -> String {
    let plain = |_| String::from_utf8_lossy(reply.body.trim_ascii()).into_owned();
    let cause = serde_json::from_slice(&reply.body).map_or_else(plain, |Refusal { error }| error);
    if cause.is_empty() || cause.starts_with('<') {
        reply.status.to_string()
    } else {
        format!("{}: {cause}", reply.status)
    }
}
