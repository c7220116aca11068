//! The report as one page: a grid of workloads by zone, whose rows open to nodes. It has no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use pod_placement_core::message::counted;

use super::model::{Entry, Layout, Report, Status, Zone};

const STYLE: &str = include_str!("page.css");
const MOST_DOTS: usize = 12;

pub fn page(report: &Report) -> Markup {
    let columns = columns(report);
    let grid = |statuses: &[Status]| {
        let entries: Vec<_> = report.workloads.iter().filter(|entry| statuses.contains(&entry.status)).collect();
        html! {
            @if !entries.is_empty() {
                .grid {
                    (heading(&columns, report))
                    @for entry in entries { (row(entry, &columns, report)) }
                }
            }
        }
    };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Pod placement: " (report.summary.headline()) }
                style { (PreEscaped(STYLE)) }
            }
            body style={ "--zones:" (columns.len()) } {
                h1 { (report.summary.headline()) }
                p.legend { "Each dot is a replica. Open a row to see its nodes, and what would mend it." }
                @for omission in &report.unreadable { p.note.risk { (omission) } }
                @for note in &report.notes { p.note { (note.message) } }
                (grid(&[Status::AtRisk, Status::Noticed]))
                details.quiet {
                    summary { (report.summary.quiet()) }
                    (grid(&[Status::Pinned, Status::Healthy, Status::Single]))
                }
            }
        }
    }
}

/// None stands for the nodes that have no zone.
fn columns(report: &Report) -> Vec<Option<&Zone>> {
    let has_zoneless = report.zones.is_empty() || report.workloads.iter().any(|it| it.layout.zones.contains_key(""));
    report.zones.iter().map(Some).chain(has_zoneless.then_some(None)).collect()
}

fn name_of(column: Option<&Zone>) -> &str {
    column.map_or("", |zone| &zone.name)
}

fn heading(columns: &[Option<&Zone>], report: &Report) -> Markup {
    html! {
        .row.heading {
            span { b { "Workload" } }
            @for column in columns {
                span {
                    b { (column.map_or("No zone", |zone| &zone.name)) }
                    @if let Some(zone) = column {
                        small { (counted(zone.nodes as u64, "node")) }
                        @if report.has_zones() && zone.takes_down > 0 {
                            small.risk { "its loss takes down " (zone.takes_down) }
                        }
                    }
                }
            }
            span { b { "Zone lost" } small { "replicas left" } }
            span { b { "Node lost" } small { "replicas left" } }
            span { b { "Findings" } }
        }
    }
}

fn row(entry: &Entry, columns: &[Option<&Zone>], report: &Report) -> Markup {
    let Entry { id, layout, findings, .. } = entry;
    let is_crowded = findings.iter().any(|finding| finding.code.is_crowding());
    let left = |count: usize| html! { span.left.risk[is_crowded && count == 0] { (count) " of " (layout.replicas) } };
    html! {
        details {
            summary.row {
                span.name { b { (id.name) } small { (id.kind) " in " (id.namespace) } }
                @for &column in columns { (cell(layout, name_of(column), is_crowded)) }
                @if report.has_zones() { (left(layout.left_after_zone)) } @else { span.left { "–" } }
                (left(layout.left_after_node))
                span { @for finding in findings { span.code.risk[finding.code.is_risk()] { (finding.code.name()) } " " } }
            }
            .row.nodes {
                span { small { "Nodes" } }
                @for &column in columns {
                    span {
                        @for (node, &count) in layout.zones.get(name_of(column)).into_iter().flatten() {
                            small { (node) " " (dots(count)) }
                        }
                    }
                }
            }
            @for finding in findings {
                p.finding {
                    b { (finding.code.name()) ": " } (finding.message) br;
                    b { "mend: " } (finding.mend.advice)
                    @if let Some(command) = &finding.mend.command { code { (command) } }
                }
            }
        }
    }
}

fn cell(layout: &Layout, zone: &str, is_crowded: bool) -> Markup {
    let count = layout.in_zone(zone);
    let is_worst = is_crowded && layout.zones.keys().all(|other| layout.in_zone(other) <= count);
    let is_fatal = is_worst && count == layout.replicas;
    html! { span.cell.empty[count == 0].heavy[is_worst && !is_fatal].fatal[is_fatal] { b { (count) } " " (dots(count)) } }
}

fn dots(count: usize) -> Markup {
    html! { span.dots title=(counted(count as u64, "replica")) { ("●".repeat(count.min(MOST_DOTS))) @if count > MOST_DOTS { "…" } } }
}
