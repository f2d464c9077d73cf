use retentio_core::setters;

request! {
    /// What to export; by default, all of the tenant's memory, without loss.
    pub struct Export {
        /// Only this entity.
        pub entity: Option<String>,
        /// Only this person within the entity: their turns, and the facts that name them.
        pub person: Option<String>,
        /// How to write it.
        pub format: ExportFormat,
    }
}

setters!(Export { text: [entity, person], plain: [format: ExportFormat], });
from_unit!(Export);

choice! {
    /// How an export is written.
    pub enum ExportFormat {
        /// JSON Lines that an import reads back, with nothing lost.
        #[default]
        Jsonl,
        /// Facts and episodes for a person to read.
        Markdown,
        /// Facts and episodes for a spreadsheet. No cell can run as a formula.
        Csv,
        /// The graph of the current facts.
        Graphml,
        /// That graph's nodes, for `neo4j-admin database import`.
        Neo4jNodes,
        /// Its relationships.
        Neo4jRelationships,
    }
}

impl ExportFormat {
    /// The media type of its text.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jsonl => "application/x-ndjson",
            Self::Markdown => "text/markdown; charset=utf-8",
            Self::Graphml => "application/graphml+xml",
            Self::Csv | Self::Neo4jNodes | Self::Neo4jRelationships => "text/csv; charset=utf-8",
        }
    }
}

response! {
    /// What an export covered.
    pub struct Exported {
        /// How many entities.
        pub entities: u64,
    }
}
