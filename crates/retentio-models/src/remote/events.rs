//! A provider's stream of server-sent events, read from a body that blocks.

use std::io::{self, BufRead, BufReader, Read};
use std::num::NonZeroUsize;

use retentio_core::limits::REQUEST_BYTES;
use sse_core::{SseDecoder, SseEvent};

/// One event, or a comment that keeps the connection open.
pub struct Event {
    /// As it came, for passing on.
    pub bytes: Vec<u8>,
    /// Empty for a comment.
    pub data: String,
}

pub struct Events<R> {
    body: BufReader<R>,
    decoder: SseDecoder,
}

impl<R: Read> Events<R> {
    pub fn new(body: R) -> Self {
        let limit = NonZeroUsize::new(REQUEST_BYTES).unwrap_or(NonZeroUsize::MAX);
        Self { body: BufReader::new(body), decoder: SseDecoder::with_limit(limit) }
    }

    /// None at the end. Some servers leave the last event without its empty line, so that is added.
    pub fn read(&mut self) -> io::Result<Option<Event>> {
        let (mut bytes, mut body) = (Vec::new(), self.body.by_ref().take(REQUEST_BYTES as u64));
        while !bytes.ends_with(b"\n\n") && !bytes.ends_with(b"\n\r\n") {
            if body.read_until(b'\n', &mut bytes)? == 0 {
                if bytes.trim_ascii().is_empty() {
                    return Ok(None);
                }
                bytes.push(b'\n');
            }
        }
        let (mut rest, mut data) = (bytes.as_slice(), String::new());
        while let Some(event) = self.decoder.next(&mut rest) {
            if let SseEvent::Message(message) = event.map_err(io::Error::other)? {
                data = message.data;
            }
        }
        Ok(Some(Event { bytes, data }))
    }
}
