//! The standard health check. It answers as `/readyz` does.

use std::sync::Arc;

use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::Health;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::proto::memory_server::SERVICE_NAME;
use crate::probes::Probes;

pub(super) struct Readiness(pub Arc<Probes>);

#[tonic::async_trait]
impl Health for Readiness {
    type WatchStream = futures_util::stream::Empty<Result<HealthCheckResponse, Status>>;

    async fn check(&self, request: Request<HealthCheckRequest>) -> Result<Response<HealthCheckResponse>, Status> {
        if !["", SERVICE_NAME].contains(&request.get_ref().service.as_str()) {
            return Err(Status::not_found(format!("there is no such service; ask for {SERVICE_NAME}")));
        }
        let is_ready = self.0.ready().await.is_ok();
        let status = if is_ready { ServingStatus::Serving } else { ServingStatus::NotServing };
        Ok(Response::new(HealthCheckResponse { status: status.into() }))
    }

    /// A stream that never ends would hold up a graceful shutdown. The protocol lets a server decline it.
    async fn watch(&self, _: Request<HealthCheckRequest>) -> Result<Response<Self::WatchStream>, Status> {
        Err(Status::unimplemented("Watch is not offered; call Check"))
    }
}
