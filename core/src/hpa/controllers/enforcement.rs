//! `hpa.reconcileEnforcement`: the current config becomes an autoscaler.

use super::autoscaler::{Autoscaler, CREATED_BY, Manifest, OTTOSCALR};
use super::recommendation::{Config, ENFORCED, GENERATED, INITIALIZED, PROGRESS, PolicyRecommendation};
use super::workload::{OPT_IN, OPT_OUT};
use super::written::Enforced;
use crate::Result;
use crate::engine::{self, Deletion, Draft, Flow, Stop, View, why};
use crate::hpa::{AutoscalerApi, Settings};
use crate::kube::objects::{Workload, hpa_versions};
use crate::kube::{Condition, ObjectMeta, is_true};
use crate::plan::{EventType, Plan, Propagation, ReconcileRequest, Target};

/// Writes a recommendation's current config to an HPA or a ScaledObject, or withdraws the one that it wrote before.
pub fn reconcile_enforcement(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        enforce(draft, &request.target, &request.settings)
    })
}

pub(super) fn enforce(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    let mut pass = Enforcement::begin(draft, target, settings)?;
    pass.yield_to_users()?;
    pass.require_valid_config()?;
    pass.require_consent()?;
    if settings.dry_run {
        return Ok(());
    }
    pass.require_the_name()?;
    pass.apply()
}

struct Enforcement<'a, 'd> {
    draft: &'a mut Draft<'d>,
    settings: &'a Settings,
    api: AutoscalerApi,
    recommendation: View<PolicyRecommendation>,
    config: Config,
    workload: View<Workload>,
    autoscalers: Vec<Autoscaler>,
}

impl<'a, 'd> Enforcement<'a, 'd> {
    fn begin(draft: &'a mut Draft<'d>, target: &Target, settings: &'a Settings) -> Flow<Self> {
        let recommendation = PolicyRecommendation::targeted(draft, target)?;
        let conditions = &recommendation.status.conditions;
        if !conditions.is_true(INITIALIZED) || conditions.get(PROGRESS).is_none_or(|it| it.reason() != GENERATED) {
            return Err(Stop::wait("NoRecommendationYet", "a run to succeed, before a config is enforced"));
        }
        let (api, named) = (settings.autoscaler, &recommendation.spec.workload);
        let workload = draft.get_as(settings.kind_of(named)?, &target.namespace, &named.name)?;
        let workload = workload.ok_or_else(|| Stop::fail("WorkloadMissing", named.absence()))?;
        let autoscalers = api.of_workload(draft, &target.namespace, &named.name)?;
        let config = recommendation.spec.current_config.unwrap_or_default();
        Ok(Self { draft, settings, api, recommendation, config, workload, autoscalers })
    }

    fn yield_to_users(&mut self) -> Flow {
        match self.autoscalers.iter().find(|autoscaler| autoscaler.is_users()) {
            Some(_) => self.stand_back("the workload has an autoscaler of the user's own"),
            None => Ok(()),
        }
    }

    fn require_valid_config(&mut self) -> Flow {
        let (config, floor) = (self.config, i64::from(self.settings.enforcer_min_replicas));
        if floor < config.min && config.min <= config.max {
            return Ok(());
        }
        let cause = format!("the config's minimum must be above {floor} and at most the maximum");
        self.withdraw("InvalidPolicyRecoConfig", &cause)
    }

    fn require_consent(&mut self) -> Flow {
        let metadata = self.workload.object().metadata()?;
        let says = |annotation| is_true(metadata.annotation(annotation));
        let cause = match self.settings.whitelist_mode {
            true if !says(OPT_IN) => format!("the workload has not opted in with {OPT_IN}"),
            false if says(OPT_OUT) => format!("the workload has opted out with {OPT_OUT}"),
            _ => return Ok(()),
        };
        self.withdraw("HPAEnforcementDisabled", &cause)
    }

    fn require_the_name(&mut self) -> Flow {
        let (namespace, name) = (self.workload.namespace(), self.workload.name());
        match self.draft.object(self.api.kind(), namespace, name).map(Autoscaler::read).transpose()? {
            Some(namesake) if namesake.workload != name && !namesake.is_ours() => {
                self.stand_back("an autoscaler of another workload has this workload's name")
            }
            _ => Ok(()),
        }
    }

