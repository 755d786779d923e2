//! `inventory.take` against the worlds of the corpus, and the rules of its scope, overlay and redaction.

use std::collections::BTreeSet;

use reckon_tests::case::{Case, all_cases, native, result_of};
use reckon_tests::world::{World, identity, items, merge_patch, patched, text};
use serde_json::{Value, json};

const NOW: &str = "2027-01-05T21:00:00Z";

fn plan(objects: &Value, question: &Value) -> Value {
    let settings = question.get("settings").cloned().unwrap_or(json!({}));
    native("plan", &json!({"objects": objects, "now": question["now"], "settings": settings}))
}

/// Some of the recorded worlds that an API server could hold, each with the question of its whole plan.
fn worlds(every: usize) -> impl Iterator<Item = (&'static Case, World, Value)> {
    let kinds = result_of(native("kinds", &json!({}))).unwrap();
    let is_placed = move |object: &Value| {
        let [group, kind, namespace, _] = identity(object);
        let mut known = items(&kinds["kinds"]).iter().filter(|it| it["group"] == group && it["kind"] == kind);
        known.all(|it| it["namespaced"] != namespace.is_empty())
    };
    let cases = all_cases().filter(|case| case.is_reconciler() && case.request["now"].is_string());
    cases.filter(move |case| items(&case.request["objects"]).iter().all(&is_placed)).step_by(every).map(|case| {
        let (area, settings) = (case.op.split('.').next().unwrap(), case.request.get("settings"));
        let question = json!({
            "purposes": ["plan"], "scope": "all", "now": case.request["now"],
            "settings": {area: settings.unwrap_or(&json!({}))},
        });
        (case, World::of(items(&case.request["objects"])), question)
    })
}

#[test]
fn what_is_loaded_gives_the_plan_of_the_whole_world() {
    let mut compared = 0;
    for (case, world, question) in worlds(3) {
        let (loaded, whole) =
            (plan(&world.inventory(question.clone())["objects"], &question), plan(&world.objects(), &question));
        assert_eq!(loaded["result"]["summary"], whole["result"]["summary"], "{}", case.name);
        assert_eq!(actions(&loaded), actions(&whole), "{}", case.name);
        compared += usize::from(!actions(&whole).is_empty());
    }
    assert!(compared > 200, "{compared}");
}

fn actions(response: &Value) -> BTreeSet<String> {
    items(&response["result"]["steps"]).iter().flat_map(|step| items(&step["actions"])).map(Value::to_string).collect()
}

#[test]
fn a_kind_that_cannot_be_read_is_never_taken_for_empty() {
    let mut withheld = 0;
    for (case, world, question) in worlds(23) {
        let (whole, taken) = (actions(&plan(&world.objects(), &question)), world.inventory(question.clone()));
        let kinds: BTreeSet<_> = items(&taken["objects"])[1..].iter().map(|object| text(&object["kind"])).collect();
        for kind in kinds {
            let partial = plan(&world.inventory_without(kind, question.clone())["objects"], &question);
            assert_eq!(partial["result"]["summary"]["verdict"], "invalid", "{} without {kind}", case.name);
            assert!(actions(&partial).is_subset(&whole), "{} without {kind}: {partial}", case.name);
            withheld += 1;
        }
    }
    assert!(withheld > 100, "{withheld}");
}

fn seed(shoots: usize) -> World {
    let one =
        all_cases().find(|case| case.op == "worker.reconcile" && items(&case.request["objects"]).len() > 4).unwrap();
    let (objects, namespace) = (one.request["objects"].to_string(), text(&one.request["target"]["namespace"]));
    let copy = |number| serde_json::from_str::<Vec<Value>>(&objects.replace(namespace, &format!("shoot--a--{number}")));
    World::of(&(0..shoots).flat_map(|number| copy(number).unwrap()).collect::<Vec<_>>())
}

