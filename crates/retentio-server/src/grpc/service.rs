//! The table of methods. Each decodes its message, passes the access check, calls the engine and encodes the reply.

use retentio::Result;
use retentio::blocking::Entity;
use tonic::{Request, Response, Status};

use super::{decode, proto, status};
use crate::Need::{Read, Write};
use crate::http::off_thread;
use crate::{Bound, Caller, Need};

pub(super) struct Service;

macro_rules! methods {
    ($($method:ident($message:ident) -> $reply:ident = $need:ident, $decode:ident, $operation:ident;)*) => {
        #[tonic::async_trait]
        impl proto::memory_server::Memory for Service {
            $(async fn $method(&self, request: Request<proto::$message>) -> Result<Response<proto::$reply>, Status> {
                let entity = request.get_ref().entity.clone();
                let reply = call(request, entity, $need, decode::$decode, stringify!($operation), Entity::$operation);
                Ok(Response::new(reply.await.map_err(status)?.into()))
            })*
        }
    };
}

methods! {
    remember(RememberRequest) -> RememberResponse = Write, remember, remember;
    recall(RecallRequest) -> RecallResponse = Read, recall, recall;
    context(ContextRequest) -> WorkingMemory = Read, context, context;
    list_episodes(ListEpisodesRequest) -> ListEpisodesResponse = Read, list_episodes, episodes;
    get_episode(IdRequest) -> Episode = Read, get_episode, episode;
    buffer(BufferRequest) -> ListEpisodesResponse = Read, buffer, buffer;
    profile(ProfileRequest) -> ProfileResponse = Read, profile, profile;
    list_facts(ListFactsRequest) -> ListFactsResponse = Read, list_facts, facts;
    get_fact(IdRequest) -> GetFactResponse = Read, get_fact, fact;
    write_facts(WriteFactsRequest) -> WriteFactsResponse = Write, write_facts, write_facts;
    correct_fact(CorrectFactRequest) -> Fact = Write, correct_fact, correct;
    invalidate_fact(InvalidateFactRequest) -> Fact = Write, invalidate_fact, invalidate;
    pause(PauseRequest) -> PauseResponse = Write, pause, pause;
    resume(IdRequest) -> WorkingMemory = Read, paused_id, resume;
    discard_paused(IdRequest) -> DiscardPausedResponse = Write, paused_id, discard_paused;
    forget(ForgetRequest) -> ForgetResponse = Write, forget, forget;
}

async fn call<M: Send + 'static, Q: Bound + 'static, R: Send + 'static>(
    request: Request<M>,
    entity: String,
    need: Need,
    decode: fn(M) -> Result<Q>,
    name: &str,
    operation: fn(&Entity, Q) -> Result<R>,
) -> Result<R> {
    let caller = Caller::of(request.extensions())?;
    caller.require(need)?;
    let message = request.into_inner();
    let _turn = caller.turn_for(name).await;
    off_thread(move || {
        let mut request = decode(message)?;
        operation(caller.entity(&entity, need, &mut request)?.blocking(), request)
    })
    .await
}
