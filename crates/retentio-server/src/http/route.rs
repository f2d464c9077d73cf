//! One row of the table: an operation, served at a method and a path.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use retentio::{Code, Error, Result, blocking};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::decode::Input;
use super::schemas::Shape;
use super::{Problem, off_thread};
use crate::{Bound, Caller, Need};

/// What a row says of itself.
pub(super) struct Head {
    pub method: Method,
    /// A parameter other than `{entity}` is a field of the request.
    pub path: &'static str,
    pub need: Need,
    /// The OpenAPI operation's id, and so the name of its method in generated clients.
    pub name: &'static str,
    pub summary: &'static str,
}

/// What a body holds.
pub(super) enum Content {
    /// Without a body, a request's fields are in the query string.
    Json(Shape),
    /// Anything else, of one of these media types.
    Bytes(&'static [&'static str]),
}

pub(super) struct Route {
    pub head: Head,
    /// The fields of the path and the query string, and of the body unless `upload` says otherwise.
    pub request: Shape,
    /// The media type of a body that is not the request's fields.
    pub upload: Option<&'static str>,
    pub response: Content,
    pub handler: MethodRouter,
}

impl Route {
    /// An operation on the entity that the path names.
    pub fn entity<Q, R>(head: Head, run: fn(&blocking::Entity, Q) -> Result<R>) -> Self
    where
        Q: Bound + DeserializeOwned + ToSchema + 'static,
        R: Serialize + ToSchema + 'static,
    {
        let need = head.need;
        Self::json(head, move |caller, id, mut request| run(caller.entity(id, need, &mut request)?.blocking(), request))
    }

    /// An operation on the key's tenant, or on the whole store.
    pub fn tenant<Q, R>(head: Head, run: fn(&blocking::Memory, Q) -> Result<R>) -> Self
    where
        Q: Bound + DeserializeOwned + ToSchema + 'static,
        R: Serialize + ToSchema + 'static,
    {
        let need = head.need;
        Self::json(head, move |caller, _, mut request| run(caller.tenant(need, &mut request)?.blocking(), request))
    }

    /// Parses, calls and encodes on a thread that may block.
    fn json<Q: DeserializeOwned + ToSchema, R: Serialize + ToSchema>(
        head: Head,
        call: impl Fn(&Caller, &str, Q) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        let schema = Shape::of::<Q>().schema;
        let work: Arc<Work> = Arc::new(move |caller, input| {
            let reply = call(caller, input.entity.as_deref().unwrap_or_default(), input.parse(&schema)?)?;
            serde_json::to_vec(&reply).map_err(|error| Error::new(Code::Internal, format!("cannot encode: {error}")))
        });
        let name = head.name;
        let serve = move |caller, input, body| serve_json(name, work.clone(), caller, input, body);
        Self::new(head, Shape::of::<Q>(), Content::Json(Shape::of::<R>()), serve)
    }

    /// Any route. `serve` is called only if the key has the role on the path's entity, or else on the whole tenant.
    pub fn new<F: Future<Output = Result<Response>> + Send + 'static>(
        head: Head,
        request: Shape,
        response: Content,
        serve: impl Fn(Caller, Input, Body) -> F + Clone + Send + Sync + 'static,
    ) -> Self {
        let method = MethodFilter::try_from(head.method.clone()).expect("the table has only standard methods");
        let need = head.need;
        let handler = on(method, move |request: Request| async move {
            let (mut parts, body) = request.into_parts();
            let caller = Caller::of(&parts.extensions)?;
            let input = Input::of(&mut parts).await?;
            caller.require_on(input.entity.as_deref(), need)?;
            serve(caller, input, body).await.map_err(Problem)
        });
        Self { head, request, upload: None, response, handler }
    }
}

type Work = dyn Fn(&Caller, Input) -> Result<Vec<u8>> + Send + Sync;

async fn serve_json(name: &str, work: Arc<Work>, caller: Caller, input: Input, body: Body) -> Result<Response> {
    let input = input.with_body(body).await?;
    let _turn = caller.turn_for(name).await;
    let reply = off_thread(move || work(&caller, input)).await?;
    Ok(([(CONTENT_TYPE, "application/json")], reply).into_response())
}
