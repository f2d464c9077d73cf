//! Searches take turns. They only compute, so more at once would finish no sooner, and each would hold a thread's memory.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use retentio::config::EmbedderProvider;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::Caller;

const SEARCHES: [&str; 3] = ["recall", "context", "begin_turn"];
/// Several, since a search also waits for the store.
const TURNS_FOR_EACH_CORE: usize = 3;
/// Then a search runs without a turn, so that slow ones cannot hold up the rest.
const PATIENCE: Duration = Duration::from_millis(250);

static TURNS: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(TURNS_FOR_EACH_CORE * std::thread::available_parallelism().map_or(1, NonZero::get))
});

impl Caller {
    /// Waits for a turn if this operation needs one. Hold it while the operation runs.
    pub(crate) async fn turn_for(&self, operation: &str) -> Option<SemaphorePermit<'static>> {
        // With a remote embedder, a search mostly waits.
        let is_remote = self.memory.blocking().config().embedder.provider == EmbedderProvider::OpenAi;
        if is_remote || !SEARCHES.contains(&operation) {
            return None;
        }
        turn_among(&TURNS, PATIENCE).await
    }
}

async fn turn_among(turns: &Semaphore, patience: Duration) -> Option<SemaphorePermit<'_>> {
    tokio::time::timeout(patience, turns.acquire()).await.ok()?.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_search_that_gets_no_turn_goes_on_without_one() {
        let turns = Semaphore::new(1);
        let held = turn_among(&turns, Duration::ZERO).await;
        assert!(held.is_some() && turn_among(&turns, Duration::ZERO).await.is_none());
        drop(held);
        assert!(turn_among(&turns, Duration::ZERO).await.is_some());
    }
}
