//! One API server for all tests, with the examples in it.

use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use reckon_core::api::{KindsRequest, kinds};
use reckon_tests::world::items;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub const NOW: &str = "--now 2027-01-05T21:00:00Z";
pub const SHOOT: &str = "shoot--shop--prod";
/// In every token, and in every credential that the objects hold.
pub const CREDENTIAL: &str = "made-up";
/// More than a page of them, in the namespace `many`.
pub const FREEZES: usize = 620;

/// Each has a context of its name. All but the first two may do anything.
const USERS: [&str; 4] = ["stranger", "tenant", "admin", "audited"];
const NOT_INSTALLED: [&str; 3] = ["keda.sh", "argoproj.io", "metrics.k8s.io"];

pub static SERVER: LazyLock<ApiServer> = LazyLock::new(ApiServer::start);

pub struct ApiServer {
    pub folder: PathBuf,
    pub port: u16,
    kubectl: PathBuf,
    _keepers: Vec<Child>,
}

/// How a run of the command ended.
#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn find(tool: &str) -> PathBuf {
    let found = Command::new(format!("{ROOT}/tests/tools/find-{tool}")).stderr(Stdio::inherit()).output().unwrap();
    assert!(found.status.success(), "there is no {tool}");
    String::from_utf8(found.stdout).unwrap().trim().into()
}

/// Nothing drops a static, so a shell kills the program when this process ends and closes its input.
fn keep_running(program: &Path, arguments: &str, folder: &Path, afterwards: &str) -> Child {
    let script = format!(r#""$@" >> servers.log 2>&1 & cat; kill -9 $!; wait; {afterwards}"#);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).arg(program).args(arguments.split_whitespace()).current_dir(folder);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

impl ApiServer {
    fn start() -> Self {
        let server = Self::empty();
        server.fill();
        server
    }

    /// Another server, without CRDs or objects.
    pub fn empty() -> Self {
        let (programs, [client, peer, port]) = (find("api-server"), [(); 3].map(|()| free_port()));
        let server =
            Self { folder: TempDir::new().unwrap().keep(), port, kubectl: find("kubectl"), _keepers: Vec::new() };
        let group = |at| if at < 2 { "nobody" } else { "system:masters" };
        let tokens =
            USERS.iter().enumerate().map(|(at, user)| format!("{CREDENTIAL}-{user},{user},{at},{}\n", group(at)));
        server.write("tokens.csv", &tokens.collect::<String>());
        let rules = json!([{"level": "Metadata", "users": ["audited"]}]);
        server.write(
            "audit.json",
            &json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}).to_string(),
        );
        let contexts = USERS.map(|user| (user, server.cluster(), json!({"token": format!("{CREDENTIAL}-{user}")})));
        server.write("kubeconfig", &kubeconfig("admin", &contexts));
        server.write("token", &format!("{CREDENTIAL}-admin\n"));
        server.write("first", &kubeconfig("", &[("from-file", server.cluster(), json!({"tokenFile": "token"}))]));

        let etcd = format!(
            "--data-dir etcd --unsafe-no-fsync --listen-peer-urls http://127.0.0.1:{peer}
             --listen-client-urls http://127.0.0.1:{client} --advertise-client-urls http://127.0.0.1:{client}"
        );
        let api = format!(
            "--etcd-servers http://127.0.0.1:{client} --bind-address 127.0.0.1 --secure-port {port} --cert-dir certs
             --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24
             --service-account-key-file certs/apiserver.key --service-account-signing-key-file certs/apiserver.key
             --service-account-issuer https://127.0.0.1 --disable-admission-plugins ServiceAccount
             --token-auth-file tokens.csv --authorization-mode RBAC --audit-policy-file audit.json --audit-log-path audit.log"
        );
        let keepers = vec![
            keep_running(&programs.join("etcd"), &etcd, &server.folder, r#"sleep 1; rm -r "$PWD""#),
            keep_running(&programs.join("kube-apiserver"), &api, &server.folder, ""),
        ];
        let server = Self { _keepers: keepers, ..server };
        server.wait_for("get --raw /readyz");
        server
    }

    pub fn wait_for(&self, arguments: &str) {
        let works = |_| {
            thread::sleep(Duration::from_millis(200));
            self.run(&self.kubectl, arguments, "").status == 0
        };
        assert!((0..900).any(works), "{arguments}: {}", self.read("servers.log"));
    }

    fn fill(&self) {
        let known = kinds(&KindsRequest::default()).unwrap().kinds;
        let custom = known.iter().filter(|kind| kind.group.contains('.') && !NOT_INSTALLED.contains(&&*kind.group));
        // Without a status subresource, an object is stored with the status that it is given.
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        self.create(custom.map(|kind| {
            json!({
                "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                "metadata": {
                    "name": format!("{}.{}", kind.plural, kind.group),
                    "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"},
                },
                "spec": {
                    "group": kind.group, "scope": if kind.namespaced { "Namespaced" } else { "Cluster" },
                    "names": {"kind": kind.kind, "plural": kind.plural},
                    "versions": [{"name": kind.version, "served": true, "storage": true, "schema": schema}],
                },
            })
        }));
        self.wait_for("wait --for condition=Established crd --all");

        let examples = "worker latency bootstrap/seed.yaml bootstrap/storefront.yaml upgrade/cluster.yaml \
                        upgrade/schedule.yaml usage/deployment.yaml usage/hpa.yaml maintenance";
        let paths: Vec<_> = examples.split(' ').map(|path| format!("{ROOT}/examples/{path}").into()).collect();
        let objects = serde_json::to_value(reckon_cli::read_manifests(&paths).unwrap()).unwrap();
        let objects: Vec<_> = items(&objects).iter().cloned().map(with_credential).chain(extras()).collect();
        let mut names: Vec<_> = objects.iter().filter_map(|object| object["metadata"]["namespace"].as_str()).collect();
        names.sort();
        names.dedup();
        self.create(
            names.iter().map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})),
        );
        self.create(objects.iter().cloned());
    }

    /// Several at a time, since kubectl holds itself to a few requests a second.
    pub fn create(&self, objects: impl IntoIterator<Item = Value>) {
        let objects: Vec<_> = objects.into_iter().collect();
        reckon_live::several_at_once(8, &objects.chunks(250).collect::<Vec<_>>(), |some| {
            let list = json!({"apiVersion": "v1", "kind": "List", "items": some}).to_string();
            let run = self.run(&self.kubectl, "create --validate=false -f -", &list);
            assert_eq!(run.status, 0, "{}", run.err);
        });
    }

    /// The entry of a kubeconfig.
    pub fn cluster(&self) -> Value {
        let authority = self.folder.join("certs/apiserver.crt");
        json!({"server": format!("https://127.0.0.1:{}", self.port), "certificate-authority": authority})
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.folder.join(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap_or_default()
    }

    /// No run may print a credential, unless it warns of that.
    pub fn reckon(&self, arguments: &str) -> Run {
        let run = self.run(Path::new(env!("CARGO_BIN_EXE_reckon")), arguments, "");
        let is_shown = run.out.contains(CREDENTIAL) && !run.err.contains("may hold credentials");
        assert!(!is_shown && !run.err.contains(CREDENTIAL), "{run:?}");
        run
    }

    pub fn kubectl(&self, arguments: &str) -> Run {
        self.run(&self.kubectl, arguments, "")
    }

    pub fn kubectl_on(&self, arguments: &str, object: &Value) -> Run {
        self.run(&self.kubectl, &format!("{arguments} -f -"), &object.to_string())
    }

    /// Serves the API without TLS and as the administrator, on this port, for as long as the result is kept.
    pub fn kubectl_proxy(&self, port: u16) -> Child {
        let arguments = format!("proxy --kubeconfig kubeconfig --address 127.0.0.1 --port {port}");
        let keeper = keep_running(&self.kubectl, &arguments, &self.folder, "");
        self.wait_for(&format!("--server http://127.0.0.1:{port} --kubeconfig /dev/null get --raw /readyz"));
        keeper
    }

    /// In an environment of its own, so that it finds no other cluster and no proxy.
    pub fn run(&self, program: &Path, arguments: &str, input: &str) -> Run {
        let path = format!("{}:{}", self.folder.display(), env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.folder).env_clear();
        command.env("PATH", path).env("HOME", &self.folder).env("KUBECONFIG", "missing:first:kubeconfig");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: status.code().unwrap(), out, err }
    }
}

