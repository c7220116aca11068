//! The manual keeps in step with the code.

use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pod_placement_core::settings::schema;
use pod_placement_e2e::{Module, in_repository};
use pod_placement_harness::Policy;
use rstest::rstest;
use serde_json::Value;

/// What stands between each `open` and the next `close`.
fn between<'t>(text: &'t str, open: &'t str, close: &'t str) -> impl Iterator<Item = &'t str> {
    text.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
}

#[rstest]
fn every_example_of_settings_is_valid(
    #[files("../docs/*.md")]
    #[files("../README.md")]
    page: PathBuf,
) -> Result<()> {
    let fields = &schema()["properties"];
    for block in between(&read_to_string(page)?, "```yaml\n", "```") {
        for document in serde_saphyr::from_multiple::<Value>(block).context(block.to_owned())? {
            // The manual also shows manifests and CI jobs.
            if document.as_object().is_some_and(|map| map.keys().any(|key| fields.get(key).is_some())) {
                assert_eq!(Module::built().fault_in(&document)?, None, "{block}");
            }
        }
    }
    Ok(())
}

fn field_names(schema: &Value) -> BTreeSet<&str> {
    let own = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys()).map(String::as_str);
    let parts =
        schema.as_object().into_iter().flat_map(|map| map.values()).chain(schema.as_array().into_iter().flatten());
    own.chain(parts.flat_map(field_names)).collect()
}

#[test]
fn every_setting_is_documented() -> Result<()> {
    let (page, schema) = (read_to_string(in_repository("docs/settings.md"))?, schema());
    let words: BTreeSet<_> = page.split(|letter: char| !letter.is_alphanumeric()).collect();
    let fields = field_names(&schema);
    assert!(fields.contains("byIndex"), "the schema has changed its shape");
    assert_eq!(&fields - &words, BTreeSet::new());
    Ok(())
}

/// All the Rust under a folder, less its unit tests.
fn source_under(path: &Path) -> Result<String> {
    if path.is_dir() {
        return path.read_dir()?.map(|entry| source_under(&entry?.path())).collect();
    }
    Ok(read_to_string(path)?.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default().to_owned())
}

#[test]
fn every_finding_is_documented_and_no_other() -> Result<()> {
    let source = source_under(&in_repository("crates/core/src"))?;
    let mut in_code = BTreeSet::new();
    for argument in ["Finding::warning(", "Finding::violation("].iter().flat_map(|call| between(&source, call, ",")) {
        let argument = argument.trim();
        let constant = source.split_once(&format!("const {argument}: &str = ")).map(|(_, definition)| definition);
        let code = constant.unwrap_or(argument).split('"').nth(1);
        in_code.insert(code.with_context(|| format!("{argument} is neither a literal code nor a constant"))?);
    }
    let page = read_to_string(in_repository("docs/findings.md"))?;
    assert_eq!(between(&page, "\n| `", "`").collect::<BTreeSet<_>>(), in_code);
    Ok(())
}

/// As GitHub makes them from the headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    headings.map(|heading| heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()).collect()
}

#[rstest]
fn every_link_leads_somewhere(
    #[files("../docs/*.md")]
    #[files("../*.md")]
    page: PathBuf,
) -> Result<()> {
    let text = read_to_string(&page)?;
    let is_broken = |link: &&str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
        let has_anchor = || read_to_string(&target).is_ok_and(|it| anchors(&it).iter().any(|each| each == anchor));
        !(target.exists() && (anchor.is_empty() || has_anchor()))
    };
    let broken: Vec<_> = between(&text, "](", ")").filter(|link| !link.contains("://")).filter(is_broken).collect();
    assert_eq!(broken, [""; 0]);
    Ok(())
}
