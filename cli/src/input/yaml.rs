//! A stream of YAML documents, each turned into JSON.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use serde_saphyr::{
    DuplicateKeyPolicy, MessageFormatter, NonFiniteFloatPolicy, Options, Spanned, UserMessageFormatter,
};

use super::stream::{Broken, Item, Part, Type, count_lines};
use crate::request::text;

/// Just under what serde_json will read back.
const DEEPEST: usize = 120;

pub fn parts(mut text: &'static str, repeated_keys: DuplicateKeyPolicy) -> Vec<Part> {
    let (mut parts, mut lines_before) = (Vec::new(), 0);
    // A syntax error ends the parser's stream. kubectl goes on with the next document, so it is started again there.
    while let Err((error, last_read)) = read(text, repeated_keys, lines_before, &mut parts) {
        let next_document = || last_read.map_or(1, |line| count_lines(&text[..document_around(text, line + 1).1]) + 2);
        let line = error.location().map_or_else(next_document, |at| at.line());
        let (start, end) = document_around(text, line);
        let cause = UserMessageFormatter.format_message(&error).into_owned();
        parts.push(Part::Broken(Broken { line: lines_before + line, cause, text: &text[start..end] }));
        lines_before += count_lines(&text[..end]);
        text = &text[end..];
    }
    parts
}

/// An error comes with the line of the last document that was read, since not every error has a place.
fn read(
    text: &str,
    repeated_keys: DuplicateKeyPolicy,
    lines_before: u64,
    parts: &mut Vec<Part>,
) -> Result<(), (Box<serde_saphyr::Error>, Option<u64>)> {
    let mut last_read = None;
    for document in serde_saphyr::iter_from_str_with_options::<Spanned<Written>>(text, options(repeated_keys)) {
        let Spanned { value: Written { fields, items }, referenced, .. } =
            document.map_err(|error| (error.into(), last_read))?;
        last_read = Some(referenced.line());
        let item = |line, Packed(json), implied| {
            Part::Read(Item { line: lines_before + line, json: Cow::Owned(json), implied })
        };
        match type_of(&fields).of_items().zip(items) {
            Some((implied, items)) => {
                parts.extend(items.into_iter().map(|each| item(each.referenced.line(), each.value, implied.clone())));
            }
            None => parts.push(item(referenced.line(), fields.into(), Type::default())),
        }
    }
    Ok(())
}

fn options(repeated_keys: DuplicateKeyPolicy) -> Options {
    serde_saphyr::options! {
        duplicate_keys: repeated_keys,
        legacy_octal_numbers: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        emit_comments: false,
        // Size is limited by memory alone. The library's separate limit on alias expansion still holds.
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_documents: usize::MAX,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
    }
}

/// The offsets of the document with a fault on this line. A fault at a `---` is that of the document that it ends.
fn document_around(text: &str, line: u64) -> (usize, usize) {
    let (mut start, mut end) = (0, 0);
    for (number, each) in (1..).zip(text.split_inclusive('\n')) {
        if each.starts_with("---") && end > 0 {
            if number >= line {
                break;
            }
            start = end;
        }
        end += each.len();
    }
    (start, end)
}

fn type_of(fields: &Value) -> Type {
    Type { api_version: text(&fields["apiVersion"]).into(), kind: text(&fields["kind"]).into() }
}

#[derive(Deserialize)]
#[serde(from = "Value")]
struct Packed(Box<RawValue>);

impl From<Value> for Packed {
    fn from(value: Value) -> Self {
        Self(to_raw_value(&value).expect("JSON can always be written to memory"))
    }
}

/// Keeps the line of each item, since one list can hold a whole cluster.
struct Written {
    fields: Value,
    items: Option<Vec<Spanned<Packed>>>,
}

/// By hand, because `#[serde(flatten)]` refuses numbers as keys and copies everything twice.
impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;

        impl<'de> Visitor<'de> for Fields {
            type Value = Written;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map of fields")
            }

            /// Such as a JSON patch or a playbook. Nothing in it is of use.
            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Written, A::Error> {
                IgnoredAny.visit_seq(list).map(|_| Written { fields: Value::Array(Vec::new()), items: None })
            }

            fn visit_str<E>(self, text: &str) -> Result<Written, E> {
                Ok(Written { fields: text.into(), items: None })
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Written, A::Error> {
                let (mut fields, mut items) = (Map::new(), None);
                while let Some(key) = map.next_key::<String>()? {
                    match &*key {
                        "items" => items = map.next_value()?,
                        _ => drop(fields.insert(key, map.next_value()?)),
                    }
                }
                Ok(Written { fields: fields.into(), items })
            }
        }

        deserializer.deserialize_any(Fields)
    }
}