/// Each context with its cluster and its user.
pub fn kubeconfig(current: &str, contexts: &[(&str, Value, Value)]) -> String {
    let each = |entry: &dyn Fn(&(&str, Value, Value)) -> Value| contexts.iter().map(entry).collect::<Value>();
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": current,
        "clusters": each(&|(name, cluster, _)| json!({"name": name, "cluster": cluster})),
        "users": each(&|(name, _, user)| json!({"name": name, "user": user})),
        "contexts": each(&|(name, ..)| json!({"name": name, "context": {"cluster": name, "user": name}})),
    });
    config.to_string()
}

/// No example holds a credential, and the tests need one in a field that no answer depends on.
fn with_credential(mut object: Value) -> Value {
    if object["metadata"]["name"] == "machine-controller-webhook" {
        object["spec"]["template"]["spec"]["containers"][0]["env"] = json!([{"name": "PIN", "value": CREDENTIAL}]);
    }
    object
}

fn extras() -> impl Iterator<Item = Value> {
    let secret = json!({
        "apiVersion": "v1", "kind": "Secret", "stringData": {"userData": CREDENTIAL},
        "metadata": {
            "namespace": SHOOT, "name": "old-class", "labels": {"gardener.cloud/purpose": "machineclass"},
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": CREDENTIAL},
        },
    });
    let freeze = |number| {
        json!({
            "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeSuspensionWindow",
            "metadata": {"namespace": "many", "name": format!("freeze-{number}")},
            "spec": {"start": "2020-01-01T00:00:00Z", "end": "2020-01-02T00:00:00Z", "reason": "over"},
        })
    };
    (0..FREEZES).map(freeze).chain([secret])
}
