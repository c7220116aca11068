//! The settings as a whole, and which of their overrides bear on a subject.

use serde::Deserialize;

use super::annotations::NamespaceRules;
use super::effective::EffectiveSettings;
use super::exempt::Exempt;
use super::layer::{Capacity, HighAvailability, Layer};
use super::loose::Scalar;
use super::matcher::{Matcher, Subject};
use super::merge::Layers;
use crate::Fault;
use crate::json::{Json, Shape};

/// [`Settings::parse`] checks their form, and [`Settings::check`] their meaning.
pub struct Settings {
    pub exempt: Exempt,
    pub namespace_annotations: bool,
    pub(super) base: Layer,
    /// Each has a name.
    pub(super) overrides: Vec<Layer>,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        Self::from_tree(&Json::read(text, Shape::Everything)?)
    }

    pub fn from_tree(json: &Json<'_>) -> Result<Self, Fault> {
        let mut base = Option::<Layer>::deserialize(json)?.unwrap_or_default();
        let mut overrides = base.overrides.take().map(|list| list.0).unwrap_or_default();
        for (index, each) in overrides.iter_mut().enumerate() {
            each.name.get_or_insert_with(|| Scalar(format!("overrides[{index}]")));
        }
        Ok(Self {
            exempt: base.exempt.take().map(|exempt| *exempt).unwrap_or_default(),
            namespace_annotations: base.namespace_annotations.take().unwrap_or_default(),
            base,
            overrides,
        })
    }

    pub fn override_names(&self) -> impl Iterator<Item = &str> {
        self.overrides.iter().filter_map(Layer::name)
    }

    /// The base with every matching override, and the Namespace's annotations.
    pub fn effective<'s>(
        &'s self,
        subject: Subject<'_>,
        annotations: &'s NamespaceRules,
    ) -> Result<EffectiveSettings<'s>, Fault> {
        Layers::new(&self.base, self.candidates(subject)).merge(annotations, subject.pod)
    }

    /// Whether the subject's rules depend on its Namespace object.
    pub fn need_namespace(&self, subject: Subject<'_>) -> bool {
        self.namespace_annotations
            || self.matchers().any(|each| each.namespace_selector.get().is_some() && each.may_match(subject))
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
    pub fn tell_replicas_apart(&self, namespace: &str) -> bool {
        let by_index = |layer: &Layer| layer.nodes.as_ref().is_some_and(|nodes| nodes.tell_replicas_apart());
        let applies =
            |layer: &Layer| layer.matcher().is_none_or(|each| each.may_match(Subject::in_namespace(namespace)));
        let tells = |layer: &Layer| by_index(layer) || layer.matcher().is_some_and(Matcher::tells_replicas_apart);
        by_index(&self.base) || self.overrides.iter().any(|layer| tells(layer) && applies(layer))
    }

    /// Each override that may match and has `firstReplicas`, as that number and its name, the smallest first.
    pub fn floors(&self, subject: Subject<'_>) -> Vec<(u32, &str)> {
        let floor = |layer: &Layer| {
            layer.matcher().and_then(|matcher| matcher.first_replicas.filter(|_| matcher.may_match(subject)))
        };
        let mut floors: Vec<_> = self.overrides.iter().filter_map(|layer| floor(layer).zip(layer.name())).collect();
        floors.sort_unstable();
        floors
    }

    fn may_be_on(&self, subject: Subject<'_>, switch: impl Fn(&Layer) -> Option<bool>) -> bool {
        let is_certain = |layer: &Layer| layer.matcher().is_none_or(|matcher| matcher.can_decide(subject));
        self.candidates(subject).fold(switch(&self.base) == Some(true), |may, layer| {
            switch(layer).map_or(may, |on| on || (may && !is_certain(layer)))
        })
    }

    fn matchers(&self) -> impl Iterator<Item = &Matcher> {
        self.overrides.iter().filter_map(Layer::matcher)
    }

    /// The overrides that match, as far as is known.
    fn candidates(&self, subject: Subject<'_>) -> impl Iterator<Item = &Layer> {
        self.overrides.iter().filter(move |layer| layer.matcher().is_none_or(|matcher| matcher.may_match(subject)))
    }
}
