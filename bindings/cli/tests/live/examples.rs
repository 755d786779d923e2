//! The API server accepts the examples. `RECKON_CRDS` names files or folders of real CRDs, whose kinds are then checked too.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::api_server::{ApiServer, ROOT, Run};

fn read(folder: PathBuf) -> Vec<Value> {
    let objects = serde_json::to_string(&reckon_cli::read_manifests(&[folder]).unwrap()).unwrap();
    // Users replace this word with their own certificate.
    serde_json::from_str(&objects.replace("CA_BUNDLE", "")).unwrap()
}

fn group(object: &Value) -> &str {
    text(&object["apiVersion"]).rsplit_once('/').map_or("", |(group, _)| group)
}

fn is_built_in(object: &Value) -> bool {
    !group(object).contains('.') || group(object).ends_with(".k8s.io")
}

fn is_defined_by(object: &Value, crd: &Value) -> bool {
    crd["spec"]["group"] == group(object) && crd["spec"]["names"]["kind"] == object["kind"]
}

/// Only an object with a status is stored, so no webhook of an example is ever called.
fn submit(server: &ApiServer, object: &Value) -> Result<(), String> {
    let send = |verb: &str, object: &Value| {
        let Run { status, out, err } = server.kubectl_on(&format!("{verb} --validate=strict -o json"), object);
        if status == 0 { Ok(serde_json::from_str::<Value>(&out).unwrap()) } else { Err(err) }
    };
    let Some(status) = object.get("status") else {
        return send("create --dry-run=server", object).map(drop);
    };
    let mut stored = send("create", object)?;
    // OpenShift wants a node listed before it gets a revision.
    let nodes = status.get("nodeStatuses").map(|nodes| {
        let names: Vec<_> = items(nodes).iter().map(|node| json!({"nodeName": node["nodeName"]})).collect();
        json!({"nodeStatuses": names})
    });
    for status in nodes.iter().chain([status]) {
        stored = send("replace --subresource=status", &patched(stored, json!({"status": status})))?;
    }
    Ok(())
}

#[test]
fn the_api_server_accepts_every_example() {
    let (server, mut objects) = (ApiServer::empty(), read(Path::new(ROOT).join("examples")));
    let paths = env::var_os("RECKON_CRDS");
    let crds: Vec<_> = paths.iter().flat_map(env::split_paths).flat_map(|it| read(Path::new(ROOT).join(it))).collect();
    objects.retain(|object| is_built_in(object) || crds.iter().any(|crd| is_defined_by(object, crd)));
    assert!(objects.iter().any(is_built_in));
    if !crds.is_empty() {
        assert!(!objects.iter().all(is_built_in), "RECKON_CRDS has the CRD of no example");
        server.create(crds);
        server.wait_for("wait --for condition=Established crd --all");
    }

    let mut names: BTreeSet<_> = objects.iter().filter_map(|it| it["metadata"]["namespace"].as_str()).collect();
    names.remove("default");
    server
        .create(names.iter().map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})));

    let refusal = |object: &Value| {
        let cause = submit(&server, object).err()?;
        Some(format!("{} {}: {cause}", text(&object["kind"]), text(&object["metadata"]["name"])))
    };
    let refusals: Vec<_> = objects.iter().filter_map(refusal).collect();
    assert!(refusals.is_empty(), "{}", refusals.concat());
}