#[test]
fn the_number_of_queries_does_not_grow_with_the_fleet() {
    let question = json!({"purposes": ["plan", "explain", "audit"], "scope": "all", "now": NOW});
    let asked = |shoots| -> Vec<_> {
        items(&seed(shoots).inventory(question.clone())["answers"]).iter().map(|it| it["query"].clone()).collect()
    };
    assert_eq!(asked(4), asked(12));
    let on_secrets: Vec<_> = asked(4).into_iter().filter(|query| query["kind"] == "Secret").collect();
    assert!(matches!(&on_secrets[..], [only] if only["labelSelector"].is_string()), "{on_secrets:?}");
}

#[test]
fn a_namespace_is_planned_alone_and_a_manifest_brings_its_own() {
    let (world, question) =
        (seed(3), json!({"purposes": ["plan"], "namespace": "shoot--a--0", "now": NOW, "overlay": true}));
    let manifest = |kind: &str| world.0.values().rfind(|object| object["kind"] == kind).unwrap();
    let planned = |more: Value| {
        let plan = plan(&world.inventory(patched(question.clone(), more))["objects"], &question);
        plan["result"]["reconciled"].as_u64().unwrap()
    };
    assert_eq!(planned(json!({})), 1);
    assert_eq!(planned(json!({"manifests": [manifest("Worker")]})), 2);
    assert_eq!(planned(json!({"manifests": [manifest("Cluster")]})), 3);
    assert_eq!(planned(json!({"manifests": [manifest("Cluster")], "scope": "namespace"})), 1);
}

fn window(metadata: Value, spec: Value) -> Value {
    let metadata = patched(json!({"namespace": "default", "name": "freeze"}), metadata);
    json!({"apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeSuspensionWindow", "metadata": metadata, "spec": spec})
}

