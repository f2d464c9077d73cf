//! One port for every transport: HTTP/1.1, and HTTP/2 without TLS.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;
use futures_util::FutureExt;
use retentio::{Code, Error, Memory, Result};
use tokio::net::TcpListener;

use crate::access::{self, Gate};
use crate::observe::{self, Metrics};
use crate::{chat, grpc, http, inspector, mcp, mem0};

/// What the requests to one server share.
pub(crate) struct Node {
    /// For what belongs to no tenant. A request reaches memory through its `Caller`.
    pub memory: Memory,
    pub gate: Gate,
    pub metrics: Metrics,
    pub is_warm: AtomicBool,
}

/// A server that has its port, and answers once it is run.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    node: Arc<Node>,
}

impl Server {
    /// Takes an address such as `127.0.0.1:7377`. With port 0, the system picks one. Until the store has an API key,
    /// only loopback is accepted.
    pub async fn bind(memory: Memory, listen: &str) -> Result<Self> {
        let refused = |error: std::io::Error| {
            Error::new(Code::InvalidConfig, format!("cannot listen on {listen:?}: {error}; give a free HOST:PORT"))
        };
        let addresses: Vec<SocketAddr> = tokio::net::lookup_host(listen).await.map_err(refused)?.collect();
        let gate = Gate::new(memory.clone(), &addresses).await?;
        let listener = TcpListener::bind(addresses.as_slice()).await.map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        let node = Node { memory, gate, metrics: Metrics::new(), is_warm: AtomicBool::new(false) };
        Ok(Self { listener, address, node: Arc::new(node) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` is ready, then gives the requests in hand `server.shutdown_seconds` to finish.
    pub async fn run(self, shutdown: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let failed = |error: std::io::Error| Error::new(Code::Internal, format!("the server failed: {error}"));
        let node = self.node.clone();
        // Not on Tokio's pool, where a slow download would hold up the exit.
        std::thread::Builder::new().name("retentio-warm".to_owned()).spawn(move || warm_up(&node)).map_err(failed)?;

        let shutdown = shutdown.shared();
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, router(&self.node)).with_graceful_shutdown(shutdown.clone());
        let grace = Duration::from_secs(self.node.memory.blocking().config().server.shutdown_seconds);
        tokio::select! {
            served = serving => served.map_err(failed)?,
            () = shutdown.then(|()| tokio::time::sleep(grace)) => tracing::warn!("stopped with requests still in hand"),
        }
        Ok(())
    }
}

fn warm_up(node: &Node) {
    for problem in node.memory.blocking().warm_up() {
        tracing::warn!("a model could not be loaded: {problem}");
    }
    node.is_warm.store(true, Ordering::Release);
}

fn router(node: &Arc<Node>) -> Router {
    // These find their caller with `Caller::of`.
    let behind_the_gate = Router::new()
        .merge(http::api())
        .merge(chat::routes())
        .merge(grpc::routes())
        .merge(mcp::routes())
        .merge(mem0::routes());
    // These serve no tenant's data.
    let probes = http::Probes::new(node);
    let public = Router::new().merge(http::probes(&probes)).merge(grpc::probes(&probes)).merge(inspector::page());
    behind_the_gate
        .route_layer(from_fn_with_state(node.clone(), access::admit))
        .merge(public)
        .fallback(http::no_such_route)
        .method_not_allowed_fallback(http::no_such_method)
        .layer(from_fn_with_state(node.clone(), observe::request))
}
