//! gRPC: the service in proto/, with health and reflection, on the same port as HTTP.

mod decode;
mod encode;
mod health;
mod service;
mod size;
mod values;

use std::error::Error as _;
use std::sync::Arc;

use axum::Router;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::any_service;
use prost::Message;
use prost_types::{FileDescriptorSet, MethodDescriptorProto};
use retentio::{Code, Error};
use retentio_core::limits;
use tonic::Status;
use tonic::metadata::MetadataValue;
use tonic::server::NamedService;
use tonic_health::pb::health_server::HealthServer;

use self::proto::memory_server::{MemoryServer, SERVICE_NAME};
use crate::probes::Probes;

const BUILT: &str = "the build made the descriptors";
const DETAIL_BYTES: usize = 2_000;

#[allow(clippy::all, dead_code, reason = "generated")]
mod proto {
    include!(concat!(env!("OUT_DIR"), "/retentio.v1.rs"));

    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
}

/// The methods on memory, which belong behind the gate.
pub(crate) fn routes() -> Router {
    let server = MemoryServer::new(service::Service).max_decoding_message_size(limits::REQUEST_BYTES);
    // A route for each method, since metrics and logs name the route.
    let files = FileDescriptorSet::decode(proto::DESCRIPTORS).expect(BUILT).file;
    let methods = files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method);
    let shapes = Arc::new(size::Shapes::of(&files));
    let route = |router: Router, method: &MethodDescriptorProto| {
        let within_limits = from_fn_with_state((shapes.clone(), method.input_type().to_owned()), size::check);
        router.route(&format!("/{SERVICE_NAME}/{}", method.name()), any_service(server.clone()).layer(within_limits))
    };
    methods.fold(Router::new(), route).layer(map_response(show_error))
}

/// Puts a call's error where metrics and logs look for it: gRPC answers 200 either way.
async fn show_error(mut response: Response) -> Response {
    let error = response.extensions().get::<Status>().and_then(|status| status.source()?.downcast_ref::<Error>());
    if let Some(error) = error.cloned() {
        response.extensions_mut().insert(error);
    }
    response
}

/// Health and reflection, which serve no tenant's data.
pub(crate) fn probes(probes: &Arc<Probes>) -> Router {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    // Many clients still know only v1alpha.
    let (current, alpha) = (reflection().build_v1().expect(BUILT), reflection().build_v1alpha().expect(BUILT));
    let health = HealthServer::new(health::Readiness(probes.clone()));
    Router::new()
        .route_service(&path_of(&health), health)
        .route_service(&path_of(&current), current)
        .route_service(&path_of(&alpha), alpha)
}

fn path_of<S: NamedService>(_: &S) -> String {
    format!("/{}/{{method}}", S::NAME)
}

/// An error as a status. Retentio's own code travels in the trailers.
fn status(error: Error) -> Status {
    let code = match error.code {
        Code::InvalidInput | Code::TooLarge | Code::BudgetTooSmall => tonic::Code::InvalidArgument,
        Code::NotFound => tonic::Code::NotFound,
        Code::Conflict | Code::ModelRefused => tonic::Code::FailedPrecondition,
        Code::Unauthenticated => tonic::Code::Unauthenticated,
        Code::Forbidden => tonic::Code::PermissionDenied,
        Code::RateLimited => tonic::Code::ResourceExhausted,
        Code::Overloaded | Code::StoreUnavailable | Code::ModelUnavailable => tonic::Code::Unavailable,
        Code::DeadlineExceeded => tonic::Code::DeadlineExceeded,
        Code::Unsupported => tonic::Code::Unimplemented,
        _ => tonic::Code::Internal,
    };
    // Clients drop the connection over trailers of more than a few kilobytes.
    let mut status = Status::new(code, &error.detail[..error.detail.floor_char_boundary(DETAIL_BYTES)]);
    status.metadata_mut().insert("retentio-code", MetadataValue::from_static(error.code.as_str()));
    if let Some(wait) = error.retry_after {
        status.metadata_mut().insert("grpc-retry-pushback-ms", (wait.as_millis() as u64).into());
    }
    status.set_source(Arc::new(error));
    status
}
