//! Runs one workload, and each kind of pod that it would create, through the policy.

use anyhow::Result;
use pod_placement_core::kubernetes::Kind;
use pod_placement_core::{Cluster, Exemption, Severity};
use serde_json::{Value, json};

use super::capacity::{self, NodeCheck};
use super::outcome::{Admitted, Change, Outcome, Replica, Standing};
use crate::input::Manifest;
use crate::request::{self, kind_of, template_of, text};
use crate::settings::Loaded;
use crate::{Judge, Native, Question, Verdict, diff};

/// No exemption is likely to name this user.
const AUTHOR: &str = "pod-placement:preview";

/// One set of settings, over one cluster.
pub struct Examiner<'a> {
    in_force: Loaded,
    cluster: &'a (dyn Cluster + Sync),
    other_judge: Option<Box<dyn Judge>>,
    /// None without Nodes.
    node_check: Option<NodeCheck<'a>>,
}

/// A workload's standing, and its pods: one for each kind of replica.
struct Examined {
    standing: Standing,
    pods: Vec<(Admitted, Verdict)>,
}

impl<'a> Examiner<'a> {
    pub fn new(loaded: &Loaded, cluster: &'a (dyn Cluster + Sync)) -> Result<Self> {
        let (in_force, node_check) = match cluster.nodes() {
            Ok(_) => (loaded.changed(|_| ())?, Some(NodeCheck::new(loaded, cluster)?)),
            // The summary says once what the policy would say of every workload.
            Err(_) => (loaded.changed(capacity::turn_off)?, None),
        };
        Ok(Self { in_force, cluster, other_judge: None, node_check })
    }

    pub fn asking(self, other_judge: impl FnOnce(&Loaded) -> Result<Option<Box<dyn Judge>>>) -> Result<Self> {
        Ok(Self { other_judge: other_judge(&self.in_force)?, ..self })
    }

    /// With `earlier`, each diff starts from the pod as that leaves it.
    pub fn outcome(&self, manifest: &Manifest, earlier: Option<&Self>) -> Result<Outcome> {
        let (object, namespace) = (&manifest.value()?, &*manifest.id.namespace);
        request::check_shape(object)?;
        let Examined { standing, pods } = self.examine(object, namespace)?;

        let (mut change, mut replicas) = (None, Vec::new());
        for (index, (pod, verdict)) in pods.into_iter().enumerate() {
            let kind = standing.kinds.get(index);
            let start = match earlier {
                Some(earlier) => earlier.admit(object, namespace, kind.map(|&(ordinal, _)| ordinal))?.0.placed,
                None => pod.written,
            };
            let own = Change { patch: verdict.patch, diff: diff::placement(&start["spec"], &pod.placed["spec"])? };
            if let Some(&(ordinal, count)) = kind {
                replicas.push(Replica { ordinal, count, overrides: verdict.decision.overrides, change: own.clone() });
            }
            change.get_or_insert(own);
        }
        Ok(Outcome {
            id: manifest.id.clone(),
            origin: manifest.origin.clone(),
            standing,
            change: change.unwrap_or_default(),
            replicas,
            before: earlier.map(|earlier| earlier.examine(object, namespace)).transpose()?.map(|it| it.standing),
        })
    }

