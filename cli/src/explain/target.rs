//! `KIND/NAME`, and what it names.

use std::collections::BTreeSet;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};
use pod_placement_core::kubernetes::Kind;
use pod_placement_core::message::{Quoted, examples, plural};

use crate::input::{Id, Manifest};
use crate::report::survey::Survey;
use crate::report::workload::{Replica, Workload};

/// As kubectl has them.
const SHORT_NAMES: [(Kind<'static>, &str); 8] = [
    (Kind::Pod, "po"),
    (Kind::Deployment, "deploy"),
    (Kind::StatefulSet, "sts"),
    (Kind::DaemonSet, "ds"),
    (Kind::ReplicaSet, "rs"),
    (Kind::ReplicationController, "rc"),
    (Kind::Job, "job"),
    (Kind::CronJob, "cj"),
];

#[derive(Clone)]
pub struct Target {
    /// In lower case, and without an API group.
    kind: String,
    name: String,
}

pub enum Found<'a> {
    /// Each workload that has some of the pods, and those pods.
    Pods(Vec<(&'a Workload<'a>, Vec<&'a Replica<'a>>)>),
    /// A workload that has no pods.
    Template(&'a Manifest),
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/').filter(|(kind, name)| !kind.is_empty() && !name.is_empty());
        let (kind, name) = parts.context("write a kind and a name, such as pod/web-0 or deploy/web")?;
        Ok(Self { kind: kind.split_once('.').map_or(kind, |(kind, _)| kind).to_lowercase(), name: name.to_owned() })
    }
}

impl Target {
    pub fn built_in(&self) -> Option<Kind<'static>> {
        SHORT_NAMES.iter().find(|(kind, short)| self.kind == *short || self.spells(kind.name())).map(|it| it.0)
    }

    pub fn find<'a>(&self, survey: &'a Survey<'a>) -> Result<(Id, Found<'a>)> {
        let (mut ids, mut pods) = (BTreeSet::new(), Vec::new());
        for workload in &survey.workloads {
            let is_named = |replica: &&'a Replica<'a>| {
                let own = [&replica.manifest.id, &replica.owner, &workload.id];
                let named = own.into_iter().chain(&replica.manifest.controller).find(|id| self.names(id));
                ids.extend(named);
                named.is_some()
            };
            let named: Vec<_> = workload.replicas.iter().copied().filter(is_named).collect();
            pods.extend((!named.is_empty()).then_some((workload, named)));
        }
        ids.extend(survey.templates.keys().filter(|id| self.names(id)));

        let (kind, name) = (self.kind_name(), Quoted(&self.name));
        match Vec::from_iter(ids)[..] {
            [id] if pods.is_empty() => Ok((id.clone(), Found::Template(survey.templates[id]))),
            [id] => Ok((id.clone(), Found::Pods(pods))),
            [] if survey.material.input.manifests.iter().any(|each| self.names(&each.id))
                && survey.material.namespace.is_none() =>
            {
                bail!("the {kind} {name} has finished, cannot be read, or makes no pods")
            }
            [] => {
                let place = survey
                    .material
                    .namespace
                    .map_or("any namespace".to_owned(), |it| format!("the namespace {}", Quoted(it)));
                bail!("there is no live {kind} {name} in {place}")
            }
            ref several => {
                let namespaces = examples(several.iter().map(|id| Quoted(&id.namespace)));
                bail!("there is a {kind} {name} in each of the namespaces {namespaces}; choose one with -n")
            }
        }
    }

    fn kind_name(&self) -> &str {
        self.built_in().map_or(&self.kind, Kind::name)
    }

    fn names(&self, id: &Id) -> bool {
        id.name == self.name && (id.kind == self.kind_name() || self.spells(&id.kind))
    }

    fn spells(&self, kind: &str) -> bool {
        self.kind.eq_ignore_ascii_case(kind) || self.kind.eq_ignore_ascii_case(&plural(kind))
    }
}
