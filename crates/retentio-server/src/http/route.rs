//! An operation, served at a method and a path.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use retentio::operations::{About, Load, Operation};
use retentio::{Code, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::decode::Input;
use super::schemas::Shape;
use crate::access::Caller;
use crate::wire::Problem;

/// What a body holds.
pub(super) enum Content {
    /// Without a body, a request's fields are in the query string.
    Json(Shape),
    /// Anything else, of one of these media types.
    Bytes(&'static [&'static str]),
}

pub(super) struct Route {
    pub about: About,
    /// The fields of the path and the query string, and of the body unless `upload` says otherwise.
    pub request: Shape,
    /// The media type of a body that is not the request's fields.
    pub upload: Option<&'static str>,
    pub response: Content,
    pub handler: MethodRouter,
}

impl Route {
    /// An operation whose request and reply are JSON.
    pub fn of<Q: DeserializeOwned + ToSchema + 'static, R: Serialize + ToSchema + 'static>(
        operation: Operation<Q, R>,
    ) -> Self {
        let (Operation { about, run }, request) = (operation, Shape::of::<Q>());
        let schema = request.schema.clone();
        let work = move |caller: &Caller, input: Input| {
            encode(&run(&caller.memory, input.entity.as_deref().unwrap_or_default(), input.parse(&schema)?)?)
        };
        Self::json(about, request, Shape::of::<R>(), Arc::new(work))
    }

    /// It has no type parameters, so that the handler is compiled once and not for each operation.
    fn json(about: About, request: Shape, reply: Shape, work: Arc<Work>) -> Self {
        let serve = move |caller, input, body| serve_json(about.load, work.clone(), caller, input, body);
        Self::new(about, request, Content::Json(reply), serve)
    }

    /// Any route. `serve` is called only if the key has the role on the path's entity, or else on the whole tenant.
    pub fn new<F: Future<Output = Result<Response>> + Send + 'static>(
        about: About,
        request: Shape,
        response: Content,
        serve: impl Fn(Caller, Input, Body) -> F + Clone + Send + Sync + 'static,
    ) -> Self {
        let method = about.method.parse::<Method>().ok().and_then(|method| MethodFilter::try_from(method).ok());
        let handler = on(method.expect("the table has only standard methods"), move |request: Request| async move {
            let (mut parts, body) = request.into_parts();
            let caller = Caller::of(&parts.extensions)?;
            let input = Input::of(&mut parts).await?;
            caller.memory.require(about.role, input.entity.as_deref())?;
            serve(caller, input, body).await.map_err(Problem)
        });
        Self { about, request, upload: None, response, handler }
    }
}

type Work = dyn Fn(&Caller, Input) -> Result<Response> + Send + Sync;

async fn serve_json(load: Load, work: Arc<Work>, caller: Caller, input: Input, body: Body) -> Result<Response> {
    let input = input.with_body(caller.read_json(body).await?)?;
    caller.run(load, move |caller| work(caller, input)).await
}

pub(super) fn encode(reply: &impl Serialize) -> Result<Response> {
    let json =
        serde_json::to_vec(reply).map_err(|error| Error::new(Code::Internal, format!("cannot encode: {error}")))?;
    Ok(([(CONTENT_TYPE, "application/json")], json).into_response())
}
