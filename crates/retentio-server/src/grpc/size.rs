//! Holds a request to its limits before it is decoded. An empty episode is two bytes on the wire and hundreds in memory,
//! so its fields are counted as well as its bytes.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use prost::decode_length_delimiter as varint;
use prost_types::{DescriptorProto, FileDescriptorProto};
use retentio_core::limits;

use crate::access::{Caller, too_many_values};

/// A flag and a length come before the message.
const PREFIX_BYTES: usize = 5;

/// By the full name of a message, the type of each of its fields. That of a string or a number is empty.
pub(super) struct Shapes(HashMap<String, HashMap<usize, String>>);

pub(super) async fn check(
    State((shapes, name)): State<(Arc<Shapes>, String)>,
    request: Request,
    next: Next,
) -> Response {
    let (head, body) = request.into_parts();
    let error = match async { Caller::of(&head.extensions)?.read_bytes(body).await }.await {
        Ok(bytes) if shapes.is_too_full(&name, bytes.get(PREFIX_BYTES..).unwrap_or_default()) => too_many_values(),
        Ok(bytes) => return next.run(Request::from_parts(head, Body::from(bytes))).await,
        Err(error) => error,
    };
    super::status(error).into_http()
}

impl Shapes {
    pub fn of(files: &[FileDescriptorProto]) -> Self {
        let mut shapes = Self(HashMap::new());
        for file in files {
            shapes.add(&format!(".{}", file.package()), &file.message_type);
        }
        shapes
    }

    fn add(&mut self, parent: &str, messages: &[DescriptorProto]) {
        for message in messages {
            let name = format!("{parent}.{}", message.name());
            self.add(&name, &message.nested_type);
            let fields = message.field.iter().map(|field| (field.number() as usize, field.type_name().to_owned()));
            self.0.insert(name, fields.collect());
        }
    }

    /// What is malformed is left to the decoder, which stops at the same place.
    fn is_too_full(&self, name: &str, message: &[u8]) -> bool {
        let (mut count, mut unread) = (0, Vec::from_iter(self.0.get(name).map(|shape| (shape, message))));
        while let Some((shape, mut rest)) = unread.pop() {
            while let Some((number, inside)) = next_field(&mut rest) {
                count += 1;
                if count > limits::REQUEST_VALUES {
                    return true;
                }
                unread.extend(shape.get(&number).and_then(|name| self.0.get(name)).map(|shape| (shape, inside)));
            }
        }
        false
    }
}

/// The number of the next field, and its bytes.
fn next_field<'a>(rest: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let key = varint(&mut *rest).ok()?;
    let length = match key & 0b111 {
        0 => rest.iter().position(|byte| byte & 0x80 == 0)? + 1,
        1 => 8,
        2 => varint(&mut *rest).ok()?,
        5 => 4,
        // The marks around a group.
        _ => 0,
    };
    Some((key >> 3, rest.split_off(..length)?))
}
