//! Servers that are slow, busy, gone or not what they should be.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::api_server::{CREDENTIAL, FREEZES, NOW, ROOT, Run, SERVER, SHOOT, free_port, kubeconfig};
use crate::proxy::{Proxy, reply};

const LIST: &str = "/namespaces/many/upgradesuspensionwindows?";

fn dump_freezes(proxy: &Proxy) -> (Run, usize) {
    let run = SERVER.reckon(&format!("dump --for calendar -n many {NOW} {}", proxy.flag));
    let freezes = run.out.matches(r#""name": "freeze-"#).count();
    (run, freezes)
}

/// Gives this reply to the first few requests that hold the text.
fn failing(times: usize, with: &'static str, reply: Option<String>) -> Proxy {
    let mut replies = std::iter::repeat_n(reply, times);
    Proxy::new(move |head| head.contains(with).then(|| replies.next()).flatten().flatten())
}

#[test]
fn a_list_is_paged_and_starts_over_when_its_token_expires() {
    for (expiries, requests, found, status) in [(0, 2, FREEZES, 0), (2, 6, FREEZES, 0), (100, 8, 0, 2)] {
        let proxy = failing(expiries, "continue=", reply("410 Gone", "{}"));
        let (run, freezes) = dump_freezes(&proxy);
        assert_eq!((proxy.requests(LIST).len(), freezes, run.status), (requests, found, status), "{}", run.err);
    }
}

#[test]
fn it_waits_as_long_as_a_busy_server_says() {
    let mut times = Vec::new();
    let proxy = Proxy::new(move |head| {
        times.extend(head.contains(LIST).then(Instant::now));
        match times[..] {
            [_] if head.contains(LIST) => reply("429 Too Many Requests\r\nretry-after: 2", ""),
            [first, second] if second - first < Duration::from_secs(2) => reply("400 Too Early", ""),
            _ => None,
        }
    });
    assert_eq!(dump_freezes(&proxy).1, FREEZES);
    assert_eq!(proxy.requests(LIST).len(), 3);
}

#[test]
fn a_passing_fault_is_tried_again_and_a_lasting_one_is_no_empty_list() {
    let cut = Some("HTTP/1.1 200 OK\r\ncontent-length: 90\r\n\r\n{".to_owned());
    for fault in [reply("503 Service Unavailable", ""), cut.clone()] {
        assert_eq!(dump_freezes(&failing(2, LIST, fault)).1, FREEZES);
    }
    for (fault, cause) in [
        (reply("503 Service Unavailable", ""), "the server answers 503"),
        (reply("429 Too Many Requests\r\nretry-after: 0", ""), "the server answers 429"),
        (reply("429 Too Many Requests\r\nretry-after: 86400", ""), "the server answers 429"),
        (reply("404 Not Found", ""), "the server does not have it"),
        (reply("200 OK", "<html>Sign in</html>"), "not from a Kubernetes API server"),
        (reply("200 OK", r#"{"kind": "Status", "metadata": {}}"#), "not from a Kubernetes API server"),
        (reply("200 OK", r#"{"items": [], "metadata": {"continue": "again"}}"#), "not from a Kubernetes API server"),
        (cut, "its reply broke off"),
    ] {
        let (run, _) = dump_freezes(&failing(100, LIST, fault));
        assert!(run.status == 2 && run.err.contains(cause), "{cause}: {run:?}");
    }
}

#[test]
fn an_edit_for_a_kind_that_is_not_installed_is_not_taken_for_a_new_cluster() {
    let proxy = failing(100, "GET /apis ", reply("200 OK", r#"{"groups": []}"#));
    for command in ["diff", "check -f", "dump -f"] {
        let run = SERVER.reckon(&format!("{command} {ROOT}/examples/worker/shoot.yaml {}", proxy.flag));
        assert!(run.status == 2 && run.err.contains("this cluster does not have the kind"), "{run:?}");
    }
    assert_eq!(SERVER.reckon(&format!("plan -A {}", proxy.flag)).status, 0);
}

#[test]
fn a_cluster_that_cannot_be_read_gives_one_line_and_hides_no_other() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let at =
        |port| json!({"server": format!("https://me:{CREDENTIAL}@127.0.0.1:{port}"), "insecure-skip-tls-verify": true});
    let token = |user: &str| json!({"token": format!("{CREDENTIAL}-{user}")});
    let plugin = |name: &str, script: &str| {
        SERVER.write(name, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(SERVER.folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": name, "interactiveMode": "Never"}})
    };
    let credential =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": token("admin")});
    let misnamed = reckon_tests::world::patched(SERVER.cluster(), json!({"tls-server-name": "other.invalid"}));
    let contexts = [
        ("plugin", SERVER.cluster(), plugin("login", &format!("echo '{credential}'"))),
        ("gone", at(free_port()), token("admin")),
        ("silent", at(silent.local_addr().unwrap().port()), token("admin")),
        ("bare", json!({"server": format!("127.0.0.1:{}", SERVER.port)}), token("admin")),
        ("misnamed", misnamed, token("admin")),
        ("expired", SERVER.cluster(), token("yesterday")),
        ("anonymous", SERVER.cluster(), json!({})),
        ("failing", SERVER.cluster(), plugin("failing", &format!("echo {CREDENTIAL}; exit 3"))),
        ("garbled", SERVER.cluster(), plugin("garbled", &format!("echo '[{CREDENTIAL}'"))),
        ("waiting", SERVER.cluster(), plugin("waiting", "sleep 20")),
    ];
    SERVER.write("faulty", &kubeconfig("plugin", &contexts));
    let question = format!("plan --kubeconfig faulty -n {SHOOT} {NOW} --request-timeout");
    let causes = [
        "cannot be reached (Connection refused",
        "no answer within 3s",
        "must begin with https://",
        "its certificate is not trusted",
        "it does not accept the credentials",
        "this user may not read anything",
        "cannot log in: the plugin failing ended with exit status: 3",
        "cannot log in: the plugin gave no credential",
        "the log-in plugin: no answer within 3s",
    ];
    for ((name, ..), cause) in contexts[1..].iter().zip(causes) {
        let timeout = if cause.contains("within") { 3 } else { 60 };
        let run = SERVER.reckon(&format!("{question} {timeout} --context {name}"));
        assert_eq!((run.status, &*run.out, run.err.lines().count()), (2, "", 1), "{name}: {run:?}");
        assert!(run.err.starts_with(&format!("error: context {name}: ")) && run.err.contains(cause), "{}", run.err);
    }
    let fleet = SERVER.reckon(&format!("{question} 60 --context gone --context plugin --context expired"));
    assert_eq!((fleet.status, fleet.err.lines().count()), (2, 2));
    assert!(fleet.out.contains("pool web has a new hash") && fleet.out.contains("There is no answer for gone"));
}

#[test]
fn a_broken_kubeconfig_is_not_quoted() {
    SERVER.write("broken", &format!("users:\n- name: me\n  user:\n    token: {CREDENTIAL}\n   oops: [\n"));
    let run = SERVER.reckon("why --kubeconfig broken");
    assert!(run.status == 2 && run.err.starts_with("error: broken: cannot be read as a kubeconfig at line"), "{run:?}");
}

#[test]
fn a_log_in_that_expires_on_the_way_ends_the_reading() {
    let proxy = failing(100, "limit=", reply("401 Unauthorized", ""));
    let run = SERVER.reckon(&format!("plan -A {}", proxy.flag));
    assert_eq!((run.status, &*run.out, run.err.lines().count()), (2, "", 1), "{run:?}");
    assert!(proxy.requests("limit=").len() <= 4, "only those that were under way");
}

#[test]
fn merged_kubeconfigs_and_token_files_mean_what_they_mean_to_kubectl() {
    let question = format!("plan --live -n {SHOOT} {NOW}");
    for more in ["", "--context from-file"] {
        assert_eq!(SERVER.reckon(&format!("{question} {more}")).status, 0);
    }
}