#[test]
fn an_overlay_changes_what_kubectl_apply_would() {
    let apply = |live: &Value, manifest: &Value| {
        let question = json!({"purposes": ["calendar"], "now": NOW, "overlay": true, "manifests": [manifest]});
        let taken = World::of([live]).inventory(question);
        (taken["objects"][1].clone(), taken["warnings"].clone())
    };
    let own = json!({"uid": "1", "generation": 4, "labels": {"mine": "a", "theirs": "b"}});
    let live = patched(window(own, json!({"reason": "audit", "start": NOW, "end": NOW})), json!({"status": {"n": 1}}));
    let manifest = patched(
        window(json!({"uid": "2", "namespace": null}), json!({"end": "2028-01-01T00:00:00Z"})),
        json!({"status": {}}),
    );

    let (after, warnings) = apply(&live, &manifest);
    assert_eq!(after, patched(live.clone(), json!({"metadata": {"generation": 5}, "spec": manifest["spec"]})));
    assert!(text(&warnings[0]).contains("keeps the fields that its manifest leaves out: spec.reason"), "{warnings}");

    let last = window(json!({"labels": {"mine": "a"}}), json!({"reason": "audit", "end": NOW})).to_string();
    let live =
        patched(live, json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": last}}}));
    let (after, warnings) = apply(&live, &manifest);
    assert_eq!((&after["metadata"]["labels"], &warnings), (&json!({"theirs": "b"}), &json!([])));
    assert_eq!(after["spec"], json!({"start": NOW, "end": "2028-01-01T00:00:00Z"}));
    assert!(after["metadata"]["annotations"].to_string().contains("2028"), "the record is of this manifest now");

    let (after, _) = apply(&live, &window(json!({}), json!({"start": null, "reason": "audit", "end": NOW})));
    assert_eq!(after["spec"], json!({"reason": "audit", "end": NOW}));
}

#[test]
fn a_secret_that_a_host_sends_whole_loses_its_data() {
    let metadata = json!({"namespace": "default", "name": "login"});
    let copy = json!({"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "made-up"}});
    let bare = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata});
    let whole = patched(bare.clone(), json!({"metadata": copy, "data": {"pin": "bWFkZS11cA=="}}));
    let taken = World::of([&whole]).inventory(json!({"purposes": ["check"], "now": NOW, "manifests": [bare]}));
    assert_eq!(taken["objects"][1], bare);
}

#[test]
fn redaction_changes_no_plan_and_names_what_it_keeps() {
    let (mut removed, mut kept) = (0, 0);
    for (case, mut world, question) in worlds(29) {
        let credential = json!({"metadata": {"annotations": {"deploy-token": "made-up"}}});
        world.0.values_mut().for_each(|object| merge_patch(object, &credential));
        let plain = world.inventory(question.clone());
        let taken = world.inventory(patched(question.clone(), json!({"redact": true})));
        assert_eq!(plan(&taken["objects"], &question), plan(&plain["objects"], &question), "{}", case.name);
        let is_kept = taken["objects"].to_string().contains("made-up");
        assert_eq!(
            is_kept,
            taken["warnings"].to_string().contains("metadata.annotations.deploy-token"),
            "{}",
            case.name
        );
        *if is_kept { &mut kept } else { &mut removed } += 1;
    }
    // A hook's Job is given its UpgradeJob's annotations.
    assert!(removed > 20 && kept > 0, "{removed} removed, {kept} kept");
}

#[test]
fn a_manifest_without_a_name_is_not_passed_over() {
    let spec =
        json!({"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 3});
    let hpa = |metadata| json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": metadata, "spec": spec});
    let live = hpa(json!({"namespace": "default", "name": "web"}));
    let question = json!({"purposes": ["check"], "now": NOW, "manifests": [hpa(json!({"generateName": "web-"}))]});
    assert_eq!(World::of([&live]).inventory(question.clone())["objects"][1], live);
    let refusal = native("inventory.take", &patched(question, json!({"overlay": true})));
    assert!(text(&refusal["error"]["message"]).contains("metadata.name"), "{refusal}");
}

#[test]
fn a_namespace_gets_its_part_of_the_whole_plan() {
    let mut compared = 0;
    for (case, world, question) in worlds(7) {
        let namespace = text(&case.request["target"]["namespace"]);
        let is_alone = |[_, kind, own, _]: &[String; 4]| kind != "PolicyRecommendation" || own == namespace;
        if namespace.is_empty() || !world.0.keys().all(is_alone) {
            continue;
        }
        let question = patched(question, json!({"scope": "namespace", "namespace": namespace}));
        let busy = |plan: Value| -> BTreeSet<_> {
            let steps = items(&plan["result"]["steps"]).iter().filter(|step| step["object"]["namespace"] == namespace);
            steps.filter(|step| !items(&step["actions"]).is_empty()).map(|step| step["object"].to_string()).collect()
        };
        let whole = busy(plan(&world.objects(), &question));
        assert_eq!(busy(plan(&world.inventory(question.clone())["objects"], &question)), whole, "{}", case.name);
        compared += whole.len();
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn redaction_invents_no_edit() {
    let options = json!({"apiVersion": "aws.provider.extensions.gardener.cloud/v1alpha1", "kind": "WorkerConfig",
        "instanceMetadataOptions": {"httpTokens": "required"}});
    let pool = json!({"name": "web", "machine": {"type": "m7i.large", "image": {"name": "gardenlinux", "version": "1"}},
        "minimum": 1, "maximum": 2, "zones": ["a"], "providerConfig": options});
    let shoot = json!({
        "apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot", "metadata": {"namespace": "default", "name": "prod"},
        "spec": {"region": "north", "kubernetes": {"version": "1.33.5"}, "provider": {"type": "aws", "workers": [pool]}},
    });
    let taken = World::of([&shoot]).inventory(json!({"purposes": ["calendar"], "now": NOW, "redact": true}));
    assert_eq!(taken["objects"][1], shoot);
}
