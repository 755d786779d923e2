//! `--prometheus`: its flags, and the answers to the core's queries.

use std::env::{self, VarError};
use std::fs;
use std::path::{Path, PathBuf};

use reckon_core::hpa::{ExportedSeries, QueryRange, SplitRangeRequest, split_range};
use reckon_core::kube::{Duration, Time};
use reckon_live::{Endpoint, Prometheus};

use super::figures::few;
use crate::error::{Error, Result};
use crate::{input, output};

const HEADING: &str = "Reading Prometheus";
const TOKEN: &str = "RECKON_PROMETHEUS_TOKEN";
const HEADERS: &str = "RECKON_PROMETHEUS_HEADERS";
const DEFAULT_STEP: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[group(conflicts_with_all = ["usage", "series", "sum"])]
pub(super) struct Remote {
    /// Fetch the usage from this Prometheus or compatible server; give the URL without /api/v1
    // A parser's error would quote the URL, with its password.
    #[arg(long, value_name = "URL", help_heading = HEADING)]
    prometheus: Option<String>,
    /// How much history to fetch [default: 672h, or --window if given]
    #[arg(long, value_name = "DURATION", value_parser = length, help_heading = HEADING)]
    period: Option<Duration>,
    /// When that history ends, in RFC 3339 [default: now]
    #[arg(long, value_name = "TIME", help_heading = HEADING)]
    until: Option<Time>,
    /// The time between two samples [default: 30s]
    #[arg(long, value_name = "DURATION", help_heading = HEADING)]
    step: Option<Duration>,
    /// Read only the series with this label, such as cluster=east; also for --print-query; may be repeated
    #[arg(long = "prometheus-label", value_name = "NAME=VALUE", value_parser = label, help_heading = HEADING)]
    pub(super) labels: Vec<(String, String)>,
    /// A file with a bearer token [default: the token in $RECKON_PROMETHEUS_TOKEN]
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    prometheus_token_file: Option<PathBuf>,
    /// A file of headers, one "Name: value" a line [default: the lines in $RECKON_PROMETHEUS_HEADERS]
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    prometheus_header_file: Option<PathBuf>,
    /// Trust the certificates in this PEM file, in place of the system's
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    prometheus_ca_file: Option<PathBuf>,
    /// Continue if the server warns that its answer is incomplete; the usage may then be too low
    #[arg(long, help_heading = HEADING)]
    allow_partial: bool,
}

fn length(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().filter(|length: &Duration| length.nanos() > 0).ok_or("must be a length of time such as 168h")
}

fn label(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or("must be NAME=VALUE, such as cluster=east")
}

/// A server, and the period to ask it about.
pub(super) struct Connection {
    server: Prometheus,
    pub(super) range: QueryRange,
    allow_partial: bool,
}

impl Remote {
    /// `None` without `--prometheus`. Nothing is sent yet.
    pub(super) fn connect(&self, window: Duration, timeout: Option<std::time::Duration>) -> Result<Option<Connection>> {
        let Some(url) = &self.prometheus else {
            return Ok(None);
        };
        let mut endpoint = Endpoint::new(url).map_err(|error| Error::at("--prometheus", error))?;
        if let Some((place, token)) = file_or_variable(self.prometheus_token_file.as_deref(), TOKEN)? {
            endpoint.add_token(&token).map_err(|error| Error::at(place, error))?;
        }
        if let Some((place, headers)) = file_or_variable(self.prometheus_header_file.as_deref(), HEADERS)? {
            endpoint.add_headers(&headers).map_err(|error| Error::at(place, error))?;
        }
        if let Some(path) = &self.prometheus_ca_file {
            endpoint.trust(&read(path)?).map_err(|error| Error::at(path.display(), error))?;
        }
        let server = Prometheus::new(endpoint, timeout).map_err(|error| Error::at("--prometheus", error))?;
        Ok(Some(Connection { server, range: self.range(window)?, allow_partial: self.allow_partial }))
    }

    fn range(&self, window: Duration) -> Result<QueryRange> {
        let end = input::or_now(self.until);
        let range = QueryRange::new(end - self.period.unwrap_or(window), end, self.step.unwrap_or(DEFAULT_STEP));
        split_range(&SplitRangeRequest::new(range)).map(|_| range).map_err(|error| match error.path().as_deref() {
            Some("range.step") => Error::at("--step", error.cause()),
            Some("range.end") => Error::at("--window", "must not be negative"),
            _ => Error::at("--period", error.cause()),
        })
    }
}

/// The text, after where it comes from.
fn file_or_variable(path: Option<&Path>, variable: &str) -> Result<Option<(String, String)>> {
    match (path, env::var(variable)) {
        (Some(path), _) => Ok(Some((path.display().to_string(), read(path)?))),
        (None, Ok(text)) => Ok((!text.is_empty()).then(|| (format!("${variable}"), text))),
        (None, Err(VarError::NotPresent)) => Ok(None),
        (None, Err(VarError::NotUnicode(_))) => Err(Error::at(format_args!("${variable}"), "is not UTF-8")),
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(|error| Error::at(path.display(), error))
}

impl Connection {
    pub(super) fn address(&self) -> &str {
        self.server.address()
    }

    /// A hole in an answer reads as low usage, so a warning of the server is an error unless it is allowed.
    pub(super) fn fetch(&self, doing: &'static str, query: &str, range: QueryRange) -> Result<Vec<ExportedSeries>> {
        let bar = output::progress(doing, 0);
        let answer = self.server.fetch(query, range, |done, known| {
            bar.set_length(known as u64);
            bar.set_position(done as u64);
        })?;
        if !answer.warnings.is_empty() {
            let said = few(answer.warnings.into_iter());
            if !self.allow_partial {
                let cause = format!("{said}; part of the answer may be missing; add --allow-partial to use it anyway");
                return Err(Error::at(self.address(), cause));
            }
            output::warn(&format_args!("{}: {said}", self.address()));
        }
        Ok(answer.series)
    }
}
