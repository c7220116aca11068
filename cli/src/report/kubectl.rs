//! The commands that mends offer. The report never runs them.

use pod_placement_core::kubernetes::names::DELETION_COST;

use super::survey::Survey;
use super::workload::{Replica, Workload};

pub struct Kubectl<'a> {
    pub survey: &'a Survey<'a>,
    pub workload: &'a Workload<'a>,
}

impl Kubectl<'_> {
    /// None where a rollout would not replace the pods, or an operator would undo it.
    pub fn restart(&self) -> Option<String> {
        let id = &self.workload.id;
        let can_roll = matches!(&*id.kind, "Deployment" | "StatefulSet")
            && !self.workload.is_operators()
            && self.survey.templates.get(id).and_then(|it| it.value().ok()).is_none_or(|object| {
                let (spec, strategy) = (&object["spec"], &object["spec"]["updateStrategy"]);
                spec["paused"] != true
                    && strategy["type"] != "OnDelete"
                    && strategy["rollingUpdate"]["partition"].as_u64().unwrap_or(0) == 0
            });
        self.command(["rollout".into(), "restart".into(), format!("{}/{}", id.kind.to_lowercase(), id.name)])
            .filter(|_| can_roll)
    }

    pub fn delete(&self, replica: &Replica<'_>) -> Option<String> {
        self.command(["delete".into(), format!("pod/{}", replica.name())])
    }

    pub fn set_cost(&self, replica: &Replica<'_>, cost: i64) -> Option<String> {
        let (pod, annotation) = (format!("pod/{}", replica.name()), format!("{DELETION_COST}={cost}"));
        self.command(["annotate".into(), "--overwrite".into(), pod, annotation])
    }

    pub fn uncordon(&self, node: &str) -> Option<String> {
        self.on_cluster(["uncordon", &format!("node/{node}")])
    }

    fn command<const COUNT: usize>(&self, words: [String; COUNT]) -> Option<String> {
        self.on_cluster(words.iter().map(String::as_str).chain(["-n", &self.workload.id.namespace]))
    }

    /// None if a word cannot be shown on one line.
    fn on_cluster<'w>(&'w self, words: impl IntoIterator<Item = &'w str>) -> Option<String> {
        let connection = self.survey.material.connection;
        let kubeconfig = connection.kubeconfig.iter().filter_map(|path| Some(["--kubeconfig", path.to_str()?]));
        let flags = kubeconfig.chain(connection.context.iter().map(|name| ["--context", name])).flatten();
        let command = shlex::try_join(["kubectl"].into_iter().chain(words).chain(flags)).ok()?;
        (!command.contains(char::is_control)).then_some(command)
    }
}
