//! The graph of the current facts, as GraphML and for Neo4j. Entities share no node, as they share no memory.

use std::collections::BTreeSet;

use retentio_core::graph::{Graph, Node};
use retentio_core::{Fact, Result, Status, id, name};

use super::table::{relation, row};
use super::{Output, Part, printable};

pub(super) const GRAPHML_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="label" attr.type="string"/>
<key id="entity" for="node" attr.name="entity" attr.type="string"/>
<key id="aliases" for="node" attr.name="aliases" attr.type="string"/>
<key id="predicate" for="edge" attr.name="label" attr.type="string"/>
<key id="topic" for="edge" attr.name="topic" attr.type="string"/>
<key id="text" for="edge" attr.name="text" attr.type="string"/>
<key id="confidence" for="edge" attr.name="confidence" attr.type="double"/>
<key id="valid_from" for="edge" attr.name="valid_from" attr.type="string"/>
<graph edgedefault="directed">
"#;
pub(super) const GRAPHML_END: &str = "</graph>\n</graphml>\n";
pub(super) const NODE_COLUMNS: [&str; 5] = ["id:ID", "name", "entity", "aliases:string[]", ":LABEL"];
pub(super) const RELATIONSHIP_COLUMNS: [&str; 8] =
    [":START_ID", ":END_ID", ":TYPE", "id", "topic", "text", "confidence:double", "valid_from:datetime"];

struct Drawing {
    /// Each with its id.
    nodes: Vec<(String, Node)>,
    /// Each with the ids of its ends.
    edges: Vec<(String, String, Fact)>,
}

fn draw(part: &Part<'_>) -> Result<Drawing> {
    let (entity, mut facts) = (part.scope().entity(), part.facts()?);
    facts.retain(|fact| fact.status == Status::Current);
    let graph = Graph::new(entity, &part.head.profile.aliases, &facts.iter().collect::<Vec<_>>());
    let id = |node: usize| id::derived("node", &[entity, &name::key(&graph.nodes[node].name)]);
    let ends: BTreeSet<usize> = graph.edges.iter().flat_map(|&(from, to)| [from, to]).collect();
    Ok(Drawing {
        nodes: ends.into_iter().map(|node| (id(node), graph.nodes[node].clone())).collect(),
        edges: graph.edges.iter().zip(facts).map(|(&(from, to), fact)| (id(from), id(to), fact)).collect(),
    })
}

pub(super) fn graphml(part: &Part<'_>, output: &mut Output<'_>) -> Result<()> {
    let Drawing { nodes, edges } = draw(part)?;
    for (id, node) in nodes {
        let data =
            data(&[("name", &node.name), ("entity", part.scope().entity()), ("aliases", &node.aliases.join("; "))]);
        output.put(&format!("<node id=\"{id}\">{data}</node>\n"))?;
    }
    for (from, to, fact) in edges {
        let data = data(&[
            ("predicate", &relation(&fact)),
            ("topic", fact.topic.as_deref().unwrap_or_default()),
            ("text", &fact.text),
            ("confidence", &fact.confidence.to_string()),
            ("valid_from", &fact.valid_from.to_string()),
        ]);
        output.put(&format!("<edge source=\"{from}\" target=\"{to}\">{data}</edge>\n"))?;
    }
    Ok(())
}

fn data(fields: &[(&str, &str)]) -> String {
    let escaped = |text: &str| printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let given = fields.iter().filter(|(_, text)| !text.is_empty());
    given.map(|(key, text)| format!("<data key=\"{key}\">{}</data>", escaped(text))).collect()
}

pub(super) fn nodes(part: &Part<'_>, output: &mut Output<'_>) -> Result<()> {
    draw(part)?.nodes.into_iter().try_for_each(|(id, node)| {
        let label = if node.named { "Thing" } else { "Value" };
        row(&[&id, &node.name, part.scope().entity(), &node.aliases.join(";"), label], output)
    })
}

pub(super) fn relationships(part: &Part<'_>, output: &mut Output<'_>) -> Result<()> {
    draw(part)?.edges.into_iter().try_for_each(|(from, to, fact)| {
        let (kind, topic) = (relation(&fact).to_uppercase(), fact.topic.as_deref().unwrap_or_default());
        let (confidence, since) = (fact.confidence.to_string(), fact.valid_from.to_string());
        row(&[&from, &to, &kind, &fact.id, topic, &fact.text, &confidence, &since], output)
    })
}
