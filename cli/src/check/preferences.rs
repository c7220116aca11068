//! A node preference that leaves `highAvailability: true` with nothing to add.

use pod_placement_core::Finding;
use serde_json::Value;

use crate::settings::items;

/// `layer` is the top level, or an override of it. An override that only adds a preference may well mean it to win.
pub fn doubt(layer: &Value, top: &Value) -> Option<Finding> {
    let form = &layer["highAvailability"];
    let is_true = *form == true || form.as_str().is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let preferences = |of: &Value| of["nodes"]["prefer"].as_object().cloned().unwrap_or_default();
    let mut in_force = preferences(top);
    in_force.extend(preferences(layer));
    let prefers = in_force.values().any(|values| values.is_null() || items(values).next().is_some());

    (is_true && prefers && layer["spread"].is_null() && top["spread"].is_null()).then(|| {
        let message = "true adds no rules beside nodes.prefer, since they would outweigh it; \
                       if every node has a zone, set Light, which does";
        Finding::warning("spread-yields", "highAvailability".into(), message.into())
    })
}
