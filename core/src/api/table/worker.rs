use crate::worker;

table! {
    "worker.distribute" => worker::distribute, "A count or percentage spread over a pool's zones";
    "worker.diskSize" => worker::disk_size, "A volume's size as the providers read it";
    "worker.poolHash" => worker::pool_hash, "The hash that decides when a pool's machines are replaced";
    "worker.nodeAgentKey" => worker::node_agent_key, "The keys through which a Shoot's fields reach its pools' hashes";
    "worker.machineDeployments" => worker::machine_deployments, "The machine deployments that a Worker wants";
    "worker.impact" => worker::impact, "Whether an edit of a Shoot or Worker replaces machines, how many, and why";
    "worker.diff" => worker::diff, "The impact of every edit between two sets of Shoots or Workers";
    "worker.lookup" => worker::lookup, "Whether a deployment, class or secret name is among the wanted ones";
    "worker.reconcile" => worker::reconcile, "One pass over a Worker: create, update, delete, migrate or restore";
    "worker.state" => worker::state, "The machine state that lets another seed take over";
    "worker.reconcileState" => worker::reconcile_state, "One pass that keeps the machine state in a Worker's status";
}
