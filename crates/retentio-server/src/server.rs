//! One port for every transport: HTTP/1.1, and HTTP/2 without TLS.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use retentio::{Code, Error, Memory, Result};
use tokio::net::TcpListener;

use crate::access::{self, Gate};
use crate::observe::{self, Metrics};
use crate::probes::{self, Probes};
use crate::{chat, grpc, http, inspector, mcp, mem0};

/// A server that has its port, and answers once it is run.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    router: Router,
    probes: Arc<Probes>,
    grace: Duration,
}

impl Server {
    /// Takes an address such as `127.0.0.1:7377`. With port 0, the system picks one. Until the store has an API key,
    /// only loopback is accepted.
    pub async fn bind(memory: Memory, listen: &str) -> Result<Self> {
        let refused = |error: std::io::Error| {
            Error::new(Code::InvalidConfig, format!("cannot listen on {listen:?}: {error}; give a free HOST:PORT"))
        };
        let addresses: Vec<SocketAddr> = tokio::net::lookup_host(listen).await.map_err(refused)?.collect();
        let (memory, metrics) = (memory.blocking().clone(), Arc::new(Metrics::new()));
        let gate = Arc::new(Gate::new(memory.clone(), &addresses).await?);
        let listener = TcpListener::bind(addresses.as_slice()).await.map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        let grace = Duration::from_secs(memory.config().server.shutdown_seconds);
        let probes = Probes::new(memory, gate.clone(), metrics.clone());
        Ok(Self { listener, address, router: router(gate, metrics, &probes), probes, grace })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` is ready, then gives the requests in hand `server.shutdown_seconds` to finish.
    pub async fn run(self, shutdown: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        self.serve(shutdown.boxed()).await
    }

    /// Boxed and not generic, so that the crate that calls it does not compile the HTTP stack again.
    fn serve(self, shutdown: BoxFuture<'static, ()>) -> BoxFuture<'static, Result<()>> {
        self.serve_until(shutdown).boxed()
    }

    async fn serve_until(self, shutdown: BoxFuture<'static, ()>) -> Result<()> {
        let failed = |error: std::io::Error| Error::new(Code::Internal, format!("the server failed: {error}"));
        let (probes, grace) = (self.probes, self.grace);
        // Not on Tokio's pool, where a slow download would hold up the exit.
        std::thread::Builder::new().name("retentio-warm".to_owned()).spawn(move || probes.warm_up()).map_err(failed)?;

        let shutdown = shutdown.shared();
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, self.router).with_graceful_shutdown(shutdown.clone());
        tokio::select! {
            served = serving => served.map_err(failed)?,
            () = shutdown.then(|()| tokio::time::sleep(grace)) => tracing::warn!("stopped with requests still in hand"),
        }
        Ok(())
    }
}

fn router(gate: Arc<Gate>, metrics: Arc<Metrics>, probes: &Arc<Probes>) -> Router {
    // These find their caller with `Caller::of`.
    let behind_the_gate =
        http::api().merge(chat::routes()).merge(grpc::routes()).merge(mcp::routes()).merge(mem0::routes());
    // These serve no tenant's data.
    let public = probes::routes(probes).merge(grpc::probes(probes)).merge(http::document()).merge(inspector::page());
    behind_the_gate
        .route_layer(from_fn_with_state(gate, access::admit))
        .merge(public)
        .fallback(http::no_such_route)
        .method_not_allowed_fallback(http::no_such_method)
        .layer(from_fn_with_state(metrics, observe::request))
}
