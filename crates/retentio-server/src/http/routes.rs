//! The routes: one for each operation in the engine's table, and those that take or give a file.

use retentio::operations::{self, Operation, Visitor};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::route::Route;
use super::{erase, transfer};

struct Routes(Vec<Route>);

impl Visitor for Routes {
    fn visit<Q: DeserializeOwned + ToSchema + 'static, R: Serialize + ToSchema + 'static>(
        &mut self,
        operation: Operation<Q, R>,
    ) {
        self.0.push(Route::of(operation));
    }
}

pub(super) fn all() -> Vec<Route> {
    let mut routes = Routes(Vec::new());
    operations::each(&mut routes);
    routes.0.into_iter().chain(erase::routes()).chain(transfer::routes()).collect()
}
