//! A stream of JSON objects. Nothing is copied: each item borrows the file's text.

use std::borrow::Cow;

use pod_placement_core::Fault;
use pod_placement_core::json::Raw;
use serde::Deserialize;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::stream::{Broken, Item, Part, Type, count_lines};

/// As with kubectl, the text decides and not the file's name, since standard input has none.
pub fn is_json(text: &str) -> bool {
    let opened = text.trim_start().strip_prefix('{');
    opened.is_some_and(|rest| rest.trim_start().starts_with(['"', '}'])) && !text.contains("\n---")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a", expecting = "a map of fields")]
struct Envelope<'a> {
    api_version: Raw<'a>,
    kind: Raw<'a>,
    items: Option<Vec<&'a RawValue>>,
}

pub fn parts(text: &'static str) -> Vec<Part> {
    let (mut counted, mut line) = (0, 1);
    let mut line_of = |slice: &str| {
        let offset = slice.as_ptr().addr() - text.as_ptr().addr();
        line += count_lines(&text[std::mem::replace(&mut counted, offset)..offset]);
        line
    };
    let (mut parts, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let length = match first_document(rest) {
            Ok((length, implied, items)) => {
                let item = |json: &'static RawValue| Item {
                    line: line_of(json.get()),
                    json: Cow::Borrowed(json),
                    implied: implied.clone(),
                };
                parts.extend(items.into_iter().map(item).map(Part::Read));
                length
            }
            Err(error) => {
                let text = &rest[..rest.find("\n{").unwrap_or(rest.len())];
                let line = line_of(text) + count_lines(text).min(error.line().saturating_sub(1) as u64);
                parts.push(Part::Broken(Broken { line, cause: Fault::from(error).to_string(), text }));
                text.len()
            }
        };
        rest = rest[length..].trim_start();
    }
    parts
}

/// Its length, and its items if it is a list, or else itself.
fn first_document(text: &str) -> serde_json::Result<(usize, Type, Vec<&RawValue>)> {
    let mut stream = Deserializer::from_str(text).into_iter::<Envelope<'_>>();
    let Envelope { api_version, kind, items } = stream.next().transpose()?.unwrap_or_default();
    let (length, own) =
        (stream.byte_offset(), Type { api_version: api_version.read_or_default(), kind: kind.read_or_default() });
    Ok(match own.of_items().zip(items) {
        Some((implied, items)) => (length, implied, items),
        None => (length, Type::default(), vec![serde_json::from_str(&text[..length])?]),
    })
}

/// A list's item may be a list too. Its own items then take its place, and its line.
pub fn flattened(part: Part) -> Vec<Part> {
    let Part::Read(outer) = &part else { return vec![part] };
    let text = outer.json.get();
    match text.contains("List\"").then(|| first_document(text)) {
        Some(Ok((_, implied, items))) if items.iter().all(|item| item.get().len() < text.len()) => {
            let inner = |json: &RawValue| Item {
                line: outer.line,
                json: Cow::Owned(json.to_owned()),
                implied: implied.clone(),
            };
            items.into_iter().map(inner).map(Part::Read).flat_map(flattened).collect()
        }
        _ => vec![part],
    }
}
