//! Import and export, whose bodies are files. Neither is held in memory: an upload is spooled to a temporary file, since
//! a zip is read from its end, and an export is sent as it is written.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use retentio::operations::{About, Load};
use retentio::{Code, Error, Export, KeyRole, Result};
use retentio_import::{Options, Report};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::decode::Input;
use super::route::{Content, Route, encode};
use super::schemas::Shape;
use crate::access::{Caller, Slot};

/// A client that stops reading must not keep a thread.
const LONGEST_STALL: Duration = Duration::from_secs(60);

pub(super) fn routes() -> Vec<Route> {
    let importer = |path, name, doc| {
        let about = About { name, doc, role: KeyRole::Write, load: Load::Light, method: "POST", path };
        let route = Route::new(about, Shape::of::<Options>(), Content::Json(Shape::of::<Report>()), import);
        Route { upload: Some("application/octet-stream"), ..route }
    };
    let exporter = |path, role, name, doc| {
        let about = About { name, doc, role, load: Load::Scan, method: "GET", path };
        let formats = Content::Bytes(&["application/x-ndjson", "text/markdown", "text/csv", "application/graphml+xml"]);
        Route::new(about, Shape::of::<Export>(), formats, export)
    };
    vec![
        importer("/v1/import", "import_file", "Stores a file, its format detected"),
        importer("/v1/entities/{entity}/import", "import_into_entity", "Stores a file in this entity alone"),
        exporter("/v1/export", KeyRole::Admin, "export_all", "Writes out the tenant's memory"),
        exporter(
            "/v1/entities/{entity}/export",
            KeyRole::Read,
            "export_entity",
            "Writes out the entity, or one person",
        ),
    ]
}

/// The entity that the path names, or else the query. An empty one is a form's field that was not filled in.
fn entity_of(input: &Input, in_query: Option<String>) -> Result<Option<String>> {
    match (input.entity.clone(), in_query.filter(|entity| !entity.is_empty())) {
        (Some(_), Some(_)) => Err(Error::invalid("entity", "the path gives it; leave it out")),
        (in_path, in_query) => Ok(in_path.or(in_query)),
    }
}

async fn import(caller: Caller, input: Input, body: Body) -> Result<Response> {
    let mut options: Options = input.parse(&Shape::of::<Options>().schema)?;
    options.entity = entity_of(&input, options.entity)?;
    options.filename = options.filename.filter(|name| !name.is_empty()).or_else(|| Some("body".to_owned()));
    (options.confined_to, options.screen_again) =
        (input.entity.clone(), caller.memory.require_role(KeyRole::Admin).is_err());
    caller.memory.require_application()?;
    let file = caller.spool(body).await?;
    let in_hand = caller.slot_for_transfer().await;
    let work = move |caller: &Caller| {
        let _in_hand = in_hand;
        encode(&retentio_import::import(&caller.memory, file.path(), &options, &|_| ())?)
    };
    caller.run(Load::Light, work).await
}

async fn export(caller: Caller, input: Input, _: Body) -> Result<Response> {
    let mut request: Export = input.parse(&Shape::of::<Export>().schema)?;
    request.entity = entity_of(&input, request.entity)?;
    let (media_type, in_hand) = (request.format.media_type(), caller.slot_for_transfer().await);
    let (sender, mut receiver) = mpsc::channel(8);
    let mut download =
        Download { sender, runtime: Handle::current(), slot: Some(caller.slot_for(Load::Scan).await), caller };
    tokio::task::spawn_blocking(move || {
        let _in_hand = in_hand;
        let ended = download.caller.memory.clone().export(request, &mut download);
        let _ = download.send(ended.map(|_| None));
    });
    // A refusal comes before any text, and can still be a status. A later failure breaks the connection.
    let broken_off = || Err(Error::new(Code::Internal, "the export broke off"));
    let first = receiver.recv().await.unwrap_or_else(broken_off)?;
    let rest = stream::unfold(first.is_some().then_some(receiver), move |receiver| async move {
        let mut receiver = receiver?;
        let piece = receiver.recv().await.unwrap_or_else(broken_off).transpose()?;
        let receiver = piece.is_ok().then_some(receiver);
        Some((piece, receiver))
    });
    Ok(([(CONTENT_TYPE, media_type)], Body::from_stream(stream::iter(first.map(Ok)).chain(rest))).into_response())
}

/// A piece of an export, or None for its proper end.
type Piece = Result<Option<Bytes>>;

struct Download {
    sender: mpsc::Sender<Piece>,
    runtime: Handle,
    caller: Caller,
    /// Its turn to scan, which it gives up while it sends.
    slot: Option<Slot>,
}

impl Download {
    fn send(&mut self, piece: Piece) -> io::Result<()> {
        self.slot = None;
        let sent = self.runtime.block_on(self.sender.send_timeout(piece, LONGEST_STALL));
        sent.map_err(|_| io::Error::other("the client has stopped reading"))
    }
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(Ok(Some(Bytes::copy_from_slice(bytes))))?;
        self.slot = Some(self.runtime.block_on(self.caller.slot_for(Load::Scan)));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
