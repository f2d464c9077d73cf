//! The one access check. The gate turns a request's key into a [`Caller`], and the only way from a caller to memory
//! checks the key's role and binds the request to it. So a transport cannot forget either.

mod bound;
mod caller;
mod gate;
mod keyless;
mod keyring;
mod queue;
mod rate;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use retentio::Result;

pub use bound::Bound;
pub use caller::Caller;
pub(crate) use gate::Gate;
pub(crate) use keyless::is_from_another_site;
/// The role that an operation needs.
pub use retentio::KeyRole as Need;

use crate::server::Node;

/// The gate's verdict. A refusal travels on too, so that each transport can report it in its own form.
#[derive(Clone)]
struct Admission(Result<Caller>);

pub(crate) async fn admit(State(node): State<Arc<Node>>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let admission = Admission(node.gate.admit(&head).await);
    head.extensions.insert(admission);
    next.run(Request::from_parts(head, body)).await
}
