//! The ClusterVersion controller: keeps OpenShift's ClusterVersion as a template and its dated overlays say.

use super::Settings;
use super::objects::{
    Capabilities, ClusterVersion, ManagedClusterVersion, ManagedStatus, OverlayPreview, Release, SpecHolder,
    VersionSpec,
};
use crate::engine::{self, Change, Controller, Draft, Flow, Object, Planned, Resource, Stop, Store, why};
use crate::kube::{Json, Time, is_zero, or_zero_time};
use crate::plan::{Plan, Query, ReconcileRequest, Target};
use crate::{Error, Result, limits};

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "upgrade.reconcileClusterVersion",
    reads,
    watched: |settings| Ok(settings.all_in_scope([ManagedClusterVersion::KIND, ClusterVersion::KIND])),
    triggers,
    access: super::registry::cluster_version_access,
    planned: Some(Planned {
        kinds: |_| vec![ManagedClusterVersion::KIND],
        pass: |draft, managed, settings| pass(draft, &managed.into(), settings),
    }),
};

/// One pass over APPUiO's ClusterVersion: writes its template, with the overlay in force, to OpenShift's.
/// `spec.desiredUpdate` is left to the upgrade jobs.
pub fn reconcile_cluster_version(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        pass(draft, &request.target, &request.settings)
    })
}

fn pass(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    settings.keep_to_scope(draft, target)?;
    if *target != settings.managed_target() {
        return Ok(());
    }
    let managed = draft.get::<ManagedClusterVersion>(&target.namespace, &target.name)?;
    let mut managed = managed.filter(|managed| !managed.metadata.is_deleting()).ok_or(Stop::Done)?;
    let mut upstream = settings.upstream(draft)?;
    check_size(&managed).map_err(|error| managed.object().locate_error(error))?;

    let status = status_at(&managed, draft.now());
    let source = match status.overlay_applied {
        Some(from) => format!("the template with the overlay from {from}"),
        None => "the template".into(),
    };
    draft.edit(&mut upstream, why("SpecSynced", format!("follow {source}")), |upstream| {
        upstream.spec = VersionSpec { desired_update: upstream.spec.desired_update.take(), ..status.current.clone() };
    })?;
    let why = why("StatusUpdated", format!("{source} is in force"));
    draft.edit(&mut managed, why, |managed| managed.status = status)?;
    for from in managed.spec.overlays.iter().filter_map(|overlay| overlay.from) {
        draft.requeue_at(from);
    }
    Ok(())
}

/// The status repeats the template once for each overlay.
fn check_size(managed: &ManagedClusterVersion) -> Result<()> {
    let template = Json::of(&managed.spec.template).raw().text().len();
    if template.saturating_mul(managed.spec.overlays.len()) > limits::GENERATED_BYTES {
        return Err(Error::over_limit(limits::GENERATED_BYTES, "bytes of previews").at("spec.overlays"));
    }
    Ok(())
}

fn status_at(managed: &ManagedClusterVersion, now: Time) -> ManagedStatus {
    let (template, overlays) = (&managed.spec.template.spec, &managed.spec.overlays);
    let begun = overlays.iter().filter(|overlay| or_zero_time(overlay.from) <= now);
    let in_force = begun.max_by_key(|overlay| overlay.from);
    let previews = overlays.iter().map(|overlay| OverlayPreview {
        from: overlay.from,
        preview: SpecHolder { spec: merged(template, &overlay.overlay.spec) },
    });
    ManagedStatus {
        current: merged(template, in_force.map_or(&VersionSpec::default(), |overlay| &overlay.overlay.spec)),
        overlay_applied: in_force.and_then(|overlay| overlay.from),
        overlays: previews.collect(),
    }
}

fn merged(base: &VersionSpec, over: &VersionSpec) -> VersionSpec {
    VersionSpec {
        // The CRD requires it.
        cluster_id: Some(scalar(&base.cluster_id, &over.cluster_id).unwrap_or_default()),
        upstream: scalar(&base.upstream, &over.upstream),
        channel: scalar(&base.channel, &over.channel),
        capabilities: nested(&base.capabilities, &over.capabilities, |base, over| Capabilities {
            baseline_capability_set: scalar(&base.baseline_capability_set, &over.baseline_capability_set),
            additional_enabled_capabilities: list(
                &base.additional_enabled_capabilities,
                &over.additional_enabled_capabilities,
            ),
        }),
        signature_stores: list(&base.signature_stores, &over.signature_stores),
        overrides: list(&base.overrides, &over.overrides),
        desired_update: nested(&base.desired_update, &over.desired_update, |base, over| {
            let release = Release {
                architecture: scalar(&base.architecture, &over.architecture),
                version: scalar(&base.version, &over.version),
                image: scalar(&base.image, &over.image),
                force: scalar(&base.force, &over.force),
            };
            release.spelt_out()
        }),
    }
}

/// An empty string or `false` changes nothing.
fn scalar<T: Clone + Default + PartialEq>(base: &Option<T>, over: &Option<T>) -> Option<T> {
    over.iter().chain(base).find(|value| !is_zero(*value)).cloned()
}

fn list<T: Clone>(base: &[T], over: &[T]) -> Vec<T> {
    if over.is_empty() { base } else { over }.to_vec()
}

fn nested<T>(base: &Option<T>, over: &Option<T>, merge: impl FnOnce(&T, &T) -> T) -> Option<T> {
    let either = base.as_ref().or(over.as_ref())?;
    Some(merge(either, over.as_ref().unwrap_or(either)))
}

fn reads(_: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    Ok(vec![Query::get(ManagedClusterVersion::KIND, &target.namespace, &target.name), settings.upstream_query()])
}

fn triggers(change: &Change, _: &Store, settings: &Settings) -> Result<Vec<Target>> {
    let managed = settings.managed_target();
    let is_watched = |object: &Object| {
        (object.is(ManagedClusterVersion::KIND) && object.target() == managed)
            || (object.is(ClusterVersion::KIND) && object.name() == settings.managed_upstream_cluster_version_name)
    };
    Ok(Vec::from_iter(change.sides().any(is_watched).then_some(managed)))
}
