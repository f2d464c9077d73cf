//! OpenAI's and Anthropic's routes: an application gets memory by changing its base URL and naming the user.
//!
//! The request goes to the provider in the server's settings, with memory added to its instructions, and the reply comes back
//! as it was sent. Nothing in a request can name another provider.

mod completions;
mod exchange;
mod messages;
mod models;
mod protocol;
mod responses;

use axum::Router;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use protocol::{Protocol, header, passed_headers, refusal};
use retentio::operations::of_an_entity;
use retentio::{Code, Context, Error, Result};
use retentio_core::json;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::access::Caller;
use crate::wire::off_thread;

const DEFAULT_BUDGET: usize = 2_000;

pub(crate) fn routes() -> Router {
    route::<completions::Completions>()
        .merge(route::<responses::Responses>())
        .merge(route::<messages::Messages>())
        .route("/v1/models", get(|request: Request| async { models::list(request).await.unwrap_or_else(refusal) }))
}

fn route<P: Protocol>() -> Router {
    let handler = post(|request: Request| async { turn::<P>(request).await.unwrap_or_else(refusal) });
    Router::new().route(&format!("/v1/{}", P::ROUTE.endpoint()), handler)
}

async fn turn<P: Protocol>(request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let caller = Caller::of(&head.extensions)?;
    let begin = of_an_entity::begin_turn().about;
    caller.memory.require_role(begin.role)?;
    let mut body: Value = json::parse(&caller.read_json(body).await?)?;
    let budget = header(&head.headers, "x-retentio-budget")?.map(|budget| budget.parse()).transpose();
    let budget = budget.map_err(|_| Error::invalid("X-Retentio-Budget", "give a number of tokens"))?;
    let mut turn = P::turn(&body)?.context(Context::default().budget(budget.unwrap_or(DEFAULT_BUDGET)));
    turn.session = header(&head.headers, "x-retentio-session")?.or(turn.session);

    let named = header(&head.headers, "x-retentio-entity")?;
    let in_body = || P::USER_FIELDS.iter().find_map(|field| field.split('.').fold(&body, |it, key| &it[key]).as_str());
    let id = named.as_deref().or_else(in_body).or(caller.bound_entity());
    let id =
        id.ok_or_else(|| Error::invalid(P::USER_FIELDS[0], "it is missing; name the user whose memory this is"))?;
    caller.memory.require(begin.role, Some(id))?;
    let (entity, provider) = (caller.memory.entity(id)?, caller.memory.upstream()?);
    provider.offers(P::ROUTE)?;
    let headers = passed_headers(&head.headers)?;
    let (entity, turn) = caller.run(begin.load, move |_| entity.begin_turn(turn).map(|turn| (entity, turn))).await?;
    let quarantined = turn.quarantined;
    if !turn.context.text.is_empty() {
        P::add_memory(&mut body, &turn.context.text);
    }

    let (respond, response) = oneshot::channel();
    tokio::spawn(off_thread(move || {
        exchange::run::<P>(provider.forward(P::ROUTE, &body, &headers), &entity, &turn, respond);
        // The request keeps its place among those in hand until its stream ends.
        drop(caller);
        Ok(())
    }));
    let crashed = |_| Error::new(Code::Internal, "the turn crashed; please report it, with the server's log");
    let held_back = (quarantined > 0).then(|| [("x-retentio-quarantined", quarantined.to_string())]);
    Ok((held_back, response.await.map_err(crashed)?).into_response())
}
