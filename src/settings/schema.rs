//! The JSON Schema of the settings. Most of it is derived; this describes the loosely typed values.

use schemars::generate::SchemaSettings;
use schemars::{Schema, json_schema};

use super::Settings;
use super::loose::{Scalar, Strings};
use super::tolerations::{FullForm, TolerationList};

/// A JSON Schema of the settings, for editors. It checks their form; `validate_settings` checks their meaning.
pub fn schema() -> serde_json::Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Settings<'_>>().into()
}

macro_rules! described {
    ($type:ident, $schema:expr) => {
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let schema: fn(&mut schemars::SchemaGenerator) -> schemars::Schema = $schema;
                schema(generator)
            }
        }
    };
}
pub(super) use described;

/// The `enum` gives an editor its completions, and the `pattern` accepts any letter case.
pub fn one_of(names: &[&str]) -> Schema {
    let any_case = |name: &&str| -> String {
        name.chars().map(|letter| format!("[{}{}]", letter.to_ascii_uppercase(), letter.to_ascii_lowercase())).collect()
    };
    let pattern = format!("^({})$", names.iter().map(any_case).collect::<Vec<_>>().join("|"));
    json_schema!({"type": "string", "anyOf": [{"enum": names}, {"pattern": pattern}]})
}

fn one_or_many(item: &Schema) -> Schema {
    json_schema!({"anyOf": [{"type": "array", "items": item}, item]})
}

described!(Scalar, |_| json_schema!({"type": ["string", "integer", "boolean"]}));
described!(Strings, |generator| one_or_many(&generator.subschema_for::<Scalar>()));
described!(TolerationList, |generator| {
    let short =
        json_schema!({"type": "string", "description": "key=value:Effect, key=value, key:Effect, key, or \"*\""});
    one_or_many(&json_schema!({"anyOf": [short, generator.subschema_for::<FullForm>()]}))
});
