//! Why a server could not be read, in one line.

use std::error::Error as _;
use std::fmt::Display;
use std::iter;

use kube::client::AuthError;
use kube::config::KubeconfigError;

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause for people. It may hold a server's text, but never a credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    pub(crate) fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

impl From<reckon_core::Error> for Error {
    fn from(error: reckon_core::Error) -> Self {
        Self::new(error)
    }
}

impl From<KubeconfigError> for Error {
    fn from(error: KubeconfigError) -> Self {
        match error {
            // The parser quotes the lines around a fault, and they may hold a key.
            KubeconfigError::Parse(error) => {
                let line = error.location().map(|place| format!(" at line {}", place.line())).unwrap_or_default();
                Self(format!("cannot be read as a kubeconfig{line}"))
            }
            KubeconfigError::ReadConfig(error, _) => Self::new(error),
            other => Self::new(other),
        }
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        let causes = || iter::successors(error.source(), |cause| (*cause).source());
        if let Some(login) = causes().find_map(|cause| cause.downcast_ref::<AuthError>()) {
            return Self(format!("cannot log in: {}", login_fault(login)));
        }
        let root = causes().last().map(ToString::to_string).unwrap_or_default();
        Self(match error {
            kube::Error::ProxyProtocolUnsupported { .. } | kube::Error::ProxyProtocolDisabled { .. } => {
                "the proxy's URL must begin with http, https or socks5".into()
            }
            _ if root.contains("UnsupportedCertVersion") => {
                "a certificate is X.509 version 1, which reckon cannot use; issue it again with extensions".into()
            }
            kube::Error::RustlsTls(error) => format!("a certificate or key cannot be used: {error}"),
            _ if root.contains("invalid peer certificate") => format!("its certificate is not trusted ({root})"),
            _ if root.contains("received fatal alert") => format!("it refuses the client's certificate ({root})"),
            _ => format!("cannot be reached ({root})"),
        })
    }
}

/// What a plugin printed on its standard output may be a token.
fn login_fault(error: &AuthError) -> String {
    match error {
        AuthError::AuthExecRun { cmd, out } => format!("the plugin {cmd} ended with {}", out.status),
        AuthError::AuthExecStart(error) => format!("the plugin that the kubeconfig names cannot be run: {error}"),
        AuthError::AuthExecParse(_) | AuthError::AuthExec(_) | AuthError::ParseTokenKey(_) => {
            "the plugin gave no credential".into()
        }
        AuthError::Oidc(_) => "the OIDC token has expired, and could not be renewed".into(),
        other => other.to_string(),
    }
}