    fn examine(&self, object: &Value, namespace: &str) -> Result<Examined> {
        let old = old_version(object);
        let question = Question { object, old: old.as_ref(), namespace, user: Some(AUTHOR), ordinal: None };
        let own = (kind_of(object) != Kind::Pod).then(|| self.ask(&question)).transpose()?;
        let own = own.filter(|verdict| verdict.decision.exemption != Some(Exemption::Owned));

        let kinds = own.iter().flat_map(|verdict| &verdict.decision.replicas).map(|kind| (kind.ordinal, kind.count));
        let kinds = Some(kinds.collect::<Vec<_>>()).filter(|kinds| kinds.len() > 1).unwrap_or_default();
        let pods = match &kinds[..] {
            [] => vec![self.admit(object, namespace, None)?],
            _ => kinds.iter().map(|kind| self.admit(object, namespace, Some(kind.0))).collect::<Result<_>>()?,
        };
        let refused_pod = pods.iter().map(|(_, verdict)| verdict).find(|verdict| verdict.refusal.is_some());
        let speaker = own.as_ref().unwrap_or(&pods[0].1);
        let mut standing = Standing {
            overrides: speaker.decision.overrides.clone(),
            exempt: speaker.decision.exemption.clone(),
            warnings: speaker.warnings.clone(),
            refusal: speaker.refusal.clone(),
            pods_refused: refused_pod.is_some() && kind_of(object) != Kind::DaemonSet,
            no_node: None,
            findings: speaker.decision.findings.clone(),
            kinds,
            on_nodes: Vec::new(),
        };
        if let (None, Some(pod)) = (&standing.refusal, refused_pod) {
            standing.refusal.clone_from(&pod.refusal);
            standing
                .findings
                .extend(pod.decision.findings.iter().filter(|it| it.severity == Severity::Refusal).cloned());
        }
        let has_more_pods = refused_pod.is_none() && standing.exempt.is_none() && !is_finished(object);
        if let Some(check) = self.node_check.as_ref().filter(|_| has_more_pods) {
            let pods = pods.iter().map(|(pod, _)| pod);
            let found = check.run(&question, own.as_ref().map(|verdict| &verdict.decision), pods)?;
            standing.no_node = found.no_node.as_ref().map(ToString::to_string);
            standing.findings.extend(found.no_node);
            standing.on_nodes = found.findings;
        }
        Ok(Examined { standing, pods })
    }

    /// Asks about the object that the policy would edit. With no ordinal, that is the first pod.
    fn admit(&self, object: &Value, namespace: &str, ordinal: Option<u32>) -> Result<(Admitted, Verdict)> {
        let kind = kind_of(object);
        // A DaemonSet's pods pass untouched.
        let (mut edited, old) = match kind {
            Kind::DaemonSet => (object.clone(), old_version(object)),
            _ => (request::with_runtime_class(request::nth_pod(object, ordinal)?, self.cluster), None),
        };
        let verdict = self.ask(&Question {
            object: &edited,
            old: old.as_ref(),
            namespace,
            // A stored Pod has the scheduler's nodeName, which only an audit believes.
            user: Some(AUTHOR).filter(|_| !(kind == Kind::Pod && request::is_stored(object))),
            ordinal: match kind {
                Kind::Pod | Kind::DaemonSet => None,
                _ => ordinal.or_else(|| Some(request::first_ordinal(object))),
            },
        })?;
        let written = template_of(&edited).clone();
        json_patch::patch(&mut edited, &verdict.patch)?;
        let placed = if kind == Kind::DaemonSet { template_of(&edited).clone() } else { edited };
        Ok((Admitted { written, placed }, verdict))
    }

    fn ask(&self, question: &Question<'_>) -> Result<Verdict> {
        let native = Native { settings: &self.in_force.settings, cluster: self.cluster };
        self.other_judge.as_deref().unwrap_or(&native).judge(question)
    }
}

/// A workload that is already in the cluster next meets the policy when its template changes, as in a restart.
fn old_version(object: &Value) -> Option<Value> {
    let kind = kind_of(object);
    let mut old = (kind != Kind::Pod && request::is_stored(object)).then(|| object.clone())?;
    let template = kind.template_path().iter().fold(&mut old, |value, key| &mut value[key]);
    template["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"] = json!("before");
    Some(old)
}

fn is_finished(object: &Value) -> bool {
    let status = &object["status"];
    let is_end = |each: &Value| ["Complete", "Failed"].contains(&text(&each["type"])) && each["status"] == "True";
    match kind_of(object) {
        Kind::Pod => ["Succeeded", "Failed"].contains(&text(&status["phase"])),
        Kind::Job => status["conditions"].as_array().is_some_and(|conditions| conditions.iter().any(is_end)),
        _ => false,
    }
}
