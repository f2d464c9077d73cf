//! The two erasures that are a `DELETE`. Each has only its own fields, so no query string can change what it names.

use retentio::{Forget, Result};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{Bound, Caller};

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ForgetEpisode {
    /// Retentio's id for it. All its revisions go too.
    id: String,
    /// Counts what would be erased, and erases nothing.
    dry_run: bool,
    /// The agent that asks, which cannot erase other agents' private episodes.
    agent: Option<String>,
    /// Waits longer for other readers of a SQLite store, which keep its log from being emptied.
    wait: bool,
}

impl From<ForgetEpisode> for Forget {
    fn from(request: ForgetEpisode) -> Self {
        let mut forget = Self::episode(request.id).dry_run(request.dry_run).wait(request.wait);
        forget.agent = request.agent;
        forget
    }
}

impl Bound for ForgetEpisode {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_agent(&mut self.agent)
    }
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ForgetEntity {
    /// The agent that asks, which is refused if other agents have private episodes here.
    agent: Option<String>,
    /// Counts what would be erased, and erases nothing.
    dry_run: bool,
    /// Waits longer for other readers of a SQLite store, which keep its log from being emptied.
    wait: bool,
}

impl From<ForgetEntity> for Forget {
    fn from(request: ForgetEntity) -> Self {
        let mut forget = Self::everything().dry_run(request.dry_run).wait(request.wait);
        forget.agent = request.agent;
        forget
    }
}

impl Bound for ForgetEntity {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_agent(&mut self.agent)
    }
}
