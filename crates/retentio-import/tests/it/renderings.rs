use std::collections::HashSet;

use retentio::{Export, ExportFormat, NewEpisode, NewFact};

use crate::harness::Bench;

const HOSTILE: [&str; 5] = ["=SUM(A1)", " @cmd", "\t+1", "a;=1,\"b\"\nc", "<img src=x> [a](b) & \u{1b}[2J"];

fn rendered(format: ExportFormat) -> String {
    let bench = Bench::new();
    let entity = bench.entity("-ana");
    for text in HOSTILE {
        entity.remember(NewEpisode::new(text).name(text).session(text)).unwrap();
        entity.write_facts(NewFact::new("likes", text)).unwrap();
    }
    bench.export(Export::default().format(format))
}

fn rows(format: ExportFormat) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(rendered(format).as_bytes()).records().map(Result::unwrap).collect()
}

#[test]
fn no_cell_can_run_as_a_formula() {
    let rows = rows(ExportFormat::Csv);
    assert_eq!(rows.len(), 2 * HOSTILE.len());
    assert!(rows.iter().flatten().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@'])));
    assert_eq!([&rows[5][12], &rows[8][12]], ["'=SUM(A1)", HOSTILE[3]]);
}

#[test]
fn stored_text_is_no_markup_and_no_escape_code() {
    let markdown = rendered(ExportFormat::Markdown);
    assert!(
        markdown.contains("> &lt;img src=x> \\[a\\](b) & \u{fffd}") && !markdown.contains(['<', '\u{1b}']),
        "{markdown}"
    );
    let graphml = rendered(ExportFormat::Graphml);
    assert_eq!([graphml.matches("<node ").count(), graphml.matches("<edge ").count()], [6, 5]);
    assert!(graphml.contains("&lt;img src=x&gt; [a](b) &amp; \u{fffd}") && !graphml.contains("<img"));
}

#[test]
fn neo4j_relationships_join_exported_nodes() {
    let (nodes, relationships) = (rows(ExportFormat::Neo4jNodes), rows(ExportFormat::Neo4jRelationships));
    let ids: HashSet<&str> = nodes.iter().map(|node| &node[0]).collect();
    assert_eq!((ids.len(), relationships.len()), (6, 5));
    assert!(relationships.iter().all(|row| ids.contains(&row[0]) && ids.contains(&row[1]) && &row[2] == "LIKES"));
}
