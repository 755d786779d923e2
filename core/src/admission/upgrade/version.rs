//! The rules on APPUiO's ClusterVersion.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::upstream;
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, view};
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::{Json, quoted};
use crate::upgrade::objects::{Overlay, VersionSpec};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Version {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    template: Template,
    overlays: Vec<Overlay>,
}

#[derive(Default, Deserialize)]
struct Template {
    spec: Option<VersionSpec>,
}

const VERSION_SPEC: FieldMask = Within("spec", &[Whole("clusterID"), Within("desiredUpdate", &[])]);

impl Masked for Version {
    const FIELDS: &'static [FieldMask] = &[Within(
        "spec",
        &[
            Within("template", &[VERSION_SPEC]),
            Within("overlays", &[Whole("from"), Within("overlay", &[VERSION_SPEC])]),
        ],
    )];
}

impl Reviewed for Version {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let cluster = upstream(context, Rule::ClusterIdOverwritten);
        let id = cluster.and_then(|cluster| cluster.spec.cluster_id).filter(|id| !id.is_empty());
        let id = id.as_deref();
        faults.within("spec.template.spec", |faults| {
            let template = self.spec.template.spec.as_ref();
            match template.map(|spec| spec.cluster_id.as_deref()) {
                Some(None) => {
                    _ = faults.add(Rule::UpgradeFieldInvalid, "clusterID", "the cluster's id is required", use_id(id))
                }
                None | Some(Some("")) => {
                    let message = "the template has no id, so the cluster's own would be erased";
                    faults.add(Rule::ClusterIdOverwritten, "clusterID", message, use_id(id));
                }
                Some(Some(_)) => {}
            }
            template.inspect(|spec| check_spec(spec, id, faults));
        });
        let mut starts = BTreeMap::new();
        for (index, Overlay { from, overlay }) in self.spec.overlays.iter().enumerate() {
            faults.within(format_args!("spec.overlays[{index}].overlay.spec"), |faults| {
                check_spec(&overlay.spec, id, faults)
            });
            if let Some((from, twin)) = from.and_then(|from| Some((from, starts.insert(from, index)?))) {
                let message = format!("overlays {twin} and {index} both start at {from}, and only one is ever applied");
                faults.add(Rule::NoEffect, format!("spec.overlays[{index}].from"), message, "merge the two");
            }
        }
    }
}

fn check_spec(spec: &VersionSpec, cluster_id: Option<&str>, faults: &mut Faults) {
    if spec.desired_update.is_some() {
        let message = "the controller leaves the cluster's desiredUpdate alone";
        faults.add(Rule::NoEffect, "desiredUpdate", message, "remove it, and upgrade with an UpgradeJob");
    }
    let written = spec.cluster_id.as_deref().filter(|id| !id.is_empty());
    if let Some((written, own)) = written.zip(cluster_id).filter(|(written, own)| written != own) {
        let message = format!("the cluster's id {} would be overwritten with {}", quoted(own), quoted(written));
        faults.add(Rule::ClusterIdOverwritten, "clusterID", message, use_id(cluster_id));
    }
}

fn use_id(id: Option<&str>) -> String {
    id.map_or_else(|| "copy spec.clusterID from OpenShift's ClusterVersion".into(), |id| format!("use {}", quoted(id)))
}
