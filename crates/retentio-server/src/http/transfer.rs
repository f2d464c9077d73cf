//! Import and export, whose bodies are files. Neither is held in memory: an upload is spooled to a temporary file, since
//! a zip is read from its end, and an export is sent as it is written.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use retentio::{Code, Error, Export, Result};
use retentio_core::limits;
use retentio_import::{Options, Report};
use tempfile::NamedTempFile;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::decode::{Chunks, Input};
use super::off_thread;
use super::route::{Content, Head, Route};
use super::schemas::Shape;
use crate::{Caller, Need};

/// A client that stops reading must not keep a thread.
const LONGEST_STALL: Duration = Duration::from_secs(60);

pub(super) fn routes() -> Vec<Route> {
    let importer = |path, name, summary| {
        let head = Head { method: Method::POST, path, need: Need::Write, name, summary };
        let route = Route::new(head, Shape::of::<Options>(), Content::Json(Shape::of::<Report>()), import);
        Route { upload: Some("application/octet-stream"), ..route }
    };
    let exporter = |path, need, name, summary| {
        let head = Head { method: Method::GET, path, need, name, summary };
        let formats = Content::Bytes(&["application/x-ndjson", "text/markdown", "text/csv", "application/graphml+xml"]);
        Route::new(head, Shape::of::<Export>(), formats, export)
    };
    vec![
        importer("/v1/import", "import_file", "Store a file, its format detected"),
        importer("/v1/entities/{entity}/import", "import_into_entity", "Store a file in this entity alone"),
        exporter("/v1/export", Need::Admin, "export_all", "Write out the tenant's memory"),
        exporter("/v1/entities/{entity}/export", Need::Read, "export_entity", "Write out the entity, or one person"),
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
    (options.confined_to, options.screen_again) = (input.entity.clone(), caller.require(Need::Admin).is_err());
    let memory = caller.in_bulk(input.entity.as_deref(), Need::Write)?;
    let (mut chunks, runtime) = (Chunks::of(body, limits::UPLOAD_BYTES)?, Handle::current());
    let report = off_thread(move || {
        let _in_hand = caller;
        let no_room = |error: io::Error| Error::new(Code::Internal, format!("cannot spool the upload: {error}"));
        let mut file = NamedTempFile::new().map_err(no_room)?;
        while let Some(chunk) = runtime.block_on(chunks.next())? {
            file.write_all(&chunk).map_err(no_room)?;
        }
        let report = retentio_import::import(memory.blocking(), file.path(), &options, &|_| ())?;
        serde_json::to_vec(&report).map_err(|error| Error::new(Code::Internal, format!("cannot encode: {error}")))
    });
    Ok(([(CONTENT_TYPE, "application/json")], report.await?).into_response())
}

async fn export(caller: Caller, input: Input, _: Body) -> Result<Response> {
    let mut request: Export = input.parse(&Shape::of::<Export>().schema)?;
    request.entity = entity_of(&input, request.entity)?;
    let (memory, media_type) = (caller.in_bulk(input.entity.as_deref(), Need::Read)?, request.format.media_type());
    let (sender, mut receiver) = mpsc::channel(8);
    let mut download = Download { sender, runtime: Handle::current() };
    tokio::task::spawn_blocking(move || {
        let _in_hand = caller;
        let ended = memory.blocking().export(request, &mut download);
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
}

impl Download {
    fn send(&self, piece: Piece) -> io::Result<()> {
        let sent = self.runtime.block_on(self.sender.send_timeout(piece, LONGEST_STALL));
        sent.map_err(|_| io::Error::other("the client has stopped reading"))
    }
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(Ok(Some(Bytes::copy_from_slice(bytes)))).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
