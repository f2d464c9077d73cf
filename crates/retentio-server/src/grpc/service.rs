//! The table of methods. Each decodes its message, runs an operation of the engine and encodes the reply.

use retentio::Result;
use retentio::operations::{Operation, of_a_tenant, of_an_entity};
use tonic::{Request, Response, Status};

use super::{decode, proto, status};
use crate::access::Caller;

pub(super) struct Service;

macro_rules! methods {
    (
        $($method:ident($message:ident) -> $reply:ident = $decode:ident, $operation:ident;)*
        { $($wide_method:ident($wide_message:ident) -> $wide_reply:ident = $wide_decode:ident, $wide:ident;)* }
    ) => {
        #[tonic::async_trait]
        impl proto::memory_server::Memory for Service {
            $(async fn $method(&self, request: Request<proto::$message>) -> Result<Response<proto::$reply>, Status> {
                let entity = request.get_ref().entity.clone();
                let reply = call(request, entity, decode::$decode, of_an_entity::$operation());
                Ok(Response::new(reply.await.map_err(status)?.into()))
            })*

            $(async fn $wide_method(
                &self,
                request: Request<proto::$wide_message>,
            ) -> Result<Response<proto::$wide_reply>, Status> {
                let reply = call(request, String::new(), decode::$wide_decode, of_a_tenant::$wide());
                Ok(Response::new(reply.await.map_err(status)?.into()))
            })*
        }
    };
}

methods! {
    remember(RememberRequest) -> RememberResponse = remember, remember;
    recall(RecallRequest) -> RecallResponse = recall, recall;
    context(ContextRequest) -> WorkingMemory = context, context;
    brief(BriefRequest) -> WorkingMemory = brief, brief;
    list_episodes(ListEpisodesRequest) -> ListEpisodesResponse = list_episodes, episodes;
    get_episode(IdRequest) -> Episode = get_episode, episode;
    buffer(BufferRequest) -> ListEpisodesResponse = buffer, buffer;
    profile(ProfileRequest) -> ProfileResponse = profile, profile;
    list_facts(ListFactsRequest) -> ListFactsResponse = list_facts, facts;
    get_fact(IdRequest) -> GetFactResponse = get_fact, fact;
    write_facts(WriteFactsRequest) -> WriteFactsResponse = write_facts, write_facts;
    correct_fact(CorrectFactRequest) -> Fact = correct_fact, correct;
    invalidate_fact(InvalidateFactRequest) -> Fact = invalidate_fact, invalidate;
    close_fact(CloseFactRequest) -> Fact = close_fact, close_fact;
    list_open(ListOpenRequest) -> ListFactsResponse = list_open, open;
    list_totals(ListTotalsRequest) -> ListTotalsResponse = list_totals, totals;
    pause(PauseRequest) -> PauseResponse = pause, pause;
    resume(IdRequest) -> WorkingMemory = paused_id, resume;
    discard_paused(IdRequest) -> DiscardPausedResponse = paused_id, discard_paused;
    forget(ForgetRequest) -> ForgetResponse = forget, forget;
    // Those of the whole tenant.
    {
        list_all_open(ListOpenRequest) -> ListFactsResponse = list_open, all_open;
        find_facts(FindFactsRequest) -> ListFactsResponse = find_facts, find_facts;
    }
}

async fn call<M: Send + 'static, Q: 'static, R: Send + 'static>(
    request: Request<M>,
    entity: String,
    decode: fn(M) -> Result<Q>,
    Operation { about, run }: Operation<Q, R>,
) -> Result<R> {
    let caller = Caller::of(request.extensions())?;
    caller.memory.require_role(about.role)?;
    let message = request.into_inner();
    caller.run(about.load, move |caller| run(&caller.memory, &entity, decode(message)?)).await
}
