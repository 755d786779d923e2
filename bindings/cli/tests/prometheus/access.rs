//! Log-ins, certificates and flags. No credential is printed.

use std::process::Command;
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use crate::proxy::{Proxy, Reaction};
use crate::server::Prometheus;
use crate::shop::Shop;
use crate::test_dir::{EXAMPLES, TestDir};

#[test]
fn credentials_reach_the_server_and_nothing_else() {
    let shop = Shop::open();
    let replay = |url: &str| format!("replay -f db.json {}", shop.from(url, 1));
    shop.dir.write("token", "s3cret-token\n");
    shop.dir.write("headers", "# the tenant\nX-Scope-OrgID: s3cret-tenant\n\n");
    let files = "--prometheus-token-file token --prometheus-header-file headers";
    let proxy = Proxy::start(&shop.prometheus, |_| Reaction::Pass);
    let printed = shop.dir.run(&format!("{} {files}", replay(&format!("{}/store/?key=s3cret-key", proxy.url()))));
    assert!(
        printed.status.success()
            && !String::from_utf8([printed.stdout, printed.stderr].concat()).unwrap().contains("s3cret")
    );
    assert_eq!(proxy.requests().len(), 3);
    for request in proxy.requests() {
        assert!(request.head.starts_with("POST /store/api/v1/query_range?key=s3cret-key HTTP/1.1"), "{}", request.head);
        assert!(request.head.contains("authorization: Bearer s3cret-token\r\n"));
        assert!(request.head.contains("x-scope-orgid: s3cret-tenant\r\n"));
    }

    let echo = Proxy::start(&shop.prometheus, |request| Reaction::Answer("401 Unauthorized", request.head.clone()));
    let refusal = shop.refusal(&format!("{} {files}", replay(&format!("{}?key=s3cret-key", echo.url()))));
    assert!(refusal.contains("Bearer [hidden]") && !refusal.contains("s3cret"), "{refusal}");
    let refusal = shop.refusal(&replay(&format!("http://me:s3cret%2F@{}", echo.address)));
    // The Base64 of me:s3cret/
    let pair = "bWU6czNjcmV0Lw==";
    assert!(echo.requests()[1].head.contains(&format!("authorization: Basic {pair}\r\n")));
    assert!(!refusal.contains("s3cret") && !refusal.contains(pair), "{refusal}");

    let printed = Command::new(env!("CARGO_BIN_EXE_reckon"))
        .args([
            "recommend",
            "-f",
            &format!("{EXAMPLES}/usage/deployment.yaml"),
            "--period=1h",
            "--prometheus",
            &echo.url(),
        ])
        .envs([("RECKON_PROMETHEUS_TOKEN", "s3cret-token"), ("RECKON_PROMETHEUS_HEADERS", "A: s3cret-a\nB: 2")])
        .output()
        .unwrap();
    let head = &echo.requests()[2].head;
    assert!(
        ["Bearer s3cret-token\r\n", "\na: s3cret-a\r\n", "\nb: 2\r\n"].iter().all(|it| head.contains(it)),
        "{head}"
    );
    assert!(!String::from_utf8(printed.stderr).unwrap().contains("s3cret"));
}

#[test]
fn a_certificate_is_trusted_only_with_its_authority() {
    let folder = TempDir::new().unwrap();
    let make = |name: &str, more: &str| {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
        let arguments = format!("req -x509 {key} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}");
        let made = Command::new("openssl").args(arguments.split_whitespace()).current_dir(&folder).output().unwrap();
        assert!(made.status.success(), "{made:?}");
    };
    make("ca", "");
    make("other", "");
    make("server", "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE");
    let path = folder.path().display();
    let config = format!("tls_server_config: {{cert_file: {path}/server.pem, key_file: {path}/server.key}}");
    std::fs::write(folder.path().join("web.yml"), config).unwrap();
    let prometheus = Prometheus::spawn(&[&format!("--web.config.file={path}/web.yml")]);

    let dir = TestDir::with("usage");
    let recommend = format!("recommend -f deployment.yaml --period 1h --prometheus https://{}", prometheus.address);
    let trusting = |name| dir.transcript(&[&format!("{recommend} --prometheus-ca-file {path}/{name}.pem")]);
    let has_answered = |_| {
        thread::sleep(Duration::from_millis(100));
        trusting("ca").contains("it has no usage of these workloads")
    };
    assert!((0..60).any(has_answered), "{}", trusting("ca"));
    let refusal = trusting("other");
    assert!(refusal.contains("its certificate is not trusted") && refusal.ends_with(")\n[2]\n"), "{refusal}");
}

#[test]
fn a_slip_is_named_before_anything_is_sent() {
    let shop = Shop::open();
    let proxy = Proxy::start(&shop.prometheus, |_| Reaction::Pass);
    let (url, address) = (proxy.url(), &proxy.address);
    shop.dir.write("token", "s3cret");
    shop.dir.write("two", "s3cret s3cret");
    shop.dir.write("none.json", r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#);
    let slips = [
        (format!("me:s3cret@{address}"), "--prometheus: must be a URL"),
        (format!("{url}/s3cret@{address}"), "--prometheus: has an @ after its host"),
        (format!("{url}s3cret"), "--prometheus: must be a URL"),
        (
            format!("http://me:s3cret@{address} --prometheus-token-file token"),
            "token: conflicts with other credentials",
        ),
        (format!("{url} --prometheus-token-file two"), "two: must contain only a token"),
        (format!("{url} --prometheus-token-file absent"), "absent: "),
        (format!("{url} --prometheus-header-file token"), "token: line 1: must be a header"),
        (format!("{url} --prometheus-ca-file token"), "token: contains no PEM certificate"),
        (format!("{url} --prometheus-label a-b=c"), "--prometheus-label: \"a-b\" is not the name"),
        (format!("{url} --prometheus-label a=b --prometheus-label a=c"), "--prometheus-label: a is given twice"),
        (format!("{url} --step 0s"), "--step: must be whole seconds"),
        (format!("{url} --period 100000h"), "--period: "),
    ];
    for (flags, cause) in slips {
        let refusal = shop.refusal(&format!("replay -f db.json --prometheus {flags}"));
        assert!(refusal.starts_with(&format!("error: {cause}")) && !refusal.contains("s3cret"), "{refusal}");
    }
    assert!(shop.refusal(&format!("recommend -f none.json --prometheus {url}")).contains("there is no Deployment"));
    for flags in [&format!("--prometheus {url} --usage token"), "--period 1h --usage token", "--period 1h"] {
        let text = shop.dir.transcript(&[&format!("replay -f db.json {flags}")]);
        assert!(text.contains("Usage:") && text.ends_with("[2]\n"), "{text}");
    }
    let text = shop.dir.transcript(&["recommend -f db.json"]);
    assert!(text.contains("not provided:\n  <--prometheus <URL>|--usage"), "{text}");
    assert_eq!(proxy.requests().len(), 0);
}
