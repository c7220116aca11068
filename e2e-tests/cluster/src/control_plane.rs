//! Starts etcd, the API server, the scheduler and the controller manager, and ends them on drop.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kube::config::Kubeconfig;
use kube::{Client, Config};
use pod_placement_e2e::{Process, free_ports};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::{Api, eventually, kubelet, pki};

/// The user that `deploy/rbac.yaml` gives its rights to.
pub(crate) const POLICY_SERVER: &str = "system:serviceaccount:kubewarden:policy-server";
const ADMIN: &str = "admin";
const SCHEDULER: &str = "system:kube-scheduler";
const CONTROLLER_MANAGER: &str = "system:kube-controller-manager";

/// Without the node lifecycle controller, which would taint nodes that have no kubelet.
const CONTROLLERS: &str = "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,garbagecollector";
const TLS: [&str; 3] = ["--bind-address=127.0.0.1", "--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key"];
const UNTHROTTLED: [&str; 3] = ["--leader-elect=false", "--kube-api-qps=5000", "--kube-api-burst=5000"];

/// A running control plane. It dereferences to an administrator's [`Api`].
pub struct ControlPlane {
    api: Api,
    scheduler_port: u16,
    access: Access,
    _kubelet: JoinSet<()>,
    _processes: Vec<Process>,
    _folder: TempDir,
}

impl ControlPlane {
    /// With the default admission plugins.
    pub async fn start() -> Result<Self> {
        Self::with_flags(&[]).await
    }

    /// With further admission plugins, separated by commas.
    pub async fn with_plugins(plugins: &str) -> Result<Self> {
        Self::with_flags(&[&format!("--enable-admission-plugins={plugins}")]).await
    }

    /// With further flags for the API server.
    pub async fn with_flags(flags: &[&str]) -> Result<Self> {
        let folder = TempDir::new()?;
        let [etcd_port, peer_port, api_port, scheduler_port] = free_ports()?;
        let access = Access { folder: folder.path().to_owned(), secret: fastrand::u128(..), api_port };
        pki::write(folder.path())?;
        access.write_tokens()?;

        let (etcd, peer) = (format!("http://127.0.0.1:{etcd_port}"), format!("http://127.0.0.1:{peer_port}"));
        let start = |command: &mut Command| Process::start(command, folder.path());
        let mut processes = vec![
            start(Command::new("etcd").args(["--listen-client-urls", &etcd, "--advertise-client-urls", &etcd]).args(
                [
                    format!("--listen-peer-urls={peer}"),
                    format!("--initial-advertise-peer-urls={peer}"),
                    format!("--initial-cluster=default={peer}"),
                    "--unsafe-no-fsync".to_owned(),
                ],
            ))?,
            start(
                Command::new("kube-apiserver")
                    .args(TLS)
                    .args([format!("--etcd-servers={etcd}"), format!("--secure-port={api_port}")])
                    .args(flags)
                    .args([
                        "--advertise-address=127.0.0.1",
                        "--endpoint-reconciler-type=none",
                        "--disable-admission-plugins=TaintNodesByCondition,ServiceAccount",
                        "--enable-priority-and-fairness=false",
                        "--allow-privileged",
                        "--authorization-mode=RBAC",
                        "--token-auth-file=tokens.csv",
                        "--service-account-issuer=test",
                        "--service-account-key-file=accounts.pub",
                        "--service-account-signing-key-file=accounts.key",
                        "--service-cluster-ip-range=10.96.0.0/24",
                    ]),
            )?,
        ];
        let api = access.connect(ADMIN, api_port).await?;
        eventually(|| api.text("/readyz")).await?;

        processes.push(start(
            Command::new("kube-scheduler")
                .args(TLS)
                .args(UNTHROTTLED)
                .args([
                    format!("--secure-port={scheduler_port}"),
                    "--authorization-always-allow-paths=/metrics,/readyz".to_owned(),
                ])
                .arg("--kubeconfig")
                .arg(access.write_kubeconfig(SCHEDULER)?),
        )?);
        processes.push(start(
            Command::new("kube-controller-manager")
                .args(UNTHROTTLED)
                .args([
                    "--secure-port=0",
                    "--use-service-account-credentials",
                    "--controllers",
                    CONTROLLERS,
                    "--kubeconfig",
                ])
                .arg(access.write_kubeconfig(CONTROLLER_MANAGER)?),
        )?);
        let mut kubelet = JoinSet::new();
        kubelet.spawn(kubelet::run(api.clone()));
        let plane = Self { api, scheduler_port, access, _kubelet: kubelet, _processes: processes, _folder: folder };
        eventually(|| plane.scheduler_text("/readyz")).await?;
        Ok(plane)
    }

    /// An administrator's kubeconfig file.
    pub fn kubeconfig(&self) -> Result<PathBuf> {
        self.access.write_kubeconfig(ADMIN)
    }

    /// The CPU time that the scheduler has used so far.
    pub async fn scheduler_cpu_time(&self) -> Result<Duration> {
        let metrics = self.scheduler_text("/metrics").await?;
        let seconds = metrics.lines().find_map(|line| line.strip_prefix("process_cpu_seconds_total "));
        Ok(Duration::from_secs_f64(seconds.context("the scheduler does not report its CPU time")?.parse()?))
    }

    /// Runs kubectl as the administrator, with `input` as its standard input, and fails if it does.
    pub async fn kubectl(&self, arguments: &[&str], input: &Value) -> Result<()> {
        let (mut command, file) = (Command::new("kubectl"), self.access.file("input.json"));
        std::fs::write(&file, input.to_string())?;
        command.env("KUBECONFIG", self.access.write_kubeconfig(ADMIN)?).env("KUBECACHEDIR", self.access.file("cache"));
        command.args(arguments).stdin(std::fs::File::open(file)?);
        let output = tokio::task::spawn_blocking(move || command.output()).await??;
        ensure!(output.status.success(), "kubectl {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    pub(crate) fn access(&self) -> &Access {
        &self.access
    }

    async fn scheduler_text(&self, path: &str) -> Result<String> {
        self.access.connect("", self.scheduler_port).await?.text(path).await
    }
}

impl std::ops::Deref for ControlPlane {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

/// How each user reaches the control plane.
pub(crate) struct Access {
    folder: PathBuf,
    secret: u128,
    pub api_port: u16,
}

impl Access {
    pub fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// An empty user is anonymous.
    pub async fn connect(&self, user: &str, port: u16) -> Result<Api> {
        let kubeconfig: Kubeconfig = serde_json::from_value(self.kubeconfig(user, port))?;
        Ok(Api::new(Client::try_from(Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await?)?))
    }

    pub fn write_kubeconfig(&self, user: &str) -> Result<PathBuf> {
        let path = self.file(format!("{}.kubeconfig", user.replace(':', "-")));
        std::fs::write(&path, self.kubeconfig(user, self.api_port).to_string())?;
        Ok(path)
    }

    fn kubeconfig(&self, user: &str, port: u16) -> serde_json::Value {
        let cluster =
            json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": self.file("ca.crt")});
        json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": (!user.is_empty()).then(|| self.token(user))}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        })
    }

    fn token(&self, user: &str) -> String {
        format!("{user}-{}", self.secret)
    }

    fn write_tokens(&self) -> Result<()> {
        let users = [(ADMIN, ",system:masters"), (SCHEDULER, ""), (CONTROLLER_MANAGER, ""), (POLICY_SERVER, "")];
        let lines = users.map(|(user, group)| format!("{},{user},{user}{group}\n", self.token(user)));
        Ok(std::fs::write(self.file("tokens.csv"), lines.concat())?)
    }
}
