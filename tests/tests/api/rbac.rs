//! The rules of `rbac` against all that the corpus makes the operations do.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::LazyLock;

use reckon_tests::case::{Case, all_cases, native, result_of};
use reckon_tests::world::{identity, items, text};
use serde_json::{Value, json};

/// One request to an API server, as its authorizer sees it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    cluster: String,
    namespace: String,
    group: String,
    resource: String,
    verb: String,
}

fn call(op: &str, request: &Value) -> Value {
    result_of(native(op, request)).unwrap_or_else(|why| panic!("{op}: {why}"))
}

/// `about` is a query, a target or an object.
fn call_on(about: &Value, cluster: &Value, subresource: &str, verb: &str) -> Call {
    static KINDS: LazyLock<Value> = LazyLock::new(|| call("kinds", &json!({})));
    let [group, kind, namespace, _] = identity(about);
    let known = items(&KINDS["kinds"]).iter().find(|known| known["group"] == group && known["kind"] == kind);
    let plural = known.map_or(kind.to_lowercase() + "s", |known| text(&known["plural"]).into());
    let resource = if subresource.is_empty() { plural } else { format!("{plural}/{subresource}") };
    Call { cluster: text(cluster).into(), namespace, group, resource, verb: verb.into() }
}

fn reading(reads: &Value) -> impl Iterator<Item = Call> {
    let verb = |query: &Value| if query["name"].is_null() { "list" } else { "get" };
    items(&reads["queries"]).iter().map(move |query| call_on(query, &query["cluster"], "", verb(query)))
}

fn watching(op: &str, settings: &Value) -> Vec<Call> {
    let watches = call("watches", &json!({"op": op, "settings": settings}));
    reading(&watches).flat_map(|list| [Call { verb: "watch".into(), ..list.clone() }, list]).collect()
}

fn applying(plan: &Value) -> Vec<Call> {
    let mut calls = Vec::new();
    for action in items(&plan["actions"]) {
        let subject = action.get("target").unwrap_or(&action["object"]);
        let write = call_on(subject, &action["cluster"], text(&action["subresource"]), text(&action["verb"]));
        let body = action.get("patch").unwrap_or(&action["object"]);
        for owner in items(&body["metadata"]["ownerReferences"]).iter().filter(|it| it["blockOwnerDeletion"] == true) {
            let update = call_on(owner, &action["cluster"], "finalizers", "update");
            calls.push(Call { namespace: write.namespace.clone(), ..update });
        }
        calls.push(write);
    }
    for event in items(&plan["events"]) {
        let namespace = event["target"]["namespace"].as_str().unwrap_or("default");
        let event = json!({"apiVersion": "events.k8s.io/v1", "kind": "Event", "namespace": namespace});
        calls.extend(["create", "patch"].map(|verb| call_on(&event, &Value::Null, "", verb)));
    }
    calls
}

/// What the rules allow. An empty namespace is any.
fn granted(request: &Value) -> BTreeSet<Call> {
    let mut calls = BTreeSet::new();
    for role in items(&call("rbac", request)["roles"]) {
        for rule in items(&role["rules"]) {
            for resource in items(&rule["resources"]) {
                calls.extend(items(&rule["verbs"]).iter().map(|verb| {
                    let [cluster, namespace, group, resource, verb] =
                        [&role["cluster"], &role["namespace"], &rule["apiGroups"][0], resource, verb]
                            .map(|part| text(part).to_owned());
                    Call { cluster, namespace, group, resource, verb }
                }));
            }
        }
    }
    calls
}

/// Most cases share their settings, so the answers are kept.
fn granted_to(op: &str, settings: &Value) -> Rc<BTreeSet<Call>> {
    thread_local!(static KNOWN: RefCell<BTreeMap<String, Rc<BTreeSet<Call>>>> = RefCell::default());
    let request = json!({"ops": [op], "settings": {area(op): settings}});
    KNOWN.with_borrow_mut(|known| known.entry(request.to_string()).or_insert_with(|| granted(&request).into()).clone())
}

fn area(op: &str) -> &str {
    op.split('.').next().unwrap_or_default()
}

fn is_allowed(call: &Call, granted: &BTreeSet<Call>) -> bool {
    granted.contains(call) || granted.contains(&Call { namespace: String::new(), ..call.clone() })
}

fn assert_allowed(case: &Case, calls: impl IntoIterator<Item = Call>, granted: &BTreeSet<Call>) -> usize {
    calls.into_iter().inspect(|call| assert!(is_allowed(call, granted), "{}: {call:?}", case.name)).count()
}

/// All that a host does until the case has settled.
fn calls_of(case: &Case, settings: &Value) -> Vec<Call> {
    let mut calls = watching(&case.op, settings);
    let settled = case.settle(&mut |op, request| {
        let reads = json!({"op": op, "target": request["target"], "objects": request["objects"], "settings": settings});
        calls.extend(reading(&call("reads", &reads)));
        let mut request = request.clone();
        request["settings"] = settings.clone();
        let response = native(op, &request);
        calls.extend(applying(&response["result"]));
        response
    });
    settled.unwrap_or_else(|why| panic!("{}: {why}", case.name));
    calls
}

