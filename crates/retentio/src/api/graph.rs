pub use retentio_core::graph::Node;
use retentio_core::{Fact, Time, setters};

request! {
    /// The graph of the facts that hold, or a part of it.
    pub struct GetGraph {
        /// The name or alias of the node to start from. With none, the whole graph.
        pub from: Option<String>,
        /// How many edges to go from it; 2 by default, up to 6.
        pub depth: Option<usize>,
        /// Now by default.
        pub as_of: Option<Time>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// The most edges; 1,000 by default and at most.
        pub limit: Option<usize>,
    }
}

setters!(GetGraph { text: [from, agent], optional: [depth: usize, as_of: Time, limit: usize], });
from_unit!(GetGraph);

response! {
    /// Things, and the facts between them.
    pub struct Graph {
        /// The ends of the edges.
        pub nodes: Vec<Node>,
        /// The nearest first.
        pub edges: Vec<Edge>,
        /// The limit left some out.
        pub truncated: bool,
        /// Says so if the latest writes have not been read for facts yet.
        #[serde(default)]
        pub degraded: Vec<String>,
    }
}

response! {
    /// A fact, as an edge.
    pub struct Edge {
        /// The name of its subject's node.
        pub from: String,
        /// The name of its object's node.
        pub to: String,
        /// The fact.
        pub fact: Fact,
    }
}
