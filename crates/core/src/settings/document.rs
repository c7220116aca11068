//! The settings as a whole, and which of their overrides bear on a subject.

use serde::Deserialize;

use super::annotations::NamespaceRules;
use super::effective::EffectiveSettings;
use super::exempt::Exempt;
use super::layer::{Capacity, HighAvailability, Layer};
use super::matcher::Subject;
use super::merge::Layers;
use super::overrides::Override;
use crate::Fault;
use crate::json::{Json, Shape};
use crate::kubernetes::Pod;

/// Reading them checks only what every request needs. [`Settings::check`] does the rest.
pub struct Settings {
    pub exempt: Exempt,
    pub namespace_annotations: bool,
    pub(super) base: Layer,
    pub(super) overrides: Vec<Override>,
}

impl Settings {
    pub const SHAPE: Shape = Shape::Only(&[("overrides", Override::SHAPE)]);

    pub fn parse(text: &str) -> Result<Self, Fault> {
        Self::from_tree(&Json::read(text, Self::SHAPE)?)
    }

    pub fn from_tree(json: &Json<'_>) -> Result<Self, Fault> {
        let mut base = Option::<Layer>::deserialize(json)?.unwrap_or_default();
        let listed = json.at(&["overrides"]).map_or(&[][..], Json::items).iter().enumerate();
        let overrides = listed.map(|(index, each)| Override::read(index, each)).collect::<Result<_, _>>()?;
        Ok(Self {
            exempt: base.exempt.take().map(|exempt| *exempt).unwrap_or_default(),
            namespace_annotations: base.namespace_annotations.take().unwrap_or_default(),
            base,
            overrides,
        })
    }

    pub fn override_names(&self) -> impl Iterator<Item = &str> {
        self.overrides.iter().map(|each| &*each.name)
    }

    /// The base with every matching override, and the Namespace's annotations.
    pub fn effective<'s>(
        &'s self,
        subject: Subject<'_>,
        annotations: &'s NamespaceRules,
    ) -> Result<EffectiveSettings<'s>, Fault> {
        let matching: Result<Vec<_>, _> = self.candidates(subject).map(Override::layer).collect();
        Layers::new(&self.base, matching?).merge(annotations, subject.pod)
    }

    /// Whether the subject's rules depend on its Namespace object.
    pub fn need_namespace(&self, subject: Subject<'_>) -> bool {
        self.namespace_annotations
            || self
                .overrides
                .iter()
                .any(|each| each.matcher.namespace_selector.get().is_some() && each.may_match(subject))
    }

    /// Tells without reading the cluster whether `capacity` could be on.
    pub fn may_check_capacity(&self, subject: Subject<'_>) -> bool {
        self.may_be_on(subject, |layer| layer.capacity.map(|capacity| capacity != Capacity::Ignore))
    }

    /// Tells without reading the cluster whether `keepSpread` could be on.
    pub fn may_keep_spread(&self, subject: Subject<'_>) -> bool {
        let by_default = |layer: &Layer| layer.high_availability.map(|mode| mode != HighAvailability::False);
        self.may_be_on(subject, |layer| layer.keep_spread)
            || (self.base.keep_spread.is_none() && self.may_be_on(subject, by_default))
    }

    /// Whether the replicas of one workload may get different rules.
    pub fn tell_replicas_apart(&self, pod: &Pod<'_>) -> bool {
        let by_index = |layer: &Layer| layer.nodes.as_ref().is_some_and(|nodes| nodes.tell_replicas_apart());
        let tells = |each: &Override| match each.matcher.tells_replicas_apart() {
            true => each.may_match(Subject::in_namespace(pod.namespace)),
            false => each.may_match(Subject::of(pod)) && each.layer().is_ok_and(by_index),
        };
        by_index(&self.base) || self.overrides.iter().any(tells)
    }

    /// Each override that may match and has `firstReplicas`, as that number and its name, the smallest first.
    pub fn floors(&self, subject: Subject<'_>) -> Vec<(u32, &str)> {
        let floors = self.candidates(subject).filter_map(|each| Some((each.matcher.first_replicas?, &*each.name)));
        let mut floors: Vec<_> = floors.collect();
        floors.sort_unstable();
        floors
    }

    /// The base and every override.
    pub(super) fn layers(&self) -> impl Iterator<Item = &Layer> {
        [&self.base].into_iter().chain(self.overrides.iter().filter_map(|each| each.layer().ok()))
    }

    fn may_be_on(&self, subject: Subject<'_>, switch: impl Fn(&Layer) -> Option<bool>) -> bool {
        self.candidates(subject).fold(switch(&self.base) == Some(true), |may, each| {
            each.layer().ok().and_then(&switch).map_or(may, |on| on || (may && !each.matcher.can_decide(subject)))
        })
    }

    /// The overrides that match, as far as is known.
    fn candidates(&self, subject: Subject<'_>) -> impl Iterator<Item = &Override> {
        self.overrides.iter().filter(move |each| each.may_match(subject))
    }
}
