//! What a pass over a Worker may read.

use super::{CLASS_SECRET_LABEL, MANAGER, MANAGER_POD_LABEL, OLD_CLASS_SECRET_LABEL};
use crate::Result;
use crate::engine::Store;
use crate::kube::Kind;
use crate::plan::{Query, Target};
use crate::worker::Settings;
use crate::worker::objects::{Cluster, Operation, Worker, kinds};

pub(super) fn reads(world: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let Target { namespace, name } = target;
    let mut queries = vec![Query::get(kinds::WORKER, namespace, name)];
    let Some(worker) = world.get::<Worker>(namespace, name)? else {
        return Ok(queries);
    };
    let list = |kind| Query::list(kind, Some(namespace));
    let labelled = |kind, (key, value)| list(kind).with_label(key, value);
    queries.extend([kinds::DEPLOYMENT, kinds::SET, kinds::MACHINE, kinds::CLASS].map(list));
    queries.extend([
        Query::get(kinds::CLUSTER, "", namespace),
        Query::get(Kind::DEPLOYMENT, namespace, MANAGER),
        labelled(Kind::SECRET, CLASS_SECRET_LABEL),
        labelled(Kind::POD, MANAGER_POD_LABEL),
    ]);
    match worker.operation() {
        Operation::Delete => {
            let credentials = &worker.spec.secret_ref;
            queries.extend(
                (!credentials.namespace.is_empty())
                    .then(|| Query::get(Kind::SECRET, &credentials.namespace, &credentials.name)),
            );
        }
        Operation::Migrate if settings.shallow_delete_on_migrate => {
            queries.push(labelled(Kind::SECRET, OLD_CLASS_SECRET_LABEL))
        }
        Operation::Restore if worker.status.state.is_none() => {
            let cluster = world.get::<Cluster>("", namespace)?;
            let shoot = cluster.as_ref().and_then(|cluster| cluster.spec.shoot.as_ref());
            queries.extend(
                shoot.map(|shoot| Query::get(kinds::SHOOT_STATE, &shoot.metadata.namespace, &shoot.metadata.name)),
            );
        }
        _ => {}
    }
    Ok(queries)
}
