use std::sync::Arc;

use retentio_core::{Episode, Time, setters};

use super::recall::EpisodeTest;

request! {
    /// An erasure. It names exactly one of `episode`, `session`, `person`, `fact` and `everything`.
    pub struct Forget {
        /// The id of an episode. All its revisions go too.
        pub episode: Option<String>,
        /// A session.
        pub session: Option<String>,
        /// The name or speaker id of one person within the entity: their turns, and what others said of them.
        pub person: Option<String>,
        /// The id of a fact: the words that say it, in its sources and in the replies that repeat it.
        pub fact: Option<String>,
        /// The whole entity.
        pub everything: bool,
        /// Shows what would be erased, and erases nothing.
        pub dry_run: bool,
        /// The agent that asks, which cannot erase pinned facts, nor other agents' private episodes. With none, the application asks.
        pub agent: Option<String>,
        /// Waits longer for other readers of a SQLite store, which keep its log from being emptied.
        pub wait: bool,
        /// Set by [`matching`](Self::matching).
        #[serde(skip)]
        pub(crate) only: Option<EpisodeTest>,
    }
}

setters!(Forget { text: [agent], plain: [dry_run: bool, wait: bool], });

impl Forget {
    /// Erases one episode.
    pub fn episode(id: impl Into<String>) -> Self {
        Self { episode: Some(id.into()), ..Self::default() }
    }

    /// Erases one session.
    pub fn session(session: impl Into<String>) -> Self {
        Self { session: Some(session.into()), ..Self::default() }
    }

    /// Erases one person within the entity.
    pub fn person(name: impl Into<String>) -> Self {
        Self { person: Some(name.into()), ..Self::default() }
    }

    /// Erases the words that say one fact.
    pub fn fact(id: impl Into<String>) -> Self {
        Self { fact: Some(id.into()), ..Self::default() }
    }

    /// Erases the episodes that pass a test of the caller's own.
    #[doc(hidden)]
    pub fn matching(test: impl Fn(&Episode) -> bool + Send + Sync + 'static) -> Self {
        Self { only: Some(EpisodeTest(Arc::new(test))), ..Self::default() }
    }

    /// Erases the whole entity.
    pub fn everything() -> Self {
        Self { everything: true, ..Self::default() }
    }
}

response! {
    /// How much an erasure removed.
    pub struct Erased {
        /// Episodes, the hidden ones behind direct writes aside.
        pub episodes: usize,
        /// Episodes that lost some words, and stay.
        #[serde(default)]
        pub edited: usize,
        /// Facts, past ones included, that nothing else supports.
        pub facts: usize,
        /// Sources' words on facts.
        pub assertions: usize,
        /// Generated summaries.
        pub summaries: usize,
        /// Vectors.
        pub vectors: usize,
        /// Paused working memories.
        pub paused: usize,
    }
}

response! {
    /// What an erasure did, or would do.
    pub struct Forgotten {
        /// The counts.
        #[serde(flatten)]
        pub erased: Erased,
        /// Nothing was changed.
        pub dry_run: bool,
        /// Surviving episodes that lost something, and are read again.
        pub requeued: usize,
        /// The ids of episodes that stay, and have the fact's value or a name that the person shares. They are for review.
        pub mentions: Vec<String>,
        /// No read returns the text, but SQLite's log has yet to be emptied of it.
        pub files_pending: bool,
        /// The id of the audit record, if anything was erased.
        pub audit_id: Option<String>,
        /// In a dry run, what would go.
        pub preview: Option<Preview>,
    }
}

response! {
    /// What an erasure would remove. Each list has up to 1,000 entries, and each text up to 300 bytes.
    pub struct Preview {
        /// The episodes that would go, or lose words.
        pub episodes: Vec<EpisodeChange>,
        /// The facts that would go.
        pub facts: Vec<LostFact>,
    }
}

response! {
    /// What an erasure would do to one episode.
    pub struct EpisodeChange {
        /// Its id.
        pub id: String,
        /// All of it would go.
        pub whole: bool,
        /// The text that would go.
        pub words: Vec<String>,
    }
}

response! {
    /// A fact that an erasure would remove.
    pub struct LostFact {
        /// Its id.
        pub id: String,
        /// Its sentence.
        pub text: String,
    }
}

request! {
    /// Removes the text of the tenant's expired episodes now, rather than at the next scheduled sweep.
    pub struct Sweep {
        /// Counts what would be removed, and removes nothing.
        pub dry_run: bool,
    }
}

setters!(Sweep { plain: [dry_run: bool], });

response! {
    /// What a sweep did, or would do.
    pub struct Swept {
        /// Episodes whose text was removed.
        pub episodes: usize,
        /// The entities that they belong to.
        pub entities: usize,
        /// Nothing was changed.
        pub dry_run: bool,
        /// SQLite's log has yet to be emptied of the text.
        pub files_pending: bool,
    }
}

request! {
    /// A page of the tenant's erasures and changes of keys, newest first.
    pub struct ListAudit {
        /// Only this entity's.
        pub entity: Option<String>,
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(ListAudit { text: [entity, cursor], optional: [limit: usize], });
from_unit!(Sweep, ListAudit);

response! {
    /// A page of the audit record.
    pub struct Audit {
        /// The page.
        pub records: Vec<AuditRecord>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
    }
}

response! {
    /// One erasure, or one change of an API key. It holds no text and no name.
    pub struct AuditRecord {
        /// Its id.
        pub id: String,
        /// When it was done.
        pub time: Time,
        /// What was done.
        pub action: AuditAction,
        /// What was named: `episode`, `session`, `person`, `fact`, `entity` or `key`.
        pub target: String,
        /// For an erasure, a keyed hash of the entity's id.
        pub entity_hash: Option<String>,
        /// For an erasure, the counts.
        pub erased: Option<Erased>,
        /// For a change of a key, its id.
        pub key: Option<String>,
    }
}

choice! {
    /// What an audit record is of.
    pub enum AuditAction {
        /// Memory was erased.
        #[default]
        Erase,
        /// An API key was created.
        CreateKey,
        /// An API key was revoked.
        RevokeKey,
    }
}
