use retentio_core::{Time, setters};

choice! {
    /// What a key may do. Each role includes those before it.
    #[derive(PartialOrd, Ord)]
    pub enum KeyRole {
        /// Recall, contexts and lists.
        Read,
        /// Storing, correcting and erasing too.
        #[default]
        Write,
        /// The tenant's keys, jobs, quarantine and audit record too.
        Admin,
        /// What acts on the whole store too, every tenant included.
        Operator,
    }
}

impl KeyRole {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Admin => "admin",
            Self::Operator => "operator",
        }
    }
}

request! {
    /// An API key to create. A role converts into one.
    pub struct CreateKey {
        /// What it is for.
        pub name: Option<String>,
        /// `write` by default.
        pub role: KeyRole,
        /// The only entity that it opens.
        pub entity: Option<String>,
        /// Other entities that a key with `entity` may read, such as a team's shared knowledge.
        pub also: Vec<String>,
        /// The only agent for which it speaks.
        pub agent: Option<String>,
        /// Its rate limit, in place of the server's. 0 means none.
        pub requests_per_minute: Option<u32>,
    }
}

setters!(CreateKey {
    text: [name, entity, agent],
    optional: [requests_per_minute: u32],
    plain: [role: KeyRole, also: Vec<String>],
});

impl From<KeyRole> for CreateKey {
    fn from(role: KeyRole) -> Self {
        Self { role, ..Self::default() }
    }
}

response! {
    /// An API key, without its secret.
    pub struct ApiKey {
        /// Names it in lists and logs, and to revoke it.
        pub id: String,
        /// The tenant that it opens.
        pub tenant: String,
        /// What it is for.
        pub name: Option<String>,
        /// What it may do.
        pub role: KeyRole,
        /// The only entity that it opens.
        pub entity: Option<String>,
        /// Other entities that it may read.
        pub also: Vec<String>,
        /// The only agent for which it speaks.
        pub agent: Option<String>,
        /// Its own rate limit.
        pub requests_per_minute: Option<u32>,
        /// When it was created.
        pub created_at: Time,
        /// When it was revoked.
        pub revoked_at: Option<Time>,
    }
}

impl ApiKey {
    /// How every secret starts.
    #[doc(hidden)]
    pub const PREFIX: &str = "rtk_";
}

response! {
    /// A new API key.
    pub struct CreatedKey {
        /// What a client sends. It is not stored, so this is the only time that it is shown.
        pub secret: String,
        /// The rest of the key.
        pub key: ApiKey,
    }
}

request! {
    /// A page of API keys.
    pub struct ListKeys {
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(ListKeys { text: [cursor], optional: [limit: usize], });
from_unit!(CreateKey, ListKeys);

response! {
    /// A page of API keys, revoked ones included.
    pub struct Keys {
        /// The page.
        pub keys: Vec<ApiKey>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
    }
}

request! {
    /// Names an API key to revoke. Its id converts into one.
    pub struct RevokeKey {
        /// Its id, not its secret.
        pub id: String,
    }
}

impl From<&str> for RevokeKey {
    fn from(id: &str) -> Self {
        Self { id: id.to_owned() }
    }
}
