//! The items of a Shoot's two operation annotations.

use super::Shoot;

pub(crate) const RECONCILE: &str = "reconcile";
pub(crate) const MAINTAIN: &str = "maintain";
pub(crate) const RETRY: &str = "retry";
pub(crate) const FORCE_IN_PLACE: &str = "force-in-place-update";
pub(crate) const ROTATE_SSH: &str = "rotate-ssh-keypair";
pub(crate) const ROTATE_OBSERVABILITY: &str = "rotate-observability-credentials";
/// Starts the rotation, and completes it too.
pub(crate) const ROTATE_ETCD: &str = "rotate-etcd-encryption-key";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ShootOperation<'a> {
    /// One that rolls nothing, and may stand beside others.
    Plain,
    /// One that must stand alone.
    Solitary,
    /// The first phase of a rotation, which rolls every pool. If it is deferred, each pool waits to be released.
    Start {
        of: Credential,
        is_deferred: bool,
    },
    Complete(Credential),
    /// `rollout-workers`, with its comma-separated pools.
    Rollout(&'a str),
    /// `rotate-rollout-workers`, likewise.
    Release(&'a str),
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Credential {
    Authorities,
    AccountKey,
    EtcdKey,
    All,
}

impl Credential {
    pub(crate) fn covers(self, other: Self) -> bool {
        self == other || self == Self::All
    }
}

impl<'a> ShootOperation<'a> {
    pub(crate) fn of(item: &'a str) -> Self {
        let pools = |verb| item.strip_prefix(verb).map(|rest: &'a str| rest.strip_prefix('=').unwrap_or(item));
        match item {
            RECONCILE | ROTATE_SSH | ROTATE_OBSERVABILITY => Self::Plain,
            MAINTAIN | RETRY | FORCE_IN_PLACE => Self::Solitary,
            ROTATE_ETCD => Self::Start { of: Credential::EtcdKey, is_deferred: false },
            _ => Self::rotation(item)
                .or_else(|| pools("rollout-workers").map(Self::Rollout))
                .or_else(|| pools("rotate-rollout-workers").map(Self::Release))
                .unwrap_or(Self::Unknown),
        }
    }

    fn rotation(item: &str) -> Option<Self> {
        let names = [
            ("ca", Credential::Authorities),
            ("serviceaccount-key", Credential::AccountKey),
            ("etcd-encryption-key", Credential::EtcdKey),
            ("credentials", Credential::All),
        ];
        let rest = item.strip_prefix("rotate-")?;
        let (phase, of) = names.into_iter().find_map(|(name, of)| Some((rest.strip_prefix(name)?, of)))?;
        match phase {
            "-start" => Some(Self::Start { of, is_deferred: false }),
            "-start-without-workers-rollout" if of != Credential::EtcdKey => {
                Some(Self::Start { of, is_deferred: true })
            }
            "-complete" => Some(Self::Complete(of)),
            _ => None,
        }
    }

    pub(crate) fn may_roll(self) -> bool {
        match self {
            Self::Start { of, is_deferred } => of != Credential::EtcdKey && !is_deferred,
            other => matches!(other, Self::Rollout(_) | Self::Release(_)),
        }
    }
}

impl Shoot {
    /// The items of one of the two annotations.
    pub(crate) fn operations(&self, annotation: &str) -> impl Iterator<Item = &str> + use<'_> {
        let list = self.metadata.annotation(annotation).filter(|list| !list.is_empty());
        list.into_iter().flat_map(|list| list.split(';')).map(str::trim)
    }

    pub(crate) fn asks_for(&self, operation: &str) -> bool {
        self.operations(super::OPERATION).any(|item| item == operation)
    }
}
