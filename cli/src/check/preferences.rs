//! A node preference that leaves `highAvailability: true` with nothing to add.

use pod_placement_core::Finding;
use serde_json::Value;

use crate::settings::items;

/// `layer` is the top level, or an override of it.
pub fn doubt(layer: &Value, top: &Value) -> Option<Finding> {
    let in_force = |field: &str| if layer[field].is_null() { &top[field] } else { &layer[field] };
    let is_true = |form: &Value| *form == true || form.as_str().is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let (own, inherited) = (&layer["nodes"]["prefer"], &top["nodes"]["prefer"]);
    let prefers = |values: &Value| values.is_null() || items(values).next().is_some();
    let has_own = own.as_object().is_some_and(|labels| labels.values().any(prefers));
    let inherits = inherited.as_object().is_some_and(|labels| labels.keys().any(|key| own.get(key).is_none()));

    let brings_them_together = has_own || (inherits && is_true(&layer["highAvailability"]));
    (brings_them_together && is_true(in_force("highAvailability")) && in_force("spread").is_null()).then(|| {
        let message = "highAvailability: true adds no rules beside nodes.prefer, since they would outweigh it; \
                       if every node has a zone, set Light, which does";
        Finding::warning("spread-yields", String::new(), message.into())
    })
}
