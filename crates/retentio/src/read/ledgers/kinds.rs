//! What a kind of thing covers: "food" covers lunch and coffee.

use std::collections::HashSet;
use std::sync::LazyLock;

use retentio_rank::keywords;

struct Kind {
    names: Vec<String>,
    covers: HashSet<String>,
    /// Dog food is not food.
    excepts: HashSet<String>,
}

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let kind = |paragraph: &str| {
        let (names, rest) = paragraph.split_once(':')?;
        let (covers, excepts) = rest.split_once("; but not").unwrap_or((rest, ""));
        let stems = |words: &str| keywords(words).into_iter().collect();
        Some(Kind { names: keywords(names), covers: stems(covers), excepts: stems(excepts) })
    };
    include_str!("kinds.txt").split("\n\n").filter_map(kind).collect()
});

/// Whether an entry with these stems is of the kind that a stem names.
pub(super) fn covers(kind: &String, entry: &[String]) -> bool {
    let has = |stems: &HashSet<String>| entry.iter().any(|stem| stems.contains(stem));
    match KINDS.iter().find(|known| known.names.contains(kind)) {
        Some(known) => (has(&known.covers) || entry.iter().any(|it| known.names.contains(it))) && !has(&known.excepts),
        None => entry.contains(kind),
    }
}
