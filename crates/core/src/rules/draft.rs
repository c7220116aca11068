//! A pod while the rules work on it. Each rule sees what those before it added.

use crate::Finding;
use crate::edit::{Change, Edit};
use crate::kubernetes::Pod;
use crate::record::{self, RECORD};
use crate::settings::{EffectiveSettings, Source};

/// The API server's limit on all of an object's annotations.
const LARGEST_ANNOTATIONS: usize = 256 << 10;
/// For the annotations that a pod may yet get when it is bound.
const ROOM_TO_LEAVE: usize = 1 << 10;

pub struct Draft<'a, 's> {
    pub pod: Pod<'a>,
    pub settings: &'s EffectiveSettings<'s>,
    edits: Vec<Edit>,
    findings: Vec<Finding>,
    /// The lines that the record is to have.
    pub record: Vec<String>,
    record_changed: bool,
}

/// A pod as the scheduler will see it, and how it came to be so.
pub struct Placed<'a> {
    pub pod: Pod<'a>,
    pub edits: Vec<Edit>,
    pub findings: Vec<Finding>,
}

impl<'a, 's> Draft<'a, 's> {
    pub fn new(pod: Pod<'a>, settings: &'s EffectiveSettings<'s>) -> Self {
        Self { pod, settings, edits: Vec::new(), findings: Vec::new(), record: Vec::new(), record_changed: false }
    }

    /// Makes a change, and records the rule that it adds.
    pub fn edit(&mut self, change: Change, source: Source<'_>) {
        let edit = change.because_of(source);
        if let Some(at) = edit.change.apply(&mut self.pod) {
            self.note(&record::describe(&self.pod, at), &edit.setting);
        }
        self.edits.push(edit);
    }

    pub fn upkeep(&mut self, change: Change) {
        change.apply(&mut self.pod);
        self.edits.push(change.as_upkeep());
        self.record_changed = true;
    }

    pub fn note(&mut self, rule: &str, setting: &str) {
        self.record.push(record::line(rule, setting));
        self.record_changed = true;
    }

    pub fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
    }

    pub fn has_room_for(&self, key: &str, value: &str) -> bool {
        let others = self.pod.annotations.iter().filter(|(other, _)| *other != key);
        let taken: usize = others.map(|(key, value)| key.len() + value.len()).sum();
        taken + key.len() + value.len() + ROOM_TO_LEAVE <= LARGEST_ANNOTATIONS
    }

    pub fn finish(mut self, running: Option<&Pod<'_>>) -> Placed<'a> {
        if self.record_changed {
            let text = match running.filter(|old| has_same_rules(old, &self.pod)) {
                // A manifest applied again must come to the stored template, or it would start a rollout.
                Some(old) => old.annotations.get(RECORD).map(str::to_owned),
                None => Some(self.record.join("\n")).filter(|text| !text.is_empty() && self.has_room_for(RECORD, text)),
            };
            if text.as_deref() != self.pod.annotations.get(RECORD) {
                self.edits.push(Change::Annotate { key: RECORD, value: text }.as_upkeep());
            }
        }
        Placed { pod: self.pod, edits: self.edits, findings: self.findings }
    }
}

fn has_same_rules(old: &Pod<'_>, new: &Pod<'_>) -> bool {
    old.tolerations == new.tolerations && old.nodes == new.nodes
}
