//! Reading a body, within its limit, in good time, and in its tenant's share of the node's room.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use futures_util::StreamExt;
use parking_lot::Mutex;
use retentio::{Code, Error, Result};
use retentio_core::{json, limits};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio::time::Instant;

use super::caller::Caller;
use super::shares::Share;

/// A client that stalls or trickles must not keep its place among the requests in hand.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
const LEAST_BYTES_A_SECOND: usize = 8 << 10;
/// So much of a body comes with its place, so that small requests go on while large ones fill the room.
const FREE_BYTES: usize = 64 << 10;

impl Caller {
    /// A whole body of JSON.
    pub async fn read_json(&self, body: Body) -> Result<Vec<u8>> {
        let bytes = self.read_bytes(body).await?;
        if json::holds_more_values_than(&bytes, limits::REQUEST_VALUES) { Err(too_many_values()) } else { Ok(bytes) }
    }

    pub async fn read_bytes(&self, body: Body) -> Result<Vec<u8>> {
        let room = self.ticket.as_ref().map(|ticket| &ticket.buffered);
        let (mut chunks, mut bytes) = (Chunks::of(body, limits::REQUEST_BYTES, room)?, Vec::new());
        while let Some(chunk) = chunks.next().await? {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    /// An upload, in a temporary file.
    pub async fn spool(&self, body: Body) -> Result<NamedTempFile> {
        let mut chunks = Chunks::of(body, limits::UPLOAD_BYTES, self.ticket.as_ref().map(|ticket| &ticket.spooled))?;
        let no_room = |error: std::io::Error| Error::new(Code::Internal, format!("cannot spool the upload: {error}"));
        let spooled = NamedTempFile::new().map_err(no_room)?;
        let mut file = tokio::fs::File::from_std(spooled.as_file().try_clone().map_err(no_room)?);
        while let Some(chunk) = chunks.next().await? {
            file.write_all(&chunk).await.map_err(no_room)?;
        }
        file.flush().await.map_err(no_room).map(|()| spooled)
    }
}

pub(crate) fn too_many_values() -> Error {
    let problem = format!("it holds more values than the limit of {}", limits::REQUEST_VALUES);
    Error::new(Code::TooLarge, format!("body: {problem}; send less at once"))
}

struct Chunks<'a> {
    stream: BodyDataStream,
    size: usize,
    limit: usize,
    room: Option<&'a Mutex<Share>>,
    began: Instant,
}

impl<'a> Chunks<'a> {
    fn of(body: Body, limit: usize, room: Option<&'a Mutex<Share>>) -> Result<Self> {
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let chunks = Self { stream: body.into_data_stream(), size: 0, limit, room, began: Instant::now() };
        chunks.make_room(announced).map(|()| chunks)
    }

    async fn next(&mut self) -> Result<Option<Bytes>> {
        let earned = self.began + Duration::from_secs((self.size / LEAST_BYTES_A_SECOND) as u64);
        let stalled = |_| Error::invalid("body", "it stopped arriving, or came too slowly; send it again");
        let deadline = earned.min(Instant::now()) + LONGEST_SILENCE;
        let chunk = tokio::time::timeout_at(deadline, self.stream.next()).await.map_err(stalled)?.transpose();
        let chunk = chunk.map_err(|error| Error::invalid("body", format_args!("it was cut short: {error}")))?;
        self.size += chunk.as_ref().map_or(0, Bytes::len);
        self.make_room(self.size).map(|()| chunk)
    }

    fn make_room(&self, size: usize) -> Result<()> {
        limits::at_most("body", size, self.limit, "bytes")?;
        if self.room.is_none_or(|room| room.lock().grow_to(size.saturating_sub(FREE_BYTES))) {
            return Ok(());
        }
        Err(Error::new(Code::Overloaded, "this node holds as many large bodies as it has room for; try again shortly"))
    }
}
