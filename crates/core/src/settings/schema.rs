//! The JSON Schema of the settings. Most of it is derived; this describes the loosely typed values.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::anti_affinity::TermType;
use super::layer::{Capacity, HighAvailability, Layer, ONLY_AT_THE_TOP, ONLY_IN_OVERRIDES, OnViolation};
use super::loose::{Choice, EMPTY_LIST, List, Nullable, Scalar, Strings};
use super::nodes::{Details, NodeValues};
use super::selector::{self, LabelSelector, SetOperator};
use super::spread::{InclusionPolicy, WhenUnsatisfiable};
use super::tolerations::{FullForm, TolerationList};
use crate::kubernetes::Quantity;

/// A JSON Schema of the settings, for editors. It checks their form; `validate_settings` checks their meaning.
pub fn schema() -> Value {
    let mut schema: Value = SchemaSettings::draft07().into_generator().into_root_schema_for::<Layer>().into();
    let without = |fields: &[&str]| {
        let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
        properties.retain(|name, _| !fields.contains(&name.as_str()));
        properties
    };
    let (at_the_top, in_overrides) = (without(&ONLY_IN_OVERRIDES), without(&ONLY_AT_THE_TOP));
    let description = at_the_top["overrides"]["description"].clone();
    schema["title"] = "Settings".into();
    schema["properties"] = at_the_top.into();
    schema["properties"]["overrides"] = json!({
        "description": description, "type": ["array", "null"],
        "items": {"type": "object", "properties": in_overrides, "additionalProperties": false},
    });
    schema
}

macro_rules! described {
    ($type:ident $(<$inner:ident>)?, $schema:expr) => {
        impl $(<$inner: JsonSchema>)? JsonSchema for $type $(<$inner>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                let schema: fn(&mut SchemaGenerator) -> Schema = $schema;
                schema(generator)
            }
        }
    };
}

/// The `enum` gives an editor its completions, and the `pattern` accepts any letter case.
fn one_of<T: Choice>(_: &mut SchemaGenerator) -> Schema {
    let any_case = |name: &&str| -> String {
        name.chars().map(|letter| format!("[{}{}]", letter.to_ascii_uppercase(), letter.to_ascii_lowercase())).collect()
    };
    let pattern = format!("^({})$", T::NAMES.iter().map(any_case).collect::<Vec<_>>().join("|"));
    json_schema!({"anyOf": [{"enum": T::NAMES}, {"type": "string", "pattern": pattern}]})
}

fn one_or_many(item: &Schema) -> Schema {
    json_schema!({"anyOf": [{"type": "array", "items": item}, item]})
}

described!(Capacity, one_of::<Self>);
described!(InclusionPolicy, one_of::<Self>);
described!(OnViolation, one_of::<Self>);
described!(SetOperator, one_of::<Self>);
described!(TermType, one_of::<Self>);
described!(WhenUnsatisfiable, one_of::<Self>);
described!(HighAvailability, |generator| json_schema!({"anyOf": [{"type": "boolean"}, one_of::<Self>(generator)]}));
described!(Scalar, |_| json_schema!({"type": ["string", "integer", "boolean"]}));
described!(Quantity, |_| json_schema!({"type": ["string", "number"]}));
described!(Strings, |generator| one_or_many(&generator.subschema_for::<Scalar>()));
described!(LabelSelector, |generator| generator.subschema_for::<selector::Written>());
described!(Nullable<T>, |generator| generator.subschema_for::<Option<T>>());
described!(List<T>, |generator| json_schema!({"anyOf": [generator.subschema_for::<Vec<T>>(), {"const": EMPTY_LIST}]}));
described!(NodeValues, |generator| {
    json_schema!({"anyOf": [generator.subschema_for::<Option<Strings>>(), generator.subschema_for::<Details>()]})
});
described!(TolerationList, |generator| {
    let short =
        json_schema!({"type": "string", "description": "key=value:Effect, key=value, key:Effect, key, or \"*\""});
    one_or_many(&json_schema!({"anyOf": [short, generator.subschema_for::<FullForm>()]}))
});
