//! Where a Prometheus is, and how to log in to it.

use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::AUTHORIZATION;
use http::{HeaderName, HeaderValue, Uri};
use kube::Config;
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};

/// Hiding anything shorter, such as a tenant's number, would garble a message.
const SHORTEST_SECRET: usize = 4;

/// The URL of a Prometheus, with its credentials. No error quotes what it was given.
#[non_exhaustive]
pub struct Endpoint {
    pub(crate) config: Config,
    /// The URL's own, with the `?`. They go with each request.
    pub(crate) parameters: String,
    pub(crate) secrets: Secrets,
}

/// What a server may repeat in an error, and must not be printed.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Endpoint {
    /// The URL may have a user and a password, a path under which the API is served, and parameters.
    pub fn new(url: &str) -> Result<Self> {
        let malformed = || Error::new("must be a URL such as http://localhost:9090");
        let (scheme, rest) =
            url.split_once("://").filter(|(scheme, _)| ["http", "https"].contains(scheme)).ok_or_else(malformed)?;
        let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        // Otherwise the start of a password would be taken for the host, and printed.
        if rest.contains('@') {
            return Err(Error::new(
                "has an @ after its host; write it as %40, and a /, ? or # in a password as %2F, %3F or %23",
            ));
        }
        let (user, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        let rest = rest.split('#').next().unwrap_or_default();
        let (path, parameters) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let base: Uri = format!("{scheme}://{host}{path}").parse().map_err(|_| malformed())?;
        let name = base.host().filter(|name| !name.is_empty()).ok_or_else(malformed)?;
        if (name != host && base.port().is_none()) || format!("/{parameters}").parse::<Uri>().is_err() {
            return Err(malformed());
        }

        let (mut config, mut secrets) = (Config::new(base), Secrets::default());
        // A machine without a trust store can still speak plain HTTP.
        config.root_cert = (scheme == "http").then(Vec::new);
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        for value in parameters.split(['?', '&']).map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)) {
            secrets.add(value);
            secrets.add(&decoded(value));
        }
        let mut endpoint = Self { config, parameters: parameters.into(), secrets };
        if let Some(user) = user {
            let (name, password) = user.split_once(':').unwrap_or((user, ""));
            endpoint.secrets.add(&decoded(if password.is_empty() { name } else { password }));
            let pair = BASE64_STANDARD.encode(format!("{}:{}", decoded(name), decoded(password)));
            endpoint.add_header(AUTHORIZATION, &format!("Basic {pair}"))?;
        }
        Ok(endpoint)
    }

    /// Logs in with a bearer token. Space around it is dropped.
    pub fn add_token(&mut self, token: &str) -> Result<()> {
        match token.trim() {
            "" => Err(Error::new("is empty")),
            token if token.contains(char::is_whitespace) => Err(Error::new("must contain only a token")),
            token => self.add_header(AUTHORIZATION, &format!("Bearer {token}")),
        }
    }

    /// Sends these headers, one `Name: value` a line. Empty lines and those that begin with `#` are passed over.
    pub fn add_headers(&mut self, text: &str) -> Result<()> {
        let lines = text.lines().map(str::trim).zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            let header = line.split_once(':').and_then(|(name, value)| Some((name.parse().ok()?, value.trim())));
            let header = header.ok_or_else(|| Error::new("must be a header, such as X-Scope-OrgID: shop"));
            let added = header.and_then(|(name, value)| self.add_header(name, value));
            added.map_err(|error| error.at(format_args!("line {number}")))?;
        }
        Ok(())
    }

    /// Trusts the certificates in this PEM, in place of the system's.
    pub fn trust(&mut self, pem: &str) -> Result<()> {
        let blocks = pem::parse_many(pem).unwrap_or_default().into_iter();
        let roots: Vec<_> = blocks.filter(|block| block.tag() == "CERTIFICATE").map(pem::Pem::into_contents).collect();
        if roots.is_empty() {
            return Err(Error::new("contains no PEM certificate"));
        }
        self.config.root_cert = Some(roots);
        Ok(())
    }

    fn add_header(&mut self, name: HeaderName, text: &str) -> Result<()> {
        if name == AUTHORIZATION && self.config.headers.iter().any(|(earlier, _)| *earlier == name) {
            return Err(Error::new(
                "conflicts with other credentials; give only one: a password, a token or an Authorization header",
            ));
        }
        let mut value = HeaderValue::from_str(text)
            .map_err(|_| Error::new("has a character that is not allowed in an HTTP header"))?;
        value.set_sensitive(true);
        // The first word of a log-in only says what kind it is.
        let secret = text.split_once(' ').filter(|_| name == AUTHORIZATION).map_or(text, |(_, secret)| secret);
        secret.split([' ', ';']).for_each(|word| self.secrets.add(word));
        self.config.headers.push((name, value));
        Ok(())
    }
}

impl Secrets {
    fn add(&mut self, secret: &str) {
        self.0.extend((secret.len() >= SHORTEST_SECRET).then(|| secret.into()));
        // One may be a part of another.
        self.0.sort_by_key(|secret| Reverse(secret.len()));
    }

    pub(crate) fn hidden_in(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text: String, secret| text.replace(secret, "[hidden]"))
    }
}