    fn apply(&mut self) -> Flow {
        let (kind, noun) = (self.api.kind(), self.api.noun());
        let (namespace, name) = (self.workload.namespace(), self.workload.name());
        let enforced = Enforced { workload: self.workload.to_ref(), config: self.config, settings: self.settings };
        let message = format!("{} under policy {}", self.config, self.recommendation.spec.policy);
        if let Some(mut existing) = self.draft.get_as::<Manifest>(kind, namespace, name)? {
            let spec = enforced.spec(&existing.object().reference().api_version);
            self.draft.edit(&mut existing, why("ConfigEnforced", &message), |existing| {
                if !existing.spec.as_ref().is_some_and(|spec| enforced.is_as_ottoscalr_writes(spec)) {
                    existing.spec = Some(spec);
                }
                // An older version keeps here a part of the spec that is replaced.
                if self.api == AutoscalerApi::HpaV2 {
                    existing.metadata.annotations.remove(hpa_versions::METRICS);
                    existing.metadata.annotations.remove(hpa_versions::BEHAVIOR);
                }
            })?;
        } else {
            let mut metadata = ObjectMeta::named(namespace, name);
            metadata.labels.insert(CREATED_BY.into(), OTTOSCALR.into());
            metadata
                .owner_references
                .extend((self.api == AutoscalerApi::Keda).then(|| self.workload.as_owner()).transpose()?);
            let spec = Some(enforced.spec(kind.api_version));
            self.draft.create_as(kind, &Manifest { metadata, spec }, why("ConfigEnforced", &message))?;
        }
        self.draft.event(EventType::Normal, self.recommendation.object(), why(format!("{noun}Created"), message));
        self.conclude(true, &format!("{noun}IsCreated"), &format!("the {noun} has the current config"))
    }

    fn stand_back(&mut self, cause: &str) -> Flow {
        self.note_unenforced(cause);
        self.conclude(false, &format!("UserCreated{}AlreadyExists", self.api.noun()), cause)
    }

    fn note_unenforced(&mut self, cause: &str) {
        self.draft.note(format_args!("the config of {} is not enforced: {cause}", self.config));
    }

    /// Deletes our autoscalers, and leaves the workload at their maximum.
    fn withdraw(&mut self, reason: &str, cause: &str) -> Flow {
        // A deletion speaks for itself, and most workloads never opt in, so this is said only when it is news.
        let is_news = self.recommendation.status.conditions.get(ENFORCED).is_none_or(|old| old.reason() != reason);
        if is_news && !self.autoscalers.iter().any(|autoscaler| autoscaler.is_ours()) {
            self.note_unenforced(cause);
        }
        let ours: Vec<_> = self.autoscalers.iter().filter(|autoscaler| autoscaler.is_ours()).collect();
        // The replicas go first: once the autoscaler is gone, nothing remembers its maximum.
        if let Some(max) = ours.first().and_then(|autoscaler| autoscaler.max) {
            let why =
                why("ReplicasRestored", format!("without its autoscaler the workload runs at the maximum of {max}"));
            self.draft.edit(&mut self.workload, why, |workload| workload.spec.replicas = Some(max))?;
        }
        let propagation = (self.api == AutoscalerApi::Keda).then_some(Propagation::Foreground);
        for autoscaler in ours {
            if !autoscaler.is_deleting() {
                let options = Deletion { propagation, ..Deletion::default() };
                self.draft.delete_with(&autoscaler.object, options, why(reason, cause));
            }
            let deleted = format!("{} is withdrawn: {cause}", autoscaler.object.reference());
            self.draft.event(
                EventType::Normal,
                self.recommendation.object(),
                why(format!("{}Deleted", self.api.noun()), deleted),
            );
        }
        self.conclude(false, reason, cause)
    }

    /// Sets `HPAEnforced`, which ends the pass.
    fn conclude(&mut self, is_enforced: bool, reason: &str, message: &str) -> Flow {
        let (now, enforced) = (self.draft.now(), Condition::new(ENFORCED, is_enforced, reason).saying(message));
        self.draft
            .edit(&mut self.recommendation, why(reason, message), |recommendation| recommendation.set(enforced, now))?;
        Err(Stop::Done)
    }
}
