//! Why a pod has its rules, and why it is Pending.

mod diagnosis;
mod rules;
mod target;
mod text;

pub(crate) use diagnosis::{Diagnosis, Length};

use anyhow::Result;
use pod_placement_core::capacity;
use pod_placement_core::capacity::fit::Attempt;
use pod_placement_core::kubernetes::Object;
use pod_placement_core::{Action, Decision, Request, User, decide};
use serde::Serialize;

use crate::input::{Id, Manifest};
use crate::live::Purpose;
use crate::report::outlook::{CONTROLLER, Cohort, edited};
use crate::report::source::Source;
use crate::report::survey::Survey;
use crate::report::workload::{Replica, Workload};
use crate::{FAILED, Output};
use rules::Rules;
use target::{Found, Target};

/// Each lists every node.
const MOST_DIAGNOSES: usize = 20;

#[derive(clap::Parser)]
#[command(
    after_help = "Exits with 0 if its pods can run, 1 if one is Pending or refused, and 2 on bad input or no access."
)]
pub struct Arguments {
    /// A pod or workload, such as pod/web-0 or deploy/web
    #[arg(value_name = "KIND/NAME")]
    target: Target,
    #[command(flatten)]
    source: Source,
    /// How to print the result
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Explanation {
    #[serde(flatten)]
    id: Id,
    placement: Vec<Alike<Rules>>,
    pending: Vec<Alike<Diagnosis>>,
    /// What could not be seen, or was left out.
    notes: Vec<String>,
}

/// Pods of which the same is true. With none, it is true of pods that are yet to be made.
#[derive(Serialize)]
struct Alike<T> {
    pods: Vec<String>,
    #[serde(flatten)]
    shared: T,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let purpose = arguments.target.built_in().map_or(Purpose::Placement, Purpose::Explanation);
    Survey::take(&arguments.source.load(purpose)?, |survey| {
        let (id, found) = arguments.target.find(survey)?;
        let mut explanation = Explanation::new(id, survey);
        match found {
            Found::Pods(pods) => {
                pods.iter().try_for_each(|(workload, pods)| explanation.add_pods(workload, pods, survey))
            }
            Found::Template(manifest) => explanation.add_template(manifest, survey),
        }?;
        let text = match arguments.output {
            Format::Text => explanation.to_string(),
            Format::Json => serde_json::to_string_pretty(&explanation)? + "\n",
        };
        Ok(Output { text, code: if explanation.is_troubled() { FAILED } else { 0 } })
    })
}

impl Explanation {
    fn new(id: Id, survey: &Survey<'_>) -> Self {
        let material = survey.material;
        let mut notes: Vec<_> = material.gaps.iter().map(ToString::to_string).collect();
        notes.extend(survey.unreadable.iter().map(|omission| format!("left out: {omission}")));
        if survey.site.nodes.is_empty() {
            notes.push("the input has no Nodes, so it is not known where its pods fit".to_owned());
        }
        if material.settings.is_none() {
            notes.push("pass --settings to see whether it is exempt, and what a new pod would get".to_owned());
        }
        Self { id, placement: Vec::new(), pending: Vec::new(), notes }
    }

    fn is_troubled(&self) -> bool {
        self.placement.iter().any(|each| each.shared.is_refused())
            || self.pending.iter().any(|each| !each.shared.fits || each.shared.scheduler.is_some())
    }

    fn add_pods(&mut self, workload: &Workload<'_>, chosen: &[&Replica<'_>], survey: &Survey<'_>) -> Result<()> {
        for mut cohort in Cohort::all(workload, survey.material.settings.as_ref())? {
            cohort.replicas.retain(|replica| chosen.iter().any(|each| each.name() == replica.name()));
            if !cohort.replicas.is_empty() {
                add(&mut self.placement, &cohort.replicas, Rules::of_running(&cohort, survey)?);
            }
        }
        let pending: Vec<_> = chosen.iter().filter(|it| it.is_pending() && !survey.site.nodes.is_empty()).collect();
        for &&replica in pending.iter().take(MOST_DIAGNOSES) {
            add(&mut self.pending, &[replica], Diagnosis::of(replica, survey, Length::Full)?);
        }
        if pending.len() > MOST_DIAGNOSES {
            self.notes.push(format!("only {MOST_DIAGNOSES} of its {} Pending pods were looked at", pending.len()));
        }
        Ok(())
    }

    fn add_template(&mut self, manifest: &Manifest, survey: &Survey<'_>) -> Result<()> {
        let (object, namespace) = (Object::read(manifest.kind(), manifest.json())?, &*manifest.id.namespace);
        let request = Request { namespace, user: User::named(CONTROLLER), action: Action::Create(&object) };
        let decision = match &survey.material.settings {
            Some(settings) => decide(&request, settings, survey.cluster)?,
            None => Decision::default(),
        };
        let kinds = decision.replicas.iter().map(|kind| (kind.ordinal, &kind.edits[..], &kind.overrides[..]));
        let as_written = decision.replicas.is_empty().then_some((object.first_ordinal(), &[][..], &[][..]));
        for (ordinal, edits, overrides) in kinds.chain(as_written) {
            let pod = edited(object.nth_pod(namespace, ordinal)?, edits);
            let ordinal = (decision.replicas.len() > 1).then_some(ordinal);
            add(&mut self.placement, &[], Rules::of_template(&pod, ordinal, overrides, &decision));
            if capacity::can_predict(&pod) && !survey.site.nodes.is_empty() {
                add(&mut self.pending, &[], Diagnosis::new(&Attempt::new(&survey.site, pod, &[]), Length::Full));
            }
        }
        Ok(())
    }
}

fn add<T: PartialEq>(groups: &mut Vec<Alike<T>>, replicas: &[&Replica<'_>], shared: T) {
    let pods = replicas.iter().map(|replica| replica.name().to_owned());
    match groups.iter_mut().find(|group| group.shared == shared) {
        Some(group) => group.pods.extend(pods),
        None => groups.push(Alike { pods: pods.collect(), shared }),
    }
}
