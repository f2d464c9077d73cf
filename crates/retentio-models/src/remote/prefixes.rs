//! The words that some embedders were trained to find before a query, and before a document. Servers do not add them.

use super::Provider;

const SEARCH: &str = "Represent this sentence for searching relevant passages: ";
const INSTRUCTED: &str = "Instruct: Given a question, retrieve passages that answer it\nQuery: ";

/// The words of a model's name, then the two prefixes. The first that fits counts.
const KNOWN: [(&[&str], &str, &str); 10] = [
    (&["nomic", "embed", "text"], "search_query: ", "search_document: "),
    (&["embeddinggemma"], "task: search result | query: ", "title: none | text: "),
    (&["qwen3", "embedding"], INSTRUCTED, ""),
    (&["e5", "instruct"], INSTRUCTED, ""),
    (&["e5"], "query: ", "passage: "),
    (&["arctic", "embed2"], "query: ", ""),
    (&["arctic", "embed", "v2"], "query: ", ""),
    (&["arctic", "embed"], SEARCH, ""),
    (&["mxbai", "embed", "large"], SEARCH, ""),
    (&["bge", "en"], SEARCH, ""),
];

pub struct Prefixes {
    pub query: String,
    pub document: String,
}

impl Prefixes {
    pub fn of(provider: &Provider) -> Self {
        let name = provider.model.to_lowercase();
        let words: Vec<&str> = name.split(|letter: char| !letter.is_alphanumeric()).collect();
        let known = KNOWN.iter().find(|(parts, ..)| parts.iter().all(|part| words.contains(part)));
        let (query, document) = known.map_or(("", ""), |&(_, query, document)| (query, document));
        Self {
            query: provider.query_prefix.as_deref().unwrap_or(query).to_owned(),
            document: provider.document_prefix.as_deref().unwrap_or(document).to_owned(),
        }
    }
}
