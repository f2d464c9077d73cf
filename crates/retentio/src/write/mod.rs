//! The operations that change memory. Each leaves its slow work to the background, as jobs in the same commit.

mod editing;
pub(crate) mod entity;
pub(crate) mod expiry;
pub(crate) mod facts;
pub(crate) mod forget;
pub(crate) mod history;
pub(crate) mod import;
pub(crate) mod paused;
pub(crate) mod personal;
pub(crate) mod record;
pub(crate) mod remember;
pub(crate) mod reread;
pub(crate) mod review;
pub(crate) mod turn;