#[test]
fn a_reconciler_may_do_all_that_its_cases_do_and_write_nothing_else() {
    let (mut used, mut writable, mut refused) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for case in all_cases().filter(|case| case.is_reconciler()) {
        let (calls, granted) =
            (calls_of(case, &case.request["settings"]), granted_to(&case.op, &case.request["settings"]));
        let anywhere = |call: &Call| format!("{}: {} {} {}", case.op, call.verb, call.group, call.resource);
        used.extend(calls.iter().map(anywhere));
        writable.extend(granted.iter().filter(|call| !is_read(call)).map(anywhere));
        refused.extend(calls.iter().filter(|call| !is_allowed(call, &granted)).map(anywhere));
    }
    assert!(!writable.is_empty(), "no case was run");
    // A shallow migration clears the finalizers of these too, though no case gives them any.
    let released = |resource| format!("worker.reconcile: patch machine.sapcloud.io {resource}");
    used.extend(["machinesets", "machineclasses"].map(released));
    let unused = &writable - &used;
    assert!(refused.is_empty() && unused.is_empty(), "refused: {refused:#?}\nno case needs: {unused:#?}");
}

fn is_read(call: &Call) -> bool {
    ["get", "list", "watch"].contains(&call.verb.as_str())
}

#[test]
fn an_upgrade_controller_that_keeps_to_a_namespace_needs_nothing_of_its_own_elsewhere() {
    let mut checked = 0;
    for case in all_cases().filter(|case| case.is_reconciler() && area(&case.op) == "upgrade") {
        let mut settings = case.request["settings"].clone();
        settings["watchNamespace"] = case.request["target"]["namespace"].clone();
        let granted = granted_to(&case.op, &settings);
        let is_own = |call: &&Call| ["managedupgrade.appuio.io", "batch"].contains(&call.group.as_str());
        assert!(granted.iter().filter(is_own).all(|call| call.namespace == settings["watchNamespace"]));
        checked += assert_allowed(case, calls_of(case, &settings), &granted);
    }
    assert!(checked > 0);
}

#[test]
fn what_triggers_look_at_may_be_read() {
    let reconcilers = all_cases().filter(|case| case.is_reconciler()).map(|case| case.op.as_str());
    let (reconcilers, mut checked) = (reconcilers.collect::<BTreeSet<_>>(), 0);
    for case in all_cases().filter(|case| case.op == "triggers" && case.expect.get("result").is_some()) {
        let (asked, settings) = (&case.request["op"], &case.request["settings"]);
        for op in reconcilers.iter().filter(|op| asked.is_null() || asked == *op) {
            let mut request = case.request.clone();
            request["op"] = json!(op);
            request["settings"] = if asked.is_null() { &settings[area(op)] } else { settings }.clone();
            let calls: Vec<_> = reading(&call("triggerReads", &request)).collect();
            if !calls.is_empty() {
                checked += assert_allowed(case, calls, &granted_to(op, &request["settings"]));
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn what_the_gauges_look_at_may_be_read() {
    let cases = all_cases().filter(|case| case.op == "upgrade.metrics" && case.expect.get("result").is_some());
    let check = |case: &Case| {
        let granted = granted_to(&case.op, &case.request["settings"]);
        assert_allowed(case, reading(&call("upgrade.metricsReads", &case.request)), &granted)
    };
    assert!(cases.map(check).sum::<usize>() > 0);
}

#[test]
fn what_reviews_look_up_may_be_read_but_for_unknown_targets_of_autoscalers() {
    let granted = granted(&json!({"ops": ["admission.review"]}));
    let cases = all_cases().filter(|case| case.op == "admission.review" && case.expect.get("result").is_some());
    let check = |case: &Case| {
        let mut reads = call("admission.reads", &case.request);
        let targets = items(&case.request["objects"]).iter().chain([&case.request["request"]["object"]]);
        let targets: Vec<_> = targets.map(|object| &object["spec"]["scaleTargetRef"]).collect();
        let is_usual = |query: &Value| {
            let [group, kind, ..] = identity(query);
            [("apps", "Deployment"), ("apps", "StatefulSet"), ("argoproj.io", "Rollout")].contains(&(&group, &kind))
        };
        let is_target = |query: &Value| targets.iter().any(|target| target["kind"] == query["kind"]);
        reads["queries"].as_array_mut().unwrap().retain(|query| is_usual(query) || !is_target(query));
        assert_allowed(case, reading(&reads), &granted)
    };
    assert!(cases.map(check).sum::<usize>() > 0);
}

#[test]
fn a_shadow_only_reads_and_a_cache_never_holds_secrets_or_another_cluster() {
    let ops = ["worker.reconcile", "bootstrap.reconcile", "upgrade.reconcileForceDrain"];
    let mut reads = granted(&json!({"ops": ops}));
    reads.retain(is_read);
    assert_eq!(granted(&json!({"ops": ops, "shadow": true})), reads);

    let cached = granted(&json!({"ops": ops, "cachedReads": true}));
    let is_watched = |resource| cached.iter().any(|call| call.resource == resource && call.verb == "watch");
    assert_eq!(["seeds", "daemonsets", "secrets", "shootstates"].map(is_watched), [true, true, false, false]);
    let elsewhere = cached.iter().filter(|call| !call.cluster.is_empty());
    assert_eq!(
        elsewhere.map(|call| format!("{} {} {}", call.cluster, call.verb, call.resource)).collect::<Vec<_>>(),
        ["garden get shootstates", "user create machinedeployments", "user list machinedeployments"]
    );
}

#[test]
fn an_operation_without_rights_is_refused() {
    let refusal = |ops| text(&native("rbac", &json!({"ops": ops}))["error"]["message"]).to_owned();
    assert_eq!(refusal(json!([])), "ops: must name at least one operation");
    let message = refusal(json!(["worker.reconcile", "worker.poolHash"]));
    assert!(message.starts_with("ops[1]: must be an operation that needs a cluster (worker.reconcile, "), "{message}");
}
