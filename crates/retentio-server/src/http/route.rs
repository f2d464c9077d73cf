//! One row of the table: an operation of the engine, served at a method and a path.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodFilter, MethodRouter, on};
use retentio::{Code, Error, Result, blocking};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::decode::Input;
use super::{Problem, off_thread};
use crate::{Bound, Caller, Need};

pub(super) struct Route {
    pub path: String,
    pub handler: MethodRouter,
}

impl Route {
    /// An operation on the entity that the path names.
    pub fn entity<Q, R>(method: Method, path: &str, need: Need, run: fn(&blocking::Entity, Q) -> Result<R>) -> Self
    where
        Q: Bound + DeserializeOwned + ToSchema + 'static,
        R: Serialize + ToSchema + 'static,
    {
        Self::new(method, format!("/v1/entities/{{entity}}{path}"), need, move |caller, id, mut request| {
            run(caller.entity(id, need, &mut request)?.blocking(), request)
        })
    }

    /// An operation on the key's tenant.
    pub fn tenant<Q, R>(method: Method, path: &str, need: Need, run: fn(&blocking::Memory, Q) -> Result<R>) -> Self
    where
        Q: Bound + DeserializeOwned + ToSchema + 'static,
        R: Serialize + ToSchema + 'static,
    {
        Self::new(method, format!("/v1{path}"), need, move |caller, _, mut request| {
            run(caller.tenant(need, &mut request)?.blocking(), request)
        })
    }

    fn new<Q: DeserializeOwned + ToSchema, R: Serialize + ToSchema>(
        method: Method,
        path: String,
        need: Need,
        call: impl Fn(&Caller, &str, Q) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        let schema = serde_json::to_value(Q::schema()).unwrap_or_default();
        let work: Work = Arc::new(move |caller, input| {
            let reply = call(caller, &input.entity, input.parse(&schema)?)?;
            serde_json::to_vec(&reply).map_err(|error| Error::new(Code::Internal, format!("cannot encode: {error}")))
        });
        Self { path, handler: handler(method, need, work) }
    }
}

/// Parses, calls and encodes, on a thread that may block.
type Work = Arc<dyn Fn(&Caller, Input) -> Result<Vec<u8>> + Send + Sync>;

fn handler(method: Method, need: Need, work: Work) -> MethodRouter {
    let method = MethodFilter::try_from(method).expect("the table has only standard methods");
    on(method, move |request: Request| async move {
        let (mut head, body) = request.into_parts();
        let caller = Caller::of(&head.extensions)?;
        caller.require(need)?;
        let input = Input::read(&mut head, body).await?;
        let reply = off_thread(move || work(&caller, input)).await?;
        Ok::<_, Problem>(([(CONTENT_TYPE, "application/json")], reply))
    })
}
