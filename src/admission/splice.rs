//! Writes edits into a copy of the object. What they do not touch is still the request's own text.

use k8s_openapi::api::core::v1 as api;
use serde::Serialize;

use super::Object;
use crate::json::{Fault, Json};
use crate::kubernetes::names::{PREFERRED, REQUIRED};
use crate::placement::Edits;

impl<'a> Object<'a> {
    pub fn edited(self, edits: &Edits) -> Result<Json<'a>, Fault> {
        let mut object = self.root.json.view();
        let spec = object.reach(self.kind.template_path())?.reach(&["spec"])?;

        append(spec, &["topologySpreadConstraints"], &edits.spread)?;
        append(spec, &["affinity", "podAntiAffinity", REQUIRED], &edits.required_anti_affinity)?;
        append(spec, &["affinity", "podAntiAffinity", PREFERRED], &edits.preferred_anti_affinity)?;
        append(spec, &["affinity", "nodeAffinity", PREFERRED], &edits.preferred_nodes)?;

        for (index, requirements) in &edits.narrowed_terms {
            let terms = spec.reach_list(&["affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms"])?;
            if terms.is_empty() {
                terms.push(Json::Null);
            }
            append(&mut terms[*index], &["matchExpressions"], requirements)?;
        }

        for &(index, seconds) in &edits.failover_seconds {
            let toleration = &mut spec.reach_list(&["tolerations"])?[index];
            match seconds {
                Some(seconds) => *toleration.reach(&["tolerationSeconds"])? = Json::of(&seconds)?,
                None => toleration.remove("tolerationSeconds")?,
            }
        }
        let tolerations: Vec<api::Toleration> = edits.tolerations.iter().map(Into::into).collect();
        append(spec, &["tolerations"], &tolerations)?;
        Ok(object)
    }
}

fn append(parent: &mut Json<'_>, path: &[&'static str], items: &[impl Serialize]) -> Result<(), Fault> {
    for item in items {
        parent.reach_list(path)?.push(Json::of(item)?);
    }
    Ok(())
}
