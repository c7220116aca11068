//! Reads YAML and JSON from files, folders and standard input.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, Spanned};
use walkdir::WalkDir;

use crate::in_parallel;

const STANDARD_INPUT: &str = "-";

/// Where a document starts.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    file: String,
    line: u64,
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A YAML document, or one item of a Kubernetes list.
#[derive(Debug)]
pub struct Document {
    /// For messages.
    pub origin: Origin,
    packed: Packed,
}

impl Document {
    /// Always a map.
    pub fn value(&self) -> Value {
        self.packed.unpack().into()
    }

    pub fn json(&self) -> &RawValue {
        &self.packed.0
    }

    /// Just `apiVersion`, `kind` and `metadata`, which is much quicker.
    pub fn heading(&self) -> Result<Value> {
        #[derive(Default, Deserialize, Serialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Heading {
            api_version: Value,
            kind: Value,
            metadata: Value,
        }
        Ok(serde_json::to_value(serde_json::from_str::<Heading>(self.packed.0.get())?)?)
    }
}

/// A map kept as JSON text. Trees for a whole cluster's workloads would take many times the memory.
#[derive(Debug, Deserialize)]
#[serde(from = "Map<String, Value>")]
struct Packed(Box<RawValue>);

impl From<Map<String, Value>> for Packed {
    fn from(fields: Map<String, Value>) -> Self {
        Self(to_raw_value(&fields).expect("a JSON map can always be written to memory"))
    }
}

impl Packed {
    fn unpack(&self) -> Map<String, Value> {
        serde_json::from_str(self.0.get())
            .expect("it was written from a map, nested no deeper than the YAML reader allows")
    }
}

/// The Kubernetes objects in these files and folders. `-`, or no path at all, is standard input.
pub fn manifests(paths: &[PathBuf]) -> Result<Vec<Document>> {
    let mut files = Vec::from_iter(paths.is_empty().then(|| PathBuf::from(STANDARD_INPUT)));
    for path in paths {
        if path.is_dir() { files.extend(manifest_files(path)?) } else { files.push(path.clone()) }
    }
    // Charts often repeat a label. Helm keeps the last, so that is what reaches the cluster.
    let documents: Vec<_> =
        in_parallel(&files, |file| read(file, DuplicateKeyPolicy::LastWins))?.into_iter().flatten().collect();
    ensure!(!documents.is_empty(), "the input has no Kubernetes objects");
    Ok(documents)
}

/// The documents of one file, in which no key may be repeated.
pub fn documents(path: &Path) -> Result<Vec<Document>> {
    read(path, DuplicateKeyPolicy::Error)
}

fn manifest_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = entry?.into_path();
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase();
        if ["yaml", "yml", "json"].contains(&&*extension) && path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

fn read(path: &Path, repeated_keys: DuplicateKeyPolicy) -> Result<Vec<Document>> {
    let from_stdin = path == Path::new(STANDARD_INPUT);
    let name = if from_stdin { "standard input".to_owned() } else { path.display().to_string() };
    let source: Box<dyn Read> = match from_stdin {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).with_context(|| name.clone())?),
    };
    // A byte order mark picks the encoding: PowerShell's `>` writes UTF-16.
    let text = io::read_to_string(DecodeReaderBytesBuilder::new().build(source)).with_context(|| name.clone())?;
    // Blank lines stand in for what came before, so that every line keeps its number.
    let parts =
        in_parallel(&pieces(&text), |&(lines, piece)| parse(&name, &("\n".repeat(lines) + piece), repeated_keys))?;
    Ok(parts.into_iter().flatten().collect())
}

/// Cuts a stream between documents into a piece for each core, with the number of lines before each.
/// No YAML content can hold a line that is just `---`, but a directive belongs to the document after it.
fn pieces(text: &str) -> Vec<(usize, &str)> {
    let has_directive = text.starts_with('%') || text.contains("\n%");
    let least = if has_directive { text.len() } else { text.len() / rayon::current_num_threads() };
    let (mut pieces, mut start, mut end, mut lines_before) = (Vec::new(), 0, 0, 0);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        if end - start > least && line.trim_end() == "---" {
            pieces.push((lines_before, &text[start..end]));
            (start, lines_before) = (end, number);
        }
        end += line.len();
    }
    pieces.push((lines_before, &text[start..]));
    pieces
}

/// Keeps the line of each item, since one list can hold a whole cluster.
#[derive(Deserialize)]
#[serde(expecting = "a map of fields")]
struct Written {
    items: Option<Vec<Spanned<Packed>>>,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

/// The documents in `text`, which messages will call `name`.
fn parse(name: &str, text: &str, repeated_keys: DuplicateKeyPolicy) -> Result<Vec<Document>> {
    let origin = |line| Origin { file: name.to_owned(), line };
    let options = serde_saphyr::options! {
        duplicate_keys: repeated_keys,
        legacy_octal_numbers: true,
        with_snippet: false,
        emit_comments: false,
        // Size is limited by memory alone. The library's separate limit on alias expansion still holds.
        budget: serde_saphyr::budget! {
            max_documents: usize::MAX,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
    };
    let mut documents = Vec::new();
    for parsed in serde_saphyr::iter_from_str_with_options::<Spanned<Written>>(text, options) {
        let Spanned { value: Written { items, fields }, referenced, .. } = parsed.map_err(|error| {
            let cause = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            anyhow!("{}: {cause}", origin(error.location().map_or(1, |at| at.line())))
        })?;
        let Some(item_kind) = fields.get("kind").and_then(Value::as_str).and_then(|kind| kind.strip_suffix("List"))
        else {
            documents.push(Document { origin: origin(referenced.line()), packed: fields.into() });
            continue;
        };
        for Spanned { value: mut packed, referenced, .. } in items.unwrap_or_default() {
            // The API server states the type once for a whole DeploymentList.
            if !item_kind.is_empty() {
                let mut item = packed.unpack();
                item.entry("kind").or_insert_with(|| item_kind.into());
                item.entry("apiVersion").or_insert_with(|| fields.get("apiVersion").cloned().unwrap_or_default());
                packed = item.into();
            }
            documents.push(Document { origin: origin(referenced.line()), packed });
        }
    }
    Ok(documents)
}
