//! The two erasures that are a `DELETE`. Each has only its own fields, so no query string can change what it names.

use retentio::Forget;
use retentio::operations::{About, Operation, of_an_entity};
use serde::Deserialize;
use utoipa::ToSchema;

use super::route::Route;

pub(super) fn routes() -> [Route; 2] {
    let about = |name, path, doc| About { name, path, doc, method: "DELETE", ..of_an_entity::forget().about };
    [
        Route::of(Operation {
            about: about(
                "forget_episode",
                "/v1/entities/{entity}/episodes/{id}",
                "Erases an episode, and what came of it.",
            ),
            run: |memory, entity, request: ForgetEpisode| memory.entity(entity)?.forget(request),
        }),
        Route::of(Operation {
            about: about("forget_entity", "/v1/entities/{entity}", "Erases the entity."),
            run: |memory, entity, request: ForgetEntity| memory.entity(entity)?.forget(request),
        }),
    ]
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct ForgetEpisode {
    /// Retentio's id for it. All its revisions go too.
    id: String,
    /// Shows what would be erased, and erases nothing.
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

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct ForgetEntity {
    /// The agent that asks, which is refused if a fact is pinned. Other agents' private episodes stay.
    agent: Option<String>,
    /// Shows what would be erased, and erases nothing.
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
