//! The settings as each instance gets them.

use serde_json::Value;

use crate::settings::layers_mut;

/// With `"*"` for a node label that was written with no value. `kubectl apply` drops nulls, and the
/// limit would go with them.
pub fn spelt_out(written: &Value) -> Value {
    let mut settings = written.clone();
    layers_mut(&mut settings, |layer| {
        let maps = layer.get_mut("nodes").and_then(Value::as_object_mut).into_iter().flat_map(|it| it.values_mut());
        let values = maps.filter_map(Value::as_object_mut).flat_map(|map| map.values_mut());
        values.filter(|value| value.is_null()).for_each(|value| *value = "*".into());
    });
    settings
}

/// With `mutate: false`, in the overrides too: Kubewarden refuses a patch from a validating policy.
pub fn without_mutation(written: &Value) -> Value {
    let mut settings = spelt_out(written);
    settings["mutate"] = false.into();
    layers_mut(&mut settings, |layer| {
        if let Some(mutate) = layer.get_mut("mutate") {
            *mutate = false.into();
        }
    });
    settings
}
