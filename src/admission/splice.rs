//! Writes edits into the object. What they do not touch is still the request's own text.

use k8s_openapi::api::core::v1::{self as api, NodeSelectorRequirement, NodeSelectorTerm, PreferredSchedulingTerm};
use pod_placement_core::Fault;
use pod_placement_core::edit::{Change, Edit, Field, RuleAt};
use pod_placement_core::kubernetes::names::{PREFERRED, REQUIRED};
use pod_placement_core::kubernetes::{Kind, Object};
use serde::Serialize;

use super::editing::Editing;
use pod_placement_core::json::Json;

const SPREAD: &[&str] = &["topologySpreadConstraints"];
const TOLERATIONS: &[&str] = &["tolerations"];
const NODE_AFFINITY: &[&str] = &["affinity", "nodeAffinity"];
const NODE_TERMS: &[&str] = &["affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms"];
const NODE_PREFERENCES: &[&str] = &["affinity", "nodeAffinity", PREFERRED];

/// The JSON of a new Pod or workload, with these edits made to its pod.
pub fn edited(object: &str, kind: Kind<'_>, edits: &[Edit]) -> Result<String, Fault> {
    let edited = splice(Json::read(object, Object::SHAPE)?, Json::Null, kind.template_path(), edits)?;
    Ok(serde_json::to_string(&edited)?)
}

/// Takes the object out of a call's payload, with these edits made.
pub fn edited_object<'a>(
    payload: &mut Json<'a>,
    template_path: &[&'static str],
    edits: &[Edit],
) -> Result<Json<'a>, Fault> {
    let mut take = |field| payload.reach(&["request", field]).map(std::mem::take);
    splice(take("object")?, take("oldObject")?, template_path, edits)
}

fn splice<'a>(
    mut object: Json<'a>,
    mut stored: Json<'a>,
    template_path: &[&'static str],
    edits: &[Edit],
) -> Result<Json<'a>, Fault> {
    let (template, stored) = (object.reach(template_path)?, stored.reach(template_path)?);
    for edit in edits {
        match &edit.change {
            Change::Annotate { key, value } => {
                template.reach(&["metadata", "annotations"])?.set(key, value.as_ref())?
            }
            change => change_spec(template.reach(&["spec"])?, change, stored)?,
        }
    }
    Ok(object)
}

fn change_spec<'a>(spec: &mut Json<'a>, change: &Change, stored: &mut Json<'a>) -> Result<(), Fault> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Weighted<'t> {
        pod_affinity_term: &'t api::PodAffinityTerm,
        weight: i32,
    }
    match change {
        Change::AddSpread(constraint) => spec.append(SPREAD, constraint),
        Change::AddAntiAffinity { term, weight: None } => spec.append(&["affinity", "podAntiAffinity", REQUIRED], term),
        Change::AddAntiAffinity { term, weight: Some(weight) } => spec.append(
            &["affinity", "podAntiAffinity", PREFERRED],
            &Weighted { pod_affinity_term: term, weight: *weight },
        ),
        Change::RequireNodes { term, requirement } => {
            let terms = spec.reach_list(NODE_TERMS)?;
            terms.resize_with(terms.len().max(1), Json::default);
            terms[*term].append(&["matchExpressions"], &NodeSelectorRequirement::from(requirement))
        }
        Change::PreferNodes { requirement, weight } => {
            let preference = NodeSelectorTerm { match_expressions: Some(vec![requirement.into()]), match_fields: None };
            spec.append(NODE_PREFERENCES, &PreferredSchedulingTerm { weight: *weight, preference })
        }
        Change::AddToleration(toleration) => spec.append(TOLERATIONS, &api::Toleration::from(toleration)),
        Change::RetimeToleration { index, seconds } => {
            spec.reach_list(TOLERATIONS)?[*index].set("tolerationSeconds", seconds.as_ref())
        }
        Change::Remove(at) => remove(spec, *at),
        Change::RemoveRequiredNodes => spec.reach(NODE_AFFINITY)?.set(REQUIRED, None::<&String>),
        Change::Restore(field) => {
            let path = match field {
                Field::Spread => SPREAD,
                Field::AntiAffinity => &["affinity", "podAntiAffinity"],
                Field::NodeAffinity => NODE_AFFINITY,
            };
            *spec.reach(path)? = std::mem::take(stored.reach(&["spec"])?.reach(path)?);
            Ok(())
        }
        Change::Annotate { .. } => Ok(()),
    }
}

fn remove(spec: &mut Json<'_>, at: RuleAt) -> Result<(), Fault> {
    let (list, index) = match at {
        RuleAt::Spread(index) => (spec.reach_list(SPREAD)?, index),
        RuleAt::Toleration(index) => (spec.reach_list(TOLERATIONS)?, index),
        RuleAt::NodePreference(index) => (spec.reach_list(NODE_PREFERENCES)?, index),
        RuleAt::AntiAffinity(strength, index) => {
            (spec.reach_list(&["affinity", "podAntiAffinity", strength.field()])?, index)
        }
        RuleAt::NodeRequirement { term, index } => {
            (spec.reach_list(NODE_TERMS)?[term].reach_list(&["matchExpressions"])?, index)
        }
    };
    list.remove(index);
    Ok(())
}
