//! Reads a live cluster into the same [`Input`] as files give. It only ever lists.

mod resources;

pub use resources::Purpose;

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use serde::Deserialize;

use crate::input::Input;
use resources::{Resource, Scope};

/// As kubectl asks for.
const PAGE_SIZE: u32 = 500;
const SPINNER_TICK: Duration = Duration::from_millis(100);

/// Which cluster to read.
#[derive(Clone, Default, clap::Args)]
pub struct Connection {
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
}

pub struct Contents {
    pub input: Input,
    pub gaps: Vec<Gap>,
}

/// A list that the user may not read.
pub struct Gap {
    pub resource: &'static str,
    /// None for the whole cluster.
    namespace: Option<String>,
    loss: &'static str,
}

impl Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place =
            self.namespace.as_ref().map_or("cluster-wide".to_owned(), |name| format!("in the namespace {name:?}"));
        write!(f, "no right to list {} {place}, so {}", self.resource, self.loss)
    }
}

/// With no namespace, all of them. A missing right is an error if the purpose cannot do without it.
pub fn read(connection: &Connection, namespace: Option<&str>, purpose: Purpose) -> Result<Contents> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let config = connection.config().await.context("cannot tell which cluster to read")?;
        let server = config.cluster_url.clone();
        let mut reader = Reader { client: Client::try_from(config)?, input: Input::default(), progress: spinner() };
        let mut gaps = Vec::new();
        for resource in purpose.resources() {
            let mut list = async |namespace: Option<&str>, loss| {
                let listed = reader.list(resource, namespace).await;
                match listed.with_context(|| format!("cannot list {} at {server}", resource.name))? {
                    Listed::Forbidden => {
                        anyhow::Ok(Some(Gap { resource: resource.name, namespace: namespace.map(str::to_owned), loss }))
                    }
                    Listed::Done => Ok(None),
                }
            };
            let namespace = namespace.filter(|_| resource.scope != Scope::Cluster);
            if resource.scope == Scope::Everywhere && namespace.is_some() {
                let Some(gap) = list(None, "nodes may have less room than it seems").await? else { continue };
                gaps.push(gap);
            }
            match list(namespace, resource.loss.unwrap_or("the cluster cannot be read")).await? {
                Some(gap) if resource.loss.is_none() => bail!("{gap}"),
                gap => gaps.extend(gap),
            }
        }
        Ok(Contents { input: reader.input, gaps })
    })
}

/// Draws on standard error if that is a terminal, and leaves nothing behind.
pub(crate) fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(SPINNER_TICK);
    spinner
}

impl Connection {
    async fn config(&self) -> Result<Config> {
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        Ok(match (&self.kubeconfig, &self.context) {
            (Some(path), _) => Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?,
            (None, Some(_)) => Config::from_kubeconfig(&options).await?,
            (None, None) => Config::infer().await?,
        })
    }
}

struct Reader {
    client: Client,
    input: Input,
    progress: ProgressBar,
}

enum Listed {
    Done,
    Forbidden,
}

impl Reader {
    async fn list(&mut self, resource: &Resource, namespace: Option<&str>) -> Result<Listed> {
        #[derive(Deserialize)]
        struct Page {
            metadata: ListMeta,
        }
        let (request, before) = (kube::core::Request::new(resource.path(namespace)), self.input.manifests.len());
        let mut parameters = ListParams::default().limit(PAGE_SIZE);
        loop {
            self.progress.set_message(format!("Reading {}: {}", resource.name, self.input.manifests.len() - before));
            let text = match self.client.request_text(request.list(&parameters)?).await {
                Err(kube::Error::Api(status)) if status.is_forbidden() => return Ok(Listed::Forbidden),
                // A custom kind that is not installed.
                Err(kube::Error::Api(status)) if status.code == 404 && resource.loss.is_some() => {
                    return Ok(Listed::Done);
                }
                text => text?,
            };
            let Page { metadata } = serde_json::from_str(&text)?;
            self.input.add_json(&format!("the cluster's {}", resource.name), text);
            let Some(token) = metadata.continue_.filter(|token| !token.is_empty()) else { return Ok(Listed::Done) };
            parameters = parameters.continue_token(&token);
        }
    }
}
